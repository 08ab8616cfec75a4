/* Contacts do no work of their own. But impulses act along the start pose while gaps hold at the
 * end, and where wedged bodies squeeze each other hard, that small difference can set them
 * spinning. */
#ifndef UK_DYNAMICS_CONTACT_WORK_H
#define UK_DYNAMICS_CONTACT_WORK_H

#include "src/dynamics/stepper.h"

/* Whether the solved part's contacts add energy that nothing accounts for. */
bool uk_contacts_add_energy(uk_stepper *stepper);

#endif

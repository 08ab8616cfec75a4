/* Signs in a solved part that it was too long for its contacts. */
#ifndef UK_DYNAMICS_CONTACT_CHECKS_H
#define UK_DYNAMICS_CONTACT_CHECKS_H

#include "src/dynamics/stepper.h"

/* Whether a contact bears load though its features have gone round each other, began far behind
 * each other, or meet where one of the solids is not. */
bool uk_contacts_are_misplaced(const uk_stepper *stepper);

/* Whether the contacts add energy that nothing accounts for. Impulses act along the start pose
 * while gaps hold at the end, and where wedged bodies squeeze each other hard, that small
 * difference can set them spinning. */
bool uk_contacts_add_energy(uk_stepper *stepper);

#endif

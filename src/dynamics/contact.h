/* A contact as a constraint. Its impulse acts on both links at one point, along directions of the
 * start pose, which conserves momentum. Its gap holds at the end pose. */
#ifndef UK_DYNAMICS_CONTACT_H
#define UK_DYNAMICS_CONTACT_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"
#include "ukemi/simulation.h"

typedef enum uk_admission {
    UK_CONTACT_ADDED,
    UK_CONTACT_KNOWN,
    UK_CONTACT_IMMOBILE,    /* No joint can change its gap, so it is left out. */
    UK_CONTACT_UNSTOPPABLE, /* Likewise at the start, and yet it closes by the end. */
    UK_CONTACT_NO_MEMORY
} uk_admission;

uk_admission uk_contact_add(uk_stepper *stepper, uk_feature_pair features);
void uk_contact_evaluate(const uk_stepper *stepper, uk_site *site, uk_constraint *c);
void uk_contact_differentiate(const uk_stepper *stepper, const uk_site *site, uk_constraint *c);
void uk_contact_record(const uk_stepper *stepper, int index, uk_partials *partials);

/* The friction impulse on the second geom, in world axes. */
uk_vec3 uk_contact_friction(const uk_site *site, const uk_constraint *c);
uk_contact uk_contact_report(const uk_stepper *stepper, int index);

#endif

/* A contact as a constraint. Its impulse acts on both links at one point, along directions of the
 * start pose, which conserves momentum. Its gap holds at the end pose. */
#ifndef UK_DYNAMICS_CONTACT_H
#define UK_DYNAMICS_CONTACT_H

#include "src/collision/piece_rows.h"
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

uk_admission uk_contact_add(uk_stepper *stepper, const uk_feature_pair *features, uint64_t key);
void uk_contact_evaluate(const uk_stepper *stepper, uk_role *role, uk_constraint *c);
void uk_contact_differentiate(const uk_stepper *stepper, const uk_role *role, uk_constraint *c);
void uk_contact_record(const uk_stepper *stepper, int index, uk_partials *partials);

/* With the impulses, in N s and N m s, in place of the force and the torque. */
uk_contact uk_contact_report(const uk_stepper *stepper, int index);

static inline bool uk_contact_is_loaded(const uk_constraint *c) {
    return c->point.impulse[0] > c->mass * c->point.slack[0];
}

/* After uk_sensitivity_factor: whether the contact need not be recorded. */
static inline bool uk_contact_is_negligible(const uk_stepper *stepper, int index) {
    const uk_role *role = &stepper->roles.items[index];
    bool is_idle = role->clearance.softness == 0;
    for (int k = 0; k < role->contact.grip_count; k++) {
        is_idle = is_idle && stepper->constraints.items[index + k].newton.is_idle;
    }
    return is_idle;
}

static inline uk_touch_inputs uk_contact_inputs(const uk_stepper *stepper,
                                                const uk_partials *partials) {
    return (uk_touch_inputs){stepper->model,
                             stepper->search.solids,
                             &partials->params,
                             {&stepper->start, &stepper->end},
                             {partials->start.twists, partials->end.twists}};
}

#endif

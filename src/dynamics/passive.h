/* Armature, dampers and springs. They put on each degree of freedom the impulse
 *
 *   armature (v - u) - kick (damping rate + stiffness (stretch + travel)),
 *
 * with the rate and the travel of scheme.h; the travel only if the spring is too stiff for the
 * step. Any other spring adds to the armature, which keeps it stable in every pose. */
#ifndef UK_DYNAMICS_PASSIVE_H
#define UK_DYNAMICS_PASSIVE_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Fills the stepper's armatures, dampings and springs. */
void uk_passive_init(uk_stepper *stepper);
/* Adds `scale` times the change in one of them to the tape's open row. */
void uk_passive_add_armature(const uk_model *model, int dof, double scale, uk_partials *partials);

/* Sets the drive and the matrix's diagonal. */
void uk_passive_begin(uk_stepper *stepper);

/* Whether any joint's stiffness, damping or armature is a parameter. */
static inline bool uk_passive_has_rows(const uk_param_rows *params) {
    return params->used[UK_FIELD_JOINT_STIFFNESS] || params->used[UK_FIELD_JOINT_DAMPING] ||
           params->used[UK_FIELD_JOINT_ARMATURE];
}

/* The slopes at the start pose, but for how a ball's force follows its position. */
void uk_passive_find_slopes(const uk_stepper *stepper, uk_own_slopes *slopes);
/* Adds all else to the equations' forces. */
void uk_passive_record(const uk_stepper *stepper, uk_partials *partials);

double uk_spring_energy(const uk_model *model, const double *qpos);

#endif

/* Dry friction in joints: a friction cone of one row, with the fixed bound h frictionloss. */
#ifndef UK_DYNAMICS_DRY_FRICTION_H
#define UK_DYNAMICS_DRY_FRICTION_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

bool uk_model_has_dry_friction(const uk_model *model);

/* False when memory runs out. */
bool uk_dry_friction_add(uk_stepper *stepper);
void uk_dry_friction_record(const uk_stepper *stepper, int index, uk_partials *partials);
/* Adds to the equations' forces the derivative in frictionloss where that is 0 and has no cone. */
void uk_dry_friction_record_absent(const uk_stepper *stepper, uk_partials *partials);

#endif

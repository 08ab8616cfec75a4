/* Joint limits: the gap from a hinge or slide to an end of its range. */
#ifndef UK_DYNAMICS_LIMITS_H
#define UK_DYNAMICS_LIMITS_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Fills the stepper's ranges. */
void uk_limits_init(uk_stepper *stepper);

/* Adds the limits that the present u passes, or, in a prediction, comes near. False when memory
 * runs out. */
bool uk_limits_find(uk_stepper *stepper, bool predicting);
void uk_limit_record(const uk_stepper *stepper, int index, uk_partials *partials);

#endif

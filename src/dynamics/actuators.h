/* Motors and servos. A servo is implicit: its force is
 *
 *   F = gain ctrl - kp gear q_k+1 - kv gear u,
 *
 * and a constraint takes back whatever of h F lies outside its force range. */
#ifndef UK_DYNAMICS_ACTUATORS_H
#define UK_DYNAMICS_ACTUATORS_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Adds to the drive and the matrix's diagonal. */
void uk_actuators_begin(uk_stepper *stepper);
/* Adds to the equations' forces. */
void uk_actuators_record(const uk_stepper *stepper, uk_partials *partials);

/* Adds the force limits that the present u passes, or, in a prediction, comes near. False when
 * memory runs out. */
bool uk_force_limits_find(uk_stepper *stepper, bool predicting);
void uk_force_limit_record(const uk_stepper *stepper, int index, uk_partials *partials);

#endif

/* Each actuator's law as a pull, and where its force goes. Prescribed motions are ties instead. */
#ifndef UK_DYNAMICS_ACTUATORS_H
#define UK_DYNAMICS_ACTUATORS_H

#include "src/dynamics/pulls.h"

void uk_actuators_init(uk_stepper *stepper);
void uk_actuators_begin(uk_stepper *stepper);
void uk_actuators_record(const uk_stepper *stepper, uk_partials *partials);

#endif

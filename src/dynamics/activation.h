/* From an actuator's control to its input, by way of its activation if it has one.
 *
 * An activation is advanced exactly over the whole step. The input is its value at the end, and at
 * order 2 the mean of both ends. */
#ifndef UK_DYNAMICS_ACTIVATION_H
#define UK_DYNAMICS_ACTIVATION_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* The input of an actuator that has an activation. */
double uk_activation_input(const uk_stepper *stepper, int actuator);

static inline double uk_actuator_input(const uk_stepper *stepper, int actuator) {
    const uk_actuator_spec *spec = &stepper->model->description.actuators.items[actuator];
    return spec->activation == UK_ACTIVATION_NONE
               ? uk_clamp(stepper->ctrl[actuator], spec->ctrl_range[0], spec->ctrl_range[1])
               : uk_activation_input(stepper, actuator);
}

/* Also fills the partials' row of its activation. */
uk_row uk_actuator_record_input(const uk_stepper *stepper, int actuator, uk_partials *partials);

/* As they are after the step. */
void uk_activations_store(const uk_stepper *stepper, double *activations);
/* Takes them over one step, without the rest of the model. */
void uk_activations_advance(const uk_model *model, const double *ctrl, double *activations);

#endif

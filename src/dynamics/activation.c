#include "src/dynamics/activation.h"

/* The control, or the activation at the end of the step, and its slopes. */
typedef struct signal {
    double value;
    double per_ctrl;
    double per_start;
    double per_time_constant;
} signal;

static signal respond(const uk_model *model, int actuator, double given,
                      const double *activations) {
    const uk_actuator_spec *spec = &model->description.actuators.items[actuator];
    const double ctrl = uk_clamp(given, spec->ctrl_range[0], spec->ctrl_range[1]);
    const bool is_free = ctrl == given;
    if (spec->activation == UK_ACTIVATION_NONE) {
        return (signal){.value = ctrl, .per_ctrl = is_free};
    }
    const double h = model->description.options.timestep;
    const double start = activations[model->activations[actuator]];
    signal end = {start + h * ctrl, is_free * h, 1, 0};
    if (spec->activation == UK_ACTIVATION_FILTER) {
        const double tau = spec->time_constant;
        const double share = -expm1(-h / tau);
        end = (signal){start + share * (ctrl - start), is_free * share, 1 - share,
                       (start - ctrl) * (1 - share) * h / tau / tau};
    }
    const double clamped =
        uk_clamp(end.value, spec->activation_range[0], spec->activation_range[1]);
    return clamped == end.value ? end : (signal){.value = clamped};
}

static signal advance(const uk_stepper *stepper, int actuator) {
    return respond(stepper->model, actuator, stepper->ctrl[actuator], stepper->activations);
}

void uk_activations_advance(const uk_model *model, const double *ctrl, double *activations) {
    for (int a = 0; a < model->description.actuators.count; a++) {
        if (model->activations[a] >= 0) {
            activations[model->activations[a]] = respond(model, a, ctrl[a], activations).value;
        }
    }
}

/* Order 2 takes the activation in the middle of the step, unless it says where the step ends. */
static double start_share(const uk_stepper *stepper, int actuator) {
    const uk_actuator_type type = stepper->model->description.actuators.items[actuator].type;
    return stepper->order == 2 && type != UK_ACTUATOR_PRESCRIBED_POSITION ? 0.5 : 0;
}

double uk_activation_input(const uk_stepper *stepper, int actuator) {
    const double start = stepper->activations[stepper->model->activations[actuator]];
    const double end = advance(stepper, actuator).value;
    return end + start_share(stepper, actuator) * (start - end);
}

uk_row uk_actuator_record_input(const uk_stepper *stepper, int actuator, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const int place = stepper->model->activations[actuator];
    const signal end = advance(stepper, actuator);
    uk_tape_add(tape, end.per_ctrl, uk_tape_input(partials->first_ctrl + actuator));
    if (place < 0) {
        return uk_tape_close(tape);
    }
    const uk_row start = uk_tape_input(2 * stepper->model->nv + place);
    uk_tape_add(tape, end.per_start, start);
    uk_tape_add(tape, end.per_time_constant,
                uk_param_row(&partials->params, UK_FIELD_ACTUATOR_TIMECONST, actuator, 0));
    partials->activations[place] = uk_tape_close(tape);
    const double share = start_share(stepper, actuator);
    return uk_tape_sum(tape, 1 - share, partials->activations[place], share, start);
}

void uk_activations_store(const uk_stepper *stepper, double *activations) {
    for (int a = 0; a < stepper->model->description.actuators.count && stepper->model->na > 0;
         a++) {
        if (stepper->model->activations[a] >= 0) {
            activations[stepper->model->activations[a]] = advance(stepper, a).value;
        }
    }
}

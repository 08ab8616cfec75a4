#include "ukemi/gradient.h"

#include "src/simulation/simulation.h"
#include "src/support/error.h"

static uk_status record_step(uk_simulation *simulation, const char *const *params, int param_count,
                             uk_held_use use, uk_step_info *info, uk_error *error) {
    const uk_observer observer = uk_held_step_observer(&simulation->held, use);
    UK_TRY(uk_record_inputs(&simulation->recording, simulation->model, params, param_count, error));
    return uk_step(&simulation->stepper, &observer, info, error);
}

static uk_status find_jacobians(uk_simulation *simulation, uk_step_gradient jacobians,
                                uk_error *error) {
    if (simulation->held.is_held) {
        return uk_held_step_jacobian(&simulation->held, jacobians) ? UK_OK : UK_FAIL_MEMORY(error);
    }
    const int ndx = uk_model_ndx(simulation->model);
    uk_record_outputs(&simulation->recording, simulation->model);
    return uk_simulation_sweep(simulation, simulation->recording.outputs, ndx, ndx, jacobians,
                               error);
}

uk_status uk_simulation_find_product(uk_simulation *simulation, const double *cotangent,
                                     uk_step_gradient gradient, uk_error *error) {
    const uk_model *model = simulation->model;
    uk_step_record *recording = &simulation->recording;
    bool is_found = false;
    if (simulation->held.is_held) {
        is_found = uk_held_step_product(&simulation->held, cotangent, gradient);
    } else {
        uk_record_outputs(recording, model);
        is_found = uk_record_reverse(recording, model, recording->outputs, uk_model_ndx(model),
                                     cotangent, gradient);
    }
    return is_found ? UK_OK : UK_FAIL_MEMORY(error);
}

uk_status uk_simulation_sweep(uk_simulation *simulation, const uk_row *outputs, int output_count,
                              int state_count, uk_step_gradient jacobians, uk_error *error) {
    uk_partials *partials = &simulation->recording.partials;
    uk_columns groups[UK_INPUT_GROUPS];
    uk_record_groups(partials, simulation->model, jacobians, groups);
    groups[0].count = state_count;
    const uk_stop stop = uk_simulation_stop(simulation);
    if (uk_tape_forward_until(&partials->tape, outputs, output_count, groups, UK_INPUT_GROUPS,
                              stop)) {
        return UK_OK;
    }
    return uk_should_stop(stop) ? UK_FAIL_STOPPED(error) : UK_FAIL_MEMORY(error);
}

uk_status uk_simulation_linearize(uk_simulation *simulation, const double *ctrl, double smoothing,
                                  const char *const *params, int param_count, double *a, double *b,
                                  double *p, uk_step_info *info, uk_error *error) {
    UK_TRY(uk_simulation_prepare(simulation, ctrl, smoothing, info, error));
    uk_step_info outcome;
    UK_TRY(record_step(simulation, params, param_count, UK_FOR_JACOBIAN, &outcome, error));
    UK_TRY(find_jacobians(simulation, (uk_step_gradient){a, b, p}, error));
    uk_write_sized(&outcome, sizeof outcome, info);
    return UK_OK;
}

uk_status uk_simulation_vjp(uk_simulation *simulation, const double *ctrl, double smoothing,
                            const char *const *params, int param_count, const double *cotangent,
                            double *d_state, double *d_ctrl, double *d_params, uk_step_info *info,
                            uk_error *error) {
    UK_TRY(uk_simulation_prepare(simulation, ctrl, smoothing, info, error));
    UK_TRY(uk_check_finite("cotangent", cotangent, uk_model_ndx(simulation->model), error));
    uk_step_info outcome;
    UK_TRY(record_step(simulation, params, param_count, UK_FOR_PRODUCT, &outcome, error));
    UK_TRY(uk_simulation_find_product(simulation, cotangent,
                                      (uk_step_gradient){d_state, d_ctrl, d_params}, error));
    uk_write_sized(&outcome, sizeof outcome, info);
    return UK_OK;
}

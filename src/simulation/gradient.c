#include "ukemi/gradient.h"

#include "src/simulation/simulation.h"
#include "src/support/error.h"

static uk_status record_step(uk_simulation *simulation, const char *const *params, int param_count,
                             uk_observer observer, uk_step_info *info, uk_error *error) {
    uk_step_record *recording = &simulation->recording;
    UK_TRY(uk_record_inputs(recording, simulation->model, params, param_count, error));
    UK_TRY(uk_step(&simulation->stepper, &observer, info, error));
    uk_record_outputs(recording, simulation->model);
    return UK_OK;
}

uk_status uk_simulation_sweep(uk_simulation *simulation, const uk_row *outputs, int output_count,
                              int state_count, uk_step_gradient jacobians, uk_error *error) {
    uk_partials *partials = &simulation->recording.partials;
    const uk_columns groups[] = {{state_count, jacobians.state},
                                 {uk_model_nu(simulation->model), jacobians.ctrl},
                                 {partials->params.count, jacobians.params}};
    const uk_stop stop = uk_simulation_stop(simulation);
    if (uk_tape_forward_until(&partials->tape, outputs, output_count, groups, 3, stop)) {
        return UK_OK;
    }
    return uk_should_stop(stop) ? UK_FAIL_STOPPED(error) : UK_FAIL_MEMORY(error);
}

uk_status uk_simulation_linearize(uk_simulation *simulation, const double *ctrl, double smoothing,
                                  const char *const *params, int param_count, double *a, double *b,
                                  double *p, uk_step_info *info, uk_error *error) {
    UK_TRY(uk_simulation_prepare(simulation, ctrl, smoothing, info, error));
    uk_step_record *recording = &simulation->recording;
    uk_step_info outcome;
    uk_dense_jacobian *dense = &simulation->dense_jacobian;
    UK_TRY(record_step(simulation, params, param_count, uk_dense_jacobian_observer(dense), &outcome,
                       error));
    const int ndx = uk_model_ndx(simulation->model);
    const uk_step_gradient jacobians = {a, b, p};
    if (!dense->is_recorded) {
        UK_TRY(uk_simulation_sweep(simulation, recording->outputs, ndx, ndx, jacobians, error));
    } else if (!uk_dense_jacobian_sweep(dense, simulation->model, jacobians)) {
        return UK_FAIL_MEMORY(error);
    }
    uk_write_sized(&outcome, sizeof outcome, info);
    return UK_OK;
}

uk_status uk_simulation_vjp(uk_simulation *simulation, const double *ctrl, double smoothing,
                            const char *const *params, int param_count, const double *cotangent,
                            double *d_state, double *d_ctrl, double *d_params, uk_step_info *info,
                            uk_error *error) {
    UK_TRY(uk_simulation_prepare(simulation, ctrl, smoothing, info, error));
    const int ndx = uk_model_ndx(simulation->model);
    UK_TRY(uk_check_finite("cotangent", cotangent, ndx, error));
    uk_step_record *recording = &simulation->recording;
    uk_step_info outcome;
    UK_TRY(record_step(simulation, params, param_count, uk_record_observer(recording), &outcome,
                       error));
    if (!uk_record_reverse(recording, simulation->model, recording->outputs, ndx, cotangent,
                           (uk_step_gradient){d_state, d_ctrl, d_params})) {
        return UK_FAIL_MEMORY(error);
    }
    uk_write_sized(&outcome, sizeof outcome, info);
    return UK_OK;
}

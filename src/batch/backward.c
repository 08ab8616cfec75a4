/* The backward pass of a batch. */
#include <string.h>

#include "src/batch/pass.h"
#include "src/gradients/cotangent.h"
#include "src/support/error.h"

typedef struct gradients {
    const double *cotangent;
    double *initial;
    double *ctrl;
    double *params;
} gradients;

static gradients zero_gradients(const uk_world *world, const gradients *all) {
    const uk_pass *pass = world->pass;
    return (gradients){all->cotangent + uk_state_row(world, 0) * pass->nx,
                       uk_world_zeros(world, all->initial, pass->nx),
                       uk_world_zeros(world, all->ctrl, (size_t)pass->batch.steps * pass->nu),
                       uk_world_zeros(world, all->params, pass->np)};
}

/* Adds what the loss takes from one state to the world's tangent. */
static uk_status add_cotangent(const uk_world *world, int state, const gradients *own,
                               uk_error *error) {
    const uk_pass *pass = world->pass;
    const double *cotangent = own->cotangent + (size_t)state * pass->nx;
    uk_error cause;
    if (uk_check_finite("cotangent", cotangent, (int)pass->nx, &cause) != UK_OK) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "at state %d, %s", state, cause.message);
    }
    uk_cotangent_add(pass->model, uk_world_state(world, state), cotangent, world->tangent);
    return UK_OK;
}

/* `gradient` may be NULL. */
static uk_status check_overflow(const char *name, const double *gradient, size_t count,
                                uk_error *error) {
    return !gradient || uk_check_finite(name, gradient, (int)count, NULL) == UK_OK
               ? UK_OK
               : UK_FAIL(error, UK_STEP_FAILED, "the gradient in %s overflows", name);
}

/* Takes the world's tangent from after the step to before it. */
static uk_status step_back(const uk_world *world, int step, const gradients *own, uk_error *error) {
    const uk_pass *pass = world->pass;
    UK_TRY(uk_world_check_stop(world, error));
    UK_TRY(add_cotangent(world, step + 1, own, error));
    const uk_taken_step taken = {uk_world_state(world, step), uk_world_ctrl(world, step),
                                 pass->smoothings, uk_world_memo(world, step)};
    const uk_step_gradient gradient = {
        world->tangent, own->ctrl ? own->ctrl + (size_t)step * pass->nu : NULL, world->d_params};
    const uk_param_names params = own->params ? pass->params : (uk_param_names){0};
    UK_TRY(uk_step_backward(world->simulation, taken, params, gradient, error));
    for (size_t i = 0; own->params && i < pass->np; i++) {
        own->params[i] += world->d_params[i];
    }
    UK_TRY(check_overflow("the state", world->tangent, pass->ndx, error));
    UK_TRY(check_overflow("ctrl", gradient.ctrl, pass->nu, error));
    return check_overflow("the parameters", own->params, pass->np, error);
}

static uk_status finish(const uk_world *world, const gradients *own, uk_error *error) {
    const uk_pass *pass = world->pass;
    UK_TRY(add_cotangent(world, 0, own, error));
    if (!own->initial) {
        return UK_OK;
    }
    uk_cotangent_entries(pass->model, uk_world_initial(world), world->tangent, own->initial);
    return check_overflow("the state", own->initial, pass->nx, error);
}

static uk_status run_world(const uk_world *world, void *context, uk_error *error) {
    const uk_pass *pass = world->pass;
    const gradients own = zero_gradients(world, context);
    const int failure = pass->batch.failures ? pass->batch.failures[world->index] : -1;
    /* A first step that failed leaves the first state its gradient, if that state is sound. */
    if (pass->nx == 0 ||
        (failure == 0 &&
         uk_simulation_set_state(world->simulation, uk_world_initial(world), NULL) != UK_OK)) {
        return UK_OK;
    }
    const int taken = failure >= 0 && failure < pass->batch.steps ? failure : pass->batch.steps;
    memset(world->tangent, 0, pass->ndx * sizeof(double));
    uk_error cause;
    uk_status status = UK_OK;
    int step = taken;
    while (status == UK_OK && step > 0) {
        status = step_back(world, --step, &own, &cause);
    }
    status = status == UK_OK ? finish(world, &own, &cause) : status;
    if (status != UK_OK) {
        zero_gradients(world, context);
        return uk_world_fail(world, step, status, &cause, error);
    }
    return UK_OK;
}

uk_status uk_rollout_backward(const uk_model *model, const uk_batch *batch,
                              const uk_rollout_options *options, const double *cotangent,
                              double *d_initial, double *d_ctrl, double *d_params,
                              uk_error *error) {
    uk_pass pass;
    UK_TRY(uk_pass_open(model, batch, options, &pass, error));
    pass.failures = pass.batch.gradient_failures;
    pass.spares_others = pass.failures || pass.batch.failures;
    if (pass.failures && pass.failures == pass.batch.failures) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "gradient_failures is the same array as failures; give it its own, or NULL");
    }
    if (pass.batch.worlds > 0) {
        UK_REQUIRE(pass.batch.initial, error);
        UK_REQUIRE(pass.batch.states, error);
        UK_REQUIRE(cotangent, error);
    }
    return uk_pass_run(&pass, run_world, &(gradients){cotangent, d_initial, d_ctrl, d_params},
                       error);
}

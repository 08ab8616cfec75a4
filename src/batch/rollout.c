/* The forward pass of a batch. */
#include <string.h>

#include "src/batch/pass.h"
#include "src/dynamics/memo.h"
#include "src/support/error.h"

size_t uk_rollout_memo_size(const uk_model *model) {
    return uk_memo_size(model);
}

static uk_status hold_from(const uk_world *world, int step, uk_status status, const uk_error *cause,
                           uk_error *error) {
    for (int later = step + 1; !uk_ends_call(status) && later <= world->pass->batch.steps;
         later++) {
        memcpy(uk_world_state(world, later), uk_world_state(world, step),
               world->pass->nx * sizeof(double));
    }
    return uk_world_fail(world, step, status, cause, error);
}

static uk_status run_world(const uk_world *world, void *context, uk_error *error) {
    (void)context;
    const uk_pass *pass = world->pass;
    uk_error cause;
    if (pass->nx == 0) {
        return UK_OK;
    }
    uk_status status = uk_simulation_set_state(world->simulation, uk_world_initial(world), &cause);
    if (status != UK_OK) {
        memmove(uk_world_state(world, 0), uk_world_initial(world), pass->nx * sizeof(double));
        return hold_from(world, 0, status, &cause, error);
    }
    world->simulation->is_unwatched = true;
    uk_simulation_state(world->simulation, uk_world_state(world, 0));
    for (int step = 0; step < pass->batch.steps; step++) {
        status = uk_step_forward(world->simulation, uk_world_ctrl(world, step), pass->smoothings,
                                 uk_world_memo(world, step), &cause);
        if (status != UK_OK) {
            return hold_from(world, step, status, &cause, error);
        }
        uk_simulation_state(world->simulation, uk_world_state(world, step + 1));
    }
    return UK_OK;
}

static uk_status check_world(const uk_world *world, uk_error *error) {
    const uk_pass *pass = world->pass;
    const double *state = uk_world_initial(world);
    uk_error cause;
    if (uk_model_check_qpos(pass->model, "qpos", state, &cause) != UK_OK ||
        uk_check_finite("qvel", state + pass->model->nq, pass->model->nv, &cause) != UK_OK ||
        uk_check_finite("act", state + pass->model->nq + pass->model->nv, pass->model->na,
                        &cause) != UK_OK) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "world %d: %s", world->index, cause.message);
    }
    for (int step = 0; pass->batch.ctrl && step < pass->batch.steps; step++) {
        if (uk_check_finite("ctrl", uk_world_ctrl(world, step), (int)pass->nu, &cause) != UK_OK) {
            return uk_world_fail(world, step, UK_BAD_ARGUMENT, &cause, error);
        }
    }
    return UK_OK;
}

uk_status uk_rollout_forward(const uk_model *model, const uk_batch *batch,
                             const uk_rollout_options *options, uk_error *error) {
    uk_pass pass;
    UK_TRY(uk_pass_open(model, batch, options, &pass, error));
    pass.failures = pass.batch.failures;
    pass.spares_others = pass.failures != NULL;
    if (pass.nx > 0 && pass.batch.worlds > 0) {
        const double *initial = pass.batch.initial;
        const double *states = pass.batch.states;
        UK_REQUIRE(initial, error);
        UK_REQUIRE(states, error);
        /* Where one failure ends the call, bad input is refused before any work is done. */
        for (int index = 0; !pass.spares_others && index < pass.batch.worlds; index++) {
            UK_TRY(check_world(&(uk_world){.pass = &pass, .index = index}, error));
        }
    }
    return uk_pass_run(&pass, run_world, NULL, error);
}

uk_status uk_rollout(const uk_model *model, int worlds, int steps, const double *initial,
                     const double *ctrl, const uk_rollout_options *options, double *states,
                     uk_error *error) {
    uk_batch batch = {
        .size = sizeof batch, .worlds = worlds, .steps = steps, .initial = initial, .ctrl = ctrl};
    batch.states = states;
    return uk_rollout_forward(model, &batch, options, error);
}

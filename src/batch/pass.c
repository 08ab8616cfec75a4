#include "src/batch/pass.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/batch/thread_pool.h"
#include "src/dynamics/memo.h"
#include "src/support/error.h"

static uk_status read_options(const uk_rollout_options *given, uk_pass *pass, uk_error *error) {
    uk_rollout_options *options = &pass->options;
    UK_TRY(uk_read_sized("uk_rollout_options", given, options, sizeof *options, error));
    UK_TRY(uk_check_length("smoothing", options->smoothing, error));
    UK_TRY(uk_check_length("gradient_smoothing", options->gradient_smoothing, error));
    const double own = options->gradient_smoothing;
    pass->smoothings = (uk_smoothings){options->smoothing, own > 0 ? own : options->smoothing};
    return uk_check_count("threads", options->threads, error);
}

static uk_status read_params(uk_pass *pass, uk_error *error) {
    const uk_batch *batch = &pass->batch;
    if (batch->param_count > INT_MAX) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "param_count is too large");
    }
    if (batch->param_count > 0) {
        UK_REQUIRE(batch->params, error);
    }
    pass->params = (uk_param_names){batch->params, (int)batch->param_count};
    for (size_t i = 0; i < batch->param_count; i++) {
        int size = 0;
        UK_TRY(uk_model_param_size(pass->model, batch->params[i], &size, error));
        pass->np += (size_t)size;
    }
    return UK_OK;
}

uk_status uk_pass_open(const uk_model *model, const uk_batch *batch,
                       const uk_rollout_options *options, uk_pass *pass, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(batch, error);
    *pass = (uk_pass){.model = model,
                      .nx = (size_t)uk_model_nx(model),
                      .ndx = (size_t)uk_model_ndx(model),
                      .nu = (size_t)uk_model_nu(model),
                      .memo_size = uk_memo_size(model)};
    UK_TRY(uk_read_sized("uk_batch", batch, &pass->batch, sizeof pass->batch, error));
    UK_TRY(uk_check_count("worlds", pass->batch.worlds, error));
    UK_TRY(uk_check_count("steps", pass->batch.steps, error));
    UK_TRY(read_options(options, pass, error));
    return read_params(pass, error);
}

uk_status uk_world_fail(const uk_world *world, int step, uk_status status, const uk_error *cause,
                        uk_error *error) {
    const uk_pass *pass = world->pass;
    if (pass->spares_others && !uk_ends_call(status)) {
        if (pass->failures) {
            pass->failures[world->index] = step;
        }
        status = UK_STEP_FAILED;
    }
    return UK_FAIL(error, status, "world %d, step %d: %s", world->index, step, cause->message);
}

uk_status uk_world_check_stop(const uk_world *world, uk_error *error) {
    return uk_should_stop(uk_simulation_stop(world->simulation)) ? UK_FAIL_STOPPED(error) : UK_OK;
}

double *uk_world_zeros(const uk_world *world, double *output, size_t count) {
    return output ? memset(output + (size_t)world->index * count, 0, count * sizeof *output) : NULL;
}

typedef struct worker {
    uk_simulation *simulation;
    uk_model *replaced;
    const double *values; /* Those in `replaced`. */
    double *scratch;
    int first_failure; /* The lowest world whose steps failed here, or INT_MAX. */
    uk_error failure;
} worker;

typedef struct crew {
    const uk_pass *pass;
    uk_world_job *job;
    void *context;
    worker *workers;
    uk_team *team;
} crew;

static void unequip(worker *self) {
    uk_simulation_free(self->simulation);
    uk_model_free(self->replaced);
    self->simulation = NULL;
    self->replaced = NULL;
}

/* Keeps the simulation while the parameters stay the same. */
static uk_status equip(const crew *all, int world, worker *self, uk_error *error) {
    const uk_pass *pass = all->pass;
    const double *values = pass->batch.param_values && pass->np > 0
                               ? pass->batch.param_values + (size_t)world * pass->np
                               : NULL;
    if (self->simulation &&
        (!values || memcmp(values, self->values, pass->np * sizeof *values) == 0)) {
        return UK_OK;
    }
    unequip(self);
    self->values = values;
    uk_error cause;
    const uk_status status =
        values ? uk_model_replace(pass->model, pass->params.names, pass->params.count, values,
                                  &self->replaced, &cause)
               : UK_OK;
    if (status != UK_OK) {
        return UK_FAIL(error, status, "world %d: %s", world, cause.message);
    }
    uk_simulation_options options = UK_SIMULATION_OPTIONS_INIT;
    options.tolerance = pass->options.tolerance;
    options.should_stop = uk_team_should_stop;
    options.context = all->team;
    return uk_simulation_create(values ? self->replaced : pass->model, &options, &self->simulation,
                                error);
}

static uk_status run_world(void *context, int worker_index, int index, uk_error *error) {
    const crew *all = context;
    const uk_pass *pass = all->pass;
    worker *self = &all->workers[worker_index];
    if (!self->scratch) {
        self->scratch = calloc(pass->ndx + pass->np + 1, sizeof(double));
        if (!self->scratch) {
            return UK_FAIL_MEMORY(error);
        }
    }
    UK_TRY(equip(all, index, self, error));
    const uk_world world = {pass, index, self->simulation, self->scratch,
                            self->scratch + pass->ndx};
    UK_TRY(uk_world_check_stop(&world, error));
    if (pass->failures) {
        pass->failures[index] = -1;
    }
    const uk_status status = all->job(&world, all->context, error);
    if (status != UK_STEP_FAILED || !pass->spares_others) {
        return status;
    }
    if (index < self->first_failure) {
        self->first_failure = index;
        self->failure = *error;
    }
    return UK_OK;
}

uk_status uk_pass_run(const uk_pass *pass, uk_world_job *job, void *context, uk_error *error) {
    const int count = uk_worker_count(pass->options.threads, pass->batch.worlds);
    worker *workers = calloc((size_t)count, sizeof *workers);
    uk_team *team = workers ? uk_thread_pool_borrow(pass->options.pool, count) : NULL;
    if (!team) {
        free(workers);
        return UK_FAIL_MEMORY(error);
    }
    for (int i = 0; i < count; i++) {
        workers[i].first_failure = INT_MAX;
    }
    crew all = {pass, job, context, workers, team};
    uk_team_watch(team, (uk_stop){pass->options.should_stop, pass->options.context});
    uk_status status = uk_team_run(team, pass->batch.worlds, run_world, &all, error);
    uk_thread_pool_give_back(pass->options.pool, team);
    const worker *first = workers;
    for (int i = 0; i < count; i++) {
        first = workers[i].first_failure < first->first_failure ? &workers[i] : first;
        unequip(&workers[i]);
        free(workers[i].scratch);
    }
    if (status == UK_OK && first->first_failure < INT_MAX) {
        status = UK_FAIL(error, UK_STEP_FAILED, "%s", first->failure.message);
    }
    free(workers);
    return status;
}

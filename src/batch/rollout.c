#include "ukemi/rollout.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "src/batch/cores.h"
#include "src/support/error.h"
#include "ukemi/simulation.h"

/* Worlds are handed out in order, and only those after a failed one are given up. So the lowest
 * world that can fail always does, however the threads are scheduled. */
typedef struct batch {
    int worlds;
    int steps;
    size_t nx;
    size_t nu;
    double smoothing;
    const double *initial;
    const double *ctrl; /* NULL is all zeros. */
    double *states;
    atomic_llong next_world; /* Wide, since each worker counts once past the end. */
    atomic_int end_world;    /* `worlds`, or the lowest one that has failed so far. */
} batch;

typedef struct worker {
    batch *shared;
    uk_simulation *simulation;
    pthread_t thread;
    uk_status status;
    int failed_world;
    uk_error error;
} worker;

static const double *ctrl_at(const batch *shared, int world, int step) {
    const size_t row = (size_t)world * (size_t)shared->steps + (size_t)step;
    return shared->ctrl ? shared->ctrl + row * shared->nu : NULL;
}

static double *state_at(const batch *shared, int world, int step) {
    const size_t row = (size_t)world * ((size_t)shared->steps + 1) + (size_t)step;
    return shared->states + row * shared->nx;
}

static uk_status start_world(const batch *shared, int world, uk_simulation *simulation,
                             uk_error *error) {
    uk_error cause;
    const double *state = shared->initial + (size_t)world * shared->nx;
    uk_status status = uk_simulation_set_state(simulation, state, &cause);
    if (status == UK_OK) {
        status = uk_simulation_set_time(simulation, 0, &cause);
    }
    return status == UK_OK ? UK_OK : UK_FAIL(error, status, "world %d: %s", world, cause.message);
}

static uk_status fail_in_step(uk_status status, int world, int step, const uk_error *cause,
                              uk_error *error) {
    return UK_FAIL(error, status, "world %d, step %d: %s", world, step, cause->message);
}

static uk_status run_world(batch *shared, int world, uk_simulation *simulation, uk_error *error) {
    UK_TRY(start_world(shared, world, simulation, error));
    uk_simulation_state(simulation, state_at(shared, world, 0));
    for (int step = 0; step < shared->steps && world < atomic_load(&shared->end_world); step++) {
        uk_error cause;
        const uk_status status = uk_simulation_step(simulation, ctrl_at(shared, world, step),
                                                    shared->smoothing, NULL, &cause);
        if (status != UK_OK) {
            return fail_in_step(status, world, step, &cause, error);
        }
        uk_simulation_state(simulation, state_at(shared, world, step + 1));
    }
    return UK_OK;
}

static void give_up_from(batch *shared, int world) {
    int end = atomic_load(&shared->end_world);
    while (world < end && !atomic_compare_exchange_weak(&shared->end_world, &end, world)) {
    }
}

static void *work(void *argument) {
    worker *self = argument;
    batch *shared = self->shared;
    for (;;) {
        const long long world = atomic_fetch_add(&shared->next_world, 1);
        if (world >= atomic_load(&shared->end_world)) {
            return NULL;
        }
        self->status = run_world(shared, (int)world, self->simulation, &self->error);
        if (self->status != UK_OK) {
            self->failed_world = (int)world;
            give_up_from(shared, self->failed_world);
            return NULL;
        }
    }
}

/* The calling thread is the first worker. If the system refuses a thread, fewer do the work. */
static uk_status run_workers(batch *shared, worker *workers, int count, uk_error *error) {
    int started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0) {
        started++;
    }
    (void)work(&workers[0]);
    for (int i = 1; i < started; i++) {
        (void)pthread_join(workers[i].thread, NULL);
    }
    for (int i = 0; i < started; i++) {
        if (workers[i].status != UK_OK &&
            workers[i].failed_world == atomic_load(&shared->end_world)) {
            return UK_FAIL(error, workers[i].status, "%s", workers[i].error.message);
        }
    }
    return UK_OK;
}

static uk_status check_worlds(const batch *shared, uk_simulation *simulation, uk_error *error) {
    for (int world = 0; world < shared->worlds; world++) {
        UK_TRY(start_world(shared, world, simulation, error));
        for (int step = 0; shared->ctrl && step < shared->steps; step++) {
            uk_error cause;
            const uk_status status =
                uk_check_finite("ctrl", ctrl_at(shared, world, step), (int)shared->nu, &cause);
            if (status != UK_OK) {
                return fail_in_step(status, world, step, &cause, error);
            }
        }
    }
    return UK_OK;
}

static uk_status equip_and_run(const uk_model *model, double tolerance, batch *shared,
                               worker *workers, int count, uk_error *error) {
    uk_simulation_options options = UK_SIMULATION_OPTIONS_INIT;
    options.tolerance = tolerance;
    for (int i = 0; i < count; i++) {
        workers[i].shared = shared;
        UK_TRY(uk_simulation_create(model, &options, &workers[i].simulation, error));
    }
    UK_TRY(check_worlds(shared, workers[0].simulation, error));
    return run_workers(shared, workers, count, error);
}

static int worker_count(int threads, int worlds, int steps) {
    if (worlds <= 1 || steps == 0) {
        return 1;
    }
    const int wanted = threads > 0 ? threads : uk_core_count();
    return wanted < worlds ? wanted : worlds;
}

static uk_status check_count(const char *name, int count, uk_error *error) {
    return count >= 0
               ? UK_OK
               : UK_FAIL(error, UK_BAD_ARGUMENT, "%s is %d; it must be 0 or more", name, count);
}

static uk_status read_options(const uk_rollout_options *given, uk_rollout_options *options,
                              uk_error *error) {
    UK_TRY(uk_read_sized("uk_rollout_options", given, options, sizeof *options, error));
    if (!isfinite(options->smoothing) || options->smoothing < 0) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "smoothing is %g; it must be a length of 0 or more",
                       options->smoothing);
    }
    return check_count("threads", options->threads, error);
}

uk_status uk_rollout(const uk_model *model, int worlds, int steps, const double *initial,
                     const double *ctrl, const uk_rollout_options *options, double *states,
                     uk_error *error) {
    UK_REQUIRE(model, error);
    UK_TRY(check_count("worlds", worlds, error));
    UK_TRY(check_count("steps", steps, error));
    uk_rollout_options known = UK_ROLLOUT_OPTIONS_INIT;
    UK_TRY(read_options(options, &known, error));
    const int worlds_with_state = uk_model_nx(model) > 0 ? worlds : 0;
    if (worlds_with_state > 0) {
        UK_REQUIRE(initial, error);
        UK_REQUIRE(states, error);
    }
    batch shared = {.worlds = worlds_with_state,
                    .steps = steps,
                    .nx = (size_t)uk_model_nx(model),
                    .nu = (size_t)uk_model_nu(model),
                    .smoothing = known.smoothing,
                    .initial = initial,
                    .ctrl = ctrl,
                    .end_world = worlds_with_state};
    shared.states = states;
    const int count = worker_count(known.threads, worlds_with_state, steps);
    worker *workers = calloc((size_t)count, sizeof *workers);
    if (!workers) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_status status = equip_and_run(model, known.tolerance, &shared, workers, count, error);
    for (int i = 0; i < count; i++) {
        uk_simulation_free(workers[i].simulation);
    }
    free(workers);
    return status;
}

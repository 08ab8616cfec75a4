/* Starting, stepping, saving and restoring an environment's episodes. */
#include <limits.h>
#include <string.h>

#include "src/learning/environment.h"
#include "src/learning/extras.h"
#include "src/learning/random.h"
#include "src/support/error.h"
#include "ukemi/loops.h"

static const double HALF_A_SEED = 4294967296.0; /* 2^32 */

static void begin_change(uk_environment *self) {
    uk_environment_watch(self);
    memcpy(self->next.episodes, self->now.episodes, self->worlds * sizeof(uk_episode));
    memcpy(self->next.states, self->now.states, self->worlds * self->nx * sizeof(double));
    memcpy(self->next.extras, self->now.extras, self->worlds * self->extra_count * sizeof(double));
}

/* Observes the worlds and lets the change count, unless something has failed. */
static uk_status end_change(uk_environment *self, uk_status status, double *observations,
                            uk_error *error) {
    if (status == UK_OK) {
        status =
            uk_task_observe(self, self->worlds, self->next.states, self->features, NULL, error);
    }
    if (status != UK_OK) {
        for (size_t i = 0; i < self->worlds; i++) {
            (void)uk_simulation_set_state(self->simulations[i], self->now.states + i * self->nx,
                                          NULL);
        }
        return status;
    }
    const uk_situation before = self->now;
    self->now = self->next;
    self->next = before;
    for (size_t i = 0; observations && i < self->worlds; i++) {
        double *row = observations + i * uk_observation_size(self);
        memcpy(row, self->features + i * self->feature_count, self->feature_count * sizeof *row);
        memcpy(row + self->feature_count, self->now.extras + i * self->extra_count,
               self->extra_count * sizeof *row);
    }
    return UK_OK;
}

/* Reads the world's simulation into `next`. `ctrl` is NULL before its first step. */
static void read_world(uk_environment *self, size_t world, const double *ctrl) {
    uk_simulation_state(self->simulations[world], self->next.states + world * self->nx);
    if (self->extra_count > 0) {
        self->force_costs[world] =
            uk_extras_observe(self->referee.rules, self->simulations[world], ctrl,
                              self->next.extras + world * self->extra_count);
    }
}

static uk_status place_world(uk_environment *self, size_t world, const double *state,
                             uk_error *error) {
    UK_TRY(uk_environment_check_stop(self, error));
    uk_error cause;
    const uk_status status = uk_simulation_set_state(self->simulations[world], state, &cause);
    if (status != UK_OK) {
        return UK_FAIL(error, status, "world %zu: %s", world, cause.message);
    }
    read_world(self, world, NULL);
    return UK_OK;
}

/* Noise opens a model's loops, and steps that close them add energy. One that cannot be assembled
 * is left to those steps. */
static uk_status close_loops(uk_simulation *simulation, double *state, uk_error *error) {
    if (simulation->model->description.closures.count == 0 ||
        uk_simulation_set_state(simulation, state, NULL) != UK_OK) {
        return UK_OK;
    }
    uk_error cause;
    const uk_status status = uk_simulation_assemble(simulation, NULL, 0, &cause);
    if (uk_ends_call(status)) {
        return UK_FAIL(error, status, "%s", cause.message);
    }
    uk_simulation_state(simulation, state);
    return UK_OK;
}

static uk_status draw_start(uk_environment *self, size_t world, uk_error *error) {
    const uk_rules *rules = self->referee.rules;
    uint64_t *seed = &self->next.episodes[world].seed;
    double *state = self->next.states + world * self->nx;
    for (size_t i = 0; i < self->nx; i++) {
        const bool is_normal = rules && rules->has_normal_velocities && i >= (size_t)rules->nq;
        const double noise = is_normal ? uk_random_normal(seed) : 2 * uk_random_unit(seed) - 1;
        state[i] = self->options.start[i] + self->options.start_noise[i] * noise;
    }
    UK_TRY(close_loops(self->simulations[world], state, error));
    return place_world(self, world, state, error);
}

/* The period before a reset leads nowhere, even if its episode was not over. */
static void cut_window(uk_environment *self, const int *which) {
    const uk_window *window = &self->window;
    for (size_t i = 0; window->filled > 0 && i < self->worlds; i++) {
        uk_passage *last = &window->passages[(size_t)(window->filled - 1) * self->worlds + i];
        *last = (!which || which[i]) && *last == UK_WENT_ON ? UK_ENDED : *last;
    }
}

uk_status uk_environment_reset(uk_environment *environment, const int *which, const uint64_t *seeds,
                               const double *states, double *observations, uk_error *error) {
    UK_REQUIRE(environment, error);
    uk_environment *self = environment;
    begin_change(self);
    uk_status status = UK_OK;
    for (size_t i = 0; i < self->worlds && status == UK_OK; i++) {
        if (!which || which[i]) {
            uk_episode *episode = &self->next.episodes[i];
            *episode = (uk_episode){.seed = seeds ? seeds[i] : episode->seed};
            status = states ? place_world(self, i, states + i * self->nx, error)
                            : draw_start(self, i, error);
        }
    }
    UK_TRY(end_change(self, status, observations, error));
    cut_window(self, which);
    return UK_OK;
}

typedef struct period {
    uk_environment *environment;
    const double *ctrl;
    bool is_recorded;
} period;

static uk_status step_world(void *context, int worker, int index, uk_error *error) {
    (void)worker;
    const period *given = context;
    uk_environment *self = given->environment;
    const uk_window *window = &self->window;
    const size_t world = (size_t)index;
    const size_t substeps = (size_t)self->options.substeps;
    const double *ctrl = given->ctrl + world * self->nu;
    uk_simulation *simulation = self->simulations[world];
    if (self->now.episodes[world].flags) {
        return UK_OK;
    }
    for (size_t k = 0; k < substeps; k++) {
        const size_t row = ((size_t)window->filled * self->worlds + world) * substeps + k;
        char *memo = NULL;
        UK_TRY(uk_environment_check_stop(self, error));
        if (given->is_recorded) {
            memo = window->memos + row * self->memo_size;
            uk_simulation_state(simulation, window->substates + row * self->nx);
        }
        const uk_status status =
            uk_step_forward(simulation, ctrl, (uk_smoothings){0, window->smoothing}, memo, error);
        if (uk_is_unsolved(status)) {
            self->next.episodes[world].flags = UK_FAILED;
            return uk_simulation_set_state(simulation, self->now.states + world * self->nx, error);
        }
        UK_TRY(status);
    }
    read_world(self, world, ctrl);
    return UK_OK;
}

static uk_passage judge(uk_environment *self, size_t world) {
    uk_episode *episode = &self->next.episodes[world];
    double *score = self->scores + world * UK_SCORE_SIZE;
    if (episode->flags) {
        score[UK_REWARD] = 0;
        return UK_STOOD_STILL;
    }
    score[UK_REWARD] -= self->force_costs[world];
    episode->periods += episode->periods < INT_MAX;
    const int limit = self->limits[world];
    episode->flags = (score[UK_HEALTH] > 0 ? 0 : UK_TERMINATED) +
                     (limit > 0 && episode->periods >= limit ? UK_TRUNCATED : 0);
    return episode->flags ? UK_ENDED : UK_WENT_ON;
}

static uk_status advance(period *given, uk_error *error) {
    uk_environment *self = given->environment;
    const uk_window *window = &self->window;
    UK_TRY(uk_team_run(self->team, (int)self->worlds, step_world, given, error));
    UK_TRY(uk_environment_check_stop(self, error)); /* It may have come after the last step. */
    UK_TRY(uk_task_score(self, self->worlds, self->now.states, given->ctrl, self->next.states,
                         self->scores, NULL, error));
    const size_t first = (size_t)window->filled * self->worlds;
    for (size_t i = 0; i < self->worlds; i++) {
        const uk_passage passage = judge(self, i);
        /* Only now, since a reward may be undefined for a world that stood still. */
        UK_TRY(uk_task_check(i, "reward", self->scores[i * UK_SCORE_SIZE + UK_REWARD], error));
        UK_TRY(uk_task_check(i, "health", self->scores[i * UK_SCORE_SIZE + UK_HEALTH], error));
        if (given->is_recorded) {
            window->passages[first + i] = passage;
        }
    }
    if (given->is_recorded) {
        const size_t bytes = self->worlds * sizeof(double);
        memcpy(window->states + first * self->nx, self->now.states, self->nx * bytes);
        memcpy(window->next_states + first * self->nx, self->next.states, self->nx * bytes);
        memcpy(window->ctrl + first * self->nu, given->ctrl, self->nu * bytes);
    }
    return UK_OK;
}

uk_status uk_environment_step(uk_environment *environment, const double *ctrl, double *observations,
                              double *scores, int *flags, uk_error *error) {
    UK_REQUIRE(environment, error);
    UK_REQUIRE(ctrl, error);
    uk_environment *self = environment;
    for (size_t i = 0; i < self->worlds; i++) {
        uk_error cause;
        if (uk_check_finite("ctrl", ctrl + i * self->nu, (int)self->nu, &cause) != UK_OK) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "world %zu: %s", i, cause.message);
        }
    }
    begin_change(self);
    period given = {self, ctrl, self->window.filled < self->window.periods};
    UK_TRY(end_change(self, advance(&given, error), observations, error));
    self->window.filled += given.is_recorded;
    if (scores) {
        memcpy(scores, self->scores, self->worlds * UK_SCORE_SIZE * sizeof *scores);
    }
    for (size_t i = 0; flags && i < self->worlds; i++) {
        flags[i] = self->now.episodes[i].flags;
    }
    return UK_OK;
}

/* After a world's state: its periods so far, its flags, and the two halves of its seed. */
enum { PROGRESS_EXTRA = 4 };

int uk_environment_progress_width(const uk_environment *environment) {
    return (int)environment->nx + PROGRESS_EXTRA;
}

void uk_environment_save(const uk_environment *environment, double *progress) {
    const size_t nx = environment->nx;
    for (size_t i = 0; i < environment->worlds; i++, progress += nx + PROGRESS_EXTRA) {
        const uk_episode *episode = &environment->now.episodes[i];
        memcpy(progress, environment->now.states + i * nx, nx * sizeof *progress);
        progress[nx] = episode->periods;
        progress[nx + 1] = episode->flags;
        progress[nx + 2] = (double)(episode->seed >> 32U);
        progress[nx + 3] = (double)(episode->seed & UINT32_MAX);
    }
}

static uk_status restore_world(uk_environment *self, size_t world, const double *progress,
                               uk_error *error) {
    const double *counts = progress + self->nx;
    const double ends[PROGRESS_EXTRA] = {HALF_A_SEED / 2, 2 * UK_FAILED, HALF_A_SEED, HALF_A_SEED};
    for (int k = 0; k < PROGRESS_EXTRA; k++) {
        if (!(counts[k] >= 0 && counts[k] < ends[k])) {
            return UK_FAIL(error, UK_BAD_DATA, "world %zu: the saved progress is damaged", world);
        }
    }
    self->next.episodes[world] = (uk_episode){(uint64_t)counts[2] << 32U | (uint64_t)counts[3],
                                              (int)counts[0], (int)counts[1]};
    return place_world(self, world, progress, error);
}

uk_status uk_environment_restore(uk_environment *environment, const double *progress,
                                 double *observations, uk_error *error) {
    UK_REQUIRE(environment, error);
    UK_REQUIRE(progress, error);
    begin_change(environment);
    uk_status status = UK_OK;
    for (size_t i = 0; i < environment->worlds && status == UK_OK; i++) {
        status =
            restore_world(environment, i, progress + i * (environment->nx + PROGRESS_EXTRA), error);
    }
    UK_TRY(end_change(environment, status, observations, error));
    cut_window(environment, NULL);
    return UK_OK;
}

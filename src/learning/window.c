/* Reverse mode through a window of control periods, with the policy's feedback in the loop. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "solvers/lazy_layout.h"
#include "src/gradients/cotangent.h"
#include "src/learning/environment.h"
#include "src/support/error.h"

/* The task is differentiated in blocks of whole periods, of about so many rows: few enough to stop
 * between them, and enough to pay for a call into Python. */
enum { BLOCK_ROWS = 4096 };

/* One world's gradients, as the sweep carries them back. */
typedef struct adjoint {
    double *state;    /* nx */
    double *features; /* feature_count: what the policy's feedback adds. */
    double *tangent;  /* ndx, which is at most nx. */
    double *ctrl;     /* nu: of one step. */
} adjoint;

static size_t adjoint_size(const uk_environment *self) {
    const size_t cache_line = 8; /* Doubles, so that workers do not share one. */
    return 2 * self->nx + self->feature_count + self->nu + cache_line;
}

static size_t score_width(const uk_environment *self) {
    return 2 * self->nx + self->nu;
}

static void lay_out(const uk_environment *self, uk_window *window, uk_layout *layout) {
    const size_t rows = (size_t)window->periods * self->worlds;
    const size_t steps = rows * (size_t)self->options.substeps;
    UK_TAKE(layout, window->passages, rows);
    UK_TAKE(layout, window->states, rows * self->nx);
    UK_TAKE(layout, window->ctrl, rows * self->nu);
    UK_TAKE(layout, window->next_states, rows * self->nx);
    UK_TAKE(layout, window->substates, steps * self->nx);
    UK_TAKE(layout, window->memos, steps * self->memo_size);
    UK_TAKE(layout, window->features, rows * self->feature_count);
    UK_TAKE(layout, window->feature_jacobians, rows * self->feature_count * self->nx);
    UK_TAKE(layout, window->scores, rows * UK_SCORE_SIZE);
    UK_TAKE(layout, window->score_jacobians, rows * UK_SCORE_SIZE * score_width(self));
    UK_TAKE(layout, window->scratch, (size_t)self->workers * adjoint_size(self));
    window->replays = (uk_simulation **)uk_layout_take(layout, self->worlds * sizeof(void *));
}

void uk_window_free(uk_window *window, size_t worlds) {
    for (size_t i = 0; window->memory && i < worlds; i++) {
        uk_simulation_free(window->replays[i]);
    }
    free(window->memory);
}

static uk_status resize_window(uk_environment *self, int periods, uk_error *error) {
    uk_window window = {.periods = periods};
    uk_layout layout = {0};
    lay_out(self, &window, &layout);
    window.memory = uk_layout_allocate_lazily(&layout);
    if (!window.memory) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(self, &window, &layout);
    uk_status status = UK_OK;
    for (size_t i = 0; i < self->worlds && status == UK_OK; i++) {
        status = uk_environment_new_simulation(self, i, &window.replays[i], error);
    }
    uk_window_free(status == UK_OK ? &self->window : &window, self->worlds);
    if (status == UK_OK) {
        self->window = window;
    }
    return status;
}

uk_status uk_environment_record(uk_environment *environment, int periods, double gradient_smoothing,
                                uk_error *error) {
    UK_REQUIRE(environment, error);
    uk_environment *self = environment;
    const int most = INT_MAX / self->options.worlds / self->options.substeps;
    if (periods < 1 || periods > most) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "a window of %d periods; it must have from 1 to %d",
                       periods, most);
    }
    UK_TRY(uk_check_length("gradient_smoothing", gradient_smoothing, error));
    if (periods != self->window.periods) {
        uk_environment_watch(self);
        UK_TRY(resize_window(self, periods, error));
    }
    self->window.filled = 0;
    self->window.smoothing = gradient_smoothing;
    for (size_t i = 0; i < self->worlds; i++) { /* Drops the warm starts, which are not saved. */
        UK_TRY(
            uk_simulation_set_state(self->simulations[i], self->now.states + i * self->nx, error));
    }
    return UK_OK;
}

typedef struct sweep {
    uk_environment *environment;
    const double *d_scores;
    const double *d_features;
    const double *gains;
    const double *carry;
    double *d_ctrl;
} sweep;

/* sum += weights' matrix, for rows that lie `stride` apart. */
static void add_product(const double *weights, size_t rows, const double *matrix, size_t stride,
                        size_t columns, double *sum) {
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns && weights[i] != 0; j++) {
            sum[j] += weights[i] * matrix[i * stride + j];
        }
    }
}

/* Takes the gradient in the state from the end of a period to its start. */
static uk_status through_steps(const uk_environment *self, size_t row, const adjoint *own,
                               double *d_ctrl, uk_error *error) {
    const uk_window *window = &self->window;
    uk_simulation *replay = window->replays[row % self->worlds];
    const size_t substeps = (size_t)self->options.substeps;
    memset(own->tangent, 0, self->nx * sizeof(double));
    uk_cotangent_add(replay->model, window->next_states + row * self->nx, own->state, own->tangent);
    for (size_t step = (row + 1) * substeps; step-- > row * substeps;) {
        UK_TRY(uk_environment_check_stop(self, error));
        const uk_taken_step taken = {window->substates + step * self->nx,
                                     window->ctrl + row * self->nu,
                                     {0, window->smoothing},
                                     window->memos + step * self->memo_size};
        UK_TRY(uk_step_backward(replay, taken, (uk_param_names){0},
                                (uk_step_gradient){own->tangent, own->ctrl, NULL}, error));
        for (size_t a = 0; a < self->nu; a++) {
            d_ctrl[a] += own->ctrl[a];
        }
    }
    uk_cotangent_entries(replay->model, window->states + row * self->nx, own->tangent, own->state);
    return UK_OK;
}

static uk_status through_period(const sweep *given, size_t row, const adjoint *own,
                                uk_error *error) {
    const uk_environment *self = given->environment;
    const uk_window *window = &self->window;
    const size_t nx = self->nx;
    const size_t nu = self->nu;
    const size_t features = self->feature_count;
    const size_t width = score_width(self);
    const double carry = window->passages[row] == UK_WENT_ON ? given->carry[row] : 0;
    const double *d_score = given->d_scores + row * UK_SCORE_SIZE;
    const double *by_score = window->score_jacobians + row * UK_SCORE_SIZE * width;
    double *d_ctrl = given->d_ctrl + row * nu;
    for (size_t i = 0; i < nx; i++) {
        own->state[i] *= carry;
    }
    for (size_t i = 0; i < features; i++) {
        own->features[i] *= carry;
        own->features[i] += given->d_features ? given->d_features[row * features + i] : 0;
    }
    add_product(own->features, features, window->feature_jacobians + row * features * nx, nx, nx,
                own->state);
    add_product(d_score, UK_SCORE_SIZE, by_score + nx + nu, width, nx, own->state);
    UK_TRY(through_steps(self, row, own, d_ctrl, error));
    add_product(d_score, UK_SCORE_SIZE, by_score, width, nx, own->state);
    add_product(d_score, UK_SCORE_SIZE, by_score + nx, width, nu, d_ctrl);
    memset(own->features, 0, features * sizeof(double));
    if (given->gains) {
        add_product(d_ctrl, nu, given->gains + row * nu * features, features, features,
                    own->features);
    }
    return uk_check_finite("the gradient", d_ctrl, (int)nu, NULL) == UK_OK &&
                   uk_check_finite("the gradient", own->state, (int)nx, NULL) == UK_OK
               ? UK_OK
               : UK_STEP_FAILED;
}

/* A period that has no gradient gets zeros, and nothing is carried back past it. */
static uk_status sweep_world(void *context, int worker, int world, uk_error *error) {
    const sweep *given = context;
    const uk_environment *self = given->environment;
    const size_t bytes = adjoint_size(self) * sizeof(double);
    double *scratch = memset(self->window.scratch + (size_t)worker * adjoint_size(self), 0, bytes);
    double *rest = scratch + self->nx + self->feature_count;
    const adjoint own = {scratch, scratch + self->nx, rest, rest + self->nx};
    for (int t = self->window.periods - 1; t >= 0; t--) {
        const size_t row = (size_t)t * self->worlds + (size_t)world;
        double *d_ctrl = memset(given->d_ctrl + row * self->nu, 0, self->nu * sizeof(double));
        const uk_status status = self->window.passages[row] == UK_STOOD_STILL
                                     ? UK_STEP_FAILED
                                     : through_period(given, row, &own, error);
        if (uk_is_unsolved(status)) {
            memset(scratch, 0, bytes);
            memset(d_ctrl, 0, self->nu * sizeof(double));
        } else {
            UK_TRY(status);
        }
    }
    return UK_OK;
}

static uk_status differentiate_rows(const uk_environment *self, size_t first, size_t count,
                                    uk_error *error) {
    const uk_window *window = &self->window;
    const size_t feature_size = self->feature_count * self->nx;
    const size_t score_size = UK_SCORE_SIZE * score_width(self);
    const double *next_states = window->next_states + first * self->nx;
    double *by_feature = window->feature_jacobians + first * feature_size;
    double *by_score = window->score_jacobians + first * score_size;
    memset(by_feature, 0, count * feature_size * sizeof(double));
    memset(by_score, 0, count * score_size * sizeof(double));
    UK_TRY(uk_task_observe(self, count, next_states, window->features + first * self->feature_count,
                           by_feature, error));
    return uk_task_score(self, count, window->states + first * self->nx,
                         window->ctrl + first * self->nu, next_states,
                         window->scores + first * UK_SCORE_SIZE, by_score, error);
}

static uk_status differentiate_task(const uk_environment *self, uk_error *error) {
    const size_t rows = (size_t)self->window.periods * self->worlds;
    const size_t block = (BLOCK_ROWS + self->worlds - 1) / self->worlds * self->worlds;
    for (size_t first = 0; first < rows; first += block) {
        UK_TRY(uk_environment_check_stop(self, error));
        UK_TRY(differentiate_rows(self, first, rows - first < block ? rows - first : block, error));
    }
    return UK_OK;
}

uk_status uk_environment_backward(uk_environment *environment, const double *d_scores,
                                  const double *d_features, const double *gains,
                                  const double *carry, double *d_ctrl, uk_error *error) {
    UK_REQUIRE(environment, error);
    UK_REQUIRE(d_scores, error);
    UK_REQUIRE(carry, error);
    UK_REQUIRE(d_ctrl, error);
    const uk_window *window = &environment->window;
    if (window->periods == 0 || window->filled < window->periods) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "the window holds %d of its %d periods; record a full one first",
                       window->filled, window->periods);
    }
    uk_environment_watch(environment);
    UK_TRY(differentiate_task(environment, error));
    sweep given = {environment, d_scores, d_features, gains, carry, NULL};
    given.d_ctrl = d_ctrl;
    return uk_team_run(environment->team, (int)environment->worlds, sweep_world, &given, error);
}

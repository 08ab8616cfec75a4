/* Setting an environment up, and calling its task. */
#include "src/learning/environment.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/memo.h"
#include "src/learning/extras.h"
#include "src/support/error.h"

static uk_status check_models(const uk_model *model, const uk_environment_options *options,
                              uk_error *error) {
    for (int i = 0; options->models && i < options->worlds; i++) {
        const uk_model *other = options->models[i];
        if (!other || other->nq != model->nq || uk_model_nx(other) != uk_model_nx(model) ||
            uk_model_nu(other) != uk_model_nu(model) ||
            other->motion_count != model->motion_count ||
            other->tree.node_count != model->tree.node_count ||
            other->description.bodies.count != model->description.bodies.count ||
            uk_memo_size(other) != uk_memo_size(model) ||
            uk_model_timestep(other) != uk_model_timestep(model)) {
            return UK_FAIL(error, UK_BAD_ARGUMENT,
                           "the model of world %d differs from the others in its sizes or "
                           "timestep; make each with replace",
                           i);
        }
    }
    return UK_OK;
}

static uk_status check_own_task(const uk_model *model, const uk_environment_options *options,
                                uk_error *error) {
    const int nx = uk_model_nx(model);
    UK_REQUIRE(options->score, error);
    if (options->start) {
        UK_TRY(uk_model_check_qpos(model, "start", options->start, error));
        UK_TRY(uk_check_finite("start", options->start, nx, error));
    }
    if (options->start_noise) {
        UK_TRY(uk_check_finite("start_noise", options->start_noise, nx, error));
    }
    return uk_check_count("feature_count", options->feature_count, error);
}

static uk_status read_options(const uk_model *model, const uk_environment_options *given,
                              uk_environment *self, uk_error *error) {
    uk_environment_options *options = &self->options;
    UK_TRY(uk_read_sized("uk_environment_options", given, options, sizeof *options, error));
    UK_TRY(uk_check_count("worlds", options->worlds, error));
    UK_TRY(uk_check_count("threads", options->threads, error));
    UK_TRY(uk_check_count("substeps", options->substeps, error));
    UK_TRY(uk_check_count("episode_periods", options->episode_periods, error));
    options->worlds += options->worlds == 0;
    options->substeps += options->substeps == 0;
    self->stop = (uk_stop){options->should_stop, options->context};
    UK_TRY(check_models(model, options, error));
    if (options->task == UK_TASK_OWN) {
        options->feature_count = options->observe ? options->feature_count : uk_model_nx(model);
        return check_own_task(model, options, error);
    }
    if (options->start || options->start_noise || options->observe || options->score) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "start, start_noise, observe and score are for UK_TASK_OWN alone");
    }
    UK_TRY(uk_rules_find(options->task, model, &self->referee.rules, error));
    options->feature_count = uk_model_nx(model) - self->referee.rules->hidden_positions;
    options->observe = uk_rules_observe;
    options->score = uk_rules_score;
    options->context = &self->referee;
    self->extra_count = (size_t)uk_extras_size(self->referee.rules->extras, model);
    return UK_OK;
}

/* The environment's own copies of the caller's arrays. */
typedef struct copies {
    const uk_model **models;
    double *start;
    double *start_noise;
} copies;

static void lay_out(uk_environment *self, const uk_model *model, copies *own, uk_layout *layout) {
    const size_t worlds = self->worlds;
    uk_situation *situations[] = {&self->now, &self->next};
    for (int i = 0; i < 2; i++) {
        UK_TAKE(layout, situations[i]->episodes, worlds);
        UK_TAKE(layout, situations[i]->states, worlds * self->nx);
        UK_TAKE(layout, situations[i]->extras, worlds * self->extra_count);
    }
    self->simulations = (uk_simulation **)uk_layout_take(layout, worlds * sizeof(void *));
    own->models = (const uk_model **)uk_layout_take(layout, worlds * sizeof(void *));
    UK_TAKE(layout, self->limits, worlds);
    UK_TAKE(layout, own->start, self->nx);
    UK_TAKE(layout, own->start_noise, self->nx);
    UK_TAKE(layout, self->features, worlds * self->feature_count);
    UK_TAKE(layout, self->scores, worlds * UK_SCORE_SIZE);
    UK_TAKE(layout, self->force_costs, worlds);
    UK_TAKE(layout, self->referee.tangent, uk_model_ndx(model));
    uk_frames_layout(&self->referee.frames, model, layout);
}

static void take_copies(uk_environment *self, const uk_model *model, copies own) {
    uk_environment_options *options = &self->options;
    uk_model_qpos0(model, own.start);
    for (size_t i = 0; i < self->nx; i++) {
        own.start[i] = options->start ? options->start[i] : own.start[i];
        own.start_noise[i] = options->start_noise ? options->start_noise[i] : 0;
        own.start_noise[i] += self->referee.rules ? self->referee.rules->start_noise : 0;
    }
    for (size_t i = 0; i < self->worlds; i++) {
        own.models[i] = options->models ? options->models[i] : model;
        const double rank = (double)i / uk_max(1, (double)self->worlds - 1);
        const double spread = options->episode_spread > 1 ? options->episode_spread : 1;
        self->limits[i] = (int)ceil(options->episode_periods * pow(spread, -rank));
    }
    options->start = own.start;
    options->start_noise = own.start_noise;
    options->models = self->referee.models = own.models;
}

void uk_environment_watch(const uk_environment *environment) {
    uk_team_watch(environment->team, environment->stop);
}

uk_status uk_environment_check_stop(const uk_environment *environment, uk_error *error) {
    return uk_team_should_stop(environment->team) ? UK_FAIL_STOPPED(error) : UK_OK;
}

uk_status uk_environment_new_simulation(const uk_environment *environment, size_t world,
                                        uk_simulation **simulation, uk_error *error) {
    UK_TRY(uk_environment_check_stop(environment, error));
    const uk_simulation_options options = {
        .size = sizeof options, .should_stop = uk_team_should_stop, .context = environment->team};
    return uk_simulation_create(environment->options.models[world], &options, simulation, error);
}

static uk_status set_up(const uk_model *model, const uk_environment_options *options,
                        uk_environment *self, uk_error *error) {
    UK_TRY(read_options(model, options, self, error));
    self->worlds = (size_t)self->options.worlds;
    self->nx = (size_t)uk_model_nx(model);
    self->nu = (size_t)uk_model_nu(model);
    self->feature_count = (size_t)self->options.feature_count;
    self->memo_size = uk_memo_size(model);
    self->workers = uk_worker_count(self->options.threads, self->options.worlds);
    self->referee.worlds = self->options.worlds;
    self->referee.keeps_upright = self->options.keeps_upright != 0;
    self->referee.period = self->options.substeps * uk_model_timestep(model);
    copies own;
    uk_layout layout = {0};
    lay_out(self, model, &own, &layout);
    self->team = uk_team_create(self->workers);
    if (!self->team || !uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(self, model, &own, &layout);
    self->memory = layout.block;
    take_copies(self, model, own);
    uk_environment_watch(self);
    for (size_t i = 0; i < self->worlds; i++) {
        UK_TRY(uk_environment_new_simulation(self, i, &self->simulations[i], error));
        uk_simulation_state(self->simulations[i], self->now.states + i * self->nx);
        self->now.episodes[i] = (uk_episode){.seed = i, .flags = UK_TRUNCATED};
    }
    return UK_OK;
}

uk_status uk_environment_create(const uk_model *model, const uk_environment_options *options,
                                uk_environment **environment, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(options, error);
    UK_REQUIRE(environment, error);
    uk_environment *created = calloc(1, sizeof *created);
    if (!created) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_status status = set_up(model, options, created, error);
    if (status != UK_OK) {
        uk_environment_free(created);
        return status;
    }
    *environment = created;
    return UK_OK;
}

void uk_environment_free(uk_environment *environment) {
    if (environment) {
        for (size_t i = 0; environment->memory && i < environment->worlds; i++) {
            uk_simulation_free(environment->simulations[i]);
        }
        uk_window_free(&environment->window, environment->worlds);
        uk_team_free(environment->team);
        free(environment->memory);
        free(environment);
    }
}

int uk_environment_feature_count(const uk_environment *environment) {
    return (int)environment->feature_count;
}

int uk_environment_observation_size(const uk_environment *environment) {
    return (int)uk_observation_size(environment);
}

void uk_environment_states(const uk_environment *environment, double *states) {
    memcpy(states, environment->now.states, environment->worlds * environment->nx * sizeof *states);
}

static uk_status check_refusal(int refusal, const char *name, uk_error *error) {
    return refusal == 0 ? UK_OK
                        : UK_FAIL(error, UK_STOPPED,
                                  "the task's function for the %s stopped the call", name);
}

uk_status uk_task_check(size_t world, const char *name, double value, uk_error *error) {
    if (isfinite(value)) {
        return UK_OK;
    }
    return UK_FAIL(error, UK_BAD_ARGUMENT,
                   "world %zu: the task gave %g in its %s; it must be finite", world,
                   isnan(value) ? fabs(value) : value, name);
}

uk_status uk_task_observe(const uk_environment *environment, size_t count, const double *states,
                          double *features, double *jacobians, uk_error *error) {
    const uk_environment_options *options = &environment->options;
    const size_t nx = environment->nx;
    if (options->observe) {
        const int refusal =
            options->observe(options->context, (int)count, states, features, jacobians);
        UK_TRY(check_refusal(refusal, "observation", error));
        for (size_t i = 0; i < count * environment->feature_count; i++) {
            const size_t world = i / environment->feature_count % environment->worlds;
            UK_TRY(uk_task_check(world, "observation", features[i], error));
        }
        return UK_OK;
    }
    memcpy(features, states, count * nx * sizeof *states);
    for (size_t row = 0; jacobians && row < count * nx; row++) {
        jacobians[row * nx + row % nx] = 1;
    }
    return UK_OK;
}

uk_status uk_task_score(const uk_environment *environment, size_t count, const double *states,
                        const double *ctrl, const double *next_states, double *scores,
                        double *jacobians, uk_error *error) {
    const uk_environment_options *options = &environment->options;
    const int refusal =
        options->score(options->context, (int)count, states, ctrl, next_states, scores, jacobians);
    return check_refusal(refusal, "reward or health", error);
}

#include "src/learning/learner.h"

#include <stdlib.h>
#include <string.h>

#include "solvers/lazy_layout.h"
#include "src/learning/adam.h"
#include "src/learning/random.h"
#include "src/support/error.h"

/* Keeps a feature that never changes from being magnified without end. */
static const double LEAST_VARIANCE = 1e-4;

/* s. A gait shows its worth by then, and shorter trials give a search more updates. */
static const double LONGEST_TRIAL = 5;

static uk_status check_options(const uk_environment *environment, const uk_learner_options *options,
                               uk_error *error) {
    if (options->method != UK_LEARN_BY_GRADIENT && options->method != UK_LEARN_BY_SEARCH) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "method %d is unknown", (int)options->method);
    }
    if (options->method == UK_LEARN_BY_SEARCH && environment->worlds % 2 != 0) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "there are %zu worlds; random search needs an even number",
                       environment->worlds);
    }
    const char *names[] = {"horizon", "total_periods", "learning_rate", "noise", "foresight"};
    const double values[] = {options->horizon, (double)options->total_periods,
                             options->learning_rate, options->noise, options->foresight};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (!(values[i] >= 0 && isfinite(values[i]))) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "%s is %g; it must be finite, and 0 or more",
                           names[i], values[i]);
        }
    }
    if (!(options->discount >= 0 && options->discount < 1)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "discount is %g; it must lie between 0 and 1",
                       options->discount);
    }
    return uk_check_length("gradient_smoothing", options->gradient_smoothing, error);
}

static double given_or(double given, double usual) {
    return given > 0 ? given : usual;
}

uk_status uk_learner_defaults(const uk_environment *environment, uk_learner_options *options,
                              uk_error *error) {
    UK_REQUIRE(environment, error);
    UK_REQUIRE(options, error);
    uk_learner_options own = UK_LEARNER_OPTIONS_INIT;
    UK_TRY(uk_read_sized("uk_learner_options", options, &own, sizeof own, error));
    UK_TRY(check_options(environment, &own, error));
    const bool searches = own.method == UK_LEARN_BY_SEARCH;
    const double period = environment->referee.period;
    const double limit = given_or(environment->options.episode_periods, 1000);
    const double trial = uk_min(limit, ceil(LONGEST_TRIAL / period));
    own.foresight = given_or(own.foresight, uk_max(0.3, 3 * period));
    const double window = uk_clamp(round(0.8 / period), 16, 32);
    /* Periods. The critic is too small to see much further than a few strides. */
    const double lookahead = uk_min(uk_clamp(1.2 / period, 20, 200), uk_max(2, limit / 2));
    own.discount = given_or(own.discount, 1 - 1 / lookahead);
    own.horizon = (int)given_or(own.horizon, searches ? trial : window);
    own.learning_rate = given_or(own.learning_rate, searches ? 0.02 : 0.015);
    own.noise = given_or(own.noise, searches ? 0.03 : 0.3);
    /* A body falls about 10 h^2 in a step, and smoothing of that much would outweigh gravity. */
    const double h = uk_model_timestep(environment->options.models[0]);
    own.gradient_smoothing = given_or(own.gradient_smoothing, uk_min(0.002, 5 * h * h));
    uk_write_sized(&own, sizeof own, options);
    return UK_OK;
}

/* Of the knowledge, up to its worlds. */
static size_t learned_count(const uk_learner *self) {
    return 3 + 2 * self->environment->feature_count +
           UK_ADAM_ROWS * (self->weight_count + uk_critic_size(self->inputs));
}

static void lay_out(uk_learner *self, uk_layout *layout) {
    const uk_environment *environment = self->environment;
    const size_t worlds = environment->worlds;
    const size_t features = environment->feature_count;
    const bool searches = self->options.method == UK_LEARN_BY_SEARCH;
    const size_t rows = searches ? 0 : worlds * (size_t)self->options.horizon;
    UK_TAKE(layout, self->known.updates, self->known_count);
    UK_TAKE(layout, self->before, learned_count(self));
    UK_TAKE(layout, self->ranges, 2 * environment->nu);
    UK_TAKE(layout, self->scales, features);
    UK_TAKE(layout, self->sums, 2 * features);
    UK_TAKE(layout, self->observations, worlds * uk_observation_size(environment));
    UK_TAKE(layout, self->ctrl, worlds * environment->nu);
    UK_TAKE(layout, self->scores, worlds * UK_SCORE_SIZE);
    UK_TAKE(layout, self->flags, worlds);
    UK_TAKE(layout, self->seeds, worlds);
    UK_TAKE(layout, self->direction, self->weight_count);
    UK_TAKE(layout, self->normalised, (searches ? worlds : rows) * self->inputs);
    UK_TAKE(layout, self->actions, (searches ? worlds : rows) * environment->nu);
    UK_TAKE(layout, self->gains, rows * environment->nu * features);
    UK_TAKE(layout, self->d_scores, rows * UK_SCORE_SIZE);
    UK_TAKE(layout, self->d_features, rows * features);
    UK_TAKE(layout, self->outcomes, rows);
    UK_TAKE(layout, self->next_inputs, self->inputs);
    UK_TAKE(layout, self->critic_direction, uk_critic_size(self->inputs));
    UK_TAKE(layout, self->carry, rows);
    UK_TAKE(layout, self->d_ctrl, rows * environment->nu);
    UK_TAKE(layout, self->trials, searches ? worlds * self->weight_count : 0);
    UK_TAKE(layout, self->returns, worlds);
    UK_TAKE(layout, self->baselines, worlds);
}

static void divide_knowledge(uk_learner *self) {
    uk_knowledge *known = &self->known;
    known->periods = known->updates + 1;
    known->reward_size = known->periods + 1;
    known->mean = known->reward_size + 1;
    known->variance = known->mean + self->environment->feature_count;
    known->weights = known->variance + self->environment->feature_count;
    self->critic = (uk_critic){self->inputs, known->weights + UK_ADAM_ROWS * self->weight_count};
    known->worlds = self->critic.weights + UK_ADAM_ROWS * uk_critic_size(self->inputs);
}

static uk_status set_up(uk_learner *self, const uk_learner_options *options, uk_error *error) {
    const uk_environment *environment = self->environment;
    UK_TRY(uk_read_sized("uk_learner_options", options, &self->options, sizeof *options, error));
    self->options.size = sizeof self->options;
    UK_TRY(uk_learner_defaults(environment, &self->options, error));
    self->inputs = environment->feature_count + 1;
    self->weight_count = environment->nu * self->inputs;
    self->known_count = learned_count(self) +
                        environment->worlds * (size_t)uk_environment_progress_width(environment);
    uk_layout layout = {0};
    lay_out(self, &layout);
    self->memory = uk_layout_allocate_lazily(&layout);
    if (!self->memory) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(self, &layout);
    divide_knowledge(self);
    uk_model_ctrl_range(environment->options.models[0], self->ranges);
    for (size_t i = 0; i < environment->feature_count; i++) {
        self->known.variance[i] = 1;
    }
    self->random = self->options.seed;
    uk_critic_init(self->critic, &self->random);
    UK_TRY(uk_learning_restart(self, 1, error));
    uk_environment_save(environment, self->known.worlds);
    return UK_OK;
}

uk_status uk_learner_create(uk_environment *environment, const uk_learner_options *options,
                            uk_learner **learner, uk_error *error) {
    UK_REQUIRE(environment, error);
    UK_REQUIRE(learner, error);
    uk_learner *created = calloc(1, sizeof *created);
    if (!created) {
        return UK_FAIL_MEMORY(error);
    }
    created->environment = environment;
    const uk_status status = set_up(created, options, error);
    if (status != UK_OK) {
        uk_learner_free(created);
        return status;
    }
    *learner = created;
    return UK_OK;
}

void uk_learner_free(uk_learner *learner) {
    if (learner) {
        free(learner->memory);
        free(learner);
    }
}

double uk_learning_rate_share(const uk_learner *learner) {
    const double last_share = 0.02;
    const double total = (double)learner->options.total_periods;
    return total > 0 ? 1 - (1 - last_share) * uk_min(1, *learner->known.periods / total) : 1;
}

static double feature_scale(const uk_learner *self, size_t feature) {
    return 1 / sqrt(self->known.variance[feature] + LEAST_VARIANCE);
}

/* A control without both bounds has a reach of 1 about 0. */
double uk_learning_reach(const uk_learner *learner, size_t actuator) {
    const double width = learner->ranges[2 * actuator + 1] - learner->ranges[2 * actuator];
    return isfinite(width) ? width / 2 : 1;
}

static double middle_of(const uk_learner *self, size_t actuator) {
    const double sum = self->ranges[2 * actuator] + self->ranges[2 * actuator + 1];
    return isfinite(sum) ? sum / 2 : 0;
}

void uk_learning_normalise(const uk_learner *learner, size_t world, double *normalised) {
    const size_t features = learner->environment->feature_count;
    const double *seen = learner->observations + world * uk_observation_size(learner->environment);
    for (size_t i = 0; i < features; i++) {
        normalised[i] = (seen[i] - learner->known.mean[i]) * learner->scales[i];
    }
    normalised[features] = 1;
}

void uk_learning_act(uk_learner *learner, size_t world, const double *weights, double *normalised,
                     double *action) {
    const size_t features = learner->environment->feature_count;
    uk_learning_normalise(learner, world, normalised);
    for (size_t i = 0; i < features; i++) {
        learner->sums[i] += normalised[i];
        learner->sums[features + i] += normalised[i] * normalised[i];
    }
    learner->seen++;
    for (size_t a = 0; a < learner->environment->nu; a++) {
        for (size_t i = 0; i <= features; i++) {
            action[a] += weights[a * learner->inputs + i] * normalised[i];
        }
        action[a] = middle_of(learner, a) + uk_learning_reach(learner, a) * action[a];
    }
}

uk_status uk_learning_step(uk_learner *learner, const double *actions, uk_error *error) {
    const size_t nu = learner->environment->nu;
    for (size_t i = 0; i < learner->environment->worlds * nu; i++) {
        const double *range = learner->ranges + 2 * (i % nu);
        learner->ctrl[i] = uk_clamp(actions[i], range[0], range[1]);
    }
    return uk_environment_step(learner->environment, learner->ctrl, learner->observations,
                               learner->scores, learner->flags, error);
}

uk_status uk_learning_restart(uk_learner *learner, size_t group, uk_error *error) {
    for (size_t i = 0; i < learner->environment->worlds; i++) {
        learner->seeds[i] = i % group ? learner->seeds[i - 1] : uk_random_bits(&learner->random);
    }
    return uk_environment_reset(learner->environment, NULL, learner->seeds, NULL,
                                learner->observations, error);
}

static void pool_statistics(uk_learner *self) {
    const size_t features = self->environment->feature_count;
    const uk_knowledge *known = &self->known;
    *known->periods += self->seen;
    const double share = self->seen / *known->periods;
    for (size_t i = 0; i < features; i++) {
        const double shift = self->sums[i] / self->seen / self->scales[i];
        const double square =
            self->sums[features + i] / self->seen / (self->scales[i] * self->scales[i]);
        known->mean[i] += share * shift;
        known->variance[i] = uk_max(0, (1 - share) * known->variance[i] + share * square -
                                           share * share * shift * shift);
    }
}

uk_status uk_learner_update(uk_learner *learner, uk_error *error) {
    UK_REQUIRE(learner, error);
    uk_learner *self = learner;
    const size_t features = self->environment->feature_count;
    UK_TRY(
        uk_environment_restore(self->environment, self->known.worlds, self->observations, error));
    uint64_t seed = self->options.seed;
    self->random = uk_random_bits(&seed) + (uint64_t)*self->known.updates;
    self->random = uk_random_bits(&self->random);
    self->seen = 0;
    memset(self->sums, 0, 2 * features * sizeof(double));
    memset(self->direction, 0, self->weight_count * sizeof(double));
    for (size_t i = 0; i < features; i++) {
        self->scales[i] = feature_scale(self, i);
    }
    memcpy(self->before, self->known.updates, learned_count(self) * sizeof(double));
    const uk_status status = self->options.method == UK_LEARN_BY_SEARCH
                                 ? uk_learn_by_search(self, error)
                                 : uk_learn_by_gradient(self, error);
    if (status != UK_OK) {
        memcpy(self->known.updates, self->before, learned_count(self) * sizeof(double));
        return status;
    }
    pool_statistics(self);
    ++*self->known.updates;
    uk_environment_save(self->environment, self->known.worlds);
    return UK_OK;
}

int64_t uk_learner_periods(const uk_learner *learner) {
    return (int64_t)*learner->known.periods;
}

void uk_learner_policy(const uk_learner *learner, double *gains, double *offset) {
    const size_t features = learner->environment->feature_count;
    for (size_t a = 0; a < learner->environment->nu; a++, gains += features) {
        const double *weights = learner->known.weights + a * learner->inputs;
        const double reach = uk_learning_reach(learner, a);
        offset[a] = middle_of(learner, a) + reach * weights[features];
        for (size_t i = 0; i < features; i++) {
            gains[i] = reach * weights[i] * feature_scale(learner, i);
            offset[a] -= gains[i] * learner->known.mean[i];
        }
    }
}

size_t uk_learner_progress_size(const uk_learner *learner) {
    return learner->known_count;
}

void uk_learner_save(const uk_learner *learner, double *progress) {
    memcpy(progress, learner->known.updates, learner->known_count * sizeof *progress);
}

uk_status uk_learner_restore(uk_learner *learner, const double *progress, uk_error *error) {
    UK_REQUIRE(learner, error);
    UK_TRY(uk_check_finite("progress", progress, (int)learner->known_count, error));
    const double most_count = 0x1p53;
    if (uk_min(progress[0], progress[1]) < 0 || uk_max(progress[0], progress[1]) > most_count) {
        return UK_FAIL(error, UK_BAD_DATA, "the saved progress is damaged");
    }
    const double *worlds = progress + (learner->known.worlds - learner->known.updates);
    UK_TRY(uk_environment_restore(learner->environment, worlds, NULL, error));
    memcpy(learner->known.updates, progress, learner->known_count * sizeof *progress);
    return UK_OK;
}

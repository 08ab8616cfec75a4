/* One update of a linear policy by augmented random search. Worlds 2k and 2k + 1 try direction k.
 */
#include <string.h>

#include "src/learning/learner.h"
#include "src/learning/random.h"
#include "src/support/error.h"

static uk_status draw_trials(uk_learner *self, uk_error *error) {
    const size_t count = self->weight_count;
    for (size_t world = 0; world < self->environment->worlds; world += 2) {
        UK_TRY(uk_environment_check_stop(self->environment, error));
        for (size_t i = 0; i < count; i++) {
            const double change = self->options.noise * uk_random_normal(&self->random);
            self->trials[world * count + i] = self->known.weights[i] + change;
            self->trials[(world + 1) * count + i] = self->known.weights[i] - change;
        }
    }
    return UK_OK;
}

static uk_status run_trials(uk_learner *self, uk_error *error) {
    const uk_environment *environment = self->environment;
    const uk_rules *rules = environment->referee.rules;
    /* With its bonus for staying up, a runner would learn to stand still. */
    const double bonus = rules && rules->forward_weight > 0 ? rules->healthy_reward : 0;
    const size_t worlds = environment->worlds;
    UK_TRY(uk_learning_restart(self, 2, error));
    memset(self->flags, 0, worlds * sizeof *self->flags);
    memset(self->returns, 0, worlds * sizeof *self->returns);
    bool any_running = true;
    for (int period = 0; period < self->options.horizon && any_running; period++) {
        memset(self->actions, 0, worlds * environment->nu * sizeof *self->actions);
        for (size_t i = 0; i < worlds; i++) {
            if (!self->flags[i]) {
                uk_learning_act(self, i, self->trials + i * self->weight_count, self->normalised,
                                self->actions + i * environment->nu);
                self->returns[i] -= bonus;
            }
        }
        UK_TRY(uk_learning_step(self, self->actions, error));
        any_running = false;
        for (size_t i = 0; i < worlds; i++) {
            self->returns[i] += self->scores[i * UK_SCORE_SIZE + UK_REWARD];
            any_running = any_running || !self->flags[i];
        }
    }
    return UK_OK;
}

/* Takes each model's mean from its returns, or the best would all be of the easiest model. */
static uk_status level_models(uk_learner *self, uk_error *error) {
    const uk_model *const *models = self->environment->options.models;
    const size_t worlds = self->environment->worlds;
    for (size_t world = 0; world < worlds; world++) {
        UK_TRY(uk_environment_check_stop(self->environment, error));
        double sum = 0;
        size_t count = 0;
        for (size_t i = 0; i < worlds; i++) {
            sum += models[i] == models[world] ? self->returns[i] : 0;
            count += models[i] == models[world];
        }
        if (count == worlds) {
            return UK_OK;
        }
        self->baselines[world] = sum / (double)count;
    }
    for (size_t world = 0; world < worlds; world++) {
        self->returns[world] -= self->baselines[world];
    }
    return UK_OK;
}

static double better_return(const uk_learner *self, size_t pair) {
    return uk_max(self->returns[2 * pair], self->returns[2 * pair + 1]);
}

static bool is_among_best(const uk_learner *self, size_t pair, size_t pairs, size_t kept) {
    const double own = better_return(self, pair);
    size_t ahead = 0;
    for (size_t other = 0; other < pairs; other++) {
        ahead +=
            better_return(self, other) > own || (better_return(self, other) == own && other < pair);
    }
    return ahead < kept;
}

/* weights += rate mean((return+ - return-) direction) / deviation of those returns */
static uk_status move_weights(uk_learner *self, uk_error *error) {
    const size_t pairs = self->environment->worlds / 2;
    const size_t kept = (pairs + 1) / 2;
    double sum = 0;
    double squares = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        UK_TRY(uk_environment_check_stop(self->environment, error));
        if (!is_among_best(self, pair, pairs, kept)) {
            continue;
        }
        const double plus = self->returns[2 * pair] - self->returns[0];
        const double minus = self->returns[2 * pair + 1] - self->returns[0];
        const double *trial = self->trials + 2 * pair * self->weight_count;
        sum += plus + minus;
        squares += plus * plus + minus * minus;
        for (size_t i = 0; i < self->weight_count; i++) {
            self->direction[i] += (plus - minus) * (trial[i] - self->known.weights[i]);
        }
    }
    const double mean = sum / (2 * (double)kept);
    const double variance = squares / (2 * (double)kept) - mean * mean;
    const double rate = self->options.learning_rate * uk_learning_rate_share(self);
    for (size_t i = 0; i < self->weight_count && variance > 0; i++) {
        self->known.weights[i] +=
            rate * self->direction[i] / (self->options.noise * (double)kept * sqrt(variance));
    }
    return UK_OK;
}

uk_status uk_learn_by_search(uk_learner *learner, uk_error *error) {
    UK_TRY(draw_trials(learner, error));
    UK_TRY(run_trials(learner, error));
    UK_TRY(level_models(learner, error));
    return move_weights(learner, error);
}

/* One update of a linear policy. Each control of a window climbs the gradient of its own return,
 *
 *   G_t = r_t + discount ((1 - lambda) V_t+1 + lambda G_t+1),   lambda = exp(-period / foresight),
 *
 * with the critic V alone at the end of the window. docs/learning.md gives the reasons. */
#include <string.h>

#include "src/learning/adam.h"
#include "src/learning/learner.h"
#include "src/learning/random.h"
#include "src/support/error.h"

enum { CRITIC_STEPS = 4, CRITIC_BATCHES = 2 };
static const double CRITIC_RATE = 5e-3;
static const double CRITIC_LAMBDA = 0.95;
/* The critic's unit, as a share of the return that rewards of the mean size would give. */
static const double VALUE_UNIT = 0.05;
/* The noise falls with the learning rate, since the policy will be used without it. */
static const double LAST_NOISE_SHARE = 0.2;

static size_t row_count(const uk_learner *self) {
    return (size_t)self->options.horizon * self->environment->worlds;
}

static void note_period(uk_learner *self, size_t row, size_t world) {
    const size_t nu = self->environment->nu;
    const size_t features = self->environment->feature_count;
    for (size_t a = 0; a < nu; a++) {
        const bool is_free = self->ctrl[world * nu + a] == self->actions[row * nu + a];
        const double reach = is_free ? uk_learning_reach(self, a) : 0;
        for (size_t i = 0; i < features; i++) {
            self->gains[(row * nu + a) * features + i] =
                reach * self->known.weights[a * self->inputs + i] * self->scales[i];
        }
    }
    uk_learning_normalise(self, world, self->next_inputs);
    const double *score = self->scores + world * UK_SCORE_SIZE;
    self->outcomes[row] =
        (uk_outcome_row){.reward = score[UK_REWARD],
                         .danger = uk_clamp(1 - score[UK_HEALTH], 0, 1),
                         .value = uk_critic_value(self->critic, self->next_inputs,
                                                  self->d_features + row * features),
                         .flags = self->flags[world]};
}

static uk_status run_window(uk_learner *self, uk_error *error) {
    uk_environment *environment = self->environment;
    const size_t worlds = environment->worlds;
    const size_t nu = environment->nu;
    const double noise = self->options.noise *
                         (LAST_NOISE_SHARE + (1 - LAST_NOISE_SHARE) * uk_learning_rate_share(self));
    UK_TRY(uk_environment_record(environment, self->options.horizon,
                                 self->options.gradient_smoothing, error));
    for (size_t first = 0; first < row_count(self); first += worlds) {
        double *actions = self->actions + first * nu;
        for (size_t i = 0; i < worlds * nu; i++) {
            actions[i] = noise * uk_random_normal(&self->random);
        }
        for (size_t i = 0; i < worlds; i++) {
            uk_learning_act(self, i, self->known.weights,
                            self->normalised + (first + i) * self->inputs, actions + i * nu);
        }
        UK_TRY(uk_learning_step(self, actions, error));
        bool any_ended = false;
        for (size_t i = 0; i < worlds; i++) {
            UK_TRY(uk_environment_check_stop(environment, error));
            note_period(self, first + i, i);
            any_ended = any_ended || self->flags[i];
        }
        if (any_ended) {
            UK_TRY(uk_environment_reset(environment, self->flags, NULL, NULL, self->observations,
                                        error));
        }
    }
    return UK_OK;
}

/* Over all periods so far. */
static double mean_reward_size(const uk_learner *self) {
    double sum = *self->known.reward_size * *self->known.periods;
    for (size_t row = 0; row < row_count(self); row++) {
        sum += fabs(self->outcomes[row].reward);
    }
    return sum / (*self->known.periods + (double)row_count(self));
}

/* Sets the backward pass's weights, and the returns that the critic is to learn. A fall ends the
 * rewards but has no gradient, so a cost of danger^2 times the rewards' size stands in for it. */
static uk_status weigh_window(uk_learner *self, double reward_size, uk_error *error) {
    const size_t worlds = self->environment->worlds;
    const size_t features = self->environment->feature_count;
    const double unit =
        VALUE_UNIT * (reward_size > 0 ? reward_size : 1) / (1 - self->options.discount);
    const double lambda = exp(-self->environment->referee.period / self->options.foresight);
    for (size_t row = row_count(self); row-- > 0;) {
        UK_TRY(uk_environment_check_stop(self->environment, error));
        uk_outcome_row *own = &self->outcomes[row];
        const bool goes_on = !own->flags && row + worlds < row_count(self);
        const bool has_fallen = (unsigned)own->flags & (unsigned)UK_TERMINATED;
        const double discount = has_fallen ? 0 : self->options.discount;
        const double later = goes_on ? own[worlds].wanted : own->value;
        own->wanted = (own->reward - reward_size * own->danger * own->danger) / unit +
                      discount * (own->value + CRITIC_LAMBDA * (later - own->value));
        self->carry[row] = goes_on ? discount * lambda : 0;
        self->d_scores[row * UK_SCORE_SIZE + UK_REWARD] = 1;
        self->d_scores[row * UK_SCORE_SIZE + UK_HEALTH] = 2 * reward_size * own->danger;
        for (size_t i = 0; i < features; i++) {
            self->d_features[row * features + i] *=
                (discount - self->carry[row]) * unit * self->scales[i];
        }
    }
    return UK_OK;
}

/* A clamped control has no gradient, but is still drawn back when its bound is too much. Each
 * window counts alike, whatever the size of its gradient. */
static uk_status improve_policy(uk_learner *self, double rate_share, uk_error *error) {
    const size_t nu = self->environment->nu;
    for (size_t k = 0; k < row_count(self) * nu; k++) {
        const size_t a = k % nu;
        if (a == 0) {
            UK_TRY(uk_environment_check_stop(self->environment, error));
        }
        const double *range = self->ranges + 2 * a;
        const double excess = self->actions[k] - uk_clamp(self->actions[k], range[0], range[1]);
        const double slope = uk_learning_reach(self, a) * self->d_ctrl[k];
        for (size_t i = 0; i < self->inputs && excess * slope <= 0; i++) {
            self->direction[a * self->inputs + i] +=
                slope * self->normalised[k / nu * self->inputs + i];
        }
    }
    double squares = 0;
    for (size_t i = 0; i < self->weight_count; i++) {
        squares += self->direction[i] * self->direction[i];
    }
    for (size_t i = 0; i < self->weight_count && squares > 0; i++) {
        self->direction[i] /= sqrt(squares);
    }
    uk_adam_climb(self->weight_count, self->direction, rate_share * self->options.learning_rate,
                  *self->known.updates + 1, self->known.weights);
    return UK_OK;
}

static uk_status improve_critic(uk_learner *self, double rate_share, uk_error *error) {
    const size_t size = uk_critic_size(self->inputs);
    for (int step = 0; step < CRITIC_STEPS; step++) {
        memset(self->critic_direction, 0, size * sizeof(double));
        for (size_t row = 0; row < row_count(self); row++) {
            if (uk_random_bits(&self->random) % CRITIC_BATCHES == 0) {
                UK_TRY(uk_environment_check_stop(self->environment, error));
                uk_critic_pull(self->critic, self->normalised + row * self->inputs,
                               self->outcomes[row].wanted, self->critic_direction);
            }
        }
        uk_adam_climb(size, self->critic_direction, rate_share * CRITIC_RATE,
                      *self->known.updates * CRITIC_STEPS + step + 1, self->critic.weights);
    }
    return UK_OK;
}

uk_status uk_learn_by_gradient(uk_learner *learner, uk_error *error) {
    UK_TRY(run_window(learner, error));
    const double reward_size = mean_reward_size(learner);
    UK_TRY(weigh_window(learner, reward_size, error));
    UK_TRY(uk_environment_backward(learner->environment, learner->d_scores, learner->d_features,
                                   learner->gains, learner->carry, learner->d_ctrl, error));
    const double rate_share = uk_learning_rate_share(learner);
    UK_TRY(improve_policy(learner, rate_share, error));
    UK_TRY(improve_critic(learner, rate_share, error));
    *learner->known.reward_size = reward_size;
    return UK_OK;
}

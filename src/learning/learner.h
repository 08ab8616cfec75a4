/* A linear policy on normalised features, in half-ranges of each control about its middle:
 *
 *   action = weights (normalised features, 1),   ctrl = middle + reach action. */
#ifndef UK_LEARNING_LEARNER_H
#define UK_LEARNING_LEARNER_H

#include "src/learning/critic.h"
#include "src/learning/environment.h"
#include "ukemi/learning.h"

/* Views of one block of doubles, in the order in which checkpoints store it. */
typedef struct uk_knowledge {
    double *updates;     /* 1 */
    double *periods;     /* 1 */
    double *reward_size; /* 1: the mean of its magnitude. */
    double *mean;        /* feature_count */
    double *variance;    /* feature_count */
    double *weights;     /* nu x (feature_count + 1), and Adam's rows. The critic's follow. */
    double *worlds;      /* As in uk_environment_save. */
} uk_knowledge;

/* Of one period of one world. Values are in the critic's unit. */
typedef struct uk_outcome_row {
    double reward;
    double danger; /* 1 - health, from 0 to 1. */
    double value;  /* Of the state at its end. */
    double wanted; /* The return from its start. */
    int flags;
} uk_outcome_row;

struct uk_learner {
    uk_environment *environment;
    uk_learner_options options;
    size_t inputs;       /* feature_count + 1 */
    size_t weight_count; /* nu x inputs */
    size_t known_count;
    uk_knowledge known;
    uk_critic critic;
    double *ranges; /* nu x 2 */

    /* Of the update in hand. */
    uint64_t random;
    double *scales;       /* feature_count: 1 / standard deviation. */
    double *sums;         /* 2 x feature_count: of normalised features, and of their squares. */
    double seen;          /* Periods in those sums. */
    double *observations; /* worlds x observation_size */
    double *ctrl;         /* worlds x nu */
    double *scores;       /* worlds x 2 */
    int *flags;           /* worlds */
    uint64_t *seeds;      /* worlds */
    double *direction;    /* As the weights. */
    double *before;       /* The knowledge up to its worlds, as the update found it. */

    /* By gradient: horizon x worlds x what is given. By search, the first two have one period. */
    double *normalised;       /* inputs */
    double *actions;          /* nu */
    double *gains;            /* nu x feature_count */
    double *d_scores;         /* 2 */
    double *d_features;       /* feature_count */
    uk_outcome_row *outcomes; /* 1 */
    double *carry;            /* 1 */
    double *d_ctrl;           /* nu */

    double *next_inputs;      /* inputs */
    double *critic_direction; /* As its weights. */

    /* By search. */
    double *trials;    /* worlds x weight_count */
    double *returns;   /* worlds */
    double *baselines; /* worlds */
    void *memory;
};

/* Of the first learning rate, which falls in a line over the total periods. */
double uk_learning_rate_share(const uk_learner *learner);
double uk_learning_reach(const uk_learner *learner, size_t actuator);

void uk_learning_normalise(const uk_learner *learner, size_t world, double *normalised);

/* Normalises the world's observation, counts it in the sums, and turns `action`,
 * which comes in as noise, into a control that is not yet clamped. */
void uk_learning_act(uk_learner *learner, size_t world, const double *weights, double *normalised,
                     double *action);
/* Steps all worlds under their `actions`, clamped. */
uk_status uk_learning_step(uk_learner *learner, const double *actions, uk_error *error);
/* Starts all episodes anew, with `group` worlds in a row from the same state. */
uk_status uk_learning_restart(uk_learner *learner, size_t group, uk_error *error);

/* Each may leave the weights half changed if it fails. */
uk_status uk_learn_by_gradient(uk_learner *learner, uk_error *error);
uk_status uk_learn_by_search(uk_learner *learner, uk_error *error);

#endif

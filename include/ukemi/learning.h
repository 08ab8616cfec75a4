/* Trains a static linear policy in an environment:
 *
 *   ctrl = gains features + offset,   clamped to the controls' ranges. */
#ifndef UKEMI_LEARNING_H
#define UKEMI_LEARNING_H

#include "ukemi/environment.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_learner uk_learner; /* For one thread at a time. */

typedef enum uk_learning_method {
    /* Climbs the gradient of short windows, with a small critic for what lies beyond them. */
    UK_LEARN_BY_GRADIENT = 0,
    /* Augmented random search (Mania, Guy and Recht, 2018): each pair of worlds tries a direction
     * both ways from one start, and the better half of the directions count. Give worlds 2k and 2k
     * + 1 the same model. */
    UK_LEARN_BY_SEARCH = 1
} uk_learning_method;

/* docs/learning.md gives the defaults, which 0 selects. */
typedef struct uk_learner_options {
    size_t size;
    uk_learning_method method;
    int horizon; /* Periods of each world in an update. */
    uint64_t seed;
    int64_t total_periods; /* The rate, and the controls' noise, fall over so many; 0 for never. */
    double learning_rate;
    double noise; /* On the controls or, in a search, the weights; in half-ranges of a control. */
    double gradient_smoothing; /* m */
    double foresight;          /* s: a reward's part in a gradient fades by e in this time. */
    double discount;           /* Of later rewards, for each period. */
} uk_learner_options;
#define UK_LEARNER_OPTIONS_INIT {.size = sizeof(uk_learner_options)}

/* Fills in the defaults for the environment. */
UK_API uk_status uk_learner_defaults(const uk_environment *environment, uk_learner_options *options,
                                     uk_error *error);

/* Resets the environment, which must outlive the learner and have no other use meanwhile. */
UK_API uk_status uk_learner_create(uk_environment *environment, const uk_learner_options *options,
                                   uk_learner **learner, uk_error *error);
UK_API void uk_learner_free(uk_learner *learner); /* Accepts NULL. */

/* Takes at most worlds x horizon periods, and improves the policy once. If it fails or is stopped,
 * the learner is as it was, and the next update has the bits that this one would have had. */
UK_API uk_status uk_learner_update(uk_learner *learner, uk_error *error);

UK_API int64_t uk_learner_periods(const uk_learner *learner); /* So far, over all worlds. */
UK_API void uk_learner_policy(const uk_learner *learner, double *gains /* nu x feature_count */,
                              double *offset /* nu */);

/* All that a learner of the same environment and options needs to go on with the same bits. */
UK_API size_t uk_learner_progress_size(const uk_learner *learner);
UK_API void uk_learner_save(const uk_learner *learner, double *progress);
UK_API uk_status uk_learner_restore(uk_learner *learner, const double *progress, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

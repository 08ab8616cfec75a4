/* Episodes of a task in many worlds at once, on hard contact, and the gradient of their rewards.
 *
 * A task observes each state and scores each control period. A score is two numbers: the reward,
 * and a health that is about 1 at the start and ends the episode when it is 0 or less. */
#ifndef UKEMI_ENVIRONMENT_H
#define UKEMI_ENVIRONMENT_H

#include <stdint.h>

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_environment uk_environment; /* For one thread at a time. */

/* The others are Gymnasium's -v5 tasks, for its model files; the cart-pole is InvertedPendulum. */
typedef enum uk_task {
    UK_TASK_OWN = 0,
    UK_TASK_CART_POLE = 1,
    UK_TASK_HOPPER = 2,
    UK_TASK_CHEETAH = 3,
    UK_TASK_ANT = 4,
    UK_TASK_HUMANOID = 5
} uk_task;

enum { UK_REWARD = 0, UK_HEALTH = 1, UK_SCORE_SIZE = 2 };

/* Flags. A world with any of them stands still, with a reward of zero, until it is reset. */
enum { UK_TERMINATED = 1, UK_TRUNCATED = 2, UK_FAILED = 4 };

/* These two are called on the caller's thread for `count` worlds or periods at once, and return 0
 * or else stop the call. `jacobians` is NULL unless a gradient is wanted, and then comes zeroed;
 * its columns are the states' own entries. */
typedef int uk_observe(void *context, int count, const double *states /* count x nx */,
                       double *features /* count x feature_count */,
                       double *jacobians /* count x feature_count x nx */);
typedef int uk_score(void *context, int count, const double *states, const double *ctrl,
                     const double *next_states, double *scores /* count x 2 */,
                     double *jacobians /* count x 2 x (nx + nu + nx) */);

typedef struct uk_environment_options {
    size_t size;
    uk_task task;
    int worlds;          /* 0 takes 1. */
    int threads;         /* 0 takes one for each core. The result does not depend on it. */
    int substeps;        /* Steps to a control period; 0 takes 1. */
    int episode_periods; /* After so many an episode is truncated; 0 for never. */
    int feature_count;   /* Of `observe`. */
    /* Not 0: the cheetah and the ant also lose their health as they tip through a right angle,
     * and the cheetah as it sinks. Gymnasium's rules let them lie there, where a learner can get
     * stuck. */
    int keeps_upright;
    /* If over 1, the worlds' limits fall geometrically from `episode_periods` to that over this.
     * A learner then sees every stage of an episode all the time. */
    double episode_spread;
    /* One for each world, of the same sizes and timestep as the model, as from uk_model_replace.
     * NULL gives every world the model itself. */
    const uk_model *const *models;

    /* Of one's own task. */
    const double *start; /* nx; NULL is qpos0 at rest. */
    /* nx: half-widths of uniform noise on each entry, after which loops are closed. NULL is none.
     */
    const double *start_noise;
    uk_observe *observe; /* NULL observes the state itself. */
    uk_score *score;

    void *context; /* Of `observe`, `score` and `should_stop`. */
    /* Unless NULL, it is asked often, on the calling thread, by the calls of the environment and of
     * its learner. Once it gives nonzero it must keep to that until the call returns, which then
     * fails with UK_STOPPED. The worlds are as they were, but for their solvers' warm starts. */
    int (*should_stop)(void *context);
} uk_environment_options;
#define UK_ENVIRONMENT_OPTIONS_INIT {.size = sizeof(uk_environment_options)}

/* The models must outlive it. Every world begins truncated, and its seed is its number. */
UK_API uk_status uk_environment_create(const uk_model *model, const uk_environment_options *options,
                                       uk_environment **environment, uk_error *error);
UK_API void uk_environment_free(uk_environment *environment); /* Accepts NULL. */

/* An observation begins with the features, which are differentiable. The ant's goes on with contact
 * forces; the humanoid's with inertias, velocities and forces. */
UK_API int uk_environment_feature_count(const uk_environment *environment);
UK_API int uk_environment_observation_size(const uk_environment *environment);
UK_API void uk_environment_states(const uk_environment *environment,
                                  double *states /* worlds x nx */);

/* Starts new episodes in the worlds where `which` is not 0, or in all if it is NULL. NULL `seeds`
 * goes on with each world's random numbers, and NULL `states` draws from them. */
UK_API uk_status uk_environment_reset(uk_environment *environment, const int *which /* worlds */,
                                      const uint64_t *seeds /* worlds */,
                                      const double *states /* worlds x nx */,
                                      double *observations /* worlds x observation_size */,
                                      uk_error *error);

/* One control period. A world whose step fails is flagged, and keeps its state. */
UK_API uk_status uk_environment_step(uk_environment *environment,
                                     const double *ctrl /* worlds x nu */,
                                     double *observations /* worlds x observation_size */,
                                     double *scores /* worlds x 2 */, int *flags /* worlds */,
                                     uk_error *error);

/* Opens a window: the next `periods` are kept for uk_environment_backward, which differentiates
 * steps of the given smoothing. What follows depends on uk_environment_save's values alone. */
UK_API uk_status uk_environment_record(uk_environment *environment, int periods,
                                       double gradient_smoothing, uk_error *error);

/* Reverse mode through a full window, under a policy whose derivative in the features at the start
 * of each period is `gains`. Arrays are periods x worlds x what is given.
 *
 * `d_ctrl` is the gradient of  G = d_scores . scores + d_features . features + carry G_next,  in
 * each period's controls. The features are those at its end, and nothing is carried past the end of
 * an episode. Contact forces count as constants. NULL `d_features` or `gains` is zero. */
UK_API uk_status uk_environment_backward(uk_environment *environment,
                                         const double *d_scores /* 2 */,
                                         const double *d_features /* feature_count */,
                                         const double *gains /* nu x feature_count */,
                                         const double *carry /* 1 */, double *d_ctrl /* nu */,
                                         uk_error *error);

/* The numbers from which a world goes on: its state, then its episode and its random numbers. */
UK_API int uk_environment_progress_width(const uk_environment *environment);
UK_API void uk_environment_save(const uk_environment *environment,
                                double *progress /* worlds x progress_width */);
UK_API uk_status uk_environment_restore(uk_environment *environment, const double *progress,
                                        double *observations /* worlds x observation_size */,
                                        uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

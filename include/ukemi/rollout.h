/* Many trajectories of one model in parallel, and reverse mode through them. */
#ifndef UKEMI_ROLLOUT_H
#define UKEMI_ROLLOUT_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the threads of one call asleep for the next, of any model. It starts new ones in a forked
 * child, and for another count of threads, or a caller with other cores or another priority. Two
 * calls must not use one pool at once. */
typedef struct uk_thread_pool uk_thread_pool;

UK_API uk_status uk_thread_pool_create(uk_thread_pool **pool, uk_error *error);
UK_API void uk_thread_pool_free(uk_thread_pool *pool); /* Ends its threads. Accepts NULL. */

typedef struct uk_rollout_options {
    size_t size;
    int threads;      /* 0 takes one for each core. The result does not depend on it. */
    double tolerance; /* As in uk_simulation_options. */
    double smoothing; /* As in uk_simulation_step. */
    /* m. The backward pass differentiates steps of this smoothing, at the forward pass's states.
     * 0 takes `smoothing`, which gives the exact gradient. */
    double gradient_smoothing;
    /* As in uk_simulation_options, and asked on the calling thread alone. A pass that is stopped
     * leaves its outputs undefined. */
    int (*should_stop)(void *context);
    void *context;
    uk_thread_pool *pool; /* With NULL, the call's threads end with it. */
} uk_rollout_options;
#define UK_ROLLOUT_OPTIONS_INIT {.size = sizeof(uk_rollout_options)}

/* NULL `ctrl` is all zeros. Each trajectory has the bits of a new simulation that is set to its
 * state and stepped. If any fails, the error names the first such world and its step, and `states`
 * is undefined. */
UK_API uk_status uk_rollout(const uk_model *model, int worlds, int steps,
                            const double *initial /* worlds x nx */,
                            const double *ctrl /* worlds x steps x nu */,
                            const uk_rollout_options *options,
                            double *states /* worlds x (steps + 1) x nx */, uk_error *error);

/* The caller's arrays for a forward pass, which its backward pass then reads as they were left. */
typedef struct uk_batch {
    size_t size;
    int worlds;
    int steps;
    const double *initial; /* worlds x nx */
    const double *ctrl;    /* worlds x steps x nu; NULL is all zeros. */
    /* Parameters by the names of model.h, np entries in all, and each world's values of them.
     * NULL values are the model's own. */
    const char *const *params;
    size_t param_count;
    const double *param_values; /* worlds x np */

    double *states; /* worlds x (steps + 1) x nx */
    /* worlds x steps x uk_rollout_memo_size bytes of multipliers, for the same model and build of
     * the library. With NULL, the backward pass solves each step again. */
    void *memos;
    /* worlds: the step at which each failed, or -1. With NULL, a failure ends the call. */
    int *failures;
    /* worlds, or NULL: likewise for the backward pass. That only reads `failures`, and so can be
     * repeated. */
    int *gradient_failures;
} uk_batch;
#define UK_BATCH_INIT {.size = sizeof(uk_batch)}

UK_API size_t uk_rollout_memo_size(const uk_model *model);

/* As uk_rollout. Given `failures`, a world whose step fails, or whose state or control is not
 * finite, keeps its last state from there on. The call then returns UK_STEP_FAILED and names the
 * first such world, with all of the batch filled in. */
UK_API uk_status uk_rollout_forward(const uk_model *model, const uk_batch *batch,
                                    const uk_rollout_options *options, uk_error *error);

/* The gradient of cotangent . states, in the states' own entries. Any output may be NULL.
 *
 * States after a world's failure count for nothing. A world fails here if its gradient cannot be
 * found or overflows, or its cotangent is not finite. Given `failures` or `gradient_failures`, it
 * gets zeros, and is reported as in the forward pass. Otherwise it ends the call. */
UK_API uk_status uk_rollout_backward(const uk_model *model, const uk_batch *batch,
                                     const uk_rollout_options *options,
                                     const double *cotangent /* as states */,
                                     double *d_initial /* worlds x nx */,
                                     double *d_ctrl /* worlds x steps x nu */,
                                     double *d_params /* worlds x np */, uk_error *error);

/* uk_simulation_body_states at each of the batch's `states`, under each world's parameters. A state
 * that is not finite gives NaN, and a gradient of zero. */
UK_API uk_status uk_rollout_bodies(const uk_model *model, const uk_batch *batch,
                                   const uk_rollout_options *options,
                                   double *bodies /* worlds x (steps + 1) x bodies x 13 */,
                                   uk_error *error);
UK_API uk_status uk_rollout_bodies_backward(const uk_model *model, const uk_batch *batch,
                                            const uk_rollout_options *options,
                                            const double *cotangent /* as bodies */,
                                            double *d_states /* as states */,
                                            double *d_params /* worlds x np */, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

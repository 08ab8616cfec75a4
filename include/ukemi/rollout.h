/* Many trajectories of one model, in parallel. */
#ifndef UKEMI_ROLLOUT_H
#define UKEMI_ROLLOUT_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_rollout_options {
    size_t size;
    int threads;      /* 0 takes one for each core. The result does not depend on it. */
    double tolerance; /* As in uk_simulation_options. */
    double smoothing; /* As in uk_simulation_step. */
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

#ifdef __cplusplus
}
#endif
#endif

/* One pass over the worlds of a batch: its checked arguments, and a simulation for each world. */
#ifndef UK_BATCH_PASS_H
#define UK_BATCH_PASS_H

#include "src/simulation/reverse.h"
#include "ukemi/rollout.h"

typedef struct uk_pass {
    const uk_model *model;
    uk_batch batch;
    uk_rollout_options options;
    uk_smoothings smoothings;
    uk_param_names params;
    size_t nx, ndx, nu, np;
    size_t memo_size;
    bool spares_others; /* A world's failure does not end the pass, */
    int *failures;      /* and is noted here, unless this is NULL. */
} uk_pass;

uk_status uk_pass_open(const uk_model *model, const uk_batch *batch,
                       const uk_rollout_options *options, uk_pass *pass, uk_error *error);

/* One world's share of a pass. */
typedef struct uk_world {
    const uk_pass *pass;
    int index;
    uk_simulation *simulation; /* Of the model with this world's parameters. */
    double *tangent;           /* ndx: scratch. */
    double *d_params;          /* np: scratch. */
} uk_world;

typedef uk_status uk_world_job(const uk_world *world, void *context, uk_error *error);

/* If the pass spares others, a job's UK_STEP_FAILED is returned only after all the others ran. */
uk_status uk_pass_run(const uk_pass *pass, uk_world_job *job, void *context, uk_error *error);

/* For work that solves no step, since a step asks by itself. */
uk_status uk_world_check_stop(const uk_world *world, uk_error *error);

/* Notes the failure in the batch, and names the world and the step in the error. */
uk_status uk_world_fail(const uk_world *world, int step, uk_status status, const uk_error *cause,
                        uk_error *error);

/* Rows of the arrays that have one for each step, and for each state. */
static inline size_t uk_step_row(const uk_world *world, int step) {
    return (size_t)world->index * (size_t)world->pass->batch.steps + (size_t)step;
}

static inline size_t uk_state_row(const uk_world *world, int step) {
    return uk_step_row(world, step) + (size_t)world->index;
}

static inline double *uk_world_state(const uk_world *world, int step) {
    return world->pass->batch.states + uk_state_row(world, step) * world->pass->nx;
}

static inline const double *uk_world_initial(const uk_world *world) {
    return world->pass->batch.initial + (size_t)world->index * world->pass->nx;
}

static inline const double *uk_world_ctrl(const uk_world *world, int step) {
    const uk_pass *pass = world->pass;
    return pass->batch.ctrl ? pass->batch.ctrl + uk_step_row(world, step) * pass->nu : NULL;
}

static inline void *uk_world_memo(const uk_world *world, int step) {
    char *memos = world->pass->batch.memos;
    return memos ? memos + uk_step_row(world, step) * world->pass->memo_size : NULL;
}

/* The world's `count` entries of an optional output, set to zero. */
double *uk_world_zeros(const uk_world *world, double *output, size_t count);

#endif

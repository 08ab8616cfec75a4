/* The whole Jacobian of a small model's step, if that is taken in one part.
 *
 * The step has two solves: for the next position, and for the next velocity. Here the tape holds
 * only their right sides, and the next position is a leaf of it. Each solve is swept backward for
 * all of its nv outputs at once, and one product of matrices chains the two. That takes nv lanes
 * through each half of the step, where a forward sweep takes 2 nv + nu and more through both. */
#ifndef UK_GRADIENTS_DENSE_JACOBIAN_H
#define UK_GRADIENTS_DENSE_JACOBIAN_H

#include "src/dynamics/pose_stage.h"
#include "src/gradients/recording.h"

typedef struct uk_held_solve {
    uk_inverse inverse;
    uk_pose_stage pose;
    const uk_vec6 *axes; /* The stepper's, along which the wrenches act. */
    /* What its right side has beside the pose's part. */
    uk_row6 *wrenches; /* links */
    uk_row *forces;    /* nv */
    uk_row offsets[UK_INVERSE_MOST_ROWS];
    /* The stretch of the tape that those depend on. */
    uk_tape_mark first;
    uk_tape_mark end;
} uk_held_solve;

typedef struct uk_dense_jacobian {
    uk_partials *partials;
    bool is_recorded; /* Else the step is on the tape as recording.h has it. */
    uk_held_solve position;
    uk_held_solve velocity;
    uk_row next_position; /* The first of its leaves. */
    void *memory;         /* NULL if the model is too large. */
} uk_dense_jacobian;

/* `jacobian` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_dense_jacobian_create(uk_dense_jacobian *jacobian, const uk_model *model,
                              uk_partials *partials);
void uk_dense_jacobian_free(uk_dense_jacobian *jacobian);

/* In place of uk_record_observer. */
uk_observer uk_dense_jacobian_observer(uk_dense_jacobian *jacobian);

/* If it is recorded, and before the stepper is used again. False when memory runs out. */
bool uk_dense_jacobian_sweep(const uk_dense_jacobian *jacobian, const uk_model *model,
                             uk_step_gradient matrices);

#endif

/* The derivative of a small model's step, if that is taken in one part.
 *
 * The step has two solves: for the next position, and for the next velocity. The tape takes only
 * what forces and constraints add to their right sides, with the next position as a leaf. The poses
 * and the solves are held apart from it. So they need no copies, and a solve no refinement. */
#ifndef UK_GRADIENTS_HELD_STEP_H
#define UK_GRADIENTS_HELD_STEP_H

#include "src/dynamics/pose_stage.h"
#include "src/gradients/recording.h"

typedef struct uk_held_solve {
    /* The stepper's. */
    const uk_problem *problem;
    const uk_tree_factors *factors;

    uk_inverse inverse;
    uk_pose_stage pose;
    /* What its right side has beside the pose's part, */
    uk_row6 *wrenches; /* links */
    uk_row *forces;    /* nv */
    uk_row offsets[UK_INVERSE_MOST_ROWS];
    /* and where that was recorded. */
    uk_tape_mark first;
    uk_tape_mark end;
} uk_held_solve;

typedef struct uk_held_step {
    uk_partials *partials;
    const uk_stepper *stepper;
    int most_rows; /* That a solve may keep out of its tree. */
    bool is_held;  /* Else the step is on the tape, as recording.h has it. */
    uk_held_solve position;
    uk_held_solve velocity;
    uk_row next_position; /* The first of its leaves. */
    void *memory;         /* NULL if the model is too large. */
} uk_held_step;

/* `held` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_held_step_create(uk_held_step *held, const uk_model *model, uk_partials *partials);
void uk_held_step_free(uk_held_step *held);

typedef enum uk_held_use { UK_FOR_PRODUCT, UK_FOR_JACOBIAN } uk_held_use;

/* Records a step after uk_record_inputs, and holds it if it can. */
uk_observer uk_held_step_observer(uk_held_step *held, uk_held_use use);

/* For a step that is held, before its stepper is used again. The cotangent may be the gradient's
 * state. False when memory runs out. */
bool uk_held_step_product(uk_held_step *held, const double *cotangent, uk_step_gradient gradient);
bool uk_held_step_jacobian(uk_held_step *held, uk_step_gradient matrices);

/* How the next position of a ball follows x. That of another joint does so by h. */
static inline uk_mat3 uk_held_ball_slope(const uk_stepper *stepper, int dof) {
    const uk_vec3 turn = uk_vec3_scale(stepper->h, uk_vec3_load(stepper->u + dof));
    return uk_mat3_scale(stepper->h, uk_exp_jacobian(turn));
}

#endif

/* A stage of pose_stage.h for a small tree, as matrices from the coordinates' tangents to their
 * forces, with the links' wrenches gathered in.
 *
 * Let P, D and Q be the sums over a subtree of the maps by twist, by drift and by start. Where
 * coordinate j moves the axis s_k of coordinate k, the subtree is k's, and else it is j's:
 *
 *   d(force k) / d(position j) = s_k . (P s_j + D rate_j)  (+ slope_k . s_j, if j moves it).
 *
 * The second matrix is  s_k . D s_j  by the velocity at the start pose; at the end pose it is
 * s_k . Q s_j  by the start position, with the s_j of the start. */
#ifndef UK_DYNAMICS_POSE_MATRICES_H
#define UK_DYNAMICS_POSE_MATRICES_H

#include "src/dynamics/pose_stage.h"

typedef struct uk_pose_matrices {
    /* For each coordinate, padded. These are numbers that lanes can be compared with. */
    double *firsts; /* The first coordinate of its motion, */
    double *ends;   /* and the one after its subtree's last. */
    int *links;
    int second; /* The column at which the second matrix starts. */

    uk_matrix_stage end; /* Of the end pose, while the projection is recorded. */

    /* Scratch. */
    uk_staged_pose *stage;
    double *sums; /* links: their maps, and those of all below. */
    struct uk_axis_products *products;
} uk_pose_matrices;

void uk_pose_matrices_layout(uk_pose_matrices *matrices, const uk_model *model, uk_layout *layout);

void uk_pose_matrices_fill(const uk_pose_matrices *matrices, const uk_pose_stage *stage,
                           const uk_frames *start, uk_matrix both);

/* In place of a stage that is not on the tape. It fills the twists of `rows` that will be read. */
void uk_pose_matrices_record(const uk_stepper *stepper, uk_pose_change change,
                             const uk_pose_stage *stage, uk_partials *partials, uk_pose_rows *rows);

#endif

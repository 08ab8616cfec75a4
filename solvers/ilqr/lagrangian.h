/* The augmented Lagrangian. A row c with the multiplier y adds penalty e^2 / 2 to the cost, where
 * e is how far c + y / penalty lies outside the row's bounds. */
#ifndef UK_SOLVERS_ILQR_LAGRANGIAN_H
#define UK_SOLVERS_ILQR_LAGRANGIAN_H

#include "solvers/ilqr/trajectory.h"

typedef struct uk_lagrangian {
    double penalty;
    double final_share;  /* Of the last knot's cost, that counts in the merit. */
    double *multipliers; /* (steps + 1) x rows */
    double *jacobian;    /* rows x nz, scratch. */
} uk_lagrangian;

void uk_lagrangian_layout(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                          uk_layout *layout);

/* Sets the path's rows, cost, violation and merit, and the gradients and Hessians of `model` unless
 * that is NULL. A stop leaves those half done. False if a callback ends the solve. */
bool uk_lagrangian_evaluate(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                            uk_trajectory *path, uk_riccati *model);

/* Moves the multipliers to the forces that the penalties exert on an evaluated path. */
void uk_lagrangian_update(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                          const uk_trajectory *path);

#endif

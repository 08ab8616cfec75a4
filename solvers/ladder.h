/* Coulomb friction is not monotone, so the interior-point method can stall on it. These are the
 * ways round that, each slower and surer than the one before. */
#ifndef UK_SOLVERS_LADDER_H
#define UK_SOLVERS_LADDER_H

#include "solvers/interior_point.h"

typedef struct uk_frozen_values {
    double value[3];     /* At the centre. */
    double mu;           /* A follower's, while it is set aside. */
    double shift_change; /* In the last round. */
    double bound;        /* Those of the last resort's round before. */
    uk_cone_point point;
} uk_frozen_values;

typedef struct uk_ladder {
    uk_solver solver;
    /* UK_START_BOLD, unless a test wants to reach the others; UK_STARTS for the convex problem. */
    uk_start first_start;
    double *guess; /* size: x as it came in. */

    /* The convex problem, which is linear about `centre`. */
    double *centre;                    /* size */
    uk_mat6 *blocks;                   /* nodes */
    uk_vec6 *twists;                   /* nodes */
    uk_vec6 *wrenches;                 /* nodes */
    double *forces;                    /* size */
    UK_ARRAY(uk_frozen_values) frozen; /* constraints */
    const uk_problem *exact;

    void *memory;
} uk_ladder;

/* `ladder` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_ladder_create(uk_ladder *ladder, const uk_tree *tree);
void uk_ladder_free(uk_ladder *ladder);

/* Solves the exact problem from each start in turn, then from the answers to convex problems.
 * On failure x is as it was. */
uk_outcome uk_ladder_solve(uk_ladder *ladder, const uk_problem *problem, double *x);

/* The last resort, after uk_ladder_solve has stalled: turns each mu gamma into a fixed bound at
 * its best estimate. That problem is convex, and neither penetrates nor adds energy. The solver's
 * residual becomes the bounds' error. */
uk_outcome uk_ladder_solve_fixed_bounds(uk_ladder *ladder, const uk_problem *problem, double *x);

#endif

/* Mehrotra's predictor-corrector method for the problem of problem.h. */
#ifndef UK_SOLVERS_INTERIOR_POINT_H
#define UK_SOLVERS_INTERIOR_POINT_H

#include "solvers/cones.h"
#include "solvers/newton.h"
#include "solvers/stop.h"

typedef enum uk_outcome {
    UK_SOLVED,
    UK_STALLED,
    UK_OUT_OF_BOUNDS, /* The problem refused an x. */
    UK_OVERLOADED,    /* Some gamma passed its constraint's impulse_limit. */
    UK_OUT_OF_MEMORY,
    UK_INTERRUPTED,
    UK_TOO_LARGE /* The caller's own: it did not set the problem up. */
} uk_outcome;

/* Whether the cause lies outside the problem, so that no other way to solve it should be tried. */
static inline bool uk_is_abandoned(uk_outcome outcome) {
    return outcome == UK_OUT_OF_MEMORY || outcome == UK_INTERRUPTED || outcome == UK_TOO_LARGE;
}

typedef enum uk_start {
    /* From the impulses that the constraints hold, by whole predictor steps that are each moved
     * back onto the central path. About twice as quick as the others, but it can cycle. */
    UK_START_BOLD,
    /* Likewise, but down the path by degrees and much regularised: for crowds of contacts. */
    UK_START_STEADY,
    UK_START_WARY, /* Likewise, but in bounded steps and for longer: for throngs. */
    UK_START_WARM, /* From those impulses too, but never leaving the cones. */
    UK_START_COLD,
    UK_STARTS
} uk_start;

typedef struct uk_solver {
    uk_newton newton;
    uk_cones cones;
    uk_stop stop;   /* Asked before each iteration. */
    int iterations; /* Counts on until the caller resets it. */
    /* At the last iterate: */
    double residual;
    uk_vec6 *loads;    /* nodes: wrenches and impulses, summed over each node and all below it. */
    double *imbalance; /* size: what is left of each equation. */

    double *step; /* size */
} uk_solver;

void uk_solver_layout(uk_solver *solver, const uk_tree *tree, uk_layout *layout);
void uk_solver_free(uk_solver *solver);

/* Fills the loads and the imbalance at the x last evaluated, and returns the largest as a velocity.
 */
double uk_solver_balance(uk_solver *solver, const uk_problem *problem);

/* Improves x. When solved, the problem was last evaluated at the solution. */
uk_outcome uk_interior_point(uk_solver *solver, const uk_problem *problem, uk_cone_method method,
                             uk_start start, double *x);

#endif

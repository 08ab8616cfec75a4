/* The problem that the interior-point solver takes. Find x and impulses lambda such that
 *
 *   left_j . sum_i wrench_i(x) + force_j(x) + (the constraints' impulses on j) = 0
 *
 * for every coordinate j of a forest (see tree.h), where each constraint has a value(x) of up to
 * three rows. Row 0 is unilateral, with impulse gamma and slack s = value_0 + compliance gamma:
 *
 *   gamma s = kappa,   gamma > 0,   s > 0.
 *
 * Rows 1 and 2 are friction, with beta = (mu gamma + bound, lambda_1, lambda_2) and
 * eta = (speed, value_1, value_2) both inside the second-order cone:
 *
 *   beta o eta = (friction_kappa, 0, 0),   where a o b = (a . b, a_0 b_t + b_0 a_t).
 *
 * A follower is a further cone on the gamma of the constraint before it. It repeats that one's row
 * 0, with no left side, so that it too is eliminated on its own.
 *
 * A bilateral constraint has row 0 alone, with no slack:  value_0 + compliance lambda_0 = 0.
 *
 * x, values and slacks are velocities; wrenches, forces and lambda are impulses. */
#ifndef UK_SOLVERS_PROBLEM_H
#define UK_SOLVERS_PROBLEM_H

#include "solvers/tree.h"

/* A point of a constraint's cones. */
typedef struct uk_cone_point {
    double impulse[3];
    double slack[3];
    double speed;
} uk_cone_point;

/* The cones' Newton equations, reduced to  impulse_step = offset - stiffness value_step. */
typedef struct uk_cone_newton {
    double stiffness[3][3];
    double offset[3];
    double value_step[3];
    double impulse_step[3];
    bool is_idle; /* Too soft to be worth a place in the Newton matrix. */
    bool is_kept; /* Not idle, and yet kept out of the tree's matrix. */
} uk_cone_newton;

typedef enum uk_side { UK_LEFT, UK_RIGHT } uk_side;

/* One of the nodes or coordinates that a single row reaches. */
typedef struct uk_tap {
    int index;
    bool is_coordinate; /* Then only the first entry of each slope counts. */
    uk_vec6 slopes[2];  /* For each uk_side, as a constraint's left and right. */
} uk_tap;

typedef struct uk_constraint {
    /* It acts with a single row on `coordinate`, or on its taps; or else on the two nodes. */
    int coordinate;
    int nodes[2]; /* Only nodes[0] may be -1, for none. */
    int tap_count;
    uk_tap *taps; /* Constraints may share them. */
    int first_row;
    int end_row;
    bool is_follower;
    bool is_bilateral;
    bool is_strict; /* It is allowed no `throng_overlap`. */
    double mass;    /* Turns a velocity into an impulse of like importance. */
    double kappa;
    double compliance;
    double impulse_limit; /* A gamma above this shows that the constraint cannot be met. */
    double mu;
    double bound;
    double friction_kappa;
    double friction_share; /* Of `mass`, when the solver centres the friction cone. */

    double value[3];
    double coordinate_left;  /* Force on the coordinate per unit of impulse; scales the taps'. */
    double coordinate_right; /* d(value) / dx; likewise. */
    uk_vec6 left[2][3];      /* Wrench on each node per unit of impulse. */
    uk_vec6 right[2][3];     /* d(value) / d(twist of each node) */

    uk_cone_point point; /* In: the impulses of a warm start. Out: the solution. */

    /* The solver's own. */
    uk_cone_newton newton;
    double warm_impulse[3]; /* As it came in. */
    double shift;           /* Added to value_0 in a convex problem. */
    double estimate;        /* The best gamma seen, for the last resort. */
    double dropped_mu;      /* What mu was, once the last resort has fixed the bound. */
} uk_constraint;

static inline bool uk_constraint_is_unilateral(const uk_constraint *constraint) {
    return constraint->first_row == 0 && !constraint->is_bilateral;
}

static inline bool uk_constraint_has_friction(const uk_constraint *constraint) {
    return constraint->end_row > 1;
}

static inline bool uk_constraint_is_on_nodes(const uk_constraint *constraint) {
    return constraint->coordinate < 0 && !constraint->taps;
}

/* Joins several nodes or coordinates, and so breaks the forest. */
static inline bool uk_constraint_is_coupling(const uk_constraint *constraint) {
    return constraint->taps || (constraint->coordinate < 0 && constraint->nodes[0] >= 0);
}

/* How a row of friction follows gamma in the Newton equations. */
static inline double uk_per_gamma(const uk_constraint *c, int row) {
    const double *stiffness = c->newton.stiffness[row];
    return row > 0 && stiffness[0] != 0 ? stiffness[0] / c->newton.stiffness[0][0] : 0;
}

/* The stiffness without that part, whose rounding error would swamp the rest. */
static inline double uk_own_stiffness(const uk_constraint *c, int row, int other) {
    const double follows = uk_per_gamma(c, row) * c->newton.stiffness[0][other];
    return row > 0 && other == 0 ? 0 : c->newton.stiffness[row][other] - follows;
}

typedef struct uk_problem uk_problem;
struct uk_problem {
    const uk_tree *tree;
    uk_constraint *constraints;
    int constraint_count;

    uk_vec6 *wrenches;     /* nodes */
    double *forces;        /* size */
    uk_tree_matrix matrix; /* Minus their derivative in x. `left` does not depend on x. */

    const double *mobilities; /* size: turn each equation's residual into a velocity. */
    double speed_scale;       /* A velocity that is typical of the problem. */
    double curvature;         /* s/m: about a linear model's error per squared change in x, or 0. */
    double tolerance;         /* The residual to aim for in the cones, */
    double balance_tolerance; /* in the other equations, if more, */
    double acceptable;        /* and one that will do once it has stopped falling fast. */
    double throng_error;      /* What the cones of a throng that labours may keep, */
    double throng_overlap;    /* and how far below zero its unilateral values may stay. */

    void *context;
    /* Fills the wrenches, the forces and the constraints' values. False if x is out of bounds. */
    bool (*evaluate)(const uk_problem *problem, const double *x);
    /* Fills the matrix and the constraints' right sides, at the x last evaluated. NULL if they are
     * constant. */
    void (*differentiate)(const uk_problem *problem);
    /* Fills symmetric, positive blocks that come close to the matrix's along the left axes. */
    void (*approximate)(const uk_problem *problem, uk_mat6 *blocks);
};

/* As in a pile of 8 bodies, */
static inline bool uk_problem_is_crowd(const uk_problem *problem) {
    return problem->tree->size >= 48 && problem->constraint_count >= 20;
}

/* and in one of about 25. */
static inline bool uk_problem_is_throng(const uk_problem *problem) {
    return uk_problem_is_crowd(problem) && problem->constraint_count >= 64;
}

/* Calls function(first_row, end_row, ...). Most contacts have all three rows, and with constant
 * bounds their loops unroll. */
#define UK_ON_ROWS(constraint, function, ...)                                                      \
    ((constraint)->end_row - (constraint)->first_row == 3                                          \
         ? function(0, 3, __VA_ARGS__)                                                             \
         : function((constraint)->first_row, (constraint)->end_row, __VA_ARGS__))

static inline void uk_taps_push(const uk_tap *taps, int count, double impulse, uk_vec6 *wrenches,
                                double *forces) {
    for (const uk_tap *tap = taps; tap < taps + count; tap++) {
        if (tap->is_coordinate) {
            forces[tap->index] += impulse * tap->slopes[UK_LEFT].v[0];
        } else {
            uk_vec6_accumulate(&wrenches[tap->index], impulse, &tap->slopes[UK_LEFT]);
        }
    }
}

static inline double uk_taps_sense(const uk_tap *taps, int count, uk_side side,
                                   const uk_vec6 *twists, const double *x) {
    double sum = 0;
    for (const uk_tap *tap = taps; tap < taps + count; tap++) {
        sum += tap->is_coordinate ? tap->slopes[side].v[0] * x[tap->index]
                                  : uk_vec6_dot(&tap->slopes[side], &twists[tap->index]);
    }
    return sum;
}

static inline void uk_rows_push(int first_row, int end_row, const uk_vec6 *rows,
                                const double *impulse, uk_vec6 *wrench) {
    uk_pairs sum = uk_pairs_load(wrench);
    for (int row = first_row; row < end_row; row++) {
        sum = uk_pairs_add_scaled(sum, (uk_pair){impulse[row], impulse[row]},
                                  uk_pairs_load(&rows[row]));
    }
    uk_pairs_store(sum, wrench);
}

static inline void uk_rows_sense(int first_row, int end_row, const uk_vec6 *rows, uk_pairs twist,
                                 double *change) {
    for (int row = first_row; row < end_row; row++) {
        change[row] = uk_pairs_weigh(change[row], 1, uk_pairs_load(&rows[row]), twist)[0];
    }
}

/* Adds the effect of impulses on a constraint's rows to wrenches and forces. */
static inline void uk_constraint_push(const uk_constraint *constraint, const double *impulse,
                                      uk_vec6 *wrenches, double *forces) {
    if (constraint->coordinate >= 0) {
        forces[constraint->coordinate] +=
            constraint->coordinate_left * impulse[constraint->first_row];
        return;
    }
    if (constraint->taps) {
        uk_taps_push(constraint->taps, constraint->tap_count,
                     constraint->coordinate_left * impulse[constraint->first_row], wrenches,
                     forces);
        return;
    }
    for (int side = constraint->nodes[0] < 0; side < 2; side++) {
        UK_ON_ROWS(constraint, uk_rows_push, constraint->left[side], impulse,
                   &wrenches[constraint->nodes[side]]);
    }
}

/* The change in a constraint's rows under a change in x, which has the given twists. */
static inline void uk_constraint_sense(const uk_constraint *constraint, const uk_vec6 *twists,
                                       const double *x, double *change) {
    change[0] = change[1] = change[2] = 0;
    if (constraint->coordinate >= 0) {
        change[constraint->first_row] = constraint->coordinate_right * x[constraint->coordinate];
        return;
    }
    if (constraint->taps) {
        change[constraint->first_row] =
            constraint->coordinate_right *
            uk_taps_sense(constraint->taps, constraint->tap_count, UK_RIGHT, twists, x);
        return;
    }
    for (int side = constraint->nodes[0] < 0; side < 2; side++) {
        UK_ON_ROWS(constraint, uk_rows_sense, constraint->right[side],
                   uk_pairs_load(&twists[constraint->nodes[side]]), change);
    }
}

#endif

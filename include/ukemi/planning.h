/* Trajectory optimisation through contact, predictive control, and LQR.
 *
 * A plan of T steps has the knots 0 to T, each with a state and, but for the last, a control within
 * the model's limits. Its states are those of a fresh simulation on hard contact. Derivatives are
 * along (dq, dv, du), as in gradient.h: nz = ndx + nu entries. */
#ifndef UKEMI_PLANNING_H
#define UKEMI_PLANNING_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_planner uk_planner; /* For one thread at a time. */

/* What a term measures at a knot: its residual r. */
typedef enum uk_term_kind {
    UK_TERM_STATE = 0,       /* ndx: the tangent from a target state (nx). */
    UK_TERM_CTRL = 1,        /* nu: the control less a target (nu). */
    UK_TERM_POSITION = 2,    /* 3: a point of a body less a target (3), in world axes. */
    UK_TERM_ORIENTATION = 3, /* 3: a body's turn from a target quaternion (4), in its axes. */
    UK_TERM_FUNCTION = 4     /* `rows`: what `function` gives. */
} uk_term_kind;

/* `ctrl` is NULL at the last knot. `jacobian` is zeroed, or NULL when not wanted. It is called on
 * the planner's calling thread. Return 0, or anything else to fail with UK_STOPPED. */
typedef int (*uk_term_function)(void *context, int knot, const double *state, const double *ctrl,
                                double *residual /* rows */, double *jacobian /* rows x nz */);

/* With `weights` W, the cost r'W r / 2. Otherwise the constraint lower <= r <= upper. */
typedef struct uk_plan_term {
    size_t size;
    const char *name; /* For messages; may be NULL. */
    uk_term_kind kind;
    int first_knot;
    int knot_count;        /* 0 runs to the last knot. */
    int target_count;      /* One for each knot from 0, and the last serves the rest; 0 is 1. */
    const double *targets; /* NULL is zero, for a control or a position. */
    const double *weights; /* Square, symmetric and positive semidefinite. */
    const double *lower;   /* May be infinite. NULL is zero. */
    const double *upper;
    int body;
    int rows;
    double point[3]; /* In the body's frame. */
    uk_term_function function;
    void *context;
} uk_plan_term;
#define UK_PLAN_TERM_INIT {.size = sizeof(uk_plan_term)}

typedef enum uk_plan_outcome {
    UK_PLAN_RUNNING = 0,
    UK_PLAN_CONVERGED = 1, /* It meets the constraints, and no step that was tried improves it. */
    UK_PLAN_OUT_OF_ITERATIONS = 2,
    UK_PLAN_STALLED = 3, /* The constraints did not settle; `violation` says if they are met. */
    UK_PLAN_STOPPED = 4, /* By `progress` or `should_stop`. */
    UK_PLAN_NO_DERIVATIVES = 5 /* The plan holds, but its gains may be zero. */
} uk_plan_outcome;

typedef struct uk_plan_info {
    size_t size;
    uk_plan_outcome outcome;
    int iterations;
    double cost;
    double violation; /* The most by which any constraint is broken. */
    double defect;    /* The share of a guess's breaks in the dynamics that remains. */
    double smoothing; /* m, of the last derivatives. */
    char reason[256]; /* The outcome in words; empty while running. */
} uk_plan_info;
#define UK_PLAN_INFO_INIT {.size = sizeof(uk_plan_info)}

typedef struct uk_planner_options {
    size_t size;
    int max_iterations;          /* Of a solve; 0 takes 200. */
    int update_iterations;       /* Of each uk_planner_control; 0 takes 1. */
    int threads;                 /* 0 takes every core. The results do not depend on it. */
    int fixed_smoothing;         /* Non-zero takes all derivatives at `smoothing`. */
    double smoothing;            /* m */
    double tolerance;            /* The share of the cost that is not worth a step; 0 takes 1e-4. */
    double constraint_tolerance; /* 0 takes 1e-4. */
    /* Called after each iteration; may be NULL. Non-zero stops with the best plan so far. */
    int (*progress)(void *context, const uk_plan_info *info);
    void *context; /* Of `progress` and `should_stop`. */
    /* As in uk_simulation_options, and asked on the calling thread alone. A solve ends at once with
     * the best plan so far, whose gains may be zero. If it has none yet, and in the other calls,
     * uk_planner_create too, the result is UK_STOPPED; a uk_planner_control can then be made again.
     */
    int (*should_stop)(void *context);
} uk_planner_options;
#define UK_PLANNER_OPTIONS_INIT {.size = sizeof(uk_planner_options)}

/* Copies the terms and their arrays. The model must outlive the planner. `options` may be NULL. */
UK_API uk_status uk_planner_create(const uk_model *model, int steps,
                                   const uk_plan_term *const *terms, int term_count,
                                   const uk_planner_options *options, uk_planner **planner,
                                   uk_error *error);
UK_API void uk_planner_free(uk_planner *planner); /* Accepts NULL. */

/* Plans from `state`. NULL `ctrl_guess` is zeros. `state_guess` may be NULL, or break the dynamics;
 * its first state is ignored. A plan that has not converged is still UK_OK: see `info`. */
UK_API uk_status uk_planner_solve(uk_planner *planner, const double *state /* nx */,
                                  const double *ctrl_guess /* T x nu */,
                                  const double *state_guess /* (T + 1) x nx */, uk_plan_info *info,
                                  uk_error *error);

/* Predictive control, to call once a step after uk_planner_solve. It improves the plan from
 * `state`, and gives its first control. Each call but the first begins by moving the plan and the
 * targets on by a knot. */
UK_API uk_status uk_planner_control(uk_planner *planner, const double *state /* nx */,
                                    double *ctrl /* nu */, uk_plan_info *info, uk_error *error);

/* The last plan; any output may be NULL. Its policy at knot k is
 * ctrl[k] + gains[k] (the tangent from states[k] to the state). */
UK_API uk_status uk_planner_plan(const uk_planner *planner, double *states /* (T + 1) x nx */,
                                 double *ctrl /* T x nu */, double *gains /* T x nu x ndx */,
                                 uk_error *error);

/* The gains that hold an equilibrium at the least cost of knot 0, paid for ever, with no limits on
 * the controls. Refuses a state that `ctrl` does not hold, and gains under which a motion grows.
 * Forgets the last plan. */
UK_API uk_status uk_planner_lqr(uk_planner *planner, const double *state /* nx */,
                                const double *ctrl /* nu */, double *gains /* nu x ndx */,
                                uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

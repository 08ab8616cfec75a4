/* Gauss-Newton multiple-shooting iLQR. Forward passes take the true step and only the derivatives
 * are smoothed, unless that gets stuck. attempts.c chooses the starts, schedule.c runs a descent
 * from each, and descent.c takes its steps. */
#ifndef UK_SOLVERS_ILQR_ILQR_H
#define UK_SOLVERS_ILQR_ILQR_H

#include "solvers/ilqr/correction.h"
#include "solvers/ilqr/lagrangian.h"

typedef enum uk_ilqr_outcome {
    UK_ILQR_RUNNING,
    UK_ILQR_CONVERGED,
    UK_ILQR_OUT_OF_ITERATIONS,
    UK_ILQR_INFEASIBLE,
    UK_ILQR_STOPPED,
    UK_ILQR_NO_DERIVATIVES,
    /* These leave no plan. */
    UK_ILQR_STEP_FAILED,
    UK_ILQR_NOT_FINITE,
    UK_ILQR_CALLBACK_FAILED
} uk_ilqr_outcome;

typedef struct uk_ilqr uk_ilqr;

typedef struct uk_ilqr_settings {
    int max_iterations;
    double tolerance;            /* The share of the merit below which a gain does not count. */
    double constraint_tolerance; /* In the rows' own units. */
    double smoothing;            /* To start with; 0 never smooths. */
    double widest_smoothing;     /* To feel for what is far off; 0 holds the smoothing fixed. */
    bool (*report)(void *context, const uk_ilqr *solver); /* False stops. May be NULL. */
    void *context;
} uk_ilqr_settings;

struct uk_ilqr {
    const uk_control_problem *problem;
    uk_ilqr_settings settings;
    uk_trajectory path; /* The guess, then the iterate, then the plan. */
    uk_trajectory trial;
    uk_trajectory held; /* The path, during a restoration. */
    uk_trajectory best; /* Of those with no defects. */
    uk_riccati riccati;
    uk_correction correction;
    double *guess;         /* steps x nu */
    uk_ctrl_limit *limits; /* steps x nu x 2 */
    uk_lagrangian lagrangian;
    void *memory;

    int iterations;    /* Each linearises the trajectory once. */
    double smoothing;  /* Of the derivatives. */
    double damping;    /* In units of the merit of one step. */
    double length;     /* Of the last step; 0 if none was taken. */
    double gain;       /* The share of the merit that it removed. */
    double promise;    /* The share that the last lightly damped model expected to remove. */
    double round_cost; /* When the first smoothing last stalled. */
    double patience;   /* The share by which the merit may rise to close the defects. */
    double first_penalty;
    double last_violation; /* At the last update of the multipliers. */
    double first_cost;     /* Of the guess's controls, or of standing still if that is more. */
    int futile_updates;
    int last_advance;    /* When the best plan last became feasible or 1% cheaper, */
    double advance_cost; /* and its cost then. */
    bool is_update;      /* A controller's: see uk_ilqr_resume. */
    bool may_ease;       /* The final cost, after the first step of a descent. */
    bool has_best;
    bool callback_failed;
};

/* The problem must outlive the solver. False when memory runs out. */
bool uk_ilqr_create(uk_ilqr *solver, const uk_control_problem *problem);
void uk_ilqr_free(uk_ilqr *solver);

/* Starts from the controls and the first state of `path`, or from all its states. Leaves there a
 * plan with no defects, and its gains in `riccati`: zero if it has no derivatives. */
uk_ilqr_outcome uk_ilqr_solve(uk_ilqr *solver, bool has_states);

/* Moves the last plan on by one knot. */
void uk_ilqr_shift(uk_ilqr *solver);
/* Follows the last plan from `state`, and improves it. The gains are those of the last step. */
uk_ilqr_outcome uk_ilqr_resume(uk_ilqr *solver, const double *state);

#endif

#include "solvers/ilqr/schedule.h"

#include <math.h>

#include "solvers/ilqr/dense.h"
#include "solvers/ilqr/descent.h"

enum { MAX_FUTILE_UPDATES = 4, MAX_SOFTENINGS = 3 };

/* Shares of the merit. An iteration that gains less than these: */
static const double SLOW_GAIN = 0.02;   /* changes the smoothing; */
static const double SOFT_GAIN = 0.05;   /* hardens smoothed steps; */
static const double UPDATE_GAIN = 0.05; /* moves the multipliers. */

/* Shares of the guess's cost. A plan that keeps more than these: */
static const double EXPLORING_COST = 0.02; /* feels for distant contacts; */
static const double STUCK_COST = 0.3;      /* is tried again on smoothed steps. */

static const double FIRST_PENALTY = 30; /* In units of the largest weight. */
static const double PENALTY_RANGE = 1e6;
static const double SOFT_PENALTY_RANGE = 1e3;
static const double PENALTY_GROWTH = 4;
static const double EXPECTED_DROP = 0.1; /* Of the violation, from one update to the next. */

static const double WIDENING = 3;
static const double SOFTENING =
    3; /* Smoothed steps start at this many first smoothings, and fall by it. */
static const double LEAST_SOFTNESS = 0.05;  /* Of the first smoothing. */
static const double INHERITED_DAMPING = 10; /* The most that passes to another smoothing. */

static void forget_multipliers(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    uk_dense_zero((problem->steps + 1) * problem->rows, solver->lagrangian.multipliers);
    solver->lagrangian.penalty = solver->first_penalty;
    solver->last_violation = INFINITY;
    solver->futile_updates = 0;
}

void uk_ilqr_begin_schedule(uk_ilqr *solver) {
    const size_t nz = uk_control_nz(solver->problem);
    double stiffest = 0;
    for (size_t row = 0; row < (solver->problem->steps + 1) * nz; row++) {
        stiffest = fmax(stiffest, solver->riccati.hessians[row * nz + row % nz]);
    }
    solver->first_penalty = stiffest > 0 ? FIRST_PENALTY * stiffest : 1;
    solver->softenings = 0;
    forget_multipliers(solver);
}

static bool is_automatic(const uk_ilqr *solver) {
    return solver->settings.widest_smoothing > 0;
}

static void tighten_constraints(uk_ilqr *solver) {
    uk_lagrangian *lagrangian = &solver->lagrangian;
    const double violation = solver->path.violation;
    const double most = PENALTY_RANGE * solver->first_penalty;
    if (lagrangian->penalty < most || violation < 0.9 * solver->last_violation) {
        uk_lagrangian_update(lagrangian, solver->problem, &solver->path);
        solver->futile_updates = 0;
    } else {
        solver->futile_updates++;
    }
    if (violation > EXPECTED_DROP * solver->last_violation || isinf(solver->last_violation)) {
        lagrangian->penalty = fmin(PENALTY_GROWTH * lagrangian->penalty, most);
    }
    solver->last_violation = violation;
}

/* The derivatives' smoothing falls to a tenth, then to zero. Then it rises past its first value, up
 * to `widest`, to feel for distant contacts. False when it has been through all that. */
static bool change_smoothing(uk_ilqr *solver, double widest) {
    const double first = solver->settings.smoothing;
    const double now = solver->smoothing;
    if (!is_automatic(solver)) {
        return false;
    }
    solver->damping = fmin(solver->damping, INHERITED_DAMPING);
    if (now > 0 && now <= first) {
        solver->smoothing = now > 0.5 * first ? now / 10 : 0;
        return true;
    }
    const double wider = WIDENING * fmax(now, first);
    const bool widens = wider <= widest;
    solver->smoothing = widens ? wider : first;
    solver->damping = widens ? 0 : solver->damping;
    return widens;
}

static bool try_policy(uk_ilqr *solver, const uk_riccati *policy) {
    return uk_trajectory_follow(solver->problem, solver->path.states, &solver->path, policy, 0, 0,
                                &solver->trial) &&
           uk_ilqr_judge(solver, &solver->trial);
}

/* Takes the path to steps of another smoothing, under its feedback if that does better. */
static bool retake_steps(uk_ilqr *solver, double smoothing) {
    solver->trial.smoothing = smoothing;
    const double without_gains = try_policy(solver, NULL) ? solver->trial.merit : INFINITY;
    const bool gains_help =
        try_policy(solver, &solver->riccati) && solver->trial.merit < without_gains;
    if (!gains_help && !try_policy(solver, NULL)) {
        return false;
    }
    uk_trajectory_copy(solver->problem, &solver->trial, &solver->path);
    solver->damping = fmin(solver->damping, 1);
    return true;
}

/* Hard steps have flats and kinks that no smoothing of the derivatives gets past. */
static bool soften(uk_ilqr *solver) {
    if (!is_automatic(solver) || solver->softenings >= MAX_SOFTENINGS) {
        return false;
    }
    solver->softenings++;
    solver->smoothing = SOFTENING * solver->settings.smoothing;
    forget_multipliers(solver);
    return retake_steps(solver, solver->smoothing);
}

static uk_ilqr_outcome give_up(const uk_ilqr *solver) {
    return solver->has_converged ? UK_ILQR_CONVERGED : UK_ILQR_INFEASIBLE;
}

static uk_ilqr_outcome advance_soft_steps(uk_ilqr *solver) {
    const uk_trajectory *path = &solver->path;
    if (solver->gain >= SOFT_GAIN) {
        return UK_ILQR_RUNNING;
    }
    if (path->violation > fmax(solver->settings.constraint_tolerance, 3 * path->smoothing) &&
        solver->lagrangian.penalty < SOFT_PENALTY_RANGE * solver->first_penalty) {
        tighten_constraints(solver);
        return UK_ILQR_RUNNING;
    }
    solver->smoothing = path->smoothing / SOFTENING;
    const bool is_hard = solver->smoothing < LEAST_SOFTNESS * solver->settings.smoothing;
    return retake_steps(solver, is_hard ? 0 : solver->smoothing) ? UK_ILQR_RUNNING
                                                                 : give_up(solver);
}

static uk_ilqr_outcome seek_feasibility(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    if (solver->gain < SLOW_GAIN && solver->length < 1) {
        (void)change_smoothing(solver, solver->length == 0 ? settings->widest_smoothing : 0);
    } else {
        solver->smoothing = fmin(solver->smoothing, settings->smoothing);
    }
    if (solver->gain < UPDATE_GAIN) {
        tighten_constraints(solver);
    }
    const bool is_exploring = solver->smoothing > settings->smoothing;
    if (solver->futile_updates < MAX_FUTILE_UPDATES || is_exploring || soften(solver)) {
        return UK_ILQR_RUNNING;
    }
    return give_up(solver);
}

static uk_ilqr_outcome seek_lower_cost(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    const bool is_last = solver->smoothing == 0 || !is_automatic(solver);
    if (solver->gain >= (is_last ? settings->tolerance : fmax(settings->tolerance, SLOW_GAIN))) {
        solver->smoothing = fmin(solver->smoothing, settings->smoothing);
        return UK_ILQR_RUNNING;
    }
    if (solver->smoothing > settings->smoothing && solver->gain >= 10 * settings->tolerance &&
        solver->length >= 1) {
        solver->smoothing = 0; /* What a wide smoothing has found is yet to be polished. */
        return UK_ILQR_RUNNING;
    }
    /* Constraints that had to be sought, and have been met, needed nothing more. */
    const bool was_constrained = !isinf(solver->last_violation);
    const double cost = solver->path.cost;
    const bool explores = cost > EXPLORING_COST * solver->first_cost;
    const double widest = explores ? settings->widest_smoothing : WIDENING * settings->smoothing;
    if (change_smoothing(solver, was_constrained ? 0 : widest)) {
        return UK_ILQR_RUNNING;
    }
    solver->has_converged = true;
    const bool is_stuck =
        !was_constrained && solver->softenings == 0 && cost > STUCK_COST * solver->first_cost;
    return is_stuck && soften(solver) ? UK_ILQR_RUNNING : UK_ILQR_CONVERGED;
}

uk_ilqr_outcome uk_ilqr_advance_schedule(uk_ilqr *solver) {
    if (solver->path.openness > 0 ||
        solver->gain < 0) { /* Closing defects is no sign of a stall. */
        return UK_ILQR_RUNNING;
    }
    if (solver->path.smoothing > 0) {
        return advance_soft_steps(solver);
    }
    return solver->path.unrest > solver->settings.constraint_tolerance ? seek_feasibility(solver)
                                                                       : seek_lower_cost(solver);
}

#include "solvers/ilqr/schedule.h"

#include <math.h>

#include "solvers/dense.h"
#include "solvers/ilqr/descent.h"

enum { MAX_FUTILE_UPDATES = 4, MENDINGS = 8, IDLE_ITERATIONS = 6 };

/* Shares of the merit. An iteration that gains less than these: */
static const double SLOW_GAIN = 0.02;   /* changes the smoothing; */
static const double SOFT_GAIN = 0.05;   /* hardens smoothed steps; */
static const double UPDATE_GAIN = 0.05; /* moves the multipliers, or the final cost's share. */

static const double KINK_TOLERANCE =
    30; /* In tolerances: steps that a kink cuts short only creep. */
static const double HEAVY_DAMPING = 100;   /* Smoothed derivatives that need more are misleading. */
static const double WORTH_A_ROUND = 0.03;  /* The promise for which the smoothing starts again. */
static const double EXPLORING_COST = 0.02; /* Of the first cost: more feels for distant contacts. */

static const double FIRST_PENALTY = 30; /* In units of the largest weight. */
static const double PENALTY_RANGE = 1e6;
static const double SOFT_PENALTY_RANGE = 1e3;
static const double PENALTY_GROWTH = 4;
static const double RESTORABLE = 100;    /* In constraint tolerances. */
static const double EXPECTED_DROP = 0.1; /* Of the violation, from one update to the next. */

/* An eased final cost, in units of the rest of the cost: at first, and at the least. */
static const double FIRST_EASED = 10;
static const double LEAST_EASED = 3;

static const double WIDENING = 3;
static const double SOFTENING = 3;         /* Smoothed steps start at this many first smoothings. */
static const double LEAST_SOFTNESS = 0.05; /* Of the first smoothing. */

void uk_ilqr_restart_schedule(uk_ilqr *solver, double penalty) {
    const uk_control_problem *problem = solver->problem;
    uk_dense_zero((problem->steps + 1) * problem->rows, solver->lagrangian.multipliers);
    solver->lagrangian.penalty = penalty;
    solver->lagrangian.final_share = 1;
    solver->last_violation = solver->round_cost = INFINITY;
    solver->futile_updates = 0;
    solver->last_advance = solver->iterations;
    solver->smoothing = solver->settings.smoothing;
    solver->damping = solver->patience = 0;
    solver->may_ease = true;
}

void uk_ilqr_begin_schedule(uk_ilqr *solver) {
    const size_t nz = uk_control_nz(solver->problem);
    double stiffest = 0;
    for (size_t row = 0; row < (solver->problem->steps + 1) * nz; row++) {
        stiffest = fmax(stiffest, solver->riccati.hessians[row * nz + row % nz]);
    }
    solver->first_penalty = stiffest > 0 ? FIRST_PENALTY * stiffest : 1;
    uk_ilqr_restart_schedule(solver, solver->first_penalty);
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
    solver->damping = fmin(solver->damping, UK_ILQR_LIGHT_DAMPING);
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
bool uk_ilqr_soften(uk_ilqr *solver) {
    solver->smoothing = SOFTENING * solver->settings.smoothing;
    return is_automatic(solver) && retake_steps(solver, solver->smoothing);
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
                                                                 : UK_ILQR_INFEASIBLE;
}

static bool is_misled(const uk_ilqr *solver) {
    return is_automatic(solver) && solver->damping > HEAVY_DAMPING && solver->smoothing > 0 &&
           solver->smoothing <= solver->settings.smoothing;
}

/* While the merit is yet to stiffen, only a blocked step changes the smoothing. */
static void smooth_while_seeking(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    if ((solver->gain < SLOW_GAIN && solver->length < 1) || is_misled(solver)) {
        (void)change_smoothing(solver, solver->length == 0 ? settings->widest_smoothing : 0);
    } else {
        solver->smoothing = fmin(solver->smoothing, settings->smoothing);
    }
}

/* The share of the final cost that equals the rest. */
static double balanced_share(const uk_trajectory *path) {
    return path->final_cost > 0 ? (path->cost - path->final_cost) / path->final_cost : INFINITY;
}

/* Beside a heavy final cost, effort is free, and the first steps flail into a poor minimum. So if
 * the model is not good for a whole step, the final cost starts light, as a penalty does. */
static bool ease_final_cost(uk_ilqr *solver) {
    const double share = FIRST_EASED * balanced_share(&solver->path);
    const bool eases = solver->may_ease && solver->length < 1 && share > 0 && share < 1;
    solver->may_ease = false;
    if (eases) {
        solver->lagrangian.final_share = share;
    }
    return eases;
}

static void restore_final_cost(uk_ilqr *solver) {
    double *share = &solver->lagrangian.final_share;
    const double grown = *share * (solver->gain < UPDATE_GAIN ? PENALTY_GROWTH : 1);
    *share = fmin(1, fmax(grown, LEAST_EASED * balanced_share(&solver->path)));
}

/* At a kink the multipliers may never settle. They need not, once a plan that meets the constraints
 * costs little more than the path that breaks them, and has stopped improving. */
static bool is_best_enough(const uk_ilqr *solver) {
    return solver->length < 1 && uk_ilqr_has_feasible_plan(solver) &&
           solver->best.cost < (1 + SLOW_GAIN) * solver->path.cost &&
           solver->iterations >= solver->last_advance + IDLE_ITERATIONS;
}

/* Those after a step that was cut short belong to no minimum. A full solve outlasts that error, but
 * a controller would act on it. */
static bool may_move_multipliers(const uk_ilqr *solver) {
    const bool is_cut_short = solver->length > 0 && solver->length < 1;
    return solver->gain < UPDATE_GAIN && !(solver->is_update && is_cut_short);
}

static uk_ilqr_outcome seek_feasibility(uk_ilqr *solver) {
    smooth_while_seeking(solver);
    if (may_move_multipliers(solver)) {
        if (solver->path.violation < RESTORABLE * solver->settings.constraint_tolerance) {
            uk_ilqr_restore(solver);
        }
        if (is_best_enough(solver)) {
            uk_trajectory_copy(solver->problem, &solver->best, &solver->path);
            return UK_ILQR_CONVERGED;
        }
        tighten_constraints(solver);
    }
    const bool is_exploring = solver->smoothing > solver->settings.smoothing;
    return solver->futile_updates < MAX_FUTILE_UPDATES || is_exploring ? UK_ILQR_RUNNING
                                                                       : UK_ILQR_INFEASIBLE;
}

static bool still_gains(const uk_ilqr *solver) {
    const double tolerance = solver->settings.tolerance;
    if (solver->smoothing > 0 && is_automatic(solver)) {
        return solver->gain >= fmax(tolerance, SLOW_GAIN) && !is_misled(solver);
    }
    const bool is_at_kink = solver->length < 0.5 || solver->damping > UK_ILQR_LIGHT_DAMPING;
    return solver->gain >= tolerance * (is_at_kink ? KINK_TOLERANCE : 1);
}

/* Exact derivatives stall at the first kink that they meet. If they have moved the plan, and still
 * promise much, smoothed ones may now see past it. */
static bool start_another_round(uk_ilqr *solver) {
    if (!is_automatic(solver) || solver->smoothing > 0 || solver->promise < WORTH_A_ROUND ||
        solver->path.cost >= (1 - SLOW_GAIN) * solver->round_cost) {
        return false;
    }
    solver->round_cost = solver->path.cost;
    solver->smoothing = solver->settings.smoothing;
    solver->damping = 0;
    return true;
}

static uk_ilqr_outcome seek_lower_cost(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    if (still_gains(solver)) {
        solver->smoothing = fmin(solver->smoothing, settings->smoothing);
        return UK_ILQR_RUNNING;
    }
    if (solver->smoothing > settings->smoothing && solver->gain >= 10 * settings->tolerance &&
        solver->length >= 1) {
        solver->smoothing = 0; /* What a wide smoothing has found is yet to be polished. */
        return UK_ILQR_RUNNING;
    }
    if (solver->smoothing == settings->smoothing) {
        solver->round_cost = solver->path.cost;
    }
    /* Constraints that had to be sought, and have been met, need no distant contact. */
    const bool explores = solver->path.cost > EXPLORING_COST * solver->first_cost ||
                          balanced_share(&solver->path) < 1;
    const double widest = explores ? settings->widest_smoothing : WIDENING * settings->smoothing;
    const bool goes_on = start_another_round(solver) ||
                         change_smoothing(solver, uk_ilqr_has_tightened(solver) ? 0 : widest);
    return goes_on ? UK_ILQR_RUNNING : UK_ILQR_CONVERGED;
}

static uk_ilqr_outcome advance(uk_ilqr *solver) {
    if (ease_final_cost(solver)) {
        return UK_ILQR_RUNNING;
    }
    if (solver->path.openness > 0 ||
        solver->gain < 0) { /* Closing defects is no sign of a stall. */
        return UK_ILQR_RUNNING;
    }
    if (solver->path.smoothing > 0) {
        return advance_soft_steps(solver);
    }
    if (solver->lagrangian.final_share < 1) {
        smooth_while_seeking(solver);
        restore_final_cost(solver);
        return UK_ILQR_RUNNING;
    }
    return solver->path.unrest > solver->settings.constraint_tolerance ? seek_feasibility(solver)
                                                                       : seek_lower_cost(solver);
}

bool uk_ilqr_report(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    return !solver->callback_failed && !uk_should_stop(solver->problem->stop) &&
           (!settings->report || settings->report(settings->context, solver));
}

uk_ilqr_outcome uk_ilqr_iterate(uk_ilqr *solver) {
    const uk_ilqr_settings *settings = &solver->settings;
    uk_ilqr_outcome outcome = UK_ILQR_RUNNING;
    while (outcome == UK_ILQR_RUNNING && solver->iterations < settings->max_iterations) {
        solver->iterations++;
        if (uk_ilqr_linearize(solver)) {
            uk_ilqr_descend(solver);
        } else if (solver->smoothing > settings->smoothing) {
            solver->length = solver->gain = 0;
        } else {
            return UK_ILQR_NO_DERIVATIVES;
        }
        outcome = uk_ilqr_report(solver) ? advance(solver) : UK_ILQR_STOPPED;
    }
    return outcome == UK_ILQR_RUNNING ? UK_ILQR_OUT_OF_ITERATIONS : outcome;
}

void uk_ilqr_mend(uk_ilqr *solver) {
    const double allowed = solver->settings.constraint_tolerance;
    for (int i = 0; i < MENDINGS && solver->path.violation > allowed; i++) {
        if (!uk_ilqr_find_policy(solver)) {
            break;
        }
        uk_ilqr_descend(solver);
        if (solver->path.violation > allowed && may_move_multipliers(solver)) {
            tighten_constraints(solver);
        }
    }
    if (solver->path.violation > allowed && !uk_ilqr_has_feasible_plan(solver)) {
        uk_ilqr_restore(solver);
        (void)uk_ilqr_find_policy(solver); /* For the gains. */
    }
    if (solver->path.violation > fmax(allowed, solver->best.violation)) {
        uk_trajectory_copy(solver->problem, &solver->best, &solver->path);
    }
}

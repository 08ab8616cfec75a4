#include "solvers/ilqr/descent.h"

#include <math.h>

enum {
    HALVINGS = 5,
    BRACKETINGS = 12,
    DAMPING_TRIES = 20,
    SEARCHES = 3,
    CORRECTIONS = 4,
    RESTORATIONS = 4
};
static const double LEAST_DAMPING = 1e-2;
static const double DAMPING_FALL = 4;
static const double DAMPING_RISE = 5;
static const double MOST_DAMPING = 1e6;
static const double RESTORING_DAMPING = 1e4; /* In units of the cost of one step. */
static const double SUFFICIENT_SHARE = 0.05; /* Of the gain that the model expects. */
static const double SHORTFALL = 0.2;         /* Of that gain, for which a trial is corrected. */
static const double NOTABLE_SHARE = 0.1;     /* Of the merit. */
static const double NEGLIGIBLE_OPENNESS = 0.02;

static bool is_better(const uk_ilqr *solver, const uk_trajectory *path) {
    const double allowed = solver->settings.constraint_tolerance;
    const double violation = fmax(path->violation, allowed);
    const double least = fmax(solver->best.violation, allowed);
    return violation < least || (violation == least && path->cost < solver->best.cost);
}

static void note_advance(uk_ilqr *solver, const uk_trajectory *better) {
    if (!uk_ilqr_has_feasible_plan(solver) || better->cost < 0.99 * solver->advance_cost) {
        solver->last_advance = solver->iterations;
        solver->advance_cost = better->cost;
    }
}

bool uk_ilqr_judge(uk_ilqr *solver, uk_trajectory *path) {
    solver->callback_failed =
        solver->callback_failed ||
        !uk_lagrangian_evaluate(&solver->lagrangian, solver->problem, path, NULL);
    if (solver->callback_failed || !isfinite(path->merit)) {
        return false;
    }
    if (path->openness == 0 && path->smoothing == 0 &&
        (!solver->has_best || is_better(solver, path))) {
        note_advance(solver, path);
        uk_trajectory_copy(solver->problem, path, &solver->best);
        solver->has_best = true;
    }
    return true;
}

/* A guess of states that lies on its targets has no merit to measure by. */
static double merit_scale(const uk_ilqr *solver) {
    const double least = solver->path.openness > 0 ? 0.01 * solver->first_cost : 0;
    const double scale = fmax(solver->path.merit, least);
    return scale > 0 ? scale : 1;
}

static double damping_weight(const uk_ilqr *solver) {
    return solver->damping * merit_scale(solver) / (double)solver->problem->steps;
}

static bool make_damped_pass(uk_ilqr *solver) {
    const uk_trajectory *path = &solver->path;
    for (int i = 0; i < DAMPING_TRIES && !uk_should_stop(solver->problem->stop); i++) {
        if (uk_limited_pass(&solver->riccati, solver->limits, solver->problem, path,
                            damping_weight(solver))) {
            return true;
        }
        solver->damping = fmax(10 * solver->damping, LEAST_DAMPING);
    }
    return false;
}

bool uk_ilqr_expand(uk_ilqr *solver) {
    solver->callback_failed =
        solver->callback_failed || !uk_lagrangian_evaluate(&solver->lagrangian, solver->problem,
                                                           &solver->path, &solver->riccati);
    return !solver->callback_failed;
}

bool uk_ilqr_find_policy(uk_ilqr *solver) {
    return !uk_should_stop(solver->problem->stop) && uk_ilqr_expand(solver) &&
           make_damped_pass(solver);
}

bool uk_ilqr_linearize(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    return problem->linearize(problem->context, solver->path.states, solver->path.ctrl,
                              solver->smoothing, solver->riccati.jacobians) &&
           uk_ilqr_find_policy(solver);
}

static double expected_change(const uk_ilqr *solver, double length) {
    return length * (solver->riccati.slope + 0.5 * length * solver->riccati.curvature);
}

/* The change of merit, or infinity if the step fails. Defects close in proportion to the length. */
static double try_policy(uk_ilqr *solver, const uk_riccati *policy, double length) {
    const uk_trajectory *path = &solver->path;
    const double kept = (1 - length) * path->openness > NEGLIGIBLE_OPENNESS ? 1 - length : 0;
    solver->trial.smoothing = path->smoothing;
    const bool exists = uk_trajectory_follow(solver->problem, path->states, path, policy, length,
                                             kept, &solver->trial) &&
                        uk_ilqr_judge(solver, &solver->trial);
    return exists ? solver->trial.merit - path->merit : INFINITY;
}

static void swap(uk_trajectory *a, uk_trajectory *b) {
    const uk_trajectory held = *a;
    *a = *b;
    *b = held;
}

/* Corrects a trial that falls short of the model, for as long as that helps. */
static double try_corrected(uk_ilqr *solver, double length) {
    uk_correction *correction = &solver->correction;
    const double expected = expected_change(solver, length);
    const double enough = expected + SHORTFALL * fabs(expected);
    double change = try_policy(solver, &solver->riccati, length);
    for (int i = 0; i < CORRECTIONS && isfinite(change) && change > enough; i++) {
        swap(&solver->trial, &correction->before);
        const double corrected = uk_correction_pass(correction, solver->limits, solver->problem,
                                                    &solver->path, length, damping_weight(solver))
                                     ? try_policy(solver, &correction->policy, length)
                                     : INFINITY;
        if (corrected >= change) {
            swap(&solver->trial, &correction->before);
            break;
        }
        change = corrected;
    }
    return change;
}

static void accept(uk_ilqr *solver, double length) {
    solver->length = length;
    solver->gain = (solver->path.merit - solver->trial.merit) / merit_scale(solver);
    swap(&solver->path, &solver->trial);
}

bool uk_ilqr_leap(uk_ilqr *solver, double merit) {
    if (!(solver->path.merit + expected_change(solver, 1) < merit &&
          solver->path.merit + try_corrected(solver, 1) < merit)) {
        return false;
    }
    accept(solver, 1);
    return true;
}

/* A step that runs into a row of the constraints must be short, and shows the next one that row.
 * A controller's update has no later iterations in which to come upon it otherwise. */
static bool backtrack(uk_ilqr *solver) {
    const int halvings = solver->is_update && solver->problem->rows > 0 ? 2 * HALVINGS : HALVINGS;
    for (int i = 0; i < halvings; i++) {
        const double length = ldexp(1, -i);
        const double expected = expected_change(solver, length);
        double allowed = expected < 0 ? SUFFICIENT_SHARE * expected : 0;
        if (solver->path.openness > 0) {
            allowed += 2 * fmax(expected, 0) + length * solver->patience * merit_scale(solver);
        }
        if (try_corrected(solver, length) <= allowed) {
            accept(solver, length);
            return true;
        }
    }
    return false;
}

/* Smoothed derivatives promise an effect before a contact closes, opens or starts to slide. The
 * true step has none up to some length, and far too much soon after. This looks between the two. */
static bool cross_dead_zone(uk_ilqr *solver) {
    const double notable = NOTABLE_SHARE * solver->path.merit;
    double too_short = 0;
    double too_long = INFINITY;
    double length = 1;
    for (int i = 0; i < BRACKETINGS && too_long > 1.03 * too_short; i++) {
        const double change = try_policy(solver, &solver->riccati, length);
        if (change < -0.1 * notable) {
            accept(solver, length);
            return true;
        }
        *(change < notable ? &too_short : &too_long) = length;
        if (isinf(too_long)) {
            length *= 4;
        } else {
            length = too_short > 0 ? sqrt(too_short * too_long) : length / 16;
        }
    }
    return false;
}

static void adapt_damping(uk_ilqr *solver) {
    if (solver->length >= 1) {
        solver->damping = solver->damping > LEAST_DAMPING ? solver->damping / DAMPING_FALL : 0;
    } else if (solver->length < 0.2) {
        solver->damping =
            fmin(fmax(DAMPING_RISE * solver->damping, 10 * LEAST_DAMPING), MOST_DAMPING);
    }
}

static bool promises_little(const uk_ilqr *solver) {
    return solver->path.openness == 0 &&
           solver->path.unrest <= solver->settings.constraint_tolerance &&
           -expected_change(solver, 1) <= 0.1 * solver->settings.tolerance * solver->path.merit;
}

void uk_ilqr_descend(uk_ilqr *solver) {
    solver->length = solver->gain = 0;
    const double damping = solver->damping;
    if (damping <= UK_ILQR_LIGHT_DAMPING && solver->smoothing <= solver->settings.smoothing) {
        solver->promise = -expected_change(solver, 1) / merit_scale(solver);
    }
    const bool may_be_in_dead_zone = solver->smoothing > solver->path.smoothing &&
                                     solver->settings.widest_smoothing > 0 &&
                                     solver->path.openness == 0;
    for (int search = 0; search < SEARCHES; search++) {
        if (promises_little(solver)) {
            break;
        }
        if (backtrack(solver) || (search == 0 && may_be_in_dead_zone && cross_dead_zone(solver))) {
            adapt_damping(solver);
            return;
        }
        solver->damping = fmax(30 * solver->damping, 1);
        if (search + 1 == SEARCHES || !make_damped_pass(solver)) {
            break;
        }
    }
    solver->damping = damping / 10;
    solver->patience = fmax(4 * solver->patience, 1);
}

/* Under this penalty the tolerance weighs as much as the cost, and the damping drowns the cost's
 * gradient. What is left is the least change that meets the constraints, which crosses few kinks.
 */
void uk_ilqr_restore(uk_ilqr *solver) {
    const double allowed = solver->settings.constraint_tolerance;
    const double penalty = solver->lagrangian.penalty;
    const double damping = solver->damping;
    const double length = solver->length;
    const double gain = solver->gain;
    uk_trajectory *path = &solver->path;
    uk_trajectory_copy(solver->problem, path, &solver->held);
    solver->lagrangian.penalty = fmax(penalty, path->cost / (allowed * allowed));
    bool goes_on = uk_ilqr_judge(solver, path);
    const int tries = solver->is_update ? 2 * RESTORATIONS : RESTORATIONS;
    for (int i = 0; i < tries && goes_on && path->violation > allowed; i++) {
        const double enough = solver->is_update ? INFINITY : 0.7 * path->violation;
        solver->damping = RESTORING_DAMPING * path->cost / merit_scale(solver);
        goes_on = uk_ilqr_find_policy(solver) && backtrack(solver) && path->violation < enough;
    }
    uk_trajectory_copy(solver->problem, &solver->held, path);
    solver->lagrangian.penalty = penalty;
    solver->damping = damping;
    solver->length = length;
    solver->gain = gain;
}

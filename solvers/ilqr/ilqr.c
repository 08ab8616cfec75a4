#include "solvers/ilqr/ilqr.h"

#include <math.h>
#include <stdlib.h>

#include "solvers/dense.h"
#include "solvers/ilqr/attempts.h"
#include "solvers/ilqr/descent.h"
#include "solvers/ilqr/schedule.h"
#include "solvers/lazy_layout.h"

/* The most that an update inherits, in first penalties. A stiffer one cuts its few steps short. */
static const double RESUMED_PENALTY = 10;

static void lay_out(uk_ilqr *solver, uk_layout *layout) {
    uk_trajectory_layout(&solver->path, solver->problem, layout);
    uk_trajectory_layout(&solver->trial, solver->problem, layout);
    uk_trajectory_layout(&solver->best, solver->problem, layout);
    uk_trajectory_layout(&solver->held, solver->problem, layout);
    uk_riccati_layout(&solver->riccati, solver->problem, layout);
    uk_correction_layout(&solver->correction, &solver->riccati, solver->problem, layout);
    UK_TAKE(layout, solver->guess, solver->problem->steps * solver->problem->nu);
    UK_TAKE(layout, solver->limits, 2 * solver->problem->steps * solver->problem->nu);
    uk_lagrangian_layout(&solver->lagrangian, solver->problem, layout);
}

bool uk_ilqr_create(uk_ilqr *solver, const uk_control_problem *problem) {
    *solver = (uk_ilqr){.problem = problem, .lagrangian.penalty = 1};
    uk_layout layout = {0};
    lay_out(solver, &layout);
    solver->memory = uk_layout_allocate_lazily(&layout);
    if (!solver->memory) {
        return false;
    }
    lay_out(solver, &layout);
    return true;
}

void uk_ilqr_free(uk_ilqr *solver) {
    free(solver->memory);
    solver->memory = NULL;
}

/* Offers the path, followed from `start` with no defects, as the best plan. */
static bool offer_rollout(uk_ilqr *solver, const double *start, const uk_riccati *policy) {
    solver->trial.smoothing = 0;
    if (!uk_trajectory_follow(solver->problem, start, &solver->path, policy, 0, 0,
                              &solver->trial)) {
        return false;
    }
    (void)uk_ilqr_judge(solver, &solver->trial);
    return true;
}

static uk_ilqr_outcome failure(const uk_ilqr *solver, bool stepped) {
    if (solver->callback_failed) {
        return UK_ILQR_CALLBACK_FAILED;
    }
    return stepped ? UK_ILQR_NOT_FINITE : UK_ILQR_STEP_FAILED;
}

static void reset(uk_ilqr *solver, bool is_update) {
    solver->is_update = is_update;
    solver->iterations = 0;
    solver->smoothing = solver->settings.smoothing;
    solver->patience = 0;
    solver->lagrangian.final_share = 1;
    solver->has_best = solver->may_ease = solver->callback_failed = false;
}

static void load_guess(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    for (size_t i = 0; i < problem->steps * problem->nu; i++) {
        solver->path.ctrl[i] =
            uk_dense_clamp(solver->path.ctrl[i], problem->ctrl_lower[i % problem->nu],
                           problem->ctrl_upper[i % problem->nu]);
    }
    uk_dense_copy(problem->steps * problem->nu, solver->path.ctrl, solver->guess);
    uk_dense_zero((problem->steps + 1) * problem->rows, solver->lagrangian.multipliers);
    solver->lagrangian.penalty = 1e-100; /* Leaves the costs' own Hessians. */
    solver->damping = 0;
}

/* The plan's own gains, undamped, and as the first smoothing sees them: those of hard contact hold
 * only while no contact changes. */
static bool find_final_gains(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    const bool is_fixed = solver->settings.widest_smoothing == 0;
    solver->smoothing = solver->settings.smoothing * (is_fixed ? 1 : 0.1);
    solver->damping = 0;
    solver->lagrangian.final_share = 1;
    const double penalty = solver->lagrangian.penalty; /* The multipliers need it to resume. */
    solver->lagrangian.penalty = solver->first_penalty;
    const bool found = uk_ilqr_linearize(solver);
    if (!found) {
        uk_dense_zero(problem->steps * problem->nu * problem->ndx, solver->riccati.gains);
    }
    solver->lagrangian.penalty = penalty;
    return found;
}

uk_ilqr_outcome uk_ilqr_solve(uk_ilqr *solver, bool has_states) {
    const uk_control_problem *problem = solver->problem;
    uk_trajectory *path = &solver->path;
    reset(solver, false);
    load_guess(solver);
    bool stepped = offer_rollout(solver, path->states, NULL);
    solver->first_cost = solver->has_best ? solver->best.cost : 0;
    path->smoothing = 0;
    if (has_states) {
        stepped = uk_trajectory_measure_defects(problem, path, solver->trial.states);
    } else {
        uk_trajectory_copy(problem, &solver->trial, path);
    }
    if (!stepped || !uk_ilqr_judge(solver, path)) {
        return failure(solver, stepped);
    }
    (void)uk_ilqr_expand(solver);
    uk_ilqr_begin_schedule(solver);
    (void)uk_ilqr_judge(solver, path); /* Under the first penalty. */
    uk_ilqr_outcome outcome = uk_ilqr_attempt(solver);
    if ((path->openness > 0 || path->smoothing > 0) && outcome != UK_ILQR_NO_DERIVATIVES) {
        stepped = offer_rollout(solver, path->states, &solver->riccati);
    }
    if (!solver->has_best) {
        return failure(solver, stepped);
    }
    uk_trajectory_copy(problem, &solver->best, path);
    if (!find_final_gains(solver)) {
        outcome = UK_ILQR_NO_DERIVATIVES;
    }
    return solver->callback_failed ? UK_ILQR_CALLBACK_FAILED : outcome;
}

/* The last knot's values stay, and so repeat. */
static void shift(double *values, size_t knots, size_t width) {
    uk_dense_copy((knots - 1) * width, values + width, values);
}

void uk_ilqr_shift(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    uk_trajectory *path = &solver->path;
    shift(path->states, problem->steps + 1, problem->nx);
    shift(path->ctrl, problem->steps, problem->nu);
    shift(solver->riccati.gains, problem->steps, problem->nu * problem->ndx);
    shift(solver->lagrangian.multipliers, problem->steps, problem->rows);
}

uk_ilqr_outcome uk_ilqr_resume(uk_ilqr *solver, const double *state) {
    reset(solver, true);
    /* After a large disturbance, the old gains can do more harm than good. */
    const bool with_gains = offer_rollout(solver, state, &solver->riccati);
    const bool without = offer_rollout(solver, state, NULL);
    if (!solver->has_best) {
        return failure(solver, with_gains || without);
    }
    uk_trajectory_copy(solver->problem, &solver->best, &solver->path);
    solver->lagrangian.penalty =
        fmin(solver->lagrangian.penalty, RESUMED_PENALTY * solver->first_penalty);
    solver->futile_updates = 0;
    const uk_ilqr_outcome outcome = uk_ilqr_iterate(solver);
    if (outcome == UK_ILQR_OUT_OF_ITERATIONS) {
        uk_ilqr_mend(solver);
    }
    return solver->callback_failed ? UK_ILQR_CALLBACK_FAILED : outcome;
}

#include "solvers/ilqr/starts.h"

#include <math.h>
#include <stdint.h>

#include "solvers/ilqr/descent.h"
#include "solvers/ilqr/stoppable.h"

enum { SHAKES = 12 };
static const double FIRST_SHAKE = 1e-4; /* Of a control's scale. */
static const double SHAKEN = 0.02;      /* m or rad, in the state's metric. */

static bool roll_out(uk_ilqr *solver) {
    solver->trial.smoothing = 0;
    return uk_trajectory_follow(solver->problem, solver->path.states, &solver->path, NULL, 0, 0,
                                &solver->trial);
}

static void load_ctrl(uk_ilqr *solver) {
    uk_dense_copy(solver->problem->steps * solver->problem->nu, solver->guess, solver->path.ctrl);
}

static bool take_trial(uk_ilqr *solver) {
    uk_trajectory_copy(solver->problem, &solver->trial, &solver->path);
    return uk_ilqr_judge(solver, &solver->path);
}

static bool take_states(uk_ilqr *solver) {
    solver->path.smoothing = 0;
    return uk_trajectory_measure_defects(solver->problem, &solver->path, solver->trial.states) &&
           uk_ilqr_judge(solver, &solver->path);
}

static void stand_still(uk_ilqr *solver) {
    const size_t nx = solver->problem->nx;
    load_ctrl(solver);
    for (size_t knot = 1; knot <= solver->problem->steps; knot++) {
        uk_dense_copy(nx, solver->path.states, solver->path.states + knot * nx);
    }
}

bool uk_ilqr_start_from_guess(uk_ilqr *solver) {
    load_ctrl(solver);
    return roll_out(solver) && take_trial(solver);
}

bool uk_ilqr_start_from_best(uk_ilqr *solver) {
    uk_trajectory_copy(solver->problem, &solver->best, &solver->path);
    return uk_ilqr_judge(solver, &solver->path);
}

bool uk_ilqr_start_still(uk_ilqr *solver) {
    stand_still(solver);
    return take_states(solver);
}

/* One Gauss-Newton step on the last state. Entries that the merit does not see stay. */
static bool aim(uk_ilqr *solver, double *way) {
    const size_t ndx = solver->problem->ndx;
    const size_t nz = uk_control_nz(solver->problem);
    const double *hessian = solver->riccati.hessians + solver->problem->steps * nz * nz;
    const double *gradient = solver->riccati.gradients + solver->problem->steps * nz;
    double *factor = solver->riccati.value_hessian;
    double stiffest = 0;
    for (size_t i = 0; i < ndx; i++) {
        uk_dense_copy(ndx, hessian + i * nz, factor + i * ndx);
        stiffest = fmax(stiffest, hessian[i * nz + i]);
        way[i] = -gradient[i];
    }
    for (size_t i = 0; i < ndx; i++) {
        factor[i * ndx + i] += 1e-4 * stiffest;
    }
    if (!uk_cholesky_until(ndx, factor, solver->problem->stop)) {
        return false;
    }
    uk_dense_solve(ndx, factor, way);
    return uk_dense_dot(ndx, way, way) > 0;
}

bool uk_ilqr_start_straight(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    uk_trajectory *path = &solver->path;
    double *way = solver->trial.tangent;
    stand_still(solver);
    if (!uk_ilqr_expand(solver) || !aim(solver, way)) {
        return false;
    }
    for (size_t knot = 1; knot <= problem->steps; knot++) {
        const double time = (double)knot / (double)problem->steps;
        uk_dense_zero(problem->ndx, path->tangent);
        uk_dense_add(problem->ndx, time * time * (3 - 2 * time), way, path->tangent);
        double *state = path->states + knot * problem->nx;
        problem->integrate(problem->context, path->states, path->tangent, state);
        if (knot < problem->steps) {
            problem->pace(problem->context, state - problem->nx, state);
        }
    }
    return take_states(solver);
}

/* From -1 to 1, by SplitMix64's hash. */
static double noise(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return ldexp((double)(bits >> 11U), -52) - 1;
}

static bool is_shaken(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    double *dx = solver->trial.tangent;
    for (size_t at = problem->nx; at <= problem->steps * problem->nx; at += problem->nx) {
        problem->difference(problem->context, solver->best.states + at, solver->trial.states + at,
                            dx);
        for (size_t i = 0; i < problem->ndx; i++) {
            if (problem->state_metric[i] * dx[i] * dx[i] > SHAKEN * SHAKEN) {
                return true;
            }
        }
    }
    return false;
}

bool uk_ilqr_start_shaken(uk_ilqr *solver) {
    const uk_control_problem *problem = solver->problem;
    const size_t count = problem->steps * problem->nu;
    for (int shake = 0; shake < SHAKES; shake++) {
        for (size_t i = 0; i < count; i++) {
            const double size = ldexp(FIRST_SHAKE, shake) * uk_ctrl_scale(problem, i % problem->nu);
            solver->path.ctrl[i] =
                solver->best.ctrl[i] + size * noise((uint64_t)solver->iterations * count + i);
        }
        if (!roll_out(solver)) {
            return false;
        }
        if (is_shaken(solver)) {
            break;
        }
    }
    return take_trial(solver);
}

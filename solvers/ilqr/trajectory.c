#include "solvers/ilqr/trajectory.h"

#include "solvers/ilqr/dense.h"

void uk_trajectory_layout(uk_trajectory *path, const uk_control_problem *problem,
                          uk_layout *layout) {
    UK_TAKE(layout, path->states, (problem->steps + 1) * problem->nx);
    UK_TAKE(layout, path->ctrl, problem->steps * problem->nu);
    UK_TAKE(layout, path->defects, problem->steps * problem->ndx);
    UK_TAKE(layout, path->rows, (problem->steps + 1) * problem->rows);
    UK_TAKE(layout, path->tangent, problem->ndx);
}

void uk_trajectory_copy(const uk_control_problem *problem, const uk_trajectory *from,
                        uk_trajectory *to) {
    uk_dense_copy((problem->steps + 1) * problem->nx, from->states, to->states);
    uk_dense_copy(problem->steps * problem->nu, from->ctrl, to->ctrl);
    uk_dense_copy(problem->steps * problem->ndx, from->defects, to->defects);
    uk_dense_copy((problem->steps + 1) * problem->rows, from->rows, to->rows);
    to->openness = from->openness;
    to->smoothing = from->smoothing;
    to->cost = from->cost;
    to->violation = from->violation;
    to->unrest = from->unrest;
    to->merit = from->merit;
}

bool uk_trajectory_measure_defects(const uk_control_problem *problem, uk_trajectory *path,
                                   double *reached) {
    for (size_t knot = 0; knot < problem->steps; knot++) {
        const double *state = path->states + knot * problem->nx;
        if (!problem->step(problem->context, knot, state, path->ctrl + knot * problem->nu,
                           path->smoothing, reached)) {
            return false;
        }
        problem->difference(problem->context, state + problem->nx, reached,
                            path->defects + knot * problem->ndx);
    }
    path->openness = 1;
    return true;
}

static void apply_policy(const uk_control_problem *problem, size_t knot, const uk_trajectory *from,
                         const uk_riccati *policy, double length, uk_trajectory *to) {
    if (policy) {
        problem->difference(problem->context, from->states + knot * problem->nx,
                            to->states + knot * problem->nx, to->tangent);
    }
    for (size_t i = 0; i < problem->nu; i++) {
        const size_t row = knot * problem->nu + i;
        double ctrl = from->ctrl[row];
        if (policy) {
            ctrl += length * policy->feedforward[row] +
                    uk_dense_dot(problem->ndx, policy->gains + row * problem->ndx, to->tangent);
        }
        to->ctrl[row] = uk_dense_clamp(ctrl, problem->ctrl_lower[i], problem->ctrl_upper[i]);
    }
}

bool uk_trajectory_follow(const uk_control_problem *problem, const double *start,
                          const uk_trajectory *from, const uk_riccati *policy, double length,
                          double kept, uk_trajectory *to) {
    const size_t ndx = problem->ndx;
    uk_dense_copy(problem->nx, start, to->states);
    uk_dense_zero(problem->steps * ndx, to->defects);
    to->openness = kept * from->openness;
    for (size_t knot = 0; knot < problem->steps; knot++) {
        double *state = to->states + knot * problem->nx;
        double *next = state + problem->nx;
        apply_policy(problem, knot, from, policy, length, to);
        if (!problem->step(problem->context, knot, state, to->ctrl + knot * problem->nu,
                           to->smoothing, next)) {
            return false;
        }
        if (to->openness > 0) {
            uk_dense_add(ndx, kept, from->defects + knot * ndx, to->defects + knot * ndx);
            uk_dense_zero(ndx, to->tangent);
            uk_dense_add(ndx, -1, to->defects + knot * ndx, to->tangent);
            problem->integrate(problem->context, next, to->tangent, next);
        }
    }
    return true;
}

#include "solvers/ilqr/lagrangian.h"

#include <math.h>

#include "solvers/dense.h"

void uk_lagrangian_layout(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                          uk_layout *layout) {
    UK_TAKE(layout, lagrangian->multipliers, (problem->steps + 1) * problem->rows);
    UK_TAKE(layout, lagrangian->jacobian, problem->rows * uk_control_nz(problem));
}

static double excess(const uk_control_problem *problem, size_t row, double value) {
    return value - uk_dense_clamp(value, problem->row_lower[row], problem->row_upper[row]);
}

static double shifted_excess(const uk_lagrangian *lagrangian, const uk_control_problem *problem,
                             const uk_trajectory *path, size_t row) {
    return excess(problem, row,
                  path->rows[row] + lagrangian->multipliers[row] / lagrangian->penalty);
}

static void add_penalties(const uk_lagrangian *lagrangian, const uk_control_problem *problem,
                          size_t knot, uk_trajectory *path, double *gradient, double *hessian) {
    const size_t nz = uk_control_nz(problem);
    for (size_t i = 0; i < problem->rows; i++) {
        const size_t row = knot * problem->rows + i;
        const double shifted = shifted_excess(lagrangian, problem, path, row);
        path->violation = fmax(path->violation, fabs(excess(problem, row, path->rows[row])));
        path->unrest =
            fmax(path->unrest, fabs(shifted - lagrangian->multipliers[row] / lagrangian->penalty));
        path->merit += 0.5 * lagrangian->penalty * shifted * shifted;
        if (!gradient || (shifted == 0 && problem->row_lower[row] < problem->row_upper[row])) {
            continue;
        }
        const double *partials = lagrangian->jacobian + i * nz;
        uk_dense_add(nz, lagrangian->penalty * shifted, partials, gradient);
        for (size_t j = 0; j < nz; j++) {
            if (partials[j] != 0) {
                uk_dense_add(nz, lagrangian->penalty * partials[j], partials, hessian + j * nz);
            }
        }
    }
}

bool uk_lagrangian_evaluate(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                            uk_trajectory *path, uk_riccati *model) {
    const size_t nz = uk_control_nz(problem);
    path->cost = path->final_cost = path->violation = path->unrest = path->merit = 0;
    uk_dense_zero((problem->steps + 1) * problem->rows, path->rows);
    for (size_t knot = 0; knot <= problem->steps; knot++) {
        const double *state = path->states + knot * problem->nx;
        const double *ctrl = knot < problem->steps ? path->ctrl + knot * problem->nu : NULL;
        double *gradient = NULL;
        double *hessian = NULL;
        if (model && uk_should_stop(problem->stop)) {
            model = NULL; /* The pass that would read it is stopped too. */
        }
        if (model) {
            gradient = model->gradients + knot * nz;
            hessian = model->hessians + knot * nz * nz;
            uk_dense_zero(nz, gradient);
            uk_dense_zero(nz * nz, hessian);
            uk_dense_zero(problem->rows * nz, lagrangian->jacobian);
        }
        double *cost = ctrl ? &path->cost : &path->final_cost;
        if (!problem->cost(problem->context, knot, state, ctrl, cost, gradient, hessian) ||
            !problem->constraints(problem->context, knot, state, ctrl,
                                  path->rows + knot * problem->rows,
                                  model ? lagrangian->jacobian : NULL)) {
            return false;
        }
        if (model && !ctrl) {
            uk_dense_scale(nz, lagrangian->final_share, gradient);
            uk_dense_scale(nz * nz, lagrangian->final_share, hessian);
        }
        add_penalties(lagrangian, problem, knot, path, gradient, hessian);
    }
    path->merit += path->cost + lagrangian->final_share * path->final_cost;
    path->cost += path->final_cost;
    path->unrest = fmax(path->unrest, path->violation);
    return true;
}

void uk_lagrangian_update(uk_lagrangian *lagrangian, const uk_control_problem *problem,
                          const uk_trajectory *path) {
    for (size_t row = 0; row < (problem->steps + 1) * problem->rows; row++) {
        lagrangian->multipliers[row] =
            lagrangian->penalty * shifted_excess(lagrangian, problem, path, row);
    }
}

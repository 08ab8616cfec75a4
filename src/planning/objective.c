#include "src/planning/objective.h"

#include "solvers/ilqr/stoppable.h"
#include "src/planning/residuals.h"

/* Gauss-Newton's J'W r and J'W J. Most entries of W and J are zero. */
static void add_derivatives(uk_planner *planner, const uk_kept_term *term, double *gradient,
                            double *hessian) {
    const size_t nz = uk_control_nz(&planner->problem);
    double *weighted_row = planner->weighted_jacobian;
    for (size_t i = 0; i < term->rows; i++) {
        if (uk_stops_at_row(i, planner->problem.stop)) {
            return; /* The pass that would read them is stopped too. */
        }
        uk_dense_zero(nz, weighted_row);
        for (size_t j = 0; j < term->rows; j++) {
            const double weight = term->spec.weights[i * term->rows + j];
            if (weight != 0) {
                uk_dense_add(nz, weight, planner->jacobian + j * nz, weighted_row);
            }
        }
        const double *row = planner->jacobian + i * nz;
        uk_dense_add(nz, planner->weighted[i], row, gradient);
        for (size_t j = 0; j < nz; j++) {
            if (row[j] != 0) {
                uk_dense_add(nz, row[j], weighted_row, hessian + j * nz);
            }
        }
    }
}

bool uk_planner_cost(void *context, size_t knot, const double *state, const double *ctrl,
                     double *value, double *gradient, double *hessian) {
    uk_planner *planner = context;
    for (size_t t = 0; t < planner->term_count; t++) {
        const uk_kept_term *term = &planner->terms[t];
        if (!term->spec.weights || !uk_term_applies(term, knot)) {
            continue;
        }
        if (gradient) {
            uk_dense_zero(term->rows * uk_control_nz(&planner->problem), planner->jacobian);
        }
        if (!uk_term_residual(planner, term, knot, state, ctrl, planner->residual,
                              gradient ? planner->jacobian : NULL)) {
            return false;
        }
        for (size_t i = 0; i < term->rows; i++) {
            planner->weighted[i] =
                uk_dense_dot(term->rows, term->spec.weights + i * term->rows, planner->residual);
        }
        *value += 0.5 * uk_dense_dot(term->rows, planner->residual, planner->weighted);
        if (gradient) {
            add_derivatives(planner, term, gradient, hessian);
        }
    }
    return true;
}

bool uk_planner_constraints(void *context, size_t knot, const double *state, const double *ctrl,
                            double *values, double *jacobian) {
    uk_planner *planner = context;
    const size_t nz = uk_control_nz(&planner->problem);
    for (size_t t = 0; t < planner->term_count; t++) {
        const uk_kept_term *term = &planner->terms[t];
        if (!term->spec.weights && uk_term_applies(term, knot) &&
            !uk_term_residual(planner, term, knot, state, ctrl, values + term->first_row,
                              jacobian ? jacobian + term->first_row * nz : NULL)) {
            return false;
        }
    }
    return true;
}

#include "solvers/ilqr/riccati.h"

#include <float.h>
#include <math.h>

#include "solvers/ilqr/stoppable.h"

enum { MAX_SETTLING_STEPS = 200000, FIRST_LOOK_AHEAD = 512, SQUARINGS = 32 };
static const double CTRL_DAMPING = 10; /* Of a change across a whole range, against 1 m or rad. */
static const double SETTLED = 1e-11;
/* Rates of the gains' squared size, relative and a step. Gains can look settled by chance wherever
 * their rate dips or turns, so only a steady drift from nearly settled gains is refused early. */
static const double DRIFTING = 1e-9;
static const double STEADY = 0.4; /* Of the last leap's rate. A power of the time gives 0.5. */
static const double NEARLY_SETTLED = 0.05; /* The rate times the steps so far. */

void uk_riccati_layout(uk_riccati *riccati, const uk_control_problem *problem, uk_layout *layout) {
    const size_t steps = problem->steps;
    const size_t ndx = problem->ndx;
    const size_t nz = uk_control_nz(problem);
    UK_TAKE(layout, riccati->jacobians, steps * ndx * nz);
    UK_TAKE(layout, riccati->gradients, (steps + 1) * nz);
    UK_TAKE(layout, riccati->hessians, (steps + 1) * nz * nz);
    UK_TAKE(layout, riccati->feedforward, steps * problem->nu);
    UK_TAKE(layout, riccati->changes, steps * problem->nu);
    UK_TAKE(layout, riccati->gains, steps * problem->nu * ndx);
    UK_TAKE(layout, riccati->value_hessian, ndx * ndx);
    UK_TAKE(layout, riccati->value_gradient, ndx);
    UK_TAKE(layout, riccati->q_hessian, nz * nz);
    UK_TAKE(layout, riccati->q_gradient, nz);
    UK_TAKE(layout, riccati->product, ndx * nz);
    UK_TAKE(layout, riccati->z, nz);
    UK_TAKE(layout, riccati->next, nz);
    UK_TAKE(layout, riccati->value_before, ndx * ndx);
    uk_doubling_layout(&riccati->doubling, ndx, layout);
    uk_box_qp_layout(&riccati->qp, problem->nu, layout);
}

static void load_knot(uk_riccati *riccati, const uk_control_problem *problem, size_t knot,
                      double damping) {
    const size_t nz = uk_control_nz(problem);
    uk_dense_copy(nz * nz, riccati->hessians + knot * nz * nz, riccati->q_hessian);
    uk_dense_copy(nz, riccati->gradients + knot * nz, riccati->q_gradient);
    for (size_t i = 0; i < problem->ndx; i++) {
        riccati->q_hessian[i * nz + i] += damping * problem->state_metric[i];
    }
    for (size_t i = 0; i < problem->nu; i++) {
        const double scale = uk_ctrl_scale(problem, i);
        riccati->q_hessian[(problem->ndx + i) * (nz + 1)] +=
            CTRL_DAMPING * damping / (scale * scale);
    }
}

/* `defect` may be NULL. */
static bool add_cost_to_go(uk_riccati *riccati, const uk_control_problem *problem, size_t knot,
                           const double *defect) {
    const size_t ndx = problem->ndx;
    const size_t nz = uk_control_nz(problem);
    const uk_dense_view jacobian = {riccati->jacobians + knot * ndx * nz, nz};
    uk_dense_zero(ndx * nz, riccati->product);
    if (!uk_add_product_until(ndx, nz, ndx, (uk_dense_view){riccati->value_hessian, ndx}, jacobian,
                              riccati->product, nz, problem->stop) ||
        !uk_add_product_until(nz, nz, ndx, jacobian, (uk_dense_view){riccati->product, nz},
                              riccati->q_hessian, nz, problem->stop)) {
        return false;
    }
    for (size_t i = 0; i < ndx; i++) {
        const double shift =
            defect ? uk_dense_dot(ndx, riccati->value_hessian + i * ndx, defect) : 0;
        uk_dense_add(nz, riccati->value_gradient[i] + shift, jacobian.entries + i * nz,
                     riccati->q_gradient);
    }
    return true;
}

static bool choose_controls(uk_riccati *riccati, const uk_control_problem *problem, size_t knot) {
    const size_t ndx = problem->ndx;
    const size_t nu = problem->nu;
    const size_t nz = ndx + nu;
    const double *control_rows = riccati->q_hessian + ndx * nz;
    uk_box_qp *qp = &riccati->qp;
    for (size_t i = 0; i < nu; i++) {
        uk_dense_copy(nu, control_rows + i * nz + ndx, qp->hessian + i * nu);
        /* A control that costs nothing and does nothing stays as it is. */
        qp->hessian[i * nu + i] += 1e-13 * qp->hessian[i * nu + i] + DBL_MIN;
        const uk_ctrl_change *change = &riccati->changes[knot * nu + i];
        qp->hessian[i * nu + i] += change->hessian;
        qp->gradient[i] = riccati->q_gradient[ndx + i] + change->gradient;
        qp->lower[i] = change->lower;
        qp->upper[i] = change->upper;
    }
    if (!uk_box_qp_solve(qp, problem->stop)) {
        return false;
    }
    uk_dense_copy(nu, qp->x, riccati->feedforward + knot * nu);
    double *gains = riccati->gains + knot * nu * ndx;
    uk_dense_zero(nu * ndx, gains);
    for (size_t j = 0; j < ndx; j++) {
        if (uk_stops_at_row(j, problem->stop)) {
            return false;
        }
        for (size_t f = 0; f < qp->free_count; f++) {
            riccati->z[f] = -control_rows[qp->free[f] * nz + j];
        }
        uk_dense_solve(qp->free_count, qp->factor, riccati->z);
        for (size_t f = 0; f < qp->free_count; f++) {
            gains[qp->free[f] * ndx + j] = riccati->z[f];
        }
    }
    return true;
}

/* V = Qxx + Qxu K and v = qx + Qxu k: the other terms vanish at the box's minimum. */
static bool eliminate_controls(uk_riccati *riccati, const uk_control_problem *problem,
                               size_t knot) {
    const size_t ndx = problem->ndx;
    const size_t nu = problem->nu;
    const size_t nz = ndx + nu;
    double *q = riccati->q_hessian;
    for (size_t i = 0; i < nu; i++) {
        uk_dense_add(ndx, riccati->feedforward[knot * nu + i], q + (ndx + i) * nz,
                     riccati->q_gradient);
    }
    return uk_add_product_until(ndx, ndx, nu, (uk_dense_view){q + ndx * nz, nz},
                                (uk_dense_view){riccati->gains + knot * nu * ndx, ndx}, q, nz,
                                problem->stop);
}

static void keep_cost_to_go(uk_riccati *riccati, const uk_control_problem *problem) {
    const size_t ndx = problem->ndx;
    const size_t nz = uk_control_nz(problem);
    const double *q = riccati->q_hessian;
    for (size_t i = 0; i < ndx; i++) {
        for (size_t j = 0; j < ndx; j++) {
            riccati->value_hessian[i * ndx + j] = 0.5 * (q[i * nz + j] + q[j * nz + i]);
        }
    }
    uk_dense_copy(ndx, riccati->q_gradient, riccati->value_gradient);
}

static bool step_back(uk_riccati *riccati, const uk_control_problem *problem, size_t knot,
                      const double *defect, double damping) {
    load_knot(riccati, problem, knot, damping);
    if (!add_cost_to_go(riccati, problem, knot, defect) ||
        !choose_controls(riccati, problem, knot) || !eliminate_controls(riccati, problem, knot)) {
        return false;
    }
    keep_cost_to_go(riccati, problem);
    return true;
}

/* Follows the whole step through the linear dynamics. */
static void predict_change(uk_riccati *riccati, const uk_control_problem *problem,
                           const double *defects) {
    const size_t ndx = problem->ndx;
    const size_t nu = problem->nu;
    const size_t nz = ndx + nu;
    double *z = riccati->z;
    riccati->slope = riccati->curvature = 0;
    uk_dense_zero(ndx, z);
    for (size_t knot = 0; knot <= problem->steps; knot++) {
        const bool is_last = knot == problem->steps;
        for (size_t i = 0; i < nu; i++) {
            const size_t row = knot * nu + i;
            z[ndx + i] = is_last ? 0
                                 : riccati->feedforward[row] +
                                       uk_dense_dot(ndx, riccati->gains + row * ndx, z);
        }
        for (size_t i = 0; i < nu && !is_last; i++) {
            riccati->changes[knot * nu + i].predicted = z[ndx + i];
        }
        riccati->slope += uk_dense_dot(nz, riccati->gradients + knot * nz, z);
        for (size_t i = 0; i < nz; i++) {
            riccati->curvature +=
                z[i] * uk_dense_dot(nz, riccati->hessians + (knot * nz + i) * nz, z);
        }
        for (size_t i = 0; i < ndx && !is_last; i++) {
            const size_t row = knot * ndx + i;
            riccati->next[i] = defects[row] + uk_dense_dot(nz, riccati->jacobians + row * nz, z);
        }
        uk_dense_copy(ndx, riccati->next, z);
    }
}

bool uk_riccati_pass(uk_riccati *riccati, const uk_control_problem *problem, const double *defects,
                     double damping) {
    load_knot(riccati, problem, problem->steps, damping);
    keep_cost_to_go(riccati, problem);
    for (size_t knot = problem->steps; knot-- > 0;) {
        if (uk_should_stop(problem->stop) ||
            !step_back(riccati, problem, knot, defects + knot * problem->ndx, damping)) {
            return false;
        }
    }
    predict_change(riccati, problem, defects);
    return isfinite(riccati->slope) && isfinite(riccati->curvature);
}

/* A + B gains, at the first knot. A stop leaves it half done. */
static void close_loop(const uk_riccati *riccati, const uk_control_problem *problem, double *loop) {
    const size_t ndx = problem->ndx;
    for (size_t i = 0; i < ndx && !uk_stops_at_row(i, problem->stop); i++) {
        const double *row = riccati->jacobians + i * uk_control_nz(problem);
        uk_dense_copy(ndx, row, loop + i * ndx);
        for (size_t j = 0; j < problem->nu; j++) {
            uk_dense_add(ndx, row[ndx + j], riccati->gains + j * ndx, loop + i * ndx);
        }
    }
}

/* Repeats the first knot once. Returns the squared size of its gains, or NaN. */
static double repeat_knot(uk_riccati *riccati, const uk_control_problem *problem) {
    return !uk_should_stop(problem->stop) && step_back(riccati, problem, 0, NULL, 0)
               ? uk_dense_dot(problem->nu * problem->ndx, riccati->gains, riccati->gains)
               : NAN;
}

/* From the step that led on from `value_before`. */
static void load_doubling(uk_riccati *riccati, const uk_control_problem *problem) {
    const size_t ndx = problem->ndx;
    const size_t nu = problem->nu;
    const double *b = riccati->jacobians + ndx;
    uk_doubling *doubling = &riccati->doubling;
    close_loop(riccati, problem, doubling->a);
    uk_dense_copy(ndx * ndx, riccati->value_hessian, doubling->h);
    uk_dense_add(ndx * ndx, -1, riccati->value_before, doubling->h);
    /* With no limits, every control is free. */
    for (size_t i = 0; i < ndx && !uk_stops_at_row(i, problem->stop); i++) {
        uk_dense_copy(nu, b + i * (ndx + nu), riccati->z);
        uk_dense_solve(nu, riccati->qp.factor, riccati->z);
        for (size_t j = 0; j < ndx; j++) {
            doubling->g[i * ndx + j] = uk_dense_dot(nu, b + j * (ndx + nu), riccati->z);
        }
    }
}

/* Whether the gains' size runs one way for that many more steps, too fast and never much slower.
 * So it drifts, once all else has settled, as the cost of a motion out of reach grows without
 * bound. If so, that last cost to go is left. */
static bool keeps_drifting(uk_riccati *riccati, const uk_control_problem *problem, int steps) {
    const size_t count = problem->ndx * problem->ndx;
    uk_dense_copy(count, riccati->value_hessian, riccati->value_before);
    bool drifts = !isnan(repeat_knot(riccati, problem));
    if (drifts) {
        load_doubling(riccati, problem);
    }
    double last_size = repeat_knot(riccati, problem);
    double last_rate = 0;
    for (int leap = 1; drifts && leap < steps; leap *= 2) {
        drifts = uk_doubling_double(&riccati->doubling, problem->stop);
        uk_dense_copy(count, riccati->value_before, riccati->value_hessian);
        uk_dense_add(count, 1, riccati->doubling.h, riccati->value_hessian);
        const double size = repeat_knot(riccati, problem);
        const double rate = (size - last_size) / size / leap;
        drifts =
            drifts && fabs(rate) > DRIFTING && rate * last_rate >= STEADY * last_rate * last_rate;
        last_size = size;
        last_rate = rate;
    }
    if (!drifts) {
        uk_dense_copy(count, riccati->value_before, riccati->value_hessian);
    }
    return drifts;
}

bool uk_riccati_settle(uk_riccati *riccati, const uk_control_problem *problem) {
    for (size_t i = 0; i < problem->nu; i++) {
        riccati->changes[i] = (uk_ctrl_change){.lower = -INFINITY, .upper = INFINITY};
    }
    load_knot(riccati, problem, 0, 0);
    keep_cost_to_go(riccati, problem);
    double last_size = NAN;
    double last_change = NAN;
    size_t calm_steps = 0; /* A cost can take ndx steps to reach the controls. */
    int next_look = FIRST_LOOK_AHEAD;
    for (int i = 0; i < MAX_SETTLING_STEPS && calm_steps <= problem->ndx; i++) {
        if (i == next_look) {
            next_look += i / 2;
            if (i * last_change < NEARLY_SETTLED * last_size &&
                keeps_drifting(riccati, problem, MAX_SETTLING_STEPS - i)) {
                return false;
            }
        }
        const double size = repeat_knot(riccati, problem);
        if (isnan(size)) {
            return false;
        }
        last_change = fabs(size - last_size);
        calm_steps = last_change <= SETTLED * size ? calm_steps + 1 : 0;
        last_size = size;
    }
    return calm_steps > problem->ndx;
}

/* Gelfand's formula: the limit of log |M^n| / n, by squaring. */
double uk_riccati_growth(uk_riccati *riccati, const uk_control_problem *problem) {
    const size_t ndx = problem->ndx;
    double *power = riccati->value_hessian;
    double *transposed = riccati->q_hessian;
    double *copy = riccati->product;
    close_loop(riccati, problem, power);
    double growth = 0;
    for (int squaring = 0; squaring < SQUARINGS && !uk_should_stop(problem->stop); squaring++) {
        const double norm = sqrt(uk_dense_dot(ndx * ndx, power, power));
        if (norm == 0) {
            return -INFINITY;
        }
        growth += ldexp(log(norm), -squaring);
        for (size_t i = 0; i < ndx * ndx; i++) {
            copy[i] = transposed[i % ndx * ndx + i / ndx] = power[i] / norm;
        }
        uk_dense_zero(ndx * ndx, power);
        (void)uk_add_product_until(ndx, ndx, ndx, (uk_dense_view){transposed, ndx},
                                   (uk_dense_view){copy, ndx}, power, ndx, problem->stop);
    }
    return growth;
}

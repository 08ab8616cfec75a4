#include "solvers/ilqr/box_qp.h"

#include "solvers/ilqr/stoppable.h"

enum { MAX_ITERATIONS = 50, MAX_HALVINGS = 30 };

void uk_box_qp_layout(uk_box_qp *qp, size_t n, uk_layout *layout) {
    qp->n = n;
    UK_TAKE(layout, qp->hessian, n * n);
    UK_TAKE(layout, qp->factor, n * n);
    UK_TAKE(layout, qp->free, n);
    double **vectors[] = {&qp->gradient, &qp->lower,  &qp->upper, &qp->x,
                          &qp->slope,    &qp->newton, &qp->trial};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        UK_TAKE(layout, *vectors[i], n);
    }
}

static double value_at(const uk_box_qp *qp, const double *x) {
    double value = 0;
    for (size_t i = 0; i < qp->n; i++) {
        value += x[i] * (qp->gradient[i] + 0.5 * uk_dense_dot(qp->n, qp->hessian + i * qp->n, x));
    }
    return value;
}

/* True if the free entries are those of the last call. */
static bool find_free_entries(uk_box_qp *qp) {
    size_t count = 0;
    bool same = true;
    for (size_t i = 0; i < qp->n; i++) {
        const double slope = qp->gradient[i] + uk_dense_dot(qp->n, qp->hessian + i * qp->n, qp->x);
        const bool held = (qp->x[i] <= qp->lower[i] && slope > 0) ||
                          (qp->x[i] >= qp->upper[i] && slope < 0) || qp->lower[i] == qp->upper[i];
        if (!held) {
            same = same && qp->free[count] == i;
            qp->slope[count] = slope;
            qp->free[count++] = i;
        }
    }
    same = same && count == qp->free_count;
    qp->free_count = count;
    return same;
}

static bool find_newton_step(uk_box_qp *qp, uk_stop stop) {
    const size_t count = qp->free_count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            qp->factor[i * count + j] = qp->hessian[qp->free[i] * qp->n + qp->free[j]];
        }
        qp->newton[i] = -qp->slope[i];
    }
    if (!uk_cholesky_until(count, qp->factor, stop)) {
        return false;
    }
    uk_dense_solve(count, qp->factor, qp->newton);
    return true;
}

/* True if no bound cut the step. */
static bool project_step(uk_box_qp *qp, double length) {
    bool whole = true;
    uk_dense_copy(qp->n, qp->x, qp->trial);
    for (size_t f = 0; f < qp->free_count; f++) {
        const size_t i = qp->free[f];
        const double wanted = qp->x[i] + length * qp->newton[f];
        qp->trial[i] = uk_dense_clamp(wanted, qp->lower[i], qp->upper[i]);
        whole = whole && qp->trial[i] == wanted;
    }
    return whole;
}

static bool backtrack(uk_box_qp *qp) {
    const double value = value_at(qp, qp->x);
    double length = 1;
    for (int i = 0; i < MAX_HALVINGS; i++) {
        (void)project_step(qp, length);
        if (value_at(qp, qp->trial) < value) {
            return true;
        }
        length /= 2;
    }
    return false;
}

bool uk_box_qp_solve(uk_box_qp *qp, uk_stop stop) {
    for (size_t i = 0; i < qp->n; i++) {
        qp->x[i] = uk_dense_clamp(0, qp->lower[i], qp->upper[i]);
    }
    bool at_face_minimum = false;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        if (find_free_entries(qp) && at_face_minimum) {
            break;
        }
        if (uk_should_stop(stop) || !find_newton_step(qp, stop)) {
            return false;
        }
        at_face_minimum = project_step(qp, 1);
        if (!at_face_minimum && !backtrack(qp)) {
            break;
        }
        uk_dense_copy(qp->n, qp->trial, qp->x);
    }
    return true;
}

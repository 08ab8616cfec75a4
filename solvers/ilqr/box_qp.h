/* Minimises x'Hx/2 + g'x over lower <= x <= upper, by projected Newton steps. */
#ifndef UK_SOLVERS_ILQR_BOX_QP_H
#define UK_SOLVERS_ILQR_BOX_QP_H

#include "solvers/array.h"
#include "solvers/stop.h"

typedef struct uk_box_qp {
    size_t n;
    double *hessian, *gradient, *lower, *upper; /* The caller fills these. */
    double *x;
    size_t free_count; /* Entries of x that no bound holds. */
    size_t *free;
    double *factor; /* Cholesky's, of H on those entries. */
    double *slope, *newton, *trial;
} uk_box_qp;

void uk_box_qp_layout(uk_box_qp *qp, size_t n, uk_layout *layout);
/* False unless H is positive definite on the free entries, or once it is stopped. */
bool uk_box_qp_solve(uk_box_qp *qp, uk_stop stop);

#endif

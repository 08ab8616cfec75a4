/* Dense algebra of cubic cost that asks a stop as it goes, which BLAS and LAPACK cannot. Each gives
 * false once it is stopped, and leaves its output half done. */
#ifndef UK_SOLVERS_ILQR_STOPPABLE_H
#define UK_SOLVERS_ILQR_STOPPABLE_H

#include "solvers/dense.h"
#include "solvers/stop.h"

/* For a loop over rows, which a small problem gets through without a question. */
static inline bool uk_stops_at_row(size_t row, uk_stop stop) {
    const size_t period = 64;
    return row % period == period - 1 && uk_should_stop(stop);
}

/* As uk_dense_add_product, to the bit. */
bool uk_add_product_until(size_t m, size_t n, size_t depth, uk_dense_view a, uk_dense_view b,
                          double *c, size_t c_stride, uk_stop stop);
/* As uk_dense_cholesky, for a matrix with both of its triangles. */
bool uk_cholesky_until(size_t n, double *matrix, uk_stop stop);
/* In place and by columns, in the form that LAPACK's dgetrs takes. False if it is singular. */
bool uk_lu_until(size_t n, double *matrix, int *pivots, uk_stop stop);

#endif

#include "solvers/ilqr/doubling.h"

#include <lapacke.h>

#include "solvers/ilqr/stoppable.h"

void uk_doubling_layout(uk_doubling *doubling, size_t size, uk_layout *layout) {
    doubling->size = size;
    UK_TAKE(layout, doubling->a, size * size);
    UK_TAKE(layout, doubling->g, size * size);
    UK_TAKE(layout, doubling->h, size * size);
    UK_TAKE(layout, doubling->a_transposed, size * size);
    UK_TAKE(layout, doubling->factors, size * size);
    UK_TAKE(layout, doubling->solved, size * size);
    UK_TAKE(layout, doubling->product, size * size);
    UK_TAKE(layout, doubling->pivots, size);
}

static void transpose(size_t n, const double *from, double *to) {
    for (size_t i = 0; i < n * n; i++) {
        to[i % n * n + i / n] = from[i];
    }
}

/* sum += a'b */
static bool add_product(size_t n, const double *a, const double *b, double *sum, uk_stop stop) {
    return uk_add_product_until(n, n, n, (uk_dense_view){a, n}, (uk_dense_view){b, n}, sum, n,
                                stop);
}

static bool multiply(size_t n, const double *a, const double *b, double *product, uk_stop stop) {
    uk_dense_zero(n * n, product);
    return add_product(n, a, b, product, stop);
}

/* solved = W m, from the transpose of m. A column at a time, which OpenBLAS does not thread. */
static bool solve(uk_doubling *doubling, const double *transposed, uk_stop stop) {
    const size_t n = doubling->size;
    uk_dense_copy(n * n, transposed, doubling->product);
    for (size_t i = 0; i < n; i++) {
        if (uk_should_stop(stop)) {
            return false;
        }
        (void)LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', (int)n, 1, doubling->factors, (int)n,
                                  doubling->pivots, doubling->product + i * n, (int)n);
    }
    transpose(n, doubling->product, doubling->solved);
    return true;
}

bool uk_doubling_double(uk_doubling *doubling, uk_stop stop) {
    const size_t n = doubling->size;
    transpose(n, doubling->a, doubling->a_transposed);
    if (!multiply(n, doubling->h, doubling->g, doubling->factors, stop)) { /* G H, by columns. */
        return false;
    }
    for (size_t i = 0; i < n; i++) {
        doubling->factors[i * (n + 1)] += 1;
    }
    return uk_lu_until(n, doubling->factors, doubling->pivots, stop) &&
           solve(doubling, doubling->g, stop) &&
           multiply(n, doubling->solved, doubling->a_transposed, doubling->product, stop) &&
           add_product(n, doubling->a_transposed, doubling->product, doubling->g, stop) &&
           solve(doubling, doubling->a_transposed, stop) &&
           multiply(n, doubling->h, doubling->solved, doubling->product, stop) &&
           add_product(n, doubling->a, doubling->product, doubling->h, stop) &&
           multiply(n, doubling->a_transposed, doubling->solved, doubling->a, stop);
}

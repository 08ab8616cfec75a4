#include "solvers/ilqr/stoppable.h"

#include <math.h>

enum { BAND = 56 };            /* Rows: one tile of uk_dense_add_product. */
enum { MOST_UNSTOPPED = 512 }; /* Rows that LAPACK factors in some milliseconds. */

bool uk_add_product_until(size_t m, size_t n, size_t depth, uk_dense_view a, uk_dense_view b,
                          double *c, size_t c_stride, uk_stop stop) {
    for (size_t i = 0; i < m; i += BAND) {
        if (i > 0 && uk_should_stop(stop)) {
            return false;
        }
        uk_dense_add_product(m - i < BAND ? m - i : BAND, n, depth,
                             (uk_dense_view){a.entries + i, a.stride}, b, c + i * c_stride,
                             c_stride);
    }
    return true;
}

/* Eliminates in the upper triangle, where zeros cost nothing, and leaves the factor in the lower.
 */
bool uk_cholesky_until(size_t n, double *matrix, uk_stop stop) {
    if (n <= MOST_UNSTOPPED) {
        return uk_dense_cholesky(n, matrix);
    }
    for (size_t k = 0; k < n; k++) {
        const double *row = matrix + k * n;
        if (!(row[k] > 0) || uk_should_stop(stop)) {
            return false;
        }
        const double root = sqrt(row[k]);
        for (size_t i = k + 1; i < n; i++) {
            if (row[i] != 0) {
                uk_dense_add(n - i, -row[i] / row[k], row + i, matrix + i * n + i);
            }
            matrix[i * n + k] = row[i] / root;
        }
        matrix[k * n + k] = root;
    }
    return true;
}

static void swap_rows(size_t n, double *matrix, size_t a, size_t b) {
    for (double *column = matrix; column < matrix + n * n; column += n) {
        const double held = column[a];
        column[a] = column[b];
        column[b] = held;
    }
}

bool uk_lu_until(size_t n, double *matrix, int *pivots, uk_stop stop) {
    for (size_t k = 0; k < n; k++) {
        double *column = matrix + k * n;
        size_t pivot = k;
        for (size_t i = k + 1; i < n; i++) {
            pivot = fabs(column[i]) > fabs(column[pivot]) ? i : pivot;
        }
        if (column[pivot] == 0 || uk_should_stop(stop)) {
            return false;
        }
        pivots[k] = (int)pivot + 1;
        swap_rows(n, matrix, k, pivot);
        uk_dense_scale(n - k - 1, 1 / column[k], column + k + 1);
        for (size_t j = k + 1; j < n; j++) {
            uk_dense_add(n - k - 1, -matrix[j * n + k], column + k + 1, matrix + j * n + k + 1);
        }
    }
    return true;
}

#include "solvers/sieve.h"

#include <math.h>

#include "solvers/block.h"
#include "solvers/dense.h"

void uk_sieve_layout(uk_sieve *sieve, int most_rows, int most_columns, uk_layout *layout) {
    const size_t rows = (size_t)most_rows;
    UK_TAKE(layout, sieve->rows, rows * (size_t)most_columns);
    UK_TAKE(layout, sieve->is_kept, rows);
    UK_TAKE(layout, sieve->remainders, rows);
    UK_TAKE(layout, sieve->shares, rows * rows);
    UK_TAKE(layout, sieve->gram, rows * rows);
}

/* It asks only now and then, so that a small sieve never does. */
static bool is_stopped(uk_sieve *sieve, int rounds) {
    enum { ROUNDS_PER_QUESTION = 32 };
    sieve->was_stopped = sieve->was_stopped ||
                         ((rounds + 1) % ROUNDS_PER_QUESTION == 0 && uk_should_stop(sieve->stop));
    return sieve->was_stopped;
}

static double *row_of(const uk_sieve *sieve, int i) {
    return sieve->rows + (size_t)i * (size_t)sieve->width;
}

static double *shares_of(const uk_sieve *sieve, int direction) {
    return sieve->shares + (size_t)direction * (size_t)sieve->count;
}

/* -1 when none is left. */
static int choose(uk_sieve *sieve, double threshold, double fussiness) {
    double largest = 0;
    for (int i = 0; i < sieve->count; i++) {
        largest = uk_max(sieve->remainders[i], largest);
    }
    sieve->largest_dropped = sqrt(largest);
    const double least = uk_max(threshold * threshold, fussiness * fussiness * largest);
    for (int i = 0; i < sieve->count; i++) {
        if (sieve->remainders[i] > least) {
            return i;
        }
    }
    return -1;
}

static void keep(uk_sieve *sieve, int pivot) {
    const size_t width = (size_t)sieve->width;
    const double *direction = row_of(sieve, pivot);
    const double inverse = 1 / sieve->remainders[pivot];
    double *shares = shares_of(sieve, sieve->rank++);
    sieve->is_kept[pivot] = true;
    sieve->remainders[pivot] = 0;
    for (int i = 0; i < sieve->count; i++) {
        double *row = row_of(sieve, i);
        shares[i] = sieve->remainders[i] > 0 ? inverse * uk_dense_dot(width, row, direction) : 0;
        if (shares[i] != 0) {
            uk_dense_add(width, -shares[i], direction, row);
            sieve->remainders[i] = uk_dense_dot(width, row, row);
        }
    }
    shares[pivot] = 1;
}

UK_KERNEL void uk_sieve_run(uk_sieve *sieve, double threshold, double fussiness) {
    sieve->rank = 0;
    for (int i = 0; i < sieve->count; i++) {
        sieve->is_kept[i] = false;
        sieve->remainders[i] =
            uk_dense_dot((size_t)sieve->width, row_of(sieve, i), row_of(sieve, i));
    }
    for (int pivot = choose(sieve, threshold, fussiness);
         pivot >= 0 && !is_stopped(sieve, sieve->rank);
         pivot = choose(sieve, threshold, fussiness)) {
        keep(sieve, pivot);
    }
}

/* With S the shares, the gram becomes the Cholesky factor of S S', row by row. */
UK_KERNEL bool uk_sieve_factor(uk_sieve *sieve) {
    const size_t rank = (size_t)sieve->rank;
    for (size_t a = 0; a < rank; a++) {
        double *row = sieve->gram + a * rank;
        for (size_t b = 0; b <= a; b++) {
            const double *earlier = sieve->gram + b * rank;
            const double rest = uk_dense_dot((size_t)sieve->count, shares_of(sieve, (int)a),
                                             shares_of(sieve, (int)b)) -
                                uk_dense_dot(b, row, earlier);
            row[b] = b < a ? rest / earlier[b] : sqrt(rest);
        }
        if (!(row[a] > 0 && isfinite(row[a])) || is_stopped(sieve, (int)a)) {
            return false;
        }
    }
    return true;
}

/* The weights become  S' (S S')^-1 S weights. */
void uk_sieve_spread(uk_sieve *sieve, double *weights) {
    const size_t count = (size_t)sieve->count;
    double *sums = sieve->remainders;
    for (int a = 0; a < sieve->rank; a++) {
        sums[a] = uk_dense_dot(count, shares_of(sieve, a), weights);
    }
    uk_dense_solve((size_t)sieve->rank, sieve->gram, sums);
    memset(weights, 0, count * sizeof *weights);
    for (int a = 0; a < sieve->rank; a++) {
        uk_dense_add(count, sums[a], shares_of(sieve, a), weights);
    }
}

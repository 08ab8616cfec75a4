/* Order statistics, for estimates that outliers must not move. */
#ifndef UK_IDENTIFY_QUANTILE_H
#define UK_IDENTIFY_QUANTILE_H

#include <stdlib.h>

static inline int uk_compare_numbers(const void *a, const void *b) {
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorts the values. `share` is under 1; no values give 0. */
static inline double uk_quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, uk_compare_numbers);
    return count > 0 ? values[(size_t)(share * (double)count)] : 0;
}

#endif

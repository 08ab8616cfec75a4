/* Makes unit axes and quaternions of a user's numbers, however large or small. */
#ifndef UK_MODEL_UNIT_H
#define UK_MODEL_UNIT_H

#include <math.h>

static inline double uk_largest_magnitude(const double *values, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    return largest;
}

static inline double uk_sum_of_squares(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += values[i] * values[i];
    }
    return sum;
}

/* The values must be finite and not all zero. A second call changes no bit. */
static inline void uk_make_unit(double *values, int count) {
    const double rounding = 1e-14;
    if (fabs(uk_sum_of_squares(values, count) - 1) <= rounding) {
        return;
    }
    /* Scale first, so that the squares neither overflow nor vanish. */
    const double largest = uk_largest_magnitude(values, count);
    for (int i = 0; i < count; i++) {
        values[i] /= largest;
    }
    const double norm = sqrt(uk_sum_of_squares(values, count));
    for (int i = 0; i < count; i++) {
        values[i] /= norm;
    }
}

#endif

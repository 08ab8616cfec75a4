/* The sRGB transfer function, on channels from 0 to 1. */
#ifndef UK_MATH_COLOUR_H
#define UK_MATH_COLOUR_H

#include <math.h>

static inline double uk_srgb_from_linear(double value) {
    return value <= 0.0031308 ? 12.92 * value : fmin(1, 1.055 * pow(value, 1 / 2.4) - 0.055);
}

static inline double uk_linear_from_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : fmin(1, pow((value + 0.055) / 1.055, 2.4));
}

#endif

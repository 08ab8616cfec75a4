/* Leaps along the Riccati recursion, twice as far each time.
 *
 * At some cost to go V, let A be the closed loop, G = B Quu^-1 B', and H the change of V in one
 * step. The change D of V then follows  D <- H + A'D (I + G D)^-1 A,  from 0. Two such steps are
 * one step of the same form, with W = (I + G H)^-1:
 *   A <- A W A,   G <- G + A W G A',   H <- H + A'H W A */
#ifndef UK_SOLVERS_ILQR_DOUBLING_H
#define UK_SOLVERS_ILQR_DOUBLING_H

#include <stddef.h>

#include "solvers/array.h"
#include "solvers/stop.h"

typedef struct uk_doubling {
    size_t size;
    double *a, *g, *h; /* size x size, as are the others. */
    double *a_transposed, *factors, *solved, *product;
    int *pivots;
} uk_doubling;

void uk_doubling_layout(uk_doubling *doubling, size_t size, uk_layout *layout);

/* False if it is stopped, or W does not exist. */
bool uk_doubling_double(uk_doubling *doubling, uk_stop stop);

#endif

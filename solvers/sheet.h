/* The rows of a sweep. Each has one or two halves, side by side. Two share the loads of
 * their weights and fill each other's waits, so they take little longer than one. */
#ifndef UK_SOLVERS_SHEET_H
#define UK_SOLVERS_SHEET_H

#include <stdint.h>

#include "solvers/tape.h"
#include "solvers/wide.h"

typedef struct uk_sheet uk_sheet;
enum { UK_SHEET_STRIDE = 2 * UK_WIDTH }; /* Numbers from one row to the next. */

/* For the next of `count` columns. */
static inline uk_sheet uk_sheet_of(void *values, int count) {
    return (uk_sheet){values, count > UK_WIDTH ? 2 : 1};
}

/* Loops over the halves stay in registers only if their count is a constant. */
#define UK_WITH_CONSTANT_HALVES(function, sheet, ...)                                              \
    ((sheet).halves == 2 ? function((uk_sheet){(sheet).values, 2}, __VA_ARGS__)                    \
                         : function((uk_sheet){(sheet).values, 1}, __VA_ARGS__))

/* Makes what follows load anew through a pointer, since no registers are left to keep it. */
#ifdef __AVX512DQ__
#define UK_RELOAD(pointer) ((void)0)
#else
#define UK_RELOAD(pointer)                                                                         \
    __asm__("" : "+r"(pointer)) /* NOLINT(portability-no-assembler): empty. */
#endif

/* Its rows from `first` on. */
static inline uk_sheet uk_sheet_from(uk_sheet s, ptrdiff_t first) {
    return (uk_sheet){(double *)s.values + first * UK_SHEET_STRIDE, s.halves};
}

/* A node's rows, of a sheet that has six for each. */
static inline uk_sheet uk_sheet_of_node(uk_sheet s, int node) {
    return uk_sheet_from(s, (ptrdiff_t)6 * node);
}

typedef struct uk_sheet_row {
    uk_wide half[2];
} uk_sheet_row;

static inline uk_sheet_row uk_sheet_load(uk_sheet s, uk_row row) {
    const uk_wide *at = (const uk_wide *)s.values + (ptrdiff_t)row * 2;
    return (uk_sheet_row){{at[0], s.halves == 2 ? at[1] : (uk_wide){0}}};
}

static inline void uk_sheet_store(uk_sheet s, uk_row row, uk_sheet_row a) {
    uk_wide *at = (uk_wide *)s.values + (ptrdiff_t)row * 2;
    at[0] = a.half[0];
    if (s.halves == 2) {
        at[1] = a.half[1];
    }
}

/* a + scale b */
static inline uk_sheet_row uk_sheet_add(uk_sheet_row a, double scale, uk_sheet_row b) {
    return (uk_sheet_row){{a.half[0] + scale * b.half[0], a.half[1] + scale * b.half[1]}};
}

static inline uk_sheet_row uk_sheet_subtract(uk_sheet_row a, double scale, uk_sheet_row b) {
    return (uk_sheet_row){{a.half[0] - scale * b.half[0], a.half[1] - scale * b.half[1]}};
}

static inline void uk_sheet_accumulate(uk_sheet s, uk_row row, double scale, uk_sheet_row a) {
    uk_sheet_store(s, row, uk_sheet_add(uk_sheet_load(s, row), scale, a));
}

static inline uk_sheet_row uk_sheet_scale(double scale, uk_sheet_row a) {
    return (uk_sheet_row){{scale * a.half[0], scale * a.half[1]}};
}

typedef struct uk_sheet_six {
    uk_sheet_row v[6];
} uk_sheet_six;

static inline void uk_sheet_load6(uk_sheet s, const uk_row6 *rows, uk_sheet_six *six) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        six->v[r] = uk_sheet_load(s, rows->v[r]);
    }
}

static inline void uk_sheet_add6(uk_sheet s, uk_row6 rows, uk_sheet_six *sum) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum->v[r] = uk_sheet_add(sum->v[r], 1, uk_sheet_load(s, rows.v[r]));
    }
}

/* The same two for the sheet's first six rows. */
static inline void uk_sheet_load_head(uk_sheet s, uk_sheet_six *six) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        six->v[r] = uk_sheet_load(s, r);
    }
}

static inline void uk_sheet_add_head(uk_sheet s, uk_sheet_six *sum) {
    uk_sheet_add6(s, uk_rows_from(0), sum);
}

static inline void uk_sheet_store6(uk_sheet s, uk_row first, const uk_sheet_six *six) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        uk_sheet_store(uk_sheet_from(s, first), r, six->v[r]);
    }
}

static inline void uk_sheet_accumulate6(uk_sheet s, uk_row6 rows, const uk_sheet_six *six) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        uk_sheet_accumulate(s, rows.v[r], 1, six->v[r]);
    }
}

/* Moves a node's six to its parent's rows, if it has one. `waiting` has a bit for each node whose
 * rows hold a sum. */
static inline void uk_sheet_hand_up(uk_sheet s, int parent, uint64_t *waiting, uk_sheet_six *six) {
    if (parent >= 0) {
        if (*waiting >> (unsigned)parent & 1U) {
            uk_sheet_add_head(uk_sheet_of_node(s, parent), six);
        }
        uk_sheet_store6(s, 6 * parent, six);
        *waiting |= 1ULL << (unsigned)parent;
    }
    *six = (uk_sheet_six){0};
}

/* sum += sign direction row */
static inline void uk_sheet_extend(uk_sheet_six *sum, const double sign, const uk_vec6 *direction,
                                   uk_sheet_row row) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum->v[r] = uk_sheet_add(sum->v[r], direction->v[r], uk_sheet_scale(sign, row));
    }
}

/* sum + sign weights . six */
static inline uk_sheet_row uk_sheet_weigh(uk_sheet_row sum, const double sign,
                                          const uk_vec6 *weights, const uk_sheet_six *six) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        uk_wide odd = weights->v[1] * six->v[1].half[half];
        odd = odd + weights->v[3] * six->v[3].half[half] + weights->v[5] * six->v[5].half[half];
#pragma GCC unroll 3
        for (int r = 0; r < 6; r += 2) {
            sum.half[half] += weights->v[r] * (sign * six->v[r].half[half]);
        }
        sum.half[half] += sign * odd;
        UK_RELOAD(weights);
    }
    return sum;
}

/* The same in one chain of sums, which is quicker where nothing waits for it. */
static inline uk_sheet_row uk_sheet_weigh_in_turn(uk_sheet_row sum, const uk_vec6 *weights,
                                                  const uk_sheet_six *six) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum = uk_sheet_add(sum, weights->v[r], six->v[r]);
    }
    return sum;
}

static inline void uk_sheet_accumulate_weighed(uk_sheet s, uk_row row, const uk_vec6 *weights,
                                               const uk_sheet_six *six) {
    uk_sheet_store(s, row, uk_sheet_weigh_in_turn(uk_sheet_load(s, row), weights, six));
}

#endif

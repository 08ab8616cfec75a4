/* A 6x6 block in nine registers, each a square of two rows and two columns. */
#ifndef UK_SOLVERS_SQUARES_H
#define UK_SOLVERS_SQUARES_H

#include <stddef.h>

#include "solvers/lanes.h"

typedef struct uk_squares {
    uk_lanes at[3][3];
} uk_squares;

static inline uk_lanes uk_square_of(const uk_mat6 *block, size_t row, size_t column) {
    return uk_lanes_load_halves(&block->row[2 * row].v[2 * column],
                                &block->row[2 * row + 1].v[2 * column]);
}

static inline uk_squares uk_squares_of(const uk_mat6 *block) {
    uk_squares squares;
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        squares.at[k / 3][k % 3] = uk_square_of(block, k / 3, k % 3);
    }
    return squares;
}

static inline void uk_squares_add_block(uk_squares *sum, const uk_mat6 *block) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        sum->at[k / 3][k % 3] += uk_square_of(block, k / 3, k % 3);
    }
}

static inline void uk_squares_add(uk_squares *sum, const uk_squares *other) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        sum->at[k / 3][k % 3] += other->at[k / 3][k % 3];
    }
}

/* Square by square, which lets `from` stay in registers. */
static inline void uk_squares_store(const uk_squares *from, uk_squares *to) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        to->at[k / 3][k % 3] = from->at[k / 3][k % 3];
    }
}

#endif

/* Numbers side by side in vector registers, for the kernels that compilers leave scalar. Without
 * AVX the compiler splits each operation in two. */
#ifndef UK_SOLVERS_LANES_H
#define UK_SOLVERS_LANES_H

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "solvers/block.h"

enum { UK_LANES = 4 };
typedef double uk_lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef double uk_pair __attribute__((vector_size(16), aligned(8), may_alias));

typedef long long uk_lane_mask __attribute__((vector_size(32)));

/* Picks entries by their places in `a` followed by `b`. GCC has the builtin from release 12 on. */
#if __has_builtin(__builtin_shufflevector)
#define UK_PICK2 __builtin_shufflevector
#define UK_PICK4 __builtin_shufflevector
#else
#define UK_ENTRY(a, b, i)                                                                          \
    ((i) < sizeof(a) / sizeof(double) ? (a) : (b))[(i) % (sizeof(a) / sizeof(double))]
#define UK_PICK2(a, b, i, j) ((uk_pair){UK_ENTRY(a, b, i), UK_ENTRY(a, b, j)})
#define UK_PICK4(a, b, i, j, k, l)                                                                 \
    ((uk_lanes){UK_ENTRY(a, b, i), UK_ENTRY(a, b, j), UK_ENTRY(a, b, k), UK_ENTRY(a, b, l)})
#endif

static inline uk_lanes uk_lanes_all(double value) {
    return value - (uk_lanes){0};
}

/* Here and in the next two, GCC would turn a plain shuffle into instructions that are slow on AMD's
 * processors. */
static inline uk_pair uk_lanes_half(uk_lanes a, const int half) {
    const union {
        uk_lanes whole;
        uk_pair halves[2];
    } both = {a};
    return both.halves[half];
}

static inline uk_lanes uk_lanes_swap_halves(uk_lanes a) {
#ifdef __AVX2__
    return _mm256_permute2f128_pd(a, a, 1);
#else
    return UK_PICK4(a, a, 2, 3, 0, 1);
#endif
}

static inline uk_lanes uk_lanes_load_halves(const double *low, const double *high) {
#ifdef __AVX2__
    return _mm256_loadu2_m128d(high, low);
#else
    return UK_PICK4(*(const uk_pair *)low, *(const uk_pair *)high, 0, 1, 2, 3);
#endif
}

/* `mask` is the outcome of comparing lanes. */
static inline uk_lanes uk_lanes_choose(uk_lane_mask mask, uk_lanes yes, uk_lanes no) {
    return (uk_lanes)((mask & (uk_lane_mask)yes) | (~mask & (uk_lane_mask)no));
}

/* 0 in the other lanes. */
static inline uk_lanes uk_lanes_keep(uk_lane_mask mask, uk_lanes a) {
    return (uk_lanes)(mask & (uk_lane_mask)a);
}

static inline bool uk_lanes_any(uk_lane_mask mask) {
#ifdef __AVX2__
    return !_mm256_testz_pd((__m256d)mask, (__m256d)mask);
#else
    typedef uint64_t half_mask __attribute__((vector_size(16)));
    const half_mask either =
        (half_mask)uk_lanes_half((uk_lanes)mask, 0) | (half_mask)uk_lanes_half((uk_lanes)mask, 1);
    return (either[0] | either[1]) != 0;
#endif
}

static inline uk_lanes uk_lanes_abs(uk_lanes a) {
    return (uk_lanes)((uk_lane_mask)a & LLONG_MAX);
}

static inline double uk_lanes_sum(uk_lanes a) {
    return (a[0] + a[1]) + (a[2] + a[3]);
}

static inline double uk_lanes_largest(uk_lanes a) {
    return uk_max(uk_max(a[0], a[1]), uk_max(a[2], a[3]));
}

/* As uk_min and uk_max. */
static inline uk_lanes uk_lanes_min(uk_lanes a, uk_lanes b) {
    return uk_lanes_choose(a < b, a, b);
}

static inline uk_lanes uk_lanes_max(uk_lanes a, uk_lanes b) {
    return uk_lanes_choose(a > b, a, b);
}

static inline uk_lanes uk_lanes_sqrt(uk_lanes a) {
    return (uk_lanes){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
}

/* A six-vector in two registers. */
typedef struct uk_six {
    uk_lanes head;
    uk_pair tail;
} uk_six;

static inline uk_six uk_six_load(const uk_vec6 *a) {
    return (uk_six){*(const uk_lanes *)a->v, *(const uk_pair *)(a->v + UK_LANES)};
}

static inline void uk_six_store(uk_six a, uk_vec6 *to) {
    *(uk_lanes *)to->v = a.head;
    *(uk_pair *)(to->v + UK_LANES) = a.tail;
}

static inline uk_six uk_six_scale(double scale, uk_six a) {
    return (uk_six){scale * a.head, scale * a.tail};
}

static inline uk_six uk_six_add(uk_six a, uk_six b) {
    return (uk_six){a.head + b.head, a.tail + b.tail};
}

static inline void uk_six_add_to(uk_vec6 *sum, uk_six a) {
    uk_six_store(uk_six_add(uk_six_load(sum), a), sum);
}

/* a + scale b */
static inline uk_six uk_six_add_scaled(uk_six a, double scale, uk_six b) {
    return (uk_six){a.head + scale * b.head, a.tail + scale * b.tail};
}

/* weights' m */
static inline uk_six uk_six_combine(const uk_vec6 *weights, const uk_mat6 *m) {
    uk_six sum = uk_six_scale(weights->v[0], uk_six_load(&m->row[0]));
#pragma GCC unroll 6
    for (int r = 1; r < 6; r++) {
        sum = uk_six_add_scaled(sum, weights->v[r], uk_six_load(&m->row[r]));
    }
    return sum;
}

/* A six-vector in three registers, for chains of dependent dot products: a sum across a register is
 * the slower the wider it is. */
typedef struct uk_pairs {
    uk_pair p[3];
} uk_pairs;

static inline uk_pairs uk_pairs_load(const uk_vec6 *a) {
    const uk_pair *p = (const uk_pair *)a->v;
    return (uk_pairs){{p[0], p[1], p[2]}};
}

/* Likewise, for entries that are in registers. */
static inline uk_pairs uk_pairs_of(uk_vec6 a) {
    return (uk_pairs){{{a.v[0], a.v[1]}, {a.v[2], a.v[3]}, {a.v[4], a.v[5]}}};
}

static inline void uk_pairs_store(uk_pairs a, uk_vec6 *to) {
    uk_pair *p = (uk_pair *)to->v;
    p[0] = a.p[0];
    p[1] = a.p[1];
    p[2] = a.p[2];
}

static inline uk_pairs uk_pairs_add(uk_pairs a, uk_pairs b) {
    return (uk_pairs){{a.p[0] + b.p[0], a.p[1] + b.p[1], a.p[2] + b.p[2]}};
}

/* a + scale b */
static inline uk_pairs uk_pairs_add_scaled(uk_pairs a, uk_pair scale, uk_pairs b) {
    return (uk_pairs){{a.p[0] + scale * b.p[0], a.p[1] + scale * b.p[1], a.p[2] + scale * b.p[2]}};
}

/* start + sign a . b,  twice over. */
static inline uk_pair uk_pairs_weigh(double start, const double sign, uk_pairs a, uk_pairs b) {
    const uk_pair sum = ((uk_pair){start, 0} + sign * (a.p[0] * b.p[0])) +
                        sign * (a.p[1] * b.p[1] + a.p[2] * b.p[2]);
    return sum + UK_PICK2(sum, sum, 1, 0);
}

/* Four six-vectors, entry by entry. */
typedef struct uk_lanes6 {
    uk_lanes v[6];
} uk_lanes6;

/* Unlike an assignment, this stays in registers. */
static inline uk_lanes6 uk_lanes6_load(const uk_lanes6 *a) {
    return (uk_lanes6){{a->v[0], a->v[1], a->v[2], a->v[3], a->v[4], a->v[5]}};
}

static inline uk_lanes uk_lanes6_weigh(const uk_vec6 *weights, const uk_lanes6 *a) {
    return (weights->v[0] * a->v[0] + weights->v[2] * a->v[2] + weights->v[4] * a->v[4]) +
           (weights->v[1] * a->v[1] + weights->v[3] * a->v[3] + weights->v[5] * a->v[5]);
}

/* sum += scale direction */
static inline void uk_lanes6_extend(uk_lanes6 *sum, uk_lanes scale, const uk_vec6 *direction) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum->v[r] += direction->v[r] * scale;
    }
}

#endif

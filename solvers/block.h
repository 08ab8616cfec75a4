/* Six-vectors and 6x6 blocks, the units in which the solvers work. */
#ifndef UK_SOLVERS_BLOCK_H
#define UK_SOLVERS_BLOCK_H

/* Marks a kernel: it is compiled with all that it calls inlined, for any x86-64, for AVX2 with FMA
 * and for AVX-512's further registers, and the loader picks one. Without inlining those would pass
 * vectors to plain functions in the wrong registers. */
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && __GNUC__ >= 12 &&      \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) && !defined(UK_PORTABLE) &&    \
    !defined(__NO_INLINE__)
#define UK_HAS_VARIANTS
#define UK_KERNEL                                                                                  \
    __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define UK_KERNEL
#endif

/* Unlike fmin and fmax these compile to one instruction. A NaN in `b` is passed on. */
static inline double uk_min(double a, double b) {
    return a < b ? a : b;
}

static inline double uk_max(double a, double b) {
    return a > b ? a : b;
}

static inline double uk_clamp(double value, double low, double high) {
    return uk_min(high, uk_max(low, value));
}

typedef struct uk_vec6 {
    double v[6];
} uk_vec6;

typedef struct uk_mat6 {
    uk_vec6 row[6];
} uk_mat6;

static inline double uk_vec6_dot(const uk_vec6 *a, const uk_vec6 *b) {
    return (a->v[0] * b->v[0] + a->v[2] * b->v[2] + a->v[4] * b->v[4]) +
           (a->v[1] * b->v[1] + a->v[3] * b->v[3] + a->v[5] * b->v[5]);
}

static inline uk_vec6 uk_vec6_scale(double scale, const uk_vec6 *a) {
    uk_vec6 result;
    for (int i = 0; i < 6; i++) {
        result.v[i] = scale * a->v[i];
    }
    return result;
}

/* sum += scale a */
static inline void uk_vec6_accumulate(uk_vec6 *restrict sum, double scale,
                                      const uk_vec6 *restrict a) {
    for (int i = 0; i < 6; i++) {
        sum->v[i] += scale * a->v[i];
    }
}

static inline uk_vec6 uk_mat6_apply(const uk_mat6 *m, const uk_vec6 *a) {
    uk_vec6 result;
    for (int i = 0; i < 6; i++) {
        result.v[i] = uk_vec6_dot(&m->row[i], a);
    }
    return result;
}

/* a' m a */
static inline double uk_mat6_weigh(const uk_mat6 *m, const uk_vec6 *a) {
    const uk_vec6 image = uk_mat6_apply(m, a);
    return uk_vec6_dot(a, &image);
}

static inline uk_vec6 uk_mat6_apply_transposed(const uk_mat6 *m, const uk_vec6 *a) {
    uk_vec6 result = uk_vec6_scale(a->v[0], &m->row[0]);
    for (int i = 1; i < 6; i++) {
        uk_vec6_accumulate(&result, a->v[i], &m->row[i]);
    }
    return result;
}

/* sum += scale m */
static inline void uk_mat6_accumulate(uk_mat6 *restrict sum, double scale,
                                      const uk_mat6 *restrict m) {
    for (int i = 0; i < 6; i++) {
        uk_vec6_accumulate(&sum->row[i], scale, &m->row[i]);
    }
}

/* sum += scale a b' */
static inline void uk_mat6_add_outer(uk_mat6 *restrict sum, double scale, const uk_vec6 *a,
                                     const uk_vec6 *restrict b) {
    for (int i = 0; i < 6; i++) {
        uk_vec6_accumulate(&sum->row[i], scale * a->v[i], b);
    }
}

#endif

/* As many numbers side by side as the processor's registers hold, one for each of several records.
 *
 * Only a *wide source* includes this. The build compiles each such file once for every kind of
 * processor, since a clone of one function cannot have another width. No lane's bits depend on
 * what the other lanes hold. */
#ifndef UK_SOLVERS_WIDE_H
#define UK_SOLVERS_WIDE_H

#include <limits.h>
#include <stddef.h>

#include "solvers/array.h"
#include "solvers/lanes.h"

#define UK_JOIN(name, variant) name##_##variant
#define UK_IN_VARIANT(name, variant) UK_JOIN(name, variant)

/* Stands for the type and name of a function that a wide source offers. The plain variant also
 * defines the name itself, as whichever variant the loader picks. */
#ifdef UK_VARIANT
#define UK_WIDE_KERNEL(type, name)                                                                 \
    __typeof__(name) UK_IN_VARIANT(name, UK_VARIANT);                                              \
    __attribute__((flatten)) type UK_IN_VARIANT(name, UK_VARIANT)
#elif defined(UK_HAS_VARIANTS)
#define UK_WIDE_KERNEL(type, name)                                                                 \
    __typeof__(name) name##_plain, name##_avx2, name##_avx512;                                     \
    static __typeof__(name) *name##_pick(void) {                                                   \
        __builtin_cpu_init();                                                                      \
        return __builtin_cpu_supports("x86-64-v4")   ? name##_avx512                               \
               : __builtin_cpu_supports("x86-64-v3") ? name##_avx2                                 \
                                                     : name##_plain;                               \
    }                                                                                              \
    __typeof__(name) name __attribute__((ifunc(#name "_pick")));                                   \
    __attribute__((flatten)) type name##_plain
#else
#define UK_WIDE_KERNEL(type, name) type name
#endif

#ifdef __AVX512DQ__
enum { UK_WIDTH = 8 };
#else
enum { UK_WIDTH = 4 };
#endif
_Static_assert(UK_PADDING % UK_WIDTH == 0, "a padded array must hold whole groups");

typedef double uk_wide __attribute__((vector_size(8 * UK_WIDTH), aligned(8), may_alias));
typedef long long uk_wide_mask __attribute__((vector_size(8 * UK_WIDTH)));

static inline int uk_group_count(int records) {
    return (records + UK_WIDTH - 1) / UK_WIDTH;
}

static inline uk_wide uk_wide_all(double value) {
    return value - (uk_wide){0};
}

/* `mask` is the outcome of comparing lanes. */
static inline uk_wide uk_wide_choose(uk_wide_mask mask, uk_wide yes, uk_wide no) {
    return (uk_wide)((mask & (uk_wide_mask)yes) | (~mask & (uk_wide_mask)no));
}

/* As uk_min and uk_max. */
static inline uk_wide uk_wide_min(uk_wide a, uk_wide b) {
#ifdef __AVX512DQ__
    return _mm512_min_pd(a, b);
#else
    return uk_lanes_min(a, b);
#endif
}

static inline uk_wide uk_wide_max(uk_wide a, uk_wide b) {
#ifdef __AVX512DQ__
    return _mm512_max_pd(a, b);
#else
    return uk_lanes_max(a, b);
#endif
}

static inline uk_wide uk_wide_sqrt(uk_wide a) {
#ifdef __AVX512DQ__
    return _mm512_sqrt_pd(a);
#else
    return uk_lanes_sqrt(a);
#endif
}

static inline uk_wide uk_wide_abs(uk_wide a) {
    return (uk_wide)((uk_wide_mask)a & LLONG_MAX);
}

/* A bit for each lane in which a < b. */
static inline unsigned uk_wide_less(uk_wide a, uk_wide b) {
#ifdef __AVX512DQ__
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif defined(__AVX2__)
    return (unsigned)_mm256_movemask_pd((__m256d)(a < b));
#else
    const uk_lane_mask bits = (a < b) & (uk_lane_mask){1, 2, 4, 8};
    return (unsigned)(bits[0] + bits[1] + bits[2] + bits[3]);
#endif
}

/* To tell whether any of several numbers has a bit set: merge them all, then ask once. */
static inline uk_wide_mask uk_wide_merge_bits(uk_wide_mask bits, uk_wide a) {
    return bits | (uk_wide_mask)a;
}

static inline bool uk_wide_any(uk_wide_mask bits) {
#ifdef __AVX512DQ__
    return _mm512_test_epi64_mask((__m512i)bits, (__m512i)bits) != 0;
#elif defined(__AVX2__)
    return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
#else
    return bits[0] || bits[1] || bits[2] || bits[3];
#endif
}

/* Copies the first `count` lanes, or all if there are fewer. */
static inline void uk_wide_store_some(uk_wide a, int count, double *to) {
    if (count >= UK_WIDTH) {
        *(uk_wide *)to = a;
        return;
    }
#ifdef __AVX512DQ__
    _mm512_mask_storeu_pd(to, (__mmask8)((1U << (unsigned)count) - 1), a);
#else
#pragma GCC unroll 3
    for (int lane = 0; lane < UK_WIDTH - 1; lane++) {
        if (lane < count) {
            to[lane] = a[lane];
        }
    }
#endif
}

/* Where each lane's record lies, in bytes from the first. */
typedef struct uk_spacing {
    ptrdiff_t at[UK_WIDTH];
    bool is_half; /* Lanes past the fourth are neither read nor written. */
} uk_spacing;

/* Of `count` records in a row. If they are too few, the last fills the other lanes too. */
static inline uk_spacing uk_spacing_of(int count, size_t size) {
    uk_spacing spacing = {.is_half = false};
#pragma GCC unroll 8
    for (int lane = 0; lane < UK_WIDTH; lane++) {
        spacing.at[lane] = (ptrdiff_t)size * (lane == 0 || lane < count ? lane : count - 1);
    }
    return spacing;
}

/* In a padded array. */
static inline uk_spacing uk_spacing_padded(bool is_half, size_t size) {
    uk_spacing spacing = uk_spacing_of(UK_WIDTH, size);
    spacing.is_half = is_half;
    return spacing;
}

/* Calls function(is_half, ...) on a group with `count` records or more. Moving numbers between
 * records and lanes costs as much as the sums, so a last group that is half empty saves some. */
#define UK_ON_GROUP(count, function, ...)                                                          \
    (UK_WIDTH == 8 && (count) <= 4 ? function(true, __VA_ARGS__) : function(false, __VA_ARGS__))

static inline const double *uk_record_in(const double *first, uk_spacing s, int lane) {
    return (const double *)((const char *)first + s.at[lane]);
}

/* One number of each record. */
static inline uk_wide uk_wide_gather(const double *first, uk_spacing s) {
    return (uk_wide){*first,
                     *uk_record_in(first, s, 1),
                     *uk_record_in(first, s, 2),
                     *uk_record_in(first, s, 3),
#ifdef __AVX512DQ__
                     *uk_record_in(first, s, 4),
                     *uk_record_in(first, s, 5),
                     *uk_record_in(first, s, 6),
                     *uk_record_in(first, s, 7)
#endif
    };
}

/* The pairs of every other record, from a lane's on. */
static inline uk_wide uk_wide_load_pairs(const double *first, uk_spacing s, int lane) {
#ifdef __AVX512DQ__
    __m512d pairs = _mm512_zextpd256_pd512(
        _mm256_loadu2_m128d(uk_record_in(first, s, lane + 2), uk_record_in(first, s, lane)));
    if (s.is_half) {
        return pairs;
    }
    pairs = _mm512_insertf64x2(pairs, _mm_loadu_pd(uk_record_in(first, s, lane + 4)), 2);
    return _mm512_insertf64x2(pairs, _mm_loadu_pd(uk_record_in(first, s, lane + 6)), 3);
#else
    return uk_lanes_load_halves(uk_record_in(first, s, lane), uk_record_in(first, s, lane + 2));
#endif
}

static inline void uk_wide_store_pairs(uk_wide pairs, double *first, uk_spacing s, int lane) {
#ifdef __AVX512DQ__
    _mm_storeu_pd((double *)uk_record_in(first, s, lane), _mm512_castpd512_pd128(pairs));
    _mm_storeu_pd((double *)uk_record_in(first, s, lane + 2), _mm512_extractf64x2_pd(pairs, 1));
    if (s.is_half) {
        return;
    }
    _mm_storeu_pd((double *)uk_record_in(first, s, lane + 4), _mm512_extractf64x2_pd(pairs, 2));
    _mm_storeu_pd((double *)uk_record_in(first, s, lane + 6), _mm512_extractf64x2_pd(pairs, 3));
#else
    *(uk_pair *)uk_record_in(first, s, lane) = uk_lanes_half(pairs, 0);
    *(uk_pair *)uk_record_in(first, s, lane + 2) = uk_lanes_half(pairs, 1);
#endif
}

/* Within each two lanes, exchanges a's second with b's first. */
static inline void uk_wide_cross_over(uk_wide *a, uk_wide *b) {
#ifdef __AVX512DQ__
    const uk_wide firsts = _mm512_unpacklo_pd(*a, *b);
    *b = _mm512_unpackhi_pd(*a, *b);
#else
    const uk_wide firsts = UK_PICK4(*a, *b, 0, 4, 2, 6);
    *b = UK_PICK4(*a, *b, 1, 5, 3, 7);
#endif
    *a = firsts;
}

/* Two numbers in a row, for the price of one. */
static inline void uk_wide_gather2(const double *first, uk_spacing s, uk_wide *a, uk_wide *b) {
    *a = uk_wide_load_pairs(first, s, 0);
    *b = uk_wide_load_pairs(first, s, 1);
    uk_wide_cross_over(a, b);
}

static inline void uk_wide_scatter2(uk_wide a, uk_wide b, double *first, uk_spacing s) {
    uk_wide_cross_over(&a, &b);
    uk_wide_store_pairs(a, first, s, 0);
    uk_wide_store_pairs(b, first, s, 1);
}

/* Four numbers in a row. Stores are what limits AVX2, and this takes half as many. */
static inline void uk_wide_scatter4(uk_wide a, uk_wide b, uk_wide c, uk_wide d, double *first,
                                    uk_spacing s) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
    uk_wide_cross_over(&a, &b);
    uk_wide_cross_over(&c, &d);
    _mm256_storeu_pd(first, _mm256_insertf128_pd(a, _mm256_castpd256_pd128(c), 1));
    _mm256_storeu_pd((double *)uk_record_in(first, s, 1),
                     _mm256_insertf128_pd(b, _mm256_castpd256_pd128(d), 1));
    _mm256_storeu_pd((double *)uk_record_in(first, s, 2), _mm256_permute2f128_pd(a, c, 0x31));
    _mm256_storeu_pd((double *)uk_record_in(first, s, 3), _mm256_permute2f128_pd(b, d, 0x31));
#else
    uk_wide_scatter2(a, b, first, s);
    uk_wide_scatter2(c, d, first + 2, s);
#endif
}

/* An even `count` of numbers in a row. */
static inline void uk_wide_scatter(const uk_wide *numbers, const int count, double *first,
                                   uk_spacing s) {
#pragma GCC unroll 9
    for (int k = 0; k + 4 <= count; k += 4) {
        uk_wide_scatter4(numbers[k], numbers[k + 1], numbers[k + 2], numbers[k + 3], first + k, s);
    }
    if (count % 4 != 0) {
        uk_wide_scatter2(numbers[count - 2], numbers[count - 1], first + count - 2, s);
    }
}

#endif

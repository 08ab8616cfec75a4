/* Derivatives of three-vectors, as rows of a tape. */
#ifndef UK_MATH_ROWS_H
#define UK_MATH_ROWS_H

#include "solvers/tape.h"
#include "src/math/vec3.h"

typedef struct uk_row3 {
    uk_row x, y, z;
} uk_row3;

/* matrix rows */
typedef struct uk_term3 {
    uk_mat3 matrix;
    uk_row3 rows;
} uk_term3;

static inline bool uk_rows_any(uk_row3 rows) {
    return rows.x + rows.y + rows.z > 0;
}

static inline uk_row3 uk_rows_load(const uk_row *rows) {
    return (uk_row3){rows[0], rows[1], rows[2]};
}

static inline uk_row3 uk_rows_angular(const uk_row6 *rows) {
    return (uk_row3){rows->v[0], rows->v[1], rows->v[2]};
}

static inline uk_row3 uk_rows_linear(const uk_row6 *rows) {
    return (uk_row3){rows->v[3], rows->v[4], rows->v[5]};
}

static inline uk_term3 uk_term_scaled(double scale, uk_row3 rows) {
    return (uk_term3){uk_mat3_diagonal(scale), rows};
}

/* scale a x rows */
static inline uk_term3 uk_term_cross(double scale, uk_vec3 a, uk_row3 rows) {
    return (uk_term3){uk_mat3_skew(uk_vec3_scale(scale, a)), rows};
}

/* scale direction row */
static inline uk_term3 uk_term_along(double scale, uk_vec3 direction, uk_row row) {
    return (uk_term3){uk_mat3_outer(direction, (uk_vec3){scale, 0, 0}), {row, 0, 0}};
}

/* Adds scale weights . rows to the open row. */
static inline void uk_tape_add3(uk_tape *tape, double scale, uk_vec3 weights, uk_row3 rows) {
    if (uk_rows_any(rows)) {
        uk_tape_add_terms(tape, 3,
                          (const double[]){scale * weights.x, scale * weights.y, scale * weights.z},
                          (const uk_row[]){rows.x, rows.y, rows.z});
    }
}

/* a + scale b */
static inline uk_row3 uk_tape_plus3(uk_tape *tape, uk_row3 a, double scale, uk_row3 b) {
    if (scale == 1 && !uk_rows_any(a)) {
        return b;
    }
    if (uk_rows_any(b)) {
        a.x = uk_tape_sum(tape, 1, a.x, scale, b.x);
        a.y = uk_tape_sum(tape, 1, a.y, scale, b.y);
        a.z = uk_tape_sum(tape, 1, a.z, scale, b.z);
    }
    return a;
}

uk_row3 uk_tape_sum3(uk_tape *tape, const uk_term3 *terms, int count);

/* The sum of any number of uk_term3. */
#define UK_SUM3(tape, ...)                                                                         \
    uk_tape_sum3((tape), (const uk_term3[]){__VA_ARGS__},                                          \
                 (int)(sizeof((const uk_term3[]){__VA_ARGS__}) / sizeof(uk_term3)))

/* The displacement, under a twist, of a point of the frame; and `extra` on top. */
uk_row3 uk_tape_move_point(uk_tape *tape, const uk_row6 *twist, uk_vec3 point, uk_row3 extra);

/* wrench += scale d(force through point) */
void uk_tape_add_force(uk_tape *tape, uk_row6 *wrench, double scale, uk_vec3 point, uk_row3 d_point,
                       uk_vec3 force, uk_row3 d_force);

#endif

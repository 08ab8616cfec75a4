/* Three-vectors and 3x3 matrices, by value. */
#ifndef UK_MATH_VEC3_H
#define UK_MATH_VEC3_H

#include <math.h>

#define UK_PI 3.14159265358979323846

typedef struct uk_vec3 {
    double x, y, z;
} uk_vec3;

typedef struct uk_mat3 {
    uk_vec3 row[3];
} uk_mat3;

static inline uk_vec3 uk_vec3_load(const double *values) {
    return (uk_vec3){values[0], values[1], values[2]};
}

static inline void uk_vec3_store(uk_vec3 a, double *values) {
    values[0] = a.x;
    values[1] = a.y;
    values[2] = a.z;
}

/* The x, y or z axis. */
static inline uk_vec3 uk_vec3_basis(int axis) {
    return (uk_vec3){axis == 0, axis == 1, axis == 2};
}

static inline uk_vec3 uk_vec3_add(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline uk_vec3 uk_vec3_sub(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline uk_vec3 uk_vec3_scale(double scale, uk_vec3 a) {
    return (uk_vec3){scale * a.x, scale * a.y, scale * a.z};
}

/* a + scale b */
static inline uk_vec3 uk_vec3_add_scaled(uk_vec3 a, double scale, uk_vec3 b) {
    return (uk_vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline double uk_vec3_dot(uk_vec3 a, uk_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline uk_vec3 uk_vec3_cross(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double uk_vec3_norm(uk_vec3 a) {
    return sqrt(uk_vec3_dot(a, a));
}

static inline uk_vec3 uk_vec3_normalize(uk_vec3 a) {
    return uk_vec3_scale(1 / uk_vec3_norm(a), a);
}

/* The part of `a` across the unit vector `axis`. */
static inline uk_vec3 uk_vec3_reject(uk_vec3 a, uk_vec3 axis) {
    return uk_vec3_add_scaled(a, -uk_vec3_dot(a, axis), axis);
}

/* Some unit vector across the unit vector `axis`. */
static inline uk_vec3 uk_vec3_perpendicular(uk_vec3 axis) {
    return uk_vec3_normalize(uk_vec3_reject(uk_vec3_basis(fabs(axis.x) > 0.7), axis));
}

static inline uk_mat3 uk_mat3_diagonal(double value) {
    return (uk_mat3){{{value, 0, 0}, {0, value, 0}, {0, 0, value}}};
}

/* From xx yy zz xy xz yz. */
static inline uk_mat3 uk_mat3_symmetric(const double *s) {
    return (uk_mat3){{{s[0], s[3], s[4]}, {s[3], s[1], s[5]}, {s[4], s[5], s[2]}}};
}

/* [a], for which [a] b = a x b. */
static inline uk_mat3 uk_mat3_skew(uk_vec3 a) {
    return (uk_mat3){{{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}}};
}

/* a b' */
static inline uk_mat3 uk_mat3_outer(uk_vec3 a, uk_vec3 b) {
    return (uk_mat3){{uk_vec3_scale(a.x, b), uk_vec3_scale(a.y, b), uk_vec3_scale(a.z, b)}};
}

static inline uk_mat3 uk_mat3_transpose(uk_mat3 m) {
    return (uk_mat3){{{m.row[0].x, m.row[1].x, m.row[2].x},
                      {m.row[0].y, m.row[1].y, m.row[2].y},
                      {m.row[0].z, m.row[1].z, m.row[2].z}}};
}

static inline uk_mat3 uk_mat3_scale(double scale, uk_mat3 m) {
    return (uk_mat3){{uk_vec3_scale(scale, m.row[0]), uk_vec3_scale(scale, m.row[1]),
                      uk_vec3_scale(scale, m.row[2])}};
}

/* a + scale b */
static inline uk_mat3 uk_mat3_add_scaled(uk_mat3 a, double scale, uk_mat3 b) {
    return (uk_mat3){{uk_vec3_add_scaled(a.row[0], scale, b.row[0]),
                      uk_vec3_add_scaled(a.row[1], scale, b.row[1]),
                      uk_vec3_add_scaled(a.row[2], scale, b.row[2])}};
}

static inline uk_vec3 uk_mat3_apply(uk_mat3 m, uk_vec3 a) {
    return (uk_vec3){uk_vec3_dot(m.row[0], a), uk_vec3_dot(m.row[1], a), uk_vec3_dot(m.row[2], a)};
}

static inline uk_vec3 uk_mat3_apply_transposed(uk_mat3 m, uk_vec3 a) {
    const uk_vec3 partial = uk_vec3_add_scaled(uk_vec3_scale(a.x, m.row[0]), a.y, m.row[1]);
    return uk_vec3_add_scaled(partial, a.z, m.row[2]);
}

static inline uk_mat3 uk_mat3_multiply(uk_mat3 a, uk_mat3 b) {
    return (uk_mat3){{uk_mat3_apply_transposed(b, a.row[0]), uk_mat3_apply_transposed(b, a.row[1]),
                      uk_mat3_apply_transposed(b, a.row[2])}};
}

/* R m R': a tensor in turned axes. */
static inline uk_mat3 uk_mat3_congruence(uk_mat3 rotation, uk_mat3 m) {
    return uk_mat3_multiply(uk_mat3_multiply(rotation, m), uk_mat3_transpose(rotation));
}

/* I - a a', which takes away the part along the unit vector a. */
static inline uk_mat3 uk_mat3_projector(uk_vec3 a) {
    return uk_mat3_add_scaled(uk_mat3_diagonal(1), -1, uk_mat3_outer(a, a));
}

#endif

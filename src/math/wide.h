/* Vectors, matrices and rotations of several records side by side. Each call is the one of vec3.h,
 * rotation.h or spatial.h with the like name, in every lane. */
#ifndef UK_MATH_WIDE_H
#define UK_MATH_WIDE_H

#include "solvers/wide.h"
#include "src/math/rotation.h"

typedef struct uk_wide3 {
    uk_wide x, y, z;
} uk_wide3;

typedef struct uk_wide33 {
    uk_wide3 row[3];
} uk_wide33;

typedef struct uk_wide_quat {
    uk_wide w;
    uk_wide3 v;
} uk_wide_quat;

/* A twist or a wrench. */
typedef struct uk_wide_spatial {
    uk_wide3 angular;
    uk_wide3 linear;
} uk_wide_spatial;

static inline uk_vec3 uk_wide3_lane(const uk_wide3 *a, int lane) {
    return (uk_vec3){((const double *)&a->x)[lane], ((const double *)&a->y)[lane],
                     ((const double *)&a->z)[lane]};
}

static inline void uk_wide3_set_lane(uk_wide3 *wide, int lane, uk_vec3 a) {
    wide->x[lane] = a.x;
    wide->y[lane] = a.y;
    wide->z[lane] = a.z;
}

static inline uk_wide3 uk_wide3_gather(const uk_vec3 *first, uk_spacing q) {
    uk_wide3 a;
    uk_wide_gather2(&first->x, q, &a.x, &a.y);
    uk_wide_gather2(&first->y, q, &a.y, &a.z);
    return a;
}

static inline void uk_wide3_scatter(uk_wide3 a, uk_vec3 *first, uk_spacing q) {
    uk_wide_scatter2(a.y, a.z, &first->y, q);
    uk_wide_scatter2(a.x, a.y, &first->x, q);
}

/* Six numbers in a row. */
static inline uk_wide_spatial uk_wide_spatial_gather(const double *first, uk_spacing q) {
    uk_wide_spatial a;
    uk_wide_gather2(first, q, &a.angular.x, &a.angular.y);
    uk_wide_gather2(first + 2, q, &a.angular.z, &a.linear.x);
    uk_wide_gather2(first + 4, q, &a.linear.y, &a.linear.z);
    return a;
}

static inline void uk_wide_spatial_scatter(uk_wide3 angular, uk_wide3 linear, double *first,
                                           uk_spacing q) {
    uk_wide_scatter2(angular.x, angular.y, first, q);
    uk_wide_scatter2(angular.z, linear.x, first + 2, q);
    uk_wide_scatter2(linear.y, linear.z, first + 4, q);
}

static inline uk_wide33 uk_wide33_gather(const uk_mat3 *first, uk_spacing q) {
    const uk_wide_spatial upper = uk_wide_spatial_gather((const double *)first, q);
    return (uk_wide33){{upper.angular, upper.linear, uk_wide3_gather(&first->row[2], q)}};
}

static inline uk_wide_quat uk_wide_quat_gather(const uk_quat *first, uk_spacing q) {
    uk_wide_quat a;
    uk_wide_gather2(&first->w, q, &a.w, &a.v.x);
    uk_wide_gather2(&first->y, q, &a.v.y, &a.v.z);
    return a;
}

static inline void uk_wide_quat_scatter(uk_wide_quat a, uk_quat *first, uk_spacing q) {
    uk_wide_scatter2(a.w, a.v.x, &first->w, q);
    uk_wide_scatter2(a.v.y, a.v.z, &first->y, q);
}

static inline uk_wide3 uk_wide3_add(uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline uk_wide3 uk_wide3_sub(uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline uk_wide3 uk_wide3_scale(uk_wide scale, uk_wide3 a) {
    return (uk_wide3){scale * a.x, scale * a.y, scale * a.z};
}

static inline uk_wide3 uk_wide3_add_scaled(uk_wide3 a, uk_wide scale, uk_wide3 b) {
    return (uk_wide3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline uk_wide uk_wide3_dot(uk_wide3 a, uk_wide3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline uk_wide3 uk_wide3_cross(uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* sum + a x b */
static inline uk_wide3 uk_wide3_add_cross(uk_wide3 sum, uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){sum.x + a.y * b.z - a.z * b.y, sum.y + a.z * b.x - a.x * b.z,
                      sum.z + a.x * b.y - a.y * b.x};
}

static inline uk_wide3 uk_wide33_apply(uk_wide33 m, uk_wide3 a) {
    return (uk_wide3){uk_wide3_dot(m.row[0], a), uk_wide3_dot(m.row[1], a),
                      uk_wide3_dot(m.row[2], a)};
}

/* a b' */
static inline uk_wide33 uk_wide33_multiply_transposed(uk_wide33 a, uk_wide33 b) {
    return (uk_wide33){
        {uk_wide33_apply(b, a.row[0]), uk_wide33_apply(b, a.row[1]), uk_wide33_apply(b, a.row[2])}};
}

/* Of a symmetric m. */
static inline uk_wide33 uk_wide33_congruence(uk_wide33 rotation, uk_wide33 m) {
    uk_wide33 turned =
        uk_wide33_multiply_transposed(uk_wide33_multiply_transposed(rotation, m), rotation);
    turned.row[1].x = turned.row[0].y;
    turned.row[2].x = turned.row[0].z;
    turned.row[2].y = turned.row[1].z;
    return turned;
}

/* diagonal I + [a] */
static inline uk_wide33 uk_wide33_skew(uk_wide diagonal, uk_wide3 a) {
    return (uk_wide33){{{diagonal, -a.z, a.y}, {a.z, diagonal, -a.x}, {-a.y, a.x, diagonal}}};
}

static inline uk_wide33 uk_wide33_scale(uk_wide scale, uk_wide33 m) {
    return (uk_wide33){{uk_wide3_scale(scale, m.row[0]), uk_wide3_scale(scale, m.row[1]),
                        uk_wide3_scale(scale, m.row[2])}};
}

/* m + a b' */
static inline uk_wide33 uk_wide33_add_outer(uk_wide33 m, uk_wide3 a, uk_wide3 b) {
    return (uk_wide33){{uk_wide3_add_scaled(m.row[0], a.x, b),
                        uk_wide3_add_scaled(m.row[1], a.y, b),
                        uk_wide3_add_scaled(m.row[2], a.z, b)}};
}

static inline uk_wide33 uk_wide33_add(uk_wide33 a, uk_wide33 b) {
    return (uk_wide33){{uk_wide3_add(a.row[0], b.row[0]), uk_wide3_add(a.row[1], b.row[1]),
                        uk_wide3_add(a.row[2], b.row[2])}};
}

static inline uk_wide_quat uk_wide_quat_multiply(uk_wide_quat a, uk_wide_quat b) {
    return (uk_wide_quat){
        a.w * b.w - uk_wide3_dot(a.v, b.v),
        uk_wide3_add_cross(uk_wide3_add_scaled(uk_wide3_scale(a.w, b.v), b.w, a.v), a.v, b.v)};
}

/* sum + R a - a */
static inline uk_wide3 uk_wide_quat_displace(uk_wide_quat q, uk_wide3 a, uk_wide3 sum) {
    const uk_wide3 twice = uk_wide3_cross(uk_wide3_add(q.v, q.v), a);
    return uk_wide3_add_cross(uk_wide3_add_scaled(sum, q.w, twice), q.v, twice);
}

static inline uk_wide33 uk_wide_quat_matrix(uk_wide_quat q) {
    const uk_wide3 v = q.v;
    const uk_wide3 d = uk_wide3_add(v, v);
    return (uk_wide33){{{1 - d.y * v.y - d.z * v.z, d.x * v.y - d.z * q.w, d.x * v.z + d.y * q.w},
                        {d.x * v.y + d.z * q.w, 1 - d.x * v.x - d.z * v.z, d.y * v.z - d.x * q.w},
                        {d.x * v.z - d.y * q.w, d.y * v.z + d.x * q.w, 1 - d.x * v.x - d.y * v.y}}};
}

static inline uk_wide uk_wide_polynomial_at(const uk_polynomial *series, uk_wide x) {
    const double *c = series->c;
    const uk_wide x2 = x * x;
    return ((c[0] + c[1] * x) + x2 * (c[2] + c[3] * x)) +
           x2 * x2 * ((c[4] + c[5] * x) + x2 * (c[6] + c[7] * x));
}

typedef struct uk_wide_turn {
    uk_wide3 phi;
    uk_wide squared;
    uk_wide coefficient; /* uk_log_coefficient of that. */
} uk_wide_turn;

static inline void uk_wide_quat_log(const uk_wide_quat *q, uk_wide_turn *turn) {
    const uk_wide sine_squared = uk_wide3_dot(q->v, q->v);
    const uk_wide ratio = 2 * uk_wide_polynomial_at(&UK_ARCSINE_RATIO, sine_squared);
    const uk_wide squared = ratio * ratio * sine_squared;
    unsigned large = uk_wide_less(uk_wide_all(UK_ARCSINE_RATIO.limit), sine_squared) |
                     uk_wide_less(q->w, (uk_wide){0});
    *turn = (uk_wide_turn){uk_wide3_scale(ratio, q->v), squared,
                           uk_wide_polynomial_at(&UK_LOG_COEFFICIENT, squared)};
    for (; __builtin_expect(large != 0, 0); large &= large - 1) {
        const int lane = __builtin_ctz(large);
        const uk_vec3 v = uk_wide3_lane(&q->v, lane);
        const uk_vec3 phi = uk_quat_log((uk_quat){q->w[lane], v.x, v.y, v.z});
        uk_wide3_set_lane(&turn->phi, lane, phi);
        turn->squared[lane] = uk_vec3_dot(phi, phi);
        turn->coefficient[lane] = uk_log_coefficient(uk_vec3_dot(phi, phi));
    }
}

/* d(coefficient) / d(squared) */
static inline uk_wide uk_wide_log_coefficient_slope(uk_wide_turn turn) {
    const uk_wide t2 = turn.squared;
    const uk_wide c = turn.coefficient;
    const uk_wide limit = uk_wide_all(UK_LOG_COEFFICIENT_SLOPE.limit);
    const uk_wide series = uk_wide_polynomial_at(&UK_LOG_COEFFICIENT_SLOPE, t2);
    return uk_wide_less(limit, t2)
               ? uk_wide_choose(limit < t2, (0.25 - 3 * c + t2 * c * c) / (2 * t2), series)
               : series;
}

static inline uk_wide33 uk_wide_log_jacobian(uk_wide_turn turn) {
    return uk_wide33_add_outer(uk_wide33_skew(1 - turn.coefficient * turn.squared,
                                              uk_wide3_scale(uk_wide_all(0.5), turn.phi)),
                               uk_wide3_scale(turn.coefficient, turn.phi), turn.phi);
}

/* The linear maps from twists to wrenches that inertias, and their derivatives, give rise to:
 *
 *   moment = turning angular + upper x linear,   force = lower x angular + mass linear. */
typedef struct uk_wide_map {
    uk_wide33 turning;
    uk_wide3 upper;
    uk_wide3 lower;
    uk_wide mass;
} uk_wide_map;

static inline uk_wide_spatial uk_wide_map_apply(const uk_wide_map *m, uk_wide_spatial a) {
    return (uk_wide_spatial){
        uk_wide3_add_cross(uk_wide33_apply(m->turning, a.angular), m->upper, a.linear),
        uk_wide3_add_cross(uk_wide3_scale(m->mass, a.linear), m->lower, a.angular)};
}

static inline uk_wide_spatial uk_wide_map_apply_transposed(const uk_wide_map *m,
                                                           uk_wide_spatial a) {
    uk_wide3 angular = uk_wide3_scale(a.angular.x, m->turning.row[0]);
    angular = uk_wide3_add_scaled(angular, a.angular.y, m->turning.row[1]);
    angular = uk_wide3_add_scaled(angular, a.angular.z, m->turning.row[2]);
    return (uk_wide_spatial){
        uk_wide3_add_cross(angular, a.linear, m->lower),
        uk_wide3_add_cross(uk_wide3_scale(m->mass, a.linear), a.angular, m->upper)};
}

/* m + a b' - (a . b) I,  which is  m + [b] [a]. */
static inline uk_wide33 uk_wide33_add_crosses(uk_wide33 m, uk_wide3 a, uk_wide3 b) {
    const uk_wide diagonal = uk_wide3_dot(a, b);
    m = uk_wide33_add_outer(m, a, b);
    m.row[0].x -= diagonal;
    m.row[1].y -= diagonal;
    m.row[2].z -= diagonal;
    return m;
}

static inline uk_wide_map uk_wide_inertia(uk_wide mass, uk_wide3 applied, uk_wide3 sensed,
                                          uk_wide33 tensor) {
    const uk_wide3 back = uk_wide3_scale(-mass, sensed);
    return (uk_wide_map){uk_wide33_add_crosses(tensor, back, applied),
                         uk_wide3_scale(mass, applied), back, mass};
}

/* Writes uk_spatial_inertia. */
static inline void uk_wide_inertia_scatter(uk_wide mass, uk_wide3 applied, uk_wide3 sensed,
                                           uk_wide33 tensor, uk_mat6 *first, uk_spacing q) {
    const uk_wide zero = {0};
    const uk_wide_map map = uk_wide_inertia(mass, applied, sensed, tensor);
    const uk_wide3 *t = map.turning.row;
    const uk_wide3 u = map.upper;
    const uk_wide3 l = map.lower;
    const uk_wide entries[6][6] = {
        {t[0].x, t[0].y, t[0].z, zero, -u.z, u.y}, {t[1].x, t[1].y, t[1].z, u.z, zero, -u.x},
        {t[2].x, t[2].y, t[2].z, -u.y, u.x, zero}, {zero, -l.z, l.y, mass, zero, zero},
        {l.z, zero, -l.x, zero, mass, zero},       {-l.y, l.x, zero, zero, zero, mass}};
    uk_wide_scatter((const uk_wide *)entries, 36, (double *)first, q);
}

#endif

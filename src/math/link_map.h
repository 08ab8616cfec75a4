/* The linear maps from twists to wrenches that inertias, and their derivatives, give rise to:
 *
 *   moment = turning angular + upper x linear,   force = lower x angular + mass linear. */
#ifndef UK_MATH_LINK_MAP_H
#define UK_MATH_LINK_MAP_H

#include "src/math/spatial.h"

typedef struct uk_link_map {
    uk_mat3 turning;
    uk_vec3 upper;
    uk_vec3 lower;
    double mass;
} uk_link_map;

/* Of a matrix that has this form. */
static inline uk_link_map uk_link_map_of(const uk_mat6 *m) {
    const uk_vec6 *r = m->row;
    return (uk_link_map){{{uk_angular(&r[0]), uk_angular(&r[1]), uk_angular(&r[2])}},
                         {r[2].v[4], r[0].v[5], r[1].v[3]},
                         {r[5].v[1], r[3].v[2], r[4].v[0]},
                         r[3].v[3]};
}

static inline uk_mat6 uk_link_map_matrix(const uk_link_map *m) {
    return uk_mat6_from_blocks(m->turning, uk_mat3_skew(m->upper), uk_mat3_skew(m->lower),
                               uk_mat3_diagonal(m->mass));
}

/* a + scale b */
static inline uk_link_map uk_link_map_add_scaled(uk_link_map a, double scale, uk_link_map b) {
    return (uk_link_map){uk_mat3_add_scaled(a.turning, scale, b.turning),
                         uk_vec3_add_scaled(a.upper, scale, b.upper),
                         uk_vec3_add_scaled(a.lower, scale, b.lower), a.mass + scale * b.mass};
}

/* As uk_carry_wrench_matrix. */
static inline uk_link_map uk_link_map_carrying(const uk_vec6 *wrench) {
    const uk_vec3 force = uk_vec3_scale(-1, uk_linear(wrench));
    return (uk_link_map){uk_mat3_skew(uk_vec3_scale(-1, uk_angular(wrench))), force, force, 0};
}

static inline uk_vec6 uk_link_map_apply_transposed(const uk_link_map *m, const uk_vec6 *a) {
    return uk_spatial(
        uk_vec3_add(uk_mat3_apply_transposed(m->turning, uk_angular(a)),
                    uk_vec3_cross(uk_linear(a), m->lower)),
        uk_vec3_add_scaled(uk_vec3_cross(uk_angular(a), m->upper), m->mass, uk_linear(a)));
}

/* A link's wrench per unit of its twist, of its drift, and of its twist at an earlier pose. */
typedef struct uk_link_maps {
    uk_link_map twist;
    uk_link_map drift;
    uk_link_map earlier;
} uk_link_maps;

#endif

/* Up to four points of the difference of two convex cores, and their point nearest to 0. */
#ifndef UK_COLLISION_SIMPLEX_H
#define UK_COLLISION_SIMPLEX_H

#include "src/collision/solid.h"

/* Two convex solids at their places. */
typedef struct uk_couple {
    const uk_solid *solids[2];
    uk_place places[2];
} uk_couple;

typedef struct uk_difference {
    uk_vec3 offset; /* A point of the second core less one of the first. */
    uk_vec3 first;
    int corners[2];
} uk_difference;

typedef struct uk_simplex {
    int count;
    uk_difference points[4];
    double weights[4]; /* Of the nearest point. */
} uk_simplex;

/* The difference that lies lowest along `normal`. `near` may be NULL. */
static inline uk_difference uk_lowest_difference(const uk_couple *couple, uk_vec3 normal,
                                                 const uk_difference *near) {
    uk_difference lowest;
    uk_vec3 points[2];
    for (int side = 0; side < 2; side++) {
        const uk_place *place = &couple->places[side];
        const uk_vec3 direction = uk_mat3_apply_transposed(place->rotation, normal);
        const uk_support support =
            uk_solid_support(couple->solids[side], uk_vec3_scale(side ? -1 : 1, direction),
                             near ? near->corners[side] : -1);
        points[side] = uk_place_point(place, support.point);
        lowest.corners[side] = support.corner;
    }
    lowest.first = points[0];
    lowest.offset = uk_vec3_sub(points[1], points[0]);
    return lowest;
}

/* Returns the point nearest to `target`, less `target`, and keeps only the points that it needs.
 * Four are kept only if they hold it. */
uk_vec3 uk_simplex_reduce(uk_simplex *simplex, uk_vec3 target);

/* The expanding polytope method, from a simplex that holds 0 or comes very close to it. Finds the
 * normal along which the cores overlap least, to within `tolerance`, and leaves the simplex at
 * their deepest points. Returns the gap along it. */
double uk_expand_polytope(const uk_couple *couple, double tolerance, uk_simplex *simplex,
                          uk_vec3 *normal);

#endif

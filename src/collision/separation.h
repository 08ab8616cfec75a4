/* The signed distance between two convex solids, and the features at which they have it. */
#ifndef UK_COLLISION_SEPARATION_H
#define UK_COLLISION_SEPARATION_H

#include "src/collision/features.h"
#include "src/collision/simplex.h"

typedef struct uk_separation {
    double gap; /* m, between the surfaces; in overlap, minus the least shift that parts them. */
    uk_vec3 normal; /* From the first to the second. */
    uk_simplex simplex;
} uk_separation;

/* Gives up with a lower bound, and a normal that shows it, once that passes `enough`. */
uk_separation uk_separate(const uk_couple *couple, double enough);

/* The gap between the planes that touch the two solids across `normal`. */
static inline double uk_gap_along(const uk_couple *couple, uk_vec3 normal) {
    return uk_vec3_dot(normal, uk_lowest_difference(couple, normal, NULL).offset) -
           couple->solids[0]->radius - couple->solids[1]->radius;
}

/* A side's closest point, on its core. */
uk_vec3 uk_separation_point(const uk_separation *separation, int side);
/* The least feature that holds that point. A face's `at` is the point's too. */
uk_feature uk_separation_feature(const uk_couple *couple, const uk_separation *separation,
                                 int side);
/* A hull's facet is flat only to its `flatness`. This names the point by the corners that it really
 * lies between, which may be no edge or face of the hull, in any order, and so serve only with
 * UK_HOLD_FIXED. The simplex has at most three points. */
uk_feature uk_separation_witness(const uk_separation *separation, int side, int geom);

#endif

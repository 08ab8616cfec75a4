/* The flat or straight part of a convex solid that most nearly faces some way. */
#ifndef UK_COLLISION_PATCH_H
#define UK_COLLISION_PATCH_H

#include "src/collision/solid.h"

typedef struct uk_patch {
    /* A face's corners, counter-clockwise; a disc counts as the polygon of its rim's corners. Or
     * the two ends of a line. A sphere and an ellipsoid have none. */
    const int *outline;
    int count;
    /* Of a face: */
    const int *face; /* Three corners that span it. */
    uk_vec3 normal;
    double area;
} uk_patch;

/* `outward` is a unit vector in the solid's frame. */
uk_patch uk_solid_patch(const uk_solid *solid, uk_vec3 outward);

/* Whether two corners of a polyhedron or a capsule are joined by an edge, not just across a face.
 */
bool uk_solid_has_edge(const uk_solid *solid, int corner, int other_corner);

static inline bool uk_patch_is_face(const uk_patch *patch) {
    return patch->count > 2;
}

#endif

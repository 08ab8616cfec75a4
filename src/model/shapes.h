/* A shape as a core (a point, segment, box or cylinder) that is grown by a radius. */
#ifndef UK_MODEL_SHAPES_H
#define UK_MODEL_SHAPES_H

#include <stdbool.h>

#include "src/math/vec3.h"
#include "ukemi/builder.h"

static inline bool uk_shape_is_round(uk_shape shape) {
    return shape == UK_SHAPE_SPHERE || shape == UK_SHAPE_CAPSULE;
}

static inline double uk_shape_radius(const uk_geom_spec *geom) {
    return uk_shape_is_round(geom->shape) ? geom->dimensions[0] : 0;
}

/* The point of the core at `unit`, whose entries run from -1 to 1 across the core. It is linear in
 * the dimensions. */
static inline uk_vec3 uk_shape_point(uk_shape shape, const double *dimensions, uk_vec3 unit) {
    switch (shape) {
    case UK_SHAPE_CAPSULE:
        return (uk_vec3){0, 0, unit.z * dimensions[1]};
    case UK_SHAPE_CYLINDER:
        return (uk_vec3){unit.x * dimensions[0], unit.y * dimensions[0], unit.z * dimensions[1]};
    case UK_SHAPE_BOX:
        return (uk_vec3){unit.x * dimensions[0], unit.y * dimensions[1], unit.z * dimensions[2]};
    default:
        return (uk_vec3){0};
    }
}

/* The radius of a sphere about the geom's origin that holds it. */
static inline double uk_shape_bound(const uk_geom_spec *geom) {
    const uk_vec3 corner = {1, geom->shape == UK_SHAPE_BOX, 1};
    return uk_vec3_norm(uk_shape_point(geom->shape, geom->dimensions, corner)) +
           uk_shape_radius(geom);
}

#endif

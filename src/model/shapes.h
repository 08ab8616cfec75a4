/* A shape other than a mesh, as a core that is grown by a radius. */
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

/* The half-lengths of a box round the core. They are linear in the dimensions. */
static inline uk_vec3 uk_shape_scale(uk_shape shape, const double *dimensions) {
    switch (shape) {
    case UK_SHAPE_CAPSULE:
        return (uk_vec3){0, 0, dimensions[1]};
    case UK_SHAPE_CYLINDER:
    case UK_SHAPE_CONE:
        return (uk_vec3){dimensions[0], dimensions[0], dimensions[1]};
    case UK_SHAPE_BOX:
    case UK_SHAPE_ELLIPSOID:
        return uk_vec3_load(dimensions);
    default:
        return (uk_vec3){0};
    }
}

/* The radius of a sphere about the geom's origin that holds it. */
static inline double uk_shape_bound(const uk_geom_spec *geom) {
    uk_vec3 corner = uk_shape_scale(geom->shape, geom->dimensions);
    if (geom->shape == UK_SHAPE_ELLIPSOID) {
        return fmax(corner.x, fmax(corner.y, corner.z));
    }
    corner.y = geom->shape == UK_SHAPE_BOX ? corner.y : 0;
    return uk_vec3_norm(corner) + uk_shape_radius(geom);
}

#endif

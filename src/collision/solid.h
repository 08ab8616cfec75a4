/* A geom's shape in its own frame: a core with numbered corners, grown by a radius. */
#ifndef UK_COLLISION_SOLID_H
#define UK_COLLISION_SOLID_H

#include "src/model/model.h"

/* A mesh's corners are its vertices. Those of the other shapes are points of the cube from -1 to 1,
 * stretched by the solid's `scale`. */
enum { UK_RIM_CORNERS = 16 }; /* The lower rim's come first, then the upper's; from x towards y. */
enum {
    UK_CORNER_BOTTOM = 2 * UK_RIM_CORNERS, /* The ends of the axis. */
    UK_CORNER_TOP,
    UK_CORNER_ORIGIN,
    UK_CORNER_X,
    UK_CORNER_Y,
    UK_CORNER_Z,
    UK_CORNER_BOX /* Plus 4, 2 and 1 for positive x, y and z. */
};
enum { UK_CORNER_COUNT = UK_CORNER_BOX + 8 };

typedef struct uk_solid {
    int geom;
    int link;
    uk_shape shape;
    const uk_surface *surface;
    uk_vec3 position; /* In the link's frame. */
    uk_mat3 rotation;
    uk_vec3 scale;
    double radius;   /* Of a sphere or capsule, else 0. */
    uk_vec3 middle;  /* The centre of a box round the core, */
    uk_vec3 extents; /* and its half-lengths. */
    double bound;    /* The radius about `middle` that holds the solid. */
    double inradius; /* About that of the largest ball in it. */
    /* An edge or triangle of a mesh, as a convex solid of its own: its corners, and after an edge's
     * two, its number. */
    int part_count;
    int part[3];
} uk_solid;

/* Where a solid's frame is. */
typedef struct uk_place {
    uk_vec3 position;
    uk_mat3 rotation;
} uk_place;

/* A point of a core, with the corner that it is, or with the centre of the rim that it lies on. */
typedef struct uk_support {
    uk_vec3 point;
    int corner;
} uk_support;

extern const uk_vec3 uk_unit_corners[UK_CORNER_COUNT];

uk_solid uk_solid_of(const uk_model *model, int geom, const uk_surface *surface);

/* The point of a convex solid's core that lies furthest along `direction`. `hint` is a corner near
 * it, or -1. */
uk_support uk_solid_support(const uk_solid *solid, uk_vec3 direction, int hint);

static inline uk_vec3 uk_vec3_times(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline uk_vec3 uk_solid_corner(const uk_solid *solid, int corner) {
    return solid->surface ? solid->surface->vertices[corner].position
                          : uk_vec3_times(solid->scale, uk_unit_corners[corner]);
}

/* In its link's frame. */
static inline uk_vec3 uk_solid_centre(const uk_solid *solid) {
    return uk_vec3_add(solid->position, uk_mat3_apply(solid->rotation, solid->middle));
}

/* m: solids whose inner radii have this sum may pass so deep into each other, if they end clear. */
static inline double uk_unseen_depth(double inradii) {
    return uk_max(inradii, 1e-4) / 8;
}

/* A mesh geom may have no mesh. */
static inline bool uk_solid_exists(const uk_solid *solid) {
    return solid->surface ||
           (solid->shape != UK_SHAPE_MESH && solid->shape != UK_SHAPE_CONCAVE_MESH);
}

static inline bool uk_solid_is_convex(const uk_solid *solid) {
    return !solid->surface || solid->shape != UK_SHAPE_CONCAVE_MESH;
}

static inline bool uk_solid_has_rims(const uk_solid *solid) {
    return solid->shape == UK_SHAPE_CYLINDER || solid->shape == UK_SHAPE_CONE;
}

static inline bool uk_solid_is_curved(const uk_solid *solid) {
    return uk_solid_has_rims(solid) || solid->shape == UK_SHAPE_ELLIPSOID;
}

static inline uk_vec3 uk_place_point(const uk_place *place, uk_vec3 local) {
    return uk_vec3_add(place->position, uk_mat3_apply(place->rotation, local));
}

static inline uk_vec3 uk_place_unpoint(const uk_place *place, uk_vec3 point) {
    return uk_mat3_apply_transposed(place->rotation, uk_vec3_sub(point, place->position));
}

/* `inner` as `outer` sees it. */
static inline uk_place uk_place_within(const uk_place *outer, const uk_place *inner) {
    return (uk_place){uk_place_unpoint(outer, inner->position),
                      uk_mat3_multiply(uk_mat3_transpose(outer->rotation), inner->rotation)};
}

#endif

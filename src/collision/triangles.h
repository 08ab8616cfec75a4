/* Whether a moving point or edge meets a given triangle or ridge of a concave mesh. */
#ifndef UK_COLLISION_TRIANGLES_H
#define UK_COLLISION_TRIANGLES_H

#include "src/collision/narrow.h"

/* m: an overlap deeper than this is undone as a whole; see with_concave.c. */
#define UK_SKIN 2e-5
/* m: corners are taken this far into their own solid, so that they slide over seams. */
#define UK_NUDGE 2e-7

/* A point of a core in the mesh's frame, at the start and the end. */
typedef struct uk_path {
    uk_vec3 points[2];
    uk_vec3 nudge;
    double radius;
} uk_path;

/* Whether the point starts over the triangle and within `nearness`, or comes down onto it. Just
 * behind a triangle may be outside, where a thread runs out in a feather edge. */
bool uk_triangle_meets(const uk_surface *surface, int triangle, const uk_path *path,
                       double nearness);

/* Whether the point lies in the mesh, and is nearest to this triangle's facet. */
bool uk_triangle_buries(const uk_surface *surface, int triangle, uk_vec3 point);

/* Whether a point lies over the triangle. */
bool uk_triangle_holds(const uk_surface *surface, int triangle, uk_vec3 point);

/* Whether the point ends up cut by the triangle, whichever way it got there. */
bool uk_triangle_cuts_at_end(const uk_surface *surface, int triangle, const uk_path *path);

/* Whether a unit direction leads away from both of a ridge's triangles, to within a sine. */
static inline bool uk_ridge_faces(const uk_surface *surface, const uk_surface_edge *edge,
                                  uk_vec3 outward, double leeway) {
    const uk_vec3 span = uk_vec3_sub(surface->vertices[edge->vertices[1]].position,
                                     surface->vertices[edge->vertices[0]].position);
    const uk_vec3 across = uk_vec3_cross(span, outward);
    const uk_vec3 left = surface->triangles[edge->triangles[0]].normal;
    const uk_vec3 right = surface->triangles[edge->triangles[1]].normal;
    const double most = leeway * uk_vec3_norm(span);
    return uk_vec3_dot(left, across) < most && -uk_vec3_dot(right, across) < most &&
           uk_vec3_dot(uk_vec3_add(left, right), outward) > 0;
}

static inline uk_vec3 uk_ridge_outward(const uk_surface *surface, const uk_surface_edge *edge) {
    return uk_vec3_normalize(uk_vec3_add(surface->triangles[edge->triangles[0]].normal,
                                         surface->triangles[edge->triangles[1]].normal));
}

/* A ridge's share of the smoothing: its bend in right angles, up to 1. Rounded, so that it has no
 * derivative in the vertices. */
static inline double uk_ridge_weight(const uk_surface *surface, const uk_surface_edge *edge) {
    const double cosine = uk_vec3_dot(surface->triangles[edge->triangles[0]].normal,
                                      surface->triangles[edge->triangles[1]].normal);
    return round(32 * acos(uk_clamp(cosine, 0, 1)) / (UK_PI / 2)) / 32;
}

/* 1 if the ridge, from its lower corner to its higher, runs counter-clockwise about a unit normal
 * round its mesh; -1 if clockwise; 0 if it juts along the normal, and so bounds nothing. */
static inline int uk_ridge_sense(const uk_surface *surface, const uk_surface_edge *edge,
                                 uk_vec3 normal) {
    const uk_vec3 span = uk_vec3_sub(surface->vertices[edge->vertices[1]].position,
                                     surface->vertices[edge->vertices[0]].position);
    const double aside = uk_vec3_dot(uk_vec3_cross(span, normal), uk_ridge_outward(surface, edge));
    if (fabs(aside) < UK_TILTED_SINE * uk_vec3_norm(span)) {
        return 0;
    }
    return (aside > 0) == (edge->vertices[0] < edge->vertices[1]) ? 1 : -1;
}

/* Of two lines that cross, given the product of their senses. */
static inline uk_fade uk_crossing_fade(int sense) {
    if (sense == 0) {
        return UK_FADE_NEVER;
    }
    return sense > 0 ? UK_FADE_BY_ANGLE : UK_FADE_BY_SUPPLEMENT;
}

static inline const uk_surface_facet *uk_facet_of(const uk_surface *surface, int triangle) {
    return &surface->facets[surface->triangles[triangle].facet];
}

/* m. Meshes have many features to be near, so only those count that a step's fall could close. */
static inline double uk_query_mesh_nearness(const uk_query *query, const uk_solid *a,
                                            const uk_solid *b) {
    return uk_max(query->reach, uk_min(query->fall, uk_query_nearness(query, a, b)));
}

/* m: how far the relative motion of two solids can take a point off the line between its ends. */
static inline double uk_path_bulge(const uk_query *query, const uk_solid *a, const uk_solid *b) {
    double squared_turn = 0;
    for (int side = 0; side < 2; side++) {
        const uk_vec3 half =
            uk_quat_vector(query->frames[1]->links[(side ? b : a)->link].motion.rotation);
        squared_turn += 4 * uk_vec3_dot(half, half);
    }
    return squared_turn * uk_min(a->bound, b->bound) / 4;
}

#endif

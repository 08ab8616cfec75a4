/* A closed triangle mesh as collision reads it, in its geom's frame. Lengths are in m.
 *
 * It never changes once built. Its uk_mesh owns it, and is shared by counting references. */
#ifndef UK_GEOMETRY_SURFACE_H
#define UK_GEOMETRY_SURFACE_H

#include <stdbool.h>

#include "src/math/vec3.h"

typedef struct uk_surface_vertex {
    uk_vec3 position;
    uk_vec3 inward; /* Unit: against the mean of its triangles' normals, weighted by angle. */
    /* The angle defect over pi / 2, from 0 to 4, so 1 at a box's corner. It is the vertex's share
     * of the smoothing, and moving the vertices keeps it. */
    double weight;
    int source;      /* Its number in the mesh as given; the lowest, if it has duplicates. */
    bool is_tip;     /* It can be the first to touch a face: three or more ridges meet here. */
    int first_spoke; /* Into `spokes`. */
    int spoke_count;
    bool is_irregular; /* At a sliver or a pinch, where normals do not tell inside from outside. */
} uk_surface_vertex;

/* An edge as one of its ends sees it. */
typedef struct uk_surface_spoke {
    int vertex;   /* The other end. */
    int triangle; /* The one to the left, going out. */
} uk_surface_spoke;

typedef struct uk_surface_edge {
    int vertices[2];
    int triangles[2]; /* The first runs from vertices[0] to vertices[1]. */
    bool is_ridge;    /* Convex, and between two facets. */
} uk_surface_edge;

/* Corners run counter-clockwise seen from outside; edge i leads from corner i to the next. */
typedef struct uk_surface_triangle {
    int corners[3];
    int edges[3];
    int facet;
    uk_vec3 normal; /* Unit, outward. A sliver has its facet's. */
    /* Bit i: corner i; bit 3 + i: edge i. Each vertex and edge belongs to one triangle, so that a
     * walk over triangles meets it once. */
    unsigned owned;
    bool is_sliver; /* No higher than `flatness` when the surface was built. */
} uk_surface_triangle;

/* Connected triangles that lie in one plane, within `flatness`. */
typedef struct uk_surface_facet {
    int corners[3]; /* Three of its vertices, far apart and counter-clockwise. */
    uk_vec3 normal; /* Of those three. */
    double area;
    int first_outline; /* Into `outlines`. Convex surfaces only. */
    int outline_count;
} uk_surface_facet;

/* A box round some triangles. The root is node 0, and a leaf holds at most four. */
typedef struct uk_surface_node {
    uk_vec3 low;
    uk_vec3 high;
    int first; /* A leaf's first triangle, or the first of two adjacent children. */
    int count; /* Of triangles; 0 unless it is a leaf. */
} uk_surface_node;

enum { UK_SURFACE_DEPTH = 48 }; /* No path from the root is longer. */

typedef struct uk_surface {
    uk_surface_vertex *vertices;
    uk_surface_spoke *spokes;
    uk_surface_edge *edges;
    uk_surface_triangle *triangles; /* In the order of the leaves. */
    uk_surface_facet *facets;
    int *outlines; /* Each facet's vertices, counter-clockwise. */
    uk_surface_node *nodes;
    int vertex_count;
    int edge_count;
    int triangle_count;
    int facet_count;
    int node_count;
    int longest_outline;
    bool is_convex;
    double flatness;   /* 2e-7 (1 + the largest coordinate), which covers a file's floats. */
    uk_vec3 centre;    /* Of the root's box. */
    double bound;      /* The radius about `centre` that holds it. */
    double inradius;   /* 3 volume / area: about half of its thickness, or more. */
    double thickening; /* What a flat mesh's hull was given, half on each side; else 0. */
} uk_surface;

typedef struct uk_surface_point {
    uk_vec3 position;
    double distance; /* Negative inside. */
    int triangle;
} uk_surface_point;

static inline uk_vec3 uk_surface_corner(const uk_surface *surface, int triangle, int corner) {
    return surface->vertices[surface->triangles[triangle].corners[corner]].position;
}

/* The triangle on the other side of a triangle's edge. */
static inline int uk_surface_neighbour(const uk_surface *surface, int triangle, int edge) {
    const int *both = surface->edges[surface->triangles[triangle].edges[edge]].triangles;
    return both[both[0] == triangle];
}

/* The closest point of the surface. Allocates nothing. */
uk_surface_point uk_surface_closest(const uk_surface *surface, uk_vec3 point);

#endif

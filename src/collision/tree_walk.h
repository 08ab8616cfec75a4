/* Walks the tree of boxes round a surface's triangles. */
#ifndef UK_COLLISION_TREE_WALK_H
#define UK_COLLISION_TREE_WALK_H

#include <stddef.h>

#include "solvers/block.h"
#include "src/collision/solid.h"
#include "src/geometry/surface.h"

typedef struct uk_box {
    uk_vec3 low;
    uk_vec3 high;
} uk_box;

#define UK_EMPTY_BOX                                                                               \
    {                                                                                              \
        {INFINITY, INFINITY, INFINITY}, {                                                          \
            -INFINITY, -INFINITY, -INFINITY                                                        \
        }                                                                                          \
    }

typedef struct uk_walk {
    const uk_surface *surface;
    int stack[UK_SURFACE_DEPTH + 2];
    int depth;
} uk_walk;

static inline void uk_walk_begin(uk_walk *walk, const uk_surface *surface) {
    walk->surface = surface;
    walk->stack[0] = 0;
    walk->depth = 1;
}

/* NULL at the end. */
static inline const uk_surface_node *uk_walk_next(uk_walk *walk) {
    return walk->depth > 0 ? &walk->surface->nodes[walk->stack[--walk->depth]] : NULL;
}

/* Goes on into the node last given. A leaf has triangles instead, and another node has none. */
static inline void uk_walk_enter(uk_walk *walk, const uk_surface_node *node) {
    if (node->count == 0) {
        walk->stack[walk->depth++] = node->first + 1;
        walk->stack[walk->depth++] = node->first;
    }
}

static inline uk_vec3 uk_vec3_abs(uk_vec3 a) {
    return (uk_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline uk_vec3 uk_node_middle(const uk_surface_node *node) {
    return uk_vec3_scale(0.5, uk_vec3_add(node->low, node->high));
}

static inline uk_vec3 uk_node_extents(const uk_surface_node *node) {
    return uk_vec3_scale(0.5, uk_vec3_sub(node->high, node->low));
}

/* The half-lengths of a box round a turned one. */
static inline uk_vec3 uk_turned_extents(const uk_mat3 *rotation, uk_vec3 extents) {
    return (uk_vec3){uk_vec3_dot(uk_vec3_abs(rotation->row[0]), extents),
                     uk_vec3_dot(uk_vec3_abs(rotation->row[1]), extents),
                     uk_vec3_dot(uk_vec3_abs(rotation->row[2]), extents)};
}

static inline uk_box uk_box_about(uk_vec3 middle, uk_vec3 extents, double padding) {
    const uk_vec3 padded = uk_vec3_add(extents, (uk_vec3){padding, padding, padding});
    return (uk_box){uk_vec3_sub(middle, padded), uk_vec3_add(middle, padded)};
}

static inline uk_box uk_box_union(uk_box a, uk_box b) {
    return (uk_box){
        {uk_min(a.low.x, b.low.x), uk_min(a.low.y, b.low.y), uk_min(a.low.z, b.low.z)},
        {uk_max(a.high.x, b.high.x), uk_max(a.high.y, b.high.y), uk_max(a.high.z, b.high.z)}};
}

static inline bool uk_boxes_meet(uk_box a, uk_box b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline bool uk_box_meets(const uk_box *box, const uk_surface_node *node) {
    return uk_boxes_meet(*box, (uk_box){node->low, node->high});
}

/* A box that moves between two places in the mesh's frame. A large one that is turned there, such
 * as a table's, rules out far more by its own sides than by a box round it. */
typedef struct uk_turned_box {
    uk_place places[2];
    uk_box own; /* In its own frame. */
} uk_turned_box;

/* Whether the node lies beyond the same side at both places. */
static inline bool uk_turned_box_misses(const uk_turned_box *box, const uk_surface_node *node) {
    uk_box seen[2];
    for (int time = 0; time < 2; time++) {
        const uk_mat3 inverse = uk_mat3_transpose(box->places[time].rotation);
        seen[time] = uk_box_about(uk_place_unpoint(&box->places[time], uk_node_middle(node)),
                                  uk_turned_extents(&inverse, uk_node_extents(node)), 0);
    }
    return !uk_boxes_meet(uk_box_union(seen[0], seen[1]), box->own);
}

/* The next leaf that meets both boxes, or NULL at the end. `turned` may be NULL. */
static inline const uk_surface_node *uk_walk_next_leaf_in_both(uk_walk *walk, const uk_box *box,
                                                               const uk_turned_box *turned) {
    for (const uk_surface_node *node; (node = uk_walk_next(walk)) != NULL;) {
        if (uk_box_meets(box, node) && !(turned && uk_turned_box_misses(turned, node))) {
            if (node->count > 0) {
                return node;
            }
            uk_walk_enter(walk, node);
        }
    }
    return NULL;
}

static inline const uk_surface_node *uk_walk_next_leaf(uk_walk *walk, const uk_box *box) {
    return uk_walk_next_leaf_in_both(walk, box, NULL);
}

static inline bool uk_triangle_owns_corner(const uk_surface_triangle *triangle, int i) {
    return triangle->owned >> (unsigned)i & 1U;
}

static inline bool uk_triangle_owns_edge(const uk_surface_triangle *triangle, int i) {
    return triangle->owned >> (3U + (unsigned)i) & 1U;
}

#endif

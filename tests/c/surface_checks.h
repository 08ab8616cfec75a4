/* The promises of surface.h, checked one by one. */
#ifndef UK_TESTS_SURFACE_CHECKS_H
#define UK_TESTS_SURFACE_CHECKS_H

#include "tests/c/meshes.h"

static inline void check_edges(const uk_surface *s) {
    int owned_corners = 0;
    assert_int_equal(2 * s->edge_count, 3 * s->triangle_count);
    for (int side = 0; side < 3 * s->triangle_count; side++) {
        const int t = side / 3;
        const unsigned i = (unsigned)side % 3;
        const uk_surface_triangle *own = &s->triangles[t];
        const uk_surface_edge *edge = &s->edges[own->edges[i]];
        const int which = edge->triangles[1] == t;
        assert_int_equal(edge->triangles[which], t);
        assert_int_equal(edge->vertices[which], own->corners[i]);
        assert_int_equal(edge->vertices[!which], own->corners[(i + 1) % 3]);
        assert_int_equal(own->owned >> (3 + i) & 1U, !which);
        owned_corners += (int)(own->owned >> i & 1U);
    }
    assert_int_equal(owned_corners, s->vertex_count);
}

static inline void check_vertices(const uk_surface *s) {
    for (int v = 0; v < s->vertex_count; v++) {
        const uk_surface_vertex *vertex = &s->vertices[v];
        assert_near(uk_vec3_norm(vertex->inward), 1, 1e-12);
        assert_true(vertex->weight >= 0 && vertex->weight <= 4);
        assert_true(vertex->is_tip || !s->is_convex);
        assert_true(sqrt(uk_distance_squared(vertex->position, s->centre)) <= s->bound + 1e-15);
        for (int i = 0; i < vertex->spoke_count; i++) {
            const uk_surface_spoke spoke = s->spokes[vertex->first_spoke + i];
            const int *at = s->triangles[spoke.triangle].corners;
            const int corner = at[2] == v ? 2 : at[1] == v;
            assert_int_equal(at[corner], v);
            assert_int_equal(at[(corner + 1) % 3], spoke.vertex);
        }
    }
}

/* The plane through three corners may tilt against the one that gathered the facet. */
static inline void check_facets(const uk_surface *s) {
    for (int side = 0; side < 3 * s->triangle_count; side++) {
        const uk_surface_triangle *own = &s->triangles[side / 3];
        const uk_surface_facet *facet = &s->facets[own->facet];
        const uk_vec3 offset = uk_vec3_sub(uk_surface_corner(s, side / 3, side % 3),
                                           s->vertices[facet->corners[0]].position);
        assert_near(uk_vec3_dot(offset, facet->normal), 0, 5 * s->flatness);
        assert_true(uk_vec3_dot(own->normal, facet->normal) > 0);
    }
    for (const uk_surface_facet *f = s->facets; s->is_convex && f < s->facets + s->facet_count;
         f++) {
        const int *outline = s->outlines + f->first_outline;
        const int count = f->outline_count;
        assert_true(count >= 3 && count <= s->longest_outline);
        for (int i = 0; i < count; i++) {
            const uk_vec3 turn = uk_triangle_cross(s->vertices[outline[i]].position,
                                                   s->vertices[outline[(i + 1) % count]].position,
                                                   s->vertices[outline[(i + 2) % count]].position);
            assert_true(uk_vec3_dot(turn, f->normal) > 0);
        }
    }
}

static inline void check_tree(const uk_surface *s) {
    int covered = 0;
    for (const uk_surface_node *node = s->nodes; node < s->nodes + s->node_count; node++) {
        assert_true(node->count <= 4);
        covered += node->count;
        for (int i = 0; i < (node->count > 0 ? 3 * node->count : 4); i++) {
            uk_vec3 point;
            if (node->count > 0) {
                point = uk_surface_corner(s, node->first + i / 3, i % 3);
            } else {
                point =
                    i % 2 ? s->nodes[node->first + i / 2].low : s->nodes[node->first + i / 2].high;
            }
            const uk_vec3 held = uk_vec3_lowest(node->high, uk_vec3_highest(node->low, point));
            assert_near(uk_distance_squared(point, held), 0, 0);
        }
    }
    assert_int_equal(covered, s->triangle_count);
}

static inline const uk_surface *checked_surface(const uk_mesh *mesh, bool is_convex) {
    const uk_surface *s = surface_of(mesh, is_convex);
    check_edges(s);
    check_vertices(s);
    check_facets(s);
    check_tree(s);
    return s;
}

#endif

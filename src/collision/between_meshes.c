/* Two meshes, one or both concave: the tips of each against the other's triangles, and ridge
 * against ridge. Nothing can enter the other without one of those meeting first. */
#include "src/collision/encounter.h"

enum { LEAF_TRIANGLES = 4 };
static const double LEEWAY = 0.05; /* Before the turn over the step is added. */

typedef struct leaf {
    int first;
    int count;
    uk_moving_triangle triangles[LEAF_TRIANGLES];
} leaf;

static void move_leaf(const uk_encounter *e, int side, const uk_surface_node *node, leaf *moved) {
    const uk_surface *surface = e->solids[side]->surface;
    moved->first = node->first;
    moved->count = node->count;
    for (int t = 0; t < node->count; t++) {
        uk_moving_triangle *triangle = &moved->triangles[t];
        triangle->index = node->first + t;
        triangle->own = &surface->triangles[triangle->index];
        triangle->level = uk_vec3_dot(triangle->own->normal,
                                      uk_vertex_position(surface, triangle->own->corners[0]));
        for (int i = 0; i < 6; i++) {
            triangle->corners[i / 3][i % 3] =
                uk_place_point(&e->within[side][i / 3],
                               uk_vertex_position(surface, triangle->own->corners[i % 3]));
        }
    }
}

/* Fills the other's heights over the triangle at the start. Returns whether it stays clear to one
 * side. */
static bool stays_aside(const uk_encounter *e, const uk_moving_triangle *triangle,
                        const uk_moving_triangle *other, double heights[3]) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int i = 5; i >= 0; i--) {
        heights[i % 3] =
            uk_vec3_dot(triangle->own->normal, other->corners[i / 3][i % 3]) - triangle->level;
        lowest = uk_min(lowest, heights[i % 3]);
        highest = uk_max(highest, heights[i % 3]);
    }
    return lowest > e->padding || highest < -e->padding;
}

/* Whether an edge of the other goes through a side's triangle at the start. The other mesh is taken
 * less its skin, so that edges that only touch do not count, and those in line with a ridge do. */
static bool is_pierced(const uk_encounter *e, int side, const uk_moving_triangle *const pair[2],
                       const double heights[3]) {
    if (uk_min(heights[0], uk_min(heights[1], heights[2])) > -UK_SKIN / 4 ||
        uk_max(heights[0], uk_max(heights[1], heights[2])) < -UK_SKIN) {
        return false;
    }
    uk_vec3 points[3];
    double levels[3];
    for (int i = 0; i < 3; i++) {
        const uk_vec3 nudge = uk_vertex_nudge(e, 1 - side, pair[1 - side]->own->corners[i]);
        points[i] = uk_vec3_add_scaled(pair[1 - side]->corners[0][i], UK_SKIN / UK_NUDGE, nudge);
        levels[i] = uk_vec3_dot(pair[side]->own->normal, points[i]) - pair[side]->level;
    }
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3;
        if (levels[i] * levels[next] < 0 &&
            uk_triangle_holds(e->solids[side]->surface, pair[side]->index,
                              uk_vec3_add_scaled(points[i], levels[i] / (levels[i] - levels[next]),
                                                 uk_vec3_sub(points[next], points[i])))) {
            return true;
        }
    }
    return false;
}

static void try_leaves(uk_encounter *e, const leaf leaves[2]) {
    for (int i = 0; i < leaves[0].count * leaves[1].count; i++) {
        const uk_moving_triangle *const pair[2] = {&leaves[0].triangles[i / leaves[1].count],
                                                   &leaves[1].triangles[i % leaves[1].count]};
        double heights[2][3];
        if (stays_aside(e, pair[0], pair[1], heights[0]) ||
            stays_aside(e, pair[1], pair[0], heights[1])) {
            continue;
        }
        e->is_pierced = e->is_pierced || is_pierced(e, 0, pair, heights[0]) ||
                        is_pierced(e, 1, pair, heights[1]);
        if (!e->only_tests) {
            uk_find_tips(e, 0, pair);
            uk_find_tips(e, 1, pair);
            uk_find_ridges(e, pair);
        }
    }
}

static bool may_meet(const uk_encounter *e, int side, const uk_surface_node *const nodes[2]) {
    uk_box boxes[2];
    for (int time = 0; time < 2; time++) {
        const uk_place *within = &e->within[side][time];
        boxes[time] = uk_box_about(
            uk_place_point(within, uk_node_middle(nodes[side])),
            uk_turned_extents(&within->rotation, uk_node_extents(nodes[side])), e->padding);
    }
    const uk_box box = uk_box_union(boxes[0], boxes[1]);
    return uk_box_meets(&box, nodes[1 - side]);
}

/* Visits the pairs of leaves whose boxes come near each other on the way. */
UK_KERNEL static void walk_pairs(uk_encounter *e) {
    leaf leaves[2];
    leaves[0].first = leaves[1].first = -1;
    int stack[2 * UK_SURFACE_DEPTH + 2][2];
    stack[0][0] = stack[0][1] = 0;
    for (int depth = 1; depth-- > 0 && !(e->only_tests && e->is_pierced);) {
        const int pair[2] = {stack[depth][0], stack[depth][1]};
        const uk_surface_node *const nodes[2] = {&e->solids[0]->surface->nodes[pair[0]],
                                                 &e->solids[1]->surface->nodes[pair[1]]};
        if (!may_meet(e, 1, nodes) || !may_meet(e, 0, nodes)) {
            continue;
        }
        if (nodes[0]->count > 0 && nodes[1]->count > 0) {
            for (int side = 0; side < 2; side++) {
                if (leaves[side].first != nodes[side]->first) {
                    move_leaf(e, side, nodes[side], &leaves[side]);
                }
            }
            try_leaves(e, leaves);
            continue;
        }
        const uk_vec3 sizes[2] = {uk_node_extents(nodes[0]), uk_node_extents(nodes[1])};
        const int split = nodes[0]->count > 0 ||
                          (nodes[1]->count == 0 &&
                           uk_vec3_dot(sizes[1], sizes[1]) > uk_vec3_dot(sizes[0], sizes[0]));
        for (int child = 0; child < 2; child++, depth++) {
            stack[depth][split] = nodes[split]->first + child;
            stack[depth][1 - split] = pair[1 - split];
        }
    }
}

/* With one of `times`, the meshes stay at the start. */
static uk_encounter encounter_of(uk_search *search, const uk_solid *first, const uk_solid *other,
                                 int times) {
    uk_encounter e = {.search = search, .solids = {first, other}};
    for (int time = 1; time >= 0; time--) {
        e.places[0] = uk_query_place(&search->query, first, time % times);
        e.places[1] = uk_query_place(&search->query, other, time % times);
        e.within[0][time] = uk_place_within(&e.places[1], &e.places[0]);
        e.within[1][time] = uk_place_within(&e.places[0], &e.places[1]);
    }
    return e;
}

/* Where no edge pierces, one vertex tells whether a mesh lies in the other. */
static bool has_overlap(const uk_encounter *e) {
    return e->is_pierced || uk_closest_to_vertex(e, 0, 0, UK_SKIN).distance < 0 ||
           uk_closest_to_vertex(e, 1, 0, UK_SKIN).distance < 0;
}

bool uk_meshes_overlap(uk_search *search, const uk_solid *first, const uk_solid *other) {
    uk_encounter e = encounter_of(search, first, other, 1);
    e.only_tests = true;
    walk_pairs(&e);
    return has_overlap(&e);
}

bool uk_find_between_meshes(uk_search *search, const uk_solid *first, const uk_solid *other,
                            bool is_entangled) {
    const uk_query *query = &search->query;
    uk_encounter e = encounter_of(search, first, other, 2);
    e.is_entangled = is_entangled;
    e.nearness = uk_query_mesh_nearness(query, first, other);
    e.padding = uk_max(0, e.nearness) + UK_SKIN + uk_path_bulge(query, first, other);
    const uk_quat turn =
        uk_quat_multiply(uk_quat_conjugate(query->frames[1]->links[first->link].motion.rotation),
                         query->frames[1]->links[other->link].motion.rotation);
    e.leeway = LEEWAY + 2 * uk_vec3_norm(uk_quat_vector(turn));
    walk_pairs(&e);
    for (int side = 0; side < 2 && is_entangled; side++) {
        uk_find_buried_tips(&e, side);
    }
    return has_overlap(&e);
}

/* Two meshes, one or both concave: the tips of each against the other's triangles, and ridge
 * against ridge. Nothing can enter the other without one of those meeting first. */
#include "src/collision/encounter.h"

/* A walk comes back to the same few leaves, so it keeps the last that it has moved. */
enum { LEAF_TRIANGLES = 4, KEPT_LEAVES = 16 };
static const double LEEWAY = 0.05; /* Before the turn over the step is added. */

typedef struct leaf {
    int first;
    int count;
    uk_moving_triangle triangles[LEAF_TRIANGLES];
    uk_surface_node still[LEAF_TRIANGLES]; /* A box round each, in its own frame, */
    uk_box swept[LEAF_TRIANGLES];          /* and round its way, padded, in the other's. */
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
        uk_box still = UK_EMPTY_BOX;
        uk_box swept = UK_EMPTY_BOX;
        for (int i = 0; i < 3; i++) {
            const uk_vec3 corner = uk_vertex_position(surface, triangle->own->corners[i]);
            still = uk_box_union(still, (uk_box){corner, corner});
            for (int time = 0; time < 2; time++) {
                triangle->corners[time][i] = uk_place_point(&e->within[side][time], corner);
                swept = uk_box_union(
                    swept, uk_box_about(triangle->corners[time][i], (uk_vec3){0}, e->padding));
            }
        }
        moved->still[t] = (uk_surface_node){.low = still.low, .high = still.high};
        moved->swept[t] = swept;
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

static void try_leaves(uk_encounter *e, const leaf *const leaves[2]) {
    for (int i = 0; i < leaves[0]->count * LEAF_TRIANGLES; i++) {
        const int first = i / LEAF_TRIANGLES;
        const int second = i % LEAF_TRIANGLES;
        if (second >= leaves[1]->count ||
            !uk_box_meets(&leaves[0]->swept[first], &leaves[1]->still[second]) ||
            !uk_box_meets(&leaves[1]->swept[second], &leaves[0]->still[first])) {
            continue;
        }
        const uk_moving_triangle *const pair[2] = {&leaves[0]->triangles[first],
                                                   &leaves[1]->triangles[second]};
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

/* A node of each mesh, and a box round its way in the other's frame. */
typedef struct node_pair {
    const uk_surface_node *nodes[2];
    uk_box swept[2];
} node_pair;

/* `spread` bounds the side's rotation at both times, entry by entry. */
static void set_node(const uk_encounter *e, int side, const uk_mat3 *spread, int index,
                     node_pair *pair) {
    const uk_surface_node *node = pair->nodes[side] = &e->solids[side]->surface->nodes[index];
    const uk_vec3 extents = uk_mat3_apply(*spread, uk_node_extents(node));
    const uk_vec3 from = uk_place_point(&e->within[side][0], uk_node_middle(node));
    const uk_vec3 half = uk_vec3_scale(
        0.5, uk_vec3_sub(uk_place_point(&e->within[side][1], uk_node_middle(node)), from));
    pair->swept[side] =
        uk_box_about(uk_vec3_add(from, half), uk_vec3_add(extents, uk_vec3_abs(half)), e->padding);
}

static uk_mat3 spread_of(const uk_place within[2]) {
    uk_mat3 spread;
    for (int i = 0; i < 3; i++) {
        const uk_vec3 from = uk_vec3_abs(within[0].rotation.row[i]);
        const uk_vec3 to = uk_vec3_abs(within[1].rotation.row[i]);
        spread.row[i] = uk_box_union((uk_box){from, from}, (uk_box){to, to}).high;
    }
    return spread;
}

static bool may_meet(const node_pair *pair) {
    return uk_box_meets(&pair->swept[0], pair->nodes[1]) &&
           uk_box_meets(&pair->swept[1], pair->nodes[0]);
}

/* The larger of two nodes, unless it is a leaf. */
static int side_to_split(const uk_surface_node *const nodes[2]) {
    const uk_vec3 sizes[2] = {uk_node_extents(nodes[0]), uk_node_extents(nodes[1])};
    return nodes[0]->count > 0 || (nodes[1]->count == 0 && uk_vec3_dot(sizes[1], sizes[1]) >
                                                               uk_vec3_dot(sizes[0], sizes[0]));
}

/* Visits the pairs of leaves whose boxes come near each other on the way. */
UK_KERNEL static void walk_pairs(uk_encounter *e) {
    const uk_mat3 spreads[2] = {spread_of(e->within[0]), spread_of(e->within[1])};
    leaf kept[2][KEPT_LEAVES];
    for (int i = 0; i < KEPT_LEAVES; i++) {
        kept[0][i].first = kept[1][i].first = -1;
    }
    node_pair stack[2 * UK_SURFACE_DEPTH + 2];
    set_node(e, 0, &spreads[0], 0, stack);
    set_node(e, 1, &spreads[1], 0, stack);
    for (int depth = may_meet(stack); depth-- > 0 && !(e->only_tests && e->is_pierced);) {
        const node_pair pair = stack[depth];
        if (pair.nodes[0]->count == 0 || pair.nodes[1]->count == 0) {
            const int split = side_to_split(pair.nodes);
            for (int child = 0; child < 2; child++) {
                stack[depth] = pair;
                set_node(e, split, &spreads[split], pair.nodes[split]->first + child,
                         &stack[depth]);
                depth += may_meet(&stack[depth]);
            }
            continue;
        }
        const leaf *leaves[2];
        for (int side = 0; side < 2; side++) {
            leaf *slot = &kept[side][pair.nodes[side]->first / 2 % KEPT_LEAVES];
            if (slot->first != pair.nodes[side]->first) {
                move_leaf(e, side, pair.nodes[side], slot);
            }
            leaves[side] = slot;
        }
        try_leaves(e, leaves);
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

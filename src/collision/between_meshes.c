/* Two meshes, one or both concave: the tips of each against the other's triangles, and ridge
 * against ridge. Nothing can enter the other without one of those meeting first. */
#include "src/collision/encounter.h"

static const double LEEWAY = 0.05; /* Before the turn over the step is added. */

static void try_leaves(uk_encounter *e, const uk_surface_node *const leaves[2]) {
    uk_find_tips(e, 0, leaves);
    uk_find_tips(e, 1, leaves);
    uk_find_ridges(e, leaves);
}

/* Whether an edge goes through a triangle at the start, by more than the skin on both sides. */
static bool pierces(const uk_surface *surface, int triangle, const uk_vec3 ends[2]) {
    const uk_surface_triangle *t = &surface->triangles[triangle];
    const uk_vec3 corner = uk_vertex_position(surface, t->corners[0]);
    const double first = uk_vec3_dot(t->normal, uk_vec3_sub(ends[0], corner));
    const double second = uk_vec3_dot(t->normal, uk_vec3_sub(ends[1], corner));
    return uk_min(first, second) < -UK_SKIN / 2 && uk_max(first, second) > UK_SKIN &&
           uk_triangle_holds(surface, triangle,
                             uk_vec3_add_scaled(ends[0], first / (first - second),
                                                uk_vec3_sub(ends[1], ends[0])));
}

static void note_entanglement(uk_encounter *e, const uk_surface_node *const leaves[2]) {
    for (int side = 0; side < 2; side++) {
        const uk_surface *own = e->solids[side]->surface;
        const uk_surface_node *other = leaves[1 - side];
        for (int i = 0; i < 3 * leaves[side]->count && !e->is_entangled; i++) {
            const uk_surface_edge *edge = uk_owned_edge(own, leaves[side], i);
            if (!edge) {
                continue;
            }
            const uk_vec3 ends[2] = {
                uk_place_point(&e->within[side][0], uk_vertex_position(own, edge->vertices[0])),
                uk_place_point(&e->within[side][0], uk_vertex_position(own, edge->vertices[1]))};
            for (int t = other->first; t < other->first + other->count; t++) {
                e->is_entangled = e->is_entangled || pierces(e->solids[1 - side]->surface, t, ends);
            }
        }
    }
}

static bool may_meet(const uk_encounter *e, int side, const uk_surface_node *const nodes[2],
                     int times) {
    uk_box boxes[2];
    for (int time = 0; time < times; time++) {
        const uk_place *within = &e->within[side][time];
        boxes[time] =
            uk_box_about(uk_place_point(within, uk_node_middle(nodes[side])),
                         uk_turned_extents(&within->rotation, uk_node_extents(nodes[side])),
                         times > 1 ? e->padding : 0);
    }
    const uk_box box = uk_box_union(boxes[0], boxes[times - 1]);
    return uk_box_meets(&box, nodes[1 - side]);
}

/* Visits the pairs of leaves that overlap at the start, or, with two `times`, on the way. */
static void walk_pairs(uk_encounter *e, int times,
                       void (*visit)(uk_encounter *, const uk_surface_node *const[2])) {
    int stack[2 * UK_SURFACE_DEPTH + 2][2];
    stack[0][0] = stack[0][1] = 0;
    for (int depth = 1; depth > 0;) {
        const int pair[2] = {stack[depth - 1][0], stack[depth - 1][1]};
        const uk_surface_node *const nodes[2] = {&e->solids[0]->surface->nodes[pair[0]],
                                                 &e->solids[1]->surface->nodes[pair[1]]};
        depth--;
        if (!may_meet(e, 1, nodes, times) || !may_meet(e, 0, nodes, times)) {
            continue;
        }
        if (nodes[0]->count > 0 && nodes[1]->count > 0) {
            visit(e, nodes);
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

void uk_find_between_meshes(uk_search *search, const uk_solid *first, const uk_solid *other) {
    const uk_query *query = &search->query;
    uk_encounter e = {.search = search,
                      .solids = {first, other},
                      .nearness = uk_query_nearness(query, first, other)};
    e.padding = uk_max(0, e.nearness) + UK_SKIN + uk_path_bulge(query, first, other);
    for (int time = 1; time >= 0; time--) {
        e.places[0] = uk_query_place(query, first, time);
        e.places[1] = uk_query_place(query, other, time);
        e.within[0][time] = uk_place_within(&e.places[1], &e.places[0]);
        e.within[1][time] = uk_place_within(&e.places[0], &e.places[1]);
    }
    const uk_quat turn =
        uk_quat_multiply(uk_quat_conjugate(query->frames[1]->links[first->link].motion.rotation),
                         query->frames[1]->links[other->link].motion.rotation);
    e.leeway = LEEWAY + 2 * uk_vec3_norm(uk_quat_vector(turn));
    e.is_entangled = uk_closest_to_vertex(&e, 0, 0).distance < -UK_SKIN ||
                     uk_closest_to_vertex(&e, 1, 0).distance < -UK_SKIN;
    walk_pairs(&e, 1, note_entanglement);
    walk_pairs(&e, 2, try_leaves);
    for (int side = 0; side < 2 && e.is_entangled; side++) {
        uk_find_buried_tips(&e, side);
    }
}

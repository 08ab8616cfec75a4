/* Two meshes, one or both concave: the tips of each against the other's triangles, and ridge
 * against ridge. Nothing can enter the other without one of those meeting first. */
#include "src/collision/tree_walk.h"
#include "src/collision/triangles.h"

/* The sine by which a normal may lean into a mesh and still belong to its ridge or tip. */
static const double LEEWAY = 0.05;
static const double LEAST_CROSSING_SINE = 1e-3;

typedef struct encounter {
    uk_search *search;
    const uk_solid *solids[2];
    uk_place places[2];    /* In the world, at the start. */
    uk_place within[2][2]; /* [side][time], in the other side's frame. */
    double nearness;
    double padding;
    double leeway;     /* LEEWAY, and the turn over the step. */
    bool is_entangled; /* They start in overlap past the skin. */
} encounter;

static uk_vec3 position_of(const uk_surface *surface, int vertex) {
    return surface->vertices[vertex].position;
}

static bool juts_towards(const uk_surface *surface, int vertex, uk_vec3 outward, double leeway) {
    const uk_surface_vertex *tip = &surface->vertices[vertex];
    for (int i = 0; i < tip->spoke_count; i++) {
        const uk_vec3 span = uk_vec3_sub(
            position_of(surface, surface->spokes[tip->first_spoke + i].vertex), tip->position);
        if (uk_vec3_dot(span, outward) > leeway * uk_vec3_norm(span)) {
            return false;
        }
    }
    return true;
}

static uk_path path_of(const encounter *e, int side, int vertex) {
    const uk_surface_vertex *v = &e->solids[side]->surface->vertices[vertex];
    const uk_place *within = e->within[side];
    return (uk_path){.points = {uk_place_point(&within[0], v->position),
                                uk_place_point(&within[1], v->position)},
                     .nudge =
                         uk_mat3_apply(within[0].rotation, uk_vec3_scale(UK_NUDGE, v->inward))};
}

/* `side` has the tip. A buried one is taken whichever way it juts. */
static void try_tip(const encounter *e, int side, int vertex, const uk_path *path, int triangle,
                    bool is_buried) {
    const uk_solid *const own = e->solids[side];
    const uk_surface *surface = e->solids[1 - side]->surface;
    const uk_surface_facet *facet = uk_facet_of(surface, triangle);
    double gaps[2];
    for (int time = 0; time < 2; time++) {
        gaps[time] =
            uk_vec3_dot(facet->normal,
                        uk_vec3_sub(path->points[time], position_of(surface, facet->corners[0])));
    }
    if (!uk_query_wants(&e->search->query, gaps[0], gaps[1], fabs(gaps[1] - gaps[0]))) {
        return;
    }
    const uk_vec3 outward =
        uk_mat3_apply_transposed(e->within[side][0].rotation, uk_vec3_scale(-1, facet->normal));
    if (!is_buried && !(uk_triangle_meets(surface, triangle, path, e->nearness) &&
                        juts_towards(own->surface, vertex, outward, e->leeway))) {
        return;
    }
    const uk_place *place = &e->places[1 - side];
    uk_search_emit(
        e->search,
        &(uk_candidate){
            .features = {.sides = {uk_face_feature(e->solids[1 - side]->geom, facet->corners),
                                   uk_point_feature(own->geom, vertex)},
                         .normal = uk_mat3_apply(place->rotation, facet->normal),
                         .weight = uk_corner_weight(own, vertex)},
            .position = uk_place_point(place, path->points[0]),
            .gaps = {gaps[0], gaps[1]}});
}

static void try_tips(const encounter *e, int side, const uk_surface_node *const leaves[2]) {
    const uk_surface *own = e->solids[side]->surface;
    const uk_surface_node *other = leaves[1 - side];
    for (int i = 0; i < 3 * leaves[side]->count; i++) {
        const uk_surface_triangle *triangle = &own->triangles[leaves[side]->first + i / 3];
        const int vertex = triangle->corners[i % 3];
        if (!uk_triangle_owns_corner(triangle, i % 3) || !own->vertices[vertex].is_tip) {
            continue;
        }
        const uk_path path = path_of(e, side, vertex);
        const uk_box box = uk_box_union(uk_box_about(path.points[0], (uk_vec3){0}, e->padding),
                                        uk_box_about(path.points[1], (uk_vec3){0}, e->padding));
        for (int t = 0; t < other->count && uk_box_meets(&box, other); t++) {
            try_tip(e, side, vertex, &path, other->first + t, false);
        }
    }
}

/* An edge in the first mesh's frame. */
typedef struct line {
    uk_vec3 origin;
    uk_vec3 span;
} line;

/* An edge of the second mesh. */
typedef struct moving_edge {
    const uk_surface_edge *edge;
    line lines[2];
    uk_vec3 nudges[2]; /* Of its ends. */
} moving_edge;

/* Where the lines come closest, along each; false unless that is between the ends of both. */
static bool cross(line a, line b, double along[2]) {
    const uk_vec3 normal = uk_vec3_cross(a.span, b.span);
    const uk_vec3 turned = uk_vec3_scale(1 / uk_vec3_dot(normal, normal),
                                         uk_vec3_cross(normal, uk_vec3_sub(b.origin, a.origin)));
    along[0] = uk_vec3_dot(turned, b.span);
    along[1] = uk_vec3_dot(turned, a.span);
    return fabs(along[0] - 0.5) <= 0.5 + 1e-9 && fabs(along[1] - 0.5) <= 0.5 + 1e-9;
}

static line nudged(line l, uk_vec3 first, uk_vec3 second) {
    return (line){uk_vec3_add(l.origin, first), uk_vec3_add(l.span, uk_vec3_sub(second, first))};
}

/* As uk_triangle_meets. `normals` lead from the first edge to the second. */
static bool edges_meet(const encounter *e, const uk_surface_edge *edge, line fixed,
                       const moving_edge *moving, const uk_vec3 normals[2], double along[2]) {
    const uk_surface_vertex *vertices = e->solids[0]->surface->vertices;
    const line a = nudged(fixed, uk_vec3_scale(UK_NUDGE, vertices[edge->vertices[0]].inward),
                          uk_vec3_scale(UK_NUDGE, vertices[edge->vertices[1]].inward));
    line b[2];
    double gaps[2];
    for (int time = 0; time < 2; time++) {
        b[time] = nudged(moving->lines[time], moving->nudges[0], moving->nudges[1]);
        gaps[time] =
            uk_vec3_dot(normals[time], uk_vec3_sub(moving->lines[time].origin, fixed.origin));
    }
    if (gaps[0] < uk_max(e->nearness, 0) + UK_NUDGE && cross(a, b[0], along)) {
        return gaps[0] > -UK_SKIN ||
               (e->is_entangled &&
                uk_surface_closest(e->solids[0]->surface,
                                   uk_vec3_add_scaled(b[0].origin, along[1], b[0].span))
                        .distance < gaps[0] / 2);
    }
    if (gaps[1] >= 0 || gaps[0] < -UK_SKIN) {
        return false;
    }
    const double time = gaps[0] > 0 ? gaps[0] / (gaps[0] - gaps[1]) : 1;
    const line then = {uk_vec3_add_scaled(b[0].origin, time, uk_vec3_sub(b[1].origin, b[0].origin)),
                       uk_vec3_add_scaled(b[0].span, time, uk_vec3_sub(b[1].span, b[0].span))};
    return cross(a, then, along) || cross(a, b[1], along);
}

static double ridge_weight(const uk_solid *solid, const uk_surface_edge *edge) {
    return uk_min(1, (uk_corner_weight(solid, edge->vertices[0]) +
                      uk_corner_weight(solid, edge->vertices[1])) /
                         2);
}

static void try_ridges(const encounter *e, const uk_surface_edge *edge, line fixed,
                       const moving_edge *moving) {
    const uk_surface *surface = e->solids[0]->surface;
    const double lengths = uk_vec3_norm(fixed.span) * uk_vec3_norm(moving->lines[0].span);
    uk_vec3 crossings[2];
    uk_vec3 normals[2];
    double gaps[2];
    const uk_vec3 out = uk_vec3_add(surface->triangles[edge->triangles[0]].normal,
                                    surface->triangles[edge->triangles[1]].normal);
    for (int time = 0; time < 2; time++) {
        crossings[time] =
            uk_vec3_scale(1 / lengths, uk_vec3_cross(fixed.span, moving->lines[time].span));
        const double sine = uk_vec3_norm(crossings[time]);
        if (!(sine > LEAST_CROSSING_SINE)) {
            return;
        }
        normals[time] =
            uk_vec3_scale(copysign(1 / sine, uk_vec3_dot(crossings[time], out)), crossings[time]);
        gaps[time] =
            uk_vec3_dot(normals[time], uk_vec3_sub(moving->lines[time].origin, fixed.origin));
    }
    double along[2];
    if (!uk_query_wants(&e->search->query, gaps[0], gaps[1], fabs(gaps[1] - gaps[0])) ||
        !uk_ridge_faces(surface, edge, normals[0], e->leeway) ||
        !uk_ridge_faces(
            e->solids[1]->surface, moving->edge,
            uk_mat3_apply_transposed(e->within[1][0].rotation, uk_vec3_scale(-1, normals[0])),
            e->leeway) ||
        !edges_meet(e, edge, fixed, moving, normals, along)) {
        return;
    }
    const int *ends = moving->edge->vertices;
    const uk_feature_pair features = {
        .sides = {uk_line_feature(e->solids[0]->geom, edge->vertices[0], edge->vertices[1],
                                  along[0]),
                  uk_line_feature(e->solids[1]->geom, ends[0], ends[1], along[1])},
        .is_anchored = !uk_can_slide(crossings[0], crossings[1]),
        .normal = uk_mat3_apply(e->places[0].rotation, normals[0]),
        .weight =
            uk_min(ridge_weight(e->solids[0], edge), ridge_weight(e->solids[1], moving->edge))};
    const uk_vec3 point = uk_vec3_add_scaled(fixed.origin, along[0], fixed.span);
    uk_search_emit(e->search, &(uk_candidate){.features = features,
                                              .position = uk_place_point(&e->places[0], point),
                                              .gaps = {gaps[0], gaps[1]}});
}

static const uk_surface_edge *owned_edge(const uk_surface *surface, const uk_surface_node *leaf,
                                         int i) {
    const uk_surface_triangle *triangle = &surface->triangles[leaf->first + i / 3];
    return uk_triangle_owns_edge(triangle, i % 3) ? &surface->edges[triangle->edges[i % 3]] : NULL;
}

static void try_edges(const encounter *e, const uk_surface_node *const leaves[2]) {
    const uk_surface *first = e->solids[0]->surface;
    for (int i = 0; i < 3 * leaves[1]->count; i++) {
        moving_edge moving = {.edge = owned_edge(e->solids[1]->surface, leaves[1], i)};
        if (!moving.edge || !moving.edge->is_ridge) {
            continue;
        }
        const uk_path ends[2] = {path_of(e, 1, moving.edge->vertices[0]),
                                 path_of(e, 1, moving.edge->vertices[1])};
        uk_box box = uk_box_about(ends[0].points[0], (uk_vec3){0}, 0);
        for (int k = 0; k < 2; k++) {
            moving.lines[k] =
                (line){ends[0].points[k], uk_vec3_sub(ends[1].points[k], ends[0].points[k])};
            moving.nudges[k] = ends[k].nudge;
            const uk_vec3 half = uk_vec3_scale(0.5, moving.lines[k].span);
            box = uk_box_union(box, uk_box_about(uk_vec3_add(ends[0].points[k], half),
                                                 uk_vec3_abs(half), e->padding));
        }
        for (int k = 0; k < 3 * leaves[0]->count && uk_box_meets(&box, leaves[0]); k++) {
            const uk_surface_edge *edge = owned_edge(first, leaves[0], k);
            if (edge && edge->is_ridge) {
                const uk_vec3 origin = position_of(first, edge->vertices[0]);
                try_ridges(
                    e, edge,
                    (line){origin, uk_vec3_sub(position_of(first, edge->vertices[1]), origin)},
                    &moving);
            }
        }
    }
}

static void try_leaves(encounter *e, const uk_surface_node *const leaves[2]) {
    try_tips(e, 0, leaves);
    try_tips(e, 1, leaves);
    try_edges(e, leaves);
}

/* Whether an edge goes through a triangle at the start, by more than the skin on both sides. */
static bool pierces(const uk_surface *surface, int triangle, const uk_vec3 ends[2]) {
    const uk_surface_triangle *t = &surface->triangles[triangle];
    const uk_vec3 corner = position_of(surface, t->corners[0]);
    const double first = uk_vec3_dot(t->normal, uk_vec3_sub(ends[0], corner));
    const double second = uk_vec3_dot(t->normal, uk_vec3_sub(ends[1], corner));
    const uk_path path = {.points = {ends[first < 0], ends[first >= 0]}};
    return uk_min(first, second) < -UK_SKIN / 2 && uk_max(first, second) > UK_SKIN &&
           uk_triangle_meets(surface, triangle, &path, 0);
}

static void note_entanglement(encounter *e, const uk_surface_node *const leaves[2]) {
    for (int side = 0; side < 2; side++) {
        const uk_surface *own = e->solids[side]->surface;
        const uk_surface_node *other = leaves[1 - side];
        for (int i = 0; i < 3 * leaves[side]->count && !e->is_entangled; i++) {
            const uk_surface_edge *edge = owned_edge(own, leaves[side], i);
            if (!edge) {
                continue;
            }
            const uk_vec3 ends[2] = {
                uk_place_point(&e->within[side][0], position_of(own, edge->vertices[0])),
                uk_place_point(&e->within[side][0], position_of(own, edge->vertices[1]))};
            for (int t = other->first; t < other->first + other->count; t++) {
                e->is_entangled = e->is_entangled || pierces(e->solids[1 - side]->surface, t, ends);
            }
        }
    }
}

static bool may_meet(const encounter *e, int side, const uk_surface_node *const nodes[2],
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
static void walk_pairs(encounter *e, int times,
                       void (*visit)(encounter *, const uk_surface_node *const[2])) {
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

static uk_surface_point closest_to_vertex(const encounter *e, int side, int vertex) {
    const uk_surface *other = e->solids[1 - side]->surface;
    const uk_vec3 point =
        uk_place_point(&e->within[side][0], position_of(e->solids[side]->surface, vertex));
    const uk_box box = {point, point};
    return uk_box_meets(&box, other->nodes) ? uk_surface_closest(other, point)
                                            : (uk_surface_point){.distance = 1};
}

static void try_buried_tips(const encounter *e, int side) {
    const uk_surface *own = e->solids[side]->surface;
    for (int vertex = 0; vertex < own->vertex_count; vertex++) {
        if (own->vertices[vertex].is_tip) {
            const uk_surface_point closest = closest_to_vertex(e, side, vertex);
            const uk_path path = path_of(e, side, vertex);
            if (closest.distance < -UK_SKIN / 2) {
                try_tip(e, side, vertex, &path, closest.triangle, true);
            }
        }
    }
}

void uk_find_between_meshes(uk_search *search, const uk_solid *first, const uk_solid *other) {
    const uk_query *query = &search->query;
    encounter e = {.search = search,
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
    e.is_entangled = closest_to_vertex(&e, 0, 0).distance < -UK_SKIN ||
                     closest_to_vertex(&e, 1, 0).distance < -UK_SKIN;
    walk_pairs(&e, 1, note_entanglement);
    walk_pairs(&e, 2, try_leaves);
    for (int side = 0; side < 2 && e.is_entangled; side++) {
        try_buried_tips(&e, side);
    }
}

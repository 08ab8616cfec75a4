#include "src/collision/distance.h"

#include "src/collision/narrow.h"
#include "src/collision/separation.h"
#include "src/collision/tree_walk.h"
#include "src/collision/triangles.h"

/* m: features that give the gap this nearly are the right ones. */
static const double AGREEMENT = 1e-7;

static int lowest_vertex(const uk_surface *surface, uk_vec3 normal) {
    int lowest = 0;
    for (int v = 1; v < surface->vertex_count; v++) {
        if (uk_vec3_dot(normal, uk_vec3_sub(surface->vertices[v].position,
                                            surface->vertices[lowest].position)) < 0) {
            lowest = v;
        }
    }
    return lowest;
}

static uk_feature_pair on_plane(const uk_couple *couple) {
    static const int corners[3] = {UK_CORNER_ORIGIN, UK_CORNER_X, UK_CORNER_Y};
    const uk_solid *solid = couple->solids[1];
    const uk_vec3 normal =
        uk_mat3_transpose(uk_place_within(&couple->places[1], &couple->places[0]).rotation).row[2];
    const int corner = solid->surface
                           ? lowest_vertex(solid->surface, normal)
                           : uk_solid_support(solid, uk_vec3_scale(-1, normal), -1).corner;
    uk_feature_pair pair = {.sides = {uk_face_feature(couple->solids[0]->geom, corners),
                                      uk_point_feature(solid->geom, corner)}};
    const bool is_apex = solid->shape == UK_SHAPE_CONE && corner == UK_CORNER_TOP;
    if (solid->shape == UK_SHAPE_ELLIPSOID) {
        pair.sides[1] = uk_dome_feature(solid->geom, (uk_vec3){0});
    } else if (uk_solid_has_rims(solid) && !is_apex && hypot(normal.x, normal.y) > 1e-12) {
        pair.sides[1] = uk_rim_feature(solid->geom, corner, (uk_vec3){0});
    }
    return pair;
}

/* Where the closest points are not unique, or Newton's method misses them, the points found stand.
 */
static void open_between_convex(uk_touch *touch, const uk_search *search, const uk_couple *couple) {
    const uk_separation separation = uk_separate(couple, INFINITY);
    uk_feature_pair pair = {.sides = {uk_separation_feature(couple, &separation, 0),
                                      uk_separation_feature(couple, &separation, 1)},
                            .normal = separation.normal};
    for (int side = 0; side < 2; side++) {
        uk_feature *other = &pair.sides[1 - side];
        const uk_vec3 axis = uk_mat3_apply(couple->places[1 - side].rotation, uk_vec3_basis(2));
        const bool is_flush = other->kind == UK_FEATURE_RIM
                                  ? uk_vec3_norm(uk_vec3_cross(axis, pair.normal)) < 1e-7
                                  : other->kind != UK_FEATURE_DOME;
        if (pair.sides[side].kind == UK_FEATURE_FACE && pair.sides[side].hold != UK_HOLD_FIXED &&
            is_flush) {
            other->hold = UK_HOLD_FIXED;
        }
    }
    uk_touch_open(touch, search->solids, &pair, search->query.frames[0]);
    const double shown = uk_gap_along(couple, touch->start.normal);
    if (!(shown > uk_max(separation.gap, touch->start.gap) - AGREEMENT &&
          touch->start.gap > shown - AGREEMENT)) {
        pair.sides[0].hold = pair.sides[1].hold = UK_HOLD_FIXED;
        pair.is_anchored = true;
        uk_touch_open(touch, search->solids, &pair, search->query.frames[0]);
    }
}

/* A search for the closest parts of two solids. A convex one is its own only part. */
typedef struct descent {
    const uk_couple *whole;
    uk_solid closest[2];
    double gap;
} descent;

static const uk_surface_node *node_of(const descent *d, int side, int node) {
    const uk_solid *solid = d->whole->solids[side];
    return solid->surface && !uk_solid_is_convex(solid) ? &solid->surface->nodes[node] : NULL;
}

static double gap_of_boxes(const descent *d, const int nodes[2]) {
    uk_couple couple = *d->whole;
    uk_solid boxes[2];
    for (int side = 0; side < 2; side++) {
        const uk_surface_node *node = node_of(d, side, nodes[side]);
        if (node) {
            boxes[side] = (uk_solid){.shape = UK_SHAPE_BOX, .scale = uk_node_extents(node)};
            boxes[side].bound = uk_vec3_norm(boxes[side].scale);
            couple.solids[side] = &boxes[side];
            couple.places[side].position =
                uk_place_point(&couple.places[side], uk_node_middle(node));
        }
    }
    return uk_separate(&couple, uk_max(d->gap, AGREEMENT)).gap;
}

static void try_leaves(descent *d, const uk_surface_node *const leaves[2]) {
    const int counts[2] = {leaves[0] ? leaves[0]->count : 1, leaves[1] ? leaves[1]->count : 1};
    for (int i = 0; i < counts[0] * counts[1]; i++) {
        uk_solid parts[2] = {*d->whole->solids[0], *d->whole->solids[1]};
        for (int side = 0; side < 2; side++) {
            for (int k = 0; k < 3 && leaves[side]; k++) {
                const int triangle = leaves[side]->first + (side ? i / counts[0] : i % counts[0]);
                parts[side].part[parts[side].part_count++] =
                    parts[side].surface->triangles[triangle].corners[k];
            }
        }
        const uk_couple couple = {{&parts[0], &parts[1]},
                                  {d->whole->places[0], d->whole->places[1]}};
        const double gap = uk_separate(&couple, uk_max(d->gap, 0)).gap;
        if (gap < d->gap) {
            *d = (descent){d->whole, {parts[0], parts[1]}, gap};
        }
    }
}

/* Depth first, the nearer child before the other. */
static void descend(descent *d) {
    struct {
        int nodes[2];
        double gap;
    } stack[2 * UK_SURFACE_DEPTH + 2] = {{{0, 0}, -INFINITY}};
    for (int depth = 1; depth-- > 0;) {
        const int pair[2] = {stack[depth].nodes[0], stack[depth].nodes[1]};
        const uk_surface_node *const nodes[2] = {node_of(d, 0, pair[0]), node_of(d, 1, pair[1])};
        double sizes[2];
        for (int side = 0; side < 2; side++) {
            sizes[side] = nodes[side] && nodes[side]->count == 0
                              ? uk_vec3_norm(uk_node_extents(nodes[side]))
                              : -1;
        }
        const int split = sizes[1] > sizes[0];
        if (stack[depth].gap >= uk_max(d->gap, AGREEMENT)) { /* Boxes in overlap bound nothing. */
            continue;
        }
        if (!nodes[split] || sizes[split] < 0) {
            try_leaves(d, nodes);
            continue;
        }
        int children[2][2];
        double gaps[2];
        for (int child = 0; child < 2; child++) {
            children[child][split] = nodes[split]->first + child;
            children[child][1 - split] = pair[1 - split];
            gaps[child] = gap_of_boxes(d, children[child]);
        }
        for (int i = 0; i < 2; i++, depth++) {
            const int child = (gaps[1] > gaps[0]) != i;
            stack[depth].nodes[0] = children[child][0];
            stack[depth].nodes[1] = children[child][1];
            stack[depth].gap = gaps[child];
        }
    }
}

/* The least of `bar` and the vertices' heights along `normal`. */
static double least_height(const uk_surface *surface, uk_vec3 normal, double bar) {
    uk_walk walk;
    uk_walk_begin(&walk, surface);
    for (const uk_surface_node *node; (node = uk_walk_next(&walk)) != NULL;) {
        if (uk_vec3_dot(normal, uk_node_middle(node)) -
                uk_vec3_dot(uk_vec3_abs(normal), uk_node_extents(node)) <
            bar) {
            uk_walk_enter(&walk, node);
            for (int i = 0; i < 3 * node->count; i++) {
                bar = uk_min(bar, uk_vec3_dot(normal, uk_surface_corner(
                                                          surface, node->first + i / 3, i % 3)));
            }
        }
    }
    return bar;
}

static double gap_over_plane(const uk_couple *couple, double enough) {
    const uk_solid *solid = couple->solids[1];
    const uk_place place = uk_place_within(&couple->places[0], &couple->places[1]);
    const uk_vec3 normal = place.rotation.row[2];
    if (!uk_solid_is_convex(solid)) {
        return place.position.z + least_height(solid->surface, normal, enough - place.position.z);
    }
    const uk_vec3 lowest = uk_solid_support(solid, uk_vec3_scale(-1, normal), -1).point;
    return uk_place_point(&place, lowest).z - solid->radius;
}

double uk_least_gap(const uk_couple *couple, double enough) {
    if (couple->solids[0]->shape == UK_SHAPE_PLANE) {
        return gap_over_plane(couple, enough);
    }
    if (uk_solid_is_convex(couple->solids[0]) && uk_solid_is_convex(couple->solids[1])) {
        return uk_separate(couple, enough).gap;
    }
    descent d = {.whole = couple, .gap = enough};
    descend(&d);
    return d.gap;
}

/* In overlap, a concave mesh has the depth of its deepest contact. */
static bool open_on_concave(uk_touch *touch, uk_search *search, const uk_couple *couple) {
    search->found.count = 0;
    search->out_of_memory = false;
    uk_find_with_concave(search, couple->solids[0], couple->solids[1]);
    double deepest = 0;
    for (int i = 0; i < search->found.count; i++) {
        uk_touch trial;
        uk_touch_open(&trial, search->solids, &search->found.items[i].features,
                      search->query.frames[0]);
        if (trial.start.gap < deepest) {
            deepest = trial.start.gap;
            *touch = trial;
        }
    }
    descent d = {couple,
                 {*couple->solids[0], *couple->solids[1]},
                 deepest < 0 ? deepest - AGREEMENT : INFINITY};
    const double bar = d.gap;
    const bool are_meshes = couple->solids[0]->surface && couple->solids[1]->surface;
    if (deepest == 0 || (deepest > -UK_SKIN && !are_meshes)) { /* A hidden ridge may be deeper. */
        descend(&d);
    }
    if (d.gap < bar) {
        open_between_convex(
            touch, search,
            &(uk_couple){{&d.closest[0], &d.closest[1]}, {couple->places[0], couple->places[1]}});
    }
    return !search->out_of_memory;
}

bool uk_touch_closest(uk_touch *touch, uk_search *search, const uk_frames *const frames[2],
                      const int geoms[2]) {
    static const uk_key_map nothing_known = {0};
    search->query =
        (uk_query){.frames = {frames[0], frames[1]}, .known = &nothing_known, .predicted = true};
    const int swap = search->solids[geoms[1]].shape == UK_SHAPE_PLANE;
    uk_couple couple;
    for (int side = 0; side < 2; side++) {
        couple.solids[side] = &search->solids[geoms[side != swap]];
        couple.places[side] = uk_query_place(&search->query, couple.solids[side], 0);
    }
    if (couple.solids[0]->shape == UK_SHAPE_PLANE) {
        const uk_feature_pair pair = on_plane(&couple);
        uk_touch_open(touch, search->solids, &pair, frames[0]);
    } else if (uk_solid_is_convex(couple.solids[0]) && uk_solid_is_convex(couple.solids[1])) {
        open_between_convex(touch, search, &couple);
    } else {
        return open_on_concave(touch, search, &couple);
    }
    return true;
}

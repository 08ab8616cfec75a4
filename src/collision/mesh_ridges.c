/* The ridges of one mesh against those of another. */
#include "src/collision/encounter.h"

static const double LEAST_CROSSING_SINE = 1e-3;

/* An edge in the first mesh's frame. */
typedef struct line {
    uk_vec3 origin;
    uk_vec3 span;
} line;

/* An edge of the second mesh. */
typedef struct moving_edge {
    const uk_surface_edge *edge;
    line lines[2];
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

/* A ridge of each mesh, at the start and the end. */
typedef struct crossing {
    const uk_surface_edge *edges[2];
    line fixed;       /* The first, */
    line nudged[3];   /* and, nudged, the second at both times and the first. */
    uk_vec3 sines[2]; /* Across both. */
    uk_vec3 normals[2];
    double gaps[2];
    double along[2];
} crossing;

static bool face_each_other(const uk_encounter *e, const crossing *c, int time, double leeway) {
    const uk_vec3 back =
        uk_mat3_apply_transposed(e->within[1][time].rotation, uk_vec3_scale(-1, c->normals[time]));
    return uk_ridge_faces(e->solids[0]->surface, c->edges[0], c->normals[time], leeway) &&
           uk_ridge_faces(e->solids[1]->surface, c->edges[1], back, leeway);
}

/* Whether the meshes overlap where the ridges cross, and one is not just behind the other. The
 * point between the ridges may lie on a triangle, so it is moved aside into both. */
static bool is_inside(const uk_encounter *e, const crossing *c, int time) {
    if (c->gaps[time] > -2 * UK_NUDGE) {
        return true;
    }
    const uk_surface *surfaces[2] = {e->solids[0]->surface, e->solids[1]->surface};
    const uk_place *second = &e->within[1][time];
    const uk_vec3 out =
        uk_vec3_add(uk_ridge_outward(surfaces[0], c->edges[0]),
                    uk_mat3_apply(second->rotation, uk_ridge_outward(surfaces[1], c->edges[1])));
    const uk_vec3 way =
        uk_vec3_add_scaled(c->normals[time], 0.5, uk_vec3_reject(out, c->normals[time]));
    const uk_vec3 point = uk_vec3_add_scaled(
        uk_vec3_add_scaled(c->fixed.origin, c->along[0], c->fixed.span), c->gaps[time] / 2, way);
    return uk_surface_closest(surfaces[0], point).distance < 0 &&
           uk_surface_closest(surfaces[1], uk_place_unpoint(second, point)).distance < 0;
}

/* As uk_triangle_meets. */
static bool meet(const uk_encounter *e, crossing *c) {
    const double *gaps = c->gaps;
    const line *b = c->nudged;
    if (gaps[0] < uk_max(e->nearness, 0) + UK_NUDGE && cross(c->nudged[2], b[0], c->along)) {
        return (gaps[0] > -UK_SKIN || e->is_entangled) && is_inside(e, c, 0);
    }
    if (gaps[1] >= 0 || gaps[0] <= 0) {
        return false;
    }
    const double time = gaps[0] / (gaps[0] - gaps[1]);
    const line then = {uk_vec3_add_scaled(b[0].origin, time, uk_vec3_sub(b[1].origin, b[0].origin)),
                       uk_vec3_add_scaled(b[0].span, time, uk_vec3_sub(b[1].span, b[0].span))};
    return cross(c->nudged[2], then, c->along);
}

static uk_candidate candidate_of(const uk_encounter *e, const crossing *c, int time) {
    const uk_surface *surfaces[2] = {e->solids[0]->surface, e->solids[1]->surface};
    const int sense =
        uk_ridge_sense(surfaces[0], c->edges[0], c->normals[0]) *
        uk_ridge_sense(surfaces[1], c->edges[1],
                       uk_mat3_apply_transposed(e->within[1][0].rotation, c->normals[0]));
    uk_candidate candidate = {
        .features = {.is_anchored = !uk_can_slide(c->sines[0], c->sines[1]),
                     .normal = uk_mat3_apply(e->places[0].rotation, c->normals[time]),
                     .weight = uk_ridge_weight(surfaces[0], c->edges[0]) *
                               uk_ridge_weight(surfaces[1], c->edges[1]),
                     .fade = uk_crossing_fade(sense),
                     .overlap = time * UK_NO_OVERLAP},
        .position = uk_place_point(&e->places[0],
                                   uk_vec3_add_scaled(c->fixed.origin, c->along[0], c->fixed.span)),
        .gaps = {c->gaps[0], c->gaps[1]},
        .is_last_resort = time == 1};
    for (int side = 0; side < 2; side++) {
        const int *ends = c->edges[side]->vertices;
        candidate.features.sides[side] =
            uk_line_feature(e->solids[side]->geom, ends[0], ends[1], c->along[side]);
    }
    return candidate;
}

/* Ridges that cut each other though their contact is known get the very points at which they do. */
static void emit_cut(const uk_encounter *e, const crossing *c) {
    uk_candidate candidate = candidate_of(e, c, 1);
    const int before = e->search->found.count;
    uk_search_emit(e->search, &candidate);
    if (e->search->found.count == before &&
        uk_cuts_deeper(uk_max(c->gaps[0], -UK_SKIN), c->gaps[1])) {
        uk_freeze(&e->search->query, &candidate.features);
        if (uk_first_side(e->solids[0], e->solids[1]) == 1) {
            candidate.features.normal =
                uk_mat3_apply(e->places[1].rotation,
                              uk_mat3_apply_transposed(e->within[1][1].rotation, c->normals[1]));
        }
        uk_search_emit(e->search, &candidate);
    }
}

/* False if they are parallel. */
static bool measure(const uk_surface *surface, const moving_edge *moving, crossing *c) {
    const double lengths = uk_vec3_norm(c->fixed.span) * uk_vec3_norm(moving->lines[0].span);
    const uk_vec3 out = uk_vec3_add(surface->triangles[c->edges[0]->triangles[0]].normal,
                                    surface->triangles[c->edges[0]->triangles[1]].normal);
    for (int time = 0; time < 2; time++) {
        c->sines[time] =
            uk_vec3_scale(1 / lengths, uk_vec3_cross(c->fixed.span, moving->lines[time].span));
        const double sine = uk_vec3_norm(c->sines[time]);
        if (!(sine > LEAST_CROSSING_SINE)) {
            return false;
        }
        c->normals[time] =
            uk_vec3_scale(copysign(1 / sine, uk_vec3_dot(c->sines[time], out)), c->sines[time]);
        c->gaps[time] =
            uk_vec3_dot(c->normals[time], uk_vec3_sub(moving->lines[time].origin, c->fixed.origin));
    }
    return true;
}

static void try_ridges(const uk_encounter *e, const uk_surface_edge *edge,
                       const moving_edge *moving) {
    const uk_query *query = &e->search->query;
    const uk_surface *surface = e->solids[0]->surface;
    const uk_surface_vertex *ends[2] = {&surface->vertices[edge->vertices[0]],
                                        &surface->vertices[edge->vertices[1]]};
    crossing c;
    c.edges[0] = edge;
    c.edges[1] = moving->edge;
    c.fixed = (line){ends[0]->position, uk_vec3_sub(ends[1]->position, ends[0]->position)};
    if (!measure(surface, moving, &c) ||
        !uk_query_may_want(query, c.gaps[0], c.gaps[1], fabs(c.gaps[1] - c.gaps[0]))) {
        return;
    }
    for (int time = 0; time < 2; time++) {
        c.nudged[time] =
            nudged(moving->lines[time], uk_vertex_nudge(e, 1, moving->edge->vertices[0]),
                   uk_vertex_nudge(e, 1, moving->edge->vertices[1]));
    }
    c.nudged[2] = nudged(c.fixed, uk_vec3_scale(UK_NUDGE, ends[0]->inward),
                         uk_vec3_scale(UK_NUDGE, ends[1]->inward));
    const int before = e->search->found.count;
    if (uk_query_wants(query, c.gaps[0], c.gaps[1], fabs(c.gaps[1] - c.gaps[0])) &&
        face_each_other(e, &c, 0, e->leeway) && meet(e, &c)) {
        const uk_candidate candidate = candidate_of(e, &c, 0);
        uk_search_emit(e->search, &candidate);
    }
    if (e->search->found.count == before && uk_checks_end(e) &&
        cross(c.nudged[2], c.nudged[1], c.along) && face_each_other(e, &c, 1, 2 * UK_FLUSH_SINE) &&
        is_inside(e, &c, 1)) {
        emit_cut(e, &c);
    }
}

/* NULL unless the triangle's i-th edge is a ridge that belongs to it. */
static const uk_surface_edge *ridge_of(const uk_encounter *e, int side,
                                       const uk_surface_triangle *triangle, int i) {
    const uk_surface_edge *edge = &e->solids[side]->surface->edges[triangle->edges[i]];
    return uk_triangle_owns_edge(triangle, i) && edge->is_ridge ? edge : NULL;
}

void uk_find_ridges(const uk_encounter *e, const uk_moving_triangle *const pair[2]) {
    for (int i = 0; i < 3; i++) {
        moving_edge moving;
        moving.edge = ridge_of(e, 1, pair[1]->own, i);
        if (!moving.edge) {
            continue;
        }
        const bool runs_on = pair[1]->own->corners[i] == moving.edge->vertices[0];
        for (int time = 0; time < 2; time++) {
            const uk_vec3 *corners = pair[1]->corners[time];
            const uk_vec3 origin = corners[runs_on ? i : (i + 1) % 3];
            moving.lines[time] =
                (line){origin, uk_vec3_sub(corners[runs_on ? (i + 1) % 3 : i], origin)};
        }
        for (int k = 0; k < 3; k++) {
            const uk_surface_edge *edge = ridge_of(e, 0, pair[0]->own, k);
            if (edge) {
                try_ridges(e, edge, &moving);
            }
        }
    }
}

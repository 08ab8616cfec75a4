/* The tips of one mesh against the triangles of another. */
#include "src/collision/encounter.h"

static bool juts_towards(const uk_surface *surface, int vertex, uk_vec3 outward, double leeway) {
    const uk_surface_vertex *tip = &surface->vertices[vertex];
    for (int i = 0; i < tip->spoke_count; i++) {
        const uk_vec3 span =
            uk_vec3_sub(uk_vertex_position(surface, surface->spokes[tip->first_spoke + i].vertex),
                        tip->position);
        if (uk_vec3_dot(span, outward) > leeway * uk_vec3_norm(span)) {
            return false;
        }
    }
    return true;
}

/* `side` has the tip. A buried one is taken whichever way it juts. */
static void try_tip(const uk_encounter *e, int side, int vertex, const uk_path *path, int triangle,
                    bool is_buried) {
    const uk_solid *const own = e->solids[side];
    const uk_surface *surface = e->solids[1 - side]->surface;
    const uk_surface_facet *facet = uk_facet_of(surface, triangle);
    double gaps[2];
    for (int time = 0; time < 2; time++) {
        gaps[time] =
            uk_vec3_dot(facet->normal, uk_vec3_sub(path->points[time],
                                                   uk_vertex_position(surface, facet->corners[0])));
    }
    const uk_query *query = &e->search->query;
    if (!uk_query_may_want(query, gaps[0], gaps[1], fabs(gaps[1] - gaps[0]))) {
        return;
    }
    const uk_vec3 outward =
        uk_mat3_apply_transposed(e->within[side][0].rotation, uk_vec3_scale(-1, facet->normal));
    const bool meets = uk_query_wants(query, gaps[0], gaps[1], fabs(gaps[1] - gaps[0])) &&
                       (is_buried || (uk_triangle_meets(surface, triangle, path, e->nearness) &&
                                      juts_towards(own->surface, vertex, outward, e->leeway)));
    if (!meets && !(uk_checks_end(e) && uk_triangle_cuts_at_end(surface, triangle, path))) {
        return;
    }
    const uk_place *place = &e->places[1 - side];
    uk_search_emit(
        e->search,
        &(uk_candidate){
            .features = {.sides = {uk_face_feature(e->solids[1 - side]->geom, facet->corners),
                                   uk_point_feature(own->geom, vertex)},
                         .normal = uk_mat3_apply(place->rotation, facet->normal),
                         .weight = uk_corner_weight(own, vertex),
                         .overlap = meets ? 0 : UK_NO_OVERLAP},
            .position = uk_place_point(place, path->points[0]),
            .gaps = {gaps[0], gaps[1]},
            .is_last_resort = !meets});
}

void uk_find_tips(const uk_encounter *e, int side, const uk_moving_triangle *const pair[2]) {
    const uk_moving_triangle *triangle = pair[side];
    for (int i = 0; i < 3; i++) {
        const int vertex = triangle->own->corners[i];
        if (uk_triangle_owns_corner(triangle->own, i) &&
            e->solids[side]->surface->vertices[vertex].is_tip) {
            const uk_path path = {.points = {triangle->corners[0][i], triangle->corners[1][i]},
                                  .nudge = uk_vertex_nudge(e, side, vertex)};
            try_tip(e, side, vertex, &path, pair[1 - side]->index, false);
        }
    }
}

void uk_find_buried_tips(const uk_encounter *e, int side) {
    const uk_surface *own = e->solids[side]->surface;
    for (int vertex = 0; vertex < own->vertex_count; vertex++) {
        if (own->vertices[vertex].is_tip) {
            const uk_surface_point closest = uk_closest_to_vertex(e, side, vertex, 0);
            const uk_path path = {
                .points = {uk_place_point(&e->within[side][0], own->vertices[vertex].position),
                           uk_place_point(&e->within[side][1], own->vertices[vertex].position)}};
            if (closest.distance < -UK_SKIN / 2) {
                try_tip(e, side, vertex, &path, closest.triangle, true);
            }
        }
    }
}

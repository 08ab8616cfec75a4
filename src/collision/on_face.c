#include "src/collision/on_face.h"

#include "src/collision/tree_walk.h"
#include "src/model/shapes.h"

void uk_view_face(uk_view *view, uk_feature face, uk_vec3 normal, uk_vec3 point,
                  const uk_place *face_places) {
    view->features.sides[0] = face;
    view->features.normal = uk_mat3_apply(face_places[UK_START].rotation, normal);
    for (int moment = 0; moment < UK_MOMENTS; moment++) {
        const uk_place *place = &view->places[moment];
        const uk_vec3 in_world = uk_mat3_apply(face_places[moment].rotation, normal);
        const uk_vec3 offset =
            uk_vec3_sub(place->position, uk_place_point(&face_places[moment], point));
        view->normals[moment] = uk_mat3_apply_transposed(place->rotation, in_world);
        view->heights[moment] = uk_vec3_dot(in_world, offset) - view->solid->radius;
    }
}

/* A bounded face is asked first, since it notes the gaps of all that it admits. */
static bool is_wanted(const uk_view *view, uk_probe *probe) {
    for (int moment = 0; moment < UK_MOMENTS; moment++) {
        probe->gaps[moment] = uk_view_gap(view, probe->points[moment], moment);
    }
    probe->overlap = view->features.overlap;
    probe->is_last_resort = false;
    return (!view->admits || view->admits(view, probe)) &&
           uk_view_wants(view, probe->gaps, probe->overlap);
}

static void describe(const uk_view *view, const uk_probe *probe, uk_feature feature,
                     uk_candidate *candidate) {
    candidate->features = view->features;
    candidate->features.sides[1] = feature;
    candidate->features.overlap = probe->overlap;
    candidate->gaps[0] = probe->gaps[0];
    candidate->gaps[1] = probe->gaps[1];
    candidate->is_last_resort = probe->is_last_resort;
    candidate->group = 0;
    candidate->position = view->places
                              ? uk_place_point(&view->places[UK_START], probe->points[UK_START])
                              : (uk_vec3){0};
}

static void try_corner(const uk_view *view, int corner, double weight, uk_fade fade) {
    const uk_solid *solid = view->solid;
    const uk_vec3 point = uk_solid_corner(solid, corner);
    uk_probe probe = {.points = {point, point, point}};
    if (view->admits && solid->radius == 0) {
        probe.inward = solid->surface ? solid->surface->vertices[corner].inward
                                      : uk_vec3_scale(-1, uk_unit_corners[corner]);
    }
    if (is_wanted(view, &probe)) {
        uk_candidate candidate;
        describe(view, &probe, uk_point_feature(solid->geom, corner), &candidate);
        candidate.features.weight *= weight;
        candidate.features.fade = fade;
        uk_search_emit(view->search, &candidate);
    }
}

/* The lowest point of a rim, or of the ellipsoid if `centre` is its origin. */
static uk_probe lowest_points(const uk_view *view, int centre) {
    uk_vec3 scale = view->solid->scale;
    scale.z = centre == UK_CORNER_ORIGIN ? scale.z : 0;
    uk_probe probe;
    for (int moment = UK_MOMENTS - 1; moment >= 0; moment--) {
        const uk_vec3 heights = uk_vec3_times(scale, view->normals[moment]);
        const double reach = uk_vec3_norm(heights);
        const uk_vec3 at = reach > 0 ? uk_vec3_scale(-1 / reach, heights) : uk_vec3_basis(0);
        probe.points[moment] =
            uk_vec3_add(uk_solid_corner(view->solid, centre), uk_vec3_times(scale, at));
        probe.inward = uk_vec3_scale(-1, uk_vec3_add(at, uk_unit_corners[centre]));
    }
    return probe;
}

static void try_dome(const uk_view *view) {
    uk_probe probe = lowest_points(view, UK_CORNER_ORIGIN);
    if (is_wanted(view, &probe)) {
        uk_candidate candidate;
        describe(view, &probe, uk_dome_feature(view->solid->geom, (uk_vec3){0}), &candidate);
        uk_search_emit(view->search, &candidate);
    }
}

/* Moving the point by an angle x round the rim lifts it by radius sine x^2 / 2. */
static void fix_to_lattice(const uk_view *view, uk_feature_pair *features) {
    const uk_vec3 normal = view->normals[UK_END];
    const double circle = 2 * UK_PI;
    const int site =
        uk_lattice_site(atan2(normal.y, normal.x) / circle + 0.5,
                        view->solid->scale.x * hypot(normal.x, normal.y) * circle * circle);
    const double angle = circle * site / UK_LATTICE_SITES;
    features->sides[1].hold = UK_HOLD_FIXED;
    features->sides[1].at = (uk_vec3){cos(angle), sin(angle), 0};
    features->site = site % UK_LATTICE_SITES;
    features->weight = 0;
    features->fade = UK_FADE_NEVER;
}

/* Seen from the world, where a wheel's spin does not change its tilt. */
static uk_vec3 tilt_of(const uk_view *view, int moment) {
    return uk_mat3_apply(view->places[moment].rotation,
                         uk_vec3_cross(view->normals[moment], uk_vec3_basis(2)));
}

static void try_rim(const uk_view *view, int centre) {
    const uk_query *query = &view->search->query;
    const uk_vec3 tilt = tilt_of(view, UK_START);
    const double sine = uk_vec3_norm(tilt);
    const bool slides = uk_can_slide(tilt, tilt_of(view, UK_END));
    uk_probe probe = lowest_points(view, centre);
    if (is_wanted(view, &probe)) {
        uk_candidate candidate;
        describe(view, &probe, uk_rim_feature(view->solid->geom, centre, (uk_vec3){0}), &candidate);
        candidate.features.fade = UK_FADE_WHEN_FLUSH;
        candidate.features.sides[1].hold = slides ? UK_HOLD_FOLLOWED : UK_HOLD_PINNED;
        if (slides || (query->predicted && sine > UK_NOISE_SINE)) {
            uk_search_emit(view->search, &candidate);
        } else if (!query->predicted &&
                   uk_cuts_deeper(probe.overlap > 0 ? -probe.overlap : probe.gaps[0],
                                  probe.gaps[1])) {
            fix_to_lattice(view, &candidate.features);
            uk_search_emit(view->search, &candidate);
        }
    }
    /* Four corners hold a cap on a plane; a bounded face may have room for only some of all. */
    const int stride = view->admits ? 1 : UK_RIM_CORNERS / 4;
    const int first = centre == UK_CORNER_TOP ? UK_RIM_CORNERS : 0;
    for (int i = 0; i < UK_RIM_CORNERS && (!slides || sine < UK_TILTED_SINE); i += stride) {
        try_corner(view, first + i, 4.0 * stride / UK_RIM_CORNERS, UK_FADE_WHEN_TILTED);
    }
}

static bool may_want(const uk_view *view, const uk_surface_node *node) {
    const uk_vec3 middle = uk_node_middle(node);
    const uk_vec3 extents = uk_node_extents(node);
    double gaps[2];
    for (int moment = 0; moment < 2; moment++) {
        gaps[moment] = uk_view_gap(view, middle, moment) -
                       uk_vec3_dot(uk_vec3_abs(view->normals[moment]), extents);
    }
    const double travel =
        fabs(uk_view_gap(view, middle, UK_END) - uk_view_gap(view, middle, UK_START)) +
        uk_vec3_dot(uk_vec3_abs(uk_vec3_sub(view->normals[UK_END], view->normals[UK_START])),
                    extents);
    return uk_query_may_want(&view->search->query, gaps[0], gaps[1], travel);
}

static void try_tips(const uk_view *view) {
    const uk_surface *surface = view->solid->surface;
    uk_walk walk;
    uk_walk_begin(&walk, surface);
    for (const uk_surface_node *node; (node = uk_walk_next(&walk)) != NULL;) {
        if (!may_want(view, node)) {
            continue;
        }
        uk_walk_enter(&walk, node);
        for (int i = 0; i < 3 * node->count; i++) {
            const uk_surface_triangle *triangle = &surface->triangles[node->first + i / 3];
            const uk_surface_vertex *vertex = &surface->vertices[triangle->corners[i % 3]];
            if (uk_triangle_owns_corner(triangle, i % 3) && vertex->is_tip) {
                try_corner(view, triangle->corners[i % 3], vertex->weight, UK_FADE_NEVER);
            }
        }
    }
}

static void try_corners(const uk_view *view, int first, int count) {
    for (int i = 0; i < count; i++) {
        try_corner(view, first + i, 1, UK_FADE_NEVER);
    }
}

UK_KERNEL void uk_find_on_face(const uk_view *view) {
    const uk_solid *solid = view->solid;
    for (int i = 0; i < solid->part_count; i++) {
        try_corner(view, solid->part[i], uk_corner_weight(solid, solid->part[i]), UK_FADE_NEVER);
    }
    if (solid->surface && solid->part_count == 0) {
        try_tips(view);
    } else if (uk_solid_has_rims(solid)) {
        try_rim(view, UK_CORNER_BOTTOM);
        if (solid->shape == UK_SHAPE_CONE) {
            try_corners(view, UK_CORNER_TOP, 1);
        } else {
            try_rim(view, UK_CORNER_TOP);
        }
    } else if (solid->shape == UK_SHAPE_ELLIPSOID) {
        try_dome(view);
    } else if (solid->shape == UK_SHAPE_BOX) {
        try_corners(view, UK_CORNER_BOX, 8);
    } else if (!solid->surface) {
        const bool is_capsule = solid->shape == UK_SHAPE_CAPSULE;
        try_corners(view, is_capsule ? UK_CORNER_BOTTOM : UK_CORNER_ORIGIN, 1 + is_capsule);
    }
}

void uk_find_on_plane(uk_search *search, const uk_collider *plane, const uk_collider *other) {
    static const int corners[3] = {UK_CORNER_ORIGIN, UK_CORNER_X, UK_CORNER_Y};
    const uk_solid *solid = other->solid;
    const uk_vec3 normal = plane->axis[0];
    uk_place places[UK_MOMENTS];
    uk_view view = {.search = search,
                    .solid = solid,
                    .features = {.sides = {uk_face_feature(plane->solid->geom, corners)},
                                 .normal = normal,
                                 .weight = 1}};
    const ptrdiff_t index = other - search->colliders.items;
    for (int time = 0; time < 2; time++) {
        if (uk_shape_is_round(solid->shape)) { /* It needs its axis alone. */
            view.normals[time].z = search->colliders.tilts[time][index];
            view.heights[time] = search->colliders.heights[time][index];
            continue;
        }
        places[time] = uk_query_place(&search->query, solid, time);
        view.places = places;
        view.normals[time] = uk_mat3_apply_transposed(places[time].rotation, normal);
        view.heights[time] =
            uk_vec3_dot(normal, uk_vec3_sub(places[time].position, plane->centre[0])) -
            solid->radius;
    }
    uk_find_on_face(&view);
}

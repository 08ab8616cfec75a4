/* The features of a sphere, capsule, box or cylinder against a plane. */
#include "src/collision/narrow.h"
#include "src/model/shapes.h"

/* The plane as the geom sees it, at the start and the end: a point x of the geom lies at the
 * height  normal . x + height. */
typedef struct view {
    uk_search *search;
    const uk_collider *pair[2]; /* The plane and the geom. */
    const uk_geom_spec *spec;
    uk_vec3 normal[2];
    double height[2];
} view;

static double height_of(const view *v, uk_vec3 unit, int time) {
    const uk_vec3 point = uk_shape_point(v->spec->shape, v->spec->dimensions, unit);
    return uk_vec3_dot(v->normal[time], point) + v->height[time];
}

static void emit(const view *v, uk_feature_kind kind, uk_vec3 unit, uk_fade fade, int id) {
    uk_search_emit(
        v->search,
        (uk_feature_pair){{{.geom = v->pair[0]->geom}, {v->pair[1]->geom, kind, unit}}, fade, id});
}

static void try_point(const view *v, uk_vec3 unit, uk_fade fade, int id) {
    const double start = height_of(v, unit, 0);
    const double end = height_of(v, unit, 1);
    if (uk_query_wants(&v->search->query, start, end, fabs(end - start))) {
        emit(v, UK_FEATURE_POINT, unit, fade, id);
    }
}

/* Moving the point by an angle x round the rim lifts it by radius sine x^2 / 2. */
static void add_lowest_point(const view *v, double side, uk_vec3 tilt) {
    const double circle = 2 * UK_PI;
    const int site = uk_lattice_site(atan2(tilt.y, tilt.x) / circle + 0.5,
                                     v->spec->dimensions[0] * uk_vec3_norm(tilt) * circle * circle);
    const double angle = circle * site / UK_LATTICE_SITES;
    emit(v, UK_FEATURE_POINT, (uk_vec3){cos(angle), sin(angle), side}, UK_FADE_ALWAYS,
         UK_FIRST_ADDED_ID + 2 * (site % UK_LATTICE_SITES) + (side > 0));
}

/* `side` is -1 or 1; the cap takes eight ids from `id` on. */
static void try_cap(const view *v, double side, int id) {
    const uk_query *query = &v->search->query;
    const uk_vec3 centre = {0, 0, side};
    uk_vec3 tilt[2];
    double sine[2];
    double gap[2];
    for (int time = 0; time < 2; time++) {
        tilt[time] = (uk_vec3){v->normal[time].x, v->normal[time].y, 0};
        sine[time] = uk_vec3_norm(tilt[time]);
        gap[time] = height_of(v, centre, time) - v->spec->dimensions[0] * sine[time];
    }
    if (!uk_query_wants(query, gap[0], gap[1], fabs(gap[1] - gap[0]))) {
        return;
    }
    /* Seen from the world, where a wheel's spin does not change its tilt. */
    const uk_collider *const *pair = v->pair;
    const bool slides = uk_can_slide(uk_vec3_cross(pair[0]->axis[0], pair[1]->axis[0]),
                                     uk_vec3_cross(pair[0]->axis[0], pair[1]->axis[1]));
    if (slides) {
        emit(v, UK_FEATURE_SLIDING, centre, UK_FADE_WHEN_FLUSH, id);
    } else if (query->predicted && sine[0] > UK_NOISE_SINE) {
        emit(v, UK_FEATURE_PINNED, centre, UK_FADE_WHEN_FLUSH, id + 1);
    } else if (!query->predicted && uk_cuts_deeper(gap[0], gap[1]) && sine[1] > 0) {
        add_lowest_point(v, side, tilt[1]);
    }
    for (int i = 0; i < 4 && (!slides || sine[0] < UK_TILTED_SINE); i++) {
        const uk_vec3 corner = uk_vec3_add_scaled(centre, i < 2 ? 1 : -1, uk_vec3_basis(i % 2));
        try_point(v, corner, UK_FADE_WHEN_TILTED, id + 2 + i);
    }
}

void uk_find_on_plane(uk_search *search, const uk_collider *plane, const uk_collider *other) {
    const uk_model *model = search->model;
    const uk_vec3 normal = plane->axis[0];
    view v = {.search = search,
              .pair = {plane, other},
              .spec = &model->description.geoms.items[other->geom]};
    for (int time = 0; time < 2; time++) {
        v.height[time] =
            uk_vec3_dot(normal, uk_vec3_sub(other->centre[time], plane->centre[0])) - other->radius;
        v.normal[time] = (uk_vec3){0, 0, uk_vec3_dot(normal, other->axis[time])};
        if (!uk_shape_is_round(other->shape)) {
            const uk_mat3 link = search->query.frames[time]->links[other->link].matrix;
            v.normal[time] = uk_quat_unrotate(model->geoms[other->geom].pose.rotation,
                                              uk_mat3_apply_transposed(link, normal));
        }
    }
    if (other->shape == UK_SHAPE_CYLINDER) {
        try_cap(&v, -1, 0);
        try_cap(&v, 1, 8);
        return;
    }
    /* A box has eight corners; a capsule's core has two, and a sphere's one. */
    const int corners = other->shape == UK_SHAPE_BOX ? 8 : 1 + (other->shape == UK_SHAPE_CAPSULE);
    for (int i = 0; i < corners; i++) {
        const uk_vec3 corner = {i / 4 ? 1 : -1, i / 2 % 2 ? 1 : -1, i % 2 ? 1 : -1};
        try_point(&v, corner, UK_FADE_NEVER, i);
    }
}

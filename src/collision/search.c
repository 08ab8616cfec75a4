#include "src/collision/search.h"

#include <stdlib.h>

#include "src/collision/narrow.h"
#include "src/model/pairs.h"
#include "src/model/shapes.h"

void uk_search_layout(uk_search *search, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, search->colliders, model->description.geoms.count);
    UK_TAKE(layout, search->planes, model->description.geoms.count);
    UK_TAKE(layout, search->sweep, model->description.geoms.count);
}

void uk_search_free(uk_search *search) {
    free(search->found.items);
}

static bool is_paired(const uk_description *description, int geom) {
    for (int i = 0; i < description->pairs.count; i++) {
        const int *geoms = description->pairs.items[i].geoms;
        if (geoms[0] == geom || geoms[1] == geom) {
            return true;
        }
    }
    return false;
}

static uk_collider make_collider(const uk_model *model, int geom) {
    const uk_geom_spec *spec = &model->description.geoms.items[geom];
    return (uk_collider){
        .geom = geom,
        .link = model->geoms[geom].link,
        .shape = spec->shape,
        .local_axis = uk_quat_rotate(model->geoms[geom].pose.rotation, uk_vec3_basis(2)),
        .radius = uk_shape_radius(spec),
        .half_length = uk_shape_point(spec->shape, spec->dimensions, uk_vec3_basis(2)).z,
        .bound = uk_shape_bound(spec)};
}

void uk_search_init(uk_search *search, const uk_model *model) {
    const uk_description *description = &model->description;
    search->model = model;
    unsigned round_types = 0;
    unsigned round_affinities = 0;
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *spec = &description->geoms.items[g];
        round_types |= uk_shape_is_round(spec->shape) ? spec->contype : 0;
        round_affinities |= uk_shape_is_round(spec->shape) ? spec->conaffinity : 0;
    }
    for (int g = 0; g < description->geoms.count && !description->options.no_contact; g++) {
        const uk_geom_spec *spec = &description->geoms.items[g];
        const bool paired = is_paired(description, g);
        if (spec->shape == UK_SHAPE_ELLIPSOID || spec->shape == UK_SHAPE_MESH ||
            !(paired || spec->contype || spec->conaffinity)) {
            continue;
        }
        if (spec->shape == UK_SHAPE_PLANE) {
            search->planes[search->plane_count++] = search->collider_count;
        } else if (uk_shape_is_round(spec->shape) &&
                   (paired || (spec->contype & round_affinities) ||
                    (spec->conaffinity & round_types))) {
            search->sweep[search->sweep_count++] = search->collider_count;
        }
        search->colliders[search->collider_count++] = make_collider(model, g);
    }
}

static void place_colliders(uk_search *search, int time) {
    for (int i = 0; i < search->collider_count; i++) {
        uk_collider *collider = &search->colliders[i];
        const uk_link_frame *frame = &search->query.frames[time]->links[collider->link];
        const uk_vec3 local = search->model->geoms[collider->geom].pose.position;
        collider->centre[time] = uk_vec3_add(frame->origin, uk_frame_point(frame, local));
        collider->axis[time] = uk_mat3_apply(frame->matrix, collider->local_axis);
    }
}

/* An upper bound on how far any point of the geom's core moves, less spin about its own axis. */
static double travel_of(const uk_collider *c) {
    const uk_vec3 shift = uk_vec3_sub(c->centre[1], c->centre[0]);
    const uk_vec3 swing = uk_vec3_scale(c->bound - c->radius, uk_vec3_sub(c->axis[1], c->axis[0]));
    return sqrt(2 * (uk_vec3_dot(shift, shift) + uk_vec3_dot(swing, swing)));
}

/* Each box takes half of the reach and margin, which are between two geoms. */
static void bound_sweep(uk_collider *c, const uk_query *query) {
    const double margin = query->margin / 2 + query->margin_per_travel * travel_of(c);
    const double padding = c->radius + uk_max(query->reach / 2, margin);
    for (int time = 0; time < 2; time++) {
        double centre[3];
        double axis[3];
        uk_vec3_store(c->centre[time], centre);
        uk_vec3_store(c->axis[time], axis);
        for (int k = 0; k < 3; k++) {
            const double extent = c->half_length * fabs(axis[k]) + padding;
            c->low[k] = time ? uk_min(c->low[k], centre[k] - extent) : centre[k] - extent;
            c->high[k] = time ? uk_max(c->high[k], centre[k] + extent) : centre[k] + extent;
        }
    }
}

static int widest_axis(const uk_search *search) {
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < search->sweep_count; i++) {
        const uk_collider *c = &search->colliders[search->sweep[i]];
        for (int k = 0; k < 3; k++) {
            low[k] = uk_min(low[k], c->low[k]);
            high[k] = uk_max(high[k], c->low[k]);
        }
    }
    const int wider = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[wider] - low[wider] ? 2 : wider;
}

/* By insertion, since the order changes little from step to step. Ties go by number, so that the
 * result does not depend on the order before. */
static void sort_sweep(uk_search *search, int axis) {
    for (int i = 1; i < search->sweep_count; i++) {
        const int moved = search->sweep[i];
        const double key = search->colliders[moved].low[axis];
        int slot = i;
        for (; slot > 0; slot--) {
            const int before = search->sweep[slot - 1];
            const double other = search->colliders[before].low[axis];
            if (other < key || (other == key && before < moved)) {
                break;
            }
            search->sweep[slot] = before;
        }
        search->sweep[slot] = moved;
    }
}

static bool boxes_overlap(const uk_collider *a, const uk_collider *b) {
    int apart = 0;
    for (int k = 0; k < 3; k++) {
        apart += (a->low[k] > b->high[k]) + (b->low[k] > a->high[k]);
    }
    return !apart;
}

static void find_in_pair(uk_search *search, const uk_collider *a, const uk_collider *b) {
    if (a->radius + b->radius > 0 && uk_geoms_may_collide(search->model, a->geom, b->geom)) {
        const bool swap = b->link == UK_WORLD || (a->link != UK_WORLD && b->geom < a->geom);
        uk_find_between_rounds(search, swap ? b : a, swap ? a : b);
    }
}

static void sweep_and_prune(uk_search *search) {
    for (int i = 0; i < search->sweep_count; i++) {
        bound_sweep(&search->colliders[search->sweep[i]], &search->query);
    }
    const int axis = widest_axis(search);
    sort_sweep(search, axis);
    for (int i = 0; i < search->sweep_count; i++) {
        const uk_collider *a = &search->colliders[search->sweep[i]];
        for (int k = i + 1; k < search->sweep_count; k++) {
            const uk_collider *b = &search->colliders[search->sweep[k]];
            if (b->low[axis] > a->high[axis]) {
                break;
            }
            if (boxes_overlap(a, b)) {
                find_in_pair(search, a, b);
            }
        }
    }
}

static void scan_plane(uk_search *search, const uk_collider *plane) {
    const double level = uk_vec3_dot(plane->axis[0], plane->centre[0]);
    for (int i = 0; i < search->collider_count; i++) {
        const uk_collider *c = &search->colliders[i];
        const double start = uk_vec3_dot(plane->axis[0], c->centre[0]) - level - c->bound;
        const double end = uk_vec3_dot(plane->axis[0], c->centre[1]) - level - c->bound;
        if (uk_query_wants(&search->query, start, end, fabs(end - start)) &&
            uk_geoms_may_collide(search->model, plane->geom, c->geom)) {
            uk_find_on_plane(search, plane, c);
        }
    }
}

UK_KERNEL bool uk_search_run(uk_search *search, uk_query query) {
    search->query = query;
    search->found.count = 0;
    search->out_of_memory = false;
    for (int time = !query.predicted; time < 2; time++) {
        place_colliders(search, time);
    }
    for (int i = 0; i < search->plane_count; i++) {
        scan_plane(search, &search->colliders[search->planes[i]]);
    }
    sweep_and_prune(search);
    return !search->out_of_memory;
}

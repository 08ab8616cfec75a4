#include "src/collision/search.h"

#include <stdlib.h>
#include <string.h>

#include "src/collision/narrow.h"
#include "src/collision/tree_walk.h"
#include "src/model/pairs.h"
#include "src/model/shapes.h"

void uk_search_layout(uk_search *search, const uk_model *model, uk_layout *layout) {
    const int geoms = model->description.geoms.count;
    int longest_outline = UK_RIM_CORNERS;
    for (int g = 0; g < geoms; g++) {
        if (model->surfaces[g] && model->surfaces[g]->longest_outline > longest_outline) {
            longest_outline = model->surfaces[g]->longest_outline;
        }
    }
    UK_TAKE(layout, search->solids, geoms);
    UK_TAKE(layout, search->colliders, geoms);
    UK_TAKE(layout, search->planes, geoms);
    UK_TAKE(layout, search->sweep, geoms);
    search->near_room = 16 * geoms;
    UK_TAKE(layout, search->near, search->near_room);
    search->parting_count = 16 * (unsigned)geoms + 1;
    UK_TAKE(layout, search->partings, search->parting_count);
    UK_TAKE(layout, search->outlines[0], longest_outline);
    UK_TAKE(layout, search->outlines[1], longest_outline);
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

void uk_search_init(uk_search *search, const uk_model *model) {
    const uk_description *description = &model->description;
    search->model = model;
    unsigned types = 0;
    unsigned affinities = 0;
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *spec = &description->geoms.items[g];
        search->solids[g] = uk_solid_of(model, g, model->surfaces[g]);
        types |= spec->shape != UK_SHAPE_PLANE ? spec->contype : 0;
        affinities |= spec->shape != UK_SHAPE_PLANE ? spec->conaffinity : 0;
    }
    for (int g = 0; g < description->geoms.count && !description->options.no_contact; g++) {
        const uk_geom_spec *spec = &description->geoms.items[g];
        const bool paired = is_paired(description, g);
        if (!uk_solid_exists(&search->solids[g]) ||
            !(paired || spec->contype || spec->conaffinity)) {
            continue;
        }
        if (spec->shape == UK_SHAPE_PLANE) {
            search->planes[search->plane_count++] = search->collider_count;
        } else if (paired || (spec->contype & affinities) || (spec->conaffinity & types)) {
            search->sweep[search->sweep_count++] = search->collider_count;
        }
        search->colliders[search->collider_count++] =
            (uk_collider){.solid = &search->solids[g],
                          .link = search->solids[g].link,
                          .contype = paired ? ~0U : spec->contype,
                          .conaffinity = paired ? ~0U : spec->conaffinity};
    }
}

static void place_colliders(uk_search *search, int time) {
    for (int i = 0; i < search->collider_count; i++) {
        uk_collider *collider = &search->colliders[i];
        const uk_solid *solid = collider->solid;
        const uk_link_frame *frame = &search->query.frames[time]->links[solid->link];
        const uk_vec3 middle =
            solid->surface
                ? uk_vec3_add(solid->position, uk_mat3_apply(solid->rotation, solid->middle))
                : solid->position;
        collider->centre[time] = uk_vec3_add(frame->origin, uk_frame_point(frame, middle));
        collider->axis[time] =
            uk_mat3_apply(frame->matrix, uk_mat3_transpose(solid->rotation).row[2]);
    }
}

/* Each box takes half of the reach and margin, which are between two geoms. */
static void bound_sweep(uk_collider *c, const uk_query *query) {
    const uk_solid *solid = c->solid;
    const bool is_round = uk_shape_is_round(solid->shape);
    /* About how far the core turns; a round one's spin about its axis does not count. */
    const uk_vec3 turn =
        is_round ? uk_vec3_sub(c->axis[1], c->axis[0])
                 : uk_vec3_scale(
                       2, uk_quat_vector(query->frames[1]->links[solid->link].motion.rotation));
    const uk_vec3 shift = uk_vec3_sub(c->centre[1], c->centre[0]);
    const double core = solid->bound - solid->radius;
    const double bulge = core * uk_vec3_dot(turn, turn);
    const double travel = sqrt(2 * (uk_vec3_dot(shift, shift) + core * bulge));
    const double margin = query->margin / 2 + query->margin_per_travel * travel;
    const double padding =
        solid->radius + uk_max(query->reach / 2, margin) + (is_round ? 0 : bulge / 4);
    uk_box boxes[2];
    for (int time = 0; time < 2; time++) {
        uk_vec3 extents = uk_vec3_scale(solid->scale.z, uk_vec3_abs(c->axis[time]));
        if (!is_round) {
            const uk_place place = uk_query_place(query, solid, time);
            extents = uk_turned_extents(&place.rotation, solid->extents);
        }
        boxes[time] = uk_box_about(c->centre[time], extents, padding);
    }
    const uk_box box = uk_box_union(boxes[0], boxes[1]);
    uk_vec3_store(box.low, c->low);
    uk_vec3_store(box.high, c->high);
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

/* Without a branch, since the outcome is hard to predict. */
static bool may_meet(const uk_collider *a, const uk_collider *b) {
    int apart =
        (a->link == b->link) + !((a->contype & b->conaffinity) | (b->contype & a->conaffinity));
    for (int k = 0; k < 3; k++) {
        apart += (a->low[k] > b->high[k]) + (b->low[k] > a->high[k]);
    }
    return !apart;
}

/* The lower geom comes first, so that ties do not depend on the sweep's order. */
static void find_in_pair(uk_search *search, const uk_collider *a, const uk_collider *b) {
    const uk_collider *const pair[2] = {a < b ? a : b, a < b ? b : a};
    const uk_solid *first = pair[0]->solid;
    const uk_solid *second = pair[1]->solid;
    const int before = search->found.count;
    if (uk_shape_is_round(first->shape) && uk_shape_is_round(second->shape)) {
        if (first->radius + second->radius > 0) {
            uk_find_between_rounds(search, pair[0], pair[1]);
        }
    } else if (uk_solid_is_convex(first) && uk_solid_is_convex(second)) {
        uk_find_between_convex(search, first, second);
    } else {
        uk_find_with_concave(search, first, second);
    }
    uk_search_reduce(search, before);
}

static bool is_overfull(const uk_search *search) {
    return search->found.count > search->query.most_found;
}

static void note_near(uk_search *search, int a, int b) {
    if (search->near_count < search->near_room) {
        search->near[search->near_count][0] = a;
        search->near[search->near_count][1] = b;
    }
    search->near_count += search->near_count <= search->near_room;
}

static void sweep_and_prune(uk_search *search) {
    const int axis = widest_axis(search);
    sort_sweep(search, axis);
    for (int i = 0; i < search->sweep_count; i++) {
        const uk_collider *a = &search->colliders[search->sweep[i]];
        for (int k = i + 1; k < search->sweep_count; k++) {
            const uk_collider *b = &search->colliders[search->sweep[k]];
            if (b->low[axis] > a->high[axis]) {
                break;
            }
            if (!may_meet(a, b) ||
                !uk_geoms_may_collide(search->model, a->solid->geom, b->solid->geom)) {
                continue;
            }
            if (search->query.predicted) {
                note_near(search, search->sweep[i], search->sweep[k]);
            }
            find_in_pair(search, a, b);
            if (is_overfull(search)) {
                return;
            }
        }
    }
}

static bool is_as_foreseen(const uk_collider *c) {
    int outside = 0;
    for (int k = 0; k < 3; k++) {
        outside += (c->low[k] < c->foreseen[0][k]) + (c->high[k] > c->foreseen[1][k]);
    }
    return !outside;
}

/* A solved motion mostly keeps within the boxes of its prediction, and then meets no other pairs.
 */
static void find_between_solids(uk_search *search) {
    bool is_foreseen = !search->query.predicted && search->near_count <= search->near_room;
    for (int i = 0; i < search->sweep_count; i++) {
        uk_collider *c = &search->colliders[search->sweep[i]];
        bound_sweep(c, &search->query);
        is_foreseen = is_foreseen && is_as_foreseen(c);
        if (search->query.predicted) {
            memcpy(c->foreseen[0], c->low, sizeof c->low);
            memcpy(c->foreseen[1], c->high, sizeof c->high);
        }
    }
    if (!is_foreseen) {
        search->near_count = search->query.predicted ? 0 : search->near_count;
        sweep_and_prune(search);
        return;
    }
    for (int i = 0; i < search->near_count && !is_overfull(search); i++) {
        const uk_collider *a = &search->colliders[search->near[i][0]];
        const uk_collider *b = &search->colliders[search->near[i][1]];
        if (may_meet(a, b)) {
            find_in_pair(search, a, b);
        }
    }
}

static void scan_plane(uk_search *search, const uk_collider *plane) {
    const double level = uk_vec3_dot(plane->axis[0], plane->centre[0]);
    for (int i = 0; i < search->collider_count; i++) {
        const uk_collider *c = &search->colliders[i];
        const double start = uk_vec3_dot(plane->axis[0], c->centre[0]) - level - c->solid->bound;
        const double end = uk_vec3_dot(plane->axis[0], c->centre[1]) - level - c->solid->bound;
        if (uk_query_may_want(&search->query, start, end, fabs(end - start)) &&
            uk_geoms_may_collide(search->model, plane->solid->geom, c->solid->geom)) {
            const int before = search->found.count;
            uk_find_on_plane(search, plane, c);
            uk_search_reduce(search, before);
            if (is_overfull(search)) {
                return;
            }
        }
    }
}

UK_KERNEL bool uk_search_run(uk_search *search, uk_query query) {
    search->query = query;
    search->found.count = 0;
    search->passes_through = search->out_of_memory = false;
    for (int time = !query.predicted; time < 2; time++) {
        place_colliders(search, time);
    }
    for (int i = 0; i < search->plane_count && !is_overfull(search); i++) {
        scan_plane(search, &search->colliders[search->planes[i]]);
    }
    find_between_solids(search);
    return !search->out_of_memory;
}

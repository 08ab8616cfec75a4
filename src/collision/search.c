#include "src/collision/search.h"

#include <stdlib.h>

#include "src/collision/narrow.h"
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
    uk_colliders_layout(&search->colliders, geoms, layout);
    UK_TAKE(layout, search->planes, geoms);
    UK_TAKE(layout, search->sweep, geoms);
    UK_TAKE(layout, search->near_plane, uk_padded(geoms));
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
        if (spec->shape != UK_SHAPE_PLANE && !uk_shape_is_round(spec->shape)) {
            search->reads_end_frames = true;
        }
        const int index = search->colliders.count++;
        const int link = search->solids[g].link;
        const bool meets_parent = paired || description->options.parents_collide ||
                                  link == UK_WORLD || model->tree.nodes[link].parent == UK_WORLD;
        const bool is_swept =
            spec->shape != UK_SHAPE_PLANE &&
            (paired || (spec->contype & affinities) || (spec->conaffinity & types));
        if (spec->shape == UK_SHAPE_PLANE) {
            search->planes[search->plane_count++] = index;
        } else if (is_swept) {
            search->sweep[search->sweep_count++] = index;
        }
        search->colliders.items[index] =
            (uk_collider){.solid = &search->solids[g],
                          .is_swept = is_swept,
                          .link = link,
                          .parent = meets_parent ? link : model->tree.nodes[link].parent,
                          .contype = paired ? ~0U : spec->contype,
                          .conaffinity = paired ? ~0U : spec->conaffinity};
    }
    uk_colliders_update(&search->colliders, model);
}

static int widest_axis(const uk_search *search) {
    uk_lanes low = {INFINITY, INFINITY, INFINITY, INFINITY};
    uk_lanes high = -low;
    for (int i = 0; i < search->sweep_count; i++) {
        const uk_collider *c = &search->colliders.items[search->sweep[i]];
        low = uk_lanes_min(low, c->low);
        high = uk_lanes_max(high, c->low);
    }
    const int wider = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[wider] - low[wider] ? 2 : wider;
}

/* By insertion, since the order changes little from step to step. Ties go by number, so that the
 * result does not depend on the order before. */
static void sort_sweep(uk_search *search, int axis) {
    for (int i = 1; i < search->sweep_count; i++) {
        const int moved = search->sweep[i];
        const double key = search->colliders.items[moved].low[axis];
        int slot = i;
        for (; slot > 0; slot--) {
            const int before = search->sweep[slot - 1];
            const double other = search->colliders.items[before].low[axis];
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
    const uk_lanes gaps = uk_lanes_max(a->low - b->high, b->low - a->high);
    const int objections = (a->link == b->link) + (a->link == b->parent) + (a->parent == b->link) +
                           (uk_max(uk_max(gaps[0], gaps[1]), gaps[2]) > 0) +
                           !((a->contype & b->conaffinity) | (b->contype & a->conaffinity));
    return objections == 0;
}

/* Whether the direction that parted them before shows that they stay over `room` apart. */
static bool stay_apart(const uk_search *search, const uk_collider *const pair[2], double room) {
    const uk_vec3 direction = *uk_parting_of(search, pair[0]->solid, pair[1]->solid);
    double least = INFINITY;
#pragma GCC unroll 2
    for (int time = 0; time < 2; time++) {
        least = uk_min(least, uk_vec3_dot(direction, uk_vec3_sub(pair[1]->centre[time],
                                                                 pair[0]->centre[time])) -
                                  uk_collider_reach(pair[0], time, direction) -
                                  uk_collider_reach(pair[1], time, direction));
    }
    return least > uk_clear_of(room) + pair[0]->solid->radius + pair[1]->solid->radius;
}

/* The lower geom comes first, so that ties do not depend on the sweep's order. */
static void find_in_pair(uk_search *search, const uk_collider *a, const uk_collider *b) {
    const uk_collider *const pair[2] = {a < b ? a : b, a < b ? b : a};
    const uk_solid *first = pair[0]->solid;
    const uk_solid *second = pair[1]->solid;
    const uk_query *query = &search->query;
    const int before = search->found.count;
    if (uk_shape_is_round(first->shape) && uk_shape_is_round(second->shape)) {
        const double margin = uk_query_margin(query, a->travel + b->travel);
        if (first->radius + second->radius > 0 &&
            !stay_apart(search, pair, uk_max(query->reach, margin))) {
            uk_find_between_rounds(search, pair[0], pair[1]);
        }
    } else if (uk_solid_is_convex(first) && uk_solid_is_convex(second)) {
        if (!stay_apart(search, pair,
                        uk_query_nearness(query, first, second) + a->bulge + b->bulge)) {
            uk_find_between_convex(search, first, second);
        }
    } else {
        uk_find_with_concave(search, first, second);
    }
    if (search->found.count > before + 1) {
        uk_search_reduce(search, before);
    }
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
        const uk_collider *a = &search->colliders.items[search->sweep[i]];
        for (int k = i + 1; k < search->sweep_count; k++) {
            const uk_collider *b = &search->colliders.items[search->sweep[k]];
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

/* A solved motion mostly keeps within the boxes of its prediction, and then meets no other pairs.
 */
static void find_between_solids(uk_search *search) {
    const uk_query *query = &search->query;
    /* Each box takes half of the reach and margin, which are between two geoms. */
    const uk_padding padding = {query->reach / 2, query->margin / 2, query->margin_per_travel};
    const bool is_foreseen =
        uk_colliders_bound(&search->colliders, query->frames[1], padding, query->predicted);
    if (query->predicted || !is_foreseen || search->near_count > search->near_room) {
        search->near_count = search->query.predicted ? 0 : search->near_count;
        sweep_and_prune(search);
        return;
    }
    for (int i = 0; i < search->near_count && !is_overfull(search); i++) {
        const uk_collider *a = &search->colliders.items[search->near[i][0]];
        const uk_collider *b = &search->colliders.items[search->near[i][1]];
        if (may_meet(a, b)) {
            find_in_pair(search, a, b);
        }
    }
}

static void scan_plane(uk_search *search, const uk_collider *plane) {
    const uk_query *query = &search->query;
    const uk_padding padding = {query->reach, query->margin, query->margin_per_travel};
    const int count =
        uk_colliders_list_near(&search->colliders, plane, padding, search->near_plane);
    for (int i = 0; i < count; i++) {
        const uk_collider *c = &search->colliders.items[search->near_plane[i]];
        if (c->link != plane->link &&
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
    if (query.predicted) {
        uk_colliders_place(&search->colliders, query.frames[0]);
    }
    uk_colliders_move(&search->colliders, query.frames[1]);
    for (int i = 0; i < search->plane_count && !is_overfull(search); i++) {
        scan_plane(search, &search->colliders.items[search->planes[i]]);
    }
    if (search->sweep_count > 1) {
        find_between_solids(search);
    }
    return !search->out_of_memory;
}

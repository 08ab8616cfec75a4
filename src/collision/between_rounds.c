/* The features of spheres and capsules against each other. */
#include "src/collision/narrow.h"
#include "src/collision/segments.h"

enum { MOST_SWEEP_SAMPLES = 1000 };

/* Two cores, each at the start and the end. */
typedef struct encounter {
    uk_segment cores[2][2]; /* [side][time] */
    double radii;
    double travel; /* Bounds how far any point of one moves against any of the other. */
} encounter;

static uk_segment core_at(const uk_segment ends[2], double time) {
    const uk_segment from = ends[0];
    return (uk_segment){
        uk_vec3_add_scaled(from.centre, time, uk_vec3_sub(ends[1].centre, from.centre)),
        uk_vec3_add_scaled(from.half, time, uk_vec3_sub(ends[1].half, from.half))};
}

static double gap_between(const encounter *e, uk_segment a, uk_segment b, double along[2]) {
    return uk_vec3_norm(uk_segments_closest(a, b, along)) - e->radii;
}

static double start_gap(const encounter *e) {
    double along[2];
    return gap_between(e, e->cores[0][0], e->cores[1][0], along);
}

/* The gap at the end, unless the shapes pass deep into each other on the way: then the gap there.
 * Each sample advances by what cannot close the gap, and at least a quarter of the radii. */
static double swept_gap(const encounter *e, double along[2]) {
    const double end = gap_between(e, e->cores[0][1], e->cores[1][1], along);
    if (end < 0 || e->travel < end + e->radii / 2) {
        return end;
    }
    double time = 0;
    for (int i = 0; i < MOST_SWEEP_SAMPLES && time < 1; i++) {
        double there[2];
        const double gap =
            gap_between(e, core_at(e->cores[0], time), core_at(e->cores[1], time), there);
        if (gap < -e->radii / 8 && i > 0) {
            along[0] = there[0];
            along[1] = there[1];
            return gap;
        }
        time += (uk_max(0, gap) + e->radii / 4) / e->travel;
    }
    return end;
}

/* A fast pair gets no margin: as a constraint it could not pass by, though it comes near. */
static bool is_wanted(const uk_query *query, const encounter *e, double swept) {
    const double margin =
        e->travel > 0.75 * e->radii ? uk_min(0, query->margin) : uk_query_margin(query, e->travel);
    return swept < margin || (query->reach > 0 && start_gap(e) < query->reach);
}

static encounter make_encounter(const uk_collider *const pair[2]) {
    encounter e = {.radii = pair[0]->solid->radius + pair[1]->solid->radius};
    uk_vec3 shift = {0};
    for (int side = 0; side < 2; side++) {
        const uk_collider *c = pair[side];
        for (int time = 0; time < 2; time++) {
            e.cores[side][time] =
                (uk_segment){c->centre[time], uk_vec3_scale(c->solid->scale.z, c->axis[time])};
        }
        e.travel += uk_vec3_norm(uk_vec3_sub(e.cores[side][1].half, e.cores[side][0].half));
        shift = uk_vec3_sub(uk_vec3_sub(c->centre[1], c->centre[0]), shift);
    }
    e.travel += uk_vec3_norm(shift);
    return e;
}

static uk_candidate whole_cores(const uk_collider *const pair[2], uk_fade fade) {
    uk_candidate candidate = {.features = {.weight = 1, .fade = fade}};
    for (int side = 0; side < 2; side++) {
        const uk_solid *solid = pair[side]->solid;
        candidate.features.sides[side] =
            solid->shape == UK_SHAPE_CAPSULE
                ? uk_line_feature(solid->geom, UK_CORNER_BOTTOM, UK_CORNER_TOP, 0)
                : uk_point_feature(solid->geom, UK_CORNER_ORIGIN);
    }
    return candidate;
}

/* Each end of each capsule against the other's axis. */
static void try_ends(uk_search *search, const uk_collider *const pair[2], const encounter *whole) {
    for (int i = 0; i < 4; i++) {
        const int side = i / 2;
        const double end = i % 2 ? 1 : -1;
        encounter e = *whole;
        for (int time = 0; time < 2; time++) {
            e.cores[side][time] =
                (uk_segment){.centre = uk_segment_point(e.cores[side][time], end)};
        }
        double along[2];
        if (is_wanted(&search->query, &e, swept_gap(&e, along))) {
            uk_candidate candidate = whole_cores(pair, UK_FADE_WHEN_TILTED);
            candidate.features.sides[side] =
                uk_point_feature(pair[side]->solid->geom, UK_CORNER_BOTTOM + i % 2);
            uk_search_emit(search, &candidate);
        }
    }
}

UK_KERNEL void uk_find_between_rounds(uk_search *search, const uk_collider *first,
                                      const uk_collider *other) {
    const uk_query *query = &search->query;
    const uk_collider *const pair[2] = {first, other};
    const encounter e = make_encounter(pair);
    double along[2];
    const double gap = swept_gap(&e, along);
    if (!is_wanted(query, &e, gap)) {
        const uk_vec3 offset = uk_vec3_sub(uk_segment_point(e.cores[1][1], along[1]),
                                           uk_segment_point(e.cores[0][1], along[0]));
        *uk_parting_of(search, first->solid, other->solid) =
            uk_vec3_scale(1 / uk_max(uk_vec3_norm(offset), UK_CUT_ALLOWANCE), offset);
        return;
    }
    if (!query->predicted && gap < uk_min(0, start_gap(&e)) - e.radii / 8) {
        double there[2];
        search->passes_through =
            search->passes_through || gap_between(&e, e.cores[0][1], e.cores[1][1], there) > gap;
    }
    const bool has_ball = first->solid->scale.z == 0 || other->solid->scale.z == 0;
    uk_candidate candidate = whole_cores(pair, has_ball ? UK_FADE_NEVER : UK_FADE_WHEN_FLUSH);
    uk_feature *axis = &candidate.features.sides[0];
    if (has_ball) {
        uk_search_emit(search, &candidate);
        return;
    }
    const uk_vec3 tilt = uk_vec3_cross(first->axis[0], other->axis[0]);
    const uk_vec3 end_tilt = uk_vec3_cross(first->axis[1], other->axis[1]);
    const bool slides = uk_can_slide(tilt, end_tilt);
    if (slides) {
        uk_search_emit(search, &candidate);
    } else if (query->predicted && uk_vec3_norm(tilt) > UK_NOISE_SINE) {
        axis->hold = UK_HOLD_PINNED;
        uk_search_emit(search, &candidate);
    } else if (!query->predicted && uk_cuts_deeper(start_gap(&e), gap) && fabs(along[0]) < 1) {
        /* Moving the point by x along the axis opens the gap by (x sine)^2 / (2 radii). */
        const double spread = 2 * first->solid->scale.z * uk_vec3_norm(end_tilt);
        candidate.features.site = uk_lattice_site((along[0] + 1) / 2, spread * spread / e.radii);
        candidate.features.weight = 0;
        axis->hold = UK_HOLD_FIXED;
        axis->at.x = (double)candidate.features.site / UK_LATTICE_SITES;
        uk_search_emit(search, &candidate);
    }
    if (!slides || uk_vec3_norm(tilt) < UK_TILTED_SINE) {
        try_ends(search, pair, &e);
    }
}

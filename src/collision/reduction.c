/* Keeps few of the many points at which two geoms touch, without giving up their support.
 *
 * Among candidates of like normal, it keeps the deepest, and those that a small tilt in each of
 * eight directions would make the deepest. The check after the solve adds any other that sinks. */
#include "src/collision/narrow.h"

enum { DIRECTIONS = 8, KEPT = -1, DROPPED = -2, UNSORTED = 0, IN_HAND = 1 };
static const double LIKE_COSINE = 0.999;
static const double TILT = 0.01; /* rad */

void uk_search_emit(uk_search *search, const uk_candidate *candidate) {
    if (!UK_RESERVE(search->found, search->found.count + 1)) {
        search->out_of_memory = true;
        return;
    }
    uk_candidate *added = &search->found.items[search->found.count];
    *added = *candidate;
    const uk_feature *sides = candidate->features.sides;
    if (uk_first_side(&search->solids[sides[0].geom], &search->solids[sides[1].geom]) == 1) {
        added->features.sides[0] = candidate->features.sides[1];
        added->features.sides[1] = candidate->features.sides[0];
        added->features.normal = uk_vec3_scale(-1, candidate->features.normal);
    }
    added->key = uk_feature_pair_key(&added->features);
    search->found.count +=
        search->query.predicted || uk_key_map_get(search->query.known, added->key) < 0;
}

/* The directions are turned off the axes, along which the edges of most shapes run and would tie.
 */
static void keep_extremes(uk_candidate *candidates, int count) {
    const uk_vec3 normal = candidates[0].features.normal;
    const uk_vec3 first = uk_vec3_perpendicular(normal);
    const uk_vec3 second = uk_vec3_cross(normal, first);
    int chosen[DIRECTIONS + 1] = {0};
    for (int d = 0; d <= DIRECTIONS; d++) {
        const int corner = d % DIRECTIONS * (UK_RIM_CORNERS / DIRECTIONS);
        const uk_vec3 unit = uk_unit_corners[corner];
        const double tilt = d < DIRECTIONS ? TILT : TILT / 1e4;
        const uk_vec3 slope =
            uk_vec3_add_scaled(uk_vec3_scale(tilt * (unit.x - 0.01 * unit.y), first),
                               tilt * (unit.y + 0.01 * unit.x), second);
        double lowest = INFINITY;
        for (int i = 0; i < count; i++) {
            const double height =
                candidates[i].gaps[1] + uk_vec3_dot(slope, candidates[i].position);
            if (candidates[i].group == IN_HAND && height < lowest) {
                lowest = height;
                chosen[d] = i;
            }
        }
    }
    for (int i = 0; i < count; i++) {
        candidates[i].group = candidates[i].group == IN_HAND ? DROPPED : candidates[i].group;
    }
    for (int d = 0; d <= DIRECTIONS; d++) {
        candidates[chosen[d]].group = KEPT;
    }
}

/* Sorts out the first candidate, and those that are like it. */
static void reduce_group(uk_candidate *candidates, int count) {
    int members = 0;
    for (int i = 0; i < count; i++) {
        if (candidates[i].group == UNSORTED &&
            (i == 0 || uk_vec3_dot(candidates[i].features.normal, candidates[0].features.normal) >
                           LIKE_COSINE)) {
            candidates[i].group = IN_HAND;
            members++;
        }
    }
    if (members > DIRECTIONS) {
        keep_extremes(candidates, count);
    }
    for (int i = 0; i < count; i++) {
        candidates[i].group = candidates[i].group == IN_HAND ? KEPT : candidates[i].group;
    }
}

/* What smoothing reaches is all kept, or its force would jump; it does not reach deep overlap. Of
 * the last resorts, many lie on the far side of what should have been stopped on the near. */
void uk_search_reduce(uk_search *search, int first) {
    const int count = search->found.count - first;
    if (count < 2 || (count <= DIRECTIONS && search->query.predicted)) {
        return;
    }
    uk_candidate *candidates = search->found.items + first;
    bool has_better = false;
    for (int i = 0; i < count; i++) {
        has_better = has_better || !candidates[i].is_last_resort;
    }
    for (int i = 0; i < count; i++) {
        const bool is_felt = fabs(candidates[i].gaps[0]) < search->query.reach;
        candidates[i].group = is_felt ? KEPT : UNSORTED;
        candidates[i].group =
            has_better && candidates[i].is_last_resort ? DROPPED : candidates[i].group;
    }
    for (int i = 0; i < count; i++) {
        if (candidates[i].group == UNSORTED) {
            reduce_group(candidates + i, count - i);
        }
    }
    search->found.count = first;
    for (int i = 0; i < count; i++) {
        if (candidates[i].group == KEPT) {
            search->found.items[search->found.count++] = candidates[i];
        }
    }
}

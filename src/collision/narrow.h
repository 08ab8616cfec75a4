/* The narrow phase: which features of two geoms a search wants. */
#ifndef UK_COLLISION_NARROW_H
#define UK_COLLISION_NARROW_H

#include "src/collision/search.h"

/* m: flush shapes may cut this deep between their points before one more is added. */
#define UK_CUT_ALLOWANCE 2e-7
/* Under this sine the closest point's direction is mostly noise. */
#define UK_NOISE_SINE 1e-4

/* Added points lie on a lattice. So they do not move with the state, and the derivatives, which
 * hold them fixed, are exact. Their ids follow those of the other features. */
enum { UK_LATTICE_SITES = 16384, UK_FIRST_ADDED_ID = 64 };

/* The site nearest to `place`, which runs from 0 to 1, among as few sites as will do for a gap
 * with that second derivative in `place`. */
static inline int uk_lattice_site(double place, double curvature) {
    int sites = 16;
    while (sites < UK_LATTICE_SITES && curvature > 4 * UK_CUT_ALLOWANCE * sites * sites) {
        sites *= 2;
    }
    return (int)(place * sites + 0.5) * (UK_LATTICE_SITES / sites);
}

void uk_find_on_plane(uk_search *search, const uk_collider *plane, const uk_collider *other);
/* `other` moves. */
void uk_find_between_rounds(uk_search *search, const uk_collider *first, const uk_collider *other);

static inline void uk_search_emit(uk_search *search, uk_feature_pair pair) {
    if (UK_RESERVE(search->found, search->found.count + 1)) {
        search->found.items[search->found.count++] = pair;
    } else {
        search->out_of_memory = true;
    }
}

static inline double uk_query_margin(const uk_query *query, double travel) {
    return query->margin + query->margin_per_travel * travel;
}

static inline bool uk_query_wants(const uk_query *query, double start_gap, double end_gap,
                                  double travel) {
    return end_gap < uk_query_margin(query, travel) ||
           (query->reach > 0 && start_gap < query->reach);
}

/* Whether a closest point stays put well enough to be followed through the step. `tilts` are
 * vectors as long as the sine of the tilt. */
static inline bool uk_can_slide(uk_vec3 start_tilt, uk_vec3 end_tilt) {
    const double sine = uk_vec3_norm(start_tilt);
    return sine > UK_FLUSH_SINE && sine > 2 * uk_vec3_norm(uk_vec3_sub(end_tilt, start_tilt));
}

static inline bool uk_cuts_deeper(double start_gap, double end_gap) {
    return end_gap < uk_min(0, start_gap) - UK_CUT_ALLOWANCE;
}

#endif

/* The narrow phase: which features of two geoms a search wants. */
#ifndef UK_COLLISION_NARROW_H
#define UK_COLLISION_NARROW_H

#include "src/collision/search.h"

/* m: flush shapes may cut this deep between their points before one more is added. */
#define UK_CUT_ALLOWANCE 2e-7
/* m: stands for no overlap at all in uk_feature_pair. */
#define UK_NO_OVERLAP 1e-30
/* Under this sine the closest point's direction is mostly noise. */
#define UK_NOISE_SINE 1e-4

/* Added points lie on a lattice. So they do not move with the state, and the derivatives, which
 * hold them fixed, are exact. */
enum { UK_LATTICE_SITES = 16384 };

/* The site nearest to `place`, which runs from 0 to 1, among as few sites as will do for a gap
 * with that second derivative in `place`. */
static inline int uk_lattice_site(double place, double curvature) {
    int sites = 16;
    while (sites < UK_LATTICE_SITES && curvature > 4 * UK_CUT_ALLOWANCE * sites * sites) {
        sites *= 2;
    }
    return (int)(place * sites + 0.5) * (UK_LATTICE_SITES / sites);
}

/* After uk_colliders_list_near on that plane. */
void uk_find_on_plane(uk_search *search, const uk_collider *plane, const uk_collider *other);
void uk_find_between_rounds(uk_search *search, const uk_collider *first, const uk_collider *other);
void uk_find_between_convex(uk_search *search, const uk_solid *first, const uk_solid *other);
/* `other` is no mesh. */
void uk_find_on_concave(uk_search *search, const uk_solid *mesh, const uk_solid *other);
/* Returns whether they start in overlap past the skin, which it allows for only if told so. */
bool uk_find_between_meshes(uk_search *search, const uk_solid *first, const uk_solid *other,
                            bool is_entangled);
bool uk_meshes_overlap(uk_search *search, const uk_solid *first, const uk_solid *other);
void uk_find_with_concave(uk_search *search, const uk_solid *a, const uk_solid *b);

/* Leads from the first to the second; zero at first. */
static inline uk_vec3 *uk_parting_of(const uk_search *search, const uk_solid *first,
                                     const uk_solid *other) {
    const unsigned hash =
        ((unsigned)first->geom * (unsigned)search->model->description.geoms.count +
         (unsigned)other->geom) *
        2654435761U;
    return &search->partings[(uint64_t)hash * search->parting_count >> 32U];
}

/* A bound on a gap that is over this shows the gap to be over `room`, whatever the rounding. */
static inline double uk_clear_of(double room) {
    return 1.001 * uk_max(0, room) + UK_CUT_ALLOWANCE;
}

/* Which of two solids is a pair's first side: the one that is static, else the earlier geom. */
static inline int uk_first_side(const uk_solid *a, const uk_solid *b) {
    return b->link == UK_WORLD || (a->link != UK_WORLD && b->geom < a->geom);
}

/* Makes the pair a plane and a point that are fixed in the solids, and new to this round. */
static inline void uk_freeze(const uk_query *query, uk_feature_pair *features) {
    features->sides[0].hold = features->sides[1].hold = UK_HOLD_FIXED;
    features->is_anchored = true;
    features->weight = 0;
    features->fade = UK_FADE_NEVER;
    features->site = 1 + (int)query->known->count;
}

/* Puts the sides in order, and adds the candidate unless it is known. */
void uk_search_emit(uk_search *search, const uk_candidate *candidate);
/* Thins out the candidates from `first` on, which belong to one pair of geoms. */
void uk_search_reduce(uk_search *search, int first);

static inline uk_vec3 uk_query_origin(const uk_query *query, const uk_solid *solid) {
    const uk_vec3 origin = query->frames[0]->links[solid->link].origin;
    return solid == query->shifted ? uk_vec3_add(origin, query->shift) : origin;
}

/* In the world. `time` is 0 for the start and 1 for the end. */
static inline uk_place uk_query_place(const uk_query *query, const uk_solid *solid, int time) {
    const uk_link_frame *frame = &query->frames[time]->links[solid->link];
    return (uk_place){
        uk_vec3_add(uk_query_origin(query, solid), uk_frame_point(frame, solid->position)),
        uk_mat3_multiply(frame->matrix, solid->rotation)};
}

static inline double uk_query_margin(const uk_query *query, double travel) {
    return query->margin + query->margin_per_travel * travel;
}

/* For bounds on gaps. */
static inline bool uk_query_may_want(const uk_query *query, double start_gap, double end_gap,
                                     double travel) {
    return end_gap < uk_query_margin(query, travel) ||
           (query->reach > 0 && start_gap < query->reach);
}

/* A solved motion need only keep an overlap from growing: the deepest points undo it. */
static inline bool uk_query_wants(const uk_query *query, double start_gap, double end_gap,
                                  double travel) {
    return uk_query_may_want(query, start_gap,
                             query->predicted ? end_gap : end_gap - uk_min(0, start_gap), travel);
}

/* m: solids this close at the start are taken as they lie. Others are followed until they meet, so
 * that a face does not stop what passes by its edge. */
static inline double uk_query_nearness(const uk_query *query, const uk_solid *a,
                                       const uk_solid *b) {
    return uk_max(query->reach, uk_min(query->margin, uk_min(a->bound, b->bound) / 8));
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

/* A corner's share of the smoothing. */
static inline double uk_corner_weight(const uk_solid *solid, int corner) {
    return solid->surface ? solid->surface->vertices[corner].weight : 1;
}

#endif

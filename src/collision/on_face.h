/* The corners, rims and domes of a solid against one face of another. */
#ifndef UK_COLLISION_ON_FACE_H
#define UK_COLLISION_ON_FACE_H

#include "src/collision/narrow.h"

/* The step's ends, and the moment at which the solids are taken to meet. */
enum { UK_START = 0, UK_END = 1, UK_NOW = 2, UK_MOMENTS = 3 };

/* A point of the solid's core, in its frame, at each moment. */
typedef struct uk_probe {
    uk_vec3 points[UK_MOMENTS];
    double gaps[UK_MOMENTS];
    uk_vec3 inward;      /* Into the solid; 0 for a round one. */
    bool is_last_resort; /* As in uk_candidate. */
    double overlap;      /* As in uk_feature_pair. */
} uk_probe;

typedef struct uk_view uk_view;
struct uk_view {
    uk_search *search;
    const uk_solid *solid;
    const uk_place *places; /* The solid's, at each moment. */
    /* What the candidates share; the face is the first side. */
    uk_feature_pair features;
    /* A point x of the core has the gap  normals . x + heights. */
    uk_vec3 normals[UK_MOMENTS];
    double heights[UK_MOMENTS];
    /* Whether a point is over the face; it may set the overlap. NULL for an endless plane. */
    bool (*admits)(const uk_view *view, uk_probe *probe);
    void *context;
};

/* Fills in the face, given its unit normal, a point of it, and its solid's places. */
void uk_view_face(uk_view *view, uk_feature face, uk_vec3 normal, uk_vec3 point,
                  const uk_place *face_places);

static inline double uk_view_gap(const uk_view *view, uk_vec3 point, int moment) {
    return uk_vec3_dot(view->normals[moment], point) + view->heights[moment];
}

/* Whether the query wants a point with these gaps. */
static inline bool uk_view_wants(const uk_view *view, const double *gaps, double overlap) {
    return uk_query_wants(&view->search->query, overlap > 0 ? uk_max(gaps[0], -overlap) : gaps[0],
                          gaps[1], fabs(gaps[1] - gaps[0]));
}

void uk_find_on_face(const uk_view *view);

#endif

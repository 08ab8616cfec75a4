/* Where a pair of features comes closest at the start and at the end of a step, and how that moves.
 *
 * Points are in world axes, from the origin of the second geom's tree. */
#ifndef UK_COLLISION_TOUCH_H
#define UK_COLLISION_TOUCH_H

#include "src/collision/features.h"
#include "src/collision/segments.h"
#include "src/model/frames.h"
#include "src/model/param_rows.h"

typedef struct uk_core {
    int link;
    double radius;
} uk_core;

typedef struct uk_closest {
    uk_segment segments[2]; /* `half` is 0 for a point, and the unit axis for a plane or a rim. */
    uk_vec3 points[2];      /* On the cores. */
    uk_vec3 normal;         /* From the first to the second. */
    double along[2];
    double distance; /* Between the cores. */
    double gap;      /* Between the surfaces. */
    bool passed;     /* See uk_touch_update. */
} uk_closest;

typedef struct uk_touch {
    uk_feature_pair features;
    uk_core cores[2];
    bool on_plane;
    double rim_radius; /* 0 unless the second feature is a rim. */
    uk_vec3 shift;     /* Add it to a point to measure from the first geom's origin. */
    uk_closest start;
    uk_closest end;
    /* How much of the smoothing the contact takes, and its gradient in a turn of the first geom. */
    double weight;
    uk_vec3 weight_slope;
} uk_touch;

void uk_touch_open(uk_touch *touch, const uk_model *model, uk_feature_pair features,
                   const uk_frames *start);

/* Fills `end`. Between round shapes the normal may turn by 60 degrees at most. Past that they have
 * `passed`, and the gap is taken along the limiting normal, so that it goes on falling when one
 * moves through the other. */
void uk_touch_update(uk_touch *touch, const uk_frames *end);

/* A closest point, from the origin of its own geom's tree. */
static inline uk_vec3 uk_touch_own_point(const uk_touch *touch, const uk_closest *closest,
                                         int side) {
    return side == 0 ? uk_vec3_add(closest->points[0], touch->shift) : closest->points[1];
}

/* A rim that is followed through the step; otherwise the rim's point is like any other. */
static inline bool uk_touch_is_rolling_rim(const uk_touch *touch) {
    return touch->rim_radius > 0 && touch->features.sides[1].kind == UK_FEATURE_SLIDING;
}

/* From a rim's centre to its lowest point, and the derivative of that in a turn of the rim. */
static inline uk_vec3 uk_rim_spoke(const uk_closest *closest) {
    return uk_vec3_sub(closest->points[1], closest->segments[1].centre);
}
uk_mat3 uk_rim_spoke_slope(const uk_touch *touch, const uk_closest *closest);

/* What moves the two links. */
typedef struct uk_touch_inputs {
    const uk_model *model;
    const uk_param_rows *params;
    const uk_frames *frames[2]; /* Start and end. */
    const uk_row6 *twists[2];   /* Likewise, for each link and UK_WORLD. */
} uk_touch_inputs;

typedef struct uk_touch_rows {
    /* At the start: */
    uk_row3 points[2];
    uk_row3 held[2]; /* The part of each point's motion that is not its link's. */
    uk_row3 normal;
    uk_row distance;
    uk_row start_gap;
    uk_row weight;
    uk_row3 centre_shift; /* Of the second feature, within its link. */
    uk_row radii[2];
    uk_row rim_radius;

    uk_row end_gap;
} uk_touch_rows;

uk_touch_rows uk_touch_record(const uk_touch *touch, const uk_touch_inputs *inputs, uk_tape *tape);

/* The turn of a link over the step, as a matrix in world axes. */
static inline uk_mat3 uk_link_turn(const uk_frames *const frames[2], int link) {
    return uk_quat_matrix(frames[1]->links[link].motion.rotation);
}

#endif

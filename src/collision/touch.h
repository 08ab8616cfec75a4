/* Where a pair of features comes closest at the start and at the end of a step.
 *
 * Points are in world axes, from the origin of the second geom's tree. */
#ifndef UK_COLLISION_TOUCH_H
#define UK_COLLISION_TOUCH_H

#include "src/collision/pieces.h"
#include "src/model/frames.h"

/* How the closest points at the start were found. */
typedef enum uk_touch_method {
    UK_TOUCH_ON_FACE,
    UK_TOUCH_SEGMENTS, /* Points and lines that end at their corners, with room between the cores.
                        */
    UK_TOUCH_SMOOTH,   /* By uk_pieces_closest. */
    /* They were not: the search's points and normal stand, fixed in the links. */
    UK_TOUCH_FROZEN
} uk_touch_method;

typedef struct uk_touch {
    uk_feature_pair features;
    int links[2];
    uk_touch_method method;
    int flat_side;       /* The one that is a plane through the step, or -1. */
    bool slides[2];      /* Whether a side's `at` changes with the start pose, */
    bool is_followed[2]; /* and with the end pose. */
    uk_vec3 shift;       /* Add it to a point to measure from the first geom's origin. */
    uk_piece pieces[2];  /* At the start; a fixed point is a point. */
    uk_closest start;
    uk_closest end;
    uk_vec3 end_spoke; /* Of the rolling side. */
} uk_touch;

/* `solids` has an entry for each geom. */
void uk_touch_open(uk_touch *touch, const uk_solid *solids, const uk_feature_pair *features,
                   const uk_frames *start);

/* Fills `end`. Where neither side is flat the normal may turn by 60 degrees at most. Past that the
 * features have `passed`, and the gap is taken along a limiting normal, so that it goes on falling
 * when one moves through the other. */
void uk_touch_update(uk_touch *touch, const uk_frames *end);

/* A side's frame at the start. */
uk_place uk_touch_place(const uk_touch *touch, const uk_solid *solids, int side,
                        const uk_frames *start);
/* The edge at which a fenced line leaves the face. */
uk_piece uk_touch_fence(const uk_touch *touch, const uk_solid *solids, const uk_frames *start);

/* A point, from the origin of a side's own tree. */
static inline uk_vec3 uk_touch_own(const uk_touch *touch, int side, uk_vec3 point) {
    return side == 0 ? uk_vec3_add(point, touch->shift) : point;
}

/* The side that is a rim or a dome followed over a flat one, or -1. */
static inline int uk_touch_rolling_side(const uk_touch *touch) {
    const int other = 1 - touch->flat_side;
    return touch->flat_side >= 0 && touch->is_followed[other] ? other : -1;
}

/* The turn of a link over the step, as a matrix in world axes. */
static inline uk_mat3 uk_link_turn(const uk_frames *end, int link) {
    return uk_quat_matrix(end->links[link].motion.rotation);
}

/* The derivative of the rolling side's spoke at the end, in a turn of either side. */
uk_mat3 uk_touch_spoke_slope(const uk_touch *touch, const uk_frames *end, int side);

#endif

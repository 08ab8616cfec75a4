/* A contact is a pair of features, chosen before the solve and measured anew at each iterate.
 *
 * A rim lying flush on a face, or two parallel lines, have no single closest point, and near that
 * pose the closest point jumps about. So there the pair is held by points fixed in the bodies, and
 * the search adds more of them wherever the shapes would still cut. With smoothing the two kinds
 * fade into each other as the tilt changes. */
#ifndef UK_COLLISION_FEATURES_H
#define UK_COLLISION_FEATURES_H

#include <stdint.h>

#include "src/collision/solid.h"

/* Sines of the tilt at which the fade begins and ends. */
#define UK_FLUSH_SINE 0.05
#define UK_TILTED_SINE 0.3

/* A feature's points are  corner 0 + sum of at_i (corner i+1 - corner 0). */
typedef enum uk_feature_kind {
    UK_FEATURE_POINT,
    UK_FEATURE_LINE, /* An edge, or the axis of a capsule, cylinder or cone with its radius. */
    UK_FEATURE_FACE, /* The plane of three corners, counter-clockwise from outside. */
    UK_FEATURE_RIM,  /* A circle: `at` is a unit vector in x and y. */
    UK_FEATURE_DOME  /* An ellipsoid: `at` is a unit vector. */
} uk_feature_kind;

/* Which of its points takes part. */
typedef enum uk_hold {
    UK_HOLD_FOLLOWED, /* The closest at any time. */
    UK_HOLD_PINNED,   /* The closest at the step's start. */
    UK_HOLD_FIXED     /* The one at `at`. */
} uk_hold;

typedef struct uk_feature {
    int geom;
    uk_feature_kind kind;
    uk_hold hold;
    int corners[3]; /* A dome's fourth is UK_CORNER_Z. */
    uk_vec3 at;     /* Where the search found the closest point. */
} uk_feature;

/* How a contact's share of the smoothing depends on the angle between its features' axes. */
typedef enum uk_fade {
    UK_FADE_NEVER,
    UK_FADE_WHEN_FLUSH,
    UK_FADE_WHEN_TILTED,
    /* Where two outlines cross: the angle by which their overlap's outline turns, over pi / 2. As a
     * corner slides off a face, its two crossings so take over its weight. */
    UK_FADE_BY_ANGLE,
    UK_FADE_BY_SUPPLEMENT /* The same, where one line's corners run against its outline. */
} uk_fade;

/* The first geom may be static; the second moves. */
typedef struct uk_feature_pair {
    uk_feature sides[2];
    /* Of a line against a face: the edge of the face at which the line leaves it. */
    int fence[2];
    bool is_fenced;
    /* The first side is a plane from the start on: its tangent plane, fixed in its link. */
    bool is_anchored;
    uk_vec3 normal; /* As the search found it, in world axes at the start. */
    double weight;  /* Its share of the smoothing, before it fades. */
    uk_fade fade;
    int site; /* Tells fixed points of the same features apart. */
    /* m. Features that meet later in the step may seem to overlap at its start, since they go on
     * past their ends. When positive, this is the most that the solids really do. */
    double overlap;
} uk_feature_pair;

static inline int uk_feature_span_count(uk_feature_kind kind) {
    return kind >= UK_FEATURE_RIM ? (int)kind - 1 : (int)kind;
}

static inline int uk_feature_corner(const uk_feature *feature, int index) {
    return index < 3 ? feature->corners[index] : UK_CORNER_Z;
}

/* Whether it is the curved side of a cylinder or a cone, and no chord of a rim. */
static inline bool uk_feature_is_side(const uk_feature *feature, const uk_solid *solid) {
    return feature->kind == UK_FEATURE_LINE && uk_solid_has_rims(solid) &&
           feature->corners[0] == UK_CORNER_BOTTOM;
}

static inline uk_feature uk_point_feature(int geom, int corner) {
    return (uk_feature){.geom = geom, .corners = {corner}};
}

/* `along` runs from 0 at `from` to 1 at `to`. The lower corner comes first, for one key. */
static inline uk_feature uk_line_feature(int geom, int from, int to, double along) {
    const bool swap = to < from;
    return (uk_feature){.geom = geom,
                        .kind = UK_FEATURE_LINE,
                        .corners = {swap ? to : from, swap ? from : to},
                        .at = {swap ? 1 - along : along, 0, 0}};
}

static inline uk_feature uk_face_feature(int geom, const int corners[3]) {
    return (uk_feature){
        .geom = geom, .kind = UK_FEATURE_FACE, .corners = {corners[0], corners[1], corners[2]}};
}

/* `centre` is an end of the axis. */
static inline uk_feature uk_rim_feature(int geom, int centre, uk_vec3 at) {
    const int first = centre == UK_CORNER_TOP ? UK_RIM_CORNERS : 0;
    return (uk_feature){.geom = geom,
                        .kind = UK_FEATURE_RIM,
                        .corners = {centre, first, first + UK_RIM_CORNERS / 4},
                        .at = at};
}

static inline uk_feature uk_dome_feature(int geom, uk_vec3 at) {
    return (uk_feature){.geom = geom,
                        .kind = UK_FEATURE_DOME,
                        .corners = {UK_CORNER_ORIGIN, UK_CORNER_X, UK_CORNER_Y},
                        .at = at};
}

static inline uint64_t uk_key_mix(uint64_t key, int high, int low) {
    key = (key ^ ((uint64_t)(uint32_t)high << 32U | (uint32_t)low)) * 0x9E3779B97F4A7C15ULL;
    return key ^ key >> 29U;
}

/* Names the pair from step to step, by a hash of 61 bits. */
static inline uint64_t uk_feature_pair_key(const uk_feature_pair *pair) {
    uint64_t key = uk_key_mix(1, pair->fence[0], pair->fence[1]);
    for (int side = 0; side < 2; side++) {
        const uk_feature *feature = &pair->sides[side];
        key = uk_key_mix(key, feature->geom * 16 + (int)feature->kind * 3 + (int)feature->hold,
                         feature->corners[0]);
        key = uk_key_mix(key, feature->corners[1], feature->corners[2]);
    }
    return uk_key_mix(key, pair->site, 0) >> 3U;
}

#endif

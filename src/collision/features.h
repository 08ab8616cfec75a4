/* A contact is a pair of features, chosen before the solve and measured anew at each iterate.
 *
 * A rim lying flush on a plane, or two parallel capsules, have no single closest point, and near
 * that pose the closest point jumps about. So there the pair is held by points fixed in the
 * bodies, and the search adds more of them wherever the shapes would still cut. With smoothing the
 * two kinds fade into each other as the tilt changes. */
#ifndef UK_COLLISION_FEATURES_H
#define UK_COLLISION_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

#include "src/math/vec3.h"

/* Sines of the tilt at which the fade begins and ends. */
#define UK_FLUSH_SINE 0.05
#define UK_TILTED_SINE 0.3

typedef enum uk_feature_kind {
    UK_FEATURE_POINT,   /* Fixed in the geom; also stands for a whole plane. */
    UK_FEATURE_SLIDING, /* A capsule's axis or a cylinder's rim: its closest point at any time. */
    UK_FEATURE_PINNED   /* The same, but the closest point at the step's start is kept. */
} uk_feature_kind;

typedef struct uk_feature {
    int geom;
    uk_feature_kind kind;
    uk_vec3 unit; /* The point, or the centre of the axis or rim, as uk_shape_point takes it. */
} uk_feature;

/* When a contact takes no part in smoothing. */
typedef enum uk_fade {
    UK_FADE_NEVER,
    UK_FADE_WHEN_FLUSH,
    UK_FADE_WHEN_TILTED,
    UK_FADE_ALWAYS
} uk_fade;

/* The first geom may be a plane or otherwise static; the second moves. */
typedef struct uk_feature_pair {
    uk_feature sides[2];
    uk_fade fade;
    int id; /* Among the contacts of these two geoms; under 2^16. */
} uk_feature_pair;

#endif

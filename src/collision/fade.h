/* How much of the smoothing a contact takes. */
#ifndef UK_COLLISION_FADE_H
#define UK_COLLISION_FADE_H

#include "src/collision/touch.h"

typedef struct uk_weight {
    double value;
    double slope;    /* In the cosine between the axes. */
    uk_vec3 axes[2]; /* Unit: a fence, a line, a face's normal, or else the geom's z. */
} uk_weight;

uk_weight uk_touch_weigh(const uk_touch *touch, const uk_solid *solids, const uk_frames *start);

#endif

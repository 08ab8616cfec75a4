/* The closest points of two segments, either of which may be a point. */
#ifndef UK_COLLISION_SEGMENTS_H
#define UK_COLLISION_SEGMENTS_H

#include "solvers/block.h"
#include "src/math/vec3.h"

/* centre + along half, for along from -1 to 1. */
typedef struct uk_segment {
    uk_vec3 centre;
    uk_vec3 half;
} uk_segment;

static inline uk_vec3 uk_segment_point(uk_segment segment, double along) {
    return uk_vec3_add_scaled(segment.centre, along, segment.half);
}

/* Fills where they lie along each segment, and returns the vector from a's to b's. */
static inline uk_vec3 uk_segments_closest(uk_segment a, uk_segment b, double along[2]) {
    const uk_vec3 offset = uk_vec3_sub(b.centre, a.centre);
    const double aa = uk_vec3_dot(a.half, a.half);
    const double bb = uk_vec3_dot(b.half, b.half);
    const double ab = uk_vec3_dot(a.half, b.half);
    const double a_offset = uk_vec3_dot(a.half, offset);
    const double b_offset = uk_vec3_dot(b.half, offset);
    const double determinant = aa * bb - ab * ab;
    /* Start from the lines' closest point, then let each segment answer the other. */
    double s = 0;
    if (determinant > 1e-14 * aa * bb) {
        s = uk_clamp((a_offset * bb - b_offset * ab) / determinant, -1, 1);
    }
    const double t = bb > 0 ? uk_clamp((s * ab - b_offset) / bb, -1, 1) : 0;
    s = aa > 0 ? uk_clamp((t * ab + a_offset) / aa, -1, 1) : 0;
    along[0] = s;
    along[1] = t;
    return uk_vec3_add_scaled(uk_vec3_add_scaled(offset, t, b.half), -s, a.half);
}

#endif

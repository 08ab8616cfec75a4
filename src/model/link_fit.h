/* Inverse kinematics of one link: the coordinates of its motions that best give it a pose and a
 * velocity against its parent. */
#ifndef UK_MODEL_LINK_FIT_H
#define UK_MODEL_LINK_FIT_H

#include "src/model/model.h"

/* m, rad, m/s and rad/s by which a fit may miss. Above single precision's rounding error. */
#define UK_FIT_TOLERANCE 1e-6

/* In world axes. */
typedef struct uk_moving_frame {
    uk_pose pose;
    uk_vec3 linear; /* Velocity of the origin. */
    uk_vec3 angular;
} uk_moving_frame;

typedef struct uk_link_fitter uk_link_fitter; /* Scratch memory for any link of one model. */

uk_link_fitter *uk_link_fitter_create(const uk_model *model); /* NULL when memory runs out. */
void uk_link_fitter_free(uk_link_fitter *fitter);             /* Accepts NULL. */

/* Changes the link's entries of `state`, whose quaternions must be unit, and returns the frame that
 * they give. It differs from `wanted` where the joints do not allow that. */
uk_moving_frame uk_link_fit(uk_link_fitter *fitter, int link, uk_moving_frame parent,
                            uk_moving_frame wanted, double *state);

/* The frame at `pose` that moves as one body with `carrier`. */
static inline uk_moving_frame uk_carried_frame(uk_moving_frame carrier, uk_pose pose) {
    const uk_vec3 arm = uk_vec3_sub(pose.position, carrier.pose.position);
    return (uk_moving_frame){pose, uk_vec3_add(carrier.linear, uk_vec3_cross(carrier.angular, arm)),
                             carrier.angular};
}

#endif

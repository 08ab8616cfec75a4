/* Forward kinematics.
 *
 * Everything is in world axes, but measured from an origin of its tree's own, near the root: the
 * links of a tree then share one frame, and accuracy does not depend on where the tree is. */
#ifndef UK_MODEL_FRAMES_H
#define UK_MODEL_FRAMES_H

#include "src/math/spatial.h"
#include "src/model/model.h"

typedef struct uk_link_frame {
    uk_vec3 origin; /* Of its tree, in the world. */
    uk_vec3 position;
    uk_quat rotation;
    uk_mat3 matrix;
    uk_vec3 com;
    /* After uk_frames_advance: the motion that led here. It is built up from the joints' own, so it
     * keeps its digits however small it is. */
    uk_pose motion;
    uk_vec3 com_travel;
} uk_link_frame;

typedef struct uk_motion_frame {
    uk_quat rotation; /* Of the frame after it. */
    uk_vec3 anchor;   /* Only uk_frames_place sets it. */
} uk_motion_frame;

typedef struct uk_frames {
    uk_link_frame *links; /* links[UK_WORLD] is valid too. */
    uk_motion_frame *motions;
    uk_vec6 *axes; /* nv: twist per unit of each velocity. */
} uk_frames;

/* Links from `first` up to `end`, which make up whole trees. */
typedef struct uk_span {
    int first;
    int end;
} uk_span;

static inline uk_span uk_all_links(const uk_model *model) {
    return (uk_span){0, model->tree.node_count};
}

void uk_frames_layout(uk_frames *frames, const uk_model *model, uk_layout *layout);

void uk_frames_place(const uk_model *model, const double *qpos, uk_frames *frames);
/* The frames after moving on from `start` at `velocity` for `duration`. They keep its origins. */
void uk_frames_advance(const uk_model *model, uk_span links, const uk_frames *start,
                       const double *velocity, double duration, uk_frames *end);

static inline uk_vec3 uk_frame_point(const uk_link_frame *frame, uk_vec3 local) {
    return uk_vec3_add(frame->position, uk_mat3_apply(frame->matrix, local));
}

static inline uk_mat3 uk_link_tensor(const uk_link *link, const uk_link_frame *frame) {
    return uk_mat3_congruence(frame->matrix, link->inertia.tensor);
}

static inline uk_mat6 uk_link_inertia(const uk_link *link, const uk_link_frame *frame) {
    return uk_spatial_inertia(link->inertia.mass, frame->com, frame->com,
                              uk_link_tensor(link, frame));
}

/* The mean, over three directions, of velocity per impulse at `centre`; and some of that of a
 * rim round it, so that a wheel on an axle has a mobility too. */
static inline double uk_mean_mobility(const uk_mat6 *mobility, uk_vec3 centre, double radius) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uk_vec6 push = uk_wrench_at(centre, uk_vec3_basis(axis), (uk_vec3){0});
        sum += uk_mat6_weigh(mobility, &push) + radius * radius * mobility->row[axis].v[axis] / 16;
    }
    return isnan(sum) ? INFINITY : uk_max(0, sum / 3);
}

/* Loads and factors the mass matrix, armature included. False if it is singular. */
bool uk_factor_mass(const uk_model *model, const uk_frames *frames, uk_tree_factors *factors);

#endif

/* Forward kinematics.
 *
 * Everything is in world axes, but measured from an origin of its tree's own, near the root: the
 * links of a tree then share one frame, and accuracy does not depend on where the tree is. */
#ifndef UK_MODEL_FRAMES_H
#define UK_MODEL_FRAMES_H

#include "src/math/spatial.h"
#include "src/model/model.h"

typedef struct uk_link_frame {
    /* After uk_frames_advance: the motion that led here. It is built up from the joints' own, so it
     * keeps its digits however small it is. */
    uk_pose motion;
    uk_vec3 com_travel;

    uk_vec3 origin; /* Of its tree, in the world. */
    uk_vec3 position;
    uk_quat rotation;
    uk_mat3 matrix;
    uk_vec3 com;
} uk_link_frame;

typedef struct uk_motion_frame {
    uk_quat rotation; /* Of the frame after it. */
    uk_vec3 anchor;
} uk_motion_frame;

/* A rigid motion as a dual quaternion: with the shift t,  dual = (0, t) turn / 2. */
typedef struct uk_move {
    uk_quat turn;
    uk_quat dual;
} uk_move;

typedef struct uk_frames {
    uk_link_frame *links;     /* links[UK_WORLD] is valid too. */
    uk_vec6 *axes;            /* nv: twist per unit of each velocity. */
    uk_motion_frame *motions; /* After uk_frames_place. */
    /* Of the slides that link 0 begins with. Nothing moves their axes, so no group holds them. */
    int fixed_axis_count;
    struct uk_axis_group *axis_groups; /* See frame_groups.h. */
    struct uk_link_group *link_groups;
    /* After uk_frames_advance: where it started, and how each axis and link has moved since. */
    const struct uk_frames *start;
    uk_move *axis_moves;
    uk_move *link_moves;
} uk_frames;

/* Links from `first` up to `end`, which make up whole trees. */
typedef struct uk_span {
    int first;
    int end;
} uk_span;

static inline uk_span uk_all_links(const uk_model *model) {
    return (uk_span){0, model->tree.node_count};
}

/* The degrees of freedom of one or more links. */
static inline uk_span uk_dofs_of(const uk_model *model, uk_span links) {
    const uk_tree_node last = model->tree.nodes[links.end - 1];
    return (uk_span){model->tree.nodes[links.first].first, last.first + last.count};
}

/* The length of an array with an entry for each axis, which groups may run on into. */
static inline int uk_axis_room(const uk_model *model) {
    return model->nv + UK_PADDING;
}

void uk_frames_layout(uk_frames *frames, const uk_model *model, uk_layout *layout);

/* Parts of that and of uk_frames_place, for frame_groups.h. */
void uk_frames_layout_groups(uk_frames *frames, const uk_model *model, uk_layout *layout);
void uk_frames_group(const uk_model *model, uk_frames *frames);

void uk_frames_place(const uk_model *model, const double *qpos, uk_frames *frames);
/* Moves on from `start` at `velocity` for `duration`. This fills each link's `motion`, which is all
 * that most iterations need. `velocity` has uk_axis_room entries. */
void uk_frames_advance(const uk_model *model, uk_span links, const uk_frames *start,
                       const double *velocity, double duration, uk_frames *end);
/* Then writes the axes at the end, into uk_axis_room entries. It writes those of the span's
 * neighbours in its groups too, and the fixed ones. */
void uk_frames_carry_axes(const uk_model *model, uk_span links, const uk_frames *end,
                          uk_vec6 *axes);
/* Fills the rest of the links' frames, which keep the origins of the start. */
void uk_frames_complete(const uk_model *model, uk_span links, uk_frames *end);

/* Gives the links of `end` the frames of a motion that goes nowhere. */
void uk_frames_stand(const uk_model *model, const uk_frames *start, uk_frames *end);

/* Of the frame after a motion. */
static inline uk_quat uk_motion_rotation(const uk_model *model, const uk_frames *frames, int m) {
    return frames->start ? uk_quat_multiply(frames->axis_moves[model->motions[m].dof].turn,
                                            frames->start->motions[m].rotation)
                         : frames->motions[m].rotation;
}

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

/* The same for `count` links in a row. */
void uk_link_inertias(const uk_link *links, const uk_link_frame *frames, int count,
                      uk_mat6 *inertias);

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

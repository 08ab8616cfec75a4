#include "src/model/frames.h"

void uk_frames_layout(uk_frames *frames, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, frames->links, model->tree.node_count + 1);
    UK_TAKE(layout, frames->motions, model->motion_count);
    UK_TAKE(layout, frames->axes, model->nv);
    if (frames->links) {
        *frames->links++ = (uk_link_frame){.rotation = {.w = 1}, .matrix = uk_mat3_diagonal(1)};
    }
}

static uk_vec3 tree_origin(const uk_model *model, const uk_link *root, const double *qpos) {
    uk_vec3 travel = {0};
    const uk_motion *motion = &model->motions[root->first_motion];
    for (int i = 0; i < root->motion_count && motion[i].type == UK_JOINT_SLIDE; i++) {
        travel =
            uk_vec3_add_scaled(travel, qpos[motion[i].qpos] - motion[i].reference, motion[i].axis);
    }
    return uk_pose_apply(root->offset, travel);
}

/* The slide and its increment are added apart, so that a large qpos does not round the latter. */
static void slide(const uk_motion *motion, double travel, double increment, uk_pose *pose,
                  uk_motion_frame *frame, uk_vec6 *axes) {
    const uk_vec3 axis = uk_quat_rotate(pose->rotation, motion->axis);
    pose->position = uk_vec3_add_scaled(pose->position, travel, axis);
    pose->position = uk_vec3_add_scaled(pose->position, increment, axis);
    frame->anchor = uk_pose_apply(*pose, motion->anchor);
    axes[0] = uk_spatial((uk_vec3){0}, axis);
}

/* Turns the pose by frame->turn about the anchor. */
static void pivot(const uk_motion *motion, uk_pose *pose, uk_motion_frame *frame, uk_vec6 *axes) {
    const bool centred = uk_vec3_dot(motion->anchor, motion->anchor) == 0;
    frame->anchor = centred ? pose->position : uk_pose_apply(*pose, motion->anchor);
    pose->rotation = uk_quat_multiply(pose->rotation, frame->turn);
    if (!centred) {
        pose->position = uk_vec3_sub(frame->anchor, uk_quat_rotate(pose->rotation, motion->anchor));
    }
    if (motion->type == UK_JOINT_HINGE) {
        const uk_vec3 axis = uk_quat_rotate(pose->rotation, motion->axis);
        axes[0] = uk_spatial(axis, uk_vec3_cross(frame->anchor, axis));
        return;
    }
    const uk_mat3 columns = uk_mat3_transpose(uk_quat_matrix(pose->rotation));
    for (int i = 0; i < 3; i++) {
        axes[i] = uk_spatial(columns.row[i], uk_vec3_cross(frame->anchor, columns.row[i]));
    }
}

/* With the motions' turns and the roots' origins set. `velocity` may be NULL. */
static void compose(const uk_model *model, const double *qpos, const double *velocity,
                    double duration, uk_frames *frames) {
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link *link = &model->links[i];
        const int parent = model->tree.nodes[i].parent;
        uk_link_frame *frame = &frames->links[i];
        uk_pose pose = link->offset;
        if (parent == UK_WORLD) {
            pose.position = uk_vec3_sub(pose.position, frame->origin);
        } else {
            const uk_link_frame *above = &frames->links[parent];
            pose = (uk_pose){uk_frame_point(above, pose.position),
                             uk_quat_multiply(above->rotation, pose.rotation)};
            frame->origin = above->origin;
        }
        for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
            const uk_motion *motion = &model->motions[m];
            if (motion->type == UK_JOINT_SLIDE) {
                slide(motion, qpos[motion->qpos] - motion->reference,
                      velocity ? duration * velocity[motion->dof] : 0, &pose, &frames->motions[m],
                      &frames->axes[motion->dof]);
            } else {
                pivot(motion, &pose, &frames->motions[m], &frames->axes[motion->dof]);
            }
            frames->motions[m].rotation = pose.rotation;
        }
        frame->position = pose.position;
        frame->rotation = pose.rotation;
        frame->matrix = uk_quat_matrix(pose.rotation);
        frame->com = uk_frame_point(frame, link->inertia.com);
    }
}

UK_KERNEL void uk_frames_place(const uk_model *model, const double *qpos, uk_frames *frames) {
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        if (motion->type == UK_JOINT_HINGE) {
            const double angle = qpos[motion->qpos] - motion->reference;
            frames->motions[m].turn = uk_quat_exp(uk_vec3_scale(angle, motion->axis));
        } else if (motion->type == UK_JOINT_BALL) {
            frames->motions[m].turn = uk_quat_load(qpos + motion->qpos);
        }
    }
    for (int i = 0; i < model->tree.node_count; i++) {
        if (model->links[i].root == i) {
            frames->links[i].origin = tree_origin(model, &model->links[i], qpos);
        }
    }
    compose(model, qpos, NULL, 0, frames);
}

UK_KERNEL void uk_frames_advance(const uk_model *model, const double *qpos, const uk_frames *start,
                                 const double *velocity, double duration, uk_frames *end) {
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        if (motion->type != UK_JOINT_SLIDE) {
            const uk_vec3 rate = motion->type == UK_JOINT_HINGE
                                     ? uk_vec3_scale(velocity[motion->dof], motion->axis)
                                     : uk_vec3_load(velocity + motion->dof);
            end->motions[m].turn = uk_quat_multiply(start->motions[m].turn,
                                                    uk_quat_exp(uk_vec3_scale(duration, rate)));
        }
    }
    for (int i = 0; i < model->tree.node_count; i++) {
        end->links[i].origin = start->links[i].origin;
    }
    compose(model, qpos, velocity, duration, end);
}

UK_KERNEL bool uk_factor_mass(const uk_model *model, const uk_frames *frames,
                              uk_tree_factors *factors) {
    for (int i = 0; i < model->tree.node_count; i++) {
        factors->matrix.blocks[i] = uk_link_inertia(&model->links[i], &frames->links[i]);
    }
    for (int j = 0; j < model->nv; j++) {
        factors->matrix.diagonal[j] = uk_dof_joint(model, j)->armature;
    }
    factors->matrix.left = frames->axes;
    factors->matrix.right = frames->axes;
    return uk_tree_factor(&model->tree, factors);
}

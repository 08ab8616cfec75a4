#include "src/model/frames.h"

void uk_frames_layout(uk_frames *frames, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, frames->links, model->tree.node_count + 1);
    UK_TAKE(layout, frames->motions, model->motion_count);
    UK_TAKE(layout, frames->axes, model->nv);
    if (frames->links) {
        *frames->links++ = (uk_link_frame){
            .rotation = {.w = 1}, .matrix = uk_mat3_diagonal(1), .motion.rotation = {.w = 1}};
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

static void set_turning_axis(uk_vec6 *axis, uk_vec3 anchor, uk_vec3 direction) {
    *axis = uk_spatial(direction, uk_vec3_cross(anchor, direction));
}

static uk_pose place_motion(const uk_motion *motion, const double *qpos, uk_pose pose,
                            uk_motion_frame *frame, uk_vec6 *axes) {
    const uk_vec3 axis = uk_quat_rotate(pose.rotation, motion->axis);
    if (motion->type == UK_JOINT_SLIDE) {
        pose.position = uk_vec3_add_scaled(pose.position, *qpos - motion->reference, axis);
        axes[0] = uk_spatial((uk_vec3){0}, axis);
        *frame = (uk_motion_frame){pose.rotation, uk_pose_apply(pose, motion->anchor)};
        return pose;
    }
    frame->anchor = uk_pose_apply(pose, motion->anchor);
    if (motion->type == UK_JOINT_HINGE) {
        const uk_quat turn = uk_quat_exp(uk_vec3_scale(*qpos - motion->reference, motion->axis));
        frame->rotation = uk_quat_multiply(pose.rotation, turn);
        set_turning_axis(axes, frame->anchor, axis);
    } else {
        frame->rotation = uk_quat_multiply(pose.rotation, uk_quat_load(qpos));
        const uk_mat3 columns = uk_mat3_transpose(uk_quat_matrix(frame->rotation));
        for (int k = 0; k < 3; k++) {
            set_turning_axis(&axes[k], frame->anchor, columns.row[k]);
        }
    }
    return (uk_pose){uk_vec3_sub(frame->anchor, uk_quat_rotate(frame->rotation, motion->anchor)),
                     frame->rotation};
}

UK_KERNEL void uk_frames_place(const uk_model *model, const double *qpos, uk_frames *frames) {
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link *link = &model->links[i];
        const int parent = model->tree.nodes[i].parent;
        const uk_link_frame *above = &frames->links[parent];
        uk_link_frame *frame = &frames->links[i];
        uk_pose pose = {uk_frame_point(above, link->offset.position),
                        uk_quat_multiply(above->rotation, link->offset.rotation)};
        frame->origin = above->origin;
        if (parent == UK_WORLD) {
            frame->origin = tree_origin(model, link, qpos);
            pose.position = uk_vec3_sub(pose.position, frame->origin);
        }
        for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
            const uk_motion *motion = &model->motions[m];
            pose = place_motion(motion, qpos + motion->qpos, pose, &frames->motions[m],
                                frames->axes + motion->dof);
        }
        frame->position = pose.position;
        frame->rotation = pose.rotation;
        frame->matrix = uk_quat_matrix(pose.rotation);
        frame->com = uk_frame_point(frame, link->inertia.com);
    }
}

/* Follows `moved` with a screw about the motion's axes at the start, and carries those along. */
static uk_pose advance_motion(const uk_motion *motion, const uk_vec6 *axes, uk_vec3 anchor,
                              const double *velocity, double duration, uk_pose moved,
                              uk_vec6 *end_axes) {
    if (motion->type == UK_JOINT_SLIDE) {
        const uk_vec3 axis = uk_quat_rotate(moved.rotation, uk_linear(axes));
        end_axes[0] = uk_spatial((uk_vec3){0}, axis);
        moved.position = uk_vec3_add_scaled(moved.position, duration * velocity[0], axis);
        return moved;
    }
    const int count = motion->type == UK_JOINT_BALL ? 3 : 1;
    uk_vec3 turn = uk_vec3_scale(duration * velocity[0], uk_angular(axes));
    for (int k = 1; k < count; k++) {
        turn = uk_vec3_add_scaled(turn, duration * velocity[k], uk_angular(&axes[k]));
    }
    const uk_vec3 anchor_travel = uk_pose_displace(moved, anchor);
    moved.rotation = uk_quat_multiply(moved.rotation, uk_quat_exp(turn));
    moved.position = uk_vec3_sub(anchor_travel, uk_quat_displace(moved.rotation, anchor));
    for (int k = 0; k < count; k++) {
        set_turning_axis(&end_axes[k], uk_vec3_add(anchor, anchor_travel),
                         uk_quat_rotate(moved.rotation, uk_angular(&axes[k])));
    }
    return moved;
}

UK_KERNEL void uk_frames_advance(const uk_model *model, uk_span links, const uk_frames *start,
                                 const double *velocity, double duration, uk_frames *end) {
    for (int i = links.first; i < links.end; i++) {
        const uk_link *link = &model->links[i];
        uk_pose moved = end->links[model->tree.nodes[i].parent].motion;
        for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
            const int dof = model->motions[m].dof;
            moved = advance_motion(&model->motions[m], start->axes + dof, start->motions[m].anchor,
                                   velocity + dof, duration, moved, end->axes + dof);
            end->motions[m].rotation = uk_quat_multiply(moved.rotation, start->motions[m].rotation);
        }
        const uk_link_frame *from = &start->links[i];
        uk_link_frame *frame = &end->links[i];
        frame->origin = from->origin;
        frame->motion = moved;
        frame->rotation = end->motions[link->first_motion + link->motion_count - 1].rotation;
        frame->matrix = uk_quat_matrix(frame->rotation);
        frame->com_travel = uk_pose_displace(moved, from->com);
        frame->com = uk_vec3_add(from->com, frame->com_travel);
        frame->position = uk_vec3_sub(frame->com, uk_mat3_apply(frame->matrix, link->inertia.com));
    }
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

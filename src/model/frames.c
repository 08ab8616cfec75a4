#include "src/model/frames.h"

static int count_fixed_axes(const uk_model *model) {
    int count = 0;
    while (count < model->nv && count < model->tree.nodes[0].count && model->dofs[count].slides) {
        count++;
    }
    return count;
}

void uk_frames_layout(uk_frames *frames, const uk_model *model, uk_layout *layout) {
    frames->fixed_axis_count = count_fixed_axes(model);
    UK_TAKE(layout, frames->links, uk_padded(model->tree.node_count) + 1);
    UK_TAKE(layout, frames->motions, model->motion_count);
    UK_TAKE(layout, frames->axes, uk_axis_room(model));
    uk_frames_layout_groups(frames, model, layout);
    UK_TAKE(layout, frames->axis_moves, uk_axis_room(model));
    UK_TAKE(layout, frames->link_moves, uk_padded(model->tree.node_count));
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
    const bool is_centred = motion->anchor.x == 0 && motion->anchor.y == 0 && motion->anchor.z == 0;
    uk_vec3 anchor = is_centred ? pose.position : uk_pose_apply(pose, motion->anchor);
    if (motion->type == UK_JOINT_SLIDE) {
        const uk_vec3 axis = uk_quat_rotate(pose.rotation, motion->axis);
        pose.position = uk_vec3_add_scaled(pose.position, *qpos - motion->reference, axis);
        anchor = uk_vec3_add_scaled(anchor, *qpos - motion->reference, axis);
        axes[0] = uk_spatial((uk_vec3){0}, axis);
        *frame = (uk_motion_frame){pose.rotation, anchor};
        return pose;
    }
    uk_quat rotation;
    if (motion->type == UK_JOINT_HINGE) {
        rotation = uk_quat_multiply(pose.rotation, frame->rotation);
        set_turning_axis(axes, anchor, uk_quat_rotate(pose.rotation, motion->axis));
    } else {
        rotation = uk_quat_multiply(pose.rotation, uk_quat_load(qpos));
        const uk_mat3 columns = uk_mat3_transpose(uk_quat_matrix(rotation));
        for (int k = 0; k < 3; k++) {
            set_turning_axis(&axes[k], anchor, columns.row[k]);
        }
    }
    *frame = (uk_motion_frame){rotation, anchor};
    return (uk_pose){is_centred ? anchor
                                : uk_vec3_sub(anchor, uk_quat_rotate(rotation, motion->anchor)),
                     rotation};
}

/* Leaves each hinge's own turn in its frame. These do not wait for one another, as the frames do.
 */
static void find_turns(const uk_model *model, const double *qpos, uk_motion_frame *frames) {
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        if (motion->type == UK_JOINT_HINGE) {
            const double half = (qpos[motion->qpos] - motion->reference) / 2;
            double cosine = 0;
            double sinc = 0;
            uk_cosine_and_sinc(half * half, &cosine, &sinc);
            const uk_vec3 vector = uk_vec3_scale(half * sinc, motion->axis);
            frames[m].rotation = (uk_quat){cosine, vector.x, vector.y, vector.z};
        }
    }
}

UK_KERNEL void uk_frames_place(const uk_model *model, const double *qpos, uk_frames *frames) {
    frames->start = NULL;
    find_turns(model, qpos, frames->motions);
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
    uk_frames_group(model, frames);
}

void uk_frames_stand(const uk_model *model, const uk_frames *start, uk_frames *end) {
    for (int i = 0; i < model->tree.node_count; i++) {
        end->links[i] = start->links[i];
        end->links[i].motion = (uk_pose){.rotation.w = 1};
    }
}

bool uk_factor_mass(const uk_model *model, const uk_frames *frames, uk_tree_factors *factors) {
    uk_link_inertias(model->links, frames->links, model->tree.node_count, factors->matrix.blocks);
    for (int j = 0; j < model->nv; j++) {
        factors->matrix.diagonal[j] = uk_dof_joint(model, j)->armature;
    }
    factors->matrix.left = frames->axes;
    factors->matrix.right = frames->axes;
    return uk_tree_factor(&model->tree, factors);
}

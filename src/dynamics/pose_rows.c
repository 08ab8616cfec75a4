#include "src/dynamics/pose_rows.h"

#include "src/model/mocap.h"

/* A frame on the way down the tree. */
typedef struct moving_frame {
    uk_vec6 velocity;
    uk_row6 twist;
    uk_row6 drift;
} moving_frame;

/* A displacement along an axis s carries the later axes with it but not the velocity V that the
 * frame already has, which leaves V x s in the drift. */
static void displace(uk_tape *tape, const uk_vec6 *axes, const uk_row *d_position,
                     const uk_row *d_velocity, int count, moving_frame *frame) {
    for (int k = 0; k < count; k++) {
        uk_tape_add_column(tape, 1, &axes[k], d_position[k]);
    }
    uk_tape_close6(tape, &frame->twist);
    for (int k = 0; k < count; k++) {
        const uk_vec6 rate = uk_carry_twist(&frame->velocity, &axes[k]);
        uk_tape_add_column(tape, 1, &rate, d_position[k]);
        uk_tape_add_column(tape, 1, &axes[k], d_velocity[k]);
    }
    uk_tape_close6(tape, &frame->drift);
}

/* Moving an anchor is a slide before the turn, and the opposite slide after it. */
static void shift_anchor(uk_tape *tape, uk_quat rotation, double sign, uk_row first,
                         moving_frame *frame) {
    const uk_row d_position[3] = {first, first + 1, first + 2};
    const uk_row still[3] = {0};
    uk_vec6 axes[3];
    for (int k = 0; k < 3; k++) {
        axes[k] = uk_spatial((uk_vec3){0},
                             uk_vec3_scale(sign, uk_quat_rotate(rotation, uk_vec3_basis(k))));
    }
    displace(tape, axes, d_position, still, 3, frame);
}

static uk_row anchor_row(const uk_model *model, const uk_motion *motion,
                         const uk_param_rows *params) {
    const uk_row row = uk_param_row(params, UK_FIELD_JOINT_POS, motion->joint, 0);
    if (!row || motion->type == UK_JOINT_SLIDE) {
        return 0;
    }
    return model->description.joints.items[motion->joint].type == UK_JOINT_FREE ? 0 : row;
}

static uk_quat rotation_before(const uk_model *model, const uk_frames *frames, int m) {
    const int link = model->joints[model->motions[m].joint].link;
    if (m > model->links[link].first_motion) {
        return uk_motion_rotation(model, frames, m - 1);
    }
    return uk_quat_multiply(frames->links[model->tree.nodes[link].parent].rotation,
                            model->links[link].offset.rotation);
}

static void record_motion(const uk_model *model, const uk_pose_change *change, int m,
                          uk_partials *partials, uk_row6 *carrier, moving_frame *frame) {
    uk_tape *tape = &partials->tape;
    const uk_motion *motion = &model->motions[m];
    const uk_vec6 *axes = change->frames->axes + motion->dof;
    const uk_row anchor = anchor_row(model, motion, &partials->params);
    if (anchor) {
        shift_anchor(tape, rotation_before(model, change->frames, m), 1, anchor, frame);
    }
    const uk_row *d_position = change->d_position + motion->dof;
    const uk_row *d_velocity = change->d_velocity + motion->dof;
    if (motion->type == UK_JOINT_BALL) { /* Apart, so that each count is a constant. */
        displace(tape, axes, d_position, d_velocity, 3, frame);
    } else {
        displace(tape, axes, d_position, d_velocity, 1, frame);
    }
    for (int k = 0; k < uk_joint_nv(motion->type); k++) {
        uk_vec6_accumulate(&frame->velocity, change->velocity[motion->dof + k], &axes[k]);
    }
    *carrier = frame->twist;
    if (anchor) {
        shift_anchor(tape, uk_motion_rotation(model, change->frames, m), -1, anchor, frame);
    }
}

/* The twist of the mocap body that a tree's root hangs from, about the tree's origin. */
static uk_row6 record_mocap(const uk_model *model, const uk_frames *frames, int root,
                            uk_partials *partials) {
    const int mocap = uk_mocap_above(model, root);
    const uk_row3 turn = uk_mocap_turn(model, &partials->params, mocap, &partials->tape);
    const uk_row3 shift = uk_mocap_shift(model, &partials->params, mocap,
                                         frames->links[root].origin, &partials->tape);
    return (uk_row6){{turn.x, turn.y, turn.z, shift.x, shift.y, shift.z}};
}

UK_KERNEL void uk_pose_record(const uk_model *model, uk_pose_change change, uk_partials *partials,
                              uk_pose_rows *rows) {
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link *link = &model->links[i];
        const int parent = model->tree.nodes[i].parent;
        moving_frame frame = {0};
        if (parent != UK_WORLD) {
            frame = (moving_frame){partials->velocities[parent], rows->twists[parent],
                                   rows->drifts[parent]};
        } else if (uk_params_move_mocap(&partials->params)) {
            frame.twist = record_mocap(model, change.frames, i, partials);
        }
        for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
            record_motion(model, &change, m, partials, &rows->carriers[m], &frame);
        }
        partials->velocities[i] = frame.velocity;
        rows->twists[i] = frame.twist;
        rows->drifts[i] = frame.drift;
    }
}

void uk_pose_map_tangents(const uk_model *model, double h, const double *u, double scale,
                          uk_mat3 (*slope)(uk_vec3), const uk_row *from, uk_tape *tape,
                          uk_row *to) {
    uk_pen pen;
    if (!uk_tape_take_pen(tape, 3 * (size_t)model->nv, &pen)) {
        return;
    }
    const uk_motion *end = model->motions + model->motion_count;
    for (const uk_motion *motion = model->motions; motion < end; motion++) {
        const int dof = motion->dof;
        if (motion->type != UK_JOINT_BALL && scale == 1) {
            to[dof] = from[dof];
            continue;
        }
        if (motion->type != UK_JOINT_BALL) {
            uk_pen_add(&pen, scale, from[dof]);
            to[dof] = uk_pen_close(&pen);
            continue;
        }
        const uk_mat3 matrix = slope(uk_vec3_scale(h, uk_vec3_load(u + dof)));
        for (int k = 0; k < 3; k++) {
            uk_pen_add(&pen, scale * matrix.row[k].x, from[dof]);
            uk_pen_add(&pen, scale * matrix.row[k].y, from[dof + 1]);
            uk_pen_add(&pen, scale * matrix.row[k].z, from[dof + 2]);
            to[dof + k] = uk_pen_close(&pen);
        }
    }
    uk_tape_return_pen(tape, pen);
}

/* (twist x axis) . load = twist . (axis x* load) */
UK_KERNEL void uk_pose_record_axes(const uk_model *model, const uk_frames *frames,
                                   const uk_pose_rows *rows, const uk_vec6 *loads,
                                   uk_partials *partials) {
    uk_row *forces = partials->equations.forces;
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        const uk_vec6 *load = &loads[model->joints[motion->joint].link];
        for (int j = motion->dof; j < motion->dof + uk_joint_nv(motion->type); j++) {
            const uk_vec6 slope = uk_carry_wrench(&frames->axes[j], load);
            uk_tape_add(&partials->tape, 1, forces[j]);
            uk_tape_add6(&partials->tape, 1, &slope, &rows->carriers[m]);
            forces[j] = uk_tape_close(&partials->tape);
        }
    }
}

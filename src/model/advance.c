/* uk_frames_advance, as a product of exponentials: each motion is a screw about its axes at the
 * start. Only the product goes down the tree; all else is done for a group at a time. */
#include "src/model/frame_groups.h"

UK_WIDE_KERNEL(void, uk_frames_layout_groups)(uk_frames *frames, const uk_model *model,
                                              uk_layout *layout) {
    UK_TAKE(layout, frames->axis_groups, uk_group_count(model->nv));
    UK_TAKE(layout, frames->link_groups, uk_group_count(model->tree.node_count));
}

UK_WIDE_KERNEL(void, uk_frames_group)(const uk_model *model, uk_frames *frames) {
    const uk_vec6 *axes = frames->axes + frames->fixed_axis_count;
    for (int j = 0; j < model->nv - frames->fixed_axis_count; j += UK_WIDTH) {
        frames->axis_groups[j / UK_WIDTH].axis =
            uk_wide_spatial_gather(axes[j].v, uk_spacing_padded(false, sizeof(uk_vec6)));
    }
    for (int i = 0; i < model->tree.node_count; i += UK_WIDTH) {
        frames->link_groups[i / UK_WIDTH].com =
            uk_wide3_gather(&frames->links[i].com, uk_spacing_padded(false, sizeof(uk_link_frame)));
    }
}

/* The groups that hold the axes of some links. */
static uk_span axis_groups_of(const uk_model *model, uk_span links, const uk_frames *frames) {
    const uk_span dofs = uk_dofs_of(model, links);
    const int first = dofs.first - frames->fixed_axis_count;
    return uk_groups_of((uk_span){first > 0 ? first : 0, dofs.end - frames->fixed_axis_count});
}

/* A joint's twist (w, v) has no pitch, so with t = |w| / 2 its exponential is the dual quaternion
 * (cos t, w sinc t / 2), (0, v sinc t / 2). */
static void find_screws(const uk_wide_spatial *axis, uk_wide half, uk_axis_group *screws) {
    const uk_wide t2 = half * half * uk_wide3_dot(axis->angular, axis->angular);
    const uk_wide scale = half * uk_wide_polynomial_at(&UK_SINC, t2);
    screws->turn =
        (uk_wide_quat){uk_wide_polynomial_at(&UK_COSINE, t2), uk_wide3_scale(scale, axis->angular)};
    screws->dual = uk_wide3_scale(scale, axis->linear);
    for (unsigned large = uk_wide_less(uk_wide_all(UK_COSINE.limit), t2);
         __builtin_expect(large != 0, 0); large &= large - 1) {
        const int lane = __builtin_ctz(large);
        double cosine = 0;
        double sinc = 0;
        uk_cosine_and_sinc(t2[lane], &cosine, &sinc);
        screws->turn.w[lane] = cosine;
        uk_wide3_set_lane(&screws->turn.v, lane,
                          uk_vec3_scale(sinc * half[lane], uk_wide3_lane(&axis->angular, lane)));
        uk_wide3_set_lane(&screws->dual, lane,
                          uk_vec3_scale(sinc * half[lane], uk_wide3_lane(&axis->linear, lane)));
    }
}

typedef struct screw {
    double cosine;
    uk_vec3 turn;
    uk_vec3 dual;
} screw;

static screw screw_of_hinge(const uk_frames *frames, int dof) {
    const unsigned place = (unsigned)(dof - frames->fixed_axis_count);
    const uk_axis_group *group = &frames->axis_groups[place / UK_WIDTH];
    const int lane = (int)(place % UK_WIDTH);
    return (screw){((const double *)&group->turn.w)[lane], uk_wide3_lane(&group->turn.v, lane),
                   uk_wide3_lane(&group->dual, lane)};
}

static screw screw_of_ball(const uk_vec6 *axes, const double *velocity, double duration) {
    uk_vec6 half = uk_vec6_scale(duration / 2 * velocity[0], &axes[0]);
    uk_vec6_accumulate(&half, duration / 2 * velocity[1], &axes[1]);
    uk_vec6_accumulate(&half, duration / 2 * velocity[2], &axes[2]);
    double cosine = 0;
    double sinc = 0;
    uk_cosine_and_sinc(uk_vec3_dot(uk_angular(&half), uk_angular(&half)), &cosine, &sinc);
    return (screw){cosine, uk_vec3_scale(sinc, uk_angular(&half)),
                   uk_vec3_scale(sinc, uk_linear(&half))};
}

/* A uk_move, with each quaternion in a register. */
typedef struct packed_move {
    uk_lanes turn;
    uk_lanes dual;
} packed_move;

/* sum + a (0, b) */
static uk_lanes add_product(uk_lanes sum, uk_lanes a, uk_vec3 b) {
    const uk_lanes swapped = uk_lanes_swap_halves(a);
    return (sum + (uk_lanes){-1, 1, 1, -1} * b.x * UK_PICK4(a, a, 1, 0, 3, 2)) +
           ((uk_lanes){-1, -1, 1, 1} * b.y * swapped +
            (uk_lanes){-1, 1, -1, 1} * b.z * UK_PICK4(swapped, swapped, 1, 0, 3, 2));
}

static packed_move follow(packed_move a, screw s) {
    return (packed_move){
        add_product(s.cosine * a.turn, a.turn, s.turn),
        add_product(add_product(s.cosine * a.dual, a.turn, s.dual), a.dual, s.turn)};
}

static void store(packed_move a, uk_move *to) {
    *(uk_lanes *)&to->turn = a.turn;
    *(uk_lanes *)&to->dual = a.dual;
}

static void multiply_down(const uk_model *model, uk_span links, const double *velocity,
                          double duration, const uk_frames *end) {
    const uk_frames frames = *end;
    const uk_vec6 *axes = frames.start->axes;
    const uk_tree_node *nodes = model->tree.nodes;
    const uk_motion *motion = &model->motions[model->links[links.first].first_motion];
    packed_move moved = {0};
    for (int i = links.first; i < links.end; i++) {
        const uk_tree_node node = nodes[i];
        if (node.parent == UK_WORLD) {
            moved = (packed_move){.turn = {1, 0, 0, 0}};
        } else if (node.parent != i - 1) {
            const uk_move *above = &frames.link_moves[node.parent];
            moved = (packed_move){*(const uk_lanes *)&above->turn, *(const uk_lanes *)&above->dual};
        }
        for (int j = node.first; j < node.first + node.count; j++, motion++) {
            if (motion->type == UK_JOINT_HINGE) {
                moved = follow(moved, screw_of_hinge(&frames, j));
            } else if (motion->type == UK_JOINT_SLIDE) {
                moved.dual =
                    add_product(moved.dual, moved.turn,
                                uk_vec3_scale(duration / 2 * velocity[j], uk_linear(&axes[j])));
            } else {
                moved = follow(moved, screw_of_ball(axes + j, velocity + j, duration));
                store(moved, &frames.axis_moves[j++]);
                store(moved, &frames.axis_moves[j++]);
            }
            store(moved, &frames.axis_moves[j]);
        }
        store(moved, &frames.link_moves[i]);
    }
}

typedef struct wide_motion {
    uk_wide_quat turn;
    uk_wide3 shift;
} wide_motion;

/* The shift is the vector of  2 dual conjugate(turn). */
static wide_motion gather_motions(bool is_half, const uk_move *moves) {
    const uk_wide_quat turn =
        uk_wide_quat_gather(&moves->turn, uk_spacing_padded(is_half, sizeof *moves));
    const uk_wide_quat dual =
        uk_wide_quat_gather(&moves->dual, uk_spacing_padded(is_half, sizeof *moves));
    const uk_wide3 half = uk_wide3_add_cross(
        uk_wide3_add_scaled(uk_wide3_scale(turn.w, dual.v), -dual.w, turn.v), turn.v, dual.v);
    return (wide_motion){turn, uk_wide3_add(half, half)};
}

static void carry_axes(bool is_half, const uk_wide_spatial *axis, const uk_move *moves,
                       uk_vec6 *carried) {
    const wide_motion m = gather_motions(is_half, moves);
    const uk_wide3 angular = uk_wide_quat_displace(m.turn, axis->angular, axis->angular);
    const uk_wide3 linear = uk_wide_quat_displace(m.turn, axis->linear, axis->linear);
    uk_wide_spatial_scatter(angular, uk_wide3_add_cross(linear, m.shift, angular), carried->v,
                            uk_spacing_padded(is_half, sizeof *carried));
}

/* A uk_link_frame, which is written in two runs of whole registers. */
typedef struct wide_frame {
    uk_wide3 shift;
    uk_wide_quat turn;
    uk_wide3 com_travel;
    uk_wide3 origin;
    uk_wide3 position;
    uk_wide_quat rotation;
    uk_wide33 matrix;
    uk_wide3 com;
} wide_frame;

enum { MOTION_NUMBERS = 8, FRAME_NUMBERS = sizeof(wide_frame) / sizeof(uk_wide) };
_Static_assert(sizeof(uk_link_frame) == FRAME_NUMBERS * sizeof(double), "the two must match");

static void carry_links(bool is_half, const uk_link_group *start, const uk_move *moves,
                        uk_link_group *end, uk_link_frame *frames) {
    const wide_motion m = gather_motions(is_half, moves);
    const uk_wide3 travel = uk_wide_quat_displace(m.turn, start->com, m.shift);
    *end = (uk_link_group){uk_wide3_add(start->com, travel), m.turn, m.shift, travel};
    const wide_frame frame = {.shift = m.shift, .turn = m.turn, .com_travel = travel};
    uk_wide_scatter((const uk_wide *)&frame, MOTION_NUMBERS, (double *)frames,
                    uk_spacing_padded(is_half, sizeof *frames));
}

UK_WIDE_KERNEL(void, uk_frames_advance)(const uk_model *model, uk_span links,
                                        const uk_frames *start, const double *velocity,
                                        double duration, uk_frames *end) {
    end->start = start;
    if (links.first == links.end) {
        return;
    }
    const uk_frames from = *start;
    const uk_frames to = *end;
    const uk_span link_groups = uk_groups_of(links);
    const uk_span axis_groups = axis_groups_of(model, links, &to);
    for (int g = axis_groups.first; g < axis_groups.end; g++) {
        const int j = to.fixed_axis_count + UK_WIDTH * g;
        const uk_wide rates =
            uk_wide_gather(velocity + j, uk_spacing_padded(false, sizeof *velocity));
        find_screws(&from.axis_groups[g].axis, duration / 2 * rates, &to.axis_groups[g]);
    }
    multiply_down(model, links, velocity, duration, end);
    for (int g = link_groups.first; g < link_groups.end; g++) {
        const int i = UK_WIDTH * g;
        UK_ON_GROUP(model->tree.node_count - i, carry_links, &from.link_groups[g],
                    to.link_moves + i, &to.link_groups[g], to.links + i);
    }
}

UK_WIDE_KERNEL(void, uk_frames_carry_axes)(const uk_model *model, uk_span links,
                                           const uk_frames *end, uk_vec6 *axes) {
    if (links.first == links.end) {
        return;
    }
    const uk_frames from = *end->start;
    const uk_frames to = *end;
    for (int j = 0; j < to.fixed_axis_count; j++) {
        uk_pairs_store(uk_pairs_load(&from.axes[j]), &axes[j]);
    }
    const uk_span groups = axis_groups_of(model, links, &to);
    for (int g = groups.first; g < groups.end; g++) {
        const int j = to.fixed_axis_count + UK_WIDTH * g;
        UK_ON_GROUP(model->nv - j, carry_axes, &from.axis_groups[g].axis, to.axis_moves + j,
                    axes + j);
    }
}

static void complete(bool is_half, const uk_link_frame *start, const uk_link_group *moved,
                     uk_link_frame *end) {
    const uk_spacing q = uk_spacing_padded(is_half, sizeof *end);
    const uk_wide_spatial places = uk_wide_spatial_gather(&start->origin.x, q);
    const uk_wide3 position = places.linear;
    const uk_wide_quat rotation =
        uk_wide_quat_multiply(moved->turn, uk_wide_quat_gather(&start->rotation, q));
    const wide_frame frame = {
        .com_travel = moved->com_travel,
        .origin = places.angular,
        .position =
            uk_wide3_add(position, uk_wide_quat_displace(moved->turn, position, moved->shift)),
        .rotation = rotation,
        .matrix = uk_wide_quat_matrix(rotation),
        .com = moved->com};
    uk_wide_scatter((const uk_wide *)&frame + MOTION_NUMBERS, FRAME_NUMBERS - MOTION_NUMBERS,
                    (double *)end + MOTION_NUMBERS, q);
}

UK_WIDE_KERNEL(void, uk_frames_complete)(const uk_model *model, uk_span links, uk_frames *end) {
    const uk_span groups = uk_groups_of(links);
    for (int g = groups.first; g < groups.end; g++) {
        const int i = UK_WIDTH * g;
        UK_ON_GROUP(model->tree.node_count - i, complete, end->start->links + i,
                    &end->link_groups[g], end->links + i);
    }
}

#include "src/model/linkage/strands.h"

#include "src/model/mocap.h"

static bool is_torque(const uk_strand *strand) {
    return strand->kind >= UK_STRAND_TILT;
}

static uk_quat end_rotation(const uk_strand *strand, int end, const uk_frames *frames) {
    return uk_quat_multiply(frames->links[strand->ends[end].link].rotation,
                            strand->ends[end].pose.rotation);
}

/* From the first end to the second. */
static uk_vec3 separation(const uk_strand *strand, const uk_frames *frames) {
    const uk_vec3 origins = uk_vec3_sub(frames->links[strand->ends[1].link].origin,
                                        frames->links[strand->ends[0].link].origin);
    return uk_vec3_add(origins, uk_vec3_sub(uk_strand_point(strand, 1, frames),
                                            uk_strand_point(strand, 0, frames)));
}

/* Zero for zero, where a length has no slope. */
static uk_vec3 direction_of(uk_vec3 a, double length) {
    return uk_vec3_scale(length > 0 ? 1 / length : 0, a);
}

/* c = e . n  for the direction n of a span of length l, and its slope  (e - c n) / l  in the span.
 */
typedef struct heading {
    double value;
    uk_vec3 slope;
    uk_vec3 direction;
    double inverse_length;
} heading;

static heading heading_of(uk_vec3 apart, int axis) {
    const double length = uk_vec3_norm(apart);
    heading h = {.direction = direction_of(apart, length),
                 .inverse_length = length > 0 ? 1 / length : 0};
    h.value = uk_vec3_dot(h.direction, uk_vec3_basis(axis));
    h.slope = uk_vec3_scale(h.inverse_length,
                            uk_vec3_add_scaled(uk_vec3_basis(axis), -h.value, h.direction));
    return h;
}

static uk_mat3 heading_curvature(heading h) {
    uk_mat3 sum = uk_mat3_scale(h.value * h.inverse_length, uk_mat3_projector(h.direction));
    sum = uk_mat3_add_scaled(sum, 1, uk_mat3_outer(h.direction, h.slope));
    sum = uk_mat3_add_scaled(sum, 1, uk_mat3_outer(h.slope, h.direction));
    return uk_mat3_scale(-h.inverse_length, sum);
}

static uk_vec3 step_of(const uk_motion *motion, const uk_gauge_pose *pose) {
    return pose->u ? uk_vec3_scale(pose->h, uk_vec3_load(pose->u + motion->dof)) : (uk_vec3){0};
}

static uk_vec3 swing_of(const uk_motion *motion, const uk_gauge_pose *pose) {
    const uk_quat turn = uk_quat_multiply(uk_quat_load(pose->qpos + motion->qpos),
                                          uk_quat_exp(step_of(motion, pose)));
    return uk_quat_difference((uk_quat){.w = 1}, turn);
}

/* A function of r = (w, v), its slope in a further turn theta on the left of r, and that slope's
 * own derivative. Such a turn gives  dw = -v.theta / 2  and  dv = (w I - [v]) theta / 2. */
typedef struct turn_function {
    double value;
    uk_vec3 slope;
    uk_mat3 curvature;
} turn_function;

static uk_mat3 vector_rate(uk_quat r) {
    return uk_mat3_add_scaled(uk_mat3_diagonal(r.w / 2), -0.5, uk_mat3_skew(uk_quat_vector(r)));
}

static turn_function tilt(uk_quat r, int axis) {
    const uk_vec3 e = uk_vec3_basis(axis);
    const uk_vec3 v = uk_quat_vector(r);
    return (turn_function){2 * uk_vec3_dot(v, e), uk_vec3_add_scaled(uk_vec3_cross(v, e), r.w, e),
                           uk_mat3_add_scaled(uk_mat3_scale(-0.5, uk_mat3_outer(e, v)), -1,
                                              uk_mat3_multiply(uk_mat3_skew(e), vector_rate(r)))};
}

static turn_function crossing(uk_quat r, int locked_axis) {
    const uk_vec3 a = uk_vec3_basis(locked_axis == 0 ? 1 : 0);
    const uk_vec3 b = uk_quat_rotate(r, uk_vec3_basis(locked_axis == 2 ? 1 : 2));
    return (turn_function){uk_vec3_dot(a, b), uk_vec3_cross(b, a),
                           uk_mat3_multiply(uk_mat3_skew(a), uk_mat3_skew(b))};
}

/* 2 atan2(z, w) has the slope (w t + z v) / n, with t that of the tilt about z and n = w^2 + z^2.
 */
static turn_function twist(uk_quat r) {
    const turn_function t = tilt(r, 2);
    const uk_vec3 v = uk_quat_vector(r);
    const double inverse = 1 / uk_max(1e-12, r.w * r.w + r.z * r.z);
    const uk_vec3 slope =
        uk_vec3_add_scaled(uk_vec3_scale(r.w * inverse, t.slope), r.z * inverse, v);
    const uk_vec3 d_n = uk_vec3_add_scaled(uk_vec3_scale(-r.w, v), r.z, t.slope);
    uk_mat3 sum = uk_mat3_add_scaled(uk_mat3_scale(r.w, t.curvature), r.z, vector_rate(r));
    sum = uk_mat3_add_scaled(sum, 0.5, uk_mat3_outer(v, t.slope));
    sum = uk_mat3_add_scaled(sum, -0.5, uk_mat3_outer(t.slope, v));
    sum = uk_mat3_add_scaled(sum, -1, uk_mat3_outer(slope, d_n));
    return (turn_function){2 * atan2(r.z, r.w), slope, uk_mat3_scale(inverse, sum)};
}

/* In the axes of the first end. */
static inline __attribute__((always_inline)) turn_function turn_of(const uk_strand *strand,
                                                                   const uk_frames *frames) {
    const uk_quat r = uk_quat_multiply(uk_quat_conjugate(end_rotation(strand, 0, frames)),
                                       end_rotation(strand, 1, frames));
    if (strand->kind == UK_STRAND_TWIST) {
        return twist(r);
    }
    return strand->kind == UK_STRAND_TILT ? tilt(r, strand->axis) : crossing(r, strand->axis);
}

static uk_strand_reading measure_motion(const uk_motion *motion, const uk_gauge_pose *pose) {
    if (motion->type != UK_JOINT_BALL) {
        const double travel = pose->u ? pose->h * pose->u[motion->dof] : 0;
        return (uk_strand_reading){.value = pose->qpos[motion->qpos] + travel, .direction.x = 1};
    }
    const uk_vec3 swing = swing_of(motion, pose);
    const double angle = uk_vec3_norm(swing);
    return (uk_strand_reading){.value = angle,
                               .direction =
                                   uk_mat3_apply_transposed(uk_exp_jacobian(step_of(motion, pose)),
                                                            direction_of(swing, angle))};
}

UK_KERNEL uk_strand_reading uk_strand_measure(const uk_model *model, const uk_strand *strand,
                                              const uk_gauge_pose *pose) {
    if (!uk_strand_has_ends(strand)) {
        return measure_motion(&model->motions[strand->motion], pose);
    }
    const uk_frames *frames = pose->frames;
    if (is_torque(strand)) {
        const turn_function turn = turn_of(strand, frames);
        return (uk_strand_reading){.value = turn.value,
                                   .direction =
                                       uk_quat_rotate(end_rotation(strand, 0, frames), turn.slope)};
    }
    const uk_vec3 apart = separation(strand, frames);
    if (strand->kind == UK_STRAND_HEADING) {
        const heading h = heading_of(apart, strand->axis);
        return (uk_strand_reading){
            h.value,
            h.slope,
            {uk_strand_point(strand, 0, frames), uk_strand_point(strand, 1, frames)}};
    }
    const uk_vec3 direction =
        strand->kind == UK_STRAND_SPAN
            ? direction_of(apart, uk_vec3_norm(apart))
            : uk_quat_rotate(end_rotation(strand, 0, frames), uk_vec3_basis(strand->axis));
    return (uk_strand_reading){uk_vec3_dot(direction, apart),
                               direction,
                               {uk_vec3_add(uk_strand_point(strand, 0, frames), apart),
                                uk_strand_point(strand, 1, frames)}};
}

uk_vec6 uk_strand_slope(const uk_strand *strand, const uk_strand_reading *reading, int index) {
    if (!uk_strand_has_ends(strand)) {
        return (uk_vec6){{uk_vec3_dot(reading->direction, uk_vec3_basis(index))}};
    }
    const uk_vec3 direction = uk_vec3_scale(index ? 1 : -1, reading->direction);
    return is_torque(strand) ? uk_spatial(direction, (uk_vec3){0})
                             : uk_wrench_at(reading->points[index], direction, (uk_vec3){0});
}

/* d(a / |a|) / da */
static uk_mat3 direction_slope(uk_vec3 direction, double length) {
    return uk_mat3_scale(length > 0 ? 1 / length : 0, uk_mat3_projector(direction));
}

/* The slopes are those of a pose without a `u`. */
static uk_row record_swing(const uk_motion *motion, const uk_gauge_pose *pose,
                           const uk_gauge_inputs *inputs, uk_row6 *slopes) {
    const uk_row *position = inputs->position + motion->dof;
    const uk_row3 turn = {position[0], position[1], position[2]};
    const uk_vec3 swing = swing_of(motion, pose);
    const double angle = uk_vec3_norm(swing);
    const uk_vec3 axis = direction_of(swing, angle);
    const uk_mat3 rate = uk_mat3_multiply(direction_slope(axis, angle), uk_log_jacobian(swing));
    for (int k = 0; k < 3 && slopes; k++) {
        uk_tape_add3(inputs->tape, 1, rate.row[k], turn);
        slopes[k].v[0] = uk_tape_close(inputs->tape);
    }
    uk_tape_add3(inputs->tape, 1, axis, turn);
    return uk_tape_close(inputs->tape);
}

static uk_row3 turn_rows(const uk_model *model, const uk_strand *strand, int end,
                         const uk_gauge_inputs *inputs) {
    const uk_strand_end *own = &strand->ends[end];
    return own->link == UK_WORLD ? uk_mocap_turn(model, inputs->params, own->body, inputs->tape)
                                 : uk_rows_angular(&inputs->twists[own->link]);
}

static uk_row record_torque(const uk_model *model, const uk_strand *strand, const uk_frames *frames,
                            const uk_gauge_inputs *inputs, uk_row6 *slopes) {
    uk_tape *tape = inputs->tape;
    const turn_function turn = turn_of(strand, frames);
    const uk_mat3 axes = uk_quat_matrix(end_rotation(strand, 0, frames));
    const uk_vec3 torque = uk_mat3_apply(axes, turn.slope);
    const uk_row3 relative = uk_tape_plus3(tape, turn_rows(model, strand, 1, inputs), -1,
                                           turn_rows(model, strand, 0, inputs));
    if (slopes) {
        const uk_row3 change =
            UK_SUM3(tape, {uk_mat3_congruence(axes, turn.curvature), relative},
                    uk_term_cross(-1, torque, turn_rows(model, strand, 0, inputs)));
        slopes[1] = (uk_row6){{change.x, change.y, change.z}};
        uk_tape_accumulate6(tape, &slopes[0], -1, &slopes[1]);
    }
    uk_tape_add3(tape, 1, torque, relative);
    return uk_tape_close(tape);
}

static uk_row3 record_point(const uk_model *model, const uk_strand *strand, int side,
                            const uk_frames *frames, const uk_gauge_inputs *inputs) {
    const uk_strand_end *end = &strand->ends[side];
    uk_row3 shift = uk_param_row3(inputs->params, end->field, end->object);
    if (uk_rows_any(shift) && end->body != UK_WORLD) {
        const uk_quat rotation = uk_quat_multiply(frames->links[end->link].rotation,
                                                  model->bodies[end->body].pose.rotation);
        shift = UK_SUM3(inputs->tape, {uk_quat_matrix(rotation), shift});
    }
    const uk_vec3 point = uk_strand_point(strand, side, frames);
    shift = uk_tape_plus3(inputs->tape, shift, 1,
                          uk_mocap_shift(model, inputs->params, end->body, point, inputs->tape));
    return uk_tape_move_point(inputs->tape, &inputs->twists[end->link], point, shift);
}

static uk_row record_force(const uk_model *model, const uk_strand *strand,
                           const uk_gauge_pose *pose, const uk_gauge_inputs *inputs,
                           uk_row6 *slopes) {
    uk_tape *tape = inputs->tape;
    const uk_strand_reading reading = uk_strand_measure(model, strand, pose);
    const uk_row3 d_first = record_point(model, strand, 0, pose->frames, inputs);
    const uk_row3 d_second = record_point(model, strand, 1, pose->frames, inputs);
    const uk_row3 d_apart = uk_tape_plus3(tape, d_second, -1, d_first);
    const uk_vec3 apart = separation(strand, pose->frames);
    uk_row3 d_direction;
    if (strand->kind == UK_STRAND_SPAN) {
        d_direction = UK_SUM3(tape, {direction_slope(reading.direction, reading.value), d_apart});
    } else if (strand->kind == UK_STRAND_HEADING) {
        d_direction = UK_SUM3(tape, {heading_curvature(heading_of(apart, strand->axis)), d_apart});
    } else {
        d_direction = UK_SUM3(
            tape, uk_term_cross(-1, reading.direction, turn_rows(model, strand, 0, inputs)));
    }
    for (int end = 0; end < 2 && slopes; end++) {
        const bool is_at_first = end == 0 && strand->kind == UK_STRAND_HEADING;
        uk_tape_add_force(tape, &slopes[end], end ? 1 : -1, reading.points[end],
                          is_at_first ? d_first : d_second, reading.direction, d_direction);
    }
    uk_tape_add3(tape, 1, reading.direction, d_apart);
    uk_tape_add3(tape, strand->kind == UK_STRAND_SHIFT, apart, d_direction);
    return uk_tape_close(tape);
}

uk_row uk_strand_record(const uk_model *model, const uk_strand *strand, const uk_gauge_pose *pose,
                        const uk_gauge_inputs *inputs, uk_row6 slopes[3]) {
    for (int k = 0; k < 3 && slopes; k++) {
        slopes[k] = (uk_row6){0};
    }
    if (strand->kind == UK_STRAND_COORDINATE) {
        return inputs->position[model->motions[strand->motion].dof];
    }
    if (strand->kind == UK_STRAND_SWING) {
        return record_swing(&model->motions[strand->motion], pose, inputs, slopes);
    }
    return is_torque(strand) ? record_torque(model, strand, pose->frames, inputs, slopes)
                             : record_force(model, strand, pose, inputs, slopes);
}

#include "src/dynamics/fluid.h"

#include "src/dynamics/applied.h"

/* A force or a torque, in world axes, and its derivatives. */
typedef struct resistance {
    uk_vec3 velocity;
    uk_vec3 value;
    uk_mat3 slope; /* In the velocity. */
    uk_vec3 per_viscosity;
    uk_vec3 per_density;
} resistance;

typedef struct drag {
    uk_vec3 com;
    uk_vec3 travel;
    resistance force;
    resistance torque;
} drag;

static resistance resist(const uk_builder_options *fluid, uk_mat3 axes, uk_vec3 velocity,
                         double viscous, const double *inertial) {
    const uk_mat3 columns = uk_mat3_transpose(axes);
    resistance r = {.velocity = velocity,
                    .slope = uk_mat3_diagonal(-fluid->viscosity * viscous),
                    .per_viscosity = uk_vec3_scale(-viscous, velocity)};
    for (int k = 0; k < 3; k++) {
        const uk_vec3 axis = columns.row[k];
        const double speed = uk_vec3_dot(axis, velocity);
        r.per_density = uk_vec3_add_scaled(r.per_density, -inertial[k] * fabs(speed) * speed, axis);
        r.slope = uk_mat3_add_scaled(r.slope, -2 * fluid->density * inertial[k] * fabs(speed),
                                     uk_mat3_outer(axis, axis));
    }
    r.value = uk_vec3_add_scaled(uk_vec3_scale(fluid->viscosity, r.per_viscosity), fluid->density,
                                 r.per_density);
    return r;
}

static drag drag_on(const uk_stepper *stepper, int body) {
    const uk_builder_options *fluid = &stepper->model->description.options;
    const uk_placement place = stepper->model->bodies[body];
    const uk_drag_box box = uk_drag_box_of(&stepper->model->description.bodies.items[body]);
    const uk_mat3 axes =
        uk_quat_matrix(uk_quat_multiply(stepper->start.links[place.link].rotation,
                                        uk_quat_multiply(place.pose.rotation, box.rotation)));
    double lengths[3];
    double faces[3];
    double paddles[3];
    uk_vec3_store(box.lengths, lengths);
    for (int k = 0; k < 3; k++) {
        const double y = lengths[(k + 1) % 3];
        const double z = lengths[(k + 2) % 3];
        faces[k] = y * z / 2;
        paddles[k] = lengths[k] * (y * y * y * y + z * z * z * z) / 64;
    }
    const double d = (lengths[0] + lengths[1] + lengths[2]) / 3;
    const uk_vec3 com = uk_body_com(stepper, body);
    const uk_vec3 travel = uk_pose_displace(stepper->end.links[place.link].motion, com);
    const uk_vec3 velocity =
        uk_vec3_sub(uk_vec3_scale(1 / stepper->h, travel), uk_vec3_load(fluid->wind));
    return (drag){com, travel, resist(fluid, axes, velocity, 3 * UK_PI * d, faces),
                  resist(fluid, axes,
                         uk_vec3_scale(1 / stepper->h, stepper->links[place.link].turn),
                         UK_PI * d * d * d, paddles)};
}

uk_vec6 uk_fluid_impulse(const uk_stepper *stepper, int body) {
    const drag d = drag_on(stepper, body);
    const uk_vec6 wrench = uk_wrench_at(d.com, d.force.value, d.torque.value);
    return uk_vec6_scale(stepper->kick, &wrench);
}

void uk_fluid_evaluate(uk_stepper *stepper, uk_span links) {
    for (int body = 0; body < stepper->model->description.bodies.count; body++) {
        const int link = stepper->model->bodies[body].link;
        if (link >= links.first && link < links.end) {
            const uk_vec6 impulse = uk_fluid_impulse(stepper, body);
            uk_vec6_accumulate(&stepper->problem.wrenches[link], 1, &impulse);
        }
    }
}

/* h d(wrench) / d(twist of the end pose) */
static uk_mat6 wrench_slope(const uk_stepper *stepper, int body, int link) {
    const drag d = drag_on(stepper, body);
    const uk_mat3 lever = uk_mat3_skew(d.com);
    const uk_mat3 per_turn = uk_mat3_multiply(
        d.force.slope, uk_mat3_skew(uk_vec3_scale(-1, uk_vec3_add(d.com, d.travel))));
    const uk_mat3 spin =
        uk_mat3_multiply(d.torque.slope, uk_left_log_jacobian(stepper->links[link].turn));
    return uk_mat6_from_blocks(uk_mat3_add_scaled(spin, 1, uk_mat3_multiply(lever, per_turn)),
                               uk_mat3_multiply(lever, d.force.slope), per_turn, d.force.slope);
}

void uk_fluid_differentiate(uk_stepper *stepper, uk_span links) {
    for (int body = 0; body < stepper->model->description.bodies.count; body++) {
        const int link = stepper->model->bodies[body].link;
        if (link >= links.first && link < links.end) {
            const uk_mat6 slope = wrench_slope(stepper, body, link);
            uk_mat6_accumulate(&stepper->problem.matrix.blocks[link], -stepper->kick, &slope);
        }
    }
}

/* A turn of the axes carries the value along, and turns the velocity the other way within them. */
static uk_row3 record_resistance(const resistance *r, uk_row3 turn, uk_row3 d_velocity,
                                 uk_partials *partials) {
    const uk_mat3 per_turn = uk_mat3_add_scaled(
        uk_mat3_multiply(r->slope, uk_mat3_skew(r->velocity)), -1, uk_mat3_skew(r->value));
    return UK_SUM3(
        &partials->tape, {r->slope, d_velocity}, {per_turn, turn},
        uk_term_along(1, r->per_viscosity,
                      uk_param_row(&partials->params, UK_FIELD_VISCOSITY, 0, 0)),
        uk_term_along(1, r->per_density, uk_param_row(&partials->params, UK_FIELD_DENSITY, 0, 0)));
}

static void record_body(const uk_stepper *stepper, int body, int link, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const drag d = drag_on(stepper, body);
    const double rate = 1 / stepper->h;
    const uk_row3 turn = uk_rows_angular(&partials->start.twists[link]);
    const uk_row3 shift = uk_body_record_com_shift(stepper, body, partials);
    const uk_row3 d_com = uk_tape_move_point(tape, &partials->start.twists[link], d.com, shift);
    const uk_row3 d_velocity = UK_SUM3(
        tape,
        {uk_mat3_scale(rate, uk_quat_matrix(stepper->end.links[link].motion.rotation)), shift},
        uk_term_scaled(-rate, d_com),
        uk_term_scaled(-1, uk_param_row3(&partials->params, UK_FIELD_WIND, 0)));
    const uk_row3 d_spin =
        UK_SUM3(tape, {uk_mat3_scale(-rate, uk_log_jacobian(stepper->links[link].turn)), turn});
    const uk_row3 d_torque = record_resistance(&d.torque, turn, d_spin, partials);
    uk_row6 *wrench = &partials->equations.wrenches[link];
    uk_tape_add_force(tape, wrench, stepper->kick, d.com, d_com, d.force.value,
                      record_resistance(&d.force, turn, d_velocity, partials));
    uk_tape_accumulate6(tape, wrench, stepper->kick,
                        &(uk_row6){{d_torque.x, d_torque.y, d_torque.z}});
}

void uk_fluid_record(const uk_stepper *stepper, uk_partials *partials) {
    const bool any = uk_has_fluid(&stepper->model->description) ||
                     partials->params.used[UK_FIELD_DENSITY] ||
                     partials->params.used[UK_FIELD_VISCOSITY];
    for (int body = 0; any && body < stepper->model->description.bodies.count; body++) {
        if (stepper->model->bodies[body].link != UK_WORLD) {
            record_body(stepper, body, stepper->model->bodies[body].link, partials);
        }
    }
}

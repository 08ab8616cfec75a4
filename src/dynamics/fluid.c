#include "src/dynamics/fluid.h"

#include "src/dynamics/applied.h"

/* How a box resists moving, or turning. */
typedef struct coefficients {
    double viscous;
    double inertial[3]; /* For each of its axes. */
} coefficients;

/* A body's box at the start of a part. */
typedef struct uk_placed_box {
    uk_vec3 com;
    uk_mat3 axes; /* As rows. */
    coefficients moving;
    coefficients turning;
} placed_box;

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

void uk_fluid_layout(uk_stepper *stepper, uk_layout *layout) {
    const uk_description *description = &stepper->model->description;
    UK_TAKE(layout, stepper->drag_boxes, uk_has_fluid(description) ? description->bodies.count : 0);
}

static placed_box place_box(const uk_stepper *stepper, int body) {
    const uk_placement place = stepper->model->bodies[body];
    const uk_drag_box box = uk_drag_box_of(&stepper->model->description.bodies.items[body]);
    const uk_quat rotation = uk_quat_multiply(stepper->start.links[place.link].rotation,
                                              uk_quat_multiply(place.pose.rotation, box.rotation));
    double lengths[3];
    uk_vec3_store(box.lengths, lengths);
    const double d = (lengths[0] + lengths[1] + lengths[2]) / 3;
    placed_box placed = {uk_body_com(stepper, body), uk_mat3_transpose(uk_quat_matrix(rotation)),
                         .moving.viscous = 3 * UK_PI * d, .turning.viscous = UK_PI * d * d * d};
    for (int k = 0; k < 3; k++) {
        const double y = lengths[(k + 1) % 3];
        const double z = lengths[(k + 2) % 3];
        placed.moving.inertial[k] = y * z / 2;
        placed.turning.inertial[k] = lengths[k] * (y * y * y * y + z * z * z * z) / 64;
    }
    return placed;
}

UK_KERNEL void uk_fluid_begin(uk_stepper *stepper) {
    for (int body = 0; body < stepper->model->description.bodies.count; body++) {
        if (stepper->model->bodies[body].link != UK_WORLD) {
            stepper->drag_boxes[body] = place_box(stepper, body);
        }
    }
}

static resistance resist(const uk_builder_options *fluid, const uk_mat3 *axes,
                         const coefficients *c, uk_vec3 velocity) {
    resistance r = {.velocity = velocity,
                    .slope = uk_mat3_diagonal(-fluid->viscosity * c->viscous),
                    .per_viscosity = uk_vec3_scale(-c->viscous, velocity)};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const uk_vec3 axis = axes->row[k];
        const double speed = uk_vec3_dot(axis, velocity);
        const double rate = -c->inertial[k] * fabs(speed);
        r.per_density = uk_vec3_add_scaled(r.per_density, rate * speed, axis);
        r.slope = uk_mat3_add_scaled(r.slope, 2 * fluid->density * rate, uk_mat3_outer(axis, axis));
    }
    r.value = uk_vec3_add_scaled(uk_vec3_scale(fluid->viscosity, r.per_viscosity), fluid->density,
                                 r.per_density);
    return r;
}

/* A kernel that inlines this computes only the parts that it reads. */
static drag drag_on(const uk_stepper *stepper, const placed_box *box, int link) {
    const uk_builder_options *fluid = &stepper->model->description.options;
    const double rate = 1 / stepper->h;
    const uk_vec3 travel = uk_pose_displace(stepper->end.links[link].motion, box->com);
    const uk_vec3 velocity = uk_vec3_sub(uk_vec3_scale(rate, travel), uk_vec3_load(fluid->wind));
    return (drag){
        box->com, travel, resist(fluid, &box->axes, &box->moving, velocity),
        resist(fluid, &box->axes, &box->turning, uk_vec3_scale(rate, stepper->links[link].turn))};
}

static uk_vec6 impulse_on(const uk_stepper *stepper, int body) {
    const drag d = drag_on(stepper, &stepper->drag_boxes[body], stepper->model->bodies[body].link);
    const uk_vec6 wrench = uk_wrench_at(d.com, d.force.value, d.torque.value);
    return uk_vec6_scale(stepper->kick, &wrench);
}

UK_KERNEL uk_vec6 uk_fluid_impulse(const uk_stepper *stepper, int body) {
    return impulse_on(stepper, body);
}

UK_KERNEL void uk_fluid_evaluate(uk_stepper *stepper, uk_span links) {
    for (int body = 0; body < stepper->model->description.bodies.count; body++) {
        const int link = stepper->model->bodies[body].link;
        if (link >= links.first && link < links.end) {
            const uk_vec6 impulse = impulse_on(stepper, body);
            uk_vec6_accumulate(&stepper->problem.wrenches[link], 1, &impulse);
        }
    }
}

/* m [a] */
static uk_mat3 times_cross(uk_mat3 m, uk_vec3 a) {
    return (uk_mat3){
        {uk_vec3_cross(m.row[0], a), uk_vec3_cross(m.row[1], a), uk_vec3_cross(m.row[2], a)}};
}

/* [a] m */
static uk_mat3 cross_times(uk_vec3 a, uk_mat3 m) {
    return uk_mat3_transpose(times_cross(uk_mat3_transpose(m), uk_vec3_scale(-1, a)));
}

/* h d(wrench) / d(twist of the end pose) */
static uk_mat6 wrench_slope(const uk_stepper *stepper, int body, int link) {
    const drag d = drag_on(stepper, &stepper->drag_boxes[body], link);
    const uk_mat3 per_turn =
        times_cross(d.force.slope, uk_vec3_scale(-1, uk_vec3_add(d.com, d.travel)));
    const uk_mat3 spin =
        uk_mat3_multiply(d.torque.slope, uk_left_log_jacobian(stepper->links[link].turn));
    return uk_mat6_from_blocks(uk_mat3_add_scaled(spin, 1, cross_times(d.com, per_turn)),
                               cross_times(d.com, d.force.slope), per_turn, d.force.slope);
}

UK_KERNEL void uk_fluid_differentiate(uk_stepper *stepper, uk_span links) {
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
    const uk_mat3 per_turn =
        uk_mat3_add_scaled(times_cross(r->slope, r->velocity), -1, uk_mat3_skew(r->value));
    return UK_SUM3(
        &partials->tape, {r->slope, d_velocity}, {per_turn, turn},
        uk_term_along(1, r->per_viscosity,
                      uk_param_row(&partials->params, UK_FIELD_VISCOSITY, 0, 0)),
        uk_term_along(1, r->per_density, uk_param_row(&partials->params, UK_FIELD_DENSITY, 0, 0)));
}

static void record_body(const uk_stepper *stepper, int body, int link, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const placed_box box = place_box(stepper, body); /* None is kept where the fluid is zero. */
    const drag d = drag_on(stepper, &box, link);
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

UK_KERNEL void uk_fluid_record(const uk_stepper *stepper, uk_partials *partials) {
    const bool any = uk_has_fluid(&stepper->model->description) ||
                     partials->params.used[UK_FIELD_DENSITY] ||
                     partials->params.used[UK_FIELD_VISCOSITY];
    for (int body = 0; any && body < stepper->model->description.bodies.count; body++) {
        if (stepper->model->bodies[body].link != UK_WORLD) {
            record_body(stepper, body, stepper->model->bodies[body].link, partials);
        }
    }
}

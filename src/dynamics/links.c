#include "src/dynamics/links.h"

#include "src/dynamics/inertia_rows.h"

static uk_vec3 gravity_of(const uk_model *model) {
    return uk_vec3_load(model->description.options.gravity);
}

UK_KERNEL void uk_links_begin(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const uk_vec3 fall = uk_vec3_scale(stepper->kick, gravity_of(model));
    uk_tree_spread(&model->tree, stepper->start.axes, stepper->velocity, stepper->twists);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link_frame *frame = &stepper->start.links[i];
        const double mass = model->links[i].inertia.mass;
        uk_link_step *link = &stepper->links[i];
        link->twist = stepper->twists[i];
        link->tensor = uk_link_tensor(uk_moving_link(stepper, i), frame);
        const uk_vec3 linear = uk_vec3_scale(mass, uk_velocity_at(&stepper->twists[i], frame->com));
        const uk_vec3 spin = uk_mat3_apply(link->tensor, uk_angular(&stepper->twists[i]));
        link->momentum = uk_wrench_at(frame->com, linear, spin);
        link->incoming = uk_wrench_at(frame->com, uk_vec3_add_scaled(linear, mass, fall), spin);
    }
}

/* T(phi) y */
static uk_vec3 bend(const uk_link_step *link, uk_vec3 y) {
    const uk_vec3 once = uk_vec3_cross(link->turn, y);
    return uk_vec3_add_scaled(uk_vec3_add_scaled(y, 0.5, once), link->coefficient,
                              uk_vec3_cross(link->turn, once));
}

UK_KERNEL double uk_links_evaluate(uk_stepper *stepper, uk_span links) {
    const uk_model *model = stepper->model;
    const double rate = 1 / stepper->h;
    double largest = 0;
    for (int i = links.first; i < links.end; i++) {
        const uk_link_frame *start = &stepper->start.links[i];
        const uk_link_frame *end = &stepper->end.links[i];
        uk_link_step *link = &stepper->links[i];
        link->turn = uk_quat_log(end->motion.rotation);
        const double squared = uk_vec3_dot(link->turn, link->turn);
        largest = uk_max(largest, squared);
        link->coefficient = uk_log_coefficient(squared);
        const uk_vec3 spin =
            bend(link, uk_mat3_apply(link->tensor, uk_vec3_scale(rate, link->turn)));
        const uk_vec3 linear = uk_vec3_scale(model->links[i].inertia.mass * rate, end->com_travel);
        link->carried = uk_wrench_at(start->com, linear, spin);
        stepper->problem.wrenches[i] = link->incoming;
        uk_vec6_accumulate(&stepper->problem.wrenches[i], -1, &link->carried);
    }
    return largest;
}

/* d(T(phi) J phi) / d(phi) */
static uk_mat3 spin_slope(const uk_link_step *link) {
    const uk_vec3 phi = link->turn;
    const uk_vec3 y = uk_mat3_apply(link->tensor, phi);
    const double c = link->coefficient;
    const double c_slope = uk_log_coefficient_slope(uk_vec3_dot(phi, phi), c);
    const uk_vec3 along_phi = uk_vec3_add_scaled(uk_vec3_scale(-2 * c, y), 2 * c_slope,
                                                 uk_vec3_cross(phi, uk_vec3_cross(phi, y)));
    uk_mat3 slope = uk_mat3_multiply(link->turn_slope, link->tensor);
    slope = uk_mat3_add_scaled(slope, -0.5, uk_mat3_skew(y));
    slope = uk_mat3_add_scaled(slope, c, uk_mat3_diagonal(uk_vec3_dot(phi, y)));
    slope = uk_mat3_add_scaled(slope, c, uk_mat3_outer(phi, y));
    return uk_mat3_add_scaled(slope, 1, uk_mat3_outer(along_phi, phi));
}

/* A block is h d(carried) / d(twist of the end pose). */
UK_KERNEL void uk_links_differentiate(uk_stepper *stepper, uk_span links) {
    for (int i = links.first; i < links.end; i++) {
        uk_link_step *link = &stepper->links[i];
        link->turn_slope = uk_turn_polynomial(link->turn, 0.5, link->coefficient);
        stepper->problem.matrix.blocks[i] = uk_spatial_inertia(
            stepper->model->links[i].inertia.mass, stepper->start.links[i].com,
            stepper->end.links[i].com,
            uk_mat3_multiply(spin_slope(link), uk_mat3_transpose(link->turn_slope)));
    }
}

/* d(moment of a fixed force) / d(twist of the point that it acts on) */
static uk_mat6 force_slope(uk_vec3 point, uk_vec3 force) {
    const uk_mat3 zero = uk_mat3_diagonal(0);
    return uk_mat6_from_blocks(uk_mat3_multiply(uk_mat3_skew(force), uk_mat3_skew(point)),
                               uk_mat3_skew(uk_vec3_scale(-1, force)), zero, zero);
}

/* Moving both poses alike carries the momentum along, so the start pose enters `carried` as that
 * less the end pose's part. */
static void record_link(const uk_stepper *stepper, int i, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_link_step *link = &stepper->links[i];
    const uk_mat6 *block = &stepper->problem.matrix.blocks[i];
    const double mass = stepper->model->links[i].inertia.mass;
    const uk_vec3 com = stepper->start.links[i].com;
    const uk_mat6 inertia = uk_spatial_inertia(mass, com, com, link->tensor);
    uk_mat6 carried_slope = uk_carry_wrench_matrix(&link->carried);
    uk_link_subtract_block(stepper, i, &carried_slope);
    uk_mat6 incoming_slope =
        force_slope(com, uk_vec3_scale(stepper->kick * mass, gravity_of(stepper->model)));
    const uk_mat6 momentum_slope = uk_carry_wrench_matrix(&link->momentum);
    uk_mat6_accumulate(&incoming_slope, 1, &momentum_slope);
    uk_mat6_accumulate(&incoming_slope, -1, &carried_slope);
    partials->carried[i] = partials->equations.wrenches[i] = (uk_row6){0};
    uk_tape_add_product(tape, 1, &carried_slope, &partials->start.twists[i]);
    uk_tape_close6(tape, &partials->carried[i]);
    uk_tape_add_product(tape, 1, &incoming_slope, &partials->start.twists[i]);
    uk_tape_add_product(tape, 1, &inertia, &partials->start.drifts[i]);
    if (uk_params_move_links(&partials->params)) {
        uk_tape_add_product(tape, -1 / stepper->h, block, &partials->end.twists[i]);
    }
    uk_tape_close6(tape, &partials->equations.wrenches[i]);
    if (partials->params.used[UK_FIELD_GRAVITY]) {
        uk_tape_add_force(tape, &partials->equations.wrenches[i], stepper->kick * mass, com,
                          (uk_row3){0}, (uk_vec3){0},
                          uk_param_row3(&partials->params, UK_FIELD_GRAVITY, 0));
    }
}

static void record_inertia(const uk_stepper *stepper, int i, const uk_inertia_change *change,
                           uk_partials *partials) {
    const uk_link_frame *start = &stepper->start.links[i];
    const uk_link_frame *end = &stepper->end.links[i];
    const uk_link_step *link = &stepper->links[i];
    const uk_vec3 moment = uk_mat3_apply(start->matrix, change->moment);
    const uk_vec3 travel = end->com_travel;
    const uk_vec3 linear = uk_vec3_add_scaled(
        uk_vec3_sub(uk_mat3_apply(end->matrix, change->moment), moment), change->mass, travel);
    const uk_vec3 spin =
        bend(link, uk_mat3_apply(uk_mat3_congruence(start->matrix, change->tensor), link->turn));
    const uk_vec6 carried =
        uk_wrench_at(start->com, linear, uk_vec3_add(spin, uk_vec3_cross(moment, travel)));
    const uk_vec3 gravity = gravity_of(stepper->model);
    const uk_vec6 weight = uk_wrench_at(start->com, uk_vec3_scale(change->mass, gravity),
                                        uk_vec3_cross(moment, gravity));
    uk_vec6 wrench = uk_momentum_change(change, start, &partials->velocities[i]);
    uk_vec6_accumulate(&wrench, stepper->kick, &weight);
    uk_vec6_accumulate(&wrench, -1 / stepper->h, &carried);
    uk_tape_extend6(&partials->tape, &partials->carried[i], 1 / stepper->h, &carried, change->row);
    uk_tape_extend6(&partials->tape, &partials->equations.wrenches[i], 1, &wrench, change->row);
}

UK_KERNEL static void record_links(const uk_stepper *stepper, uk_partials *partials) {
    for (int i = 0; i < stepper->model->tree.node_count; i++) {
        record_link(stepper, i, partials);
    }
}

void uk_links_record(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    record_links(stepper, partials);
    for (int body = 0;
         uk_any_inertia_rows(&partials->params) && body < model->description.bodies.count; body++) {
        uk_inertia_change changes[UK_INERTIA_ENTRIES];
        const int count = uk_inertia_changes(model, &partials->params, body, changes);
        for (int k = 0; k < count; k++) {
            record_inertia(stepper, model->bodies[body].link, &changes[k], partials);
        }
    }
}

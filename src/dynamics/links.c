#include "src/dynamics/links.h"

#include "src/dynamics/inertia_rows.h"
#include "src/dynamics/pose_stage.h"

static uk_vec3 gravity_of(const uk_model *model) {
    return uk_vec3_load(model->description.options.gravity);
}

static void record_parameters(const uk_stepper *stepper, int i, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    uk_row6 *wrench = &partials->equations.wrenches[i];
    partials->carried[i] = (uk_row6){0};
    if (uk_params_move_links(&partials->params)) {
        uk_tape_add_product(tape, -1 / stepper->h, &stepper->problem.matrix.blocks[i],
                            &partials->end.twists[i]);
        uk_tape_close6(tape, wrench);
    }
    if (partials->params.used[UK_FIELD_GRAVITY]) {
        uk_tape_add_force(tape, wrench, stepper->kick * stepper->model->links[i].inertia.mass,
                          stepper->start.links[i].com, (uk_row3){0}, (uk_vec3){0},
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
    const uk_vec3 spin = uk_link_bend(
        link, 1, uk_mat3_apply(uk_mat3_congruence(start->matrix, change->tensor), link->turn));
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

void uk_links_record(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    uk_pose_record_start(stepper, partials);
    for (int i = 0; i < model->tree.node_count && partials->params.count > 0; i++) {
        record_parameters(stepper, i, partials);
    }
    for (int body = 0;
         uk_any_inertia_rows(&partials->params) && body < model->description.bodies.count; body++) {
        uk_inertia_change changes[UK_INERTIA_ENTRIES];
        const int count = uk_inertia_changes(model, &partials->params, body, changes);
        for (int k = 0; k < count; k++) {
            record_inertia(stepper, model->bodies[body].link, &changes[k], partials);
        }
    }
}

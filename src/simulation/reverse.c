#include "src/simulation/reverse.h"

#include "src/dynamics/memo.h"
#include "src/dynamics/pose_rows.h"
#include "src/model/mocap.h"
#include "src/support/error.h"

uk_status uk_step_forward(uk_simulation *simulation, const double *ctrl, uk_smoothings smoothings,
                          void *memo, uk_error *error) {
    uk_step_info info = UK_STEP_INFO_INIT;
    UK_TRY(uk_simulation_step(simulation, ctrl, smoothings.step, &info, error));
    if (memo) {
        uk_memo_write(&simulation->stepper, &info, smoothings.gradient != smoothings.step, memo);
    }
    return UK_OK;
}

static uk_status record_again(uk_simulation *simulation, uk_taken_step step, double smoothing,
                              uk_param_names params, uk_error *error) {
    uk_step_record *recording = &simulation->recording;
    const uk_observer observer = uk_held_step_observer(&simulation->held, UK_FOR_PRODUCT);
    UK_TRY(uk_simulation_prepare(simulation, step.ctrl, smoothing, NULL, error));
    UK_TRY(uk_record_inputs(recording, simulation->model, params.names, params.count, error));
    return uk_memo_repeat(&simulation->stepper, step.memo, &observer, error);
}

uk_status uk_step_backward(uk_simulation *simulation, uk_taken_step step, uk_param_names params,
                           uk_step_gradient gradient, uk_error *error) {
    UK_TRY(uk_simulation_set_state(simulation, step.state, error));
    uk_status status = record_again(simulation, step, step.smoothings.gradient, params, error);
    if (uk_is_unsolved(status) && step.smoothings.gradient != step.smoothings.step) {
        status = record_again(simulation, step, step.smoothings.step, params, error);
    }
    UK_TRY(status);
    return uk_simulation_find_product(simulation, gradient.state, gradient, error);
}

/* A twist (theta, t) of the link moves the body's origin p by t + theta x p, its quaternion by
 * (0, theta) q / 2, and turns its velocities by theta. A drift adds to the velocities alone. */
static void add_body(const uk_stepper *stepper, int body, const double *cotangent,
                     uk_partials *partials) {
    const uk_placement place = stepper->model->bodies[body];
    const uk_link_frame *frame = &stepper->start.links[place.link];
    const uk_vec6 *twist = &stepper->twists[place.link];
    const uk_vec3 point = uk_frame_point(frame, place.pose.position);
    const uk_quat rotation = uk_quat_multiply(frame->rotation, place.pose.rotation);
    const uk_vec3 by_linear = uk_vec3_load(cotangent + 7);
    const uk_vec3 by_angular = uk_vec3_load(cotangent + 10);
    const uk_quat by_turn =
        uk_quat_multiply(uk_quat_load(cotangent + 3), uk_quat_conjugate(rotation));
    uk_vec3 torque = uk_vec3_add(uk_vec3_cross(uk_velocity_at(twist, point), by_linear),
                                 uk_vec3_cross(uk_angular(twist), by_angular));
    torque = uk_vec3_add_scaled(torque, 0.5, uk_quat_vector(by_turn));
    const uk_vec6 by_twist = uk_wrench_at(point, uk_vec3_load(cotangent), torque);
    const uk_vec6 by_drift = uk_wrench_at(point, by_linear, by_angular);
    uk_tape_add6(&partials->tape, 1, &by_twist, &partials->start.twists[place.link]);
    uk_tape_add6(&partials->tape, 1, &by_drift, &partials->start.drifts[place.link]);
}

/* The same product over the bodies that only a mocap body moves. */
static uk_row record_fixed_bodies(const uk_model *model, const double *cotangent,
                                  uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    uk_row sum = 0;
    for (int body = 0;
         body < model->description.bodies.count && uk_params_move_mocap(&partials->params);
         body++) {
        const double *own = cotangent + (size_t)body * UK_BODY_STATE_SIZE;
        const uk_pose pose = model->bodies[body].pose;
        const uk_row3 shift = uk_mocap_shift(model, &partials->params, body, pose.position, tape);
        const uk_row3 turn = uk_mocap_turn(model, &partials->params, body, tape);
        const uk_quat by_turn =
            uk_quat_multiply(uk_quat_load(own + 3), uk_quat_conjugate(pose.rotation));
        uk_tape_add(tape, 1, sum);
        uk_tape_add3(tape, 1, uk_vec3_load(own), shift);
        uk_tape_add3(tape, 0.5, uk_quat_vector(by_turn), turn);
        sum = uk_tape_close(tape);
    }
    return sum;
}

uk_status uk_bodies_backward(uk_simulation *simulation, uk_param_names params,
                             const double *cotangent, uk_step_gradient gradient, uk_error *error) {
    const uk_model *model = simulation->model;
    uk_partials *partials = &simulation->recording.partials;
    UK_TRY(uk_record_inputs(&simulation->recording, model, params.names, params.count, error));
    const uk_stepper *stepper = uk_simulation_observe(simulation);
    const uk_pose_change change = {&stepper->start, stepper->velocity, partials->position,
                                   partials->velocity};
    uk_pose_record(model, change, partials, &partials->start);
    const uk_row fixed = record_fixed_bodies(model, cotangent, partials);
    for (int body = 0; body < model->description.bodies.count; body++) {
        if (model->bodies[body].link != UK_WORLD) {
            add_body(stepper, body, cotangent + (size_t)body * UK_BODY_STATE_SIZE, partials);
        }
    }
    uk_tape_add(&partials->tape, 1, fixed);
    const uk_row product = uk_tape_close(&partials->tape);
    const double one = 1;
    return uk_record_reverse(&simulation->recording, model, &product, 1, &one, gradient)
               ? UK_OK
               : UK_FAIL_MEMORY(error);
}

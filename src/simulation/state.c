/* Reading and setting a simulation's state, and what follows from the state alone. */
#include <string.h>

#include "src/dynamics/passive.h"
#include "src/dynamics/tendons.h"
#include "src/model/ballast.h"
#include "src/model/maximal.h"
#include "src/simulation/mocap.h"
#include "src/simulation/simulation.h"
#include "src/support/error.h"

static size_t state_bytes(const uk_model *model) {
    return (size_t)uk_model_nx(model) * sizeof(double);
}

double uk_simulation_time(const uk_simulation *simulation) {
    return simulation->time;
}

uk_status uk_simulation_set_time(uk_simulation *simulation, double time, uk_error *error) {
    UK_REQUIRE(simulation, error);
    if (!isfinite(time)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "time is %s; it must be finite",
                       isnan(time) ? "NaN" : "infinite");
    }
    simulation->time = time;
    return UK_OK;
}

void uk_simulation_state(const uk_simulation *simulation, double *state) {
    memcpy(state, simulation->state, state_bytes(simulation->model));
}

uk_status uk_simulation_set_state(uk_simulation *simulation, const double *state, uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_REQUIRE(state, error);
    const uk_model *model = simulation->model;
    UK_TRY(uk_model_check_qpos(model, "qpos", state, error));
    UK_TRY(uk_check_finite("qvel", state + model->nq, model->nv, error));
    UK_TRY(uk_check_finite("act", state + model->nq + model->nv, model->na, error));
    memcpy(simulation->state, state, state_bytes(model));
    uk_model_normalize_qpos(model, simulation->state);
    uk_key_map_clear(&simulation->stepper.kept.index);
    return UK_OK;
}

uk_status uk_simulation_set_body_states(uk_simulation *simulation, const double *states,
                                        uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_REQUIRE(states, error);
    uk_mocap_adopt(simulation, states);
    const uk_status status =
        uk_model_state_from_bodies(simulation->model, states, simulation->state, error);
    if (status != UK_OK) {
        uk_mocap_revert(simulation);
        return status;
    }
    uk_key_map_clear(&simulation->stepper.kept.index);
    return UK_OK;
}

uk_status uk_simulation_set_wrench(uk_simulation *simulation, int body, const double *force,
                                   const double *torque, uk_error *error) {
    UK_REQUIRE(simulation, error);
    const double zero[3] = {0};
    force = force ? force : zero;
    torque = torque ? torque : zero;
    UK_TRY(uk_check_index("body", body, simulation->model->description.bodies.count, error));
    UK_TRY(uk_check_finite("force", force, 3, error));
    UK_TRY(uk_check_finite("torque", torque, 3, error));
    simulation->stepper.externals[body] = (uk_external){uk_vec3_load(force), uk_vec3_load(torque)};
    simulation->stepper.has_externals = true;
    return UK_OK;
}

const uk_stepper *uk_simulation_observe(uk_simulation *simulation) {
    uk_stepper *stepper = &simulation->stepper;
    uk_stepper_load(stepper, simulation->state);
    uk_frames_place(simulation->model, stepper->qpos, &stepper->start);
    uk_tree_spread(&simulation->model->tree, stepper->start.axes, stepper->velocity,
                   stepper->twists);
    return stepper;
}

void uk_simulation_body_states(uk_simulation *simulation, double *states) {
    const uk_stepper *stepper = uk_simulation_observe(simulation);
    for (int body = 0; body < simulation->model->description.bodies.count; body++) {
        const uk_placement place = simulation->model->bodies[body];
        const uk_link_frame *frame = &stepper->start.links[place.link];
        const uk_vec6 twist = place.link == UK_WORLD ? (uk_vec6){0} : stepper->twists[place.link];
        const uk_vec3 position = uk_frame_point(frame, place.pose.position);
        double *state = states + (size_t)body * UK_BODY_STATE_SIZE;
        uk_vec3_store(uk_vec3_add(frame->origin, position), state);
        uk_quat_store(uk_quat_multiply(frame->rotation, place.pose.rotation), state + 3);
        uk_vec3_store(uk_velocity_at(&twist, position), state + 7);
        uk_vec3_store(uk_angular(&twist), state + 10);
    }
}

static uk_vec6 link_momentum(const uk_stepper *stepper, int link) {
    const uk_link bare = uk_link_ballasted(&stepper->model->links[link], 0);
    const uk_mat6 inertia = uk_link_inertia(&bare, &stepper->start.links[link]);
    return uk_mat6_apply(&inertia, &stepper->twists[link]);
}

void uk_simulation_energy(uk_simulation *simulation, double *energy) {
    const uk_model *model = simulation->model;
    const uk_stepper *stepper = uk_simulation_observe(simulation);
    const uk_vec3 gravity = uk_vec3_load(model->description.options.gravity);
    double kinetic = 0;
    uk_gauges_begin(&simulation->stepper);
    double potential = uk_spring_energy(model, stepper->qpos) + uk_tendon_energy(stepper);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link_frame *frame = &stepper->start.links[i];
        const uk_vec6 momentum = link_momentum(stepper, i);
        kinetic += uk_vec6_dot(&momentum, &stepper->twists[i]) / 2;
        potential -= model->links[i].inertia.mass *
                     uk_vec3_dot(gravity, uk_vec3_add(frame->origin, frame->com));
    }
    for (int j = 0; j < model->nv; j++) {
        kinetic +=
            uk_dof_joint(model, j)->armature * stepper->velocity[j] * stepper->velocity[j] / 2;
    }
    energy[0] = kinetic;
    energy[1] = potential;
}

void uk_simulation_momentum(uk_simulation *simulation, double *momentum) {
    const uk_stepper *stepper = uk_simulation_observe(simulation);
    uk_vec6 total = {0};
    for (int i = 0; i < simulation->model->tree.node_count; i++) {
        const uk_vec6 own = link_momentum(stepper, i);
        const uk_vec6 about_world =
            uk_wrench_at(stepper->start.links[i].origin, uk_linear(&own), uk_angular(&own));
        uk_vec6_accumulate(&total, 1, &about_world);
    }
    uk_vec3_store(uk_linear(&total), momentum);
    uk_vec3_store(uk_angular(&total), momentum + 3);
}

#include "src/simulation/mocap.h"

#include "src/model/unit.h"
#include "src/support/error.h"
#include "ukemi/mocap.h"

static void place(uk_simulation *simulation, int body, uk_pose pose) {
    const uk_model *model = simulation->model;
    uk_stage_move(simulation->stage, body, pose);
    for (int g = 0; g < model->description.geoms.count; g++) {
        if (uk_mocap_of(model, model->description.geoms.items[g].body) == body) {
            simulation->stepper.search.solids[g] = uk_solid_of(model, g, model->surfaces[g]);
        }
    }
    uk_colliders_update(&simulation->stepper.search.colliders, model);
}

void uk_mocap_place(uk_simulation *simulation, int mocap, uk_pose pose) {
    place(simulation, simulation->stage->bodies[mocap], pose);
}

void uk_mocap_copy(const uk_simulation *from, uk_simulation *to) {
    for (int i = 0; i < uk_mocap_count(from); i++) {
        uk_mocap_place(to, i, uk_mocap_pose(from, i));
    }
}

void uk_mocap_adopt(uk_simulation *simulation, const double *body_states) {
    for (int i = 0; i < uk_mocap_count(simulation); i++) {
        const int body = simulation->stage->bodies[i];
        const double *state = body_states + (size_t)body * UK_BODY_STATE_SIZE;
        simulation->stage->spare[i] = uk_mocap_pose(simulation, i);
        (void)uk_simulation_set_mocap(simulation, body, state, state + 3, NULL);
    }
}

void uk_mocap_revert(uk_simulation *simulation) {
    for (int i = 0; i < uk_mocap_count(simulation); i++) {
        uk_mocap_place(simulation, i, simulation->stage->spare[i]);
    }
}

uk_status uk_simulation_set_mocap(uk_simulation *simulation, int body, const double *position,
                                  const double *quaternion, uk_error *error) {
    UK_REQUIRE(simulation, error);
    const uk_model *model = simulation->model;
    UK_TRY(uk_check_index("body", body, model->description.bodies.count, error));
    if (!uk_model_body_is_mocap(model, body)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "body \"%s\" is no mocap body; give it mocap=\"true\" and no joints",
                       model->description.bodies.items[body].name);
    }
    uk_pose pose = model->bodies[body].pose;
    if (position) {
        UK_TRY(uk_check_finite("position", position, 3, error));
        pose.position = uk_vec3_load(position);
    }
    if (quaternion) {
        UK_TRY(uk_check_finite("quaternion", quaternion, 4, error));
        if (uk_largest_magnitude(quaternion, 4) == 0) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "quaternion is zero; no rotation is 1 0 0 0");
        }
        double unit[4] = {quaternion[0], quaternion[1], quaternion[2], quaternion[3]};
        uk_make_unit(unit, 4);
        pose.rotation = uk_quat_load(unit);
    }
    place(simulation, body, pose);
    return UK_OK;
}

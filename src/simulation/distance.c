/* The public distance query. */
#include "ukemi/distance.h"

#include "src/collision/distance.h"
#include "src/collision/touch_rows.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/pose_rows.h"
#include "src/model/meshes.h"
#include "src/simulation/simulation.h"
#include "src/support/error.h"

static uk_status check_geoms(uk_simulation *simulation, const int geoms[2], uk_error *error) {
    const uk_description *description = &simulation->model->description;
    uk_solid *solids = simulation->stepper.search.solids;
    for (int side = 0; side < 2; side++) {
        UK_TRY(uk_check_index("geom", geoms[side], description->geoms.count, error));
        if (uk_solid_exists(&solids[geoms[side]])) {
            continue;
        }
        const uk_surface *surface = NULL; /* A mesh that never collides has none yet. */
        UK_TRY(uk_model_surface(simulation->model, geoms[side], &surface, error));
        if (!surface) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "geom \"%s\" has no mesh to measure from",
                           description->geoms.items[geoms[side]].name);
        }
        solids[geoms[side]] = uk_solid_of(simulation->model, geoms[side], surface);
    }
    if (geoms[0] == geoms[1] ||
        (solids[geoms[0]].shape == UK_SHAPE_PLANE && solids[geoms[1]].shape == UK_SHAPE_PLANE)) {
        return UK_FAIL(
            error, UK_BAD_ARGUMENT,
            "geoms \"%s\" and \"%s\" have no distance; name two geoms, at most one of them a plane",
            description->geoms.items[geoms[0]].name, description->geoms.items[geoms[1]].name);
    }
    return UK_OK;
}

/* `first` is the side that the caller named first. */
static uk_distance read_touch(const uk_touch *touch, const uk_frames *frames, int first) {
    const uk_closest *closest = &touch->start;
    uk_distance result = {.size = sizeof result, .distance = closest->gap};
    for (int side = 0; side < 2; side++) {
        const uk_vec3 point = uk_vec3_add_scaled(
            closest->points[side], uk_outward(side) * closest->radii[side], closest->normal);
        uk_vec3_store(uk_vec3_add(point, frames->links[touch->links[1]].origin),
                      result.points[side != first]);
    }
    uk_vec3_store(uk_vec3_scale(uk_outward(first), closest->normal), result.normal);
    return result;
}

static void record_touch(const uk_touch *touch, const uk_touch_inputs *inputs, int first,
                         uk_tape *tape, uk_row *outputs) {
    uk_touch_rows rows;
    uk_touch_record_start(touch, inputs, true, tape, &rows);
    uk_row3 vectors[3];
    for (int side = 0; side < 2; side++) {
        vectors[side != first] =
            UK_SUM3(tape, uk_term_scaled(1, rows.points[side]),
                    uk_term_along(uk_outward(side), touch->start.normal, rows.radii[side]),
                    uk_term_scaled(uk_outward(side) * touch->start.radii[side], rows.normal));
    }
    vectors[2] = UK_SUM3(tape, uk_term_scaled(uk_outward(first), rows.normal));
    outputs[0] = rows.gap;
    for (int i = 0; i < 3; i++) {
        outputs[1 + 3 * i] = vectors[i].x;
        outputs[2 + 3 * i] = vectors[i].y;
        outputs[3 + 3 * i] = vectors[i].z;
    }
}

static bool differentiate(uk_simulation *simulation, const uk_touch *touch, int first,
                          const uk_columns groups[2]) {
    const uk_model *model = simulation->model;
    const uk_stepper *stepper = &simulation->stepper;
    uk_partials *partials = &simulation->recording.partials;
    if (!uk_tape_begin(&partials->tape, groups[0].count + groups[1].count)) {
        return false;
    }
    for (int j = 0; j < model->nv; j++) {
        partials->position[j] = uk_tape_input(model->dofs[j].qvel);
    }
    const uk_pose_change change = {&stepper->start, stepper->velocity, partials->position,
                                   partials->zeros};
    uk_pose_record(model, change, partials, &partials->start);
    const uk_touch_inputs inputs = uk_contact_inputs(stepper, partials);
    uk_row outputs[UK_DISTANCE_ROWS];
    record_touch(touch, &inputs, first, &partials->tape, outputs);
    return !partials->tape.failed &&
           uk_tape_forward(&partials->tape, outputs, UK_DISTANCE_ROWS, groups, 2);
}

uk_status uk_simulation_distance(uk_simulation *simulation, int geom, int other_geom,
                                 const char *const *params, int param_count, uk_distance *distance,
                                 double *d_qpos, double *d_params, uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_REQUIRE(distance, error);
    UK_TRY(uk_check_sized("uk_distance", distance, error));
    const int geoms[2] = {geom, other_geom};
    UK_TRY(check_geoms(simulation, geoms, error));
    const uk_model *model = simulation->model;
    uk_param_rows *param_rows = &simulation->recording.partials.params;
    UK_TRY(uk_param_rows_assign(param_rows, model, params, param_count, model->nv, error));
    uk_stepper *stepper = &simulation->stepper;
    uk_stepper_load(stepper, simulation->state);
    uk_frames_place(model, stepper->qpos, &stepper->start);
    uk_frames_stand(model, &stepper->start, &stepper->end);
    uk_touch touch;
    if (!uk_touch_closest(&touch, &stepper->search,
                          (const uk_frames *[]){&stepper->start, &stepper->end}, geoms)) {
        return UK_FAIL_MEMORY(error);
    }
    const int first = touch.features.sides[1].geom == geom;
    const uk_columns groups[2] = {{model->nv, d_qpos}, {param_rows->count, d_params}};
    if ((d_qpos || d_params) && !differentiate(simulation, &touch, first, groups)) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_distance result = read_touch(&touch, &stepper->start, first);
    uk_write_sized(&result, sizeof result, distance);
    return UK_OK;
}

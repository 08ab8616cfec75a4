/* Creating and stepping a simulation. */
#include "src/simulation/simulation.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/mocap.h"
#include "src/model/objects.h"
#include "src/sensors/sensing.h"
#include "src/support/error.h"

static const double DEFAULT_TOLERANCE = 1e-6;

static uk_status read_options(const uk_simulation_options *given, uk_simulation_options *options,
                              uk_error *error) {
    UK_TRY(uk_read_sized("uk_simulation_options", given, options, sizeof *options, error));
    if (options->order < 0 || options->order > 2) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "order is %d; it must be 1 or 2", options->order);
    }
    if (!(options->tolerance >= 0 && isfinite(options->tolerance))) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "tolerance is %g; it must be positive and finite",
                       options->tolerance);
    }
    options->tolerance = options->tolerance > 0 ? options->tolerance : DEFAULT_TOLERANCE;
    return UK_OK;
}

uk_status uk_simulation_create(const uk_model *model, const uk_simulation_options *options,
                               uk_simulation **simulation, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(simulation, error);
    uk_simulation_options known = UK_SIMULATION_OPTIONS_INIT;
    UK_TRY(read_options(options, &known, error));
    uk_simulation *created = calloc(1, sizeof *created);
    if (!created) {
        return UK_FAIL_MEMORY(error);
    }
    created->source = model;
    if (uk_model_has_mocap(model)) {
        created->stage = uk_stage_create(model);
        if (!created->stage) {
            free(created);
            return UK_FAIL_MEMORY(error);
        }
        model = &created->stage->model;
    }
    created->model = model;
    created->state = calloc((size_t)uk_model_nx(model) + 1, sizeof(double));
    if (!created->state || !uk_stepper_create(&created->stepper, model, known.tolerance) ||
        !uk_step_record_create(&created->recording, model) ||
        !uk_held_step_create(&created->held, model, &created->recording.partials) ||
        !uk_report_create(&created->report, &created->stepper) ||
        !uk_report_create(&created->pending, &created->stepper)) {
        uk_simulation_free(created);
        return UK_FAIL_MEMORY(error);
    }
    created->stepper.order = known.order == 2 ? 2 : 1;
    created->stepper.ladder.solver.stop = (uk_stop){known.should_stop, known.context};
    uk_model_qpos0(model, created->state);
    *simulation = created;
    return UK_OK;
}

void uk_simulation_free(uk_simulation *simulation) {
    if (simulation) {
        uk_step_record_free(&simulation->recording);
        uk_held_step_free(&simulation->held);
        uk_stepper_free(&simulation->stepper);
        uk_report_free(&simulation->report);
        uk_report_free(&simulation->pending);
        uk_sensing_free(simulation->sensing);
        uk_stage_free(simulation->stage);
        free(simulation->state);
        free(simulation);
    }
}

uk_status uk_simulation_prepare(uk_simulation *simulation, const double *ctrl, double smoothing,
                                const uk_step_info *info, uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_TRY(uk_check_sized("uk_step_info", info, error));
    if (!(smoothing >= 0 && isfinite(smoothing))) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "smoothing is %g; it must be a finite length, 0 or more", smoothing);
    }
    uk_stepper *stepper = &simulation->stepper;
    const int count = simulation->model->description.actuators.count;
    if (ctrl) {
        UK_TRY(uk_check_finite("ctrl", ctrl, count, error));
    }
    for (int a = 0; a < count; a++) {
        stepper->ctrl[a] = ctrl ? ctrl[a] : 0;
    }
    stepper->smoothing = smoothing;
    uk_stepper_load(stepper, simulation->state);
    return UK_OK;
}

uk_status uk_simulation_step(uk_simulation *simulation, const double *ctrl, double smoothing,
                             uk_step_info *info, uk_error *error) {
    UK_TRY(uk_simulation_prepare(simulation, ctrl, smoothing, info, error));
    uk_stepper *stepper = &simulation->stepper;
    uk_step_info outcome;
    const uk_observer observer =
        simulation->is_unwatched ? (uk_observer){0} : uk_report_begin(&simulation->pending);
    UK_TRY(uk_step(stepper, &observer, &outcome, error));
    uk_stepper_store(stepper, simulation->state);
    simulation->time += simulation->model->description.options.timestep;
    const uk_report previous = simulation->report;
    simulation->report = simulation->pending;
    simulation->pending = previous;
    const uk_warm_start outdated = stepper->kept;
    stepper->kept = stepper->fresh;
    stepper->fresh = outdated;
    uk_write_sized(&outcome, sizeof outcome, info);
    return UK_OK;
}

int uk_simulation_contact_count(const uk_simulation *simulation) {
    return simulation->report.contacts.count;
}

uk_status uk_simulation_contact(const uk_simulation *simulation, int index, uk_contact *contact,
                                uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_REQUIRE(contact, error);
    UK_TRY(uk_check_sized("uk_contact", contact, error));
    UK_TRY(uk_check_index("contact", index, simulation->report.contacts.count, error));
    uk_write_sized(&simulation->report.contacts.items[index].contact, sizeof(uk_contact), contact);
    return UK_OK;
}

uk_status uk_simulation_wrench(const uk_simulation *simulation, uk_object kind, int index,
                               double *wrench, uk_error *error) {
    UK_REQUIRE(simulation, error);
    UK_REQUIRE(wrench, error);
    if (kind != UK_JOINT && kind != UK_FIXED_JOINT && kind != UK_CLOSURE && kind != UK_BODY) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "kind is %d; it must be that of a joint, a fixed joint, a closure or a body",
                       (int)kind);
    }
    UK_TRY(uk_check_index(uk_object_word(kind), index, uk_model_count(simulation->model, kind),
                          error));
    const uk_wrenches *all = &simulation->report.wrenches;
    const uk_vec6 *list = kind == UK_CLOSURE ? all->closures : all->bodies;
    index = kind == UK_FIXED_JOINT ? simulation->model->description.fixed_joints.items[index].body
                                   : index;
    const uk_vec6 *found = kind == UK_JOINT ? &all->joints[index] : &list[index];
    uk_vec3_store(uk_linear(found), wrench);
    uk_vec3_store(uk_angular(found), wrench + 3);
    return UK_OK;
}

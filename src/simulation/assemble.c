/* Closes a simulation's loops with the least motion, and differentiates that. */
#include <stdlib.h>
#include <string.h>

#include "src/dynamics/pose_rows.h"
#include "src/dynamics/ties.h"
#include "src/model/linkage/closing.h"
#include "src/simulation/restraint.h"
#include "src/support/error.h"
#include "ukemi/loops.h"

static const double NUDGE = 0.05; /* rad: off a singular pose, where no joint narrows the gap. */
enum { NUDGES = 3 };

typedef struct assembler {
    uk_closer closer;
    const double *given; /* nx */
    double *state;       /* nx: the outcome. */
    double *closed;      /* nq: the last pose at which the circuit in hand closed. */
    bool *is_held;       /* nv: by the caller, */
    bool *is_fixed;      /* or else on a limit. */

    /* For the derivative, in the links' order. */
    double *motion; /* nv */
    double *slope;  /* nv x nv; owned. */
    uk_row *rows;   /* nv */
    void *memory;
} assembler;

static uk_status check_stop(const assembler *a, uk_error *error) {
    return uk_should_stop(a->closer.stop) ? UK_FAIL_STOPPED(error) : UK_OK;
}

static bool close_near_given(assembler *a, const uk_circuit *circuit) {
    uk_closer *closer = &a->closer;
    for (int nudges = 0; nudges <= NUDGES && !uk_should_stop(closer->stop); nudges++) {
        if (nudges > 0) {
            uk_closer_shake(closer, circuit, NUDGE * nudges, nudges);
        }
        (void)uk_closer_close(closer, circuit, 10 * circuit->threshold);
        if (uk_closer_worst(closer, circuit) < 0) {
            uk_closer_approach(closer, circuit, a->given);
            return true;
        }
    }
    return false;
}

/* Holds the joint that has gone furthest past a limit on that limit, and returns it; or -1. */
static int hold_at_limit(assembler *a, const uk_circuit *circuit) {
    const uk_model *model = a->closer.model;
    int worst = -1;
    double most = 0;
    for (int k = 0; k < circuit->column_count; k++) {
        const int dof = model->linkage.column_dofs[circuit->first_column + k];
        const uk_joint_spec *joint = uk_dof_joint(model, dof);
        const double place = a->closer.qpos[model->joints[model->dofs[dof].joint].qpos];
        const double excess = place - uk_clamp(place, joint->range[0], joint->range[1]);
        if (uk_joint_nv(joint->type) == 1 && !a->closer.is_held[dof] && fabs(excess) > fabs(most)) {
            worst = dof;
            most = excess;
        }
    }
    if (worst >= 0) {
        a->closer.qpos[model->joints[model->dofs[worst].joint].qpos] -= most;
        a->closer.is_held[worst] = true;
    }
    return worst;
}

static void keep_pose(assembler *a, const uk_circuit *circuit) {
    const uk_model *model = a->closer.model;
    memcpy(a->closed, a->closer.qpos, (size_t)model->nq * sizeof(double));
    for (int k = 0; k < circuit->column_count; k++) {
        const int dof = model->linkage.column_dofs[circuit->first_column + k];
        a->is_fixed[dof] = a->closer.is_held[dof];
    }
}

/* Keeps to the joints' limits as far as the loop can close within them. */
static uk_status assemble_circuit(assembler *a, const uk_circuit *circuit, double *qvel,
                                  uk_error *error) {
    uk_closer *closer = &a->closer;
    const uk_model *model = closer->model;
    if (!close_near_given(a, circuit)) {
        UK_TRY(check_stop(a, error));
        return uk_tie_refuse(model, uk_closer_worst(closer, circuit), closer->gaps, error);
    }
    keep_pose(a, circuit);
    for (int round = 0; round < 2 * circuit->column_count; round++) {
        const int stopped = hold_at_limit(a, circuit);
        if (stopped < 0) {
            break;
        }
        if (!close_near_given(a, circuit)) { /* The limits met before may no longer matter. */
            memcpy(closer->is_held, a->is_held, (size_t)model->nv * sizeof(bool));
            closer->is_held[stopped] = true;
            if (!close_near_given(a, circuit)) {
                break;
            }
        }
        keep_pose(a, circuit);
    }
    memcpy(closer->qpos, a->closed, (size_t)model->nq * sizeof(double));
    memcpy(closer->is_held, a->is_held, (size_t)model->nv * sizeof(bool));
    uk_closer_project(closer, circuit, qvel);
    return check_stop(a, error);
}

static void lay_out(assembler *a, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, a->state, uk_model_nx(model));
    UK_TAKE(layout, a->closed, model->nq);
    UK_TAKE(layout, a->is_held, model->nv);
    UK_TAKE(layout, a->is_fixed, model->nv);
    UK_TAKE(layout, a->motion, model->nv);
    UK_TAKE(layout, a->rows, model->nv);
}

static void free_assembler(assembler *a) {
    free(a->closer.memory);
    free(a->slope);
    free(a->memory);
}

/* `a` starts out zeroed, and is to be freed in any case. */
static uk_status assemble(assembler *a, const uk_simulation *simulation, const int *held,
                          int held_count, uk_error *error) {
    const uk_model *model = simulation->model;
    uk_layout layout = {0};
    lay_out(a, model, &layout);
    if (!uk_closer_create(&a->closer, model) || !uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(a, model, &layout);
    a->memory = layout.block;
    a->given = simulation->state;
    a->closer.stop = uk_simulation_stop(simulation);
    UK_TRY(uk_mark_joints(model, "held", held, held_count, a->is_held, error));
    for (int g = 0; g < model->linkage.end_tie; g++) {
        a->closer.is_active[g] = uk_is_active_closure(&simulation->stepper, g);
    }
    uk_simulation_state(simulation, a->state);
    memcpy(a->closer.qpos, a->state, (size_t)model->nq * sizeof(double));
    memcpy(a->closer.is_held, a->is_held, (size_t)model->nv * sizeof(bool));
    for (int c = 0; c < model->linkage.circuit_count; c++) {
        const uk_circuit *circuit = &model->linkage.circuits[c];
        if (uk_circuit_is_closed(&simulation->stepper, circuit, true)) {
            UK_TRY(assemble_circuit(a, circuit, a->state + model->nq, error));
        }
    }
    memcpy(a->state, a->closer.qpos, (size_t)model->nq * sizeof(double));
    return UK_OK;
}

uk_status uk_simulation_assemble(uk_simulation *simulation, const int *held, int held_count,
                                 uk_error *error) {
    UK_REQUIRE(simulation, error);
    assembler a = {0};
    uk_status status = assemble(&a, simulation, held, held_count, error);
    status = status == UK_OK ? uk_simulation_set_state(simulation, a.state, error) : status;
    free_assembler(&a);
    return status;
}

/* With d the joints' motion, the pose satisfies  d + C J' lambda = 0  and has no gaps. */
static uk_status find_multipliers(assembler *a, uk_restraint *restraint, uk_error *error) {
    const uk_model *model = a->closer.model;
    (void)uk_model_difference(model, a->given, a->state, a->closer.tangent, NULL);
    for (int j = 0; j < model->nv; j++) {
        a->motion[j] = a->closer.tangent[model->dofs[j].qvel];
        restraint->compliance[j] = !a->is_fixed[j];
        restraint->y[j] = a->is_fixed[j] ? 0 : -a->motion[j];
    }
    return uk_restraint_solve(restraint, error);
}

/* The slope of that equation in the assembled pose, on a tape of its own. */
static uk_status find_slope(assembler *a, uk_restraint *restraint, uk_error *error) {
    const uk_model *model = a->closer.model;
    const size_t nv = (size_t)model->nv;
    uk_partials *partials = restraint->partials;
    a->slope = calloc(nv * nv + 1, sizeof *a->slope);
    UK_TRY(uk_param_rows_assign(&partials->params, model, NULL, 0, model->nv, error));
    if (!a->slope || !uk_tape_begin(&partials->tape, model->nv)) {
        return UK_FAIL_MEMORY(error);
    }
    for (int j = 0; j < model->nv; j++) {
        partials->position[j] = uk_tape_input(j);
    }
    uk_restraint_record_forces(restraint);
    uk_pose_map_tangents(model, 1, a->motion, 1, uk_log_jacobian, partials->position,
                         &partials->tape, a->rows);
    for (int j = 0; j < model->nv; j++) {
        a->rows[j] =
            uk_tape_sum(&partials->tape, 1, a->rows[j], uk_restraint_compliance(restraint, j),
                        partials->equations.forces[j]);
    }
    const uk_columns columns = {model->nv, a->slope};
    return uk_tape_forward(&partials->tape, a->rows, model->nv, &columns, 1)
               ? UK_OK
               : UK_FAIL_MEMORY(error);
}

/* Takes the partials' `position` from the given pose to the assembled one. */
static uk_status record_pose(assembler *a, uk_restraint *restraint, uk_error *error) {
    const uk_model *model = a->closer.model;
    uk_partials *partials = restraint->partials;
    uk_pose_map_tangents(model, 1, a->motion, 1, uk_left_log_jacobian, partials->position,
                         &partials->tape, a->rows);
    memset(partials->position, 0, (size_t)model->nv * sizeof(uk_row));
    uk_restraint_record_forces(restraint);
    for (int j = 0; j < model->nv; j++) {
        const bool is_on_limit = a->is_fixed[j] && !a->is_held[j];
        partials->position[j] =
            uk_tape_sum(&partials->tape, !is_on_limit, a->rows[j],
                        -uk_restraint_compliance(restraint, j), partials->equations.forces[j]);
    }
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        restraint->rates[g] = partials->gauges[g].start;
    }
    restraint->slope = a->slope;
    return uk_restraint_record_solve(restraint, partials->position, error);
}

static uk_status record_velocity(const assembler *a, uk_restraint *restraint, uk_error *error) {
    const uk_model *model = a->closer.model;
    restraint->slope = NULL;
    for (int j = 0; j < model->nv; j++) {
        restraint->compliance[j] = !a->is_held[j];
        restraint->y[j] = a->given[model->nq + model->dofs[j].qvel];
    }
    UK_TRY(uk_restraint_solve(restraint, error));
    uk_restraint_record(restraint, restraint->partials->velocity);
    return UK_OK;
}

static uk_status record(assembler *a, uk_restraint *restraint, uk_step_record *recording,
                        const char *const *params, int param_count, uk_error *error) {
    const uk_model *model = a->closer.model;
    UK_TRY(find_multipliers(a, restraint, error));
    UK_TRY(find_slope(a, restraint, error));
    UK_TRY(uk_record_inputs(recording, model, params, param_count, error));
    UK_TRY(record_pose(a, restraint, error));
    UK_TRY(record_velocity(a, restraint, error));
    for (int k = 0; k < model->na; k++) {
        recording->partials.activations[k] = uk_tape_input(2 * model->nv + k);
    }
    uk_record_outputs(recording, model);
    return UK_OK;
}

uk_status uk_simulation_linearize_assembly(uk_simulation *simulation, const int *held,
                                           int held_count, const char *const *params,
                                           int param_count, double *d_state, double *d_params,
                                           uk_error *error) {
    UK_REQUIRE(simulation, error);
    const uk_model *model = simulation->model;
    uk_step_record *recording = &simulation->recording;
    assembler a = {0};
    uk_restraint restraint = {0};
    uk_status status = assemble(&a, simulation, held, held_count, error);
    if (status == UK_OK) {
        uk_stepper_load(&simulation->stepper, a.state);
        uk_frames_place(model, simulation->stepper.qpos, &simulation->stepper.start);
        status = uk_restraint_create(&restraint, simulation)
                     ? record(&a, &restraint, recording, params, param_count, error)
                     : UK_FAIL_MEMORY(error);
    }
    if (status == UK_OK) {
        const int ndx = uk_model_ndx(model);
        status = uk_simulation_sweep(simulation, recording->outputs, ndx, ndx,
                                     (uk_step_gradient){d_state, NULL, d_params}, error);
    }
    free(restraint.memory);
    free_assembler(&a);
    return status;
}

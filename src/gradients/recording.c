#include "src/gradients/recording.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/actuators.h"
#include "src/dynamics/applied.h"
#include "src/dynamics/braces.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/dry_friction.h"
#include "src/dynamics/fluid.h"
#include "src/dynamics/impacts.h"
#include "src/dynamics/limits.h"
#include "src/dynamics/links.h"
#include "src/dynamics/passive.h"
#include "src/dynamics/pose_rows.h"
#include "src/dynamics/projection.h"
#include "src/dynamics/tendons.h"
#include "src/dynamics/ties.h"
#include "src/support/error.h"

static void lay_out_pose(uk_pose_rows *rows, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, rows->twists, model->tree.node_count + 1);
    UK_TAKE(layout, rows->drifts, model->tree.node_count);
    UK_TAKE(layout, rows->carriers, model->motion_count);
}

static void lay_out(uk_step_record *recording, const uk_model *model, uk_layout *layout) {
    uk_partials *partials = &recording->partials;
    uk_param_rows_layout(&partials->params, model, layout);
    UK_TAKE(layout, partials->position, model->nv);
    UK_TAKE(layout, partials->start_position, model->nv);
    UK_TAKE(layout, partials->velocity, model->nv);
    UK_TAKE(layout, partials->lag, model->nv);
    UK_TAKE(layout, partials->u_before, model->nv);
    UK_TAKE(layout, partials->activations, model->na);
    UK_TAKE(layout, partials->gauges, model->linkage.gauges.count);
    UK_TAKE(layout, partials->slopes, model->linkage.taps.count);
    UK_TAKE(layout, partials->pulls, uk_first_tendon_pull(model, model->description.tendons.count));
    UK_TAKE(layout, partials->zeros, model->nv);
    UK_TAKE(layout, partials->own_slopes, model->nv);
    lay_out_pose(&partials->start, model, layout);
    lay_out_pose(&partials->end, model, layout);
    lay_out_pose(&partials->moved, model, layout);
    UK_TAKE(layout, partials->carried, model->tree.node_count);
    uk_sensitivity_layout(&partials->equations, &model->tree, layout);
    UK_TAKE(layout, partials->velocities, uk_padded(model->tree.node_count));
    UK_TAKE(layout, recording->outputs, uk_model_ndx(model));
}

bool uk_step_record_create(uk_step_record *recording, const uk_model *model) {
    uk_layout layout = {0};
    lay_out(recording, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(recording, model, &layout);
    recording->memory = layout.block;
    recording->partials.start.twists++;
    recording->partials.end.twists++;
    recording->partials.first_ctrl = uk_model_ndx(model);
    return true;
}

void uk_step_record_free(uk_step_record *recording) {
    uk_tape_free(&recording->partials.tape);
    free(recording->partials.equations.constraints.items);
    free(recording->memory);
}

static void map_motions(const uk_stepper *stepper, double scale, uk_mat3 (*slope)(uk_vec3),
                        const uk_row *from, uk_tape *tape, uk_row *to) {
    uk_pose_map_tangents(stepper->model, stepper->h, stepper->u, scale, slope, from, tape, to);
}

static void record_still_end(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    /* A turn of q_k acts on the left of exp(h u). */
    map_motions(stepper, 1, uk_left_log_jacobian, partials->position, &partials->tape,
                partials->lag);
    if (uk_params_move_links(&partials->params)) {
        const uk_pose_change still = {&stepper->end, stepper->u, partials->zeros, partials->zeros};
        uk_pose_record(model, still, partials, &partials->end);
    } else {
        memset(partials->end.twists, 0, (size_t)model->tree.node_count * sizeof(uk_row6));
    }
}

static void record_constraints(const uk_stepper *stepper, uk_partials *partials) {
    for (int i = 0; i < stepper->constraints.count; i++) {
        partials->equations.constraints.items[i] = (uk_constraint_rows){0};
    }
    for (int i = 0; i < stepper->constraints.count; i++) {
        switch (stepper->roles.items[i].kind) {
        case UK_ROLE_CONTACT:
            if (!uk_contact_is_negligible(stepper, i)) {
                uk_contact_record(stepper, i, partials);
            }
            break;
        case UK_ROLE_LIMIT:
            uk_limit_record(stepper, i, partials);
            break;
        case UK_ROLE_DRY_FRICTION:
            uk_dry_friction_record(stepper, i, partials);
            break;
        case UK_ROLE_FORCE_LIMIT:
            uk_force_limit_record(stepper, i, partials);
            break;
        case UK_ROLE_TIE:
            uk_tie_record(stepper, i, partials);
            break;
        case UK_ROLE_BRACE:
            uk_brace_record(stepper, i, partials);
            break;
        case UK_ROLE_GRIP: /* Its contact records it, as a pull does its own. */
        case UK_ROLE_PULL:
            break;
        }
    }
}

void uk_record_equations(const uk_stepper *stepper, uk_partials *partials) {
    record_still_end(stepper, partials);
    uk_passive_find_slopes(stepper, partials->own_slopes);
    uk_links_record(stepper, partials);
    uk_applied_record(stepper, partials);
    uk_fluid_record(stepper, partials);
    uk_passive_record(stepper, partials);
    uk_braces_record_joints(stepper, partials);
    uk_gauges_record(stepper, partials);
    uk_ties_record_targets(stepper, partials);
    uk_actuators_record(stepper, partials);
    uk_tendons_record(stepper, partials);
    uk_dry_friction_record_absent(stepper, partials);
    record_constraints(stepper, partials);
}

uk_factoring uk_record_solution(uk_stepper *stepper, uk_partials *partials) {
    uk_solver *solver = &stepper->ladder.solver;
    if (!UK_RESERVE(partials->equations.constraints, stepper->constraints.capacity)) {
        return UK_FACTOR_NO_MEMORY;
    }
    partials->equations.is_magnified = stepper->impacts.count > 0; /* By the tail's 1 / h. */
    const uk_factoring factoring =
        uk_sensitivity_factor(solver, &stepper->problem, &partials->equations);
    if (factoring != UK_FACTORED) {
        return factoring;
    }
    uk_record_equations(stepper, partials);
    uk_sensitivity_record(solver, &stepper->problem, &partials->tape, &partials->equations);
    return UK_FACTORED;
}

uk_factoring uk_record_impacts(uk_stepper *stepper, uk_impact_pose pose, void *context) {
    uk_partials *partials = context;
    uk_row *change = partials->equations.x;
    if (pose == UK_LIFTED) {
        const uk_factoring factoring = uk_record_solution(stepper, partials);
        if (factoring != UK_FACTORED) {
            return factoring;
        }
    } else {
        const uk_pose_change start = {&stepper->start, stepper->velocity, partials->position,
                                      partials->velocity};
        record_still_end(stepper, partials);
        uk_pose_record(stepper->model, start, partials, &partials->start);
        for (int j = 0; j < stepper->model->nv; j++) {
            change[j] = uk_tape_sum(&partials->tape, 1, partials->velocity[j], 1 / stepper->h,
                                    partials->lag[j]);
        }
    }
    uk_row *end_position = partials->lag; /* Which has served. */
    map_motions(stepper, stepper->h, uk_exp_jacobian, change, &partials->tape, end_position);
    const uk_pose_change end = {&stepper->end, stepper->u, end_position, partials->zeros};
    uk_pose_record(stepper->model, end, partials, &partials->end);
    uk_impacts_record(stepper, pose, partials);
    return UK_FACTORED;
}

/* What the trail will sense of its lead's tendons. */
static void record_lead(const uk_stepper *stepper, uk_partials *partials) {
    for (int g = 0; g < stepper->model->description.tendons.count; g++) {
        const uk_row end = uk_gauge_record_end(stepper, g, false, partials);
        partials->gauges[g].before = uk_tape_sum(&partials->tape, 1 / stepper->h, end,
                                                 -1 / stepper->h, partials->gauges[g].start);
    }
}

uk_factoring uk_record_advance(uk_stepper *stepper, uk_partials *partials) {
    const uk_row *change = partials->equations.x;
    map_motions(stepper, stepper->h, uk_exp_jacobian, change, &partials->tape, partials->position);
    /* Before the projection uses up x. */
    for (int j = 0; stepper->scheme.leads && j < stepper->model->nv; j++) {
        partials->u_before[j] =
            uk_tape_sum(&partials->tape, 1, change[j], -1 / stepper->h, partials->lag[j]);
    }
    uk_projection_record(stepper, partials);
    if (stepper->scheme.leads) {
        record_lead(stepper, partials);
    }
    return partials->tape.failed ? UK_FACTOR_NO_MEMORY : UK_FACTORED;
}

uk_status uk_record_inputs(uk_step_record *recording, const uk_model *model,
                           const char *const *params, int param_count, uk_error *error) {
    uk_partials *partials = &recording->partials;
    const int first_param = partials->first_ctrl + model->description.actuators.count;
    UK_TRY(uk_param_rows_assign(&partials->params, model, params, param_count, first_param, error));
    if (!uk_tape_begin(&partials->tape, first_param + partials->params.count)) {
        return UK_FAIL_MEMORY(error);
    }
    for (int j = 0; j < model->nv; j++) {
        partials->position[j] = uk_tape_input(model->dofs[j].qvel);
        partials->velocity[j] = uk_tape_input(model->nv + model->dofs[j].qvel);
        partials->u_before[j] = 0; /* An earlier tape's row may lie past this one's end. */
    }
    for (int g = 0; g < model->description.tendons.count; g++) {
        partials->gauges[g].before = 0;
    }
    return UK_OK;
}

void uk_record_outputs(uk_step_record *recording, const uk_model *model) {
    for (int j = 0; j < model->nv; j++) {
        recording->outputs[model->dofs[j].qvel] = recording->partials.position[j];
        recording->outputs[model->nv + model->dofs[j].qvel] = recording->partials.velocity[j];
    }
    for (int a = 0; a < model->na; a++) {
        recording->outputs[2 * model->nv + a] = recording->partials.activations[a];
    }
}

bool uk_record_reverse(uk_step_record *recording, const uk_model *model, const uk_row *outputs,
                       int output_count, const double *cotangent, uk_step_gradient gradient) {
    uk_columns groups[UK_INPUT_GROUPS];
    uk_record_groups(&recording->partials, model, gradient, groups);
    return uk_tape_reverse(&recording->partials.tape, outputs, output_count, cotangent, groups,
                           UK_INPUT_GROUPS);
}

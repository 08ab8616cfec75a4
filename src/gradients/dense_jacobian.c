/* Records the step of dense_jacobian.h; dense_sweep.c sweeps it. */
#include "src/gradients/dense_jacobian.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/projection.h"

static void lay_out(uk_held_solve *solve, const uk_tree *tree, uk_layout *layout) {
    uk_staged_pose *pose = uk_layout_take(layout, uk_pose_stage_bytes(tree));
    if (pose) {
        pose->tree = tree;
        solve->pose = uk_pose_stage_of(pose, 0);
    }
    UK_TAKE(layout, solve->wrenches, tree->node_count);
    UK_TAKE(layout, solve->forces, tree->size);
}

bool uk_dense_jacobian_create(uk_dense_jacobian *jacobian, const uk_model *model,
                              uk_partials *partials) {
    jacobian->partials = partials;
    if (model->nv == 0 || model->nv > UK_INVERSE_MOST_SIZE) {
        return true;
    }
    uk_layout layout = {0};
    for (int round = 0; round < 2; round++) {
        if (round == 1 && !uk_layout_allocate(&layout)) {
            return false;
        }
        lay_out(&jacobian->position, &model->tree, &layout);
        lay_out(&jacobian->velocity, &model->tree, &layout);
    }
    jacobian->memory = layout.block;
    return true;
}

void uk_dense_jacobian_free(uk_dense_jacobian *jacobian) {
    uk_inverse_free(&jacobian->position.inverse);
    uk_inverse_free(&jacobian->velocity.inverse);
    free(jacobian->memory);
}

/* The next position changes by h x, and a ball's by h J x with the exponential's Jacobian. */
static void weigh_by_positions(const uk_stepper *stepper, uk_matrix weights) {
    const uk_model *model = stepper->model;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        double *corner = uk_matrix_row(weights, m->dof) + m->dof;
        if (m->type != UK_JOINT_BALL) {
            *corner = stepper->h;
            continue;
        }
        const uk_mat3 columns = uk_mat3_transpose(
            uk_exp_jacobian(uk_vec3_scale(stepper->h, uk_vec3_load(stepper->u + m->dof))));
        for (int k = 0; k < 3; k++) {
            uk_vec3_store(uk_vec3_scale(stepper->h, columns.row[k]), corner + k * weights.stride);
        }
    }
}

static bool invert_step(uk_stepper *stepper, uk_inverse *inverse) {
    uk_solver *solver = &stepper->ladder.solver;
    if (!uk_sensitivity_linearize(solver, &stepper->problem) ||
        !uk_sensitivity_begin_inverse(solver, &stepper->problem, inverse)) {
        return false;
    }
    weigh_by_positions(stepper, inverse->slopes);
    return uk_inverse_solve(inverse, &stepper->problem, &solver->newton.factors);
}

static bool invert_projection(uk_stepper *stepper, uk_inverse *inverse) {
    uk_projector *projector = &stepper->projector;
    const bool is_tied = uk_projection_is_tied(stepper);
    if (is_tied ? !uk_sensitivity_begin_inverse(&projector->solver, &projector->problem, inverse)
                : !uk_inverse_begin(inverse, &projector->problem)) {
        return false;
    }
    for (int j = 0; j < stepper->model->nv; j++) {
        uk_matrix_row(inverse->slopes, j)[j] = 1;
    }
    return uk_inverse_solve(inverse, &projector->problem,
                            is_tied ? &projector->solver.newton.factors : &stepper->mass);
}

static void take_right_side(const uk_solver *solver, const uk_problem *problem,
                            uk_partials *partials, uk_held_solve *solve) {
    const uk_sensitivity *rows = &partials->equations;
    uk_sensitivity_record_offsets(solver, problem, &solve->inverse, &partials->tape,
                                  &partials->equations, solve->offsets);
    memcpy(solve->wrenches, rows->wrenches, (size_t)problem->tree->node_count * sizeof(uk_row6));
    memcpy(solve->forces, rows->forces, (size_t)problem->tree->size * sizeof(uk_row));
    solve->end = uk_tape_mark_end(&partials->tape);
}

static void record(uk_stepper *stepper, uk_dense_jacobian *jacobian) {
    uk_partials *partials = jacobian->partials;
    uk_held_solve *position = &jacobian->position;
    uk_held_solve *velocity = &jacobian->velocity;
    position->axes = stepper->start.axes;
    position->first = uk_tape_mark_end(&partials->tape);
    partials->held_pose = &position->pose;
    uk_record_equations(stepper, partials);
    take_right_side(&stepper->ladder.solver, &stepper->problem, partials, position);

    velocity->axes = stepper->end.axes;
    velocity->first =
        uk_projection_reads_earlier_rows(stepper, partials) ? position->first : position->end;
    jacobian->next_position = uk_tape_add_leaves(&partials->tape, stepper->model->nv);
    for (int j = 0; j < stepper->model->nv; j++) {
        partials->position[j] = jacobian->next_position + j;
    }
    partials->held_pose = &velocity->pose;
    uk_projection_record_equations(stepper, partials);
    take_right_side(&stepper->projector.solver, &stepper->projector.problem, partials, velocity);
    partials->held_pose = NULL;
}

static uk_factoring observe_part(uk_stepper *stepper, void *context) {
    uk_dense_jacobian *jacobian = context;
    uk_partials *partials = jacobian->partials;
    jacobian->is_recorded =
        jacobian->memory && stepper->h == stepper->model->description.options.timestep &&
        !uk_params_move_links(&partials->params) &&
        UK_RESERVE(partials->equations.constraints, stepper->constraints.capacity) &&
        invert_step(stepper, &jacobian->position.inverse) &&
        invert_projection(stepper, &jacobian->velocity.inverse);
    if (!jacobian->is_recorded) {
        return uk_record_part(stepper, partials);
    }
    record(stepper, jacobian);
    return partials->tape.failed ? UK_FACTOR_NO_MEMORY : UK_FACTORED;
}

static uk_factoring observe_impacts(uk_stepper *stepper, uk_impact_pose pose, void *context) {
    const uk_dense_jacobian *jacobian = context;
    return uk_record_impacts(stepper, pose, jacobian->partials);
}

uk_observer uk_dense_jacobian_observer(uk_dense_jacobian *jacobian) {
    return (uk_observer){observe_part, observe_impacts, jacobian};
}

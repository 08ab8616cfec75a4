#include "src/gradients/held_step.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/projection.h"

/* The kept rows cost their cube. For a single cotangent, the tape is quicker past this many. */
enum { MOST_ROWS_OF_PRODUCT = 32 };

static void lay_out(uk_held_solve *solve, const uk_tree *tree, uk_layout *layout) {
    uk_staged_pose *pose = uk_layout_take(layout, uk_pose_stage_bytes(tree));
    if (pose) {
        pose->tree = tree;
        solve->pose = uk_pose_stage_of(pose, 0);
    }
    UK_TAKE(layout, solve->wrenches, tree->node_count);
    UK_TAKE(layout, solve->forces, tree->size);
}

bool uk_held_step_create(uk_held_step *held, const uk_model *model, uk_partials *partials) {
    held->partials = partials;
    if (model->nv == 0 || model->nv > UK_INVERSE_MOST_SIZE) {
        return true;
    }
    uk_layout layout = {0};
    for (int round = 0; round < 2; round++) {
        if (round == 1 && !uk_layout_allocate(&layout)) {
            return false;
        }
        lay_out(&held->position, &model->tree, &layout);
        lay_out(&held->velocity, &model->tree, &layout);
    }
    held->memory = layout.block;
    return true;
}

void uk_held_step_free(uk_held_step *held) {
    uk_inverse_free(&held->position.inverse);
    uk_inverse_free(&held->velocity.inverse);
    free(held->memory);
}

static bool factor(uk_solver *solver, const uk_problem *problem, int most_rows,
                   uk_held_solve *solve) {
    solve->problem = problem;
    solve->factors = &solver->newton.factors;
    return uk_sensitivity_factor_apart(solver, problem, most_rows, &solve->inverse);
}

static bool factor_both(uk_stepper *stepper, uk_held_step *held) {
    uk_projector *projector = &stepper->projector;
    if (!factor(&stepper->ladder.solver, &stepper->problem, held->most_rows, &held->position)) {
        return false;
    }
    if (uk_projection_is_tied(stepper)) {
        return factor(&projector->solver, &projector->problem, held->most_rows, &held->velocity);
    }
    held->velocity.problem = &projector->problem;
    held->velocity.factors = &stepper->mass;
    held->velocity.inverse.rank = 0;
    return true;
}

static void take_right_side(const uk_solver *solver, uk_partials *partials, uk_held_solve *solve) {
    const uk_problem *problem = solve->problem;
    const uk_sensitivity *rows = &partials->equations;
    uk_sensitivity_record_offsets(solver, problem, &solve->inverse, &partials->tape,
                                  &partials->equations, solve->offsets);
    memcpy(solve->wrenches, rows->wrenches, (size_t)problem->tree->node_count * sizeof(uk_row6));
    memcpy(solve->forces, rows->forces, (size_t)problem->tree->size * sizeof(uk_row));
    solve->end = uk_tape_mark_end(&partials->tape);
}

static void record(uk_stepper *stepper, uk_held_step *held) {
    uk_partials *partials = held->partials;
    uk_held_solve *position = &held->position;
    uk_held_solve *velocity = &held->velocity;
    position->first = uk_tape_mark_end(&partials->tape);
    partials->held_pose = &position->pose;
    uk_record_equations(stepper, partials);
    take_right_side(&stepper->ladder.solver, partials, position);

    velocity->first = position->end;
    held->next_position = uk_tape_add_leaves(&partials->tape, stepper->model->nv);
    for (int j = 0; j < stepper->model->nv; j++) {
        partials->position[j] = held->next_position + j;
    }
    partials->held_pose = &velocity->pose;
    uk_projection_record_equations(stepper, partials);
    take_right_side(&stepper->projector.solver, partials, velocity);
    partials->held_pose = NULL;
}

static uk_factoring observe_part(uk_stepper *stepper, void *context) {
    uk_held_step *held = context;
    uk_partials *partials = held->partials;
    const bool may_hold = held->memory && !uk_params_move_links(&partials->params) &&
                          stepper->h == stepper->model->description.options.timestep;
    if (may_hold && !(UK_RESERVE(partials->equations.constraints, stepper->constraints.capacity) &&
                      uk_sensitivity_linearize(&stepper->ladder.solver, &stepper->problem))) {
        return UK_FACTOR_NO_MEMORY;
    }
    held->is_held = may_hold && factor_both(stepper, held);
    if (!held->is_held) {
        const uk_factoring factoring = uk_record_solution(stepper, partials);
        return factoring == UK_FACTORED ? uk_record_advance(stepper, partials) : factoring;
    }
    held->stepper = stepper;
    record(stepper, held);
    return partials->tape.failed ? UK_FACTOR_NO_MEMORY : UK_FACTORED;
}

static uk_factoring observe_impacts(uk_stepper *stepper, uk_impact_pose pose, void *context) {
    const uk_held_step *held = context;
    return uk_record_impacts(stepper, pose, held->partials);
}

uk_observer uk_held_step_observer(uk_held_step *held, uk_held_use use) {
    held->most_rows = use == UK_FOR_PRODUCT ? MOST_ROWS_OF_PRODUCT : UK_INVERSE_MOST_ROWS;
    return (uk_observer){observe_part, observe_impacts, held};
}

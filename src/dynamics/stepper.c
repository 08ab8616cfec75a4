#include "src/dynamics/stepper.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/constraints.h"
#include "src/dynamics/equations.h"
#include "src/model/materials.h"

static void lay_out(uk_stepper *stepper, const uk_model *model, uk_layout *layout) {
    const int links = model->tree.node_count;
    UK_TAKE(layout, stepper->externals, model->description.bodies.count);
    UK_TAKE(layout, stepper->ctrl, model->description.actuators.count);
    UK_TAKE(layout, stepper->qpos, model->nq);
    UK_TAKE(layout, stepper->velocity, model->nv);
    UK_TAKE(layout, stepper->u, model->nv);
    UK_TAKE(layout, stepper->next_velocity, model->nv);
    uk_frames_layout(&stepper->start, model, layout);
    uk_frames_layout(&stepper->end, model, layout);
    UK_TAKE(layout, stepper->placed_u, model->nv);
    UK_TAKE(layout, stepper->links, links + 1);
    UK_TAKE(layout, stepper->twists, links);
    UK_TAKE(layout, stepper->budgets, links);
    UK_TAKE(layout, stepper->drive, model->nv);
    uk_search_layout(&stepper->search, model, layout);
    UK_TAKE(layout, stepper->problem.wrenches, links);
    UK_TAKE(layout, stepper->problem.forces, model->nv);
    UK_TAKE(layout, stepper->problem.matrix.blocks, links);
    UK_TAKE(layout, stepper->problem.matrix.right, model->nv);
    UK_TAKE(layout, stepper->problem.matrix.diagonal, model->nv);
    uk_islands_layout(&stepper->islands, &model->tree, layout);
    uk_tree_factors_layout(&stepper->mass, &model->tree, layout);
}

bool uk_stepper_create(uk_stepper *stepper, const uk_model *model, double tolerance) {
    stepper->model = model;
    uk_layout layout = {0};
    lay_out(stepper, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(stepper, model, &layout);
    stepper->memory = layout.block;
    stepper->links++;
    stepper->has_rich_friction = uk_model_has_rich_friction(model);
    stepper->has_restitution = uk_model_has_restitution(model);
    uk_search_init(&stepper->search, model);
    uk_equations_init(stepper, tolerance);
    uk_islands_init(stepper);
    return uk_ladder_create(&stepper->ladder, &model->tree) && uk_constraints_reserve(stepper);
}

void uk_stepper_free(uk_stepper *stepper) {
    uk_constraints_free(stepper);
    uk_islands_free(&stepper->islands);
    uk_search_free(&stepper->search);
    uk_ladder_free(&stepper->ladder);
    free(stepper->memory);
}

void uk_stepper_load(uk_stepper *stepper, const double *state) {
    const uk_model *model = stepper->model;
    memcpy(stepper->qpos, state, (size_t)model->nq * sizeof(double));
    for (int j = 0; j < model->nv; j++) {
        stepper->velocity[j] = state[model->nq + model->dofs[j].qvel];
    }
}

void uk_stepper_store(const uk_stepper *stepper, double *state) {
    const uk_model *model = stepper->model;
    memcpy(state, stepper->qpos, (size_t)model->nq * sizeof(double));
    for (int j = 0; j < model->nv; j++) {
        state[model->nq + model->dofs[j].qvel] = stepper->velocity[j];
    }
}

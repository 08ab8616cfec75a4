#include "src/dynamics/stepper.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/activation.h"
#include "src/dynamics/actuators.h"
#include "src/dynamics/applied.h"
#include "src/dynamics/braces.h"
#include "src/dynamics/constraints.h"
#include "src/dynamics/dry_friction.h"
#include "src/dynamics/equations.h"
#include "src/dynamics/fluid.h"
#include "src/dynamics/limits.h"
#include "src/dynamics/links.h"
#include "src/dynamics/passive.h"
#include "src/dynamics/projection.h"
#include "src/dynamics/tendons.h"
#include "src/model/materials.h"

static void lay_out_linkage(uk_stepper *stepper, const uk_linkage *linkage, uk_layout *layout) {
    UK_TAKE(layout, stepper->is_active, linkage->gauges.count);
    UK_TAKE(layout, stepper->is_switched_on, stepper->model->description.closures.count);
    UK_TAKE(layout, stepper->gauges, linkage->gauges.count);
    UK_TAKE(layout, stepper->taps, linkage->taps.count);
    UK_TAKE(layout, stepper->is_kept[UK_LEFT], linkage->gauges.count);
    UK_TAKE(layout, stepper->is_kept[UK_RIGHT], linkage->gauges.count);
    UK_TAKE(layout, stepper->gaps, linkage->gauges.count);
    uk_sieve_layout(&stepper->sieve, linkage->most_members, linkage->most_columns, layout);
}

static void init_linkage(uk_stepper *stepper, const uk_model *model) {
    for (int i = 0; i < model->linkage.taps.count; i++) {
        stepper->taps[i] = model->linkage.taps.items[i];
    }
    for (int s = 0; s < model->linkage.strands.count; s++) {
        stepper->reads_end_frames =
            stepper->reads_end_frames || model->linkage.strands.items[s].kind > UK_STRAND_SWING;
    }
    for (int g = 0; g < model->linkage.end_tie; g++) {
        const uk_gauge *gauge = &model->linkage.gauges.items[g];
        stepper->is_active[g] =
            gauge->kind != UK_CLOSURE || !model->description.closures.items[gauge->object].inactive;
    }
    for (int c = 0; c < model->description.closures.count; c++) {
        stepper->is_switched_on[c] = !model->description.closures.items[c].inactive;
    }
}

static void lay_out(uk_stepper *stepper, const uk_model *model, uk_layout *layout) {
    const int links = model->tree.node_count;
    UK_TAKE(layout, stepper->externals, model->description.bodies.count);
    UK_TAKE(layout, stepper->ctrl, model->description.actuators.count);
    UK_TAKE(layout, stepper->qpos, model->nq);
    UK_TAKE(layout, stepper->velocity, model->nv);
    UK_TAKE(layout, stepper->u, model->nv);
    UK_TAKE(layout, stepper->u_before, model->nv);
    UK_TAKE(layout, stepper->activations, model->na);
    UK_TAKE(layout, stepper->applied, model->description.bodies.count);
    UK_TAKE(layout, stepper->pulls, stepper->pull_count);
    lay_out_linkage(stepper, &model->linkage, layout);
    uk_braces_layout(stepper, layout);
    uk_fluid_layout(stepper, layout);
    uk_projector_layout(stepper, layout);
    UK_TAKE(layout, stepper->next_velocity, model->nv);
    uk_frames_layout(&stepper->start, model, layout);
    uk_frames_layout(&stepper->end, model, layout);
    UK_TAKE(layout, stepper->placed_u, uk_axis_room(model));
    uk_links_layout(stepper, layout);
    UK_TAKE(layout, stepper->budgets, links);
    UK_TAKE(layout, stepper->drive, model->nv);
    UK_TAKE(layout, stepper->own_changes, model->nv);
    UK_TAKE(layout, stepper->likely_changes, model->nv);
    UK_TAKE(layout, stepper->ranges, model->motion_count);
    UK_TAKE(layout, stepper->springs, model->motion_count);
    UK_TAKE(layout, stepper->armatures, model->nv);
    UK_TAKE(layout, stepper->dampings, model->nv);
    UK_TAKE(layout, stepper->mobilities, model->nv);
    uk_search_layout(&stepper->search, model, layout);
    UK_TAKE(layout, stepper->problem.forces, model->nv);
    UK_TAKE(layout, stepper->problem.matrix.right, uk_axis_room(model));
    UK_TAKE(layout, stepper->problem.matrix.diagonal, model->nv);
    uk_islands_layout(&stepper->islands, &model->tree, layout);
    uk_tree_factors_layout(&stepper->mass, &model->tree, layout);
}

bool uk_stepper_create(uk_stepper *stepper, const uk_model *model, double tolerance) {
    stepper->model = model;
    stepper->order = 1;
    stepper->pull_count = uk_first_tendon_pull(model, model->description.tendons.count);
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
    stepper->has_body_forces = uk_model_has_body_forces(model);
    stepper->has_dry_friction = uk_model_has_dry_friction(model);
    init_linkage(stepper, model);
    uk_search_init(&stepper->search, model);
    uk_passive_init(stepper);
    uk_actuators_init(stepper);
    uk_limits_init(stepper);
    uk_equations_init(stepper, tolerance);
    uk_islands_init(stepper);
    uk_projector_init(stepper);
    return uk_ladder_create(&stepper->ladder, &model->tree) && uk_constraints_reserve(stepper);
}

void uk_stepper_free(uk_stepper *stepper) {
    uk_constraints_free(stepper);
    uk_islands_free(&stepper->islands);
    uk_search_free(&stepper->search);
    uk_solver_free(&stepper->projector.solver);
    uk_ladder_free(&stepper->ladder);
    free(stepper->memory);
}

void uk_stepper_load(uk_stepper *stepper, const double *state) {
    const uk_model *model = stepper->model;
    memcpy(stepper->qpos, state, (size_t)model->nq * sizeof(double));
    for (int j = 0; j < model->nv; j++) {
        stepper->velocity[j] = state[model->nq + model->dofs[j].qvel];
    }
    memcpy(stepper->activations, state + model->nq + model->nv, (size_t)model->na * sizeof(double));
}

void uk_stepper_store(const uk_stepper *stepper, double *state) {
    const uk_model *model = stepper->model;
    memcpy(state, stepper->qpos, (size_t)model->nq * sizeof(double));
    for (int j = 0; j < model->nv; j++) {
        state[model->nq + model->dofs[j].qvel] = stepper->velocity[j];
    }
    uk_activations_store(stepper, state + model->nq + model->nv);
}

#include "src/dynamics/projection.h"

#include <string.h>

#include "src/dynamics/inertia_rows.h"
#include "src/dynamics/passive.h"
#include "src/dynamics/pose_rows.h"

/* What the solver left of a free root's equations is a wrench on the whole tree. Carrying it on
 * makes momentum exact at any tolerance. */
static void carry_imbalance(const uk_stepper *stepper, int link, uk_vec6 *momentum) {
    const int dof = stepper->model->tree.nodes[link].first;
    if (uk_dof_joint(stepper->model, dof)->type == UK_JOINT_FREE) {
        const double *imbalance = stepper->ladder.solver.imbalance + dof;
        const uk_link_frame *frame = &stepper->start.links[link];
        const uk_vec6 wrench =
            uk_wrench_at(frame->position, uk_vec3_load(imbalance),
                         uk_mat3_apply(frame->matrix, uk_vec3_load(imbalance + 3)));
        uk_vec6_accumulate(momentum, 1, &wrench);
    }
}

/* The mass matrix of the step, which has the springs' armature in it. */
UK_KERNEL static bool factor_mass(const uk_model *model, const uk_frames *frames,
                                  uk_tree_factors *factors) {
    for (int i = 0; i < model->tree.node_count; i++) {
        factors->matrix.blocks[i] = uk_link_inertia(&model->links[i], &frames->links[i]);
    }
    for (int j = 0; j < model->nv; j++) {
        factors->matrix.diagonal[j] = uk_passive_armature(model, j);
    }
    factors->matrix.left = factors->matrix.right = frames->axes;
    return uk_tree_factor(&model->tree, factors);
}

bool uk_project(uk_stepper *stepper, const uk_frames *frames) {
    const uk_model *model = stepper->model;
    if (!factor_mass(model, frames, &stepper->mass)) {
        return false;
    }
    for (int i = 0; i < model->tree.node_count; i++) {
        stepper->twists[i] = stepper->links[i].carried;
        if (model->links[i].root == i) {
            carry_imbalance(stepper, i, &stepper->twists[i]);
        }
    }
    for (int j = 0; j < model->nv; j++) {
        stepper->next_velocity[j] = stepper->mass.matrix.diagonal[j] * stepper->u[j];
    }
    uk_tree_solve(&model->tree, &stepper->mass, stepper->twists, stepper->next_velocity);
    double sum = 0;
    for (int j = 0; j < model->nv; j++) {
        sum += stepper->next_velocity[j];
    }
    return isfinite(sum);
}

/* Returns  carried - inertia twist. */
static uk_vec6 record_link(const uk_stepper *stepper, int i, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_mat6 inertia = uk_link_inertia(&stepper->model->links[i], &stepper->end.links[i]);
    const uk_vec6 momentum = uk_mat6_apply(&inertia, &partials->velocities[i]);
    uk_mat6 loss = uk_carry_wrench_matrix(&momentum);
    uk_mat6_accumulate(&loss, -1 / stepper->h, &stepper->problem.matrix.blocks[i]);
    for (int r = 0; r < 6; r++) {
        uk_tape_add(tape, 1, partials->carried[i].v[r]);
        uk_tape_add6(tape, -1, &loss.row[r], &partials->end.twists[i]);
        uk_tape_add6(tape, -1, &inertia.row[r], &partials->end.drifts[i]);
        partials->equations.wrenches[i].v[r] = uk_tape_close(tape);
    }
    uk_vec6 surplus = stepper->links[i].carried;
    uk_vec6_accumulate(&surplus, -1, &momentum);
    return surplus;
}

/* Leaves in the stepper's twists each subtree's sum of  carried - inertia twist. */
UK_KERNEL static void record_links(uk_stepper *stepper, uk_partials *partials) {
    const uk_tree *tree = &stepper->model->tree;
    for (int i = 0; i < tree->node_count; i++) {
        stepper->twists[i] = record_link(stepper, i, partials);
    }
    for (int i = tree->node_count - 1; i >= 0; i--) {
        if (tree->nodes[i].parent != UK_WORLD) {
            uk_vec6_accumulate(&stepper->twists[tree->nodes[i].parent], 1, &stepper->twists[i]);
        }
    }
}

static void record_inertias(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    for (int body = 0; body < model->description.bodies.count; body++) {
        uk_inertia_change changes[UK_INERTIA_ENTRIES];
        const int count = uk_inertia_changes(model, &partials->params, body, changes);
        const int link = model->bodies[body].link;
        for (int k = 0; k < count; k++) {
            const uk_vec6 momentum = uk_momentum_change(&changes[k], &stepper->end.links[link],
                                                        &partials->velocities[link]);
            uk_tape_extend6(&partials->tape, &partials->equations.wrenches[link], -1, &momentum,
                            changes[k].row);
        }
    }
}

void uk_projection_record(uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    uk_row *forces = partials->equations.forces;
    const uk_pose_change change = {&stepper->end, stepper->next_velocity, partials->position,
                                   partials->zeros};
    uk_pose_record(model, change, partials, &partials->end);
    record_links(stepper, partials);
    if (uk_any_inertia_rows(&partials->params)) {
        record_inertias(stepper, partials);
    }
    for (int j = 0; j < model->nv; j++) {
        uk_tape_add(&partials->tape, stepper->mass.matrix.diagonal[j], partials->u[j]);
        uk_passive_add_armature(model, j, stepper->u[j] - stepper->next_velocity[j], partials);
        forces[j] = uk_tape_close(&partials->tape);
    }
    uk_pose_record_axes(model, &stepper->end, &partials->end, stepper->twists, partials);
    uk_tree_record_solve(&model->tree, &stepper->mass, &partials->tape,
                         partials->equations.wrenches, forces);
    memcpy(partials->velocity, forces, (size_t)model->nv * sizeof *forces);
}

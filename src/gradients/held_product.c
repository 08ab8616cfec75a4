/* A cotangent's product with the Jacobian of a held step. */
#include <string.h>

#include "src/gradients/held_step.h"

typedef struct adjoints {
    double *rows;
    /* Of the right side of the solve in hand. The forces come in as those of its x. */
    uk_vec6 *wrenches;
    double *forces;
} adjoints;

static bool solve_with_kept_rows(uk_held_solve *solve, adjoints of) {
    const uk_tree *tree = solve->problem->tree;
    uk_inverse *inverse = &solve->inverse;
    if (!uk_inverse_begin(inverse, tree, 1)) {
        return false;
    }
    for (int j = 0; j < tree->size; j++) {
        *uk_matrix_row(inverse->slopes, j) = of.forces[j];
    }
    uk_inverse_solve(inverse, solve->problem, solve->factors);
    for (int j = 0; j < tree->size; j++) {
        of.forces[j] = *uk_matrix_row(inverse->slopes, j);
    }
    for (int r = 0; r < inverse->rank; r++) {
        of.rows[solve->offsets[r]] -= *inverse->kept[r].slopes;
    }
    uk_tree_spread(tree, solve->factors->matrix.left, of.forces, of.wrenches);
    return true;
}

static inline bool pass_back(uk_held_solve *solve, const uk_tape *tape, adjoints of) {
    const uk_tree tree = *solve->problem->tree;
    if (solve->inverse.rank == 0) {
        memset(of.wrenches, 0, (size_t)tree.node_count * sizeof *of.wrenches);
        uk_tree_solve_transposed(&tree, solve->factors, of.wrenches, of.forces);
    } else if (!solve_with_kept_rows(solve, of)) {
        return false;
    }
    for (int i = 0; i < tree.node_count; i++) {
        if (uk_rows_any6(&solve->wrenches[i])) {
            uk_adjoints_add6(of.rows, &solve->wrenches[i], &of.wrenches[i]);
        }
    }
    for (int j = 0; j < tree.size; j++) {
        if (solve->forces[j]) {
            of.rows[solve->forces[j]] += of.forces[j];
        }
    }
    uk_tape_pass_back(tape, solve->first, solve->end, of.rows);
    uk_pose_pass_back(&solve->pose, of.wrenches, of.forces, of.rows);
    return true;
}

static void pull_positions_back(const uk_stepper *stepper, const double *positions, double *x) {
    const uk_model *model = stepper->model;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        if (m->type == UK_JOINT_BALL) {
            uk_vec3_store(uk_mat3_apply_transposed(uk_held_ball_slope(stepper, m->dof),
                                                   uk_vec3_load(positions + m->dof)),
                          x + m->dof);
        } else {
            x[m->dof] = stepper->h * positions[m->dof];
        }
    }
}

UK_KERNEL bool uk_held_step_product(uk_held_step *held, const double *cotangent,
                                    uk_step_gradient gradient) {
    const uk_model *model = held->stepper->model;
    uk_partials *partials = held->partials;
    uk_tape *tape = &partials->tape;
    const int nv = model->nv;
    const size_t wrench_entries = (size_t)6 * (size_t)model->tree.node_count;
    double *room = uk_tape_work(tape, wrench_entries + (size_t)nv + tape->row_count);
    if (!room) {
        return false;
    }
    const adjoints of = {room + wrench_entries + nv, (uk_vec6 *)room, room + wrench_entries};
    memset(of.rows, 0, tape->row_count * sizeof *of.rows);
    for (int j = 0; j < nv; j++) {
        of.rows[held->next_position + j] = cotangent[model->dofs[j].qvel];
        of.forces[j] = cotangent[nv + model->dofs[j].qvel];
    }
    for (int a = 0; a < model->na; a++) {
        of.rows[partials->activations[a]] += cotangent[2 * nv + a];
    }
    if (!pass_back(&held->velocity, tape, of)) {
        return false;
    }
    pull_positions_back(held->stepper, of.rows + held->next_position, of.forces);
    if (!pass_back(&held->position, tape, of)) {
        return false;
    }
    uk_columns groups[UK_INPUT_GROUPS];
    uk_record_groups(partials, model, gradient, groups);
    uk_tape_store_inputs(of.rows, groups, UK_INPUT_GROUPS);
    return true;
}

#include "solvers/newton.h"

#include <math.h>
#include <string.h>

void uk_newton_layout(uk_newton *newton, const uk_tree *tree, uk_layout *layout) {
    uk_tree_factors_layout(&newton->factors, tree, layout);
    uk_low_rank_layout(&newton->low_rank, tree, layout);
    UK_TAKE(layout, newton->twists, tree->node_count);
}

void uk_newton_free(uk_newton *newton) {
    uk_assembly_free(&newton->assembly);
}

static void add_to_block(int first_row, int end_row, const uk_constraint *c, const uk_mat6 *before,
                         uk_mat6 *after) {
    uk_pairs reactions[3] = {0};
    uk_vec6 pushes[3] = {0};
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++) {
        if (row >= first_row && row < end_row) {
            for (int other = first_row; other < end_row; other++) {
                const double stiffness = c->newton.stiffness[row][other];
                reactions[row] =
                    uk_pairs_add_scaled(reactions[row], (uk_pair){stiffness, stiffness},
                                        uk_pairs_load(&c->right[1][other]));
            }
            pushes[row] = c->left[1][row];
        }
    }
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        uk_pairs sum = uk_pairs_load(&before->row[r]);
#pragma GCC unroll 3
        for (int row = 0; row < 3; row++) {
            sum = uk_pairs_add_scaled(sum, (uk_pair){pushes[row].v[r], pushes[row].v[r]},
                                      reactions[row]);
        }
        uk_pairs_store(sum, &after->row[r]);
    }
}

/* matrix += left' stiffness right */
static void add_stiffness(const uk_constraint *c, const uk_tree_matrix *matrix) {
    if (c->coordinate >= 0) {
        matrix->diagonal[c->coordinate] += c->coordinate_left * c->coordinate_right *
                                           c->newton.stiffness[c->first_row][c->first_row];
        return;
    }
    const uk_mat6 *before = uk_tree_block(matrix, c->nodes[1]);
    uk_mat6 *after = uk_tree_block_to_replace(matrix, c->nodes[1]);
    UK_ON_ROWS(c, add_to_block, c, before, after);
}

static double stiffest(const uk_constraint *c) {
    double most = 0;
    for (int row = c->first_row; row < c->end_row; row++) {
        most = uk_max(most, fabs(c->newton.stiffness[row][row]));
    }
    return most;
}

UK_KERNEL bool uk_newton_load_tree(const uk_problem *problem, double idle_share, double stiff_share,
                                   uk_tree_matrix *matrix) {
    const uk_tree *tree = problem->tree;
    matrix->borrowed = problem->matrix.blocks;
    memset(matrix->is_changed, false, (size_t)tree->node_count);
    memcpy(matrix->diagonal, problem->matrix.diagonal, (size_t)tree->size * sizeof(double));
    matrix->left = problem->matrix.left;
    matrix->right = problem->matrix.right;
    bool any_kept = false;
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        uk_cone_newton *own = &c->newton;
        own->is_idle = own->is_kept = false;
        if (c->coordinate < 0) {
            const double stiffness = stiffest(c);
            own->is_idle = stiffness < idle_share * c->mass;
            own->is_kept = !own->is_idle &&
                           (uk_constraint_is_coupling(c) || stiffness > stiff_share * c->mass);
        }
        if (!own->is_idle && !own->is_kept) {
            add_stiffness(c, matrix);
        }
        any_kept = any_kept || own->is_kept;
    }
    return any_kept;
}

void uk_newton_load(uk_newton *newton, const uk_problem *problem, double idle_share) {
    const bool any_kept =
        uk_newton_load_tree(problem, idle_share, INFINITY, &newton->factors.matrix);
    newton->low_rank.rank = 0;
    newton->is_sparse = any_kept && !uk_low_rank_collect(&newton->low_rank, problem);
    newton->is_factored = false;
}

/* With a right side, this also solves a tree. */
static uk_factoring factor(uk_newton *newton, const uk_problem *problem, uk_vec6 *wrenches,
                           double *forces) {
    const uk_tree *tree = problem->tree;
    uk_factoring outcome = UK_FACTORED;
    if (newton->is_sparse) {
        outcome = uk_assembly_factor(&newton->assembly, problem, &newton->factors.matrix);
    } else if (!uk_tree_factor_and_solve(tree, &newton->factors, wrenches, forces) ||
               (newton->low_rank.rank > 0 &&
                !uk_low_rank_factor(&newton->low_rank, tree, &newton->factors))) {
        outcome = UK_FACTOR_SINGULAR;
    }
    newton->is_factored = outcome == UK_FACTORED;
    return outcome;
}

uk_factoring uk_newton_factor(uk_newton *newton, const uk_problem *problem) {
    return factor(newton, problem, NULL, NULL);
}

static void recover_impulse(int first_row, int end_row, uk_constraint *c) {
    const double *change = c->newton.value_step;
    for (int row = first_row; row < end_row; row++) {
        const double *stiffness = c->newton.stiffness[row];
        c->newton.impulse_step[row] =
            c->newton.offset[row] -
            (stiffness[0] * change[0] + stiffness[1] * change[1] + stiffness[2] * change[2]);
    }
}

UK_KERNEL uk_factoring uk_newton_solve(uk_newton *newton, const uk_problem *problem,
                                       const double *residual, double *step) {
    const uk_tree *tree = problem->tree;
    memcpy(step, residual, (size_t)tree->size * sizeof *step);
    memset(newton->twists, 0, (size_t)tree->node_count * sizeof *newton->twists);
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (!uk_newton_keeps_impulse(newton, c)) {
            uk_constraint_push(c, c->newton.offset, newton->twists, step);
        }
    }
    if (!newton->is_factored) {
        const uk_factoring outcome = factor(newton, problem, newton->twists, step);
        if (outcome != UK_FACTORED) {
            return outcome;
        }
    } else if (!newton->is_sparse) {
        uk_tree_solve(tree, &newton->factors, newton->twists, step);
    }
    if (newton->is_sparse) {
        uk_tree_gather(tree, problem->matrix.left, newton->twists, step);
        uk_assembly_solve(&newton->assembly, step);
        uk_tree_spread(tree, problem->matrix.right, step, newton->twists);
    } else if (newton->low_rank.rank > 0) {
        uk_low_rank_solve(&newton->low_rank, tree, problem->matrix.right, newton->twists, step);
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        uk_constraint_sense(c, newton->twists, step, c->newton.value_step);
        if (!uk_newton_keeps_impulse(newton, c)) {
            UK_ON_ROWS(c, recover_impulse, c);
        }
    }
    return UK_FACTORED;
}

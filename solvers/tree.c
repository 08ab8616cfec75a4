#include "solvers/tree.h"

#include <math.h>

void uk_tree_factors_layout(uk_tree_factors *factors, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, factors->matrix.blocks, tree->node_count);
    UK_TAKE(layout, factors->matrix.diagonal, tree->size);
    UK_TAKE(layout, factors->pivots, tree->size);
}

UK_KERNEL bool uk_tree_factor(const uk_tree *tree, uk_tree_factors *factors) {
    const uk_tree_matrix matrix = factors->matrix;
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        uk_mat6 block = matrix.blocks[i];
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            const uk_vec6 column = uk_mat6_apply(&block, &matrix.right[j]);
            const uk_vec6 row = uk_mat6_apply_transposed(&block, &matrix.left[j]);
            const double inverse = 1 / (uk_vec6_dot(&row, &matrix.right[j]) + matrix.diagonal[j]);
            if (!isfinite(inverse)) {
                return false;
            }
            uk_tree_pivot *pivot = &factors->pivots[j];
            pivot->column = uk_vec6_scale(inverse, &column);
            pivot->row = uk_vec6_scale(inverse, &row);
            pivot->inverse = inverse;
            uk_mat6_add_outer(&block, -inverse, &column, &row);
        }
        if (node.parent >= 0) {
            uk_mat6_accumulate(&matrix.blocks[node.parent], 1, &block);
        }
    }
    return true;
}

UK_KERNEL void uk_tree_solve(const uk_tree *tree, const uk_tree_factors *factors,
                             uk_vec6 *restrict wrenches, double *restrict forces) {
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        uk_vec6 wrench = wrenches[i];
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            forces[j] += uk_vec6_dot(&factors->matrix.left[j], &wrench);
            uk_vec6_accumulate(&wrench, -forces[j], &factors->pivots[j].column);
        }
        if (node.parent >= 0) {
            uk_vec6_accumulate(&wrenches[node.parent], 1, &wrench);
        }
    }
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        uk_vec6 twist = node.parent >= 0 ? wrenches[node.parent] : (uk_vec6){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_tree_pivot *pivot = &factors->pivots[j];
            forces[j] = pivot->inverse * forces[j] - uk_vec6_dot(&pivot->row, &twist);
            uk_vec6_accumulate(&twist, forces[j], &factors->matrix.right[j]);
        }
        wrenches[i] = twist;
    }
}

static uk_row6 record_twist(uk_tape *tape, const uk_row6 *above, uk_tree_node node,
                            const uk_vec6 *axes, const uk_row *x) {
    uk_row6 twist;
    for (int i = 0; i < 6; i++) {
        uk_tape_add(tape, 1, above->v[i]);
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_tape_add(tape, axes[j].v[i], x[j]);
        }
        twist.v[i] = uk_tape_close(tape);
    }
    return twist;
}

/* Within a node the substitutions are written against its first wrench or twist, which saves six
 * rows for each coordinate. */
UK_KERNEL void uk_tree_record_solve(const uk_tree *tree, const uk_tree_factors *factors,
                                    uk_tape *tape, uk_row6 *wrenches, uk_row *forces) {
    const uk_tree_pivot *pivots = factors->pivots;
    const uk_vec6 *left = factors->matrix.left;
    const uk_vec6 *right = factors->matrix.right;
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        const int end = node.first + node.count;
        for (int j = end - 1; j >= node.first; j--) {
            uk_tape_add(tape, 1, forces[j]);
            uk_tape_add6(tape, 1, &left[j], &wrenches[i]);
            for (int k = j + 1; k < end; k++) {
                uk_tape_add(tape, -uk_vec6_dot(&left[j], &pivots[k].column), forces[k]);
            }
            forces[j] = uk_tape_close(tape);
        }
        for (int r = 0; r < 6 && node.parent >= 0; r++) {
            uk_tape_add(tape, 1, wrenches[node.parent].v[r]);
            uk_tape_add(tape, 1, wrenches[i].v[r]);
            for (int j = node.first; j < end; j++) {
                uk_tape_add(tape, -pivots[j].column.v[r], forces[j]);
            }
            wrenches[node.parent].v[r] = uk_tape_close(tape);
        }
    }
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        const uk_row6 above = node.parent >= 0 ? wrenches[node.parent] : (uk_row6){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_tape_add(tape, pivots[j].inverse, forces[j]);
            uk_tape_add6(tape, -1, &pivots[j].row, &above);
            for (int k = node.first; k < j; k++) {
                uk_tape_add(tape, -uk_vec6_dot(&pivots[j].row, &right[k]), forces[k]);
            }
            forces[j] = uk_tape_close(tape);
        }
        wrenches[i] = record_twist(tape, &above, node, right, forces);
    }
}

UK_KERNEL void uk_tree_spread(const uk_tree *tree, const uk_vec6 *axes, const double *x,
                              uk_vec6 *restrict twists) {
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        uk_vec6 twist = node.parent >= 0 ? twists[node.parent] : (uk_vec6){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_vec6_accumulate(&twist, x[j], &axes[j]);
        }
        twists[i] = twist;
    }
}

void uk_tree_record_spread(const uk_tree *tree, const uk_vec6 *axes, uk_tape *tape, const uk_row *x,
                           uk_row6 *twists) {
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        const uk_row6 above = node.parent >= 0 ? twists[node.parent] : (uk_row6){0};
        twists[i] = record_twist(tape, &above, node, axes, x);
    }
}

UK_KERNEL void uk_tree_gather(const uk_tree *tree, const uk_vec6 *axes, uk_vec6 *wrenches,
                              double *restrict forces) {
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        const uk_vec6 wrench = wrenches[i];
        for (int j = node.first; j < node.first + node.count; j++) {
            forces[j] += uk_vec6_dot(&axes[j], &wrench);
        }
        if (node.parent >= 0) {
            uk_vec6_accumulate(&wrenches[node.parent], 1, &wrench);
        }
    }
}

void uk_tree_record_gather(const uk_tree *tree, const uk_vec6 *axes, uk_tape *tape,
                           uk_row6 *wrenches, uk_row *forces) {
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_tape_add(tape, 1, forces[j]);
            uk_tape_add6(tape, 1, &axes[j], &wrenches[i]);
            forces[j] = uk_tape_close(tape);
        }
        if (node.parent >= 0) {
            uk_tape_accumulate6(tape, &wrenches[node.parent], 1, &wrenches[i]);
        }
    }
}

/* With W the mobility before a coordinate, s its axis and c its pivot's column, the inverse's
 * diagonal is k = 1/d + c'Wc, and the mobility after it is W - s (Wc)' - (Wc) s' + k s s'. */
void uk_tree_invert(const uk_tree *tree, const uk_tree_factors *factors, uk_mat6 *mobilities,
                    double *diagonal) {
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        uk_mat6 mobility = node.parent >= 0 ? mobilities[node.parent] : (uk_mat6){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_tree_pivot *pivot = &factors->pivots[j];
            const uk_vec6 *axis = &factors->matrix.right[j];
            const uk_vec6 response = uk_mat6_apply(&mobility, &pivot->column);
            diagonal[j] = pivot->inverse + uk_vec6_dot(&pivot->column, &response);
            uk_mat6_add_outer(&mobility, -1, axis, &response);
            uk_mat6_add_outer(&mobility, -1, &response, axis);
            uk_mat6_add_outer(&mobility, diagonal[j], axis, axis);
        }
        mobilities[i] = mobility;
    }
}

#include "solvers/tree.h"

#include "solvers/tree_passes.h"

void uk_tree_factors_layout(uk_tree_factors *factors, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, factors->matrix.blocks, uk_padded(tree->node_count));
    UK_TAKE(layout, factors->matrix.is_changed, tree->node_count);
    factors->matrix.borrowed = NULL;
    UK_TAKE(layout, factors->matrix.diagonal, tree->size);
    UK_TAKE(layout, factors->pivots, tree->size);
    UK_TAKE(layout, factors->sums, 1 + tree->node_count / 2);
}

bool uk_tree_factor(const uk_tree *tree, uk_tree_factors *factors) {
    return uk_tree_factor_and_solve(tree, factors, NULL, NULL);
}

/* Returns what a node's wrench leaves for the node before it. */
static inline uk_pairs hand_up(uk_tree_node node, int i, uk_pairs wrench, uk_vec6 *wrenches) {
    if (follows_parent(node, i)) {
        return wrench;
    }
    if (node.parent >= 0) {
        uk_pairs_store(uk_pairs_add(wrench, uk_pairs_load(&wrenches[node.parent])),
                       &wrenches[node.parent]);
    }
    return (uk_pairs){0};
}

static inline void solve(const uk_tree *tree, const uk_tree_factors *factors, const bool transposed,
                         uk_vec6 *restrict wrenches, double *restrict forces) {
    const uk_tree_pivot *const pivots = factors->pivots;
    const uk_vec6 *const left = transposed ? factors->matrix.right : factors->matrix.left;
    const uk_tree forest = *tree;
    uk_pairs wrench = {0};
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
        wrench = uk_pairs_add(wrench, uk_pairs_load(&wrenches[i]));
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            wrench = reduce(wrench, &left[j], transposed ? &pivots[j].row : &pivots[j].column,
                            pivots[j].inverse, &forces[j]);
        }
        wrench = hand_up(node, i, wrench, wrenches);
    }
    const uk_vec6 *const right = transposed ? factors->matrix.left : factors->matrix.right;
    uk_pairs twist = {0};
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        twist = substitute_node(node, node.first, hand_down(node, i, twist, wrenches), pivots,
                                right, transposed, forces);
        uk_pairs_store(twist, &wrenches[i]);
    }
}

UK_KERNEL void uk_tree_solve(const uk_tree *tree, const uk_tree_factors *factors, uk_vec6 *wrenches,
                             double *forces) {
    solve(tree, factors, false, wrenches, forces);
}

UK_KERNEL void uk_tree_solve_transposed(const uk_tree *tree, const uk_tree_factors *factors,
                                        uk_vec6 *wrenches, double *forces) {
    solve(tree, factors, true, wrenches, forces);
}

UK_KERNEL void uk_tree_solve_four(const uk_tree *tree, const uk_tree_factors *factors,
                                  const bool *is_loaded, uk_lanes6 *wrenches, uk_lanes *forces) {
    const uk_tree_factors own = *factors;
    const uk_tree forest = *tree;
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
        if (!is_loaded[i]) {
            continue;
        }
        uk_lanes6 wrench = uk_lanes6_load(&wrenches[i]);
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            const uk_lanes force = forces[j] + uk_lanes6_weigh(&own.matrix.left[j], &wrench);
            forces[j] = own.pivots[j].inverse * force;
            uk_lanes6_extend(&wrench, -force, &own.pivots[j].column);
        }
        if (node.parent >= 0) {
#pragma GCC unroll 6
            for (int r = 0; r < 6; r++) {
                wrenches[node.parent].v[r] += wrench.v[r];
            }
        }
    }
    uk_lanes6 twist = {0};
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        if (!follows_parent(node, i)) {
            twist = node.parent >= 0 ? uk_lanes6_load(&wrenches[node.parent]) : (uk_lanes6){0};
        }
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_lanes x = forces[j] -= uk_lanes6_weigh(&own.pivots[j].row, &twist);
            uk_lanes6_extend(&twist, x, &own.matrix.right[j]);
        }
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            wrenches[i].v[r] = twist.v[r];
        }
    }
}

UK_KERNEL void uk_tree_spread(const uk_tree *tree, const uk_vec6 *axes, const double *x,
                              uk_vec6 *restrict twists) {
    const uk_tree forest = *tree;
    uk_pairs twist = {0};
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        twist = hand_down(node, i, twist, twists);
        for (int j = node.first; j < node.first + node.count; j++) {
            twist = uk_pairs_add_scaled(twist, (uk_pair){x[j], x[j]}, uk_pairs_load(&axes[j]));
        }
        uk_pairs_store(twist, &twists[i]);
    }
}

UK_KERNEL void uk_tree_gather(const uk_tree *tree, const uk_vec6 *axes, uk_vec6 *wrenches,
                              double *restrict forces) {
    const uk_tree forest = *tree;
    uk_pairs wrench = {0};
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
        wrench = uk_pairs_add(wrench, uk_pairs_load(&wrenches[i]));
        uk_pairs_store(wrench, &wrenches[i]);
        for (int j = node.first; j < node.first + node.count; j++) {
            forces[j] = uk_pairs_weigh(forces[j], 1, uk_pairs_load(&axes[j]), wrench)[0];
        }
        wrench = hand_up(node, i, wrench, wrenches);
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

/* The steps of a tree's solve, which the factorisation takes too. */
#ifndef UK_SOLVERS_TREE_PASSES_H
#define UK_SOLVERS_TREE_PASSES_H

#include "solvers/tree.h"

/* A first child follows its parent, so the two hand over in registers. */
static inline bool follows_parent(uk_tree_node node, int i) {
    return node.parent == i - 1 && i > 0;
}

/* The twist of a node's parent, given that of the node before it. */
static inline uk_pairs hand_down(uk_tree_node node, int i, uk_pairs before, const uk_vec6 *twists) {
    if (follows_parent(node, i)) {
        return before;
    }
    return node.parent >= 0 ? uk_pairs_load(&twists[node.parent]) : (uk_pairs){0};
}

/* Turns a force into its x for a parent at rest, and returns the wrench that is left. */
static inline uk_pairs reduce(uk_pairs wrench, const uk_vec6 *axis, const uk_vec6 *column,
                              double inverse, double *force) {
    const uk_pair whole = uk_pairs_weigh(*force, 1, uk_pairs_load(axis), wrench);
    *force = inverse * whole[0];
    return uk_pairs_add_scaled(wrench, -whole, uk_pairs_load(column));
}

/* Solves for a node's coordinates from `first` on, and returns its twist. The transpose exchanges
 * left with right, and rows with columns. */
static inline uk_pairs substitute_node(uk_tree_node node, int first, uk_pairs twist,
                                       const uk_tree_pivot *pivots, const uk_vec6 *axes,
                                       const bool transposed, double *restrict x) {
    for (int j = first; j < node.first + node.count; j++) {
        const uk_vec6 *row = transposed ? &pivots[j].column : &pivots[j].row;
        const uk_pair solved = uk_pairs_weigh(x[j], -1, uk_pairs_load(row), twist);
        x[j] = solved[0];
        twist = uk_pairs_add_scaled(twist, solved, uk_pairs_load(&axes[j]));
    }
    return twist;
}

#endif

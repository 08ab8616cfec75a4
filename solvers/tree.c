#include "solvers/tree.h"

#include <math.h>

void uk_tree_factors_layout(uk_tree_factors *factors, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, factors->matrix.blocks, tree->node_count);
    UK_TAKE(layout, factors->matrix.diagonal, tree->size);
    UK_TAKE(layout, factors->pivots, tree->size);
}

/* A block in squares of two rows and two columns. */
typedef struct squares {
    uk_lanes at[3][3];
} squares;

static inline uk_lanes load_square(const uk_mat6 *block, size_t row, size_t column) {
    return UK_PICK4(*(const uk_pair *)&block->row[2 * row].v[2 * column],
                    *(const uk_pair *)&block->row[2 * row + 1].v[2 * column], 0, 1, 2, 3);
}

static inline uk_lanes sum_in_rows(uk_lanes square) {
    return square + UK_PICK4(square, square, 1, 0, 3, 2);
}

static inline uk_lanes sum_in_columns(uk_lanes square) {
    return square + UK_PICK4(square, square, 2, 3, 0, 1);
}

/* An elimination whose update of the block is still owed:  block -= column row' / d. */
typedef struct debt {
    uk_lanes row[3];
    uk_lanes column[3];
    uk_lanes scaled[3]; /* column / d */
    uk_lanes inverse;
} debt;

static inline void settle(squares *block, const debt *owed) {
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        block->at[k / 3][k % 3] -= owed->scaled[k / 3] * owed->row[k % 3];
    }
}

static inline uk_lanes weigh(const uk_lanes weights[3], uk_lanes a, uk_lanes b, uk_lanes c) {
    return weights[0] * a + weights[1] * b + weights[2] * c;
}

/* Eliminates one coordinate from the block of all that lies below it. The products are taken with
 * the block as it was before the last elimination, and then corrected, so that they need not wait
 * for its division. */
static inline void eliminate(squares *block, debt *owed, const uk_tree_matrix *matrix, int j,
                             uk_tree_pivot *pivot) {
    uk_lanes down[3];
    uk_lanes across[3];
    uk_lanes row[3];
    uk_lanes column[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const uk_pair left = uk_pairs_load(&matrix->left[j]).p[k];
        const uk_pair right = uk_pairs_load(&matrix->right[j]).p[k];
        down[k] = UK_PICK4(left, left, 0, 0, 1, 1);
        across[k] = UK_PICK4(right, right, 0, 1, 0, 1);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        row[k] = weigh(down, block->at[0][k], block->at[1][k], block->at[2][k]);
    }
    const uk_lanes whole =
        sum_in_columns(sum_in_rows(((uk_lanes){matrix->diagonal[j], 0, 0, 0} + row[0] * across[0]) +
                                   (row[1] * across[1] + row[2] * across[2])));
    const uk_lanes felt =
        sum_in_columns(weigh(down, owed->column[0], owed->column[1], owed->column[2]));
    const uk_lanes caused = sum_in_rows(weigh(across, owed->row[0], owed->row[1], owed->row[2]));
    const uk_lanes inverse = 1 / (whole - felt * caused * owed->inverse);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        column[k] = sum_in_rows(weigh(across, block->at[k][0], block->at[k][1], block->at[k][2]));
    }
    settle(block, owed);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        owed->row[k] = sum_in_columns(row[k]) - felt * owed->inverse * owed->row[k];
        owed->column[k] = column[k] - caused * owed->scaled[k];
    }
    owed->inverse = inverse;
    pivot->inverse = inverse[0];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        row[k] = inverse * owed->row[k];
        column[k] = owed->scaled[k] = inverse * owed->column[k];
        ((uk_pair *)pivot->row.v)[k] = UK_PICK2(row[k], row[k], 0, 1);
        ((uk_pair *)pivot->column.v)[k] = UK_PICK2(column[k], column[k], 0, 2);
    }
}

static inline void add_squares(const squares *block, uk_mat6 *sum) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        const uk_lanes square = block->at[k / 3][k % 3];
        uk_vec6 *rows = &sum->row[2 * (k / 3)];
        ((uk_pair *)rows[0].v)[k % 3] += UK_PICK2(square, square, 0, 1);
        ((uk_pair *)rows[1].v)[k % 3] += UK_PICK2(square, square, 2, 3);
    }
}

/* A first child follows its parent, so the two hand over in registers. */
static inline bool follows_parent(uk_tree_node node, int i) {
    return node.parent == i - 1 && i > 0;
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

/* The transpose exchanges left with right, and rows with columns. */
static inline void substitute(uk_tree forest, const uk_tree_factors *factors, const bool transposed,
                              uk_vec6 *restrict twists, double *restrict x) {
    const uk_tree_pivot *const pivots = factors->pivots;
    const uk_vec6 *const right = transposed ? factors->matrix.left : factors->matrix.right;
    uk_pairs twist = {0};
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        twist = hand_down(node, i, twist, twists);
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_vec6 *row = transposed ? &pivots[j].column : &pivots[j].row;
            const uk_pair solved = uk_pairs_weigh(x[j], -1, uk_pairs_load(row), twist);
            x[j] = solved[0];
            twist = uk_pairs_add_scaled(twist, solved, uk_pairs_load(&right[j]));
        }
        uk_pairs_store(twist, &twists[i]);
    }
}

UK_KERNEL bool uk_tree_factor_and_solve(const uk_tree *tree, uk_tree_factors *factors,
                                        uk_vec6 *restrict wrenches, double *restrict forces) {
    const uk_tree_matrix matrix = factors->matrix;
    const uk_tree forest = *tree;
    uk_tree_pivot *const pivots = factors->pivots;
    squares block = {0};
    debt owed = {0};
    uk_pairs wrench = {0};
    double flaws = 0; /* NaN once an inverse is not finite. */
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
#pragma GCC unroll 9
        for (size_t k = 0; k < 9; k++) {
            block.at[k / 3][k % 3] += load_square(&matrix.blocks[i], k / 3, k % 3);
        }
        wrench = wrenches ? uk_pairs_add(wrench, uk_pairs_load(&wrenches[i])) : wrench;
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            eliminate(&block, &owed, &matrix, j, &pivots[j]);
            flaws += 0 * owed.inverse[0];
            if (wrenches) {
                wrench = reduce(wrench, &matrix.left[j], &pivots[j].column, pivots[j].inverse,
                                &forces[j]);
            }
        }
        wrench = wrenches ? hand_up(node, i, wrench, wrenches) : wrench;
        if (!follows_parent(node, i)) {
            if (node.parent >= 0) {
                settle(&block, &owed);
                add_squares(&block, &matrix.blocks[node.parent]);
            }
            block = (squares){0};
            owed = (debt){0};
        }
    }
    if (wrenches) {
        substitute(forest, factors, false, wrenches, forces);
    }
    for (int j = forest.size - 1; j >= 0 && isnan(flaws); j--) {
        if (!isfinite(pivots[j].inverse)) {
            pivots[j].inverse = 0;
            return false;
        }
    }
    return true;
}

bool uk_tree_factor(const uk_tree *tree, uk_tree_factors *factors) {
    return uk_tree_factor_and_solve(tree, factors, NULL, NULL);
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
    substitute(forest, factors, transposed, wrenches, forces);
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

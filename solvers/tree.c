#include "solvers/tree.h"

#include <math.h>

void uk_tree_factors_layout(uk_tree_factors *factors, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, factors->matrix.blocks, tree->node_count);
    UK_TAKE(layout, factors->matrix.diagonal, tree->size);
    UK_TAKE(layout, factors->pivots, tree->size);
}

/* Eliminates one coordinate from the block of all that lies below it. */
static inline bool eliminate(uk_six block[6], const uk_vec6 *left, const uk_vec6 *right,
                             double diagonal, uk_tree_pivot *pivot) {
    const uk_six axis = uk_six_load(right);
    uk_six halves[2] = {uk_six_scale(left->v[0], block[0]), uk_six_scale(left->v[1], block[1])};
#pragma GCC unroll 4
    for (int r = 2; r < 6; r++) {
        halves[r % 2] = uk_six_add_scaled(halves[r % 2], left->v[r], block[r]);
    }
    const uk_six row = uk_six_add(halves[0], halves[1]);
    const double inverse = 1 / (uk_six_dot(row, axis) + diagonal);
    const uk_six scaled = uk_six_scale(inverse, row);
    uk_six_store(scaled, &pivot->row);
    pivot->inverse = inverse;
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        const double entry = uk_six_dot(block[r], axis);
        pivot->column.v[r] = inverse * entry;
        block[r] = uk_six_add_scaled(block[r], -entry, scaled);
    }
    return isfinite(inverse);
}

UK_KERNEL bool uk_tree_factor(const uk_tree *tree, uk_tree_factors *factors) {
    const uk_tree_matrix matrix = factors->matrix;
    uk_tree_pivot *const pivots = factors->pivots;
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        uk_six block[6];
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            block[r] = uk_six_load(&matrix.blocks[i].row[r]);
        }
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            if (!eliminate(block, &matrix.left[j], &matrix.right[j], matrix.diagonal[j],
                           &pivots[j])) {
                pivots[j].inverse = 0;
                return false;
            }
        }
        if (node.parent >= 0) {
            uk_vec6 *above = matrix.blocks[node.parent].row;
#pragma GCC unroll 6
            for (int r = 0; r < 6; r++) {
                uk_six_store(uk_six_add(uk_six_load(&above[r]), block[r]), &above[r]);
            }
        }
    }
    return true;
}

/* The transpose exchanges left with right, and rows with columns. */
static inline void solve(const uk_tree *tree, const uk_tree_factors *factors, const bool transposed,
                         uk_vec6 *restrict wrenches, double *restrict forces) {
    const uk_tree_pivot *const pivots = factors->pivots;
    const uk_vec6 *const left = transposed ? factors->matrix.right : factors->matrix.left;
    const uk_vec6 *const right = transposed ? factors->matrix.left : factors->matrix.right;
    const uk_tree forest = *tree;
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
        uk_six wrench = uk_six_load(&wrenches[i]);
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            forces[j] += uk_six_dot(uk_six_load(&left[j]), wrench);
            wrench = uk_six_add_scaled(
                wrench, -forces[j], uk_six_load(transposed ? &pivots[j].row : &pivots[j].column));
        }
        if (node.parent >= 0) {
            uk_six_add_to(&wrenches[node.parent], wrench);
        }
    }
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        uk_six twist = node.parent >= 0 ? uk_six_load(&wrenches[node.parent]) : (uk_six){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            forces[j] =
                pivots[j].inverse * forces[j] -
                uk_six_dot(uk_six_load(transposed ? &pivots[j].column : &pivots[j].row), twist);
            twist = uk_six_add_scaled(twist, forces[j], uk_six_load(&right[j]));
        }
        uk_six_store(twist, &wrenches[i]);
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

/* Each of the `groups` of right sides lies `stride` lanes after the one before. */
static inline void reduce_wide(const uk_tree_factors *factors, uk_tree_node node, int i,
                               const int groups, size_t stride, uk_lanes *wrenches,
                               uk_lanes *forces) {
    uk_wide6 wrench[2];
#pragma GCC unroll 2
    for (int g = 0; g < groups; g++) {
        wrench[g] = uk_wide6_load((uk_wide6 *)(wrenches + g * stride) + i);
    }
    for (int j = node.first + node.count - 1; j >= node.first; j--) {
#pragma GCC unroll 2
        for (int g = 0; g < groups; g++) {
            const uk_lanes force = forces[g * stride + j] +=
                uk_wide6_weigh(&factors->matrix.left[j], &wrench[g]);
            uk_wide6_extend(&wrench[g], -force, &factors->pivots[j].column);
        }
    }
    if (node.parent < 0) {
        return;
    }
#pragma GCC unroll 2
    for (int g = 0; g < groups; g++) {
        uk_wide6 *above = (uk_wide6 *)(wrenches + g * stride) + node.parent;
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            above->v[r] += wrench[g].v[r];
        }
    }
}

static inline void substitute_wide(const uk_tree_factors *factors, uk_tree_node node, int i,
                                   const int groups, size_t stride, uk_lanes *twists,
                                   uk_lanes *forces) {
    uk_wide6 twist[2];
#pragma GCC unroll 2
    for (int g = 0; g < groups; g++) {
        twist[g] = node.parent >= 0 ? uk_wide6_load((uk_wide6 *)(twists + g * stride) + node.parent)
                                    : (uk_wide6){0};
    }
    for (int j = node.first; j < node.first + node.count; j++) {
        const uk_tree_pivot *pivot = &factors->pivots[j];
#pragma GCC unroll 2
        for (int g = 0; g < groups; g++) {
            uk_lanes *x = &forces[g * stride + j];
            const uk_lanes solved = *x =
                pivot->inverse * *x - uk_wide6_weigh(&pivot->row, &twist[g]);
            uk_wide6_extend(&twist[g], solved, &factors->matrix.right[j]);
        }
    }
#pragma GCC unroll 2
    for (int g = 0; g < groups; g++) {
        uk_wide6 *own = (uk_wide6 *)(twists + g * stride) + i;
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            own->v[r] = twist[g].v[r];
        }
    }
}

UK_KERNEL void uk_tree_solve_wide(const uk_tree *tree, const uk_tree_factors *factors,
                                  const bool *is_loaded, uk_wide6 *wrenches, uk_lanes *forces) {
    const uk_tree_factors own = *factors;
    const uk_tree forest = *tree;
    for (int i = forest.node_count - 1; i >= 0; i--) {
        if (is_loaded[i]) {
            reduce_wide(&own, forest.nodes[i], i, 1, 0, wrenches->v, forces);
        }
    }
    for (int i = 0; i < forest.node_count; i++) {
        substitute_wide(&own, forest.nodes[i], i, 1, 0, wrenches->v, forces);
    }
}

UK_KERNEL void uk_tree_solve_twins(const uk_tree *tree, const uk_tree_factors *factors,
                                   size_t stride, uk_lanes *wrenches, uk_lanes *forces) {
    const uk_tree_factors own = *factors;
    const uk_tree forest = *tree;
    for (int i = forest.node_count - 1; i >= 0; i--) {
        reduce_wide(&own, forest.nodes[i], i, 2, stride, wrenches, forces);
    }
    for (int i = 0; i < forest.node_count; i++) {
        substitute_wide(&own, forest.nodes[i], i, 2, stride, wrenches, forces);
    }
}

UK_KERNEL void uk_tree_spread(const uk_tree *tree, const uk_vec6 *axes, const double *x,
                              uk_vec6 *restrict twists) {
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        uk_six twist = node.parent >= 0 ? uk_six_load(&twists[node.parent]) : (uk_six){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            twist = uk_six_add_scaled(twist, x[j], uk_six_load(&axes[j]));
        }
        uk_six_store(twist, &twists[i]);
    }
}

UK_KERNEL void uk_tree_gather(const uk_tree *tree, const uk_vec6 *axes, uk_vec6 *wrenches,
                              double *restrict forces) {
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        const uk_six wrench = uk_six_load(&wrenches[i]);
        for (int j = node.first; j < node.first + node.count; j++) {
            forces[j] += uk_six_dot(uk_six_load(&axes[j]), wrench);
        }
        if (node.parent >= 0) {
            uk_six_add_to(&wrenches[node.parent], wrench);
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

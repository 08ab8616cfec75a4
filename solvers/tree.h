/* Linear systems on a forest, solved in linear time by eliminating from the leaves to the roots.
 *
 * Each node owns some coordinates. Along the path from its root, they give it a six-vector
 *   twist_i = sum_j right_j x_j,
 * and the equation of coordinate j gathers the nodes at and below its own:
 *   left_j . sum_i (block_i twist_i - wrench_i) + diagonal_j x_j = force_j.
 * Nothing need be symmetric. */
#ifndef UK_SOLVERS_TREE_H
#define UK_SOLVERS_TREE_H

#include "solvers/lanes.h"
#include "solvers/matrix.h"
#include "solvers/squares.h"
#include "solvers/tape.h"

typedef struct uk_tree_node {
    int parent; /* -1 for a root. Nodes are numbered depth first. */
    int first;  /* Its first coordinate. Coordinates are in the order of their nodes. */
    int count;
} uk_tree_node;

typedef struct uk_tree {
    int node_count;
    int size; /* Coordinates in all. */
    uk_tree_node *nodes;
} uk_tree;

typedef struct uk_tree_matrix {
    uk_mat6 *blocks;  /* nodes */
    uk_vec6 *left;    /* size */
    uk_vec6 *right;   /* size */
    double *diagonal; /* size */
    /* NULL, or blocks that stand in for those above until they are changed. */
    const uk_mat6 *borrowed;
    bool *is_changed; /* nodes */
} uk_tree_matrix;

static inline const uk_mat6 *uk_tree_block(const uk_tree_matrix *matrix, int node) {
    return (matrix->borrowed && !matrix->is_changed[node] ? matrix->borrowed : matrix->blocks) +
           node;
}

/* The caller writes all of it, and so must have asked for uk_tree_block first. */
static inline uk_mat6 *uk_tree_block_to_replace(const uk_tree_matrix *matrix, int node) {
    matrix->is_changed[node] = true;
    return &matrix->blocks[node];
}

static inline uk_mat6 *uk_tree_block_to_change(const uk_tree_matrix *matrix, int node) {
    if (matrix->borrowed && !matrix->is_changed[node]) {
#pragma GCC unroll 9
        for (int k = 0; k < 9; k++) {
            ((uk_lanes *)&matrix->blocks[node])[k] = ((const uk_lanes *)&matrix->borrowed[node])[k];
        }
        matrix->is_changed[node] = true;
    }
    return &matrix->blocks[node];
}

/* With B the block of all that lies below a coordinate: */
typedef struct uk_tree_pivot {
    uk_vec6 column; /* B right / d */
    uk_vec6 row;    /* left' B / d */
    double inverse; /* 1 / d, where d = left' B right + diagonal */
} uk_tree_pivot;

/* A node's block, plus what its later children leave to it. */
typedef struct uk_tree_sum {
    _Alignas(sizeof(uk_lanes)) uk_squares block;
    int node;
} uk_tree_sum;

/* Load `matrix`, then factor it, which only reads it. */
typedef struct uk_tree_factors {
    uk_tree_matrix matrix;
    uk_tree_pivot *pivots; /* size */
    uk_tree_sum *sums;     /* Scratch: a stack, over one empty entry, of at most nodes / 2 forks. */
} uk_tree_factors;

/* Takes all but the axes, which the caller points at its own. */
void uk_tree_factors_layout(uk_tree_factors *factors, const uk_tree *tree, uk_layout *layout);

/* False when a pivot is zero or not finite. */
bool uk_tree_factor(const uk_tree *tree, uk_tree_factors *factors);

/* The same and uk_tree_solve in one pass, which takes little longer than factoring alone. */
bool uk_tree_factor_and_solve(const uk_tree *tree, uk_tree_factors *factors, uk_vec6 *wrenches,
                              double *forces);

/* Turns `wrenches` into the twists, and `forces` into x. */
void uk_tree_solve(const uk_tree *tree, const uk_tree_factors *factors, uk_vec6 *wrenches,
                   double *forces);
void uk_tree_solve_transposed(const uk_tree *tree, const uk_tree_factors *factors,
                              uk_vec6 *wrenches, double *forces);
/* The same for four right sides at once. `is_loaded` is false for nodes with no force
 * on their subtrees, and their wrenches are then not read. */
void uk_tree_solve_four(const uk_tree *tree, const uk_tree_factors *factors, const bool *is_loaded,
                        uk_lanes6 *wrenches, uk_lanes *forces);
/* The same for the columns of a sweep. The twists, then x, are the rows from `first` on. It uses up
 * `wrenches`. */
void uk_tree_solve_rows(const uk_tree *tree, const uk_tree_factors *factors, bool wants_twists,
                        uk_row6 *wrenches, const uk_row *forces, uk_row first,
                        struct uk_sheet sheet);
/* The transposed solve for the columns of `forces`, on a tree of at most 64 nodes. It leaves the
 * last sheet's twists in `room`, as uk_tree_spread_columns would. */
void uk_tree_solve_columns(const uk_tree *tree, const uk_tree_factors *factors, uk_matrix forces,
                           double *room);

static inline size_t uk_tree_solve_columns_room(const uk_tree *tree) {
    return (size_t)tree->node_count * 6 * 2 * UK_PADDING;
}

/* The same on a tape, which the tree must outlast. Twists that are not wanted must not be used. */
void uk_tree_record_solve(const uk_tree *tree, const uk_tree_factors *factors, bool wants_twists,
                          uk_tape *tape, uk_row6 *wrenches, uk_row *forces);

/* twist_i = sum_j axes_j x_j */
void uk_tree_spread(const uk_tree *tree, const uk_vec6 *axes, const double *x, uk_vec6 *twists);
/* For as many of the first columns of x as the sheet takes. Each node has six of its rows. */
void uk_tree_spread_columns(const uk_tree *tree, const uk_vec6 *axes, uk_matrix x,
                            struct uk_sheet twists);
void uk_tree_record_spread(const uk_tree *tree, const uk_vec6 *axes, uk_tape *tape, const uk_row *x,
                           uk_row6 *twists);

/* Adds to each wrench those below it, then axes_j . wrench to each force. */
void uk_tree_gather(const uk_tree *tree, const uk_vec6 *axes, uk_vec6 *wrenches, double *forces);
void uk_tree_record_gather(const uk_tree *tree, const uk_vec6 *axes, uk_tape *tape,
                           uk_row6 *wrenches, uk_row *forces);

/* Of a factored symmetric system: each node's twist per wrench on itself, and the inverse's
 * diagonal. */
void uk_tree_invert(const uk_tree *tree, const uk_tree_factors *factors, uk_mat6 *mobilities,
                    double *diagonal);

#endif

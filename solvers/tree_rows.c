/* The calls of tree.h on a tape. */
#include <string.h>

#include "solvers/tree.h"

/* A stage's data begin with the tree's address. Its rows are the twists, then x. */
typedef struct solve_data {
    const uk_tree *tree;
    uk_tree_factors factors;
    uk_row *inputs; /* The wrenches, the forces, and room for a copy of the wrenches. */
    size_t wrench_rows;
    size_t rows;
    size_t bytes;
} solve_data;

/* `data` may be NULL, to measure it. */
static solve_data lay_out(const uk_tree *tree, void *data) {
    const size_t size = (size_t)tree->size;
    solve_data d = {.tree = tree, .wrench_rows = 6 * (size_t)tree->node_count};
    d.rows = d.wrench_rows + size;
    d.bytes = sizeof(double) + size * (sizeof(uk_tree_pivot) + 2 * sizeof(uk_vec6)) +
              (d.rows + d.wrench_rows) * sizeof(uk_row);
    if (data) {
        d.factors.pivots = (uk_tree_pivot *)((double *)data + 1);
        d.factors.matrix.left = (uk_vec6 *)(d.factors.pivots + size);
        d.factors.matrix.right = d.factors.matrix.left + size;
        d.inputs = (uk_row *)(d.factors.matrix.right + size);
    }
    return d;
}

static solve_data open_data(void *data) {
    const uk_tree *tree = NULL;
    memcpy((void *)&tree, data, sizeof(const void *));
    return lay_out(tree, data);
}

static void solve_forward(void *data, uk_row first, struct uk_sheet sheet) {
    const solve_data d = open_data(data);
    uk_row *spare = d.inputs + d.rows;
    memcpy(spare, d.inputs, d.wrench_rows * sizeof *spare);
    uk_tree_solve_rows(d.tree, &d.factors, (uk_row6 *)spare, d.inputs + d.wrench_rows, first,
                       sheet);
}

static void solve_reverse(void *data, uk_row first, double *adjoints) {
    const solve_data d = open_data(data);
    double *own = adjoints + first;
    uk_tree_solve_transposed(d.tree, &d.factors, (uk_vec6 *)own, own + d.wrench_rows);
    for (size_t i = 0; i < d.rows; i++) {
        adjoints[d.inputs[i]] += own[i];
    }
}

void uk_tree_record_solve(const uk_tree *tree, const uk_tree_factors *factors, uk_tape *tape,
                          uk_row6 *wrenches, uk_row *forces) {
    static const uk_tape_kernel kernel = {solve_forward, solve_reverse};
    const size_t size = (size_t)tree->size;
    solve_data d = lay_out(tree, NULL);
    uk_row first = 0;
    void *data = size > 0 ? uk_tape_add_stage(tape, &kernel, d.bytes, (int)d.rows, &first) : NULL;
    if (!data) {
        return;
    }
    d = lay_out(tree, data);
    memcpy(data, (const void *)&tree, sizeof(const void *));
    memcpy(d.factors.pivots, factors->pivots, size * sizeof(uk_tree_pivot));
    memcpy(d.factors.matrix.left, factors->matrix.left, size * sizeof(uk_vec6));
    memcpy(d.factors.matrix.right, factors->matrix.right, size * sizeof(uk_vec6));
    memcpy(d.inputs, wrenches, d.wrench_rows * sizeof(uk_row));
    memcpy(d.inputs + d.wrench_rows, forces, size * sizeof(uk_row));
    for (int i = 0; i < tree->node_count; i++) {
        wrenches[i] = uk_rows_from(first + 6 * i);
    }
    for (int j = 0; j < tree->size; j++) {
        forces[j] = first + (int)d.wrench_rows + j;
    }
}

void uk_tree_record_spread(const uk_tree *tree, const uk_vec6 *axes, uk_tape *tape, const uk_row *x,
                           uk_row6 *twists) {
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        twists[i] = node.parent >= 0 ? twists[node.parent] : (uk_row6){0};
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_tape_add_column(tape, 1, &axes[j], x[j]);
        }
        uk_tape_close6(tape, &twists[i]);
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

/* The calls of tree.h on a tape. */
#include <string.h>

#include "solvers/tree.h"

/* A stage's data are this, the pivots, the left and the right axes, and its inputs: the wrenches,
 * the forces, and room for a copy of the wrenches. Its rows are the twists, then x. */
typedef struct solve_head {
    const uk_tree *tree;
    bool wants_twists;
} solve_head;

typedef struct solve_data {
    uk_tree_factors factors;
    uk_row6 *wrenches;
    uk_row *forces;
    uk_row6 *spare;
} solve_data;

static size_t bytes_of(const uk_tree *tree) {
    return sizeof(solve_head) + 2 * (size_t)tree->node_count * sizeof(uk_row6) +
           (size_t)tree->size * (sizeof(uk_tree_pivot) + 2 * sizeof(uk_vec6) + sizeof(uk_row));
}

static solve_data data_after(solve_head *head) {
    const uk_tree *tree = head->tree;
    solve_data d = {.factors.pivots = (uk_tree_pivot *)(head + 1)};
    d.factors.matrix.left = (uk_vec6 *)(d.factors.pivots + tree->size);
    d.factors.matrix.right = d.factors.matrix.left + tree->size;
    d.wrenches = (uk_row6 *)(d.factors.matrix.right + tree->size);
    d.forces = (uk_row *)(d.wrenches + tree->node_count);
    d.spare = (uk_row6 *)(d.forces + tree->size);
    return d;
}

static void solve_forward(void *data, uk_row first, struct uk_sheet sheet) {
    solve_head *head = data;
    const solve_data d = data_after(head);
    memcpy(d.spare, d.wrenches, (size_t)head->tree->node_count * sizeof *d.spare);
    uk_tree_solve_rows(head->tree, &d.factors, head->wants_twists, d.spare, d.forces, first, sheet);
}

static void solve_reverse(void *data, uk_row first, double *adjoints) {
    solve_head *head = data;
    const uk_tree tree = *head->tree;
    const solve_data d = data_after(head);
    uk_vec6 *wrenches = (uk_vec6 *)(adjoints + first);
    double *forces = (double *)(wrenches + tree.node_count);
    uk_tree_solve_transposed(&tree, &d.factors, wrenches, forces);
    for (int i = 0; i < tree.node_count; i++) {
        uk_adjoints_add6(adjoints, &d.wrenches[i], &wrenches[i]);
    }
    for (int j = 0; j < tree.size; j++) {
        adjoints[d.forces[j]] += forces[j];
    }
}

void uk_tree_record_solve(const uk_tree *tree, const uk_tree_factors *factors, bool wants_twists,
                          uk_tape *tape, uk_row6 *wrenches, uk_row *forces) {
    static const uk_tape_kernel kernel = {solve_forward, solve_reverse};
    const int count = tree->node_count;
    const int size = tree->size;
    uk_row first = 0;
    solve_head *head =
        size > 0 ? uk_tape_add_stage(tape, &kernel, bytes_of(tree), 6 * count + size, &first)
                 : NULL;
    if (!head) {
        return;
    }
    *head = (solve_head){tree, wants_twists};
    const solve_data d = data_after(head);
    memcpy(d.factors.pivots, factors->pivots, (size_t)size * sizeof(uk_tree_pivot));
    memcpy(d.factors.matrix.left, factors->matrix.left, (size_t)size * sizeof(uk_vec6));
    memcpy(d.factors.matrix.right, factors->matrix.right, (size_t)size * sizeof(uk_vec6));
    for (int i = 0; i < count; i++) {
        d.wrenches[i] = wrenches[i];
        wrenches[i] = uk_rows_from(first + 6 * i);
    }
    for (int j = 0; j < size; j++) {
        d.forces[j] = forces[j];
        forces[j] = first + 6 * count + j;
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
        if (!uk_rows_any6(&wrenches[i])) {
            continue;
        }
        for (int j = node.first; j < node.first + node.count; j++) {
            uk_tape_add(tape, 1, forces[j]);
            uk_tape_add6(tape, 1, &axes[j], &wrenches[i]);
            forces[j] = uk_tape_close(tape);
        }
        if (node.parent >= 0 && uk_rows_any6(&wrenches[node.parent])) {
            uk_tape_accumulate6(tape, &wrenches[node.parent], 1, &wrenches[i]);
        } else if (node.parent >= 0) {
            wrenches[node.parent] = wrenches[i];
        }
    }
}

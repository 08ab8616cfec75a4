/* A tree's solve in a forward sweep of a tape; tree_rows.c has the rest of that stage. */
#include "solvers/sheet.h"
#include "solvers/tree.h"

/* As in tree_passes.h, a first child hands its wrench up in registers. The others add theirs to the
 * parent's input, and `wrenches` then names the rows of that sum. */
static inline void reduce(uk_sheet s, uk_tree tree, const uk_tree_factors *factors,
                          uk_row6 *wrenches, const uk_row *forces, uk_row first) {
    const uk_tree_pivot *const pivots = factors->pivots;
    const uk_vec6 *const left = factors->matrix.left;
    const uk_row first_x = first + 6 * tree.node_count;
    uk_sheet_six wrench = {0};
    for (int i = tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree.nodes[i];
        uk_sheet_add6(s, wrenches[i], &wrench);
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            const uk_sheet_row force =
                uk_sheet_weigh(uk_sheet_load(s, forces[j]), 1, &left[j], &wrench);
            uk_sheet_store(s, first_x + j, uk_sheet_scale(pivots[j].inverse, force));
            uk_sheet_extend(&wrench, -1, &pivots[j].column, force);
        }
        if (node.parent >= 0 && node.parent != i - 1) {
            uk_sheet_add6(s, wrenches[node.parent], &wrench);
            uk_sheet_store6(s, first + 6 * node.parent, &wrench);
            wrenches[node.parent] = uk_rows_from(first + 6 * node.parent);
        }
        if (node.parent < 0 || node.parent != i - 1) {
            wrench = (uk_sheet_six){0};
        }
    }
}

/* `sums` are the wrenches as `reduce` left them, which tell where a later child needs a twist. */
static inline void substitute(uk_sheet s, uk_tree tree, const uk_tree_factors *factors,
                              bool wants_twists, const uk_row6 *sums, uk_row first) {
    const uk_tree_pivot *const pivots = factors->pivots;
    const uk_vec6 *const right = factors->matrix.right;
    const uk_row first_x = first + 6 * tree.node_count;
    uk_sheet_six twist = {0};
    for (int i = 0; i < tree.node_count; i++) {
        const uk_tree_node node = tree.nodes[i];
        if (node.parent < 0 || node.parent != i - 1) {
            const uk_row6 above =
                node.parent < 0 ? (uk_row6){0} : uk_rows_from(first + 6 * node.parent);
            uk_sheet_load6(s, &above, &twist);
        }
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_sheet_row x =
                uk_sheet_weigh(uk_sheet_load(s, first_x + j), -1, &pivots[j].row, &twist);
            uk_sheet_store(s, first_x + j, x);
            uk_sheet_extend(&twist, 1, &right[j], x);
        }
        if (wants_twists || sums[i].v[0] == first + 6 * i) {
            uk_sheet_store6(s, first + 6 * i, &twist);
        }
    }
}

UK_WIDE_KERNEL(void, uk_tree_solve_rows)(const uk_tree *tree, const uk_tree_factors *factors,
                                         bool wants_twists, uk_row6 *wrenches, const uk_row *forces,
                                         uk_row first, uk_sheet sheet) {
    UK_WITH_CONSTANT_HALVES(reduce, sheet, *tree, factors, wrenches, forces, first);
    UK_WITH_CONSTANT_HALVES(substitute, sheet, *tree, factors, wants_twists, wrenches, first);
}

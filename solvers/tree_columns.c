/* The calls of tree.h on the columns of a matrix. */
#include <stdint.h>

#include "solvers/sheet.h"
#include "solvers/tree.h"

typedef struct panel {
    uk_tree tree;
    const uk_tree_factors *factors;
    uk_matrix forces; /* From its first column on. */
    int loaded_rows;  /* The others are zero. */
} panel;

static inline uk_sheet row_of(const panel *p, uk_sheet s, int j) {
    return (uk_sheet){uk_matrix_row(p->forces, j), s.halves};
}

static inline int count_loaded_rows(uk_sheet s, const panel *p) {
    int count = p->tree.size;
    for (; count > 0; count--) {
        const uk_wide *row = row_of(p, s, count - 1).values;
        if (uk_wide_any(uk_wide_merge_bits((uk_wide_mask)row[0], row[s.halves - 1]))) {
            break;
        }
    }
    return count;
}

/* A first child hands over in registers, and the others through their parent's rows of `s`. */
static inline void reduce(uk_sheet s, const panel *p) {
    const uk_tree_pivot *const pivots = p->factors->pivots;
    const uk_vec6 *const axes = p->factors->matrix.right;
    uint64_t waiting = 0; /* A bit for each node. */
    uk_sheet_six wrench = {0};
    for (int i = p->tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = p->tree.nodes[i];
        if (node.first >= p->loaded_rows) {
            continue;
        }
        if (waiting >> (unsigned)i & 1U) {
            uk_sheet_add_head(uk_sheet_of_node(s, i), &wrench);
        }
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            const uk_sheet_row force =
                uk_sheet_weigh(uk_sheet_load(row_of(p, s, j), 0), 1, &axes[j], &wrench);
            uk_sheet_store(row_of(p, s, j), 0, uk_sheet_scale(pivots[j].inverse, force));
            uk_sheet_extend(&wrench, -1, &pivots[j].row, force);
        }
        if (node.parent != i - 1) {
            uk_sheet_hand_up(s, node.parent, &waiting, &wrench);
        }
    }
}

/* Turns the twist of the node before into that of the parent. */
static inline void hand_down(uk_sheet s, uk_tree_node node, int i, uk_sheet_six *twist) {
    if (node.parent < 0) {
        *twist = (uk_sheet_six){0};
    } else if (node.parent != i - 1) {
        uk_sheet_load_head(uk_sheet_of_node(s, node.parent), twist);
    }
}

static inline void substitute(uk_sheet s, const panel *p) {
    const uk_tree_pivot *const pivots = p->factors->pivots;
    const uk_vec6 *const axes = p->factors->matrix.left;
    uk_sheet_six twist = {0};
    for (int i = 0; i < p->tree.node_count; i++) {
        const uk_tree_node node = p->tree.nodes[i];
        hand_down(s, node, i, &twist);
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_sheet_row x =
                uk_sheet_weigh(uk_sheet_load(row_of(p, s, j), 0), -1, &pivots[j].column, &twist);
            uk_sheet_store(row_of(p, s, j), 0, x);
            uk_sheet_extend(&twist, 1, &axes[j], x);
        }
        uk_sheet_store6(s, 6 * i, &twist);
    }
}

UK_WIDE_KERNEL(void, uk_tree_solve_columns)(const uk_tree *tree, const uk_tree_factors *factors,
                                            uk_matrix forces, double *room) {
    panel p = {*tree, factors, forces, 0};
    for (int first = 0; first < forces.columns; first += UK_SHEET_STRIDE) {
        const uk_sheet s = uk_sheet_of(room, forces.columns - first);
        p.forces.entries = forces.entries + first;
        p.loaded_rows = count_loaded_rows(s, &p);
        UK_WITH_CONSTANT_HALVES(reduce, s, &p);
        UK_WITH_CONSTANT_HALVES(substitute, s, &p);
    }
}

static inline void spread(uk_sheet s, uk_tree tree, const uk_vec6 *axes, uk_matrix x) {
    uk_sheet_six twist = {0};
    for (int i = 0; i < tree.node_count; i++) {
        const uk_tree_node node = tree.nodes[i];
        hand_down(s, node, i, &twist);
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_sheet own = {uk_matrix_row(x, j), s.halves};
            uk_sheet_extend(&twist, 1, &axes[j], uk_sheet_load(own, 0));
        }
        uk_sheet_store6(s, 6 * i, &twist);
    }
}

UK_WIDE_KERNEL(void, uk_tree_spread_columns)(const uk_tree *tree, const uk_vec6 *axes, uk_matrix x,
                                             uk_sheet twists) {
    UK_WITH_CONSTANT_HALVES(spread, twists, *tree, axes, x);
}

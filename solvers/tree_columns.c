/* A tree's solve for the columns of a matrix of forces. */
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
    const uk_vec6 *const left = p->factors->matrix.left;
    uint64_t waiting = 0; /* A bit for each node. */
    uk_sheet_six wrench = {0};
    for (int i = p->tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = p->tree.nodes[i];
        if (node.first >= p->loaded_rows) {
            continue;
        }
        if (waiting >> (unsigned)i & 1U) {
            uk_sheet_add6(s, uk_rows_from(6 * i), &wrench);
        }
        for (int j = node.first + node.count - 1; j >= node.first; j--) {
            const uk_sheet_row force =
                uk_sheet_weigh(uk_sheet_load(row_of(p, s, j), 0), 1, &left[j], &wrench);
            uk_sheet_store(row_of(p, s, j), 0, uk_sheet_scale(pivots[j].inverse, force));
            uk_sheet_extend(&wrench, -1, &pivots[j].column, force);
        }
        if (node.parent >= 0 && node.parent != i - 1) {
            if (waiting >> (unsigned)node.parent & 1U) {
                uk_sheet_add6(s, uk_rows_from(6 * node.parent), &wrench);
            }
            uk_sheet_store6(s, 6 * node.parent, &wrench);
            waiting |= 1ULL << (unsigned)node.parent;
        }
        if (node.parent < 0 || node.parent != i - 1) {
            wrench = (uk_sheet_six){0};
        }
    }
}

static inline void substitute(uk_sheet s, const panel *p, uint64_t forks) {
    const uk_tree_pivot *const pivots = p->factors->pivots;
    const uk_vec6 *const right = p->factors->matrix.right;
    uk_sheet_six twist = {0};
    for (int i = 0; i < p->tree.node_count; i++) {
        const uk_tree_node node = p->tree.nodes[i];
        if (node.parent < 0) {
            twist = (uk_sheet_six){0};
        } else if (node.parent != i - 1) {
            const uk_row6 above = uk_rows_from(6 * node.parent);
            uk_sheet_load6(s, &above, &twist);
        }
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_sheet_row x =
                uk_sheet_weigh(uk_sheet_load(row_of(p, s, j), 0), -1, &pivots[j].row, &twist);
            uk_sheet_store(row_of(p, s, j), 0, x);
            uk_sheet_extend(&twist, 1, &right[j], x);
        }
        if (forks >> (unsigned)i & 1U) {
            uk_sheet_store6(s, 6 * i, &twist);
        }
    }
}

UK_WIDE_KERNEL(void, uk_tree_solve_columns)(const uk_tree *tree, const uk_tree_factors *factors,
                                            uk_matrix forces, double *room) {
    uint64_t forks = 0;
    for (int i = 0; i < tree->node_count; i++) {
        const int parent = tree->nodes[i].parent;
        forks |= parent >= 0 && parent != i - 1 ? 1ULL << (unsigned)parent : 0;
    }
    panel p = {*tree, factors, forces, 0};
    for (int first = 0; first < forces.columns; first += 2 * UK_WIDTH) {
        const uk_sheet s = {room, forces.columns - first > UK_WIDTH ? 2 : 1};
        p.forces.entries = forces.entries + first;
        p.loaded_rows = count_loaded_rows(s, &p);
        UK_WITH_CONSTANT_HALVES(reduce, s, &p);
        UK_WITH_CONSTANT_HALVES(substitute, s, &p, forks);
    }
}

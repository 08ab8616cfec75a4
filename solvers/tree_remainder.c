#include "solvers/tree_remainder.h"

#include "solvers/sheet.h"

typedef struct node_data {
    uk_mat6 block;
    uk_row6 twist;
    uk_row6 wrench;
} node_data;

typedef struct coordinate_data {
    double diagonal;
    uk_row x;
    uk_row force;
} coordinate_data;

/* The stage's data are this, the nodes' and the coordinates'. Its rows are in that order too. */
typedef struct head {
    int node_count;
    int size;
} head;

static node_data *nodes_of(head *h) {
    return (node_data *)(h + 1);
}

static coordinate_data *coordinates_of(head *h) {
    return (coordinate_data *)(nodes_of(h) + h->node_count);
}

static void sweep(uk_sheet s, head *h, uk_row row) {
    for (const node_data *n = nodes_of(h); n < nodes_of(h) + h->node_count; n++) {
        uk_sheet_six twist;
        uk_sheet_load6(s, &n->twist, &twist);
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            const uk_sheet_row wrench = uk_sheet_load(s, n->wrench.v[r]);
            uk_sheet_store(s, row++, uk_sheet_weigh(wrench, -1, &n->block.row[r], &twist));
        }
    }
    for (const coordinate_data *c = coordinates_of(h); c < coordinates_of(h) + h->size; c++) {
        uk_sheet_store(
            s, row++,
            uk_sheet_add(uk_sheet_load(s, c->force), -c->diagonal, uk_sheet_load(s, c->x)));
    }
}

__attribute__((flatten)) static void forward(void *data, uk_row first, uk_sheet sheet) {
    UK_WITH_CONSTANT_HALVES(sweep, sheet, data, first);
}

static void reverse(void *data, uk_row first, double *adjoints) {
    head *h = data;
    const double *own = adjoints + first;
    for (const node_data *n = nodes_of(h); n < nodes_of(h) + h->node_count; n++, own += 6) {
        const uk_vec6 wrench = {{own[0], own[1], own[2], own[3], own[4], own[5]}};
        uk_vec6 twist;
        uk_six_store(uk_six_scale(-1, uk_six_combine(&wrench, &n->block)), &twist);
        uk_adjoints_add6(adjoints, &n->wrench, &wrench);
        uk_adjoints_add6(adjoints, &n->twist, &twist);
    }
    for (const coordinate_data *c = coordinates_of(h); c < coordinates_of(h) + h->size; c++) {
        const double force = *own++;
        adjoints[c->force] += force;
        adjoints[c->x] -= c->diagonal * force;
    }
}

UK_WIDE_KERNEL(void, uk_tree_record_remainder)(const uk_tree *tree, const uk_tree_matrix *matrix,
                                               uk_tape *tape, const uk_row6 *twists,
                                               const uk_row *x, uk_row6 *wrenches, uk_row *forces) {
    static const uk_tape_kernel kernel = {forward, reverse};
    const head sizes = {tree->node_count, tree->size};
    const size_t bytes = sizeof(head) + (size_t)sizes.node_count * sizeof(node_data) +
                         (size_t)sizes.size * sizeof(coordinate_data);
    uk_row row = 0;
    head *h = uk_tape_add_stage(tape, &kernel, bytes, 6 * sizes.node_count + sizes.size, &row);
    if (!h) {
        return;
    }
    *h = sizes;
    node_data *nodes = nodes_of(h);
    coordinate_data *coordinates = coordinates_of(h);
    for (int i = 0; i < sizes.node_count; i++, row += 6) {
#pragma GCC unroll 9
        for (int k = 0; k < 9; k++) {
            ((uk_lanes *)&nodes[i].block)[k] = ((const uk_lanes *)&matrix->blocks[i])[k];
        }
        nodes[i].twist = twists[i];
        nodes[i].wrench = wrenches[i];
        wrenches[i] = uk_rows_from(row);
    }
    for (int j = 0; j < sizes.size; j++) {
        coordinates[j] = (coordinate_data){matrix->diagonal[j], x[j], forces[j]};
        forces[j] = row++;
    }
}

/* Sweeps the step of dense_jacobian.h, a sheet's width of outputs at a time.
 *
 * A sweep leaves their slopes in the rows of the tape's inputs, which come first. That head of a
 * sheet is a *panel*, and the next sheet starts right after it. */
#include <string.h>

#include "solvers/sheet.h"
#include "src/gradients/dense_jacobian.h"

typedef struct sweeper {
    const uk_dense_jacobian *jacobian;
    const uk_tape *tape;
    const uk_tree *tree;
    int panel_rows;
    double *wrenches; /* Six rows for each link, */
    double *forks;    /* likewise, */
    double *panels;   /* and the positions' panels, before the sheet of any other outputs. */
} sweeper;

static inline double *row_at(void *sheet, ptrdiff_t row) {
    return (double *)sheet + row * UK_SHEET_STRIDE;
}

/* Of the outputs from `first` on. */
static inline double *panel_of(const sweeper *w, int first) {
    return row_at(w->panels, (ptrdiff_t)(first / UK_SHEET_STRIDE) * w->panel_rows);
}

static inline void clear(uk_sheet s, uk_row first, uk_row end) {
    memset(row_at(s.values, first), 0, (size_t)(end - first) * UK_SHEET_STRIDE * sizeof(double));
}

static inline void seed(uk_sheet s, const sweeper *w, const uk_held_solve *solve, uk_matrix forces,
                        int first) {
    for (int j = 0; j < forces.rows; j++) {
        const uk_sheet slopes = {uk_matrix_row(forces, j), s.halves};
        if (solve->forces[j]) {
            uk_sheet_accumulate(s, solve->forces[j], 1, uk_sheet_load(slopes, 0));
        }
    }
    for (int r = 0; r < solve->inverse.rank; r++) {
        const uk_kept_row *kept = &solve->inverse.kept[r];
        const uk_sheet slopes = {kept->slopes + first, s.halves};
        uk_sheet_accumulate(s, solve->offsets[r], kept->scale, uk_sheet_load(slopes, 0));
    }
    for (int i = 0; i < w->tree->node_count; i++) {
        if (uk_rows_any6(&solve->wrenches[i])) {
            uk_sheet_six slopes;
            uk_sheet_load_head(uk_sheet_of_node((uk_sheet){w->wrenches, s.halves}, i), &slopes);
            uk_sheet_accumulate6(s, solve->wrenches[i], &slopes);
        }
    }
}

static void sweep_solve(uk_sheet s, const sweeper *w, const uk_held_solve *solve, int first) {
    const uk_held_solve *position = &w->jacobian->position;
    uk_matrix forces = solve->inverse.slopes;
    forces.entries += first;
    clear(s, 0, w->panel_rows);
    clear(s, solve->first.row, solve->end.row);
    uk_tree_spread_columns(w->tree, solve->axes, forces, (uk_sheet){w->wrenches, s.halves});
    UK_WITH_CONSTANT_HALVES(seed, s, w, solve, forces, first);
    uk_tape_sweep_back(w->tape, solve->first, solve->end, s);
    const uk_pose_adjoints given = {forces, w->wrenches, w->forks,
                                    solve->first.row == position->first.row};
    uk_pose_sweep_back(&solve->pose, &position->pose, given, s);
}

/* Adds what the velocities owe to the inputs through the next position. */
static void chain(uk_sheet s, const sweeper *w) {
    uk_outer_product products[UK_INVERSE_MOST_SIZE];
    for (int j = 0; j < w->tree->size; j++) {
        products[j] =
            (uk_outer_product){row_at(panel_of(w, j), uk_tape_input(0)) + j % UK_SHEET_STRIDE,
                               row_at(s.values, w->jacobian->next_position + j)};
    }
    const uk_matrix inputs = {row_at(s.values, uk_tape_input(0)), w->tape->input_count,
                              s.halves * UK_WIDTH, UK_SHEET_STRIDE};
    uk_matrix_add_products(inputs, products, w->tree->size, UK_SHEET_STRIDE);
}

static void sweep_activations(uk_sheet s, const sweeper *w, const uk_row *rows, int count) {
    const uk_held_solve *position = &w->jacobian->position;
    clear(s, 0, position->end.row);
    for (int lane = 0; lane < count; lane++) {
        row_at(s.values, rows[lane])[lane] = 1;
    }
    uk_tape_sweep_back(w->tape, position->first, position->end, s);
}

/* Copies two lanes of a sheet's rows into a row each. The two may be one, and get the first. */
static inline void transpose_pair(const double *from, int count, double *one, double *other) {
    const uk_spacing q = uk_spacing_padded(false, UK_SHEET_STRIDE * sizeof *from);
    int column = 0;
    uk_wide a;
    uk_wide b;
    for (; column + UK_WIDTH < count; column += UK_WIDTH) {
        uk_wide_gather2(from + (ptrdiff_t)column * UK_SHEET_STRIDE, q, &a, &b);
        *(uk_wide *)(other + column) = b;
        *(uk_wide *)(one + column) = a;
    }
    uk_wide_gather2(from + (ptrdiff_t)column * UK_SHEET_STRIDE, q, &a, &b);
    uk_wide_store_some(b, count - column, other + column);
    uk_wide_store_some(a, count - column, one + column);
}

/* `outputs` says which row of the Jacobians each of the panel's `count` lanes is. */
static void store(double *panel, const int *outputs, int count, const uk_columns groups[3]) {
    const double *from = row_at(panel, uk_tape_input(0));
    for (int g = 0; g < 3; from += (ptrdiff_t)groups[g++].count * UK_SHEET_STRIDE) {
        const uk_columns group = groups[g];
        for (int lane = 0; lane < count && group.values && group.count > 0; lane += 2) {
            transpose_pair(
                from + lane, group.count, group.values + (ptrdiff_t)outputs[lane] * group.count,
                group.values + (ptrdiff_t)outputs[lane + (lane + 1 < count)] * group.count);
        }
    }
}

static int lanes_from(int first, int total) {
    return total - first < UK_SHEET_STRIDE ? total - first : UK_SHEET_STRIDE;
}

UK_WIDE_KERNEL(bool, uk_dense_jacobian_sweep)(const uk_dense_jacobian *jacobian,
                                              const uk_model *model, uk_step_gradient matrices) {
    uk_partials *partials = jacobian->partials;
    const int nv = model->nv;
    const ptrdiff_t link_rows = (ptrdiff_t)6 * model->tree.node_count;
    const int panel_count = (nv + UK_SHEET_STRIDE - 1) / UK_SHEET_STRIDE;
    sweeper w = {jacobian, &partials->tape, &model->tree,
                 .panel_rows = uk_tape_input(uk_matrix_padded_rows(partials->tape.input_count))};
    const size_t rows = (size_t)(2 * link_rows) + (size_t)panel_count * (size_t)w.panel_rows +
                        partials->tape.row_count + UK_PADDING;
    w.wrenches = uk_tape_work(&partials->tape, rows * UK_SHEET_STRIDE);
    if (!w.wrenches) {
        return false;
    }
    w.forks = row_at(w.wrenches, link_rows);
    w.panels = row_at(w.forks, link_rows);
    double *const last = panel_of(&w, panel_count * UK_SHEET_STRIDE);
    const uk_columns groups[] = {{uk_model_ndx(model), matrices.state},
                                 {uk_model_nu(model), matrices.ctrl},
                                 {partials->params.count, matrices.params}};
    int outputs[UK_SHEET_STRIDE];
    for (int part = 0; part < 2; part++) {
        for (int first = 0; first < nv; first += UK_SHEET_STRIDE) {
            const uk_sheet s = uk_sheet_of(part == 0 ? panel_of(&w, first) : last, nv - first);
            sweep_solve(s, &w, part == 0 ? &jacobian->position : &jacobian->velocity, first);
            if (part == 1) {
                chain(s, &w);
            }
            for (int lane = 0; lane < lanes_from(first, nv); lane++) {
                outputs[lane] = part * nv + model->dofs[first + lane].qvel;
            }
            store(s.values, outputs, lanes_from(first, nv), groups);
        }
    }
    for (int first = 0; first < model->na; first += UK_SHEET_STRIDE) {
        const int count = lanes_from(first, model->na);
        sweep_activations(uk_sheet_of(last, count), &w, partials->activations + first, count);
        for (int lane = 0; lane < count; lane++) {
            outputs[lane] = 2 * nv + first + lane;
        }
        store(last, outputs, count, groups);
    }
    return true;
}

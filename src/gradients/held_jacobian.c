/* The Jacobian of a held step. Each solve is swept backward for all of its nv outputs, a sheet's
 * width at a time, and one product of matrices chains the two. That takes nv lanes through each
 * half of the step, where a forward sweep takes a lane for every input through both.
 *
 * A sweep leaves their slopes in the rows of the tape's inputs, which come first. That head of a
 * sheet is a *panel*, and the next sheet starts right after it. */
#include <string.h>

#include "solvers/sheet.h"
#include "src/dynamics/projection.h"
#include "src/gradients/held_step.h"

typedef struct sweeper {
    const uk_held_step *held;
    const uk_tape *tape;
    const uk_tree *tree;
    int panel_rows;
    double *wrenches;   /* Six rows for each link, */
    double *forks;      /* likewise, */
    double *panels;     /* the positions' panels, */
    double *last_sheet; /* and the sheet of any other outputs. */
    uk_columns groups[UK_INPUT_GROUPS];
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
        uk_sheet_accumulate(s, solve->offsets[r], -1, uk_sheet_load(slopes, 0));
    }
    for (int i = 0; i < w->tree->node_count; i++) {
        if (uk_rows_any6(&solve->wrenches[i])) {
            uk_sheet_six slopes;
            uk_sheet_load_head(uk_sheet_of_node((uk_sheet){w->wrenches, s.halves}, i), &slopes);
            uk_sheet_accumulate6(s, solve->wrenches[i], &slopes);
        }
    }
}

static void sweep_solve(uk_sheet s, const sweeper *w, const uk_held_solve *solve,
                        uk_tape_mark back_to, int first) {
    const uk_held_solve *position = &w->held->position;
    uk_matrix forces = solve->inverse.slopes;
    forces.entries += first;
    forces.columns = s.halves * UK_WIDTH;
    if (solve->inverse.rank == 0) {
        uk_tree_solve_columns(w->tree, solve->factors, forces, w->wrenches);
    } else {
        uk_tree_spread_columns(w->tree, solve->factors->matrix.left, forces,
                               (uk_sheet){w->wrenches, s.halves});
    }
    clear(s, 0, w->panel_rows);
    clear(s, back_to.row, solve->end.row);
    UK_WITH_CONSTANT_HALVES(seed, s, w, solve, forces, first);
    uk_tape_sweep_back(w->tape, back_to, solve->end, s);
    const uk_pose_adjoints given = {forces, w->wrenches, w->forks,
                                    back_to.row == position->first.row};
    uk_pose_sweep_back(&solve->pose, &position->pose, given, s);
}

/* Adds what the velocities owe to the inputs through the next position. */
static void chain(uk_sheet s, const sweeper *w) {
    uk_outer_product products[UK_INVERSE_MOST_SIZE];
    for (int j = 0; j < w->tree->size; j++) {
        products[j] =
            (uk_outer_product){row_at(panel_of(w, j), uk_tape_input(0)) + j % UK_SHEET_STRIDE,
                               row_at(s.values, w->held->next_position + j)};
    }
    const uk_matrix inputs = {row_at(s.values, uk_tape_input(0)), w->tape->input_count,
                              s.halves * UK_WIDTH, UK_SHEET_STRIDE};
    uk_matrix_add_products(inputs, products, w->tree->size, UK_SHEET_STRIDE);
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
static void store(double *panel, const int *outputs, int count, const uk_columns *groups) {
    const double *from = row_at(panel, uk_tape_input(0));
    for (int g = 0; g < UK_INPUT_GROUPS; from += (ptrdiff_t)groups[g++].count * UK_SHEET_STRIDE) {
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

/* Those of the coordinates from `first` on, which are the Jacobians' rows from `base` on. */
static void store_coordinates(uk_sheet s, const sweeper *w, int first, int base) {
    const int count = lanes_from(first, w->tree->size);
    int outputs[UK_SHEET_STRIDE];
    for (int lane = 0; lane < count; lane++) {
        outputs[lane] = base + w->held->stepper->model->dofs[first + lane].qvel;
    }
    store(s.values, outputs, count, w->groups);
}

static void sweep_positions(const sweeper *w) {
    const uk_held_solve *solve = &w->held->position;
    for (int first = 0; first < w->tree->size; first += UK_SHEET_STRIDE) {
        const uk_sheet s = uk_sheet_of(panel_of(w, first), w->tree->size - first);
        sweep_solve(s, w, solve, solve->first, first);
        store_coordinates(s, w, first, 0);
    }
}

static void sweep_velocities(const sweeper *w) {
    const uk_held_step *held = w->held;
    const uk_tape_mark back_to = uk_projection_reads_earlier_rows(held->stepper, held->partials)
                                     ? held->position.first
                                     : held->velocity.first;
    for (int first = 0; first < w->tree->size; first += UK_SHEET_STRIDE) {
        const uk_sheet s = uk_sheet_of(w->last_sheet, w->tree->size - first);
        sweep_solve(s, w, &held->velocity, back_to, first);
        chain(s, w);
        store_coordinates(s, w, first, w->tree->size);
    }
}

/* No solve lies between these and the inputs. */
static void sweep_activations(const sweeper *w, int total) {
    const uk_held_solve *position = &w->held->position;
    for (int first = 0; first < total; first += UK_SHEET_STRIDE) {
        const int count = lanes_from(first, total);
        const uk_sheet s = uk_sheet_of(w->last_sheet, count);
        int outputs[UK_SHEET_STRIDE];
        clear(s, 0, position->end.row);
        for (int lane = 0; lane < count; lane++) {
            row_at(s.values, w->held->partials->activations[first + lane])[lane] = 1;
            outputs[lane] = 2 * w->tree->size + first + lane;
        }
        uk_tape_sweep_back(w->tape, position->first, position->end, s);
        store(s.values, outputs, count, w->groups);
    }
}

/* Without any, each sheet takes the tree's solve, which gives its twists too. */
static void solve_with_kept_rows(uk_held_solve *solve) {
    if (solve->inverse.rank > 0) {
        uk_inverse_solve(&solve->inverse, solve->problem, solve->factors);
    }
}

/* The outputs of the first solve are the next positions, and those of the second its x. */
static bool invert(uk_held_step *held) {
    const uk_model *model = held->stepper->model;
    if (!uk_inverse_begin(&held->position.inverse, &model->tree, model->nv) ||
        !uk_inverse_begin(&held->velocity.inverse, &model->tree, model->nv)) {
        return false;
    }
    const uk_matrix weights = held->position.inverse.slopes;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        double *corner = uk_matrix_row(weights, m->dof) + m->dof;
        if (m->type == UK_JOINT_BALL) {
            const uk_mat3 columns = uk_mat3_transpose(uk_held_ball_slope(held->stepper, m->dof));
            for (int k = 0; k < 3; k++) {
                uk_vec3_store(columns.row[k], corner + k * weights.stride);
            }
        } else {
            *corner = held->stepper->h;
        }
    }
    for (int j = 0; j < model->nv; j++) {
        uk_matrix_row(held->velocity.inverse.slopes, j)[j] = 1;
    }
    solve_with_kept_rows(&held->position);
    solve_with_kept_rows(&held->velocity);
    return true;
}

UK_WIDE_KERNEL(bool, uk_held_step_jacobian)(uk_held_step *held, uk_step_gradient matrices) {
    const uk_model *model = held->stepper->model;
    uk_tape *tape = &held->partials->tape;
    const ptrdiff_t link_rows = (ptrdiff_t)6 * model->tree.node_count;
    const ptrdiff_t panel_count = (model->nv + UK_SHEET_STRIDE - 1) / UK_SHEET_STRIDE;
    const int panel_rows = uk_tape_input(uk_matrix_padded_rows(tape->input_count));
    const size_t rows = (size_t)(2 * link_rows + panel_count * panel_rows) + tape->row_count;
    double *room = uk_tape_work(tape, (rows + UK_PADDING) * UK_SHEET_STRIDE);
    if (!room || !invert(held)) {
        return false;
    }
    sweeper w = {.held = held,
                 .tape = tape,
                 .tree = &model->tree,
                 .panel_rows = panel_rows,
                 .wrenches = room,
                 .forks = row_at(room, link_rows),
                 .panels = row_at(room, 2 * link_rows),
                 .last_sheet = row_at(room, 2 * link_rows + panel_count * panel_rows)};
    uk_record_groups(held->partials, model, matrices, w.groups);
    sweep_positions(&w);
    sweep_velocities(&w);
    sweep_activations(&w, model->na);
    return true;
}

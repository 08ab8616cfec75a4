#include "solvers/low_rank.h"

#include <math.h>
#include <string.h>

void uk_low_rank_layout(uk_low_rank *update, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, update->responses, (size_t)(UK_LOW_RANK_LIMIT / UK_LANES) * tree->size);
    UK_TAKE(layout, update->twists, tree->node_count);
    UK_TAKE(layout, update->is_loaded, tree->node_count);
}

/* A small matrix is soon quicker to factor whole. It loses digits to stiffness, though, which costs
 * exact rows more iterations. */
static int most_rows(const uk_problem *problem) {
    enum { SMALL_SIZE = 48, MOST_WHEN_SMALL = 12 };
    bool is_small = problem->tree->size <= SMALL_SIZE;
    for (int i = 0; i < problem->constraint_count && is_small; i++) {
        is_small = !problem->constraints[i].is_bilateral || problem->constraints[i].compliance > 0;
    }
    return is_small ? MOST_WHEN_SMALL : UK_LOW_RANK_LIMIT;
}

bool uk_low_rank_collect(uk_low_rank *update, const uk_problem *problem) {
    const int most = most_rows(problem);
    update->rank = 0;
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        for (int row = c->first_row; row < c->end_row && c->newton.is_kept; row++) {
            if (update->rank == most) {
                update->rank = 0;
                return false;
            }
            update->constraints[update->rank] = c;
            update->rows[update->rank++] = row;
        }
    }
    return true;
}

/* B R x, for every row. */
static void react(const uk_low_rank *update, const uk_vec6 *twists, const double *x,
                  double *reactions) {
    double change[3] = {0};
    for (int r = 0; r < update->rank; r++) {
        const uk_constraint *c = update->constraints[r];
        if (update->rows[r] == c->first_row) {
            uk_constraint_sense(c, twists, x, change);
        }
        const double *stiffness = c->newton.stiffness[update->rows[r]];
        reactions[r] =
            stiffness[0] * change[0] + stiffness[1] * change[1] + stiffness[2] * change[2];
    }
}

static void swap_rows(uk_low_rank *update, int a, int b) {
    for (int j = 0; j < update->rank; j++) {
        const double entry = update->lu[a][j];
        update->lu[a][j] = update->lu[b][j];
        update->lu[b][j] = entry;
    }
    const int equation = update->order[a];
    update->order[a] = update->order[b];
    update->order[b] = equation;
}

/* LU with partial pivoting; the diagonal is stored inverted. */
static bool factor_dense(uk_low_rank *update) {
    const int n = update->rank;
    for (int k = 0; k < n; k++) {
        int pivot = k;
        for (int i = k + 1; i < n; i++) {
            pivot = fabs(update->lu[i][k]) > fabs(update->lu[pivot][k]) ? i : pivot;
        }
        swap_rows(update, k, pivot);
        update->lu[k][k] = 1 / update->lu[k][k];
        if (!isfinite(update->lu[k][k])) {
            return false;
        }
        for (int i = k + 1; i < n; i++) {
            update->lu[i][k] *= update->lu[k][k];
            for (int j = k + 1; j < n; j++) {
                update->lu[i][j] -= update->lu[i][k] * update->lu[k][j];
            }
        }
    }
    return true;
}

/* Those of the four columns among which this one is. */
static uk_lanes *responses_of(const uk_low_rank *update, const uk_tree *tree, int column) {
    return update->responses + (size_t)(column / UK_LANES) * (size_t)tree->size;
}

static void load_path(uk_low_rank *update, const uk_tree *tree, int node) {
    for (; node >= 0 && !update->is_loaded[node]; node = tree->nodes[node].parent) {
        update->is_loaded[node] = true;
        update->twists[node] = (uk_lanes6){0};
    }
}

static int node_of(const uk_tree *tree, int coordinate) {
    int node = coordinate < tree->node_count ? coordinate : tree->node_count - 1;
    while (tree->nodes[node].first > coordinate) {
        node--;
    }
    return node;
}

/* Marks the ways to the roots from all that a constraint pushes, and clears their wrenches. */
static void load_paths(uk_low_rank *update, const uk_tree *tree, const uk_constraint *c) {
    for (int side = 0; side < 2 && !c->taps; side++) {
        load_path(update, tree, c->nodes[side]);
    }
    for (int i = 0; c->taps && i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        load_path(update, tree, tap->is_coordinate ? node_of(tree, tap->index) : tap->index);
    }
}

/* As uk_constraint_push, for one row. */
static void push_four(const uk_constraint *c, int row, uk_lanes impulse, uk_lanes6 *wrenches,
                      uk_lanes *forces) {
    for (int side = 0; side < 2 && !c->taps; side++) {
        uk_lanes6_extend(&wrenches[c->nodes[side]], impulse, &c->left[side][row]);
    }
    for (int i = 0; c->taps && i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        if (tap->is_coordinate) {
            forces[tap->index] += c->coordinate_left * tap->slopes[UK_LEFT].v[0] * impulse;
        } else {
            uk_lanes6_extend(&wrenches[tap->index], c->coordinate_left * impulse,
                             &tap->slopes[UK_LEFT]);
        }
    }
}

/* As uk_constraint_sense, for one row. */
static uk_lanes sense_four(const uk_constraint *c, int row, const uk_lanes6 *twists,
                           const uk_lanes *x) {
    if (!c->taps) {
        return uk_lanes6_weigh(&c->right[0][row], &twists[c->nodes[0]]) +
               uk_lanes6_weigh(&c->right[1][row], &twists[c->nodes[1]]);
    }
    uk_lanes sum = {0};
    for (int i = 0; i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        if (tap->is_coordinate) {
            sum += tap->slopes[UK_RIGHT].v[0] * x[tap->index];
        } else {
            sum += uk_lanes6_weigh(&tap->slopes[UK_RIGHT], &twists[tap->index]);
        }
    }
    return c->coordinate_right * sum;
}

/* Fills four columns of  B R T^-1 L'. */
static void react_four(uk_low_rank *update, int first, const uk_lanes *x) {
    for (int r = 0; r < update->rank;) {
        const uk_constraint *c = update->constraints[r];
        uk_lanes change[3] = {0};
        for (int row = c->first_row; row < c->end_row; row++) {
            change[row] = sense_four(c, row, update->twists, x);
        }
        for (int row = c->first_row; row < c->end_row; row++, r++) {
            const double *stiffness = c->newton.stiffness[row];
            *(uk_lanes *)&update->lu[r][first] =
                stiffness[0] * change[0] + stiffness[1] * change[1] + stiffness[2] * change[2];
        }
    }
}

UK_KERNEL bool uk_low_rank_factor(uk_low_rank *update, const uk_tree *tree,
                                  const uk_tree_factors *factors) {
    static const uk_lanes units[UK_LANES] = {
        {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    for (int first = 0; first < update->rank; first += UK_LANES) {
        uk_lanes *x = responses_of(update, tree, first);
        memset(x, 0, (size_t)tree->size * sizeof *x);
        memset(update->is_loaded, 0, (size_t)tree->node_count * sizeof(bool));
        for (int k = 0; k < UK_LANES && first + k < update->rank; k++) {
            load_paths(update, tree, update->constraints[first + k]);
            push_four(update->constraints[first + k], update->rows[first + k], units[k],
                      update->twists, x);
        }
        uk_tree_solve_four(tree, factors, update->is_loaded, update->twists, x);
        react_four(update, first, x);
    }
    for (int r = 0; r < update->rank; r++) {
        update->lu[r][r] += 1;
        update->order[r] = r;
    }
    return factor_dense(update);
}

UK_KERNEL void uk_low_rank_solve(const uk_low_rank *update, const uk_tree *tree,
                                 const uk_vec6 *axes, uk_vec6 *twists, double *x) {
    const int n = update->rank;
    double reactions[UK_LOW_RANK_LIMIT];
    double impulses[UK_LOW_RANK_LIMIT] = {0};
    react(update, twists, x, reactions);
    for (int i = 0; i < n; i++) {
        const int r = update->order[i];
        impulses[i] = update->constraints[r]->newton.offset[update->rows[r]] - reactions[r];
        for (int j = 0; j < i; j++) {
            impulses[i] -= update->lu[i][j] * impulses[j];
        }
    }
    for (int solved = 0; solved < n; solved++) {
        const int i = n - 1 - solved;
        for (int j = i + 1; j < n; j++) {
            impulses[i] -= update->lu[i][j] * impulses[j];
        }
        impulses[i] *= update->lu[i][i];
        update->constraints[i]->newton.impulse_step[update->rows[i]] = impulses[i];
    }
    for (int j = 0; j < tree->size; j++) {
        uk_lanes sum = {0};
        for (int i = 0; i < n; i += UK_LANES) {
            sum += *(const uk_lanes *)(impulses + i) * responses_of(update, tree, i)[j];
        }
        x[j] += (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
    uk_tree_spread(tree, axes, x, twists);
}

void uk_low_rank_record_solve(const uk_low_rank *update, const uk_tree *tree, uk_tape *tape,
                              uk_row *impulses, uk_row *x) {
    const int n = update->rank;
    uk_row partial[UK_LOW_RANK_LIMIT];
    for (int i = 0; i < n; i++) {
        uk_tape_add(tape, 1, impulses[update->order[i]]);
        for (int j = 0; j < i; j++) {
            uk_tape_add(tape, -update->lu[i][j], partial[j]);
        }
        partial[i] = uk_tape_close(tape);
    }
    for (int solved = 0; solved < n; solved++) {
        const int i = n - 1 - solved;
        uk_tape_add(tape, update->lu[i][i], partial[i]);
        for (int j = i + 1; j < n; j++) {
            uk_tape_add(tape, -update->lu[i][i] * update->lu[i][j], impulses[j]);
        }
        impulses[i] = uk_tape_close(tape);
    }
    uk_pen pen;
    if (!uk_tape_take_pen(tape, (size_t)tree->size * (size_t)(n + 1), &pen)) {
        return;
    }
    for (int j = 0; j < tree->size; j++) {
        uk_pen_add(&pen, 1, x[j]);
        for (int i = 0; i < n; i++) {
            const double response = responses_of(update, tree, i)[j][i % UK_LANES];
            if (response != 0) {
                uk_pen_add(&pen, response, impulses[i]);
            }
        }
        x[j] = uk_pen_close(&pen);
    }
    uk_tape_return_pen(tape, pen);
}

#include "solvers/inverse.h"

#include <string.h>

_Static_assert(UK_INVERSE_MOST_SIZE + UK_INVERSE_MOST_ROWS <= UK_MATRIX_MOST_COLUMNS,
               "a stage must take the forces and the impulses");

/* A constraint's rows are written four at a time, which can run this far past the last. */
enum { OVERRUN = UK_LANES - 1 };

void uk_inverse_layout(uk_inverse *inverse, const uk_tree *tree, uk_layout *layout) {
    const int columns = tree->size + UK_INVERSE_MOST_ROWS;
    UK_TAKE(layout, inverse->responses, uk_matrix_size(tree->size, columns) + OVERRUN);
    UK_TAKE(layout, inverse->reactions, uk_matrix_size(tree->size, UK_INVERSE_MOST_ROWS + OVERRUN));
    UK_TAKE(layout, inverse->equations, uk_matrix_size(UK_INVERSE_MOST_ROWS, columns));
    UK_TAKE(layout, inverse->room, uk_tree_solve_columns_room(tree));
}

static bool collect(uk_inverse *inverse, const uk_problem *problem) {
    inverse->rank = 0;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        for (int row = c->first_row; row < c->end_row && c->newton.is_kept; row++) {
            if (inverse->rank == UK_INVERSE_MOST_ROWS) {
                return false;
            }
            inverse->constraints[inverse->rank] = i;
            inverse->rows[inverse->rank++] = row;
        }
    }
    return true;
}

/* What each of a constraint's own rows adds to the rows of L and of B R, which are in the lanes. */
typedef struct mixes {
    uk_lanes of[2][3]; /* For each uk_side. */
} mixes;

static mixes mixes_of(const uk_constraint *c, double *scales) {
    double numbers[2][3][UK_LANES] = {0};
    for (int row = c->first_row; row < c->end_row; row++) {
        const int lane = row - c->first_row;
        const double scale = 1 / (1 + fabs(uk_own_stiffness(c, row, row)) / c->mass);
        scales[lane] = scale;
        numbers[UK_LEFT][row][0] = uk_per_gamma(c, row);
        numbers[UK_LEFT][row][lane] = 1;
        for (int other = c->first_row; other < c->end_row; other++) {
            numbers[UK_RIGHT][other][lane] = scale * uk_own_stiffness(c, row, other);
        }
    }
    mixes m;
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        const double *own = numbers[k / 3][k % 3];
        m.of[k / 3][k % 3] = (uk_lanes){own[0], own[1], own[2], own[3]};
    }
    return m;
}

/* Adds  axis . slopes  to the row of each coordinate on the way from a node to its root. */
static void add_path(const uk_tree *tree, const uk_vec6 *axes, int node, const uk_lanes6 *slopes,
                     uk_matrix sums) {
    for (; node >= 0; node = tree->nodes[node].parent) {
        const uk_tree_node own = tree->nodes[node];
        for (int j = own.first; j < own.first + own.count; j++) {
            *(uk_lanes *)uk_matrix_row(sums, j) += uk_lanes6_weigh(&axes[j], slopes);
        }
    }
}

static void add_side(const uk_problem *problem, const uk_constraint *c, uk_side side,
                     const uk_lanes mix[3], uk_matrix sums) {
    const uk_vec6 *axes = side == UK_LEFT ? problem->matrix.left : problem->matrix.right;
    for (int end = c->nodes[0] < 0; end < 2 && !c->taps; end++) {
        uk_lanes6 slopes = {0};
        for (int row = c->first_row; row < c->end_row; row++) {
            uk_lanes6_extend(&slopes, mix[row], &(side == UK_LEFT ? c->left : c->right)[end][row]);
        }
        add_path(problem->tree, axes, c->nodes[end], &slopes, sums);
    }
    for (int i = 0; c->taps && i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        const uk_lanes weights =
            (side == UK_LEFT ? c->coordinate_left : c->coordinate_right) * mix[c->first_row];
        if (tap->is_coordinate) {
            *(uk_lanes *)uk_matrix_row(sums, tap->index) += tap->slopes[side].v[0] * weights;
        } else {
            uk_lanes6 slopes = {0};
            uk_lanes6_extend(&slopes, weights, &tap->slopes[side]);
            add_path(problem->tree, axes, tap->index, &slopes, sums);
        }
    }
}

/* `sides` are L' and (B R)'. */
static void write_sides(uk_inverse *inverse, const uk_problem *problem, const uk_matrix sides[2]) {
    for (int r = 0; r < inverse->rank;) {
        const uk_constraint *c = &problem->constraints[inverse->constraints[r]];
        const mixes m = mixes_of(c, inverse->scales + r);
        for (int side = 0; side < 2; side++) {
            uk_matrix sums = sides[side];
            sums.entries += r;
            add_side(problem, c, side, m.of[side], sums);
        }
        r += c->end_row - c->first_row;
    }
}

/* row += weight other */
static void add_multiple(int count, double *row, double weight, const double *other) {
    for (int k = 0; k < count; k += UK_LANES) {
        *(uk_lanes *)(row + k) += weight * *(const uk_lanes *)(other + k);
    }
}

/* Gauss's elimination with partial pivoting, on equations whose last columns are S. */
static bool eliminate(uk_inverse *inverse, uk_matrix equations, int size) {
    const int rank = inverse->rank;
    double multipliers[UK_INVERSE_MOST_ROWS][UK_INVERSE_MOST_ROWS]; /* For each equation. */
    int *order = inverse->order;
    for (int k = 0; k < rank; k++) {
        int best = k;
        double largest = 0;
        for (int i = k; i < rank; i++) {
            const double entry = fabs(uk_matrix_row(equations, order[i])[size + k]);
            best = entry > largest ? i : best;
            largest = uk_max(largest, entry);
        }
        const int chosen = order[best];
        order[best] = order[k];
        order[k] = chosen;
        const double *pivot = uk_matrix_row(equations, chosen);
        for (int j = 0; j < rank; j++) {
            inverse->lu[k][j] = j < k ? multipliers[chosen][j] : pivot[size + j];
        }
        const double reciprocal = inverse->lu[k][k] = 1 / pivot[size + k];
        if (!isfinite(reciprocal)) {
            return false;
        }
        for (int i = k + 1; i < rank; i++) {
            double *row = uk_matrix_row(equations, order[i]);
            multipliers[order[i]][k] = reciprocal * row[size + k];
            add_multiple(equations.columns, row, -multipliers[order[i]][k], pivot);
        }
    }
    return true;
}

/* Leaves  -S^-1 B R T^-1  in the equations, with zeros in place of S, and lists its rows. */
static void substitute(const uk_inverse *inverse, uk_matrix equations, int size,
                       const double **rows) {
    for (int solved = 0; solved < inverse->rank; solved++) {
        const int i = inverse->rank - 1 - solved;
        double *row = uk_matrix_row(equations, inverse->order[i]);
        const double *lu = inverse->lu[i];
        for (int k = 0; k < uk_padded(size); k += UK_LANES) {
            uk_lanes sum = *(uk_lanes *)(row + k);
            for (int j = inverse->rank - 1; j > i; j--) {
                sum += lu[j] * *(const uk_lanes *)(rows[j] + k);
            }
            *(uk_lanes *)(row + k) =
                uk_lanes_keep((uk_lanes){0, 1, 2, 3} < (double)(size - k), -lu[i] * sum);
        }
        rows[i] = row;
    }
}

UK_KERNEL static bool correct(uk_inverse *inverse, uk_matrix responses, uk_matrix reactions) {
    const int size = responses.rows;
    const int rank = inverse->rank;
    const uk_matrix equations = uk_matrix_in(inverse->equations, rank, size + rank);
    const double *rows[UK_INVERSE_MOST_SIZE];
    uk_matrix_clear(equations);
    for (int r = 0; r < rank; r++) {
        uk_matrix_row(equations, r)[size + r] = inverse->scales[r];
        inverse->order[r] = r;
    }
    for (int j = 0; j < size; j++) {
        rows[j] = uk_matrix_row(responses, j);
    }
    uk_matrix_add_product(
        equations, (uk_matrix){reactions.entries, rank, size, 1, reactions.row_stride}, rows);
    if (!eliminate(inverse, equations, size)) {
        return false;
    }
    substitute(inverse, equations, size, rows);
    uk_matrix_add_product(
        (uk_matrix){responses.entries, size, size, responses.row_stride, 1},
        (uk_matrix){responses.entries + size, size, rank, responses.row_stride, 1}, rows);
    return true;
}

UK_KERNEL bool uk_inverse_factor(uk_inverse *inverse, const uk_problem *problem,
                                 uk_tree_factors *factors) {
    const int size = problem->tree->size;
    if (!collect(inverse, problem) || !uk_tree_factor(problem->tree, factors)) {
        return false;
    }
    const uk_matrix responses = uk_matrix_in(inverse->responses, size, size + inverse->rank);
    const uk_matrix reactions = uk_matrix_in(inverse->reactions, size, inverse->rank + OVERRUN);
    uk_matrix_clear(responses);
    if (inverse->rank > 0) {
        const uk_matrix pushes = {responses.entries + size, size, inverse->rank,
                                  responses.row_stride, 1};
        uk_matrix_clear(reactions);
        write_sides(inverse, problem, (const uk_matrix[]){pushes, reactions});
    }
    for (int j = 0; j < size; j++) {
        uk_matrix_row(responses, j)[j] = 1;
    }
    uk_tree_solve_columns(problem->tree, factors, responses, inverse->room);
    return inverse->rank == 0 || correct(inverse, responses, reactions);
}

/* S^-1 offsets, by substitution: where rows are redundant, an inverse would lose 11 digits. */
static void record_impulses(const uk_inverse *inverse, uk_tape *tape, const uk_row *offsets,
                            uk_row *impulses) {
    const int rank = inverse->rank;
    uk_pen pen;
    if (!uk_tape_take_pen(tape, (size_t)rank * (size_t)(rank + 1), &pen)) {
        return;
    }
    for (int i = 0; i < rank; i++) {
        uk_pen_add(&pen, inverse->scales[inverse->order[i]], offsets[inverse->order[i]]);
        for (int j = 0; j < i; j++) {
            uk_pen_add(&pen, -inverse->lu[i][j], impulses[j]);
        }
        impulses[i] = uk_pen_close(&pen);
    }
    for (int solved = 0; solved < rank; solved++) {
        const int i = rank - 1 - solved;
        uk_pen_add(&pen, inverse->lu[i][i], impulses[i]);
        for (int j = rank - 1; j > i; j--) {
            uk_pen_add(&pen, -inverse->lu[i][i] * inverse->lu[i][j], impulses[j]);
        }
        impulses[i] = uk_pen_close(&pen);
    }
    uk_tape_return_pen(tape, pen);
}

void uk_inverse_record(const uk_inverse *inverse, int size, uk_tape *tape, const uk_row *offsets,
                       uk_row *forces) {
    const int columns = size + inverse->rank;
    uk_row impulses[UK_INVERSE_MOST_ROWS] = {0};
    record_impulses(inverse, tape, offsets, impulses);
    uk_matrix_stage stage;
    if (!uk_tape_add_matrix(tape, size, columns, &stage)) {
        return;
    }
    memcpy(stage.matrix.entries, inverse->responses,
           uk_matrix_size(size, columns) * sizeof(double));
    memcpy(stage.inputs + size, impulses, (size_t)inverse->rank * sizeof *impulses);
    for (int j = 0; j < size; j++) {
        stage.inputs[j] = forces[j];
        forces[j] = stage.first + j;
    }
}

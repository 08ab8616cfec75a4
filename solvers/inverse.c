#include "solvers/inverse.h"

#include <stdlib.h>
#include <string.h>

/* A solve loses about as many digits as stiffness / mass has. Past this a row is kept out of T. */
static const double KEEP_ABOVE = 1e4;

/* A constraint's rows are written four at a time, which can run this far past the last. */
enum { OVERRUN = UK_LANES - 1 };

_Static_assert(UK_INVERSE_MOST_SIZE <= UK_INVERSE_MOST_ROWS, "one list serves both products");

/* The matrices, which lie one after another. */
typedef struct parts {
    uk_matrix responses; /* E, then (B R)'; later T^-T times those. */
    uk_matrix pushes;    /* L' */
    uk_matrix equations; /* L T^-T E, then S'. */
    size_t size;
} parts;

static parts parts_in(double *room, int size, int sums, int rank) {
    const size_t pushes = uk_matrix_size(size, sums + rank);
    const size_t equations = pushes + (rank > 0 ? uk_matrix_size(size, rank + OVERRUN) : 0);
    return (parts){uk_matrix_in(room, size, sums + rank),
                   uk_matrix_in(room ? room + pushes : NULL, size, rank + OVERRUN),
                   uk_matrix_in(room ? room + equations : NULL, rank, sums + rank),
                   equations + uk_matrix_size(rank, sums + rank)};
}

/* Friction that slides is soft, apart from what follows gamma. */
static bool has_soft_friction(const uk_constraint *c) {
    if (!uk_constraint_is_unilateral(c) || !uk_constraint_has_friction(c) ||
        uk_constraint_is_coupling(c)) {
        return false;
    }
    double most = 0;
    for (int row = 1; row < c->end_row; row++) {
        most = uk_max(most, fabs(uk_own_stiffness(c, row, row)));
    }
    return most <= KEEP_ABOVE * c->mass;
}

static void add_friction(const uk_constraint *c, uk_mat6 *block) {
    for (int row = 1; row < c->end_row; row++) {
        uk_six reaction = {0};
        for (int other = 1; other < c->end_row; other++) {
            reaction = uk_six_add_scaled(reaction, uk_own_stiffness(c, row, other),
                                         uk_six_load(&c->right[1][other]));
        }
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            uk_six_add_to(&block->row[r], uk_six_scale(c->left[1][row].v[r], reaction));
        }
    }
}

UK_KERNEL bool uk_inverse_load(uk_inverse *inverse, const uk_problem *problem, double idle_share,
                               int most, uk_tree_matrix *matrix) {
    inverse->rank = 0;
    const bool any_kept = uk_newton_load_tree(problem, idle_share, KEEP_ABOVE, matrix);
    for (int i = 0; i < problem->constraint_count && any_kept; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (!c->newton.is_kept) {
            continue;
        }
        const int end_row = has_soft_friction(c) ? 1 : c->end_row;
        if (end_row < c->end_row) {
            add_friction(c, uk_tree_block_to_change(matrix, c->nodes[1]));
        }
        if (inverse->rank + end_row - c->first_row > most) {
            return false;
        }
        for (int row = c->first_row; row < end_row; row++) {
            inverse->kept[inverse->rank++] = (uk_kept_row){i, row, .end_row = end_row};
        }
    }
    return true;
}

bool uk_inverse_begin(uk_inverse *inverse, const uk_tree *tree, int sum_count) {
    const size_t count = parts_in(NULL, tree->size, sum_count, inverse->rank).size;
    double *room = uk_room_take(&inverse->room, count + uk_tree_solve_columns_room(tree));
    if (!room) {
        return false;
    }
    memset(room, 0, count * sizeof *room);
    inverse->slopes = parts_in(room, tree->size, sum_count, inverse->rank).responses;
    inverse->slopes.columns = sum_count;
    return true;
}

void uk_inverse_free(uk_inverse *inverse) {
    free(inverse->room.items);
}

/* What each of a constraint's own rows adds to the rows of L and of B R, which are in the lanes. */
typedef struct mixes {
    uk_lanes of[2][3]; /* For each uk_side. */
} mixes;

static mixes mixes_of(const uk_constraint *c, int end_row) {
    const uk_lanes rows = (uk_lanes){0, 1, 2, 3} + (double)c->first_row;
    const uk_lane_mask is_kept = rows < (double)end_row;
    mixes m = {0};
    for (int own = c->first_row; own < c->end_row; own++) {
        const uk_lanes column = {uk_own_stiffness(c, 0, own), uk_own_stiffness(c, 1, own),
                                 uk_own_stiffness(c, 2, own)};
        m.of[UK_LEFT][own] = (uk_lanes){uk_per_gamma(c, own)} +
                             uk_lanes_keep(is_kept & (rows == (double)own), uk_lanes_all(1));
        const uk_lanes without_first = UK_PICK4(column, column, 1, 2, 3, 3);
        m.of[UK_RIGHT][own] = uk_lanes_keep(is_kept, c->first_row == 0 ? column : without_first);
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

static void write_sides(uk_inverse *inverse, const uk_problem *problem, parts all) {
    uk_matrix sides[2] = {[UK_LEFT] = all.pushes, [UK_RIGHT] = all.responses};
    sides[UK_RIGHT].entries += inverse->slopes.columns;
    for (int r = 0; r < inverse->rank;) {
        const uk_constraint *c = &problem->constraints[inverse->kept[r].constraint];
        const mixes m = mixes_of(c, inverse->kept[r].end_row);
        for (int side = 0; side < 2; side++) {
            uk_matrix sums = sides[side];
            sums.entries += r;
            add_side(problem, c, side, m.of[side], sums);
        }
        r += inverse->kept[r].end_row - c->first_row;
    }
}

/* row += weight other.  Most weights are zero where several bodies touch one another. */
static void add_multiple(int count, double *row, double weight, const double *other) {
    for (int k = 0; k < count && weight != 0; k += UK_LANES) {
        *(uk_lanes *)(row + k) += weight * *(const uk_lanes *)(other + k);
    }
}

/* Gauss's elimination with partial pivoting. It leaves each kept row's slopes at the equation that
 * gives them, with the reciprocal of its pivot. */
static void eliminate(uk_inverse *inverse, uk_matrix equations, int sums, double *reciprocals) {
    const int rank = inverse->rank;
    uk_kept_row *kept = inverse->kept;
    for (int k = 0; k < rank; k++) {
        int best = k;
        double largest = 0;
        for (int i = k; i < rank; i++) {
            const double entry = fabs(kept[i].slopes[sums + k]);
            best = entry > largest ? i : best;
            largest = uk_max(largest, entry);
        }
        double *pivot = kept[best].slopes;
        kept[best].slopes = kept[k].slopes;
        kept[k].slopes = pivot;
        const double reciprocal = reciprocals[k] = largest > 0 ? 1 / pivot[sums + k] : 0;
        for (int i = k + 1; i < rank; i++) {
            double *row = kept[i].slopes;
            add_multiple(equations.columns, row, -reciprocal * row[sums + k], pivot);
        }
    }
}

/* Leaves -m in the equations, with zeros in place of S'. */
static void substitute(const uk_inverse *inverse, int sums, const double *reciprocals) {
    const uk_kept_row *kept = inverse->kept;
    for (int i = inverse->rank - 1; i >= 0; i--) {
        double *row = kept[i].slopes;
        for (int k = 0; k < uk_padded(sums); k += UK_LANES) {
            uk_lanes *own = (uk_lanes *)(row + k);
            *own =
                uk_lanes_keep((uk_lanes){0, 1, 2, 3} < (double)(sums - k), -reciprocals[i] * *own);
        }
        for (int above = i - 1; above >= 0; above--) {
            add_multiple(sums, kept[above].slopes, kept[above].slopes[sums + i], row);
        }
    }
}

static void correct(uk_inverse *inverse, parts all) {
    const int size = all.responses.rows;
    const int sums = inverse->slopes.columns;
    const int rank = inverse->rank;
    uk_outer_product products[UK_INVERSE_MOST_ROWS];
    double reciprocals[UK_INVERSE_MOST_ROWS];
    for (int r = 0; r < rank; r++) {
        uk_kept_row *kept = &inverse->kept[r];
        kept->slopes = uk_matrix_row(all.equations, r);
        kept->slopes[sums + r] = 1;
    }
    for (int j = 0; j < size; j++) {
        products[j] =
            (uk_outer_product){uk_matrix_row(all.pushes, j), uk_matrix_row(all.responses, j)};
    }
    uk_matrix_add_products(all.equations, products, size, 1);
    eliminate(inverse, all.equations, sums, reciprocals);
    substitute(inverse, sums, reciprocals);
    for (int r = 0; r < rank; r++) {
        products[r] = (uk_outer_product){all.responses.entries + sums + r, inverse->kept[r].slopes};
    }
    uk_matrix_add_products(inverse->slopes, products, rank, all.responses.stride);
}

UK_KERNEL void uk_inverse_solve(uk_inverse *inverse, const uk_problem *problem,
                                const uk_tree_factors *factors) {
    const parts all = parts_in(inverse->slopes.entries, problem->tree->size,
                               inverse->slopes.columns, inverse->rank);
    write_sides(inverse, problem, all);
    uk_tree_solve_columns(problem->tree, factors, all.responses, all.responses.entries + all.size);
    if (inverse->rank > 0) {
        correct(inverse, all);
    }
}

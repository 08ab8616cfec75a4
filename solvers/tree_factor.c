/* The factorisation of tree.h. */
#include "solvers/tree_passes.h"
#include "solvers/wide.h"

/* With AVX-512's registers, it pays to start on a coordinate before the last one's update of the
 * block. With AVX2's, the spills cost more than the wait. The plain build takes the former way, so
 * that any machine tests both. */
#if defined(__AVX2__) && !defined(__AVX512DQ__)
enum { DEFERS_UPDATES = false };
#else
enum { DEFERS_UPDATES = true };
#endif

/* A block in squares of two rows and two columns. */
typedef struct squares {
    uk_lanes at[3][3];
} squares;

static inline uk_lanes load_square(const uk_mat6 *block, size_t row, size_t column) {
    return UK_PICK4(*(const uk_pair *)&block->row[2 * row].v[2 * column],
                    *(const uk_pair *)&block->row[2 * row + 1].v[2 * column], 0, 1, 2, 3);
}

static inline uk_lanes sum_in_rows(uk_lanes square) {
    return square + UK_PICK4(square, square, 1, 0, 3, 2);
}

/* Here and in the next two, GCC would choose a shuffle that is twice as slow on AMD's processors.
 */
static inline uk_lanes sum_in_columns(uk_lanes square) {
#ifdef __AVX2__
    return square + _mm256_permute2f128_pd(square, square, 1);
#else
    return square + UK_PICK4(square, square, 2, 3, 0, 1);
#endif
}

static inline uk_lanes repeat_pair(const uk_vec6 *a, size_t k) {
#ifdef __AVX2__
    return _mm256_broadcast_pd((const __m128d *)&a->v[2 * k]);
#else
    return (uk_lanes){a->v[2 * k], a->v[2 * k + 1], a->v[2 * k], a->v[2 * k + 1]};
#endif
}

/* One entry of each row. */
static inline uk_pair first_column(uk_lanes square) {
#ifdef __AVX2__
    return _mm256_castpd256_pd128(
        _mm256_blend_pd(square, _mm256_permute2f128_pd(square, square, 1), 2));
#else
    return UK_PICK2(square, square, 0, 2);
#endif
}

static inline uk_lanes spread_pair(const uk_vec6 *a, size_t k) {
    const uk_lanes pairs = repeat_pair(a, k);
    return UK_PICK4(pairs, pairs, 0, 0, 3, 3);
}

static inline uk_lanes weigh(const uk_lanes weights[3], uk_lanes a, uk_lanes b, uk_lanes c) {
    return weights[0] * a + weights[1] * b + weights[2] * c;
}

/* Eliminates one coordinate from the block of all that lies below it:  block -= column row' / d.
 * The row waits in the pivot, which leaves the block its registers. */
static inline void eliminate(squares *block, const uk_tree_matrix *matrix, int j,
                             uk_tree_pivot *pivot) {
    const uk_vec6 *left = &matrix->left[j];
    const uk_vec6 *right = &matrix->right[j];
    const uk_lanes down[3] = {spread_pair(left, 0), spread_pair(left, 1), spread_pair(left, 2)};
    uk_lanes row[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        row[k] = sum_in_columns(weigh(down, block->at[0][k], block->at[1][k], block->at[2][k]));
        ((uk_pair *)pivot->row.v)[k] = UK_PICK2(row[k], row[k], 0, 1);
    }
    const uk_lanes inverse =
        1 / sum_in_rows((matrix->diagonal[j] / 2 + row[0] * repeat_pair(right, 0)) +
                        (row[1] * repeat_pair(right, 1) + row[2] * repeat_pair(right, 2)));
    /* Or the compiler would keep the row, and spill the block. */
    __asm__("" ::: "memory"); /* NOLINT(portability-no-assembler): it is empty. */
    const uk_lanes across[3] = {repeat_pair(right, 0), repeat_pair(right, 1),
                                repeat_pair(right, 2)};
    uk_lanes column[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        column[k] =
            inverse * sum_in_rows(weigh(across, block->at[k][0], block->at[k][1], block->at[k][2]));
    }
    pivot->inverse = inverse[0];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const uk_lanes own = repeat_pair(&pivot->row, k);
#pragma GCC unroll 3
        for (int r = 0; r < 3; r++) {
            block->at[r][k] -= column[r] * own;
        }
        ((uk_pair *)pivot->row.v)[k] = UK_PICK2(own, own, 0, 1) * UK_PICK2(inverse, inverse, 0, 1);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        ((uk_pair *)pivot->column.v)[k] = first_column(column[k]);
    }
}

/* An elimination, and the update that it owes the block:  block -= column row' / d. */
typedef struct debt {
    uk_lanes row[3];
    uk_lanes column[3];
    uk_lanes scaled[3]; /* column / d */
    uk_lanes inverse;
} debt;

static inline void settle(squares *block, const debt *owed) {
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        block->at[k / 3][k % 3] -= owed->scaled[k / 3] * owed->row[k % 3];
    }
}

/* Corrects a row and a column that were taken from a block with a debt, and returns the excess of
 * their d. */
static inline uk_lanes allow_for(const debt *owed, const uk_lanes down[3], const uk_lanes across[3],
                                 debt *own) {
    const uk_lanes felt =
        sum_in_columns(weigh(down, owed->column[0], owed->column[1], owed->column[2]));
    const uk_lanes caused = sum_in_rows(weigh(across, owed->row[0], owed->row[1], owed->row[2]));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        own->row[k] -= felt * owed->inverse * owed->row[k];
        own->column[k] -= caused * owed->scaled[k];
    }
    return felt * caused * owed->inverse;
}

/* As `eliminate`, but it settles the last coordinate's debt, and leaves its own. */
static inline void eliminate_on_credit(squares *block, debt *owed, const uk_tree_matrix *matrix,
                                       int j, uk_tree_pivot *pivot) {
    uk_lanes down[3];
    uk_lanes across[3];
    debt own;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        down[k] = spread_pair(&matrix->left[j], k);
        across[k] = repeat_pair(&matrix->right[j], k);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        own.row[k] = weigh(down, block->at[0][k], block->at[1][k], block->at[2][k]);
    }
    uk_lanes whole = sum_in_columns(
        sum_in_rows(((uk_lanes){matrix->diagonal[j], 0, 0, 0} + own.row[0] * across[0]) +
                    (own.row[1] * across[1] + own.row[2] * across[2])));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        own.column[k] =
            sum_in_rows(weigh(across, block->at[k][0], block->at[k][1], block->at[k][2]));
        own.row[k] = sum_in_columns(own.row[k]);
    }
    whole -= allow_for(owed, down, across, &own);
    own.inverse = 1 / whole;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        own.scaled[k] = own.inverse * own.column[k];
    }
    settle(block, owed);
    owed->inverse = own.inverse;
    pivot->inverse = own.inverse[0];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const uk_lanes row = own.inverse * own.row[k];
        ((uk_pair *)pivot->row.v)[k] = UK_PICK2(row, row, 0, 1);
        ((uk_pair *)pivot->column.v)[k] = UK_PICK2(own.scaled[k], own.scaled[k], 0, 2);
        owed->row[k] = own.row[k];
        owed->column[k] = own.column[k];
        owed->scaled[k] = own.scaled[k];
    }
}

static inline void eliminate_in_best_form(squares *block, debt *owed, const uk_tree_matrix *matrix,
                                          int j, uk_tree_pivot *pivot) {
    if (DEFERS_UPDATES) {
        eliminate_on_credit(block, owed, matrix, j, pivot);
    } else {
        eliminate(block, matrix, j, pivot);
    }
}

/* A root's first coordinates, as far as they slide along x, y and z in that order. */
typedef struct slides {
    int coordinates[3]; /* For each axis, or -1. */
    int end;
} slides;

static inline bool slides_along(const uk_vec6 *axis, const int k) {
    uk_vec6 unit = {0};
    unit.v[3 + k] = 1;
    return !uk_lanes_any((*(const uk_lanes *)axis->v != *(const uk_lanes *)unit.v) |
                         (*(const uk_lanes *)(axis->v + 2) != *(const uk_lanes *)(unit.v + 2)));
}

static inline slides slides_of(const uk_tree_matrix *matrix, uk_tree_node root) {
    slides s = {.end = root.first};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const bool does = s.end < root.first + root.count &&
                          slides_along(&matrix->left[s.end], k) &&
                          slides_along(&matrix->right[s.end], k);
        s.coordinates[k] = does ? s.end++ : -1;
    }
    return s;
}

/* Their equations are entries of the block, so these need no products with axes. Nothing lies above
 * them, so a pivot needs entries only for the slides before it. Returns the sum of the inverses. */
static inline double eliminate_slides(const squares *block, slides s, uk_pairs wrench,
                                      const uk_tree_factors *factors, double *forces) {
    double matrix[3][3];
    double pushes[3] = {wrench.p[1][1], wrench.p[2][0], wrench.p[2][1]};
    double sum = 0;
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        const int r = 3 + k / 3;
        const int c = 3 + k % 3;
        matrix[r - 3][c - 3] = block->at[r / 2][c / 2][2 * (r % 2) + c % 2];
    }
#pragma GCC unroll 3
    for (int k = 2; k >= 0; k--) {
        const int j = s.coordinates[k];
        if (j < 0) {
            continue;
        }
        const double inverse = 1 / (matrix[k][k] + factors->matrix.diagonal[j]);
        const double force = pushes[k] + (forces ? forces[j] : 0);
        uk_tree_pivot pivot = {.inverse = inverse};
#pragma GCC unroll 2
        for (int r = 0; r < k; r++) {
            pivot.column.v[3 + r] = inverse * matrix[r][k];
            pivot.row.v[3 + r] = inverse * matrix[k][r];
            pushes[r] -= pivot.column.v[3 + r] * force;
#pragma GCC unroll 2
            for (int c = 0; c < k; c++) {
                matrix[r][c] -= pivot.column.v[3 + r] * matrix[k][c];
            }
        }
        uk_pairs_store(uk_pairs_of(pivot.column), &factors->pivots[j].column);
        uk_pairs_store(uk_pairs_of(pivot.row), &factors->pivots[j].row);
        factors->pivots[j].inverse = inverse;
        sum += inverse;
        if (forces) {
            forces[j] = inverse * force;
        }
    }
    return sum;
}

/* Returns the twist that they give. */
static inline uk_pairs substitute_slides(slides s, const uk_tree_pivot *pivots, double *x) {
    uk_vec6 twist = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const int j = s.coordinates[k];
        if (j < 0) {
            continue;
        }
        double solved = x[j];
#pragma GCC unroll 2
        for (int c = 3; c < 3 + k; c++) {
            solved -= pivots[j].row.v[c] * twist.v[c];
        }
        x[j] = twist.v[3 + k] = solved;
    }
    return uk_pairs_of(twist);
}

static inline void substitute(uk_tree forest, const uk_tree_matrix *matrix,
                              const uk_tree_pivot *pivots, slides first_root,
                              uk_vec6 *restrict twists, double *restrict x) {
    uk_pairs twist = substitute_slides(first_root, pivots, x);
    for (int i = 0; i < forest.node_count; i++) {
        const uk_tree_node node = forest.nodes[i];
        twist = i == 0 ? twist : hand_down(node, i, twist, twists);
        twist = substitute_node(node, i == 0 ? first_root.end : node.first, twist, pivots,
                                matrix->right, false, x);
        uk_pairs_store(twist, &twists[i]);
    }
}

static inline void add_to_parent(const squares *block, uk_mat6 *sum) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        const uk_lanes square = block->at[k / 3][k % 3];
        uk_vec6 *rows = &sum->row[2 * (k / 3)];
        ((uk_pair *)rows[0].v)[k % 3] += UK_PICK2(square, square, 0, 1);
        ((uk_pair *)rows[1].v)[k % 3] += UK_PICK2(square, square, 2, 3);
    }
}

/* False, with the last inverse that is not finite set to 0, if there is one. */
static bool check_inverses(int size, uk_tree_pivot *pivots) {
    for (int j = size - 1; j >= 0; j--) {
        if (!isfinite(pivots[j].inverse)) {
            pivots[j].inverse = 0;
            return false;
        }
    }
    return true;
}

static inline void add_block(squares *block, const uk_mat6 *own) {
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        block->at[k / 3][k % 3] += load_square(own, k / 3, k % 3);
    }
}

UK_WIDE_KERNEL(bool, uk_tree_factor_and_solve)(const uk_tree *tree, uk_tree_factors *factors,
                                               uk_vec6 *restrict wrenches,
                                               double *restrict forces) {
    const uk_tree_matrix matrix = factors->matrix;
    const uk_tree forest = *tree;
    uk_tree_pivot *const pivots = factors->pivots;
    squares block = {0};
    debt owed = {0};
    uk_pairs wrench = {0};
    slides own = {{-1, -1, -1}, 0};
    double flaws = 0; /* NaN once an inverse is not finite. */
    for (int i = forest.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = forest.nodes[i];
        add_block(&block, uk_tree_block(&matrix, i));
        wrench = wrenches ? uk_pairs_add(wrench, uk_pairs_load(&wrenches[i])) : wrench;
        own = node.parent < 0 ? slides_of(&matrix, node) : (slides){.end = node.first};
        for (int j = node.first + node.count - 1; j >= own.end; j--) {
            eliminate_in_best_form(&block, &owed, &matrix, j, &pivots[j]);
            flaws += 0 * pivots[j].inverse;
            if (wrenches) {
                wrench = reduce(wrench, &matrix.left[j], &pivots[j].column, pivots[j].inverse,
                                &forces[j]);
            }
        }
        if (follows_parent(node, i)) {
            continue;
        }
        if (DEFERS_UPDATES) {
            settle(&block, &owed);
        }
        if (node.parent >= 0) {
            add_to_parent(&block, uk_tree_block_to_change(&matrix, node.parent));
        } else {
            flaws += 0 * eliminate_slides(&block, own, wrench, factors, wrenches ? forces : NULL);
        }
        wrench = wrenches ? hand_up(node, i, wrench, wrenches) : wrench;
        block = (squares){0};
        owed = (debt){0};
    }
    if (wrenches) {
        substitute(forest, &matrix, pivots, own, wrenches, forces);
    }
    return !isnan(flaws) || check_inverses(forest.size, pivots);
}

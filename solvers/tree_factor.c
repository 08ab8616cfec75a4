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

static inline uk_lanes sum_in_rows(uk_lanes square) {
    return square + UK_PICK4(square, square, 1, 0, 3, 2);
}

static inline uk_lanes sum_in_columns(uk_lanes square) {
    return square + uk_lanes_swap_halves(square);
}

/* Here and in the next, GCC would choose a shuffle that is twice as slow on AMD's processors. */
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
    return _mm_blend_pd(_mm256_castpd256_pd128(square), _mm256_extractf128_pd(square, 1), 2);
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
static inline void eliminate(uk_squares *block, const uk_tree_matrix *matrix, ptrdiff_t j,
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

static inline void settle(uk_squares *block, const debt *owed) {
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
static inline void eliminate_on_credit(uk_squares *block, debt *owed, const uk_tree_matrix *matrix,
                                       ptrdiff_t j, uk_tree_pivot *pivot) {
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

static inline void eliminate_in_best_form(uk_squares *block, debt *owed,
                                          const uk_tree_matrix *matrix, ptrdiff_t j,
                                          uk_tree_pivot *pivot) {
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

static inline uk_lane_mask strays_from(const uk_vec6 *axis, const int k) {
    uk_vec6 unit = {0};
    unit.v[3 + k] = 1;
    return (*(const uk_lanes *)axis->v != *(const uk_lanes *)unit.v) |
           (*(const uk_lanes *)(axis->v + 2) != *(const uk_lanes *)(unit.v + 2));
}

static inline slides slides_of(const uk_tree_matrix *matrix, uk_tree_node root) {
    slides s = {.end = root.first};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const bool does =
            s.end < root.first + root.count && !uk_lanes_any(strays_from(&matrix->left[s.end], k) |
                                                             strays_from(&matrix->right[s.end], k));
        s.coordinates[k] = does ? s.end++ : -1;
    }
    return s;
}

/* Their equations are entries of the block, so these need no products with axes. Nothing lies above
 * them, so a pivot needs entries only for the slides before it. Returns the sum of the inverses. */
static inline double eliminate_slides(const uk_squares *block, slides s, uk_pairs wrench,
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

/* A pass from the leaves to the roots. It takes a *limb* at a time: from a leaf up through first
 * children, which hand their blocks over in registers. */
typedef struct pass {
    uk_tree_matrix matrix;
    uk_tree_pivot *pivots;
    uk_tree_sum *top;
    ptrdiff_t next; /* Coordinate. */
    double flaws;   /* NaN once an inverse is not finite. */
    /* Of the limb so far. */
    uk_squares block;
    debt owed;
} pass;

/* Down to the coordinate `first`. The wrench stays in memory, which leaves the block its
 * registers. `forces` may be NULL, here and below. */
static inline void eliminate_down_to(pass *p, int first, uk_vec6 *wrench, double *forces) {
    for (; p->next >= first; p->next--) {
        uk_tree_pivot *pivot = &p->pivots[p->next];
        eliminate_in_best_form(&p->block, &p->owed, &p->matrix, p->next, pivot);
        p->flaws += 0 * pivot->inverse;
        if (forces) {
            uk_pairs_store(reduce(uk_pairs_load(wrench), &p->matrix.left[p->next], &pivot->column,
                                  pivot->inverse, &forces[p->next]),
                           wrench);
        }
    }
}

/* Adds a node's own block; or pops the sum that has it, if later children have left one. */
static inline void take_in(pass *p, int node) {
    if (p->top->node == node) {
        uk_squares_add(&p->block, &p->top->block);
        p->top--;
    } else {
        uk_squares_add_block(&p->block, uk_tree_block(&p->matrix, node));
    }
}

/* A later child's block waits on the stack, with its parent's own. */
static inline void leave_for(pass *p, int parent) {
    take_in(p, parent);
    p->top++;
    p->top->node = parent;
    uk_squares_store(&p->block, &p->top->block);
}

/* Returns the node that the limb ends on. If that is a root, it leaves the slides. */
static inline int eliminate_limb(pass *p, const uk_tree_node *nodes, int leaf, uk_vec6 *wrenches,
                                 double *forces, slides *root_slides) {
    p->block = uk_squares_of(uk_tree_block(&p->matrix, leaf));
    p->owed = (debt){0};
    for (int i = leaf;; i--) {
        const uk_tree_node node = nodes[i];
        if (node.parent < 0) {
            *root_slides = slides_of(&p->matrix, node);
        }
        eliminate_down_to(p, node.parent < 0 ? root_slides->end : node.first,
                          forces ? &wrenches[i] : NULL, forces);
        if (forces && node.parent >= 0) {
            uk_pairs_store(
                uk_pairs_add(uk_pairs_load(&wrenches[i]), uk_pairs_load(&wrenches[node.parent])),
                &wrenches[node.parent]);
        }
        if (!follows_parent(node, i)) {
            return i;
        }
        take_in(p, i - 1);
    }
}

static inline bool factor(uk_tree forest, uk_tree_factors *factors, uk_vec6 *restrict wrenches,
                          double *restrict forces) {
    pass p = {factors->matrix, factors->pivots, factors->sums, .next = forest.size - 1};
    p.top->node = -1;
    slides own = {{-1, -1, -1}, 0};
    for (int i = forest.node_count - 1; i >= 0; i--) {
        i = eliminate_limb(&p, forest.nodes, i, wrenches, forces, &own);
        if (DEFERS_UPDATES) {
            settle(&p.block, &p.owed);
        }
        const uk_tree_node node = forest.nodes[i];
        if (node.parent >= 0) {
            leave_for(&p, node.parent);
            continue;
        }
        const uk_pairs wrench = forces ? uk_pairs_load(&wrenches[i]) : (uk_pairs){0};
        p.flaws += 0 * eliminate_slides(&p.block, own, wrench, factors, forces);
        p.next = node.first - 1;
    }
    if (forces) {
        substitute(forest, &p.matrix, p.pivots, own, wrenches, forces);
    }
    return !isnan(p.flaws) || check_inverses(forest.size, p.pivots);
}

UK_WIDE_KERNEL(bool, uk_tree_factor_and_solve)(const uk_tree *tree, uk_tree_factors *factors,
                                               uk_vec6 *restrict wrenches,
                                               double *restrict forces) {
    /* Each call is compiled for its own case. */
    return wrenches && forces ? factor(*tree, factors, wrenches, forces)
                              : factor(*tree, factors, NULL, NULL);
}

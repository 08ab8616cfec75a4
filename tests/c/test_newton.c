/* Every way of solving the Newton system, on random forests, against a dense solve by LAPACK. */
#include <lapacke.h>
#include <stdlib.h>

#include "solvers/ladder.h"
#include "solvers/sensitivity.h"
#include "tests/c/building.h"

enum { MOST_NODES = 24, MOST_SIZE = 6 * MOST_NODES, MOST_CONSTRAINTS = 32, TAPS = 3 };
static const double SKEW = 0.1; /* How far the matrices are from symmetric. */
static const double IDLE_SHARE = 1e-4;

typedef struct recipe {
    int nodes;
    int widest; /* The most coordinates that a node has. */
    int couplings;
    bool has_taps; /* On a third of the couplings. */
    bool has_idle; /* A fifth of all constraints. */
    bool is_sparse;
    bool has_slides; /* Along some of x, y and z, as the first coordinates of each root. */
} recipe;

typedef struct random_system {
    uk_tree_node nodes[MOST_NODES];
    uk_tree tree;
    uk_mat6 blocks[MOST_NODES];
    uk_vec6 left[MOST_SIZE];
    uk_vec6 right[MOST_SIZE];
    double diagonal[MOST_SIZE];
    double residual[MOST_SIZE];
    uk_constraint constraints[MOST_CONSTRAINTS];
    uk_tap taps[MOST_CONSTRAINTS][TAPS];
    uk_problem problem;
} random_system;

static int random_index(uint64_t *seed, int count) {
    return (int)(fabs(random_unit(seed)) * 1e6) % count;
}

static void random_sides(uint64_t *seed, uk_vec6 *left, uk_vec6 *right) {
    fill_random(seed, 1, left->v, 6);
    fill_random(seed, SKEW, right->v, 6);
    uk_vec6_accumulate(right, 1, left);
}

/* Depth first: a node's parent is the node before it, one of that one's ancestors, or none. */
static void random_forest(random_system *s, uint64_t *seed, recipe r) {
    int size = 0;
    for (int i = 0; i < r.nodes; i++) {
        int parent = i - 1;
        while (parent >= 0 && random_unit(seed) > 0.2) {
            parent = s->nodes[parent].parent;
        }
        s->nodes[i] = (uk_tree_node){parent, size, 1 + i % r.widest};
        size += s->nodes[i].count;
        for (int row = 0; row < 6; row++) {
            fill_random(seed, SKEW, s->blocks[i].row[row].v, 6);
            s->blocks[i].row[row].v[row] += 2;
        }
    }
    s->tree = (uk_tree){r.nodes, size, s->nodes};
    for (int j = 0; j < size; j++) {
        random_sides(seed, &s->left[j], &s->right[j]);
        s->diagonal[j] = 0.5;
        s->residual[j] = random_unit(seed);
    }
}

static void give_slides(random_system *s, uint64_t *seed) {
    for (const uk_tree_node *node = s->nodes; node < s->nodes + s->tree.node_count; node++) {
        int j = node->first;
        for (int k = 0; k < 3 && node->parent < 0 && j < node->first + node->count; k++) {
            if (random_index(seed, 4) > 0) {
                s->left[j] = (uk_vec6){0};
                s->left[j].v[3 + k] = 1;
                s->right[j] = s->left[j];
                j++;
            }
        }
    }
}

/* Its single row is the normal one or, as for a tendon's dry friction, the next. */
static void give_taps(const uk_tree *tree, uint64_t *seed, uk_tap *taps, uk_constraint *c) {
    c->taps = taps;
    c->tap_count = TAPS;
    c->first_row = random_index(seed, 2);
    c->end_row = c->first_row + 1;
    c->coordinate_left = -1.5;
    c->coordinate_right = -0.5;
    for (uk_tap *tap = taps; tap < taps + TAPS; tap++) {
        tap->is_coordinate = random_index(seed, 2);
        tap->index = random_index(seed, tap->is_coordinate ? tree->size : tree->node_count);
        random_sides(seed, &tap->slopes[UK_LEFT], &tap->slopes[UK_RIGHT]);
    }
}

/* One constraint on a coordinate, one on a node, and then the couplings. */
static void make_system(random_system *s, uint64_t seed, recipe r) {
    memset(s, 0, sizeof *s);
    random_forest(s, &seed, r);
    if (r.has_slides) {
        give_slides(s, &seed);
    }
    const int first_idle = random_index(&seed, 5);
    for (int i = 0; i < r.couplings + 2; i++) {
        uk_constraint *c = &s->constraints[i];
        const int node = random_index(&seed, r.nodes);
        const int other = (node + 1 + random_index(&seed, r.nodes - 1)) % r.nodes;
        const bool is_idle = r.has_idle && i > 0 && i % 5 == first_idle;
        *c = (uk_constraint){.coordinate = i == 0 ? 4 : -1,
                             .nodes = {i < 2 ? -1 : other, node},
                             .end_row = i % 4 == 0 ? 1 : 3,
                             .mass = is_idle ? 1e9 : 1e-9, /* So little has the tape refine. */
                             .coordinate_left = 1,
                             .coordinate_right = 1};
        if (r.has_taps && i % 3 == 2) {
            give_taps(&s->tree, &seed, s->taps[i], c);
        }
        for (int row = c->first_row; row < c->end_row; row++) {
            random_sides(&seed, &c->left[0][row], &c->right[0][row]);
            random_sides(&seed, &c->left[1][row], &c->right[1][row]);
            fill_random(&seed, SKEW, c->newton.stiffness[row] + c->first_row,
                        c->end_row - c->first_row);
            c->newton.stiffness[row][row] += 5;
        }
    }
    s->problem = (uk_problem){.tree = &s->tree,
                              .constraints = s->constraints,
                              .constraint_count = r.couplings + 2,
                              .matrix = {s->blocks, s->left, s->right, .diagonal = s->diagonal}};
}

static uk_vec6 axis_if_above(const random_system *s, const uk_vec6 *axes, int j, int node) {
    for (; node >= 0; node = s->nodes[node].parent) {
        if (j >= s->nodes[node].first && j < s->nodes[node].first + s->nodes[node].count) {
            return axes[j];
        }
    }
    return (uk_vec6){0};
}

static double constraint_entry(const random_system *s, const uk_constraint *c, uk_side side,
                               int row, int j) {
    const uk_vec6 *axes = side == UK_LEFT ? s->left : s->right;
    double sum = j == c->coordinate;
    for (int end = 0; end < 2 && uk_constraint_is_on_nodes(c); end++) {
        const uk_vec6 axis = axis_if_above(s, axes, j, c->nodes[end]);
        sum += uk_vec6_dot(&axis, side == UK_LEFT ? &c->left[end][row] : &c->right[end][row]);
    }
    for (int i = 0; i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        const uk_vec6 axis = tap->is_coordinate ? (uk_vec6){{j == tap->index}}
                                                : axis_if_above(s, axes, j, tap->index);
        sum += uk_vec6_dot(&axis, &tap->slopes[side]);
    }
    return sum * (side == UK_LEFT ? c->coordinate_left : c->coordinate_right);
}

/* Row j of the matrix, straight from the definitions in tree.h and newton.h. */
static void fill_row(const random_system *s, double idle_share, int j, double *entries) {
    const int n = s->tree.size;
    for (int k = 0; k < n; k++) {
        entries[k] = j == k ? s->diagonal[j] : 0;
    }
    for (int i = 0; i < s->tree.node_count; i++) {
        const uk_vec6 left = axis_if_above(s, s->left, j, i);
        const uk_vec6 pull = uk_mat6_apply_transposed(&s->blocks[i], &left);
        for (int k = 0; k < n && uk_vec6_dot(&left, &left) != 0; k++) {
            const uk_vec6 right = axis_if_above(s, s->right, k, i);
            entries[k] += uk_vec6_dot(&pull, &right);
        }
    }
    for (int i = 0; i < s->problem.constraint_count; i++) {
        const uk_constraint *c = &s->constraints[i];
        for (int entry = 0; entry < 9 && idle_share * c->mass < 1; entry++) {
            const double weight = c->newton.stiffness[entry / 3][entry % 3] *
                                  constraint_entry(s, c, UK_LEFT, entry / 3, j);
            for (int k = 0; k < n && weight != 0; k++) {
                entries[k] += weight * constraint_entry(s, c, UK_RIGHT, entry % 3, k);
            }
        }
    }
}

static void solve_densely(const random_system *s, double idle_share, double *x) {
    const int n = s->tree.size;
    double *matrix = malloc(sizeof(double[MOST_SIZE][MOST_SIZE]));
    int pivots[MOST_SIZE];
    assert_non_null(matrix);
    for (int j = 0; j < n; j++) {
        x[j] = s->residual[j];
        fill_row(s, idle_share, j, matrix + (size_t)j * (size_t)n);
    }
    assert_int_equal(LAPACKE_dgesv(LAPACK_ROW_MAJOR, n, 1, matrix, n, pivots, x, 1), 0);
    free(matrix);
}

static void sweep_both_ways(uk_tape *tape, const uk_row *x, int size, double *forward,
                            double *reverse) {
    assert_true(uk_tape_forward(tape, x, size, &(uk_columns){1, forward}, 1));
    for (int j = 0; j < size; j++) {
        assert_true(
            uk_tape_reverse(tape, x + j, 1, &(double){1}, &(uk_columns){1, reverse + j}, 1));
    }
}

/* The tape's one input scales the residual. */
static void solve_on_tape(random_system *s, uk_solver *solver, double *forward, double *reverse) {
    uk_tape tape = {0};
    uk_row6 wrenches[MOST_NODES] = {0};
    uk_row6 twists[MOST_NODES];
    uk_row vectors[3][MOST_SIZE];
    uk_constraint_rows constraints[MOST_CONSTRAINTS] = {0};
    uk_sensitivity rows = {.wrenches = wrenches,
                           .forces = vectors[0],
                           .constraints.items = constraints,
                           .x = vectors[1],
                           .twists = twists,
                           .correction = vectors[2]};
    assert_true(uk_tape_begin(&tape, 1));
    for (int j = 0; j < s->tree.size; j++) {
        rows.forces[j] = uk_tape_sum(&tape, s->residual[j], uk_tape_input(0), 0, 0);
    }
    uk_sensitivity_record(solver, &s->problem, &tape, &rows);
    sweep_both_ways(&tape, rows.x, s->tree.size, forward, reverse);
    uk_tape_free(&tape);
}

static void solve(const random_system *s, double idle_share, uk_newton *newton, double *x) {
    uk_newton_load(newton, &s->problem, idle_share);
    assert_int_equal(uk_newton_solve(newton, &s->problem, s->residual, x), UK_FACTORED);
}

/* Derivatives leave no constraint out. */
static void check_system(random_system *s, bool is_sparse, uk_solver *solver) {
    const double tolerance = 1e-11; /* Rounding, at condition numbers of about a thousand. */
    double expected[MOST_SIZE];
    double x[3][MOST_SIZE];
    solve_densely(s, IDLE_SHARE, expected);
    solve(s, IDLE_SHARE, &solver->newton, x[0]);
    assert_int_equal(solver->newton.is_sparse, is_sparse);
    assert_all_near(x[0], expected, s->tree.size, tolerance);

    solve_densely(s, 0, expected);
    solve(s, 0, &solver->newton, x[0]);
    solve_on_tape(s, solver, x[1], x[2]);
    for (int way = 0; way < 3; way++) {
        assert_all_near(x[way], expected, s->tree.size, tolerance);
    }
}

/* One solver takes every system, so that any state that it keeps is stale. */
static void check_against_dense(recipe r) {
    random_system *s = malloc(sizeof *s);
    uk_ladder ladder = {0};
    assert_non_null(s);
    for (uint64_t seed = 1; seed <= 20; seed++) {
        make_system(s, seed, r);
        assert_true(seed > 1 || uk_ladder_create(&ladder, &s->tree));
        check_system(s, r.is_sparse, &ladder.solver);
    }
    uk_ladder_free(&ladder);
    free(s);
}

static void test_tree_elimination_solves_a_forest(void **state) {
    (void)state;
    check_against_dense((recipe){.nodes = 9, .widest = 3});
}

static void test_slides_of_a_root_are_eliminated_like_other_coordinates(void **state) {
    (void)state;
    check_against_dense((recipe){MOST_NODES, 6, .couplings = 3, .has_slides = true});
}

/* A spine with a leaf on each node. The leaves come last, so every fork waits at once. */
static void test_nested_forks_are_factored_in_their_room_and_leave_the_blocks(void **state) {
    (void)state;
    enum { FORKS = (MOST_NODES - 1) / 2, NODES = 2 * FORKS + 1 };
    random_system *s = malloc(sizeof *s);
    assert_non_null(s);
    make_system(s, 1, (recipe){.nodes = NODES, .widest = 2});
    for (int i = 0; i < NODES; i++) {
        s->nodes[i].parent = i <= FORKS ? i - 1 : NODES - 1 - i;
    }
    s->problem.constraint_count = 0;
    uk_tree_factors factors = {0};
    uk_tree_sum *beyond = NULL;
    uk_layout layout = {0};
    for (int round = 0; round < 2; round++) {
        assert_true(round == 0 || uk_layout_allocate(&layout));
        uk_tree_factors_layout(&factors, &s->tree, &layout);
        UK_TAKE(&layout, beyond, 1);
    }
    double expected[MOST_SIZE];
    double x[MOST_SIZE];
    uk_vec6 wrenches[NODES] = {0};
    uk_mat6 blocks[NODES];
    solve_densely(s, 0, expected);
    memcpy(x, s->residual, sizeof x);
    memcpy(blocks, s->blocks, sizeof blocks);
    factors.matrix = s->problem.matrix;

    assert_true(uk_tree_factor_and_solve(&s->tree, &factors, wrenches, x));

    assert_all_near(x, expected, s->tree.size, 1e-11);
    assert_memory_equal(s->blocks, blocks, sizeof blocks);
    assert_int_equal(beyond->node, 0);
    free(layout.block);
    free(s);
}

/* With E = I, the slopes are the inverse's transpose. */
static void check_inverse(random_system *s, uk_inverse *inverse, uk_tree_factors *factors) {
    const double tolerance = 1e-11; /* As above. */
    const int size = s->tree.size;
    double x[MOST_SIZE] = {0};
    double expected[MOST_SIZE];
    assert_true(
        uk_inverse_load(inverse, &s->problem, IDLE_SHARE, UK_INVERSE_MOST_ROWS, &factors->matrix));
    assert_true(uk_tree_factor(&s->tree, factors));
    assert_true(uk_inverse_begin(inverse, &s->tree, size));
    for (int j = 0; j < size; j++) {
        uk_matrix_row(inverse->slopes, j)[j] = 1;
    }
    uk_inverse_solve(inverse, &s->problem, factors);
    for (int j = 0; j < size; j++) {
        for (int k = 0; k < size; k++) {
            x[k] += uk_matrix_row(inverse->slopes, j)[k] * s->residual[j];
        }
    }
    solve_densely(s, IDLE_SHARE, expected);
    assert_all_near(x, expected, size, tolerance);
}

/* The contact on one node: stiff along its normal, with friction soft enough to go in the tree. */
static void make_contact_slide(uk_constraint *c) {
    c->mass = 1e-3;
    c->newton.stiffness[0][0] = 50;
    c->newton.stiffness[1][0] = 15;
    c->newton.stiffness[2][0] = -10;
}

/* The sizes run from 6 to 48, most of which leave a part of a register or a tile over. */
static void test_dense_inverse_solves_a_small_forest(void **state) {
    (void)state;
    random_system *s = malloc(sizeof *s);
    assert_non_null(s);
    for (int nodes = 3; nodes <= MOST_NODES; nodes++) {
        make_system(
            s, (uint64_t)nodes,
            (recipe){nodes, 3, nodes % 10, .has_taps = true, .has_idle = true, .has_slides = true});
        const bool slides = nodes % 2 == 0 && s->constraints[1].mass < 1;
        if (slides) {
            make_contact_slide(&s->constraints[1]);
        }
        uk_inverse inverse = {0};
        uk_tree_factors factors = {0};
        uk_layout layout = {0};
        for (int round = 0; round < 2; round++) {
            assert_true(round == 0 || uk_layout_allocate(&layout));
            uk_tree_factors_layout(&factors, &s->tree, &layout);
        }
        check_inverse(s, &inverse, &factors);
        assert_true(!slides || (inverse.kept[0].constraint == 1 && inverse.kept[0].end_row == 1));
        uk_inverse_free(&inverse);
        free(layout.block);
    }
    free(s);
}

static void test_low_rank_update_solves_a_few_couplings(void **state) {
    (void)state;
    check_against_dense((recipe){9, 3, .couplings = 4});
    check_against_dense((recipe){MOST_NODES, 6, 12, .has_taps = true, .has_idle = true});
}

static void test_sparse_factors_solve_many_couplings(void **state) {
    (void)state;
    check_against_dense((recipe){9, 3, 30, .is_sparse = true});
}

static void test_sparse_factors_leave_out_idle_constraints(void **state) {
    (void)state;
    check_against_dense((recipe){9, 3, 30, .has_idle = true, .is_sparse = true});
}

static void test_sparse_factors_take_taps(void **state) {
    (void)state;
    check_against_dense((recipe){9, 3, 30, .has_taps = true, .is_sparse = true});
}

/* 84 coordinates make 14 tiles or more, which go to AMD. */
static const recipe LARGE = {MOST_NODES,       6, 30, .has_taps = true, .has_idle = true,
                             .is_sparse = true};

static void test_sparse_factors_reorder_many_tiles(void **state) {
    (void)state;
    check_against_dense(LARGE);
}

/* The list of constraints is cut short, grows again, and changes in one place; then a smaller
 * forest comes between, as another island would. */
static void test_sparse_factors_have_the_same_bits_whatever_came_before(void **state) {
    (void)state;
    random_system *s = malloc(sizeof *s);
    uk_ladder used = {0};
    assert_non_null(s);
    for (int round = 0; round < 7; round++) {
        make_system(s, 1, round == 5 ? (recipe){9, 3, .couplings = 30} : LARGE);
        s->problem.constraint_count -= round == 1 ? 6 : 0;
        s->constraints[9].nodes[0] = round == 3 ? (s->constraints[9].nodes[1] + 12) % MOST_NODES
                                                : s->constraints[9].nodes[0];
        uk_ladder fresh = {0};
        double x[2][MOST_SIZE];
        assert_true(round > 0 || uk_ladder_create(&used, &s->tree));
        assert_true(uk_ladder_create(&fresh, &s->tree));
        solve(s, 0, &used.solver.newton, x[0]);
        solve(s, 0, &fresh.solver.newton, x[1]);
        assert_true(used.solver.newton.is_sparse);
        assert_memory_equal(x[0], x[1], (size_t)s->tree.size * sizeof(double));
        uk_ladder_free(&fresh);
    }
    uk_ladder_free(&used);
    free(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tree_elimination_solves_a_forest),
        cmocka_unit_test(test_slides_of_a_root_are_eliminated_like_other_coordinates),
        cmocka_unit_test(test_nested_forks_are_factored_in_their_room_and_leave_the_blocks),
        cmocka_unit_test(test_dense_inverse_solves_a_small_forest),
        cmocka_unit_test(test_low_rank_update_solves_a_few_couplings),
        cmocka_unit_test(test_sparse_factors_solve_many_couplings),
        cmocka_unit_test(test_sparse_factors_leave_out_idle_constraints),
        cmocka_unit_test(test_sparse_factors_take_taps),
        cmocka_unit_test(test_sparse_factors_reorder_many_tiles),
        cmocka_unit_test(test_sparse_factors_have_the_same_bits_whatever_came_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Leaps along the Riccati recursion, and the early refusal that they allow. */
#include <stdlib.h>

#include "solvers/dense.h"
#include "solvers/ilqr/doubling.h"
#include "tests/c/loading.h"
#include "tests/c/scenes.h"

enum { N = 3 };

/* With one control,  G = b b'  and  D <- H + A'(D - D b b'D / (1 + b'D b)) A. */
static void step_by_hand(const double a[N][N], const double b[N], const double h[N][N],
                         double d[N][N]) {
    double db[N];
    for (int i = 0; i < N; i++) {
        db[i] = uk_dense_dot(N, d[i], b);
    }
    double next[N][N];
    memcpy(next, h, sizeof next);
    for (int ij = 0; ij < N * N; ij++) {
        for (int kl = 0; kl < N * N; kl++) {
            const int k = kl / N;
            const int l = kl % N;
            next[ij / N][ij % N] += a[k][ij / N] * a[l][ij % N] *
                                    (d[k][l] - db[k] * db[l] / (1 + uk_dense_dot(N, b, db)));
        }
    }
    for (int ij = 0; ij < N * N; ij++) { /* The open loop would amplify any asymmetry. */
        d[ij / N][ij % N] = (next[ij / N][ij % N] + next[ij % N][ij / N]) / 2;
    }
}

static void test_each_doubling_matches_twice_the_steps(void **state) {
    (void)state;
    const double a[N][N] = {{1, 0.1, 0}, {0.02, 0.99, 0.1}, {-0.05, 0, 1.01}};
    const double b[N] = {0.01, -0.03, 0.1};
    const double h[N][N] = {{2, 0.3, 0}, {0.3, 0.5, -0.1}, {0, -0.1, 1}};
    uk_doubling doubling;
    uk_layout layout = {0};
    uk_doubling_layout(&doubling, N, &layout);
    assert_true(uk_layout_allocate(&layout));
    uk_doubling_layout(&doubling, N, &layout);
    memcpy(doubling.a, a, sizeof a);
    memcpy(doubling.h, h, sizeof h);
    for (int i = 0; i < N * N; i++) {
        doubling.g[i] = b[i / N] * b[i % N];
    }
    double d[N][N] = {0};
    for (int steps = 0, goal = 2; goal <= 256; goal *= 2) {
        for (; steps < goal; steps++) {
            step_by_hand(a, b, h, d);
        }
        assert_true(uk_doubling_double(&doubling, (uk_stop){0}));
        for (int i = 0; i < N * N; i++) {
            assert_near(doubling.h[i], d[i / N][i % N], 1e-11 * d[0][0]); /* Rounding. */
        }
    }
    free(layout.block);
}

static int count_questions(void *count) {
    ++*(int *)count;
    return 0;
}

/* The control reaches a wheel so weakly that its gains drift for millions of steps, as rounding can
 * make them for one that is out of reach. Each of the recursion's 200,000 steps would ask. */
static void test_a_neutral_motion_out_of_reach_is_refused_early(void **state) {
    (void)state;
    uk_model *model =
        load("<mujoco><option gravity='0 0 0' timestep='0.01'/><worldbody>"
             "<body><joint name='cart' type='slide' stiffness='1'/>"
             "<geom size='0.1' mass='1'/></body>"
             "<body pos='1 0 0'><joint name='spin'/><geom size='0.1' mass='1'/></body></worldbody>"
             "<tendon><fixed name='drive'><joint joint='cart' coef='1'/>"
             "<joint joint='spin' coef='1e-9'/></fixed></tendon>"
             "<actuator><motor tendon='drive'/></actuator></mujoco>");
    const double rest[4] = {0};
    int questions = 0;
    const uk_planner_options options = {.size = sizeof options,
                                        .threads = 1,
                                        .should_stop = count_questions,
                                        .context = &questions};
    double identity[4 * 4] = {0};
    for (int i = 0; i < 4 * 4; i += 5) {
        identity[i] = 1;
    }
    const uk_plan_term error_term = {
        .size = sizeof error_term, .targets = rest, .weights = identity};
    const uk_plan_term effort = {.size = sizeof effort, .kind = UK_TERM_CTRL, .weights = identity};
    uk_planner *planner = NULL;
    assert_succeeds(uk_planner_create(model, 1, (const uk_plan_term *[]){&error_term, &effort}, 2,
                                      &options, &planner, &error));
    double gains[4];
    uk_error refusal;
    assert_int_equal(uk_planner_lqr(planner, rest, rest, gains, &refusal), UK_BAD_ARGUMENT);
    if (!strstr(refusal.message, "\"spin\"")) {
        fail_msg("%s", refusal.message);
    }
    assert_in_range(questions, 1, 100000);
    uk_planner_free(planner);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_doubling_matches_twice_the_steps),
        cmocka_unit_test(test_a_neutral_motion_out_of_reach_is_refused_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

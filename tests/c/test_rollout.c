#include "tests/c/building.h"

/* A free ball with a thruster and a swinging arm, above a plane. */
enum { NQ = 8, NX = 15, NU = 2, WORLDS = 9, STEPS = 40 };

typedef struct scene {
    uk_model *model;
    double initial[WORLDS][NX];
    double ctrl[WORLDS][STEPS][NU];
    double states[WORLDS][STEPS + 1][NX];
} scene;

static uk_model *build_model(void) {
    uk_builder *builder = new_builder(NULL);
    const int ball = add_body(builder, unit_body("ball", UK_WORLD));
    uk_body_spec arm = unit_body("arm", ball);
    arm.com[0] = 0.1;
    const int root = add_joint(builder, joint_of(NULL, ball, UK_JOINT_FREE));
    const int hinge = add_joint(builder, joint_of(NULL, add_body(builder, arm), UK_JOINT_HINGE));
    add_geom(builder, geom_of(NULL, UK_WORLD, UK_SHAPE_PLANE, 1));
    add_geom(builder, geom_of(NULL, ball, UK_SHAPE_SPHERE, 0.2));
    add_actuator(builder, actuator_of(NULL, root, UK_ACTUATOR_MOTOR));
    add_actuator(builder, actuator_of(NULL, hinge, UK_ACTUATOR_MOTOR));
    return finish(builder);
}

static int set_up(void **state) {
    scene *made = test_calloc(1, sizeof *made);
    made->model = build_model();
    uint64_t seed = 3;
    for (int world = 0; world < WORLDS; world++) {
        fill_random(&seed, 1, made->initial[world], NX);
        made->initial[world][2] = 0.2 + 0.02 * world;
        for (int step = 0; step < STEPS; step++) {
            fill_random(&seed, 1, made->ctrl[world][step], NU);
        }
    }
    *state = made;
    return 0;
}

static int tear_down(void **state) {
    uk_model_free(((scene *)*state)->model);
    test_free(*state);
    return 0;
}

static uk_status roll_out(scene *given, int threads, double smoothing, uk_error *error) {
    uk_rollout_options options = UK_ROLLOUT_OPTIONS_INIT;
    options.threads = threads;
    options.smoothing = smoothing;
    options.tolerance = 1e-10;
    memset(given->states, 0, sizeof given->states);
    return uk_rollout(given->model, WORLDS, STEPS, (double *)given->initial, (double *)given->ctrl,
                      &options, (double *)given->states, error);
}

static void assert_matches_new_simulation(const scene *given, int world, double smoothing) {
    uk_simulation_options options = UK_SIMULATION_OPTIONS_INIT;
    options.tolerance = 1e-10;
    uk_simulation *simulation = NULL;
    assert_succeeds(uk_simulation_create(given->model, &options, &simulation, &error));
    assert_succeeds(uk_simulation_set_state(simulation, given->initial[world], &error));
    for (int step = 0; step <= STEPS; step++) {
        double expected[NX];
        uk_simulation_state(simulation, expected);
        assert_memory_equal(given->states[world][step], expected, sizeof expected);
        if (step < STEPS) {
            assert_succeeds(
                uk_simulation_step(simulation, given->ctrl[world][step], smoothing, NULL, &error));
        }
    }
    uk_simulation_free(simulation);
}

static void test_any_thread_count_gives_the_bits_of_a_new_simulation(void **state) {
    const int thread_counts[] = {0, 1, 2, 4, 100};
    for (int run = 0; run < 10; run++) {
        const double smoothing = run < 5 ? 0 : 1e-4;
        assert_succeeds(roll_out(*state, thread_counts[run % 5], smoothing, &error));
        for (int world = 0; world < WORLDS; world++) {
            assert_matches_new_simulation(*state, world, smoothing);
        }
    }
}

static void test_no_controls_leave_a_free_fall(void **state) {
    scene *given = *state;
    const double high[NX] = {0, 0, 100, 1};

    assert_succeeds(
        uk_rollout(given->model, 1, STEPS, high, NULL, NULL, (double *)given->states, &error));

    /* The solver's default tolerance at each step. */
    assert_near(given->states[0][STEPS][NQ + 2], -9.81 * 0.01 * STEPS, 1e-8 * STEPS);
}

/* The later world fails sooner, so with threads it is usually the first to be seen. */
static void test_lowest_failing_world_is_reported(void **state) {
    scene *given = *state;
    given->ctrl[2][STEPS - 1][1] = 1e300;
    given->ctrl[3][0][1] = 1e300;
    for (int threads = 1; threads <= WORLDS; threads++) {
        assert_refused(roll_out(given, threads, 0, &error), UK_STEP_FAILED, "world 2, step 39: ");
    }
    assert_int_equal(roll_out(given, 2, 0, NULL), UK_STEP_FAILED);
}

static void test_inputs_are_checked_before_any_work(void **state) {
    scene *given = *state;
    assert_refused(roll_out(given, -1, 0, &error), UK_BAD_ARGUMENT, "threads is -1");
    assert_refused(roll_out(given, 1, -1, &error), UK_BAD_ARGUMENT, "smoothing is -1");
    given->ctrl[8][5][1] = NAN;
    assert_refused(roll_out(given, 1, 0, &error), UK_BAD_ARGUMENT,
                   "world 8, step 5: ctrl[1] is NaN");
    given->initial[7][0] = INFINITY;
    assert_refused(roll_out(given, 1, 0, &error), UK_BAD_ARGUMENT, "world 7: ");
    assert_all_near(given->states[0][0], (double[NX]){0}, NX, 0);
    assert_refused(uk_rollout(given->model, 1, -1, NULL, NULL, NULL, NULL, &error), UK_BAD_ARGUMENT,
                   "steps is -1");
    assert_refused(uk_rollout(given->model, 1, 1, NULL, NULL, NULL, NULL, &error), UK_BAD_ARGUMENT,
                   "initial is NULL");
}

static void test_no_worlds_or_no_steps_is_fine(void **state) {
    const scene *given = *state;
    const double initial[NX] = {1, 2, 3, 1};
    double states[NX];

    assert_succeeds(uk_rollout(given->model, 0, STEPS, NULL, NULL, NULL, NULL, &error));
    assert_succeeds(uk_rollout(given->model, 1, 0, initial, NULL, NULL, states, &error));

    assert_all_near(states, initial, NX, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_any_thread_count_gives_the_bits_of_a_new_simulation,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_no_controls_leave_a_free_fall, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_lowest_failing_world_is_reported, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_inputs_are_checked_before_any_work, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_no_worlds_or_no_steps_is_fine, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

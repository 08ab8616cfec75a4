#include <dirent.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/c/building.h"

/* A free ball with a thruster and a swinging arm, above a plane. */
enum { NQ = 8, NX = 15, NU = 2, WORLDS = 9, STEPS = 40 };

typedef struct scene {
    uk_model *model;
    uk_thread_pool *pool;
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
    uk_thread_pool_free(((scene *)*state)->pool);
    uk_model_free(((scene *)*state)->model);
    test_free(*state);
    return 0;
}

static uk_status roll_out(scene *given, int threads, double smoothing, uk_error *error) {
    uk_rollout_options options = UK_ROLLOUT_OPTIONS_INIT;
    options.threads = threads;
    options.pool = given->pool;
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

static void test_a_pool_serves_any_thread_count_and_outlives_a_failure(void **state) {
    scene *given = *state;
    assert_refused(uk_thread_pool_create(NULL, &error), UK_BAD_ARGUMENT, "pool is NULL");
    assert_succeeds(uk_thread_pool_create(&given->pool, &error));
    const int thread_counts[] = {1, 3, 3, 1, 3, 2, 100, 0};
    for (int run = 0; run < 8; run++) {
        given->ctrl[2][5][1] = 1e300;
        assert_int_equal(roll_out(given, thread_counts[run], 0, NULL), UK_STEP_FAILED);
        given->ctrl[2][5][1] = 0;
        assert_succeeds(roll_out(given, thread_counts[run], 0, &error));
        for (int world = 0; world < WORLDS; world++) {
            assert_matches_new_simulation(given, world, 0);
        }
    }
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *task; tasks && (task = readdir(tasks)) != NULL;) {
        count += task->d_name[0] != '.';
    }
    return tasks && closedir(tasks) == 0 ? count : -1;
}

static void test_a_forked_child_uses_and_frees_its_parents_pool(void **state) {
    scene *given = *state;
    assert_succeeds(uk_thread_pool_create(&given->pool, &error));
    assert_succeeds(roll_out(given, 3, 0, &error));
    for (int threads = 1; threads <= 4; threads++) {
        const pid_t child = fork();
        if (child == 0) {
            (void)alarm(20); /* In case it waits for a thread that it has not got. */
            scene own = *given;
            bool is_same = roll_out(&own, threads, 0, NULL) == UK_OK && count_threads() == threads;
            for (int world = 0; world < WORLDS; world++) {
                is_same = is_same && own.states[world][STEPS][0] == given->states[world][STEPS][0];
            }
            uk_thread_pool_free(own.pool);
            _exit(!is_same);
        }
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    assert_succeeds(roll_out(given, 3, 0, &error));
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

/* Each world has its own mass for the ball, and its own gravity. */
enum { NP = 4, BODY_ENTRIES = 2 * UK_BODY_STATE_SIZE, FAILING = 4, FAILING_STEP = 25 };
enum { WORLD_STATES = (STEPS + 1) * NX };

typedef struct gradient {
    double initial[WORLDS][NX];
    double ctrl[WORLDS][STEPS][NU];
    double values[WORLDS][NP];
} gradient;

typedef struct passes {
    scene *scene;
    uk_batch batch;
    uk_rollout_options options;
    double values[WORLDS][NP];
    int failures[WORLDS];
    double cotangent[WORLDS][STEPS + 1][NX];
    gradient found, again;
} passes;

static size_t memo_bytes(const passes *given) {
    return uk_rollout_memo_size(given->scene->model) * WORLDS * STEPS;
}

static int set_up_passes(void **state) {
    static const char *const names[] = {"body.ball.mass", "gravity"};
    set_up(state);
    passes *made = test_calloc(1, sizeof *made);
    made->scene = *state;
    made->batch = (uk_batch){.size = sizeof(uk_batch),
                             .worlds = WORLDS,
                             .steps = STEPS,
                             .initial = (double *)made->scene->initial,
                             .ctrl = (double *)made->scene->ctrl,
                             .params = names,
                             .param_count = 2,
                             .param_values = (double *)made->values,
                             .states = (double *)made->scene->states,
                             .memos = test_calloc(memo_bytes(made), 1),
                             .failures = made->failures};
    made->options = (uk_rollout_options){.size = sizeof made->options, .tolerance = 1e-12};
    uint64_t seed = 5;
    fill_random(&seed, 1, (double *)made->cotangent, WORLDS * WORLD_STATES);
    for (int world = 0; world < WORLDS; world++) {
        made->scene->initial[world][2] += 0.01; /* Off the kink of just touching. */
        made->values[world][0] = 1 + 0.1 * world;
        set3(&made->values[world][1], 0.1, 0, -9.81);
    }
    *state = made;
    return 0;
}

static int tear_down_passes(void **state) {
    passes *given = *state;
    *state = given->scene;
    test_free(given->batch.memos);
    test_free(given);
    return tear_down(state);
}

static uk_status forward(passes *given, uk_error *error) {
    return uk_rollout_forward(given->scene->model, &given->batch, &given->options, error);
}

static uk_status backward(const passes *given, gradient *found, uk_error *error) {
    return uk_rollout_backward(given->scene->model, &given->batch, &given->options,
                               (const double *)given->cotangent, (double *)found->initial,
                               (double *)found->ctrl, (double *)found->values, error);
}

static double dot(const double *one, const double *other, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += one[i] * other[i];
    }
    return sum;
}

/* Central differences of one world's loss in one of its inputs. */
static double slope_of(passes *given, int world, double *input) {
    const double nudge = 1e-6;
    const double kept = *input;
    double losses[2];
    for (int side = 0; side < 2; side++) {
        *input = kept + (side ? nudge : -nudge);
        assert_succeeds(forward(given, &error));
        losses[side] = dot((double *)given->cotangent[world], (double *)given->scene->states[world],
                           WORLD_STATES);
    }
    *input = kept;
    return (losses[1] - losses[0]) / (2 * nudge);
}

static void test_backward_pass_matches_differences(void **state) {
    passes *given = *state;
    const double tolerance = 1e-3; /* Of slopes up to 100: the solver's noise over the nudge. */
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->found, &error));
    for (int i = 0; i < NX; i++) {
        const int world = i % WORLDS;
        assert_near(given->found.initial[world][i],
                    slope_of(given, world, &given->scene->initial[world][i]), tolerance);
        assert_near(given->found.ctrl[world][i][i % NU],
                    slope_of(given, world, &given->scene->ctrl[world][i][i % NU]), tolerance);
        assert_near(given->found.values[world][i % NP],
                    slope_of(given, world, &given->values[world][i % NP]), tolerance);
    }
}

static void test_missing_zeroed_and_damaged_memos_give_the_same_gradient(void **state) {
    passes *given = *state;
    unsigned char *memos = given->batch.memos;
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->found, &error));
    for (int run = 0; run < 4; run++) {
        uint64_t seed = 7;
        for (size_t at = 0; at < memo_bytes(given); at += run == 0 ? 97 : 1) {
            memos[at] = run < 2 ? (unsigned char)(128 + 127 * random_unit(&seed)) : 0;
        }
        given->batch.memos = run < 3 ? memos : NULL;
        assert_succeeds(backward(given, &given->again, &error));
        /* A cold solve of hard contact ends at slightly different multipliers. */
        assert_all_near((double *)&given->again, (double *)&given->found,
                        sizeof(gradient) / sizeof(double), 1e-3);
    }
    given->batch.memos = memos;
}

static void test_gradient_has_the_same_bits_for_any_threads_and_outputs(void **state) {
    passes *given = *state;
    given->options.gradient_smoothing = 1e-4;
    given->options.threads = 1;
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->found, &error));
    given->options.threads = 4;
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->again, &error));
    assert_memory_equal(&given->again, &given->found, sizeof(gradient));

    memset(&given->again, 0, sizeof(gradient));
    assert_succeeds(uk_rollout_backward(given->scene->model, &given->batch, &given->options,
                                        (double *)given->cotangent, NULL,
                                        (double *)given->again.ctrl, NULL, &error));
    assert_memory_equal(given->again.ctrl, given->found.ctrl, sizeof given->found.ctrl);
}

/* The reference is a batch that does not fail, and whose loss ignores the states after that. */
static void test_failed_world_holds_its_state_and_spares_the_others(void **state) {
    passes *given = *state;
    double (*lost)[NX] = &given->cotangent[FAILING][FAILING_STEP + 1];
    memset(lost, 0, (STEPS - FAILING_STEP) * sizeof *lost);
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->found, &error));
    lost[0][0] = 1;
    given->scene->ctrl[FAILING][FAILING_STEP][0] = 1e300;

    assert_refused(forward(given, &error), UK_STEP_FAILED, "world 4, step 25: ");
    assert_succeeds(backward(given, &given->again, &error));

    for (int world = 0; world < WORLDS; world++) {
        assert_int_equal(given->failures[world], world == FAILING ? FAILING_STEP : -1);
    }
    assert_all_near(given->scene->states[FAILING][STEPS],
                    given->scene->states[FAILING][FAILING_STEP], NX, 0);
    assert_all_near((double *)&given->again, (double *)&given->found,
                    sizeof(gradient) / sizeof(double), 0);
}

static void test_a_backward_pass_that_fails_spoils_no_later_one(void **state) {
    passes *given = *state;
    assert_succeeds(forward(given, &error));
    assert_succeeds(backward(given, &given->found, &error));
    double *entry = &given->cotangent[FAILING][FAILING_STEP + 1][0];
    const double sound = *entry;
    int failed[WORLDS];

    *entry = NAN;
    assert_refused(backward(given, &given->again, &error), UK_STEP_FAILED, "cotangent[0] is NaN");
    assert_memory_equal(given->again.ctrl[WORLDS - 1], given->found.ctrl[WORLDS - 1],
                        sizeof given->found.ctrl[0]);
    given->batch.gradient_failures = given->failures;
    assert_refused(backward(given, &given->again, &error), UK_BAD_ARGUMENT, "the same array");
    given->batch.gradient_failures = failed;
    assert_refused(backward(given, &given->again, &error), UK_STEP_FAILED, "world 4, step 25: ");
    for (int world = 0; world < WORLDS; world++) {
        assert_int_equal(failed[world], world == FAILING ? FAILING_STEP : -1);
    }
    *entry = sound;
    assert_succeeds(backward(given, &given->again, &error));

    assert_int_equal(failed[FAILING], -1);
    assert_memory_equal(&given->again, &given->found, sizeof(gradient));
}

static void test_world_that_starts_from_nan_gets_no_gradient(void **state) {
    passes *given = *state;
    given->scene->initial[FAILING][3] = NAN;

    assert_refused(forward(given, &error), UK_STEP_FAILED, "world 4, step 0: ");
    assert_succeeds(backward(given, &given->found, &error));

    assert_all_near(given->found.initial[FAILING], (double[NX]){0}, NX, 0);
    assert_all_near(given->found.values[FAILING], (double[NP]){0}, NP, 0);
}

static void test_gradient_of_the_bodies_matches_differences(void **state) {
    passes *given = *state;
    const uk_model *model = given->scene->model;
    const double *cotangent = (double *)given->cotangent;
    double *at = given->scene->initial[0];
    uk_batch batch = {.size = sizeof batch, .worlds = 1, .states = at};
    double found[NX];
    double bodies[2][BODY_ENTRIES];

    assert_succeeds(
        uk_rollout_bodies_backward(model, &batch, NULL, cotangent, found, NULL, &error));

    for (int i = 0; i < NX; i++) {
        for (int side = 0; side < 2; side++) {
            at[i] += side ? 2e-6 : -1e-6;
            assert_succeeds(uk_rollout_bodies(model, &batch, NULL, bodies[side], &error));
        }
        at[i] -= 1e-6;
        const double change =
            dot(cotangent, bodies[1], BODY_ENTRIES) - dot(cotangent, bodies[0], BODY_ENTRIES);
        assert_near(found[i], change / 2e-6, 1e-8); /* Rounding over the nudge. */
    }
    at[0] = NAN;
    assert_succeeds(uk_rollout_bodies(model, &batch, NULL, bodies[0], &error));
    assert_true(isnan(bodies[0][BODY_ENTRIES - 1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_any_thread_count_gives_the_bits_of_a_new_simulation,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_pool_serves_any_thread_count_and_outlives_a_failure,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_forked_child_uses_and_frees_its_parents_pool, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_no_controls_leave_a_free_fall, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_lowest_failing_world_is_reported, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_inputs_are_checked_before_any_work, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_no_worlds_or_no_steps_is_fine, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_backward_pass_matches_differences, set_up_passes,
                                        tear_down_passes),
        cmocka_unit_test_setup_teardown(
            test_missing_zeroed_and_damaged_memos_give_the_same_gradient, set_up_passes,
            tear_down_passes),
        cmocka_unit_test_setup_teardown(test_gradient_has_the_same_bits_for_any_threads_and_outputs,
                                        set_up_passes, tear_down_passes),
        cmocka_unit_test_setup_teardown(test_failed_world_holds_its_state_and_spares_the_others,
                                        set_up_passes, tear_down_passes),
        cmocka_unit_test_setup_teardown(test_a_backward_pass_that_fails_spoils_no_later_one,
                                        set_up_passes, tear_down_passes),
        cmocka_unit_test_setup_teardown(test_world_that_starts_from_nan_gets_no_gradient,
                                        set_up_passes, tear_down_passes),
        cmocka_unit_test_setup_teardown(test_gradient_of_the_bodies_matches_differences,
                                        set_up_passes, tear_down_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

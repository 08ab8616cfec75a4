/* `should_stop` says yes at each of its questions in turn. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "solvers/ilqr/stoppable.h"
#include "src/planning/planner.h"
#include "src/simulation/simulation.h"
#include "tests/c/folder.h"
#include "tests/c/scenes.h"
#include "tests/c/workshop.h"
#include "ukemi/learning.h"
#include <lapacke.h>

typedef struct countdown {
    int questions; /* That are still answered with no. Negative once it has said yes. */
    pthread_t asker;
} countdown;

static int count_down(void *context) {
    countdown *left = context;
    assert_true(pthread_equal(pthread_self(), left->asker));
    return --left->questions < 0;
}

/* Tries each of the first questions, and then fewer and fewer, until the call gets to its end. */
#define assert_stops_when_asked(left, call)                                                        \
    for (int spared = 0;; spared += 1 + spared / 16) {                                             \
        (left) = (countdown){spared, pthread_self()};                                              \
        const uk_status status = (call);                                                           \
        assert_int_equal(status, (left).questions < 0 ? UK_STOPPED : UK_OK);                       \
        if (status == UK_OK) {                                                                     \
            assert_true(spared > 0);                                                               \
            break;                                                                                 \
        }                                                                                          \
    }

static void test_stopped_calls_leave_a_simulation_as_it_was(void **state) {
    (void)state;
    uk_model *model = load(WORKSHOP);
    countdown left;
    const uk_simulation_options options = {
        .size = sizeof options, .should_stop = count_down, .context = &left};
    uk_simulation *troubled = NULL;
    uk_simulation *calm = simulate(model);
    assert_succeeds(uk_simulation_create(model, &options, &troubled, &error));
    double start[WORKSHOP_NX];
    double a[WORKSHOP_NDX * WORKSHOP_NDX];
    workshop_start(model, start);
    assert_succeeds(uk_simulation_set_state(troubled, start, &error));
    assert_succeeds(uk_simulation_set_state(calm, start, &error));
    for (int i = 0; i < 3; i++) {
        assert_stops_when_asked(
            left, uk_simulation_linearize(troubled, NULL, 0, NULL, 0, a, NULL, NULL, NULL, NULL));
        assert_stops_when_asked(left, uk_simulation_inverse_dynamics(troubled, NULL, NULL, 0, NULL,
                                                                     0, NULL, a, NULL, NULL));
        assert_stops_when_asked(
            left, uk_simulation_linearize_assembly(troubled, NULL, 0, NULL, 0, a, NULL, NULL));
        assert_stops_when_asked(left, uk_simulation_assemble(troubled, NULL, 0, NULL));
        assert_succeeds(uk_simulation_assemble(calm, NULL, 0, &error));
        assert_stops_when_asked(left, uk_simulation_sense(troubled, NULL, 0, a, NULL));
        assert_stops_when_asked(left, uk_simulation_step(troubled, NULL, 0, NULL, NULL));
        assert_succeeds(uk_simulation_step(calm, NULL, 0, NULL, &error));
    }
    assert_stops_when_asked(left,
                            uk_simulation_equilibrate(troubled, NULL, NULL, 0, a, NULL, NULL));
    assert_succeeds(uk_simulation_equilibrate(calm, NULL, NULL, 0, a, NULL, &error));
    assert_same_state(model, troubled, calm);
    uk_simulation_free(troubled);
    uk_simulation_free(calm);
    uk_model_free(model);
}

/* Loose bodies that ball closures join in a ring: one circuit, with three rows for each. */
static uk_model *necklace(int beads) {
    uk_builder *builder = new_floor();
    for (int i = 0; i < beads; i++) {
        const double angle = 2 * UK_PI * i / beads;
        add_loose(builder, UK_SHAPE_SPHERE, cos(angle), sin(angle), 0.1 + 0.1 * (i % 2));
    }
    for (int i = 0; i < beads; i++) {
        uk_closure_spec pin = UK_CLOSURE_SPEC_INIT;
        pin.child = i;
        pin.parent = (i + 1) % beads;
        pin.freedoms = UK_BALL;
        assert_succeeds(uk_builder_add_closure(builder, &pin, NULL, &error));
    }
    return finish(builder);
}

typedef struct single_stop {
    countdown left;
    const uk_sieve *sieve;
    int stops_in_sieve;
} single_stop;

/* Says yes only once, so nothing but the sieve can end a step that is stopped there. A whole run
 * keeps more rows than it has kept when it asks. */
static int stop_once(void *context) {
    single_stop *stop = context;
    const bool stops = --stop->left.questions == -1;
    stop->stops_in_sieve += stops && stop->sieve->rank < stop->sieve->count;
    return stops;
}

static void test_a_step_stopped_in_its_sieve_leaves_the_simulation_as_it_was(void **state) {
    (void)state;
    enum { BEADS = 12, STEPS = 3 };
    uk_model *model = necklace(BEADS);
    single_stop stop = {0};
    const uk_simulation_options options = {
        .size = sizeof options, .should_stop = stop_once, .context = &stop};
    uk_simulation *troubled = NULL;
    uk_simulation *calm = simulate(model);
    assert_succeeds(uk_simulation_create(model, &options, &troubled, &error));
    stop.sieve = &troubled->stepper.sieve;
    for (int i = 0; i < STEPS; i++) {
        stop.stops_in_sieve = 0;
        assert_stops_when_asked(stop.left, uk_simulation_step(troubled, NULL, 0, NULL, NULL));
        assert_true(stop.stops_in_sieve > 0);
        assert_int_equal(stop.sieve->rank, 3 * BEADS);
        assert_succeeds(uk_simulation_step(calm, NULL, 0, NULL, &error));
        assert_same_state(model, troubled, calm);
    }
    uk_simulation_free(troubled);
    uk_simulation_free(calm);
    uk_model_free(model);
}

static void test_each_pass_of_a_batch_stops_and_blames_no_world(void **state) {
    (void)state;
    enum { STEPS = 5, ROWS = STEPS + 1 };
    uk_model *model = load(SLED);
    countdown left;
    const uk_rollout_options options = {
        .size = sizeof options, .should_stop = count_down, .context = &left};
    double states[ROWS * SLED_NX];
    double d_states[ROWS * SLED_NX] = {1};
    double bodies[ROWS * UK_BODY_STATE_SIZE];
    int failure = 0;
    const uk_batch batch = {.size = sizeof batch,
                            .worlds = 1,
                            .steps = STEPS,
                            .initial = (const double[SLED_NX]){0},
                            .states = states,
                            .failures = &failure};
    assert_stops_when_asked(left, uk_rollout_forward(model, &batch, &options, NULL));
    assert_stops_when_asked(
        left, uk_rollout_backward(model, &batch, &options, d_states, NULL, NULL, NULL, NULL));
    assert_int_equal(failure, -1);
    assert_stops_when_asked(left, uk_rollout_bodies(model, &batch, &options, bodies, NULL));
    assert_stops_when_asked(
        left, uk_rollout_bodies_backward(model, &batch, &options, bodies, d_states, NULL, NULL));
    uk_model_free(model);
}

/* UK_STOPPED for a plan that was stopped too, once it has been checked against a replay. */
static uk_status solve_and_replay(const uk_model *model, uk_planner *planner, const double *start) {
    uk_plan_info info = UK_PLAN_INFO_INIT;
    const uk_status status = uk_planner_solve(planner, start, NULL, NULL, &info, NULL);
    double states[2][(PLAN_STEPS + 1) * SLED_NX];
    double ctrl[PLAN_STEPS];
    assert_int_equal(uk_planner_plan(planner, states[0], ctrl, NULL, NULL) == UK_OK,
                     status == UK_OK);
    if (status != UK_OK) {
        return status;
    }
    assert_succeeds(uk_rollout(model, 1, PLAN_STEPS, start, ctrl, NULL, states[1], &error));
    assert_memory_equal(states[0], states[1], sizeof states[0]);
    return info.outcome == UK_PLAN_STOPPED ? UK_STOPPED : UK_OK;
}

static void test_a_stopped_planner_keeps_a_true_plan(void **state) {
    (void)state;
    uk_model *model = load(SLED);
    countdown left;
    const uk_planner_options options = {
        .size = sizeof options, .threads = 1, .should_stop = count_down, .context = &left};
    uk_planner *planner = sled_planner(model, &options);
    const double rest[SLED_NX] = {0};
    double ctrl = 0;
    assert_stops_when_asked(left, solve_and_replay(model, planner, rest));
    for (int i = 0; i < 2; i++) {
        assert_stops_when_asked(left, uk_planner_control(planner, rest, &ctrl, NULL, NULL));
        assert_int_equal(planner->elapsed, i);
    }
    uk_planner_free(planner);
    uk_model_free(model);
}

static void test_a_fit_stops_within_one_log(void **state) {
    (void)state;
    uk_model *model = load(SLED);
    uk_log *log = sled_log(model);
    countdown left;
    const uk_identify_options options = {
        .size = sizeof options, .should_stop = count_down, .context = &left};
    uk_fit *fit = NULL;
    assert_stops_when_asked(left, fit_sled(model, log, 1, &options, &fit));
    uk_fit_free(fit);
    uk_log_free(log);
    uk_model_free(model);
}

static int score_effort(void *context, int count, const double *states, const double *ctrl,
                        const double *next_states, double *scores, double *jacobians) {
    (void)context, (void)states, (void)next_states;
    for (size_t i = 0; i < (size_t)count; i++) {
        scores[i * UK_SCORE_SIZE + UK_REWARD] = -(ctrl[i] - 1) * (ctrl[i] - 1);
        scores[i * UK_SCORE_SIZE + UK_HEALTH] = 1;
        if (jacobians) {
            jacobians[i * UK_SCORE_SIZE * (2 * SLED_NX + 1) + SLED_NX] = -2 * (ctrl[i] - 1);
        }
    }
    return 0;
}

/* Returns the progress after three updates, each of them stopped many times first if `left`. */
static double *learn(const uk_model *model, uk_learning_method method, countdown *left,
                     size_t *size) {
    const uk_environment_options worlds = {.size = sizeof worlds,
                                           .worlds = 4,
                                           .threads = 1,
                                           .episode_periods = 3,
                                           .score = score_effort,
                                           .context = left,
                                           .should_stop = left ? count_down : NULL};
    const uk_learner_options options = {.size = sizeof options, .method = method, .horizon = 4};
    uk_environment *environment = NULL;
    uk_learner *learner = NULL;
    if (left) {
        assert_stops_when_asked(*left, uk_environment_create(model, &worlds, &environment, NULL));
        assert_stops_when_asked(*left, uk_learner_create(environment, &options, &learner, NULL));
    } else {
        assert_succeeds(uk_environment_create(model, &worlds, &environment, &error));
        assert_succeeds(uk_learner_create(environment, &options, &learner, &error));
    }
    for (int i = 0; i < 3; i++) {
        if (left) {
            assert_stops_when_asked(*left, uk_learner_update(learner, NULL));
        } else {
            assert_succeeds(uk_learner_update(learner, &error));
        }
    }
    *size = uk_learner_progress_size(learner) * sizeof(double);
    double *progress = malloc(*size);
    assert_non_null(progress);
    uk_learner_save(learner, progress);
    uk_learner_free(learner);
    uk_environment_free(environment);
    return progress;
}

static void test_stopped_updates_leave_no_trace_in_a_learner(void **state) {
    (void)state;
    uk_model *model = load(SLED);
    const uk_learning_method methods[] = {UK_LEARN_BY_GRADIENT, UK_LEARN_BY_SEARCH};
    for (int i = 0; i < 2; i++) {
        countdown left;
        size_t size = 0;
        double *troubled = learn(model, methods[i], &left, &size);
        double *calm = learn(model, methods[i], NULL, &size);
        assert_memory_equal(troubled, calm, size);
        free(troubled);
        free(calm);
    }
    uk_model_free(model);
}

enum { ORDER = 520, ENTRIES = ORDER * ORDER }; /* Past what is left to LAPACK. */

/* Symmetric and dense; positive definite if the diagonal outweighs the rest of its row. */
static double *fill(double *matrix, double diagonal) {
    for (int i = 0; i < ORDER; i++) {
        for (int j = 0; j < ORDER; j++) {
            matrix[i * ORDER + j] = sin((i + 1.0) * (j + 1.0)) + (i == j ? diagonal : 0);
        }
    }
    return matrix;
}

static void test_stoppable_algebra_stops_or_agrees_with_lapack(void **state) {
    (void)state;
    static double ours[ENTRIES];
    static double theirs[ENTRIES];
    static double given[ENTRIES];
    int pivots[2][ORDER];
    const uk_dense_view view = {fill(given, 0), ORDER};
    const uk_stop never = {0};
    countdown left = {0, pthread_self()};
    const uk_stop now = {count_down, &left};
    assert_false(uk_cholesky_until(ORDER, fill(ours, ORDER), now));
    assert_false(uk_lu_until(ORDER, fill(ours, 0), pivots[0], now));
    assert_false(uk_add_product_until(ORDER, ORDER, ORDER, view, view, ours, ORDER, now));

    assert_false(uk_cholesky_until(ORDER, fill(ours, 10), never));
    assert_true(uk_cholesky_until(ORDER, fill(ours, ORDER), never));
    assert_true(uk_dense_cholesky(ORDER, fill(theirs, ORDER)));
    for (int i = 0; i < ENTRIES; i++) {
        if (i % ORDER <= i / ORDER) {
            assert_near(ours[i], theirs[i], 1e-11); /* Rounding, in sums of 520 terms. */
        }
    }
    assert_true(uk_lu_until(ORDER, fill(ours, 0), pivots[0], never));
    assert_int_equal(
        LAPACKE_dgetf2_work(LAPACK_COL_MAJOR, ORDER, ORDER, fill(theirs, 0), ORDER, pivots[1]), 0);
    assert_memory_equal(pivots[0], pivots[1], sizeof pivots[0]);
    for (int i = 0; i < ENTRIES; i++) {
        assert_near(ours[i], theirs[i], 1e-8); /* Rounding, which small pivots magnify. */
    }
    assert_true(uk_add_product_until(ORDER, ORDER, ORDER, view, view, fill(ours, 0), ORDER, never));
    uk_dense_add_product(ORDER, ORDER, ORDER, view, view, fill(theirs, 0), ORDER);
    assert_memory_equal(ours, theirs, sizeof ours);
}

/* Checks that only a save that gets to its end leaves its files. */
static uk_status save_and_count(const uk_model *model, const uk_export_options *options,
                                int files) {
    const uk_status status = uk_model_export(model, "saved", options, NULL);
    assert_int_equal(remove_files(), status == UK_OK ? files : 0);
    return status;
}

static void test_a_stopped_save_leaves_no_file(void **state) {
    (void)state;
    countdown left;
    uk_export_options options = {sizeof options, "mjcf", count_down, &left};
    uk_model *model = load(WORKSHOP);
    assert_stops_when_asked(left, save_and_count(model, &options, 1));
    uk_model_free(model);
    model =
        load("<mujoco><asset><mesh name='m' vertex='0 0 0 1 0 0 0 1 0 0 0 1'/></asset><worldbody>"
             "<geom type='mesh' mesh='m'/><body><freejoint/><geom type='mesh' mesh='m'/></body>"
             "</worldbody></mujoco>");
    options.format = "urdf";
    assert_stops_when_asked(left, save_and_count(model, &options, 3));
    options.format = "csv";
    assert_int_equal(save_and_count(model, &options, 0), UK_BAD_ARGUMENT);
    uk_model_free(model);
}

typedef struct relay {
    uk_team *team;
    atomic_bool has_begun;
} relay;

/* The caller's job ends as soon as the other's has begun, which goes on until it is stopped. */
static uk_status outlast_the_caller(void *context, int worker, int item, uk_error *error) {
    (void)item, (void)error;
    relay *both = context;
    if (worker > 0) {
        atomic_store(&both->has_begun, true);
    }
    while (worker == 0 ? !atomic_load(&both->has_begun) : !uk_team_should_stop(both->team)) {
        (void)sched_yield();
    }
    return worker == 0 ? UK_OK : UK_STOPPED;
}

static void test_a_caller_that_has_run_out_of_work_goes_on_asking(void **state) {
    (void)state;
    countdown left = {2, pthread_self()};
    relay both = {uk_team_create(2), false};
    uk_team_watch(both.team, (uk_stop){count_down, &left});
    assert_int_equal(uk_team_run(both.team, 2, outlast_the_caller, &both, NULL), UK_STOPPED);
    uk_team_free(both.team);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stopped_calls_leave_a_simulation_as_it_was),
        cmocka_unit_test(test_a_step_stopped_in_its_sieve_leaves_the_simulation_as_it_was),
        cmocka_unit_test(test_each_pass_of_a_batch_stops_and_blames_no_world),
        cmocka_unit_test(test_a_stopped_planner_keeps_a_true_plan),
        cmocka_unit_test(test_stopped_updates_leave_no_trace_in_a_learner),
        cmocka_unit_test(test_stoppable_algebra_stops_or_agrees_with_lapack),
        cmocka_unit_test(test_a_fit_stops_within_one_log),
        cmocka_unit_test_setup_teardown(test_a_stopped_save_leaves_no_file, enter_folder,
                                        leave_folder),
        cmocka_unit_test(test_a_caller_that_has_run_out_of_work_goes_on_asking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

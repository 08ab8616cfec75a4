/* Lack of memory in rollouts, environments, learners, planning and identification. */
#include "src/batch/thread_pool.h"
#include "tests/c/failing.h"
#include "tests/c/puck.h"
#include "tests/c/workshop.h"

static void test_rollouts_and_their_gradients(void **state) {
    (void)state;
    enum { STEPS = 2, ROWS = STEPS + 1 };
    uk_model *model = load(WORKSHOP);
    double start[WORKSHOP_NX];
    workshop_start(model, start);
    double states[ROWS * WORKSHOP_NX];
    double d_states[ROWS * WORKSHOP_NX] = {1};
    double bodies[ROWS * WORKSHOP_BODIES * UK_BODY_STATE_SIZE];
    double d_mass = 0;
    int failure = 0;
    const uk_batch batch = {.size = sizeof batch,
                            .worlds = 1,
                            .steps = STEPS,
                            .initial = start,
                            .params = (const char *[]){"body.rod.mass"},
                            .param_count = 1,
                            .param_values = (double[]){1},
                            .states = states,
                            .memos = calloc(STEPS, uk_rollout_memo_size(model)),
                            .failures = &failure};

    assert_survives_each_failure(uk_rollout_forward(model, &batch, NULL, NULL));
    assert_survives_each_failure(
        uk_rollout_backward(model, &batch, NULL, d_states, NULL, NULL, &d_mass, NULL));
    assert_survives_each_failure(uk_rollout_bodies(model, &batch, NULL, bodies, NULL));
    assert_survives_each_failure(
        uk_rollout_bodies_backward(model, &batch, NULL, bodies, d_states, &d_mass, NULL));
    assert_int_equal(failure, -1);

    free(batch.memos);
    uk_model_free(model);
}

static uk_status borrow(uk_thread_pool *pool, int workers) {
    uk_team *team = uk_thread_pool_borrow(pool, workers);
    uk_thread_pool_give_back(pool, team);
    return team ? UK_OK : UK_NO_MEMORY;
}

static void test_a_pool_of_threads(void **state) {
    (void)state;
    uk_thread_pool *pool = NULL;
    assert_survives_each_failure(uk_thread_pool_create(&pool, NULL));
    for (int workers = 3; workers > 0; workers--) {
        assert_survives_each_failure(borrow(pool, workers));
    }
    uk_thread_pool_free(pool);
}

static int score_nothing(void *context, int count, const double *states, const double *ctrl,
                         const double *next_states, double *scores, double *jacobians) {
    (void)context, (void)states, (void)ctrl, (void)next_states;
    for (int i = 0; i < UK_SCORE_SIZE * count; i++) {
        scores[i] = 1;
    }
    if (jacobians) {
        jacobians[0] = 0;
    }
    return 0;
}

/* The calls of a window of one period. */
static uk_status run_window(const uk_model *model) {
    const uk_environment_options options = {.size = sizeof options,
                                            .start_noise = (const double[WORKSHOP_NX]){[7] = 0.1},
                                            .score = score_nothing};
    double seen[WORKSHOP_NX];
    double ctrl[WORKSHOP_NU] = {0};
    double scores[UK_SCORE_SIZE];
    double progress[2 * WORKSHOP_NX];
    int flags = 0;
    uk_environment *environment = NULL;
    uk_status status = uk_environment_create(model, &options, &environment, NULL);
    status = status ? status : uk_environment_reset(environment, NULL, NULL, NULL, seen, NULL);
    status = status ? status : uk_environment_record(environment, 1, 1e-4, NULL);
    status = status ? status : uk_environment_step(environment, ctrl, seen, scores, &flags, NULL);
    status = status ? status
                    : uk_environment_backward(environment, scores, seen, NULL, scores, ctrl, NULL);
    if (status == UK_OK) {
        assert_true(uk_environment_progress_width(environment) <= 2 * WORKSHOP_NX);
        uk_environment_save(environment, progress);
        status = uk_environment_restore(environment, progress, seen, NULL);
    }
    uk_environment_free(environment);
    return status;
}

static void test_an_environment(void **state) {
    (void)state;
    uk_model *model = load(WORKSHOP);
    assert_survives_each_failure(run_window(model));
    uk_model_free(model);
}

static uk_status learn(const uk_model *model, uk_learning_method method) {
    const uk_environment_options options = puck_options();
    const uk_learner_options settings = {.size = sizeof settings, .method = method, .horizon = 2};
    uk_environment *environment = NULL;
    uk_learner *learner = NULL;
    uk_status status = uk_environment_create(model, &options, &environment, NULL);
    status = status ? status : uk_learner_create(environment, &settings, &learner, NULL);
    status = status ? status : uk_learner_update(learner, NULL);
    if (status == UK_OK) {
        double *progress = test_calloc(uk_learner_progress_size(learner), sizeof *progress);
        uk_learner_save(learner, progress);
        status = uk_learner_restore(learner, progress, NULL);
        test_free(progress);
    }
    uk_learner_free(learner);
    uk_environment_free(environment);
    return status;
}

static void test_learners(void **state) {
    (void)load_puck(state);
    assert_survives_each_failure(learn(*state, UK_LEARN_BY_GRADIENT));
    assert_survives_each_failure(learn(*state, UK_LEARN_BY_SEARCH));
    (void)free_puck(state);
}

static void test_planning(void **state) {
    (void)state;
    uk_model *model = load(SLED);
    const uk_planner_options options = {.size = sizeof options, .threads = 1, .max_iterations = 3};
    const double rest[SLED_NX] = {0};
    double outputs[SLED_NX];
    uk_planner *planner = NULL;
#define RENEW (uk_planner_free(planner), planner = sled_planner(model, &options))
    assert_survives_afresh(RENEW, uk_planner_solve(planner, rest, NULL, NULL, NULL, NULL));
    assert_survives_each_failure(uk_planner_control(planner, rest, outputs, NULL, NULL));
    uk_planner_free(planner);
    uk_model_free(model);

    (void)load_puck(state);
    const uk_plan_term cost = {
        .size = sizeof cost, .targets = rest, .weights = (const double[]){1, 0, 0, 1}};
    planner = NULL;
    assert_survives_afresh(
        (uk_planner_free(planner), uk_planner_create(*state, 1, (const uk_plan_term *[]){&cost}, 1,
                                                     &options, &planner, NULL)),
        uk_planner_lqr(planner, rest, rest, outputs, NULL));
    uk_planner_free(planner);
    (void)free_puck(state);
}

static void test_identification(void **state) {
    (void)state;
    uk_model *model = load(SLED);
    char path[] = "/tmp/ukemi-log-XXXXXX";
    write_sled_log(path);
    const uk_identify_options options = {.size = sizeof options, .threads = 1, .max_iterations = 2};
    uk_log *log = NULL;
    uk_fit *fit = NULL;
    uk_model *fitted = NULL;
    double poses[2 * SLED_SAMPLES];

    assert_survives_each_failure(uk_log_load(model, path, NULL, &log, NULL));
    assert_int_equal(unlink(path), 0);
    assert_survives_each_failure(uk_log_predict(log, model, 4, poses, NULL));
    assert_survives_each_failure(fit_sled(model, log, 1, &options, &fit));
    assert_survives_each_failure(uk_fit_model(fit, &fitted, NULL));

    uk_model_free(fitted);
    uk_fit_free(fit);
    uk_log_free(log);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rollouts_and_their_gradients),
        cmocka_unit_test(test_a_pool_of_threads),
        cmocka_unit_test(test_an_environment),
        cmocka_unit_test(test_learners),
        cmocka_unit_test(test_planning),
        cmocka_unit_test(test_identification),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

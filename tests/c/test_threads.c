/* All that runs on several threads, or is shared between them. ThreadSanitizer runs it too. */
#include <pthread.h>

#include "tests/c/folder.h"
#include "tests/c/puck.h"
#include "tests/c/scenes.h"
#include "tests/c/workshop.h"

enum { THREADS = 4, STEPS = 6, ROWS = THREADS * (STEPS + 1) };

typedef struct passes {
    double states[ROWS * WORKSHOP_NX];
    double bodies[ROWS * WORKSHOP_BODIES * UK_BODY_STATE_SIZE];
    double d_states[ROWS * WORKSHOP_NX];
    double d_masses[THREADS];
} passes;

/* Each `run_` fills its result on that many threads, and the bits must be those of one thread. */
static void assert_same_on_threads(void (*run)(int threads, void *result), size_t size) {
    char *results = test_calloc(2, size);
    run(THREADS, results);
    run(1, results + size);
    assert_memory_equal(results, results + size, size);
    test_free(results);
}

static void run_passes(int threads, void *result) {
    passes *p = result;
    uk_model *model = load(WORKSHOP);
    double starts[THREADS][WORKSHOP_NX];
    for (int i = 0; i < THREADS; i++) {
        workshop_start(model, starts[i]);
    }
    uk_rollout_options options = {.size = sizeof options, .threads = threads};
    assert_succeeds(uk_thread_pool_create(&options.pool, &error));
    const uk_batch batch = {.size = sizeof batch,
                            .worlds = THREADS,
                            .steps = STEPS,
                            .initial = starts[0],
                            .params = (const char *[]){"body.rod.mass"},
                            .param_count = 1,
                            .param_values = (double[THREADS]){1, 2, 3, 4},
                            .states = p->states,
                            .memos = test_calloc(ROWS, uk_rollout_memo_size(model)),
                            .failures = (int[THREADS]){0}};
    assert_succeeds(uk_rollout_forward(model, &batch, &options, &error));
    assert_succeeds(uk_rollout_bodies(model, &batch, &options, p->bodies, &error));
    assert_succeeds(
        uk_rollout_bodies_backward(model, &batch, &options, p->bodies, p->d_states, NULL, &error));
    assert_succeeds(
        uk_rollout_backward(model, &batch, &options, p->d_states, NULL, NULL, p->d_masses, &error));
    test_free(batch.memos);
    uk_thread_pool_free(options.pool);
    uk_model_free(model);
}

static void test_rollouts_and_their_gradients(void **state) {
    (void)state;
    assert_same_on_threads(run_passes, sizeof(passes));
}

enum { PYRAMID_NX = 14 * 13 };

static void run_sparse_piles(int threads, void *result) {
    uk_model *model = ball_pyramid(3);
    double starts[THREADS][PYRAMID_NX] = {{0}};
    for (int i = 0; i < THREADS; i++) {
        uk_model_qpos0(model, starts[i]);
    }
    const uk_rollout_options options = {.size = sizeof options, .threads = threads};
    assert_succeeds(uk_rollout(model, THREADS, STEPS, starts[0], NULL, &options, result, &error));
    uk_model_free(model);
}

static void test_sparse_piles(void **state) {
    (void)state;
    assert_same_on_threads(run_sparse_piles, sizeof(double[ROWS][PYRAMID_NX]));
}

static void run_learners(int threads, void *result) {
    void *model = NULL;
    (void)load_puck(&model);
    double (*policies)[NX + 1] = result;
    uk_environment_options options = puck_options();
    options.threads = threads;
    for (uk_learning_method method = UK_LEARN_BY_GRADIENT; method <= UK_LEARN_BY_SEARCH; method++) {
        const uk_learner_options settings = {.size = sizeof settings, .method = method};
        uk_environment *environment = new_environment(model, options);
        uk_learner *learner = NULL;
        assert_succeeds(uk_learner_create(environment, &settings, &learner, &error));
        for (int i = 0; i < 20; i++) {
            assert_succeeds(uk_learner_update(learner, &error));
        }
        uk_learner_policy(learner, policies[method], policies[method] + NX);
        uk_learner_free(learner);
        uk_environment_free(environment);
    }
    (void)free_puck(&model);
}

static void test_environments_and_learners(void **state) {
    (void)state;
    assert_same_on_threads(run_learners, sizeof(double[2][NX + 1]));
}

static int never(void *context) {
    ++*(int *)context; /* A race, if any thread but the caller's asks. */
    return 0;
}

static void run_planner(int threads, void *result) {
    uk_model *model = load(SLED);
    const uk_planner_options options = {
        .size = sizeof options, .threads = threads, .should_stop = never, .context = &(int){0}};
    uk_planner *planner = sled_planner(model, &options);
    assert_succeeds(uk_planner_solve(planner, (double[SLED_NX]){0}, NULL, NULL, NULL, &error));
    assert_succeeds(uk_planner_plan(planner, NULL, NULL, result, &error));
    uk_planner_free(planner);
    uk_model_free(model);
}

static void test_planning(void **state) {
    (void)state;
    assert_same_on_threads(run_planner, sizeof(double[PLAN_STEPS][SLED_NX]));
}

static void run_fit(int threads, void *result) {
    uk_model *model = load(SLED);
    uk_log *log = sled_log(model);
    const uk_identify_options options = {
        .size = sizeof options, .threads = threads, .should_stop = never, .context = &(int){0}};
    uk_fit *fit = NULL;
    assert_int_equal(fit_sled(model, log, THREADS, &options, &fit), UK_OK);
    assert_succeeds(uk_fit_standard_errors(fit, "geom.sled.friction", result, &error));
    uk_fit_free(fit);
    uk_log_free(log);
    uk_model_free(model);
}

static void test_identification(void **state) {
    (void)state;
    assert_same_on_threads(run_fit, sizeof(double));
}

typedef struct party {
    pthread_barrier_t barrier;
    bool (*use)(const void *shared);
    const void *shared;
} party;

static void *attend(void *context) {
    party *all = context;
    (void)pthread_barrier_wait(&all->barrier);
    return all->use(all->shared) ? context : NULL;
}

static void assert_all_succeed(bool (*use)(const void *shared), const void *shared) {
    party all = {.use = use, .shared = shared};
    pthread_t threads[THREADS];
    assert_int_equal(pthread_barrier_init(&all.barrier, NULL, THREADS), 0);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, attend, &all), 0);
    }
    int successes = 0;
    for (int i = 0; i < THREADS; i++) {
        void *outcome = NULL;
        successes += pthread_join(threads[i], &outcome) == 0 && outcome;
    }
    assert_int_equal(pthread_barrier_destroy(&all.barrier), 0);
    assert_int_equal(successes, THREADS);
}

/* A model finds its shapes and its fingerprint when they are first asked for. */
static bool use_model(const void *model) {
    uk_simulation *simulation = NULL;
    uk_bytes snapshot = {0};
    uk_bytes encoded = {0};
    uk_model *replaced = NULL;
    int shapes = 0;
    const bool is_done = uk_model_replace(model, (const char *[]){"geom.rock.vertices"}, 1,
                                          (double[12]){[3] = 0.2, [7] = 0.2, [11] = 0.2}, &replaced,
                                          NULL) == UK_OK &&
                         uk_simulation_create(model, NULL, &simulation, NULL) == UK_OK &&
                         uk_simulation_step(simulation, NULL, 0, NULL, NULL) == UK_OK &&
                         uk_simulation_snapshot(simulation, &snapshot, NULL) == UK_OK &&
                         uk_model_shape_count(model, &shapes, NULL) == UK_OK &&
                         uk_model_encode(model, &encoded, NULL) == UK_OK;
    uk_model_free(replaced);
    uk_bytes_free(&encoded);
    uk_bytes_free(&snapshot);
    uk_simulation_free(simulation);
    return is_done;
}

static void test_a_shared_model(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        uk_model *model = load(WORKSHOP);
        assert_all_succeed(use_model, model);
        uk_model_free(model);
    }
}

/* A mesh builds its hull and its closed surface when they are first needed. */
static bool use_mesh(const void *mesh) {
    static const char text[] = "<mujoco><asset><mesh name='m'/></asset><worldbody>"
                               "<geom type='mesh' mesh='m'/></worldbody></mujoco>";
    const uk_load_options options = {.size = sizeof options,
                                     .meshes = (const uk_named_mesh[]){{"m", mesh}, {0}}};
    uk_model *model = NULL;
    const uk_status status = uk_model_load_text(text, strlen(text), NULL, &options, &model, NULL);
    uk_model_free(model);
    return status == UK_OK && uk_mesh_check_closed(mesh, NULL) == UK_OK;
}

static void test_a_shared_mesh(void **state) {
    (void)state;
    write_file("m.obj", TETRAHEDRON_OBJ);
    for (int round = 0; round < 20; round++) {
        uk_mesh *mesh = NULL;
        assert_succeeds(uk_mesh_load("m.obj", NULL, &mesh, &error));
        assert_all_succeed(use_mesh, mesh);
        uk_mesh_release(mesh);
    }
}

static bool read_broken_meshes(const void *shared) {
    (void)shared;
    uk_mesh *mesh = NULL;
    bool is_refused = true;
    for (int i = 0; i < 20 && is_refused; i++) {
        is_refused = uk_mesh_load(i % 2 ? "a.dae" : "b.gltf", NULL, &mesh, NULL) == UK_BAD_MODEL;
    }
    return is_refused;
}

/* Assimp keeps its last complaint in a global string. */
static void test_broken_mesh_files_at_once(void **state) {
    (void)state;
    write_file("a.dae", "<COLLADA version='1.4.1'><asset/></COLLADA>");
    write_file("b.gltf", "{");
    assert_all_succeed(read_broken_meshes, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rollouts_and_their_gradients),
        cmocka_unit_test(test_sparse_piles),
        cmocka_unit_test(test_environments_and_learners),
        cmocka_unit_test(test_planning),
        cmocka_unit_test(test_identification),
        cmocka_unit_test(test_a_shared_model),
        cmocka_unit_test_setup_teardown(test_a_shared_mesh, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(test_broken_mesh_files_at_once, enter_folder, leave_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

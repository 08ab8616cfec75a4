/* Lack of memory in each call on a new simulation, whose arrays have all yet to grow. */
#include "src/simulation/simulation.h"
#include "tests/c/failing.h"
#include "tests/c/pile.h"
#include "tests/c/workshop.h"

enum { ROOM = 200 * 200 }; /* For any output here. */

typedef struct bench {
    uk_model *model;
    uk_simulation *sim;
    const double *start; /* NULL is the model's own. */
    int order;
    double *a, *b, *c;
} bench;

static int set_up(void **state) {
    bench *made = calloc(1, sizeof *made + 3 * sizeof(double[ROOM]));
    if (made) {
        made->a = (double *)(made + 1);
        made->b = made->a + ROOM;
        made->c = made->b + ROOM;
    }
    *state = made;
    return !made;
}

static int tear_down(void **state) {
    bench *t = *state;
    uk_simulation_free(t->sim);
    uk_model_free(t->model);
    free(t);
    return 0;
}

static void renew(bench *t) {
    const uk_simulation_options options = {.size = sizeof options, .order = t->order};
    uk_simulation_free(t->sim);
    assert_succeeds(uk_simulation_create(t->model, &options, &t->sim, &error));
    if (t->start) {
        assert_succeeds(uk_simulation_set_state(t->sim, t->start, &error));
    }
}

#define assert_survives(call) assert_survives_afresh(renew(t), call)

static const char *const PARAMS[] = {"body.rod.mass", "geom.rock.friction",
                                     "tendon.cord.stiffness"};

static void check_step_and_gradients(bench *t, const char *const *params, int count) {
    assert_survives(uk_simulation_step(t->sim, NULL, 0, NULL, NULL));
    assert_survives(
        uk_simulation_linearize(t->sim, NULL, 0, params, count, t->a, t->b, t->c, NULL, NULL));
    assert_survives(
        uk_simulation_vjp(t->sim, NULL, 1e-4, params, count, t->a, t->b, NULL, t->c, NULL, NULL));
}

static void test_steps_of_a_mechanism(void **state) {
    bench *t = *state;
    double start[WORKSHOP_NX];
    t->model = load(WORKSHOP);
    workshop_start(t->model, start);
    t->start = start;
    for (t->order = 1; t->order <= 2; t->order++) {
        check_step_and_gradients(t, PARAMS, 3);
    }
    t->order = 1;
    assert_survives(uk_simulation_sense(t->sim, NULL, 0, t->a, NULL));
    assert_survives(
        uk_simulation_linearize_sensors(t->sim, NULL, 0, PARAMS, 3, t->a, t->b, NULL, t->c, NULL));
    assert_survives(
        uk_simulation_linearize_maximal(t->sim, NULL, 0, PARAMS, 3, t->a, t->b, t->c, NULL, NULL));
}

static void test_queries_of_a_mechanism(void **state) {
    bench *t = *state;
    t->model = load(WORKSHOP);
    uk_distance distance = UK_DISTANCE_INIT;
    assert_survives(uk_simulation_distance(t->sim, 0, 1, PARAMS, 3, &distance, t->a, t->b, NULL));
    assert_survives(uk_simulation_mass_matrix(t->sim, t->a, NULL));
    assert_survives(
        uk_simulation_inverse_dynamics(t->sim, NULL, NULL, 0, PARAMS, 3, t->a, t->b, t->c, NULL));
    assert_survives(uk_simulation_inverse_dynamics(t->sim, NULL, (int[]){1}, 1, PARAMS, 3, t->a,
                                                   t->b, t->c, NULL));
    assert_survives(uk_simulation_jacobians_to_maximal(t->sim, PARAMS, 3, t->a, t->b, NULL));
    assert_survives(uk_simulation_jacobians_from_maximal(t->sim, PARAMS, 3, t->a, t->b, NULL));
    uk_simulation_body_states(t->sim, t->a);
    assert_survives(uk_simulation_set_body_states(t->sim, t->a, NULL));
    assert_survives(uk_simulation_set_mocap(t->sim, 0, (double[]){0, 0, -1}, NULL, NULL));

    double open[WORKSHOP_NX];
    workshop_start(t->model, open);
    open[7] = 0.2;
    t->start = open;
    assert_survives(uk_simulation_linearize_assembly(t->sim, NULL, 0, PARAMS, 3, t->a, t->b, NULL));
    assert_survives(uk_simulation_assemble(t->sim, NULL, 0, NULL));
}

static void test_snapshots_of_a_mechanism(void **state) {
    bench *t = *state;
    t->model = load(WORKSHOP);
    renew(t);
    for (int i = 0; i < 5; i++) {
        assert_succeeds(uk_simulation_step(t->sim, NULL, 0, NULL, &error));
    }
    assert_true(uk_simulation_contact_count(t->sim) > 0);
    uk_bytes bytes = {0};
    assert_survives_each_failure(uk_simulation_snapshot(t->sim, &bytes, NULL));
    assert_survives(uk_simulation_restore(t->sim, bytes.data, bytes.length, NULL));
    uk_bytes_free(&bytes);
}

/* So many contacts between moving bodies go sparse. */
static void test_sparse_pile(void **state) {
    bench *t = *state;
    t->model = ball_pyramid(3);
    check_step_and_gradients(t, NULL, 0);
    assert_true(t->sim->stepper.ladder.solver.newton.is_sparse);
}

static void test_sparse_pile_on_the_last_rung(void **state) {
    bench *t = *state;
    t->model = ball_pyramid(3);
    assert_survives_afresh((renew(t), t->sim->stepper.ladder.first_start = UK_STARTS),
                           uk_simulation_step(t->sim, NULL, 0, NULL, NULL));
}

/* So many rows of closures make the projection of the velocity sparse too. */
static void test_sparse_closures(void **state) {
    bench *t = *state;
    uk_builder *builder = new_builder(NULL);
    for (int i = 0; i < 8; i++) {
        uk_body_spec body = unit_body(NULL, UK_WORLD);
        body.position[0] = i;
        uk_closure_spec weld = UK_CLOSURE_SPEC_INIT;
        weld.child = add_body(builder, body);
        weld.parent = i > 0 ? weld.child - 1 : UK_WORLD;
        add_joint(builder, joint_of(NULL, weld.child, UK_JOINT_FREE));
        assert_succeeds(uk_builder_add_closure(builder, &weld, NULL, &error));
    }
    t->model = finish(builder);
    check_step_and_gradients(t, NULL, 0);
    assert_true(t->sim->stepper.projector.solver.newton.is_sparse);
}

static void test_pile_of_every_shape(void **state) {
    bench *t = *state;
    t->model = pile_of_every_shape();
    renew(t);
    for (int i = 0; i < 14; i++) {
        assert_succeeds(uk_simulation_step(t->sim, NULL, 0, NULL, &error));
    }
    uk_simulation_state(t->sim, t->c);
    t->start = t->c;
    assert_survives(
        uk_simulation_linearize(t->sim, NULL, 0, NULL, 0, t->a, NULL, NULL, NULL, NULL));
    for (int geom = 0; geom < PILE_BODIES; geom++) {
        uk_distance distance = UK_DISTANCE_INIT;
        assert_survives(uk_simulation_distance(t->sim, geom, PILE_BODIES, NULL, 0, &distance, t->a,
                                               NULL, NULL));
    }
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(test_steps_of_a_mechanism),         TEST(test_queries_of_a_mechanism),
        TEST(test_snapshots_of_a_mechanism),     TEST(test_sparse_pile),
        TEST(test_sparse_pile_on_the_last_rung), TEST(test_sparse_closures),
        TEST(test_pile_of_every_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

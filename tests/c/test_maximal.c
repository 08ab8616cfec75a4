#include "src/model/maximal.h"
#include "src/model/model.h"
#include "tests/c/building.h"

enum { MOST_BODIES = 3, ROOM = MOST_BODIES * UK_BODY_STATE_SIZE };

static void body_states_at(const uk_model *model, const double *state, double *body_states) {
    uk_simulation *simulation = NULL;
    assert_succeeds(uk_simulation_create(model, NULL, &simulation, &error));
    assert_succeeds(uk_simulation_set_state(simulation, state, &error));
    uk_simulation_body_states(simulation, body_states);
    uk_simulation_free(simulation);
}

static int add_random_body(uk_builder *builder, int parent, uint64_t *seed) {
    uk_body_spec body = unit_body(NULL, parent);
    fill_random(seed, 1, body.position, 3);
    fill_random(seed, 1, body.quaternion, 4);
    return add_body(builder, body);
}

/* A free body, one welded to it, and on that one with the joints that `letters` spell. */
static uk_model *random_model(const char *letters, double anchor_spread, uint64_t *seed) {
    uk_builder *builder = new_builder(NULL);
    const int base = add_random_body(builder, UK_WORLD, seed);
    const int limb = add_random_body(builder, add_random_body(builder, base, seed), seed);
    for (; *letters; letters++) {
        const uk_joint_type turning = *letters == 'b' ? UK_JOINT_BALL : UK_JOINT_HINGE;
        uk_joint_spec joint = joint_of(NULL, limb, *letters == 's' ? UK_JOINT_SLIDE : turning);
        if (*letters != 'z') { /* A 'z' is a hinge about z. */
            fill_random(seed, 1, joint.axis, 3);
        }
        fill_random(seed, *letters == 'z' ? 1 : anchor_spread, joint.position, 3);
        joint.reference = random_unit(seed);
        joint.armature = 0.1;
        add_joint(builder, joint);
    }
    add_joint(builder, joint_of(NULL, base, UK_JOINT_FREE));
    return finish(builder);
}

static void assert_same_body_states(const double *actual, const double *expected) {
    const double tolerance = 1e-9; /* Rounding, magnified near singular poses. */
    for (int first = 0; first < ROOM; first += UK_BODY_STATE_SIZE) {
        const uk_vec3 turn = uk_quat_difference(uk_quat_load(actual + first + 3),
                                                uk_quat_load(expected + first + 3));
        assert_all_near(actual + first, expected + first, 3, tolerance);
        assert_near(uk_vec3_norm(turn), 0, tolerance);
        assert_all_near(actual + first + 7, expected + first + 7, 6, tolerance);
    }
}

static void check_round_trips(const uk_model *model, uint64_t *seed) {
    const int nx = uk_model_nx(model);
    double truth[ROOM];
    double fitted[ROOM];
    double given[ROOM];
    double reached[ROOM];
    fill_random(seed, 7, truth, nx);
    uk_model_normalize_qpos(model, truth);
    body_states_at(model, truth, given);

    memcpy(fitted, truth, (size_t)nx * sizeof *fitted);
    assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));
    assert_all_near(fitted, truth, nx, 1e-7); /* Some random poses are nearly singular. */

    fill_random(seed, 7, fitted, nx);
    assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));
    body_states_at(model, fitted, reached);
    assert_same_body_states(reached, given);
}

static void test_body_states_round_trip_from_any_guess(void **state) {
    (void)state;
    const char *joints[] = {"h",  "s",  "b",  "hh", "hhh", "ssh",   "hs",
                            "sb", "bs", "hb", "zz", "zzz", "ssshhh"};
    const double anchor_spreads[] = {0, 0.1, 10};
    uint64_t seed = 4;
    for (size_t i = 0; i < sizeof joints / sizeof *joints; i++) {
        for (int trial = 0; trial < 150; trial++) {
            uk_model *model = random_model(joints[i], anchor_spreads[trial % 3], &seed);
            check_round_trips(model, &seed);
            uk_model_free(model);
        }
    }
}

/* A bob 1 m from a hinge about z, and a tip welded 1 m beyond it. */
static uk_model *pendulum(void) {
    uk_builder *builder = new_builder(NULL);
    uk_body_spec body = unit_body("bob", UK_WORLD);
    body.position[0] = 1;
    uk_joint_spec hinge = joint_of(NULL, add_body(builder, body), UK_JOINT_HINGE);
    hinge.position[0] = -1;
    add_joint(builder, hinge);
    body.name = "tip";
    body.parent = hinge.body;
    add_body(builder, body);
    return finish(builder);
}

static void swing(double angle, double speed, double *body_states) {
    for (int radius = 1; radius <= 2; radius++, body_states += UK_BODY_STATE_SIZE) {
        const double x = radius * cos(angle);
        const double y = radius * sin(angle);
        set3(body_states, x, y, 0);
        uk_quat_store((uk_quat){.w = cos(angle / 2), .z = sin(angle / 2)}, body_states + 3);
        set3(body_states + 7, -speed * y, speed * x, 0);
        set3(body_states + 10, 0, 0, speed);
    }
}

static void test_hinge_takes_the_nearest_turn(void **state) {
    (void)state;
    uk_model *model = pendulum();
    double given[ROOM];
    double fitted[2] = {20, 0};
    swing(2, 3, given);

    assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));

    assert_all_near(fitted, (double[]){2 + 6 * UK_PI, 3}, 2, 1e-13);
    uk_model_free(model);
}

static void test_single_precision_input_is_accepted(void **state) {
    (void)state;
    uk_model *model = pendulum();
    double given[ROOM] = {0};
    double fitted[2] = {0};
    swing(2, 300, given);
    for (int i = 0; i < ROOM; i++) {
        given[i] = (float)given[i];
    }

    assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));

    assert_near(fitted[0], 2, 1e-7);
    uk_model_free(model);
}

static void test_what_joints_and_welds_forbid_is_refused(void **state) {
    (void)state;
    static const struct {
        int entry;
        double value;
        const char *part;
    } cases[] = {
        {2, 1e-5, "body \"bob\": position is 1e-05 m from what its joints allow"},
        {4, 1e-3, "body \"bob\": orientation is 0.002 rad"},
        {7, 0.5, "body \"bob\": linear velocity is 0.5 m/s"},
        {10, 0.5, "body \"bob\": angular velocity is 0.5 rad/s"},
        {15, 0.1, "body \"tip\": position is 0.1 m from what the weld to its parent allows"},
        {25, 2, "body \"tip\": angular velocity is 2 rad/s"},
        {16, 0, "body \"tip\": quaternion is zero"},
        {14, NAN, "body \"tip\": state[1] is NaN"},
        {0, 1e308, "body \"bob\": position"},
        {8, 1e308, "body \"bob\": linear velocity"},
    };
    uk_model *model = pendulum();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double given[ROOM];
        double fitted[2] = {1, 2};
        swing(0, 0, given);
        given[cases[i].entry] = cases[i].value;

        assert_refused(uk_model_state_from_bodies(model, given, fitted, &error), UK_BAD_ARGUMENT,
                       cases[i].part);
        assert_all_near(fitted, (double[]){1, 2}, 2, 0);
    }
    uk_model_free(model);
}

/* Hinges about x, y and z through one point. */
static uk_model *gimbal(void) {
    uk_builder *builder = new_builder(NULL);
    const int body = add_body(builder, unit_body(NULL, UK_WORLD));
    for (int axis = 0; axis < 3; axis++) {
        uk_joint_spec hinge = joint_of(NULL, body, UK_JOINT_HINGE);
        uk_vec3_store(uk_vec3_basis(axis), hinge.axis);
        add_joint(builder, hinge);
    }
    return finish(builder);
}

/* The angles (a, b, c) and (a + pi, pi - b, c + pi) give the same orientation. */
static void test_gimbal_takes_the_nearer_euler_angles(void **state) {
    (void)state;
    uk_model *model = gimbal();
    uint64_t seed = 5;
    double given[ROOM];
    const double roots[2][6] = {{0.3, 1.2, -0.4}, {0.3 + UK_PI, UK_PI - 1.2, -0.4 + UK_PI}};
    body_states_at(model, roots[0], given);
    for (int trial = 0; trial < 100; trial++) {
        const double *root = roots[trial % 2];
        double fitted[6] = {0};
        for (int i = 0; i < 3; i++) {
            fitted[i] = root[i] + 1.2 * random_unit(&seed); /* Under half the way to the other. */
        }
        assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));
        assert_all_near(fitted, root, 6, 1e-12);
    }
    uk_model_free(model);
}

static void test_gimbal_is_solved_at_and_near_its_lock(void **state) {
    (void)state;
    uk_model *model = gimbal();
    uint64_t seed = 6;
    for (int trial = 0; trial < 170; trial++) {
        const double truth[6] = {1, UK_PI / 2 + pow(10, -(trial % 17)), -2, 1, 2, 3};
        double given[ROOM] = {0};
        double reached[ROOM] = {0};
        double fitted[6] = {0};
        fill_random(&seed, 3, fitted, 3);
        body_states_at(model, truth, given);

        assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));

        body_states_at(model, fitted, reached);
        const uk_vec3 miss = uk_quat_difference(uk_quat_load(reached + 3), uk_quat_load(given + 3));
        assert_near(uk_vec3_norm(miss), 0, 1e-6);
        assert_all_near(reached + 10, given + 10, 3, 1e-5); /* 1e-6 of the speed. */
    }
    uk_model_free(model);
}

static void test_free_body_keeps_its_quaternion_and_spins_in_its_own_axes(void **state) {
    (void)state;
    uk_builder *builder = new_builder(NULL);
    add_joint(builder, joint_of(NULL, add_body(builder, unit_body(NULL, UK_WORLD)), UK_JOINT_FREE));
    uk_model *model = finish(builder);
    /* The turn takes the body's x, y and z to the world's y, z and x. */
    const double given[] = {1e4, 2, 3, -0.5, -0.5, -0.5, -0.5, 4, 5, 6, 7, 8, 9};
    const double expected[] = {1e4, 2, 3, -0.5, -0.5, -0.5, -0.5, 4, 5, 6, 8, 9, 7};
    double fitted[13] = {[3] = 1};

    assert_succeeds(uk_model_state_from_bodies(model, given, fitted, &error));

    assert_all_near(fitted, expected, 13, 1e-11); /* Rounding at 1e4. */
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_body_states_round_trip_from_any_guess),
        cmocka_unit_test(test_hinge_takes_the_nearest_turn),
        cmocka_unit_test(test_single_precision_input_is_accepted),
        cmocka_unit_test(test_what_joints_and_welds_forbid_is_refused),
        cmocka_unit_test(test_gimbal_takes_the_nearer_euler_angles),
        cmocka_unit_test(test_gimbal_is_solved_at_and_near_its_lock),
        cmocka_unit_test(test_free_body_keeps_its_quaternion_and_spins_in_its_own_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "src/model/model.h"
#include "tests/c/building.h"

/* A free joint, a hinge, a ball and a slide. */
enum { NQ = 13, NV = 11 };

static const double rounding = 1e-14; /* A few dozen operations on numbers near 1. */

static int build_model(void **state) {
    const uk_joint_type types[] = {UK_JOINT_FREE, UK_JOINT_HINGE, UK_JOINT_BALL, UK_JOINT_SLIDE};
    uk_builder *builder = new_builder(NULL);
    for (int i = 0; i < 4; i++) {
        add_joint(builder, joint_of(NULL, add_body(builder, unit_body(NULL, i - 1)), types[i]));
    }
    *state = finish(builder);
    return 0;
}

static int free_model(void **state) {
    uk_model_free(*state);
    return 0;
}

/* A quarter turn about z, then one about the body's own x, is a third of a turn about 1 1 1. */
static void test_moves_are_in_world_axes_and_turns_in_body_axes(void **state) {
    const double quarter = UK_PI / 2;
    double qpos[NQ] = {1, 2, 3, 1, 0, 0, 1, 0.5, 2, 0, 0, 2, 4};
    const double dq[NV] = {1, 0, 0, quarter, 0, 0, 7, quarter, 0, 0, -1};
    const double expected[NQ] = {2, 2, 3, 0.5, 0.5, 0.5, 0.5, 7.5, 0.5, 0.5, 0.5, 0.5, 3};

    assert_succeeds(uk_model_integrate(*state, qpos, dq, qpos, &error));

    assert_all_near(qpos, expected, NQ, rounding);
}

static void test_difference_undoes_integrate(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        double from[NQ];
        double to[NQ];
        double dq[NV];
        double recovered[NV];
        fill_random(&seed, 2, from, NQ);
        fill_random(&seed, 1.8 * pow(10, -(trial % 12)), dq, NV); /* Turns stay under pi. */

        assert_succeeds(uk_model_integrate(*state, from, dq, to, &error));
        assert_succeeds(uk_model_difference(*state, from, to, recovered, &error));

        assert_all_near(recovered, dq, NV, rounding);
    }
}

static void test_quaternions_go_the_short_way_and_hinges_do_not(void **state) {
    double from[NQ];
    double to[NQ];
    double dq[NV] = {[5] = 1.5 * UK_PI, [6] = 1.5 * UK_PI};
    uk_model_qpos0(*state, from);

    assert_succeeds(uk_model_integrate(*state, from, dq, to, &error));
    assert_succeeds(uk_model_difference(*state, from, to, dq, &error));

    assert_near(dq[5], -UK_PI / 2, rounding);
    assert_near(dq[6], 1.5 * UK_PI, rounding);
}

static void test_normalizing_twice_changes_no_bit(void **state) {
    uint64_t seed = 2;
    for (int exponent = -300; exponent <= 300; exponent++) {
        double once[NQ];
        double twice[NQ];
        fill_random(&seed, pow(10, exponent), once, NQ);
        uk_model_normalize_qpos(*state, once);
        memcpy(twice, once, sizeof twice);
        uk_model_normalize_qpos(*state, twice);

        assert_near(uk_quat_norm(uk_quat_load(once + 8)), 1, rounding);
        assert_memory_equal(once, twice, sizeof once);
    }
}

static void test_bad_input_is_named_and_nothing_is_written(void **state) {
    double good[NQ];
    double bad[NQ];
    double result[NQ] = {0};
    double dq[NV] = {[4] = NAN};
    uk_model_qpos0(*state, good);
    uk_model_qpos0(*state, bad);
    bad[8] = 0;

    assert_refused(uk_model_integrate(*state, good, dq, result, &error), UK_BAD_ARGUMENT,
                   "dq[4] is NaN");
    assert_refused(uk_model_difference(*state, good, bad, result, &error), UK_BAD_ARGUMENT,
                   "qpos_to[8] to [11], the quaternion of joint \"joint2\", is zero");
    assert_all_near(result, (double[NQ]){0}, NQ, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_moves_are_in_world_axes_and_turns_in_body_axes),
        cmocka_unit_test(test_difference_undoes_integrate),
        cmocka_unit_test(test_quaternions_go_the_short_way_and_hinges_do_not),
        cmocka_unit_test(test_normalizing_twice_changes_no_bit),
        cmocka_unit_test(test_bad_input_is_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, build_model, free_model);
}

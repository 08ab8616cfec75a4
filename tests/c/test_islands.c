/* Islands share groups of lanes with one another, and their trees among themselves. */
#include "src/dynamics/islands.h"
#include "src/simulation/simulation.h"
#include "tests/c/scenes.h"

/* A ball that rests on a gimbal's, and a third far off. The gimbal's axes nearly sum to zero. */
static uk_model *ball_on_gimbal(void) {
    uk_builder *builder = new_builder(NULL);
    add_loose(builder, UK_SHAPE_SPHERE, 0, 0, 0.2);
    const int gimbal = add_body(builder, unit_body(NULL, UK_WORLD));
    add_geom(builder, geom_of(NULL, gimbal, UK_SHAPE_SPHERE, 0.1));
    for (int k = 0; k < 3; k++) {
        uk_joint_spec hinge = joint_of(NULL, gimbal, UK_JOINT_HINGE);
        set3(hinge.axis, cos(2 * UK_PI * k / 3), sin(2 * UK_PI * k / 3), 0.1);
        add_joint(builder, hinge);
    }
    add_loose(builder, UK_SHAPE_SPHERE, 5, 0, 0);
    return finish(builder);
}

/* Three whole turns about those axes have a small twist, so only placing the link shows them. */
static void test_an_iterate_that_turns_too_far_does_not_spoil_the_next(void **state) {
    (void)state;
    uk_model *model = ball_on_gimbal();
    uk_simulation *simulation = simulate(model);
    assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
    uk_stepper *stepper = &simulation->stepper;
    uk_island_open(stepper, 0);
    const uk_problem *problem = &stepper->islands.problem;
    assert_int_equal(problem->tree->size, 9);
    const double rate = 2 * UK_PI / stepper->h;

    assert_false(problem->evaluate(problem, (const double[9]){[6] = rate, rate, rate}));
    assert_true(problem->evaluate(problem, (const double[9]){0}));

    uk_island_close(stepper);
    uk_simulation_free(simulation);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_iterate_that_turns_too_far_does_not_spoil_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Each rung of the solver's ladder, made to do the work alone. */
#include "src/simulation/simulation.h"
#include "tests/c/scenes.h"

static const double FALL = 9.81 * 0.01; /* g h */

static uk_simulation *sliding_box(uk_model **model) {
    uk_builder *builder = new_floor();
    add_loose(builder, UK_SHAPE_BOX, 0, 0, 0.1);
    *model = finish(builder);
    uk_simulation *simulation = simulate(*model);
    const double state[13] = {0, 0, 0.1, 1, 0, 0, 0, 1.8, 2.4};
    assert_succeeds(uk_simulation_set_state(simulation, state, &error));
    return simulation;
}

static void test_every_rung_slows_a_box_by_mu_g(void **state) {
    (void)state;
    for (uk_start rung = UK_START_BOLD; rung <= UK_STARTS; rung++) {
        uk_model *model = NULL;
        uk_simulation *simulation = sliding_box(&model);
        simulation->stepper.ladder.first_start = rung;
        for (int i = 0; i < 10; i++) {
            uk_step_info info = UK_STEP_INFO_INIT;
            assert_succeeds(uk_simulation_step(simulation, NULL, 0, &info, &error));
            assert_true(info.converged && info.substeps == 1);
        }
        const double speed = 3 - 10 * 0.5 * FALL;
        const double expected[6] = {0.6 * speed, 0.8 * speed};
        assert_all_near(simulation->state + 7, expected, 6, 1e-6); /* The default tolerance. */
        uk_simulation_free(simulation);
        uk_model_free(model);
    }
}

/* Smoothing makes the solution unique. */
static void test_every_rung_gives_a_pile_the_same_motion(void **state) {
    (void)state;
    enum { NX = 14 * 13 };
    uk_model *model = ball_pyramid(3);
    double ends[UK_STARTS + 1][NX];
    for (uk_start rung = UK_START_BOLD; rung <= UK_STARTS; rung++) {
        uk_simulation *simulation = simulate(model);
        simulation->stepper.ladder.first_start = rung;
        for (int i = 0; i < 5; i++) {
            assert_succeeds(uk_simulation_step(simulation, NULL, 1e-3, NULL, &error));
        }
        assert_true(simulation->stepper.ladder.solver.newton.is_sparse);
        uk_simulation_state(simulation, ends[rung]);
        assert_all_near(ends[rung], ends[0], NX, 1e-5);
        uk_simulation_free(simulation);
    }
    uk_model_free(model);
}

/* From no estimate at all, the bounds fall short, and the residual says so. */
static void test_last_resort_does_not_penetrate_or_add_energy(void **state) {
    (void)state;
    uk_model *model = NULL;
    uk_simulation *simulation = sliding_box(&model);
    uk_stepper *stepper = &simulation->stepper;
    assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));

    assert_int_equal(uk_ladder_solve_fixed_bounds(&stepper->ladder, &stepper->problem, stepper->u),
                     UK_SOLVED);

    const double loss = 3 - hypot(stepper->u[0], stepper->u[1]);
    assert_true(loss > 0.8 * 0.5 * FALL && loss < 0.5 * FALL);
    assert_true(stepper->ladder.solver.residual > 1e-4);
    for (int i = 0; i < stepper->roles.count; i++) {
        assert_true(stepper->roles.items[i].contact.touch.end.gap > -1e-8);
    }
    uk_simulation_free(simulation);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_rung_slows_a_box_by_mu_g),
        cmocka_unit_test(test_every_rung_gives_a_pile_the_same_motion),
        cmocka_unit_test(test_last_resort_does_not_penetrate_or_add_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

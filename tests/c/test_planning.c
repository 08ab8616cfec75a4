#include "tests/c/loading.h"

enum { NX = 13, NDX = 12, NU = 3, STEPS = 10 };

static const char BOX[] =
    "<mujoco><option timestep='0.1'/><default><geom friction='0.5'/></default><worldbody>"
    "<geom type='plane' size='3 3 0.1'/><body pos='0 0 0.25'><freejoint name='j'/>"
    "<geom type='box' size='0.25 0.25 0.25' mass='1'/></body></worldbody><actuator>"
    "<motor joint='j' gear='1 0 0 0 0 0' ctrlrange='-7 7'/><motor joint='j' gear='0 1 0 0 0 0'/>"
    "<motor joint='j' gear='0 0 1 0 0 0'/></actuator></mujoco>";
static const double START[NX] = {0, 0, 0.25, 1};
static const double GOAL[NX] = {0.5, 0, 0.25, 1};
static const double IDENTITY[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
static const double ALLOWED_MISS = 1e-4; /* The default constraint_tolerance. */

/* The box's sideways speed. It fails when `context` has counted down to zero. */
static int drift(void *context, int knot, const double *state, const double *ctrl, double *residual,
                 double *jacobian) {
    (void)knot;
    (void)ctrl;
    residual[0] = state[8];
    if (jacobian) {
        jacobian[7] = 1;
    }
    return (*(int *)context)-- == 0;
}

/* A term of each kind. */
static uk_planner *box_planner(const uk_model *model, int threads, void *countdown) {
    const size_t size = sizeof(uk_plan_term);
    const uk_plan_term terms[] = {
        {.size = size, .kind = UK_TERM_STATE, .first_knot = STEPS, .targets = GOAL},
        {.size = size, .kind = UK_TERM_CTRL, .weights = IDENTITY},
        {.size = size, .kind = UK_TERM_POSITION, .targets = GOAL, .weights = IDENTITY},
        {.size = size, .kind = UK_TERM_ORIENTATION, .targets = GOAL + 3, .weights = IDENTITY},
        {.size = size,
         .kind = UK_TERM_FUNCTION,
         .weights = IDENTITY,
         .rows = 1,
         .function = drift,
         .context = countdown}};
    const uk_plan_term *const list[] = {terms, terms + 1, terms + 2, terms + 3, terms + 4};
    const uk_planner_options options = {.size = sizeof options, .threads = threads};
    uk_planner *planner = NULL;
    assert_int_equal(uk_planner_create(model, STEPS, list, 5, &options, &planner, NULL), UK_OK);
    return planner;
}

static void test_box_slides_to_its_goal_with_the_same_bits_on_two_threads(void **state) {
    (void)state;
    uk_model *model = load(BOX);
    int never = -1;
    double states[2][(STEPS + 1) * NX];
    double gains[2][STEPS * NU * NDX];
    double ctrl[STEPS * NU];
    for (int i = 0; i < 2; i++) {
        uk_planner *planner = box_planner(model, i + 1, &never);
        uk_plan_info info = UK_PLAN_INFO_INIT;
        assert_int_equal(uk_planner_solve(planner, START, NULL, NULL, &info, NULL), UK_OK);
        assert_string_equal(info.reason, "converged");
        assert_int_equal(uk_planner_plan(planner, states[i], ctrl, gains[i], NULL), UK_OK);
        uk_planner_free(planner);
    }
    assert_memory_equal(states[0], states[1], sizeof states[0]);
    assert_memory_equal(gains[0], gains[1], sizeof gains[0]);

    assert_int_equal(uk_rollout(model, 1, STEPS, START, ctrl, NULL, states[1], NULL), UK_OK);
    assert_memory_equal(states[0], states[1], sizeof states[0]);
    for (int i = 0; i < NX; i++) {
        assert_near(states[1][STEPS * NX + i], GOAL[i], ALLOWED_MISS);
    }
    for (size_t knot = 0; knot < STEPS; knot++) {
        assert_true(fabs(ctrl[knot * NU]) <= 7);
    }
    uk_model_free(model);
}

static void test_controller_replans_from_each_state_until_a_term_fails(void **state) {
    (void)state;
    uk_model *model = load(BOX);
    int countdown = -1;
    uk_planner *planner = box_planner(model, 2, &countdown);
    double sketch[STEPS + 1][NX];
    for (int knot = 0; knot <= STEPS; knot++) {
        memcpy(sketch[knot], START, sizeof START);
        sketch[knot][0] = GOAL[0] * knot / STEPS;
    }
    double ctrl[NU];
    assert_int_equal(uk_planner_control(planner, START, ctrl, NULL, NULL), UK_BAD_ARGUMENT);
    assert_int_equal(uk_planner_solve(planner, START, NULL, (double *)sketch, NULL, NULL), UK_OK);

    for (int update = 0; update < 3; update++) {
        const double *now = sketch[update];
        double planned[STEPS * NU];
        double states[2][(STEPS + 1) * NX];
        assert_int_equal(uk_planner_control(planner, now, ctrl, NULL, NULL), UK_OK);
        assert_int_equal(uk_planner_plan(planner, states[0], planned, NULL, NULL), UK_OK);
        assert_int_equal(uk_rollout(model, 1, STEPS, now, planned, NULL, states[1], NULL), UK_OK);
        assert_memory_equal(states[0], states[1], sizeof states[0]);
        assert_memory_equal(ctrl, planned, sizeof ctrl);
        assert_true(fabs(ctrl[0]) <= 7);
    }

    countdown = 3 * STEPS;
    assert_int_equal(uk_planner_control(planner, START, ctrl, NULL, NULL), UK_STOPPED);
    assert_int_equal(uk_planner_plan(planner, NULL, NULL, NULL, NULL), UK_BAD_ARGUMENT);
    uk_planner_free(planner);
    uk_model_free(model);
}

/* With a cost on its speed alone, a unit mass is v' = v + h u. Riccati's equation for unit weights
 * is h^2 p^2 = 1 + h^2 p, and the gain is -h p / (1 + h^2 p). */
static void test_lqr_of_a_bead_solves_riccatis_equation(void **state) {
    (void)state;
    uk_model *model =
        load("<mujoco><option timestep='0.1'/><worldbody><body><geom size='1' mass='1'/>"
             "<joint name='x' type='slide' axis='1 0 0'/></body></worldbody>"
             "<actuator><motor joint='x'/></actuator></mujoco>");
    const double h = 0.1;
    const double p = 0.5 + sqrt(0.25 + 1 / (h * h));
    const double tolerance = 1e-9; /* The gains settle to 1e-11 a step, at a rate of about h. */
    const double rest[2] = {0};
    const double on_speed[4] = {0, 0, 0, 1};
    const uk_plan_term speed = {.size = sizeof speed, .targets = rest, .weights = on_speed};
    const uk_plan_term effort = {.size = sizeof effort, .kind = UK_TERM_CTRL, .weights = IDENTITY};
    const uk_plan_term *const terms[] = {&speed, &effort};
    uk_planner *planner = NULL;
    double gains[2];

    assert_int_equal(uk_planner_create(model, 1, terms, 2, NULL, &planner, NULL), UK_OK);
    assert_int_equal(uk_planner_lqr(planner, rest, rest, gains, NULL), UK_OK);

    assert_near(gains[0], 0, tolerance);
    assert_near(gains[1], -h * p / (1 + h * h * p), tolerance);
    uk_planner_free(planner);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_box_slides_to_its_goal_with_the_same_bits_on_two_threads),
        cmocka_unit_test(test_controller_replans_from_each_state_until_a_term_fails),
        cmocka_unit_test(test_lqr_of_a_bead_solves_riccatis_equation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

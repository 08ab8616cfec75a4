/* Lack of memory in the builder and the plainest calls; and what must allocate nothing. */
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/model/maximal.h"
#include "tests/c/failing.h"
#include "tests/c/four_bar.h"
#include "tests/c/loading.h"
#include "tests/c/pile.h"
#include "tests/c/puck.h"

static uk_model *build_despite_failures(void) {
    uk_builder_options options = UK_BUILDER_OPTIONS_INIT;
    options.source = "ball.xml";
    const uk_body_spec body = unit_body("ball", UK_WORLD);
    const uk_joint_spec joint = joint_of(NULL, 0, UK_JOINT_FREE);
    const uk_geom_spec floor = geom_of("floor", UK_WORLD, UK_SHAPE_PLANE, 1);
    const uk_geom_spec skin = geom_of(NULL, 0, UK_SHAPE_SPHERE, 0);
    const uk_actuator_spec motor = actuator_of("motor", 0, UK_ACTUATOR_MOTOR);
    uk_pair_spec pair = UK_PAIR_SPEC_INIT;
    pair.geoms[1] = 1;
    uk_builder *builder = NULL;
    uk_model *model = NULL;
    assert_survives_each_failure(uk_builder_create(&options, &builder, NULL));
    assert_survives_each_failure(uk_builder_add_body(builder, &body, NULL, NULL));
    assert_survives_each_failure(uk_builder_add_joint(builder, &joint, NULL, NULL));
    assert_survives_each_failure(uk_builder_add_geom(builder, &floor, NULL, NULL));
    assert_survives_each_failure(uk_builder_add_geom(builder, &skin, NULL, NULL));
    assert_survives_each_failure(uk_builder_add_actuator(builder, &motor, NULL, NULL));
    assert_survives_each_failure(uk_builder_add_pair(builder, &pair, NULL));
    uk_visual_spec visual = UK_VISUAL_SPEC_INIT;
    visual.name = "marker";
    assert_survives_each_failure(uk_builder_add_visual(builder, &visual, NULL));
    assert_survives_each_failure(uk_builder_exclude(builder, UK_WORLD, 0, NULL));
    assert_survives_each_failure(uk_builder_warn(builder, 1, "a warning", NULL));
    assert_survives_each_failure(uk_builder_build(builder, &model, NULL));
    uk_builder_free(builder);
    return model;
}

static void test_failed_calls_leave_the_builder_as_it_was(void **state) {
    (void)state;
    uk_model *model = build_despite_failures();
    assert_int_equal(uk_model_count(model, UK_BODY), 1);
    assert_int_equal(uk_model_count(model, UK_GEOM), 2);
    assert_int_equal(uk_model_warning_count(model), 1);
    uk_model_free(model);
}

static void test_calls_on_a_model_report_lack_of_memory(void **state) {
    (void)state;
    uk_model *model = build_despite_failures();
    const char *names[] = {"body.ball.mass", "geom.floor.friction"};
    const double values[] = {2, 0.5};
    const double on_floor[13] = {[3] = 1};
    double states[3 * 13] = {[3] = 1};
    uk_model *replaced = NULL;

    assert_survives_each_failure(uk_model_replace(model, names, 2, values, &replaced, NULL));
    assert_survives_each_failure(uk_model_state_from_bodies(model, on_floor, states, NULL));
    assert_survives_each_failure(uk_rollout(model, 1, 2, on_floor, NULL, NULL, states, NULL));

    const uk_plan_term goal = {.size = sizeof goal, .targets = on_floor};
    const uk_plan_term *const terms[] = {&goal};
    uk_planner *planner = NULL;
    assert_survives_each_failure(uk_planner_create(model, 2, terms, 1, NULL, &planner, NULL));

    uk_planner_free(planner);
    uk_model_free(replaced);
    uk_model_free(model);
}

static void test_training_survives_each_failure(void **state) {
    (void)load_puck(state);
    const uk_environment_options options = puck_options();
    uk_environment *environment = NULL;
    uk_learner *learner = NULL;
    assert_survives_each_failure(uk_environment_create(*state, &options, &environment, NULL));
    assert_survives_each_failure(uk_learner_create(environment, NULL, &learner, NULL));
    assert_survives_each_failure(uk_learner_update(learner, NULL));
    assert_int_equal(uk_learner_periods(learner), WORLDS * 16); /* One window, and no more. */
    uk_learner_free(learner);
    uk_environment_free(environment);
    (void)free_puck(state);
}

static void test_load_survives_each_failure(void **state) {
    (void)state;
    const char *const texts[] = {
        "<mujoco><default><geom size='1'/></default><worldbody><body><joint name='j'/><geom/>"
        "</body></worldbody><actuator><motor joint='j'/></actuator></mujoco>",
        "<robot name='r'><link name='a'/><link name='b'/><joint name='j' type='fixed'>"
        "<parent link='a'/><child link='b'/></joint></robot>",
        "<mujoco><asset><mesh name='flat' vertex='0 0 0 1 0 0 0 1 0' inertia='exact'/>"
        "<hfield name='h' nrow='2' ncol='3' size='1 1 1 1'/></asset><worldbody>"
        "<geom type='hfield' hfield='h'/><body><geom name='g' type='mesh' mesh='flat'/>"
        "<geom type='box' mesh='flat' contype='0' conaffinity='0'/></body></worldbody>"
        "<custom><numeric name='geom.g.restitution' data='1'/></custom></mujoco>"};
    for (int i = 0; i < 3; i++) {
        uk_model *model = NULL;
        assert_survives_each_failure(
            uk_model_load_text(texts[i], strlen(texts[i]), NULL, NULL, &model, NULL));
        uk_model_free(model);
    }
}

static void test_meshes_survive_each_failure(void **state) {
    (void)state;
    const double distances[27] = {-1, 1, 1, -1, -1, 1, [13] = -2};
    const uk_distance_grid grid = {
        .size = sizeof grid, .distances = distances, .counts = {3, 3, 3}, .spacing = {1, 1, 1}};
    uk_mesh *mesh = NULL;
    assert_survives_each_failure(uk_mesh_from_distances(&grid, NULL, &mesh, NULL));
    uk_builder *builder = new_builder(NULL);
    uk_geom_spec geom = geom_of("g", UK_WORLD, UK_SHAPE_MESH, 0);
    geom.mesh = mesh;
    add_geom(builder, geom);
    uk_model *model = NULL;
    uk_model *moved = NULL;
    const char *name = "geom.g.vertices";
    double vertices[3 * 200];
    assert_true(uk_mesh_vertex_count(mesh) <= 200);
    uk_mesh_vertices(mesh, vertices);

    assert_survives_each_failure(uk_builder_build(builder, &model, NULL));
    assert_survives_each_failure(uk_model_replace(model, &name, 1, vertices, &moved, NULL));

    uk_bytes bytes = {0};
    uk_model *decoded = NULL;
    assert_survives_each_failure(uk_model_encode(moved, &bytes, NULL));
    assert_survives_each_failure(uk_model_decode(bytes.data, bytes.length, &decoded, NULL));

    uk_bytes_free(&bytes);
    uk_model_free(decoded);
    uk_model_free(moved);
    uk_model_free(model);
    uk_builder_free(builder);
    uk_mesh_release(mesh);
}

static void make_scratch_file(char *pattern) {
    const int descriptor = mkstemp(pattern);
    assert_true(descriptor >= 0 && close(descriptor) == 0);
}

static void export_despite_failures(uk_recording *recording) {
    char path[] = "/tmp/ukemi-XXXXXX";
    make_scratch_file(path);
    const char *const formats[] = {"csv", "npz", "glb", "gltf"};
    for (int i = 0; i < 4; i++) {
        const uk_export_options options = {.size = sizeof options, .format = formats[i]};
        assert_survives_each_failure(uk_recording_export(recording, path, &options, NULL));
    }
    assert_int_equal(unlink(path), 0);
}

static void test_stored_data_survives_each_failure(void **state) {
    (void)state;
    char path[] = "/tmp/ukemi-XXXXXX";
    make_scratch_file(path);
    uk_model *model = build_despite_failures();
    uk_simulation *simulation = simulate(model);
    assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
    uk_recorder *recorder = NULL;
    uk_recording *recording = NULL;
    uk_model *recorded = NULL;

    assert_survives_each_failure(uk_simulation_save(simulation, path, NULL));
    assert_survives_each_failure(uk_simulation_load(simulation, path, NULL));
    assert_survives_each_failure(uk_recorder_create(path, simulation, &recorder, NULL));
    allocations_before_failure = 0;
    for (int i = 0; i < 300; i++) {
        assert_succeeds(uk_recorder_add(recorder, NULL, NULL, &error));
    }
    assert_succeeds(uk_recorder_close(recorder, &error));
    assert_int_equal(allocations_before_failure, 0);
    assert_survives_each_failure(uk_recording_open(path, &recording, &recorded, NULL));
    assert_survives_each_failure(uk_recording_read(recording, 300, simulation, NULL, NULL, NULL));
    export_despite_failures(recording);

    uk_recording_free(recording);
    uk_model_free(recorded);
    uk_simulation_free(simulation);
    uk_model_free(model);
    assert_int_equal(unlink(path), 0);
}

/* The small pyramid takes the low-rank path, and the large one the sparse. */
static void test_warmed_up_step_and_gradients_allocate_nothing(void **state) {
    (void)state;
    enum { MOST_NDX = 14 * 12 };
    const double cotangent[MOST_NDX] = {1};
    double product[MOST_NDX];
    for (int side = 2; side <= 3; side++) {
        uk_model *model = ball_pyramid(side);
        uk_simulation *simulation = simulate(model);
        assert_survives_each_failure(uk_simulation_step(simulation, NULL, 1e-3, NULL, NULL));
        assert_survives_each_failure(
            uk_simulation_linearize(simulation, NULL, 1e-3, NULL, 0, NULL, NULL, NULL, NULL, NULL));
        allocations_before_failure = 0;
        for (int i = 0; i < 10; i++) {
            assert_succeeds(uk_simulation_step(simulation, NULL, 1e-3, NULL, &error));
            assert_succeeds(uk_simulation_linearize(simulation, NULL, 1e-3, NULL, 0, NULL, NULL,
                                                    NULL, NULL, &error));
            assert_succeeds(uk_simulation_vjp(simulation, NULL, 1e-3, NULL, 0, cotangent, product,
                                              NULL, NULL, NULL, &error));
        }
        assert_int_equal(allocations_before_failure, 0);
        allocations_before_failure = -1;
        uk_simulation_free(simulation);
        uk_model_free(model);
    }
}

/* The first fall grows the arrays as far as the later ones need. Two go by, since the reports and
 * the warm starts each take turns. */
static void test_warmed_up_pile_allocates_nothing(void **state) {
    (void)state;
    enum { STEPS = 15 }; /* Odd, so that the turns change from one fall to the next. */
    uk_model *model = pile_of_every_shape();
    uk_simulation *simulation = simulate(model);
    double start[13 * PILE_BODIES];
    uk_simulation_state(simulation, start);
    for (int fall = 0; fall < 3; fall++) {
        assert_succeeds(uk_simulation_set_state(simulation, start, &error));
        allocations_before_failure = fall < 2 ? -1 : 0;
        for (int i = 0; i < STEPS; i++) {
            assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
        }
        assert_succeeds(
            uk_simulation_linearize(simulation, NULL, 0, NULL, 0, NULL, NULL, NULL, NULL, &error));
    }
    assert_int_equal(allocations_before_failure, 0);
    allocations_before_failure = -1;
    uk_simulation_free(simulation);
    uk_model_free(model);
}

static void test_pile_steps_to_the_same_bits_after_failed_steps(void **state) {
    (void)state;
    uk_model *model = pile_of_every_shape();
    uk_simulation *troubled = simulate(model);
    uk_simulation *calm = simulate(model);
    for (int i = 0; i < 15; i++) {
        assert_survives_each_failure(uk_simulation_step(troubled, NULL, 0, NULL, NULL));
        assert_succeeds(uk_simulation_step(calm, NULL, 0, NULL, &error));
    }
    assert_same_state(model, troubled, calm);
    uk_simulation_free(troubled);
    uk_simulation_free(calm);
    uk_model_free(model);
}

/* A ball rests on a mocap tray, which is then lowered. */
static void test_warmed_up_sensors_and_mocap_allocate_nothing(void **state) {
    (void)state;
    uk_model *model = load(
        "<mujoco><worldbody><body name='tray' mocap='true'><geom type='box' size='1 1 0.1'/></body>"
        "<body pos='0 0 0.2'><freejoint/><geom size='0.1' mass='2'/>"
        "<site name='s' size='0.11' zaxis='0 0 -1'/></body></worldbody>"
        "<sensor><touch site='s'/><rangefinder site='s'/><force site='s'/></sensor></mujoco>");
    assert_int_equal(uk_model_sensor_address(model, 3), 5);
    assert_int_equal(uk_model_sensor_address(model, 4), -1);
    const char *const params[] = {"body.tray.pos"};
    double readings[5];
    double slopes[5][3];
    uk_simulation *simulation = NULL;
    assert_survives_each_failure(uk_simulation_create(model, NULL, &simulation, NULL));
    assert_survives_each_failure(uk_simulation_linearize_sensors(
        simulation, NULL, 0, params, 1, readings, NULL, NULL, slopes[0], NULL));
    assert_near(readings[0], 2 * 9.81, 1e-2); /* The default tolerance, over the step. */
    assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
    allocations_before_failure = 0;
    assert_succeeds(uk_simulation_sense(simulation, NULL, 0, readings, &error));
    assert_succeeds(uk_simulation_linearize_sensors(simulation, NULL, 0, params, 1, readings, NULL,
                                                    NULL, slopes[0], &error));
    assert_succeeds(uk_simulation_set_mocap(simulation, 0, (double[]){0, 0, -0.5}, NULL, &error));
    assert_succeeds(uk_simulation_sense(simulation, NULL, 0, readings, &error));
    assert_int_equal(allocations_before_failure, 0);
    allocations_before_failure = -1;
    assert_near(readings[0], 0, 0);
    assert_near(readings[1], 0.6, 1e-6); /* How far a hard contact yields in a step, and more. */
    assert_near(slopes[1][2], -1, 1e-9);
    uk_simulation_free(simulation);
    uk_model_free(model);
}

/* The four-bar, and a nut on a screw that a damped tendon ties to its crank. */
static uk_model *mechanism_despite_failures(void) {
    uk_builder *builder = four_bar_builder(0.01);
    uk_compound_joint_spec screw = UK_COMPOUND_JOINT_SPEC_INIT;
    screw.name = "screw";
    screw.body = add_body(builder, unit_body("nut", UK_WORLD));
    screw.freedoms = UK_CYLINDRICAL;
    screw.pitch = 0.5;
    uk_tendon_spec belt = UK_TENDON_SPEC_INIT;
    belt.name = "belt";
    belt.stiffness = 1e5;
    belt.damping = 10;
    uk_tendon_part part = UK_TENDON_PART_INIT;
    assert_survives_each_failure(uk_builder_add_compound_joint(builder, &screw, &part.joint, NULL));
    assert_survives_each_failure(uk_builder_add_tendon(builder, &belt, &part.tendon, NULL));
    assert_survives_each_failure(uk_builder_add_tendon_part(builder, &part, NULL));
    part.joint = CRANK;
    assert_survives_each_failure(uk_builder_add_tendon_part(builder, &part, NULL));
    uk_model *model = NULL;
    assert_survives_each_failure(uk_builder_build(builder, &model, NULL));
    uk_builder_free(builder);
    assert_int_equal(uk_model_count(model, UK_JOINT), BARS + 2);
    return model;
}

static void test_mechanism_survives_each_failure(void **state) {
    (void)state;
    uk_model *model = mechanism_despite_failures();
    const char *name = "tendon.cord.stiffness";
    const double stiffness = 40;
    const double ctrl[2] = {1, -2};
    double d_ctrl[2 * (BARS + 2)];
    double d_params[BARS + 2];
    uk_model *replaced = NULL;
    uk_simulation *simulation = NULL;

    assert_survives_each_failure(uk_model_replace(model, &name, 1, &stiffness, &replaced, NULL));
    assert_survives_each_failure(uk_simulation_create(replaced, NULL, &simulation, NULL));
    assert_survives_each_failure(uk_simulation_assemble(simulation, NULL, 0, NULL));
    assert_survives_each_failure(
        uk_simulation_equilibrate(simulation, ctrl, &name, 1, d_ctrl, d_params, NULL));

    uk_simulation_free(simulation);
    uk_model_free(replaced);
    uk_model_free(model);
}

/* One step goes without the pin, and the next closes it again. */
static void test_warmed_up_mechanism_allocates_nothing(void **state) {
    (void)state;
    enum { WARMING_STEPS = 3, STEPS = 20 };
    uk_model *model = mechanism_despite_failures();
    const double ctrl[2] = {1, -2};
    for (int order = 1; order <= 2; order++) {
        const uk_simulation_options options = {.size = sizeof options, .order = order};
        uk_simulation *simulation = NULL;
        assert_succeeds(uk_simulation_create(model, &options, &simulation, &error));
        for (int i = 0; i < WARMING_STEPS; i++) {
            assert_survives_each_failure(uk_simulation_step(simulation, ctrl, 0, NULL, NULL));
            assert_survives_each_failure(uk_simulation_linearize(simulation, ctrl, 0, NULL, 0, NULL,
                                                                 NULL, NULL, NULL, NULL));
        }
        allocations_before_failure = 0;
        for (int i = 0; i < STEPS; i++) {
            assert_succeeds(uk_simulation_set_closure_active(simulation, 0, i != 15, &error));
            assert_succeeds(uk_simulation_step(simulation, ctrl, 0, NULL, &error));
            assert_succeeds(uk_simulation_linearize(simulation, ctrl, 0, NULL, 0, NULL, NULL, NULL,
                                                    NULL, &error));
        }
        assert_int_equal(allocations_before_failure, 0);
        allocations_before_failure = -1;
        uk_simulation_free(simulation);
    }
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_meshes_survive_each_failure),
        cmocka_unit_test(test_stored_data_survives_each_failure),
        cmocka_unit_test(test_training_survives_each_failure),
        cmocka_unit_test(test_load_survives_each_failure),
        cmocka_unit_test(test_warmed_up_step_and_gradients_allocate_nothing),
        cmocka_unit_test(test_warmed_up_pile_allocates_nothing),
        cmocka_unit_test(test_warmed_up_sensors_and_mocap_allocate_nothing),
        cmocka_unit_test(test_pile_steps_to_the_same_bits_after_failed_steps),
        cmocka_unit_test(test_mechanism_survives_each_failure),
        cmocka_unit_test(test_warmed_up_mechanism_allocates_nothing),
        cmocka_unit_test(test_failed_calls_leave_the_builder_as_it_was),
        cmocka_unit_test(test_calls_on_a_model_report_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

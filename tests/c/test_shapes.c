/* Every shape in contact with every other, where the sanitizers can watch. */
#include "tests/c/pile.h"

enum { NX = 13 * PILE_BODIES, NDX = 12 * PILE_BODIES };

static void test_pile_rolls_out_to_the_same_bits_on_any_number_of_threads(void **state) {
    (void)state;
    enum { WORLDS = 3, STEPS = 12 };
    uk_model *model = pile_of_every_shape();
    uk_simulation *simulation = simulate(model);
    double initial[WORLDS][NX];
    for (int world = 0; world < WORLDS; world++) {
        uk_simulation_state(simulation, initial[world]);
        initial[world][NX - 4] = -world; /* The last body is thrown down. */
    }
    static double states[2][WORLDS * (STEPS + 1) * NX];

    for (int i = 0; i < 2; i++) {
        const uk_rollout_options options = {.size = sizeof options, .threads = i ? WORLDS : 1};
        assert_succeeds(
            uk_rollout(model, WORLDS, STEPS, initial[0], NULL, &options, states[i], &error));
    }

    assert_memory_equal(states[0], states[1], sizeof states[0]);
    uk_simulation_free(simulation);
    uk_model_free(model);
}

static uk_distance distance_between(uk_simulation *simulation, int geom, int other_geom) {
    uk_distance distance = UK_DISTANCE_INIT;
    assert_succeeds(uk_simulation_distance(simulation, geom, other_geom, NULL, 0, &distance, NULL,
                                           NULL, &error));
    return distance;
}

static double deepest_overlap(uk_simulation *simulation, int geom_count) {
    double deepest = 0;
    for (int a = 0; a < geom_count; a++) {
        for (int b = a + 1; b < geom_count; b++) {
            const double distance = distance_between(simulation, a, b).distance;
            assert_true(isfinite(distance));
            deepest = fmax(deepest, -distance);
        }
    }
    return deepest;
}

/* One is the product of the other with a cotangent, by another path through the tape. */
static void assert_vjp_matches_jacobian(uk_simulation *simulation, double smoothing) {
    static const char *const params[] = {"geom.concave.vertices", "geom.cone.size",
                                         "geom.ball.restitution", "geom.box.pos"};
    static double a[NDX * NDX];
    double cotangent[NDX];
    double product[NDX];
    uint64_t seed = 1;
    fill_random(&seed, 1, cotangent, NDX);
    assert_succeeds(uk_simulation_linearize(simulation, NULL, smoothing, params, 4, a, NULL, NULL,
                                            NULL, &error));
    assert_succeeds(uk_simulation_vjp(simulation, NULL, smoothing, params, 4, cotangent, product,
                                      NULL, NULL, NULL, &error));
    double largest = 1;
    for (int i = 0; i < NDX * NDX; i++) {
        largest = fmax(largest, fabs(a[i]));
    }
    for (int column = 0; column < NDX; column++) {
        double expected = 0;
        for (int row = 0; row < NDX; row++) {
            expected += cotangent[row] * a[row * NDX + column];
        }
        /* Rounding, which a bounce magnifies to 1e-5: its tail is short and its contacts hard. */
        assert_near(product[column], expected, (smoothing > 0 ? 1e-9 : 1e-4) * largest);
    }
}

static void test_queries_on_a_pile_leave_no_trace_in_its_steps(void **state) {
    (void)state;
    uk_model *model = pile_of_every_shape();
    uk_simulation *watched = simulate(model);
    uk_simulation *alone = simulate(model);
    for (int step = 0; step < 24; step++) {
        if (step % 4 == 3) {
            assert_vjp_matches_jacobian(watched, step % 8 == 3 ? 0 : 1e-3);
            assert_near(deepest_overlap(watched, uk_model_count(model, UK_GEOM)), 0, 1e-6);
        }
        assert_succeeds(uk_simulation_step(watched, NULL, 0, NULL, &error));
        assert_succeeds(uk_simulation_step(alone, NULL, 0, NULL, &error));
        assert_same_state(model, watched, alone);
    }
    assert_true(uk_simulation_contact_count(alone) >= PILE_BODIES);
    uk_simulation_free(watched);
    uk_simulation_free(alone);
    uk_model_free(model);
}

/* Geom 0 is fixed with its top at z = 0. Geom 1 is free, `height` up and pitched about y. */
static uk_model *above_ground(uk_shape ground_shape, uk_geom_spec geom, double height,
                              double pitch) {
    uk_builder *builder = new_builder(NULL);
    uk_geom_spec ground = shaped_geom("ground", ground_shape, (uk_vec3){1, 1, 1});
    ground.position[2] = ground_shape == UK_SHAPE_PLANE ? 0 : -1;
    add_geom(builder, ground);
    uk_mesh_release(ground.mesh);
    add_free_geom(builder, geom, (uk_vec3){0.1, 0.2, height}, uk_quat_exp((uk_vec3){0, pitch, 0}));
    return finish(builder);
}

/* How far a shape reaches below its origin when so pitched, and the slope of that. */
static double reach_down(uk_shape shape, uk_vec3 size, double pitch, double *slope) {
    const double s = sin(pitch);
    const double c = cos(pitch);
    double across = size.x;
    double along = size.z;
    switch (shape) {
    case UK_SHAPE_SPHERE:
    case UK_SHAPE_CAPSULE:
        along = shape == UK_SHAPE_CAPSULE ? size.y : 0;
        *slope = -along * s;
        return size.x + along * c;
    case UK_SHAPE_ELLIPSOID:
        *slope = (across * across - along * along) * s * c / hypot(across * s, along * c);
        return hypot(across * s, along * c);
    case UK_SHAPE_CYLINDER:
    case UK_SHAPE_CONE:
        along = size.y;
        break;
    case UK_SHAPE_BOX:
        break;
    default:
        along = across = size.x;
    }
    *slope = across * c - along * s;
    return across * s + along * c;
}

static const uk_shape GROUNDS[] = {UK_SHAPE_PLANE, UK_SHAPE_BOX, UK_SHAPE_CYLINDER, UK_SHAPE_MESH,
                                   UK_SHAPE_CONCAVE_MESH};
enum { GROUND_COUNT = sizeof GROUNDS / sizeof *GROUNDS };

static void test_distance_to_the_ground_follows_the_closed_form(void **state) {
    (void)state;
    const uk_vec3 size = {0.05, 0.07, 0.09};
    const double pitch = 0.4;
    const double tolerance = 1e-7; /* The query takes features that agree this well. */
    for (int i = 0; i < 2 * GROUND_COUNT * PILE_BODIES; i++) {
        const uk_shape shape = PILE_SHAPES[i / 2 % PILE_BODIES];
        const double gap = i % 2 ? -0.002 : 0.03;
        double slope = 0;
        const double height = gap + reach_down(shape, size, pitch, &slope);
        uk_model *model = above_ground(GROUNDS[i / 2 / PILE_BODIES],
                                       shaped_geom("part", shape, size), height, pitch);
        uk_simulation *simulation = simulate(model);
        uk_distance found = UK_DISTANCE_INIT;
        double d_qpos[UK_DISTANCE_ROWS * 6];

        assert_succeeds(
            uk_simulation_distance(simulation, 0, 1, NULL, 0, &found, d_qpos, NULL, &error));

        assert_near(found.distance, gap, tolerance);
        assert_all_near(found.normal, (const double[]){0, 0, 1}, 3, tolerance);
        assert_near(found.points[0][2], 0, tolerance);
        assert_near(found.points[1][2], gap, tolerance);
        assert_all_near(d_qpos, (const double[]){0, 0, 1}, 3, tolerance);
        assert_near(d_qpos[4], -slope, tolerance);
        uk_simulation_free(simulation);
        uk_model_free(model);
    }
}

/* Discs, needles, sheets and points. Bit k of `zeros` makes dimension k zero. */
static void test_shapes_with_sizes_of_zero_land_on_the_ground(void **state) {
    (void)state;
    enum { PRIMITIVES = 6 };
    for (int i = 0; i < GROUND_COUNT * PRIMITIVES * 7; i++) {
        const unsigned zeros = 1 + (unsigned)i % 7;
        const uk_shape shape = PILE_SHAPES[i / 7 % PRIMITIVES];
        if (zeros > 3 && shape != UK_SHAPE_BOX && shape != UK_SHAPE_ELLIPSOID) {
            continue;
        }
        const uk_vec3 size = {zeros & 1U ? 0 : 0.05, zeros & 2U ? 0 : 0.07, zeros & 4U ? 0 : 0.09};
        uk_model *model =
            above_ground(GROUNDS[i / 7 / PRIMITIVES], shaped_geom("part", shape, size), 0.12, 0.4);
        uk_simulation *simulation = simulate(model);
        double a[12 * 12];
        for (int step = 0; step < 25; step++) {
            assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
            assert_near(deepest_overlap(simulation, 2), 0, 1e-6);
        }
        assert_near(distance_between(simulation, 0, 1).distance, 0, 1e-3);
        assert_succeeds(
            uk_simulation_linearize(simulation, NULL, 1e-3, NULL, 0, a, NULL, NULL, NULL, &error));
        for (int k = 0; k < 12 * 12; k++) {
            assert_true(isfinite(a[k]));
        }
        uk_simulation_free(simulation);
        uk_model_free(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pile_rolls_out_to_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(test_queries_on_a_pile_leave_no_trace_in_its_steps),
        cmocka_unit_test(test_distance_to_the_ground_follows_the_closed_form),
        cmocka_unit_test(test_shapes_with_sizes_of_zero_land_on_the_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

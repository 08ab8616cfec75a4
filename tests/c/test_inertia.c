#include "src/model/model.h"
#include "tests/c/building.h"

static const double rounding = 1e-12; /* A few dozen operations on numbers under 100. */

static uk_builder *builder_with_massless_body(double total_mass) {
    uk_builder_options options = UK_BUILDER_OPTIONS_INIT;
    options.total_mass = total_mass;
    uk_builder *builder = new_builder(&options);
    uk_body_spec body = UK_BODY_SPEC_INIT;
    body.name = "part";
    add_body(builder, body);
    return builder;
}

/* Of a shape filled with water. */
static void assert_solid(uk_shape shape, uk_vec3 dimensions, double mass, uk_vec3 moments) {
    uk_builder *builder = builder_with_massless_body(0);
    uk_geom_spec geom = geom_of(NULL, 0, shape, 0);
    uk_vec3_store(dimensions, geom.dimensions);
    geom.density = 1000;
    add_geom(builder, geom);
    uk_model *model = finish(builder);

    const double inertia[6] = {moments.x, moments.y, moments.z};
    assert_param_near(model, "body.part.mass", &mass, 1, rounding);
    assert_param_near(model, "body.part.inertia", inertia, 6, rounding);
    uk_model_free(model);
}

static void test_solids_have_their_textbook_inertias(void **state) {
    (void)state;
    const double a = 0.1;
    const double b = 0.2;
    const double c = 0.3;
    const uk_vec3 size = {a, b, c};
    const uk_vec3 across = {b * b + c * c, a * a + c * c, a * a + b * b};
    const double ball = 1000 * 4 * UK_PI * a * a * a / 3;
    const double brick = 1000 * 8 * a * b * c;
    const double egg = 1000 * 4 * UK_PI * a * b * c / 3;
    const double can = 1000 * UK_PI * a * a * 2 * b;
    const double can_tilt = can * (3 * a * a + 4 * b * b) / 12;
    /* A half ball has 83/320 m r^2 about its own centre of mass, 3/8 r from the flat face. */
    const double pill_tilt = can_tilt + ball * (83 * a * a / 320 + pow(b + 3 * a / 8, 2));

    assert_solid(UK_SHAPE_SPHERE, size, ball,
                 uk_vec3_scale(0.4 * ball * a * a, (uk_vec3){1, 1, 1}));
    assert_solid(UK_SHAPE_BOX, size, brick, uk_vec3_scale(brick / 3, across));
    assert_solid(UK_SHAPE_ELLIPSOID, size, egg, uk_vec3_scale(egg / 5, across));
    assert_solid(UK_SHAPE_CYLINDER, size, can, (uk_vec3){can_tilt, can_tilt, can * a * a / 2});
    assert_solid(UK_SHAPE_CAPSULE, size, can + ball,
                 (uk_vec3){pill_tilt, pill_tilt, (can / 2 + 0.4 * ball) * a * a});
    assert_solid(UK_SHAPE_CAPSULE, (uk_vec3){0}, 0, (uk_vec3){0});
    assert_solid(UK_SHAPE_PLANE, size, 0, (uk_vec3){0});
    assert_solid(UK_SHAPE_MESH, size, 0, (uk_vec3){0});
}

/* A rod of 3 kg and 2 m along the diagonal of x and z: m l^2 / 12 (I - u u'). */
static void test_turned_rod_has_products_of_inertia(void **state) {
    (void)state;
    uk_builder *builder = builder_with_massless_body(0);
    uk_geom_spec rod = geom_of(NULL, 0, UK_SHAPE_CAPSULE, 0);
    rod.dimensions[1] = 1;
    rod.mass = 3;
    rod.density = 1000; /* The mass wins. */
    set3(rod.quaternion, 2 * cos(UK_PI / 8), 0, 2 * sin(UK_PI / 8));
    add_geom(builder, rod);
    uk_model *model = finish(builder);

    assert_param_near(model, "body.part.inertia", (double[]){0.5, 1, 0.5, 0, -0.5, 0}, 6, rounding);
    uk_model_free(model);
}

static void add_point_mass(uk_builder *builder, int body, double mass, double x) {
    uk_geom_spec point = geom_of(NULL, body, UK_SHAPE_SPHERE, 0);
    point.mass = mass;
    point.position[0] = x;
    add_geom(builder, point);
}

/* 1 kg at 0 and 3 kg at 4 m balance at 3 m, with 1 * 9 + 3 * 1 across; all is then halved. */
static void test_total_mass_scales_bodies_and_ignores_the_world(void **state) {
    (void)state;
    uk_builder *builder = builder_with_massless_body(2.5);
    add_point_mass(builder, 0, 1, 0);
    add_point_mass(builder, 0, 3, 4);
    add_point_mass(builder, UK_WORLD, 100, 0);
    add_body(builder, unit_body("other", UK_WORLD));
    uk_model *model = finish(builder);

    assert_param_near(model, "body.part.mass", (double[]){2}, 1, rounding);
    assert_param_near(model, "body.part.com", (double[]){3, 0, 0}, 3, rounding);
    assert_param_near(model, "body.part.inertia", (double[]){0, 6, 6, 0, 0, 0}, 6, rounding);
    assert_param_near(model, "body.other.mass", (double[]){0.5}, 1, rounding);
    uk_model_free(model);
}

static void test_mass_that_cannot_be_reached_is_refused(void **state) {
    (void)state;
    uk_model *model = NULL;
    uk_builder *builder = builder_with_massless_body(5);
    assert_refused(uk_builder_build(builder, &model, &error), UK_BAD_MODEL, "no mass to scale");
    uk_geom_spec vast = geom_of(NULL, 0, UK_SHAPE_BOX, 1e200);
    vast.density = 1;
    add_geom(builder, vast);
    assert_refused(uk_builder_build(builder, &model, &error), UK_BAD_MODEL, "\"part\": mass");
    uk_builder_free(builder);
}

static void test_massless_parts_combine_to_finite_values(void **state) {
    (void)state;
    const uk_inertia rotor = {.com = {1, 0, 0}, .tensor = uk_mat3_diagonal(2)};

    const uk_inertia both = uk_inertia_combine(rotor, (uk_inertia){.com = {0, 5, 0}});

    assert_near(both.mass, 0, 0);
    assert_near(both.com.x, 1, 0);
    assert_near(both.tensor.row[2].z, 2, 0);
}

static void test_a_cone_has_its_mass_a_quarter_of_the_way_up(void **state) {
    (void)state;
    const double radius = 0.2;
    const double height = 0.6;
    const double mass = 500 * UK_PI * radius * radius * height / 3;
    const double across = mass * (3 * radius * radius / 20 + 3 * height * height / 80);
    uk_builder *builder = new_builder(NULL);
    uk_body_spec body = UK_BODY_SPEC_INIT;
    body.name = "b";
    uk_geom_spec cone = geom_of(NULL, add_body(builder, body), UK_SHAPE_CONE, radius);
    cone.dimensions[1] = height / 2;
    cone.density = 500;
    add_geom(builder, cone);
    uk_model *model = finish(builder);
    assert_param_near(model, "body.b.mass", &mass, 1, 1e-13);
    assert_param_near(model, "body.b.com", (double[]){0, 0, -height / 4}, 3, 1e-13);
    assert_param_near(model, "body.b.inertia",
                      (double[6]){across, across, 0.3 * mass * radius * radius}, 6, 1e-13);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cone_has_its_mass_a_quarter_of_the_way_up),
        cmocka_unit_test(test_solids_have_their_textbook_inertias),
        cmocka_unit_test(test_turned_rod_has_products_of_inertia),
        cmocka_unit_test(test_total_mass_scales_bodies_and_ignores_the_world),
        cmocka_unit_test(test_mass_that_cannot_be_reached_is_refused),
        cmocka_unit_test(test_massless_parts_combine_to_finite_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

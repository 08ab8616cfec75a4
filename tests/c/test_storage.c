/* Stored data from the C side. Under the sanitizers these also show that no nonsense is misread. */
#include "src/geometry/mesh.h"
#include "src/storage/chunks.h"
#include "tests/c/scenes.h"

/* One of every kind of record. */
static uk_model *build_sampler(void) {
    const double vertices[] = {0, 0, 0, 0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.1};
    const int triangles[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    uk_mesh *mesh = NULL;
    assert_succeeds(uk_mesh_create(vertices, 4, triangles, 4, NULL, &mesh, &error));
    uk_builder *builder = new_floor();
    add_loose(builder, UK_SHAPE_BOX, 0, 0, 0.1);
    uk_geom_spec geom = geom_of("wedge", 0, UK_SHAPE_MESH, 0);
    geom.mesh = mesh;
    add_geom(builder, geom);
    uk_visual_spec visual = UK_VISUAL_SPEC_INIT;
    visual.shape = UK_SHAPE_MESH;
    visual.mesh = mesh;
    visual.rgba[1] = visual.rgba[3] = 1;
    uk_pair_spec pair = UK_PAIR_SPEC_INIT;
    pair.geoms[1] = 1;
    const uk_actuator_spec motor = actuator_of("motor", 0, UK_ACTUATOR_MOTOR);
    assert_succeeds(uk_builder_add_visual(builder, &visual, &error));
    assert_succeeds(uk_builder_add_pair(builder, &pair, &error));
    assert_succeeds(uk_builder_add_actuator(builder, &motor, NULL, &error));
    assert_succeeds(uk_builder_exclude(builder, UK_WORLD, 0, &error));
    assert_succeeds(uk_builder_warn(builder, 1, "a warning", &error));
    uk_mesh_release(mesh);
    return finish(builder);
}

static void test_a_built_model_comes_back_with_its_visuals(void **state) {
    (void)state;
    uk_model *model = build_sampler();
    uk_model *decoded = NULL;
    uk_bytes first = {0};
    uk_bytes second = {0};
    uk_drawn_shape shapes[2] = {UK_DRAWN_SHAPE_INIT, UK_DRAWN_SHAPE_INIT};

    assert_succeeds(uk_model_encode(model, &first, &error));
    assert_succeeds(uk_model_decode(first.data, first.length, &decoded, &error));
    assert_succeeds(uk_model_encode(decoded, &second, &error));

    assert_int_equal(first.length, second.length);
    assert_memory_equal(first.data, second.data, first.length);
    assert_succeeds(uk_model_shape(decoded, 3, &shapes[0], &error));
    assert_string_equal(shapes[0].name, "world");
    assert_near(shapes[0].rgba[1], 1, 0);
    assert_int_equal(uk_mesh_triangle_count(shapes[0].mesh), 4);
    assert_int_equal(uk_model_shape(decoded, 4, &shapes[1], NULL), UK_BAD_ARGUMENT);
    uk_bytes_free(&first);
    uk_bytes_free(&second);
    uk_model_free(decoded);
    uk_model_free(model);
}

static void test_a_box_is_drawn_to_its_size_and_a_faulty_shape_is_refused(void **state) {
    (void)state;
    uk_drawn_shape shape = {.size = sizeof shape, .shape = UK_SHAPE_BOX, .dimensions = {1, 2, 3}};
    const uk_mesh *mesh = NULL;

    assert_succeeds(uk_drawn_shape_mesh(&shape, &mesh, &error));

    const uk_soup *soup = uk_mesh_soup(mesh);
    for (int v = 0; v < soup->vertices.count; v++) {
        assert_near(fabs(soup->vertices.items[v].z), 3, 0);
    }
    uk_mesh_release(mesh);
    shape.dimensions[0] = -1;
    assert_int_not_equal(uk_drawn_shape_mesh(&shape, &mesh, NULL), UK_OK);
    shape = (uk_drawn_shape){.size = sizeof shape, .shape = UK_SHAPE_MESH};
    assert_int_not_equal(uk_drawn_shape_mesh(&shape, &mesh, NULL), UK_OK);
}

static void test_faulty_visuals_are_refused_by_the_builder(void **state) {
    (void)state;
    uk_builder *builder = new_builder(NULL);
    uk_visual_spec visuals[3] = {UK_VISUAL_SPEC_INIT, UK_VISUAL_SPEC_INIT, UK_VISUAL_SPEC_INIT};
    visuals[0].rgba[0] = 255;
    visuals[1].shape = UK_SHAPE_MESH;
    visuals[2].body = 7;
    uk_model *model = NULL;

    assert_int_equal(uk_builder_add_visual(builder, &visuals[0], NULL), UK_BAD_MODEL);
    assert_int_equal(uk_builder_add_visual(builder, &visuals[1], NULL), UK_BAD_MODEL);
    assert_int_equal(uk_builder_add_visual(builder, &visuals[2], NULL), UK_OK);
    assert_int_equal(uk_builder_build(builder, &model, NULL), UK_BAD_MODEL);
    uk_builder_free(builder);
}

typedef uk_status (*reader)(const uk_encoder *data, uk_simulation *simulation);

/* Changes each byte of the one chunk in turn, and makes the checksums fit. */
static void read_with_each_byte_changed(uk_bytes bytes, uk_chunk_type type, reader read_data,
                                        uk_simulation *simulation) {
    const int start = UK_PREAMBLE_BYTES + sizeof(uk_chunk_header);
    const unsigned masks[] = {0x01, 0x40, 0xFF};
    uk_encoder data = {.bytes = {.items = bytes.data, .count = (int)bytes.length}};
    for (int i = 3 * start; i < 3 * data.bytes.count; i++) {
        data.bytes.items[i / 3] ^= masks[i % 3];
        uk_end_chunk(&data, start, type);
        const uk_status status = read_data(&data, simulation);
        assert_true(status == UK_OK || status == UK_BAD_DATA);
        data.bytes.items[i / 3] ^= masks[i % 3];
    }
    uk_bytes_free(&bytes);
}

static uk_status decode_and_step(const uk_encoder *data, uk_simulation *unused) {
    (void)unused;
    uk_model *model = NULL;
    UK_TRY(uk_model_decode(data->bytes.items, (size_t)data->bytes.count, &model, NULL));
    uk_simulation *simulation = simulate(model);
    int count = 0;
    (void)uk_simulation_step(simulation, NULL, 0, NULL, NULL);
    const uk_status status = uk_model_shape_count(model, &count, NULL);
    uk_simulation_free(simulation);
    uk_model_free(model);
    return status;
}

static uk_status restore_and_step(const uk_encoder *data, uk_simulation *simulation) {
    UK_TRY(uk_simulation_restore(simulation, data->bytes.items, (size_t)data->bytes.count, NULL));
    (void)uk_simulation_step(simulation, NULL, 0, NULL, NULL);
    return UK_OK;
}

static void test_nonsense_under_a_valid_checksum_is_refused_or_harmless(void **state) {
    (void)state;
    uk_model *model = build_sampler();
    uk_simulation *simulation = simulate(model);
    assert_succeeds(uk_simulation_set_wrench(simulation, 0, (double[3]){1}, NULL, &error));
    assert_succeeds(uk_simulation_step(simulation, NULL, 0, NULL, &error));
    uk_bytes bytes = {0};

    assert_succeeds(uk_model_encode(model, &bytes, &error));
    read_with_each_byte_changed(bytes, UK_CHUNK_MODEL, decode_and_step, NULL);
    assert_succeeds(uk_simulation_snapshot(simulation, &bytes, &error));
    read_with_each_byte_changed(bytes, UK_CHUNK_SNAPSHOT, restore_and_step, simulation);

    uk_simulation_free(simulation);
    uk_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_built_model_comes_back_with_its_visuals),
        cmocka_unit_test(test_a_box_is_drawn_to_its_size_and_a_faulty_shape_is_refused),
        cmocka_unit_test(test_faulty_visuals_are_refused_by_the_builder),
        cmocka_unit_test(test_nonsense_under_a_valid_checksum_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

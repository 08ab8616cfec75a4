/* Meshes in models: their surfaces, their faults, and moving their vertices. */
#include <stdlib.h>

#include "src/model/meshes.h"
#include "tests/c/surface_checks.h"

static const char *const vertices_name = "geom.g.vertices";

/* A free body with the geom "g", and a twin of that geom in the world. Releases the mesh. */
static uk_builder *builder_with(uk_mesh *mesh, uk_shape shape) {
    uk_builder *builder = new_builder(NULL);
    uk_body_spec body = UK_BODY_SPEC_INIT;
    body.name = "b";
    uk_geom_spec geom = geom_of("g", add_body(builder, body), shape, 0);
    add_joint(builder, joint_of(NULL, geom.body, UK_JOINT_FREE));
    geom.mesh = mesh;
    geom.density = 1;
    add_geom(builder, geom);
    geom.name = "twin";
    geom.body = UK_WORLD;
    add_geom(builder, geom);
    uk_mesh_release(mesh);
    return builder;
}

static void assert_build_refused(uk_soup soup, uk_shape shape, const char *part) {
    uk_builder *builder = builder_with(mesh_of(soup), shape);
    uk_model *model = NULL;
    assert_refused(uk_builder_build(builder, &model, &error), UK_BAD_MODEL, part);
    uk_builder_free(builder);
}

static uk_soup square_soup(void) {
    uk_soup soup = {0};
    add_quad(&soup, (uk_vec3[]){{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}});
    return soup;
}

static uk_model *with_vertex_moved(const uk_model *model, int vertex, uk_vec3 shift) {
    int size = 0;
    assert_succeeds(uk_model_param_size(model, vertices_name, &size, &error));
    double *values = calloc((size_t)size, sizeof *values);
    assert_succeeds(uk_model_param(model, vertices_name, values, &error));
    double *own = values + 3 * (size_t)vertex;
    uk_vec3_store(uk_vec3_add(uk_vec3_load(own), shift), own);
    uk_model *moved = NULL;
    assert_succeeds(uk_model_replace(model, &vertices_name, 1, values, &moved, &error));
    free(values);
    return moved;
}

static void assert_same_structure(const uk_surface *a, const uk_surface *b) {
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->triangle_count, b->triangle_count);
    assert_int_equal(a->facet_count, b->facet_count);
    assert_memory_equal(a->edges, b->edges, (size_t)a->edge_count * sizeof *a->edges);
    for (int t = 0; t < a->triangle_count; t++) {
        assert_int_equal(a->triangles[t].facet, b->triangles[t].facet);
    }
    for (int v = 0; v < a->vertex_count; v++) {
        assert_near(a->vertices[v].weight, b->vertices[v].weight, 0);
        assert_int_equal(a->vertices[v].source, b->vertices[v].source);
    }
}

static void test_a_small_move_keeps_the_structure_and_a_large_one_renews_it(void **state) {
    (void)state;
    const uk_vec3 small = {1e-5, -1e-5, 1e-5};
    for (uk_shape shape = UK_SHAPE_MESH; shape <= UK_SHAPE_CONCAVE_MESH; shape++) {
        uk_model *model = finish(builder_with(mesh_of(cube_soup(1, 1)), shape));
        uk_model *nudged = with_vertex_moved(model, 0, small);
        uk_model *bent = with_vertex_moved(model, 0, uk_vec3_scale(1e4, small));
        uk_model *bent_and_nudged = with_vertex_moved(bent, 0, small);

        assert_ptr_equal(model->surfaces[0], model->surfaces[1]);
        assert_ptr_equal(nudged->surfaces[1], model->surfaces[1]);
        assert_same_structure(nudged->surfaces[0], model->surfaces[0]);
        assert_same_structure(bent_and_nudged->surfaces[0], bent->surfaces[0]);
        assert_true(bent->surfaces[0]->facet_count > 6);
        assert_int_equal(bent->surfaces[0]->vertex_count, 8); /* The duplicates came along. */
        assert_param_near(bent, "body.b.mass", (double[]){8}, 1, 1e-12);
        uk_model_free(model);
        assert_near(nudged->surfaces[0]->vertices[0].position.x, 1 + 1e-5, 0);
        assert_near(nudged->surfaces[0]->nodes[0].high.x, 1 + 1e-5, 0);
        check_tree(nudged->surfaces[0]);
        uk_model_free(nudged);
        uk_model_free(bent);
        uk_model_free(bent_and_nudged);
    }
}

static void test_moving_a_later_duplicate_changes_nothing(void **state) {
    (void)state;
    uk_model *model = finish(builder_with(mesh_of(cube_soup(1, 1)), UK_SHAPE_MESH));
    uk_model *moved = with_vertex_moved(model, 23, (uk_vec3){5, 5, 5});
    assert_memory_equal(moved->surfaces[0]->vertices, model->surfaces[0]->vertices,
                        8 * sizeof(uk_surface_vertex));
    uk_model_free(moved);
    uk_model_free(model);
}

static void test_a_flat_hull_is_thickened_and_says_so(void **state) {
    (void)state;
    uk_model *model = finish(builder_with(mesh_of(square_soup()), UK_SHAPE_MESH));
    assert_contains(uk_model_warning(model, 0), "\"g\": mesh \"part.stl\" is flat");
    assert_param_near(model, "body.b.mass", (double[]){1e-4}, 1, 1e-15);
    uk_model *lifted = with_vertex_moved(model, 0, (uk_vec3){0, 0, 1e-6});
    assert_near(lifted->surfaces[0]->nodes[0].high.z, 5e-5 + 1e-6, 1e-18);
    assert_int_equal(uk_model_warning_count(lifted), uk_model_warning_count(model));
    uk_model_free(lifted);
    uk_model_free(model);
}

static void test_meshes_that_bound_nothing_are_refused_by_name(void **state) {
    (void)state;
    uk_soup open = cube_soup(1, 1);
    open.triangles.count--;
    assert_build_refused(open, UK_SHAPE_CONCAVE_MESH, "geom \"g\": mesh \"part.stl\" is open");
    uk_soup cloud = cube_soup(1, 1);
    cloud.triangles.count = 0;
    assert_build_refused(cloud, UK_SHAPE_CONCAVE_MESH, "has no triangles");
    uk_soup pillow = square_soup();
    add_triangle(&pillow, 1, 0, 3);
    add_triangle(&pillow, 1, 3, 2);
    assert_build_refused(pillow, UK_SHAPE_CONCAVE_MESH, "is flat");
    uk_soup line = square_soup();
    line.vertices.items[2].y = line.vertices.items[3].y = 0;
    assert_build_refused(line, UK_SHAPE_MESH, "on one line");
    assert_build_refused(cube_soup(0, 1), UK_SHAPE_MESH, "at one point");
    /* The projective plane, on six vertices. */
    const int faces[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0, 5, 1,
                         1, 2, 4, 2, 3, 5, 3, 4, 1, 4, 5, 2, 5, 1, 3};
    uk_soup twisted = {0};
    uint64_t seed = 1;
    for (const int *at = faces; at < faces + 30; at += 3) {
        add_vertex(&twisted, random_point(&seed, 1));
        add_triangle(&twisted, at[0], at[1], at[2]);
    }
    assert_build_refused(twisted, UK_SHAPE_CONCAVE_MESH, "without a clear inside");
}

static void test_bad_arrays_and_options_are_refused(void **state) {
    (void)state;
    double vertices[9] = {0};
    uk_mesh_options options = UK_MESH_OPTIONS_INIT;
    uk_mesh *mesh = NULL;
    assert_refused(uk_mesh_create(NULL, 0, NULL, 0, NULL, &mesh, &error), UK_BAD_MODEL, "is empty");
    assert_refused(uk_mesh_create(NULL, 3, NULL, 0, NULL, &mesh, &error), UK_BAD_ARGUMENT, "NULL");
    assert_refused(uk_mesh_create(vertices, 3, (int[]){0, 1, 3}, 1, NULL, &mesh, &error),
                   UK_BAD_MODEL, "has vertex 3 in triangle 0");
    options.max_hull_vertices = 3;
    assert_refused(uk_mesh_create(vertices, 3, NULL, 0, &options, &mesh, &error), UK_BAD_ARGUMENT,
                   "max_hull_vertices is 3");
    vertices[7] = NAN;
    assert_refused(uk_mesh_create(vertices, 3, NULL, 0, NULL, &mesh, &error), UK_BAD_MODEL,
                   "a NaN in vertex 2");
    assert_null(mesh);
}

static void test_a_geom_that_cannot_collide_gets_its_surface_only_when_asked(void **state) {
    (void)state;
    uk_mesh *mesh = mesh_of(cube_soup(1, 1));
    uk_builder *builder = new_builder(NULL);
    uk_geom_spec geom = geom_of(NULL, UK_WORLD, UK_SHAPE_MESH, 0);
    geom.mesh = mesh;
    geom.contype = geom.conaffinity = 0;
    uk_pair_spec pair = UK_PAIR_SPEC_INIT;
    add_geom(builder, geom);
    pair.geoms[0] = add_geom(builder, geom);
    pair.geoms[1] = add_geom(builder, geom);
    assert_succeeds(uk_builder_add_pair(builder, &pair, &error));
    uk_mesh_release(mesh);
    uk_model *model = finish(builder);
    const uk_surface *surface = NULL;
    assert_null(model->surfaces[0]);
    assert_succeeds(uk_model_surface(model, 0, &surface, &error));
    assert_non_null(surface);
    assert_ptr_equal(surface, model->surfaces[2]);
    uk_model_free(model);
}

static void test_a_hull_keeps_to_its_limit_of_vertices(void **state) {
    (void)state;
    for (int limit = 4; limit < 60; limit += 5) {
        uk_soup soup = cylinder_soup(1, 1, 100);
        uk_mesh_options options = UK_MESH_OPTIONS_INIT;
        options.max_hull_vertices = limit;
        uk_mesh *mesh = NULL;
        assert_succeeds(uk_mesh_adopt(&soup, &options, &mesh, &error));
        assert_in_range(checked_surface(mesh, true)->vertex_count, limit - 2, limit);
        uk_mesh_release(mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_small_move_keeps_the_structure_and_a_large_one_renews_it),
        cmocka_unit_test(test_moving_a_later_duplicate_changes_nothing),
        cmocka_unit_test(test_a_flat_hull_is_thickened_and_says_so),
        cmocka_unit_test(test_meshes_that_bound_nothing_are_refused_by_name),
        cmocka_unit_test(test_bad_arrays_and_options_are_refused),
        cmocka_unit_test(test_a_geom_that_cannot_collide_gets_its_surface_only_when_asked),
        cmocka_unit_test(test_a_hull_keeps_to_its_limit_of_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

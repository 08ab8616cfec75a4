/* What the readers make of meshes and contact coefficients, where Python cannot see it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/c/loading.h"

#define MJCF(...) "<mujoco>" JOIN(__VA_ARGS__) "</mujoco>"
#define WORLD(...) "<worldbody>" JOIN(__VA_ARGS__) "</worldbody>"
#define CUSTOM(name, data) "<custom><numeric name='" name "' data='" data "'/></custom>"
#define BALL "<geom name='g' size='1'/>"
#define CORNERS "vertex='0 0 0  1 0 0  0 1 0  0 0 1'"
#define TETRAHEDRON "<asset><mesh name='m' " CORNERS " face='0 2 1  0 1 3  0 3 2  1 2 3'/></asset>"

static void test_each_type_gets_its_shape(void **state) {
    (void)state;
    const char *text =
        MJCF(TETRAHEDRON, "<asset><hfield name='h' nrow='2' ncol='2' size='1 1 1 1'/></asset>",
             WORLD("<geom name='hull' type='mesh' mesh='m'/>"
                   "<geom name='sdf' type='sdf' mesh='m'><plugin instance='p'/></geom>"
                   "<geom name='land' type='hfield' hfield='h'/>"
                   "<geom name='cone' type='cylinder' size='1 2'/>"),
             "<custom><text name='geom.cone.shape' data='cone'/></custom>");
    for (int concave = 0; concave < 2; concave++) {
        uk_load_options options = UK_LOAD_OPTIONS_INIT;
        options.concave_meshes = concave;
        uk_model *model = load_bytes(text, strlen(text), &options);
        assert_int_equal(model->surfaces[0]->is_convex, !concave);
        assert_int_equal(geom_named(model, "sdf")->shape, UK_SHAPE_CONCAVE_MESH);
        assert_false(model->surfaces[1]->is_convex);
        assert_int_equal(model->surfaces[2]->facet_count, 6);
        assert_int_equal(geom_named(model, "cone")->shape, UK_SHAPE_CONE);
        assert_values(geom_named(model, "cone")->dimensions, 1, 2, 0);
        assert_int_equal(uk_model_warning_count(model), 0);
        uk_model_free(model);
    }
}

static void test_coefficients_reach_geoms_and_pairs(void **state) {
    (void)state;
    uk_model *model = load(MJCF(
        WORLD("<geom name='g' size='1' condim='6' friction='.5 .25'/><geom name='h' size='1'/>"),
        "<contact><pair name='p' geom1='g' geom2='h' condim='4' friction='.1 .2 .3'/>"
        "<pair geom1='g' geom2='h' friction='.1 .1'/></contact>",
        CUSTOM("geom.g.friction_axis", "0 2 0"), CUSTOM("pair.p.restitution", "0.5")));
    const uk_geom_spec *geom = geom_named(model, "g");
    const uk_pair_spec *pairs = model->description.pairs.items;
    assert_int_equal(geom->condim, 6);
    assert_values(geom->friction_axis, 0, 1, 0);
    assert_values(((double[]){geom->cross_friction, geom->spin_friction, geom->roll_friction}), 0.5,
                  0.25, 1e-4);
    assert_int_equal(pairs[0].condim, 4);
    assert_values(((double[]){pairs[0].cross_friction, pairs[0].spin_friction}), 0.2, 0.3);
    assert_near(pairs[0].restitution, 0.5, 0);
    assert_true(pairs[1].cross_friction < 0 && pairs[1].restitution < 0);
    uk_model_free(model);
}

static void test_the_pyramid_is_used_only_when_asked_for(void **state) {
    (void)state;
    const char *texts[] = {MJCF("<option cone='pyramidal'/>"), MJCF(CUSTOM("pyramid_cone", "1"))};
    for (int i = 0; i < 4; i++) {
        uk_load_options options = UK_LOAD_OPTIONS_INIT;
        options.pyramid_cone = i / 2;
        uk_model *model = load_bytes(texts[i % 2], strlen(texts[i % 2]), &options);
        assert_int_equal(model->description.options.pyramid_cone, i > 0);
        uk_model_free(model);
    }
}

#define WITH_MESH(attributes)                                                                      \
    MJCF("<asset><mesh name='m' " attributes "/></asset>", WORLD("<geom type='sdf' mesh='m'/>"))
#define WITH_FIELD(attributes)                                                                     \
    MJCF("<asset><hfield name='h' " attributes "/></asset>",                                       \
         WORLD("<geom type='hfield' hfield='h'/>"))

static void test_mistakes_are_refused_by_name(void **state) {
    (void)state;
    const message_case cases[] = {
        {WITH_MESH(""), "mesh \"m\": is empty"},
        {WITH_MESH("vertex='0 0'"), "multiple of 3"},
        {WITH_MESH("vertex='0 0 nan'"), "\"nan\", which is not a number"},
        {WITH_MESH(CORNERS), "mesh \"m\" has no triangles"},
        {WITH_MESH(CORNERS " face='0 1 2'"), "mesh \"m\" is open"},
        {WITH_MESH(CORNERS " face='0 1 4'"), "has vertex 4 in triangle 0"},
        {WITH_MESH(CORNERS " maxhullvert='3'"), "maxhullvert is 3"},
        {WITH_MESH(CORNERS " refquat='0 0 0 0'"), "refquat is no orientation"},
        {WITH_MESH(CORNERS " scael='1 1 1'"), "unknown attribute \"scael\""},
        {WITH_MESH("file='a.ply'"), "a.ply: the mesh format is unknown"},
        {WITH_FIELD("nrow='1' ncol='2' size='1 1 1 1'"), "nrow is 1"},
        {WITH_FIELD("nrow='2' ncol='2' size='1 1 1 0'"), "must be greater than 0"},
        {WITH_FIELD("nrow='2' ncol='2' size='1 1 1 1' elevation='1'"), "elevation has 1 values"},
        {WITH_FIELD("file='missing.png' size='1 1 1 1'"), "missing.png: cannot read"},
        {MJCF(WORLD(BALL), CUSTOM("geom.g.restitution", "2")), "from 0 to 1"},
        {MJCF(WORLD(BALL), CUSTOM("geom.g.cross_friction", "1")), "geom.g.friction_axis"},
        {MJCF(WORLD(BALL), CUSTOM("geom.g.surface_velocity", "1 2 3 4")), "3 or 6"},
        {MJCF(WORLD(BALL), CUSTOM("geom.g.shape", "cone")), "of type cylinder"},
        {"<robot name='r'><link name='a'><collision><geometry><mesh "
         "filename='package://nowhere/a.stl'/></geometry></collision></link></robot>",
         "\"package://nowhere/a.stl\" is not found"},
    };
    assert_all_refused(cases);
}

static void test_a_mesh_that_was_read_stands_in_for_its_file(void **state) {
    (void)state;
    char folder[] = "/tmp/ukemi-XXXXXX";
    char path[64];
    assert_non_null(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/part.obj", folder);
    FILE *file = fopen(path, "w");
    assert_true(file &&
                fputs("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n", file) >= 0 &&
                fclose(file) == 0);
    const char *text = MJCF("<asset><mesh file='part.obj' scale='2 2 2'/></asset>",
                            WORLD("<geom type='mesh' mesh='part'/>"));
    uk_named_mesh meshes[2] = {{.name = "part.obj"}};
    uk_load_options options = UK_LOAD_OPTIONS_INIT;
    uk_mesh *mesh = NULL;
    assert_int_equal(uk_mesh_load(path, NULL, &mesh, NULL), UK_OK);
    meshes[0].mesh = mesh;
    for (int i = 0; i < 2; i++) {
        uk_model *model = NULL;
        assert_int_equal(uk_model_load_text(text, strlen(text), path, &options, &model, NULL),
                         UK_OK);
        assert_near(model->surfaces[0]->nodes[0].high.z, 2, 0);
        uk_model_free(model);
        (void)remove(path);
        options.meshes = meshes;
    }
    uk_mesh_release(meshes[0].mesh);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_type_gets_its_shape),
        cmocka_unit_test(test_coefficients_reach_geoms_and_pairs),
        cmocka_unit_test(test_the_pyramid_is_used_only_when_asked_for),
        cmocka_unit_test(test_mistakes_are_refused_by_name),
        cmocka_unit_test(test_a_mesh_that_was_read_stands_in_for_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

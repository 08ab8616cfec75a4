#include "src/geometry/mass.h"
#include "tests/c/surface_checks.h"

static const double rounding = 1e-12;
static const double float_rounding = 1e-6; /* Of vertices near 1 that went through floats. */

static double volume_of(const uk_surface *s) {
    return uk_surface_solid(s, false).volume;
}

static double cube_distance(uk_vec3 p, double half) {
    const uk_vec3 over = {fabs(p.x) - half, fabs(p.y) - half, fabs(p.z) - half};
    return uk_vec3_norm(uk_vec3_highest(over, (uk_vec3){0})) +
           fmin(0, fmax(over.x, fmax(over.y, over.z)));
}

static void assert_is_cube(const uk_surface *s, uk_quat turn, uint64_t *seed) {
    int tips = 0;
    for (int v = 0; v < s->vertex_count; v++) {
        tips += s->vertices[v].is_tip;
        assert_near(s->vertices[v].weight, s->vertices[v].is_tip, 1e-4);
    }
    assert_int_equal(tips, 8);
    assert_int_equal(s->facet_count, 6);
    assert_near(s->facets[5].area, 4, 10 * float_rounding);
    assert_near(s->inradius, 1, float_rounding);
    for (int i = 0; i < 200; i++) {
        const uk_vec3 p = random_point(seed, 2);
        assert_near(uk_surface_closest(s, uk_quat_rotate(turn, p)).distance, cube_distance(p, 1),
                    float_rounding);
    }
}

static void test_a_finely_cut_cube_in_floats_has_six_facets_and_eight_tips(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int cells = 1; cells < 40; cells += 3) {
        const uk_quat turn = cells % 2 ? random_turn(&seed) : (uk_quat){.w = 1};
        uk_soup soup = cube_soup(1, cells);
        turn_and_round(&soup, turn);
        uk_mesh *mesh = mesh_of(soup);
        assert_is_cube(checked_surface(mesh, false), turn, &seed);
        assert_is_cube(checked_surface(mesh, true), turn, &seed);
        assert_int_equal(surface_of(mesh, false)->vertex_count, 6 * cells * cells + 2);
        assert_int_equal(surface_of(mesh, true)->vertex_count, 8);
        uk_mesh_release(mesh);
    }
}

static void test_a_prism_keeps_each_side_and_has_whole_caps(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 20; i++) {
        uk_soup soup = cylinder_soup(0.02, 0.05, 128);
        turn_and_round(&soup, i > 0 ? random_turn(&seed) : (uk_quat){.w = 1});
        uk_mesh *mesh = mesh_of(soup);
        const uk_surface *hull = checked_surface(mesh, true);
        assert_int_equal(hull->vertex_count, 256);
        assert_int_equal(hull->facet_count, 130);
        assert_int_equal(hull->longest_outline, 128);
        assert_int_equal(checked_surface(mesh, false)->facet_count, 130);
        uk_mesh_release(mesh);
    }
}

/* Neighbouring sides lie within the flatness of each other. */
static void test_facets_do_not_creep_round_a_fine_curve(void **state) {
    (void)state;
    uint64_t seed = 3;
    uk_soup soup = cylinder_soup(0.003, 0.01, 2000);
    turn_and_round(&soup, random_turn(&seed));
    uk_mesh *mesh = mesh_of(soup);
    checked_surface(mesh, false);
    const uk_surface *hull = checked_surface(mesh, true);
    const uk_soup *given = uk_mesh_soup(mesh);
    for (int v = 0; v < given->vertices.count; v++) {
        assert_near(uk_surface_closest(hull, given->vertices.items[v]).distance, 0,
                    2 * hull->flatness);
    }
    uk_mesh_release(mesh);
}

static void test_a_hull_holds_a_random_cloud_and_weighs_eight_corners(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int count = 4; count < 2000; count += 1 + count / 2) {
        uk_soup soup = {0};
        for (int v = 0; v < count; v++) {
            add_vertex(&soup, random_point(&seed, 0.1));
        }
        uk_mesh *mesh = mesh_of(soup);
        const uk_surface *hull = checked_surface(mesh, true);
        const uk_vec3 *given = uk_mesh_soup(mesh)->vertices.items;
        double weight = 0; /* Descartes: the angle defects sum to 4 pi. */
        for (int v = 0; v < hull->vertex_count; v++) {
            weight += hull->vertices[v].weight;
            assert_memory_equal(&hull->vertices[v].position, &given[hull->vertices[v].source],
                                sizeof *given);
        }
        assert_near(weight, 8, rounding);
        for (int v = 0; v < count; v++) {
            assert_true(uk_surface_closest(hull, given[v]).distance <= hull->flatness);
        }
        uk_mesh_release(mesh);
    }
}

static void test_winding_is_repaired_and_junk_is_dropped(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int tenths = 0; tenths <= 10; tenths++) {
        uk_soup soup = cube_soup(1, 3);
        for (int t = 0; t < soup.triangles.count; t++) {
            const int *at = soup.triangles.items[t].at;
            if (5 * (1 + random_unit(&seed)) < tenths) {
                soup.triangles.items[t] = (uk_corners){{at[1], at[0], at[2]}};
            }
        }
        const uk_corners first = soup.triangles.items[0];
        const uk_vec3 ends = uk_vec3_add(soup.vertices.items[0], soup.vertices.items[1]);
        add_triangle(&soup, first.at[0], first.at[1], first.at[2]);
        add_triangle(&soup, 0, 0, 1);
        add_triangle(&soup, 0, add_vertex(&soup, uk_vec3_scale(0.5, ends)), 1);
        uk_mesh *mesh = mesh_of(soup);
        assert_is_cube(checked_surface(mesh, false), (uk_quat){.w = 1}, &seed);
        uk_mesh_release(mesh);
    }
}

static void test_a_cavity_stays_hollow_and_an_inverted_neighbour_is_solid(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        uk_soup soup = cube_soup(sign, 1);
        add_cube(&soup, (uk_vec3){0}, -0.5 * sign, 1);
        add_cube(&soup, (uk_vec3){3, 0, 0}, -0.25 * sign, 1);
        uk_mesh *mesh = mesh_of(soup);
        const uk_surface *s = checked_surface(mesh, false);
        assert_near(volume_of(s), 8 - 1 + 0.125, rounding);
        assert_near(uk_surface_closest(s, (uk_vec3){0}).distance, 0.5, rounding);
        assert_near(uk_surface_closest(s, (uk_vec3){3, 0, 0}).distance, -0.25, rounding);
        uk_mesh_release(mesh);
    }
}

static void test_cubes_that_touch_at_faces_edges_and_corners_are_one_solid(void **state) {
    (void)state;
    uint64_t seed = 6;
    for (int trial = 0; trial < 30; trial++) {
        uk_vec3 centres[27] = {{0}};
        int count = 1;
        for (int i = 1; i < 27; i++) {
            const int at[3] = {i % 3, i / 3 % 3, i / 9};
            centres[count] = (uk_vec3){at[0], at[1], at[2]};
            count += random_unit(&seed) > 0.2;
        }
        uk_soup soup = {0};
        for (int i = 0; i < count; i++) {
            add_cube(&soup, centres[i], 0.5, 1);
        }
        uk_mesh *mesh = mesh_of(soup);
        const uk_surface *s = checked_surface(mesh, false);
        assert_near(volume_of(s), count, rounding);
        for (int k = 0; k < 200; k++) {
            const uk_vec3 p = uk_vec3_add(random_point(&seed, 2), (uk_vec3){1, 1, 1});
            double nearest = INFINITY;
            for (int i = 0; i < count; i++) {
                nearest = fmin(nearest, cube_distance(uk_vec3_sub(p, centres[i]), 0.5));
            }
            const double distance = uk_surface_closest(s, p).distance;
            assert_true(nearest > 0 ? fabs(distance - nearest) < rounding : distance < 0);
        }
        uk_mesh_release(mesh);
    }
}

/* A sharp wedge, with a crack along its edge that a triangle of no area closes. */
static void test_the_sign_is_right_at_a_sharp_edge_with_a_sliver(void **state) {
    (void)state;
    const double vertices[] = {0, -1, 0, 0, 1, 0, -1, 0, 0.1, -1, 0, -0.1, 0, 0.2, 0};
    const int triangles[] = {0, 4, 2, 4, 1, 2, 0, 1, 4, 1, 0, 3, 0, 2, 3, 1, 3, 2};
    uint64_t seed = 7;
    uk_mesh *mesh = NULL;
    assert_succeeds(uk_mesh_create(vertices, 5, triangles, 6, NULL, &mesh, &error));
    const uk_surface *s = checked_surface(mesh, false);
    assert_int_equal(s->facet_count, 4);
    for (int i = 0; i < 5000; i++) {
        const uk_vec3 p = random_point(&seed, 1.2);
        const bool is_inside = fabs(p.z) < -0.1 * p.x && fabs(p.y) < 1 + p.x;
        assert_int_equal(uk_surface_closest(s, p).distance < 0, is_inside);
    }
    uk_mesh_release(mesh);
}

static void test_only_convex_edges_of_a_ring_are_ridges(void **state) {
    (void)state;
    uk_mesh *mesh = mesh_of(lathe_soup((double[]){1, 0, 2, 0, 2, 1, 1, 1, 1, 0}, 5, 16));
    const uk_surface *s = checked_surface(mesh, false);
    int ridges = 0;
    for (int e = 0; e < s->edge_count; e++) {
        ridges += s->edges[e].is_ridge;
    }
    assert_int_equal(ridges, 4 * 16 + 16); /* Four rims, and the outer wall. */
    for (int v = 0; v < s->vertex_count; v++) {
        const uk_vec3 p = s->vertices[v].position;
        assert_int_equal(s->vertices[v].is_tip, hypot(p.x, p.y) > 1.5);
    }
    assert_near(uk_surface_closest(s, (uk_vec3){0, 0, 0.5}).distance, cos(UK_PI / 16), rounding);
    uk_mesh_release(mesh);
}

static void test_random_distances_give_a_closed_solid_with_their_signs(void **state) {
    (void)state;
    enum { SIDE = 6, COUNT = SIDE * SIDE * SIDE };
    uint64_t seed = 8;
    for (int trial = 0; trial < 40; trial++) {
        double distances[COUNT];
        for (int i = 0; i < COUNT; i++) { /* Every other trial has exact zeros. */
            distances[i] = trial % 2 ? round(2 * random_unit(&seed)) : random_unit(&seed);
        }
        uk_distance_grid grid = UK_DISTANCE_GRID_INIT;
        grid.distances = distances;
        grid.counts[0] = grid.counts[1] = grid.counts[2] = SIDE;
        uk_mesh *mesh = NULL;
        assert_succeeds(uk_mesh_from_distances(&grid, NULL, &mesh, &error));
        const uk_surface *s = checked_surface(mesh, false);
        for (int i = 0; i < COUNT; i++) {
            const int at[3] = {i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE};
            const double found = uk_surface_closest(s, (uk_vec3){at[0], at[1], at[2]}).distance;
            assert_true(found * distances[i] >= -rounding);
        }
        uk_mesh_release(mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_finely_cut_cube_in_floats_has_six_facets_and_eight_tips),
        cmocka_unit_test(test_a_prism_keeps_each_side_and_has_whole_caps),
        cmocka_unit_test(test_facets_do_not_creep_round_a_fine_curve),
        cmocka_unit_test(test_a_hull_holds_a_random_cloud_and_weighs_eight_corners),
        cmocka_unit_test(test_winding_is_repaired_and_junk_is_dropped),
        cmocka_unit_test(test_a_cavity_stays_hollow_and_an_inverted_neighbour_is_solid),
        cmocka_unit_test(test_cubes_that_touch_at_faces_edges_and_corners_are_one_solid),
        cmocka_unit_test(test_the_sign_is_right_at_a_sharp_edge_with_a_sliver),
        cmocka_unit_test(test_only_convex_edges_of_a_ring_are_ridges),
        cmocka_unit_test(test_random_distances_give_a_closed_solid_with_their_signs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

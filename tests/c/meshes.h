/* Meshes that tests make, as soups that they may then spoil. */
#ifndef UK_TESTS_MESHES_H
#define UK_TESTS_MESHES_H

#include "src/geometry/mesh.h"
#include "src/math/rotation.h"
#include "tests/c/building.h"

static inline int add_vertex(uk_soup *soup, uk_vec3 vertex) {
    assert_true(uk_soup_add_vertex(soup, vertex));
    return soup->vertices.count - 1;
}

static inline void add_triangle(uk_soup *soup, int a, int b, int c) {
    assert_true(uk_soup_add_triangle(soup, a, b, c));
}

/* Two triangles with vertices of their own, as an STL file has them. */
static inline void add_quad(uk_soup *soup, const uk_vec3 *corners) {
    const int first = soup->vertices.count;
    for (int i = 0; i < 4; i++) {
        add_vertex(soup, corners[i]);
    }
    add_triangle(soup, first, first + 1, first + 2);
    add_triangle(soup, first, first + 2, first + 3);
}

/* Each face is `cells` by `cells` squares. A negative half-length turns it inside out. */
static inline void add_cube(uk_soup *soup, uk_vec3 centre, double half, int cells) {
    for (int face = 0; face < 6; face++) {
        const double side = face < 3 ? 1 : -1;
        for (int cell = 0; cell < cells * cells; cell++) {
            uk_vec3 corners[4];
            for (int i = 0; i < 4; i++) {
                const int column = cell % cells + (i == 1 || i == 2);
                const int row = cell / cells + (i >= 2);
                double p[3];
                p[face % 3] = side;
                p[(face + 1) % 3] = side * (2.0 * column / cells - 1);
                p[(face + 2) % 3] = 2.0 * row / cells - 1;
                corners[i] = uk_vec3_add_scaled(centre, half, uk_vec3_load(p));
            }
            add_quad(soup, corners);
        }
    }
}

static inline uk_soup cube_soup(double half, int cells) {
    uk_soup soup = {0};
    add_cube(&soup, (uk_vec3){0}, half, cells);
    return soup;
}

/* Turns a line of (radius, z) about z. The seam closes only to rounding error. */
static inline uk_soup lathe_soup(const double *profile, int point_count, int sides) {
    uk_soup soup = {0};
    for (int i = 0; i < (point_count - 1) * sides; i++) {
        uk_vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            const double *point = profile + 2 * (size_t)(i / sides + (k >= 2));
            const double angle = 2 * UK_PI * (i % sides + (k == 1 || k == 2)) / sides;
            corners[k] = (uk_vec3){point[0] * cos(angle), point[0] * sin(angle), point[1]};
        }
        add_quad(&soup, corners);
    }
    return soup;
}

static inline uk_soup cylinder_soup(double radius, double half_length, int sides) {
    const double profile[] = {0,      -half_length, radius, -half_length,
                              radius, half_length,  0,      half_length};
    return lathe_soup(profile, 4, sides);
}

static inline uk_quat random_turn(uint64_t *seed) {
    return uk_quat_normalize(
        (uk_quat){random_unit(seed), random_unit(seed), random_unit(seed), random_unit(seed)});
}

static inline uk_vec3 random_point(uint64_t *seed, double reach) {
    return uk_vec3_scale(reach, (uk_vec3){random_unit(seed), random_unit(seed), random_unit(seed)});
}

/* As a file would hold it. */
static inline void turn_and_round(uk_soup *soup, uk_quat turn) {
    for (int v = 0; v < soup->vertices.count; v++) {
        const uk_vec3 p = uk_quat_rotate(turn, soup->vertices.items[v]);
        soup->vertices.items[v] = (uk_vec3){(float)p.x, (float)p.y, (float)p.z};
    }
}

/* Frees the soup. */
static inline uk_mesh *mesh_of(uk_soup soup) {
    uk_mesh_options options = UK_MESH_OPTIONS_INIT;
    options.name = "part.stl";
    uk_mesh *mesh = NULL;
    assert_succeeds(uk_mesh_adopt(&soup, &options, &mesh, &error));
    return mesh;
}

static inline const uk_surface *surface_of(const uk_mesh *mesh, bool is_convex) {
    const uk_surface *surface = NULL;
    assert_succeeds(uk_mesh_surface(mesh, is_convex, &surface, &error));
    return surface;
}

#endif

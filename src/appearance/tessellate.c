/* Triangles for drawing any shape. */
#include "src/geometry/mesh.h"
#include "src/model/objects.h"
#include "src/model/validate.h"
#include "ukemi/appearance.h"

enum { SECTORS = 48, QUARTER_STEPS = 12 };
static const double PI = 3.14159265358979323846;
static const double ENDLESS_HALF_LENGTH = 10; /* m */

/* A closed solid whose sections along z are rings, from the bottom up. */
typedef struct outline {
    struct {
        double radius;
        double z;
    } rings[2 * QUARTER_STEPS + 2];
    int count;
} outline;

static void add_ring(outline *line, double radius, double z) {
    line->rings[line->count].radius = radius;
    line->rings[line->count++].z = z;
}

static outline capsule_outline(double radius, double half_length) {
    outline line = {0};
    for (int i = 0; i <= QUARTER_STEPS; i++) {
        const double angle = PI / 2 * i / QUARTER_STEPS;
        add_ring(&line, radius * sin(angle), -half_length - radius * cos(angle));
    }
    for (int i = half_length > 0 ? QUARTER_STEPS : QUARTER_STEPS - 1; i >= 0; i--) {
        add_ring(&line, line.rings[i].radius, -line.rings[i].z);
    }
    return line;
}

static outline cylinder_outline(double radius, double half_length, bool is_pointed) {
    outline line = {0};
    add_ring(&line, 0, -half_length);
    add_ring(&line, radius, -half_length);
    /* A cone's small ring keeps a smooth normal at the apex from spreading down the side. */
    add_ring(&line, is_pointed ? 0.01 * radius : radius,
             is_pointed ? 0.98 * half_length : half_length);
    add_ring(&line, 0, half_length);
    return line;
}

/* The first and last rings are points. Corners lie half a sector off the axes, so that four
 * sectors make a box. */
static bool revolve(outline line, int sectors, uk_soup *soup) {
    bool has_memory = true;
    for (int i = 0; has_memory && i < line.count * sectors; i++) {
        const int ring = i / sectors;
        const double angle = 2 * PI * (i % sectors + 0.5) / sectors;
        const double radius = line.rings[ring].radius;
        const int next = ring * sectors + (i + 1) % sectors;
        has_memory = uk_soup_add_vertex(soup, (uk_vec3){radius * cos(angle), radius * sin(angle),
                                                        line.rings[ring].z}) &&
                     (ring == 0 || ring == line.count - 1 ||
                      (uk_soup_add_triangle(soup, i, next, next + sectors) &&
                       uk_soup_add_triangle(soup, next, i, i - sectors)));
    }
    return has_memory;
}

static bool add_square(uk_soup *soup) {
    return uk_soup_add_vertex(soup, (uk_vec3){-1, -1, 0}) &&
           uk_soup_add_vertex(soup, (uk_vec3){1, -1, 0}) &&
           uk_soup_add_vertex(soup, (uk_vec3){1, 1, 0}) &&
           uk_soup_add_vertex(soup, (uk_vec3){-1, 1, 0}) && uk_soup_add_triangle(soup, 0, 1, 2) &&
           uk_soup_add_triangle(soup, 0, 2, 3);
}

static bool add_primitive(uk_shape shape, const double *size, uk_soup *soup, double *scale) {
    switch (shape) {
    case UK_SHAPE_PLANE:
        scale[0] = size[0] > 0 ? size[0] : ENDLESS_HALF_LENGTH;
        scale[1] = size[1] > 0 ? size[1] : ENDLESS_HALF_LENGTH;
        return add_square(soup);
    case UK_SHAPE_BOX:
        uk_vec3_store(uk_vec3_load(size), scale);
        return revolve(cylinder_outline(sqrt(2), 1, false), 4, soup);
    case UK_SHAPE_ELLIPSOID:
        uk_vec3_store(uk_vec3_load(size), scale);
        return revolve(capsule_outline(1, 0), SECTORS, soup);
    case UK_SHAPE_CYLINDER:
    case UK_SHAPE_CONE:
        return revolve(cylinder_outline(size[0], size[1], shape == UK_SHAPE_CONE), SECTORS, soup);
    default:
        return revolve(capsule_outline(size[0], shape == UK_SHAPE_CAPSULE ? size[1] : 0), SECTORS,
                       soup);
    }
}

uk_status uk_drawn_shape_mesh(const uk_drawn_shape *shape, const uk_mesh **mesh, uk_error *error) {
    UK_REQUIRE(shape, error);
    UK_REQUIRE(mesh, error);
    uk_drawn_shape known;
    UK_TRY(uk_read_sized("uk_drawn_shape", shape, &known, sizeof known, error));
    uk_visual_spec form = UK_VISUAL_SPEC_INIT;
    form.name = known.name;
    form.shape = known.shape;
    form.mesh = known.mesh;
    for (int i = 0; i < uk_shape_dimension_count(known.shape); i++) {
        form.dimensions[i] = known.dimensions[i];
    }
    UK_TRY(uk_validate_visual(NULL, &form, error));
    if (form.mesh) {
        uk_mesh_retain(form.mesh);
        *mesh = form.mesh;
        return UK_OK;
    }
    uk_soup soup = {0};
    uk_mesh_options options = UK_MESH_OPTIONS_INIT;
    options.name = form.name;
    if (!add_primitive(form.shape, form.dimensions, &soup, options.scale)) {
        uk_soup_free(&soup);
        return UK_FAIL_MEMORY(error);
    }
    uk_mesh *made = NULL;
    UK_TRY(uk_mesh_adopt(&soup, &options, &made, error));
    *mesh = made;
    return UK_OK;
}

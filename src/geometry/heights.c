/* A height field as a closed solid: its samples, then the rim of the underside, then the middle of
 * the underside. */
#include "src/geometry/mesh.h"

static uk_status check_field(const uk_height_field *field, const char *name, uk_error *error) {
    if (field->rows < 2 || field->columns < 2 ||
        (double)field->rows * field->columns > UK_SOUP_LIMIT / 8.0) {
        return UK_REFUSE_MESH(
            error, name, "has %d by %d heights; it needs at least 2 by 2, and at most %d in all",
            field->rows, field->columns, UK_SOUP_LIMIT / 8);
    }
    UK_REQUIRE(field->heights, error);
    const double *half = field->half_lengths;
    if (!(half[0] > 0 && half[1] > 0 && isfinite(half[0] + half[1]))) {
        return UK_REFUSE_MESH(error, name, "has the half-lengths %g and %g; both must be positive",
                              half[0], half[1]);
    }
    for (int i = 0; i < field->rows * field->columns; i++) {
        if (!isfinite(field->heights[i])) {
            return UK_REFUSE_MESH(error, name, "holds %s in row %d, column %d; each must be finite",
                                  isnan(field->heights[i]) ? "a NaN" : "an infinite height",
                                  i / field->columns, i % field->columns);
        }
        if (!(field->heights[i] > field->bottom)) {
            return UK_REFUSE_MESH(error, name,
                                  "has the height %g in row %d, column %d; each must be above the "
                                  "bottom, which is at %g",
                                  field->heights[i], i / field->columns, i % field->columns,
                                  field->bottom);
        }
    }
    return UK_OK;
}

static uk_vec3 sample_at(const uk_height_field *field, int index) {
    const int row = index / field->columns;
    const int column = index % field->columns;
    return (uk_vec3){field->half_lengths[0] * (2.0 * column / (field->columns - 1) - 1),
                     field->half_lengths[1] * (2.0 * row / (field->rows - 1) - 1),
                     field->heights[index]};
}

/* Each cell is cut from its lowest row and column to its highest, as in MuJoCo. */
static bool add_top(const uk_height_field *field, uk_soup *soup) {
    const int columns = field->columns;
    for (int i = 0; i < field->rows * columns; i++) {
        if (!uk_soup_add_vertex(soup, sample_at(field, i))) {
            return false;
        }
        if (i >= columns && i % columns > 0 &&
            !(uk_soup_add_triangle(soup, i - columns - 1, i - columns, i) &&
              uk_soup_add_triangle(soup, i - columns - 1, i, i - 1))) {
            return false;
        }
    }
    return true;
}

/* Walks round the rim, counter-clockwise seen from above. */
static bool add_walls_and_underside(const uk_height_field *field, uk_soup *soup) {
    const int strides[4] = {1, field->columns, -1, -field->columns};
    const int lengths[2] = {field->columns - 1, field->rows - 1};
    const int first = soup->vertices.count;
    const int middle = first + 2 * (lengths[0] + lengths[1]);
    for (int wall = 0, top = 0; wall < 4; wall++) {
        for (int i = 0; i < lengths[wall % 2]; i++, top += strides[wall]) {
            const uk_vec3 above = sample_at(field, top);
            const int foot = soup->vertices.count;
            const int next_foot = foot + 1 < middle ? foot + 1 : first;
            if (!uk_soup_add_vertex(soup, (uk_vec3){above.x, above.y, field->bottom}) ||
                !uk_soup_add_triangle(soup, top, foot, next_foot) ||
                !uk_soup_add_triangle(soup, top, next_foot, top + strides[wall]) ||
                !uk_soup_add_triangle(soup, middle, next_foot, foot)) {
                return false;
            }
        }
    }
    return uk_soup_add_vertex(soup, (uk_vec3){0, 0, field->bottom});
}

uk_status uk_mesh_from_heights(const uk_height_field *field, const uk_mesh_options *options,
                               uk_mesh **mesh, uk_error *error) {
    UK_REQUIRE(field, error);
    UK_REQUIRE(mesh, error);
    uk_mesh_options known;
    uk_height_field own = UK_HEIGHT_FIELD_INIT;
    UK_TRY(uk_mesh_read_options(options, &known, error));
    UK_TRY(uk_read_sized("uk_height_field", field, &own, sizeof own, error));
    UK_TRY(check_field(&own, known.name, error));
    uk_soup soup = {0};
    if (!add_top(&own, &soup) || !add_walls_and_underside(&own, &soup)) {
        uk_soup_free(&soup);
        return UK_FAIL_MEMORY(error);
    }
    return uk_mesh_adopt(&soup, &known, mesh, error);
}

/* The zero level of a grid of signed distances, by marching tetrahedra.
 *
 * Each cell is six tetrahedra round its diagonal. A layer of outside nodes surrounds the grid, and
 * an edge to one is cut at its inner end, which closes the solid on the border. */
#include "src/geometry/mesh.h"
#include "src/support/key_map.h"

typedef struct node {
    int index; /* Into the distances; -1 beyond the border. */
    double distance;
    uk_vec3 position;
} node;

typedef struct marcher {
    const uk_distance_grid *grid;
    uk_soup soup;
    uk_key_map cuts; /* An edge's inner and outer node, to the vertex between them. */
} marcher;

/* The corners of a cell have the bits x = 1, y = 2 and z = 4. Each of these is right-handed. */
static const unsigned tetrahedra[6][4] = {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7},
                                          {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}};

/* By the set of inner corners: an even order of all four that begins with the lone inner corner,
 * the two inner ones, or the lone outer one. */
static const int orders[15][4] = {{0},          {0, 1, 2, 3}, {1, 0, 3, 2}, {0, 1, 2, 3},
                                  {2, 3, 0, 1}, {0, 2, 3, 1}, {1, 2, 0, 3}, {3, 2, 1, 0},
                                  {3, 2, 1, 0}, {0, 3, 1, 2}, {1, 3, 2, 0}, {2, 3, 0, 1},
                                  {2, 3, 0, 1}, {1, 0, 3, 2}, {0, 1, 2, 3}};

static node node_at(const uk_distance_grid *grid, const int *cell, unsigned corner) {
    double position[3];
    int index = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        const int at = cell[axis] + (int)(corner >> axis & 1U);
        if (at < 0 || at >= grid->counts[axis]) {
            return (node){.index = -1, .distance = 1};
        }
        index = index * grid->counts[axis] + at;
        position[axis] = grid->origin[axis] + at * grid->spacing[axis];
    }
    return (node){index, grid->distances[index], uk_vec3_load(position)};
}

/* The vertex on an edge, or -1 when memory runs out. A cut that all but meets a node is put on it.
 */
static int cut(marcher *m, const node *inner, const node *outer) {
    const double snap = 1e-6;
    const double share =
        outer->index < 0 ? 0 : inner->distance / (inner->distance - outer->distance);
    const node *from = share > 1 - snap ? outer : inner;
    const node *to = share < snap ? inner : outer;
    const uint64_t key = (uint64_t)(uint32_t)from->index << 32U | (uint32_t)to->index;
    const int known = uk_key_map_get(&m->cuts, key);
    if (known >= 0) {
        return known;
    }
    const int vertex = m->soup.vertices.count;
    const uk_vec3 position =
        uk_vec3_add_scaled(from->position, share, uk_vec3_sub(to->position, from->position));
    return uk_soup_add_vertex(&m->soup, position) && uk_key_map_set(&m->cuts, key, vertex) ? vertex
                                                                                           : -1;
}

/* `ends` has the inner and the outer node of three edges. */
static bool add_triangle(marcher *m, const node *const *ends) {
    const int a = cut(m, ends[0], ends[1]);
    const int b = cut(m, ends[2], ends[3]);
    const int c = cut(m, ends[4], ends[5]);
    return a >= 0 && b >= 0 && c >= 0 &&
           (a == b || b == c || c == a || uk_soup_add_triangle(&m->soup, a, b, c));
}

static bool march_tetrahedron(marcher *m, const node *nodes, const unsigned *corners) {
    unsigned inner_set = 0;
    int inner_count = 0;
    for (unsigned i = 0; i < 4; i++) {
        inner_set |= (unsigned)(nodes[corners[i]].distance < 0) << i;
        inner_count += nodes[corners[i]].distance < 0;
    }
    if (inner_count == 0 || inner_count == 4) {
        return true;
    }
    const node *a = &nodes[corners[orders[inner_set][0]]];
    const node *b = &nodes[corners[orders[inner_set][1]]];
    const node *c = &nodes[corners[orders[inner_set][2]]];
    const node *d = &nodes[corners[orders[inner_set][3]]];
    if (inner_count == 1) {
        return add_triangle(m, (const node *[]){a, b, a, c, a, d});
    }
    if (inner_count == 3) {
        return add_triangle(m, (const node *[]){b, a, d, a, c, a});
    }
    return add_triangle(m, (const node *[]){a, c, a, d, b, d}) &&
           add_triangle(m, (const node *[]){a, c, b, d, b, c});
}

static bool march_cell(marcher *m, const int *cell) {
    node nodes[8];
    int inner_count = 0;
    for (unsigned corner = 0; corner < 8; corner++) {
        nodes[corner] = node_at(m->grid, cell, corner);
        inner_count += nodes[corner].distance < 0;
    }
    for (int i = 0; i < 6 && inner_count % 8 != 0; i++) {
        if (!march_tetrahedron(m, nodes, tetrahedra[i])) {
            return false;
        }
    }
    return true;
}

static bool march(marcher *m) {
    const int *counts = m->grid->counts;
    for (int x = -1; x < counts[0]; x++) {
        for (int y = -1; y < counts[1]; y++) {
            for (int z = -1; z < counts[2]; z++) {
                if (!march_cell(m, (int[]){x, y, z})) {
                    return false;
                }
            }
        }
    }
    return true;
}

static uk_status check_layout(const uk_distance_grid *grid, const char *name, uk_error *error) {
    enum { MOST_SAMPLES = 1 << 30 };
    const int *counts = grid->counts;
    if (counts[0] < 2 || counts[1] < 2 || counts[2] < 2 ||
        (double)counts[0] * counts[1] * counts[2] > MOST_SAMPLES) {
        return UK_REFUSE_MESH(error, name,
                              "has %d by %d by %d distances; it needs at least 2 each way, and at "
                              "most %d in all",
                              counts[0], counts[1], counts[2], MOST_SAMPLES);
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(grid->spacing[axis] > 0 && isfinite(grid->spacing[axis]))) {
            return UK_REFUSE_MESH(error, name, "has a spacing of %g; it must be positive",
                                  grid->spacing[axis]);
        }
    }
    UK_REQUIRE(grid->distances, error);
    return uk_check_finite("origin", grid->origin, 3, error);
}

static uk_status check_distances(const uk_distance_grid *grid, const char *name, uk_error *error) {
    const int *counts = grid->counts;
    bool has_inside = false;
    for (int i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        if (!isfinite(grid->distances[i])) {
            return UK_REFUSE_MESH(error, name, "holds %s at [%d, %d, %d]; each must be finite",
                                  isnan(grid->distances[i]) ? "a NaN" : "an infinite distance",
                                  i / counts[2] / counts[1], i / counts[2] % counts[1],
                                  i % counts[2]);
        }
        has_inside = has_inside || grid->distances[i] < 0;
    }
    return has_inside ? UK_OK
                      : UK_REFUSE_MESH(error, name,
                                       "is empty; some distance must be negative, which is inside");
}

uk_status uk_mesh_from_distances(const uk_distance_grid *grid, const uk_mesh_options *options,
                                 uk_mesh **mesh, uk_error *error) {
    UK_REQUIRE(grid, error);
    UK_REQUIRE(mesh, error);
    uk_mesh_options known;
    uk_distance_grid own = UK_DISTANCE_GRID_INIT;
    UK_TRY(uk_mesh_read_options(options, &known, error));
    UK_TRY(uk_read_sized("uk_distance_grid", grid, &own, sizeof own, error));
    UK_TRY(check_layout(&own, known.name, error));
    UK_TRY(check_distances(&own, known.name, error));
    marcher m = {.grid = &own};
    const bool has_memory = march(&m);
    uk_key_map_free(&m.cuts);
    if (!has_memory) {
        uk_soup_free(&m.soup);
        return UK_FAIL_MEMORY(error);
    }
    return uk_mesh_adopt(&m.soup, &known, mesh, error);
}

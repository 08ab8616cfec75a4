#include "src/geometry/mesh.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/geometry/building.h"
#include "src/geometry/weld.h"

struct uk_mesh {
    atomic_int references;
    uk_soup soup;
    char *name;
    uk_mesh_inertia inertia;
    int max_hull_vertices;
    const uk_mesh *anchor; /* After a small move, the mesh whose surfaces give the structure. */
    int *lowest;           /* After any move, the duplicates as they were first given. */
    _Atomic(uk_surface *) surfaces[2]; /* As it is, and convex. */
};

/* m. Products of a few coordinates must stay finite. */
static const double largest_coordinate = 1e30;

void uk_mesh_write_error(uk_error *error, const char *name, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (name) {
        uk_error_write(error, NULL, 0, "mesh \"%s\" %s", name, cause);
    } else {
        uk_error_write(error, NULL, 0, "the mesh %s", cause);
    }
}

uk_status uk_mesh_read_options(const uk_mesh_options *given, uk_mesh_options *options,
                               uk_error *error) {
    *options = (uk_mesh_options)UK_MESH_OPTIONS_INIT;
    UK_TRY(uk_read_sized("uk_mesh_options", given, options, sizeof *options, error));
    UK_TRY(uk_check_finite("scale", options->scale, 3, error));
    if ((unsigned)options->inertia > UK_MESH_INERTIA_LEGACY) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "inertia is %d; it must be a uk_mesh_inertia, from 0 to %d",
                       (int)options->inertia, UK_MESH_INERTIA_LEGACY);
    }
    if (options->max_hull_vertices != 0 && options->max_hull_vertices < 4) {
        return UK_FAIL(error, UK_BAD_ARGUMENT,
                       "max_hull_vertices is %d; it must be 4 or more, or 0 for no limit",
                       options->max_hull_vertices);
    }
    return UK_OK;
}

uk_status uk_mesh_check_soup(const uk_soup *soup, const char *name, uk_error *error) {
    const int count = soup->vertices.count;
    if (count == 0) {
        return UK_REFUSE_MESH(error, name, "is empty; it needs at least three vertices");
    }
    for (int v = 0; v < count; v++) {
        const uk_vec3 p = soup->vertices.items[v];
        const double sum = fabs(p.x) + fabs(p.y) + fabs(p.z);
        if (!(sum <= largest_coordinate)) {
            return UK_REFUSE_MESH(error, name, "holds %s in vertex %d; each must be finite",
                                  isnan(sum) ? "a NaN" : "an infinite or huge coordinate", v);
        }
    }
    for (int i = 0; i < 3 * soup->triangles.count; i++) {
        const int corner = soup->triangles.items[i / 3].at[i % 3];
        if (corner < 0 || corner >= count) {
            return UK_REFUSE_MESH(error, name,
                                  "has vertex %d in triangle %d; its vertices run from 0 to %d",
                                  corner, i / 3, count - 1);
        }
    }
    return UK_OK;
}

static void scale_soup(uk_soup *soup, const double *scale) {
    for (int v = 0; v < soup->vertices.count; v++) {
        const uk_vec3 p = soup->vertices.items[v];
        soup->vertices.items[v] = (uk_vec3){scale[0] * p.x, scale[1] * p.y, scale[2] * p.z};
    }
    const bool mirrors = ((scale[0] < 0) + (scale[1] < 0) + (scale[2] < 0)) % 2;
    for (int t = 0; mirrors && t < soup->triangles.count; t++) {
        const int *at = soup->triangles.items[t].at;
        soup->triangles.items[t] = (uk_corners){{at[0], at[2], at[1]}};
    }
}

uk_status uk_mesh_adopt(uk_soup *soup, const uk_mesh_options *options, uk_mesh **mesh,
                        uk_error *error) {
    uk_mesh *made = calloc(1, sizeof *made);
    if (!made) {
        uk_soup_free(soup);
        return UK_FAIL_MEMORY(error);
    }
    atomic_init(&made->references, 1);
    made->soup = *soup;
    *soup = (uk_soup){0};
    made->name = options->name ? strdup(options->name) : NULL;
    made->inertia = options->inertia;
    made->max_hull_vertices = options->max_hull_vertices;
    scale_soup(&made->soup, options->scale);
    const uk_status status = options->name && !made->name
                                 ? UK_FAIL_MEMORY(error)
                                 : uk_mesh_check_soup(&made->soup, made->name, error);
    if (status == UK_OK) {
        *mesh = made;
    } else {
        uk_mesh_release(made);
    }
    return status;
}

static uk_status check_array(const char *name, const void *values, int count, uk_error *error) {
    if (count < 0 || count > UK_SOUP_LIMIT) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "there are %d %s; there may be from 0 to %d", count,
                       name, UK_SOUP_LIMIT);
    }
    return count > 0 && !values ? UK_FAIL(error, UK_BAD_ARGUMENT, "%s is NULL", name) : UK_OK;
}

uk_status uk_mesh_create(const double *vertices, int vertex_count, const int *triangles,
                         int triangle_count, const uk_mesh_options *options, uk_mesh **mesh,
                         uk_error *error) {
    UK_REQUIRE(mesh, error);
    UK_TRY(check_array("vertices", vertices, vertex_count, error));
    UK_TRY(check_array("triangles", triangles, triangle_count, error));
    uk_mesh_options known;
    UK_TRY(uk_mesh_read_options(options, &known, error));
    uk_soup soup = {0};
    bool has_memory = true;
    for (int v = 0; has_memory && v < vertex_count; v++, vertices += 3) {
        has_memory = uk_soup_add_vertex(&soup, uk_vec3_load(vertices));
    }
    for (int t = 0; has_memory && t < triangle_count; t++, triangles += 3) {
        has_memory = uk_soup_add_triangle(&soup, triangles[0], triangles[1], triangles[2]);
    }
    if (!has_memory) {
        uk_soup_free(&soup);
        return UK_FAIL_MEMORY(error);
    }
    return uk_mesh_adopt(&soup, &known, mesh, error);
}

static int *first_duplicates(const uk_mesh *mesh) {
    if (!mesh->lowest) {
        return uk_weld_vertices(&mesh->soup);
    }
    const size_t count = (size_t)mesh->soup.vertices.count;
    int *copy = calloc(count + 1, sizeof *copy);
    return copy ? memcpy(copy, mesh->lowest, count * sizeof *copy) : NULL;
}

uk_mesh_options uk_mesh_own_options(const uk_mesh *mesh) {
    uk_mesh_options options = UK_MESH_OPTIONS_INIT;
    options.name = mesh->name;
    options.inertia = mesh->inertia;
    options.max_hull_vertices = mesh->max_hull_vertices;
    return options;
}

uk_status uk_mesh_move(const uk_mesh *mesh, const double *vertices, uk_mesh **moved,
                       uk_error *error) {
    const uk_mesh_options options = uk_mesh_own_options(mesh);
    const uk_soup *old = &mesh->soup;
    uk_mesh *made = NULL;
    UK_TRY(uk_mesh_create(vertices, old->vertices.count, (const int *)old->triangles.items,
                          old->triangles.count, &options, &made, error));
    made->lowest = first_duplicates(mesh);
    if (!made->lowest) {
        uk_mesh_release(made);
        return UK_FAIL_MEMORY(error);
    }
    const uk_mesh *anchor = uk_mesh_anchor(mesh);
    uk_vec3 *points = made->soup.vertices.items;
    double farthest = 0;
    for (int v = 0; v < old->vertices.count; v++) {
        const int lowest = made->lowest[v];
        points[v] = points[lowest];
        farthest =
            fmax(farthest, uk_distance_squared(points[v], anchor->soup.vertices.items[lowest]));
    }
    if (farthest <= UK_SMALL_MOVE * UK_SMALL_MOVE) {
        uk_mesh_retain(anchor);
        made->anchor = anchor;
    }
    *moved = made;
    return UK_OK;
}

/* Of two threads that built the same surface, the later drops its own. */
static const uk_surface *keep(const uk_mesh *mesh, bool is_convex, uk_surface *built) {
    uk_surface *kept = NULL;
    if (atomic_compare_exchange_strong(&((uk_mesh *)mesh)->surfaces[is_convex], &kept, built)) {
        return built;
    }
    uk_surface_free(built);
    return kept;
}

static uk_status own_surface(const uk_mesh *mesh, bool is_convex, const uk_surface **surface,
                             uk_error *error) {
    *surface = atomic_load(&mesh->surfaces[is_convex]);
    if (*surface) {
        return UK_OK;
    }
    uk_surface *built = NULL;
    uk_error cause;
    const uk_status status =
        is_convex ? uk_surface_of_hull(&mesh->soup, mesh->max_hull_vertices, &built, &cause)
                  : uk_surface_of_triangles(&mesh->soup, &built, &cause);
    if (status != UK_OK) {
        return status == UK_NO_MEMORY ? UK_FAIL_MEMORY(error)
                                      : UK_REFUSE_MESH(error, mesh->name, "%s", cause.message);
    }
    *surface = keep(mesh, is_convex, built);
    return UK_OK;
}

uk_status uk_mesh_surface(const uk_mesh *mesh, bool is_convex, const uk_surface **surface,
                          uk_error *error) {
    if (!mesh->anchor || atomic_load(&mesh->surfaces[is_convex])) {
        return own_surface(mesh, is_convex, surface, error);
    }
    const uk_surface *unmoved = NULL;
    UK_TRY(own_surface(mesh->anchor, is_convex, &unmoved, error));
    uk_surface *moved =
        uk_surface_move(unmoved, mesh->anchor->soup.vertices.items, mesh->soup.vertices.items);
    if (!moved) {
        return UK_FAIL_MEMORY(error);
    }
    *surface = keep(mesh, is_convex, moved);
    return UK_OK;
}

uk_status uk_mesh_check_closed(const uk_mesh *mesh, uk_error *error) {
    UK_REQUIRE(mesh, error);
    const uk_surface *surface = NULL;
    return uk_mesh_surface(mesh, false, &surface, error);
}

void uk_mesh_retain(const uk_mesh *mesh) {
    if (mesh) {
        atomic_fetch_add(&((uk_mesh *)mesh)->references, 1);
    }
}

void uk_mesh_release(const uk_mesh *mesh) {
    uk_mesh *own = (uk_mesh *)mesh;
    while (own && atomic_fetch_sub(&own->references, 1) == 1) {
        uk_mesh *anchor = (uk_mesh *)own->anchor;
        uk_surface_free(atomic_load(&own->surfaces[0]));
        uk_surface_free(atomic_load(&own->surfaces[1]));
        uk_soup_free(&own->soup);
        free(own->name);
        free(own->lowest);
        free(own);
        own = anchor;
    }
}

const uk_mesh *uk_mesh_anchor(const uk_mesh *mesh) {
    return mesh->anchor ? mesh->anchor : mesh;
}

const uk_soup *uk_mesh_soup(const uk_mesh *mesh) {
    return &mesh->soup;
}

uk_mesh_inertia uk_mesh_inertia_rule(const uk_mesh *mesh) {
    return mesh->inertia;
}

const char *uk_mesh_name(const uk_mesh *mesh) {
    return mesh ? mesh->name : NULL;
}

int uk_mesh_vertex_count(const uk_mesh *mesh) {
    return mesh ? mesh->soup.vertices.count : 0;
}

int uk_mesh_triangle_count(const uk_mesh *mesh) {
    return mesh ? mesh->soup.triangles.count : 0;
}

void uk_mesh_vertices(const uk_mesh *mesh, double *vertices) {
    for (int v = 0; v < uk_mesh_vertex_count(mesh); v++, vertices += 3) {
        uk_vec3_store(mesh->soup.vertices.items[v], vertices);
    }
}

void uk_mesh_triangles(const uk_mesh *mesh, int *triangles) {
    for (int i = 0; i < 3 * uk_mesh_triangle_count(mesh); i++) {
        triangles[i] = mesh->soup.triangles.items[i / 3].at[i % 3];
    }
}

/* A convex hull without the vertices that only a file's rounding lifted out of a face or edge. */
#include <stdlib.h>

#include "src/geometry/building.h"
#include "src/geometry/qhull.h"
#include "src/geometry/weld.h"
#include "src/support/error.h"

static const double least_thickness = 1e-4; /* m: what a flat mesh is given. */

typedef struct hull_builder {
    uk_soup soup; /* A flat mesh's vertices are here twice, once for each side. */
    int source_count;
    int vertex_limit;
    double flatness;
    double thickening;
    bool *left_out; /* vertices */
    bool *pruned;   /* vertices: left out although the exact hull has them. */
} hull_builder;

/* From `origin`, across two unit vectors that are at right angles, or zero. */
static uk_vec3 farthest_offset(const uk_soup *soup, uk_vec3 origin, uk_vec3 first, uk_vec3 second) {
    uk_vec3 farthest = {0};
    for (int v = 0; v < soup->vertices.count; v++) {
        const uk_vec3 offset = uk_vec3_reject(
            uk_vec3_reject(uk_vec3_sub(soup->vertices.items[v], origin), first), second);
        if (uk_vec3_dot(offset, offset) > uk_vec3_dot(farthest, farthest)) {
            farthest = offset;
        }
    }
    return farthest;
}

static uk_status thicken_if_flat(hull_builder *b, uk_error *error) {
    const double thin = 8 * b->flatness;
    const uk_vec3 start = b->soup.vertices.items[0];
    uk_vec3 axes[2] = {{0}};
    const uk_vec3 end = uk_vec3_add(start, farthest_offset(&b->soup, start, axes[0], axes[1]));
    for (int i = 0; i < 2; i++) {
        const uk_vec3 offset = farthest_offset(&b->soup, end, axes[0], axes[1]);
        if (uk_vec3_norm(offset) <= thin) {
            return UK_FAIL(error, UK_BAD_MODEL,
                           "has all its vertices %s; they must span a volume, or at least a plane",
                           i == 0 ? "at one point" : "on one line");
        }
        axes[i] = uk_vec3_normalize(offset);
    }
    if (uk_vec3_norm(farthest_offset(&b->soup, end, axes[0], axes[1])) > thin) {
        return UK_OK;
    }
    b->thickening = fmax(least_thickness, 4 * thin);
    const uk_vec3 half = uk_vec3_scale(b->thickening / 2, uk_vec3_cross(axes[0], axes[1]));
    for (int v = 0; v < b->source_count; v++) {
        const uk_vec3 middle = b->soup.vertices.items[v];
        b->soup.vertices.items[v] = uk_vec3_sub(middle, half);
        if (!uk_soup_add_vertex(&b->soup, uk_vec3_add(middle, half))) {
            return UK_FAIL_MEMORY(error);
        }
        b->left_out[b->source_count + v] = b->left_out[v];
    }
    return UK_OK;
}

/* Without `has_outlines`, a facet takes all that lies in its plane, whatever its shape. Merging is
 * the fallback, as it takes minutes on a face with thousands of corners. */
static uk_status wrap(hull_builder *b, bool has_outlines, uk_surface **surface, uk_error *error) {
    uk_status status = UK_BAD_MODEL;
    for (int joggle = 1; joggle >= 0 && status == UK_BAD_MODEL; joggle--) {
        status = uk_qhull(&b->soup, b->left_out, b->vertex_limit, joggle, error);
        if (status == UK_OK) {
            status = uk_surface_assemble(&b->soup, b->flatness, has_outlines, surface, error);
        }
    }
    return status;
}

static bool is_corner(const uk_surface *s, const uk_surface_vertex *vertex) {
    int facets[2] = {-1, -1};
    for (int i = 0; i < vertex->spoke_count; i++) {
        const int facet = s->triangles[s->spokes[vertex->first_spoke + i].triangle].facet;
        if (facet != facets[0] && facet != facets[1]) {
            if (facets[1] >= 0) {
                return true;
            }
            facets[facets[0] >= 0] = facet;
        }
    }
    return false;
}

/* Keeps the vertices at which three facets meet. True if the hull has others. */
static bool prune(hull_builder *b, const uk_surface *exact) {
    bool any = false;
    for (int v = 0; v < b->soup.vertices.count; v++) {
        b->left_out[v] = true;
    }
    for (const uk_surface_vertex *v = exact->vertices; v < exact->vertices + exact->vertex_count;
         v++) {
        b->left_out[v->source] = b->pruned[v->source] = !is_corner(exact, v);
        any = any || b->pruned[v->source];
    }
    return any;
}

/* Takes back the pruned vertices that stand out of `hull`, or all if it is NULL. True if any. */
static bool restore(hull_builder *b, const uk_surface *hull) {
    bool any = false;
    for (int v = 0; v < b->soup.vertices.count; v++) {
        if (b->pruned[v] &&
            (!hull || uk_surface_closest(hull, b->soup.vertices.items[v]).distance > b->flatness)) {
            b->left_out[v] = b->pruned[v] = false;
            any = true;
        }
    }
    return any;
}

static uk_status build(hull_builder *b, uk_surface **surface, uk_error *error) {
    UK_TRY(thicken_if_flat(b, error));
    uk_surface *hull = NULL;
    UK_TRY(wrap(b, false, &hull, error));
    const bool has_pruned = prune(b, hull);
    uk_surface_free(hull);
    hull = NULL;
    if (!has_pruned) {
        return uk_surface_assemble(&b->soup, b->flatness, true, surface, error);
    }
    if (wrap(b, true, &hull, error) == UK_NO_MEMORY) {
        return UK_NO_MEMORY;
    }
    if (!restore(b, hull) && hull) {
        *surface = hull;
        return UK_OK;
    }
    uk_surface_free(hull);
    return wrap(b, true, surface, error);
}

uk_status uk_surface_of_hull(const uk_soup *mesh, int vertex_limit, uk_surface **surface,
                             uk_error *error) {
    const int count = mesh->vertices.count;
    hull_builder b = {
        .source_count = count, .vertex_limit = vertex_limit, .flatness = uk_soup_flatness(mesh)};
    int *lowest = uk_weld_vertices(mesh);
    bool *flags = calloc(4 * (size_t)count, sizeof *flags);
    uk_status status = UK_OK;
    if (lowest && flags && uk_soup_copy(mesh, &b.soup)) {
        b.left_out = flags;
        b.pruned = flags + 2 * (size_t)count;
        for (int v = 0; v < count; v++) {
            b.left_out[v] = lowest[v] != v;
        }
        status = build(&b, surface, error);
    } else {
        status = UK_FAIL_MEMORY(error);
    }
    if (status == UK_OK) {
        (*surface)->thickening = b.thickening;
        for (int v = 0; v < (*surface)->vertex_count; v++) {
            (*surface)->vertices[v].source %= count;
        }
    }
    uk_soup_free(&b.soup);
    free(flags);
    free(lowest);
    return status;
}

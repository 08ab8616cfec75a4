#include "src/geometry/surface.h"

#include <stdlib.h>
#include <string.h>

#include "src/geometry/building.h"
#include "src/geometry/facets.h"
#include "src/geometry/shell.h"
#include "src/geometry/tree.h"
#include "src/geometry/weld.h"
#include "src/support/error.h"

/* The surface heads its own block. Facets, outlines and nodes get room for the most there can be.
 */
static uk_surface *lay_out(uk_surface *s, uk_layout *layout) {
    uk_surface *head = uk_layout_take(layout, sizeof *head);
    UK_TAKE(layout, s->vertices, s->vertex_count);
    UK_TAKE(layout, s->spokes, 3 * s->triangle_count);
    UK_TAKE(layout, s->edges, 3 * s->triangle_count / 2);
    UK_TAKE(layout, s->triangles, s->triangle_count);
    UK_TAKE(layout, s->facets, s->triangle_count);
    UK_TAKE(layout, s->outlines, s->is_convex ? 3 * s->triangle_count : 0);
    UK_TAKE(layout, s->nodes, s->triangle_count);
    return head;
}

/* A surface with the numbers of `like`, whose arrays are zero or else copied. */
static uk_surface *allocate(const uk_surface *like, bool copies_arrays) {
    uk_surface s = *like;
    uk_layout layout = {0};
    lay_out(&s, &layout);
    if (!uk_layout_allocate(&layout)) {
        return NULL;
    }
    uk_surface *made = lay_out(&s, &layout);
    if (copies_arrays) {
        memcpy(made, like, layout.used);
    }
    *made = s;
    return made;
}

void uk_surface_free(uk_surface *surface) {
    free(surface);
}

/* How a soup's numbers become the surface's. */
typedef struct numbering {
    int *vertices; /* The soup's vertices; -1 for one that no triangle uses. */
    int *order;    /* The surface's triangles: which of the soup's. */
    int *places;   /* The inverse of `order`. */
} numbering;

static int number_vertices(const uk_soup *soup, int *numbers) {
    for (int i = 0; i < 3 * soup->triangles.count; i++) {
        numbers[soup->triangles.items[i / 3].at[i % 3]] = 1;
    }
    int count = 0;
    for (int v = 0; v < soup->vertices.count; v++) {
        numbers[v] = numbers[v] ? count++ : -1;
    }
    return count;
}

static void copy_soup(uk_surface *s, const uk_soup *soup, const numbering *n) {
    for (int v = 0; v < soup->vertices.count; v++) {
        if (n->vertices[v] >= 0) {
            s->vertices[n->vertices[v]] =
                (uk_surface_vertex){.position = soup->vertices.items[v], .source = v};
        }
    }
    for (int t = 0; t < s->triangle_count; t++) {
        n->places[n->order[t]] = t;
        for (int i = 0; i < 3; i++) {
            s->triangles[t].corners[i] = n->vertices[soup->triangles.items[n->order[t]].at[i]];
        }
    }
}

static void add_edges(uk_surface *s, const int *twins, const numbering *n) {
    for (int t = 0; t < s->triangle_count; t++) {
        uk_surface_triangle *own = &s->triangles[t];
        for (int i = 0; i < 3; i++) {
            const int twin = twins[3 * n->order[t] + i];
            const int other = n->places[twin / 3];
            if (t < other) {
                own->owned |= 8U << (unsigned)i;
                own->edges[i] = s->triangles[other].edges[twin % 3] = s->edge_count;
                s->edges[s->edge_count++] =
                    (uk_surface_edge){.vertices = {own->corners[i], own->corners[(i + 1) % 3]},
                                      .triangles = {t, other}};
            }
        }
    }
}

static void add_spokes(uk_surface *s) {
    for (int i = 0; i < 3 * s->triangle_count; i++) {
        s->vertices[s->triangles[i / 3].corners[i % 3]].spoke_count++;
    }
    for (int v = 0, first = 0; v < s->vertex_count; v++) {
        s->vertices[v].first_spoke = first;
        first += s->vertices[v].spoke_count;
        s->vertices[v].spoke_count = 0;
    }
    for (int t = 0; t < s->triangle_count; t++) {
        uk_surface_triangle *own = &s->triangles[t];
        for (int i = 0; i < 3; i++) {
            uk_surface_vertex *vertex = &s->vertices[own->corners[i]];
            own->owned |= (unsigned)(vertex->spoke_count == 0) << (unsigned)i;
            s->spokes[vertex->first_spoke + vertex->spoke_count++] =
                (uk_surface_spoke){own->corners[(i + 1) % 3], t};
        }
    }
}

static uk_vec3 unit_or(uk_vec3 a, uk_vec3 fallback) {
    return uk_vec3_dot(a, a) > 1e-200 ? uk_vec3_normalize(a) : fallback;
}

static void measure_faces(uk_surface *s) {
    for (int f = 0; f < s->facet_count; f++) {
        const int *at = s->facets[f].corners;
        const uk_vec3 cross = uk_triangle_cross(
            s->vertices[at[0]].position, s->vertices[at[1]].position, s->vertices[at[2]].position);
        s->facets[f].normal = unit_or(cross, uk_vec3_basis(2));
        s->facets[f].area = 0;
    }
    double area = 0;
    double thrice_volume = 0;
    for (int t = 0; t < s->triangle_count; t++) {
        uk_surface_triangle *own = &s->triangles[t];
        uk_surface_facet *facet = &s->facets[own->facet];
        const uk_vec3 a = uk_surface_corner(s, t, 0);
        const uk_vec3 cross =
            uk_triangle_cross(a, uk_surface_corner(s, t, 1), uk_surface_corner(s, t, 2));
        own->normal = own->is_sliver ? facet->normal : unit_or(cross, facet->normal);
        facet->area += uk_vec3_norm(cross) / 2;
        area += uk_vec3_norm(cross) / 2;
        thrice_volume += uk_vec3_dot(uk_vec3_sub(a, s->centre), cross) / 2;
    }
    s->inradius = thrice_volume / area;
}

static int corner_at(const uk_surface_triangle *triangle, int vertex) {
    return triangle->corners[2] == vertex ? 2 : triangle->corners[1] == vertex;
}

/* Sets `inward`, and returns the sum of the angles. */
static double measure_vertex(uk_surface *s, int v) {
    uk_surface_vertex *vertex = &s->vertices[v];
    const uk_surface_spoke *spokes = &s->spokes[vertex->first_spoke];
    uk_vec3 outward = {0};
    double angles = 0;
    for (int i = 0; i < vertex->spoke_count; i++) {
        const int t = spokes[i].triangle;
        const uk_vec3 last = uk_surface_corner(s, t, (corner_at(&s->triangles[t], v) + 2) % 3);
        const uk_vec3 a = uk_vec3_sub(s->vertices[spokes[i].vertex].position, vertex->position);
        const uk_vec3 b = uk_vec3_sub(last, vertex->position);
        const double angle = atan2(uk_vec3_norm(uk_vec3_cross(a, b)), uk_vec3_dot(a, b));
        outward = uk_vec3_add_scaled(outward, angle, s->triangles[t].normal);
        angles += angle;
    }
    vertex->inward = uk_vec3_scale(-1, unit_or(outward, s->triangles[spokes[0].triangle].normal));
    return angles;
}

static bool is_ridge(const uk_surface *s, const uk_surface_edge *edge) {
    const uk_surface_triangle *left = &s->triangles[edge->triangles[0]];
    const uk_surface_triangle *right = &s->triangles[edge->triangles[1]];
    const uk_vec3 along = uk_vec3_sub(s->vertices[edge->vertices[1]].position,
                                      s->vertices[edge->vertices[0]].position);
    const double rounding = 1e-12; /* rad */
    return left->facet != right->facet &&
           (s->is_convex || uk_vec3_dot(uk_vec3_cross(left->normal, right->normal), along) >
                                rounding * uk_vec3_norm(along));
}

static void classify_vertex(uk_surface *s, int v) {
    uk_surface_vertex *vertex = &s->vertices[v];
    const uk_surface_spoke *spokes = &s->spokes[vertex->first_spoke];
    int ridges = 0;
    int walker = spokes[0].triangle; /* Goes round the vertex, and is back early at a pinch. */
    for (int i = 0; i < vertex->spoke_count; i++) {
        const uk_surface_triangle *own = &s->triangles[spokes[i].triangle];
        ridges += s->edges[own->edges[corner_at(own, v)]].is_ridge;
        vertex->is_irregular =
            vertex->is_irregular || own->is_sliver || (i > 0 && walker == spokes[0].triangle);
        walker = uk_surface_neighbour(s, walker, corner_at(&s->triangles[walker], v));
    }
    vertex->is_tip = s->is_convex || ridges >= 3;
    vertex->weight = fmax(0, 4 - measure_vertex(s, v) / (UK_PI / 2));
}

static bool fill(uk_surface *s, const uk_soup *soup, const int *twins, const numbering *n) {
    if (!uk_surface_split(s, soup, n->order)) {
        return false;
    }
    copy_soup(s, soup, n);
    add_edges(s, twins, n);
    add_spokes(s);
    if (!uk_surface_find_facets(s)) {
        return false;
    }
    uk_surface_fit_boxes(s);
    measure_faces(s);
    for (int e = 0; e < s->edge_count; e++) {
        s->edges[e].is_ridge = is_ridge(s, &s->edges[e]);
    }
    for (int v = 0; v < s->vertex_count; v++) {
        classify_vertex(s, v);
    }
    return true;
}

uk_status uk_surface_assemble(uk_soup *welded, double flatness, bool is_convex,
                              uk_surface **surface, uk_error *error) {
    int *twins = NULL;
    UK_TRY(uk_shell_close(welded, &twins, error));
    const size_t triangle_count = (size_t)welded->triangles.count;
    int *numbers = calloc((size_t)welded->vertices.count + 2 * triangle_count, sizeof *numbers);
    uk_surface *made = NULL;
    if (numbers) {
        int *order = numbers + welded->vertices.count;
        const uk_surface sizes = {.vertex_count = number_vertices(welded, numbers),
                                  .triangle_count = welded->triangles.count,
                                  .is_convex = is_convex,
                                  .flatness = flatness};
        made = allocate(&sizes, false);
        if (made &&
            !fill(made, welded, twins, &(numbering){numbers, order, order + triangle_count})) {
            uk_surface_free(made);
            made = NULL;
        }
    }
    free(numbers);
    free(twins);
    if (!made) {
        return UK_FAIL_MEMORY(error);
    }
    *surface = made;
    return UK_OK;
}

uk_status uk_surface_of_triangles(const uk_soup *mesh, uk_surface **surface, uk_error *error) {
    if (mesh->triangles.count == 0) {
        return UK_FAIL(error, UK_BAD_MODEL,
                       "has no triangles; it needs them unless it is used as a convex hull");
    }
    uk_soup welded = {0};
    const uk_status status =
        uk_soup_copy(mesh, &welded) && uk_weld_triangles(&welded)
            ? uk_surface_assemble(&welded, uk_soup_flatness(mesh), false, surface, error)
            : UK_FAIL_MEMORY(error);
    uk_soup_free(&welded);
    return status;
}

uk_surface *uk_surface_move(const uk_surface *surface, const uk_vec3 *from, const uk_vec3 *to) {
    uk_surface *s = allocate(surface, true);
    if (!s) {
        return NULL;
    }
    for (int v = 0; v < s->vertex_count; v++) {
        uk_surface_vertex *vertex = &s->vertices[v];
        const uk_vec3 thickening = uk_vec3_sub(vertex->position, from[vertex->source]);
        vertex->position = uk_vec3_add(to[vertex->source], thickening);
    }
    uk_surface_fit_boxes(s);
    measure_faces(s);
    for (int v = 0; v < s->vertex_count; v++) {
        measure_vertex(s, v);
    }
    return s;
}

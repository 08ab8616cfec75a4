/* A facet spreads from the largest free triangle over the neighbours that lie in its plane. The
 * test is against that one plane, so a facet cannot creep round a gentle curve. */
#include "src/geometry/facets.h"

#include <stdlib.h>

#include "src/geometry/soup.h"

typedef struct seed {
    double area;
    int triangle;
} seed;

typedef struct plane {
    uk_vec3 point;
    uk_vec3 normal;
} plane;

/* A vertex's place on the outline of the convex facet that last reached it. */
typedef struct outline_link {
    int facet_after; /* That facet's number plus one. */
    int previous;
    int next;
} outline_link;

typedef struct grower {
    uk_surface *surface;
    seed *seeds;         /* triangles */
    int *members;        /* triangles: those of the facet that is growing. */
    outline_link *links; /* vertices */
    int member_count;
    int outline_end;
    plane plane;
} grower;

static void lay_out(grower *g, uk_layout *layout) {
    UK_TAKE(layout, g->seeds, g->surface->triangle_count);
    UK_TAKE(layout, g->members, g->surface->triangle_count);
    UK_TAKE(layout, g->links, g->surface->vertex_count);
}

static uk_vec3 cross_of(const uk_surface *s, int triangle) {
    return uk_triangle_cross(uk_surface_corner(s, triangle, 0), uk_surface_corner(s, triangle, 1),
                             uk_surface_corner(s, triangle, 2));
}

static bool lies_in(const uk_surface *s, int triangle, plane p) {
    for (int i = 0; i < 3; i++) {
        const uk_vec3 offset = uk_vec3_sub(uk_surface_corner(s, triangle, i), p.point);
        if (!(fabs(uk_vec3_dot(offset, p.normal)) <= s->flatness)) {
            return false;
        }
    }
    return s->triangles[triangle].is_sliver || uk_vec3_dot(cross_of(s, triangle), p.normal) > 0;
}

static bool turns_left(const grower *g, int a, int b, int c) {
    const uk_surface_vertex *v = g->surface->vertices;
    return uk_vec3_dot(uk_triangle_cross(v[a].position, v[b].position, v[c].position),
                       g->plane.normal) > 0;
}

/* Takes the triangle beyond an edge of the outline in, if the outline stays convex. */
static bool extend_outline(grower *g, int member, int edge, int triangle) {
    const uk_surface *s = g->surface;
    const int from = s->triangles[member].corners[edge];
    const int to = s->triangles[member].corners[(edge + 1) % 3];
    const int *corners = s->triangles[triangle].corners;
    const int apex = corners[0] + corners[1] + corners[2] - from - to;
    outline_link *links = g->links;
    if (links[apex].facet_after == s->facet_count + 1 || !turns_left(g, from, apex, to) ||
        !turns_left(g, links[from].previous, from, apex) ||
        !turns_left(g, apex, to, links[to].next)) {
        return false;
    }
    links[apex] = (outline_link){s->facet_count + 1, from, to};
    links[from].next = links[to].previous = apex;
    return true;
}

static void admit(grower *g, int triangle) {
    g->surface->triangles[triangle].facet = g->surface->facet_count;
    g->members[g->member_count++] = triangle;
}

static bool spread(grower *g) {
    const uk_surface *s = g->surface;
    const int count_before = g->member_count;
    for (int i = 0; i < g->member_count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            const int other = uk_surface_neighbour(s, g->members[i], edge);
            if (s->triangles[other].facet < 0 && lies_in(s, other, g->plane) &&
                (!s->is_convex || extend_outline(g, g->members[i], edge, other))) {
                admit(g, other);
            }
        }
    }
    return g->member_count > count_before;
}

/* A small seed's plane is tilted by rounding. The mean plane replaces it if it holds them all. */
static bool refit(grower *g) {
    const uk_surface *s = g->surface;
    plane mean = {0};
    for (int i = 0; i < g->member_count; i++) {
        mean.normal = uk_vec3_add(mean.normal, cross_of(s, g->members[i]));
        for (int corner = 0; corner < 3; corner++) {
            mean.point = uk_vec3_add_scaled(mean.point, 1.0 / (3 * g->member_count),
                                            uk_surface_corner(s, g->members[i], corner));
        }
    }
    mean.normal = uk_vec3_normalize(mean.normal);
    for (int i = 0; i < g->member_count; i++) {
        if (!lies_in(s, g->members[i], mean)) {
            return false;
        }
    }
    g->plane = mean;
    return true;
}

/* The facet's vertex that is farthest, within its plane, from a point or from a line. */
static int farthest_vertex(const grower *g, uk_vec3 point, uk_vec3 direction) {
    const uk_surface *s = g->surface;
    int farthest = 0;
    double most = -1;
    for (int i = 0; i < 3 * g->member_count; i++) {
        const int v = s->triangles[g->members[i / 3]].corners[i % 3];
        const uk_vec3 offset = uk_vec3_sub(s->vertices[v].position, point);
        const uk_vec3 across = uk_vec3_reject(uk_vec3_reject(offset, g->plane.normal), direction);
        if (uk_vec3_dot(across, across) > most) {
            most = uk_vec3_dot(across, across);
            farthest = v;
        }
    }
    return farthest;
}

static uk_surface_facet choose_corners(const grower *g) {
    const uk_surface_vertex *v = g->surface->vertices;
    const int a = farthest_vertex(g, g->plane.point, (uk_vec3){0});
    const int b = farthest_vertex(g, v[a].position, (uk_vec3){0});
    const uk_vec3 along =
        uk_vec3_reject(uk_vec3_sub(v[b].position, v[a].position), g->plane.normal);
    const int c = farthest_vertex(g, v[a].position, uk_vec3_normalize(along));
    const bool in_order = turns_left(g, a, b, c);
    return (uk_surface_facet){.corners = {a, in_order ? b : c, in_order ? c : b}};
}

static void write_outline(grower *g, int start, uk_surface_facet *facet) {
    uk_surface *s = g->surface;
    facet->first_outline = g->outline_end;
    facet->outline_count = g->member_count + 2;
    for (int i = 0, v = start; i < facet->outline_count; i++, v = g->links[v].next) {
        s->outlines[g->outline_end++] = v;
    }
    if (facet->outline_count > s->longest_outline) {
        s->longest_outline = facet->outline_count;
    }
}

static void grow_facet(grower *g, int triangle) {
    enum { MOST_REFITS = 8 };
    uk_surface *s = g->surface;
    const int *corners = s->triangles[triangle].corners;
    g->plane = (plane){uk_surface_corner(s, triangle, 0), uk_vec3_normalize(cross_of(s, triangle))};
    g->member_count = 0;
    admit(g, triangle);
    for (int i = 0; i < 3; i++) {
        g->links[corners[i]] =
            (outline_link){s->facet_count + 1, corners[(i + 2) % 3], corners[(i + 1) % 3]};
    }
    for (int refits = 0; spread(g) && refits < MOST_REFITS && refit(g);) {
        refits++;
    }
    s->facets[s->facet_count] = choose_corners(g);
    if (s->is_convex) {
        write_outline(g, corners[0], &s->facets[s->facet_count]);
    }
    s->facet_count++;
}

/* Triangles that have no plane of their own, and that no facet took, join a neighbour's. A part
 * that has only such triangles joins the first facet. */
static void adopt_leftovers(uk_surface *s) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int t = 0; t < s->triangle_count; t++) {
            for (int edge = 0; edge < 3 && s->triangles[t].facet < 0; edge++) {
                s->triangles[t].facet = s->triangles[uk_surface_neighbour(s, t, edge)].facet;
                changed = changed || s->triangles[t].facet >= 0;
            }
        }
    }
    for (int t = 0; t < s->triangle_count; t++) {
        s->triangles[t].facet = s->triangles[t].facet < 0 ? 0 : s->triangles[t].facet;
    }
}

static int compare_seeds(const void *first, const void *second) {
    const seed *a = first;
    const seed *b = second;
    if (a->area != b->area) {
        return a->area > b->area ? -1 : 1;
    }
    return a->triangle - b->triangle;
}

static void find_facets(grower *g) {
    uk_surface *s = g->surface;
    const double rounding = 1e-6 * s->flatness;
    int seed_count = 0;
    for (int t = 0; t < s->triangle_count; t++) {
        const double height = uk_triangle_height(
            uk_surface_corner(s, t, 0), uk_surface_corner(s, t, 1), uk_surface_corner(s, t, 2));
        const bool is_sliver = height <= s->flatness;
        s->triangles[t].facet = -1;
        s->triangles[t].is_sliver = is_sliver;
        if (height > rounding) { /* Slivers come last, however long. */
            g->seeds[seed_count++] =
                (seed){is_sliver ? -1 / height : uk_vec3_norm(cross_of(s, t)), t};
        }
    }
    qsort(g->seeds, (size_t)seed_count, sizeof *g->seeds, compare_seeds);
    for (int i = 0; i < seed_count; i++) {
        if (s->triangles[g->seeds[i].triangle].facet < 0) {
            grow_facet(g, g->seeds[i].triangle);
        }
    }
    adopt_leftovers(s);
}

bool uk_surface_find_facets(uk_surface *surface) {
    grower g = {.surface = surface};
    uk_layout layout = {0};
    lay_out(&g, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(&g, &layout);
    find_facets(&g);
    free(layout.block);
    return true;
}

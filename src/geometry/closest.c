/* The closest point of a surface. Its side comes from the angle-weighted pseudo-normal of the
 * face, edge or vertex that holds it (Baerentzen and Aanaes), or from a ray where that fails. */
#include "src/geometry/soup.h"
#include "src/geometry/surface.h"

typedef struct foot {
    uk_vec3 position;
    double squared; /* Of the distance. */
    int triangle;
    int edge;   /* Of the triangle, or -1 within its face. */
    int corner; /* Likewise, or -1 within a face or an edge. */
} foot;

static void try_edge(const uk_surface *s, int triangle, int edge, uk_vec3 point, foot *best) {
    const int next = (edge + 1) % 3;
    const uk_vec3 start = uk_surface_corner(s, triangle, edge);
    const uk_vec3 along = uk_vec3_sub(uk_surface_corner(s, triangle, next), start);
    const double reach = uk_vec3_dot(uk_vec3_sub(point, start), along);
    const double length_squared = uk_vec3_dot(along, along);
    foot found = {.triangle = triangle, .edge = edge, .corner = -1};
    if (reach > 0 && reach < length_squared) {
        found.position = uk_vec3_add_scaled(start, reach / length_squared, along);
    } else {
        found.corner = reach <= 0 ? edge : next;
        found.position = uk_surface_corner(s, triangle, found.corner);
    }
    found.squared = uk_distance_squared(point, found.position);
    if (found.squared < best->squared) {
        *best = found;
    }
}

/* A sliver is taken as its three edges. */
static void try_triangle(const uk_surface *s, int triangle, uk_vec3 point, foot *best) {
    const uk_surface_triangle *own = &s->triangles[triangle];
    const double height =
        uk_vec3_dot(uk_vec3_sub(point, uk_surface_corner(s, triangle, 0)), own->normal);
    if (!own->is_sliver && height * height >= best->squared) {
        return;
    }
    bool is_over_face = true;
    for (int edge = 0; edge < 3; edge++) {
        const uk_vec3 turn =
            uk_triangle_cross(uk_surface_corner(s, triangle, edge),
                              uk_surface_corner(s, triangle, (edge + 1) % 3), point);
        if (own->is_sliver || uk_vec3_dot(turn, own->normal) < 0) {
            is_over_face = false;
            try_edge(s, triangle, edge, point, best);
        }
    }
    if (is_over_face) {
        *best = (foot){uk_vec3_add_scaled(point, -height, own->normal), height * height, triangle,
                       -1, -1};
    }
}

static double box_distance_squared(const uk_surface_node *node, uk_vec3 point) {
    return uk_distance_squared(point,
                               uk_vec3_lowest(node->high, uk_vec3_highest(node->low, point)));
}

static foot find_foot(const uk_surface *s, uk_vec3 point) {
    foot best = {.squared = INFINITY, .edge = -1, .corner = -1};
    int stack[UK_SURFACE_DEPTH + 1] = {0};
    for (int depth = 1; depth > 0;) {
        const uk_surface_node *node = &s->nodes[stack[--depth]];
        if (!(box_distance_squared(node, point) < best.squared)) {
            continue;
        }
        for (int i = 0; i < node->count; i++) {
            try_triangle(s, node->first + i, point, &best);
        }
        if (node->count == 0) {
            const int nearer = box_distance_squared(&s->nodes[node->first + 1], point) <
                               box_distance_squared(&s->nodes[node->first], point);
            stack[depth++] = node->first + 1 - nearer;
            stack[depth++] = node->first + nearer;
        }
    }
    return best;
}

/* The side of an edge on which the ray along z from `point` passes. Both of the edge's triangles
 * work out the same number, so no ray slips between them. Ties go as if the ray were moved a little
 * along x, and less along y. */
static bool passes_left_of(const uk_surface *s, int from, int to, uk_vec3 point) {
    const uk_vec3 a = s->vertices[from < to ? from : to].position;
    const uk_vec3 b = s->vertices[from < to ? to : from].position;
    const double left = (b.x - a.x) * (point.y - a.y);
    const double right = (b.y - a.y) * (point.x - a.x);
    const bool tie = a.y != b.y ? a.y > b.y : b.x > a.x;
    return (left != right ? left > right : tie) == (from < to);
}

/* 1 if that ray leaves through the triangle, -1 if it enters, else 0. */
static int crossing(const uk_surface *s, int triangle, uk_vec3 point) {
    const int *at = s->triangles[triangle].corners;
    const bool faces_up = passes_left_of(s, at[0], at[1], point);
    if (passes_left_of(s, at[1], at[2], point) != faces_up ||
        passes_left_of(s, at[2], at[0], point) != faces_up) {
        return 0;
    }
    const uk_vec3 a = uk_surface_corner(s, triangle, 0);
    const uk_vec3 b = uk_surface_corner(s, triangle, 1);
    const uk_vec3 c = uk_surface_corner(s, triangle, 2);
    const int sense = faces_up ? 1 : -1;
    const bool is_above =
        point.z < fmin(a.z, fmin(b.z, c.z)) ||
        (point.z < fmax(a.z, fmax(b.z, c.z)) &&
         sense * uk_vec3_dot(uk_triangle_cross(a, b, c), uk_vec3_sub(a, point)) > 0);
    return is_above ? sense : 0;
}

static bool is_enclosed(const uk_surface *s, uk_vec3 point) {
    int winding = 0;
    int stack[UK_SURFACE_DEPTH + 1] = {0};
    for (int depth = 1; depth > 0;) {
        const uk_surface_node *node = &s->nodes[stack[--depth]];
        if (point.x < node->low.x || point.x > node->high.x || point.y < node->low.y ||
            point.y > node->high.y || point.z > node->high.z) {
            continue;
        }
        for (int i = 0; i < node->count; i++) {
            winding += crossing(s, node->first + i, point);
        }
        if (node->count == 0) {
            stack[depth++] = node->first;
            stack[depth++] = node->first + 1;
        }
    }
    return winding > 0;
}

static bool is_inside(const uk_surface *s, uk_vec3 point, foot f) {
    const uk_surface_triangle *own = &s->triangles[f.triangle];
    for (int i = 0; i < 3; i++) {
        if (s->vertices[own->corners[i]].is_irregular) {
            return is_enclosed(s, point);
        }
    }
    uk_vec3 outward = own->normal;
    if (f.corner >= 0) {
        outward = uk_vec3_scale(-1, s->vertices[own->corners[f.corner]].inward);
    } else if (f.edge >= 0) {
        outward =
            uk_vec3_add(outward, s->triangles[uk_surface_neighbour(s, f.triangle, f.edge)].normal);
    }
    return uk_vec3_dot(uk_vec3_sub(point, f.position), outward) < 0;
}

uk_surface_point uk_surface_closest(const uk_surface *surface, uk_vec3 point) {
    const foot f = find_foot(surface, point);
    const double distance = sqrt(f.squared);
    return (uk_surface_point){f.position, is_inside(surface, point, f) ? -distance : distance,
                              f.triangle};
}

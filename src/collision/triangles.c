#include "src/collision/triangles.h"

#include "src/collision/tree_walk.h"

/* m: how far outside an edge a point still counts, so that none slips between two triangles. Past a
 * hollow edge the plane runs on inside the mesh, where nothing may go either. */
static const double SEAM = 1e-9;
static const double HOLLOW_SEAM = 1e-5;

typedef struct seams {
    double ridge;  /* m: how far outside a ridge a point may lie, */
    double hollow; /* outside a hollow edge, */
    double corner; /* and then past that edge's ends. */
} seams;

static bool is_within(const uk_surface *surface, const uk_surface_triangle *triangle, uk_vec3 point,
                      seams allowed) {
    for (int i = 0; i < 3; i++) {
        const uk_vec3 from = surface->vertices[triangle->corners[i]].position;
        const uk_vec3 span =
            uk_vec3_sub(surface->vertices[triangle->corners[(i + 1) % 3]].position, from);
        const uk_vec3 offset = uk_vec3_sub(point, from);
        const double length = uk_vec3_norm(span);
        const double outside = -uk_vec3_dot(uk_vec3_cross(triangle->normal, span), offset);
        if (surface->edges[triangle->edges[i]].is_ridge) {
            if (outside > allowed.ridge * length) {
                return false;
            }
        } else if (outside > SEAM * length && (outside > allowed.hollow * length ||
                                               fabs(uk_vec3_dot(span, offset) / length -
                                                    length / 2) > length / 2 + allowed.corner)) {
            return false;
        }
    }
    return true;
}

static bool is_over(const uk_surface *surface, const uk_surface_triangle *triangle, uk_vec3 point) {
    return is_within(surface, triangle, point, (seams){SEAM, HOLLOW_SEAM, SEAM});
}

bool uk_triangle_holds(const uk_surface *surface, int triangle, uk_vec3 point) {
    return is_within(surface, &surface->triangles[triangle], point, (seams){SEAM, SEAM, SEAM});
}

bool uk_triangle_meets(const uk_surface *surface, int triangle, const uk_path *path,
                       double nearness) {
    const uk_surface_triangle *t = &surface->triangles[triangle];
    const uk_vec3 corner = surface->vertices[t->corners[0]].position;
    uk_vec3 points[2];
    double gaps[2];
    for (int time = 0; time < 2; time++) {
        points[time] = uk_vec3_add(path->points[time], path->nudge);
        gaps[time] = uk_vec3_dot(t->normal, uk_vec3_sub(points[time], corner)) - path->radius;
    }
    if (gaps[0] + path->radius < -UK_SKIN) {
        return false;
    }
    if (gaps[0] < uk_max(nearness, 0) + 4 * UK_NUDGE && is_over(surface, t, points[0])) {
        return gaps[0] + path->radius > -UK_NUDGE ||
               uk_surface_closest(surface, points[0]).distance < 0;
    }
    if (gaps[1] >= 0 || gaps[0] <= 0) {
        return false;
    }
    const double time = gaps[0] / (gaps[0] - gaps[1]);
    return is_over(surface, t,
                   uk_vec3_add_scaled(points[0], time, uk_vec3_sub(points[1], points[0])));
}

/* The box goes first, since the corners of a large floor lie behind many triangles, far away. */
bool uk_triangle_buries(const uk_surface *surface, int triangle, uk_vec3 point) {
    if (!uk_box_meets(&(uk_box){point, point}, surface->nodes)) {
        return false;
    }
    const uk_surface_triangle *t = &surface->triangles[triangle];
    const uk_vec3 corner = surface->vertices[t->corners[0]].position;
    const double depth = uk_vec3_dot(t->normal, uk_vec3_sub(corner, point));
    if (depth <= 0 || !is_within(surface, t, point, (seams){SEAM, 4 * depth, 4 * depth})) {
        return false;
    }
    const uk_surface_point closest = uk_surface_closest(surface, point);
    return closest.distance < 0 && surface->triangles[closest.triangle].facet == t->facet;
}

bool uk_triangle_cuts_at_end(const uk_surface *surface, int triangle, const uk_path *path) {
    const uk_surface_triangle *t = &surface->triangles[triangle];
    const uk_vec3 point = uk_vec3_add(path->points[1], path->nudge);
    const double height =
        uk_vec3_dot(t->normal, uk_vec3_sub(point, surface->vertices[t->corners[0]].position));
    return height < -UK_NUDGE ? uk_triangle_buries(surface, triangle, point)
                              : height < path->radius && is_over(surface, t, point);
}

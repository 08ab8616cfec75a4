/* A shape other than a mesh against a concave one: its points against the triangles, and the whole
 * of it against each ridge. */
#include "src/collision/on_face.h"
#include "src/collision/tree_walk.h"
#include "src/collision/triangles.h"

typedef struct visit {
    uk_search *search;
    const uk_solid *mesh;
    const uk_solid *other;
    uk_place mesh_places[UK_MOMENTS];
    uk_place other_places[UK_MOMENTS];
    uk_place within[2]; /* The other solid's, in the mesh's frame. */
    double nearness;
    double padding;
    int triangle;
} visit;

static bool is_over_triangle(const uk_view *view, uk_probe *probe) {
    const visit *v = view->context;
    if (!uk_view_wants(view, probe->gaps, UK_NO_OVERLAP)) {
        return false;
    }
    const uk_path path = {
        {uk_place_point(&v->within[0], probe->points[UK_START]),
         uk_place_point(&v->within[1], probe->points[UK_END])},
        uk_mat3_apply(v->within[0].rotation, uk_vec3_scale(UK_NUDGE, probe->inward)),
        v->other->radius};
    const uk_surface *surface = v->mesh->surface;
    if (uk_triangle_meets(surface, v->triangle, &path, v->nearness) ||
        (probe->gaps[UK_START] + path.radius < -UK_SKIN / 2 &&
         uk_triangle_buries(surface, v->triangle, path.points[0]))) {
        return true;
    }
    if (v->search->query.predicted || !uk_triangle_cuts_at_end(surface, v->triangle, &path)) {
        return false;
    }
    probe->is_last_resort = true;
    probe->overlap =
        uk_max(UK_NO_OVERLAP, path.radius - uk_surface_closest(surface, path.points[0]).distance);
    return true;
}

static void try_triangle(visit *v) {
    const uk_surface *surface = v->mesh->surface;
    const uk_surface_facet *facet = uk_facet_of(surface, v->triangle);
    uk_view view = {.search = v->search,
                    .solid = v->other,
                    .places = v->other_places,
                    .features = {.weight = 1},
                    .admits = is_over_triangle,
                    .context = v};
    uk_view_face(&view, uk_face_feature(v->mesh->geom, facet->corners), facet->normal,
                 surface->vertices[facet->corners[0]].position, v->mesh_places);
    uk_find_on_face(&view);
}

/* Whether the other solid stays clear of the edge along a direction in the mesh's frame. */
static bool stays_clear(const visit *v, const uk_vec3 ends[2], uk_vec3 direction) {
    const double top = uk_max(uk_vec3_dot(direction, ends[0]), uk_vec3_dot(direction, ends[1]));
    for (int time = 0; time < 2; time++) {
        const uk_place *place = &v->within[time];
        const uk_vec3 down =
            uk_mat3_apply_transposed(place->rotation, uk_vec3_scale(-1, direction));
        const uk_vec3 lowest = uk_place_point(place, uk_solid_support(v->other, down, -1).point);
        if (uk_vec3_dot(direction, lowest) - v->other->radius - top < v->padding) {
            return false;
        }
    }
    return true;
}

static void try_ridge(const visit *v, int index) {
    const uk_surface *surface = v->mesh->surface;
    const uk_surface_edge *edge = &surface->edges[index];
    const uk_vec3 ends[2] = {surface->vertices[edge->vertices[0]].position,
                             surface->vertices[edge->vertices[1]].position};
    if (stays_clear(v, ends, surface->triangles[edge->triangles[0]].normal) ||
        stays_clear(v, ends, surface->triangles[edge->triangles[1]].normal)) {
        return;
    }
    uk_solid ridge = *v->mesh;
    ridge.part_count = 2;
    ridge.part[0] = edge->vertices[0];
    ridge.part[1] = edge->vertices[1];
    ridge.part[2] = index;
    ridge.middle = uk_vec3_scale(0.5, uk_vec3_add(ends[0], ends[1]));
    ridge.bound = uk_vec3_norm(uk_vec3_sub(ends[1], ridge.middle));
    ridge.inradius = 0;
    uk_find_between_convex(v->search, &ridge, v->other);
}

/* m: how far to look round the other solid's core. If that starts buried, out to the surface. */
static double reach_of(const visit *v) {
    const uk_solid *other = v->other;
    const uk_surface *surface = v->mesh->surface;
    const uk_box middle = uk_box_about(v->within[0].position, (uk_vec3){0}, 0);
    const double depth = uk_box_meets(&middle, surface->nodes)
                             ? -uk_surface_closest(surface, v->within[0].position).distance
                             : 0;
    return other->radius + v->padding + uk_max(0, depth);
}

/* Round the other solid's whole way. */
static uk_box swept_box(const visit *v, double reach) {
    uk_box boxes[2];
    for (int time = 0; time < 2; time++) {
        boxes[time] =
            uk_box_about(v->within[time].position,
                         uk_turned_extents(&v->within[time].rotation, v->other->extents), reach);
    }
    return uk_box_union(boxes[0], boxes[1]);
}

void uk_find_on_concave(uk_search *search, const uk_solid *mesh, const uk_solid *other) {
    const uk_query *query = &search->query;
    const uk_surface *surface = mesh->surface;
    visit v = {.search = search,
               .mesh = mesh,
               .other = other,
               .nearness = uk_query_mesh_nearness(query, mesh, other)};
    v.padding = uk_max(0, v.nearness) + UK_SKIN + uk_path_bulge(query, mesh, other);
    for (int moment = 0; moment < UK_MOMENTS; moment++) {
        v.mesh_places[moment] = uk_query_place(query, mesh, moment % 2);
        v.other_places[moment] = uk_query_place(query, other, moment % 2);
        v.within[moment % 2] = uk_place_within(&v.mesh_places[moment], &v.other_places[moment]);
    }
    const double reach = reach_of(&v);
    const uk_box box = swept_box(&v, reach);
    const uk_turned_box own = {{v.within[0], v.within[1]},
                               uk_box_about((uk_vec3){0}, other->extents, reach)};
    /* The padding holds only the smaller solid's arcs. */
    const uk_turned_box *turned = other->bound > mesh->bound ? &own : NULL;
    uk_walk walk;
    uk_walk_begin(&walk, surface);
    for (const uk_surface_node *node;
         (node = uk_walk_next_leaf_in_both(&walk, &box, turned)) != NULL;) {
        for (v.triangle = node->first; v.triangle < node->first + node->count; v.triangle++) {
            const uk_surface_triangle *triangle = &surface->triangles[v.triangle];
            try_triangle(&v);
            for (int i = 0; i < 3 && other->inradius > 0; i++) {
                if (uk_triangle_owns_edge(triangle, i) &&
                    surface->edges[triangle->edges[i]].is_ridge) {
                    try_ridge(&v, triangle->edges[i]);
                }
            }
        }
    }
}

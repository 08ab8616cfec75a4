/* Two meshes, one or both concave, on their way through a step. */
#ifndef UK_COLLISION_ENCOUNTER_H
#define UK_COLLISION_ENCOUNTER_H

#include "src/collision/tree_walk.h"
#include "src/collision/triangles.h"

typedef struct uk_encounter {
    uk_search *search;
    const uk_solid *solids[2];
    uk_place places[2];    /* In the world, at the start. */
    uk_place within[2][2]; /* [side][time], in the other side's frame. */
    double nearness;
    double padding;
    double leeway;   /* The sine by which a normal may lean into a mesh, yet belong to its ridge or
                        tip. */
    bool is_pierced; /* Some edge was seen to start through a triangle. */
    bool only_tests; /* It looks for that alone. */
    bool is_entangled; /* They start in overlap past the skin. */
} uk_encounter;

/* A triangle, with its corners in the other mesh's frame at the start and the end. */
typedef struct uk_moving_triangle {
    int index;
    const uk_surface_triangle *own;
    double level; /* Its normal . any of its points, in its own frame. */
    uk_vec3 corners[2][3];
} uk_moving_triangle;

/* These take a triangle of each mesh, and try what belongs to it. `side` has the tips. */
void uk_find_tips(const uk_encounter *e, int side, const uk_moving_triangle *const pair[2]);
void uk_find_ridges(const uk_encounter *e, const uk_moving_triangle *const pair[2]);
void uk_find_buried_tips(const uk_encounter *e, int side);

/* A solved motion that began clear is also searched as it ends, since straight paths can miss. */
static inline bool uk_checks_end(const uk_encounter *e) {
    return !e->search->query.predicted && !e->is_entangled;
}

static inline uk_vec3 uk_vertex_position(const uk_surface *surface, int vertex) {
    return surface->vertices[vertex].position;
}

static inline uk_vec3 uk_vertex_nudge(const uk_encounter *e, int side, int vertex) {
    const uk_vec3 inward = e->solids[side]->surface->vertices[vertex].inward;
    return uk_mat3_apply(e->within[side][0].rotation, uk_vec3_scale(UK_NUDGE, inward));
}

/* At the start, from `depth` inside its own mesh. Any positive distance stands for one outside. */
static inline uk_surface_point uk_closest_to_vertex(const uk_encounter *e, int side, int vertex,
                                                    double depth) {
    const uk_surface *other = e->solids[1 - side]->surface;
    const uk_surface_vertex *own = &e->solids[side]->surface->vertices[vertex];
    const uk_vec3 point =
        uk_place_point(&e->within[side][0], uk_vec3_add_scaled(own->position, depth, own->inward));
    const uk_box box = {point, point};
    return uk_box_meets(&box, other->nodes) ? uk_surface_closest(other, point)
                                            : (uk_surface_point){.distance = 1};
}

#endif

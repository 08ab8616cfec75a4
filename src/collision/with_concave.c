/* Any solid against a concave mesh, even from a start in overlap.
 *
 * There, the features that cut each other need not agree on a way out. So this looks for a short
 * shift that frees the solids, and takes the features that would touch after it. */
#include <string.h>

#include "src/collision/separation.h"
#include "src/collision/tree_walk.h"
#include "src/collision/triangles.h"

enum { WAYS = 12 };

/* Whether a convex solid starts past the skin of a triangle, or wholly inside. */
static bool cuts_mesh(const uk_query *query, const uk_solid *mesh, const uk_solid *other) {
    const uk_surface *surface = mesh->surface;
    const uk_place places[2] = {uk_query_place(query, mesh, 0), uk_query_place(query, other, 0)};
    const uk_place within = uk_place_within(&places[0], &places[1]);
    const uk_box box = uk_box_about(
        within.position, uk_turned_extents(&within.rotation, other->extents), other->radius);
    const bool is_near = uk_box_meets(&box, surface->nodes);
    uk_solid part = *mesh;
    part.part_count = 3;
    const uk_couple couple = {{&part, other}, {{.rotation = uk_mat3_diagonal(1)}, within}};
    const uk_turned_box turned = {{within, within},
                                  uk_box_about((uk_vec3){0}, other->extents, other->radius)};
    uk_walk walk;
    uk_walk_begin(&walk, surface);
    for (const uk_surface_node *node;
         (node = uk_walk_next_leaf_in_both(&walk, &box, &turned)) != NULL;) {
        for (int t = node->first; t < node->first + node->count; t++) {
            memcpy(part.part, surface->triangles[t].corners, sizeof part.part);
            if (uk_gap_along(&couple, surface->triangles[t].normal) < -UK_SKIN / 2 &&
                uk_separate(&couple, 0).gap < -UK_SKIN / 2) {
                return true;
            }
        }
    }
    return is_near && uk_surface_closest(surface, within.position).distance < -UK_SKIN / 2;
}

/* The first is concave. */
static bool overlap_after(uk_search *search, const uk_solid *const pair[2], uk_vec3 shift) {
    search->query.shift = shift;
    return pair[1]->surface ? uk_meshes_overlap(search, pair[0], pair[1])
                            : cuts_mesh(&search->query, pair[0], pair[1]);
}

/* The shortest along either solid's axes, or 0 if none will do. Solids that interlock are not to be
 * pulled through each other, so unless one could lie in the other it stays short. */
static uk_vec3 find_shift(uk_search *search, const uk_solid *const pair[2]) {
    const double smaller = uk_min(pair[0]->bound, pair[1]->bound);
    const double longest = smaller / 2 + 2 * uk_max(pair[0]->inradius, pair[1]->inradius);
    uk_vec3 best = {0};
    for (int doublings = 0; ldexp(UK_SKIN, doublings) < longest && uk_vec3_norm(best) == 0;
         doublings++) {
        const double length = ldexp(2 * UK_SKIN, doublings);
        for (int i = 0; i < WAYS; i++) {
            const uk_mat3 axes =
                uk_mat3_transpose(uk_query_place(&search->query, pair[i / 6], 0).rotation);
            const uk_vec3 way = uk_vec3_scale(i % 2 ? -1 : 1, axes.row[2 - i / 2 % 3]);
            double clear =
                uk_vec3_norm(best) > 0 ? uk_vec3_norm(best) - UK_SKIN : uk_min(length, longest);
            if (overlap_after(search, pair, uk_vec3_scale(clear, way))) {
                continue;
            }
            for (double cut = 0; clear - cut > UK_SKIN;) {
                const double middle = (clear + cut) / 2;
                if (overlap_after(search, pair, uk_vec3_scale(middle, way))) {
                    cut = middle;
                } else {
                    clear = middle;
                }
            }
            best = uk_vec3_scale(clear, way);
        }
    }
    return best;
}

static void find(uk_search *search, const uk_solid *const pair[2], bool is_entangled) {
    if (pair[1]->surface) {
        uk_find_between_meshes(search, pair[0], pair[1], is_entangled);
    } else {
        uk_find_on_concave(search, pair[0], pair[1]);
    }
}

/* What seems to overlap after the shift really overlaps by that much more. */
static void find_freed(uk_search *search, const uk_solid *const pair[2], uk_vec3 shift) {
    uk_query *query = &search->query;
    const double length = uk_vec3_norm(shift) + UK_SKIN;
    query->shift = uk_vec3_scale(length, uk_vec3_normalize(shift));
    if (query->predicted) {
        query->margin = uk_max(query->margin, 4 * UK_SKIN);
        query->fall = uk_max(query->fall, 4 * UK_SKIN);
    }
    const int first = search->found.count;
    find(search, pair, false);
    for (int i = first; i < search->found.count; i++) {
        uk_feature_pair *features = &search->found.items[i].features;
        features->overlap += features->overlap > 0 ? length : 0;
    }
}

void uk_find_with_concave(uk_search *search, const uk_solid *a, const uk_solid *b) {
    const bool swap = uk_solid_is_convex(a);
    const uk_solid *const pair[2] = {swap ? b : a, swap ? a : b};
    const int before = search->found.count;
    const bool passes_through = search->passes_through;
    if (pair[1]->surface ? !uk_find_between_meshes(search, pair[0], pair[1], false)
                         : !cuts_mesh(&search->query, pair[0], pair[1])) {
        if (!pair[1]->surface) {
            uk_find_on_concave(search, pair[0], pair[1]);
        }
        return;
    }
    const uk_query query = search->query;
    search->found.count = before;
    search->query.shifted = pair[1];
    const uk_vec3 shift = find_shift(search, pair);
    if (uk_vec3_norm(shift) > 0) {
        find_freed(search, pair, shift);
    } else {
        search->query = query;
        find(search, pair, true);
    }
    search->query = query;
    search->passes_through = passes_through;
}

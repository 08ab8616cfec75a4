#include "src/geometry/tree.h"

#include <stdlib.h>

enum { LEAF_SIZE = 4 };

typedef struct item {
    double centre[3]; /* Twice that of the triangle's box. */
    int triangle;
} item;

static int widest_axis(const item *items, int count) {
    uk_vec3 low = uk_vec3_load(items[0].centre);
    uk_vec3 high = low;
    for (int i = 1; i < count; i++) {
        low = uk_vec3_lowest(low, uk_vec3_load(items[i].centre));
        high = uk_vec3_highest(high, uk_vec3_load(items[i].centre));
    }
    const uk_vec3 width = uk_vec3_sub(high, low);
    if (width.x >= width.y && width.x >= width.z) {
        return 0;
    }
    return width.y >= width.z ? 1 : 2;
}

/* Hoare's selection: no item before `middle` lies beyond any from there on. */
static void partition(item *items, int count, int middle, int axis) {
    for (int low = 0, high = count - 1; low < high;) {
        const double pivot = items[middle].centre[axis];
        int i = low;
        int k = high;
        while (i <= k) {
            while (items[i].centre[axis] < pivot) {
                i++;
            }
            while (items[k].centre[axis] > pivot) {
                k--;
            }
            if (i <= k) {
                const item swapped = items[i];
                items[i++] = items[k];
                items[k--] = swapped;
            }
        }
        low = k < middle ? i : low;
        high = i > middle ? k : high;
    }
}

bool uk_surface_split(uk_surface *surface, const uk_soup *soup, int *order) {
    const int count = soup->triangles.count;
    item *items = calloc((size_t)count, sizeof *items);
    if (!items) {
        return false;
    }
    for (int t = 0; t < count; t++) {
        const int *at = soup->triangles.items[t].at;
        const uk_vec3 *p = soup->vertices.items;
        const uk_vec3 low = uk_vec3_lowest(p[at[0]], uk_vec3_lowest(p[at[1]], p[at[2]]));
        const uk_vec3 high = uk_vec3_highest(p[at[0]], uk_vec3_highest(p[at[1]], p[at[2]]));
        uk_vec3_store(uk_vec3_add(low, high), items[t].centre);
        items[t].triangle = t;
    }
    uk_surface_node *nodes = surface->nodes;
    nodes[0] = (uk_surface_node){.count = count};
    surface->node_count = 1;
    for (int n = 0; n < surface->node_count; n++) {
        const uk_surface_node node = nodes[n];
        if (node.count > LEAF_SIZE) {
            const int half = node.count / 2;
            item *own = items + node.first;
            partition(own, node.count, half, widest_axis(own, node.count));
            nodes[n] = (uk_surface_node){.first = surface->node_count};
            nodes[surface->node_count++] = (uk_surface_node){.first = node.first, .count = half};
            nodes[surface->node_count++] =
                (uk_surface_node){.first = node.first + half, .count = node.count - half};
        }
    }
    for (int t = 0; t < count; t++) {
        order[t] = items[t].triangle;
    }
    free(items);
    return true;
}

static void fit_leaf(const uk_surface *surface, uk_surface_node *leaf) {
    leaf->low = leaf->high = uk_surface_corner(surface, leaf->first, 0);
    for (int i = 1; i < 3 * leaf->count; i++) {
        const uk_vec3 corner = uk_surface_corner(surface, leaf->first + i / 3, i % 3);
        leaf->low = uk_vec3_lowest(leaf->low, corner);
        leaf->high = uk_vec3_highest(leaf->high, corner);
    }
}

void uk_surface_fit_boxes(uk_surface *surface) {
    uk_surface_node *nodes = surface->nodes;
    for (int n = surface->node_count - 1; n >= 0; n--) {
        if (nodes[n].count > 0) {
            fit_leaf(surface, &nodes[n]);
        } else {
            const uk_surface_node *children = &nodes[nodes[n].first];
            nodes[n].low = uk_vec3_lowest(children[0].low, children[1].low);
            nodes[n].high = uk_vec3_highest(children[0].high, children[1].high);
        }
    }
    surface->centre = uk_vec3_scale(0.5, uk_vec3_add(nodes[0].low, nodes[0].high));
    double farthest = 0;
    for (int v = 0; v < surface->vertex_count; v++) {
        farthest =
            fmax(farthest, uk_distance_squared(surface->vertices[v].position, surface->centre));
    }
    surface->bound = sqrt(farthest);
}

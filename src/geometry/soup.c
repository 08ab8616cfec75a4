#include "src/geometry/soup.h"

#include <stdlib.h>

void uk_soup_free(uk_soup *soup) {
    free(soup->vertices.items);
    free(soup->triangles.items);
    *soup = (uk_soup){0};
}

bool uk_soup_copy(const uk_soup *soup, uk_soup *copy) {
    uk_soup made = {0};
    if (!UK_RESERVE(made.vertices, soup->vertices.count) ||
        !UK_RESERVE(made.triangles, soup->triangles.count)) {
        uk_soup_free(&made);
        return false;
    }
    for (int v = 0; v < soup->vertices.count; v++) {
        made.vertices.items[made.vertices.count++] = soup->vertices.items[v];
    }
    for (int t = 0; t < soup->triangles.count; t++) {
        made.triangles.items[made.triangles.count++] = soup->triangles.items[t];
    }
    *copy = made;
    return true;
}

bool uk_soup_add_vertex(uk_soup *soup, uk_vec3 vertex) {
    if (soup->vertices.count == UK_SOUP_LIMIT ||
        !UK_RESERVE(soup->vertices, soup->vertices.count + 1)) {
        return false;
    }
    soup->vertices.items[soup->vertices.count++] = vertex;
    return true;
}

bool uk_soup_add_triangle(uk_soup *soup, int a, int b, int c) {
    if (soup->triangles.count == UK_SOUP_LIMIT ||
        !UK_RESERVE(soup->triangles, soup->triangles.count + 1)) {
        return false;
    }
    soup->triangles.items[soup->triangles.count++] = (uk_corners){{a, b, c}};
    return true;
}

double uk_soup_largest_coordinate(const uk_soup *soup) {
    uk_vec3 largest = {0};
    for (int v = 0; v < soup->vertices.count; v++) {
        const uk_vec3 p = soup->vertices.items[v];
        largest = uk_vec3_highest(largest, (uk_vec3){fabs(p.x), fabs(p.y), fabs(p.z)});
    }
    return fmax(largest.x, fmax(largest.y, largest.z));
}

/* Vertices and triangles with no promise about how they join. */
#ifndef UK_GEOMETRY_SOUP_H
#define UK_GEOMETRY_SOUP_H

#include "solvers/array.h"
#include "src/math/vec3.h"

typedef struct uk_corners {
    int at[3];
} uk_corners;

/* Starts out zeroed. */
typedef struct uk_soup {
    UK_ARRAY(uk_vec3) vertices;
    UK_ARRAY(uk_corners) triangles;
} uk_soup;

/* Of vertices, and of triangles. It keeps every count that derives from them within an int. */
enum { UK_SOUP_LIMIT = 1 << 26 };

/* Relative to the largest coordinate: a few roundings of a file's floats. */
#define UK_FLOAT_NOISE 2e-7

void uk_soup_free(uk_soup *soup);
/* These three are false when memory runs out. */
bool uk_soup_copy(const uk_soup *soup, uk_soup *copy);
bool uk_soup_add_vertex(uk_soup *soup, uk_vec3 vertex);
bool uk_soup_add_triangle(uk_soup *soup, int a, int b, int c);

double uk_soup_largest_coordinate(const uk_soup *soup);

static inline double uk_soup_flatness(const uk_soup *soup) {
    return UK_FLOAT_NOISE * (1 + uk_soup_largest_coordinate(soup));
}

/* Along the normal, and twice as long as the area. */
static inline uk_vec3 uk_triangle_cross(uk_vec3 a, uk_vec3 b, uk_vec3 c) {
    return uk_vec3_cross(uk_vec3_sub(b, a), uk_vec3_sub(c, a));
}

static inline double uk_distance_squared(uk_vec3 a, uk_vec3 b) {
    const uk_vec3 apart = uk_vec3_sub(a, b);
    return uk_vec3_dot(apart, apart);
}

/* Over the longest side. */
static inline double uk_triangle_height(uk_vec3 a, uk_vec3 b, uk_vec3 c) {
    const double longest = sqrt(fmax(uk_distance_squared(a, b),
                                     fmax(uk_distance_squared(b, c), uk_distance_squared(c, a))));
    return longest > 0 ? uk_vec3_norm(uk_triangle_cross(a, b, c)) / longest : 0;
}

static inline uk_vec3 uk_vec3_lowest(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline uk_vec3 uk_vec3_highest(uk_vec3 a, uk_vec3 b) {
    return (uk_vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

#endif

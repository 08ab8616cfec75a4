/* Finds the vertices and triangles that a mesh holds more than once. */
#ifndef UK_GEOMETRY_WELD_H
#define UK_GEOMETRY_WELD_H

#include "src/geometry/soup.h"

/* For each vertex, the lowest-numbered one that is the same to a float's precision. The caller
 * frees the result. NULL when memory runs out, as the others are false. */
int *uk_weld_vertices(const uk_soup *soup);

/* Makes the triangles use only such lowest vertices, and drops those that then bound nothing: with
 * a corner twice, repeated, or back to back with another. */
bool uk_weld_triangles(uk_soup *soup);

/* Removes exact duplicates from the vertices, and keeps the order of the rest. */
bool uk_weld_compact(uk_soup *soup);

#endif

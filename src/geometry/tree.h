/* The tree of boxes over a surface's triangles. */
#ifndef UK_GEOMETRY_TREE_H
#define UK_GEOMETRY_TREE_H

#include "src/geometry/soup.h"
#include "src/geometry/surface.h"

/* Sets the nodes' `first` and `count`, and lists the soup's triangles in the order of the leaves.
 * There are fewer nodes than triangles. False when memory runs out. */
bool uk_surface_split(uk_surface *surface, const uk_soup *soup, int *order);

/* Sets the nodes' boxes, and the surface's centre and bound. */
void uk_surface_fit_boxes(uk_surface *surface);

#endif

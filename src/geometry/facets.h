/* Groups a surface's triangles into facets. */
#ifndef UK_GEOMETRY_FACETS_H
#define UK_GEOMETRY_FACETS_H

#include "src/geometry/surface.h"

/* From the positions and edges, sets each triangle's `facet` and `is_sliver`, each facet's
 * `corners` and, on a convex surface, the outlines. False when memory runs out. */
bool uk_surface_find_facets(uk_surface *surface);

#endif

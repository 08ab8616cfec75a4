/* The one call into Qhull. */
#ifndef UK_GEOMETRY_QHULL_H
#define UK_GEOMETRY_QHULL_H

#include "src/geometry/soup.h"
#include "ukemi/base.h"

/* Replaces the soup's triangles with those of the hull of the vertices that are not `left_out`.
 * They may face either way. With `joggle`, Qhull perturbs its copy of the points, the same way on
 * every run, instead of merging coplanar faces. A `vertex_limit` of 0 is none. */
uk_status uk_qhull(uk_soup *soup, const bool *left_out, int vertex_limit, bool joggle,
                   uk_error *error);

#endif

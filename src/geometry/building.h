/* Makes surfaces. A message says what is wrong with the mesh, and goes behind its name. */
#ifndef UK_GEOMETRY_BUILDING_H
#define UK_GEOMETRY_BUILDING_H

#include "src/geometry/soup.h"
#include "src/geometry/surface.h"
#include "ukemi/base.h"

/* The mesh as it is, which must be closed. */
uk_status uk_surface_of_triangles(const uk_soup *mesh, uk_surface **surface, uk_error *error);

/* The hull of the mesh's vertices, or of at most `vertex_limit` of them unless that is 0. */
uk_status uk_surface_of_hull(const uk_soup *mesh, int vertex_limit, uk_surface **surface,
                             uk_error *error);

/* From triangles that are welded already, and which it reorients. With `is_convex`, facets are
 * convex and have outlines. */
uk_status uk_surface_assemble(uk_soup *welded, double flatness, bool is_convex,
                              uk_surface **surface, uk_error *error);

/* A copy with the same structure, after the mesh's vertices have moved a little. NULL when memory
 * runs out. */
uk_surface *uk_surface_move(const uk_surface *surface, const uk_vec3 *from, const uk_vec3 *to);

void uk_surface_free(uk_surface *surface); /* Accepts NULL. */

#endif

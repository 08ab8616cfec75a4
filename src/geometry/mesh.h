/* What the library itself may do with a uk_mesh. Messages name the mesh. */
#ifndef UK_GEOMETRY_MESH_H
#define UK_GEOMETRY_MESH_H

#include "src/geometry/soup.h"
#include "src/geometry/surface.h"
#include "src/support/error.h"
#include "ukemi/mesh.h"

/* While no vertex is farther than this (m) from where its surface was built, the surface keeps its
 * structure. */
#define UK_SMALL_MOVE 2e-5

/* Writes `mesh "name" ` and then the message. */
void uk_mesh_write_error(uk_error *error, const char *name, const char *format, ...) UK_PRINTF(3);
#define UK_REFUSE_MESH(error, name, ...)                                                           \
    (uk_mesh_write_error((error), (name), __VA_ARGS__), UK_BAD_MODEL)

/* Reads and checks a caller's options. */
uk_status uk_mesh_read_options(const uk_mesh_options *given, uk_mesh_options *options,
                               uk_error *error);

/* Refuses a soup without vertices, with one that is not finite, or with a corner out of range. */
uk_status uk_mesh_check_soup(const uk_soup *soup, const char *name, uk_error *error);

/* Scales and checks the soup, and takes it over whether or not it succeeds. */
uk_status uk_mesh_adopt(uk_soup *soup, const uk_mesh_options *options, uk_mesh **mesh,
                        uk_error *error);

/* The same mesh with other vertices. Duplicates follow the lowest-numbered one. */
uk_status uk_mesh_move(const uk_mesh *mesh, const double *vertices, uk_mesh **moved,
                       uk_error *error);

/* The hull, or the mesh as it is. It is built on first use, from any thread, and lives as long as
 * the mesh. */
uk_status uk_mesh_surface(const uk_mesh *mesh, bool is_convex, const uk_surface **surface,
                          uk_error *error);

/* After a small move, the mesh whose surfaces give the structure; else the mesh itself. */
const uk_mesh *uk_mesh_anchor(const uk_mesh *mesh);
const uk_soup *uk_mesh_soup(const uk_mesh *mesh);
/* The options that make the same mesh of its vertices and triangles. */
uk_mesh_options uk_mesh_own_options(const uk_mesh *mesh);
uk_mesh_inertia uk_mesh_inertia_rule(const uk_mesh *mesh);

#endif

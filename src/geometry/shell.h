/* Joins welded triangles into the closed, outward-facing boundary of a solid.
 *
 * Side 3 t + i of triangle t leads from its corner i to the next. */
#ifndef UK_GEOMETRY_SHELL_H
#define UK_GEOMETRY_SHELL_H

#include "src/geometry/soup.h"
#include "ukemi/base.h"

/* Turns the soup's triangles outward, and drops stray ones that have no area. Refuses a soup that
 * is open, one-sided or without volume; the message goes behind the mesh's name. The caller frees
 * `twins`, which gives for each side the one that runs the other way along the same edge. */
uk_status uk_shell_close(uk_soup *soup, int **twins, uk_error *error);

#endif

/* Triangles for drawing any shape. */
#ifndef UK_APPEARANCE_TESSELLATE_H
#define UK_APPEARANCE_TESSELLATE_H

#include "ukemi/appearance.h"

/* In the shape's own frame, counter-clockwise from outside. The caller releases the mesh. */
uk_status uk_tessellate(const uk_drawn_shape *shape, const uk_mesh **mesh, uk_error *error);

#endif

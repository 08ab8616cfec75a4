/* The volume of a mesh, and how it is spread. */
#ifndef UK_GEOMETRY_MASS_H
#define UK_GEOMETRY_MASS_H

#include "src/geometry/soup.h"
#include "src/geometry/surface.h"

/* A uniform body. */
typedef struct uk_mass_solid {
    double volume; /* m^3, or a shell's area in m^2. */
    uk_vec3 centre;
    uk_mat3 spread; /* m^2: the mean of r r', with r from the centre. */
} uk_mass_solid;

/* What the surface encloses or, with `is_shell`, the surface itself. */
uk_mass_solid uk_surface_solid(const uk_surface *surface, bool is_shell);

/* The triangles themselves or, without `is_shell`, MJCF's "legacy" solid: the tetrahedra from the
 * middle to each triangle, all counted as positive. The volume is 0 if there is none. */
uk_mass_solid uk_soup_solid(const uk_soup *soup, bool is_shell);

#endif

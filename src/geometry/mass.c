/* Over a simplex with n corners p, the mean of r r' is (sum p p' + (sum p)(sum p)') / (n (n + 1)).
 * A tetrahedron's fourth corner is the origin of the sums. */
#include "src/geometry/mass.h"

typedef enum measure { SIGNED_VOLUME, UNSIGNED_VOLUME, AREA } measure;

typedef struct moments {
    uk_vec3 origin;
    double size;
    uk_vec3 first;
    uk_mat3 second;
} moments;

static void add_triangle(moments *m, measure kind, const uk_vec3 *corners) {
    uk_vec3 p[3];
    uk_vec3 sum = {0};
    uk_mat3 squares = {0};
    for (int i = 0; i < 3; i++) {
        p[i] = uk_vec3_sub(corners[i], m->origin);
        sum = uk_vec3_add(sum, p[i]);
        squares = uk_mat3_add_scaled(squares, 1, uk_mat3_outer(p[i], p[i]));
    }
    const uk_vec3 cross = uk_triangle_cross(p[0], p[1], p[2]);
    double size = kind == AREA ? uk_vec3_norm(cross) / 2 : uk_vec3_dot(cross, p[0]) / 6;
    size = kind == UNSIGNED_VOLUME ? fabs(size) : size;
    const double n = kind == AREA ? 3 : 4;
    m->size += size;
    m->first = uk_vec3_add_scaled(m->first, size / n, sum);
    m->second = uk_mat3_add_scaled(m->second, size / (n * (n + 1)),
                                   uk_mat3_add_scaled(squares, 1, uk_mat3_outer(sum, sum)));
}

static uk_mass_solid solid_of(moments m) {
    if (!(m.size > 0)) {
        return (uk_mass_solid){.centre = m.origin};
    }
    const uk_vec3 offset = uk_vec3_scale(1 / m.size, m.first);
    return (uk_mass_solid){
        m.size, uk_vec3_add(m.origin, offset),
        uk_mat3_add_scaled(uk_mat3_scale(1 / m.size, m.second), -1, uk_mat3_outer(offset, offset))};
}

uk_mass_solid uk_surface_solid(const uk_surface *surface, bool is_shell) {
    moments m = {.origin = surface->centre};
    for (int t = 0; t < surface->triangle_count; t++) {
        const uk_vec3 corners[3] = {uk_surface_corner(surface, t, 0),
                                    uk_surface_corner(surface, t, 1),
                                    uk_surface_corner(surface, t, 2)};
        add_triangle(&m, is_shell ? AREA : SIGNED_VOLUME, corners);
    }
    return solid_of(m);
}

static moments soup_moments(const uk_soup *soup, measure kind, uk_vec3 origin) {
    moments m = {.origin = origin};
    const uk_vec3 *p = soup->vertices.items;
    for (int t = 0; t < soup->triangles.count; t++) {
        const int *at = soup->triangles.items[t].at;
        add_triangle(&m, kind, (uk_vec3[]){p[at[0]], p[at[1]], p[at[2]]});
    }
    return m;
}

uk_mass_solid uk_soup_solid(const uk_soup *soup, bool is_shell) {
    const uk_mass_solid shell = solid_of(soup_moments(soup, AREA, soup->vertices.items[0]));
    if (is_shell) {
        return shell;
    }
    /* The centre comes from tetrahedra about the shell's, and the rest from those about it. */
    const uk_vec3 centre = solid_of(soup_moments(soup, UNSIGNED_VOLUME, shell.centre)).centre;
    const moments m = soup_moments(soup, UNSIGNED_VOLUME, centre);
    if (!(m.size > shell.volume * uk_soup_flatness(soup))) {
        return (uk_mass_solid){0};
    }
    return (uk_mass_solid){m.size, centre, uk_mat3_scale(1 / m.size, m.second)};
}

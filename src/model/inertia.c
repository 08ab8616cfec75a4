#include "src/model/inertia.h"

#include "src/model/model.h"
#include "src/support/error.h"

/* A uniform solid about its centre, in its own axes. */
typedef struct solid {
    double volume;   /* m^3 */
    uk_vec3 spreads; /* m^2: the means of x^2, y^2 and z^2. */
} solid;

static solid ellipsoid(double a, double b, double c) {
    return (solid){4 * UK_PI / 3 * a * b * c, {a * a / 5, b * b / 5, c * c / 5}};
}

static solid box(double a, double b, double c) {
    return (solid){8 * a * b * c, {a * a / 3, b * b / 3, c * c / 3}};
}

static solid cylinder(double radius, double half_length) {
    const double across = radius * radius / 4;
    return (solid){2 * UK_PI * radius * radius * half_length,
                   {across, across, half_length * half_length / 3}};
}

/* A cylinder, and the halves of a sphere moved out to its ends. Each half has its centre of mass
 * 3/8 of the radius from its flat face. The shares stay defined when the volume is zero. */
static solid capsule(double radius, double half_length) {
    const solid middle = cylinder(radius, half_length);
    solid caps = ellipsoid(radius, radius, radius);
    caps.spreads.z += half_length * (half_length + 3 * radius / 4);
    const double middle_share = half_length > 0 ? half_length / (half_length + 2 * radius / 3) : 0;
    return (solid){middle.volume + caps.volume,
                   uk_vec3_add_scaled(uk_vec3_scale(middle_share, middle.spreads), 1 - middle_share,
                                      caps.spreads)};
}

/* False for a shape that has no mass. */
static bool geom_solid(const uk_geom_spec *geom, solid *result) {
    const double *size = geom->dimensions;
    switch (geom->shape) {
    case UK_SHAPE_SPHERE:
        *result = ellipsoid(size[0], size[0], size[0]);
        return true;
    case UK_SHAPE_CAPSULE:
        *result = capsule(size[0], size[1]);
        return true;
    case UK_SHAPE_CYLINDER:
        *result = cylinder(size[0], size[1]);
        return true;
    case UK_SHAPE_BOX:
        *result = box(size[0], size[1], size[2]);
        return true;
    case UK_SHAPE_ELLIPSOID:
        *result = ellipsoid(size[0], size[1], size[2]);
        return true;
    case UK_SHAPE_PLANE:
    case UK_SHAPE_MESH:
    case UK_SHAPE_CONCAVE_MESH:
    case UK_SHAPE_CONE:
        break;
    }
    return false;
}

/* In the frame of its body. */
static uk_inertia geom_inertia(const uk_geom_spec *geom) {
    solid shape;
    if (!geom_solid(geom, &shape) || (geom->mass == 0 && geom->density == 0)) {
        return (uk_inertia){0};
    }
    const double mass = geom->mass > 0 ? geom->mass : geom->density * shape.volume;
    const uk_vec3 second = uk_vec3_scale(mass, shape.spreads);
    const double moments[6] = {second.y + second.z, second.x + second.z, second.x + second.y};
    return uk_inertia_transform(uk_pose_load(geom->position, geom->quaternion),
                                (uk_inertia){.mass = mass, .tensor = uk_mat3_symmetric(moments)});
}

static void set_body_inertia(uk_body_spec *body, uk_inertia inertia) {
    const uk_vec3 *row = inertia.tensor.row;
    body->mass = inertia.mass;
    uk_vec3_store(inertia.com, body->com);
    uk_vec3_store((uk_vec3){row[0].x, row[1].y, row[2].z}, body->inertia);
    uk_vec3_store((uk_vec3){row[0].y, row[0].z, row[1].z}, body->inertia + 3);
}

uk_inertia uk_body_inertia(const uk_body_spec *body) {
    return (uk_inertia){body->mass, uk_vec3_load(body->com), uk_mat3_symmetric(body->inertia)};
}

uk_inertia uk_inertia_transform(uk_pose pose, uk_inertia inertia) {
    return (uk_inertia){inertia.mass, uk_pose_apply(pose, inertia.com),
                        uk_mat3_congruence(uk_quat_matrix(pose.rotation), inertia.tensor)};
}

/* With d between the two centres, the parallel axes add m_a m_b / (m_a + m_b) (d.d I - d d'). */
uk_inertia uk_inertia_combine(uk_inertia a, uk_inertia b) {
    const double mass = a.mass + b.mass;
    const double share = mass > 0 ? b.mass / mass : 0;
    const uk_vec3 apart = uk_vec3_sub(b.com, a.com);
    const uk_mat3 spread = uk_mat3_add_scaled(uk_mat3_diagonal(uk_vec3_dot(apart, apart)), -1,
                                              uk_mat3_outer(apart, apart));
    const uk_mat3 own = uk_mat3_add_scaled(a.tensor, 1, b.tensor);
    return (uk_inertia){mass, uk_vec3_add_scaled(a.com, share, apart),
                        uk_mat3_add_scaled(own, a.mass * share, spread)};
}

static uk_status scale_to_total_mass(uk_description *description, uk_error *error) {
    const double wanted = description->options.total_mass;
    double total = 0;
    for (int i = 0; i < description->bodies.count; i++) {
        total += description->bodies.items[i].mass;
    }
    if (total == 0) {
        return UK_FAIL_AT(error, UK_BAD_MODEL, description->options.source, 0,
                          "model: total mass is %g, but there is no mass to scale; give a body or "
                          "one of its geoms a mass",
                          wanted);
    }
    for (int i = 0; i < description->bodies.count; i++) {
        uk_inertia inertia = uk_body_inertia(&description->bodies.items[i]);
        inertia.mass *= wanted / total;
        inertia.tensor = uk_mat3_scale(wanted / total, inertia.tensor);
        set_body_inertia(&description->bodies.items[i], inertia);
    }
    return UK_OK;
}

uk_status uk_inertia_gather(uk_description *description, uk_error *error) {
    for (int i = 0; i < description->geoms.count; i++) {
        uk_geom_spec *geom = &description->geoms.items[i];
        if (geom->body != UK_WORLD) {
            uk_body_spec *body = &description->bodies.items[geom->body];
            set_body_inertia(body, uk_inertia_combine(uk_body_inertia(body), geom_inertia(geom)));
        }
        geom->mass = 0;
        geom->density = 0;
    }
    return description->options.total_mass > 0 ? scale_to_total_mass(description, error) : UK_OK;
}

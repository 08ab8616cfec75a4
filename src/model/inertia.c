#include "src/model/inertia.h"

#include "src/model/meshes.h"
#include "src/model/model.h"
#include "src/model/objects.h"
#include "src/support/error.h"

static uk_mass_solid centred(double volume, double xx, double yy, double zz) {
    return (uk_mass_solid){.volume = volume, .spread = {{{xx, 0, 0}, {0, yy, 0}, {0, 0, zz}}}};
}

static uk_mass_solid ellipsoid(double a, double b, double c) {
    return centred(4 * UK_PI / 3 * a * b * c, a * a / 5, b * b / 5, c * c / 5);
}

static uk_mass_solid box(double a, double b, double c) {
    return centred(8 * a * b * c, a * a / 3, b * b / 3, c * c / 3);
}

static uk_mass_solid cylinder(double radius, double half_length) {
    const double across = radius * radius / 4;
    return centred(2 * UK_PI * radius * radius * half_length, across, across,
                   half_length * half_length / 3);
}

/* Its centre of mass is a quarter of the way up. */
static uk_mass_solid cone(double radius, double half_height) {
    const double across = 3 * radius * radius / 20;
    uk_mass_solid solid = centred(2 * UK_PI / 3 * radius * radius * half_height, across, across,
                                  3 * half_height * half_height / 20);
    solid.centre.z = -half_height / 2;
    return solid;
}

/* A cylinder, and the halves of a sphere moved out to its ends. Each half has its centre of mass
 * 3/8 of the radius from its flat face. The shares stay defined when the volume is zero. */
static uk_mass_solid capsule(double radius, double half_length) {
    const uk_mass_solid middle = cylinder(radius, half_length);
    uk_mass_solid caps = ellipsoid(radius, radius, radius);
    caps.spread.row[2].z += half_length * (half_length + 3 * radius / 4);
    const double middle_share = half_length > 0 ? half_length / (half_length + 2 * radius / 3) : 0;
    return (uk_mass_solid){.volume = middle.volume + caps.volume,
                           .spread = uk_mat3_add_scaled(uk_mat3_scale(middle_share, middle.spread),
                                                        1 - middle_share, caps.spread)};
}

static uk_mass_solid primitive_solid(uk_shape shape, const double *size) {
    switch (shape) {
    case UK_SHAPE_SPHERE:
        return ellipsoid(size[0], size[0], size[0]);
    case UK_SHAPE_CAPSULE:
        return capsule(size[0], size[1]);
    case UK_SHAPE_CYLINDER:
        return cylinder(size[0], size[1]);
    case UK_SHAPE_CONE:
        return cone(size[0], size[1]);
    case UK_SHAPE_BOX:
        return box(size[0], size[1], size[2]);
    default:
        return ellipsoid(size[0], size[1], size[2]);
    }
}

static bool has_mass(const uk_geom_spec *geom) {
    return (geom->mass > 0 || geom->density > 0) && geom->shape != UK_SHAPE_PLANE &&
           (geom->mesh || !uk_shape_takes_mesh(geom->shape));
}

/* In the frame of its body. */
static uk_inertia geom_inertia(const uk_geom_spec *geom, uk_mass_solid solid) {
    const double mass = geom->mass > 0 ? geom->mass : geom->density * solid.volume;
    const uk_vec3 *row = solid.spread.row;
    const double moments[6] = {row[1].y + row[2].z, row[0].x + row[2].z, row[0].x + row[1].y,
                               -row[0].y,           -row[0].z,           -row[1].z};
    const uk_inertia own = {mass, solid.centre, uk_mat3_scale(mass, uk_mat3_symmetric(moments))};
    return uk_inertia_transform(uk_pose_load(geom->position, geom->quaternion), own);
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
        if (geom->body != UK_WORLD && has_mass(geom)) {
            uk_mass_solid solid = primitive_solid(geom->shape, geom->dimensions);
            if (geom->mesh) {
                UK_TRY(uk_geom_mesh_solid(description, geom, &solid, error));
            }
            uk_body_spec *body = &description->bodies.items[geom->body];
            set_body_inertia(body,
                             uk_inertia_combine(uk_body_inertia(body), geom_inertia(geom, solid)));
        }
        geom->mass = 0;
        geom->density = 0;
    }
    return description->options.total_mass > 0 ? scale_to_total_mass(description, error) : UK_OK;
}

/* A scene with every shape and material. */
#ifndef UK_TESTS_PILE_H
#define UK_TESTS_PILE_H

#include "tests/c/meshes.h"
#include "tests/c/scenes.h"

enum { PILE_BODIES = 8 };
static const uk_shape PILE_SHAPES[PILE_BODIES] = {
    UK_SHAPE_BOX,  UK_SHAPE_CYLINDER, UK_SHAPE_CAPSULE, UK_SHAPE_ELLIPSOID,
    UK_SHAPE_CONE, UK_SHAPE_SPHERE,   UK_SHAPE_MESH,    UK_SHAPE_CONCAVE_MESH};

/* A mesh is a cube of half-length size.x, which the caller releases. */
static inline uk_geom_spec shaped_geom(const char *name, uk_shape shape, uk_vec3 size) {
    uk_geom_spec geom = geom_of(name, UK_WORLD, shape, 0);
    geom.friction = 0.5;
    if (shape == UK_SHAPE_MESH || shape == UK_SHAPE_CONCAVE_MESH) {
        geom.mesh = mesh_of(cube_soup(size.x, 1));
    } else {
        uk_vec3_store(size, geom.dimensions);
    }
    return geom;
}

/* Releases the geom's mesh. */
static inline void add_free_geom(uk_builder *builder, uk_geom_spec geom, uk_vec3 position,
                                 uk_quat turn) {
    uk_body_spec body = unit_body(NULL, UK_WORLD);
    set3(body.inertia, 0.004, 0.004, 0.004);
    uk_vec3_store(position, body.position);
    uk_quat_store(turn, body.quaternion);
    geom.body = add_body(builder, body);
    add_joint(builder, joint_of(NULL, geom.body, UK_JOINT_FREE));
    add_geom(builder, geom);
    uk_mesh_release(geom.mesh);
}

/* Two layers of four, a little askew, about to fall on a concave table and on each other. */
static inline uk_model *pile_of_every_shape(void) {
    static const char *const names[PILE_BODIES] = {"box",  "cylinder", "capsule", "ellipsoid",
                                                   "cone", "ball",     "hull",    "concave"};
    uk_builder *builder = new_builder(NULL);
    uk_geom_spec table = shaped_geom("table", UK_SHAPE_CONCAVE_MESH, (uk_vec3){0.5, 0, 0});
    table.position[2] = -0.5;
    add_geom(builder, table);
    uk_mesh_release(table.mesh);
    uint64_t seed = 3;
    for (int i = 0; i < PILE_BODIES; i++) {
        const uk_shape shape = PILE_SHAPES[i];
        const uk_vec3 size = {0.05, shape == UK_SHAPE_CAPSULE ? 0.01 : 0.055, 0.045};
        uk_geom_spec geom = shaped_geom(names[i], shape, size);
        geom.condim = i % 2 ? 6 : 3;
        geom.spin_friction = 0.005;
        geom.roll_friction = 0.002;
        geom.restitution = shape == UK_SHAPE_SPHERE || shape == UK_SHAPE_CONCAVE_MESH ? 0.6 : 0;
        const uk_vec3 place = {i % 2 ? 0.125 : 0, i % 4 > 1 ? 0.125 : 0, i < 4 ? 0.065 : 0.21};
        add_free_geom(builder, geom, uk_vec3_add(place, random_point(&seed, 0.002)),
                      uk_quat_exp(random_point(&seed, 0.05)));
    }
    return finish(builder);
}

#endif

/* Scenes that the tests of the step share. */
#ifndef UK_TESTS_SCENES_H
#define UK_TESTS_SCENES_H

#include "tests/c/building.h"

static inline uk_builder *new_floor(void) {
    uk_builder *builder = new_builder(NULL);
    uk_geom_spec floor = geom_of("floor", UK_WORLD, UK_SHAPE_PLANE, 1);
    floor.friction = 0;
    add_geom(builder, floor);
    return builder;
}

/* A free body of 1 kg, with a geom of size 0.1 m and friction 0.5. */
static inline void add_loose(uk_builder *builder, uk_shape shape, double x, double y, double z) {
    uk_body_spec body = unit_body(NULL, UK_WORLD);
    set3(body.position, x, y, z);
    const int index = add_body(builder, body);
    add_joint(builder, joint_of(NULL, index, UK_JOINT_FREE));
    uk_geom_spec geom = geom_of(NULL, index, shape, 0.1);
    geom.friction = 0.5;
    add_geom(builder, geom);
}

/* A pyramid of balls on a square of side `side`, each a little clear of the others. */
static inline uk_model *ball_pyramid(int side) {
    uk_builder *builder = new_floor();
    for (int layer = 0; layer < side; layer++) {
        const int row = side - layer;
        for (int i = 0; i < row * row; i++) {
            const int column = i / row;
            add_loose(builder, UK_SHAPE_SPHERE, 0.21 * (i % row + layer / 2.0),
                      0.21 * (column + layer / 2.0), 0.1 + 0.135 * layer);
        }
    }
    return finish(builder);
}

static inline uk_simulation *simulate(const uk_model *model) {
    uk_simulation *simulation = NULL;
    assert_succeeds(uk_simulation_create(model, NULL, &simulation, &error));
    return simulation;
}

static inline void assert_same_state(const uk_model *model, uk_simulation *a, uk_simulation *b) {
    const size_t nx = (size_t)uk_model_nx(model);
    double *states = test_calloc(2 * nx, sizeof *states);
    uk_simulation_state(a, states);
    uk_simulation_state(b, states + nx);
    assert_memory_equal(states, states + nx, nx * sizeof *states);
    test_free(states);
}

#endif

/* Short ways for tests to build models, each asserting that the builder agrees. */
#ifndef UK_TESTS_BUILDING_H
#define UK_TESTS_BUILDING_H

#include "tests/c/support.h"

/* `call` must pass `&error`, a uk_error that these macros declare. */
#define assert_succeeds(call)                                                                      \
    do {                                                                                           \
        uk_error error = {0};                                                                      \
        if ((call) != UK_OK) {                                                                     \
            fail_msg("%s", error.message);                                                         \
        }                                                                                          \
    } while (0)

#define assert_refused(call, status, part)                                                         \
    do {                                                                                           \
        uk_error error = {0};                                                                      \
        assert_int_equal((call), (status));                                                        \
        assert_contains(error.message, (part));                                                    \
    } while (0)

static inline void set3(double *values, double x, double y, double z) {
    values[0] = x;
    values[1] = y;
    values[2] = z;
}

static inline void fill_random(uint64_t *seed, double scale, double *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = scale * random_unit(seed);
    }
}

static inline void assert_all_near(const double *actual, const double *expected, int count,
                                   double tolerance) {
    for (int i = 0; i < count; i++) {
        assert_near(actual[i], expected[i], tolerance);
    }
}

static inline uk_builder *new_builder(const uk_builder_options *options) {
    uk_builder *builder = NULL;
    assert_succeeds(uk_builder_create(options, &builder, &error));
    return builder;
}

/* 1 kg, with an inertia of 0.1 about every axis. */
static inline uk_body_spec unit_body(const char *name, int parent) {
    uk_body_spec body = UK_BODY_SPEC_INIT;
    body.name = name;
    body.parent = parent;
    body.mass = 1;
    set3(body.inertia, 0.1, 0.1, 0.1);
    return body;
}

static inline uk_joint_spec joint_of(const char *name, int body, uk_joint_type type) {
    uk_joint_spec joint = UK_JOINT_SPEC_INIT;
    joint.name = name;
    joint.body = body;
    joint.type = type;
    return joint;
}

static inline uk_geom_spec geom_of(const char *name, int body, uk_shape shape, double size) {
    uk_geom_spec geom = UK_GEOM_SPEC_INIT;
    geom.name = name;
    geom.body = body;
    geom.shape = shape;
    set3(geom.dimensions, size, size, size);
    return geom;
}

static inline uk_actuator_spec actuator_of(const char *name, int joint, uk_actuator_type type) {
    uk_actuator_spec actuator = UK_ACTUATOR_SPEC_INIT;
    actuator.name = name;
    actuator.joint = joint;
    actuator.type = type;
    return actuator;
}

static inline int add_body(uk_builder *builder, uk_body_spec body) {
    int index = -1;
    assert_succeeds(uk_builder_add_body(builder, &body, &index, &error));
    return index;
}

static inline int add_joint(uk_builder *builder, uk_joint_spec joint) {
    int index = -1;
    assert_succeeds(uk_builder_add_joint(builder, &joint, &index, &error));
    return index;
}

static inline int add_geom(uk_builder *builder, uk_geom_spec geom) {
    int index = -1;
    assert_succeeds(uk_builder_add_geom(builder, &geom, &index, &error));
    return index;
}

static inline int add_actuator(uk_builder *builder, uk_actuator_spec actuator) {
    int index = -1;
    assert_succeeds(uk_builder_add_actuator(builder, &actuator, &index, &error));
    return index;
}

/* Frees the builder. */
static inline uk_model *finish(uk_builder *builder) {
    uk_model *model = NULL;
    assert_succeeds(uk_builder_build(builder, &model, &error));
    uk_builder_free(builder);
    return model;
}

static inline void assert_param_near(const uk_model *model, const char *name,
                                     const double *expected, int count, double tolerance) {
    int size = 0;
    double values[6];
    assert_succeeds(uk_model_param_size(model, name, &size, &error));
    assert_int_equal(size, count);
    assert_succeeds(uk_model_param(model, name, values, &error));
    assert_all_near(values, expected, count, tolerance);
}

#endif

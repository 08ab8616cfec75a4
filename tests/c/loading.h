/* Loads models from text, for the tests of the readers. They write XML with single quotes. */
#ifndef UK_TESTS_LOADING_H
#define UK_TESTS_LOADING_H

#include "src/model/materials.h"
#include "src/model/model.h"
#include "src/model/pairs.h"
#include "tests/c/support.h"

/* Rounding alone: a few dozen operations on numbers near 1. */
#define ROUNDING 1e-13
#define ROOT_HALF 0.70710678118654752

/* Joins up to ten string literals. */
#define JOIN(...) JOIN_TEN(__VA_ARGS__, "", "", "", "", "", "", "", "", "", "")
#define JOIN_TEN(a, b, c, d, e, f, g, h, i, j, ...) a b c d e f g h i j

#define assert_values(actual, ...)                                                                 \
    do {                                                                                           \
        const double wanted[] = {__VA_ARGS__};                                                     \
        for (size_t entry = 0; entry < sizeof wanted / sizeof *wanted; entry++) {                  \
            assert_near((actual)[entry], wanted[entry], ROUNDING);                                 \
        }                                                                                          \
    } while (0)

static inline uk_model *load_bytes(const char *bytes, size_t length,
                                   const uk_load_options *options) {
    uk_model *model = NULL;
    uk_error error = {0};
    const uk_status status = uk_model_load_text(bytes, length, "test.xml", options, &model, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(status, UK_OK);
    return model;
}

static inline uk_model *load(const char *text) {
    return load_bytes(text, strlen(text), NULL);
}

static inline uk_model *load_with(const char *text, int floating, int ground) {
    uk_load_options options = UK_LOAD_OPTIONS_INIT;
    options.floating = floating;
    options.ground = ground;
    return load_bytes(text, strlen(text), &options);
}

/* A file, and part of the message that it must get. */
typedef struct message_case {
    const char *text;
    const char *message;
} message_case;

#define assert_all_refused(cases) check_refused((cases), sizeof(cases) / sizeof *(cases))
#define assert_each_warned_once(cases) check_warned((cases), sizeof(cases) / sizeof *(cases))

static inline void check_refused(const message_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uk_model *model = NULL;
        uk_error error = {0};
        const uk_status status = uk_model_load_text(cases[i].text, strlen(cases[i].text),
                                                    "test.xml", NULL, &model, &error);
        assert_contains(error.message, cases[i].message);
        assert_int_equal(status, UK_BAD_MODEL);
        assert_true(error.line > 0);
        assert_null(model);
    }
}

static inline void check_warned(const message_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uk_model *model = load(cases[i].text);
        const char *warning = uk_model_warning(model, 0);
        assert_contains(warning ? warning : "no warning", cases[i].message);
        assert_int_equal(uk_model_warning_count(model), 1);
        uk_model_free(model);
    }
}

static inline int index_of(const uk_model *model, uk_object kind, const char *name) {
    int index = 0;
    assert_int_equal(uk_model_find(model, kind, name, &index, NULL), UK_OK);
    return index;
}

static inline const uk_body_spec *body_named(const uk_model *model, const char *name) {
    return &model->description.bodies.items[index_of(model, UK_BODY, name)];
}

static inline const uk_joint_spec *joint_named(const uk_model *model, const char *name) {
    return &model->description.joints.items[index_of(model, UK_JOINT, name)];
}

static inline const uk_geom_spec *geom_named(const uk_model *model, const char *name) {
    return &model->description.geoms.items[index_of(model, UK_GEOM, name)];
}

static inline const uk_actuator_spec *actuator_named(const uk_model *model, const char *name) {
    return &model->description.actuators.items[index_of(model, UK_ACTUATOR, name)];
}

static inline bool may_collide(const uk_model *model, const char *first, const char *second) {
    return uk_geoms_may_collide(model, index_of(model, UK_GEOM, first),
                                index_of(model, UK_GEOM, second));
}

static inline double friction_between(const uk_model *model, const char *first,
                                      const char *second) {
    const int geoms[2] = {index_of(model, UK_GEOM, first), index_of(model, UK_GEOM, second)};
    return uk_geoms_condim(model, geoms) == 1
               ? 0
               : uk_geoms_coefficient(model, geoms, UK_FIELD_GEOM_FRICTION).value;
}

/* `names` has each name in order, followed by a space. */
static inline void assert_names(const uk_model *model, uk_object kind, const char *names) {
    for (int i = 0; i < uk_model_count(model, kind); i++) {
        const char *name = uk_model_name(model, kind, i);
        assert_int_equal(strcspn(names, " "), strlen(name));
        assert_memory_equal(names, name, strlen(name));
        names += strlen(name) + 1;
    }
    assert_string_equal(names, "");
}

#endif

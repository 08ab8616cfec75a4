/* Treats the four kinds of named object in a description alike. */
#ifndef UK_MODEL_OBJECTS_H
#define UK_MODEL_OBJECTS_H

#include "src/model/description.h"

enum { UK_OBJECT_KINDS = UK_ACTUATOR + 1 };

typedef struct uk_label {
    const char **name; /* Where the object keeps it. */
    int line;
} uk_label;

static inline bool uk_object_is_known(uk_object kind) {
    return (unsigned)kind < UK_OBJECT_KINDS;
}

/* What messages and parameter names call a kind. */
static inline const char *uk_object_word(uk_object kind) {
    static const char *const words[UK_OBJECT_KINDS] = {"body", "joint", "geom", "actuator"};
    return words[kind];
}

/* 0 for a kind that does not exist. */
static inline int uk_object_count(const uk_description *description, uk_object kind) {
    switch (kind) {
    case UK_BODY:
        return description->bodies.count;
    case UK_JOINT:
        return description->joints.count;
    case UK_GEOM:
        return description->geoms.count;
    case UK_ACTUATOR:
        return description->actuators.count;
    }
    return 0;
}

static inline uk_label uk_object_label(const uk_description *description, uk_object kind,
                                       int index) {
    switch (kind) {
    case UK_BODY:
        return (uk_label){&description->bodies.items[index].name,
                          description->bodies.items[index].line};
    case UK_JOINT:
        return (uk_label){&description->joints.items[index].name,
                          description->joints.items[index].line};
    case UK_GEOM:
        return (uk_label){&description->geoms.items[index].name,
                          description->geoms.items[index].line};
    default:
        return (uk_label){&description->actuators.items[index].name,
                          description->actuators.items[index].line};
    }
}

static inline const char *uk_object_name(const uk_description *description, uk_object kind,
                                         int index) {
    return *uk_object_label(description, kind, index).name;
}

/* How many of a geom's `dimensions` count. */
static inline int uk_shape_dimension_count(uk_shape shape) {
    switch (shape) {
    case UK_SHAPE_MESH:
    case UK_SHAPE_CONCAVE_MESH:
        return 0;
    case UK_SHAPE_SPHERE:
        return 1;
    case UK_SHAPE_CAPSULE:
    case UK_SHAPE_CYLINDER:
    case UK_SHAPE_CONE:
        return 2;
    default:
        return 3;
    }
}

static inline bool uk_shape_takes_mesh(uk_shape shape) {
    return uk_shape_dimension_count(shape) == 0;
}

/* How many of an actuator's `gear` entries count. */
static inline int uk_actuator_gear_count(const uk_description *description,
                                         const uk_actuator_spec *actuator) {
    return actuator->joint < 0 ? 1 : uk_joint_nv(description->joints.items[actuator->joint].type);
}

static inline bool uk_actuator_has_kp(uk_actuator_type type) {
    return type == UK_ACTUATOR_POSITION;
}

static inline bool uk_actuator_has_kv(uk_actuator_type type) {
    return type != UK_ACTUATOR_MOTOR;
}

#endif

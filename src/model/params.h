/* Finds the parameter that a name such as "body.arm.mass" stands for. */
#ifndef UK_MODEL_PARAMS_H
#define UK_MODEL_PARAMS_H

#include "ukemi/model.h"

typedef enum uk_field {
    UK_FIELD_GRAVITY,
    UK_FIELD_BODY_MASS,
    UK_FIELD_BODY_COM,
    UK_FIELD_BODY_INERTIA,
    UK_FIELD_GEOM_FRICTION,
    UK_FIELD_GEOM_CROSS_FRICTION,
    UK_FIELD_GEOM_SPIN_FRICTION,
    UK_FIELD_GEOM_ROLL_FRICTION,
    UK_FIELD_GEOM_RESTITUTION,
    UK_FIELD_GEOM_SURFACE_VELOCITY,
    UK_FIELD_GEOM_VERTICES,
    UK_FIELD_GEOM_SIZE,
    UK_FIELD_GEOM_POS,
    UK_FIELD_JOINT_STIFFNESS,
    UK_FIELD_JOINT_DAMPING,
    UK_FIELD_JOINT_ARMATURE,
    UK_FIELD_JOINT_FRICTIONLOSS,
    UK_FIELD_JOINT_POS,
    UK_FIELD_ACTUATOR_GEAR,
    UK_FIELD_ACTUATOR_KP,
    UK_FIELD_ACTUATOR_KV
} uk_field;

typedef struct uk_param {
    uk_field field;
    int object; /* The body, joint, geom or actuator; 0 for gravity. */
    int size;
} uk_param;

/* Allocates nothing. */
uk_status uk_param_find(const uk_model *model, const char *name, uk_param *param, uk_error *error);

#endif

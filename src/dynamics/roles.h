/* What the solver's constraints stand for. */
#ifndef UK_DYNAMICS_ROLES_H
#define UK_DYNAMICS_ROLES_H

#include "src/collision/touch.h"
#include "src/dynamics/clearance.h"

typedef enum uk_role_kind {
    UK_ROLE_CONTACT,
    UK_ROLE_LIMIT,
    UK_ROLE_DRY_FRICTION,
    UK_ROLE_FORCE_LIMIT,
    UK_ROLE_GRIP, /* A further cone of friction of the contact before it. */
    UK_ROLE_PULL, /* The impulse of a pull on a gauge that depends on its rate. */
    UK_ROLE_TIE,
    UK_ROLE_BRACE
} uk_role_kind;

typedef enum uk_grip_kind {
    UK_GRIP_SLIDE,
    UK_GRIP_RISING_DIAGONAL, /* The two halves of a pyramid. */
    UK_GRIP_FALLING_DIAGONAL,
    UK_GRIP_SPIN,
    UK_GRIP_ROLL
} uk_grip_kind;

/* A cone of friction. */
typedef struct uk_grip {
    uk_grip_kind kind;
    uk_vec3 directions[2]; /* The force, or the torque, per unit of each row's impulse. */
} uk_grip;

/* See slip.c. */
typedef struct uk_slip {
    uk_vec3 markers[2]; /* At the end, each from its own origin. */
    uk_vec3 levers[2];
    uk_vec3 mean_turn;
    uk_vec3 conveyed; /* m: how far the second surface runs against the first, as belts do. */
    uk_vec3 total;    /* m */
} uk_slip;

typedef struct uk_contact_role {
    uk_touch touch;
    uk_vec3 point;    /* Where the impulse acts. */
    uk_vec3 frame[3]; /* The normal and two tangents, at the start. */
    double weight;    /* Its share of the smoothing. */
    int grip_count;   /* Its own, with or without friction, and those that follow it. */
    int impact;       /* Its place among the stepper's impacts, or -1. */
    uk_slip slip;
} uk_contact_role;

/* What a constraint or a force of one row acts along: a degree of freedom or a gauge. */
typedef struct uk_line {
    int dof;   /* Or -1, */
    int gauge; /* likewise. */
} uk_line;

typedef struct uk_role {
    uk_role_kind kind;
    uint64_t key;
    uk_line line;           /* Unless it has a grip. */
    int pull;               /* Of a force limit. */
    double sign;            /* 1 for a lower bound, -1 for an upper. */
    double base;            /* The value while its line stands still. */
    uk_clearance clearance; /* Of a contact or a limit. */
    uk_grip grip;
    uk_contact_role contact;
} uk_role;

static inline bool uk_role_has_grip(const uk_role *role) {
    return role->kind == UK_ROLE_CONTACT || role->kind == UK_ROLE_GRIP;
}

static inline bool uk_grip_is_torque(const uk_grip *grip) {
    return grip->kind >= UK_GRIP_SPIN;
}

#endif

/* All that a step works on. Its stages, each in a file of its own, share this one struct.
 *
 * The unknown is the mean velocity u over the step, so that q_k+1 = integrate(q_k, h u) and every
 * link sits exactly on its joints. Arrays of nv entries are in the links' order, not qvel's. */
#ifndef UK_DYNAMICS_STEPPER_H
#define UK_DYNAMICS_STEPPER_H

#include "solvers/ladder.h"
#include "solvers/sieve.h"
#include "src/collision/search.h"
#include "src/dynamics/islands.h"
#include "src/dynamics/roles.h"
#include "src/dynamics/scheme.h"

typedef struct uk_link_step {
    uk_vec6 twist;      /* At the start, */
    uk_vec6 momentum;   /* likewise. */
    uk_vec6 incoming;   /* That, plus the impulse of gravity and the external wrenches. */
    uk_vec3 turn;       /* phi = log(R_k+1 R_k') */
    double coefficient; /* uk_log_coefficient of it. */
    uk_vec6 carried;    /* The momentum that the link takes into the end pose. */
} uk_link_step;

typedef enum uk_impact_pose { UK_COASTED, UK_LIFTED } uk_impact_pose;

/* A contact that may bounce; see impacts.h. */
typedef struct uk_impact {
    uk_feature_pair features;
    uint64_t key;
    double start_gap;
    double gaps[2];     /* At each uk_impact_pose. */
    double floor;       /* In place of its clearance's, */
    bool is_from_start; /* and whether that is over the gap at the start. */
    bool is_put_off;    /* It lands just after this part, and is left alone until then. */
    double speed;       /* Outgoing. */
    uk_row gap_rows[2];
    uk_row floor_row;
    uk_row tail_row; /* The floor's, in the tail. */
} uk_impact;

/* A constraint's force in an earlier step. */
typedef struct uk_remembered {
    double normal;
    uk_vec3 friction; /* World axes; x alone for a joint. */
} uk_remembered;

typedef struct uk_warm_start {
    uk_key_map index;
    UK_ARRAY(uk_remembered) forces;
} uk_warm_start;

/* A hinge or slide that has limits. */
typedef struct uk_joint_range {
    double range[2];
    int motion;
    int dof;
    int qpos;
} uk_joint_range;

typedef struct uk_external {
    uk_vec3 force;
    uk_vec3 torque;
} uk_external;

/* Of one mechanism's kinetic energy while it coasts, in J. */
typedef struct uk_energy_budget {
    double turn; /* rad: the largest. */
    double mean;
    double energy; /* The part of that at stake. */
    double masked;
    bool is_tied;
    bool is_driven; /* A tie does work on it. */
    double allowed_error;
    double projected[2]; /* For each uk_side: at the start, and at the end. */
} uk_energy_budget;

/* F = force - kp gear place - kv gear rate, held in a range; see pulls.h. */
typedef struct uk_pull {
    uk_line line;
    int qpos;         /* Of an actuator's joint, */
    int spread_count; /* and its degrees of freedom if it is a ball or free, and so no line. */
    double gear;
    double force;
    double kp;
    double kv;
    double range[2];
    bool acts_at_start; /* Its kp senses the place of the start. */

    /* F = at_rest - resistance (the line's mean rate). */
    double at_rest;
    double resistance;
    bool is_clamped; /* It has no resistance, and `at_rest` is an end of the range. */
} uk_pull;

typedef struct uk_gauge_step {
    double start;
    double rate;   /* The mean, up to the end pose at which it was last measured. */
    double before; /* That of the lead. */
    double pushed; /* The impulse on it that no constraint holds. */
} uk_gauge_step;

/* The strengths of the braces; see braces.h. */
typedef struct uk_bracing {
    bool has_heavy_loads;
    bool has_ballast;
    bool any;
    bool is_guess;    /* No solve has shown the tensions yet. */
    bool damps_spans; /* In place of giving them inertia. */
    bool is_lightened;
    uk_link *links; /* If so: the model's, with the ballast that their tension needs. */
    double *dofs;   /* nv: kg m^2, as are */
    double *gauges; /* those of the gauges. */

    /* Scratch. */
    double *impulses;    /* gauges */
    double *tensions;    /* links: N s */
    uk_mat6 *mobilities; /* links */
    double *diagonal;    /* nv */
    uk_vec6 *weights;    /* links: each subtree's first moment, and its mass. */
} uk_bracing;

/* The problem of the velocity at the end of a part, where there are ties; see projection.h. */
typedef struct uk_projector {
    uk_problem problem;
    uk_solver solver;
    uk_tap *taps;
    int *ties;     /* The gauge of each constraint. */
    double *rates; /* What each is to have. */
} uk_projector;

struct uk_stepper {
    const uk_model *model;
    double tolerance;
    int order;
    bool *is_active;        /* gauges: false for the ties that are switched off. */
    bool *is_switched_on;   /* closures: for those that leave all six freedoms, and have no tie. */
    uk_external *externals; /* bodies */
    bool has_externals;
    bool has_rich_friction; /* See materials.h. */
    bool has_restitution;
    bool has_dry_friction;
    bool reads_end_frames; /* At every iterate, for some gauge. */
    bool has_body_forces;  /* See applied.h; the external wrenches aside. */

    double *armatures;  /* nv: the joints' own, and their springs'. */
    double *dampings;   /* nv */
    double *mobilities; /* nv: the inverses of the model's balance_mass. */
    uk_joint_range *ranges;
    int range_count;
    int *springs; /* The motions that have one. */
    int spring_count;

    /* The step in hand, or the part of it. */
    double h;
    uk_scheme scheme;
    double kick;      /* s for which the forces act. */
    double remaining; /* s from the start of the part to the end of the step. */
    double tail;      /* s: of the part that is to follow this one, if it has impacts. */
    double smoothing;
    double *ctrl;        /* nu, as given. */
    double *activations; /* na, at the start of the step. */
    double *qpos;        /* nq */
    double *velocity;    /* nv */
    double *u;           /* nv */
    double *u_before;    /* nv: that of the lead. */
    double *next_velocity;

    uk_frames start;
    uk_frames end;
    double *placed_u;    /* nv: the u that `end` and the links' momenta belong to, */
    bool is_placed;      /* if any. */
    bool has_end_axes;   /* Those of `end` belong to it too. */
    double largest_turn; /* rad, of any link. */
    uk_link_step *links; /* links[UK_WORLD] is valid too. */
    struct uk_momentum_group *momentum_groups;
    uk_vec6 *twists;      /* links: scratch. */
    uk_vec6 *next_twists; /* links: under next_velocity. */
    double *drive;        /* nv: the joints' own impulse at u = 0, armature's momentum included. */
    double *own_changes;  /* nv: how much its joint's own forces would change each velocity. */
    double *likely_changes;  /* nv; see guess.h, */
    double trust;            /* likewise. */
    double pace;             /* m/s or rad/s: the most that any velocity may come to. */
    double external_impulse; /* N s: the size of all the external wrenches, as pushes. */
    uk_vec6 *applied;        /* bodies: impulses on them, if there are externals or body forces. */
    struct uk_placed_box *drag_boxes; /* bodies, if there is a fluid. */
    uk_pull *pulls;                   /* The actuators', then the tendons'. */
    int pull_count;
    bool any_pull_resists;

    uk_gauge_step *gauges;
    uk_tap *taps;
    bool *is_kept[2]; /* gauges: the independent ties, for each uk_side. */
    uk_sieve sieve;
    double *gaps; /* gauges: of the ties at the end, in m or rad. */
    int open_tie; /* One that the part could not close, or -1. */
    uk_bracing bracing;

    uk_search search;
    UK_ARRAY(uk_constraint) constraints;
    UK_ARRAY(uk_role) roles; /* One for each constraint. */
    uk_key_map role_index;
    UK_ARRAY(uk_impact) impacts;
    uk_warm_start kept;  /* From the last step that counted. */
    uk_warm_start fresh; /* From the step in hand. */
    const uk_warm_start *warm;

    uk_problem problem;
    uk_islands islands;
    uk_ladder ladder;
    uk_tree_factors mass; /* At the end pose, after the projection. */
    uk_projector projector;
    uk_energy_budget *budgets; /* links: at the first of each mechanism. */
    void *memory;
};

/* The role of a problem's constraint. `roles` is an island's, or NULL for the whole problem. */
static inline uk_role *uk_role_of(const uk_stepper *stepper, const int *roles, int constraint) {
    return &stepper->roles.items[roles ? roles[constraint] : constraint];
}

/* `stepper` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_stepper_create(uk_stepper *stepper, const uk_model *model, double tolerance);
void uk_stepper_free(uk_stepper *stepper);

/* With the inertia that it has in the part. */
static inline const uk_link *uk_moving_link(const uk_stepper *stepper, int link) {
    return (stepper->bracing.is_lightened ? stepper->bracing.links : stepper->model->links) + link;
}

static inline bool uk_has_ties(const uk_stepper *stepper) {
    return stepper->model->linkage.circuit_count > 0;
}

/* Copies a state in, or the state after a step out. */
void uk_stepper_load(uk_stepper *stepper, const double *state);
void uk_stepper_store(const uk_stepper *stepper, double *state);

#endif

/* The derivatives of a step's quantities, as rows of a tape.
 *
 * The step's equations are first differentiated with q_k+1 held still, so that u moves against
 * q_k. The solver then finds the change in u, and so in q_k+1, that restores them. */
#ifndef UK_DYNAMICS_PARTIALS_H
#define UK_DYNAMICS_PARTIALS_H

#include "solvers/sensitivity.h"
#include "src/math/spatial.h"
#include "src/model/param_rows.h"

/* How a change of qpos, velocity and joint anchors moves the links at one pose. */
typedef struct uk_pose_rows {
    uk_row6 *twists;   /* links, and UK_WORLD */
    uk_row6 *drifts;   /* links: the change in its velocity, less that of being carried along. */
    uk_row6 *carriers; /* motions: twist of the frame that holds its axes. */
} uk_pose_rows;

/* How a coordinate's force follows two rows of its own, which a pose's stage takes in. */
typedef struct uk_own_slopes {
    double per_position;
    double per_second; /* The velocity; at the end pose, the position at the start. */
} uk_own_slopes;

typedef struct uk_gauge_rows {
    uk_row start;
    uk_row lag; /* Its start less its end, with the end pose held still: -h times its rate. */
    uk_row before;
    uk_row target; /* The rate that a tie is to have. */
} uk_gauge_rows;

/* Of a pull's members, or of its outcome. */
typedef struct uk_pull_rows {
    uk_row gear;
    uk_row force;
    uk_row kp;
    uk_row kv;
} uk_pull_rows;

/* How a contact's wrench on its second geom changes while its impulses stand still. */
typedef struct uk_turning_rows {
    uk_row3 point;
    uk_row3 force;
    uk_row3 torque;
} uk_turning_rows;

typedef struct uk_partials {
    uk_tape tape;
    uk_param_rows params;
    int first_ctrl;         /* Input of the first control. */
    uk_row *position;       /* nv */
    uk_row *start_position; /* nv: that of the part in hand. */
    uk_row *velocity;       /* nv */
    uk_row *lag;            /* nv: -h u, with the end pose held still. */
    uk_row *u_before;       /* nv */
    uk_row *activations;    /* na: after the step. */
    uk_gauge_rows *gauges;
    uk_row6 *slopes;           /* taps: at the start, then at the end. */
    uk_pull_rows *pulls;       /* With the whole force, before any limit takes some back. */
    uk_row *zeros;             /* nv */
    uk_own_slopes *own_slopes; /* nv: at the pose in hand. */
    uk_pose_rows start;
    uk_pose_rows end;
    uk_pose_rows moved; /* Scratch: by parameters alone. */
    uk_row6 *carried;   /* links: what changes of inertia do to their carried momenta. */
    uk_sensitivity equations;
    struct uk_pose_stage *held_pose; /* Takes the next stage in place of the tape; or NULL. */
    uk_turning_rows *turnings;       /* constraints; NULL unless sensors want them. */
    uk_vec6 *velocities;             /* links, padded: at the pose in hand. */
} uk_partials;

#endif

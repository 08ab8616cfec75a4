/* The model at one pose and velocity, as the quantities that sensors are made of. */
#ifndef UK_SENSORS_VIEW_H
#define UK_SENSORS_VIEW_H

#include "src/dynamics/partials.h"
#include "src/model/linkage/gauges.h"
#include "src/sensors/dual.h"

typedef struct uk_view {
    const uk_model *model;
    uk_tape *tape;
    const uk_param_rows *params;
    uk_gauge_pose pose;
    const double *velocity;   /* nv */
    const uk_row *d_position; /* nv */
    const uk_row *d_velocity; /* nv */

    /* Its own. */
    uk_vec6 *twists; /* links */
    uk_pose_rows rows;
    uk_tap *taps;    /* On the left, the slopes of the gauges last measured, */
    uk_row6 *slopes; /* and their rows. */
} uk_view;

/* In the world, and in its axes. */
typedef struct uk_seen_frame {
    uk_dual3 position;
    uk_dual_axes axes;
    uk_dual3 linear;
    uk_dual3 angular;
} uk_seen_frame;

typedef struct uk_seen_mass {
    uk_dual mass;
    uk_dual3 com;
    uk_dual3 velocity; /* Of the com. */
    uk_dual3 spin;     /* Angular momentum about it. */
} uk_seen_mass;

void uk_view_layout(uk_view *view, const uk_model *model, uk_layout *layout);
/* Fills its own members from the others. Without `has_rows`, all rows must be 0. */
void uk_view_update(uk_view *view, bool has_rows, uk_partials *partials);

/* The body that a body, geom or site is on. */
int uk_sensed_body(const uk_model *model, const uk_sensed *sensed);

uk_seen_frame uk_view_frame(const uk_view *view, const uk_sensed *sensed);
/* The frame that a sensor reads, which on a mesh is not the geom's own. */
uk_seen_frame uk_view_sensed(const uk_view *view, const uk_sensor_spec *sensor, bool is_reference);
uk_seen_mass uk_view_mass(const uk_view *view, int body);

/* Also fills the gauge's taps and slopes. */
uk_dual uk_view_gauge(const uk_view *view, int gauge);
uk_dual uk_view_gauge_rate(const uk_view *view, int gauge);

/* These have the gear in them. A free joint or a site has no length. */
uk_dual uk_view_actuator_length(const uk_view *view, int actuator);
uk_dual uk_view_actuator_rate(const uk_view *view, int actuator);

static inline uk_dual uk_view_gear(const uk_view *view, int actuator, int entry) {
    return (uk_dual){view->model->description.actuators.items[actuator].gear[entry],
                     uk_param_row(view->params, UK_FIELD_ACTUATOR_GEAR, actuator, entry)};
}

/* Of a hinge or slide, at a pose without a `u`. */
static inline uk_dual uk_view_coordinate(const uk_view *view, int joint) {
    const uk_joint_address *address = &view->model->joints[joint];
    return (uk_dual){view->pose.qpos[address->qpos], view->d_position[address->dof]};
}

static inline uk_dual uk_view_speed(const uk_view *view, int dof) {
    return (uk_dual){view->velocity[dof], view->d_velocity[dof]};
}

static inline uk_dual3 uk_view_gravity(const uk_view *view) {
    return (uk_dual3){uk_vec3_load(view->model->description.options.gravity),
                      uk_param_row3(view->params, UK_FIELD_GRAVITY, 0)};
}

#endif

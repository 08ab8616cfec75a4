#include "src/dynamics/limits.h"

#include "src/dynamics/constraints.h"
#include "src/dynamics/lines.h"
#include "src/dynamics/ties.h"

/* A hinge recovers from overlap as a slide would at the end of a 25 cm lever. */
static const double HINGE_SPEED_UNIT = 4;

/* A line that has a range. */
typedef struct bounded {
    uk_line line;
    int object; /* For the key: a motion or a gauge. */
    bool turns;
    double place;
    const double *range;
} bounded;

/* Whether a loop ties this joint to another that is far outside its range. */
static bool may_jam(const uk_stepper *stepper, const uk_circuit *circuit, int dof) {
    const uk_model *model = stepper->model;
    for (int k = 0; k < circuit->column_count; k++) {
        const int other = model->linkage.column_dofs[circuit->first_column + k];
        const uk_joint_spec *joint = uk_dof_joint(model, other);
        const double place = stepper->qpos[model->joints[model->dofs[other].joint].qpos];
        if (other != dof && joint->limited && uk_joint_nv(joint->type) == 1 &&
            uk_overlap_is_deep(uk_max(joint->range[0] - place, place - joint->range[1]),
                               joint->type == UK_JOINT_HINGE ? HINGE_SPEED_UNIT : 1)) {
            return uk_circuit_is_closed(stepper, circuit, false);
        }
    }
    return false;
}

/* Only a limit that is already passed may give way, and only to a closure. */
static void note_closures(const uk_stepper *stepper, int dof, uk_clearance *clearance) {
    const uk_model *model = stepper->model;
    const double depth = -clearance->start_gap;
    if (dof >= 0 && model->dofs[dof].circuit >= 0 && depth > uk_slack(stepper)) {
        const uk_circuit *circuit = &model->linkage.circuits[model->dofs[dof].circuit];
        clearance->may_give = uk_circuit_is_closed(stepper, circuit, true);
        clearance->may_jam =
            uk_overlap_is_deep(depth, clearance->speed_unit) && may_jam(stepper, circuit, dof);
    }
}

static bool add_limit(uk_stepper *stepper, const bounded *b, int end, double gap) {
    const uint64_t key = uk_role_key(UK_ROLE_LIMIT, b->object, b->line.dof < 0, end);
    if (uk_constraints_has(stepper, key)) {
        return true;
    }
    uk_role *role = NULL;
    uk_constraint *c = uk_constraints_draft(stepper, UK_ROLE_LIMIT, key, &role);
    if (!c) {
        return false;
    }
    uk_line_attach(stepper, b->line, role, c);
    role->sign = end ? -1 : 1;
    role->clearance.start_gap = gap;
    role->clearance.speed_unit = b->turns ? HINGE_SPEED_UNIT : 1;
    note_closures(stepper, b->line.dof, &role->clearance);
    c->coordinate_left = c->coordinate_right = role->sign;
    uk_constraint_apply_clearance(stepper, role, c);
    return uk_constraints_accept(stepper);
}

/* The gaps under which a limit is wanted: at the end, and at the start. */
typedef struct margins {
    double fixed;
    double per_rate;   /* s, times the line's speed, */
    double per_change; /* and times what its own forces would add to that. */
    double reach;
} margins;

static margins margins_of(const uk_stepper *stepper, bool predicting) {
    const double acceleration = 20; /* rad/s^2 or m/s^2, for all that acts from outside. */
    if (!predicting) {
        return (margins){.fixed = -2 * uk_slack(stepper), .reach = -INFINITY};
    }
    return (margins){stepper->h * acceleration * stepper->kick, 0.3 * stepper->h, stepper->h,
                     stepper->smoothing > 0 ? UK_REACH * stepper->smoothing : -INFINITY};
}

/* A bit for each end of the range. */
static unsigned wanted_ends(const margins *m, const double range[2], double place, double travel,
                            double margin) {
    const double gaps[2] = {place - range[0], range[1] - place};
    return (unsigned)(uk_min(gaps[0] + travel - margin, gaps[0] - m->reach) < 0) |
           (unsigned)(uk_min(gaps[1] - travel - margin, gaps[1] - m->reach) < 0) << 1U;
}

static bool add_ends(uk_stepper *stepper, const bounded *b, unsigned ends) {
    return (!(ends & 1U) || add_limit(stepper, b, 0, b->place - b->range[0])) &&
           (!(ends & 2U) || add_limit(stepper, b, 1, b->range[1] - b->place));
}

/* Of a tendon, or of a ball's cone. */
static bool find_on_gauge(uk_stepper *stepper, int g, const margins *m) {
    const uk_description *description = &stepper->model->description;
    const uk_gauge *gauge = uk_gauge_of(stepper, g);
    const bool is_cone = gauge->kind == UK_JOINT;
    const double cone[2] = {-INFINITY,
                            is_cone ? description->joints.items[gauge->object].range[1] : 0};
    const bounded b = {uk_gauge_line(g), g, gauge->is_angle, stepper->gauges[g].start,
                       is_cone ? cone : description->tendons.items[g].range};
    const double rate = stepper->gauges[g].rate;
    return gauge->tap_count == 0 || add_ends(stepper, &b,
                                             wanted_ends(m, b.range, b.place, stepper->h * rate,
                                                         m->fixed + m->per_rate * fabs(rate)));
}

void uk_limits_init(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        const uk_joint_spec *joint = &model->description.joints.items[motion->joint];
        if (joint->limited && motion->type != UK_JOINT_BALL) {
            stepper->ranges[stepper->range_count++] =
                (uk_joint_range){{joint->range[0], joint->range[1]}, m, motion->dof, motion->qpos};
        }
    }
}

UK_KERNEL bool uk_limits_find(uk_stepper *stepper, bool predicting) {
    const uk_model *model = stepper->model;
    const margins m = margins_of(stepper, predicting);
    for (const uk_joint_range *own = stepper->ranges; own < stepper->ranges + stepper->range_count;
         own++) {
        const double place = stepper->qpos[own->qpos];
        const double rate = stepper->u[own->dof];
        const double margin =
            m.fixed + m.per_rate * fabs(rate) + m.per_change * stepper->own_changes[own->dof];
        const unsigned ends = wanted_ends(&m, own->range, place, stepper->h * rate, margin);
        if (ends && !add_ends(stepper,
                              &(bounded){uk_dof_line(own->dof), own->motion,
                                         model->motions[own->motion].type == UK_JOINT_HINGE, place,
                                         own->range},
                              ends)) {
            return false;
        }
    }
    for (int g = 0; g < model->linkage.first_tie; g++) {
        if (!find_on_gauge(stepper, g, &m)) {
            return false;
        }
    }
    return true;
}

void uk_limit_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const uk_role *role = &stepper->roles.items[index];
    const uk_constraint *c = &stepper->constraints.items[index];
    uk_constraint_rows *rows = &partials->equations.constraints.items[index];
    const uk_gauge_rows line = uk_line_rows(partials, role->line);
    const uk_row position = line.start;
    /* A joint's end stands still; a parameter can move a gauge's. */
    const bool has_end = role->line.dof < 0;
    rows->value[0] = uk_tape_sum(&partials->tape,
                                 role->sign * (has_end - role->clearance.floor_slope) / stepper->h,
                                 position, -role->sign * has_end / stepper->h, line.lag);
    if (c->compliance > 0) {
        const double give = uk_clearance_give(&role->clearance).slope / c->mass;
        rows->value[0] = uk_tape_sum(&partials->tape, 1, rows->value[0],
                                     role->sign * give * c->point.impulse[0], position);
    }
    rows->kappa = uk_tape_sum(
        &partials->tape, role->sign * c->mass * role->clearance.softness_slope, position, 0, 0);
}

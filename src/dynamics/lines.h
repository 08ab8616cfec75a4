/* Joints' coordinates and gauges over a part of a step, as the lines that single rows act along. */
#ifndef UK_DYNAMICS_LINES_H
#define UK_DYNAMICS_LINES_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"
#include "src/model/linkage/gauges.h"

static inline uk_line uk_dof_line(int dof) {
    return (uk_line){dof, -1};
}

static inline uk_line uk_gauge_line(int gauge) {
    return (uk_line){-1, gauge};
}

static inline const uk_gauge *uk_gauge_of(const uk_stepper *stepper, int gauge) {
    return &stepper->model->linkage.gauges.items[gauge];
}

static inline uk_gauge_pose uk_start_pose(const uk_stepper *stepper) {
    return (uk_gauge_pose){.frames = &stepper->start, .qpos = stepper->qpos};
}

static inline uk_gauge_pose uk_end_pose(const uk_stepper *stepper) {
    return (uk_gauge_pose){&stepper->end, stepper->qpos, stepper->placed_u, stepper->h};
}

/* Whether any joint can change it. */
static inline bool uk_line_moves(const uk_stepper *stepper, uk_line line) {
    return line.dof >= 0 || (line.gauge >= 0 && uk_gauge_of(stepper, line.gauge)->tap_count > 0);
}

/* For a gauge, up to the end pose at which it was last measured. */
static inline double uk_line_rate(const uk_stepper *stepper, uk_line line) {
    return line.dof >= 0 ? stepper->u[line.dof] : stepper->gauges[line.gauge].rate;
}

static inline uk_gauge_rows uk_line_rows(const uk_partials *partials, uk_line line) {
    if (line.dof < 0) {
        return partials->gauges[line.gauge];
    }
    return (uk_gauge_rows){partials->position[line.dof], partials->lag[line.dof],
                           partials->u_before[line.dof], 0};
}

/* Makes a draft act along the line, with unit slopes and the line's mass. */
void uk_line_attach(uk_stepper *stepper, uk_line line, uk_role *role, uk_constraint *c);
/* Adds  scale row  to the impulse along the line, in the equations. */
void uk_line_record_push(const uk_stepper *stepper, uk_line line, double scale, uk_row row,
                         uk_partials *partials);

/* Measures the gauges at the start. */
void uk_gauges_begin(uk_stepper *stepper);
/* Measures one at the end pose, and returns its rate. */
double uk_gauge_update(uk_stepper *stepper, int gauge);
/* Likewise for all that are no ties. */
void uk_gauges_update(uk_stepper *stepper);
/* Adds an impulse that does not depend on the rate. */
void uk_gauge_push(uk_stepper *stepper, int gauge, double impulse);

/* Fills the gauges' rows, and adds to the equations how the impulses on them turn. */
void uk_gauges_record(const uk_stepper *stepper, uk_partials *partials);
/* Adds to the equations  impulse d(slopes),  from the partials' slopes. */
void uk_gauge_record_turning(const uk_stepper *stepper, int gauge, double impulse,
                             uk_partials *partials);
/* Adds to the open row the change in its rate at one side's pose, under a fixed `velocity`. The
 * partials hold that pose's rows, slopes and velocities. */
void uk_gauge_add_rate(const uk_stepper *stepper, int gauge, uk_side side, const double *velocity,
                       uk_partials *partials);
/* Fills the `start` of its rows, and its slopes. */
void uk_gauge_record_start(const uk_stepper *stepper, int gauge, uk_partials *partials);
/* With the partials' `position` and end twists as at the end pose. Fills its slopes if asked to. */
uk_row uk_gauge_record_end(const uk_stepper *stepper, int gauge, bool with_slopes,
                           uk_partials *partials);

#endif

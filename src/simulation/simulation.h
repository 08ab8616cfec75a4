/* A simulation: what a user can read, beside the stepper that works on a copy of it. */
#ifndef UK_SIMULATION_SIMULATION_H
#define UK_SIMULATION_SIMULATION_H

#include "src/gradients/held_step.h"
#include "src/simulation/report.h"

struct uk_simulation {
    const uk_model *model;      /* The stage's, if it has one. */
    const uk_model *source;     /* As it was given. */
    struct uk_stage *stage;     /* NULL without mocap bodies. */
    struct uk_sensing *sensing; /* NULL until the sensors are first read. */
    double time;
    double *state;     /* nx */
    uk_report report;  /* Of the last step. */
    uk_report pending; /* Of the step in hand. */
    bool is_unwatched; /* Nobody reads the report, so steps leave it empty. */

    uk_stepper stepper;
    uk_step_record recording;
    uk_held_step held;
};

/* Checks the inputs of a step, and gives them and the state to the stepper. */
uk_status uk_simulation_prepare(uk_simulation *simulation, const double *ctrl, double smoothing,
                                const uk_step_info *info, uk_error *error);

static inline uk_stop uk_simulation_stop(const uk_simulation *simulation) {
    return simulation->stepper.ladder.solver.stop;
}

/* The Jacobians of the recording's `outputs`, with a row for each. Its first `state_count` inputs
 * are the state's. It can be stopped. */
uk_status uk_simulation_sweep(uk_simulation *simulation, const uk_row *outputs, int output_count,
                              int state_count, uk_step_gradient jacobians, uk_error *error);

/* Between steps the stepper is free: this fills its start frames and twists from the state. */
const uk_stepper *uk_simulation_observe(uk_simulation *simulation);

/* Of the step that `held` has just observed. The cotangent may be the gradient's state. */
uk_status uk_simulation_find_product(uk_simulation *simulation, const double *cotangent,
                                     uk_step_gradient gradient, uk_error *error);

#endif

/* Records the derivative of a step on a tape. Its inputs are the tangent state, the controls and
 * the parameters, and its outputs the next tangent state, all in the order of qvel. */
#ifndef UK_GRADIENTS_RECORDING_H
#define UK_GRADIENTS_RECORDING_H

#include "src/dynamics/partials.h"
#include "src/dynamics/step.h"

typedef struct uk_step_record {
    uk_partials partials;
    uk_row *outputs; /* ndx */
    void *memory;
} uk_step_record;

/* `recording` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_step_record_create(uk_step_record *recording, const uk_model *model);
void uk_step_record_free(uk_step_record *recording);

/* Call these before and after what is recorded. */
uk_status uk_record_inputs(uk_step_record *recording, const uk_model *model,
                           const char *const *params, int param_count, uk_error *error);
void uk_record_outputs(uk_step_record *recording, const uk_model *model);

/* An observer's `measured`, with the partials for a context. */
uk_factoring uk_record_impacts(uk_stepper *stepper, uk_impact_pose pose, void *context);

/* The two halves of its `solved`. The first leaves in the equations' x how u changes beyond keeping
 * the end pose still. The second takes the rows of position and velocity to its end. */
uk_factoring uk_record_solution(uk_stepper *stepper, uk_partials *partials);
uk_factoring uk_record_advance(uk_stepper *stepper, uk_partials *partials);

/* What the first records before its solve. The equations need room for the constraints. */
void uk_record_equations(const uk_stepper *stepper, uk_partials *partials);

/* Any may be NULL. */
typedef struct uk_step_gradient {
    double *state;  /* ndx */
    double *ctrl;   /* nu */
    double *params; /* np */
} uk_step_gradient;

enum { UK_INPUT_GROUPS = 3 };

/* Divides the tape's inputs among those. */
static inline void uk_record_groups(const uk_partials *partials, const uk_model *model,
                                    uk_step_gradient gradient, uk_columns groups[UK_INPUT_GROUPS]) {
    groups[0] = (uk_columns){partials->first_ctrl, gradient.state};
    groups[1] = (uk_columns){model->description.actuators.count, gradient.ctrl};
    groups[2] = (uk_columns){partials->params.count, gradient.params};
}

/* The gradient of cotangent . outputs. False when memory runs out. */
bool uk_record_reverse(uk_step_record *recording, const uk_model *model, const uk_row *outputs,
                       int output_count, const double *cotangent, uk_step_gradient gradient);

#endif

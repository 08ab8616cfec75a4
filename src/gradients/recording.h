/* Records the derivative of a step on a tape. Its inputs are dq, dv, the controls and the
 * parameters, and its outputs the next dq and dv, all in the order of qvel. */
#ifndef UK_GRADIENTS_RECORDING_H
#define UK_GRADIENTS_RECORDING_H

#include "src/dynamics/partials.h"
#include "src/dynamics/step.h"

typedef struct uk_step_record {
    uk_partials partials;
    uk_row *outputs; /* 2 nv */
    void *memory;
} uk_step_record;

/* `recording` starts out zeroed. False when memory runs out; free it in either case. */
bool uk_step_record_create(uk_step_record *recording, const uk_model *model);
void uk_step_record_free(uk_step_record *recording);

/* As uk_step. */
uk_status uk_record_step(uk_step_record *recording, uk_stepper *stepper, const char *const *params,
                         int param_count, uk_step_info *info, uk_error *error);

#endif

/* Joint coordinates from maximal coordinates. */
#ifndef UK_MODEL_MAXIMAL_H
#define UK_MODEL_MAXIMAL_H

#include "ukemi/model.h"

/* The inverse of uk_simulation_body_states. Refuses poses and velocities that the joints miss by
 * more than about 1e-6.
 *
 * `state` comes in as the current state, and is written only on success. Where several joint
 * angles will do, those nearest to the current ones are taken. */
uk_status uk_model_state_from_bodies(const uk_model *model, const double *body_states,
                                     double *state, uk_error *error);

#endif

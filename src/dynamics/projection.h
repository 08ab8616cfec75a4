/* The velocity at the end of a step: the carried momenta, projected onto what the joints allow.
 *
 *   axes . sum (carried - inertia twist) + armature (u - v_k+1) = 0 */
#ifndef UK_DYNAMICS_PROJECTION_H
#define UK_DYNAMICS_PROJECTION_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Fills next_velocity, as it would be at the given pose. False if the mass matrix is singular. */
bool uk_project(uk_stepper *stepper, const uk_frames *frames);

/* From the rows of q_k+1 and u, fills those of the velocity. */
void uk_projection_record(uk_stepper *stepper, uk_partials *partials);

#endif

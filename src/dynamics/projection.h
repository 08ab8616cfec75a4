/* The velocity at the end of a step: the carried momenta, projected onto what the joints allow.
 *
 *   axes . sum (carried - inertia twist) + armature (u - v_k+1) + the ties' impulses = 0,
 *
 * where each independent tie has the rate that it is to have. */
#ifndef UK_DYNAMICS_PROJECTION_H
#define UK_DYNAMICS_PROJECTION_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

void uk_projector_layout(uk_stepper *stepper, uk_layout *layout);
void uk_projector_init(uk_stepper *stepper);

/* Fills next_velocity and next_twists, as they would be at the start pose or at the end. It stalls
 * if the mass matrix is singular, and ties can run out of memory. */
uk_outcome uk_project(uk_stepper *stepper, uk_side side);

static inline bool uk_projection_is_tied(const uk_stepper *stepper) {
    return stepper->projector.problem.constraint_count > 0;
}

/* From the rows of q_k+1, fills those of the velocity. */
void uk_projection_record(uk_stepper *stepper, uk_partials *partials);

/* What that records before its solve. Apart from the two positions and the tape's inputs, it reads
 * only rows of its own, unless the second call says otherwise. */
void uk_projection_record_equations(uk_stepper *stepper, uk_partials *partials);
bool uk_projection_reads_earlier_rows(const uk_stepper *stepper, const uk_partials *partials);

#endif

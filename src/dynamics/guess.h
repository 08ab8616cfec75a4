/* The velocity from which a part's solve starts.
 *
 * A joint whose inertia is mostly its own armature and damping does about what its own forces
 * would make it do, unless they only bear a load. So the guess takes that change times a trust,
 * which follows how well it has foretold the last few steps. */
#ifndef UK_DYNAMICS_GUESS_H
#define UK_DYNAMICS_GUESS_H

#include "src/dynamics/stepper.h"

/* The warm start keeps the trust as the normal force of this key, which no constraint has. */
#define UK_TRUST_KEY UINT64_MAX

/* Fills the own and the likely changes. Returns the most that any velocity may come to. */
double uk_guess_changes(uk_stepper *stepper);
/* Sets u. With impacts it is the start velocity, whose pose they measure. */
void uk_guess_velocity(uk_stepper *stepper);
/* After the solve: that for the next part, from 0 to 1. */
double uk_guess_next_trust(const uk_stepper *stepper);

#endif

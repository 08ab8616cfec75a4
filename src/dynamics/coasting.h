/* Whether a part of a step is short enough for the motion in it.
 *
 * Impulses act at the start pose. From there to the end pose the links only coast, which should
 * keep each tree's kinetic energy. The change in it is the integrator's own error, and is the same
 * forwards and backwards in time, so splitting by it favours neither gain nor loss. */
#ifndef UK_DYNAMICS_COASTING_H
#define UK_DYNAMICS_COASTING_H

#include "src/dynamics/stepper.h"

/* Call it once u is solved, before the projection at the end pose. False if the part is too short
 * to need the check. */
bool uk_coasting_begin(uk_stepper *stepper);
/* Call it straight after that projection, if uk_coasting_begin was true. */
bool uk_coasting_keeps_energy(const uk_stepper *stepper);

#endif

/* The drag of a fluid on each body's box. With its lengths (x, y, z), their mean d, and its mean
 * velocities over the part in its own axes of the start, the components along x are
 *
 *   force  = -3 pi viscosity d v - density y z |v| v / 2,
 *   torque = -pi viscosity d^3 w - density x (y^4 + z^4) |w| w / 64.
 *
 * It is implicit, so it is stable in any fluid. */
#ifndef UK_DYNAMICS_FLUID_H
#define UK_DYNAMICS_FLUID_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"
#include "src/model/drag_box.h"

void uk_fluid_layout(uk_stepper *stepper, uk_layout *layout);
/* Places the boxes. This and the three after it are only for a model that has a fluid. */
void uk_fluid_begin(uk_stepper *stepper);

/* The impulse on a body that moves, once its link is evaluated. */
uk_vec6 uk_fluid_impulse(const uk_stepper *stepper, int body);

/* These add to what the links have put in the problem, and in the equations. */
void uk_fluid_evaluate(uk_stepper *stepper, uk_span links);
void uk_fluid_differentiate(uk_stepper *stepper, uk_span links);
void uk_fluid_record(const uk_stepper *stepper, uk_partials *partials);

#endif

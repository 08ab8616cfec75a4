/* Treats the sideways stiffness of a tension implicitly, where it is too high for the step.
 *
 * A tension T turns with the length l that it acts along, and so is a spring that acts at the start
 * of a step. The tension is known only once the part is solved; if it is too high, the part is
 * solved again with a brace. A strength is a power of two, so that it has no derivative to carry.
 *
 * A rope is braced by an inertia of about T l h^2 against turning. A joint or a pin between two
 * links in line with the tension, one of which has less inertia than that, is braced by a damper of
 * about T l h across the line. So a chain that snaps straight within a step does not rebound. */
#ifndef UK_DYNAMICS_BRACES_H
#define UK_DYNAMICS_BRACES_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

void uk_braces_layout(uk_stepper *stepper, uk_layout *layout);
void uk_braces_release(uk_stepper *stepper);
/* tension.h sets the strengths. This adds to the diagonal and to the constraints. False when memory
 * runs out. */
bool uk_braces_add(uk_stepper *stepper);

void uk_braces_record_joints(const uk_stepper *stepper, uk_partials *partials);
void uk_brace_record(const uk_stepper *stepper, int index, uk_partials *partials);

#endif

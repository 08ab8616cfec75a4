/* Armature, dampers and springs. They put on each degree of freedom the impulse
 *
 *   armature (v - u) - h damping u - h stiffness (stretch + h u),
 *
 * where the last h u is there only if the spring is too stiff for the step. */
#ifndef UK_DYNAMICS_PASSIVE_H
#define UK_DYNAMICS_PASSIVE_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Sets the drive and the matrix's diagonal. */
void uk_passive_begin(uk_stepper *stepper);
/* Sets the equations' forces. */
void uk_passive_record(const uk_stepper *stepper, uk_partials *partials);

double uk_spring_energy(const uk_model *model, const double *qpos);

#endif

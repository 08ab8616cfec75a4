/* The links' side of the discrete Euler-Lagrange equations: their momenta, gravity and the external
 * wrenches. Each link adds the wrench  incoming - carried,  where
 *
 *   carried = (L + x_k x p, p),   p = m (x_k+1 - x_k) / h,   L = T(phi) J_k phi / h,
 *
 * x is its centre of mass, and phi, J_k and T are as in rotation.h, in world axes. */
#ifndef UK_DYNAMICS_LINKS_H
#define UK_DYNAMICS_LINKS_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* Each needs the frames that it speaks of. */
void uk_links_begin(uk_stepper *stepper);
/* Returns the largest squared turn. */
double uk_links_evaluate(uk_stepper *stepper, uk_span links);
void uk_links_differentiate(uk_stepper *stepper, uk_span links);

/* Fills the equations' wrenches and the partials' carried momenta. */
void uk_links_record(const uk_stepper *stepper, uk_partials *partials);

#endif

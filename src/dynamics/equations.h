/* Presents a step to the solver as the problem of solvers/problem.h, with u for x. */
#ifndef UK_DYNAMICS_EQUATIONS_H
#define UK_DYNAMICS_EQUATIONS_H

#include "src/dynamics/stepper.h"

void uk_equations_init(uk_stepper *stepper, double tolerance);

/* Sets up what is constant over the step, from the stepper's state, h, scheme and ctrl. */
void uk_equations_begin(uk_stepper *stepper);

/* Moves the links at u, with as much of the end pose as a search reads. False if u turns a link too
 * far. */
bool uk_equations_predict(uk_stepper *stepper);
/* Likewise, with the whole end pose and the links' momenta. */
bool uk_equations_settle(uk_stepper *stepper);

/* The pieces of the problem's callbacks, which islands share. `roles` is as in uk_role_of. */

/* Bounds the turn of every link, even where the logarithm would wrap round. */
bool uk_equations_turn_too_far(uk_stepper *stepper, const uk_problem *problem, const double *u);
/* At placed_u. False if a link turns too far. */
bool uk_equations_place_span(uk_stepper *stepper, uk_span links);
/* The joints' forces and the constraints' values. `drive` may be the forces themselves. */
void uk_equations_evaluate_rest(uk_stepper *stepper, const uk_problem *problem, const int *roles,
                                const double *drive, const double *u);
void uk_equations_differentiate_span(uk_stepper *stepper, uk_span links);
void uk_equations_differentiate_contacts(const uk_stepper *stepper, const uk_problem *problem,
                                         const int *roles);
void uk_equations_approximate_span(const uk_stepper *stepper, uk_span links, uk_mat6 *blocks);

#endif

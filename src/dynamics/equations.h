/* Presents a step to the solver as the problem of solvers/problem.h, with u for x. */
#ifndef UK_DYNAMICS_EQUATIONS_H
#define UK_DYNAMICS_EQUATIONS_H

#include "src/dynamics/stepper.h"

void uk_equations_init(uk_stepper *stepper, double tolerance);

/* Sets up what is constant over the step, from the stepper's state, h and ctrl. */
void uk_equations_begin(uk_stepper *stepper);

/* Brings the end pose and the links' momenta up to date. False if u turns a link too far. */
bool uk_equations_place(uk_stepper *stepper, const double *u);

#endif

/* The cost and the constraints of solvers/ilqr/problem.h, from a planner's terms. */
#ifndef UK_PLANNING_OBJECTIVE_H
#define UK_PLANNING_OBJECTIVE_H

#include <stdbool.h>
#include <stddef.h>

bool uk_planner_cost(void *context, size_t knot, const double *state, const double *ctrl,
                     double *value, double *gradient, double *hessian);
bool uk_planner_constraints(void *context, size_t knot, const double *state, const double *ctrl,
                            double *values, double *jacobian);

#endif

/* The residual of each kind of term, and its Jacobian. */
#ifndef UK_PLANNING_RESIDUALS_H
#define UK_PLANNING_RESIDUALS_H

#include "src/planning/planner.h"

/* `jacobian` is zeroed, or NULL. False if the user's function fails. */
bool uk_term_residual(uk_planner *planner, const uk_kept_term *term, size_t knot,
                      const double *state, const double *ctrl, double *residual /* rows */,
                      double *jacobian /* rows x nz */);

#endif

/* One iteration's step: the damped Riccati pass, and the search along it. */
#ifndef UK_SOLVERS_ILQR_DESCENT_H
#define UK_SOLVERS_ILQR_DESCENT_H

#include "solvers/ilqr/ilqr.h"

/* Evaluates a path, and remembers it if it is the best so far. False if its merit is not finite. */
bool uk_ilqr_judge(uk_ilqr *solver, uk_trajectory *path);

/* Expands the merit and makes a Riccati pass, with more damping if it needs that. */
bool uk_ilqr_find_policy(uk_ilqr *solver);

/* Moves the path if some step gains enough, and sets `length`, `gain` and the next `damping`. */
void uk_ilqr_descend(uk_ilqr *solver);

#endif

/* Between iterations: when to move the multipliers, how to smooth next, and when to stop. */
#ifndef UK_SOLVERS_ILQR_SCHEDULE_H
#define UK_SOLVERS_ILQR_SCHEDULE_H

#include "solvers/ilqr/ilqr.h"

/* Sets the first penalty from the costs' Hessians, which must have been evaluated. */
void uk_ilqr_begin_schedule(uk_ilqr *solver);
uk_ilqr_outcome uk_ilqr_advance_schedule(uk_ilqr *solver);

#endif

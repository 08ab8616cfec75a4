/* Solves for u under the constraints found so far. */
#ifndef UK_DYNAMICS_SOLVE_H
#define UK_DYNAMICS_SOLVE_H

#include "src/dynamics/stepper.h"

typedef struct uk_solving {
    bool allows_last_resort;
    bool converged; /* Starts out true. */
    double residual;
} uk_solving;

/* Islands whose constraints all come before `first_new` keep their solution; -1 solves them all.
 * Islands count as being solved side by side: the solver's iterations grow by the most of any. */
uk_outcome uk_solve(uk_stepper *stepper, int first_new, uk_solving *solving);

#endif

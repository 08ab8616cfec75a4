/* The list of a step's constraints, and what it remembers from the step before. */
#ifndef UK_DYNAMICS_CONSTRAINTS_H
#define UK_DYNAMICS_CONSTRAINTS_H

#include "src/dynamics/stepper.h"

/* m or rad. A solved step that closes a gap by twice this has missed a constraint. */
static inline double uk_slack(const uk_stepper *stepper) {
    return UK_SLACK_SPEED * stepper->model->description.options.timestep;
}

/* Makes room for what the model ordinarily needs. False when memory runs out. */
bool uk_constraints_reserve(uk_stepper *stepper);
void uk_constraints_free(uk_stepper *stepper);
void uk_constraints_clear(uk_stepper *stepper);

/* Names a constraint from step to step. The objects must be under 2^23, and `detail` under 2^16. */
static inline uint64_t uk_role_key(uk_role_kind kind, int object, int other_object, int detail) {
    return (uint64_t)kind << 62U | (uint64_t)object << 39U | (uint64_t)other_object << 16U |
           (uint64_t)detail;
}

static inline bool uk_constraints_has(const uk_stepper *stepper, uint64_t key) {
    return uk_key_map_get(&stepper->role_index, key) >= 0;
}

/* A blank unilateral constraint past the end of the list, and its role. NULL when memory runs out.
 */
uk_constraint *uk_constraints_draft(uk_stepper *stepper, uk_role_kind kind, uint64_t key,
                                    uk_role **role);
/* Appends the draft, with the impulses that it had in the step before. */
bool uk_constraints_accept(uk_stepper *stepper);

/* Updates the role's clearance, and sets the constraint's kappas and limit to match. */
void uk_constraint_apply_clearance(const uk_stepper *stepper, uk_role *role, uk_constraint *c);

/* Whether a solution leaves some overlap short of its recovery, under a large impulse. That may be
 * no more than the tolerance, which a further iteration would remove; a crowd would take many. */
bool uk_constraints_seem_opposed(const uk_stepper *stepper, const uk_problem *problem,
                                 const int *roles);

/* Marks as pinched the constraints that may be to blame for the solver's outcome. If there are any
 * it forgets the impulses and returns true, and the problem is to be solved again. */
bool uk_constraints_pinch(uk_stepper *stepper, const uk_problem *problem, const int *roles,
                          uk_outcome outcome);

/* Stores the impulses in `fresh`, and starts from those next. False when memory runs out. */
bool uk_constraints_remember(uk_stepper *stepper);

#endif

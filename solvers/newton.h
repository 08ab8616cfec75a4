/* The Newton system, with each constraint reduced to  d(impulse) = offset - stiffness d(value).
 *
 * A constraint on one node or coordinate only adds to the tree matrix. Those that join two nodes
 * are a low-rank update if they are few; otherwise the whole matrix is factored as sparse. */
#ifndef UK_SOLVERS_NEWTON_H
#define UK_SOLVERS_NEWTON_H

#include "solvers/assembly.h"
#include "solvers/low_rank.h"

typedef struct uk_newton {
    uk_tree_factors factors;
    uk_low_rank low_rank;
    uk_assembly assembly;
    bool is_sparse;   /* Of the matrix last loaded, */
    bool is_factored; /* likewise. */
    uk_vec6 *twists;  /* nodes: those of the last solution. */
} uk_newton;

void uk_newton_layout(uk_newton *newton, const uk_tree *tree, uk_layout *layout);
void uk_newton_free(uk_newton *newton);

/* Constraints whose stiffness is under `idle_share` of their mass are left out of the matrix, so
 * the step is off by about that share. */
void uk_newton_load(uk_newton *newton, const uk_problem *problem, double idle_share);
/* The tree's part of that. It keeps out the couplings, and the constraints on nodes whose stiffness
 * is over `stiff_share` of their mass, and returns whether there are any. */
bool uk_newton_load_tree(const uk_problem *problem, double idle_share, double stiff_share,
                         uk_tree_matrix *matrix);
uk_factoring uk_newton_factor(uk_newton *newton, const uk_problem *problem);

/* Fills the step in x that removes `residual`, and each constraint's value_step and impulse_step.
 * It factors the matrix if need be, which is quicker than doing so first. */
uk_factoring uk_newton_solve(uk_newton *newton, const uk_problem *problem, const double *residual,
                             double *step);

/* Whether the constraint's impulse is an unknown of the low-rank update. */
static inline bool uk_newton_keeps_impulse(const uk_newton *newton, const uk_constraint *c) {
    return !newton->is_sparse && c->newton.is_kept;
}

#endif

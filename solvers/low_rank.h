/* A few constraints that join two nodes, as a low-rank update of the tree solve.
 *
 * With T the tree's matrix and L, R, B the constraints' left sides, right sides and stiffness,
 * their impulses solve  (I + B R T^-1 L') lambda = offset - B R T^-1 b.  The offsets are huge near
 * hard contact, and in this form they never pass through T^-1. */
#ifndef UK_SOLVERS_LOW_RANK_H
#define UK_SOLVERS_LOW_RANK_H

#include "solvers/problem.h"

enum { UK_LOW_RANK_LIMIT = 40 }; /* Rows. Past this a sparse factorisation is quicker. */

typedef struct uk_low_rank {
    int rank;
    uk_constraint *constraints[UK_LOW_RANK_LIMIT]; /* Each row's constraint, */
    int rows[UK_LOW_RANK_LIMIT];                   /* and its row there. */
    double lu[UK_LOW_RANK_LIMIT][UK_LOW_RANK_LIMIT];
    int order[UK_LOW_RANK_LIMIT]; /* The equation that each row of `lu` came from. */
    uk_lanes *responses;          /* rank / 4 x size: T^-1 L', four columns at a time. */
    uk_lanes6 *twists;            /* nodes: scratch, */
    bool *is_loaded;              /* likewise. */
} uk_low_rank;

void uk_low_rank_layout(uk_low_rank *update, const uk_tree *tree, uk_layout *layout);

/* Collects the coupling constraints that are not idle. False when they have too many rows. */
bool uk_low_rank_collect(uk_low_rank *update, const uk_problem *problem);
bool uk_low_rank_factor(uk_low_rank *update, const uk_tree *tree, const uk_tree_factors *factors);

/* Corrects the tree's solution for the couplings, and fills their step.impulse. */
void uk_low_rank_solve(const uk_low_rank *update, const uk_tree *tree, const uk_vec6 *axes,
                       uk_vec6 *twists, double *x);
/* The same on a tape, for x alone. Turns each row's  offset - B R T^-1 b  into its impulse. */
void uk_low_rank_record_solve(const uk_low_rank *update, const uk_tree *tree, uk_tape *tape,
                              uk_row *impulses, uk_row *x);

#endif

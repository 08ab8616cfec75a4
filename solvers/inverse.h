/* The Newton system of a small tree, as a dense matrix from forces to x.
 *
 * Stiff and coupling rows stay out of the tree's matrix T, so that none of its digits is lost and
 * the solve needs no refinement. As in low_rank.h, their impulses solve
 *   S lambda = offset - B R T^-1 b,   S = I + B R T^-1 L',
 * and so  x = (T^-1 - T^-1 L' S^-1 B R T^-1) b + T^-1 L' (S^-1 offset).
 * The rows of friction leave out what follows gamma, and gamma's left side takes that in. */
#ifndef UK_SOLVERS_INVERSE_H
#define UK_SOLVERS_INVERSE_H

#include "solvers/newton.h"

enum { UK_INVERSE_MOST_SIZE = 48, UK_INVERSE_MOST_ROWS = 32 };

typedef struct uk_inverse {
    int rank;
    int constraints[UK_INVERSE_MOST_ROWS]; /* Each row's constraint, */
    int rows[UK_INVERSE_MOST_ROWS];        /* its row there, */
    double scales[UK_INVERSE_MOST_ROWS];   /* and what brings its equation to a size of about 1. */
    double lu[UK_INVERSE_MOST_ROWS][UK_INVERSE_MOST_ROWS]; /* Of S, with the diagonal inverted. */
    int order[UK_INVERSE_MOST_ROWS]; /* The equation that each row of `lu` came from. */

    /* Room for matrices. */
    double *responses; /* size x (size + rank): the two in x. */
    double *reactions; /* size x rank: (B R)' */
    double *equations; /* rank x (size + rank): B R T^-1, and S. */
    double *room;      /* For uk_tree_solve_columns. */
} uk_inverse;

/* The tree must be no larger than UK_INVERSE_MOST_SIZE. */
void uk_inverse_layout(uk_inverse *inverse, const uk_tree *tree, uk_layout *layout);

/* From the tree's matrix as uk_newton_load_tree leaves it. False if too many rows are kept out of
 * that, or if either part is singular. */
bool uk_inverse_factor(uk_inverse *inverse, const uk_problem *problem, uk_tree_factors *factors);

/* Turns `forces` into x. `offsets` has one for each kept row. */
void uk_inverse_record(const uk_inverse *inverse, int size, uk_tape *tape, const uk_row *offsets,
                       uk_row *forces);

#endif

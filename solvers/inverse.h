/* The Newton system of a small tree, solved backward for many weighted sums of x at once.
 *
 * Stiff and coupling rows stay out of the tree's matrix T, so that none of its digits is lost and
 * the solve needs no refinement. As in low_rank.h, forces b and offsets give
 *   x = T^-1 (b + L' lambda),   S lambda = offset - B R T^-1 b,   S = I + B R T^-1 L'.
 * So the sums E' x have the slopes  m = S^-T L T^-T E  in the offsets, and  T^-T (E - (B R)' m)  in
 * b. The rows of friction leave out what follows gamma, and gamma's left side takes that in. */
#ifndef UK_SOLVERS_INVERSE_H
#define UK_SOLVERS_INVERSE_H

#include "solvers/newton.h"

enum { UK_INVERSE_MOST_SIZE = 64, UK_INVERSE_MOST_ROWS = 96 };

/* A row that is kept out of T. */
typedef struct uk_kept_row {
    int constraint;
    int row;
    int end_row;    /* Of its constraint's kept rows, which sliding friction is not among. */
    double *slopes; /* Minus those in its offset, one for each sum. */
} uk_kept_row;

/* It starts out zeroed. */
typedef struct uk_inverse {
    /* A row for each force, and a column for each sum. The caller writes E here, and
     * uk_inverse_solve leaves the slopes. */
    uk_matrix slopes;
    int rank;
    uk_kept_row kept[UK_INVERSE_MOST_ROWS];
    uk_room room;
} uk_inverse;

/* Loads T, and lists the kept rows. `idle_share` is as for uk_newton_load. False if the rows are
 * more than `most`. */
bool uk_inverse_load(uk_inverse *inverse, const uk_problem *problem, double idle_share, int most,
                     uk_tree_matrix *matrix);
/* Gives it slopes, which are zero. The tree must be no larger than UK_INVERSE_MOST_SIZE. False when
 * memory runs out. */
bool uk_inverse_begin(uk_inverse *inverse, const uk_tree *tree, int sum_count);
/* From the factors of T. A row that rounding has made wholly redundant gets no slopes. */
void uk_inverse_solve(uk_inverse *inverse, const uk_problem *problem,
                      const uk_tree_factors *factors);
void uk_inverse_free(uk_inverse *inverse);

#endif

/* Picks independent rows out of a dense matrix, by Gram-Schmidt with pivoting. */
#ifndef UK_SOLVERS_SIEVE_H
#define UK_SOLVERS_SIEVE_H

#include "solvers/array.h"
#include "solvers/stop.h"

typedef struct uk_sieve {
    /* In. */
    int count;
    int width;
    double *rows; /* count x width; used up. */
    uk_stop stop;

    /* Out. */
    bool was_stopped; /* Until the caller clears it, no work is done and the rest means nothing. */
    int rank;
    bool *is_kept;          /* count */
    double largest_dropped; /* Of what the kept rows leave of any other. */

    double *remainders; /* count: squared. */
    double *shares;     /* count x count: of each kept direction, in each row. */
    double *gram;       /* count x count: scratch, which the caller may use too. */
} uk_sieve;

void uk_sieve_layout(uk_sieve *sieve, int most_rows, int most_columns, uk_layout *layout);

/* Keeps rows until what is left of each other one is under `threshold`. Each time it takes the
 * first whose remainder is at least `fussiness` times the largest. */
void uk_sieve_run(uk_sieve *sieve, double threshold, double fussiness);

/* After a run, once for any number of spreads. If it is false, there can be none. */
bool uk_sieve_factor(uk_sieve *sieve);

/* Replaces weights on the rows by the smallest that give the same sum of rows. */
void uk_sieve_spread(uk_sieve *sieve, double *weights);

#endif

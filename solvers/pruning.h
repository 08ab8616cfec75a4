/* Leaves out of a tape what depends on its leading inputs alone, for the sweeps of the others. */
#ifndef UK_SOLVERS_PRUNING_H
#define UK_SOLVERS_PRUNING_H

#include "solvers/tape.h"

/* The count of numbers that uk_tape_prune needs room for. */
size_t uk_tape_prune_room(const uk_tape *tape);

/* Returns a tape that shares the rows and data of the one given, and lasts as long as `room`. It
 * no longer writes the rows that `is_live` marks false, which are zero. */
uk_tape uk_tape_prune(const uk_tape *tape, double *room, const bool **is_live);

#endif

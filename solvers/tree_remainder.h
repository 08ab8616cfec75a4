/* A stage of a tape for what a tree's matrix leaves of a right side:
 *   wrench - block twist,   force - diagonal x. */
#ifndef UK_SOLVERS_TREE_REMAINDER_H
#define UK_SOLVERS_TREE_REMAINDER_H

#include "solvers/tree.h"

/* Replaces `wrenches` and `forces`. The tree must outlast the tape. */
void uk_tree_record_remainder(const uk_tree *tree, const uk_tree_matrix *matrix, uk_tape *tape,
                              const uk_row6 *twists, const uk_row *x, uk_row6 *wrenches,
                              uk_row *forces);

#endif

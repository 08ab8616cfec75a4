/* A tree matrix and its coupling constraints, written out as a sparse matrix in x. */
#ifndef UK_SOLVERS_ASSEMBLY_H
#define UK_SOLVERS_ASSEMBLY_H

#include "solvers/problem.h"

/* What one coupling constraint has to do with one coordinate. */
typedef struct uk_incidence {
    int coordinate;
    int first; /* The constraint's incidences, as a range. */
    int end;
    int next;           /* The same coordinate's next incidence, or -1. */
    double left[3];     /* Force per unit of each row's impulse. */
    double reaction[3]; /* Stiffness times d(value) / dx. */
} uk_incidence;

typedef struct uk_assembly {
    /* Compressed rows, with columns in no order. */
    int size;
    int *starts; /* size + 1 */
    UK_ARRAY(int) columns;
    UK_ARRAY(double) values;
    unsigned pattern; /* Changes whenever the pattern does. */

    UK_ARRAY(uk_incidence) incidences;
    int *first_incidence; /* size */
    int *above;           /* size: the next coordinate towards the root, or -1. */
    int *subtree_end;     /* size: one past the last coordinate below. */
    int *slots;           /* size: where each column was last written. */
    uk_vec6 *pushes;      /* size: the subtree's block times the right axis. */
} uk_assembly;

void uk_assembly_layout(uk_assembly *assembly, const uk_tree *tree, uk_layout *layout);
void uk_assembly_free(uk_assembly *assembly);

/* Overwrites the matrix's blocks. False when memory runs out. */
bool uk_assemble(uk_assembly *assembly, const uk_problem *problem, const uk_tree_matrix *matrix);

#endif

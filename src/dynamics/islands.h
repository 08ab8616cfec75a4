/* Trees that no contact joins are solved apart, so that each takes only the iterations that it
 * needs. An island is copied out as a problem of its own, solved, and copied back. */
#ifndef UK_DYNAMICS_ISLANDS_H
#define UK_DYNAMICS_ISLANDS_H

#include "solvers/problem.h"

typedef struct uk_stepper uk_stepper;

/* Indexed by the root link of a tree. */
typedef struct uk_island_entry {
    int end;              /* One past the tree's last link. */
    int leader;           /* The root of the island's first tree. */
    int next_tree;        /* Of the island, or -1. */
    int first_constraint; /* Of a leader's island, or -1. */
    int last_constraint;
    int offset; /* From its links' numbers to those in the island. */
} uk_island_entry;

typedef struct uk_islands {
    bool are_possible;        /* There are several trees. */
    uk_island_entry *entries; /* links */
    UK_ARRAY(int) next_constraint;

    /* The island in hand. */
    int leader;
    uk_tree tree;
    uk_problem problem;
    double *mobilities; /* nv */
    double *u;          /* nv */
    UK_ARRAY(uk_constraint) constraints;
    UK_ARRAY(int) roles; /* Each constraint's number in the stepper. */
} uk_islands;

void uk_islands_layout(uk_islands *islands, const uk_tree *tree, uk_layout *layout);
void uk_islands_init(uk_stepper *stepper);
bool uk_islands_reserve(uk_islands *islands, int constraint_count);
void uk_islands_free(uk_islands *islands);

/* Sorts the trees and the constraints, for which there must be room. Returns the number of islands.
 */
int uk_islands_find(uk_stepper *stepper);
void uk_island_open(uk_stepper *stepper, int leader);
void uk_island_close(uk_stepper *stepper);

#endif

/* The active closures at one pose, as a restraint on a vector y of the joints:
 *
 *   A y + C J' lambda = b,   J y = 0.
 *
 * J has the closures' independent rows, and C is diagonal. With A = I, y is the nearest to b, in
 * the norm of 1 / C, that opens no loop. Arrays of nv entries are in the links' order. */
#ifndef UK_SIMULATION_RESTRAINT_H
#define UK_SIMULATION_RESTRAINT_H

#include "src/simulation/simulation.h"

typedef struct uk_restraint {
    /* In. */
    double *compliance;  /* nv: C, where a slide by the size of its loop counts as a radian. */
    const double *slope; /* nv x nv: A, or NULL for I. */

    /* Of the last solve. */
    double *y;           /* nv; b before it. */
    double *multipliers; /* gauges */
    bool *is_kept;       /* gauges */

    uk_stepper *stepper;
    uk_partials *partials;
    bool *is_closed;  /* gauges: the active closures'. */
    uk_row *rates;    /* gauges: of J y. */
    double *matrices; /* The factors of one circuit after another, by columns. */
    double *scales;   /* Of their rows. */
    int *pivots;
    double *vector;
    uk_row *right_side;
    void *memory;
} uk_restraint;

/* Marks the degrees of freedom of the joints that the argument called `name` lists. */
uk_status uk_mark_joints(const uk_model *model, const char *name, const int *joints, int count,
                         bool *marks, uk_error *error);

/* At the pose of the stepper's start frames. False when memory runs out; else free `memory`. */
bool uk_restraint_create(uk_restraint *restraint, uk_simulation *simulation);

/* The entry of C, in the joint's own units. */
double uk_restraint_compliance(const uk_restraint *restraint, int dof);

/* Each of these that has a status fails at a singular pose. */
uk_status uk_restraint_solve(uk_restraint *restraint, uk_error *error);

/* J' lambda. It leaves each subtree's load in the stepper's twists. */
const double *uk_restraint_forces(const uk_restraint *restraint);

/* Records, for the partials' `position`, the change in J' lambda as the equations' forces, and that
 * in the gaps as the `start` of the gauges' rows. */
void uk_restraint_record_forces(uk_restraint *restraint);
/* Turns the rows of b into those of y, for  J y = -rates  and the present A. */
uk_status uk_restraint_record_solve(uk_restraint *restraint, uk_row *rows, uk_error *error);
/* Likewise for the whole of the last solve, with its factors, as the pose changes too. */
void uk_restraint_record(uk_restraint *restraint, uk_row *rows);

#endif

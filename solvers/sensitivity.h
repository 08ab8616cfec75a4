/* The derivative of a problem's solution in its data, by the implicit function theorem. */
#ifndef UK_SOLVERS_SENSITIVITY_H
#define UK_SOLVERS_SENSITIVITY_H

#include "solvers/interior_point.h"
#include "solvers/inverse.h"

/* How a constraint's data change while x and the impulses stand still. */
typedef struct uk_constraint_rows {
    uk_row value[3];
    uk_row kappa;
    uk_row friction_kappa;
    uk_row mu;
    uk_row bound;

    uk_row change[3]; /* Out, on top of what it held: that of the impulses, if they are wanted. */

    /* The solver's own. */
    uk_row offset[3];
    uk_row impulse[3];
} uk_constraint_rows;

typedef struct uk_sensitivity {
    /* In: how the equations change, with the turning of the constraints' left sides included. */
    uk_row6 *wrenches; /* nodes */
    uk_row *forces;    /* size */
    UK_ARRAY(uk_constraint_rows) constraints;
    bool wants_impulses;
    bool is_magnified; /* What follows magnifies rounding error, so the solve is refined twice. */
    /* Out. */
    uk_row *x; /* size */

    uk_row6 *twists;    /* nodes */
    uk_row *correction; /* size */
} uk_sensitivity;

void uk_sensitivity_layout(uk_sensitivity *rows, const uk_tree *tree, uk_layout *layout);

/* As uk_taps_push, for the impulse  scale row. */
void uk_taps_record_push(uk_tape *tape, const uk_tap *taps, int count, double scale, uk_row row,
                         uk_row6 *wrenches, uk_row *forces);

/* Finds the exact Newton matrix at the solution just found. False when memory runs out. */
bool uk_sensitivity_linearize(uk_solver *solver, const uk_problem *problem);

/* Does that, and factors the matrix. It marks the negligible constraints
 * as idle, unless impulses are wanted or errors are magnified. */
uk_factoring uk_sensitivity_factor(uk_solver *solver, const uk_problem *problem,
                                   uk_sensitivity *rows);

/* Records dx, using up the inputs. */
void uk_sensitivity_record(uk_solver *solver, const uk_problem *problem, uk_tape *tape,
                           uk_sensitivity *rows);

/* For a solve by inverse.h that stays off the tape. The first factors the solver's tree, after
 * uk_sensitivity_linearize unless the problem is linear; it is false if the tree is singular or too
 * many rows are kept. The second leaves the right side in the wrenches, the forces, and an offset
 * for each kept row. */
bool uk_sensitivity_factor_apart(uk_solver *solver, const uk_problem *problem, int most_rows,
                                 uk_inverse *inverse);
void uk_sensitivity_record_offsets(const uk_solver *solver, const uk_problem *problem,
                                   const uk_inverse *inverse, uk_tape *tape, uk_sensitivity *rows,
                                   uk_row *offsets);

#endif

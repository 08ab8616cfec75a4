#include "solvers/ladder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONVEX_ROUNDS = 20, BOUND_ROUNDS = 4 };
/* A convex round only has to come near; this is relative to the problem's speed_scale. */
static const double CONVEX_TOLERANCE = 1e-4;

static void lay_out(uk_ladder *ladder, const uk_tree *tree, uk_layout *layout) {
    uk_solver_layout(&ladder->solver, tree, layout);
    UK_TAKE(layout, ladder->guess, tree->size);
    UK_TAKE(layout, ladder->centre, tree->size);
    UK_TAKE(layout, ladder->displacement, tree->size);
    UK_TAKE(layout, ladder->blocks, tree->node_count);
    UK_TAKE(layout, ladder->twists, tree->node_count);
    UK_TAKE(layout, ladder->wrenches, tree->node_count);
    UK_TAKE(layout, ladder->forces, tree->size);
}

bool uk_ladder_create(uk_ladder *ladder, const uk_tree *tree) {
    uk_layout layout = {0};
    lay_out(ladder, tree, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(ladder, tree, &layout);
    ladder->memory = layout.block;
    ladder->solver.newton.sparse = uk_sparse_create(tree->size);
    return ladder->solver.newton.sparse != NULL;
}

void uk_ladder_free(uk_ladder *ladder) {
    uk_newton_free(&ladder->solver.newton);
    free(ladder->frozen.items);
    free(ladder->memory);
}

static void copy_x(const uk_problem *problem, const double *from, double *to) {
    memcpy(to, from, (size_t)problem->tree->size * sizeof *to);
}

static bool evaluate_linear(const uk_problem *linear, const double *x) {
    uk_ladder *ladder = linear->context;
    const uk_tree *tree = linear->tree;
    uk_tree_spread(tree, linear->matrix.left, x, ladder->twists);
    for (int i = 0; i < tree->node_count; i++) {
        const uk_vec6 resistance = uk_mat6_apply(&ladder->blocks[i], &ladder->twists[i]);
        linear->wrenches[i] = ladder->exact->wrenches[i];
        uk_vec6_accumulate(&linear->wrenches[i], -1, &resistance);
    }
    for (int j = 0; j < tree->size; j++) {
        linear->forces[j] = ladder->exact->forces[j] - linear->matrix.diagonal[j] * x[j];
    }
    for (int i = 0; i < linear->constraint_count; i++) {
        uk_constraint *c = &linear->constraints[i];
        uk_constraint_sense(c, ladder->twists, x, c->value);
        for (int row = 0; row < 3; row++) {
            c->value[row] += ladder->frozen.items[i].value[row];
        }
    }
    return true;
}

static void differentiate_linear(const uk_problem *linear) {
    (void)linear; /* The matrix is constant. */
}

/* One round of Cadoux's fixed point: with each normal velocity shifted by mu |slip| at the centre,
 * the convex problem's answer is the exact one's when the slips repeat. Moves the centre there. */
static uk_outcome solve_convex(uk_ladder *ladder, const uk_problem *problem) {
    if (!problem->evaluate(problem, ladder->centre)) {
        return UK_OUT_OF_BOUNDS;
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        memcpy(ladder->frozen.items[i].value, c->value, sizeof c->value);
        memcpy(c->right, c->left, sizeof c->right);
        c->shift = c->mu * sqrt(c->value[1] * c->value[1] + c->value[2] * c->value[2]);
    }
    uk_problem linear = *problem;
    linear.wrenches = ladder->wrenches;
    linear.forces = ladder->forces;
    linear.matrix.blocks = ladder->blocks;
    linear.matrix.right = problem->matrix.left;
    linear.tolerance = CONVEX_TOLERANCE * problem->speed_scale;
    linear.context = ladder;
    linear.evaluate = evaluate_linear;
    linear.differentiate = differentiate_linear;
    memset(ladder->displacement, 0, (size_t)problem->tree->size * sizeof(double));
    const uk_outcome outcome = uk_interior_point(&ladder->solver, &linear, UK_CONES_CONVEX,
                                                 UK_START_COLD, ladder->displacement);
    if (outcome != UK_SOLVED) {
        return outcome;
    }
    for (int j = 0; j < problem->tree->size; j++) {
        ladder->centre[j] += ladder->displacement[j];
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        problem->constraints[i].estimate = problem->constraints[i].point.impulse[0];
    }
    return UK_SOLVED;
}

static uk_outcome solve_by_convex_rounds(uk_ladder *ladder, const uk_problem *problem, double *x) {
    if (!UK_RESERVE(ladder->frozen, problem->constraint_count)) {
        return UK_OUT_OF_MEMORY;
    }
    ladder->exact = problem;
    problem->approximate(problem, ladder->blocks);
    copy_x(problem, ladder->guess, ladder->centre);
    uk_outcome outcome = UK_STALLED;
    for (int round = 0; round < CONVEX_ROUNDS && outcome == UK_STALLED; round++) {
        outcome = solve_convex(ladder, problem);
        if (outcome != UK_SOLVED) {
            break;
        }
        copy_x(problem, ladder->centre, x);
        outcome = uk_interior_point(&ladder->solver, problem, UK_CONES_JORDAN, UK_START_WARM, x);
        outcome = outcome == UK_OUT_OF_BOUNDS ? UK_STALLED : outcome;
    }
    return outcome;
}

static bool has_coulomb_friction(const uk_problem *problem) {
    for (int i = 0; i < problem->constraint_count; i++) {
        if (problem->constraints[i].mu > 0) {
            return true;
        }
    }
    return false;
}

uk_outcome uk_ladder_solve(uk_ladder *ladder, const uk_problem *problem, double *x) {
    copy_x(problem, x, ladder->guess);
    uk_outcome outcome = UK_STALLED;
    if (ladder->first_rung <= UK_RUNG_WARM) {
        outcome = uk_interior_point(&ladder->solver, problem, UK_CONES_JORDAN, UK_START_WARM, x);
    }
    /* A warm start's own wild steps can overload a constraint, so only a cold one is believed. */
    if (outcome != UK_SOLVED && outcome != UK_OUT_OF_MEMORY && problem->constraint_count > 0 &&
        ladder->first_rung <= UK_RUNG_COLD) {
        copy_x(problem, ladder->guess, x);
        outcome =
            uk_interior_point(&ladder->solver, problem, UK_CONES_NESTEROV_TODD, UK_START_COLD, x);
    }
    if (outcome == UK_STALLED && has_coulomb_friction(problem)) {
        outcome = solve_by_convex_rounds(ladder, problem, x);
    }
    if (outcome != UK_SOLVED) {
        copy_x(problem, ladder->guess, x);
    }
    return outcome;
}

/* Meanwhile `shift` keeps mu. */
uk_outcome uk_ladder_solve_fixed_bounds(uk_ladder *ladder, const uk_problem *problem, double *x) {
    for (int i = 0; i < problem->constraint_count; i++) {
        problem->constraints[i].shift = problem->constraints[i].mu;
        problem->constraints[i].mu = 0;
    }
    double bound_error = 0;
    for (int round = 0; round < BOUND_ROUNDS; round++) {
        for (int i = 0; i < problem->constraint_count; i++) {
            uk_constraint *c = &problem->constraints[i];
            if (c->shift > 0) {
                c->bound = c->shift * uk_max(c->estimate, sqrt(c->kappa * c->mass));
            }
        }
        const uk_outcome outcome =
            uk_interior_point(&ladder->solver, problem, UK_CONES_NESTEROV_TODD, UK_START_COLD, x);
        if (outcome != UK_SOLVED) {
            return outcome;
        }
        bound_error = 0;
        for (int i = 0; i < problem->constraint_count; i++) {
            uk_constraint *c = &problem->constraints[i];
            const double gamma = c->point.impulse[0];
            bound_error = uk_max(bound_error, c->shift * fabs(gamma - c->estimate) / c->mass);
            c->estimate = (c->estimate + gamma) / 2;
        }
    }
    ladder->solver.residual = uk_max(ladder->solver.residual, bound_error);
    return UK_SOLVED;
}

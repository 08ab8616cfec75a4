#include "solvers/ladder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONVEX_ROUNDS = 20, THRONG_ROUNDS = 2, BOUND_ROUNDS = 4 };
/* A convex round only has to come near; this is relative to the problem's speed_scale. */
static const double CONVEX_TOLERANCE = 1e-4;

static const double LAST_RESORT_TOLERANCE = 1e-5;

static void lay_out(uk_ladder *ladder, const uk_tree *tree, uk_layout *layout) {
    uk_solver_layout(&ladder->solver, tree, layout);
    UK_TAKE(layout, ladder->guess, tree->size);
    UK_TAKE(layout, ladder->centre, tree->size);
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
    return true;
}

void uk_ladder_free(uk_ladder *ladder) {
    uk_solver_free(&ladder->solver);
    free(ladder->frozen.items);
    free(ladder->memory);
}

static void copy_x(const uk_problem *problem, const double *from, double *to) {
    memcpy(to, from, (size_t)problem->tree->size * sizeof *to);
}

static uk_outcome attempt(uk_ladder *ladder, const uk_problem *problem, uk_start start, double *x) {
    const uk_cone_method method = start == UK_START_COLD ? UK_CONES_NESTEROV_TODD : UK_CONES_JORDAN;
    return uk_interior_point(&ladder->solver, problem, method, start, x);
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

/* Linearises the exact problem at the centre, with its left sides for its right. */
static uk_problem freeze(uk_ladder *ladder, const uk_problem *problem) {
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        memcpy(ladder->frozen.items[i].value, c->value, sizeof c->value);
        memcpy(c->right, c->left, sizeof c->right);
        for (int k = 0; k < c->tap_count; k++) {
            c->taps[k].slopes[UK_RIGHT] = c->taps[k].slopes[UK_LEFT];
        }
    }
    ladder->exact = problem;
    uk_problem linear = *problem;
    linear.wrenches = ladder->wrenches;
    linear.forces = ladder->forces;
    linear.matrix.blocks = ladder->blocks;
    linear.matrix.right = problem->matrix.left;
    linear.acceptable = uk_max(problem->acceptable, CONVEX_TOLERANCE * problem->speed_scale);
    linear.tolerance = linear.acceptable;
    linear.context = ladder;
    linear.evaluate = evaluate_linear;
    linear.differentiate = NULL;
    return linear;
}

/* Moves each shift towards mu speed: faster while the changes keep their direction, and slower
 * when they swing. Returns the new relaxation. */
static double update_shifts(uk_ladder *ladder, const uk_problem *problem, double relaxation) {
    double along = 0;
    double squares[2] = {0};
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        uk_frozen_values *frozen = &ladder->frozen.items[i];
        const double change = c->mu * c->point.speed - c->shift;
        const double weight = c->point.impulse[0]; /* An idle contact's shift does not matter. */
        along += weight * change * frozen->shift_change;
        squares[0] += weight * change * change;
        squares[1] += weight * frozen->shift_change * frozen->shift_change;
        frozen->shift_change = change;
    }
    if (along > 0.95 * sqrt(squares[0] * squares[1])) {
        relaxation = uk_min(1.6 * relaxation, 8);
    } else {
        relaxation = along < 0 ? uk_max(0.5, uk_min(1, relaxation / 2)) : 1;
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        c->shift = uk_max(0, c->shift + relaxation * ladder->frozen.items[i].shift_change);
        c->estimate = c->point.impulse[0];
    }
    return relaxation;
}

/* A follower's cone has no place in a convex problem, so there its bound is that of its leader's
 * last gamma. */
static uk_outcome solve_convex(uk_ladder *ladder, const uk_problem *linear, double *x) {
    double gamma = 0;
    for (int i = 0; i < linear->constraint_count; i++) {
        uk_constraint *c = &linear->constraints[i];
        if (c->is_follower) {
            ladder->frozen.items[i].mu = c->mu;
            c->bound = c->mu * gamma;
            c->mu = c->point.impulse[0] = 0;
            c->first_row = 1;
        } else {
            gamma = uk_max(c->estimate, sqrt(c->kappa * c->mass));
        }
    }
    memset(x, 0, (size_t)linear->tree->size * sizeof *x);
    const uk_outcome outcome =
        uk_interior_point(&ladder->solver, linear, UK_CONES_CONVEX, UK_START_WARM, x);
    for (int i = 0; i < linear->constraint_count; i++) {
        uk_constraint *c = &linear->constraints[i];
        if (c->is_follower) {
            c->mu = ladder->frozen.items[i].mu;
            c->bound = 0;
            c->first_row = 0;
            c->point.impulse[0] = c[-1].point.impulse[0];
        }
    }
    return outcome;
}

/* Cadoux's fixed point: with each normal velocity shifted by mu speed, the convex problem's answer
 * is the exact one's once the speeds repeat. Each round's answer starts a try at the exact one. */
static uk_outcome solve_by_convex_rounds(uk_ladder *ladder, const uk_problem *problem, double *x) {
    if (!UK_RESERVE(ladder->frozen, problem->constraint_count)) {
        return UK_OUT_OF_MEMORY;
    }
    problem->approximate(problem, ladder->blocks);
    copy_x(problem, ladder->guess, ladder->centre);
    double relaxation = 1;
    const int rounds = uk_problem_is_throng(problem) ? THRONG_ROUNDS : CONVEX_ROUNDS;
    for (int round = 0; round < rounds; round++) {
        if (!problem->evaluate(problem, ladder->centre)) {
            return UK_OUT_OF_BOUNDS;
        }
        for (int i = 0; i < problem->constraint_count && round == 0; i++) {
            uk_constraint *c = &problem->constraints[i];
            c->shift = c->mu * sqrt(c->value[1] * c->value[1] + c->value[2] * c->value[2]);
            ladder->frozen.items[i].shift_change = 0;
        }
        const uk_problem linear = freeze(ladder, problem);
        uk_outcome outcome = solve_convex(ladder, &linear, x);
        if (outcome != UK_SOLVED) {
            return outcome;
        }
        relaxation = update_shifts(ladder, problem, relaxation);
        for (int j = 0; j < problem->tree->size; j++) {
            x[j] = ladder->centre[j] += x[j];
        }
        outcome = attempt(ladder, problem, UK_START_WARM, x);
        if (outcome != UK_STALLED && outcome != UK_OUT_OF_BOUNDS) {
            return outcome;
        }
    }
    return UK_STALLED;
}

static bool has_coulomb_friction(const uk_problem *problem) {
    for (int i = 0; i < problem->constraint_count; i++) {
        if (problem->constraints[i].mu > 0) {
            return true;
        }
    }
    return false;
}

static uk_outcome restart(uk_ladder *ladder, const uk_problem *problem, uk_start start, double *x) {
    copy_x(problem, ladder->guess, x);
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        memcpy(c->point.impulse, c->warm_impulse, sizeof c->warm_impulse);
    }
    return attempt(ladder, problem, start, x);
}

/* A start's own wild steps can make a problem look overloaded or out of bounds, so the next is
 * tried then too. Without constraints they are all Newton's method. */
static bool should_climb(const uk_problem *problem, uk_outcome outcome) {
    return outcome != UK_SOLVED && !uk_is_abandoned(outcome) && problem->constraint_count > 0;
}

/* Bold steps seldom serve a crowd. For a throng, a cold start costs more than shorter steps. */
static bool suits(const uk_problem *problem, uk_start start) {
    if (uk_problem_is_throng(problem)) {
        return start == UK_START_WARY || start == UK_START_WARM;
    }
    return start == UK_START_BOLD ? !uk_problem_is_crowd(problem) : start != UK_START_WARY;
}

static uk_start next_start(const uk_problem *problem, uk_start from) {
    while (from < UK_STARTS && !suits(problem, from)) {
        from++;
    }
    return from;
}

uk_outcome uk_ladder_solve(uk_ladder *ladder, const uk_problem *problem, double *x) {
    copy_x(problem, x, ladder->guess);
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        memcpy(c->warm_impulse, c->point.impulse, sizeof c->warm_impulse);
    }
    uk_start start =
        problem->constraint_count == 0 ? UK_START_BOLD : next_start(problem, ladder->first_start);
    uk_outcome outcome = start < UK_STARTS ? attempt(ladder, problem, start, x) : UK_STALLED;
    if (outcome == UK_OVERLOADED && start <= UK_START_WARY) { /* These are slow to say so. */
        copy_x(problem, ladder->guess, x);
        return outcome;
    }
    while (should_climb(problem, outcome) && (start = next_start(problem, start + 1)) < UK_STARTS) {
        outcome = restart(ladder, problem, start, x);
    }
    if ((outcome == UK_STALLED || outcome == UK_OUT_OF_BOUNDS) && has_coulomb_friction(problem)) {
        outcome = solve_by_convex_rounds(ladder, problem, x);
    }
    if (outcome != UK_SOLVED) {
        copy_x(problem, ladder->guess, x);
    }
    return outcome;
}

/* A bound of 0 would leave the cone no interior. */
static void fix_bounds(uk_ladder *ladder, const uk_problem *problem) {
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        ladder->frozen.items[i].bound = c->bound;
        ladder->frozen.items[i].point = c->point;
        if (c->dropped_mu > 0) {
            c->bound = c->dropped_mu * uk_max(c->estimate, sqrt(c->kappa * c->mass));
        }
    }
}

/* Goes back to the solution that fix_bounds set aside. */
static uk_outcome keep_last_round(uk_ladder *ladder, const uk_problem *problem, double *x) {
    for (int i = 0; i < problem->constraint_count; i++) {
        problem->constraints[i].bound = ladder->frozen.items[i].bound;
        problem->constraints[i].point = ladder->frozen.items[i].point;
    }
    copy_x(problem, ladder->centre, x);
    if (!problem->evaluate(problem, x)) {
        return UK_OUT_OF_BOUNDS;
    }
    ladder->solver.residual = uk_solver_balance(&ladder->solver, problem);
    return UK_SOLVED;
}

uk_outcome uk_ladder_solve_fixed_bounds(uk_ladder *ladder, const uk_problem *problem, double *x) {
    if (!UK_RESERVE(ladder->frozen, problem->constraint_count)) {
        return UK_OUT_OF_MEMORY;
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        c->dropped_mu = uk_max(c->dropped_mu, c->mu);
        c->mu = 0;
    }
    uk_problem loose = *problem;
    loose.acceptable = uk_max(problem->acceptable, LAST_RESORT_TOLERANCE);
    uk_outcome outcome = UK_SOLVED;
    double bound_error = 0;
    for (int round = 0; round < BOUND_ROUNDS; round++) {
        fix_bounds(ladder, problem);
        copy_x(problem, x, ladder->centre);
        outcome = attempt(ladder, &loose, UK_START_COLD, x);
        if (outcome != UK_SOLVED) {
            outcome = round == 0 || uk_is_abandoned(outcome) ? outcome
                                                             : keep_last_round(ladder, problem, x);
            break;
        }
        bound_error = 0;
        for (int i = 0; i < problem->constraint_count; i++) {
            uk_constraint *c = &problem->constraints[i];
            const double gamma = c->point.impulse[0];
            bound_error = uk_max(bound_error, c->dropped_mu * fabs(gamma - c->estimate) / c->mass);
            c->estimate = (c->estimate + gamma) / 2;
        }
    }
    ladder->solver.residual = uk_max(ladder->solver.residual, bound_error);
    return outcome;
}

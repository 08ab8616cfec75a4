#include "solvers/interior_point.h"

#include <math.h>
#include <string.h>
#include <stdlib.h>
#include <stdio.h>
double T[16];
int TRACE;

enum { MOST_ITERATIONS = 60, PATIENCE = 6 };

void uk_solver_layout(uk_solver *solver, const uk_tree *tree, uk_layout *layout) {
    uk_newton_layout(&solver->newton, tree, layout);
    UK_TAKE(layout, solver->loads, tree->node_count);
    UK_TAKE(layout, solver->imbalance, tree->size);
    UK_TAKE(layout, solver->step, tree->size);
}

/* Fills the loads and the imbalance, and returns the largest as a velocity. */
UK_KERNEL static double balance(uk_solver *solver, const uk_problem *problem) {
    const uk_tree *tree = problem->tree;
    memcpy(solver->loads, problem->wrenches, (size_t)tree->node_count * sizeof(uk_vec6));
    memcpy(solver->imbalance, problem->forces, (size_t)tree->size * sizeof(double));
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        uk_constraint_push(c, c->point.impulse, solver->loads, solver->imbalance);
    }
    uk_tree_gather(tree, problem->matrix.left, solver->loads, solver->imbalance);
    double worst = 0;
    double sum = 0;
    for (int j = 0; j < tree->size; j++) {
        worst = uk_max(worst, fabs(solver->imbalance[j]) / problem->masses[j]);
        sum += solver->imbalance[j];
    }
    return isfinite(sum) ? worst : INFINITY;
}

/* How far the constraints' impulses are from right, as a velocity. */
static double initial_error(uk_solver *solver, const uk_problem *problem) {
    double error = balance(solver, problem);
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_is_unilateral(c)) {
            const double gamma = c->point.impulse[0];
            error =
                uk_max(error, fabs(uk_min(gamma / c->mass, c->value[0] + c->compliance * gamma)));
        }
    }
    return error;
}

static void start_cones(uk_solver *solver, const uk_problem *problem, uk_start start) {
    for (int i = 0; i < problem->constraint_count && start == UK_START_COLD; i++) {
        problem->constraints[i].point = (uk_cone_point){0};
    }
    const double error = initial_error(solver, problem);
    const double speed = start == UK_START_COLD ? uk_max(error, problem->speed_scale) : (T[0]?T[0]:0.03) * error;
    uk_cones_start(problem, speed * speed);
}

static bool is_overloaded(const uk_problem *problem) {
    for (int i = 0; i < problem->constraint_count; i++) {
        if (problem->constraints[i].point.impulse[0] > problem->constraints[i].impulse_limit) {
            return true;
        }
    }
    return false;
}

/* Solves for the step that aims at `level`, and returns how much of it stays in the cones. */
static double find_step(uk_solver *solver, const uk_problem *problem, uk_cone_method method,
                        double level, double correction) {
    uk_cones_aim(problem, method, level, correction);
    uk_newton_solve(&solver->newton, problem, solver->imbalance, solver->step);
    return uk_cones_complete_step(problem, method);
}

/* The predictor aims at kappa itself, not at zero, so the corrector's second-order term vanishes
 * at the solution and the iterates end on the central path. */
static double predict_and_correct(uk_solver *solver, const uk_problem *problem,
                                  uk_cone_method method) {
    double reach = find_step(solver, problem, method, 0, 0);
    double r0=reach;
    if (reach < (T[1]?T[1]:0.99)) {
        const double level = uk_cones_level(problem, 0);
        const double ratio = level > 0 ? uk_min(1, uk_cones_level(problem, reach) / level) : 1;
        reach = find_step(solver, problem, method, ratio * ratio * ratio * level, T[2]?reach:1);
    }
    if(TRACE) printf("   m%d nc %d res %.2e lev %.2e aff %.4f cor %.4f\n",method,problem->constraint_count,solver->residual,uk_cones_level(problem,0),r0,reach);
    return uk_min(1, (reach > 0.9 ? (T[3]?T[3]:0.999) : 0.99) * reach);
}

uk_outcome uk_interior_point(uk_solver *solver, const uk_problem *problem, uk_cone_method method,
                             uk_start start, double *x) {
    double best = INFINITY;
    double previous = INFINITY;
    int last_progress = 0;
    for (int iteration = 0;; iteration++) {
        if (!problem->evaluate(problem, x)) {
            return UK_OUT_OF_BOUNDS;
        }
        if (iteration == 0 && problem->constraint_count > 0) {
            start_cones(solver, problem, start);
        }
        const double residual = uk_max(uk_cones_residual(problem, method), balance(solver, problem));
        solver->residual = residual;
        if (is_overloaded(problem)) {
            return UK_OVERLOADED;
        }
        if ((residual <= problem->tolerance && iteration > 0) ||
            (residual <= problem->noise && residual > previous / 2)) {
            return UK_SOLVED;
        }
        if (residual < 0.8 * best) {
            best = residual;
            last_progress = iteration;
        }
        if (!isfinite(residual) || iteration == MOST_ITERATIONS ||
            iteration - last_progress >= PATIENCE) {
            return UK_STALLED;
        }
        previous = residual;
        solver->iterations++;
        problem->differentiate(problem);
        uk_cones_linearize(problem, method);
        const uk_factoring factoring =
            uk_newton_factor(&solver->newton, problem, method == UK_CONES_CONVEX);
        if (factoring != UK_FACTORED) {
            return factoring == UK_FACTOR_SINGULAR ? UK_STALLED : UK_OUT_OF_MEMORY;
        }
        const double alpha = predict_and_correct(solver, problem, method);
        uk_cones_advance(problem, alpha);
        for (int j = 0; j < problem->tree->size; j++) {
            x[j] += alpha * solver->step[j];
        }
    }
}

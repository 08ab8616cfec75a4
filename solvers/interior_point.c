#include "solvers/interior_point.h"

#include <math.h>
#include <string.h>

#include "solvers/reuse.h"

enum { MOST_SHORT_STEPS = 3 }; /* In a row, of an attempt that stays in the cones. */
enum { UNSETTLED_OVERLOADS = 3 };
enum { HARD_ITERATIONS = 8 }; /* After these, a steady start risks no acceptable residual. */
/* 1/m: a small body's equations show an error at its contacts as this much spin. */
static const double SPIN_PER_SLIP = 20;
/* m/s. Under this, redundant contacts are still sharing out their load, which their gradients show.
 * That can take a slow iteration, so only two in a row are put down to rounding. */
static const double FINE_RESIDUAL = 1e-9;
static const double IDLE_SHARE = 1e-4; /* See uk_newton_load. */
/* About how an error in the cones shows in the other equations, where those are not measured. */
static const double IMBALANCE_PER_ERROR = 3;

/* What sets the starts apart. These were fitted to piles of 8 to 200 bodies, and to robots. */
typedef struct manner {
    double first_speed; /* The square root of the first level, over the initial error. */
    double leeway;      /* Over the residual; see uk_leeway. */
    /* More of it, over the level's square root. A throng's residual swings by three orders between
     * iterations, and a step from a lucky low, with no leeway, would undo all the others. */
    double level_leeway;
    double stopping;     /* See uk_cones_start. */
    int patience;        /* Iterations without a better residual, */
    int most_iterations; /* and in all. */
} manner;

static const manner MANNERS[] = {[UK_START_BOLD] = {0.01, 1e-3, 0, 4, 6, 60},
                                 [UK_START_STEADY] = {0.0015, 2, 0, INFINITY, 30, 60},
                                 [UK_START_WARY] = {0.0015, 3.4, 100, INFINITY, 150, 300},
                                 [UK_START_WARM] = {0.04, 1, 0, INFINITY, 20, 60},
                                 [UK_START_COLD] = {1, 1, 0, INFINITY, 20, 60}};

static bool leaves_cones(uk_start start) {
    return start <= UK_START_WARY;
}

void uk_solver_layout(uk_solver *solver, const uk_tree *tree, uk_layout *layout) {
    uk_newton_layout(&solver->newton, tree, layout);
    UK_TAKE(layout, solver->loads, tree->node_count);
    UK_TAKE(layout, solver->imbalance, tree->size);
    UK_TAKE(layout, solver->step, tree->size);
}

void uk_solver_free(uk_solver *solver) {
    uk_newton_free(&solver->newton);
    uk_cones_free(&solver->cones);
}

UK_KERNEL double uk_solver_balance(uk_solver *solver, const uk_problem *problem) {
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
        worst = uk_max(worst, fabs(solver->imbalance[j]) * problem->mobilities[j]);
        sum += solver->imbalance[j];
    }
    return isfinite(sum) ? worst : INFINITY;
}

/* How far the constraints' impulses are from right, as a velocity. */
static double initial_error(uk_solver *solver, const uk_problem *problem) {
    double error = uk_solver_balance(solver, problem);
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

typedef struct attempt {
    uk_solver *solver;
    const uk_problem *problem;
    uk_cone_method method;
    uk_start start;
    bool is_hasty; /* A bold start without flush contacts. */
    bool was_labouring;
    bool was_extrapolated;
    bool outside; /* The iterate must be moved onto the central path, */
    double speed; /* at this level's square root. */
    double cones_residual;
    double previous; /* Residual. */
    double best;
    int idle_iterations; /* Since the best residual. */
    int short_steps;     /* In a row, */
    int overloads;       /* likewise. */
    uk_factoring factoring;
    uk_reuse reuse;
} attempt;

/* Constraints per coordinate, if over 1. Their impulses and their give add up on the few unknowns.
 */
static double crowding(const uk_problem *problem) {
    return uk_max(1, (double)problem->constraint_count / uk_max(6, problem->tree->size));
}

/* Three in a row on the same nodes. Such contacts may be redundant, and only the central path then
 * shares their load out in one way; others are solved sooner from nearer its end. */
static bool has_flush_contacts(const uk_problem *problem) {
    const uk_constraint *first = NULL;
    int count = 0;
    for (int i = 0; i < problem->constraint_count && count < 3; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_is_on_nodes(c) && !c->is_follower) {
            const bool is_like =
                first && c->nodes[0] == first->nodes[0] && c->nodes[1] == first->nodes[1];
            first = is_like ? first : c;
            count = is_like ? count + 1 : 1;
        }
    }
    return count == 3;
}

/* Scales the levels and the leeway. */
static double care(const attempt *a) {
    return a->is_hasty ? 0.1 : 1;
}

static double starting_speed(const attempt *a) {
    for (int i = 0; i < a->problem->constraint_count && a->start == UK_START_COLD; i++) {
        a->problem->constraints[i].point = (uk_cone_point){0};
    }
    const double error = initial_error(a->solver, a->problem) / sqrt(crowding(a->problem));
    const double speed = care(a) * MANNERS[a->start].first_speed * error;
    return a->start == UK_START_COLD ? uk_max(speed, a->problem->speed_scale) : speed;
}

static void move_inside(attempt *a, double stopping) {
    if (a->outside) {
        uk_cones_start(&a->solver->cones, a->speed * a->speed, stopping);
    }
    a->outside = false;
}

/* False when memory runs out. */
static bool begin(attempt *a) {
    uk_solver *solver = a->solver;
    a->outside = a->problem->constraint_count > 0;
    if (a->outside) {
        a->speed = starting_speed(a);
    }
    if (a->outside && a->start == UK_START_BOLD) {
        uk_cones_foresee(a->problem, solver->imbalance, a->is_hasty ? 0.25 : 0, solver->step,
                         solver->newton.twists);
    }
    return uk_cones_open(&solver->cones, a->problem);
}

/* Solves for the step that aims at `level`. False if the matrix cannot be factored. */
static bool find_step(attempt *a, double level, double correction) {
    uk_cones_aim(&a->solver->cones, a->method, level, correction);
    a->factoring =
        uk_newton_solve(&a->solver->newton, a->problem, a->solver->imbalance, a->solver->step);
    if (a->factoring == UK_FACTORED) {
        uk_cones_complete_step(&a->solver->cones, a->method);
    }
    return a->factoring == UK_FACTORED;
}

/* Likewise, and returns how much of it stays in the cones. */
static double find_reach(attempt *a, double level, double correction) {
    return find_step(a, level, correction) ? uk_cones_reach(&a->solver->cones) : 1;
}

static void find_whole_step(attempt *a, double level) {
    a->outside = find_step(a, level, 0) && !uk_cones_hold(&a->solver->cones, 1.01);
}

/* The predictor aims at kappa itself, not at zero, so the corrector's second-order term vanishes
 * at the solution and the iterates end on the central path. */
static double predict_and_correct(attempt *a) {
    const double predicted = find_reach(a, 0, 0);
    double reach = predicted;
    if (predicted < 0.99) {
        const double level = uk_cones_level(&a->solver->cones, 0);
        const double ratio =
            level > 0 ? uk_min(1, uk_cones_level(&a->solver->cones, predicted) / level) : 1;
        reach = find_reach(a, ratio * ratio * ratio * level, 1);
        if (reach < 0.15) { /* The second-order term misled: centre instead. */
            reach = find_reach(a, uk_max(0.5, ratio) * level, 0);
        }
    }
    if (a->method == UK_CONES_NESTEROV_TODD && predicted >= 0.99) {
        a->method = UK_CONES_JORDAN; /* Near the solution, scaling only slows Newton's method. */
    }
    /* The path of a problem that is not monotone can fold back, where a few cones bar every step.
     * This goes on across, and takes those back to the path a little higher up. */
    if (reach < 0.04 && a->method != UK_CONES_CONVEX) {
        a->outside = true;
        a->speed = 2 * sqrt(uk_cones_level(&a->solver->cones, 0));
        return 0.4;
    }
    return uk_min(1, (reach > 0.9 ? 0.999 : 0.98) * reach);
}

/* Takes the whole predictor. Where that leaves the cones, the next iterate is moved back in. */
static double predict_boldly(attempt *a) {
    find_whole_step(a, 0);
    a->speed = uk_min(0.1 * a->speed, 0.001 * care(a) * a->solver->residual);
    return 1;
}

/* Likewise, but it aims at a level that falls no faster than the residual, and at least by half. */
static double follow_steadily(attempt *a) {
    a->speed = uk_clamp(0.016 * a->solver->residual, 0.07 * a->speed, 0.5 * a->speed);
    find_whole_step(a, a->speed * a->speed);
    return 1;
}

/* Some contact of a throng is nearly always close to jamming, where the matrix is singular. So the
 * level may creep up again, and no impulse changes by over a third of the largest. */
static double follow_warily(attempt *a) {
    a->speed = uk_clamp(0.1 * a->solver->residual, 0.4 * a->speed, 1.05 * a->speed);
    find_whole_step(a, a->speed * a->speed);
    double load = a->problem->speed_scale;
    double change = 0;
    for (int i = 0; i < a->problem->constraint_count; i++) {
        const uk_constraint *c = &a->problem->constraints[i];
        if (uk_constraint_is_unilateral(c)) {
            load = uk_max(load, c->point.impulse[0] / c->mass);
            change = uk_max(change, fabs(c->newton.impulse_step[0]) / c->mass);
        }
    }
    return 3 * change > load ? load / (3 * change) : 1;
}

static double choose_step(attempt *a) {
    if (!leaves_cones(a->start)) {
        return predict_and_correct(a);
    }
    if (a->start == UK_START_BOLD) {
        return predict_boldly(a);
    }
    return a->start == UK_START_STEADY ? follow_steadily(a) : follow_warily(a);
}

static bool holds_well_enough(const uk_problem *problem, const uk_constraint *c) {
    const double value = c->value[0] + c->compliance * c->point.impulse[0];
    if (c->is_bilateral) {
        return fabs(value) <= problem->acceptable;
    }
    return c->first_row > 0 ||
           value >= -(c->is_strict ? problem->acceptable : problem->throng_overlap);
}

/* Redundant contacts can trade impulses for hundreds of iterations, to settle the last micrometres
 * a second. So what a throng may keep doubles with each iteration past the hard ones. */
static bool will_do_for_throng(const attempt *a) {
    const uk_problem *problem = a->problem;
    const double residual = a->solver->residual;
    const int doublings = a->solver->iterations - HARD_ITERATIONS;
    bool will_do = doublings > 0 && a->method != UK_CONES_CONVEX && uk_problem_is_throng(problem) &&
                   ldexp(residual, -doublings) <= problem->acceptable &&
                   residual <= SPIN_PER_SLIP * problem->throng_error &&
                   a->cones_residual <= problem->throng_error;
    for (int i = 0; i < problem->constraint_count && will_do; i++) {
        will_do = holds_well_enough(problem, &problem->constraints[i]);
    }
    return will_do;
}

/* Whether the attempt is over, and if so, how. */
static bool is_over(attempt *a, int iteration, uk_outcome *outcome) {
    const uk_problem *problem = a->problem;
    const double residual = a->solver->residual;
    const bool is_labouring =
        residual > a->previous / 2 || ((a->start == UK_START_STEADY || a->start == UK_START_WARY) &&
                                       iteration >= HARD_ITERATIONS);
    /* Free motion alone keeps its energy well enough to show the difference. And a linear model's
     * error is alike from step to step, so it would add up. */
    const double balance_tolerance =
        problem->constraint_count > 0 && !a->was_extrapolated ? problem->balance_tolerance : 0;
    const bool is_met = a->cones_residual <= problem->tolerance &&
                        residual <= uk_max(problem->tolerance, balance_tolerance);
    a->idle_iterations = residual < 0.8 * a->best ? 0 : a->idle_iterations + 1;
    a->best = a->idle_iterations == 0 ? residual : a->best;
    const bool stalled = !isfinite(residual) || iteration == MANNERS[a->start].most_iterations ||
                         a->idle_iterations >= MANNERS[a->start].patience ||
                         a->short_steps >= MOST_SHORT_STEPS;
    /* Rounding may also halve the residual every other time, until the patience is spent. */
    const bool has_levelled_off =
        residual <= problem->acceptable &&
        (stalled || (is_labouring && (residual > FINE_RESIDUAL || a->was_labouring)));
    const bool converged = !a->solver->cones.is_extrapolated &&
                           ((is_met && iteration > 0) || has_levelled_off || will_do_for_throng(a));
    if (iteration > 0) {
        uk_reuse_note_progress(&a->reuse, problem, a->previous, residual);
    }
    a->previous = residual;
    a->was_labouring = is_labouring;
    a->was_extrapolated = a->solver->cones.is_extrapolated;
    /* Whole steps' impulses mean nothing until they have settled, or stay too high. */
    a->overloads = uk_cones_are_overloaded(&a->solver->cones) ? a->overloads + 1 : 0;
    const bool overloaded =
        a->overloads >= (converged || !leaves_cones(a->start) ? 1 : UNSETTLED_OVERLOADS);
    if (overloaded || converged) {
        *outcome = overloaded ? UK_OVERLOADED : UK_SOLVED;
    }
    return overloaded || converged || stalled;
}

/* The convex problem needs none. */
static double leeway(const attempt *a) {
    if (a->method == UK_CONES_CONVEX) {
        return 0;
    }
    return care(a) * a->solver->residual * MANNERS[a->start].leeway *
               (leaves_cones(a->start) ? 1 : uk_max(0.1, 1 / crowding(a->problem))) +
           MANNERS[a->start].level_leeway * a->speed;
}

static void load_matrix(attempt *a) {
    const uk_problem *problem = a->problem;
    if (problem->differentiate && !uk_reuses_matrix(&a->reuse, problem, a->solver->residual)) {
        problem->differentiate(problem);
        a->reuse.stale = 0;
    }
    const bool goes_by_load = a->method != UK_CONES_CONVEX && uk_problem_is_throng(problem);
    uk_cones_linearize(&a->solver->cones, a->method,
                       (uk_leeway){leeway(a), problem->speed_scale, goes_by_load});
    uk_newton_load(&a->solver->newton, problem, IDLE_SHARE);
}

/* x += alpha step.  Returns the largest change. */
UK_KERNEL static double advance(int size, double alpha, const double *step, double *x) {
    uk_lanes sizes = {0};
    int j = 0;
    for (; j + UK_LANES <= size; j += UK_LANES) {
        const uk_lanes own = {step[j], step[j + 1], step[j + 2], step[j + 3]};
        *(uk_lanes *)(x + j) += alpha * own;
        sizes = uk_lanes_max(sizes, uk_lanes_abs(own));
    }
    double largest = uk_lanes_largest(sizes);
    for (; j < size; j++) {
        x[j] += alpha * step[j];
        largest = uk_max(largest, fabs(step[j]));
    }
    return alpha * largest;
}

static uk_factoring iterate(attempt *a, double *x) {
    uk_solver *solver = a->solver;
    solver->iterations++;
    /* Evaluating moves the taps' slopes, which a sparse solve's impulses must share with its
     * matrix. */
    if ((solver->newton.is_sparse && !solver->cones.is_extrapolated) ||
        !uk_reuses_factors(&a->reuse, a->problem, solver->residual)) {
        load_matrix(a);
    }
    const double alpha = choose_step(a);
    if (a->factoring == UK_FACTORED) {
        a->short_steps = alpha < 0.01 && !leaves_cones(a->start) ? a->short_steps + 1 : 0;
        uk_cones_advance(&solver->cones, alpha);
        uk_reuse_note_step(&a->reuse, advance(a->problem->tree->size, alpha, solver->step, x));
    }
    return a->factoring;
}

/* At the x last evaluated. */
static void measure(attempt *a, double stopping) {
    uk_solver *solver = a->solver;
    move_inside(a, stopping);
    uk_cones_write_impulses(&solver->cones);
    a->cones_residual = uk_cones_residual(&solver->cones, a->method);
    solver->residual = uk_max(a->cones_residual, uk_solver_balance(solver, a->problem));
    a->reuse.unseen = 0;
}

/* The cones bend far more than the rest of the problem. While their error is the larger, a linear
 * model of the rest serves, and this measures that. */
static bool extrapolate(attempt *a) {
    uk_solver *solver = a->solver;
    if (a->reuse.curvature == 0 || a->problem->constraint_count == 0) {
        return false;
    }
    move_inside(a, MANNERS[a->start].stopping);
    a->cones_residual = uk_cones_residual(&solver->cones, a->method);
    if (!(a->cones_residual > uk_max(a->problem->tolerance, uk_reuse_model_error(&a->reuse)))) {
        return false;
    }
    memset(solver->imbalance, 0, (size_t)a->problem->tree->size * sizeof(double));
    solver->residual = IMBALANCE_PER_ERROR * a->cones_residual;
    return true;
}

static uk_outcome run(attempt *a, double *x) {
    measure(a, 0);
    uk_outcome outcome = UK_STALLED;
    for (int iteration = 0; !is_over(a, iteration, &outcome); iteration++) {
        const uk_factoring factoring = iterate(a, x);
        if (factoring != UK_FACTORED) {
            return factoring == UK_FACTOR_SINGULAR ? UK_STALLED : UK_OUT_OF_MEMORY;
        }
        if (uk_should_stop(a->solver->stop)) {
            return UK_INTERRUPTED;
        }
        if (extrapolate(a)) {
            continue;
        }
        if (!a->problem->evaluate(a->problem, x)) {
            return UK_OUT_OF_BOUNDS;
        }
        uk_cones_read_values(&a->solver->cones);
        measure(a, MANNERS[a->start].stopping);
    }
    return outcome;
}

uk_outcome uk_interior_point(uk_solver *solver, const uk_problem *problem, uk_cone_method method,
                             uk_start start, double *x) {
    attempt a = {solver,
                 problem,
                 method,
                 start,
                 .is_hasty = start == UK_START_BOLD && !has_flush_contacts(problem),
                 .previous = INFINITY,
                 .best = INFINITY,
                 .reuse = uk_reuse_begin(start == UK_START_BOLD ? problem->curvature : 0)};
    if (uk_should_stop(solver->stop)) {
        return UK_INTERRUPTED;
    }
    if (!problem->evaluate(problem, x)) {
        return UK_OUT_OF_BOUNDS;
    }
    if (!begin(&a)) {
        return UK_OUT_OF_MEMORY;
    }
    const uk_outcome outcome = run(&a, x);
    uk_cones_write_points(&solver->cones);
    return outcome;
}

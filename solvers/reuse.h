/* When an iteration may go on with what earlier ones worked out. Each rule keeps the error that
 * this makes below the one that the iteration leaves anyway. */
#ifndef UK_SOLVERS_REUSE_H
#define UK_SOLVERS_REUSE_H

#include "solvers/problem.h"

typedef struct uk_reuse {
    double curvature;   /* The problem's, or 0 to reuse nothing. */
    double unseen;      /* The longest step of x since the problem was evaluated. */
    double stale;       /* The sum of the steps since it was differentiated. */
    double contraction; /* What a step on the last factors would leave of the residual. */
} uk_reuse;

static inline uk_reuse uk_reuse_begin(double curvature) {
    return (uk_reuse){.curvature = curvature, .stale = INFINITY, .contraction = INFINITY};
}

static inline void uk_reuse_note_step(uk_reuse *reuse, double size) {
    reuse->unseen = uk_max(reuse->unseen, size);
    reuse->stale += size;
}

/* The last step took the residual from `before` to `after`. A cone's stiffness follows its impulse,
 * so it is out of date too if that step was long, however well it did. */
static inline void uk_reuse_note_progress(uk_reuse *reuse, const uk_problem *problem, double before,
                                          double after) {
    const double cones = problem->constraint_count > 0 ? 0.01 * before / problem->speed_scale : 0;
    reuse->contraction = uk_max(after / before, cones);
}

/* The error of a linear model of the problem, with a margin. */
static inline double uk_reuse_model_error(const uk_reuse *reuse) {
    return 3 * reuse->curvature * reuse->unseen * reuse->unseen;
}

static inline bool uk_reuses_factors(const uk_reuse *reuse, const uk_problem *problem,
                                     double residual) {
    return reuse->curvature > 0 && reuse->contraction < 0.3 &&
           reuse->contraction * residual < uk_max(problem->tolerance, uk_reuse_model_error(reuse));
}

static inline bool uk_reuses_matrix(const uk_reuse *reuse, const uk_problem *problem,
                                    double residual) {
    return reuse->curvature > 0 &&
           (reuse->unseen > 0 || reuse->curvature * reuse->stale * residual < problem->tolerance);
}

#endif

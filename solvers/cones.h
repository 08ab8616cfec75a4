/* What the interior-point method does to each constraint's cones. See problem.h for the symbols.
 *
 * A `level`, in (m/s)^2, picks a point of the central path: each product exceeds its kappa by the
 * level times the cone's mass. Every function acts on all of a problem's constraints. */
#ifndef UK_SOLVERS_CONES_H
#define UK_SOLVERS_CONES_H

#include "solvers/problem.h"

typedef enum uk_cone_method {
    UK_CONES_JORDAN,        /* Newton's method on beta o eta itself: exact, and quick to finish. */
    UK_CONES_NESTEROV_TODD, /* Scaled: steadier far from the central path. */
    UK_CONES_CONVEX /* Scaled, with s = value_0 + shift - mu speed, which makes it symmetric. */
} uk_cone_method;

/* Corrects a warm start's impulses for what the `imbalance` would do if each coordinate moved on
 * its own. That foretells most of the limits that are met or left. It is rougher at the end of a
 * limb, so contacts get only a share of it. `x` and `twists` are scratch. */
void uk_cones_foresee(const uk_problem *problem, const double *imbalance, double contact_share,
                      double *x, uk_vec6 *twists);

/* Moves onto the central path, keeping each impulse / mass - value. Friction whose slip has turned
 * round is taken to stick, or whole steps would throw it to and fro; but only if the slip is under
 * `stopping` times what its bound can stop. */
void uk_cones_start(const uk_problem *problem, double level, double stopping);

/* The largest error in the constraints' own equations, as a velocity. */
double uk_cones_residual(const uk_problem *problem, uk_cone_method method);
/* The mean level, a fraction `alpha` along the step. */
double uk_cones_level(const uk_problem *problem, double alpha);

/* Fills each `newton`, less its offset. A constraint may give way by `leeway`, a velocity, under
 * the largest impulse. That keeps redundant constraints from trading huge impulses. */
void uk_cones_linearize(const uk_problem *problem, uk_cone_method method, double leeway);
/* Fills the offsets that aim at `level`, with `correction` times the second-order term of the
 * present step. */
void uk_cones_aim(const uk_problem *problem, uk_cone_method method, double level,
                  double correction);
/* Given value_step and step.impulse, completes each step. */
void uk_cones_complete_step(const uk_problem *problem, uk_cone_method method);
/* The fraction of the step that reaches a cone's boundary, or 2 if that is more. */
double uk_cones_reach(const uk_problem *problem);
/* Whether that is at least `alpha`, which is quicker to tell. */
bool uk_cones_hold(const uk_problem *problem, double alpha);
void uk_cones_advance(const uk_problem *problem, double alpha);

/* d(impulse) at fixed values and gamma, per unit of friction_kappa and of beta_0. The constraint
 * must be linearised by UK_CONES_JORDAN. */
void uk_cone_sensitivities(const uk_constraint *constraint, double per_friction_kappa[3],
                           double per_bound[3]);

#endif

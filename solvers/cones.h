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

/* A copy of the constraints' cones, laid out for vector instructions. It starts out zeroed. */
typedef struct uk_cones {
    struct uk_cone_group *groups;
    int count; /* Of groups. */
    int capacity;
    /* Whether the values are those that the last step foretold. Then the equations' only imbalance
     * is what the impulses have been moved by since, and the offsets carry that. */
    bool is_extrapolated;
} uk_cones;

/* This and uk_cones_open are false when memory runs out. */
bool uk_cones_reserve(uk_cones *cones, int constraint_count);
void uk_cones_free(uk_cones *cones);

/* Copies the constraints in, which must then stay where they are. */
bool uk_cones_open(uk_cones *cones, const uk_problem *problem);
void uk_cones_read_values(uk_cones *cones);
void uk_cones_write_impulses(const uk_cones *cones);
void uk_cones_write_points(const uk_cones *cones);

/* Corrects a warm start's impulses for what the `imbalance` would do if each coordinate moved on
 * its own. That foretells most of the limits that are met or left. It is rougher at the end of a
 * limb, so contacts get only a share of it. `x` and `twists` are scratch. */
void uk_cones_foresee(const uk_problem *problem, const double *imbalance, double contact_share,
                      double *x, uk_vec6 *twists);

/* Moves onto the central path, keeping each impulse / mass - value. Friction whose slip has turned
 * round is taken to stick, or whole steps would throw it to and fro; but only if the slip is under
 * `stopping` times what its bound can stop. */
void uk_cones_start(const uk_cones *cones, double level, double stopping);

/* The largest error in the constraints' own equations, as a velocity. */
double uk_cones_residual(const uk_cones *cones, uk_cone_method method);
/* Whether some gamma is above its impulse_limit. */
bool uk_cones_are_overloaded(const uk_cones *cones);
/* The mean level, a fraction `alpha` along the step. */
double uk_cones_level(const uk_cones *cones, double alpha);

/* How far constraints give way in the Newton matrix, which keeps redundant ones from trading huge
 * impulses. */
typedef struct uk_leeway {
    double speed;      /* m/s, under the largest impulse, */
    double least_load; /* or under this many m/s times the mass, if that is more. */
    /* Lightly loaded ones give twice as much, and those that bear most far less. Else a load takes
     * tens of iterations to shift, while the light contacts are thrown about. */
    bool goes_by_load;
} uk_leeway;

/* Fills each constraint's stiffness. */
void uk_cones_linearize(const uk_cones *cones, uk_cone_method method, uk_leeway leeway);
/* Fills the offsets that aim at `level`, with `correction` times the second-order term of the
 * present step. */
void uk_cones_aim(const uk_cones *cones, uk_cone_method method, double level, double correction);
/* Given each constraint's value_step and impulse_step, completes the step. */
void uk_cones_complete_step(const uk_cones *cones, uk_cone_method method);
/* The fraction of the step that reaches a cone's boundary, or 2 if that is more. */
double uk_cones_reach(const uk_cones *cones);
/* Whether that is at least `alpha`, which is quicker to tell. */
bool uk_cones_hold(const uk_cones *cones, double alpha);
/* Moves the points, and extrapolates the values. */
void uk_cones_advance(uk_cones *cones, double alpha);

/* d(impulse) at fixed values: gamma's per unit of kappa, and at fixed gamma, the others'. */
typedef struct uk_cone_slopes {
    double per_kappa;
    double per_friction_kappa[3];
    double per_bound[3];
} uk_cone_slopes;

/* The cones must be linearised by UK_CONES_JORDAN. */
uk_cone_slopes uk_cones_slopes(const uk_cones *cones, int constraint);

#endif

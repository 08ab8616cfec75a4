/* The linear-quadratic model about a trajectory, and the Riccati pass that minimises it.
 *
 * With F = [A B], a defect d, and the cost to go dx'V dx/2 + v'dx at the next knot:
 *   Q = hessian + F'V F,   q = gradient + F'(v + V d),   du = feedforward + gains dx */
#ifndef UK_SOLVERS_ILQR_RICCATI_H
#define UK_SOLVERS_ILQR_RICCATI_H

#include "solvers/ilqr/box_qp.h"
#include "solvers/ilqr/doubling.h"
#include "solvers/ilqr/problem.h"

/* One control at one knot: what a pass allows it and adds to its model, and what it then does. */
typedef struct uk_ctrl_change {
    double lower, upper; /* Of its feedforward. */
    double hessian, gradient;
    double predicted; /* With feedback, over the whole step. */
} uk_ctrl_change;

typedef struct uk_riccati {
    uk_ctrl_change *changes; /* steps x nu */
    double *jacobians;       /* steps x ndx x nz */
    double *gradients;       /* (steps + 1) x nz */
    double *hessians;        /* (steps + 1) x nz x nz */
    double *feedforward;     /* steps x nu */
    double *gains;           /* steps x nu x ndx; zero for a control on its limit. */
    /* The model's change over a step of length t is t slope + t^2 curvature / 2. */
    double slope, curvature;

    uk_box_qp qp;
    double *value_hessian, *value_gradient, *q_hessian, *q_gradient, *product, *z, *next;
    uk_doubling doubling;
    double *value_before; /* From which it leaps. */
} uk_riccati;

void uk_riccati_layout(uk_riccati *riccati, const uk_control_problem *problem, uk_layout *layout);

/* `damping` weighs the squared change of the trajectory, as in Levenberg's method. False if some
 * knot's model has no minimum in its controls. */
bool uk_riccati_pass(uk_riccati *riccati, const uk_control_problem *problem,
                     const double *defects /* steps x ndx */, double damping);

/* Repeats the first knot, with no limits, until its gains settle. False if they do not. */
bool uk_riccati_settle(uk_riccati *riccati, const uk_control_problem *problem);

/* log of the spectral radius of A + B gains, at the first knot. */
double uk_riccati_growth(uk_riccati *riccati, const uk_control_problem *problem);

#endif

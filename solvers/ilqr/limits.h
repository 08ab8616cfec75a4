/* The Riccati pass under the controls' limits.
 *
 * A box QP at each knot bounds the feedforward, but feedback can still drive a control through its
 * limit. The forward pass would clamp it, and then need not descend at any length. When that is
 * predicted, a primal-dual interior-point method finds the limits that bind over the whole horizon,
 * and a last pass holds the controls on them. */
#ifndef UK_SOLVERS_ILQR_LIMITS_H
#define UK_SOLVERS_ILQR_LIMITS_H

#include "solvers/ilqr/trajectory.h"

/* One side of one control at one knot: slack = room - sign * change. */
typedef struct uk_ctrl_limit {
    double room; /* Infinite where there is no limit. */
    double slack, force;
    double first_slack;
} uk_ctrl_limit;

/* `limits` is scratch, two for each control of each step. False as uk_riccati_pass. */
bool uk_limited_pass(uk_riccati *riccati, uk_ctrl_limit *limits, const uk_control_problem *problem,
                     const uk_trajectory *path, double damping);

#endif

/* Puts cones on the central path. */
#include "solvers/cone_groups.h"

UK_KERNEL void uk_cones_foresee(const uk_problem *problem, const double *imbalance,
                                double contact_share, double *x, uk_vec6 *twists) {
    bool has_twists = false;
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        const int own = c->coordinate;
        if (own >= 0 && !c->is_bilateral) {
            c->point.impulse[c->first_row] -= c->mass * c->coordinate_right * imbalance[own] /
                                              uk_max(c->mass, problem->matrix.diagonal[own]);
        }
        if (contact_share == 0 || !uk_constraint_is_on_nodes(c) ||
            !uk_constraint_is_unilateral(c)) {
            continue;
        }
        if (!has_twists) {
            for (int j = 0; j < problem->tree->size; j++) {
                x[j] = imbalance[j] * problem->mobilities[j];
            }
            uk_tree_spread(problem->tree, problem->matrix.left, x, twists);
            has_twists = true;
        }
        for (int side = c->nodes[0] < 0; side < 2; side++) {
            const uk_pairs twist = uk_pairs_load(&twists[c->nodes[side]]);
            for (int row = 0; row < c->end_row; row++) {
                c->point.impulse[row] -=
                    contact_share * c->mass *
                    uk_pairs_weigh(0, 1, uk_pairs_load(&c->left[side][row]), twist)[0];
            }
        }
    }
}

static void start_normal(uk_cone_group *g, double level) {
    const uk_lanes product = g->kappa * g->mobility + level;
    const uk_lanes gamma = g->point.impulse[0];
    const uk_lanes excess = gamma * g->mobility - uk_normal_value(g);
    const uk_lanes larger =
        (uk_lanes_abs(excess) + uk_lanes_sqrt(excess * excess + 4 * product)) / 2;
    const uk_lanes smaller = product / larger;
    const uk_lane_mask presses = g->is_unilateral & (excess > 0);
    const uk_lanes others = uk_lanes_choose(g->is_unilateral, g->mass * smaller, gamma);
    g->point.impulse[0] = uk_lanes_choose(presses, g->mass * larger, others);
    g->point.slack[0] = uk_lanes_choose(presses, smaller,
                                        uk_lanes_choose(g->is_unilateral, larger, uk_lanes_all(1)));
}

/* A follower takes the row of the constraint before it, which may be the last of another group. */
static void follow(uk_cone_group *g) {
    for (int lane = 0; lane < UK_LANES; lane++) {
        if (g->members.at[lane]->is_follower && g->is_unilateral[lane]) {
            const uk_cone_points *before = lane > 0 ? &g->point : &g[-1].point;
            const int at = (lane + UK_LANES - 1) % UK_LANES;
            g->point.impulse[0][lane] = before->impulse[0][at];
            g->point.slack[0][lane] = before->slack[0][at];
        }
    }
}

/* On the path, t = |beta_t| / beta_0 = |eta_t| / eta_0 and eta_0 (1 - t^2) = give. This finds the
 * slip |eta_t| = give t / (1 - t^2) at which  grip t + slip = size:  first from the quadratic that
 * a guess of 1 + t leaves, then by a step of Newton's method, if a lane that `counts` is near
 * the verge of sliding. */
static uk_lanes path_slip(uk_lane_mask counts, uk_lanes grip, uk_lanes give, uk_lanes size) {
    const uk_lanes larger = uk_lanes_max(size, grip);
    const uk_lanes whole = (size + give) * larger;
    const uk_lanes share = give * whole / (whole + size * size);
    const uk_lanes lead = size - grip - share;
    const uk_lanes root = uk_lanes_sqrt(lead * lead + 4 * share * size);
    const uk_lanes slip =
        uk_lanes_choose(lead > 0, (lead + root) / 2, 2 * share * size / (root - lead));
    if (!uk_lanes_any(counts & (give > 1e-3 * uk_lanes_abs(lead)))) {
        return slip;
    }
    const uk_lanes spread = uk_lanes_sqrt(give * give + 4 * slip * slip);
    const uk_lanes speed = (give + spread) / 2;
    return slip - (grip * slip + (slip - size) * speed) * spread / (grip * give + speed * spread);
}

static void start_friction(uk_cone_group *g, double level, double stopping) {
    uk_cone_points *point = &g->point;
    const uk_lanes beta0 = uk_beta_of(g).axial;
    const uk_lanes grip = beta0 * g->mobility;
    const uk_lanes excess[2] = {point->impulse[1] * g->mobility - g->value[1],
                                point->impulse[2] * g->mobility - g->value[2]};
    const uk_lanes squared = uk_dot2(excess, excess);
    const uk_lane_mask sticks = (squared < stopping * grip * stopping * grip) &
                                (uk_dot2(excess, point->impulse + 1) < 0) &
                                (grip > uk_lanes_keep(g->is_unilateral, point->slack[0]));
    const uk_lanes size = uk_lanes_keep(~sticks, uk_lanes_sqrt(squared));
    const uk_lanes give = (g->friction_kappa + level * g->friction_mass) / beta0 +
                          UK_BOUNDARY_CLEARANCE * (size + grip);
    const uk_lanes slip = path_slip(g->has_friction, grip, give, size);
    const uk_lanes speed = (give + uk_lanes_sqrt(give * give + 4 * slip * slip)) / 2;
    const uk_lanes slip_per_excess = uk_lanes_keep(size > 0, slip / size);
    const uk_lanes impulse_per_excess = beta0 / speed * slip_per_excess;
    point->speed = uk_lanes_choose(g->has_friction, speed, uk_lanes_all(1));
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        point->slack[1 + i] = -slip_per_excess * excess[i];
        point->impulse[1 + i] = impulse_per_excess * excess[i];
    }
}

UK_KERNEL void uk_cones_start(const uk_cones *cones, double level, double stopping) {
    UK_EACH_GROUP (g, cones) {
        start_normal(g, level);
        if (g->any_follower) {
            follow(g);
        }
    }
    UK_EACH_GROUP (g, cones) {
        if (g->any_friction) {
            start_friction(g, level, stopping);
        }
    }
}

/* Copies cones in and out, measures them, and moves them along a step. */
#include <stdlib.h>

#include "solvers/cone_groups.h"

static int groups_for(int constraint_count) {
    return (constraint_count + UK_LANES - 1) / UK_LANES;
}

bool uk_cones_reserve(uk_cones *cones, int constraint_count) {
    const int wanted = groups_for(constraint_count);
    if (wanted <= cones->capacity) {
        return true;
    }
    const int capacity = wanted + wanted / 2;
    uk_cone_group *groups =
        aligned_alloc(_Alignof(uk_cone_group), (size_t)capacity * sizeof *groups);
    if (groups) {
        free(cones->groups);
        *cones = (uk_cones){.groups = groups, .capacity = capacity};
    }
    return groups != NULL;
}

void uk_cones_free(uk_cones *cones) {
    free(cones->groups);
}

static void read_values(uk_cone_group *g, uk_cone_members m) {
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++) {
        g->value[row] = UK_GATHER(m, value[row]);
    }
}

static void read_kinds(uk_cone_group *g, uk_cone_members m) {
    g->any_follower = false;
#pragma GCC unroll 4
    for (int lane = 0; lane < UK_LANES; lane++) {
        uk_constraint *c = m.at[lane];
        g->any_follower |= c->is_follower;
        c->newton.impulse_step[0] = c->newton.impulse_step[1] = c->newton.impulse_step[2] = 0;
    }
    g->is_bilateral = UK_GATHER(m, is_bilateral) > 0;
    g->is_unilateral = (UK_GATHER(m, first_row) == 0) & ~g->is_bilateral;
    g->has_friction = UK_GATHER(m, end_row) > 1;
    g->any_friction = uk_lanes_any(g->has_friction);
}

static void read_members(uk_cone_group *g, uk_cone_members m) {
    const uk_lanes one = uk_lanes_all(1);
    read_kinds(g, m);
    read_values(g, m);
    g->members = m;
    g->mass = UK_GATHER(m, mass);
    g->mobility = 1 / g->mass;
    g->kappa = UK_GATHER(m, kappa);
    g->compliance = UK_GATHER(m, compliance);
    g->impulse_limit = UK_GATHER(m, impulse_limit);
    g->shift = UK_GATHER(m, shift);
    g->mu = UK_GATHER(m, mu);
    g->bound = uk_lanes_choose(g->has_friction, UK_GATHER(m, bound), one);
    g->friction_kappa = uk_lanes_choose(g->has_friction, UK_GATHER(m, friction_kappa), one);
    g->friction_mass = g->mass * UK_GATHER(m, friction_share);
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++) {
        g->point.impulse[row] = UK_GATHER(m, point.impulse[row]);
        g->point.slack[row] = UK_GATHER(m, point.slack[row]);
    }
    g->point.slack[0] = uk_lanes_choose(g->is_unilateral, g->point.slack[0], one);
    g->point.speed = uk_lanes_choose(g->has_friction, UK_GATHER(m, point.speed), one);
    g->step = (uk_cone_points){0};
}

UK_KERNEL bool uk_cones_open(uk_cones *cones, const uk_problem *problem) {
    if (!uk_cones_reserve(cones, problem->constraint_count)) {
        return false;
    }
    cones->count = groups_for(problem->constraint_count);
    cones->is_extrapolated = false;
    uk_constraint *c = problem->constraints;
    int left = problem->constraint_count;
    UK_EACH_GROUP (g, cones) {
        const int count = g->count = left < UK_LANES ? left : UK_LANES;
        read_members(g, (uk_cone_members){
                            {c, c + (count > 1), c + (count > 1) + (count > 2), c + count - 1}});
        c += count;
        left -= count;
    }
    return true;
}

UK_KERNEL void uk_cones_read_values(uk_cones *cones) {
    cones->is_extrapolated = false;
    UK_EACH_GROUP (g, cones) {
        read_values(g, g->members);
    }
}

UK_KERNEL void uk_cones_write_impulses(const uk_cones *cones) {
    UK_EACH_GROUP (g, cones) {
        uk_members_scatter(g->members, offsetof(uk_constraint, point), 3, g->point.impulse);
    }
}

UK_KERNEL void uk_cones_write_points(const uk_cones *cones) {
    UK_EACH_GROUP (g, cones) {
        const uk_cone_points *p = &g->point;
        const uk_lanes slack = uk_lanes_keep(g->is_unilateral, p->slack[0]);
        const uk_lanes speed = uk_lanes_keep(g->has_friction, p->speed);
        const uk_lanes numbers[] = {p->impulse[0], p->impulse[1], p->impulse[2], slack,
                                    p->slack[1],   p->slack[2],   speed};
        uk_members_scatter(g->members, offsetof(uk_constraint, point), 7, numbers);
    }
}

static uk_lanes larger_size(uk_lanes a, uk_lanes b) {
    return uk_lanes_max(uk_lanes_abs(a), uk_lanes_abs(b));
}

static uk_lanes friction_residual(const uk_cone_group *g) {
    const uk_cone_points *point = &g->point;
    const uk_lorentz beta = uk_beta_of(g);
    const uk_lorentz product = uk_lorentz_product(beta, uk_eta_of(point));
    const uk_lanes error = larger_size(product.axial - uk_friction_target(g, beta.axial, 0),
                                       larger_size(product.t[0], product.t[1]));
    return uk_lanes_max(larger_size(g->value[1] - point->slack[1], g->value[2] - point->slack[2]),
                        error / (beta.axial + g->mass * point->speed));
}

/* An error in a product moves whichever factor is smaller, by the error over the larger. */
UK_KERNEL double uk_cones_residual(const uk_cones *cones, uk_cone_method method) {
    uk_lanes worst = {0};
    UK_EACH_GROUP (g, cones) {
        const uk_lanes gamma = g->point.impulse[0];
        const uk_lanes slack = g->point.slack[0];
        const uk_lanes unilateral = larger_size(
            uk_normal_mismatch(g, method), (gamma * slack - g->kappa) / (gamma + g->mass * slack));
        const uk_lanes bilateral = uk_lanes_keep(g->is_bilateral, uk_lanes_abs(uk_normal_value(g)));
        worst = uk_lanes_max(worst, uk_lanes_choose(g->is_unilateral, unilateral, bilateral));
        if (g->any_friction) {
            worst = uk_lanes_max(worst, uk_lanes_keep(g->has_friction, friction_residual(g)));
        }
    }
    return uk_lanes_largest(worst);
}

UK_KERNEL bool uk_cones_are_overloaded(const uk_cones *cones) {
    uk_lane_mask overloaded = {0};
    UK_EACH_GROUP (g, cones) {
        overloaded |= g->point.impulse[0] > g->impulse_limit;
    }
    return uk_lanes_any(overloaded);
}

UK_KERNEL double uk_cones_level(const uk_cones *cones, double alpha) {
    const uk_lanes zero = {0};
    uk_lanes sum = zero;
    uk_lanes count = zero;
    UK_EACH_GROUP (g, cones) {
        const uk_lane_mask is_own = (uk_lanes){0, 1, 2, 3} < (double)g->count;
        const uk_lanes normal = (g->point.impulse[0] + alpha * g->step.impulse[0]) *
                                (g->point.slack[0] + alpha * g->step.slack[0]);
        const uk_lanes friction =
            uk_lorentz_dot(uk_lorentz_add_scaled(uk_beta_of(g), alpha, uk_beta_step_of(g)),
                           uk_lorentz_add_scaled(uk_eta_of(&g->point), alpha, uk_eta_of(&g->step)));
        sum += uk_lanes_keep(is_own & g->is_unilateral,
                             uk_lanes_max(zero, normal - g->kappa) * g->mobility);
        sum += uk_lanes_keep(is_own & g->has_friction,
                             uk_lanes_max(zero, friction - g->friction_kappa) / g->friction_mass);
        count += uk_lanes_keep(is_own & g->is_unilateral, uk_lanes_all(1));
        count += uk_lanes_keep(is_own & g->has_friction, uk_lanes_all(1));
    }
    return uk_lanes_sum(sum) / uk_max(1, uk_lanes_sum(count));
}

static uk_lanes reach_of_positive(uk_lane_mask counts, uk_lanes value, uk_lanes step,
                                  uk_lanes limit) {
    return uk_lanes_choose(counts & (value + limit * step < 0), -value / step, limit);
}

UK_KERNEL double uk_cones_reach(const uk_cones *cones) {
    const double limit = 2;
    uk_lanes reach = uk_lanes_all(limit);
    UK_EACH_GROUP (g, cones) {
        if (g->any_friction) {
            reach = uk_lanes_min(uk_lorentz_reach(uk_beta_of(g), uk_beta_step_of(g), limit), reach);
            reach = uk_lanes_min(uk_lorentz_reach(uk_eta_of(&g->point), uk_eta_of(&g->step), limit),
                                 reach);
        }
        reach = reach_of_positive(g->is_unilateral, g->point.impulse[0], g->step.impulse[0], reach);
        reach = reach_of_positive(g->is_unilateral, g->point.slack[0], g->step.slack[0], reach);
    }
    return -uk_lanes_largest(-reach);
}

UK_KERNEL bool uk_cones_hold(const uk_cones *cones, double alpha) {
    uk_lane_mask leaves = {0};
    UK_EACH_GROUP (g, cones) {
        leaves |= g->is_unilateral & ((g->point.impulse[0] + alpha * g->step.impulse[0] < 0) |
                                      (g->point.slack[0] + alpha * g->step.slack[0] < 0));
        leaves |= (uk_lorentz_room(uk_beta_of(g), alpha, uk_beta_step_of(g)) < 0) |
                  (uk_lorentz_room(uk_eta_of(&g->point), alpha, uk_eta_of(&g->step)) < 0);
    }
    return !uk_lanes_any(leaves);
}

UK_KERNEL void uk_cones_advance(uk_cones *cones, double alpha) {
    cones->is_extrapolated = true;
    UK_EACH_GROUP (g, cones) {
#pragma GCC unroll 3
        for (int row = 0; row < 3; row++) {
            g->balanced[row] = g->point.impulse[row] += alpha * g->step.impulse[row];
            g->point.slack[row] += alpha * g->step.slack[row];
            g->value[row] += alpha * g->value_step[row];
        }
        g->point.speed += alpha * g->step.speed;
    }
}

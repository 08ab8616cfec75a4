/* The cones' part in a step of Newton's method. */
#include "solvers/cone_groups.h"

/* The Newton matrix's stiffness is capped at mass / regularisation. Past the least, rounding would
 * swamp the masses. It is a proximal term: the solution does not move. */
static const double LEAST_REGULARISATION = 1e-11;
static const double MOST_REGULARISATION = 0.03;
static const double LIGHT_SHARE = 0.075; /* Of the largest load; see uk_leeway. */

static uk_lanes jordan_pivot(uk_lorentz beta, uk_lorentz eta) {
    return beta.axial * eta.axial - uk_dot2(beta.t, eta.t);
}

/* From  beta o d(eta) + eta o d(beta) = q. */
static void linearize_jordan(uk_lorentz beta, uk_lorentz eta, uk_cone_equations *newton) {
    const uk_lanes inverse_pivot = 1 / jordan_pivot(beta, eta);
    const uk_lanes inverse_speed = 1 / eta.axial;
    newton->w = uk_lorentz_determinant(eta) * inverse_pivot;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        newton->p[i] = (beta.axial * eta.t[i] - eta.axial * beta.t[i]) * inverse_pivot;
        newton->g[i] = (beta.t[i] * newton->w - eta.t[i]) * inverse_speed;
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        newton->F[i][i] = (beta.axial + beta.t[i] * newton->p[i]) * inverse_speed;
        newton->F[i][1 - i] = beta.t[i] * newton->p[1 - i] * inverse_speed;
    }
}

/* From  d(eta) + W^2 d(beta) = xi. The lower block of W^2, theta^2 (I + 2 w_t w_t'), is inverted by
 * Sherman and Morrison's formula: the plain Schur complement cancels when a contact slides. */
static void linearize_scaled(uk_lorentz beta, uk_lorentz eta, uk_cone_equations *newton) {
    const uk_scaling scaling = uk_lorentz_scaling(beta, eta);
    const uk_lorentz w = scaling.w;
    const uk_lanes inverse = 1 / (1 + 2 * uk_dot2(w.t, w.t));
    const uk_lanes scale = inverse / scaling.theta_squared;
    newton->w = scaling.theta_squared * inverse;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        newton->p[i] = 2 * w.axial * w.t[i] * inverse;
        newton->g[i] = -newton->p[i];
        newton->F[i][i] = scale * (1 + 2 * w.t[1 - i] * w.t[1 - i]);
    }
    newton->F[0][1] = newton->F[1][0] = -2 * scale * w.t[0] * w.t[1];
}

/* The convex problem goes without, which keeps its matrix symmetric. */
static uk_lanes friction_regularisation(const uk_cone_group *g, uk_cone_method method) {
    return method == UK_CONES_CONVEX ? (uk_lanes){0} : g->newton.give;
}

static void linearize_friction(uk_cone_group *g, uk_cone_method method) {
    uk_cone_equations *newton = &g->newton;
    if (method == UK_CONES_JORDAN) {
        linearize_jordan(uk_beta_of(g), uk_eta_of(&g->point), newton);
    } else {
        linearize_scaled(uk_beta_of(g), uk_eta_of(&g->point), newton);
    }
    const uk_lanes epsilon = friction_regularisation(g, method);
    const uk_lanes m00 = 1 + epsilon * newton->F[0][0];
    const uk_lanes m11 = 1 + epsilon * newton->F[1][1];
    const uk_lanes m01 = epsilon * newton->F[0][1];
    const uk_lanes m10 = epsilon * newton->F[1][0];
    const uk_lanes inverse = 1 / (m00 * m11 - m01 * m10);
    newton->relief[0][0] = m11 * inverse;
    newton->relief[0][1] = -m01 * inverse;
    newton->relief[1][0] = -m10 * inverse;
    newton->relief[1][1] = m00 * inverse;
}

/* The friction impulse's step, given  f - F z  and the step of beta_0. */
static void friction_step(const uk_cone_equations *newton, uk_lanes first, uk_lanes second,
                          uk_lanes bound_step, uk_lanes *step) {
    const uk_lanes plain[2] = {first + newton->g[0] * bound_step,
                               second + newton->g[1] * bound_step};
    step[0] = uk_dot2(newton->relief[0], plain);
    step[1] = uk_dot2(newton->relief[1], plain);
}

/* Returns the stiffness of row 0. Bilateral rows are independent, and need no more regularisation
 * than the least. */
static uk_lanes linearize_normal(uk_cone_group *g, uk_lanes compliance) {
    const uk_lanes gamma = g->point.impulse[0];
    const uk_lanes bilateral =
        uk_lanes_choose(g->compliance > 0, g->compliance, LEAST_REGULARISATION * g->mobility);
    const uk_lanes inverse = uk_lanes_keep(
        g->is_unilateral | g->is_bilateral,
        1 / uk_lanes_choose(g->is_bilateral, bilateral, g->point.slack[0] + gamma * compliance));
    g->newton.normal_inverse = inverse;
    return uk_lanes_choose(g->is_bilateral, inverse, gamma * inverse);
}

static void linearize(uk_cone_group *g, uk_cone_method method) {
    const size_t offset = offsetof(uk_constraint, newton.stiffness);
    const uk_cone_equations *newton = &g->newton;
    const uk_lanes zero = {0};
    const uk_lanes compliance = g->compliance + newton->give;
    if (!g->any_friction) {
        const uk_lanes normal[3] = {linearize_normal(g, compliance), zero, zero};
        uk_members_scatter(g->members, offset, 3, normal);
        return;
    }
    linearize_friction(g, method);
    uk_lanes normal[3] = {zero, zero, zero};
    if (method == UK_CONES_CONVEX) {
        normal[0] = linearize_normal(g, compliance + g->mu * g->mu * newton->w);
        normal[1] = -normal[0] * g->mu * newton->p[0];
        normal[2] = -normal[0] * g->mu * newton->p[1];
    } else {
        normal[0] = linearize_normal(g, compliance);
    }
    uk_lanes columns[3][2];
    friction_step(newton, zero, zero, g->mu * normal[0], columns[0]);
    friction_step(newton, newton->F[0][0], newton->F[1][0], g->mu * normal[1], columns[1]);
    friction_step(newton, newton->F[0][1], newton->F[1][1], g->mu * normal[2], columns[2]);
    const uk_lanes stiffness[] = {normal[0],     normal[1],     normal[2],
                                  columns[0][0], columns[1][0], columns[2][0],
                                  columns[0][1], columns[1][1], columns[2][1]};
    uk_members_scatter(g->members, offset, 9, stiffness);
}

UK_KERNEL void uk_cones_linearize(const uk_cones *cones, uk_cone_method method, uk_leeway leeway) {
    uk_lanes loads = uk_lanes_all(leeway.least_load);
    UK_EACH_GROUP (g, cones) {
        loads =
            uk_lanes_max(loads, uk_lanes_keep(~g->is_bilateral, g->point.impulse[0] * g->mobility));
    }
    const double largest = uk_lanes_largest(loads);
    const double regularisation =
        uk_clamp(leeway.speed / largest, LEAST_REGULARISATION, MOST_REGULARISATION);
    UK_EACH_GROUP (g, cones) {
        g->newton.give = uk_lanes_keep(g->compliance <= 0, regularisation * g->mobility);
        if (leeway.goes_by_load) {
            const uk_lanes light = uk_lanes_all(LIGHT_SHARE * largest);
            const uk_lanes load = uk_lanes_abs(g->point.impulse[0]) * g->mobility;
            g->newton.give *= uk_lanes_max(2 * light / uk_lanes_max(light, load),
                                           uk_lanes_all(LEAST_REGULARISATION / regularisation));
        }
        linearize(g, method);
    }
}

/* (e, f) for the right side q. */
static uk_lorentz solve_jordan(uk_lorentz beta, uk_lorentz eta, uk_lorentz q) {
    const uk_lanes e = (q.axial * eta.axial - uk_dot2(eta.t, q.t)) / jordan_pivot(beta, eta);
    const uk_lanes inverse_speed = 1 / eta.axial;
    return (uk_lorentz){
        e, {(q.t[0] - beta.t[0] * e) * inverse_speed, (q.t[1] - beta.t[1] * e) * inverse_speed}};
}

/* (e, f) for  xi = target beta^-1 - eta - W (lambda \ (W^-1 d(eta) o W d(beta))),  where
 * lambda = W beta. The factors theta cancel. */
static uk_lorentz aim_scaled(const uk_cone_group *g, uk_lanes target, double correction) {
    const uk_lorentz beta = uk_beta_of(g);
    const uk_lorentz eta = uk_eta_of(&g->point);
    const uk_lanes determinant = uk_lorentz_determinant(beta);
    uk_lorentz xi = uk_lorentz_add_scaled(
        uk_lorentz_scale(target / determinant, uk_lorentz_reflect(beta)), -1, eta);
    if (correction != 0) {
        const uk_lorentz w = uk_lorentz_scaling(beta, eta).w;
        const uk_lorentz second_order =
            uk_lorentz_product(uk_lorentz_boost(uk_lorentz_reflect(w), uk_eta_of(&g->step)),
                               uk_lorentz_boost(w, uk_beta_step_of(g)));
        const uk_lorentz quotient =
            uk_lorentz_divide(second_order, uk_lorentz_boost(w, beta), determinant);
        xi = uk_lorentz_add_scaled(xi, -correction, uk_lorentz_boost(w, quotient));
    }
    const uk_cone_equations *newton = &g->newton;
    return (uk_lorentz){xi.axial + uk_dot2(newton->g, xi.t),
                        {uk_dot2(newton->F[0], xi.t), uk_dot2(newton->F[1], xi.t)}};
}

static uk_lorentz aim_friction(const uk_cone_group *g, uk_cone_method method, double level,
                               double correction) {
    const uk_lorentz beta = uk_beta_of(g);
    const uk_lorentz eta = uk_eta_of(&g->point);
    const uk_lanes target = uk_friction_target(g, beta.axial, level);
    if (method != UK_CONES_JORDAN) {
        return aim_scaled(g, target, correction);
    }
    uk_lorentz q =
        uk_lorentz_add_scaled((uk_lorentz){.axial = target}, -1, uk_lorentz_product(beta, eta));
    if (correction != 0) {
        q = uk_lorentz_add_scaled(q, -correction,
                                  uk_lorentz_product(uk_beta_step_of(g), uk_eta_of(&g->step)));
    }
    return solve_jordan(beta, eta, q);
}

/* The offset of row 0, if the rest of the step leaves its slack at `slack`. */
static uk_lanes aim_normal(const uk_cone_group *g, uk_lanes slack, double level,
                           double correction) {
    const uk_lanes target =
        g->kappa + level * g->mass - correction * g->step.impulse[0] * g->step.slack[0];
    return g->newton.normal_inverse * uk_lanes_choose(g->is_bilateral, -uk_normal_value(g),
                                                      target - g->point.impulse[0] * slack);
}

static void aim(uk_cone_group *g, uk_cone_method method, double level, double correction,
                uk_lanes offset[3]) {
    uk_cone_equations *newton = &g->newton;
    uk_lanes slack = uk_normal_value(g);
    if (!g->any_friction) {
        offset[0] = aim_normal(g, slack, level, correction);
        offset[1] = offset[2] = (uk_lanes){0};
        return;
    }
    const uk_lanes mismatch[2] = {g->value[1] - g->point.slack[1], g->value[2] - g->point.slack[2]};
    const uk_lorentz free = aim_friction(g, method, level, correction);
    newton->e = free.axial;
    if (method == UK_CONES_CONVEX) {
        slack += g->shift - g->mu * (g->point.speed + free.axial + uk_dot2(newton->p, mismatch));
    }
    offset[0] = aim_normal(g, slack, level, correction);
    friction_step(newton, free.t[0] - uk_dot2(newton->F[0], mismatch),
                  free.t[1] - uk_dot2(newton->F[1], mismatch), g->mu * offset[0], offset + 1);
}

/* What the equations have not yet seen of an impulse. */
static uk_lanes unbalanced(const uk_cone_group *g, bool is_extrapolated, int row) {
    if (is_extrapolated) {
        return g->point.impulse[row] - g->balanced[row];
    }
    return (uk_lanes){0};
}

UK_KERNEL void uk_cones_aim(const uk_cones *cones, uk_cone_method method, double level,
                            double correction) {
    const bool is_extrapolated = cones->is_extrapolated;
    UK_EACH_GROUP (g, cones) {
        uk_lanes offset[3];
        aim(g, method, level, correction, offset);
#pragma GCC unroll 3
        for (int row = 0; row < 3; row++) {
            offset[row] += unbalanced(g, is_extrapolated, row);
        }
        uk_members_scatter(g->members, offsetof(uk_constraint, newton.offset), 3, offset);
    }
}

static void read_step(uk_cone_group *g, bool is_extrapolated) {
    const uk_cone_members members = g->members;
    for (int lane = 0; lane < UK_LANES && g->any_follower; lane++) {
        uk_constraint *c = members.at[lane];
        if (c->is_follower && uk_constraint_is_unilateral(c)) { /* Rounding would part the two. */
            c->newton.impulse_step[0] = c[-1].newton.impulse_step[0];
        }
    }
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++) {
        g->value_step[row] = UK_GATHER(members, newton.value_step[row]);
        g->step.impulse[row] =
            UK_GATHER(members, newton.impulse_step[row]) - unbalanced(g, is_extrapolated, row);
    }
}

UK_KERNEL void uk_cones_complete_step(const uk_cones *cones, uk_cone_method method) {
    const bool is_extrapolated = cones->is_extrapolated;
    UK_EACH_GROUP (g, cones) {
        const uk_cone_equations *newton = &g->newton;
        uk_cone_points *step = &g->step;
        read_step(g, is_extrapolated);
        if (g->any_friction) {
#pragma GCC unroll 2
            for (int row = 1; row < 3; row++) {
                step->slack[row] = g->value_step[row] + (g->value[row] - g->point.slack[row]) +
                                   friction_regularisation(g, method) * step->impulse[row];
            }
            step->speed =
                uk_lanes_keep(g->has_friction, newton->e + uk_dot2(newton->p, step->slack + 1) -
                                                   newton->w * g->mu * step->impulse[0]);
        }
        uk_lanes slack = g->value_step[0] + uk_normal_mismatch(g, method) +
                         (g->compliance + newton->give) * step->impulse[0];
        if (method == UK_CONES_CONVEX) {
            slack -= g->mu * step->speed;
        }
        step->slack[0] = uk_lanes_keep(g->is_unilateral, slack);
    }
}

UK_KERNEL uk_cone_slopes uk_cones_slopes(const uk_cones *cones, int constraint) {
    const uk_cone_group *g = &cones->groups[constraint / UK_LANES];
    const int lane = constraint % UK_LANES;
    uk_cone_slopes slopes = {.per_kappa = g->newton.normal_inverse[lane]};
    if (g->has_friction[lane]) {
        const uk_lanes zero = {0};
        const uk_lanes one = uk_lanes_all(1);
        const uk_lorentz free =
            solve_jordan(uk_beta_of(g), uk_eta_of(&g->point), (uk_lorentz){.axial = one});
        uk_lanes per_friction_kappa[2];
        uk_lanes per_bound[2];
        friction_step(&g->newton, free.t[0], free.t[1], zero, per_friction_kappa);
        friction_step(&g->newton, zero, zero, one, per_bound);
        for (int i = 0; i < 2; i++) {
            slopes.per_friction_kappa[1 + i] = per_friction_kappa[i][lane];
            slopes.per_bound[1 + i] = per_bound[i][lane];
        }
    }
    return slopes;
}

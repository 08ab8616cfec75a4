#include "solvers/cones.h"

#include "solvers/lorentz.h"

/* The Newton matrix's stiffness is capped at mass / regularisation. Past the least, rounding would
 * swamp the masses. It is a proximal term: the solution does not move. */
static const double LEAST_REGULARISATION = 1e-11;
static const double MOST_REGULARISATION = 0.03;
/* Keeps a sliding contact this far, relatively, from the cone's boundary, so that the distance
 * can still be represented. */
static const double BOUNDARY_CLEARANCE = 1e-12;

static uk_lorentz beta_of(const uk_constraint *c, const uk_cone_point *point, double bound) {
    return (uk_lorentz){c->mu * point->impulse[0] + bound, {point->impulse[1], point->impulse[2]}};
}

static uk_lorentz eta_of(const uk_cone_point *point) {
    return (uk_lorentz){point->speed, {point->slack[1], point->slack[2]}};
}

static double friction_target(const uk_constraint *c, double beta0, double speed, double level) {
    return c->friction_kappa + level * c->mass * c->friction_share +
           BOUNDARY_CLEARANCE * beta0 * speed;
}

static double normal_mismatch(const uk_constraint *c, uk_cone_method method) {
    const double relaxed = method == UK_CONES_CONVEX ? c->shift - c->mu * c->point.speed : 0;
    return c->value[0] + c->compliance * c->point.impulse[0] + relaxed - c->point.slack[0];
}

static double bilateral_error(const uk_constraint *c) {
    return c->value[0] + c->compliance * c->point.impulse[0];
}

static void start_normal(uk_constraint *c, double level) {
    const double product = c->kappa / c->mass + level;
    const double gamma = c->point.impulse[0];
    const double excess = gamma / c->mass - (c->value[0] + c->compliance * gamma);
    const double larger = (fabs(excess) + sqrt(excess * excess + 4 * product)) / 2;
    const double smaller = product / larger;
    c->point.impulse[0] = c->mass * (excess > 0 ? larger : smaller);
    c->point.slack[0] = excess > 0 ? smaller : larger;
}

/* Cones of friction that are moved onto the path side by side, since each is one long chain of
 * roots and quotients. */
typedef struct friction_batch {
    int count;
    uk_constraint *constraints[UK_LANES];
    uk_lanes excess[2]; /* impulse / mass - value */
    uk_lanes beta0;
    uk_lanes mass;
    uk_lanes target; /* Without the clearance. */
} friction_batch;

/* On the path, t = |beta_t| / beta_0 = |eta_t| / eta_0 and eta_0 (1 - t^2) = give. This finds the
 * slip |eta_t| = give t / (1 - t^2) at which  grip t + slip = size:  first from the quadratic that
 * a guess of 1 + t leaves, then by a step of Newton's method. */
static uk_lanes path_slip(uk_lanes grip, uk_lanes give, uk_lanes size) {
    const uk_lanes larger = uk_lanes_max(size, grip);
    const uk_lanes whole = (size + give) * larger;
    const uk_lanes share = give * whole / (whole + size * size);
    const uk_lanes lead = size - grip - share;
    const uk_lanes root = uk_lanes_sqrt(lead * lead + 4 * share * size);
    const uk_lanes slip =
        uk_lanes_choose(lead > 0, (lead + root) / 2, 2 * share * size / (root - lead));
    const uk_lanes spread = uk_lanes_sqrt(give * give + 4 * slip * slip);
    const uk_lanes speed = (give + spread) / 2;
    return slip - (grip * slip + (slip - size) * speed) * spread / (grip * give + speed * spread);
}

static void start_batch(friction_batch *batch) {
    const uk_lanes *excess = batch->excess;
    const uk_lanes grip = batch->beta0 / batch->mass;
    const uk_lanes size = uk_lanes_sqrt(excess[0] * excess[0] + excess[1] * excess[1]);
    const uk_lanes give = batch->target / batch->beta0 + BOUNDARY_CLEARANCE * (size + grip);
    const uk_lanes slip = path_slip(grip, give, size);
    const uk_lanes speed = (give + uk_lanes_sqrt(give * give + 4 * slip * slip)) / 2;
    const uk_lanes slip_per_excess = uk_lanes_choose(size > 0, slip / size, (uk_lanes){0});
    const uk_lanes impulse_per_excess = batch->beta0 / speed * slip_per_excess;
    for (int lane = 0; lane < batch->count; lane++) {
        uk_cone_point *point = &batch->constraints[lane]->point;
        point->speed = speed[lane];
        for (int i = 0; i < 2; i++) {
            point->slack[1 + i] = -slip_per_excess[lane] * excess[i][lane];
            point->impulse[1 + i] = impulse_per_excess[lane] * excess[i][lane];
        }
    }
    batch->count = 0;
}

static void add_to_batch(uk_constraint *c, double level, double stopping, friction_batch *batch) {
    const uk_cone_point *point = &c->point;
    const double beta0 = beta_of(c, point, c->bound).axial;
    const double mobility = 1 / c->mass;
    const double excess[2] = {point->impulse[1] * mobility - c->value[1],
                              point->impulse[2] * mobility - c->value[2]};
    const double grip = beta0 * mobility;
    const bool sticks = uk_dot2(excess, excess) < stopping * grip * stopping * grip &&
                        uk_dot2(excess, point->impulse + 1) < 0 && grip > point->slack[0];
    const int lane = batch->count++;
    batch->constraints[lane] = c;
    batch->excess[0][lane] = sticks ? 0 : excess[0];
    batch->excess[1][lane] = sticks ? 0 : excess[1];
    batch->beta0[lane] = beta0;
    batch->mass[lane] = c->mass;
    batch->target[lane] = friction_target(c, beta0, 0, level);
}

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
            c->point.impulse[0] -=
                contact_share * c->mass * uk_vec6_dot(&c->left[side][0], &twists[c->nodes[side]]);
        }
    }
}

UK_KERNEL void uk_cones_start(const uk_problem *problem, double level, double stopping) {
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        c->step = (uk_cone_point){0};
        c->point.speed = 0;
        if (uk_constraint_is_unilateral(c) && c->is_follower) {
            c->point.impulse[0] = c[-1].point.impulse[0];
            c->point.slack[0] = c[-1].point.slack[0];
        } else if (uk_constraint_is_unilateral(c)) {
            start_normal(c, level);
        }
    }
    friction_batch batch = {.beta0 = {1, 1, 1, 1}, .mass = {1, 1, 1, 1}, .target = {1, 1, 1, 1}};
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_has_friction(c)) {
            add_to_batch(c, level, stopping, &batch);
        }
        if (batch.count == UK_LANES || (batch.count > 0 && i + 1 == problem->constraint_count)) {
            start_batch(&batch);
        }
    }
}

/* An error in a product moves whichever factor is smaller, by the error over the larger. */
UK_KERNEL double uk_cones_residual(const uk_problem *problem, uk_cone_method method) {
    double worst = 0;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        const uk_cone_point *point = &c->point;
        if (uk_constraint_is_unilateral(c)) {
            const double error = point->impulse[0] * point->slack[0] - c->kappa;
            worst = uk_max(worst, fabs(error) / (point->impulse[0] + c->mass * point->slack[0]));
            worst = uk_max(worst, fabs(normal_mismatch(c, method)));
        } else if (c->is_bilateral) {
            worst = uk_max(worst, fabs(bilateral_error(c)));
        }
        if (uk_constraint_has_friction(c)) {
            const uk_lorentz beta = beta_of(c, point, c->bound);
            const uk_lorentz product = uk_lorentz_product(beta, eta_of(point));
            const double target = friction_target(c, beta.axial, point->speed, 0);
            const double error = uk_max(fabs(product.axial - target),
                                        uk_max(fabs(product.t[0]), fabs(product.t[1])));
            worst = uk_max(worst, error / (beta.axial + c->mass * point->speed));
            worst = uk_max(worst, fabs(c->value[1] - point->slack[1]));
            worst = uk_max(worst, fabs(c->value[2] - point->slack[2]));
        }
    }
    return worst;
}

UK_KERNEL double uk_cones_level(const uk_problem *problem, double alpha) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_is_unilateral(c)) {
            const double product = (c->point.impulse[0] + alpha * c->step.impulse[0]) *
                                   (c->point.slack[0] + alpha * c->step.slack[0]);
            sum += uk_max(0, product - c->kappa) / c->mass;
            count++;
        }
        if (uk_constraint_has_friction(c)) {
            const double product =
                uk_lorentz_dot(uk_lorentz_add_scaled(beta_of(c, &c->point, c->bound), alpha,
                                                     beta_of(c, &c->step, 0)),
                               uk_lorentz_add_scaled(eta_of(&c->point), alpha, eta_of(&c->step)));
            sum += uk_max(0, product - c->friction_kappa) / (c->mass * c->friction_share);
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

static double jordan_pivot(uk_lorentz beta, uk_lorentz eta) {
    return beta.axial * eta.axial - uk_dot2(beta.t, eta.t);
}

/* From  beta o d(eta) + eta o d(beta) = q. */
static void linearize_jordan(uk_lorentz beta, uk_lorentz eta, uk_cone_newton *newton) {
    const double inverse_pivot = 1 / jordan_pivot(beta, eta);
    const double inverse_speed = 1 / eta.axial;
    newton->w = uk_lorentz_determinant(eta) * inverse_pivot;
    for (int i = 0; i < 2; i++) {
        newton->p[i] = (beta.axial * eta.t[i] - eta.axial * beta.t[i]) * inverse_pivot;
        newton->g[i] = (beta.t[i] * newton->w - eta.t[i]) * inverse_speed;
    }
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            newton->F[i][j] =
                ((i == j ? beta.axial : 0) + beta.t[i] * newton->p[j]) * inverse_speed;
        }
    }
}

/* From  d(eta) + W^2 d(beta) = xi. The lower block of W^2, theta^2 (I + 2 w_t w_t'), is inverted by
 * Sherman and Morrison's formula: the plain Schur complement cancels when a contact slides. */
static void linearize_scaled(uk_lorentz beta, uk_lorentz eta, uk_cone_newton *newton) {
    const uk_scaling scaling = uk_lorentz_scaling(beta, eta);
    const uk_lorentz w = scaling.w;
    const double inverse = 1 / (1 + 2 * uk_dot2(w.t, w.t));
    newton->w = scaling.theta_squared * inverse;
    for (int i = 0; i < 2; i++) {
        newton->p[i] = 2 * w.axial * w.t[i] * inverse;
        newton->g[i] = -newton->p[i];
    }
    const double scale = inverse / scaling.theta_squared;
    newton->F[0][0] = scale * (1 + 2 * w.t[1] * w.t[1]);
    newton->F[1][1] = scale * (1 + 2 * w.t[0] * w.t[0]);
    newton->F[0][1] = newton->F[1][0] = -2 * scale * w.t[0] * w.t[1];
}

/* The convex problem goes without, which keeps its matrix symmetric. */
static double friction_regularisation(const uk_constraint *c, uk_cone_method method) {
    return method == UK_CONES_CONVEX ? 0 : c->newton.give;
}

static void linearize_friction(uk_constraint *c, uk_cone_method method) {
    uk_cone_newton *newton = &c->newton;
    const uk_lorentz beta = beta_of(c, &c->point, c->bound);
    if (method == UK_CONES_JORDAN) {
        linearize_jordan(beta, eta_of(&c->point), newton);
    } else {
        linearize_scaled(beta, eta_of(&c->point), newton);
    }
    const double epsilon = friction_regularisation(c, method);
    const double m00 = 1 + epsilon * newton->F[0][0];
    const double m11 = 1 + epsilon * newton->F[1][1];
    const double m01 = epsilon * newton->F[0][1];
    const double m10 = epsilon * newton->F[1][0];
    const double inverse = 1 / (m00 * m11 - m01 * m10);
    newton->relief[0][0] = m11 * inverse;
    newton->relief[0][1] = -m01 * inverse;
    newton->relief[1][0] = -m10 * inverse;
    newton->relief[1][1] = m00 * inverse;
}

/* The friction impulse's step, given  f - F z  and the step of beta_0. */
static void friction_step(const uk_cone_newton *newton, double first, double second,
                          double bound_step, double *step) {
    const double plain[2] = {first + newton->g[0] * bound_step, second + newton->g[1] * bound_step};
    step[0] = uk_dot2(newton->relief[0], plain);
    step[1] = uk_dot2(newton->relief[1], plain);
}

static void linearize(uk_constraint *c, uk_cone_method method) {
    uk_cone_newton *newton = &c->newton;
    const bool friction = uk_constraint_has_friction(c);
    const double coupling = method == UK_CONES_CONVEX && friction ? c->mu : 0;
    if (friction) {
        linearize_friction(c, method);
    }
    double *normal_row = newton->stiffness[0];
    normal_row[0] = normal_row[1] = normal_row[2] = 0;
    if (uk_constraint_is_unilateral(c)) {
        const double gamma = c->point.impulse[0];
        const double compliance = c->compliance + newton->give + coupling * coupling * newton->w;
        newton->normal_inverse = 1 / (c->point.slack[0] + gamma * compliance);
        normal_row[0] = gamma * newton->normal_inverse;
        normal_row[1] = -normal_row[0] * coupling * newton->p[0];
        normal_row[2] = -normal_row[0] * coupling * newton->p[1];
    } else if (c->is_bilateral) { /* These are independent, and need no more than the least. */
        normal_row[0] = c->compliance > 0 ? 1 / c->compliance : c->mass / LEAST_REGULARISATION;
    }
    for (int j = 0; j < 3 && friction; j++) {
        double column[2];
        friction_step(newton, j > 0 ? newton->F[0][j - 1] : 0, j > 0 ? newton->F[1][j - 1] : 0,
                      c->mu * normal_row[j], column);
        newton->stiffness[1][j] = column[0];
        newton->stiffness[2][j] = column[1];
    }
}

UK_KERNEL void uk_cones_linearize(const uk_problem *problem, uk_cone_method method, double leeway) {
    double load = problem->speed_scale;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        load = uk_max(load, c->is_bilateral ? 0 : c->point.impulse[0] / c->mass);
    }
    const double regularisation =
        uk_clamp(leeway / load, LEAST_REGULARISATION, MOST_REGULARISATION);
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        c->newton.give = c->compliance > 0 ? 0 : regularisation / c->mass;
        linearize(c, method);
    }
}

/* (e, f) for the right side q. */
static uk_lorentz solve_jordan(uk_lorentz beta, uk_lorentz eta, uk_lorentz q) {
    const double e = (q.axial * eta.axial - uk_dot2(eta.t, q.t)) / jordan_pivot(beta, eta);
    const double inverse_speed = 1 / eta.axial;
    return (uk_lorentz){
        e, {(q.t[0] - beta.t[0] * e) * inverse_speed, (q.t[1] - beta.t[1] * e) * inverse_speed}};
}

/* (e, f) for  xi = target beta^-1 - eta - W (lambda \ (W^-1 d(eta) o W d(beta))),  where
 * lambda = W beta. The factors theta cancel. */
static uk_lorentz aim_scaled(const uk_constraint *c, double target, double correction) {
    const uk_lorentz beta = beta_of(c, &c->point, c->bound);
    const uk_lorentz eta = eta_of(&c->point);
    const double determinant = uk_lorentz_determinant(beta);
    uk_lorentz xi = uk_lorentz_add_scaled(uk_lorentz_scale(-1, eta), target / determinant,
                                          uk_lorentz_reflect(beta));
    if (correction != 0) {
        const uk_lorentz w = uk_lorentz_scaling(beta, eta).w;
        const uk_lorentz second_order =
            uk_lorentz_product(uk_lorentz_boost(uk_lorentz_reflect(w), eta_of(&c->step)),
                               uk_lorentz_boost(w, beta_of(c, &c->step, 0)));
        const uk_lorentz quotient =
            uk_lorentz_divide(second_order, uk_lorentz_boost(w, beta), determinant);
        xi = uk_lorentz_add_scaled(xi, -correction, uk_lorentz_boost(w, quotient));
    }
    const uk_cone_newton *newton = &c->newton;
    return (uk_lorentz){xi.axial + uk_dot2(newton->g, xi.t),
                        {uk_dot2(newton->F[0], xi.t), uk_dot2(newton->F[1], xi.t)}};
}

static uk_lorentz aim_friction(const uk_constraint *c, uk_cone_method method, double level,
                               double correction) {
    const uk_lorentz beta = beta_of(c, &c->point, c->bound);
    const uk_lorentz eta = eta_of(&c->point);
    const double target = friction_target(c, beta.axial, eta.axial, level);
    if (method != UK_CONES_JORDAN) {
        return aim_scaled(c, target, correction);
    }
    uk_lorentz q =
        uk_lorentz_add_scaled((uk_lorentz){.axial = target}, -1, uk_lorentz_product(beta, eta));
    q = uk_lorentz_add_scaled(q, -correction,
                              uk_lorentz_product(beta_of(c, &c->step, 0), eta_of(&c->step)));
    return solve_jordan(beta, eta, q);
}

static void aim(uk_constraint *c, uk_cone_method method, double level, double correction) {
    uk_cone_newton *newton = &c->newton;
    const bool friction = uk_constraint_has_friction(c);
    const double mismatch[2] = {c->value[1] - c->point.slack[1], c->value[2] - c->point.slack[2]};
    const uk_lorentz free = friction ? aim_friction(c, method, level, correction) : (uk_lorentz){0};
    newton->e = free.axial;
    newton->offset[0] = 0;
    if (uk_constraint_is_unilateral(c)) {
        double slack = c->point.slack[0] + normal_mismatch(c, method);
        if (method == UK_CONES_CONVEX && friction) {
            slack -= c->mu * (newton->e + uk_dot2(newton->p, mismatch));
        }
        const double target =
            c->kappa + level * c->mass - correction * c->step.impulse[0] * c->step.slack[0];
        newton->offset[0] = (target - c->point.impulse[0] * slack) * newton->normal_inverse;
    } else if (c->is_bilateral) {
        newton->offset[0] = -newton->stiffness[0][0] * bilateral_error(c);
    }
    if (friction) {
        friction_step(newton, free.t[0] - uk_dot2(newton->F[0], mismatch),
                      free.t[1] - uk_dot2(newton->F[1], mismatch), c->mu * newton->offset[0],
                      newton->offset + 1);
    }
}

UK_KERNEL void uk_cones_aim(const uk_problem *problem, uk_cone_method method, double level,
                            double correction) {
    for (int i = 0; i < problem->constraint_count; i++) {
        aim(&problem->constraints[i], method, level, correction);
    }
}

UK_KERNEL void uk_cones_complete_step(const uk_problem *problem, uk_cone_method method) {
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        const uk_cone_newton *newton = &c->newton;
        uk_cone_point *step = &c->step;
        if (c->is_follower && uk_constraint_is_unilateral(c)) { /* Rounding would part the two. */
            step->impulse[0] = c[-1].step.impulse[0];
        }
        if (uk_constraint_has_friction(c)) {
            for (int row = 1; row < 3; row++) {
                step->slack[row] = newton->value_step[row] + (c->value[row] - c->point.slack[row]) +
                                   friction_regularisation(c, method) * step->impulse[row];
            }
            step->speed = newton->e + uk_dot2(newton->p, step->slack + 1) -
                          newton->w * c->mu * step->impulse[0];
        }
        if (uk_constraint_is_unilateral(c)) {
            step->slack[0] = newton->value_step[0] + normal_mismatch(c, method) +
                             (c->compliance + newton->give) * step->impulse[0] -
                             (method == UK_CONES_CONVEX ? c->mu * step->speed : 0);
        }
    }
}

static double reach_of_positive(double value, double step, double limit) {
    return value + limit * step < 0 ? -value / step : limit;
}

UK_KERNEL double uk_cones_reach(const uk_problem *problem) {
    double reach = 2;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_has_friction(c)) {
            reach =
                uk_lorentz_reach(beta_of(c, &c->point, c->bound), beta_of(c, &c->step, 0), reach);
            reach = uk_lorentz_reach(eta_of(&c->point), eta_of(&c->step), reach);
        }
        if (uk_constraint_is_unilateral(c)) {
            reach = reach_of_positive(c->point.impulse[0], c->step.impulse[0], reach);
            reach = reach_of_positive(c->point.slack[0], c->step.slack[0], reach);
        }
    }
    return reach;
}

/* Positive inside the cone. */
static double room_in(uk_lorentz x, double alpha, uk_lorentz step) {
    const uk_lorentz end = uk_lorentz_add_scaled(x, alpha, step);
    return uk_min(end.axial, uk_lorentz_determinant(end));
}

UK_KERNEL bool uk_cones_hold(const uk_problem *problem, double alpha) {
    double room = 1;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (uk_constraint_has_friction(c)) {
            room = uk_min(room, uk_min(room_in(beta_of(c, &c->point, c->bound), alpha,
                                               beta_of(c, &c->step, 0)),
                                       room_in(eta_of(&c->point), alpha, eta_of(&c->step))));
        }
        if (uk_constraint_is_unilateral(c)) {
            room = uk_min(room, uk_min(c->point.impulse[0] + alpha * c->step.impulse[0],
                                       c->point.slack[0] + alpha * c->step.slack[0]));
        }
    }
    return room >= 0;
}

UK_KERNEL void uk_cones_advance(const uk_problem *problem, double alpha) {
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        for (int row = 0; row < 3; row++) {
            c->point.impulse[row] += alpha * c->step.impulse[row];
            c->point.slack[row] += alpha * c->step.slack[row];
        }
        c->point.speed += alpha * c->step.speed;
    }
}

void uk_cone_sensitivities(const uk_constraint *constraint, double per_friction_kappa[3],
                           double per_bound[3]) {
    const uk_cone_newton *newton = &constraint->newton;
    for (int row = 0; row < 3; row++) {
        per_friction_kappa[row] = per_bound[row] = 0;
    }
    if (uk_constraint_has_friction(constraint)) {
        const uk_lorentz free =
            solve_jordan(beta_of(constraint, &constraint->point, constraint->bound),
                         eta_of(&constraint->point), (uk_lorentz){.axial = 1});
        friction_step(newton, free.t[0], free.t[1], 0, per_friction_kappa + 1);
        friction_step(newton, 0, 0, 1, per_bound + 1);
    }
}

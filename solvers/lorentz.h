/* The algebra of the second-order cone |x_t| <= x_0 in three dimensions, for a cone in each lane.
 */
#ifndef UK_SOLVERS_LORENTZ_H
#define UK_SOLVERS_LORENTZ_H

#include "solvers/lanes.h"

typedef struct uk_lorentz {
    uk_lanes axial;
    uk_lanes t[2];
} uk_lorentz;

static inline uk_lanes uk_dot2(const uk_lanes *a, const uk_lanes *b) {
    return a[0] * b[0] + a[1] * b[1];
}

static inline uk_lanes uk_lorentz_dot(uk_lorentz a, uk_lorentz b) {
    return a.axial * b.axial + uk_dot2(a.t, b.t);
}

static inline uk_lanes uk_lorentz_determinant(uk_lorentz a) {
    return a.axial * a.axial - uk_dot2(a.t, a.t);
}

static inline uk_lorentz uk_lorentz_scale(uk_lanes scale, uk_lorentz a) {
    return (uk_lorentz){scale * a.axial, {scale * a.t[0], scale * a.t[1]}};
}

/* a + scale b */
static inline uk_lorentz uk_lorentz_add_scaled(uk_lorentz a, double scale, uk_lorentz b) {
    return (uk_lorentz){a.axial + scale * b.axial,
                        {a.t[0] + scale * b.t[0], a.t[1] + scale * b.t[1]}};
}

static inline uk_lorentz uk_lorentz_reflect(uk_lorentz a) {
    return (uk_lorentz){a.axial, {-a.t[0], -a.t[1]}};
}

/* The Jordan product a o b. */
static inline uk_lorentz uk_lorentz_product(uk_lorentz a, uk_lorentz b) {
    return (uk_lorentz){uk_lorentz_dot(a, b),
                        {a.axial * b.t[0] + b.axial * a.t[0], a.axial * b.t[1] + b.axial * a.t[1]}};
}

/* The x for which a o x = b, given a's determinant. */
static inline uk_lorentz uk_lorentz_divide(uk_lorentz b, uk_lorentz a, uk_lanes determinant) {
    const uk_lanes axial = (a.axial * b.axial - uk_dot2(a.t, b.t)) / determinant;
    return (uk_lorentz){axial,
                        {(b.t[0] - axial * a.t[0]) / a.axial, (b.t[1] - axial * a.t[1]) / a.axial}};
}

/* The hyperbolic turn that takes (1, 0, 0) to `w`, which has determinant 1, applied to x. */
static inline uk_lorentz uk_lorentz_boost(uk_lorentz w, uk_lorentz x) {
    const uk_lanes along = uk_dot2(w.t, x.t);
    const uk_lanes scale = x.axial + along / (1 + w.axial);
    return (uk_lorentz){w.axial * x.axial + along,
                        {x.t[0] + scale * w.t[0], x.t[1] + scale * w.t[1]}};
}

/* Positive where x + alpha step is inside the cone. */
static inline uk_lanes uk_lorentz_room(uk_lorentz x, double alpha, uk_lorentz step) {
    const uk_lorentz end = uk_lorentz_add_scaled(x, alpha, step);
    return uk_lanes_min(end.axial, uk_lorentz_determinant(end));
}

/* The smaller of `limit` and the alpha at which x + alpha step leaves the cone. */
static inline uk_lanes uk_lorentz_reach(uk_lorentz x, uk_lorentz step, double limit) {
    /* The first root of c + 2 b alpha + a alpha^2, in the form that does not cancel. */
    const uk_lanes a = uk_lorentz_determinant(step);
    const uk_lanes b = x.axial * step.axial - uk_dot2(x.t, step.t);
    const uk_lanes c = uk_lorentz_determinant(x);
    const uk_lanes root = uk_lanes_sqrt(uk_lanes_max(b * b - a * c, (uk_lanes){0}));
    const uk_lanes alpha = uk_lanes_choose(b <= 0, c / (root - b), -(b + root) / a);
    return uk_lanes_choose(uk_lorentz_room(x, limit, step) > 0, uk_lanes_all(limit),
                           uk_lanes_min(alpha, uk_lanes_all(limit)));
}

/* Nesterov and Todd's W = theta boost(w), for which W beta = W^-1 eta. */
typedef struct uk_scaling {
    uk_lorentz w;
    uk_lanes theta_squared;
} uk_scaling;

static inline uk_scaling uk_lorentz_scaling(uk_lorentz beta, uk_lorentz eta) {
    const uk_lanes beta_size = uk_lanes_sqrt(uk_lorentz_determinant(beta));
    const uk_lanes eta_size = uk_lanes_sqrt(uk_lorentz_determinant(eta));
    const uk_lorentz unit_beta = uk_lorentz_scale(1 / beta_size, beta);
    const uk_lorentz unit_eta = uk_lorentz_scale(1 / eta_size, eta);
    const uk_lanes norm = uk_lanes_sqrt(2 + 2 * uk_lorentz_dot(unit_beta, unit_eta));
    const uk_lorentz sum = uk_lorentz_add_scaled(unit_eta, 1, uk_lorentz_reflect(unit_beta));
    return (uk_scaling){uk_lorentz_scale(1 / norm, sum), eta_size / beta_size};
}

#endif

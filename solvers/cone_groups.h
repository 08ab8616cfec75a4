/* The cones of four constraints side by side, for the sources of cones.h.
 *
 * A constraint without friction has a stand-in that stays at beta = eta = (1, 0, 0), so that its
 * lane stays finite. Likewise, one that is not unilateral has a slack of 1. */
#ifndef UK_SOLVERS_CONE_GROUPS_H
#define UK_SOLVERS_CONE_GROUPS_H

#include "solvers/cones.h"
#include "solvers/lorentz.h"

/* Keeps a sliding contact this far, relatively, from the cone's boundary, so that the distance
 * can still be represented. */
#define UK_BOUNDARY_CLEARANCE 1e-12

/* As uk_cone_point, or a direction through the cones. */
typedef struct uk_cone_points {
    uk_lanes impulse[3];
    uk_lanes slack[3];
    uk_lanes speed;
} uk_cone_points;

/* The cones' Newton equations, solved in closed form. With z the step of the friction slacks and b
 * that of beta_0, the friction impulse steps by  f - F z + g b  and the speed by  e + p.z - w b. */
typedef struct uk_cone_equations {
    uk_lanes give;           /* The regularisation, as a compliance. */
    uk_lanes normal_inverse; /* 1 / (s + gamma compliance); a bilateral row's stiffness. */
    uk_lanes F[2][2];
    uk_lanes g[2];
    uk_lanes p[2];
    uk_lanes w;
    uk_lanes e;
    uk_lanes relief[2][2]; /* (I + regularisation F)^-1 */
} uk_cone_equations;

/* If they are too few, the last fills the other lanes too. */
typedef struct uk_cone_members {
    uk_constraint *at[UK_LANES];
} uk_cone_members;

typedef struct uk_cone_group {
    uk_cone_members members;
    uk_lane_mask is_unilateral;
    uk_lane_mask is_bilateral;
    uk_lane_mask has_friction;
    /* The members' own, and the inverse of the mass. */
    uk_lanes mass;
    uk_lanes mobility;
    uk_lanes kappa;
    uk_lanes compliance;
    uk_lanes impulse_limit;
    uk_lanes shift;
    uk_lanes mu;
    uk_lanes bound;
    uk_lanes friction_kappa;
    uk_lanes friction_mass;

    uk_lanes value[3];
    uk_lanes value_step[3];
    uk_lanes balanced[3]; /* The impulses that the last step ended on. */
    uk_cone_points point;
    uk_cone_points step;
    uk_cone_equations newton;
    int count;
    bool any_friction;
    bool any_follower;
} uk_cone_group;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name. */
#define UK_EACH_GROUP(group, cones)                                                                \
    for (uk_cone_group *group = (cones)->groups, *const last = group + (cones)->count;             \
         group != last; group++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define UK_GATHER(members, field)                                                                  \
    ((uk_lanes){(members).at[0]->field, (members).at[1]->field, (members).at[2]->field,            \
                (members).at[3]->field})

/* Writes `count` numbers in a row, from the byte `offset` on, in each member. */
static inline void uk_members_scatter(uk_cone_members members, size_t offset, const int count,
                                      const uk_lanes *numbers) {
#pragma GCC unroll 5
    for (int k = 0; k < count; k += 2) {
        const uk_lanes next = numbers[k + 1 < count ? k + 1 : k];
        const uk_lanes pairs[2] = {UK_PICK4(numbers[k], next, 0, 4, 2, 6),
                                   UK_PICK4(numbers[k], next, 1, 5, 3, 7)};
#pragma GCC unroll 4
        for (int lane = 0; lane < UK_LANES; lane++) {
            double *to = (double *)((char *)members.at[lane] + offset) + k;
            const uk_pair pair = uk_lanes_half(pairs[lane % 2], lane / 2);
            if (k + 1 < count) {
                *(uk_pair *)to = pair;
            } else {
                *to = pair[0];
            }
        }
    }
}

static inline uk_lorentz uk_beta_of(const uk_cone_group *g) {
    const uk_lanes *impulse = g->point.impulse;
    return (uk_lorentz){g->mu * impulse[0] + g->bound, {impulse[1], impulse[2]}};
}

static inline uk_lorentz uk_beta_step_of(const uk_cone_group *g) {
    const uk_lanes *impulse = g->step.impulse;
    return (uk_lorentz){g->mu * impulse[0], {impulse[1], impulse[2]}};
}

static inline uk_lorentz uk_eta_of(const uk_cone_points *point) {
    return (uk_lorentz){point->speed, {point->slack[1], point->slack[2]}};
}

static inline uk_lanes uk_friction_target(const uk_cone_group *g, uk_lanes beta0, double level) {
    return g->friction_kappa + level * g->friction_mass +
           UK_BOUNDARY_CLEARANCE * beta0 * g->point.speed;
}

/* A bilateral row's error, and what a unilateral one's slack is to be. */
static inline uk_lanes uk_normal_value(const uk_cone_group *g) {
    return g->value[0] + g->compliance * g->point.impulse[0];
}

static inline uk_lanes uk_normal_mismatch(const uk_cone_group *g, uk_cone_method method) {
    uk_lanes mismatch = uk_normal_value(g) - g->point.slack[0];
    if (method == UK_CONES_CONVEX) {
        mismatch += g->shift - g->mu * g->point.speed;
    }
    return mismatch;
}

#endif

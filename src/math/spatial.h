/* Twists (angular, linear velocity at the origin) and wrenches (moment about the origin, force). */
#ifndef UK_MATH_SPATIAL_H
#define UK_MATH_SPATIAL_H

#include "solvers/block.h"
#include "src/math/vec3.h"

static inline uk_vec6 uk_spatial(uk_vec3 angular, uk_vec3 linear) {
    return (uk_vec6){{angular.x, angular.y, angular.z, linear.x, linear.y, linear.z}};
}

static inline uk_vec3 uk_angular(const uk_vec6 *a) {
    return uk_vec3_load(a->v);
}

static inline uk_vec3 uk_linear(const uk_vec6 *a) {
    return uk_vec3_load(a->v + 3);
}

/* A force through a point, and a torque. */
static inline uk_vec6 uk_wrench_at(uk_vec3 point, uk_vec3 force, uk_vec3 torque) {
    return uk_spatial(uk_vec3_add(torque, uk_vec3_cross(point, force)), force);
}

static inline uk_vec3 uk_moment_about(const uk_vec6 *wrench, uk_vec3 point) {
    return uk_vec3_sub(uk_angular(wrench), uk_vec3_cross(point, uk_linear(wrench)));
}

static inline uk_vec3 uk_velocity_at(const uk_vec6 *twist, uk_vec3 point) {
    return uk_vec3_add(uk_linear(twist), uk_vec3_cross(uk_angular(twist), point));
}

/* How fast a twist, or a wrench, changes while it is carried along by `motion`. */
static inline uk_vec6 uk_carry_twist(const uk_vec6 *motion, const uk_vec6 *twist) {
    return uk_spatial(uk_vec3_cross(uk_angular(motion), uk_angular(twist)),
                      uk_vec3_add(uk_vec3_cross(uk_angular(motion), uk_linear(twist)),
                                  uk_vec3_cross(uk_linear(motion), uk_angular(twist))));
}

static inline uk_vec6 uk_carry_wrench(const uk_vec6 *motion, const uk_vec6 *wrench) {
    return uk_spatial(uk_vec3_add(uk_vec3_cross(uk_angular(motion), uk_angular(wrench)),
                                  uk_vec3_cross(uk_linear(motion), uk_linear(wrench))),
                      uk_vec3_cross(uk_angular(motion), uk_linear(wrench)));
}

/* [[a, b], [c, d]] */
static inline uk_mat6 uk_mat6_from_blocks(uk_mat3 a, uk_mat3 b, uk_mat3 c, uk_mat3 d) {
    uk_mat6 m;
    for (int i = 0; i < 3; i++) {
        m.row[i] = uk_spatial(a.row[i], b.row[i]);
        m.row[3 + i] = uk_spatial(c.row[i], d.row[i]);
    }
    return m;
}

/* uk_carry_wrench as a matrix that acts on the motion. */
static inline uk_mat6 uk_carry_wrench_matrix(const uk_vec6 *wrench) {
    const uk_mat3 force = uk_mat3_skew(uk_vec3_scale(-1, uk_linear(wrench)));
    return uk_mat6_from_blocks(uk_mat3_skew(uk_vec3_scale(-1, uk_angular(wrench))), force, force,
                               uk_mat3_diagonal(0));
}

/* Momentum per twist, for a mass whose velocity is measured at `sensed` and whose moment is taken
 * at `applied`. Both are the centre of mass in an ordinary spatial inertia. */
static inline uk_mat6 uk_spatial_inertia(double mass, uk_vec3 applied, uk_vec3 sensed,
                                         uk_mat3 tensor) {
    const uk_vec3 moment = uk_vec3_scale(mass, applied);
    uk_mat3 rotational = uk_mat3_add_scaled(tensor, -1, uk_mat3_outer(sensed, moment));
    rotational = uk_mat3_add_scaled(rotational, 1, uk_mat3_diagonal(uk_vec3_dot(sensed, moment)));
    return uk_mat6_from_blocks(rotational, uk_mat3_skew(moment),
                               uk_mat3_skew(uk_vec3_scale(-mass, sensed)), uk_mat3_diagonal(mass));
}

#endif

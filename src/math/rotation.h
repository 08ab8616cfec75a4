/* Unit quaternions, poses, and the exponential map with its derivatives. */
#ifndef UK_MATH_ROTATION_H
#define UK_MATH_ROTATION_H

#include "src/math/vec3.h"

typedef struct uk_quat {
    double w, x, y, z;
} uk_quat;

typedef struct uk_pose {
    uk_vec3 position;
    uk_quat rotation;
} uk_pose;

static inline uk_quat uk_quat_load(const double *values) {
    return (uk_quat){values[0], values[1], values[2], values[3]};
}

static inline void uk_quat_store(uk_quat q, double *values) {
    values[0] = q.w;
    values[1] = q.x;
    values[2] = q.y;
    values[3] = q.z;
}

static inline uk_vec3 uk_quat_vector(uk_quat q) {
    return (uk_vec3){q.x, q.y, q.z};
}

static inline double uk_quat_norm(uk_quat q) {
    return sqrt(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z);
}

static inline uk_quat uk_quat_scale(double scale, uk_quat q) {
    return (uk_quat){scale * q.w, scale * q.x, scale * q.y, scale * q.z};
}

static inline uk_quat uk_quat_normalize(uk_quat q) {
    return uk_quat_scale(1 / uk_quat_norm(q), q);
}

static inline uk_quat uk_quat_conjugate(uk_quat q) {
    return (uk_quat){q.w, -q.x, -q.y, -q.z};
}

static inline uk_quat uk_quat_multiply(uk_quat a, uk_quat b) {
    return (uk_quat){(a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z),
                     (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                     (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                     (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x)};
}

/* R a - a, without the cancellation. */
static inline uk_vec3 uk_quat_displace(uk_quat q, uk_vec3 a) {
    const uk_vec3 twice = uk_vec3_scale(2, uk_vec3_cross(uk_quat_vector(q), a));
    return uk_vec3_add_scaled(uk_vec3_cross(uk_quat_vector(q), twice), q.w, twice);
}

static inline uk_vec3 uk_quat_rotate(uk_quat q, uk_vec3 a) {
    return uk_vec3_add(a, uk_quat_displace(q, a));
}

static inline uk_vec3 uk_quat_unrotate(uk_quat q, uk_vec3 a) {
    return uk_quat_rotate(uk_quat_conjugate(q), a);
}

static inline uk_mat3 uk_quat_matrix(uk_quat q) {
    const double x = 2 * q.x;
    const double y = 2 * q.y;
    const double z = 2 * q.z;
    return (uk_mat3){{{1 - y * q.y - z * q.z, x * q.y - z * q.w, x * q.z + y * q.w},
                      {x * q.y + z * q.w, 1 - x * q.x - z * q.z, y * q.z - x * q.w},
                      {x * q.z - y * q.w, y * q.z + x * q.w, 1 - x * q.x - y * q.y}}};
}

/* A series in x, which reaches rounding error below its limit. */
typedef struct uk_polynomial {
    double limit;
    double c[8];
} uk_polynomial;

/* cos(t) and sin(t) / t, in t^2. */
static const uk_polynomial UK_COSINE = {0.4,
                                        {1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800,
                                         1. / 479001600, -1. / 87178291200.}};
static const uk_polynomial UK_SINC = {0.4,
                                      {1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880,
                                       -1. / 39916800, 1. / 6227020800., -1. / 1307674368e3}};
/* asin(s) / s, in s^2. */
static const uk_polynomial UK_ARCSINE_RATIO = {
    0.016, {1, 1. / 6, 3. / 40, 15. / 336, 35. / 1152, 63. / 2816, 231. / 13312, 143. / 10240}};
/* See uk_log_coefficient. */
static const uk_polynomial UK_LOG_COEFFICIENT = {0.5,
                                                 {1. / 12, 1. / 720, 1. / 30240, 1. / 1209600,
                                                  1. / 47900160, 691. / 1307674368e3,
                                                  1. / 74724249600, 3617. / 1067062284288e4}};
static const uk_polynomial UK_LOG_COEFFICIENT_SLOPE = {
    0.5,
    {1. / 720, 2. / 30240, 3. / 1209600, 4. / 47900160, 691. / 2615348736e2, 6. / 74724249600,
     3617. / 152437469184e4, 0}};

/* Grouped so that the products do not wait for one another. */
static inline double uk_polynomial_at(const uk_polynomial *series, double x) {
    const double *c = series->c;
    const double x2 = x * x;
    return ((c[0] + c[1] * x) + x2 * (c[2] + c[3] * x)) +
           x2 * x2 * ((c[4] + c[5] * x) + x2 * (c[6] + c[7] * x));
}

/* cos(t) and sin(t) / t, from t^2. */
static inline void uk_cosine_and_sinc(double t2, double *cosine, double *sinc) {
    if (t2 < UK_COSINE.limit) {
        *cosine = uk_polynomial_at(&UK_COSINE, t2);
        *sinc = uk_polynomial_at(&UK_SINC, t2);
    } else {
        const double t = sqrt(t2);
        *cosine = cos(t);
        *sinc = sin(t) / t;
    }
}

/* The turn by |phi| about phi. */
static inline uk_quat uk_quat_exp(uk_vec3 phi) {
    double w = 0;
    double sinc = 0;
    uk_cosine_and_sinc(uk_vec3_dot(phi, phi) / 4, &w, &sinc);
    return (uk_quat){w, sinc / 2 * phi.x, sinc / 2 * phi.y, sinc / 2 * phi.z};
}

/* Inverts uk_quat_exp for turns under 2 pi; the sign of q tells a turn from its complement. */
static inline uk_vec3 uk_quat_log(uk_quat q) {
    const uk_vec3 vector = uk_quat_vector(q);
    const double sine_squared = uk_vec3_dot(vector, vector);
    if (sine_squared < UK_ARCSINE_RATIO.limit && q.w > 0) {
        return uk_vec3_scale(2 * uk_polynomial_at(&UK_ARCSINE_RATIO, sine_squared), vector);
    }
    const double sine = sqrt(sine_squared);
    return sine > 0 ? uk_vec3_scale(2 * atan2(sine, q.w) / sine, vector)
                    : (uk_vec3){2 * UK_PI, 0, 0};
}

/* The shortest turn that leads from one orientation to another, in the axes of either. */
static inline uk_vec3 uk_quat_difference(uk_quat from, uk_quat to) {
    const uk_quat turn = uk_quat_multiply(uk_quat_conjugate(from), to);
    return uk_quat_log(turn.w < 0 ? uk_quat_scale(-1, turn) : turn);
}

/* c = (1 - t/2 cot(t/2)) / t^2, from t^2. */
static inline double uk_log_coefficient(double t2) {
    if (t2 < UK_LOG_COEFFICIENT.limit) {
        return uk_polynomial_at(&UK_LOG_COEFFICIENT, t2);
    }
    const double half = sqrt(t2) / 2;
    return (1 - half / tan(half)) / t2;
}

/* I + a [phi] + b [phi]^2 */
static inline uk_mat3 uk_turn_polynomial(uk_vec3 phi, double a, double b) {
    const uk_mat3 linear =
        uk_mat3_add_scaled(uk_mat3_diagonal(1 - b * uk_vec3_dot(phi, phi)), a, uk_mat3_skew(phi));
    return uk_mat3_add_scaled(linear, b, uk_mat3_outer(phi, phi));
}

/* T = I + [phi]/2 + c [phi]^2. For R = exp(phi), a further small turn theta changes phi by
 * T theta if it is applied on the right of R, and by T' theta if on the left. */
static inline uk_mat3 uk_log_jacobian(uk_vec3 phi) {
    return uk_turn_polynomial(phi, 0.5, uk_log_coefficient(uk_vec3_dot(phi, phi)));
}

static inline uk_mat3 uk_left_log_jacobian(uk_vec3 phi) {
    return uk_mat3_transpose(uk_log_jacobian(phi));
}

/* The inverse of T: exp(phi + d) = exp(phi) exp(T^-1 d). */
static inline uk_mat3 uk_exp_jacobian(uk_vec3 phi) {
    const double t2 = uk_vec3_dot(phi, phi);
    const double c = uk_log_coefficient(t2);
    /* Across phi, T acts as the complex number (1 - c t^2) + i t/2. */
    const double real = 1 - c * t2;
    const double inverse_modulus = 1 / (real * real + t2 / 4);
    return uk_turn_polynomial(phi, -inverse_modulus / 2, (0.25 - c * real) * inverse_modulus);
}

static inline uk_vec3 uk_pose_apply(uk_pose pose, uk_vec3 point) {
    return uk_vec3_add(pose.position, uk_quat_rotate(pose.rotation, point));
}

/* How far a pose, taken as a motion, moves a point. */
static inline uk_vec3 uk_pose_displace(uk_pose motion, uk_vec3 point) {
    return uk_vec3_add(motion.position, uk_quat_displace(motion.rotation, point));
}

static inline uk_pose uk_pose_multiply(uk_pose outer, uk_pose inner) {
    return (uk_pose){uk_pose_apply(outer, inner.position),
                     uk_quat_multiply(outer.rotation, inner.rotation)};
}

static inline uk_pose uk_pose_inverse(uk_pose pose) {
    return (uk_pose){uk_vec3_scale(-1, uk_quat_unrotate(pose.rotation, pose.position)),
                     uk_quat_conjugate(pose.rotation)};
}

static inline uk_pose uk_pose_load(const double *position, const double *quaternion) {
    return (uk_pose){uk_vec3_load(position), uk_quat_load(quaternion)};
}

#endif

/* A feature at some pose, and the closest points of two of them. */
#ifndef UK_COLLISION_PIECES_H
#define UK_COLLISION_PIECES_H

#include "src/collision/features.h"

/* The balls of radius  radius + taper at.x  about the points  origin + spans at. */
typedef struct uk_piece {
    uk_feature_kind kind;
    uk_vec3 origin;
    uk_vec3 spans[3];
    double radius;
    double taper;
} uk_piece;

typedef struct uk_closest {
    uk_vec3 at[2];
    uk_vec3 points[2]; /* On the cores. */
    uk_vec3 normal;    /* From the first to the second. */
    double radii[2];
    double distance; /* Between the cores. */
    double gap;      /* Between the surfaces. */
    bool passed;     /* See uk_touch_update. */
} uk_closest;

/* With e the vector between the points and m = +-normal leading out of each piece, the closest
 * points have e along the normal and  m . tangent + taper = 0  on a line or a rim. This inverts
 * the derivative of that in (the normal along `across`, the lengths slid along `tangents`). */
typedef struct uk_closest_system {
    uk_vec3 across[2];
    uk_vec3 tangents[2]; /* Unit, or 0 where a side cannot slide. */
    double speeds[2];    /* The length slid per unit of at.x, or per radian. */
    double inverse[4][4];
} uk_closest_system;

/* The sign that turns the normal out of a side. */
static inline double uk_outward(int side) {
    return side ? -1 : 1;
}

void uk_piece_place(uk_piece *piece, const uk_solid *solid, const uk_feature *feature,
                    const uk_place *place);

static inline uk_vec3 uk_piece_spoke(const uk_piece *piece, uk_vec3 at) {
    const uk_mat3 spans = {{piece->spans[0], piece->spans[1], piece->spans[2]}};
    return uk_mat3_apply_transposed(spans, at);
}

static inline uk_vec3 uk_piece_point(const uk_piece *piece, uk_vec3 at) {
    return piece->kind == UK_FEATURE_POINT ? piece->origin
                                           : uk_vec3_add(piece->origin, uk_piece_spoke(piece, at));
}

static inline uk_vec3 uk_piece_heights(const uk_piece *piece, uk_vec3 direction) {
    return uk_mat3_apply((uk_mat3){{piece->spans[0], piece->spans[1], piece->spans[2]}}, direction);
}

static inline bool uk_piece_is_curved(const uk_piece *piece) {
    return piece->kind >= UK_FEATURE_RIM;
}

static inline uk_vec3 uk_piece_face_normal(const uk_piece *piece) {
    return uk_vec3_normalize(uk_vec3_cross(piece->spans[0], piece->spans[1]));
}

/* Of a line or a rim, per unit of at.x or per radian. */
static inline uk_vec3 uk_piece_tangent(const uk_piece *piece, uk_vec3 at) {
    return piece->kind == UK_FEATURE_RIM ? uk_piece_spoke(piece, (uk_vec3){-at.y, at.x, 0})
                                         : piece->spans[0];
}

/* The balls that sweep a cone's side have their centres on past its base, by this much of its axis.
 */
static inline double uk_piece_overhang(const uk_piece *piece) {
    const double squared = piece->taper * piece->taper;
    return squared > 0 ? squared / (uk_vec3_dot(piece->spans[0], piece->spans[0]) - squared) : 0;
}

/* Where a rim or a dome reaches furthest along a unit direction, and the derivative of that point
 * in the direction. */
uk_vec3 uk_piece_support(const uk_piece *piece, uk_vec3 direction);
uk_mat3 uk_piece_curvature(const uk_piece *piece, uk_vec3 direction);

/* `slides` says which sides' points may move. False if the system is singular. */
bool uk_closest_system_invert(const uk_piece pieces[2], const bool slides[2],
                              const uk_closest *closest, uk_closest_system *system);

/* Newton's method, from the `at` and the normal given. Neither piece is a face. False unless it
 * settles where they face each other. */
bool uk_pieces_closest(const uk_piece pieces[2], uk_closest *closest);

#endif

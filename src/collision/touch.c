#include "src/collision/touch.h"

#include "src/collision/segments.h"

static const double LIMIT_COSINE = 0.5;
/* m: cores nearer than this give no direction. */
static const double COINCIDENT = 1e-10;
/* Lines that cross at a smaller sine do so nowhere in particular. */
static const double LEAST_CROSSING_SINE = 1e-3;
/* How far past its corners, in its own lengths, a line's closest point may lie. */
static const double OVERHANG = 0.5;

uk_place uk_touch_place(const uk_touch *touch, const uk_solid *solids, int side,
                        const uk_frames *start) {
    const uk_solid *solid = &solids[touch->features.sides[side].geom];
    uk_place place = {solid->position, solid->rotation};
    if (solid->link != UK_WORLD) {
        const uk_link_frame *frame = &start->links[solid->link];
        place = (uk_place){uk_frame_point(frame, solid->position),
                           uk_mat3_multiply(frame->matrix, solid->rotation)};
    }
    if (side == 0) {
        place.position = uk_vec3_sub(place.position, touch->shift);
    }
    return place;
}

uk_piece uk_touch_fence(const uk_touch *touch, const uk_solid *solids, const uk_frames *start) {
    const int geom = touch->features.sides[touch->flat_side].geom;
    const uk_place place = uk_touch_place(touch, solids, touch->flat_side, start);
    const uk_feature edge =
        uk_line_feature(geom, touch->features.fence[0], touch->features.fence[1], 0);
    uk_piece fence;
    uk_piece_place(&fence, &solids[geom], &edge, &place);
    return fence;
}

static uk_piece as_point(const uk_piece *piece, uk_vec3 at) {
    return (uk_piece){.origin = uk_piece_point(piece, at),
                      .radius = piece->radius + piece->taper * at.x};
}

static bool is_in_reach(const uk_piece *piece, uk_vec3 at) {
    return piece->kind != UK_FEATURE_LINE ||
           (at.x > -uk_piece_overhang(piece) - OVERHANG && at.x < 1 + OVERHANG);
}

/* Drops the other side's point onto the flat one, from some point of which it is `rise` away. */
static void project(int flat_side, uk_vec3 normal, uk_vec3 point, uk_vec3 rise,
                    uk_closest *closest) {
    const double height = uk_vec3_dot(normal, rise);
    closest->normal = normal;
    closest->points[1 - flat_side] = point;
    closest->points[flat_side] = uk_vec3_add_scaled(point, -height, normal);
    closest->distance = uk_outward(flat_side) * height;
    closest->gap = closest->distance - closest->radii[0] - closest->radii[1];
}

static void set_point(const uk_piece *piece, int side, uk_closest *closest) {
    closest->points[side] = uk_piece_point(piece, closest->at[side]);
    closest->radii[side] = piece->radius + piece->taper * closest->at[side].x;
}

/* Moves `at` to where the line passes over the fence, if it clearly does. */
static bool cross_fence(const uk_piece *line, const uk_piece *fence, uk_vec3 normal, uk_vec3 *at) {
    const uk_vec3 across = uk_vec3_cross(normal, fence->spans[0]);
    const double rate = uk_vec3_dot(across, line->spans[0]);
    if (!(fabs(rate) > LEAST_CROSSING_SINE * uk_vec3_norm(across) * uk_vec3_norm(line->spans[0]))) {
        return false;
    }
    const uk_vec3 crossing = {uk_vec3_dot(across, uk_vec3_sub(fence->origin, line->origin)) / rate,
                              0, 0};
    *at = is_in_reach(line, crossing) ? crossing : *at;
    return is_in_reach(line, crossing);
}

static void open_on_face(uk_touch *touch, const uk_solid *solids, const uk_frames *start) {
    const int flat = touch->flat_side;
    const int other = 1 - flat;
    const uk_piece *piece = &touch->pieces[other];
    uk_closest *closest = &touch->start;
    const uk_vec3 normal = uk_piece_face_normal(&touch->pieces[flat]);
    touch->method = UK_TOUCH_ON_FACE;
    touch->slides[flat] = touch->is_followed[flat] = false;
    if (uk_piece_is_curved(piece)) {
        closest->at[other] = uk_piece_support(piece, uk_vec3_scale(-1, normal));
    } else if (piece->kind == UK_FEATURE_LINE) {
        const uk_piece fence = uk_touch_fence(touch, solids, start);
        touch->slides[other] = cross_fence(piece, &fence, normal, &closest->at[other]);
        touch->is_followed[other] = false;
    }
    closest->radii[flat] = 0;
    set_point(piece, other, closest);
    const uk_vec3 point = closest->points[other];
    project(flat, uk_vec3_scale(uk_outward(flat), normal), point,
            uk_vec3_sub(point, touch->pieces[flat].origin), closest);
}

static uk_segment segment_of(const uk_piece *piece) {
    const uk_vec3 half = uk_vec3_scale(0.5, piece->spans[0]);
    return (uk_segment){uk_vec3_add(piece->origin, half), half};
}

/* Leaves the normal and the gap to the caller, and returns the vector between the cores. */
static uk_vec3 measure_segments(const uk_piece pieces[2], uk_closest *closest) {
    double along[2];
    const uk_vec3 offset =
        uk_segments_closest(segment_of(&pieces[0]), segment_of(&pieces[1]), along);
    for (int side = 0; side < 2; side++) {
        if (pieces[side].kind == UK_FEATURE_LINE) {
            closest->at[side].x = (along[side] + 1) / 2;
        }
        set_point(&pieces[side], side, closest);
    }
    closest->distance = uk_vec3_norm(offset);
    return offset;
}

/* Cores that meet part most quickly across both of their axes. */
static uk_vec3 parting_direction(const uk_piece pieces[2]) {
    const uk_vec3 a = pieces[0].spans[0];
    const uk_vec3 b = pieces[1].spans[0];
    const uk_vec3 across = uk_vec3_cross(a, b);
    const uk_vec3 longer = uk_vec3_dot(a, a) > uk_vec3_dot(b, b) ? a : b;
    if (uk_vec3_norm(across) > COINCIDENT * uk_vec3_norm(longer)) {
        return uk_vec3_normalize(across);
    }
    return uk_vec3_norm(longer) > 0 ? uk_vec3_perpendicular(uk_vec3_normalize(longer))
                                    : uk_vec3_basis(2);
}

/* False, with nothing changed, if the cores have gone through each other. */
static bool open_segments(uk_touch *touch) {
    uk_closest found = touch->start;
    uk_closest *closest = &found;
    const uk_vec3 offset = measure_segments(touch->pieces, closest);
    if (uk_vec3_dot(offset, touch->features.normal) < -COINCIDENT) {
        return false;
    }
    touch->method = UK_TOUCH_SEGMENTS;
    closest->normal = closest->distance > COINCIDENT ? uk_vec3_scale(1 / closest->distance, offset)
                                                     : parting_direction(touch->pieces);
    closest->gap = closest->distance - closest->radii[0] - closest->radii[1];
    for (int side = 0; side < 2; side++) {
        touch->slides[side] =
            touch->slides[side] && closest->at[side].x > 0 && closest->at[side].x < 1;
    }
    touch->start = found;
    return true;
}

static bool open_smooth(uk_touch *touch) {
    uk_closest *closest = &touch->start;
    touch->method = UK_TOUCH_SMOOTH;
    return uk_pieces_closest(touch->pieces, closest) &&
           uk_vec3_dot(closest->normal, touch->features.normal) > LIMIT_COSINE &&
           is_in_reach(&touch->pieces[0], closest->at[0]) &&
           is_in_reach(&touch->pieces[1], closest->at[1]);
}

static void open_frozen(uk_touch *touch) {
    uk_closest *closest = &touch->start;
    touch->method = UK_TOUCH_FROZEN;
    touch->flat_side = 0;
    for (int side = 0; side < 2; side++) {
        closest->at[side] = touch->features.sides[side].at;
        touch->slides[side] = touch->is_followed[side] = false;
        set_point(&touch->pieces[side], side, closest);
    }
    project(0, touch->features.normal, closest->points[1],
            uk_vec3_sub(closest->points[1], closest->points[0]), closest);
}

static bool are_segments(const uk_piece pieces[2]) {
    return pieces[0].kind <= UK_FEATURE_LINE && pieces[1].kind <= UK_FEATURE_LINE &&
           pieces[0].taper == 0 && pieces[1].taper == 0 && pieces[0].radius + pieces[1].radius > 0;
}

UK_KERNEL void uk_touch_open(uk_touch *touch, const uk_solid *solids,
                             const uk_feature_pair *features, const uk_frames *start) {
    touch->features = *features;
    touch->flat_side = features->is_anchored ? 0 : -1;
    for (int side = 0; side < 2; side++) {
        touch->links[side] = solids[features->sides[side].geom].link;
    }
    touch->shift =
        uk_vec3_sub(start->links[touch->links[1]].origin, start->links[touch->links[0]].origin);
    bool has_face = false;
    for (int side = 0; side < 2; side++) {
        const uk_feature *feature = &features->sides[side];
        const uk_place place = uk_touch_place(touch, solids, side, start);
        uk_piece *piece = &touch->pieces[side];
        uk_piece_place(piece, &solids[feature->geom], feature, &place);
        if (feature->hold == UK_HOLD_FIXED) {
            *piece = as_point(piece, feature->at);
        }
        touch->start.at[side] = feature->at;
        touch->slides[side] = piece->kind != UK_FEATURE_POINT;
        touch->is_followed[side] =
            touch->slides[side] && feature->hold == UK_HOLD_FOLLOWED && !features->is_anchored;
        has_face = has_face || piece->kind == UK_FEATURE_FACE;
        touch->flat_side = piece->kind == UK_FEATURE_FACE ? side : touch->flat_side;
    }
    touch->start.normal = features->normal;
    touch->start.passed = false;
    const bool is_given = features->is_anchored && !touch->slides[0] && !touch->slides[1];
    if (has_face) {
        open_on_face(touch, solids, start);
    } else if (is_given ||
               !((are_segments(touch->pieces) && open_segments(touch)) || open_smooth(touch))) {
        open_frozen(touch);
    }
    touch->end = touch->start;
}

/* A point of a side at the end, measured from the second closest point at the start. Small numbers
 * keep rounding out of the gap, which the step divides by h. */
static uk_vec3 move_point(const uk_touch *touch, int side, const uk_frames *end, uk_vec3 point) {
    const uk_vec3 local = uk_vec3_sub(point, touch->start.points[1]);
    if (touch->links[side] == UK_WORLD) {
        return local;
    }
    return uk_vec3_add(local, uk_pose_displace(end->links[touch->links[side]].motion,
                                               uk_touch_own(touch, side, point)));
}

static uk_piece move_piece(const uk_touch *touch, int side, const uk_frames *end) {
    if (!touch->is_followed[side]) {
        return (uk_piece){.origin = move_point(touch, side, end, touch->start.points[side]),
                          .radius = touch->start.radii[side]};
    }
    uk_piece piece = touch->pieces[side];
    piece.origin = move_point(touch, side, end, piece.origin);
    for (int i = 0; i < uk_feature_span_count(piece.kind); i++) {
        piece.spans[i] =
            uk_quat_rotate(end->links[touch->links[side]].motion.rotation, piece.spans[i]);
    }
    return piece;
}

static uk_vec3 carried_normal(const uk_touch *touch, int side, const uk_frames *end) {
    const int link = touch->links[side];
    return link == UK_WORLD ? touch->start.normal
                            : uk_quat_rotate(end->links[link].motion.rotation, touch->start.normal);
}

static void update_flat(uk_touch *touch, int flat, const uk_frames *end) {
    const int other = 1 - flat;
    uk_closest *closest = &touch->end;
    const uk_vec3 normal = carried_normal(touch, flat, end);
    uk_vec3 point;
    if (uk_touch_rolling_side(touch) == other) {
        const uk_piece piece = move_piece(touch, other, end);
        closest->at[other] = uk_piece_support(&piece, uk_vec3_scale(uk_outward(other), normal));
        touch->end_spoke = uk_piece_spoke(&piece, closest->at[other]);
        point = uk_vec3_add(piece.origin, touch->end_spoke);
    } else {
        point = move_point(touch, other, end, touch->start.points[other]);
    }
    const uk_vec3 rise =
        uk_vec3_sub(point, move_point(touch, flat, end, touch->start.points[flat]));
    project(flat, normal, uk_vec3_add(point, touch->start.points[1]), rise, closest);
}

static void limit_normal(const uk_touch *touch, uk_vec3 offset, uk_closest *end) {
    const uk_vec3 normal = touch->start.normal;
    end->passed = uk_vec3_dot(normal, offset) <= LIMIT_COSINE * end->distance;
    if (!end->passed) {
        end->normal = uk_vec3_scale(1 / end->distance, offset);
        return;
    }
    const uk_vec3 aside = uk_vec3_reject(offset, normal);
    const double sine = sqrt(1 - LIMIT_COSINE * LIMIT_COSINE);
    end->normal = uk_vec3_norm(aside) > COINCIDENT
                      ? uk_vec3_add_scaled(uk_vec3_scale(LIMIT_COSINE, normal), sine,
                                           uk_vec3_normalize(aside))
                      : normal;
    end->distance = uk_vec3_dot(end->normal, offset);
}

static bool follow_smooth(uk_touch *touch, const uk_piece pieces[2]) {
    uk_closest *closest = &touch->end;
    *closest = touch->start;
    for (int side = 0; side < 2; side++) { /* A wheel's closest point does not go round with it. */
        const uk_vec3 spoke = uk_vec3_sub(touch->start.points[side], touch->pieces[side].origin);
        if (pieces[side].kind == UK_FEATURE_RIM) {
            closest->at[side] = uk_piece_support(&pieces[side], spoke);
        }
    }
    return uk_pieces_closest(pieces, closest) &&
           !(uk_vec3_dot(closest->normal, touch->start.normal) <= LIMIT_COSINE);
}

static void update_between(uk_touch *touch, const uk_frames *end) {
    const uk_piece pieces[2] = {move_piece(touch, 0, end), move_piece(touch, 1, end)};
    uk_closest *closest = &touch->end;
    if (touch->method == UK_TOUCH_SEGMENTS) {
        limit_normal(touch, measure_segments(pieces, closest), closest);
        closest->gap = closest->distance - closest->radii[0] - closest->radii[1];
    } else if (!follow_smooth(touch, pieces)) {
        *closest = touch->start;
        closest->passed = true;
        update_flat(touch, 0, end);
        return;
    }
    for (int side = 0; side < 2; side++) {
        closest->points[side] = uk_vec3_add(closest->points[side], touch->start.points[1]);
    }
}

UK_KERNEL void uk_touch_update(uk_touch *touch, const uk_frames *end) {
    if (touch->flat_side >= 0) {
        update_flat(touch, touch->flat_side, end);
    } else {
        update_between(touch, end);
    }
}

/* With m leading out of the rolling side and H its curvature, turns move the spoke by
 * own x spoke + H (flat - own) x m. */
uk_mat3 uk_touch_spoke_slope(const uk_touch *touch, const uk_frames *end, int side) {
    const int rolling = touch->flat_side == 0; /* The one that is not flat. */
    const uk_piece piece = move_piece(touch, rolling, end);
    const uk_vec3 outward = uk_vec3_scale(uk_outward(rolling), touch->end.normal);
    const uk_mat3 bend =
        uk_mat3_multiply(uk_piece_curvature(&piece, outward), uk_mat3_skew(outward));
    return side == rolling ? uk_mat3_add_scaled(bend, -1, uk_mat3_skew(touch->end_spoke))
                           : uk_mat3_scale(-1, bend);
}

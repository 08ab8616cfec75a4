/* The closest features of two convex solids, where no face holds them. */
#include "src/collision/meeting.h"
#include "src/collision/pieces.h"

/* m: edges that cross nearer than this to an end only graze each other. */
static const double END_CLEARANCE = 2e-6;

static uk_piece piece_of(const uk_meeting *m, int side, const uk_feature *feature, int moment) {
    uk_piece piece;
    uk_piece_place(&piece, m->solids[side], feature, &m->places[side][moment]);
    return piece;
}

static void emit(const uk_meeting *m, const uk_feature_pair *features) {
    const double gap = m->separation.gap;
    uk_search_emit(m->search, &(uk_candidate){.features = *features,
                                              .position = uk_separation_point(&m->separation, 1),
                                              .gaps = {gap, gap}});
}

/* The present normal, as the side that carries a frozen plane has it at another moment. */
static uk_vec3 frozen_normal(const uk_meeting *m, int moment) {
    const uk_place *places = m->places[uk_first_side(m->solids[0], m->solids[1])];
    return uk_mat3_apply(places[moment].rotation,
                         uk_mat3_apply_transposed(places[UK_NOW].rotation, m->separation.normal));
}

static double frozen_end_gap(const uk_meeting *m, const uk_feature sides[2]) {
    const uk_vec3 normal = frozen_normal(m, UK_END);
    double gap = 0;
    for (int side = 0; side < 2; side++) {
        const uk_piece piece = piece_of(m, side, &sides[side], UK_END);
        gap -= uk_outward(side) * uk_vec3_dot(normal, uk_piece_point(&piece, sides[side].at)) +
               piece.radius + piece.taper * sides[side].at.x;
    }
    return gap;
}

/* Each round's points count as new, so one that sees no cut would be added without end. A point on
 * a facet's plane may miss the hull's roughness, and one of an earlier moment may roll clear. */
void uk_find_frozen(uk_meeting *meeting) {
    const uk_query *query = &meeting->search->query;
    uk_feature_pair features = meeting->closest;
    for (int side = 0; side < 2; side++) {
        const uk_solid *solid = meeting->solids[side];
        if (features.sides[side].kind == UK_FEATURE_FACE && solid->surface &&
            solid->part_count == 0 && meeting->separation.simplex.count < 4) {
            features.sides[side] = uk_separation_witness(&meeting->separation, side, solid->geom);
        }
    }
    if (!query->predicted && meeting->time < 1 &&
        frozen_end_gap(meeting, features.sides) + features.overlap > query->margin) {
        return;
    }
    uk_freeze(query, &features);
    features.normal = frozen_normal(meeting, UK_START);
    emit(meeting, &features);
}

/* As long as the sine between two lines or rims at their closest points. */
static uk_vec3 crossing_of(const uk_meeting *m, const uk_feature sides[2], int moment) {
    uk_vec3 tangents[2];
    for (int side = 0; side < 2; side++) {
        const int when = sides[side].kind == UK_FEATURE_RIM ? UK_NOW : moment;
        const uk_piece piece = piece_of(m, side, &sides[side], when);
        tangents[side] = uk_vec3_normalize(uk_piece_tangent(&piece, sides[side].at));
    }
    return uk_vec3_cross(tangents[0], tangents[1]);
}

static bool is_curve(const uk_feature *feature) {
    return feature->kind == UK_FEATURE_LINE || feature->kind == UK_FEATURE_RIM;
}

static bool is_clear_of_ends(const uk_piece *piece, const uk_feature *feature) {
    const double inside = uk_min(feature->at.x + uk_piece_overhang(piece), 1 - feature->at.x);
    return feature->kind != UK_FEATURE_LINE ||
           inside * uk_vec3_norm(piece->spans[0]) > END_CLEARANCE;
}

/* The line of a side that lies most nearly across the normal. */
static bool find_line(const uk_meeting *m, int side, uk_feature *line) {
    const uk_patch *patch = &m->patches[side];
    const uk_solid *solid = m->solids[side];
    if (patch->count < 2 || (patch->count > 2 && uk_solid_has_rims(solid))) {
        return false;
    }
    const uk_vec3 outward = uk_mat3_apply_transposed(
        m->places[side][UK_NOW].rotation, uk_vec3_scale(uk_outward(side), m->separation.normal));
    double highest = -INFINITY;
    *line = uk_line_feature(solid->geom, patch->outline[0], patch->outline[1], 0);
    for (int i = 0; i < patch->count; i++) {
        const int ends[2] = {patch->outline[i], patch->outline[(i + 1) % patch->count]};
        const double height = uk_vec3_dot(
            outward, uk_vec3_add(uk_solid_corner(solid, ends[0]), uk_solid_corner(solid, ends[1])));
        if (height > highest) {
            highest = height;
            *line = uk_line_feature(solid->geom, ends[0], ends[1], 0);
        }
    }
    return true;
}

static uk_feature end_of(const uk_meeting *m, int side, int corner) {
    const uk_solid *solid = m->solids[side];
    if (!uk_solid_has_rims(solid) || (solid->shape == UK_SHAPE_CONE && corner == UK_CORNER_TOP)) {
        return uk_point_feature(solid->geom, corner);
    }
    const uk_vec3 outward = uk_mat3_apply_transposed(
        m->places[side][UK_NOW].rotation, uk_vec3_scale(uk_outward(side), m->separation.normal));
    return uk_rim_feature(solid->geom, corner,
                          uk_vec3_normalize((uk_vec3){outward.x, outward.y, 0}));
}

/* Along a line's surface, where it faces the normal. */
static uk_vec3 surface_point(const uk_meeting *m, int side, const uk_piece *line, double along) {
    const double at = along - (1 - along) * uk_piece_overhang(line);
    return uk_vec3_add_scaled(uk_piece_point(line, (uk_vec3){at, 0, 0}),
                              uk_outward(side) * (line->radius + line->taper * at),
                              m->separation.normal);
}

/* A line goes on past its ends, where it may cut a rim that the solid clears. */
static bool is_real(const uk_meeting *m, const uk_feature_pair *features) {
    const uk_feature *sides = features->sides;
    const uk_piece pieces[2] = {piece_of(m, 0, &sides[0], UK_NOW),
                                piece_of(m, 1, &sides[1], UK_NOW)};
    uk_closest closest = {.at = {sides[0].at, sides[1].at}, .normal = m->separation.normal};
    const int line = sides[1].kind == UK_FEATURE_LINE;
    return uk_pieces_closest(pieces, &closest) && closest.gap > m->separation.gap - END_CLEARANCE &&
           (pieces[line].taper != 0 || fabs(closest.at[line].x - 0.5) < 0.501);
}

/* Two lines that lie along each other, one of them rounded, rest on the ends of their overlap. */
static void try_ends(const uk_meeting *m) {
    uk_feature lines[2];
    uk_vec3 ends[2][2];
    uk_vec3 spans[2];
    double radii = 0;
    for (int side = 0; side < 2; side++) {
        if (!find_line(m, side, &lines[side])) {
            return;
        }
        const uk_piece piece = piece_of(m, side, &lines[side], UK_NOW);
        radii += piece.radius;
        ends[side][0] = surface_point(m, side, &piece, 0);
        ends[side][1] = surface_point(m, side, &piece, 1);
        spans[side] = uk_vec3_sub(ends[side][1], ends[side][0]);
    }
    const uk_vec3 direction = uk_vec3_normalize(spans[0]);
    if (radii == 0 || fabs(uk_vec3_dot(direction, m->separation.normal)) > UK_TILTED_SINE ||
        uk_vec3_norm(uk_vec3_cross(direction, uk_vec3_normalize(spans[1]))) > UK_TILTED_SINE) {
        return;
    }
    for (int i = 0; i < 4; i++) {
        const int side = i / 2;
        const uk_vec3 span = spans[1 - side];
        const double along = uk_vec3_dot(span, uk_vec3_sub(ends[side][i % 2], ends[1 - side][0])) /
                             uk_vec3_dot(span, span);
        if (fabs(along - 0.5) < (side ? 0.5 + 1e-4 : 0.5 - 1e-4)) { /* Level ends count once. */
            uk_feature_pair features = m->closest;
            features.sides[side] = end_of(m, side, lines[side].corners[i % 2]);
            features.sides[1 - side] = lines[1 - side];
            features.sides[1 - side].at.x = along;
            features.fade = UK_FADE_NEVER;
            if (is_real(m, &features)) {
                emit(m, &features);
            }
        }
    }
}

/* A face against a point, a dome or a tilted rim that its polygon missed. */
static void try_face(uk_meeting *m, int side) {
    const uk_feature *other = &m->closest.sides[1 - side];
    if (m->is_grazing && m->separation.gap > -END_CLEARANCE) {
        return;
    }
    if (other->kind == UK_FEATURE_POINT || other->kind == UK_FEATURE_DOME) {
        emit(m, &m->closest);
    } else if (m->time > 0 || m->separation.gap < -END_CLEARANCE) {
        uk_find_frozen(m);
    }
}

/* What the closest features are like, where neither is a face. */
typedef struct nature {
    double roundness; /* m: their radii together. */
    bool is_at_rim;   /* One is the very end of a cylinder's or cone's side, which is sharp. */
    bool crosses;     /* They are curves that cross, clear of their ends. */
    bool is_parallel;
    bool can_follow;
} nature;

static nature nature_of(const uk_meeting *m) {
    const uk_feature *sides = m->closest.sides;
    nature n = {.can_follow = true};
    if (is_curve(&sides[0]) && is_curve(&sides[1])) {
        const uk_vec3 crossing = crossing_of(m, sides, UK_START);
        n.can_follow = uk_can_slide(crossing, crossing_of(m, sides, UK_END));
        n.is_parallel = uk_vec3_norm(crossing) < 10 * UK_NOISE_SINE;
        n.crosses = !n.is_parallel;
    }
    for (int side = 0; side < 2; side++) {
        const uk_piece piece = piece_of(m, side, &sides[side], UK_NOW);
        const bool is_clear = is_clear_of_ends(&piece, &sides[side]);
        n.roundness += piece.kind == UK_FEATURE_DOME ? m->solids[side]->inradius : piece.radius;
        n.crosses = n.crosses && is_clear;
        n.is_at_rim =
            n.is_at_rim || (!is_clear && uk_feature_is_side(&sides[side], m->solids[side]));
    }
    return n;
}

/* Sharp features that do not cross have no normal of their own once they touch, and could stop what
 * only slides by. So they count while they are far for their speed, or once they have met. */
void uk_find_closest(uk_meeting *meeting) {
    uk_feature_pair features = meeting->closest;
    const uk_feature *sides = features.sides;
    const double gap = meeting->separation.gap;
    if (sides[0].kind == UK_FEATURE_FACE || sides[1].kind == UK_FEATURE_FACE) {
        try_face(meeting, sides[1].kind == UK_FEATURE_FACE);
        return;
    }
    const nature n = nature_of(meeting);
    const double room = gap + (n.is_at_rim ? 0 : n.roundness);
    const bool has_met = meeting->time > 0 || gap < -END_CLEARANCE;
    const bool counts =
        room > END_CLEARANCE && (meeting->travel < 0.75 * room || gap < END_CLEARANCE);
    if (!has_met && !n.crosses && !counts) {
        return;
    }
    try_ends(meeting);
    const bool are_lines = sides[0].kind == UK_FEATURE_LINE && sides[1].kind == UK_FEATURE_LINE;
    if ((n.is_parallel && are_lines) || (n.roundness == 0 && !n.crosses && !counts)) {
        if (has_met && (n.roundness == 0 || meeting->time == 1)) {
            uk_find_frozen(meeting);
        }
        return;
    }
    if (meeting->solids[0]->part_count > 0 && n.roundness == 0 && !n.crosses) {
        features.weight = 0; /* Its mesh's other ridges have the smoothing. */
    }
    features.is_anchored = n.roundness == 0 && !(n.crosses && n.can_follow);
    if (n.roundness > 0 && are_lines && !n.can_follow) {
        features.sides[0].hold = UK_HOLD_PINNED;
    }
    emit(meeting, &features);
}

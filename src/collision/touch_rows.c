#include "src/collision/touch_rows.h"

typedef struct recorder {
    const uk_touch *touch;
    const uk_touch_inputs *inputs;
    uk_tape *tape;
    uk_touch_rows *rows;
} recorder;

static uk_vec3 outward_of(const uk_closest *closest, int side) {
    return uk_vec3_scale(uk_outward(side), closest->normal);
}

/* The vectors in a face whose products with its spans make the identity. */
static void dual_spans(const uk_piece *face, uk_vec3 duals[2]) {
    const uk_vec3 area = uk_vec3_cross(face->spans[0], face->spans[1]);
    const uk_vec3 scaled = uk_vec3_scale(1 / uk_vec3_dot(area, area), area);
    duals[0] = uk_vec3_cross(face->spans[1], scaled);
    duals[1] = uk_vec3_cross(scaled, face->spans[0]);
}

/* Each side's point as it would move if it did not slide. */
static void record_material(const recorder *r, int side) {
    const uk_touch *touch = r->touch;
    const uk_piece *piece = &touch->pieces[side];
    uk_touch_rows *rows = r->rows;
    if (r->inputs->params->count > 0) {
        rows->pieces[side] = uk_piece_record(&touch->features.sides[side], r->inputs, r->tape);
    }
    if (rows->pieces[side].any) {
        uk_vec3 at = touch->start.at[side];
        if (piece->kind == UK_FEATURE_FACE) {
            uk_vec3 duals[2];
            dual_spans(piece, duals);
            const uk_vec3 offset = uk_vec3_sub(touch->start.points[side], piece->origin);
            at = (uk_vec3){uk_vec3_dot(duals[0], offset), uk_vec3_dot(duals[1], offset), 0};
        }
        rows->held[side] = uk_piece_record_point(&rows->pieces[side], at, true, r->tape);
        rows->radii[side] =
            uk_tape_sum(r->tape, 1, rows->pieces[side].radius, at.x, rows->pieces[side].taper);
    }
    rows->points[side] = uk_touch_record_motion(touch, r->inputs, side, touch->start.points[side],
                                                rows->held[side], r->tape);
}

static void slide(const recorder *r, int side, uk_row3 by) {
    r->rows->held[side] = uk_tape_plus3(r->tape, r->rows->held[side], 1, by);
    r->rows->points[side] = uk_tape_plus3(r->tape, r->rows->points[side], 1, by);
}

/* Along a line or round a rim, by scale row, in units of at.x or radians. */
static void slide_along(const recorder *r, int side, double scale, uk_row row) {
    const uk_piece *piece = &r->touch->pieces[side];
    const uk_vec3 tangent = uk_piece_tangent(piece, r->touch->start.at[side]);
    slide(r, side, UK_SUM3(r->tape, uk_term_along(scale, tangent, row)));
    r->rows->radii[side] = uk_tape_sum(r->tape, 1, r->rows->radii[side], scale * piece->taper, row);
}

static uk_row3 record_heights(const recorder *r, int side, uk_row3 d_normal) {
    const uk_row3 d_outward = uk_tape_plus3(r->tape, (uk_row3){0}, uk_outward(side), d_normal);
    return uk_piece_record_heights(
        &r->touch->pieces[side], &r->rows->pieces[side], outward_of(&r->touch->start, side),
        uk_touch_turn_rows(r->touch, r->inputs, side), d_outward, r->tape);
}

static void slide_to_support(const recorder *r, int side, uk_row3 d_normal) {
    slide(r, side,
          uk_piece_record_support(&r->touch->pieces[side], outward_of(&r->touch->start, side),
                                  record_heights(r, side, d_normal), r->tape));
}

static uk_piece_rows record_fence(const uk_touch *touch, const uk_touch_inputs *inputs,
                                  uk_tape *tape) {
    const uk_feature edge = uk_line_feature(touch->features.sides[touch->flat_side].geom,
                                            touch->features.fence[0], touch->features.fence[1], 0);
    return uk_piece_record(&edge, inputs, tape);
}

/* (normal x fence) . (point - fence's origin) stays 0. */
static void slide_to_fence(const recorder *r, int side) {
    const uk_touch *touch = r->touch;
    const int flat = touch->flat_side;
    const uk_piece fence = uk_touch_fence(touch, r->inputs->solids, r->inputs->frames[0]);
    const uk_piece_rows edge = record_fence(touch, r->inputs, r->tape);
    const uk_row3 d_origin =
        uk_touch_record_motion(touch, r->inputs, flat, fence.origin, edge.origin, r->tape);
    const uk_vec3 offset = uk_vec3_sub(touch->start.points[side], fence.origin);
    const uk_vec3 across = uk_vec3_cross(touch->start.normal, fence.spans[0]);
    const uk_vec3 on_span = uk_vec3_cross(offset, touch->start.normal);
    uk_tape_add3(r->tape, 1, across, r->rows->points[side]);
    uk_tape_add3(r->tape, -1, across, d_origin);
    uk_tape_add3(r->tape, 1, uk_vec3_cross(fence.spans[0], offset), r->rows->normal);
    uk_tape_add3(r->tape, 1, on_span, edge.spans[0]);
    uk_tape_add3(r->tape, 1, uk_vec3_cross(fence.spans[0], on_span),
                 uk_touch_turn_rows(touch, r->inputs, flat));
    const uk_row error = uk_tape_close(r->tape);
    slide_along(r, side, -1 / uk_vec3_dot(across, touch->pieces[side].spans[0]), error);
}

static void record_distance(const recorder *r) {
    uk_tape_add3(r->tape, 1, r->touch->start.normal, r->rows->points[1]);
    uk_tape_add3(r->tape, -1, r->touch->start.normal, r->rows->points[0]);
    r->rows->distance = uk_tape_close(r->tape);
}

static void record_plane_normal(const recorder *r) {
    const uk_touch *touch = r->touch;
    const int flat = touch->flat_side;
    uk_touch_rows *rows = r->rows;
    if (touch->method == UK_TOUCH_ON_FACE && rows->pieces[flat].any) {
        uk_vec3 duals[2];
        dual_spans(&touch->pieces[flat], duals);
        const uk_row3 heights =
            uk_piece_record_heights(&touch->pieces[flat], &rows->pieces[flat], touch->start.normal,
                                    (uk_row3){0}, (uk_row3){0}, r->tape);
        rows->held_normal = UK_SUM3(r->tape, uk_term_along(-1, duals[0], heights.x),
                                    uk_term_along(-1, duals[1], heights.y));
    } else if (rows->pieces[flat].any) {
        const uk_row3 turn =
            uk_geom_record_turn(touch->features.sides[flat].geom, r->inputs, r->tape);
        rows->held_normal = UK_SUM3(r->tape, uk_term_cross(-1, touch->start.normal, turn));
    }
    rows->normal = rows->held_normal;
    if (touch->links[flat] != UK_WORLD) {
        rows->normal = UK_SUM3(
            r->tape, uk_term_scaled(1, rows->held_normal),
            uk_term_cross(-1, touch->start.normal, uk_touch_turn_rows(touch, r->inputs, flat)));
    }
}

static void record_on_plane(const recorder *r, bool whole) {
    const uk_touch *touch = r->touch;
    const int flat = touch->flat_side;
    const int other = 1 - flat;
    uk_touch_rows *rows = r->rows;
    record_plane_normal(r);
    if (touch->slides[other] && uk_piece_is_curved(&touch->pieces[other])) {
        slide_to_support(r, other, rows->normal);
    } else if (touch->slides[other]) {
        slide_to_fence(r, other);
    }
    record_distance(r);
    if (whole || touch->links[flat] != UK_WORLD) {
        const double sign = -uk_outward(flat);
        slide(r, flat,
              UK_SUM3(r->tape, uk_term_scaled(1, rows->points[other]),
                      uk_term_scaled(-1, rows->points[flat]),
                      uk_term_along(sign, touch->start.normal, rows->distance),
                      uk_term_scaled(sign * touch->start.distance, rows->normal)));
    }
}

/* How the equations of uk_closest_system change before the normal turns and the points slide. */
static void record_errors(const recorder *r, const uk_closest_system *system, uk_row errors[4]) {
    const uk_touch *touch = r->touch;
    for (int side = 0; side < 2; side++) {
        const uk_feature_kind kind = touch->pieces[side].kind;
        errors[2 + side] = 0;
        if (kind == UK_FEATURE_DOME) {
            slide_to_support(r, side, (uk_row3){0});
        } else if (touch->slides[side]) {
            const uk_vec3 at = touch->start.at[side];
            const uk_row3 heights = record_heights(r, side, (uk_row3){0});
            const double scale = -1 / system->speeds[side];
            uk_tape_add3(r->tape, scale,
                         kind == UK_FEATURE_RIM ? (uk_vec3){-at.y, at.x, 0} : uk_vec3_basis(0),
                         heights);
            uk_tape_add(r->tape, scale, r->rows->pieces[side].taper);
            errors[2 + side] = uk_tape_close(r->tape);
        }
    }
    for (int k = 0; k < 2; k++) {
        uk_tape_add3(r->tape, 1, system->across[k], r->rows->points[1]);
        uk_tape_add3(r->tape, -1, system->across[k], r->rows->points[0]);
        errors[k] = uk_tape_close(r->tape);
    }
}

static void record_between(const recorder *r) {
    const uk_touch *touch = r->touch;
    uk_touch_rows *rows = r->rows;
    uk_closest_system system;
    if (uk_closest_system_invert(touch->pieces, touch->slides, &touch->start, &system)) {
        uk_row errors[4];
        uk_row changes[4];
        record_errors(r, &system, errors);
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++) {
                uk_tape_add(r->tape, system.inverse[i][j], errors[j]);
            }
            changes[i] = uk_tape_close(r->tape);
        }
        rows->normal = UK_SUM3(r->tape, uk_term_along(1, system.across[0], changes[0]),
                               uk_term_along(1, system.across[1], changes[1]));
        for (int side = 0; side < 2; side++) {
            const uk_piece *piece = &touch->pieces[side];
            if (piece->kind == UK_FEATURE_DOME) {
                const uk_mat3 bend = uk_piece_curvature(piece, outward_of(&touch->start, side));
                slide(r, side,
                      UK_SUM3(r->tape, {uk_mat3_scale(uk_outward(side), bend), rows->normal}));
            } else if (touch->slides[side]) {
                slide_along(r, side, 1 / system.speeds[side], changes[2 + side]);
            }
        }
    }
    record_distance(r);
    if (touch->flat_side == 0) {
        rows->held_normal =
            UK_SUM3(r->tape, uk_term_scaled(1, rows->normal),
                    uk_term_cross(1, touch->start.normal, uk_touch_turn_rows(touch, r->inputs, 0)));
    }
}

UK_KERNEL void uk_touch_record_start(const uk_touch *touch, const uk_touch_inputs *inputs,
                                     bool whole, uk_tape *tape, uk_touch_rows *rows) {
    const recorder r = {touch, inputs, tape, rows};
    *rows = (uk_touch_rows){0};
    record_material(&r, 0);
    record_material(&r, 1);
    if (touch->method == UK_TOUCH_ON_FACE || touch->method == UK_TOUCH_FROZEN) {
        record_on_plane(&r, whole);
    } else {
        record_between(&r);
    }
    uk_tape_add(tape, 1, rows->distance);
    uk_tape_add(tape, -1, rows->radii[0]);
    uk_tape_add(tape, -1, rows->radii[1]);
    rows->gap = uk_tape_close(tape);
}

/* Points that are followed are the closest, so their sliding does not change the gap. */
UK_KERNEL uk_row uk_touch_record_end_gap(const uk_touch *touch, const uk_touch_inputs *inputs,
                                         const uk_touch_rows *rows, uk_tape *tape) {
    const uk_closest *end = &touch->end;
    uk_row3 within[2];
    for (int side = 0; side < 2; side++) {
        within[side] = touch->is_followed[side]
                           ? uk_piece_record_point(&rows->pieces[side], end->at[side], true, tape)
                           : rows->held[side];
        within[side] = uk_touch_record_carried(touch, inputs, side, within[side], tape);
    }
    if (uk_rows_any(rows->held_normal)) {
        const int flat = touch->flat_side;
        const uk_row3 d_normal =
            uk_touch_record_carried(touch, inputs, flat, rows->held_normal, tape);
        const uk_vec3 from = touch->start.points[flat];
        const uk_vec3 anchor =
            uk_vec3_add(from, uk_pose_displace(inputs->frames[1]->links[touch->links[flat]].motion,
                                               uk_touch_own(touch, flat, from)));
        uk_tape_add3(tape, uk_outward(flat), uk_vec3_sub(end->points[1 - flat], anchor), d_normal);
    }
    for (int side = 0; side < 2; side++) {
        const uk_vec6 push =
            uk_wrench_at(uk_touch_own(touch, side, end->points[side]), end->normal, (uk_vec3){0});
        uk_tape_add6(tape, -uk_outward(side), &push, &inputs->twists[1][touch->links[side]]);
        uk_tape_add3(tape, -uk_outward(side), end->normal, within[side]);
        if (touch->is_followed[side]) {
            uk_tape_add(tape, -1, rows->pieces[side].radius);
            uk_tape_add(tape, -end->at[side].x, rows->pieces[side].taper);
        } else {
            uk_tape_add(tape, -1, rows->radii[side]);
        }
    }
    return uk_tape_close(tape);
}

/* Worked out in the axes that the rolling side had at the start. */
uk_row3 uk_touch_record_end_spoke(const uk_touch *touch, const uk_touch_inputs *inputs,
                                  const uk_touch_rows *rows, uk_tape *tape) {
    const int side = touch->flat_side == 0; /* The one that is not flat. */
    if (!rows->pieces[side].any && !uk_rows_any(rows->held_normal)) {
        return (uk_row3){0};
    }
    const uk_mat3 back = uk_mat3_transpose(uk_link_turn(inputs->frames[1], touch->links[side]));
    const uk_vec3 outward = uk_mat3_apply(back, outward_of(&touch->end, side));
    const uk_row3 d_normal =
        uk_touch_record_carried(touch, inputs, 1 - side, rows->held_normal, tape);
    const uk_row3 d_outward = UK_SUM3(tape, {uk_mat3_scale(uk_outward(side), back), d_normal});
    const uk_piece *piece = &touch->pieces[side];
    const uk_row3 heights =
        uk_piece_record_heights(piece, &rows->pieces[side], outward, (uk_row3){0}, d_outward, tape);
    const uk_row3 slid = uk_piece_record_support(piece, outward, heights, tape);
    const uk_row3 grown =
        uk_piece_record_point(&rows->pieces[side], touch->end.at[side], false, tape);
    return uk_touch_record_carried(touch, inputs, side, uk_tape_plus3(tape, slid, 1, grown), tape);
}

/* What the parameters do to a side's axis, before it is made unit again. */
static uk_term3 axis_reshaping(const uk_touch *touch, const uk_touch_inputs *inputs,
                               const uk_touch_rows *rows, int side, uk_tape *tape) {
    const uk_piece *piece = &touch->pieces[side];
    if (piece->kind == UK_FEATURE_FACE && touch->features.is_fenced) {
        const uk_piece fence = uk_touch_fence(touch, inputs->solids, inputs->frames[0]);
        return uk_term_scaled(1 / uk_vec3_norm(fence.spans[0]),
                              record_fence(touch, inputs, tape).spans[0]);
    }
    if (piece->kind == UK_FEATURE_FACE) {
        return uk_term_scaled(uk_outward(side), rows->held_normal);
    }
    const int geom = touch->features.sides[side].geom;
    return piece->kind == UK_FEATURE_LINE
               ? uk_term_scaled(1 / uk_vec3_norm(piece->spans[0]), rows->pieces[side].spans[0])
               : uk_term_cross(-1, uk_mat3_apply(inputs->solids[geom].rotation, uk_vec3_basis(2)),
                               uk_geom_record_turn(geom, inputs, tape));
}

uk_row uk_touch_record_weight(const uk_touch *touch, const uk_touch_inputs *inputs,
                              const uk_touch_rows *rows, uk_tape *tape) {
    const uk_weight weight = uk_touch_weigh(touch, inputs->solids, inputs->frames[0]);
    if (weight.slope == 0) {
        return 0;
    }
    const uk_term3 reshapings[2] = {axis_reshaping(touch, inputs, rows, 0, tape),
                                    axis_reshaping(touch, inputs, rows, 1, tape)};
    for (int side = 0; side < 2; side++) {
        const uk_vec3 own = weight.axes[side];
        const uk_vec3 other = weight.axes[1 - side];
        uk_tape_add3(tape, weight.slope, uk_vec3_cross(own, other),
                     uk_touch_turn_rows(touch, inputs, side));
        uk_tape_add3(tape, weight.slope,
                     uk_mat3_apply(reshapings[side].matrix, uk_vec3_reject(other, own)),
                     reshapings[side].rows);
    }
    return uk_tape_close(tape);
}

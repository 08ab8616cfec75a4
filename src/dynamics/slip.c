/*   slip = drift - mean turn x drift / 2 + turn_1 x lever_1 - turn_0 x lever_0 + conveyed.
 *
 * The drift is the relative displacement of two markers fixed in the links: the closest points of
 * the cores at the start, or the centre of what rolls on a flat side. Each lever leads from a
 * marker to the contact, halfway through its rolling. The mean turn is that of the normal, and its
 * term keeps two bodies that turn together from slipping. That is exact for pivoting on a corner
 * and for rolling on a plane. */
#include "src/dynamics/slip.h"

/* A side's share of the mean turn. */
static double turn_share(const uk_touch *touch, int side) {
    return touch->flat_side < 0 ? 0.5 : touch->flat_side == side;
}

/* At the start. */
static uk_vec3 marker_of(const uk_touch *touch, int side) {
    return uk_touch_rolling_side(touch) == side ? touch->pieces[side].origin
                                                : touch->start.points[side];
}

/* A geom's surface velocity, in world axes, and the contact as seen from its origin. */
typedef struct belt {
    uk_mat3 rotation;
    uk_vec3 origin;
    uk_vec3 linear;
    uk_vec3 angular;
    uk_vec3 arm;
} belt;

static belt belt_of(const uk_stepper *stepper, const uk_contact_role *contact, int side) {
    const int geom = contact->touch.features.sides[side].geom;
    const double *velocity = stepper->model->description.geoms.items[geom].surface_velocity;
    const uk_place place =
        uk_touch_place(&contact->touch, stepper->search.solids, side, &stepper->start);
    return (belt){place.rotation, place.position,
                  uk_mat3_apply(place.rotation, uk_vec3_load(velocity)),
                  uk_mat3_apply(place.rotation, uk_vec3_load(velocity + 3)),
                  uk_vec3_sub(contact->point, place.position)};
}

void uk_slip_begin(const uk_stepper *stepper, uk_contact_role *contact) {
    contact->slip.conveyed = (uk_vec3){0};
    for (int side = 0; side < 2 && stepper->has_rich_friction; side++) {
        const belt b = belt_of(stepper, contact, side);
        contact->slip.conveyed =
            uk_vec3_add_scaled(contact->slip.conveyed, -uk_outward(side) * stepper->h,
                               uk_vec3_add(b.linear, uk_vec3_cross(b.angular, b.arm)));
    }
}

UK_KERNEL void uk_slip_measure(const uk_stepper *stepper, uk_contact_role *contact) {
    const uk_touch *touch = &contact->touch;
    uk_slip *slip = &contact->slip;
    const int rolling = uk_touch_rolling_side(touch);
    uk_vec3 point = contact->point;
    if (rolling >= 0) {
        const uk_vec3 spoke =
            uk_vec3_sub(touch->start.points[rolling], touch->pieces[rolling].origin);
        point = uk_vec3_add_scaled(point, 0.5, uk_vec3_sub(touch->end_spoke, spoke));
    }
    uk_vec3 drift = {0};
    uk_vec3 swing = {0};
    slip->mean_turn = (uk_vec3){0};
    for (int side = touch->links[0] == UK_WORLD; side < 2; side++) {
        const int link = touch->links[side];
        const uk_vec3 marker = marker_of(touch, side);
        const uk_vec3 own = uk_touch_own(touch, side, marker);
        const uk_vec3 travel = uk_pose_displace(stepper->end.links[link].motion, own);
        const uk_vec3 turn = stepper->links[link].turn;
        slip->markers[side] = uk_vec3_add(own, travel);
        slip->levers[side] = uk_vec3_sub(point, marker);
        drift = uk_vec3_sub(travel, drift);
        swing = uk_vec3_sub(uk_vec3_cross(turn, slip->levers[side]), swing);
        slip->mean_turn = uk_vec3_add_scaled(slip->mean_turn, turn_share(touch, side), turn);
    }
    for (int side = touch->links[0] == UK_WORLD; side < 2; side++) {
        slip->levers[side] = uk_vec3_add_scaled(
            slip->levers[side], uk_outward(side) * turn_share(touch, side) / 2, drift);
    }
    slip->total = uk_vec3_add_scaled(uk_vec3_add(uk_vec3_add(drift, swing), slip->conveyed), -0.5,
                                     uk_vec3_cross(slip->mean_turn, drift));
}

/* The slopes of  direction . slip.  The stored levers include their share of the drift. */
static uk_vec3 on_drift(const uk_slip *slip, uk_vec3 direction) {
    return uk_vec3_add_scaled(direction, -0.5, uk_vec3_cross(direction, slip->mean_turn));
}

static uk_vec3 on_turn(const uk_slip *slip, int side, uk_vec3 direction) {
    return uk_vec3_scale(-uk_outward(side), uk_vec3_cross(slip->levers[side], direction));
}

static uk_vec3 on_lever(const uk_stepper *stepper, const uk_touch *touch, int side,
                        uk_vec3 direction) {
    return uk_vec3_scale(-uk_outward(side),
                         uk_vec3_cross(direction, stepper->links[touch->links[side]].turn));
}

UK_KERNEL void uk_slip_slopes(const uk_stepper *stepper, const uk_contact_role *contact,
                              const uk_vec3 *directions, uk_constraint *c) {
    const uk_touch *touch = &contact->touch;
    const uk_slip *slip = &contact->slip;
    const bool rolls = uk_touch_rolling_side(touch) >= 0;
    for (int side = touch->links[0] == UK_WORLD; side < 2; side++) {
        const uk_mat3 spoke_slope =
            rolls ? uk_touch_spoke_slope(touch, &stepper->end, side) : (uk_mat3){0};
        for (int row = 1; row < c->end_row; row++) {
            const uk_vec3 direction = directions[row - 1];
            uk_vec3 torque = uk_link_bend(&stepper->links[touch->links[side]], 1,
                                          on_turn(slip, side, direction));
            if (rolls) {
                const uk_vec3 on_point = uk_vec3_add(on_lever(stepper, touch, 0, direction),
                                                     on_lever(stepper, touch, 1, direction));
                torque = uk_vec3_add_scaled(torque, 0.5,
                                            uk_mat3_apply_transposed(spoke_slope, on_point));
            }
            c->right[side][row] =
                uk_wrench_at(slip->markers[side],
                             uk_vec3_scale(-uk_outward(side), on_drift(slip, direction)), torque);
        }
    }
}

static void record_belt(const uk_stepper *stepper, const uk_contact_role *contact, int side,
                        uk_contact_rows *rows) {
    const uk_touch *touch = &contact->touch;
    const int geom = touch->features.sides[side].geom;
    const uk_row first = uk_param_row(rows->inputs.params, UK_FIELD_GEOM_SURFACE_VELOCITY, geom, 0);
    const belt b = belt_of(stepper, contact, side);
    const uk_row3 d_origin = uk_touch_record_motion(
        touch, &rows->inputs, side, b.origin,
        uk_geom_record_position(geom, &rows->inputs, rows->tape), rows->tape);
    const uk_mat3 arm = uk_mat3_skew(b.arm);
    const uk_mat3 per_turn = uk_mat3_add_scaled(uk_mat3_multiply(arm, uk_mat3_skew(b.angular)), -1,
                                                uk_mat3_skew(b.linear));
    const uk_row3 given[2] = {{first, first + 1, first + 2}, {first + 3, first + 4, first + 5}};
    const uk_row3 change = UK_SUM3(
        rows->tape, {per_turn, uk_touch_record_turn(touch, &rows->inputs, side, rows->tape)},
        uk_term_cross(1, b.angular, rows->point), uk_term_cross(-1, b.angular, d_origin),
        {uk_mat3_scale(first != 0, b.rotation), given[0]},
        {uk_mat3_scale(-(first != 0), uk_mat3_multiply(arm, b.rotation)), given[1]});
    rows->conveyed =
        uk_tape_plus3(rows->tape, rows->conveyed, -uk_outward(side) * stepper->h, change);
}

void uk_slip_prepare_rows(const uk_stepper *stepper, const uk_contact_role *contact,
                          uk_contact_rows *rows) {
    const uk_touch *touch = &contact->touch;
    const uk_touch_inputs *inputs = &rows->inputs;
    uk_tape *tape = rows->tape;
    const int rolling = uk_touch_rolling_side(touch);
    uk_row3 markers[2] = {rows->touch.points[0], rows->touch.points[1]};
    uk_row3 held[2] = {rows->touch.held[0], rows->touch.held[1]};
    uk_row3 point = rows->point;
    if (rolling >= 0) {
        held[rolling] = rows->touch.pieces[rolling].origin;
        markers[rolling] = uk_touch_record_motion(touch, inputs, rolling, marker_of(touch, rolling),
                                                  held[rolling], tape);
        const uk_row3 end_spoke = uk_touch_record_end_spoke(touch, inputs, &rows->touch, tape);
        point = UK_SUM3(tape, uk_term_scaled(1, point), uk_term_scaled(0.5, end_spoke),
                        uk_term_scaled(-0.5, rows->touch.points[rolling]),
                        uk_term_scaled(0.5, markers[rolling]));
    }
    rows->lag = rows->conveyed = rows->levers[0] = (uk_row3){0};
    for (int side = touch->links[0] == UK_WORLD; side < 2; side++) {
        const uk_row3 at_end = uk_touch_record_carried(touch, inputs, side, held[side], tape);
        rows->lag =
            uk_tape_plus3(tape, uk_tape_plus3(tape, markers[side], -1, at_end), -1, rows->lag);
        const bool is_same =
            point.x == markers[side].x && point.y == markers[side].y && point.z == markers[side].z;
        rows->levers[side] = is_same ? (uk_row3){0} : uk_tape_plus3(tape, point, -1, markers[side]);
    }
    if (stepper->has_rich_friction || inputs->params->used[UK_FIELD_GEOM_SURFACE_VELOCITY]) {
        record_belt(stepper, contact, 0, rows);
        record_belt(stepper, contact, 1, rows);
    }
}

UK_KERNEL void uk_slip_record(const uk_stepper *stepper, const uk_contact_role *contact,
                              const uk_contact_rows *rows, uk_vec3 direction) {
    const uk_touch *touch = &contact->touch;
    uk_tape_add3(rows->tape, -1, on_drift(&contact->slip, direction), rows->lag);
    uk_tape_add3(rows->tape, 1, direction, rows->conveyed);
    for (int side = touch->links[0] == UK_WORLD; side < 2; side++) {
        uk_tape_add3(rows->tape, 1, on_lever(stepper, touch, side, direction), rows->levers[side]);
        uk_turn_record(stepper, rows, touch->links[side], on_turn(&contact->slip, side, direction));
    }
}

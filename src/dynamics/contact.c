/* Slip over the step is   h slip = drift + spin x lever.
 *
 * The drift is the relative displacement of two points fixed in the links: the closest points of
 * the cores at the start, or a rolling rim's centre. The spin is the links' turns, shared out by
 * their distances to the contact, and the lever leads from the cores to the contact, averaged over
 * both ends of the step. That is exact for pivoting on a corner and for rolling on a plane. */
#include "src/dynamics/contact.h"

#include "src/dynamics/constraints.h"

/* m: a contact that no joint moves by more than this per radian, or this much per metre, is
 * immobile; one that they move by less than FULL_LEVER undoes its overlap more slowly. */
static const double IMMOBILE_LEVER = 1e-9;
static const double FULL_LEVER = 0.125;

/* Below this the friction cone is left out: its squares would underflow. */
static const double LEAST_MU = 1e-30;

/* How much of the gap lies between the second surface and the contact point. */
static double gap_share(const uk_touch *touch) {
    return touch->cores[0].link == UK_WORLD ? 0 : 0.5;
}

/* From the second core to the contact point, against the normal. */
static double stand_off(const uk_touch *touch) {
    return touch->cores[1].radius + gap_share(touch) * touch->start.gap;
}

/* Cores in deep overlap are too close to give a lever. */
static bool has_lever(const uk_touch *touch) {
    return !touch->on_plane &&
           touch->start.distance > (touch->cores[0].radius + touch->cores[1].radius) / 100;
}

static void set_left_sides(uk_contact_site *contact, uk_constraint *c) {
    const uk_touch *touch = &contact->touch;
    const uk_vec3 normal = touch->start.normal;
    contact->point = uk_vec3_add_scaled(touch->start.points[1], -stand_off(touch), normal);
    contact->directions[0] = normal;
    contact->directions[1] = uk_vec3_perpendicular(normal);
    contact->directions[2] = uk_vec3_cross(normal, contact->directions[1]);
    contact->shares[1] = has_lever(touch) ? stand_off(touch) / touch->start.distance : 1;
    contact->shares[0] = 1 - contact->shares[1];
    for (int row = 0; row < c->end_row; row++) {
        const uk_vec3 direction = contact->directions[row];
        c->left[1][row] = uk_wrench_at(contact->point, direction, (uk_vec3){0});
        c->left[0][row] = uk_wrench_at(uk_vec3_add(contact->point, touch->shift),
                                       uk_vec3_scale(-1, direction), (uk_vec3){0});
    }
}

/* The most that a joint between the two links changes the gap, up to FULL_LEVER. */
static double leverage(const uk_stepper *stepper, const uk_constraint *c) {
    const uk_tree_node *nodes = stepper->model->tree.nodes;
    int path[2] = {c->nodes[0], c->nodes[1]};
    double most = 0;
    while (path[0] != path[1] && most < FULL_LEVER) {
        const int side = path[1] > path[0];
        const uk_tree_node node = nodes[path[side]];
        for (int j = node.first; j < node.first + node.count; j++) {
            most = uk_max(most, fabs(uk_vec6_dot(&c->left[side][0], &stepper->start.axes[j])));
        }
        path[side] = node.parent;
    }
    return uk_min(most, FULL_LEVER);
}

UK_KERNEL uk_admission uk_contact_add(uk_stepper *stepper, uk_feature_pair features) {
    const uk_model *model = stepper->model;
    const int geoms[2] = {features.sides[0].geom, features.sides[1].geom};
    const uint64_t key = uk_site_key(UK_SITE_CONTACT, geoms[0], geoms[1], features.id);
    if (uk_constraints_has(stepper, key)) {
        return UK_CONTACT_KNOWN;
    }
    uk_site *site = NULL;
    uk_constraint *c = uk_constraints_draft(stepper, UK_SITE_CONTACT, key, &site);
    if (!c) {
        return UK_CONTACT_NO_MEMORY;
    }
    uk_contact_site *contact = &site->contact;
    uk_touch *touch = &contact->touch;
    uk_touch_open(touch, model, features, &stepper->start);
    contact->friction = uk_geoms_friction(model, geoms[0], geoms[1]);
    c->nodes[0] = touch->cores[0].link;
    c->nodes[1] = touch->cores[1].link;
    c->mu = contact->friction.mu > LEAST_MU ? contact->friction.mu : 0;
    c->end_row = c->mu > 0 ? 3 : 1;
    set_left_sides(contact, c);
    const double lever = leverage(stepper, c);
    if (lever < IMMOBILE_LEVER) {
        uk_touch_update(touch, &stepper->end);
        const double allowance = 1e-7;
        return touch->end.gap < uk_min(0, touch->start.gap) - allowance ? UK_CONTACT_UNSTOPPABLE
                                                                        : UK_CONTACT_IMMOBILE;
    }
    const double *mobility = model->scales.geom_mobility;
    const double total_mobility = mobility[geoms[0]] + mobility[geoms[1]];
    c->mass = total_mobility > 0 ? 1 / total_mobility : model->scales.total_mass;
    c->friction_share = c->mu * c->mu / (1 + c->mu * c->mu);
    site->clearance.start_gap = touch->start.gap;
    /* A power of two, which has no derivative to carry. */
    site->clearance.speed_unit = lever < FULL_LEVER ? ldexp(1, ilogb(lever / FULL_LEVER)) : 1;
    uk_constraint_apply_clearance(stepper, site, c);
    return uk_constraints_accept(stepper) ? UK_CONTACT_ADDED : UK_CONTACT_NO_MEMORY;
}

/* The point of the link whose drift counts: at the start, from its own tree's origin. */
static uk_vec3 marker_of(const uk_touch *touch, int side) {
    return uk_touch_is_rolling_rim(touch) ? touch->start.segments[side].centre
                                          : uk_touch_own_point(touch, &touch->start, side);
}

static uk_vec3 lever_of(const uk_touch *touch, uk_vec3 drift) {
    if (!touch->on_plane) {
        return uk_vec3_add_scaled(uk_vec3_sub(touch->start.points[0], touch->start.points[1]), -0.5,
                                  drift);
    }
    if (uk_touch_is_rolling_rim(touch)) {
        return uk_vec3_scale(0.5,
                             uk_vec3_add(uk_rim_spoke(&touch->start), uk_rim_spoke(&touch->end)));
    }
    return uk_vec3_scale(-touch->cores[1].radius, touch->start.normal);
}

static void measure_slip(const uk_stepper *stepper, uk_contact_site *contact) {
    const uk_touch *touch = &contact->touch;
    uk_vec3 drift = {0};
    contact->spin = (uk_vec3){0};
    for (int side = touch->cores[0].link == UK_WORLD; side < 2; side++) {
        const int link = touch->cores[side].link;
        const uk_vec3 marker = marker_of(touch, side);
        const uk_vec3 travel = uk_pose_displace(stepper->end.links[link].motion, marker);
        contact->markers[side] = uk_vec3_add(marker, travel);
        drift = uk_vec3_sub(travel, drift);
        contact->spin =
            uk_vec3_add_scaled(contact->spin, contact->shares[side], stepper->links[link].turn);
    }
    contact->lever = lever_of(touch, drift);
    contact->slip = uk_vec3_add(drift, uk_vec3_cross(contact->spin, contact->lever));
}

UK_KERNEL void uk_contact_evaluate(const uk_stepper *stepper, uk_site *site, uk_constraint *c) {
    uk_contact_site *contact = &site->contact;
    const double rate = 1 / stepper->h;
    uk_touch_update(&contact->touch, &stepper->end);
    c->value[0] = rate * (contact->touch.end.gap - site->clearance.floor);
    if (uk_constraint_has_friction(c)) {
        measure_slip(stepper, contact);
        c->value[1] = rate * uk_vec3_dot(contact->directions[1], contact->slip);
        c->value[2] = rate * uk_vec3_dot(contact->directions[2], contact->slip);
    }
}

/* d(tangent . h slip) = on_drift . d(drift) + on_spin . d(spin) + on_lever . d(lever), where the
 * part of the lever that follows the drift is counted with the drift. */
typedef struct slip_slopes {
    uk_vec3 on_drift;
    uk_vec3 on_spin;
    uk_vec3 on_lever;
} slip_slopes;

static slip_slopes slopes_along(const uk_contact_site *contact, uk_vec3 tangent) {
    const uk_vec3 on_lever = uk_vec3_cross(tangent, contact->spin);
    return (slip_slopes){uk_vec3_add_scaled(tangent, contact->touch.on_plane ? 0 : -0.5, on_lever),
                         uk_vec3_cross(contact->lever, tangent), on_lever};
}

UK_KERNEL void uk_contact_differentiate(const uk_stepper *stepper, const uk_site *site,
                                        uk_constraint *c) {
    const uk_contact_site *contact = &site->contact;
    const uk_touch *touch = &contact->touch;
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        const double sign = side ? 1 : -1;
        const uk_mat3 turn_slope = stepper->links[c->nodes[side]].turn_slope;
        c->right[side][0] = uk_wrench_at(uk_touch_own_point(touch, &touch->end, side),
                                         uk_vec3_scale(sign, touch->end.normal), (uk_vec3){0});
        for (int row = 1; row < c->end_row; row++) {
            const slip_slopes slopes = slopes_along(contact, contact->directions[row]);
            uk_vec3 on_turn =
                uk_vec3_scale(contact->shares[side], uk_mat3_apply(turn_slope, slopes.on_spin));
            if (uk_touch_is_rolling_rim(touch)) {
                on_turn = uk_vec3_add_scaled(
                    on_turn, 0.5,
                    uk_mat3_apply_transposed(uk_rim_spoke_slope(touch, &touch->end),
                                             slopes.on_lever));
            }
            c->right[side][row] =
                uk_wrench_at(contact->markers[side], uk_vec3_scale(sign, slopes.on_drift), on_turn);
        }
    }
}

uk_vec3 uk_contact_friction(const uk_site *site, const uk_constraint *c) {
    const uk_vec3 *directions = site->contact.directions;
    return uk_vec3_add_scaled(uk_vec3_scale(c->point.impulse[1], directions[1]),
                              c->point.impulse[2], directions[2]);
}

static uk_vec3 impulse_of(const uk_site *site, const uk_constraint *c) {
    return uk_vec3_add_scaled(uk_contact_friction(site, c), c->point.impulse[0],
                              site->contact.directions[0]);
}

uk_contact uk_contact_report(const uk_stepper *stepper, int index) {
    const uk_site *site = &stepper->sites.items[index];
    const uk_touch *touch = &site->contact.touch;
    const uk_closest *end = &touch->end;
    uk_contact report = {.size = sizeof report,
                         .geoms = {touch->features.sides[0].geom, touch->features.sides[1].geom},
                         .distance = end->gap};
    const uk_vec3 midway =
        uk_vec3_add_scaled(end->points[1], -touch->cores[1].radius - end->gap / 2, end->normal);
    uk_vec3_store(uk_vec3_add(stepper->end.links[touch->cores[1].link].origin, midway),
                  report.position);
    uk_vec3_store(end->normal, report.normal);
    uk_vec3_store(
        uk_vec3_scale(1 / stepper->h, impulse_of(site, &stepper->constraints.items[index])),
        report.force);
    return report;
}

/* The tangents turn with the normal by the least rotation: d(tangent) = -(tangent . dn) n. Friction
 * is the same in all directions, so their turning about the normal does not matter. */
static void record_impulse(const uk_site *site, const uk_constraint *c, const uk_touch_rows *rows,
                           uk_row d_stand_off, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_contact_site *contact = &site->contact;
    const uk_vec3 normal = contact->directions[0];
    uk_row3 d_point = rows->points[1];
    uk_row3 d_impulse = {0};
    if (uk_rows_any(rows->normal) || d_stand_off) {
        d_point = UK_SUM3(tape, uk_term_scaled(1, d_point), uk_term_along(-1, normal, d_stand_off),
                          uk_term_scaled(-stand_off(&contact->touch), rows->normal));
        const uk_mat3 slope =
            uk_mat3_add_scaled(uk_mat3_diagonal(c->point.impulse[0]), -1,
                               uk_mat3_outer(normal, uk_contact_friction(site, c)));
        d_impulse = UK_SUM3(tape, {slope, rows->normal});
    }
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        const uk_vec3 point =
            side ? contact->point : uk_vec3_add(contact->point, contact->touch.shift);
        uk_tape_add_force(tape, &partials->equations.wrenches[c->nodes[side]], side ? 1 : -1, point,
                          d_point, impulse_of(site, c), d_impulse);
    }
}

/* With the end pose still. */
typedef struct slip_rows {
    uk_row3 lag;   /* Minus the drift. */
    uk_row3 lever; /* Less the part that follows the drift. */
    uk_row share;  /* Of the second link. */
} slip_rows;

static uk_row3 record_marker_lag(const uk_touch *touch, int side, const uk_touch_inputs *inputs,
                                 const uk_touch_rows *rows, uk_tape *tape) {
    const int link = touch->cores[side].link;
    const bool rolling_rim = uk_touch_is_rolling_rim(touch);
    const uk_row3 within = rolling_rim ? rows->centre_shift : rows->held[side];
    const uk_row3 at_start = rolling_rim ? uk_tape_move_point(tape, &inputs->twists[0][link],
                                                              marker_of(touch, 1), within)
                                         : rows->points[side];
    const uk_row3 at_end =
        uk_rows_any(within) ? UK_SUM3(tape, {uk_link_turn(inputs->frames, link), within}) : within;
    return uk_tape_plus3(tape, at_start, -1, at_end);
}

static slip_rows record_slip_parts(const uk_contact_site *contact, const uk_touch_inputs *inputs,
                                   const uk_touch_rows *rows, uk_row d_stand_off, uk_tape *tape) {
    const uk_touch *touch = &contact->touch;
    slip_rows parts = {.lag = record_marker_lag(touch, 1, inputs, rows, tape)};
    if (uk_touch_is_rolling_rim(touch)) {
        parts.lever =
            UK_SUM3(tape, uk_term_along(1 / touch->rim_radius, contact->lever, rows->rim_radius),
                    {uk_mat3_scale(0.5, uk_rim_spoke_slope(touch, &touch->start)),
                     uk_rows_angular(&inputs->twists[0][touch->cores[1].link])});
    } else if (touch->on_plane && rows->radii[1]) {
        parts.lever = UK_SUM3(tape, uk_term_along(-1, touch->start.normal, rows->radii[1]));
    } else if (!touch->on_plane) {
        parts.lag =
            uk_tape_plus3(tape, parts.lag, -1, record_marker_lag(touch, 0, inputs, rows, tape));
        parts.lever = uk_tape_plus3(tape, rows->points[0], -1, rows->points[1]);
    }
    if (has_lever(touch)) {
        const double inverse = 1 / touch->start.distance;
        parts.share =
            uk_tape_sum(tape, inverse, d_stand_off, -inverse * contact->shares[1], rows->distance);
    }
    return parts;
}

/* A turn theta of the start pose changes a link's turn by -T theta. The end pose's part is the
 * constraint's own right side. */
static void record_slip(const uk_stepper *stepper, const uk_site *site, const uk_constraint *c,
                        const slip_rows *parts, uk_row3 d_normal, uk_partials *partials,
                        uk_row *values) {
    uk_tape *tape = &partials->tape;
    const uk_contact_site *contact = &site->contact;
    const double rate = 1 / stepper->h;
    const uk_vec3 relative_turn =
        uk_vec3_sub(stepper->links[c->nodes[1]].turn, stepper->links[c->nodes[0]].turn);
    for (int row = 1; row < 3; row++) {
        const uk_vec3 tangent = contact->directions[row];
        const slip_slopes slopes = slopes_along(contact, tangent);
        uk_tape_add3(tape, -rate, slopes.on_drift, parts->lag);
        uk_tape_add3(tape, rate, slopes.on_lever, parts->lever);
        uk_tape_add(tape, rate * uk_vec3_dot(slopes.on_spin, relative_turn), parts->share);
        uk_tape_add3(tape, -rate * uk_vec3_dot(contact->directions[0], contact->slip), tangent,
                     d_normal);
        for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
            const int link = c->nodes[side];
            uk_tape_add3(tape, -rate * contact->shares[side],
                         uk_mat3_apply_transposed(stepper->links[link].turn_slope, slopes.on_spin),
                         uk_rows_angular(&partials->start.twists[link]));
            uk_tape_add6(tape, rate, &c->right[side][row], &partials->end.twists[link]);
        }
        values[row] = uk_tape_close(tape);
    }
}

static void record_coefficients(const uk_site *site, const uk_constraint *c, uk_partials *partials,
                                uk_constraint_rows *rows) {
    uk_tape *tape = &partials->tape;
    const uk_contact_site *contact = &site->contact;
    /* The last resort has fixed the bound, and mu no longer acts. */
    for (int side = 0; side < 2 && c->mu > 0; side++) {
        uk_tape_add(tape, contact->friction.shares[side],
                    uk_param_row(&partials->params, UK_FIELD_GEOM_FRICTION,
                                 contact->touch.features.sides[side].geom, 0));
    }
    rows->mu = uk_tape_close(tape);
    const double growth = 1 + c->mu * c->mu;
    rows->friction_kappa = uk_tape_sum(tape, c->friction_share, rows->kappa,
                                       2 * c->kappa * c->mu / (growth * growth), rows->mu);
}

void uk_contact_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_site *site = &stepper->sites.items[index];
    const uk_constraint *c = &stepper->constraints.items[index];
    const uk_touch *touch = &site->contact.touch;
    const uk_clearance *clearance = &site->clearance;
    const uk_touch_inputs inputs = {stepper->model,
                                    &partials->params,
                                    {&stepper->start, &stepper->end},
                                    {partials->start.twists, partials->end.twists}};
    const uk_touch_rows geometry = uk_touch_record(touch, &inputs, tape);
    uk_constraint_rows *rows = &partials->equations.constraints.items[index];
    rows->value[0] = uk_tape_sum(tape, 1 / stepper->h, geometry.end_gap,
                                 -clearance->floor_slope / stepper->h, geometry.start_gap);
    rows->kappa = uk_tape_sum(tape, c->mass * touch->weight * clearance->softness_slope,
                              geometry.start_gap, c->mass * clearance->softness, geometry.weight);
    const uk_row d_stand_off =
        uk_tape_sum(tape, 1, geometry.radii[1], gap_share(touch), geometry.start_gap);
    record_impulse(site, c, &geometry, d_stand_off, partials);
    if (uk_constraint_has_friction(c)) {
        const slip_rows parts =
            record_slip_parts(&site->contact, &inputs, &geometry, d_stand_off, tape);
        record_slip(stepper, site, c, &parts, geometry.normal, partials, rows->value);
        record_coefficients(site, c, partials, rows);
    }
}

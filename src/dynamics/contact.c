#include "src/dynamics/contact.h"

#include "src/dynamics/constraints.h"
#include "src/dynamics/grips.h"

/* m: a contact that no joint moves by more than this per radian, or this much per metre, is
 * immobile; one that they move by less than FULL_LEVER undoes its overlap more slowly. */
static const double IMMOBILE_LEVER = 1e-9;
static const double FULL_LEVER = 0.125;

/* How much of the gap lies between the second surface and the contact point. */
static double gap_share(const uk_touch *touch) {
    return touch->links[0] == UK_WORLD ? 0 : 0.5;
}

/* From the second core to the contact point, against the normal. */
static double stand_off(const uk_touch *touch) {
    return touch->start.radii[1] + gap_share(touch) * touch->start.gap;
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

/* The gap at the start, as far as any overlap in it is real. One too shallow for the search to see
 * may be, and in a jam cannot be undone at once. */
static double honest_gap(const uk_touch *touch) {
    const double unseen = 1e-6;
    const double overlap = touch->features.overlap;
    return overlap > 0 && touch->start.gap < -overlap - unseen ? -overlap : touch->start.gap;
}

static void set_normal_row(uk_contact_role *contact, uk_constraint *c) {
    const uk_touch *touch = &contact->touch;
    const uk_vec3 normal = contact->frame[0] = touch->start.normal;
    contact->point = uk_vec3_add_scaled(touch->start.points[1], -stand_off(touch), normal);
    for (int side = 0; side < 2; side++) {
        c->nodes[side] = touch->links[side];
        c->left[side][0] = uk_wrench_at(uk_touch_own(touch, side, contact->point),
                                        uk_vec3_scale(-uk_outward(side), normal), (uk_vec3){0});
    }
}

UK_KERNEL uk_admission uk_contact_add(uk_stepper *stepper, const uk_feature_pair *features,
                                      uint64_t key) {
    if (uk_constraints_has(stepper, key)) {
        return UK_CONTACT_KNOWN;
    }
    uk_role *role = NULL;
    uk_constraint *c = uk_constraints_draft(stepper, UK_ROLE_CONTACT, key, &role);
    if (!c) {
        return UK_CONTACT_NO_MEMORY;
    }
    uk_contact_role *contact = &role->contact;
    uk_touch *touch = &contact->touch;
    const uk_solid *solids = stepper->search.solids;
    uk_touch_open(touch, solids, features, &stepper->start);
    set_normal_row(contact, c);
    const double lever = leverage(stepper, c);
    if (!(lever >= IMMOBILE_LEVER)) {
        uk_touch_update(touch, &stepper->end);
        const double allowance = 1e-7;
        return touch->end.gap < uk_min(0, touch->start.gap) - allowance ? UK_CONTACT_UNSTOPPABLE
                                                                        : UK_CONTACT_IMMOBILE;
    }
    const uk_scales *scales = &stepper->model->scales;
    const double mobility = scales->geom_mobility[features->sides[0].geom] +
                            scales->geom_mobility[features->sides[1].geom];
    c->mass = mobility > 0 ? 1 / mobility : scales->total_mass;
    contact->weight =
        stepper->smoothing > 0 ? uk_touch_weigh(touch, solids, &stepper->start).value : 0;
    contact->impact = -1;
    uk_grips_begin(stepper, role, c);
    role->clearance.start_gap = honest_gap(touch);
    /* A power of two, which has no derivative to carry. */
    role->clearance.speed_unit = lever < FULL_LEVER ? ldexp(1, ilogb(lever / FULL_LEVER)) : 1;
    uk_constraint_apply_clearance(stepper, role, c);
    return uk_constraints_accept(stepper) && uk_grips_add_followers(stepper) ? UK_CONTACT_ADDED
                                                                             : UK_CONTACT_NO_MEMORY;
}

UK_KERNEL void uk_contact_evaluate(const uk_stepper *stepper, uk_role *role, uk_constraint *c) {
    uk_touch_update(&role->contact.touch, &stepper->end);
    c->value[0] = (role->contact.touch.end.gap - role->clearance.floor) * (1 / stepper->h);
    uk_grips_evaluate(stepper, role, c);
}

UK_KERNEL void uk_contact_differentiate(const uk_stepper *stepper, const uk_role *role,
                                        uk_constraint *c) {
    const uk_touch *touch = &role->contact.touch;
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        c->right[side][0] =
            uk_wrench_at(uk_touch_own(touch, side, touch->end.points[side]),
                         uk_vec3_scale(-uk_outward(side), touch->end.normal), (uk_vec3){0});
    }
    uk_grips_differentiate(stepper, role, c);
}

/* On the second geom: the impulse, or else the angular impulse. */
static uk_vec3 impulse_of(const uk_role *role, const uk_constraint *c, bool is_torque) {
    uk_vec3 sum = uk_vec3_scale(is_torque ? 0 : c->point.impulse[0], role->contact.frame[0]);
    for (int k = 0; k < role->contact.grip_count; k++) {
        if (uk_grip_is_torque(&role[k].grip) == is_torque) {
            sum = uk_vec3_add(sum, uk_grip_impulse(&role[k], &c[k]));
        }
    }
    return sum;
}

uk_contact uk_contact_report(const uk_stepper *stepper, int index) {
    const uk_role *role = &stepper->roles.items[index];
    const uk_touch *touch = &role->contact.touch;
    const uk_closest *end = &touch->end;
    uk_contact report = {.size = sizeof report,
                         .geoms = {touch->features.sides[0].geom, touch->features.sides[1].geom},
                         .distance = end->gap};
    const uk_vec3 midway =
        uk_vec3_add_scaled(end->points[1], -end->radii[1] - end->gap / 2, end->normal);
    uk_vec3_store(uk_vec3_add(stepper->end.links[touch->links[1]].origin, midway), report.position);
    uk_vec3_store(end->normal, report.normal);
    uk_vec3_store(impulse_of(role, &stepper->constraints.items[index], false), report.force);
    uk_vec3_store(impulse_of(role, &stepper->constraints.items[index], true), report.torque);
    return report;
}

static void record_normal_row(const uk_stepper *stepper, int index, const uk_contact_rows *rows,
                              uk_constraint_rows *own) {
    const uk_role *role = &stepper->roles.items[index];
    const uk_touch *touch = &role->contact.touch;
    const uk_clearance *clearance = &role->clearance;
    const double mass = stepper->constraints.items[index].mass;
    const double rate = 1 / stepper->h;
    const uk_row start_gap = clearance->start_gap == touch->start.gap ? rows->touch.gap : 0;
    const uk_row end_gap = uk_touch_record_end_gap(touch, &rows->inputs, &rows->touch, rows->tape);
    uk_tape_add(rows->tape, rate, end_gap);
    uk_tape_add(rows->tape, -rate * clearance->floor_slope, start_gap);
    if (role->contact.impact >= 0 && !clearance->pinched) {
        uk_tape_add(rows->tape, -rate, stepper->impacts.items[role->contact.impact].floor_row);
    }
    own->value[0] = uk_tape_close(rows->tape);
    if (clearance->softness > 0) {
        const uk_row weight =
            uk_touch_record_weight(touch, &rows->inputs, &rows->touch, rows->tape);
        own->kappa =
            uk_tape_sum(rows->tape, mass * role->contact.weight * clearance->softness_slope,
                        start_gap, mass * clearance->softness, weight);
    }
}

UK_KERNEL void uk_contact_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_role *role = &stepper->roles.items[index];
    const uk_constraint *c = &stepper->constraints.items[index];
    const uk_contact_role *contact = &role->contact;
    const uk_touch *touch = &contact->touch;
    uk_contact_rows rows = {.tape = tape, .inputs = uk_contact_inputs(stepper, partials)};
    uk_touch_record_start(touch, &rows.inputs, false, tape, &rows.touch);
    record_normal_row(stepper, index, &rows, &partials->equations.constraints.items[index]);
    const uk_row d_stand_off =
        uk_tape_sum(tape, 1, rows.touch.radii[1], gap_share(touch), rows.touch.gap);
    rows.point = rows.touch.points[1];
    if (uk_rows_any(rows.touch.normal) || d_stand_off) {
        rows.point = UK_SUM3(tape, uk_term_scaled(1, rows.point),
                             uk_term_along(-1, contact->frame[0], d_stand_off),
                             uk_term_scaled(-stand_off(touch), rows.touch.normal));
    }
    const uk_row3 d_friction = uk_grips_record(stepper, index, &rows, partials);
    const uk_row3 d_impulse =
        uk_tape_plus3(tape, d_friction, c->point.impulse[0], rows.touch.normal);
    if (partials->turnings) {
        partials->turnings[index] = (uk_turning_rows){rows.point, d_impulse, rows.torque};
    }
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        uk_tape_add_force(tape, &partials->equations.wrenches[c->nodes[side]], -uk_outward(side),
                          uk_touch_own(touch, side, contact->point), rows.point,
                          impulse_of(role, c, false), d_impulse);
    }
}

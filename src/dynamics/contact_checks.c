#include "src/dynamics/contact_checks.h"

#include "src/dynamics/contact.h"

/* Of the kinetic energy at the start. */
static const double ALLOWED_GAIN = 0.02;
static const double FALL_SHARE = 0.3; /* Of m (g h)^2. */
/* rad. Past the first, a contact's gap and slip no longer tell what work its impulse does. Past the
 * second, it can land though it was lifting at the start, without any force to press it down. */
static const double SUSPECT_TURN = 0.1;
static const double TUMBLE = 1;
static const double NOTICEABLE = 1e-6; /* m */
/* A point may come round onto a face from behind its plane at this slope. */
static const double STEEPEST_APPROACH = 0.1;

/* m: how far the closest point moves over the two surfaces. */
static double wandering(const uk_stepper *stepper, const uk_touch *touch) {
    const uk_vec3 point = touch->start.points[1];
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        const uk_vec3 carried = uk_pose_displace(stepper->end.links[touch->links[side]].motion,
                                                 uk_touch_own(touch, side, point));
        sum += uk_vec3_norm(uk_vec3_sub(uk_vec3_sub(touch->end.points[1], point), carried));
    }
    return sum;
}

/* A face's plane has no bounds, so a solid that tumbles can strike with it what it never reaches.
 * That may stop its spin, so the spin at the start counts too. */
static bool is_out_of_reach(const uk_stepper *stepper, const uk_touch *touch) {
    const int side = touch->flat_side;
    if (side < 0 || touch->links[side] == UK_WORLD) {
        return false;
    }
    const uk_link_step *link = &stepper->links[touch->links[side]];
    if (uk_max(uk_vec3_norm(link->turn), stepper->h * uk_vec3_norm(uk_angular(&link->twist))) <
        TUMBLE) {
        return false;
    }
    const uk_solid *solid = &stepper->search.solids[touch->features.sides[side].geom];
    const uk_vec3 centre =
        uk_frame_point(&stepper->end.links[touch->links[side]], uk_solid_centre(solid));
    const uk_vec3 point = uk_touch_own(touch, side, touch->end.points[1 - side]);
    return uk_vec3_norm(uk_vec3_sub(point, centre)) > solid->bound + touch->end.radii[1 - side];
}

bool uk_contacts_are_misplaced(const uk_stepper *stepper) {
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        if (role->kind != UK_ROLE_CONTACT ||
            !uk_contact_is_loaded(&stepper->constraints.items[i])) {
            continue;
        }
        const uk_touch *touch = &role->contact.touch;
        const double seeming_overlap = role->clearance.start_gap - touch->start.gap;
        if ((touch->end.passed && touch->start.gap > -uk_max(touch->start.distance, NOTICEABLE)) ||
            (seeming_overlap > NOTICEABLE &&
             seeming_overlap > STEEPEST_APPROACH * wandering(stepper, touch)) ||
            is_out_of_reach(stepper, touch)) {
            return true;
        }
    }
    return false;
}

static bool is_squeezed(const uk_stepper *stepper) {
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        if (stepper->roles.items[i].kind == UK_ROLE_CONTACT &&
            c->point.impulse[0] >
                c->mass * stepper->pace * uk_min(1, stepper->model->scales.length)) {
            return true;
        }
    }
    return false;
}

/* J: what the contacts' impulses do along the twists that the stepper holds. */
static double work_along_twists(const uk_stepper *stepper) {
    double work = 0;
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        for (int side = c->nodes[0] == UK_WORLD; side < 2 && uk_constraint_is_on_nodes(c); side++) {
            for (int row = 0; row < c->end_row; row++) {
                work += c->point.impulse[row] *
                        uk_vec6_dot(&c->left[side][row], &stepper->twists[c->nodes[side]]);
            }
        }
    }
    return work;
}

/* J: a contact that opens its gap or runs as a belt may add energy, and so may a step's fall. */
static double accounted_work(const uk_stepper *stepper) {
    double work = 0;
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        const uk_constraint *c = &stepper->constraints.items[i];
        if (role->kind == UK_ROLE_CONTACT) {
            const uk_contact_role *contact = &role->contact;
            const double opening = uk_max(0, contact->touch.end.gap - role->clearance.start_gap);
            const double belt = c->mu > 0 ? 2 * c->mu * uk_vec3_norm(contact->slip.conveyed) : 0;
            work +=
                c->point.impulse[0] *
                    ((opening + belt) / stepper->h + 1e-3 * stepper->problem.speed_scale) +
                FALL_SHARE * c->mass * stepper->problem.speed_scale * stepper->problem.speed_scale;
        }
    }
    return work;
}

/* An impulse changes the kinetic energy by its product with the mean of the velocities before and
 * after. */
bool uk_contacts_add_energy(uk_stepper *stepper) {
    if (stepper->largest_turn < SUSPECT_TURN && !is_squeezed(stepper)) {
        return false;
    }
    const uk_tree *tree = &stepper->model->tree;
    uk_tree_spread(tree, stepper->start.axes, stepper->u, stepper->twists);
    double gain = work_along_twists(stepper) / 2 - accounted_work(stepper);
    uk_tree_spread(tree, stepper->start.axes, stepper->velocity, stepper->twists);
    gain += uk_min(stepper->largest_turn < TUMBLE ? 0 : INFINITY, work_along_twists(stepper)) / 2;
    for (int i = 0; i < tree->node_count; i++) {
        gain -= ALLOWED_GAIN * uk_vec6_dot(&stepper->twists[i], &stepper->links[i].momentum) / 2;
    }
    return gain > 0;
}

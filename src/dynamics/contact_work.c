#include "src/dynamics/contact_work.h"

#include "src/dynamics/contact.h"

/* Of the kinetic energy at the start. */
static const double ALLOWED_GAIN = 0.02;

static bool is_squeezed(const uk_stepper *stepper) {
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        if (stepper->sites.items[i].kind == UK_SITE_CONTACT &&
            c->point.impulse[0] > c->mass * stepper->pace) {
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
        for (int side = c->nodes[0] == UK_WORLD; side < 2 && c->coordinate < 0; side++) {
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
        const uk_site *site = &stepper->sites.items[i];
        const uk_constraint *c = &stepper->constraints.items[i];
        if (site->kind == UK_SITE_CONTACT) {
            const uk_contact_site *contact = &site->contact;
            const double opening = fabs(contact->touch.end.gap - contact->touch.start.gap);
            const double belt = c->mu > 0 ? 2 * c->mu * uk_vec3_norm(contact->slip.conveyed) : 0;
            work += c->point.impulse[0] *
                        ((opening + belt) / stepper->h + 1e-3 * stepper->problem.speed_scale) +
                    c->mass * stepper->problem.speed_scale * stepper->problem.speed_scale;
        }
    }
    return work;
}

/* An impulse changes the kinetic energy by its product with the mean of the velocities before and
 * after. */
bool uk_contacts_add_energy(uk_stepper *stepper) {
    if (!is_squeezed(stepper)) {
        return false;
    }
    const uk_tree *tree = &stepper->model->tree;
    uk_tree_spread(tree, stepper->start.axes, stepper->u, stepper->twists);
    double gain = work_along_twists(stepper) / 2 - accounted_work(stepper);
    uk_tree_spread(tree, stepper->start.axes, stepper->velocity, stepper->twists);
    gain += uk_min(0, work_along_twists(stepper)) / 2;
    for (int i = 0; i < tree->node_count; i++) {
        gain -= ALLOWED_GAIN * uk_vec6_dot(&stepper->twists[i], &stepper->links[i].momentum) / 2;
    }
    return gain > 0;
}

#include "src/dynamics/grips.h"

#include "src/dynamics/constraints.h"
#include "src/model/materials.h"

/* Below this a cone is left out: its squares would underflow. */
static const double LEAST_MU = 1e-30;
static const double ROOT_HALF = 0.70710678118654752440;

/* A cone in terms of the contact's frame. Friction that differs by direction is a round cone of the
 * larger coefficient, on tangents that are shortened to match. */
typedef struct cone_plan {
    int rows;
    double mixes[2][3];    /* Of the normal and the tangents, in each row's direction. */
    uk_coefficient limit;  /* mu is this */
    double limit_scale;    /* times this. */
    int weak_tangent;      /* 1 or 2, or 0 for neither. */
    uk_coefficient weaker; /* Its coefficient. */
} cone_plan;

static const int *geoms_of(const uk_contact_role *contact, int geoms[2]) {
    geoms[0] = contact->touch.features.sides[0].geom;
    geoms[1] = contact->touch.features.sides[1].geom;
    return geoms;
}

static int axis_owner(const uk_stepper *stepper, const uk_contact_role *contact) {
    int geoms[2];
    return stepper->has_rich_friction
               ? uk_geoms_axis_owner(stepper->model, geoms_of(contact, geoms))
               : UK_NO_AXIS;
}

/* In place, since every contact has one, and a copy would wait for each of its small stores. */
static void plan_sliding(const uk_stepper *stepper, const uk_contact_role *contact,
                         uk_grip_kind kind, cone_plan *plan) {
    int geoms[2];
    *plan = (cone_plan){.rows = 2, .mixes = {{0, 1, 0}, {0, 0, 1}}, .limit_scale = 1};
    plan->limit =
        uk_geoms_coefficient(stepper->model, geoms_of(contact, geoms), UK_FIELD_GEOM_FRICTION);
    if (kind != UK_GRIP_SLIDE) {
        plan->rows = 1;
        plan->mixes[0][1] = plan->limit_scale = ROOT_HALF;
        plan->mixes[0][2] = kind == UK_GRIP_RISING_DIAGONAL ? ROOT_HALF : -ROOT_HALF;
    }
    if (axis_owner(stepper, contact) != UK_NO_AXIS) {
        const uk_coefficient along = plan->limit;
        const uk_coefficient across =
            uk_geoms_coefficient(stepper->model, geoms, UK_FIELD_GEOM_CROSS_FRICTION);
        plan->weak_tangent = across.value > along.value ? 1 : 2;
        plan->limit = plan->weak_tangent == 1 ? across : along;
        plan->weaker = plan->weak_tangent == 1 ? along : across;
    }
}

/* A torque's rows are scaled by a length, to be like the others. A power of two has no derivative.
 */
static cone_plan plan_cone(const uk_stepper *stepper, const uk_contact_role *contact,
                           uk_grip_kind kind) {
    if (kind < UK_GRIP_SPIN) {
        cone_plan plan;
        plan_sliding(stepper, contact, kind, &plan);
        return plan;
    }
    int geoms[2];
    const uk_field field =
        kind == UK_GRIP_SPIN ? UK_FIELD_GEOM_SPIN_FRICTION : UK_FIELD_GEOM_ROLL_FRICTION;
    const uk_coefficient limit =
        uk_geoms_coefficient(stepper->model, geoms_of(contact, geoms), field);
    const double length =
        ldexp(1, ilogb(0.7 * uk_max(1e-3, stepper->search.solids[geoms[1]].bound)));
    const double spin = kind == UK_GRIP_SPIN ? length : 0;
    return (cone_plan){.rows = kind == UK_GRIP_SPIN ? 1 : 2,
                       .mixes = {{spin, length - spin, 0}, {0, 0, length}},
                       .limit = limit,
                       .limit_scale = 1 / length};
}

static double mix_of(const cone_plan *plan, int row, int axis) {
    const bool is_weak = axis > 0 && axis == plan->weak_tangent;
    return plan->mixes[row][axis] * (is_weak ? plan->weaker.value / plan->limit.value : 1);
}

static bool has_friction(const cone_plan *plan) {
    return plan->limit.value * plan->limit_scale > LEAST_MU;
}

static void set_cone(const uk_contact_role *contact, const cone_plan *plan, uk_grip *grip,
                     uk_constraint *c) {
    c->mu = plan->limit.value * plan->limit_scale;
    c->friction_share = c->mu * c->mu / (1 + c->mu * c->mu);
    c->end_row = 1 + plan->rows;
    const uk_mat3 frame = {{contact->frame[0], contact->frame[1], contact->frame[2]}};
    for (int row = 0; row < plan->rows; row++) {
        const uk_vec3 mix = {mix_of(plan, row, 0), mix_of(plan, row, 1), mix_of(plan, row, 2)};
        grip->directions[row] = uk_mat3_apply_transposed(frame, mix);
        for (int side = 0; side < 2; side++) {
            const uk_vec3 push = uk_vec3_scale(-uk_outward(side), grip->directions[row]);
            c->left[side][1 + row] =
                uk_grip_is_torque(grip)
                    ? uk_spatial(push, (uk_vec3){0})
                    : uk_wrench_at(uk_touch_own(&contact->touch, side, contact->point), push,
                                   (uk_vec3){0});
        }
    }
}

/* What the first tangent follows, and the side that carries it, or -1 for the world. Without a
 * geom's axis that is as in MuJoCo: a capsule's axis on a plane, else y, or z where y is too steep.
 * False where the tangents' heading does not matter. */
static bool find_guide(const uk_stepper *stepper, const uk_contact_role *contact, uk_vec3 *guide,
                       int *carrier) {
    const int owner = axis_owner(stepper, contact);
    if (owner == UK_NO_AXIS && !stepper->model->description.options.pyramid_cone) {
        return false;
    }
    int geoms[2];
    geoms_of(contact, geoms);
    const uk_geom_spec *specs = stepper->model->description.geoms.items;
    const bool has_axis = owner == 0 || owner == 1;
    if (has_axis ||
        (specs[geoms[0]].shape == UK_SHAPE_PLANE && specs[geoms[1]].shape == UK_SHAPE_CAPSULE)) {
        *carrier = has_axis ? owner : 1;
        const uk_vec3 axis =
            has_axis ? uk_vec3_load(specs[geoms[owner]].friction_axis) : uk_vec3_basis(2);
        *guide = uk_mat3_apply(
            uk_touch_place(&contact->touch, stepper->search.solids, *carrier, &stepper->start)
                .rotation,
            uk_vec3_normalize(axis));
        if (uk_vec3_norm(uk_vec3_cross(*guide, contact->frame[0])) > 1e-6) {
            return true;
        }
    }
    *carrier = -1;
    *guide = uk_vec3_basis(fabs(contact->frame[0].y) < 0.5 ? 1 : 2);
    return true;
}

UK_KERNEL void uk_grips_begin(const uk_stepper *stepper, uk_role *role, uk_constraint *c) {
    uk_contact_role *contact = &role->contact;
    const uk_vec3 normal = contact->frame[0];
    uk_vec3 guide;
    int carrier = 0;
    contact->frame[1] = find_guide(stepper, contact, &guide, &carrier)
                            ? uk_vec3_normalize(uk_vec3_reject(guide, normal))
                            : uk_vec3_perpendicular(normal);
    contact->frame[2] = uk_vec3_cross(normal, contact->frame[1]);
    contact->grip_count = 1;
    int geoms[2];
    if (uk_geoms_condim(stepper->model, geoms_of(contact, geoms)) == 1) {
        return;
    }
    role->grip.kind =
        stepper->model->description.options.pyramid_cone ? UK_GRIP_RISING_DIAGONAL : UK_GRIP_SLIDE;
    cone_plan plan;
    plan_sliding(stepper, contact, role->grip.kind, &plan);
    if (has_friction(&plan)) {
        set_cone(contact, &plan, &role->grip, c);
        uk_slip_begin(stepper, contact);
    }
}

static bool add_follower(uk_stepper *stepper, int leader, uk_grip_kind kind) {
    const cone_plan plan = plan_cone(stepper, &stepper->roles.items[leader].contact, kind);
    if (!has_friction(&plan)) {
        return true;
    }
    uk_role *role = NULL;
    uk_constraint *c =
        uk_constraints_draft(stepper, UK_ROLE_GRIP, stepper->roles.items[leader].key + kind, &role);
    if (!c) {
        return false;
    }
    uk_contact_role *contact = &stepper->roles.items[leader].contact;
    c->is_follower = true;
    c->nodes[0] = contact->touch.links[0];
    c->nodes[1] = contact->touch.links[1];
    c->mass = stepper->constraints.items[leader].mass;
    role->grip.kind = kind;
    set_cone(contact, &plan, &role->grip, c);
    contact->grip_count++;
    return uk_constraints_accept(stepper);
}

bool uk_grips_add_followers(uk_stepper *stepper) {
    if (!stepper->has_rich_friction) {
        return true;
    }
    const int leader = stepper->constraints.count - 1;
    const uk_role *role = &stepper->roles.items[leader];
    int geoms[2];
    const int condim = uk_geoms_condim(stepper->model, geoms_of(&role->contact, geoms));
    return (role->grip.kind != UK_GRIP_RISING_DIAGONAL ||
            add_follower(stepper, leader, UK_GRIP_FALLING_DIAGONAL)) &&
           (condim < 4 || add_follower(stepper, leader, UK_GRIP_SPIN)) &&
           (condim < 6 || add_follower(stepper, leader, UK_GRIP_ROLL));
}

/* What a cone resists: the slip, or the relative turn. */
static uk_vec3 motion_of(const uk_stepper *stepper, const uk_contact_role *contact,
                         const uk_grip *grip) {
    const int *links = contact->touch.links;
    return uk_grip_is_torque(grip)
               ? uk_vec3_sub(stepper->links[links[1]].turn, stepper->links[links[0]].turn)
               : contact->slip.total;
}

void uk_grips_evaluate(const uk_stepper *stepper, uk_role *role, uk_constraint *c) {
    uk_contact_role *contact = &role->contact;
    if (uk_constraint_has_friction(c)) {
        uk_slip_measure(stepper, contact);
    }
    for (int k = 0; k < contact->grip_count; k++) {
        const uk_vec3 rate =
            uk_vec3_scale(1 / stepper->h, motion_of(stepper, contact, &role[k].grip));
        for (int row = 1; row < c[k].end_row; row++) {
            c[k].value[row] = uk_vec3_dot(role[k].grip.directions[row - 1], rate);
        }
        c[k].value[0] = c->value[0];
        c[k].kappa = c->kappa;
        c[k].friction_kappa = c->kappa * c[k].friction_share;
    }
}

static void differentiate_torque(const uk_stepper *stepper, const uk_contact_role *contact,
                                 const uk_grip *grip, uk_constraint *c) {
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        for (int row = 1; row < c->end_row; row++) {
            const uk_vec3 direction = uk_vec3_scale(-uk_outward(side), grip->directions[row - 1]);
            c->right[side][row] =
                uk_spatial(uk_link_bend(&stepper->links[contact->touch.links[side]], 1, direction),
                           (uk_vec3){0});
        }
    }
}

void uk_grips_differentiate(const uk_stepper *stepper, const uk_role *role, uk_constraint *c) {
    for (int k = 0; k < role->contact.grip_count; k++) {
        for (int side = c->nodes[0] == UK_WORLD; side < 2 && k > 0; side++) {
            c[k].right[side][0] = c->right[side][0];
        }
        if (uk_grip_is_torque(&role[k].grip)) {
            differentiate_torque(stepper, &role->contact, &role[k].grip, &c[k]);
        } else if (uk_constraint_has_friction(&c[k])) {
            uk_slip_slopes(stepper, &role->contact, role[k].grip.directions, &c[k]);
        }
    }
}

/* The tangents turn with the normal by the least rotation, and about it to follow their guide. */
static void record_frame(const uk_stepper *stepper, const uk_contact_role *contact,
                         const uk_contact_rows *rows, uk_row3 d_frame[3]) {
    const uk_vec3 *frame = contact->frame;
    uk_vec3 guide;
    int carrier = 0;
    d_frame[0] = rows->touch.normal;
    if (find_guide(stepper, contact, &guide, &carrier)) {
        const double scale = 1 / uk_vec3_dot(guide, frame[1]);
        if (carrier >= 0) {
            const uk_row3 turn =
                uk_touch_record_turn(&contact->touch, &rows->inputs, carrier, rows->tape);
            uk_tape_add3(rows->tape, scale, uk_vec3_cross(guide, frame[2]), turn);
        }
        uk_tape_add3(rows->tape, -scale * uk_vec3_dot(guide, frame[0]), frame[2], d_frame[0]);
    }
    const uk_row heading = uk_tape_close(rows->tape);
    for (int k = 1; k < 3; k++) {
        d_frame[k] = (uk_row3){0};
        if (heading || uk_rows_any(d_frame[0])) {
            d_frame[k] = UK_SUM3(rows->tape,
                                 {uk_mat3_scale(-1, uk_mat3_outer(frame[0], frame[k])), d_frame[0]},
                                 uk_term_along(k == 1 ? 1 : -1, frame[3 - k], heading));
        }
    }
}

static uk_row record_coefficient(const uk_contact_role *contact, const uk_contact_rows *rows,
                                 const uk_coefficient *coefficient) {
    for (int side = 0; side < 2; side++) {
        uk_tape_add(rows->tape, coefficient->shares[side],
                    uk_param_row(rows->inputs.params, coefficient->fields[side],
                                 contact->touch.features.sides[side].geom, 0));
    }
    return uk_tape_close(rows->tape);
}

/* Fills the rows of mu and of the directions. */
static void record_cone(const uk_stepper *stepper, const uk_contact_role *contact,
                        uk_grip_kind kind, const uk_contact_rows *rows, const uk_row3 d_frame[3],
                        uk_row *mu, uk_row3 d_directions[2]) {
    if (kind == UK_GRIP_SLIDE && !stepper->has_rich_friction && rows->inputs.params->count == 0) {
        d_directions[0] = d_frame[1];
        d_directions[1] = d_frame[2];
        return;
    }
    const cone_plan plan = plan_cone(stepper, contact, kind);
    const uk_row limit = record_coefficient(contact, rows, &plan.limit);
    const uk_row weaker = record_coefficient(contact, rows, &plan.weaker);
    const double inverse = 1 / plan.limit.value;
    const uk_row ratio =
        uk_tape_sum(rows->tape, inverse, weaker, -plan.weaker.value * inverse * inverse, limit);
    *mu = uk_tape_sum(rows->tape, plan.limit_scale, limit, 0, 0);
    for (int row = 0; row < plan.rows; row++) {
        d_directions[row] = UK_SUM3(rows->tape, uk_term_scaled(mix_of(&plan, row, 0), d_frame[0]),
                                    uk_term_scaled(mix_of(&plan, row, 1), d_frame[1]),
                                    uk_term_scaled(mix_of(&plan, row, 2), d_frame[2]),
                                    uk_term_along(plan.mixes[row][plan.weak_tangent],
                                                  contact->frame[plan.weak_tangent], ratio));
    }
}

/* The end pose's part is the constraint's own right side. */
static uk_row record_value(const uk_stepper *stepper, const uk_contact_role *contact,
                           const uk_grip *grip, const uk_constraint *c, int row,
                           const uk_contact_rows *rows, uk_row3 d_direction) {
    const double rate = 1 / stepper->h;
    const uk_vec3 direction = uk_vec3_scale(rate, grip->directions[row - 1]);
    uk_tape_add3(rows->tape, rate, motion_of(stepper, contact, grip), d_direction);
    if (!uk_grip_is_torque(grip)) {
        uk_slip_record(stepper, contact, rows, direction);
    }
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        if (uk_grip_is_torque(grip)) {
            uk_turn_record(stepper, rows, c->nodes[side],
                           uk_vec3_scale(-uk_outward(side), direction));
        }
        uk_tape_add6(rows->tape, rate, &c->right[side][row],
                     &rows->inputs.twists[1][c->nodes[side]]);
    }
    return uk_tape_close(rows->tape);
}

static void add_torque(const uk_constraint *c, uk_row3 torque, uk_partials *partials) {
    for (int side = c->nodes[0] == UK_WORLD; side < 2; side++) {
        uk_row6 *wrench = &partials->equations.wrenches[c->nodes[side]];
        const uk_row3 sum =
            uk_tape_plus3(&partials->tape, uk_rows_angular(wrench), -uk_outward(side), torque);
        wrench->v[0] = sum.x;
        wrench->v[1] = sum.y;
        wrench->v[2] = sum.z;
    }
}

UK_KERNEL uk_row3 uk_grips_record(const uk_stepper *stepper, int index, uk_contact_rows *rows,
                                  uk_partials *partials) {
    const uk_role *roles = &stepper->roles.items[index];
    const uk_contact_role *contact = &roles->contact;
    const uk_constraint *cones = &stepper->constraints.items[index];
    uk_constraint_rows *own = &partials->equations.constraints.items[index];
    uk_row3 sums[2] = {{0}}; /* Of forces, and of torques. */
    uk_row3 d_frame[3];
    record_frame(stepper, contact, rows, d_frame);
    if (uk_constraint_has_friction(cones)) {
        uk_slip_prepare_rows(stepper, contact, rows);
    }
    for (int k = !uk_constraint_has_friction(cones); k < contact->grip_count; k++) {
        const uk_constraint *c = &cones[k];
        const uk_grip *grip = &roles[k].grip;
        uk_row3 d_directions[2];
        record_cone(stepper, contact, grip->kind, rows, d_frame, &own[k].mu, d_directions);
        for (int row = 1; row < c->end_row; row++) {
            own[k].value[row] =
                record_value(stepper, contact, grip, c, row, rows, d_directions[row - 1]);
            uk_row3 *sum = &sums[uk_grip_is_torque(grip)];
            *sum = uk_tape_plus3(rows->tape, *sum, c->point.impulse[row], d_directions[row - 1]);
        }
        const double growth = 1 + c->mu * c->mu;
        own[k].mu = c->mu > 0 ? own[k].mu : 0; /* The last resort has fixed the bound. */
        own[k].value[0] = own->value[0];
        own[k].kappa = own->kappa;
        own[k].friction_kappa = uk_tape_sum(rows->tape, c->friction_share, own->kappa,
                                            2 * c->kappa * c->mu / (growth * growth), own[k].mu);
    }
    add_torque(cones, sums[1], partials);
    rows->torque = sums[1];
    return sums[0];
}

#include "src/dynamics/constraints.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/grips.h"
#include "src/dynamics/guess.h"

/* An impulse this many times what would stop the whole model at its pace is no honest one. */
static const double OVERLOAD = 20;
/* Of that limit. A smaller impulse that misses its gap shows the tolerance, and no opposition. */
static const double STRAINED = 3e-4;

static bool reserve_warm_start(uk_warm_start *warm, int count) {
    return UK_RESERVE(warm->forces, count) && uk_key_map_reserve(&warm->index, (unsigned)count);
}

bool uk_constraints_reserve(uk_stepper *stepper) {
    const int contacts = 4 * stepper->search.colliders.count;
    const int ties = stepper->model->linkage.end_tie - stepper->model->linkage.first_tie;
    const int count =
        2 * (stepper->model->nv + stepper->model->linkage.gauges.count) + contacts + 1;
    /* Constraints take kilobytes each, and a large model seldom has all that it could. */
    enum { MOST_AHEAD = 8192 };
    const int ahead = count < MOST_AHEAD ? count : MOST_AHEAD;
    return UK_RESERVE(stepper->constraints, ahead) && UK_RESERVE(stepper->roles, ahead) &&
           uk_cones_reserve(&stepper->ladder.solver.cones, stepper->constraints.capacity) &&
           uk_cones_reserve(&stepper->projector.solver.cones, ties) &&
           UK_RESERVE(stepper->search.found, contacts) &&
           UK_RESERVE(stepper->impacts, stepper->has_restitution ? contacts : 0) &&
           uk_key_map_reserve(&stepper->role_index, (unsigned)count) &&
           reserve_warm_start(&stepper->kept, count) && reserve_warm_start(&stepper->fresh, count);
}

void uk_constraints_free(uk_stepper *stepper) {
    free(stepper->constraints.items);
    free(stepper->roles.items);
    free(stepper->impacts.items);
    uk_key_map_free(&stepper->role_index);
    uk_key_map_free(&stepper->kept.index);
    uk_key_map_free(&stepper->fresh.index);
    free(stepper->kept.forces.items);
    free(stepper->fresh.forces.items);
}

void uk_constraints_clear(uk_stepper *stepper) {
    stepper->constraints.count = stepper->roles.count = stepper->problem.constraint_count = 0;
    uk_key_map_clear(&stepper->role_index);
}

uk_constraint *uk_constraints_draft(uk_stepper *stepper, uk_role_kind kind, uint64_t key,
                                    uk_role **role) {
    const int index = stepper->constraints.count;
    if (!UK_RESERVE(stepper->constraints, index + 1) || !UK_RESERVE(stepper->roles, index + 1)) {
        return NULL;
    }
    stepper->problem.constraints = stepper->constraints.items;
    *role = &stepper->roles.items[index];
    memset(*role, 0, offsetof(uk_role, contact));
    (*role)->kind = kind;
    (*role)->key = key;
    uk_constraint *c = &stepper->constraints.items[index];
    *c = (uk_constraint){.coordinate = -1, .end_row = 1, .impulse_limit = INFINITY};
    return c;
}

static void recall(const uk_stepper *stepper, const uk_role *role, uk_constraint *c) {
    const int index = uk_key_map_get(&stepper->warm->index, role->key);
    if (index < 0) {
        return;
    }
    const uk_remembered force = stepper->warm->forces.items[index];
    c->point.impulse[0] = stepper->kick * force.normal;
    for (int row = 1; row < c->end_row; row++) {
        const uk_vec3 direction =
            uk_role_has_grip(role) ? role->grip.directions[row - 1] : uk_vec3_basis(0);
        c->point.impulse[row] = stepper->kick * uk_vec3_dot(direction, force.friction) /
                                uk_max(1e-30, uk_vec3_dot(direction, direction));
    }
}

bool uk_constraints_accept(uk_stepper *stepper) {
    const int index = stepper->constraints.count;
    const uk_role *role = &stepper->roles.items[index];
    if (!uk_key_map_set(&stepper->role_index, role->key, index)) {
        return false;
    }
    recall(stepper, role, &stepper->constraints.items[index]);
    stepper->constraints.count = stepper->roles.count = stepper->problem.constraint_count =
        index + 1;
    return true;
}

static int circuit_of(const uk_stepper *stepper, const uk_role *role) {
    return role->kind == UK_ROLE_LIMIT && role->line.dof >= 0
               ? stepper->model->dofs[role->line.dof].circuit
               : -1;
}

void uk_constraint_apply_clearance(const uk_stepper *stepper, uk_role *role, uk_constraint *c) {
    uk_clearance *clearance = &role->clearance;
    const bool is_contact = role->kind == UK_ROLE_CONTACT;
    clearance->slack = uk_slack(stepper);
    const double timestep = stepper->model->description.options.timestep;
    uk_clearance_update(clearance, stepper->h, timestep, stepper->smoothing);
    clearance->softness *= stepper->scheme.kick;
    clearance->softness_slope *= stepper->scheme.kick;
    const bool bounces = is_contact && role->contact.impact >= 0 && !clearance->pinched;
    if (bounces) {
        const uk_impact *impact = &stepper->impacts.items[role->contact.impact];
        clearance->floor = impact->floor + (impact->is_from_start ? clearance->start_gap : 0);
        clearance->floor_slope = impact->is_from_start;
        clearance->softness = clearance->softness_slope = 0;
    }
    if (clearance->may_give) {
        c->compliance = uk_clearance_give(clearance).share / c->mass;
    }
    const double weight = is_contact ? role->contact.weight : 1;
    c->kappa = c->mass * (UK_HARDNESS * stepper->kick + weight * clearance->softness);
    c->friction_kappa = c->kappa * c->friction_share;
    role->base = (clearance->start_gap - clearance->floor) / stepper->h;
    c->is_strict = clearance->pinched;
    c->impulse_limit = INFINITY;
    if (uk_clearance_is_recovering(clearance) || clearance->softness > 0 || bounces) {
        const uk_scales *scales = &stepper->model->scales;
        const bool turns = clearance->speed_unit > 1;
        const double mass = c->mass + scales->total_mass * (turns ? scales->length : 1);
        const double speed = stepper->pace + stepper->smoothing / timestep;
        const double push = stepper->external_impulse * (turns ? scales->length : 1);
        c->impulse_limit = OVERLOAD * (scales->mass_growth * mass * speed + push);
    }
}

static bool is_to_blame(const uk_stepper *stepper, const uk_role *role, const uk_constraint *c,
                        uk_outcome outcome) {
    const uk_clearance *clearance = &role->clearance;
    switch (outcome) {
    case UK_OVERLOADED:
        return c->point.impulse[0] > c->impulse_limit;
    case UK_STALLED: /* Friction can lock a wedge against the least speed, which grows as h falls.
                      */
        return uk_clearance_is_recovering(clearance) &&
               clearance->start_gap < -clearance->slack - 9 * UK_SLACK_SPEED * stepper->h;
    case UK_SOLVED: /* Opposed overlaps so shallow that missing them is within the tolerance. */
        return uk_clearance_is_recovering(clearance) &&
               c->value[0] + c->compliance * c->point.impulse[0] < -UK_SLACK_SPEED / 10 &&
               c->point.impulse[0] > STRAINED * c->impulse_limit;
    default:
        return false;
    }
}

static void pinch(uk_stepper *stepper, uk_role *role, uk_constraint *c) {
    role->clearance.pinched = true;
    uk_constraint_apply_clearance(stepper, role, c);
}

/* A loop that jams one of its joints outside a limit jams the others too. */
static void pinch_circuit(uk_stepper *stepper, const uk_problem *problem, const int *roles,
                          int circuit) {
    for (int i = 0; i < problem->constraint_count && circuit >= 0; i++) {
        uk_role *role = uk_role_of(stepper, roles, i);
        if (circuit_of(stepper, role) == circuit && uk_clearance_is_recovering(&role->clearance)) {
            pinch(stepper, role, &problem->constraints[i]);
        }
    }
}

bool uk_constraints_seem_opposed(const uk_stepper *stepper, const uk_problem *problem,
                                 const int *roles) {
    for (int i = 0; i < problem->constraint_count && !uk_problem_is_crowd(problem); i++) {
        if (is_to_blame(stepper, uk_role_of(stepper, roles, i), &problem->constraints[i],
                        UK_SOLVED)) {
            return true;
        }
    }
    return false;
}

bool uk_constraints_pinch(uk_stepper *stepper, const uk_problem *problem, const int *roles,
                          uk_outcome outcome) {
    /* What a throng has left of its overlap must be undone, or it would add up. */
    const bool may_be_left = outcome != UK_OVERLOADED && uk_problem_is_throng(problem);
    const double least_depth = may_be_left ? 2 * stepper->h * problem->throng_overlap : -INFINITY;
    bool any = false;
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_role *role = uk_role_of(stepper, roles, i);
        if (-role->clearance.start_gap > least_depth &&
            is_to_blame(stepper, role, &problem->constraints[i], outcome)) {
            any = true;
            pinch(stepper, role, &problem->constraints[i]);
            pinch_circuit(stepper, problem, roles, circuit_of(stepper, role));
        }
    }
    for (int i = 0; i < problem->constraint_count && any; i++) {
        problem->constraints[i].point = (uk_cone_point){0};
    }
    return any;
}

bool uk_constraints_remember(uk_stepper *stepper) {
    uk_warm_start *fresh = &stepper->fresh;
    if (!reserve_warm_start(fresh, stepper->constraints.count + 1)) {
        return false;
    }
    uk_key_map_clear(&fresh->index);
    uk_remembered *forces = fresh->forces.items;
    int count = 0;
    const double trust = uk_guess_next_trust(stepper);
    if (trust > 0) { /* First, since a memo may have no room for the last. */
        forces[count] = (uk_remembered){.normal = trust};
        uk_key_map_set(&fresh->index, UK_TRUST_KEY, count++);
    }
    const double rate = 1 / stepper->kick;
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        const uk_constraint *c = &stepper->constraints.items[i];
        const uk_vec3 friction = uk_role_has_grip(role) ? uk_grip_impulse(role, c)
                                                        : (uk_vec3){c->point.impulse[1], 0, 0};
        forces[count] = (uk_remembered){rate * c->point.impulse[0], uk_vec3_scale(rate, friction)};
        uk_key_map_set(&fresh->index, role->key, count++);
    }
    stepper->warm = fresh;
    return true;
}

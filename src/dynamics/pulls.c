#include "src/dynamics/pulls.h"

#include "src/dynamics/constraints.h"

enum { PULL_DETAIL = 2 }; /* In a key, after the two ends of the range. */

static double rate_before(const uk_stepper *stepper, uk_line line) {
    return line.dof >= 0 ? stepper->u_before[line.dof] : stepper->gauges[line.gauge].before;
}

/* The time for which kp looks ahead. */
static double foresight(const uk_stepper *stepper, const uk_pull *pull) {
    return pull->acts_at_start ? 0 : stepper->h;
}

void uk_pull_begin(uk_stepper *stepper, double place, uk_pull *pull) {
    const uk_scheme *scheme = &stepper->scheme;
    pull->at_rest = pull->force;
    pull->resistance = 0;
    if (pull->kp != 0 || pull->kv != 0) {
        const double before = rate_before(stepper, pull->line);
        const double h = foresight(stepper, pull);
        pull->at_rest -= pull->gear * (pull->kp * (place + uk_sensed_travel(scheme, h, 0, before)) +
                                       pull->kv * uk_sensed_rate(scheme, 0, before));
        const double per_rate =
            pull->kp * uk_sensed_travel(scheme, h, 1, 0) + pull->kv * scheme->rate_now;
        /* A tendon within one link has no rate to resist, but it still loads the welds. */
        pull->resistance = uk_line_moves(stepper, pull->line) ? pull->gear * per_rate : 0;
        stepper->any_pull_resists = stepper->any_pull_resists || pull->resistance != 0;
    }
    const double clamped = uk_clamp(pull->at_rest, pull->range[0], pull->range[1]);
    pull->is_clamped = pull->resistance == 0 && clamped != pull->at_rest;
    pull->at_rest = pull->is_clamped ? clamped : pull->at_rest;
    const double scale = stepper->kick * pull->gear;
    if (pull->line.dof >= 0) {
        stepper->drive[pull->line.dof] += scale * pull->at_rest;
        stepper->problem.matrix.diagonal[pull->line.dof] += scale * pull->resistance;
    } else if (pull->line.gauge >= 0 && pull->resistance == 0) {
        uk_gauge_push(stepper, pull->line.gauge, scale * pull->at_rest);
    }
}

/* A constraint with the value  scale (F - offset) / mass,  which yields to its own impulse. */
static uk_constraint *draft(uk_stepper *stepper, uk_role_kind kind, int index, int detail,
                            double scale, double offset) {
    const uk_pull *pull = &stepper->pulls[index];
    uk_role *role = NULL;
    uk_constraint *c = uk_constraints_draft(
        stepper, kind, uk_role_key(UK_ROLE_FORCE_LIMIT, index, 0, detail), &role);
    if (c) {
        uk_line_attach(stepper, pull->line, role, c);
        role->pull = index;
        role->sign = copysign(1, scale);
        role->base = scale * (pull->at_rest - offset) / c->mass;
        c->compliance = 1 / c->mass;
        c->coordinate_right = -scale * pull->resistance / c->mass;
    }
    return c;
}

bool uk_pulls_add(uk_stepper *stepper) {
    for (int p = 0; stepper->any_pull_resists && p < stepper->pull_count; p++) {
        const uk_pull *pull = &stepper->pulls[p];
        if (pull->line.gauge < 0 || pull->resistance == 0) {
            continue;
        }
        uk_constraint *c =
            draft(stepper, UK_ROLE_PULL, p, PULL_DETAIL, -stepper->kick * pull->gear, 0);
        if (!c) {
            return false;
        }
        c->is_bilateral = true;
        if (!uk_constraints_accept(stepper)) {
            return false;
        }
    }
    return true;
}

static void add_sensed(const uk_stepper *stepper, const uk_pull *pull, double place,
                       uk_pull_rows rows, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_scheme *scheme = &stepper->scheme;
    const uk_gauge_rows line = uk_line_rows(partials, pull->line);
    const double h = foresight(stepper, pull);
    const double now = uk_line_rate(stepper, pull->line);
    const double before = rate_before(stepper, pull->line);
    const double sensed_place = place + uk_sensed_travel(scheme, h, now, before);
    const double sensed_rate = uk_sensed_rate(scheme, now, before);
    uk_tape_add(tape, -pull->gear * pull->kp, line.start);
    uk_tape_add(tape, pull->resistance / stepper->h, line.lag);
    uk_tape_add(tape,
                -pull->gear *
                    (pull->kp * uk_sensed_travel(scheme, h, 0, 1) + pull->kv * scheme->rate_before),
                line.before);
    uk_tape_add(tape, -pull->kp * sensed_place - pull->kv * sensed_rate, rows.gear);
    uk_tape_add(tape, -pull->gear * sensed_place, rows.kp);
    uk_tape_add(tape, -pull->gear * sensed_rate, rows.kv);
}

uk_row uk_pull_record(const uk_stepper *stepper, int pull, double place, uk_pull_rows rows,
                      uk_partials *partials) {
    const uk_pull *own = &stepper->pulls[pull];
    const bool has_line = own->line.dof >= 0 || own->line.gauge >= 0;
    if (!own->is_clamped) {
        uk_tape_add(&partials->tape, 1, rows.force);
        if (has_line && (own->kp != 0 || own->kv != 0 || rows.kp || rows.kv)) {
            add_sensed(stepper, own, place, rows, partials);
        }
    }
    rows.force = uk_tape_close(&partials->tape);
    partials->pulls[pull] = rows;
    if (has_line) {
        uk_line_record_push(stepper, own->line, stepper->kick * own->gear, rows.force, partials);
        uk_line_record_push(stepper, own->line, stepper->kick * uk_pull_force(stepper, own),
                            rows.gear, partials);
    }
    return rows.force;
}

/* The slack is (sign kick (F - bound) + gamma) / mass: zero once gamma has taken back the excess.
 */
static bool add_force_limit(uk_stepper *stepper, int index, int end) {
    if (uk_constraints_has(stepper, uk_role_key(UK_ROLE_FORCE_LIMIT, index, 0, end))) {
        return true;
    }
    const uk_pull *pull = &stepper->pulls[index];
    const double sign = end ? -1 : 1;
    uk_constraint *c =
        draft(stepper, UK_ROLE_FORCE_LIMIT, index, end, sign * stepper->kick, pull->range[end]);
    if (!c) {
        return false;
    }
    c->kappa = c->mass * UK_HARDNESS * stepper->kick;
    c->coordinate_left = sign * pull->gear;
    return uk_constraints_accept(stepper);
}

bool uk_force_limits_find(uk_stepper *stepper, bool predicting) {
    for (int p = 0; stepper->any_pull_resists && p < stepper->pull_count; p++) {
        const uk_pull *pull = &stepper->pulls[p];
        if (pull->resistance == 0) {
            continue;
        }
        const double force = uk_pull_force(stepper, pull);
        const double margin = predicting ? fabs(force) / 4 : 0;
        if ((force - margin < pull->range[0] && !add_force_limit(stepper, p, 0)) ||
            (force + margin > pull->range[1] && !add_force_limit(stepper, p, 1))) {
            return false;
        }
    }
    return true;
}

void uk_force_limit_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const uk_role *role = &stepper->roles.items[index];
    const uk_constraint *c = &stepper->constraints.items[index];
    const uk_pull_rows rows = partials->pulls[role->pull];
    partials->equations.constraints.items[index].value[0] =
        uk_tape_sum(&partials->tape, role->sign * stepper->kick / c->mass, rows.force, 0, 0);
    uk_line_record_push(stepper, role->line, role->sign * c->point.impulse[0], rows.gear, partials);
}

#include "src/dynamics/ties.h"

#include <stdlib.h>

#include "src/dynamics/activation.h"
#include "src/dynamics/constraints.h"
#include "src/support/error.h"

/* An open loop closes at this many m/s, or by this many m in a step if that is more; and four times
 * as fast in rad. The projection takes that velocity away again, but not what it did to contacts.
 */
static const double CLOSING_SPEED = 0.5;
static const double CLOSED_AT_ONCE = 0.0025;
/* An open loop lends a redundant row up to this many times its gap of independence. */
static const double SLOPE_PER_GAP = 30;
static const double LARGEST_THRESHOLD = 1e-2;
/* Taking the first row that is nearly the best keeps the choice steady in symmetric poses. */
static const double FUSSINESS = 0.47;
static const double NEGLIGIBLE_GAP = 1e-10;
enum { TIE_KEY = 2 }; /* After the limits of joints and of gauges. */

/* The mean rate that a tie is to have over the part, and its slopes. */
typedef struct target {
    double rate;
    double per_start;
    double per_input;
} target;

static target target_of(const uk_stepper *stepper, int g) {
    const uk_gauge *gauge = uk_gauge_of(stepper, g);
    const double start = stepper->gauges[g].start;
    if (gauge->kind == UK_CLOSURE) {
        const double at_once = uk_min(CLOSED_AT_ONCE, gauge->unit / 100);
        const double fastest =
            uk_max(CLOSING_SPEED, at_once / stepper->model->description.options.timestep) *
            (gauge->is_angle ? 4 : 1);
        const double rate = -start / stepper->h;
        return fabs(rate) < fastest ? (target){rate, -1 / stepper->h, 0}
                                    : (target){.rate = copysign(fastest, rate)};
    }
    const double input = uk_actuator_input(stepper, gauge->object);
    if (stepper->model->description.actuators.items[gauge->object].type ==
        UK_ACTUATOR_PRESCRIBED_VELOCITY) {
        return (target){input, 0, 1};
    }
    return (target){(input - start) / stepper->remaining, -1 / stepper->remaining,
                    1 / stepper->remaining};
}

double uk_tie_end_rate(const uk_stepper *stepper, int gauge) {
    return uk_gauge_of(stepper, gauge)->kind == UK_CLOSURE ? 0 : target_of(stepper, gauge).rate;
}

/* m or rad. A prescribed motion has none at the start. */
static double gap_of(const uk_stepper *stepper, int g, uk_side side) {
    const uk_gauge_step *gauge = &stepper->gauges[g];
    const double travel =
        side == UK_LEFT ? 0 : stepper->h * (gauge->rate - uk_tie_end_rate(stepper, g));
    return uk_gauge_of(stepper, g)->kind == UK_CLOSURE ? gauge->start + travel : travel;
}

/* In the ties' units, of those that `among` marks. */
static double widest_gap(const uk_stepper *stepper, const uk_circuit *circuit, uk_side side,
                         const bool *among) {
    double widest = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(stepper->model, circuit, i);
        widest = among[g] ? uk_max(widest,
                                   fabs(gap_of(stepper, g, side)) / uk_gauge_of(stepper, g)->unit)
                          : widest;
    }
    return widest;
}

bool uk_circuit_is_closed(const uk_stepper *stepper, const uk_circuit *circuit,
                          bool counts_couplings) {
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(stepper->model, circuit, i);
        if (uk_is_active_closure(stepper, g) &&
            (counts_couplings || !uk_gauge_of(stepper, g)->is_coupling)) {
            return true;
        }
    }
    return false;
}

double uk_circuit_threshold(const uk_stepper *stepper, const uk_circuit *circuit, uk_side side) {
    const double lent = SLOPE_PER_GAP * widest_gap(stepper, circuit, side, stepper->is_active);
    return uk_max(circuit->threshold, uk_min(LARGEST_THRESHOLD, lent));
}

void uk_circuit_sieve(uk_stepper *stepper, const uk_circuit *circuit, uk_side side) {
    const uk_tie_slopes slopes = {side == UK_LEFT ? &stepper->start : &stepper->end, stepper->taps,
                                  side, stepper->is_active};
    uk_circuit_load(stepper->model, circuit, slopes, &stepper->sieve);
    uk_sieve_run(&stepper->sieve, uk_circuit_threshold(stepper, circuit, side), FUSSINESS);
}

static bool add_tie(uk_stepper *stepper, int g) {
    uk_role *role = NULL;
    uk_constraint *c = uk_constraints_draft(stepper, UK_ROLE_TIE,
                                            uk_role_key(UK_ROLE_LIMIT, g, TIE_KEY, 0), &role);
    if (!c) {
        return false;
    }
    uk_line_attach(stepper, uk_gauge_line(g), role, c);
    c->is_bilateral = true;
    role->base = -target_of(stepper, g).rate;
    stepper->pace = uk_max(stepper->pace, fabs(role->base));
    stepper->is_kept[UK_LEFT][g] = true;
    return uk_constraints_accept(stepper);
}

bool uk_ties_add(uk_stepper *stepper) {
    stepper->open_tie = -1;
    for (int c = 0; c < stepper->model->linkage.circuit_count; c++) {
        const uk_circuit *circuit = &stepper->model->linkage.circuits[c];
        uk_circuit_sieve(stepper, circuit, UK_LEFT);
        for (int i = 0; i < circuit->member_count; i++) {
            const int g = uk_circuit_member(stepper->model, circuit, i);
            stepper->is_kept[UK_LEFT][g] = stepper->is_kept[UK_RIGHT][g] = false;
            if (stepper->sieve.is_kept[i] && !add_tie(stepper, g)) {
                return false;
            }
        }
    }
    return true;
}

/* Returns how many more rows are independent at the end than the part holds. */
static int sieve_at_end(uk_stepper *stepper, const uk_circuit *circuit) {
    int held = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(stepper->model, circuit, i);
        stepper->gaps[g] = 0;
        if (stepper->is_active[g]) {
            (void)uk_gauge_update(stepper, g);
            stepper->gaps[g] = gap_of(stepper, g, UK_RIGHT);
        }
        held += stepper->is_kept[UK_LEFT][g];
    }
    uk_circuit_sieve(stepper, circuit, UK_RIGHT);
    for (int i = 0; i < circuit->member_count; i++) {
        stepper->is_kept[UK_RIGHT][uk_circuit_member(stepper->model, circuit, i)] =
            stepper->sieve.is_kept[i];
    }
    return stepper->sieve.rank - held;
}

bool uk_ties_find_missed(uk_stepper *stepper) {
    const int known = stepper->constraints.count;
    int open = -1;
    for (int c = 0; c < stepper->model->linkage.circuit_count; c++) {
        const uk_circuit *circuit = &stepper->model->linkage.circuits[c];
        int missing = sieve_at_end(stepper, circuit);
        const double closing =
            SLOPE_PER_GAP * widest_gap(stepper, circuit, UK_RIGHT, stepper->is_kept[UK_LEFT]);
        for (int i = 0; i < circuit->member_count; i++) {
            const int g = uk_circuit_member(stepper->model, circuit, i);
            const double gap = stepper->is_kept[UK_LEFT][g] ? 0 : fabs(stepper->gaps[g]);
            if (gap > NEGLIGIBLE_GAP && stepper->is_kept[UK_RIGHT][g] && missing-- > 0 &&
                !add_tie(stepper, g)) {
                return false;
            }
            if (gap > uk_tie_allowance(stepper->model, circuit, g) +
                          closing * uk_gauge_of(stepper, g)->unit) {
                open = g;
            }
        }
    }
    stepper->open_tie = stepper->constraints.count == known ? open : -1;
    return true;
}

/* A prescribed motion's gauge has its gear in it. */
void uk_ties_record_targets(const uk_stepper *stepper, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    for (int g = stepper->model->linkage.first_tie; g < stepper->model->linkage.end_tie; g++) {
        const uk_gauge *gauge = uk_gauge_of(stepper, g);
        if (!stepper->is_kept[UK_LEFT][g] && !stepper->is_kept[UK_RIGHT][g]) {
            continue;
        }
        const target t = target_of(stepper, g);
        if (gauge->kind == UK_ACTUATOR) {
            const uk_row input = uk_actuator_record_input(stepper, gauge->object, partials);
            const double gear = stepper->model->description.actuators.items[gauge->object].gear[0];
            uk_tape_add(tape, t.per_input, input);
            uk_tape_add(tape, -t.per_input * uk_actuator_input(stepper, gauge->object) / gear,
                        uk_param_row(&partials->params, UK_FIELD_ACTUATOR_GEAR, gauge->object, 0));
        }
        uk_tape_add(tape, t.per_start, partials->gauges[g].start);
        partials->gauges[g].target = uk_tape_close(tape);
    }
}

void uk_tie_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const uk_gauge_rows *rows = &partials->gauges[stepper->roles.items[index].line.gauge];
    partials->equations.constraints.items[index].value[0] =
        uk_tape_sum(&partials->tape, -1 / stepper->h, rows->lag, -1, rows->target);
}

/* m or rad: what a tie still has to do in the step. */
static double errand_of(const uk_stepper *stepper, int g) {
    return gap_of(stepper, g, UK_LEFT) + uk_tie_end_rate(stepper, g) * stepper->remaining;
}

/* Switches the suspects off, then on again in turn. Returns the one that the part fails with, or -1
 * if it fails without any or is solved with all. */
static int find_culprit(uk_stepper *stepper, const bool *is_suspect, uk_ties_trial is_solvable) {
    const uk_linkage *linkage = &stepper->model->linkage;
    bool any = false;
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        stepper->is_active[g] = stepper->is_active[g] && !is_suspect[g];
        any = any || is_suspect[g];
    }
    bool is_solved = any && is_solvable(stepper);
    int culprit = -1;
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        stepper->is_active[g] = stepper->is_active[g] || is_suspect[g];
        if (is_suspect[g] && is_solved) {
            is_solved = is_solvable(stepper);
            culprit = is_solved ? -1 : g;
        }
    }
    return culprit;
}

uk_status uk_ties_blame(uk_stepper *stepper, uk_ties_trial is_solvable, uk_error *error) {
    const uk_linkage *linkage = &stepper->model->linkage;
    if (stepper->open_tie >= 0) {
        return uk_tie_refuse(stepper->model, stepper->open_tie, stepper->gaps, error);
    }
    bool *is_suspect = calloc((size_t)linkage->end_tie + 1, sizeof *is_suspect);
    if (!is_suspect) {
        return UK_FAIL_MEMORY(error);
    }
    const double least = 1e-6; /* m or rad */
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        is_suspect[g] = stepper->is_active[g] && fabs(errand_of(stepper, g)) > least;
    }
    const int culprit = find_culprit(stepper, is_suspect, is_solvable);
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        stepper->gaps[g] = is_suspect[g] ? errand_of(stepper, g) : 0;
    }
    free(is_suspect);
    return culprit < 0 ? UK_OK : uk_tie_refuse(stepper->model, culprit, stepper->gaps, error);
}

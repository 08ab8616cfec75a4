#include "src/dynamics/lines.h"

#include "src/model/linkage/strands.h"

void uk_line_attach(uk_stepper *stepper, uk_line line, uk_role *role, uk_constraint *c) {
    role->line = line;
    c->coordinate_left = c->coordinate_right = 1;
    c->coordinate = line.dof;
    if (line.dof >= 0) {
        c->mass = stepper->model->scales.dof_mass[line.dof];
        return;
    }
    const uk_gauge *gauge = uk_gauge_of(stepper, line.gauge);
    c->taps = stepper->taps + gauge->first_tap;
    c->tap_count = gauge->tap_count;
    c->mass = stepper->model->scales.gauge_mass[line.gauge];
}

void uk_line_record_push(const uk_stepper *stepper, uk_line line, double scale, uk_row row,
                         uk_partials *partials) {
    uk_sensitivity *equations = &partials->equations;
    if (line.dof >= 0) {
        equations->forces[line.dof] =
            uk_tape_sum(&partials->tape, 1, equations->forces[line.dof], scale, row);
        return;
    }
    const uk_gauge *gauge = uk_gauge_of(stepper, line.gauge);
    uk_taps_record_push(&partials->tape, stepper->taps + gauge->first_tap, gauge->tap_count, scale,
                        row, equations->wrenches, equations->forces);
}

void uk_gauges_begin(uk_stepper *stepper) {
    const uk_gauge_pose pose = uk_start_pose(stepper);
    for (int g = 0; g < stepper->model->linkage.end_tie; g++) {
        if (stepper->is_active[g]) {
            stepper->gauges[g].start =
                uk_gauge_measure(stepper->model, g, &pose, stepper->taps, UK_LEFT);
            stepper->gauges[g].pushed = 0;
        }
    }
}

static uk_vec3 turn_of(const uk_stepper *stepper, int link) {
    return link == UK_WORLD ? (uk_vec3){0} : stepper->links[link].turn;
}

/* A thread's value repeats with its pitch, but its change over the part must not, or the nut could
 * skip to the next groove. The links' own turns tell how many whole turns the twist has made. */
static double thread_change(const uk_stepper *stepper, const uk_gauge *gauge) {
    const uk_model *model = stepper->model;
    const uk_gauge_pose start = uk_start_pose(stepper);
    const uk_gauge_pose end = uk_end_pose(stepper);
    double sum = 0;
    for (int s = gauge->first_strand; s < gauge->end_strand; s++) {
        const uk_strand *strand = &model->linkage.strands.items[s];
        const uk_strand_reading before = uk_strand_measure(model, strand, &start);
        double change = uk_strand_measure(model, strand, &end).value - before.value;
        if (strand->kind == UK_STRAND_TWIST) {
            const uk_vec6 slope = uk_strand_slope(strand, &before, 1);
            const double rough = uk_vec3_dot(uk_angular(&slope),
                                             uk_vec3_sub(turn_of(stepper, strand->ends[1].link),
                                                         turn_of(stepper, strand->ends[0].link)));
            change += 2 * UK_PI * round((rough - change) / (2 * UK_PI));
        }
        sum += strand->weight * change;
    }
    return sum;
}

double uk_gauge_update(uk_stepper *stepper, int gauge) {
    const uk_gauge_pose pose = uk_end_pose(stepper);
    const double end = uk_gauge_measure(stepper->model, gauge, &pose, stepper->taps, UK_RIGHT);
    const uk_gauge *own = uk_gauge_of(stepper, gauge);
    const double change =
        own->period > 0 ? thread_change(stepper, own) : end - stepper->gauges[gauge].start;
    return stepper->gauges[gauge].rate = change / stepper->h;
}

void uk_gauges_update(uk_stepper *stepper) {
    for (int g = 0; g < stepper->model->linkage.first_tie; g++) {
        (void)uk_gauge_update(stepper, g);
    }
}

void uk_gauge_push(uk_stepper *stepper, int gauge, double impulse) {
    const uk_gauge *own = uk_gauge_of(stepper, gauge);
    stepper->gauges[gauge].pushed += impulse;
    for (int i = own->first_tap; i < own->first_tap + own->tap_count && impulse != 0; i++) {
        const uk_tap *tap = &stepper->taps[i];
        if (tap->is_coordinate) {
            stepper->drive[tap->index] += impulse * tap->slopes[UK_LEFT].v[0];
        } else {
            uk_vec6_accumulate(&stepper->links[tap->index].incoming, impulse,
                               &tap->slopes[UK_LEFT]);
        }
    }
}

void uk_gauge_record_turning(const uk_stepper *stepper, int gauge, double impulse,
                             uk_partials *partials) {
    const uk_gauge *own = uk_gauge_of(stepper, gauge);
    for (int i = own->first_tap; i < own->first_tap + own->tap_count && impulse != 0; i++) {
        const uk_tap *tap = &stepper->taps[i];
        if (tap->is_coordinate) {
            uk_line_record_push(stepper, uk_dof_line(tap->index), impulse, partials->slopes[i].v[0],
                                partials);
        } else {
            uk_tape_accumulate6(&partials->tape, &partials->equations.wrenches[tap->index], impulse,
                                &partials->slopes[i]);
        }
    }
}

/* The rate is the sum of slope . twist over the taps. */
void uk_gauge_add_rate(const uk_stepper *stepper, int gauge, uk_side side, const double *velocity,
                       uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_gauge *own = uk_gauge_of(stepper, gauge);
    const uk_pose_rows *pose = side == UK_LEFT ? &partials->start : &partials->end;
    for (int i = own->first_tap; i < own->first_tap + own->tap_count; i++) {
        const uk_tap *tap = &stepper->taps[i];
        if (tap->is_coordinate) {
            uk_tape_add(tape, velocity[tap->index], partials->slopes[i].v[0]);
            continue;
        }
        const uk_vec6 *twist = &partials->velocities[tap->index];
        const uk_vec6 carried = uk_carry_wrench(twist, &tap->slopes[side]);
        uk_tape_add6(tape, 1, twist, &partials->slopes[i]);
        uk_tape_add6(tape, 1, &tap->slopes[side], &pose->drifts[tap->index]);
        uk_tape_add6(tape, 1, &carried, &pose->twists[tap->index]);
    }
}

void uk_gauge_record_start(const uk_stepper *stepper, int gauge, uk_partials *partials) {
    const uk_gauge_pose pose = uk_start_pose(stepper);
    const uk_gauge_inputs inputs = {&partials->tape, &partials->params, partials->start.twists,
                                    partials->position};
    partials->gauges[gauge].start =
        uk_gauge_record(stepper->model, gauge, &pose, &inputs, partials->slopes);
}

static void record_gauge(const uk_stepper *stepper, int g, uk_partials *partials) {
    const uk_gauge_pose pose = uk_end_pose(stepper);
    const uk_gauge_inputs still = {&partials->tape, &partials->params, partials->end.twists,
                                   partials->zeros};
    uk_gauge_rows *rows = &partials->gauges[g];
    uk_gauge_record_start(stepper, g, partials);
    const uk_row end =
        partials->params.count > 0 ? uk_gauge_record(stepper->model, g, &pose, &still, NULL) : 0;
    rows->lag = uk_tape_sum(&partials->tape, 1, rows->start, -1, end);
    uk_gauge_record_turning(stepper, g, stepper->gauges[g].pushed, partials);
}

void uk_gauges_record(const uk_stepper *stepper, uk_partials *partials) {
    const uk_linkage *linkage = &stepper->model->linkage;
    for (int g = 0; g < linkage->end_tie; g++) {
        if (g < linkage->first_tie || stepper->is_kept[UK_LEFT][g] ||
            stepper->is_kept[UK_RIGHT][g]) {
            record_gauge(stepper, g, partials);
        }
    }
    for (int i = 0; i < stepper->constraints.count && linkage->end_tie > 0; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        if (stepper->roles.items[i].kind == UK_ROLE_BRACE) {
            record_gauge(stepper, stepper->roles.items[i].line.gauge, partials);
        }
        if (c->taps) {
            uk_gauge_record_turning(stepper, stepper->roles.items[i].line.gauge,
                                    c->coordinate_left * c->point.impulse[c->first_row], partials);
        }
    }
}

uk_row uk_gauge_record_end(const uk_stepper *stepper, int gauge, bool with_slopes,
                           uk_partials *partials) {
    const uk_gauge_pose pose = uk_end_pose(stepper);
    const uk_gauge_inputs inputs = {&partials->tape, &partials->params, partials->end.twists,
                                    partials->position};
    return uk_gauge_record(stepper->model, gauge, &pose, &inputs,
                           with_slopes ? partials->slopes : NULL);
}

#include "src/dynamics/braces.h"

#include <string.h>

#include "src/dynamics/constraints.h"
#include "src/dynamics/lines.h"
#include "src/dynamics/tension.h"

enum { BRACE_KEY = 3 }; /* After the limits and the ties. */

void uk_braces_layout(uk_stepper *stepper, uk_layout *layout) {
    const uk_model *model = stepper->model;
    uk_bracing *bracing = &stepper->bracing;
    for (int i = 0; i < model->tree.node_count; i++) {
        bracing->has_heavy_loads = bracing->has_heavy_loads || model->links[i].bearing > 0;
        bracing->has_ballast = bracing->has_ballast || model->links[i].ballast > 0;
    }
    const int links = bracing->has_heavy_loads ? model->tree.node_count : 0;
    UK_TAKE(layout, bracing->dofs, model->nv);
    UK_TAKE(layout, bracing->gauges, model->linkage.gauges.count);
    UK_TAKE(layout, bracing->impulses, model->linkage.gauges.count);
    UK_TAKE(layout, bracing->links, links);
    UK_TAKE(layout, bracing->tensions, links);
    UK_TAKE(layout, bracing->mobilities, links);
    UK_TAKE(layout, bracing->diagonal, model->nv);
    UK_TAKE(layout, bracing->weights, links);
}

void uk_braces_release(uk_stepper *stepper) {
    uk_bracing *bracing = &stepper->bracing;
    if (bracing->any) {
        memset(bracing->dofs, 0, (size_t)stepper->model->nv * sizeof(double));
        memset(bracing->gauges, 0, (size_t)stepper->model->linkage.gauges.count * sizeof(double));
        bracing->any = bracing->damps_spans = bracing->is_lightened = false;
    }
    bracing->is_guess = true;
}

/* Of a gauge's rate at the start: 1 for an inertia, and 0 for a damper. */
static double kept_share(const uk_stepper *stepper, int gauge) {
    return uk_gauge_of(stepper, gauge)->is_angle || stepper->bracing.damps_spans ? 0 : 1;
}

/* Its impulse is  -strength (rate - kept_share rate at the start). */
static bool add_gauge(uk_stepper *stepper, int g, double strength) {
    uk_role *role = NULL;
    uk_constraint *c = uk_constraints_draft(stepper, UK_ROLE_BRACE,
                                            uk_role_key(UK_ROLE_LIMIT, g, BRACE_KEY, 0), &role);
    if (!c) {
        return false;
    }
    const uk_gauge_pose pose = uk_start_pose(stepper);
    stepper->gauges[g].start = uk_gauge_measure(stepper->model, g, &pose, stepper->taps, UK_LEFT);
    uk_line_attach(stepper, uk_gauge_line(g), role, c);
    c->is_bilateral = true;
    c->mass = strength;
    c->compliance = 1 / strength;
    for (const uk_tap *tap = c->taps; tap < c->taps + c->tap_count; tap++) {
        role->base -= kept_share(stepper, g) *
                      uk_vec6_dot(&tap->slopes[UK_LEFT], &stepper->links[tap->index].twist);
    }
    return uk_constraints_accept(stepper);
}

bool uk_braces_add(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    if (stepper->bracing.is_guess) {
        uk_tension_guess(stepper);
    }
    if (!stepper->bracing.any) {
        return true;
    }
    for (int j = 0; j < model->nv; j++) {
        stepper->problem.matrix.diagonal[j] += stepper->bracing.dofs[j];
    }
    for (int g = model->linkage.end_tie; g < model->linkage.gauges.count; g++) {
        if (stepper->bracing.gauges[g] > 0 && !add_gauge(stepper, g, stepper->bracing.gauges[g])) {
            return false;
        }
    }
    return true;
}

void uk_braces_record_joints(const uk_stepper *stepper, uk_partials *partials) {
    for (int j = 0; j < stepper->model->nv && stepper->bracing.any; j++) {
        uk_line_record_push(stepper, uk_dof_line(j), stepper->bracing.dofs[j] / stepper->h,
                            partials->lag[j], partials);
    }
}

void uk_brace_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const int g = stepper->roles.items[index].line.gauge;
    uk_gauge_add_rate(stepper, g, UK_LEFT, stepper->velocity, partials);
    const uk_row at_start = uk_tape_close(&partials->tape);
    partials->equations.constraints.items[index].value[0] =
        uk_tape_sum(&partials->tape, -1 / stepper->h, partials->gauges[g].lag,
                    -kept_share(stepper, g), at_start);
}

#include "src/dynamics/braces.h"

#include <string.h>

#include "src/dynamics/constraints.h"
#include "src/dynamics/lines.h"
#include "src/model/ballast.h"
#include "src/model/linkage/strands.h"

static const double SHORTEST_SPAN = 1e-3; /* m */
static const double NEARLY_TAUT = 0.01;   /* Of a tendon's length. */
static const double AMPLE = 16; /* A guess that is this many times too strong is dropped. */
static const double ALLOWED_GAIN = 1e-3; /* Of the kinetic energy. */
enum { BRACE_KEY = 3 };                  /* After the limits and the ties. */

void uk_braces_layout(uk_stepper *stepper, uk_layout *layout) {
    const uk_model *model = stepper->model;
    uk_bracing *bracing = &stepper->bracing;
    UK_TAKE(layout, bracing->joints, model->tree.node_count);
    UK_TAKE(layout, bracing->braces, model->linkage.braces.count);
    UK_TAKE(layout, bracing->impulses, model->linkage.gauges.count);
    for (int i = 0; i < model->tree.node_count; i++) {
        bracing->has_heavy_loads = bracing->has_heavy_loads || model->links[i].bearing > 0;
    }
}

void uk_braces_release(uk_stepper *stepper) {
    uk_bracing *bracing = &stepper->bracing;
    if (bracing->any) {
        memset(bracing->joints, 0, (size_t)stepper->model->tree.node_count * sizeof(double));
        memset(bracing->braces, 0, (size_t)stepper->model->linkage.braces.count * sizeof(double));
        bracing->any = bracing->damps_spans = false;
    }
    bracing->is_guess = true;
}

/* Makes a strength more than `needed`, unless it is at least half of that. */
static bool raise_to(double *strength, double needed) {
    if (!(needed > 2 * *strength)) {
        return false;
    }
    *strength = ldexp(2, ilogb(needed));
    return true;
}

/* kg m^2: a damper's impulse per rate, given the impulse that pulls on the link at `point`. */
static double damper_for(const uk_stepper *stepper, int link, uk_vec3 point, uk_vec3 impulse) {
    const uk_model *model = stepper->model;
    const double timestep = model->description.options.timestep;
    if (model->links[link].bearing == 0) {
        return 0;
    }
    /* A free link is pulled as much on its other side. */
    const double damper =
        (uk_link_is_free(model, link) ? 2 : 1) * timestep *
        uk_vec3_dot(impulse, uk_vec3_sub(point, uk_link_pivot(model, &stepper->start, link)));
    return damper * timestep > model->links[link].bearing * stepper->kick ? damper : 0;
}

static bool tighten_joints(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    bool grew = false;
    for (int i = 0; i < model->tree.node_count; i++) {
        const int parent = model->tree.nodes[i].parent;
        if (parent != UK_WORLD) {
            const uk_vec3 anchor = stepper->start.motions[model->links[i].first_motion].anchor;
            const uk_vec3 impulse = uk_linear(&stepper->ladder.solver.loads[i]);
            grew |=
                raise_to(&stepper->bracing.joints[i], damper_for(stepper, parent, anchor, impulse));
        }
    }
    return grew;
}

static const uk_strand *strand_of(const uk_stepper *stepper, const uk_brace *brace) {
    return &stepper->model->linkage.strands.items[brace->strand];
}

static double pin_need(const uk_stepper *stepper, const uk_brace *brace) {
    const uk_strand *strand = strand_of(stepper, brace);
    double need = 0;
    for (int end = 0; end < 2 && stepper->bracing.has_heavy_loads; end++) {
        uk_vec3 impulse = {0};
        for (int g = brace->owner; g < brace->owner + 3; g++) {
            const uk_tap *tap = &stepper->taps[uk_gauge_of(stepper, g)->first_tap + end];
            impulse = uk_vec3_add_scaled(impulse, stepper->bracing.impulses[g],
                                         uk_linear(&tap->slopes[UK_LEFT]));
        }
        need = uk_max(need, damper_for(stepper, strand->ends[end].link,
                                       uk_strand_point(strand, end, &stepper->start), impulse));
    }
    return need;
}

/* kg. A row of beads is stable on its own while T h^2 / (l m) is under 2, with m a span's mass. */
static double span_inertia(const uk_stepper *stepper, const uk_brace *brace, double tension,
                           double length) {
    const double period = stepper->h * stepper->scheme.period;
    const double inertia = tension * period * period / uk_max(length, SHORTEST_SPAN);
    return inertia > stepper->model->scales.gauge_mass[brace->owner] ? inertia : 0;
}

static double span_need(const uk_stepper *stepper, const uk_brace *brace) {
    const double impulse = stepper->bracing.impulses[brace->owner];
    if (impulse == 0) {
        return 0;
    }
    const uk_model *model = stepper->model;
    const uk_strand *strand = strand_of(stepper, brace);
    const uk_gauge_pose pose = uk_start_pose(stepper);
    const uk_strand_reading span = uk_strand_measure(model, strand, &pose);
    const uk_vec6 slope = uk_gauge_end_slope(model, brace->owner, strand, 1, &pose);
    const double pull = -impulse * uk_vec3_dot(uk_linear(&slope), span.direction);
    return span_inertia(stepper, brace, pull / stepper->kick, span.value);
}

static bool is_span(const uk_stepper *stepper, const uk_brace *brace) {
    return strand_of(stepper, brace)->kind == UK_STRAND_SPAN;
}

static bool is_taut(const uk_stepper *stepper, int gauge) {
    const uk_model *model = stepper->model;
    if (gauge >= model->linkage.first_tie) {
        return stepper->is_active[gauge];
    }
    const double length = stepper->gauges[gauge].start;
    return (1 + NEARLY_TAUT) * length > model->description.tendons.items[gauge].range[1];
}

/* Without a brace, the part may have no solution to show the tension. So a taut span is first taken
 * to carry the whole model. */
static void guess_spans(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const uk_gauge_pose pose = uk_start_pose(stepper);
    const double weight =
        model->scales.total_mass * uk_vec3_norm(uk_vec3_load(model->description.options.gravity));
    for (int b = 0; b < model->linkage.braces.count; b++) {
        const uk_brace *brace = &model->linkage.braces.items[b];
        if (is_span(stepper, brace) && is_taut(stepper, brace->owner)) {
            const double length = uk_strand_measure(model, strand_of(stepper, brace), &pose).value;
            stepper->bracing.any |=
                raise_to(&stepper->bracing.braces[b], span_inertia(stepper, brace, weight, length));
        }
    }
}

/* A bead that whips about would drag an inertia far beyond its own along, and drive the load. */
static bool spans_add_energy(const uk_stepper *stepper) {
    double work = 0;
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        if (role->kind == UK_ROLE_BRACE) {
            work += stepper->constraints.items[i].point.impulse[0] *
                    (stepper->gauges[role->line.gauge].rate - role->base) / 2;
        }
    }
    double energy = 0;
    for (int i = 0; i < stepper->model->tree.node_count; i++) {
        energy += uk_vec6_dot(&stepper->links[i].twist, &stepper->links[i].momentum) / 2;
    }
    return work > ALLOWED_GAIN * energy;
}

bool uk_braces_tighten(uk_stepper *stepper) {
    const uk_linkage *linkage = &stepper->model->linkage;
    uk_bracing *bracing = &stepper->bracing;
    if (bracing->any && !bracing->damps_spans && spans_add_energy(stepper)) {
        bracing->damps_spans = true;
        return true;
    }
    bool grew = bracing->has_heavy_loads && tighten_joints(stepper);
    if (linkage->braces.count > 0) {
        uk_gauges_sum_impulses(stepper, bracing->impulses);
    }
    for (int b = 0; b < linkage->braces.count; b++) {
        const uk_brace *brace = &linkage->braces.items[b];
        const double need =
            is_span(stepper, brace) ? span_need(stepper, brace) : pin_need(stepper, brace);
        if (bracing->is_guess && bracing->braces[b] > AMPLE * need) {
            bracing->braces[b] = 0;
            grew = true;
        }
        grew |= raise_to(&bracing->braces[b], need);
    }
    bracing->is_guess = false;
    bracing->any = bracing->any || grew;
    return grew;
}

/* A slide does not turn with the tension. */
static double joint_strength(const uk_stepper *stepper, int dof) {
    const uk_model *model = stepper->model;
    return uk_dof_joint(model, dof)->type == UK_JOINT_SLIDE
               ? 0
               : stepper->bracing.joints[model->joints[model->dofs[dof].joint].link];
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
        guess_spans(stepper);
    }
    if (!stepper->bracing.any) {
        return true;
    }
    for (int j = 0; j < model->nv; j++) {
        stepper->problem.matrix.diagonal[j] += joint_strength(stepper, j);
    }
    for (int b = 0; b < model->linkage.braces.count; b++) {
        const uk_brace *brace = &model->linkage.braces.items[b];
        const double strength = stepper->bracing.braces[b];
        for (int g = brace->first_gauge; g < brace->end_gauge && strength > 0; g++) {
            if (!add_gauge(stepper, g, strength)) {
                return false;
            }
        }
    }
    return true;
}

void uk_braces_record_joints(const uk_stepper *stepper, uk_partials *partials) {
    for (int j = 0; j < stepper->model->nv && stepper->bracing.any; j++) {
        uk_line_record_push(stepper, uk_dof_line(j), -joint_strength(stepper, j), partials->u[j],
                            partials);
    }
}

void uk_brace_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const int g = stepper->roles.items[index].line.gauge;
    uk_gauge_add_rate(stepper, g, UK_LEFT, stepper->velocity, partials);
    const uk_row at_start = uk_tape_close(&partials->tape);
    partials->equations.constraints.items[index].value[0] = uk_tape_sum(
        &partials->tape, 1, partials->gauges[g].rate, -kept_share(stepper, g), at_start);
}

#include "src/dynamics/tension.h"

#include <string.h>

#include "src/dynamics/lines.h"
#include "src/dynamics/trim.h"
#include "src/model/ballast.h"
#include "src/model/linkage/strands.h"

static const double SHORTEST_SPAN = 1e-3; /* m */
static const double NEARLY_TAUT = 0.01;   /* Of a rope's length. */
static const double AMPLE = 16; /* A guess that is this many times too strong is dropped. */
static const double ALLOWED_GAIN = 1e-3; /* Of the kinetic energy. */
static const double FREELY = 0.5;        /* T l h^2 / J about an axis, past which it is braced. */
static const double IN_LINE = 0.8;       /* A cosine. */

/* Makes a strength more than `needed`, unless it is at least half of that. */
static bool raise_to(double *strength, double needed) {
    if (!(needed > 2 * *strength)) {
        return false;
    }
    *strength = ldexp(2, ilogb(needed));
    return true;
}

/* What passes through a joint or a pin: the impulse on one link, and the levers from that link's
 * pivot to the joint and from there on to the middle of what pulls. */
typedef struct load_path {
    int link;
    uk_vec3 impulse;
    uk_vec3 levers[2];
} load_path;

/* kg m^2: T l h^2, if the link may have less inertia and the path is straight; else 0. */
static double spring_of(const uk_stepper *stepper, const load_path *path) {
    const double bearing = stepper->model->links[path->link].bearing;
    const double timestep = stepper->model->description.options.timestep;
    const double per_work = timestep * timestep / stepper->kick;
    double work[2];
    for (int k = 0; k < 2; k++) {
        work[k] = uk_vec3_dot(path->impulse, path->levers[k]);
        if (!(work[k] > IN_LINE * uk_vec3_norm(path->impulse) * uk_vec3_norm(path->levers[k]))) {
            return 0;
        }
    }
    const double spring = per_work * uk_min(work[0], work[1]);
    return bearing > 0 && spring > bearing ? spring : 0;
}

/* The part of an axis that lies across the path. */
static uk_vec3 across(const load_path *path, uk_vec3 axis) {
    const uk_vec3 line = path->impulse;
    return uk_vec3_add_scaled(axis, -uk_vec3_dot(axis, line) / uk_vec3_dot(line, line), line);
}

/* The impulse per rate of a damper of T l h. */
static double damper_of(const uk_stepper *stepper, double spring, uk_vec3 axis) {
    return spring * uk_vec3_dot(axis, axis) * stepper->kick /
           stepper->model->description.options.timestep;
}

static void weigh_subtrees(const uk_stepper *stepper, uk_vec6 *weights) {
    const uk_tree *tree = &stepper->model->tree;
    memset(weights, 0, (size_t)tree->node_count * sizeof *weights);
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_vec6 own = uk_spatial(stepper->start.links[i].com, uk_vec3_basis(0));
        uk_vec6_accumulate(&weights[i], stepper->model->links[i].inertia.mass, &own);
        if (tree->nodes[i].parent != UK_WORLD) {
            uk_vec6_accumulate(&weights[tree->nodes[i].parent], 1, &weights[i]);
        }
    }
}

static load_path path_to(const uk_stepper *stepper, int link) {
    const uk_model *model = stepper->model;
    const int parent = model->tree.nodes[link].parent;
    const uk_vec3 anchor = stepper->start.motions[model->links[link].first_motion].anchor;
    const uk_vec6 *weight = &stepper->bracing.weights[link];
    return (load_path){
        parent,
        uk_linear(&stepper->ladder.solver.loads[link]),
        {uk_vec3_sub(anchor, uk_link_pivot(model, &stepper->start, parent)),
         uk_vec3_sub(uk_vec3_scale(1 / uk_linear(weight).x, uk_angular(weight)), anchor)}};
}

/* In most poses the load steadies a light link, so this asks how freely it turns in the present
 * one. */
static bool brace_joints(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    uk_bracing *bracing = &stepper->bracing;
    bool has_mobilities = false;
    bool grew = false;
    weigh_subtrees(stepper, bracing->weights);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_tree_node node = model->tree.nodes[i];
        if (node.parent == UK_WORLD || model->links[node.parent].bearing == 0) {
            continue;
        }
        const load_path path = path_to(stepper, i);
        const double spring = spring_of(stepper, &path);
        if (spring > 0 && !has_mobilities) {
            if (!uk_factor_mass(model, &stepper->start, &stepper->mass)) {
                return false;
            }
            uk_tree_invert(&model->tree, &stepper->mass, bracing->mobilities, bracing->diagonal);
            has_mobilities = true;
        }
        for (int j = node.first; j < node.first + node.count && spring > 0; j++) {
            const uk_vec3 axis = across(&path, uk_angular(&stepper->start.axes[j]));
            const uk_vec6 torque = uk_spatial(axis, (uk_vec3){0});
            if (spring * uk_mat6_weigh(&bracing->mobilities[node.parent], &torque) > FREELY) {
                grew |= raise_to(&bracing->dofs[j], damper_of(stepper, spring, axis));
            }
        }
    }
    return grew;
}

static const uk_strand *strand_of(const uk_stepper *stepper, const uk_brace *brace) {
    return &stepper->model->linkage.strands.items[brace->strand];
}

static bool is_span(const uk_stepper *stepper, const uk_brace *brace) {
    return strand_of(stepper, brace)->kind == UK_STRAND_SPAN;
}

/* A free link is pulled as much on its other side, which doubles its levers. */
static load_path path_through(const uk_stepper *stepper, const uk_brace *pin, int end) {
    const uk_strand *strand = strand_of(stepper, pin);
    load_path path = {.link = strand->ends[end].link};
    for (int g = pin->owner; g < pin->owner + 3; g++) {
        const uk_tap *tap = &stepper->taps[uk_gauge_of(stepper, g)->first_tap + end];
        path.impulse = uk_vec3_add_scaled(path.impulse, stepper->bracing.impulses[g],
                                          uk_linear(&tap->slopes[UK_LEFT]));
    }
    for (int k = 0; k < 2; k++) {
        const int side = k ? !end : end;
        path.levers[k] = uk_vec3_scale(
            k ? -2 : 2, uk_vec3_sub(uk_strand_point(strand, side, &stepper->start),
                                    stepper->start.links[strand->ends[side].link].com));
    }
    return path;
}

static bool brace_pin(uk_stepper *stepper, const uk_brace *pin) {
    const uk_gauge_pose pose = uk_start_pose(stepper);
    bool grew = false;
    for (int end = 0; end < 2; end++) {
        const load_path path = path_through(stepper, pin, end);
        const double spring = spring_of(stepper, &path);
        for (int g = pin->first_gauge; g < pin->end_gauge && spring > 0; g++) {
            const uk_strand *tilt =
                &stepper->model->linkage.strands.items[uk_gauge_of(stepper, g)->first_strand];
            const uk_vec3 axis =
                across(&path, uk_strand_measure(stepper->model, tilt, &pose).direction);
            grew |= raise_to(&stepper->bracing.gauges[g], damper_of(stepper, spring, axis));
        }
    }
    return grew;
}

/* kg m^2: T l h^2, or 0 if the span is stable. A row of beads is while T h^2 / (l m) is under 2. */
static double span_spring(const uk_stepper *stepper, const uk_brace *span, double tension) {
    const uk_gauge_pose pose = uk_start_pose(stepper);
    const double length = uk_strand_measure(stepper->model, strand_of(stepper, span), &pose).value;
    const double period = stepper->h * stepper->scheme.period;
    const double pull = tension * period * period;
    return length > SHORTEST_SPAN && pull > length * span->mass ? pull * length : 0;
}

/* The same, given the impulse on the gauge that has the span. */
static double spring_under(const uk_stepper *stepper, const uk_brace *span, double impulse) {
    if (impulse == 0) {
        return 0;
    }
    const uk_strand *strand = strand_of(stepper, span);
    const uk_gauge_pose pose = uk_start_pose(stepper);
    const uk_vec6 slope = uk_gauge_end_slope(stepper->model, span->owner, strand, 1, &pose);
    const uk_vec3 direction = uk_strand_measure(stepper->model, strand, &pose).direction;
    return span_spring(stepper, span,
                       -impulse * uk_vec3_dot(uk_linear(&slope), direction) / stepper->kick);
}

static bool brace_span(uk_bracing *bracing, const uk_brace *span, double spring) {
    bool changed = false;
    for (int g = span->first_gauge; g < span->end_gauge; g++) {
        if (bracing->is_guess && bracing->gauges[g] > AMPLE * spring) {
            bracing->gauges[g] = 0;
            changed = true;
        }
        changed |= raise_to(&bracing->gauges[g], spring);
    }
    return changed;
}

static bool is_taut(const uk_stepper *stepper, int gauge) {
    const uk_model *model = stepper->model;
    if (gauge >= model->linkage.first_tie) {
        return stepper->is_active[gauge];
    }
    const double length = stepper->gauges[gauge].start;
    return (1 + NEARLY_TAUT) * length > model->description.tendons.items[gauge].range[1];
}

/* Without a brace, the part may have no solution to show the tension. */
void uk_tension_guess(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const double gravity = uk_vec3_norm(uk_vec3_load(model->description.options.gravity));
    for (int b = 0; b < model->linkage.braces.count; b++) {
        const uk_brace *brace = &model->linkage.braces.items[b];
        if (is_span(stepper, brace) && is_taut(stepper, brace->owner)) {
            stepper->bracing.any |= brace_span(&stepper->bracing, brace,
                                               span_spring(stepper, brace, brace->load * gravity));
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

/* On each gauge: those of its limits and ties, or else those of its pulls. */
static void sum_impulses(const uk_stepper *stepper, bool of_pulls) {
    double *impulses = stepper->bracing.impulses;
    memset(impulses, 0, (size_t)stepper->model->linkage.gauges.count * sizeof *impulses);
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        const uk_constraint *c = &stepper->constraints.items[i];
        if (c->taps &&
            of_pulls == (role->kind == UK_ROLE_PULL || role->kind == UK_ROLE_FORCE_LIMIT)) {
            impulses[role->line.gauge] += c->coordinate_left * c->point.impulse[c->first_row];
        }
    }
}

bool uk_tension_brace(uk_stepper *stepper) {
    const uk_linkage *linkage = &stepper->model->linkage;
    uk_bracing *bracing = &stepper->bracing;
    bool changed = bracing->has_heavy_loads && brace_joints(stepper);
    changed = (bracing->has_ballast && uk_trim_ballast(stepper)) || changed;
    if (linkage->braces.count > 0) {
        sum_impulses(stepper, false);
    }
    for (int b = 0; b < linkage->braces.count; b++) {
        const uk_brace *brace = &linkage->braces.items[b];
        if (is_span(stepper, brace)) {
            const double impulse = bracing->impulses[brace->owner];
            changed |= brace_span(bracing, brace, spring_under(stepper, brace, impulse));
        } else {
            changed |= brace_pin(stepper, brace);
        }
    }
    bracing->is_guess = false;
    bracing->any = bracing->any || changed;
    if (!changed && bracing->any && !bracing->damps_spans && spans_add_energy(stepper)) {
        bracing->damps_spans = changed = true;
    }
    return changed;
}

bool uk_tension_needs_shorter_part(const uk_stepper *stepper) {
    const uk_linkage *linkage = &stepper->model->linkage;
    if (linkage->braces.count > 0) {
        sum_impulses(stepper, true);
    }
    for (int b = 0; b < linkage->braces.count; b++) {
        const uk_brace *brace = &linkage->braces.items[b];
        if (is_span(stepper, brace) &&
            spring_under(stepper, brace, stepper->bracing.impulses[brace->owner]) > 0) {
            return true;
        }
    }
    return false;
}

#include "src/sensors/loads.h"

#include <string.h>

#include "src/dynamics/pulls.h"
#include "src/model/linkage/strands.h"
#include "src/sensors/ray.h"

/* m: a zone as large as its geom holds the contacts on that geom's edges. */
static const double ZONE_MARGIN = 1e-5;

static uk_dual impulse_of(const uk_sensing *sensing, const uk_constraint *list, int index,
                          int row) {
    return (uk_dual){
        list[index].point.impulse[row],
        sensing->has_rows ? sensing->partials->equations.constraints.items[index].change[row] : 0};
}

static uk_dual gear_of(const uk_sensing *sensing, int pull) {
    return pull < sensing->model->description.actuators.count
               ? uk_view_gear(&sensing->start, pull, 0)
               : (uk_dual){.value = 1};
}

static void clear_impulses(uk_sensing *sensing) {
    memset(sensing->pull_impulses, 0, (size_t)sensing->stepper->pull_count * sizeof(uk_dual));
    memset(sensing->gauge_impulses, 0,
           (size_t)sensing->model->linkage.gauges.count * sizeof(uk_dual));
}

/* The tape holds the gear in a prescribed motion's gauge still, and scales its target instead. */
static void add_to_gauge(uk_sensing *sensing, int g, double scale, uk_dual impulse) {
    uk_tape *tape = sensing->start.tape;
    const uk_gauge *gauge = uk_gauge_of(sensing->stepper, g);
    sensing->gauge_impulses[g] = uk_dual_plus(tape, sensing->gauge_impulses[g], scale, impulse);
    if (gauge->kind == UK_ACTUATOR) {
        const uk_dual gear = gear_of(sensing, gauge->object);
        sensing->pull_impulses[gauge->object] =
            uk_dual_plus(tape, (uk_dual){0}, gear.value,
                         uk_dual_times(tape, impulse, uk_dual_inverse(tape, gear)));
    }
}

/* Before any limit. On a gauge, how it yields to the solution is its constraint's change. */
static uk_dual whole_pull(const uk_sensing *sensing, int index) {
    const uk_stepper *stepper = sensing->stepper;
    const uk_pull *pull = &stepper->pulls[index];
    uk_partials *partials = sensing->partials;
    uk_dual impulse = {.value = stepper->kick * uk_pull_force(stepper, pull)};
    if (sensing->has_rows) {
        impulse.row = uk_tape_sum(&partials->tape, stepper->kick, partials->pulls[index].force,
                                  -stepper->kick * pull->resistance,
                                  pull->line.dof >= 0 ? partials->equations.x[pull->line.dof] : 0);
    }
    return impulse;
}

void uk_loads_at_start(uk_sensing *sensing) {
    const uk_stepper *stepper = sensing->stepper;
    uk_tape *tape = sensing->start.tape;
    uk_dual *pulls = sensing->pull_impulses;
    clear_impulses(sensing);
    for (int p = 0; p < stepper->pull_count; p++) {
        pulls[p] = whole_pull(sensing, p);
    }
    for (int g = sensing->model->linkage.first_tie; g < sensing->model->linkage.end_tie; g++) {
        add_to_gauge(sensing, g, 1, (uk_dual){0}); /* A prescribed motion has no law of its own. */
    }
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        const uk_constraint *c = &stepper->constraints.items[i];
        const uk_dual impulse = impulse_of(sensing, stepper->constraints.items, i, c->first_row);
        if (role->kind == UK_ROLE_PULL) {
            pulls[role->pull].row = uk_tape_sum(tape, 1, pulls[role->pull].row,
                                                1 / stepper->pulls[role->pull].gear, impulse.row);
        } else if (role->kind == UK_ROLE_FORCE_LIMIT) {
            pulls[role->pull] = uk_dual_plus(tape, pulls[role->pull], role->sign, impulse);
        } else if (c->taps) {
            add_to_gauge(sensing, role->line.gauge, c->coordinate_left, impulse);
        }
    }
    for (int p = 0; p < stepper->pull_count; p++) {
        if (stepper->pulls[p].line.gauge >= 0) {
            add_to_gauge(sensing, stepper->pulls[p].line.gauge, 1,
                         uk_dual_times(tape, gear_of(sensing, p), pulls[p]));
        }
    }
}

void uk_loads_at_end(uk_sensing *sensing) {
    const uk_projector *projector = &sensing->stepper->projector;
    clear_impulses(sensing);
    for (int i = 0; i < projector->problem.constraint_count; i++) {
        add_to_gauge(sensing, projector->ties[i], 1,
                     impulse_of(sensing, projector->problem.constraints, i, 0));
    }
}

/* `arm` leads from the point of `sum` to that of `load`. */
static void add_load(uk_tape *tape, uk_load *sum, double scale, const uk_load *load, uk_dual3 arm) {
    const uk_dual3 moment =
        uk_dual3_plus(tape, load->moment, 1, uk_dual3_cross(tape, arm, load->force));
    sum->force = uk_dual3_plus(tape, sum->force, scale, load->force);
    sum->moment = uk_dual3_plus(tape, sum->moment, scale, moment);
}

/* Per unit of the gauge's impulse, about the origin of the end's tree. An end that cannot move
 * against the other has no tap. */
static uk_load end_load(const uk_view *view, int gauge, const uk_strand *strand, int end) {
    const uk_vec6 slope = uk_gauge_end_slope(view->model, gauge, strand, end, &view->pose);
    uk_row6 rows = {0};
    if (strand->ends[end].tap >= 0) {
        (void)uk_view_gauge(view, gauge);
        rows = view->slopes[strand->ends[end].tap];
    } else {
        const uk_gauge_inputs inputs = {view->tape, view->params, view->rows.twists,
                                        view->d_position};
        uk_row6 plain[3];
        (void)uk_strand_record(view->model, strand, &view->pose, &inputs, plain);
        uk_tape_accumulate6(view->tape, &rows, strand->weight, &plain[end]);
    }
    return (uk_load){{uk_linear(&slope), uk_rows_linear(&rows)},
                     {uk_angular(&slope), uk_rows_angular(&rows)}};
}

uk_load uk_load_of_gauges(const uk_sensing *sensing, const uk_view *view, int root,
                          uk_dual3 point) {
    const uk_linkage *linkage = &sensing->model->linkage;
    uk_tape *tape = view->tape;
    uk_load sum = {0};
    for (int g = 0; g < linkage->gauges.count; g++) {
        const uk_dual impulse = sensing->gauge_impulses[g];
        const uk_gauge *gauge = &linkage->gauges.items[g];
        for (int s = gauge->first_strand;
             s < gauge->end_strand && (impulse.value != 0 || impulse.row); s++) {
            const uk_strand *strand = &linkage->strands.items[s];
            if (!uk_strand_has_ends(strand)) {
                continue;
            }
            const int end = uk_is_in_subtree(sensing, root, strand->ends[1].body);
            if (end == uk_is_in_subtree(sensing, root, strand->ends[0].body) ||
                (strand->leads && strand->ends[end].tap < 0)) {
                continue;
            }
            const uk_load unit = end_load(view, g, strand, end);
            const uk_load load = {uk_dual3_times(tape, impulse, unit.force),
                                  uk_dual3_times(tape, impulse, unit.moment)};
            const uk_vec3 origin = view->pose.frames->links[strand->ends[end].link].origin;
            add_load(tape, &sum, 1, &load, uk_dual3_plus(tape, uk_constant3(origin), -1, point));
        }
    }
    return sum;
}

static int body_of(const uk_model *model, const uk_touch *touch, int side) {
    return model->description.geoms.items[touch->features.sides[side].geom].body;
}

/* On the second geom, about the contact's point. */
static uk_load contact_load(const uk_sensing *sensing, int index, const uk_turning_rows *turning) {
    uk_tape *tape = sensing->start.tape;
    const uk_role *roles = sensing->stepper->roles.items;
    const uk_constraint *list = sensing->stepper->constraints.items;
    uk_load load = {.force.rows = turning->force, .moment.rows = turning->torque};
    for (int i = index; i < index + roles[index].contact.grip_count; i++) {
        for (int row = i > index; row < list[i].end_row; row++) {
            const uk_vec3 direction =
                row ? roles[i].grip.directions[row - 1] : roles[i].contact.frame[0];
            uk_dual3 *sum = row && uk_grip_is_torque(&roles[i].grip) ? &load.moment : &load.force;
            *sum = uk_dual3_plus(
                tape, *sum, 1,
                uk_dual3_times(tape, impulse_of(sensing, list, i, row), uk_constant3(direction)));
        }
    }
    return load;
}

uk_load uk_load_of_contacts(const uk_sensing *sensing, int root, uk_dual3 point) {
    const uk_stepper *stepper = sensing->stepper;
    uk_tape *tape = sensing->start.tape;
    uk_load sum = {0};
    for (int i = 0; i < stepper->constraints.count; i++) {
        if (stepper->roles.items[i].kind != UK_ROLE_CONTACT) {
            continue;
        }
        const uk_contact_role *contact = &stepper->roles.items[i].contact;
        const int sign =
            uk_is_in_subtree(sensing, root, body_of(sensing->model, &contact->touch, 1)) -
            uk_is_in_subtree(sensing, root, body_of(sensing->model, &contact->touch, 0));
        if (sign != 0) {
            const uk_turning_rows turning =
                sensing->has_rows ? sensing->turnings.items[i] : (uk_turning_rows){0};
            const uk_load load = contact_load(sensing, i, &turning);
            const uk_dual3 at = {
                uk_vec3_add(stepper->start.links[contact->touch.links[1]].origin, contact->point),
                turning.point};
            add_load(tape, &sum, sign, &load, uk_dual3_plus(tape, at, -1, point));
        }
    }
    return sum;
}

/* From a side's own surface, out of it. */
static uk_ray outward_ray(const uk_stepper *stepper, const uk_touch *touch, int side) {
    const uk_vec3 outward = uk_vec3_scale(uk_outward(side), touch->start.normal);
    const uk_vec3 core =
        uk_vec3_add(stepper->start.links[touch->links[1]].origin, touch->start.points[side]);
    return (uk_ray){uk_vec3_add_scaled(core, touch->start.radii[side], outward), outward};
}

uk_dual uk_touch_impulse(const uk_sensing *sensing, const uk_sensed *site) {
    const uk_stepper *stepper = sensing->stepper;
    const uk_site_spec *spec = &sensing->model->description.sites.items[site->index];
    const uk_seen_frame zone = uk_view_frame(&sensing->start, site);
    const double size[3] = {spec->dimensions[0] + ZONE_MARGIN, spec->dimensions[1] + ZONE_MARGIN,
                            spec->dimensions[2] + ZONE_MARGIN};
    uk_dual sum = {0};
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_touch *touch = &stepper->roles.items[i].contact.touch;
        for (int side = 0; side < 2 && stepper->roles.items[i].kind == UK_ROLE_CONTACT; side++) {
            if (body_of(sensing->model, touch, side) != spec->body) {
                continue;
            }
            const uk_ray ray = outward_ray(stepper, touch, side);
            const uk_ray within = {
                uk_quat_unrotate(zone.axes.rotation, uk_vec3_sub(ray.origin, zone.position.value)),
                uk_quat_unrotate(zone.axes.rotation, ray.direction)};
            if (isfinite(uk_ray_primitive(within, spec->shape, size).distance)) {
                sum = uk_dual_plus(sensing->start.tape, sum, 1,
                                   impulse_of(sensing, stepper->constraints.items, i, 0));
            }
        }
    }
    return sum;
}

static bool is_line_of(const uk_stepper *stepper, uk_line line, const uk_sensed *object) {
    if (line.dof >= 0) {
        return object->kind == UK_JOINT && stepper->model->dofs[line.dof].joint == object->index;
    }
    const uk_gauge *gauge = uk_gauge_of(stepper, line.gauge);
    return gauge->kind == object->kind && gauge->object == object->index;
}

uk_dual uk_limit_impulse(const uk_sensing *sensing, const uk_sensed *limited) {
    const uk_stepper *stepper = sensing->stepper;
    uk_dual sum = {0};
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        if (role->kind == UK_ROLE_LIMIT && is_line_of(stepper, role->line, limited)) {
            sum = uk_dual_plus(sensing->start.tape, sum, 1,
                               impulse_of(sensing, stepper->constraints.items, i, 0));
        }
    }
    return sum;
}

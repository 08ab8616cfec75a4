#include "src/simulation/wrenches.h"

#include "src/dynamics/applied.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/fluid.h"
#include "src/dynamics/links.h"
#include "src/dynamics/ties.h"

static void lay_out(uk_wrenches *w, const uk_model *model, uk_layout *layout) {
    UK_TAKE(layout, w->joints, w->count);
    UK_TAKE(layout, w->inertias, model->description.bodies.count);
    UK_TAKE(layout, w->loads, model->tree.node_count);
    UK_TAKE(layout, w->needs, model->description.bodies.count);
    UK_TAKE(layout, w->impulses, model->linkage.gauges.count);
    UK_TAKE(layout, w->weights, model->linkage.most_members);
}

bool uk_wrenches_create(uk_wrenches *wrenches, const uk_model *model) {
    const uk_description *description = &model->description;
    wrenches->count =
        description->joints.count + description->closures.count + description->bodies.count;
    wrenches->has_welds = description->bodies.count > model->tree.node_count;
    uk_layout layout = {0};
    lay_out(wrenches, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(wrenches, model, &layout);
    wrenches->memory = layout.block;
    wrenches->closures = wrenches->joints + description->joints.count;
    wrenches->bodies = wrenches->closures + description->closures.count;
    for (int body = 0; body < description->bodies.count; body++) {
        wrenches->inertias[body] = uk_inertia_transform(
            model->bodies[body].pose, uk_body_inertia(&description->bodies.items[body]));
    }
    return true;
}

/* The impulses at one end of a part: those of its solve, or those of its projection. */
typedef struct blow {
    uk_stepper *stepper;
    uk_side side;
    uk_gauge_pose pose;
    double rate;
} blow;

static void sum_impulses(uk_wrenches *w, const blow *b) {
    const uk_stepper *stepper = b->stepper;
    const uk_problem *problem =
        b->side == UK_LEFT ? &stepper->problem : &stepper->projector.problem;
    for (int g = 0; g < stepper->model->linkage.gauges.count; g++) {
        w->impulses[g] = b->side == UK_LEFT ? stepper->gauges[g].pushed : 0;
    }
    for (int i = 0; i < problem->constraint_count && stepper->model->linkage.gauges.count > 0;
         i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (c->taps) {
            const int g = b->side == UK_LEFT ? stepper->roles.items[i].line.gauge
                                             : stepper->projector.ties[i];
            w->impulses[g] += c->coordinate_left * c->point.impulse[c->first_row];
        }
    }
}

/* Adds to the loads what the redundant rows take over. */
static void share_out(uk_wrenches *w, const blow *b, const uk_circuit *circuit) {
    uk_stepper *stepper = b->stepper;
    int active = 0;
    int held = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(stepper->model, circuit, i);
        active += stepper->is_active[g];
        held += stepper->is_kept[b->side][g];
        w->weights[i] = w->impulses[g] * uk_gauge_of(stepper, g)->unit;
    }
    if (held == active) {
        return;
    }
    uk_circuit_sieve(stepper, circuit, b->side);
    if (stepper->sieve.rank < held || !uk_sieve_factor(&stepper->sieve)) {
        /* A singular pose, where the solver's forces stand. */
        return;
    }
    uk_sieve_spread(&stepper->sieve, w->weights);
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(stepper->model, circuit, i);
        const uk_gauge *gauge = uk_gauge_of(stepper, g);
        const double impulse = w->weights[i] / gauge->unit;
        for (int k = gauge->first_tap; k < gauge->first_tap + gauge->tap_count; k++) {
            const uk_tap *tap = &stepper->taps[k];
            if (!tap->is_coordinate) {
                uk_vec6_accumulate(&w->loads[tap->index], impulse - w->impulses[g],
                                   &tap->slopes[b->side]);
            }
        }
        w->impulses[g] = impulse;
    }
}

static uk_vec6 momentum_of(const uk_inertia *inertia, const uk_link_frame *frame,
                           const uk_vec6 *twist) {
    const uk_vec3 com = uk_frame_point(frame, inertia->com);
    const uk_vec3 spin =
        uk_mat3_apply(inertia->tensor, uk_mat3_apply_transposed(frame->matrix, uk_angular(twist)));
    return uk_wrench_at(com, uk_vec3_scale(inertia->mass, uk_velocity_at(twist, com)),
                        uk_mat3_apply(frame->matrix, spin));
}

/* Each link's and all below it: what its joints must balance. */
static void find_loads(uk_wrenches *w, const blow *b) {
    uk_stepper *stepper = b->stepper;
    const uk_model *model = stepper->model;
    const uk_solver *solver =
        b->side == UK_LEFT ? &stepper->ladder.solver : &stepper->projector.solver;
    const bool is_solved = b->side == UK_LEFT || stepper->projector.problem.constraint_count > 0;
    for (int i = 0; i < model->tree.node_count; i++) {
        w->loads[i] = is_solved ? (uk_vec6){0} : stepper->links[i].carried;
        if (!is_solved) {
            const uk_vec6 momentum = momentum_of(&uk_moving_link(stepper, i)->inertia,
                                                 &stepper->end.links[i], &stepper->next_twists[i]);
            uk_vec6_accumulate(&w->loads[i], -1, &momentum);
        }
    }
    sum_impulses(w, b);
    for (int c = 0; c < model->linkage.circuit_count; c++) {
        share_out(w, b, &model->linkage.circuits[c]);
    }
    for (int i = model->tree.node_count - 1; i >= 0; i--) {
        if (model->tree.nodes[i].parent != UK_WORLD) {
            uk_vec6_accumulate(&w->loads[model->tree.nodes[i].parent], 1, &w->loads[i]);
        }
        if (is_solved) {
            uk_vec6_accumulate(&w->loads[i], 1, &solver->loads[i]);
        }
    }
}

static void add_about(uk_vec6 *sum, double scale, const uk_vec6 *wrench, uk_vec3 point) {
    const uk_vec6 moved = uk_spatial(uk_moment_about(wrench, point), uk_linear(wrench));
    uk_vec6_accumulate(sum, scale, &moved);
}

/* A coupling's is that on the last part of its child. */
static void add_tie(uk_wrenches *w, const blow *b, int g) {
    const uk_stepper *stepper = b->stepper;
    const double scale = b->rate * w->impulses[g];
    const uk_model *model = stepper->model;
    const uk_gauge *gauge = uk_gauge_of(stepper, g);
    const uk_strand *strands = model->linkage.strands.items;
    for (int s = gauge->first_strand; s < gauge->end_strand && !strands[s].leads; s++) {
        const uk_strand *strand = &strands[s];
        if (gauge->is_coupling && s + 1 < gauge->end_strand && !strand[1].leads) {
            continue;
        }
        uk_vec6 *sum = &w->closures[gauge->object];
        if (uk_strand_has_ends(strand)) {
            const uk_vec6 slope = uk_gauge_end_slope(model, g, strand, 1, &b->pose);
            add_about(sum, scale, &slope, uk_strand_point(strand, 1, b->pose.frames));
        } else {
            const uk_motion *motion = &model->motions[strand->motion];
            const uk_vec6 *axis = &b->pose.frames->axes[motion->dof];
            const uk_vec6 slope =
                motion->type == UK_JOINT_SLIDE ? *axis : uk_spatial(uk_angular(axis), (uk_vec3){0});
            uk_vec6_accumulate(sum, scale * strand->weight, &slope);
        }
    }
}

static bool is_welded(const uk_model *model, int body) {
    if (body == UK_WORLD) {
        return false;
    }
    const int link = model->bodies[body].link;
    return link == UK_WORLD || model->links[link].body != body;
}

/* What a welded body gains in momentum by the blow. */
static uk_vec6 momentum_gain(const uk_inertia *inertia, const blow *b, int body) {
    const uk_stepper *stepper = b->stepper;
    const uk_placement place = stepper->model->bodies[body];
    const uk_link_step *link = &stepper->links[place.link];
    const uk_link_frame *start = &stepper->start.links[place.link];
    const uk_vec3 com = uk_frame_point(start, inertia->com);
    const uk_vec3 travel = uk_pose_displace(stepper->end.links[place.link].motion, com);
    const uk_vec3 turn = uk_mat3_apply(
        start->matrix,
        uk_mat3_apply(inertia->tensor, uk_mat3_apply_transposed(start->matrix, link->turn)));
    const uk_vec6 carried =
        uk_wrench_at(com, uk_vec3_scale(inertia->mass, travel), uk_link_bend(link, 1, turn));
    uk_vec6 gain =
        momentum_of(inertia, &b->pose.frames->links[place.link],
                    b->side == UK_LEFT ? &link->twist : &stepper->next_twists[place.link]);
    uk_vec6_accumulate(&gain, -1 / stepper->h, &carried);
    return uk_vec6_scale(b->side == UK_LEFT ? -1 : 1, &gain);
}

/* That, less gravity's impulse and those applied to it. */
static uk_vec6 own_need(const uk_wrenches *w, const blow *b, int body) {
    const uk_stepper *stepper = b->stepper;
    const uk_description *description = &stepper->model->description;
    const bool moves = stepper->model->bodies[body].link != UK_WORLD;
    uk_vec6 need = moves ? momentum_gain(&w->inertias[body], b, body) : (uk_vec6){0};
    if (b->side == UK_RIGHT) {
        return need;
    }
    const uk_vec6 fall = uk_wrench_at(uk_body_com(stepper, body),
                                      uk_vec3_load(description->options.gravity), (uk_vec3){0});
    uk_vec6_accumulate(&need, -stepper->kick * description->bodies.items[body].mass, &fall);
    if (uk_has_applied(stepper)) {
        uk_vec6_accumulate(&need, -1, &stepper->applied[body]);
    }
    if (moves && uk_has_fluid(description)) {
        const uk_vec6 drag = uk_fluid_impulse(stepper, body);
        uk_vec6_accumulate(&need, -1, &drag);
    }
    return need;
}

static void credit_contacts(uk_wrenches *w, const uk_stepper *stepper) {
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_contact_role *contact = &stepper->roles.items[i].contact;
        for (int side = 0; side < 2 && stepper->roles.items[i].kind == UK_ROLE_CONTACT; side++) {
            const int body =
                stepper->model->description.geoms.items[contact->touch.features.sides[side].geom]
                    .body;
            if (is_welded(stepper->model, body)) {
                const uk_contact report = uk_contact_report(stepper, i);
                const uk_vec6 wrench =
                    uk_wrench_at(uk_touch_own(&contact->touch, side, contact->point),
                                 uk_vec3_load(report.force), uk_vec3_load(report.torque));
                uk_vec6_accumulate(&w->needs[body], uk_outward(side), &wrench);
            }
        }
    }
}

static void credit_gauges(uk_wrenches *w, const blow *b) {
    const uk_stepper *stepper = b->stepper;
    const uk_linkage *linkage = &stepper->model->linkage;
    for (int g = 0; g < linkage->gauges.count; g++) {
        const uk_gauge *gauge = &linkage->gauges.items[g];
        for (int s = gauge->first_strand; s < gauge->end_strand && w->impulses[g] != 0; s++) {
            const uk_strand *strand = &linkage->strands.items[s];
            for (int end = 0; end < 2 && uk_strand_has_ends(strand); end++) {
                if (is_welded(stepper->model, strand->ends[end].body)) {
                    const uk_vec6 slope =
                        uk_gauge_end_slope(stepper->model, g, strand, end, &b->pose);
                    uk_vec6_accumulate(&w->needs[strand->ends[end].body], -w->impulses[g], &slope);
                }
            }
        }
    }
}

static void add_bodies(uk_wrenches *w, const blow *b) {
    const uk_model *model = b->stepper->model;
    const uk_link_frame *frames = b->pose.frames->links;
    for (int body = 0; body < model->description.bodies.count; body++) {
        w->needs[body] = is_welded(model, body)
                             ? own_need(w, b, body)
                             : uk_vec6_scale(-1, &w->loads[model->bodies[body].link]);
    }
    if (w->has_welds && b->side == UK_LEFT) {
        credit_contacts(w, b->stepper);
    }
    if (w->has_welds) {
        credit_gauges(w, b);
    }
    for (int i = model->description.bodies.count - 1; i >= 0; i--) {
        const int body = model->body_order[i];
        const int parent = model->description.bodies.items[body].parent;
        const uk_link_frame *frame = &frames[model->bodies[body].link];
        add_about(&w->bodies[body], b->rate, &w->needs[body],
                  uk_frame_point(frame, model->bodies[body].pose.position));
        if (is_welded(model, parent)) {
            add_about(&w->needs[parent], 1, &w->needs[body],
                      uk_vec3_sub(frames[model->bodies[parent].link].origin, frame->origin));
        }
    }
}

/* A joint supplies whatever its subtree lacks. */
UK_KERNEL static void add_blow(uk_wrenches *w, const blow *b) {
    const uk_model *model = b->stepper->model;
    find_loads(w, b);
    for (int j = 0; j < model->description.joints.count; j++) {
        const uk_joint_address *address = &model->joints[j];
        uk_vec3 anchor = b->stepper->start.motions[address->last_motion].anchor;
        if (b->side == UK_RIGHT) { /* As its link carries it, which is exact for its last joint. */
            anchor = uk_pose_apply(b->stepper->end.links[address->link].motion, anchor);
        }
        add_about(&w->joints[j], -b->rate, &w->loads[address->link], anchor);
    }
    for (int g = model->linkage.first_tie;
         g < model->linkage.closure_gauges[model->description.closures.count]; g++) {
        if (w->impulses[g] != 0) {
            add_tie(w, b, g);
        }
    }
    for (int g = model->linkage.end_tie; g < model->linkage.gauges.count; g++) {
        if (w->impulses[g] != 0 && uk_gauge_of(b->stepper, g)->is_angle) { /* A pin's brace. */
            add_tie(w, b, g);
        }
    }
    add_bodies(w, b);
}

void uk_wrenches_add(uk_wrenches *wrenches, uk_stepper *stepper, double rate) {
    add_blow(wrenches, &(blow){stepper, UK_LEFT, uk_start_pose(stepper), rate});
    add_blow(wrenches, &(blow){stepper, UK_RIGHT, uk_end_pose(stepper), rate});
}

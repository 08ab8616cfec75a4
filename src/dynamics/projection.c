#include "src/dynamics/projection.h"

#include <string.h>

#include "src/dynamics/inertia_rows.h"
#include "src/dynamics/links.h"
#include "src/dynamics/passive.h"
#include "src/dynamics/pose_stage.h"
#include "src/dynamics/ties.h"

/* What the solver left of a free root's equations is a wrench on the whole tree. Carrying it on
 * makes momentum exact at any tolerance. */
static void carry_imbalance(const uk_stepper *stepper, int link, uk_vec6 *momentum) {
    const int dof = stepper->model->tree.nodes[link].first;
    if (uk_link_is_free(stepper->model, link)) {
        const double *imbalance = stepper->ladder.solver.imbalance + dof;
        const uk_link_frame *frame = &stepper->start.links[link];
        const uk_vec6 wrench =
            uk_wrench_at(frame->position, uk_vec3_load(imbalance),
                         uk_mat3_apply(frame->matrix, uk_vec3_load(imbalance + 3)));
        uk_vec6_accumulate(momentum, 1, &wrench);
    }
}

/* Likewise for another joint, whose energy would else drift. A damper would have taken it up. */
static double joint_imbalance(const uk_stepper *stepper, int dof) {
    const bool is_carried =
        !stepper->model->dofs[dof].is_free &&
        stepper->problem.matrix.diagonal[dof] <= stepper->mass.matrix.diagonal[dof];
    return is_carried ? stepper->ladder.solver.imbalance[dof] : 0;
}

/* The mass matrix of the step, which has the springs' armature in it. */
static void load_mass(const uk_stepper *stepper, uk_side side, uk_tree_matrix *matrix) {
    const uk_model *model = stepper->model;
    uk_links_load_inertias(stepper, side, matrix->blocks);
    memcpy(matrix->diagonal, stepper->armatures, (size_t)model->nv * sizeof(double));
    matrix->left = matrix->right = side == UK_LEFT ? stepper->start.axes : stepper->end.axes;
}

UK_KERNEL static void load_momenta(const uk_stepper *stepper, uk_vec6 *wrenches, double *forces) {
    const uk_model *model = stepper->model;
    for (int i = 0; i < model->tree.node_count; i++) {
        wrenches[i] = stepper->links[i].carried;
        if (model->links[i].root == i) {
            carry_imbalance(stepper, i, &wrenches[i]);
        }
    }
    for (int j = 0; j < model->nv; j++) {
        forces[j] = stepper->mass.matrix.diagonal[j] * stepper->u[j] + joint_imbalance(stepper, j);
    }
}

static bool evaluate(const uk_problem *problem, const double *velocity) {
    uk_stepper *stepper = problem->context;
    load_momenta(stepper, problem->wrenches, problem->forces);
    uk_tree_spread(problem->tree, problem->matrix.right, velocity, stepper->next_twists);
    for (int i = 0; i < problem->tree->node_count; i++) {
        const uk_vec6 momentum =
            uk_mat6_apply(&problem->matrix.blocks[i], &stepper->next_twists[i]);
        uk_vec6_accumulate(&problem->wrenches[i], -1, &momentum);
    }
    for (int j = 0; j < problem->tree->size; j++) {
        problem->forces[j] -= problem->matrix.diagonal[j] * velocity[j];
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_constraint *c = &problem->constraints[i];
        uk_constraint_sense(c, stepper->next_twists, velocity, c->value);
        c->value[0] -= stepper->projector.rates[i];
    }
    return true;
}

void uk_projector_layout(uk_stepper *stepper, uk_layout *layout) {
    const uk_model *model = stepper->model;
    const int ties = model->linkage.end_tie - model->linkage.first_tie;
    uk_projector *projector = &stepper->projector;
    if (ties > 0) {
        uk_solver_layout(&projector->solver, &model->tree, layout);
        UK_TAKE(layout, projector->problem.constraints, ties);
        UK_TAKE(layout, projector->problem.wrenches, model->tree.node_count);
        UK_TAKE(layout, projector->problem.forces, model->nv);
        UK_TAKE(layout, projector->taps, model->linkage.taps.count);
        UK_TAKE(layout, projector->ties, ties);
        UK_TAKE(layout, projector->rates, ties);
    }
}

void uk_projector_init(uk_stepper *stepper) {
    uk_projector *projector = &stepper->projector;
    projector->problem.tree = &stepper->model->tree;
    projector->problem.mobilities = stepper->mobilities;
    projector->problem.context = stepper;
    projector->problem.evaluate = evaluate;
}

static void list_ties(uk_stepper *stepper, uk_side side) {
    const uk_linkage *linkage = &stepper->model->linkage;
    uk_projector *projector = &stepper->projector;
    int count = 0;
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        const uk_gauge *gauge = &linkage->gauges.items[g];
        if (!stepper->is_kept[side][g]) {
            continue;
        }
        for (int i = gauge->first_tap; i < gauge->first_tap + gauge->tap_count; i++) {
            projector->taps[i] = stepper->taps[i];
            projector->taps[i].slopes[!side] = stepper->taps[i].slopes[side];
        }
        projector->ties[count] = g;
        projector->rates[count] = uk_tie_end_rate(stepper, g);
        projector->problem.constraints[count++] =
            (uk_constraint){.coordinate = -1,
                            .tap_count = gauge->tap_count,
                            .taps = projector->taps + gauge->first_tap,
                            .end_row = 1,
                            .is_bilateral = true,
                            .mass = stepper->model->scales.gauge_mass[g],
                            .impulse_limit = INFINITY,
                            .coordinate_left = 1,
                            .coordinate_right = 1};
    }
    projector->problem.constraint_count = count;
}

/* Close to a singular pose the iterations stall, with the ties all but met. False when
 * memory runs out. */
static bool project_onto_ties(uk_stepper *stepper) {
    uk_problem *problem = &stepper->projector.problem;
    problem->matrix = stepper->mass.matrix;
    problem->speed_scale = stepper->problem.speed_scale;
    problem->tolerance = stepper->problem.tolerance;
    problem->acceptable = stepper->problem.acceptable;
    memcpy(stepper->next_velocity, stepper->u, (size_t)stepper->model->nv * sizeof(double));
    return uk_interior_point(&stepper->projector.solver, problem, UK_CONES_JORDAN, UK_START_BOLD,
                             stepper->next_velocity) != UK_OUT_OF_MEMORY;
}

uk_outcome uk_project(uk_stepper *stepper, uk_side side) {
    const uk_model *model = stepper->model;
    load_mass(stepper, side, &stepper->mass.matrix);
    list_ties(stepper, side);
    if (uk_projection_is_tied(stepper)) {
        if (!project_onto_ties(stepper)) {
            return UK_OUT_OF_MEMORY;
        }
    } else {
        load_momenta(stepper, stepper->next_twists, stepper->next_velocity);
        if (!uk_tree_factor_and_solve(&model->tree, &stepper->mass, stepper->next_twists,
                                      stepper->next_velocity)) {
            return UK_STALLED;
        }
    }
    double sum = 0;
    for (int j = 0; j < model->nv; j++) {
        sum += stepper->next_velocity[j];
    }
    return isfinite(sum) ? UK_SOLVED : UK_STALLED;
}

static void record_inertias(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    for (int i = 0; i < model->tree.node_count; i++) {
        uk_tape_accumulate6(&partials->tape, &partials->equations.wrenches[i], 1,
                            &partials->carried[i]);
    }
    for (int body = 0; body < model->description.bodies.count; body++) {
        uk_inertia_change changes[UK_INERTIA_ENTRIES];
        const int count = uk_inertia_changes(model, &partials->params, body, changes);
        const int link = model->bodies[body].link;
        for (int k = 0; k < count; k++) {
            const uk_vec6 momentum = uk_momentum_change(&changes[k], &stepper->end.links[link],
                                                        &partials->velocities[link]);
            uk_tape_extend6(&partials->tape, &partials->equations.wrenches[link], -1, &momentum,
                            changes[k].row);
        }
    }
}

/* The slopes of  armature u,  where h u leads from the start pose to the end pose. Returns whether
 * it has left out any ball's. */
static bool find_armature_slopes(const uk_stepper *stepper, uk_own_slopes *slopes) {
    const uk_model *model = stepper->model;
    const double rate = 1 / stepper->h;
    double left_out = 0;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        const double *armatures = stepper->armatures + m->dof;
        uk_own_slopes *own = slopes + m->dof;
        if (m->type == UK_JOINT_BALL) {
            own[0] = own[1] = own[2] = (uk_own_slopes){0};
            left_out += armatures[0] + armatures[1] + armatures[2];
        } else {
            *own = (uk_own_slopes){rate * *armatures, -rate * *armatures};
        }
    }
    return left_out != 0;
}

static void record_ball_armatures(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    uk_tape *tape = &partials->tape;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        if (m->type != UK_JOINT_BALL) {
            continue;
        }
        const uk_mat3 per_end =
            uk_log_jacobian(uk_vec3_scale(stepper->h, uk_vec3_load(stepper->u + m->dof)));
        const uk_mat3 per_start = uk_mat3_transpose(per_end);
        for (int k = 0; k < 3; k++) {
            const double scale = stepper->armatures[m->dof + k] / stepper->h;
            uk_row *force = &partials->equations.forces[m->dof + k];
            uk_tape_add(tape, 1, *force);
            uk_tape_add3(tape, scale, per_end.row[k], uk_rows_load(partials->position + m->dof));
            uk_tape_add3(tape, -scale, per_start.row[k],
                         uk_rows_load(partials->start_position + m->dof));
            *force = uk_tape_close(tape);
        }
    }
}

static void record_armature_changes(const uk_stepper *stepper, uk_partials *partials) {
    uk_row *forces = partials->equations.forces;
    for (int j = 0; j < stepper->model->nv; j++) {
        uk_tape_add(&partials->tape, 1, forces[j]);
        uk_passive_add_armature(stepper->model, j, stepper->u[j] - stepper->next_velocity[j],
                                partials);
        forces[j] = uk_tape_close(&partials->tape);
    }
}

/* A closure ends at rest. */
static bool has_target(const uk_stepper *stepper, int g) {
    return uk_gauge_of(stepper, g)->kind != UK_CLOSURE;
}

static uk_row record_rate(const uk_stepper *stepper, int g, uk_partials *partials) {
    uk_gauge_add_rate(stepper, g, UK_RIGHT, stepper->next_velocity, partials);
    uk_tape_add(&partials->tape, has_target(stepper, g) ? -1 : 0, partials->gauges[g].target);
    return uk_tape_close(&partials->tape);
}

static void record_ties(const uk_stepper *stepper, uk_partials *partials) {
    const uk_projector *projector = &stepper->projector;
    for (int i = 0; i < projector->problem.constraint_count; i++) {
        const uk_constraint *c = &projector->problem.constraints[i];
        const int g = projector->ties[i];
        (void)uk_gauge_record_end(stepper, g, true, partials);
        uk_gauge_record_turning(stepper, g, c->point.impulse[0], partials);
        partials->equations.constraints.items[i] =
            (uk_constraint_rows){.value = {record_rate(stepper, g, partials)}};
    }
}

void uk_projection_record_equations(uk_stepper *stepper, uk_partials *partials) {
    const bool has_balls = find_armature_slopes(stepper, partials->own_slopes);
    uk_pose_record_end(
        stepper, uk_projection_is_tied(stepper) ? stepper->projector.solver.loads : NULL, partials);
    if (has_balls) {
        record_ball_armatures(stepper, partials);
    }
    if (uk_any_inertia_rows(&partials->params)) {
        record_inertias(stepper, partials);
    }
    if (uk_passive_has_rows(&partials->params)) {
        record_armature_changes(stepper, partials);
    }
    record_ties(stepper, partials);
}

bool uk_projection_reads_earlier_rows(const uk_stepper *stepper, const uk_partials *partials) {
    bool does = uk_any_inertia_rows(&partials->params);
    for (int i = 0; i < stepper->projector.problem.constraint_count; i++) {
        does = does || has_target(stepper, stepper->projector.ties[i]);
    }
    return does;
}

void uk_projection_record(uk_stepper *stepper, uk_partials *partials) {
    uk_projector *projector = &stepper->projector;
    uk_sensitivity *rows = &partials->equations;
    const bool is_tied = uk_projection_is_tied(stepper);
    uk_projection_record_equations(stepper, partials);
    if (is_tied) {
        uk_sensitivity_record(&projector->solver, &projector->problem, &partials->tape, rows);
    } else {
        uk_tree_record_solve(&stepper->model->tree, &stepper->mass, false, &partials->tape,
                             rows->wrenches, rows->forces);
    }
    memcpy(partials->velocity, is_tied ? rows->x : rows->forces,
           (size_t)stepper->model->nv * sizeof(uk_row));
}

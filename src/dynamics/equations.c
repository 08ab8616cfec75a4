#include "src/dynamics/equations.h"

#include <string.h>

#include "src/dynamics/actuators.h"
#include "src/dynamics/applied.h"
#include "src/dynamics/constraints.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/fluid.h"
#include "src/dynamics/guess.h"
#include "src/dynamics/links.h"
#include "src/dynamics/passive.h"
#include "src/dynamics/tendons.h"

/* rad. The logarithm of a turn is singular at 2 pi, and wraps round past it. */
static const double LARGEST_TURN = 5;
/* m/s: the scale of velocities in a scene where nothing moves or falls. */
static const double LEAST_SPEED = 1e-3;
/* m/s: about the speed at which overlap is undone. */
static const double LEAST_PACE = 0.2;
/* 1/m: a step's equations are not linear because the links turn, by about h u times this. */
static const double CURVATURE = 0.1;
/* s/m: at the default tolerance, a throng in hard contact may keep 0.5% of what it falls in a step.
 */
static const double THRONG_LENIENCY = 5e3;
static const double THRONG_OVERLAP = 2e-7; /* m */

static double sum_of_sizes(const double *numbers, int count) {
    double sums[2] = {0, count % 2 ? fabs(numbers[count - 1]) : 0};
    for (int j = 0; j + 1 < count; j += 2) {
        sums[0] += fabs(numbers[j]);
        sums[1] += fabs(numbers[j + 1]);
    }
    return sums[0] + sums[1];
}

bool uk_equations_turn_too_far(uk_stepper *stepper, const uk_problem *problem, const double *u) {
    if (stepper->h * sum_of_sizes(u, problem->tree->size) < LARGEST_TURN) {
        return false;
    }
    uk_tree_spread(problem->tree, problem->matrix.left, u, stepper->twists);
    for (int i = 0; i < problem->tree->node_count; i++) {
        const uk_vec3 turn = uk_vec3_scale(stepper->h, uk_angular(&stepper->twists[i]));
        if (!(uk_vec3_dot(turn, turn) < LARGEST_TURN * LARGEST_TURN)) {
            return true;
        }
    }
    return false;
}

bool uk_equations_place_span(uk_stepper *stepper, uk_span links) {
    stepper->has_end_axes = false;
    uk_frames_advance(stepper->model, links, &stepper->start, stepper->placed_u, stepper->h,
                      &stepper->end);
    if (stepper->reads_end_frames) {
        uk_frames_complete(stepper->model, links, &stepper->end);
    }
    const bool is_in_bounds = uk_links_evaluate(stepper, links, LARGEST_TURN);
    if (uk_has_fluid(&stepper->model->description)) {
        uk_fluid_evaluate(stepper, links);
    }
    return is_in_bounds;
}

static bool place(uk_stepper *stepper, const double *u) {
    const size_t bytes = (size_t)stepper->model->nv * sizeof *u;
    if (stepper->is_placed && memcmp(u, stepper->placed_u, bytes) == 0) {
        return true;
    }
    if (uk_equations_turn_too_far(stepper, &stepper->problem, u)) {
        return false;
    }
    memcpy(stepper->placed_u, u, bytes);
    stepper->is_placed = uk_equations_place_span(stepper, uk_all_links(stepper->model));
    return stepper->is_placed;
}

bool uk_equations_predict(uk_stepper *stepper) {
    if (!place(stepper, stepper->u)) {
        return false;
    }
    if (!stepper->reads_end_frames && stepper->search.reads_end_frames) {
        uk_frames_complete(stepper->model, uk_all_links(stepper->model), &stepper->end);
    }
    return true;
}

bool uk_equations_settle(uk_stepper *stepper) {
    if (!place(stepper, stepper->u)) {
        return false;
    }
    uk_frames_carry_axes(stepper->model, uk_all_links(stepper->model), &stepper->end,
                         stepper->end.axes);
    stepper->has_end_axes = true;
    if (!stepper->reads_end_frames) {
        uk_frames_complete(stepper->model, uk_all_links(stepper->model), &stepper->end);
    }
    uk_links_complete(stepper);
    return true;
}

UK_KERNEL void uk_equations_evaluate_rest(uk_stepper *stepper, const uk_problem *problem,
                                          const int *roles, const double *drive, const double *u) {
    double *forces = problem->forces;
    const double *diagonal = problem->matrix.diagonal;
    for (int j = 0; j < problem->tree->size; j++) {
        forces[j] = drive[j] - diagonal[j] * u[j];
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_role *role = uk_role_of(stepper, roles, i);
        uk_constraint *c = &problem->constraints[i];
        if (role->kind == UK_ROLE_CONTACT) {
            uk_contact_evaluate(stepper, role, c);
        } else if (role->kind != UK_ROLE_GRIP) {
            const double rate =
                c->taps ? uk_gauge_update(stepper, role->line.gauge) : u[c->coordinate];
            c->value[c->first_row] = role->base + c->coordinate_right * rate;
        }
    }
}

static bool evaluate(const uk_problem *problem, const double *u) {
    uk_stepper *stepper = problem->context;
    if (!place(stepper, u)) {
        return false;
    }
    uk_equations_evaluate_rest(stepper, problem, NULL, stepper->drive, u);
    return true;
}

/* The end pose's twist per h du is its axis; for a ball, as the exponential map bends those. */
UK_KERNEL static void bend_axes(const uk_vec6 *axes, uk_vec3 turn, uk_vec6 *right) {
    const uk_mat3 columns = uk_mat3_transpose(uk_exp_jacobian(turn));
    const uk_pairs straight[3] = {uk_pairs_load(&axes[0]), uk_pairs_load(&axes[1]),
                                  uk_pairs_load(&axes[2])};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const uk_vec3 w = columns.row[k];
        uk_pairs sum = uk_pairs_add_scaled((uk_pairs){0}, (uk_pair){w.x, w.x}, straight[0]);
        sum = uk_pairs_add_scaled(sum, (uk_pair){w.y, w.y}, straight[1]);
        uk_pairs_store(uk_pairs_add_scaled(sum, (uk_pair){w.z, w.z}, straight[2]), &right[k]);
    }
}

void uk_equations_differentiate_span(uk_stepper *stepper, uk_span links) {
    if (links.first == links.end) {
        return;
    }
    const uk_model *model = stepper->model;
    const uk_span dofs = uk_dofs_of(model, links);
    const uk_link *last = &model->links[links.end - 1];
    uk_vec6 *right = stepper->problem.matrix.right;
    if (stepper->has_end_axes) {
        memcpy(right + dofs.first, stepper->end.axes + dofs.first,
               (size_t)(dofs.end - dofs.first) * sizeof *right);
    } else {
        uk_frames_carry_axes(model, links, &stepper->end, right);
    }
    int further_dofs =
        dofs.end - dofs.first -
        (last->first_motion + last->motion_count - model->links[links.first].first_motion);
    for (const uk_motion *motion = model->motions + model->links[links.first].first_motion;
         further_dofs > 0; motion++) {
        if (motion->type == UK_JOINT_BALL) {
            const int j = motion->dof;
            bend_axes(right + j, uk_vec3_scale(stepper->h, uk_vec3_load(stepper->placed_u + j)),
                      right + j);
            further_dofs -= 2;
        }
    }
    uk_links_differentiate(stepper, links);
    if (uk_has_fluid(&stepper->model->description)) {
        uk_fluid_differentiate(stepper, links);
    }
}

void uk_equations_differentiate_contacts(const uk_stepper *stepper, const uk_problem *problem,
                                         const int *roles) {
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_role *role = uk_role_of(stepper, roles, i);
        if (role->kind == UK_ROLE_CONTACT) {
            uk_contact_differentiate(stepper, role, &problem->constraints[i]);
        }
    }
}

static void differentiate(const uk_problem *problem) {
    uk_stepper *stepper = problem->context;
    uk_equations_differentiate_span(stepper, uk_all_links(stepper->model));
    uk_equations_differentiate_contacts(stepper, problem, NULL);
}

void uk_equations_approximate_span(const uk_stepper *stepper, uk_span links, uk_mat6 *blocks) {
    uk_link_inertias(uk_moving_link(stepper, links.first), stepper->start.links + links.first,
                     links.end - links.first, blocks);
}

static void approximate(const uk_problem *problem, uk_mat6 *blocks) {
    const uk_stepper *stepper = problem->context;
    uk_equations_approximate_span(stepper, uk_all_links(stepper->model), blocks);
}

void uk_equations_init(uk_stepper *stepper, double tolerance) {
    uk_problem *problem = &stepper->problem;
    problem->tree = &stepper->model->tree;
    problem->matrix.left = stepper->start.axes;
    for (int j = 0; j < stepper->model->nv; j++) {
        stepper->mobilities[j] = 1 / stepper->model->scales.balance_mass[j];
    }
    problem->mobilities = stepper->mobilities;
    problem->tolerance = uk_max(tolerance / 10, uk_min(tolerance, 1e-13));
    problem->balance_tolerance = tolerance;
    stepper->tolerance = tolerance;
    problem->context = stepper;
    problem->evaluate = evaluate;
    problem->differentiate = differentiate;
    problem->approximate = approximate;
}

static void set_scales(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const double fall =
        stepper->kick * uk_vec3_norm(uk_vec3_load(model->description.options.gravity));
    stepper->pace = LEAST_PACE + fall + uk_guess_changes(stepper);
    stepper->problem.curvature = CURVATURE * stepper->h;
    stepper->problem.speed_scale = uk_max(LEAST_SPEED, fall);
    /* Velocities are differences of positions over h; this allows them 1e-12 of relative error. */
    const double noise = 1e-12 * (uk_max(1, model->scales.length) / stepper->h + stepper->pace);
    stepper->problem.acceptable = uk_max(stepper->tolerance, noise);
    const double leniency = stepper->smoothing > 0 ? 0 : THRONG_LENIENCY;
    stepper->problem.throng_error = leniency * stepper->tolerance * stepper->problem.speed_scale;
    stepper->problem.throng_overlap = THRONG_OVERLAP / stepper->h;
}

void uk_equations_begin(uk_stepper *stepper) {
    stepper->is_placed = stepper->any_pull_resists = false;
    stepper->kick = stepper->scheme.kick * stepper->h;
    uk_frames_place(stepper->model, stepper->qpos, &stepper->start);
    uk_links_begin(stepper);
    uk_applied_begin(stepper);
    if (uk_has_fluid(&stepper->model->description)) {
        uk_fluid_begin(stepper);
    }
    uk_passive_begin(stepper);
    uk_gauges_begin(stepper);
    uk_actuators_begin(stepper);
    uk_tendons_begin(stepper);
    set_scales(stepper);
}

#include "src/dynamics/equations.h"

#include <string.h>

#include "src/dynamics/actuators.h"
#include "src/dynamics/constraints.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/links.h"
#include "src/dynamics/passive.h"

/* rad. The logarithm of a turn is singular at 2 pi, and wraps round past it. */
static const double LARGEST_TURN = 5;
/* m/s: the scale of velocities in a scene where nothing moves or falls. */
static const double LEAST_SPEED = 1e-3;
/* m/s: about the speed at which overlap is undone. */
static const double LEAST_PACE = 0.2;

/* Bounds the turn of every link, even where the logarithm would wrap round. */
static bool turns_too_far(uk_stepper *stepper, const double *u) {
    uk_tree_spread(&stepper->model->tree, stepper->start.axes, u, stepper->twists);
    for (int i = 0; i < stepper->model->tree.node_count; i++) {
        const uk_vec3 turn = uk_vec3_scale(stepper->h, uk_angular(&stepper->twists[i]));
        if (!(uk_vec3_dot(turn, turn) < LARGEST_TURN * LARGEST_TURN)) {
            return true;
        }
    }
    return false;
}

bool uk_equations_place(uk_stepper *stepper, const double *u) {
    const uk_model *model = stepper->model;
    const size_t bytes = (size_t)model->nv * sizeof *u;
    if (stepper->is_placed && memcmp(u, stepper->placed_u, bytes) == 0) {
        return true;
    }
    double total_rate = 0;
    for (int j = 0; j < model->nv; j++) {
        total_rate += fabs(u[j]);
    }
    if (!(stepper->h * total_rate < LARGEST_TURN) && turns_too_far(stepper, u)) {
        return false;
    }
    memcpy(stepper->placed_u, u, bytes);
    uk_frames_advance(model, &stepper->start, u, stepper->h, &stepper->end);
    stepper->largest_turn = sqrt(uk_links_evaluate(stepper));
    stepper->is_placed = stepper->largest_turn < LARGEST_TURN;
    return stepper->is_placed;
}

static bool evaluate(const uk_problem *problem, const double *u) {
    uk_stepper *stepper = problem->context;
    if (!uk_equations_place(stepper, u)) {
        return false;
    }
    for (int j = 0; j < problem->tree->size; j++) {
        problem->forces[j] = stepper->drive[j] - problem->matrix.diagonal[j] * u[j];
    }
    for (int i = 0; i < problem->constraint_count; i++) {
        uk_site *site = &stepper->sites.items[i];
        uk_constraint *c = &problem->constraints[i];
        if (site->kind == UK_SITE_CONTACT) {
            uk_contact_evaluate(stepper, site, c);
        } else if (site->kind != UK_SITE_GRIP) {
            c->value[c->first_row] = site->base + c->coordinate_right * u[c->coordinate];
        }
    }
    return true;
}

/* The end pose's twist per h du: its axes, bent by the exponential map for a ball. */
static void set_right_axes(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    uk_vec6 *right = stepper->problem.matrix.right;
    memcpy(right, stepper->end.axes, (size_t)model->nv * sizeof *right);
    for (int m = 0; m < model->motion_count; m++) {
        const int dof = model->motions[m].dof;
        if (model->motions[m].type != UK_JOINT_BALL) {
            continue;
        }
        const uk_mat3 columns = uk_mat3_transpose(
            uk_exp_jacobian(uk_vec3_scale(stepper->h, uk_vec3_load(stepper->placed_u + dof))));
        for (int k = 0; k < 3; k++) {
            right[dof + k] = uk_vec6_scale(columns.row[k].x, &stepper->end.axes[dof]);
            uk_vec6_accumulate(&right[dof + k], columns.row[k].y, &stepper->end.axes[dof + 1]);
            uk_vec6_accumulate(&right[dof + k], columns.row[k].z, &stepper->end.axes[dof + 2]);
        }
    }
}

static void differentiate(const uk_problem *problem) {
    uk_stepper *stepper = problem->context;
    set_right_axes(stepper);
    uk_links_differentiate(stepper);
    for (int i = 0; i < problem->constraint_count; i++) {
        if (stepper->sites.items[i].kind == UK_SITE_CONTACT) {
            uk_contact_differentiate(stepper, &stepper->sites.items[i], &problem->constraints[i]);
        }
    }
}

static void approximate(const uk_problem *problem, uk_mat6 *blocks) {
    const uk_stepper *stepper = problem->context;
    for (int i = 0; i < problem->tree->node_count; i++) {
        blocks[i] = uk_link_inertia(&stepper->model->links[i], &stepper->start.links[i]);
    }
}

void uk_equations_init(uk_stepper *stepper, double tolerance) {
    uk_problem *problem = &stepper->problem;
    problem->tree = &stepper->model->tree;
    problem->matrix.left = stepper->start.axes;
    problem->masses = stepper->model->scales.balance_mass;
    problem->tolerance = uk_max(tolerance / 100, uk_min(tolerance, 1e-13));
    stepper->tolerance = tolerance;
    problem->context = stepper;
    problem->evaluate = evaluate;
    problem->differentiate = differentiate;
    problem->approximate = approximate;
}

static void set_scales(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const double fall = stepper->h * uk_vec3_norm(uk_vec3_load(model->description.options.gravity));
    double fastest = 0;
    for (int j = 0; j < model->nv; j++) {
        fastest = uk_max(fastest, fabs(stepper->velocity[j]) + uk_self_acceleration(stepper, j));
    }
    stepper->pace = LEAST_PACE + fall + fastest;
    stepper->problem.speed_scale = uk_max(LEAST_SPEED, fall);
    /* Velocities are differences of positions over h; this allows them 1e-12 of relative error. */
    const double noise = 1e-12 * (uk_max(1, model->scales.length) / stepper->h + stepper->pace);
    stepper->problem.acceptable = uk_max(stepper->tolerance, noise);
}

void uk_equations_begin(uk_stepper *stepper) {
    stepper->is_placed = false;
    uk_frames_place(stepper->model, stepper->qpos, &stepper->start);
    uk_links_begin(stepper);
    uk_passive_begin(stepper);
    uk_actuators_begin(stepper);
    set_scales(stepper);
}

/* The mass matrix by composite bodies, and inverse dynamics by Newton and Euler's recursion.
 *
 * A motion with axes S adds to the velocity V and the acceleration A of the frame before it:
 *   V' = V + S v,   A' = A + S qacc + V x S v,   from V = 0 and A = -gravity.
 * A link of inertia I needs the wrench F = I A + V x* I V, and a joint bears those below it:
 *   force = S . sum F + armature qacc.
 * Twists and wrenches are in world axes, about the origin of their tree. */
#include "ukemi/inverse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "solvers/dense.h"
#include "src/dynamics/inertia_rows.h"
#include "src/dynamics/pose_rows.h"
#include "src/dynamics/ties.h"
#include "src/model/ballast.h"
#include "src/model/objects.h"
#include "src/simulation/restraint.h"
#include "src/support/error.h"

/* Beside 1 for a driven joint. Its inverse is about the share of the load that a passive one keeps.
 */
static const double PASSIVE_COMPLIANCE = 1e9;
/* How fast qacc may open a loop. Both are generous, so that measured accelerations pass. */
static const double OPENING_SHARE = 0.1;  /* Of the terms that should cancel. */
static const double OPENING_FLOOR = 0.01; /* Ties' units / s^2. */

/* The bodies' own, without anything that the step adds to stay stable. */
static uk_mat6 true_inertia(const uk_model *model, const uk_frames *frames, int link) {
    const uk_link bare = uk_link_ballasted(&model->links[link], 0);
    return uk_link_inertia(&bare, &frames->links[link]);
}

/* Fills the entries that pair `dof` with itself and with those before it on its way to the root. */
static void fill_mass_row(const uk_model *model, const uk_vec6 *axes, int link, int dof,
                          const uk_mat6 *composite, double *matrix) {
    const size_t nv = (size_t)model->nv;
    const size_t row = (size_t)model->dofs[dof].qvel;
    const uk_vec6 momentum = uk_mat6_apply(composite, &axes[dof]);
    for (int i = link; i != UK_WORLD; i = model->tree.nodes[i].parent) {
        const uk_tree_node node = model->tree.nodes[i];
        for (int j = node.first; j < node.first + node.count && j <= dof; j++) {
            const size_t column = (size_t)model->dofs[j].qvel;
            matrix[row * nv + column] = uk_vec6_dot(&axes[j], &momentum);
            matrix[column * nv + row] = matrix[row * nv + column];
        }
    }
    matrix[row * nv + row] += uk_dof_joint(model, dof)->armature;
}

uk_status uk_simulation_mass_matrix(uk_simulation *simulation, double *matrix, uk_error *error) {
    UK_REQUIRE(simulation, error);
    const uk_model *model = simulation->model;
    if (model->nv == 0) {
        return UK_OK;
    }
    UK_REQUIRE(matrix, error);
    uk_mat6 *composites = calloc((size_t)model->tree.node_count, sizeof *composites);
    if (!composites) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_frames *frames = &uk_simulation_observe(simulation)->start;
    memset(matrix, 0, (size_t)model->nv * (size_t)model->nv * sizeof *matrix);
    for (int i = model->tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = model->tree.nodes[i];
        const uk_mat6 own = true_inertia(model, frames, i);
        uk_mat6_accumulate(&composites[i], 1, &own);
        for (int j = node.first; j < node.first + node.count; j++) {
            fill_mass_row(model, frames->axes, i, j, &composites[i], matrix);
        }
        if (node.parent != UK_WORLD) {
            uk_mat6_accumulate(&composites[node.parent], 1, &composites[i]);
        }
    }
    free(composites);
    return UK_OK;
}

typedef struct frame_rates {
    uk_vec6 velocity;
    uk_vec6 acceleration;
} frame_rates;

typedef struct rate_rows {
    uk_row6 velocity;
    uk_row6 acceleration;
} rate_rows;

/* Arrays of nv entries are in the links' order, except `outputs`. */
typedef struct recursion {
    const uk_model *model;
    const uk_frames *frames;
    const double *velocity; /* nv */
    bool has_qacc;          /* Else it is zero, whatever that does to the loops. */
    double *qacc;           /* nv */
    double *forces;         /* nv */
    frame_rates *rates;     /* links */
    uk_vec6 *wrenches;      /* links: each one's own. */
    uk_vec6 *loads;         /* links: summed over each and all below it. */
    rate_rows *d_rates;     /* links */
    bool *is_driven;        /* nv */
    uk_row *rows;           /* nv: of the forces. */
    uk_row *outputs;        /* nv */
} recursion;

static void lay_out(recursion *pass, uk_layout *layout) {
    const int links = pass->model->tree.node_count;
    UK_TAKE(layout, pass->qacc, pass->model->nv);
    UK_TAKE(layout, pass->forces, pass->model->nv);
    UK_TAKE(layout, pass->rates, links);
    UK_TAKE(layout, pass->wrenches, links);
    UK_TAKE(layout, pass->loads, links);
    UK_TAKE(layout, pass->d_rates, links);
    UK_TAKE(layout, pass->is_driven, pass->model->nv);
    UK_TAKE(layout, pass->rows, pass->model->nv);
    UK_TAKE(layout, pass->outputs, pass->model->nv);
}

/* Of the frame before a link's motions. */
static frame_rates rates_above(const recursion *pass, int link) {
    const int parent = pass->model->tree.nodes[link].parent;
    if (parent != UK_WORLD) {
        return pass->rates[parent];
    }
    const uk_vec3 gravity = uk_vec3_load(pass->model->description.options.gravity);
    return (frame_rates){.acceleration = uk_spatial((uk_vec3){0}, uk_vec3_scale(-1, gravity))};
}

/* S v and S qacc. */
static frame_rates motion_rates(const recursion *pass, const uk_motion *motion) {
    frame_rates own = {0};
    for (int j = motion->dof; j < motion->dof + uk_joint_nv(motion->type); j++) {
        uk_vec6_accumulate(&own.velocity, pass->velocity[j], &pass->frames->axes[j]);
        uk_vec6_accumulate(&own.acceleration, pass->qacc[j], &pass->frames->axes[j]);
    }
    return own;
}

static void find_forces(recursion *pass) {
    const uk_model *model = pass->model;
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link *link = &model->links[i];
        frame_rates rates = rates_above(pass, i);
        for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
            const frame_rates own = motion_rates(pass, &model->motions[m]);
            const uk_vec6 carried = uk_carry_twist(&rates.velocity, &own.velocity);
            uk_vec6_accumulate(&rates.acceleration, 1, &own.acceleration);
            uk_vec6_accumulate(&rates.acceleration, 1, &carried);
            uk_vec6_accumulate(&rates.velocity, 1, &own.velocity);
        }
        const uk_mat6 inertia = true_inertia(model, pass->frames, i);
        const uk_vec6 momentum = uk_mat6_apply(&inertia, &rates.velocity);
        const uk_vec6 gyroscopic = uk_carry_wrench(&rates.velocity, &momentum);
        pass->rates[i] = rates;
        pass->wrenches[i] = uk_mat6_apply(&inertia, &rates.acceleration);
        uk_vec6_accumulate(&pass->wrenches[i], 1, &gyroscopic);
        pass->loads[i] = pass->wrenches[i];
    }
    for (int j = 0; j < model->nv; j++) {
        pass->forces[j] = uk_dof_joint(model, j)->armature * pass->qacc[j];
    }
    uk_tree_gather(&model->tree, pass->frames->axes, pass->loads, pass->forces);
}

/* sum += scale matrix rows */
static void add_product(uk_tape *tape, uk_row6 *sum, double scale, uk_mat6 matrix,
                        const uk_row6 *rows) {
    for (int r = 0; r < 6; r++) {
        uk_tape_add(tape, 1, sum->v[r]);
        uk_tape_add6(tape, scale, &matrix.row[r], rows);
        sum->v[r] = uk_tape_close(tape);
    }
}

/* `motion` x, as a matrix that acts on twists. */
static uk_mat6 twist_carrier(const uk_vec6 *motion) {
    const uk_mat3 turn = uk_mat3_skew(uk_angular(motion));
    return uk_mat6_from_blocks(turn, uk_mat3_diagonal(0), uk_mat3_skew(uk_linear(motion)), turn);
}

/* `motion` x*, as a matrix that acts on wrenches. */
static uk_mat6 wrench_carrier(const uk_vec6 *motion) {
    const uk_mat3 turn = uk_mat3_skew(uk_angular(motion));
    return uk_mat6_from_blocks(turn, uk_mat3_skew(uk_linear(motion)), uk_mat3_diagonal(0), turn);
}

/* The twist C of the frame that holds a motion's axes changes them by C x S. With W = S v:
 *   dW = C x W + S dv,   dV' = dV + dW,   dA' = dA + C x S qacc + dV x W + V x dW. */
static rate_rows record_rates(const recursion *pass, int i, uk_partials *partials) {
    const uk_model *model = pass->model;
    const uk_link *link = &model->links[i];
    const int parent = model->tree.nodes[i].parent;
    uk_tape *tape = &partials->tape;
    rate_rows rows = parent == UK_WORLD ? (rate_rows){0} : pass->d_rates[parent];
    for (int k = 0; k < 3 && parent == UK_WORLD; k++) {
        const uk_row gravity = uk_param_row(&partials->params, UK_FIELD_GRAVITY, 0, k);
        rows.acceleration.v[3 + k] = uk_tape_sum(tape, -1, gravity, 0, 0);
    }
    uk_vec6 velocity = rates_above(pass, i).velocity;
    for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        const uk_row6 *carrier = &partials->start.carriers[m];
        const frame_rates own = motion_rates(pass, motion);
        uk_row6 d_own = {0};
        add_product(tape, &d_own, -1, twist_carrier(&own.velocity), carrier);
        for (int j = motion->dof; j < motion->dof + uk_joint_nv(motion->type); j++) {
            uk_tape_extend6(tape, &d_own, 1, &pass->frames->axes[j], partials->velocity[j]);
        }
        add_product(tape, &rows.acceleration, -1, twist_carrier(&own.acceleration), carrier);
        add_product(tape, &rows.acceleration, -1, twist_carrier(&own.velocity), &rows.velocity);
        add_product(tape, &rows.acceleration, 1, twist_carrier(&velocity), &d_own);
        uk_tape_accumulate6(tape, &rows.velocity, 1, &d_own);
        uk_vec6_accumulate(&velocity, 1, &own.velocity);
    }
    return rows;
}

/* The link's twist T carries its wrench along. Beyond that only the drift D = dV - T x V, and the
 * like of it in the acceleration, count:
 *   dF = T x* F + I (dA - T x A) + D x* I V + V x* I D. */
static uk_row6 record_wrench(const recursion *pass, int link, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const frame_rates *rates = &pass->rates[link];
    const uk_row6 *twist = &partials->start.twists[link];
    const uk_row6 *drift = &partials->start.drifts[link];
    const uk_mat6 inertia = true_inertia(pass->model, pass->frames, link);
    const uk_vec6 momentum = uk_mat6_apply(&inertia, &rates->velocity);
    uk_row6 d_acceleration = pass->d_rates[link].acceleration;
    add_product(tape, &d_acceleration, 1, twist_carrier(&rates->acceleration), twist);
    uk_row6 d_momentum = {0};
    add_product(tape, &d_momentum, 1, inertia, drift);

    uk_row6 wrench = {0};
    add_product(tape, &wrench, 1, uk_carry_wrench_matrix(&pass->wrenches[link]), twist);
    add_product(tape, &wrench, 1, inertia, &d_acceleration);
    add_product(tape, &wrench, 1, uk_carry_wrench_matrix(&momentum), drift);
    add_product(tape, &wrench, 1, wrench_carrier(&rates->velocity), &d_momentum);
    return wrench;
}

/* dF = dI A + V x* dI V */
static void record_body_inertia(const recursion *pass, int body, uk_partials *partials) {
    uk_inertia_change changes[UK_INERTIA_ENTRIES];
    const int count = uk_inertia_changes(pass->model, &partials->params, body, changes);
    const int link = pass->model->bodies[body].link;
    for (int k = 0; k < count; k++) {
        const uk_link_frame *frame = &pass->frames->links[link];
        const frame_rates *rates = &pass->rates[link];
        const uk_vec6 momentum = uk_momentum_change(&changes[k], frame, &rates->velocity);
        const uk_vec6 gyroscopic = uk_carry_wrench(&rates->velocity, &momentum);
        uk_vec6 wrench = uk_momentum_change(&changes[k], frame, &rates->acceleration);
        uk_vec6_accumulate(&wrench, 1, &gyroscopic);
        uk_tape_extend6(&partials->tape, &partials->equations.wrenches[link], 1, &wrench,
                        changes[k].row);
    }
}

static void record_forces(recursion *pass, uk_partials *partials) {
    const uk_model *model = pass->model;
    uk_row6 *wrenches = partials->equations.wrenches;
    uk_row *forces = partials->equations.forces;
    const uk_pose_change change = {pass->frames, pass->velocity, partials->position,
                                   partials->velocity};
    uk_pose_record(model, change, partials, &partials->start);
    for (int i = 0; i < model->tree.node_count; i++) {
        pass->d_rates[i] = record_rates(pass, i, partials);
        wrenches[i] = record_wrench(pass, i, partials);
    }
    for (int body = 0; body < model->description.bodies.count; body++) {
        record_body_inertia(pass, body, partials);
    }
    for (int j = 0; j < model->nv; j++) {
        const uk_row armature =
            uk_param_row(&partials->params, UK_FIELD_JOINT_ARMATURE, model->dofs[j].joint, 0);
        forces[j] = uk_tape_sum(&partials->tape, pass->qacc[j], armature, 0, 0);
    }
    uk_pose_record_axes(model, pass->frames, &partials->start, pass->loads, partials);
    uk_tree_record_gather(&model->tree, pass->frames->axes, &partials->tape, wrenches, forces);
    memcpy(pass->rows, forces, (size_t)model->nv * sizeof *forces);
}

/* Records the change in J v as the restraint's rates, for the kept rows. */
static void record_closure_rates(const recursion *pass, uk_restraint *restraint) {
    const uk_stepper *stepper = restraint->stepper;
    uk_partials *partials = restraint->partials;
    const uk_pose_change change = {pass->frames, pass->velocity, partials->position,
                                   partials->velocity};
    uk_pose_record(pass->model, change, partials, &partials->start);
    for (int g = 0; g < pass->model->linkage.end_tie; g++) {
        if (!restraint->is_kept[g]) {
            continue;
        }
        const uk_gauge *gauge = uk_gauge_of(stepper, g);
        uk_gauge_record_start(stepper, g, partials);
        uk_gauge_add_rate(stepper, g, UK_LEFT, pass->velocity, partials);
        for (int i = gauge->first_tap; i < gauge->first_tap + gauge->tap_count; i++) {
            const uk_tap *tap = &stepper->taps[i];
            if (tap->is_coordinate) { /* The links' taps have dv in their drifts. */
                uk_tape_add(&partials->tape, tap->slopes[UK_LEFT].v[0],
                            partials->velocity[tap->index]);
            }
        }
        restraint->rates[g] = uk_tape_close(&partials->tape);
    }
}

/* With `slopes` those of J v in the tangent state, a row opens at
 *   Jdot v + J qacc = slopes . (v, qacc).
 * The whole circuit sets the scale, since the terms of one row may all be noise. */
static uk_status check_circuit(const recursion *pass, const uk_circuit *circuit,
                               const double *slopes, uk_error *error) {
    const uk_model *model = pass->model;
    const uk_gauge *worst = NULL;
    double fastest = 0;
    double scale = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        const int g = uk_circuit_member(model, circuit, i);
        const uk_gauge *gauge = &model->linkage.gauges.items[g];
        const double *row = slopes + (size_t)g * (size_t)uk_model_ndx(model);
        double opening = 0;
        double terms = 0;
        for (int j = 0; j < model->nv; j++) {
            const double turning = row[model->dofs[j].qvel] * pass->velocity[j];
            const double speeding = row[model->nv + model->dofs[j].qvel] * pass->qacc[j];
            opening += turning + speeding;
            terms += fabs(turning) + fabs(speeding);
        }
        scale = uk_max(scale, terms / gauge->unit);
        if (fabs(opening) / gauge->unit > fastest) {
            fastest = fabs(opening) / gauge->unit;
            worst = gauge;
        }
    }
    if (!worst || fastest <= OPENING_SHARE * scale + OPENING_FLOOR) {
        return UK_OK;
    }
    return UK_FAIL(error, UK_BAD_ARGUMENT,
                   "qacc opens closure \"%s\" at %.3g %s/s^2; it must hold the passive joints' "
                   "accelerations too. To complete it, assemble with the driven joints held, and "
                   "multiply the velocities' rows of linearize_assembly's d_state by (qvel, qacc)",
                   uk_object_name(&model->description, worst->kind, worst->object),
                   fastest * worst->unit, worst->is_angle ? "rad" : "m");
}

/* After the restraint's solve, which chooses the rows, and on a tape that has its inputs. */
static uk_status check_loops_stay_closed(const recursion *pass, uk_simulation *simulation,
                                         uk_restraint *restraint, uk_error *error) {
    const uk_linkage *linkage = &pass->model->linkage;
    const int ndx = uk_model_ndx(pass->model);
    double *slopes = calloc((size_t)linkage->end_tie * (size_t)ndx, sizeof *slopes);
    if (!slopes) {
        return UK_FAIL_MEMORY(error);
    }
    record_closure_rates(pass, restraint);
    uk_status status = uk_simulation_sweep(simulation, restraint->rates, linkage->end_tie, ndx,
                                           (uk_step_gradient){.state = slopes}, error);
    for (int c = 0; c < linkage->circuit_count && status == UK_OK; c++) {
        status = check_circuit(pass, &linkage->circuits[c], slopes, error);
    }
    free(slopes);
    return status;
}

/* The closures take all that they can off the joints that are not driven:  y = C force, restrained,
 * leaves the least sum of C force^2. */
static uk_status share_with_closures(recursion *pass, uk_restraint *restraint, bool has_rows,
                                     uk_error *error) {
    const int nv = pass->model->nv;
    uk_tape *tape = &restraint->partials->tape;
    for (int j = 0; j < nv; j++) {
        restraint->compliance[j] = pass->is_driven[j] ? 1 : PASSIVE_COMPLIANCE;
        const double compliance = uk_restraint_compliance(restraint, j);
        restraint->y[j] = compliance * pass->forces[j];
        pass->rows[j] = has_rows ? uk_tape_sum(tape, compliance, pass->rows[j], 0, 0) : 0;
    }
    UK_TRY(uk_restraint_solve(restraint, error));
    if (has_rows) {
        uk_restraint_record(restraint, pass->rows);
    }
    /* y / C is the same force, but a large y on a passive joint would blur it. */
    uk_dense_add((size_t)nv, -1, uk_restraint_forces(restraint), pass->forces);
    for (int j = 0; j < nv && has_rows; j++) {
        pass->rows[j] =
            uk_tape_sum(tape, 1 / uk_restraint_compliance(restraint, j), pass->rows[j], 0, 0);
    }
    return UK_OK;
}

static uk_status invert(recursion *pass, uk_simulation *simulation, bool uses_closures,
                        uk_step_gradient jacobians, uk_error *error) {
    const uk_model *model = pass->model;
    const bool has_jacobians = jacobians.state || jacobians.params;
    find_forces(pass);
    if (has_jacobians) {
        record_forces(pass, &simulation->recording.partials);
    }
    if (uses_closures) {
        uk_restraint restraint;
        if (!uk_restraint_create(&restraint, simulation)) {
            return UK_FAIL_MEMORY(error);
        }
        uk_status status = share_with_closures(pass, &restraint, has_jacobians, error);
        if (status == UK_OK && pass->has_qacc && model->linkage.circuit_count > 0) {
            status = check_loops_stay_closed(pass, simulation, &restraint, error);
        }
        free(restraint.memory);
        UK_TRY(status);
    }
    for (int j = 0; j < model->nv; j++) {
        pass->outputs[model->dofs[j].qvel] = pass->rows[j];
    }
    return has_jacobians ? uk_simulation_sweep(simulation, pass->outputs, model->nv,
                                               uk_model_ndx(model), jacobians, error)
                         : UK_OK;
}

uk_status uk_simulation_inverse_dynamics(uk_simulation *simulation, const double *qacc,
                                         const int *driven, int driven_count,
                                         const char *const *params, int param_count, double *force,
                                         double *d_state, double *d_params, uk_error *error) {
    UK_REQUIRE(simulation, error);
    const uk_model *model = simulation->model;
    if (qacc) {
        UK_TRY(uk_check_finite("qacc", qacc, model->nv, error));
    }
    if (d_state || d_params) {
        UK_TRY(uk_record_inputs(&simulation->recording, model, params, param_count, error));
    } else if (qacc && driven_count > 0) { /* The check of the loops uses the tape. */
        UK_TRY(uk_record_inputs(&simulation->recording, model, NULL, 0, error));
    }
    const uk_stepper *stepper = uk_simulation_observe(simulation);
    recursion pass = {.model = model,
                      .frames = &stepper->start,
                      .velocity = stepper->velocity,
                      .has_qacc = qacc != NULL};
    uk_layout layout = {0};
    lay_out(&pass, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(&pass, &layout);
    for (int j = 0; j < model->nv && qacc; j++) {
        pass.qacc[j] = qacc[model->dofs[j].qvel];
    }
    uk_status status = uk_mark_joints(model, "driven", driven, driven_count, pass.is_driven, error);
    if (status == UK_OK) {
        status = invert(&pass, simulation, driven_count > 0,
                        (uk_step_gradient){d_state, NULL, d_params}, error);
    }
    for (int j = 0; j < model->nv && force && status == UK_OK; j++) {
        force[model->dofs[j].qvel] = pass.forces[j];
    }
    free(layout.block);
    return status;
}

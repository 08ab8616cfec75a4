/* Static equilibrium, as a state that a step from rest leaves where it is.
 *
 * The model is let go, and stopped whenever its kinetic energy peaks, which brings it down through
 * any contacts on the way. Now and then Newton's method tries to finish: with x the pose and the
 * activations, r what a step from rest adds to x, and A that step's Jacobian,
 *
 *   (shift I + I - A) dx = r.
 *
 * The shift bounds the move, and leaves alone the directions in which nothing pushes. */
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "solvers/dense.h"
#include "src/dynamics/activation.h"
#include "src/dynamics/lines.h"
#include "src/model/unit.h"
#include "src/simulation/mocap.h"
#include "src/simulation/simulation.h"
#include "src/support/error.h"
#include "ukemi/gradient.h"
#include "ukemi/loops.h"

enum { MOST_STEPS = 200000, MOST_ITERATIONS = 60, FIRST_WAIT = 16 };
static const double LONGEST_TIME = 200; /* s */
static const double TOLERANCE = 1e-12;
/* m/s or rad/s. Hard contact and dry friction creep at up to a tenth of this. */
static const double AT_REST = 1e-7;
/* 1/s^2: a direction that swings more slowly than the root of this counts as neutral, */
static const double LEAST_STIFFNESS = 1e-3;
static const double UNSTABLE = 0.1; /* and one that falls away faster as unstable. */
/* m or rad. Newton's method does not see the contacts that it jumps over. */
static const double LONGEST_MOVE = 0.1;
static const double LONGEST_MOVE_WITH_CONTACT = 0.005;
static const double DRIVING_SPEED = 0.5; /* m/s or rad/s, of a prescribed position to its own. */

typedef struct settling {
    const uk_model *model;
    uk_simulation *sim; /* Of its own. */
    uk_error *error;
    int n; /* The length of x. */
    double h;
    double *ctrl;       /* nu */
    double *state;      /* nx: at rest. */
    double *moving;     /* nx */
    double *saved;      /* nx */
    double *residual;   /* n */
    double *a;          /* ndx x ndx */
    double *matrix;     /* n x n */
    double *work;       /* 6 n */
    lapack_int *pivots; /* n */
    double speed;       /* The largest entry of r, over h. */
    uk_status ending;   /* Not UK_OK once memory has run out, or the caller has stopped it. */
} settling;

/* A try that fails is no failure of the search, unless it ends the call. */
static bool succeeds(settling *s, uk_status status) {
    s->ending = uk_ends_call(status) ? status : s->ending;
    return status == UK_OK;
}

static void lay_out(settling *s, uk_layout *layout) {
    const size_t ndx = (size_t)uk_model_ndx(s->model);
    UK_TAKE(layout, s->ctrl, uk_model_nu(s->model));
    UK_TAKE(layout, s->state, uk_model_nx(s->model));
    UK_TAKE(layout, s->moving, uk_model_nx(s->model));
    UK_TAKE(layout, s->saved, uk_model_nx(s->model));
    UK_TAKE(layout, s->residual, s->n);
    UK_TAKE(layout, s->a, ndx * ndx);
    UK_TAKE(layout, s->matrix, (size_t)s->n * (size_t)s->n);
    UK_TAKE(layout, s->work, 6 * s->n);
    UK_TAKE(layout, s->pivots, s->n);
}

/* Where an entry of x lies in the tangent state. */
static size_t tangent_index(const settling *s, int i) {
    return (size_t)(i < s->model->nv ? i : i + s->model->nv);
}

static void copy_state(const settling *s, const double *from, double *to) {
    memcpy(to, from, (size_t)uk_model_nx(s->model) * sizeof *to);
}

static void stop(const settling *s, double *state) {
    memset(state + s->model->nq, 0, (size_t)s->model->nv * sizeof *state);
}

/* Fills the residual and the speed at `state`, and leaves the forces there in the report. */
static uk_status measure(settling *s) {
    const uk_model *model = s->model;
    UK_TRY(uk_simulation_set_state(s->sim, s->state, s->error));
    UK_TRY(uk_simulation_step(s->sim, s->ctrl, 0, NULL, s->error));
    UK_TRY(uk_model_difference(model, s->state, s->sim->state, s->residual, s->error));
    s->speed = 0;
    for (int i = 0; i < s->n; i++) {
        if (i >= model->nv) {
            s->residual[i] = s->sim->state[model->nq + i] - s->state[model->nq + i];
        }
        s->speed = uk_max(s->speed, fabs(s->residual[i]) / s->h);
    }
    return UK_OK;
}

/* matrix = shift I + I - A, by columns. */
static void load_matrix(const settling *s, double shift) {
    const size_t ndx = (size_t)uk_model_ndx(s->model);
    for (int j = 0; j < s->n; j++) {
        for (int i = 0; i < s->n; i++) {
            s->matrix[(size_t)j * (size_t)s->n + (size_t)i] =
                (i == j) - s->a[tangent_index(s, i) * ndx + tangent_index(s, j)] +
                (i == j ? shift : 0);
        }
    }
}

/* The unblocked routine never threads, so its bits repeat. */
static bool factor(const settling *s, double shift) {
    load_matrix(s, uk_max(shift, LEAST_STIFFNESS * s->h * s->h));
    return LAPACKE_dgetf2_work(LAPACK_COL_MAJOR, s->n, s->n, s->matrix, s->n, s->pivots) == 0;
}

static void solve(const settling *s, double *vector) {
    (void)LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', s->n, 1, s->matrix, s->n, s->pivots, vector,
                              s->n);
}

/* The most by which a step from rest lets any direction grow, less 1. */
static double fastest_growth(const settling *s) {
    load_matrix(s, 0);
    double *real = s->work;
    double *imaginary = real + s->n;
    /* LAPACK takes NaN here for an illegal argument, and prints. */
    const size_t count = (size_t)s->n * (size_t)s->n;
    if (!isfinite(uk_dense_dot(count, s->matrix, s->matrix)) ||
        LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'N', s->n, s->matrix, s->n, real, imaginary, NULL,
                           1, NULL, 1, imaginary + s->n, 4 * s->n) != 0) {
        return 1;
    }
    double growth = 0;
    for (int i = 0; i < s->n; i++) {
        growth = uk_max(growth, -real[i]);
    }
    return growth;
}

static uk_status linearize(const settling *s, const char *const *params, int param_count, double *b,
                           double *p) {
    UK_TRY(uk_simulation_set_state(s->sim, s->state, s->error));
    return uk_simulation_linearize(s->sim, s->ctrl, 0, params, param_count, s->a, b, p, NULL,
                                   s->error);
}

static bool overlaps(const settling *s) {
    const double noticeable = 1e-6; /* m */
    for (int i = 0; i < s->sim->report.contacts.count; i++) {
        if (s->sim->report.contacts.items[i].contact.distance < -noticeable) {
            return true;
        }
    }
    return false;
}

/* A shift past the fastest growth makes the move follow the model's own, and not climb. */
static bool take_newton_step(settling *s, bool follows) {
    const uk_model *model = s->model;
    const bool has_contact =
        s->sim->stepper.search.colliders.count > 1 && !model->description.options.no_contact;
    const double shift = s->speed * s->h / (has_contact ? LONGEST_MOVE_WITH_CONTACT : LONGEST_MOVE);
    if (!succeeds(s, linearize(s, NULL, 0, NULL, NULL)) ||
        !factor(s, shift + (follows ? 2 * fastest_growth(s) : 0))) {
        return false;
    }
    solve(s, s->residual);
    for (int i = model->nv; i < s->n; i++) {
        s->state[model->nq + i] += s->residual[i];
    }
    return uk_model_integrate(model, s->state, s->residual, s->state, NULL) == UK_OK &&
           succeeds(s, measure(s));
}

/* Whether it brings `state`, which has been measured, to an equilibrium that the model would stay
 * in. If it `follows` a model that creeps, the speed may rise on the way. */
static bool try_newton(settling *s, bool follows) {
    const bool was_at_rest = s->speed <= AT_REST;
    for (int iteration = 0; iteration < MOST_ITERATIONS && s->speed > 0; iteration++) {
        const double before = s->speed;
        const bool is_polishing = before <= AT_REST;
        copy_state(s, s->state, s->saved);
        const bool is_taken = take_newton_step(s, follows);
        const bool is_better = s->speed < (is_polishing ? 0.3 : 1 - 1e-6) * before;
        if (!is_taken || !(follows && !is_polishing ? !overlaps(s) : is_better)) {
            copy_state(s, s->saved, s->state);
            s->speed = before;
            break;
        }
    }
    return s->speed <= AT_REST && (was_at_rest || fastest_growth(s) < UNSTABLE * s->h * s->h);
}

/* Under heavy damping a model keeps the speed that a few steps from rest would give it. */
static bool creeps(const settling *s, double gain) {
    double fastest = 0;
    for (int j = 0; j < s->model->nv; j++) {
        fastest = uk_max(fastest, fabs(s->moving[s->model->nq + j]));
    }
    return fabs(gain) < 0.01 && fastest > s->speed / 2 && fastest < 10 * s->speed;
}

/* A prescribed position would otherwise be reached in one step, however far off it is. */
static uk_status drive_to_positions(settling *s, const double *ctrl) {
    const uk_linkage *linkage = &s->model->linkage;
    for (int step = 0; step < MOST_STEPS; step++) {
        bool has_arrived = true;
        (void)uk_simulation_observe(s->sim);
        uk_gauges_begin(&s->sim->stepper);
        for (int g = linkage->closure_gauges[s->model->description.closures.count];
             g < linkage->end_tie; g++) {
            const int a = linkage->gauges.items[g].object;
            const uk_actuator_spec *spec = &s->model->description.actuators.items[a];
            if (spec->type == UK_ACTUATOR_PRESCRIBED_POSITION &&
                spec->activation == UK_ACTIVATION_NONE) {
                const double place = s->sim->stepper.gauges[g].start;
                const double reach = DRIVING_SPEED * s->h * fabs(spec->gear[0]);
                const double goal =
                    uk_clamp(ctrl ? ctrl[a] : 0, spec->ctrl_range[0], spec->ctrl_range[1]);
                s->ctrl[a] = uk_clamp(goal, place - reach, place + reach);
                has_arrived = has_arrived && s->ctrl[a] == goal;
            }
        }
        if (has_arrived) {
            break;
        }
        UK_TRY(uk_simulation_step(s->sim, s->ctrl, 0, NULL, s->error));
        stop(s, s->sim->state);
    }
    return UK_OK;
}

/* The first actuator whose activation a further step would change; or -1. */
static int drifting_actuator(const settling *s) {
    const uk_model *model = s->model;
    const double *activations = s->sim->state + model->nq + model->nv;
    (void)uk_simulation_prepare(s->sim, s->ctrl, 0, NULL, NULL);
    uk_activations_store(&s->sim->stepper, s->work);
    for (int a = 0; a < uk_model_nu(model); a++) {
        const int place = model->activations[a];
        if (place >= 0 && fabs(s->work[place] - activations[place]) > AT_REST * s->h) {
            return a;
        }
    }
    return -1;
}

static uk_status refuse(const settling *s) {
    const uk_model *model = s->model;
    const int drifting = drifting_actuator(s);
    if (drifting >= 0) {
        return UK_FAIL(s->error, UK_STEP_FAILED,
                       "no equilibrium was found: the activation of actuator \"%s\" still changes; "
                       "an integrator rests only under a control of 0, or at the end of its range",
                       model->description.actuators.items[drifting].name);
    }
    if (model->nv == 0) {
        return UK_FAIL(s->error, UK_STEP_FAILED, "no equilibrium was found");
    }
    const double *qvel = s->sim->state + model->nq;
    int fastest = 0;
    for (int j = 1; j < model->nv; j++) {
        fastest =
            fabs(qvel[model->dofs[j].qvel]) > fabs(qvel[model->dofs[fastest].qvel]) ? j : fastest;
    }
    return UK_FAIL(s->error, UK_STEP_FAILED,
                   "no equilibrium was found: joint \"%s\" still moves at %.3g %s; check that "
                   "something holds it",
                   uk_dof_joint(model, fastest)->name, qvel[model->dofs[fastest].qvel],
                   model->dofs[fastest].slides ? "m/s" : "rad/s");
}

static uk_status relax(settling *s) {
    double kinetic = 0;
    double gain = 1; /* The share of it that the last step added. */
    int next_try = 0;
    for (int step = 0; step < MOST_STEPS && step * s->h < LONGEST_TIME; step++) {
        if (step == next_try) {
            next_try += FIRST_WAIT + step / 8;
            uk_simulation_state(s->sim, s->moving);
            copy_state(s, s->moving, s->state);
            stop(s, s->state);
            UK_TRY(measure(s));
            const bool follows = creeps(s, gain);
            if (try_newton(s, follows) || s->ending != UK_OK) {
                return s->ending;
            }
            UK_TRY(uk_simulation_set_state(s->sim, follows ? s->state : s->moving, s->error));
        }
        const uk_status status = uk_simulation_step(s->sim, s->ctrl, 0, NULL, s->error);
        if (status != UK_OK) {
            return status == UK_STEP_FAILED && step > 0 ? refuse(s) : status;
        }
        double energy[2];
        uk_simulation_energy(s->sim, energy);
        gain = energy[0] > 0 ? 1 - kinetic / energy[0] : 1;
        if (energy[0] < kinetic) {
            stop(s, s->sim->state);
        }
        kinetic = energy[0] < kinetic ? 0 : energy[0];
    }
    return refuse(s);
}

/* An idle drum keeps its angle in the world while what carries it turns. Its joint is put back, if
 * nothing feels it there either. */
static uk_status restore_idle_joints(settling *s, const double *given) {
    const uk_model *model = s->model;
    UK_TRY(linearize(s, NULL, 0, NULL, NULL));
    load_matrix(s, 0);
    for (int j = 0; j < model->description.joints.count; j++) {
        const uk_joint_address *address = &model->joints[j];
        const double *column = s->matrix + (size_t)address->qvel * (size_t)s->n;
        const double reached = s->state[address->qpos];
        if (uk_joint_nv(model->description.joints.items[j].type) == 1 &&
            uk_largest_magnitude(column, s->n) < LEAST_STIFFNESS * s->h * s->h) {
            const double speed = s->speed;
            s->state[address->qpos] = given[address->qpos];
            if (!succeeds(s, measure(s)) || s->speed > 2 * speed + TOLERANCE) {
                s->state[address->qpos] = reached;
                s->speed = speed;
            }
        }
    }
    return s->ending;
}

/* Solves for each column of a step's Jacobian. The second solve takes out the shift's bias. */
static void store_jacobian(const settling *s, const double *slopes, int columns, double *jacobian) {
    double *column = s->work;
    for (int k = 0; k < columns && jacobian; k++) {
        memset(column, 0, (size_t)s->n * sizeof *column);
        for (int pass = 0; pass < 2; pass++) {
            for (int i = 0; i < s->n; i++) {
                column[i] = slopes[tangent_index(s, i) * (size_t)columns + (size_t)k] +
                            LEAST_STIFFNESS * s->h * s->h * column[i];
            }
            solve(s, column);
        }
        for (int i = 0; i < s->model->nv; i++) {
            jacobian[(size_t)i * (size_t)columns + (size_t)k] = column[i];
        }
    }
}

typedef struct wanted {
    const char *const *params;
    int param_count;
    double *d_ctrl;
    double *d_params;
} wanted;

static uk_status differentiate(const settling *s, wanted w) {
    const int nu = uk_model_nu(s->model);
    const int np = s->sim->recording.partials.params.count;
    const size_t ndx = (size_t)uk_model_ndx(s->model);
    double *b = calloc(ndx * ((size_t)nu + (size_t)np) + 1, sizeof *b);
    if (!b) {
        return UK_FAIL_MEMORY(s->error);
    }
    double *p = b + ndx * (size_t)nu;
    uk_status status = linearize(s, w.params, w.param_count, b, p);
    if (status == UK_OK && !factor(s, 0)) {
        status =
            UK_FAIL(s->error, UK_STEP_FAILED, "the equilibrium is singular, and has no derivative");
    }
    if (status == UK_OK) {
        store_jacobian(s, b, nu, w.d_ctrl);
        store_jacobian(s, p, np, w.d_params);
    }
    free(b);
    return status;
}

static uk_status settle(settling *s, uk_simulation *given, const double *ctrl, wanted w) {
    const uk_model *model = s->model;
    uk_stepper *stepper = &s->sim->stepper;
    memcpy(stepper->externals, given->stepper.externals,
           (size_t)model->description.bodies.count * sizeof(uk_external));
    memcpy(stepper->is_active, given->stepper.is_active,
           (size_t)model->linkage.end_tie * sizeof(bool));
    stepper->has_externals = given->stepper.has_externals;
    uk_mocap_copy(given, s->sim);
    uk_simulation_state(given, s->sim->state);
    stop(s, s->sim->state);
    UK_TRY(uk_simulation_prepare(s->sim, ctrl, 0, NULL, s->error));
    memcpy(s->ctrl, stepper->ctrl, (size_t)uk_model_nu(model) * sizeof(double));
    UK_TRY(uk_record_inputs(&s->sim->recording, model, w.params, w.param_count, s->error));
    UK_TRY(uk_simulation_assemble(s->sim, NULL, 0, s->error));
    UK_TRY(drive_to_positions(s, ctrl));
    UK_TRY(relax(s));
    UK_TRY(restore_idle_joints(s, given->state));
    UK_TRY(measure(s));
    if ((w.d_ctrl || w.d_params) && s->n > 0) {
        UK_TRY(uk_record_inputs(&s->sim->recording, model, w.params, w.param_count, s->error));
        UK_TRY(differentiate(s, w));
    }
    UK_TRY(uk_simulation_set_state(given, s->state, s->error));
    const uk_report report = given->report;
    given->report = s->sim->report;
    s->sim->report = report;
    return UK_OK;
}

uk_status uk_simulation_equilibrate(uk_simulation *simulation, const double *ctrl,
                                    const char *const *params, int param_count, double *d_ctrl,
                                    double *d_params, uk_error *error) {
    UK_REQUIRE(simulation, error);
    const uk_model *model = simulation->model;
    uk_error cause; /* Tries that fail on the way are no failure of the call. */
    settling s = {.model = model,
                  .error = &cause,
                  .n = model->nv + model->na,
                  .h = model->description.options.timestep};
    const uk_stop own = uk_simulation_stop(simulation);
    const uk_simulation_options options = {.size = sizeof options,
                                           .tolerance = TOLERANCE,
                                           .should_stop = own.should_stop,
                                           .context = own.context};
    UK_TRY(uk_simulation_create(simulation->source, &options, &s.sim, error));
    uk_layout layout = {0};
    lay_out(&s, &layout);
    uk_status status = UK_FAIL_MEMORY(&cause);
    if (uk_layout_allocate(&layout)) {
        lay_out(&s, &layout);
        status = settle(&s, simulation, ctrl, (wanted){params, param_count, d_ctrl, d_params});
        free(layout.block);
    }
    uk_simulation_free(s.sim);
    if (status != UK_OK && error) {
        *error = cause;
    }
    return status;
}

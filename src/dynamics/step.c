#include "src/dynamics/step.h"

#include <string.h>

#include "src/collision/swings.h"
#include "src/dynamics/braces.h"
#include "src/dynamics/coasting.h"
#include "src/dynamics/constraints.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/contact_checks.h"
#include "src/dynamics/dry_friction.h"
#include "src/dynamics/equations.h"
#include "src/dynamics/guess.h"
#include "src/dynamics/impacts.h"
#include "src/dynamics/limits.h"
#include "src/dynamics/lines.h"
#include "src/dynamics/pulls.h"
#include "src/dynamics/solve.h"
#include "src/dynamics/tension.h"
#include "src/dynamics/ties.h"
#include "src/support/error.h"

enum {
    MOST_HALVINGS = 12,
    MOST_BOUNCE_HALVINGS = 8,
    /* A tail is this many halvings short, and more if an impact falls in it. */
    TAIL_HALVINGS = 6,
    MORE_TAIL_HALVINGS = 7,
    MOST_TAIL_HALVINGS = 20,
    LAST_RESORT_HALVINGS = 10, /* Exact friction gets this many tries at shorter steps first. */
    MOST_CONTACTS = 250000,    /* They take over a gigabyte. */
    MOST_ROUNDS = 100,
    MOST_BRACINGS = 5
};

/* A part of a step. */
typedef struct part {
    const uk_observer *observer;
    int halvings;
    uk_solving solving;
    int contact_count; /* Found since the prediction, its own included. */
    bool too_long;     /* It was solved, but a shorter one would be solved better. */
} part;

static part new_part(const uk_observer *observer, int halvings) {
    return (part){
        .observer = observer,
        .halvings = halvings,
        .solving = {.allows_last_resort = halvings >= LAST_RESORT_HALVINGS, .converged = true}};
}

/* Adds the constraints that the present u breaks; in a prediction, all that it comes near. */
static uk_outcome find_constraints(uk_stepper *stepper, bool predicting, part *p) {
    p->contact_count = predicting ? 0 : p->contact_count;
    uk_query query = {.frames = {&stepper->start, &stepper->end},
                      .known = &stepper->role_index,
                      .margin = -2 * uk_slack(stepper),
                      .most_found = MOST_CONTACTS - p->contact_count,
                      .predicted = predicting};
    if (predicting) {
        /* The margins trade idle constraints against solving again for missed ones. */
        query.reach = UK_REACH * stepper->smoothing;
        query.margin = stepper->h * (2 * stepper->problem.speed_scale + 0.007 * stepper->pace);
        query.margin_per_travel = 0.25;
        query.fall = stepper->h * stepper->problem.speed_scale;
    }
    uk_gauges_update(stepper);
    if ((!predicting && !uk_ties_find_missed(stepper)) || !uk_limits_find(stepper, predicting) ||
        !uk_force_limits_find(stepper, predicting) || !uk_search_run(&stepper->search, query)) {
        return UK_OUT_OF_MEMORY;
    }
    p->contact_count += stepper->search.found.count;
    if (p->contact_count > MOST_CONTACTS) {
        return UK_TOO_LARGE;
    }
    for (int i = 0; i < stepper->search.found.count; i++) {
        const uk_candidate *found = &stepper->search.found.items[i];
        const uk_admission admission = uk_contact_add(stepper, &found->features, found->key);
        if (admission == UK_CONTACT_NO_MEMORY) {
            return UK_OUT_OF_MEMORY;
        }
        p->too_long = p->too_long || (admission == UK_CONTACT_UNSTOPPABLE && !predicting);
    }
    return UK_SOLVED;
}

static uk_outcome solve_until_nothing_is_missed(uk_stepper *stepper, part *p) {
    uk_outcome outcome = UK_SOLVED;
    int known = -1;
    for (int round = 1; round < MOST_ROUNDS && outcome == UK_SOLVED; round++) {
        outcome = uk_solve(stepper, known, &p->solving);
        known = stepper->constraints.count;
        if (outcome == UK_SOLVED) {
            outcome = find_constraints(stepper, false, p);
        }
        if (stepper->constraints.count == known) {
            return outcome;
        }
    }
    if (outcome != UK_SOLVED || p->halvings < MOST_HALVINGS) {
        return outcome == UK_SOLVED ? UK_STALLED : outcome;
    }
    /* Some cut is seen by none of the points that are added for it, and cannot grow much by now. */
    p->solving.converged = false;
    return uk_solve(stepper, known, &p->solving);
}

/* Leaves the links where they are guessed to go, and lists what they come near. */
static uk_outcome begin_part(uk_stepper *stepper, part *p) {
    uk_equations_begin(stepper);
    uk_guess_velocity(stepper);
    if (!uk_equations_predict(stepper)) {
        return UK_OUT_OF_BOUNDS;
    }
    uk_constraints_clear(stepper);
    if (!uk_ties_add(stepper) || !uk_pulls_add(stepper) || !uk_dry_friction_add(stepper) ||
        !uk_braces_add(stepper) || !uk_impacts_add(stepper)) {
        return UK_OUT_OF_MEMORY;
    }
    return find_constraints(stepper, true, p);
}

/* A robot's limbs often graze something on their arcs, which is not worth splitting a step for. */
static bool passes_through(uk_stepper *stepper, const part *p) {
    uk_search *search = &stepper->search;
    const double turn = stepper->largest_turn;
    return search->passes_through || (turn * turn > search->colliders.straight_turn &&
                                      uk_any_swings_through(search, p->halvings == 0));
}

/* Projects a solved part, and stalls if it is to be split. */
static uk_outcome check_part(uk_stepper *stepper, part *p) {
    p->too_long = p->too_long || passes_through(stepper, p) || uk_contacts_are_misplaced(stepper) ||
                  uk_contacts_add_energy(stepper) || uk_tension_needs_shorter_part(stepper);
    bool keeps_energy = true;
    const uk_outcome projected =
        stepper->open_tie >= 0 ? UK_STALLED : uk_coasting_project(stepper, &keeps_energy);
    if (projected != UK_SOLVED) {
        return projected;
    }
    p->too_long = p->too_long || !keeps_energy;
    return p->too_long && p->halvings < MOST_HALVINGS ? UK_STALLED : UK_SOLVED;
}

static void move_on(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        double *qpos = stepper->qpos + motion->qpos;
        if (motion->type == UK_JOINT_BALL) {
            const uk_vec3 turn = uk_vec3_scale(stepper->h, uk_vec3_load(stepper->u + motion->dof));
            uk_quat_store(
                uk_quat_normalize(uk_quat_multiply(uk_quat_load(qpos), uk_quat_exp(turn))), qpos);
        } else {
            *qpos += stepper->h * stepper->u[motion->dof];
        }
    }
    memcpy(stepper->velocity, stepper->next_velocity, (size_t)model->nv * sizeof(double));
    stepper->remaining -= stepper->h;
    if (stepper->scheme.leads) {
        memcpy(stepper->u_before, stepper->u, (size_t)model->nv * sizeof(double));
        for (int g = 0; g < model->description.tendons.count; g++) {
            stepper->gauges[g].before = stepper->gauges[g].rate;
        }
    }
}

static uk_outcome outcome_of(uk_factoring observed) {
    if (observed == UK_FACTORED) {
        return UK_SOLVED;
    }
    return observed == UK_FACTOR_SINGULAR ? UK_STALLED : UK_OUT_OF_MEMORY;
}

static uk_outcome begin_and_solve(uk_stepper *stepper, part *p) {
    uk_braces_release(stepper);
    for (int round = 0; round <= MOST_BRACINGS; round++) {
        uk_outcome outcome = begin_part(stepper, p);
        outcome = outcome == UK_SOLVED ? solve_until_nothing_is_missed(stepper, p) : outcome;
        if (outcome != UK_SOLVED) {
            return outcome;
        }
        const bool must_do = round == MOST_BRACINGS && p->halvings >= MOST_HALVINGS;
        if (must_do || !uk_tension_brace(stepper)) {
            return check_part(stepper, p);
        }
        *p = new_part(p->observer, p->halvings);
    }
    return UK_STALLED;
}

/* A tail's impulses would be a poor start for the next step. */
static uk_outcome finish_part(uk_stepper *stepper, const part *p, bool is_tail,
                              uk_step_info *info) {
    const uk_observer *observer = p->observer;
    const uk_outcome outcome =
        observer->solved ? outcome_of(observer->solved(stepper, observer->context)) : UK_SOLVED;
    if (outcome != UK_SOLVED) {
        return outcome;
    }
    if (!is_tail && !uk_constraints_remember(stepper)) {
        return UK_OUT_OF_MEMORY;
    }
    move_on(stepper);
    info->converged = info->converged && p->solving.converged;
    info->residual = uk_max(info->residual, p->solving.residual);
    return UK_SOLVED;
}

static uk_outcome measure_impacts(uk_stepper *stepper, const part *p, uk_impact_pose pose) {
    if (uk_impacts_measure(stepper, pose) && p->halvings < MOST_BOUNCE_HALVINGS) {
        return UK_STALLED;
    }
    const uk_observer *observer = p->observer;
    return observer->measured ? outcome_of(observer->measured(stepper, pose, observer->context))
                              : UK_SOLVED;
}

/* An observer of the coasted pose reads all of it. */
static uk_outcome solve_lifted(uk_stepper *stepper, part *p) {
    uk_outcome outcome = begin_part(stepper, p);
    outcome = outcome == UK_SOLVED && !uk_equations_settle(stepper) ? UK_OUT_OF_BOUNDS : outcome;
    outcome = outcome == UK_SOLVED ? measure_impacts(stepper, p, UK_COASTED) : outcome;
    outcome = outcome == UK_SOLVED ? uk_solve(stepper, -1, &p->solving) : outcome;
    return outcome == UK_SOLVED ? measure_impacts(stepper, p, UK_LIFTED) : outcome;
}

/* Solves the part again, short of its tail, with the impacts' rebounds. */
static uk_outcome solve_rebounds(uk_stepper *stepper, part *p) {
    const double whole = stepper->h;
    uk_outcome outcome = UK_SOLVED;
    for (int halvings = TAIL_HALVINGS; halvings <= MOST_TAIL_HALVINGS;
         halvings += MORE_TAIL_HALVINGS) {
        stepper->tail = ldexp(whole, -halvings);
        stepper->h = whole - stepper->tail;
        outcome = solve_lifted(stepper, p);
        if (outcome != UK_SOLVED) {
            return outcome;
        }
        if (!uk_impacts_land_in_tail(stepper)) {
            break;
        }
    }
    uk_impacts_rebound(stepper);
    const bool can_split = p->halvings < MOST_BOUNCE_HALVINGS;
    if (can_split && uk_impacts_swing(stepper)) {
        return UK_STALLED;
    }
    do {
        outcome = solve_until_nothing_is_missed(stepper, p);
        outcome = outcome == UK_SOLVED ? check_part(stepper, p) : outcome;
    } while (outcome == UK_SOLVED && uk_impacts_recall(stepper));
    return outcome == UK_SOLVED && can_split && uk_impacts_swing(stepper) ? UK_STALLED : outcome;
}

/* The state has moved on, so a tail cannot be split. If it fails it goes without the bounces. */
static uk_outcome take_tail(uk_stepper *stepper, const uk_observer *observer, uk_step_info *info) {
    stepper->h = stepper->tail;
    stepper->scheme = uk_scheme_plain(stepper->scheme.kick);
    uk_impacts_begin_tail(stepper);
    for (;;) {
        part p = new_part(observer, MOST_HALVINGS);
        uk_outcome outcome = begin_and_solve(stepper, &p);
        outcome = outcome == UK_SOLVED ? finish_part(stepper, &p, true, info) : outcome;
        if (outcome == UK_SOLVED || uk_is_abandoned(outcome) || stepper->impacts.count == 0) {
            return outcome;
        }
        stepper->impacts.count = 0;
    }
}

/* Of the stepper's h and scheme. Leaves impacts in the stepper if a tail is to follow. */
static uk_outcome take_part(uk_stepper *stepper, int halvings, const uk_observer *observer,
                            uk_step_info *info) {
    part p = new_part(observer, halvings);
    stepper->impacts.count = 0;
    uk_outcome outcome = begin_and_solve(stepper, &p);
    if (outcome == UK_SOLVED && stepper->has_restitution) {
        if (!uk_impacts_find(stepper)) {
            return UK_OUT_OF_MEMORY;
        }
        outcome = stepper->impacts.count > 0 ? solve_rebounds(stepper, &p) : outcome;
    }
    return outcome == UK_SOLVED ? finish_part(stepper, &p, false, info) : outcome;
}

static bool is_solvable(uk_stepper *stepper) {
    part p = new_part(NULL, MOST_HALVINGS);
    stepper->impacts.count = 0;
    return begin_and_solve(stepper, &p) == UK_SOLVED;
}

static uk_status refuse_contacts(const uk_stepper *stepper, uk_error *error) {
    const uk_search *search = &stepper->search;
    const uk_feature *last = search->found.items[search->found.count - 1].features.sides;
    const uk_geom_spec *geoms = stepper->model->description.geoms.items;
    return UK_FAIL(error, UK_STEP_FAILED,
                   "geoms \"%s\" and \"%s\" take the step past the limit of %d contacts; check for "
                   "bodies that lie in one place",
                   geoms[last[0].geom].name, geoms[last[1].geom].name, MOST_CONTACTS);
}

static uk_status fail(uk_stepper *stepper, uk_outcome outcome, uk_error *error) {
    if (outcome == UK_TOO_LARGE) {
        return refuse_contacts(stepper, error);
    }
    if (uk_is_abandoned(outcome)) {
        return outcome == UK_INTERRUPTED ? UK_FAIL_STOPPED(error) : UK_FAIL_MEMORY(error);
    }
    UK_TRY(uk_ties_blame(stepper, is_solvable, error));
    return UK_FAIL(error, UK_STEP_FAILED, "the step could not be solved, even in parts of %g s: %s",
                   stepper->h,
                   outcome == UK_OUT_OF_BOUNDS
                       ? "a body turns too fast; check the velocities, controls and wrenches"
                       : "the solver did not converge; check for huge values, or for joints that "
                         "line up with no mass between them");
}

/* A stretch of time that is taken in parts. One that fails is halved. `done` counts the shortest
 * parts there can be, so its trailing zeros tell how long the next may be again. */
typedef struct stretch {
    double duration;
    double share; /* Of each part that is taken here. */
    const uk_scheme *whole;
    const uk_scheme *split;
    int prior_halvings;
    unsigned done;
} stretch;

static bool is_finished(const stretch *s) {
    return s->done >> (unsigned)MOST_HALVINGS;
}

/* Takes the next part and its tail, and gives the halvings that it needed. */
static uk_outcome take_next(uk_stepper *stepper, stretch *s, const uk_observer *observer,
                            uk_step_info *info, int *halvings) {
    for (*halvings = s->done ? MOST_HALVINGS - __builtin_ctz(s->done) : 0;; ++*halvings) {
        stepper->h = ldexp(s->share * s->duration, -*halvings);
        stepper->scheme = *(*halvings == 0 ? s->whole : s->split);
        const uk_outcome outcome =
            take_part(stepper, s->prior_halvings + *halvings, observer, info);
        if (stepper->sieve.was_stopped) {
            return UK_INTERRUPTED;
        }
        if (outcome == UK_SOLVED) {
            s->done += 1U << (unsigned)(MOST_HALVINGS - *halvings);
            info->substeps += !is_finished(s);
            return stepper->impacts.count > 0 ? take_tail(stepper, observer, info) : UK_SOLVED;
        }
        if (uk_is_abandoned(outcome) || *halvings >= MOST_HALVINGS) {
            return outcome;
        }
    }
}

/* Its lead has been taken, so a trail that fails is split on its own. */
static uk_outcome take_trail(uk_stepper *stepper, int prior_halvings, const uk_observer *observer,
                             uk_step_info *info) {
    const double duration =
        ldexp((1 - UK_LEAD_SHARE) * stepper->model->description.options.timestep, -prior_halvings);
    const uk_scheme whole = uk_scheme_trail();
    const uk_scheme split = uk_scheme_plain(whole.kick);
    stretch trail = {duration, 1, &whole, &split, prior_halvings, 0};
    uk_outcome outcome = UK_SOLVED;
    for (int halvings = 0; outcome == UK_SOLVED && !is_finished(&trail);) {
        outcome = take_next(stepper, &trail, observer, info, &halvings);
    }
    return outcome;
}

static uk_outcome take_step(uk_stepper *stepper, const uk_observer *observer, uk_step_info *info) {
    const uk_scheme scheme = stepper->order == 2 ? uk_scheme_lead() : uk_scheme_plain(1);
    stretch step = {stepper->remaining, scheme.leads ? UK_LEAD_SHARE : 1, &scheme, &scheme, 0, 0};
    uk_outcome outcome = UK_SOLVED;
    while (outcome == UK_SOLVED && !is_finished(&step)) {
        int halvings = 0;
        outcome = take_next(stepper, &step, observer, info, &halvings);
        if (outcome == UK_SOLVED && scheme.leads) {
            outcome = take_trail(stepper, halvings, observer, info);
        }
    }
    return stepper->sieve.was_stopped ? UK_INTERRUPTED : outcome;
}

uk_status uk_step(uk_stepper *stepper, const uk_observer *observer, uk_step_info *info,
                  uk_error *error) {
    *info = (uk_step_info){.size = sizeof *info, .substeps = 1, .converged = 1};
    stepper->ladder.solver.iterations = 0;
    stepper->warm = &stepper->kept;
    stepper->open_tie = -1;
    stepper->remaining = stepper->model->description.options.timestep;
    stepper->sieve.stop = stepper->ladder.solver.stop; /* Its other users would not notice. */
    const uk_outcome outcome = take_step(stepper, observer, info);
    stepper->sieve.stop = (uk_stop){0};
    stepper->sieve.was_stopped = false;
    info->iterations = stepper->ladder.solver.iterations;
    return outcome == UK_SOLVED ? UK_OK : fail(stepper, outcome, error);
}

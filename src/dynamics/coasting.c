#include "src/dynamics/coasting.h"

#include <string.h>

#include "src/dynamics/lines.h"
#include "src/dynamics/projection.h"

/* rad. While no link turns further, the errors of successive steps cancel. Past it they need not:
 * a slender limb whips round its own axis as its elbow straightens, within a step or two. */
static const double CHECKED_TURN = 0.1;
/* The error that a part may keep is the sum of three shares: of the kinetic energy, of what the
 * joints dissipate, which then outweighs it, and of the actuators' work, which dwarfs it. */
static const double ENERGY_SHARE = 1e-4;
static const double LOSS_SHARE = 0.5;
static const double WORK_SHARE = 0.05;
/* A lone body's inertia does not change, so its errors go on cancelling. It may keep this more. */
static const double LONE_SHARE = 3e-3;
/* Of the kinetic energy, at the most: beyond lie roots that no real motion comes near. */
static const double LARGEST_SHARE = 0.1;
static const double HIDDEN_SHARE = 0.25; /* Likewise; see hides_energy. */
/* Ties that take this share of the energy at the end have turned sharply, as onto another branch of
 * a linkage. Under the least turn, in rad, that share is rounding error. */
static const double JOLT_SHARE = 0.005;
static const double LEAST_JOLTED_TURN = 1e-4;
static const double ASTRAY_TURN = 1; /* rad; see goes_astray. */
/* m or rad: closing a wider gap changes the energy. */
static const double SHUT = 1e-7;

/* The links and degrees of freedom of one tree. */
typedef struct span {
    int first_link;
    int end_link;
    int first_dof;
    int end_dof;
} span;

static span tree_at(const uk_model *model, int root) {
    int end = root + 1;
    while (end < model->tree.node_count && model->links[end].root == root) {
        end++;
    }
    const uk_tree_node last = model->tree.nodes[end - 1];
    return (span){root, end, model->tree.nodes[root].first, last.first + last.count};
}

static bool is_lone_body(const uk_stepper *stepper, span tree) {
    return tree.end_link == tree.first_link + 1 &&
           uk_link_is_free(stepper->model, tree.first_link) &&
           !stepper->budgets[stepper->model->links[tree.first_link].mechanism].is_tied;
}

static double largest_turn(const uk_stepper *stepper, span tree) {
    double squared = 0;
    for (int i = tree.first_link; i < tree.end_link; i++) {
        squared = uk_max(squared, uk_vec3_dot(stepper->links[i].turn, stepper->links[i].turn));
    }
    return sqrt(squared);
}

/* Adds the mean kinetic energy over the part. A free tree's flight has no error, and is not at
 * stake. */
static void add_energy(const uk_stepper *stepper, span tree, uk_energy_budget *budget) {
    const uk_model *model = stepper->model;
    double twice = 0;
    double mass = 0;
    uk_vec3 momentum = {0};
    for (int i = tree.first_link; i < tree.end_link; i++) {
        const uk_link_step *link = &stepper->links[i];
        const uk_vec3 linear = uk_linear(&link->carried);
        const uk_vec3 spin = uk_moment_about(&link->carried, stepper->start.links[i].com);
        twice += (uk_vec3_dot(linear, stepper->end.links[i].com_travel) +
                  uk_vec3_dot(spin, link->turn)) /
                 stepper->h;
        mass += model->links[i].inertia.mass;
        momentum = uk_vec3_add(momentum, linear);
    }
    for (int j = tree.first_dof; j < tree.end_dof; j++) {
        twice += stepper->armatures[j] * stepper->u[j] * stepper->u[j];
    }
    const bool flies = !budget->is_tied && uk_link_is_free(model, tree.first_link) && mass > 0;
    const double flight = flies ? uk_vec3_dot(momentum, momentum) / mass : 0;
    budget->mean += twice / 2;
    /* The floor stays clear of rounding error. */
    budget->energy += uk_max(twice - flight, 1e-6 * twice) / 2;
}

/* J: the error that is lost among the joints' own effects on the energy. */
static double masked_error(const uk_stepper *stepper, span tree) {
    double masked = 0;
    for (int i = tree.first_link; i < tree.end_link; i++) { /* Ballast's is no real energy. */
        const uk_vec3 spin = uk_vec3_scale(1 / stepper->h, stepper->links[i].turn);
        masked += uk_moving_link(stepper, i)->ballast * uk_vec3_dot(spin, spin) / 2;
    }
    for (int j = tree.first_dof; j < tree.end_dof; j++) {
        const uk_joint_spec *joint = uk_dof_joint(stepper->model, j);
        const double armature = stepper->armatures[j];
        const double speed = fabs(stepper->u[j]);
        const double drag = uk_max(0, stepper->problem.matrix.diagonal[j] - armature) * speed +
                            stepper->kick * joint->friction_loss;
        /* A spring's impulse is in the drive too, and it gives back what it takes. */
        const double push =
            joint->stiffness > 0 ? 0 : fabs(stepper->drive[j] - armature * stepper->velocity[j]);
        masked += (LOSS_SHARE * drag + WORK_SHARE * push) * speed;
    }
    return masked;
}

/* Straight after uk_project. */
static double projected_energy(const uk_stepper *stepper, span tree) {
    double twice = 0;
    for (int i = tree.first_link; i < tree.end_link; i++) {
        twice += uk_vec6_dot(&stepper->next_twists[i], &stepper->links[i].carried);
    }
    for (int j = tree.first_dof; j < tree.end_dof; j++) {
        twice += stepper->next_velocity[j] * stepper->mass.matrix.diagonal[j] * stepper->u[j];
    }
    return twice / 2;
}

static uk_energy_budget *budget_of(const uk_stepper *stepper, int link) {
    return &stepper->budgets[stepper->model->links[link].mechanism];
}

static void note_ties(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        const uk_gauge *gauge = uk_gauge_of(stepper, g);
        if (stepper->is_kept[UK_LEFT][g]) {
            const int dof = model->linkage.reaches.items[gauge->first_reach].dof;
            uk_energy_budget *budget =
                budget_of(stepper, model->joints[model->dofs[dof].joint].link);
            budget->is_tied = true;
            budget->is_driven = budget->is_driven || gauge->kind != UK_CLOSURE ||
                                fabs(stepper->gauges[g].start) > SHUT;
        }
    }
}

static void draw_up_budgets(uk_stepper *stepper) {
    memset(stepper->budgets, 0, (size_t)stepper->model->tree.node_count * sizeof *stepper->budgets);
    note_ties(stepper);
    for (int root = 0; root < stepper->model->tree.node_count;) {
        const span tree = tree_at(stepper->model, root);
        uk_energy_budget *budget = budget_of(stepper, root);
        budget->turn = uk_max(budget->turn, largest_turn(stepper, tree));
        if (budget->is_tied || budget->turn > CHECKED_TURN) {
            add_energy(stepper, tree, budget);
            budget->masked += masked_error(stepper, tree);
            budget->masked += is_lone_body(stepper, tree) ? LONE_SHARE * budget->energy : 0;
        }
        root = tree.end_link;
    }
}

static uk_outcome project_and_measure(uk_stepper *stepper, uk_side side) {
    const uk_outcome outcome = uk_project(stepper, side);
    for (int root = 0; root < stepper->model->tree.node_count && outcome == UK_SOLVED;) {
        const span tree = tree_at(stepper->model, root);
        uk_energy_budget *budget = budget_of(stepper, root);
        const bool is_first = stepper->model->links[root].mechanism == root;
        budget->projected[side] =
            projected_energy(stepper, tree) + (is_first ? 0 : budget->projected[side]);
        root = tree.end_link;
    }
    return outcome;
}

/* J; infinite if the mechanism need not be checked. */
static double allowed_error(const uk_energy_budget *budget) {
    const double turn = budget->turn;
    const double allowed =
        uk_min(ENERGY_SHARE * budget->energy + budget->masked, LARGEST_SHARE * budget->energy);
    const double taken = budget->energy - budget->projected[UK_RIGHT];
    const bool is_jolted =
        budget->is_tied && turn > LEAST_JOLTED_TURN && taken > JOLT_SHARE * budget->energy;
    /* The error is of third order in the turn. Measuring it costs a factorisation. */
    const bool is_swift = turn > CHECKED_TURN && turn * turn * turn * budget->energy >= allowed;
    return !budget->is_driven && (is_jolted || is_swift) ? allowed : INFINITY;
}

/* A slender link that swings far can take on momentum about its own axis, and with it energy that
 * its mean velocity does not show. A lone body keeps what it has. */
static bool hides_energy(const uk_stepper *stepper, int root) {
    const uk_energy_budget *budget = &stepper->budgets[root];
    return budget->turn > CHECKED_TURN && !is_lone_body(stepper, tree_at(stepper->model, root)) &&
           budget->projected[UK_RIGHT] - budget->mean > HIDDEN_SHARE * budget->energy;
}

/* A pendulum's equation is  sin(turn) = h spin,  and its far roots keep the energy as well as the
 * true one does. They show in a turn that the link's spin does not account for. */
static bool goes_astray(const uk_stepper *stepper, int link) {
    const uk_vec3 turn = stepper->links[link].turn;
    const uk_vec3 stray =
        uk_vec3_add_scaled(turn, -stepper->h, uk_angular(&stepper->next_twists[link]));
    return uk_vec3_norm(turn) > ASTRAY_TURN && uk_vec3_norm(stray) > ASTRAY_TURN &&
           !is_lone_body(stepper, tree_at(stepper->model, stepper->model->links[link].root));
}

uk_outcome uk_coasting_project(uk_stepper *stepper, bool *keeps_energy) {
    *keeps_energy = true;
    if (!uk_has_ties(stepper) && stepper->largest_turn <= CHECKED_TURN) {
        return uk_project(stepper, UK_RIGHT);
    }
    draw_up_budgets(stepper);
    const uk_outcome outcome = project_and_measure(stepper, UK_RIGHT);
    const int count = stepper->model->tree.node_count;
    bool any = false;
    for (int i = 0; i < count && outcome == UK_SOLVED; i++) {
        stepper->budgets[i].allowed_error = allowed_error(&stepper->budgets[i]);
        any = any || isfinite(stepper->budgets[i].allowed_error);
        *keeps_energy = *keeps_energy && !hides_energy(stepper, i) && !goes_astray(stepper, i);
    }
    if (!any) {
        return outcome;
    }
    const uk_outcome start = project_and_measure(stepper, UK_LEFT);
    const uk_outcome end = uk_is_abandoned(start) ? start : project_and_measure(stepper, UK_RIGHT);
    for (int i = 0; i < count && start == UK_SOLVED && end == UK_SOLVED; i++) {
        const uk_energy_budget *budget = &stepper->budgets[i];
        *keeps_energy =
            *keeps_energy && !(fabs(budget->projected[UK_RIGHT] - budget->projected[UK_LEFT]) >
                               budget->allowed_error);
    }
    return end;
}

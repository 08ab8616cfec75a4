#include "src/dynamics/coasting.h"

#include "src/dynamics/passive.h"
#include "src/dynamics/projection.h"

/* rad. While no link turns further, the errors of successive steps cancel. Past it they need not:
 * a slender limb whips round its own axis as its elbow straightens, within a step or two. */
static const double CHECKED_TURN = 0.1;
/* The error that a part may keep is the sum of three shares: of the kinetic energy, of what the
 * joints dissipate, which then outweighs it, and of the actuators' work, which dwarfs it. */
static const double ENERGY_SHARE = 1e-4;
static const double LOSS_SHARE = 0.5;
static const double WORK_SHARE = 0.05;
/* Of the kinetic energy, at the most: beyond lie roots that no real motion comes near. */
static const double LARGEST_SHARE = 0.1;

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

static double largest_turn(const uk_stepper *stepper, span tree) {
    double squared = 0;
    for (int i = tree.first_link; i < tree.end_link; i++) {
        squared = uk_max(squared, uk_vec3_dot(stepper->links[i].turn, stepper->links[i].turn));
    }
    return sqrt(squared);
}

/* The mean kinetic energy over the part, less that of a free tree's flight, which has no error. */
static double energy_at_stake(const uk_stepper *stepper, span tree) {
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
        twice += uk_passive_armature(model, j) * stepper->u[j] * stepper->u[j];
    }
    const bool flies = uk_dof_joint(model, tree.first_dof)->type == UK_JOINT_FREE && mass > 0;
    const double flight = flies ? uk_vec3_dot(momentum, momentum) / mass : 0;
    return uk_max(twice - flight, 1e-6 * twice) / 2; /* The floor stays clear of rounding error. */
}

/* J: the error that is lost among the joints' own effects on the energy. */
static double masked_error(const uk_stepper *stepper, span tree) {
    double masked = 0;
    for (int j = tree.first_dof; j < tree.end_dof; j++) {
        const uk_joint_spec *joint = uk_dof_joint(stepper->model, j);
        const double armature = uk_passive_armature(stepper->model, j);
        const double speed = fabs(stepper->u[j]);
        const double drag = uk_max(0, stepper->problem.matrix.diagonal[j] - armature) * speed +
                            stepper->h * joint->friction_loss;
        /* A spring's impulse is in the drive too, and it gives back what it takes. */
        const double push =
            joint->stiffness > 0 ? 0 : fabs(stepper->drive[j] - armature * stepper->velocity[j]);
        masked += (LOSS_SHARE * drag + WORK_SHARE * push) * speed;
    }
    return masked;
}

/* J; infinite if the tree need not be checked. */
static double allowed_error(const uk_stepper *stepper, span tree) {
    const double turn = largest_turn(stepper, tree);
    if (turn <= CHECKED_TURN) {
        return INFINITY;
    }
    const double energy = energy_at_stake(stepper, tree);
    const double allowed =
        uk_min(ENERGY_SHARE * energy + masked_error(stepper, tree), LARGEST_SHARE * energy);
    /* The error is of third order in the turn. Measuring it costs a factorisation. */
    return turn * turn * turn * energy < allowed ? INFINITY : allowed;
}

/* Straight after uk_project. */
static double projected_energy(const uk_stepper *stepper, span tree) {
    double twice = 0;
    for (int i = tree.first_link; i < tree.end_link; i++) {
        twice += uk_vec6_dot(&stepper->twists[i], &stepper->links[i].carried);
    }
    for (int j = tree.first_dof; j < tree.end_dof; j++) {
        twice += stepper->next_velocity[j] * stepper->mass.matrix.diagonal[j] * stepper->u[j];
    }
    return twice / 2;
}

bool uk_coasting_begin(uk_stepper *stepper) {
    if (stepper->largest_turn <= CHECKED_TURN) {
        return false;
    }
    bool projected = false;
    for (int root = 0; root < stepper->model->tree.node_count;) {
        const span tree = tree_at(stepper->model, root);
        uk_energy_budget *budget = &stepper->budgets[root];
        budget->allowed_error = allowed_error(stepper, tree);
        if (isfinite(budget->allowed_error)) {
            if (!projected && !uk_project(stepper, &stepper->start)) {
                return false;
            }
            projected = true;
            budget->start = projected_energy(stepper, tree);
        }
        root = tree.end_link;
    }
    return projected;
}

bool uk_coasting_keeps_energy(const uk_stepper *stepper) {
    for (int root = 0; root < stepper->model->tree.node_count;) {
        const span tree = tree_at(stepper->model, root);
        const uk_energy_budget budget = stepper->budgets[root];
        if (fabs(projected_energy(stepper, tree) - budget.start) > budget.allowed_error) {
            return false;
        }
        root = tree.end_link;
    }
    return true;
}

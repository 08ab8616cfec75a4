#include "src/dynamics/guess.h"

#include <string.h>

/* m/s. Where a linear model of the whole change errs by less, a guess saves no iteration. */
static const double NOTICEABLE_ERROR = 1e-3;
static const double LEAST_FIT = 0.3;  /* The share of the change that must have been foretold. */
static const double NEW_WEIGHT = 0.3; /* Of the last step in the trust. */
static const double LEAST_TRUST = 0.05;
/* rad or m. Where changes move the joints further, a step often has several solutions. The next
 * then starts from the velocity alone, as a cold one would. */
static const double MOST_TRAVEL = 0.1;

UK_KERNEL double uk_guess_changes(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    double fastest = 0;
    for (int j = 0; j < model->nv; j++) {
        const double diagonal = stepper->problem.matrix.diagonal[j];
        const double velocity = stepper->velocity[j];
        const double mobility =
            1 / (model->scales.dof_mass[j] + uk_max(0, diagonal - stepper->armatures[j]));
        const double change = mobility * (stepper->drive[j] - diagonal * velocity);
        stepper->own_changes[j] = fabs(change);
        stepper->likely_changes[j] = uk_min(1, diagonal * mobility) * change;
        fastest = uk_max(fastest, fabs(velocity) + fabs(change));
    }
    return fastest;
}

static void stop_at_limits(uk_stepper *stepper) {
    const double rate = 1 / stepper->h;
    for (const uk_joint_range *own = stepper->ranges; own < stepper->ranges + stepper->range_count;
         own++) {
        const double place = stepper->qpos[own->qpos];
        const double velocity = stepper->velocity[own->dof];
        stepper->likely_changes[own->dof] = uk_clamp(velocity + stepper->likely_changes[own->dof],
                                                     uk_min(0, rate * (own->range[0] - place)),
                                                     uk_max(0, rate * (own->range[1] - place))) -
                                            velocity;
    }
}

UK_KERNEL void uk_guess_velocity(uk_stepper *stepper) {
    const int nv = stepper->model->nv;
    const int index = uk_key_map_get(&stepper->warm->index, UK_TRUST_KEY);
    const double kept = index < 0 ? 0 : stepper->warm->forces.items[index].normal;
    const double trust = stepper->trust = kept > 0 && kept <= 1 ? kept : 0;
    if (trust == 0 || stepper->impacts.count > 0) {
        memcpy(stepper->u, stepper->velocity, (size_t)nv * sizeof(double));
        return;
    }
    stop_at_limits(stepper);
    for (int j = 0; j < nv; j++) {
        stepper->u[j] = stepper->velocity[j] + trust * stepper->likely_changes[j];
    }
}

UK_KERNEL double uk_guess_next_trust(const uk_stepper *stepper) {
    if (stepper->any_pull_resists) { /* Servos and tendons mostly bear loads. */
        return 0;
    }
    double likely = 0;
    double actual = 0;
    double both = 0;
    for (int j = 0; j < stepper->model->nv; j++) {
        const double change = stepper->u[j] - stepper->velocity[j];
        likely += stepper->likely_changes[j] * stepper->likely_changes[j];
        actual += change * change;
        both += change * stepper->likely_changes[j];
    }
    if (stepper->h * stepper->h * actual > MOST_TRAVEL * MOST_TRAVEL) {
        return 0;
    }
    const bool fits = stepper->problem.curvature * actual > NOTICEABLE_ERROR && both > 0 &&
                      both * both > LEAST_FIT * likely * actual;
    const double best = fits ? uk_min(both / likely, 1) : 0; /* By least squares. */
    const double trust = stepper->trust + NEW_WEIGHT * (best - stepper->trust);
    return trust > LEAST_TRUST ? trust : 0;
}

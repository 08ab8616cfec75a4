#include "src/dynamics/trim.h"

#include <string.h>

#include "src/model/ballast.h"

static const double SLACK = 1. / 16; /* Of the weight that the ballast is sized for. */

/* The most that a joint, a tie or a tendon pulls on each link. */
static void measure_tensions(const uk_stepper *stepper, double *tensions) {
    const uk_tree *tree = &stepper->model->tree;
    for (int i = 0; i < tree->node_count; i++) {
        const int parent = tree->nodes[i].parent;
        tensions[i] = uk_vec3_norm(uk_linear(&stepper->ladder.solver.loads[i]));
        if (parent != UK_WORLD) {
            tensions[parent] = uk_max(tensions[parent], tensions[i]);
        }
    }
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        const double impulse = fabs(c->coordinate_left * c->point.impulse[c->first_row]);
        for (int k = 0; c->taps && k < c->tap_count; k++) {
            const uk_tap *tap = &c->taps[k];
            if (!tap->is_coordinate) {
                tensions[tap->index] = uk_max(
                    tensions[tap->index], impulse * uk_vec3_norm(uk_linear(&tap->slopes[UK_LEFT])));
            }
        }
    }
}

/* A power of two; or 0, where the link's own inertia will do. */
static double ballast_share(const uk_link *link, double tension) {
    if (tension > SLACK * link->load) {
        return 1;
    }
    const double needed = 2 * tension / link->load;
    return needed * link->ballast > link->bearing - link->ballast ? ldexp(2, ilogb(needed)) : 0;
}

bool uk_trim_ballast(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    uk_bracing *bracing = &stepper->bracing;
    bool changed = false;
    measure_tensions(stepper, bracing->tensions);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_link *link = &model->links[i];
        const double share =
            link->ballast > 0 ? ballast_share(link, bracing->tensions[i] / stepper->kick) : 1;
        const double present = uk_moving_link(stepper, i)->ballast;
        if (bracing->is_guess ? share < 1 : share * link->ballast > 2 * present) {
            if (!bracing->is_lightened) {
                memcpy(bracing->links, model->links, (size_t)model->tree.node_count * sizeof *link);
            }
            bracing->links[i] = uk_link_ballasted(link, share);
            bracing->is_lightened = changed = true;
        }
    }
    return changed;
}

/* The links' side of the discrete Euler-Lagrange equations: their momenta and gravity.
 * Each link adds the wrench  incoming - carried,  where
 *
 *   carried = (L + x_k x p, p),   p = m (x_k+1 - x_k) / h,   L = T(phi) J_k phi / h,
 *
 * x is its centre of mass, and phi, J_k and T are as in rotation.h, in world axes. */
#ifndef UK_DYNAMICS_LINKS_H
#define UK_DYNAMICS_LINKS_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"
#include "src/model/drag_box.h"

void uk_links_layout(uk_stepper *stepper, uk_layout *layout);

/* T(phi) y for a `sign` of 1, and T(phi)' y for -1. */
static inline uk_vec3 uk_link_bend(const uk_link_step *link, double sign, uk_vec3 y) {
    const uk_vec3 once = uk_vec3_cross(link->turn, y);
    return uk_vec3_add_scaled(uk_vec3_add_scaled(y, sign / 2, once), link->coefficient,
                              uk_vec3_cross(link->turn, once));
}

/* Each needs the frames that it speaks of. */
void uk_links_begin(uk_stepper *stepper);
/* Fills the turns and the problem's wrenches. False if a turn reaches the limit, in rad. */
bool uk_links_evaluate(uk_stepper *stepper, uk_span links, double turn_limit);
/* Fills what no iterate needs: the carried momenta and the largest turn. */
void uk_links_complete(uk_stepper *stepper);
void uk_links_differentiate(uk_stepper *stepper, uk_span links);

/* The links' inertias at the start pose or at the end. `inertias` is padded. */
void uk_links_load_inertias(const uk_stepper *stepper, uk_side side, uk_mat6 *inertias);

/* Fills the partials' start and carried momenta, and sets the equations' wrenches and forces. */
void uk_links_record(const uk_stepper *stepper, uk_partials *partials);

#endif

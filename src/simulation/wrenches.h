/* What joints, closures and welds bore in a part of a step. */
#ifndef UK_SIMULATION_WRENCHES_H
#define UK_SIMULATION_WRENCHES_H

#include "src/dynamics/stepper.h"

typedef struct uk_wrenches {
    /* Torque about the anchor, then force. The three lie one after another. */
    uk_vec6 *joints;
    uk_vec6 *closures;
    uk_vec6 *bodies; /* About the origin of its frame. */
    int count;
    bool has_welds;
    uk_inertia *inertias; /* bodies: each in its link's frame. */

    /* Scratch. */
    uk_vec6 *loads;   /* links */
    uk_vec6 *needs;   /* bodies */
    double *impulses; /* gauges */
    double *weights;  /* ties */
    void *memory;
} uk_wrenches;

/* False when memory runs out. Else free `memory` when done. */
bool uk_wrenches_create(uk_wrenches *wrenches, const uk_model *model);

/* Adds `rate` times the impulses of the part just solved, at both its ends. Redundant closures
 * share their load so that the forces are the smallest. */
void uk_wrenches_add(uk_wrenches *wrenches, uk_stepper *stepper, double rate);

#endif

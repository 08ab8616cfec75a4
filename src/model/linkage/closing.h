/* Moves a pose until its loops close, by Levenberg and Marquardt's method on one circuit at a time.
 */
#ifndef UK_MODEL_LINKAGE_CLOSING_H
#define UK_MODEL_LINKAGE_CLOSING_H

#include "solvers/stop.h"
#include "src/model/linkage/circuits.h"

typedef struct uk_closer {
    const uk_model *model;
    bool *is_active; /* gauges: at first, the closures that the model starts with. */
    bool *is_held;   /* nv: may not move. */
    double *qpos;    /* nq: at first, qpos0. */
    bool *is_curved; /* nv: some tie is not linear in it. */
    uk_stop stop;    /* At first, none. Once it is given, calls end early, at no pose to keep. */

    /* After each call, as at `qpos`: */
    uk_frames frames;
    uk_tap *taps;
    double *gaps; /* gauges */

    uk_sieve sieve;
    double *weights;  /* members */
    double *move;     /* columns */
    double *tangent;  /* nv */
    double *saved[2]; /* nq */
    void *memory;
} uk_closer;

/* False when memory runs out. Else free `memory` when done. */
bool uk_closer_create(uk_closer *closer, const uk_model *model);

/* Returns the size of the gaps that remain, in the ties' units. `floor` is how slight a slope, in
 * those units, is not worth following. */
double uk_closer_close(uk_closer *closer, const uk_circuit *circuit, double floor);
/* The tie that is most open beyond its allowance, or -1. */
int uk_closer_worst(const uk_closer *closer, const uk_circuit *circuit);

/* Turns each free joint of the circuit by up to `size`, in a way that `seed` fixes. */
void uk_closer_shake(uk_closer *closer, const uk_circuit *circuit, double size, int seed);
/* Slides a closed circuit as near to `target` (nq) as it can get. */
void uk_closer_approach(uk_closer *closer, const uk_circuit *circuit, const double *target);
/* Takes from `qvel` the least that makes it keep the circuit closed. */
void uk_closer_project(uk_closer *closer, const uk_circuit *circuit, double *qvel);

/* Loads the sieve with the circuit's Jacobian at `qpos`. */
void uk_closer_load(uk_closer *closer, const uk_circuit *circuit);

#endif

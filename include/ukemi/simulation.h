/* A simulation: the state of one model, and the step that advances it. */
#ifndef UKEMI_SIMULATION_H
#define UKEMI_SIMULATION_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_simulation uk_simulation; /* For one thread at a time. */

typedef struct uk_simulation_options {
    size_t size;
    int order; /* Of the integrator: 1 or 2; 0 takes 1. */
    /* m/s or rad/s that a step's equations may keep; 0 takes 1e-6. A large pile may keep more. */
    double tolerance;
    /* Unless NULL, it is asked at each Newton iteration of a step, while a large model's Jacobians
     * are swept and while loops are assembled, so it must be quick. Once it gives nonzero it must
     * keep to that until the call returns, which then fails with UK_STOPPED. */
    int (*should_stop)(void *context);
    void *context;
} uk_simulation_options;
#define UK_SIMULATION_OPTIONS_INIT {.size = sizeof(uk_simulation_options)}

typedef struct uk_step_info {
    size_t size;
    int iterations;  /* Newton iterations, retries included. */
    int substeps;    /* 1 unless the step had to be split. */
    int converged;   /* 0 only when the solver's last resort gave the answer. */
    double residual; /* Left in the exact equations, in the units of `tolerance`. */
} uk_step_info;
#define UK_STEP_INFO_INIT {.size = sizeof(uk_step_info)}

/* World axes, at the end of the step. */
typedef struct uk_contact {
    size_t size;
    int geoms[2];
    double position[3];
    double normal[3]; /* From the first geom to the second. */
    double distance;  /* m; negative in overlap. */
    double force[3];  /* N, on the second geom. */
    double torque[3]; /* N m, likewise, of spin and rolling friction. */
} uk_contact;
#define UK_CONTACT_INIT {.size = sizeof(uk_contact)}

/* A body's state is the position, quaternion, linear velocity and angular velocity of its frame,
 * all in world axes. */
enum { UK_BODY_STATE_SIZE = 13 };

/* At qpos0, at rest. The model must outlive the simulation. `options` may be NULL. */
UK_API uk_status uk_simulation_create(const uk_model *model, const uk_simulation_options *options,
                                      uk_simulation **simulation, uk_error *error);
UK_API void uk_simulation_free(uk_simulation *simulation); /* Accepts NULL. */

/* Advances by the model's timestep. NULL `ctrl` is all zeros. `smoothing` is a length in m, about
 * how far apart two bodies begin to feel each other; 0 is hard contact. `info` may be NULL. */
UK_API uk_status uk_simulation_step(uk_simulation *simulation, const double *ctrl /* nu */,
                                    double smoothing, uk_step_info *info, uk_error *error);

UK_API double uk_simulation_time(const uk_simulation *simulation);
UK_API uk_status uk_simulation_set_time(uk_simulation *simulation, double time, uk_error *error);

/* Setting a state normalises its quaternions and forgets the solver's warm start, so what follows
 * depends on the state alone. */
UK_API void uk_simulation_state(const uk_simulation *simulation, double *state /* nx */);
UK_API uk_status uk_simulation_set_state(uk_simulation *simulation, const double *state /* nx */,
                                         uk_error *error);

/* Maximal coordinates, UK_BODY_STATE_SIZE numbers for each body. Values that the joints do not
 * allow are refused. */
UK_API void uk_simulation_body_states(uk_simulation *simulation, double *states);
UK_API uk_status uk_simulation_set_body_states(uk_simulation *simulation, const double *states,
                                               uk_error *error);

/* World axes, at the body's centre of mass, held until set again. NULL is zero. */
UK_API uk_status uk_simulation_set_wrench(uk_simulation *simulation, int body,
                                          const double *force /* 3 */, const double *torque /* 3 */,
                                          uk_error *error);

/* Contacts and joint forces of the last step. Forces are means over the step. */
UK_API int uk_simulation_contact_count(const uk_simulation *simulation);
UK_API uk_status uk_simulation_contact(const uk_simulation *simulation, int index,
                                       uk_contact *contact, uk_error *error);
/* Force, then torque about the anchor, that a joint, a fixed joint or a closure put on its child,
 * in world axes. For a body, it is all that its parent put on it, about the origin of its frame. */
UK_API uk_status uk_simulation_wrench(const uk_simulation *simulation, uk_object kind, int index,
                                      double *wrench /* 6 */, uk_error *error);

/* J: kinetic, armature included, then potential, of gravity and springs. */
UK_API void uk_simulation_energy(uk_simulation *simulation, double *energy /* 2 */);
/* Of the bodies, in world axes: linear, then angular about the origin. */
UK_API void uk_simulation_momentum(uk_simulation *simulation, double *momentum /* 6 */);

#ifdef __cplusplus
}
#endif
#endif

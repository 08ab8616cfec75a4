/* The worlds of an environment, and the window of periods that its backward pass reads. */
#ifndef UK_LEARNING_ENVIRONMENT_H
#define UK_LEARNING_ENVIRONMENT_H

#include "src/batch/team.h"
#include "src/learning/tasks.h"
#include "src/simulation/reverse.h"

typedef struct uk_episode {
    uint64_t seed;
    int periods;
    int flags;
} uk_episode;

/* All that a call changes. It works on a copy, which takes over only if the call succeeds. */
typedef struct uk_situation {
    uk_episode *episodes; /* worlds */
    double *states;       /* worlds x nx */
    double *extras;       /* worlds x extra_count */
} uk_situation;

typedef enum uk_passage { UK_STOOD_STILL, UK_WENT_ON, UK_ENDED } uk_passage;

/* Arrays are periods x worlds x what is given. */
typedef struct uk_window {
    int periods;
    int filled;
    double smoothing;
    uk_passage *passages;      /* 1 */
    double *states;            /* nx */
    double *ctrl;              /* nu */
    double *next_states;       /* nx */
    double *substates;         /* substeps x nx: before each step. */
    char *memos;               /* substeps x memo_size */
    double *features;          /* feature_count */
    double *feature_jacobians; /* feature_count x nx */
    double *scores;            /* 2 */
    double *score_jacobians;   /* 2 x (nx + nu + nx) */
    double *scratch;           /* For each worker, not each period. */
    uk_simulation **replays;   /* worlds: the backward pass's own. */
    void *memory;
} uk_window;

struct uk_environment {
    uk_environment_options options; /* Defaults filled in, and arrays its own. */
    uk_referee referee;             /* Its rules are NULL for one's own task. */
    size_t worlds, nx, nu, feature_count, extra_count;
    size_t memo_size;
    int workers;
    uk_team *team;
    uk_stop stop; /* The caller's. */

    uk_simulation **simulations; /* worlds */
    int *limits;                 /* worlds: on an episode's periods, or 0. */
    uk_situation now;
    uk_situation next;
    double *features;    /* worlds x feature_count: scratch, as are the next two. */
    double *scores;      /* worlds x 2 */
    double *force_costs; /* worlds */
    uk_window window;
    void *memory;
};

static inline size_t uk_observation_size(const uk_environment *environment) {
    return environment->feature_count + environment->extra_count;
}

/* Begins a call that the caller can stop. */
void uk_environment_watch(const uk_environment *environment);
/* For any worker. */
uk_status uk_environment_check_stop(const uk_environment *environment, uk_error *error);
/* A simulation of the world's model, which stops with the environment. */
uk_status uk_environment_new_simulation(const uk_environment *environment, size_t world,
                                        uk_simulation **simulation, uk_error *error);

/* The task's functions. An observation that is not finite is refused. */
uk_status uk_task_observe(const uk_environment *environment, size_t count, const double *states,
                          double *features, double *jacobians, uk_error *error);
uk_status uk_task_score(const uk_environment *environment, size_t count, const double *states,
                        const double *ctrl, const double *next_states, double *scores,
                        double *jacobians, uk_error *error);

/* Refuses what the task gave for a world, if it is not finite. */
uk_status uk_task_check(size_t world, const char *name, double value, uk_error *error);

void uk_window_free(uk_window *window, size_t worlds);

#endif

/* A fit in progress, and how its tracks are shared among threads. */
#ifndef UK_IDENTIFY_STUDY_H
#define UK_IDENTIFY_STUDY_H

#include "src/identify/shooting.h"

typedef struct uk_study {
    uk_identify_options options;
    const uk_model *original;
    const uk_unknowns *unknowns;
    int track_count;
    uk_track *tracks;
    uk_loss loss;
    double smoothing;

    uk_model *model; /* With `values`. */
    double *values;  /* variables, as are the rest */
    double *change;  /* The step in hand. */
    double *stretch; /* How many times the Gauss-Newton step it is. */
    double *trial_values;
    double *gradient;
    double *hessian; /* variables x variables: of the logs and the priors, the states eliminated. */
    double *errors;  /* Standard errors. */
    double *shares;  /* variables x variables: row i weighs those that i cannot be told from. */
    double *untuned; /* The values before they were tuned for prediction. */
    bool *is_held;
    int iterations;
    bool converged;
    void *memory;
} uk_study;

/* Starts from a study that has only its first four fields, and that the caller frees even after a
 * failure. */
uk_status uk_study_create(uk_study *study, const uk_log *const *logs, uk_error *error);
void uk_study_free(uk_study *study);

typedef uk_status uk_track_job(const uk_study *study, uk_shooter *shooter, uk_track *track,
                               uk_error *error);

/* Runs the job on every track, with shooters for `model`. A job writes to its own track alone, and
 * the error is that of the first track that fails, so the threads leave no trace in the result. */
uk_status uk_study_for_tracks(const uk_study *study, const uk_model *model, uk_track_job *job,
                              uk_error *error);

#endif

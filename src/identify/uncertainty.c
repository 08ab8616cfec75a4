#include "src/identify/uncertainty.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "src/model/model.h"
#include "src/support/error.h"

/* From this many logs on, their scatter is a sound measure of the error. */
enum { MANY_LOGS = 10 };
/* In squared deviations, summed over all samples. */
static const double NO_EFFECT = 1e-2;
/* An eigenvalue of the Hessian with a unit diagonal that is no more than rounding and tolerance. */
static const double FLAT = 1e-9;
/* A variable with this squared share in the flat directions is not determined. */
static const double LEAST_SHARE = 1e-6;

bool uk_has_no_effect(const uk_study *study, int variable) {
    const int count = study->unknowns->count;
    const double scale =
        uk_variable_scale(&study->unknowns->variables[variable], study->values[variable]);
    return !(study->hessian[variable * count + variable] * scale * scale > NO_EFFECT);
}

bool uk_has_no_unit_of_mass(const uk_model *model) {
    const uk_description *description = &model->description;
    for (int j = 0; j < description->joints.count; j++) {
        const uk_joint_spec *joint = &description->joints.items[j];
        if (joint->stiffness > 0 || joint->damping > 0 || joint->armature > 0 ||
            joint->friction_loss > 0) {
            return false;
        }
    }
    return description->actuators.count == 0;
}

bool uk_is_lone_mass(const uk_study *study, int variable) {
    const uk_unknowns *unknowns = study->unknowns;
    for (int p = 0; p < unknowns->param_count; p++) {
        if (unknowns->params[p].field == UK_FIELD_BODY_INERTIA) {
            return false;
        }
    }
    return unknowns->variables[variable].field == UK_FIELD_BODY_MASS &&
           unknowns->variables[variable].prior_weight == 0 &&
           uk_model_count(study->original, UK_BODY) == 1 &&
           study->original->description.joints.items[0].type == UK_JOINT_FREE &&
           uk_has_no_unit_of_mass(study->original);
}

/* Whether the motion stays the same along an eigenvector, until some variable has doubled. */
static bool is_flat(const uk_study *study, const double *scales, const double *vector,
                    double eigenvalue) {
    double pace = 0;
    for (int v = 0; v < study->unknowns->count; v++) {
        const double scale = uk_variable_scale(&study->unknowns->variables[v], study->values[v]);
        pace = fmax(pace, fabs(vector[v] * scales[v]) / scale);
    }
    return eigenvalue <= fmax(FLAT, NO_EFFECT * pace * pace);
}

/* Inverts the Hessian outside its flat directions, and sets `shares` to the projector onto those.
 */
static bool invert(const uk_study *study, double *inverse, double *work) {
    const int n = study->unknowns->count;
    double *scales = work;
    double *eigenvalues = scales + n;
    double *vectors = eigenvalues + n;
    for (int i = 0; i < n; i++) {
        scales[i] = uk_has_no_effect(study, i) ? 0 : 1 / sqrt(study->hessian[i * n + i]);
    }
    for (int i = 0; i < n * n; i++) {
        vectors[i] = scales[i / n] * scales[i % n] * study->hessian[i];
    }
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', n, vectors, n, eigenvalues) != 0) {
        return false;
    }
    memset(study->shares, 0, (size_t)n * (size_t)n * sizeof(double));
    for (int k = 0; k < n; k++) {
        const double *vector = vectors + (size_t)k * (size_t)n;
        const bool flat = is_flat(study, scales, vector, eigenvalues[k]);
        for (int i = 0; i < n * n; i++) {
            const double product = vector[i / n] * vector[i % n];
            study->shares[i] += flat ? product : 0;
            inverse[i] += flat ? 0 : scales[i / n] * scales[i % n] * product / eigenvalues[k];
        }
    }
    return true;
}

double uk_redundancy(const uk_study *study) {
    const uk_loss *loss = &study->loss;
    double squares = 0;
    double products = 0;
    for (const uk_track *track = study->tracks; track < study->tracks + study->track_count;
         track++) {
        const size_t nv = (size_t)track->log->nv;
        for (int c = 0; c < loss->channel_count; c++) {
            const uk_channel *channel = &loss->channels[c];
            double last[3] = {0};
            for (size_t s = 0; s < (size_t)track->sample_count; s++) {
                const double *residuals = track->current.residuals + s * nv + channel->first;
                double weight = 0;
                (void)uk_sample_cost(loss, channel, residuals, &weight);
                for (int i = 0; i < channel->size; i++) {
                    const double pull = weight * channel->noise * residuals[i];
                    squares += pull * pull;
                    products += pull * last[i];
                    last[i] = pull;
                }
            }
        }
    }
    return products > 0 ? (squares + products) / (squares - products) : 1;
}

/* The sandwich estimate: the variance of the logs' pulls on a variable, each log as one draw.
 * `row` is the variable's in the inverse Hessian. */
static double scatter(const uk_study *study, const double *row) {
    double mean = 0;
    double squares = 0;
    for (int t = 0; t < study->track_count; t++) {
        const double *gradient = uk_chain_gradient(study->tracks[t].chain);
        double pull = 0;
        for (int v = 0; v < study->unknowns->count; v++) {
            pull += row[v] * gradient[v];
        }
        const double offset = pull - mean;
        mean += offset / (t + 1);
        squares += offset * (pull - mean);
    }
    return squares * study->track_count / (study->track_count - 1);
}

uk_status uk_find_errors(const uk_study *study, uk_error *error) {
    const size_t n = (size_t)study->unknowns->count;
    double *inverse = calloc(2 * n * (n + 1), sizeof *inverse);
    if (!inverse) {
        return UK_FAIL_MEMORY(error);
    }
    const bool is_inverted = invert(study, inverse, inverse + n * n);
    const bool has_many = study->track_count >= MANY_LOGS;
    const double factor = has_many ? 1 : uk_redundancy(study);
    for (size_t v = 0; is_inverted && v < n; v++) {
        const double *row = inverse + v * n;
        const double variance = fmax(factor * row[v], has_many ? scatter(study, row) : 0);
        study->errors[v] = study->shares[v * n + v] > LEAST_SHARE ? INFINITY : sqrt(variance);
    }
    free(inverse);
    return is_inverted ? UK_OK
                       : UK_FAIL(error, UK_STEP_FAILED, "the gradients of the fit are not finite");
}

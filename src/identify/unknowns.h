/* The variables of a fit, and the entries of the model's parameters that they stand for. */
#ifndef UK_IDENTIFY_UNKNOWNS_H
#define UK_IDENTIFY_UNKNOWNS_H

#include <stdbool.h>

#include "src/formats/pool.h"
#include "src/model/params.h"
#include "ukemi/identify.h"

typedef struct uk_variable {
    const char *label; /* Of its first entry. */
    uk_field field;
    double given; /* In the model, within the bounds. */
    double start;
    double unit; /* A change that is large for such a quantity. */
    double lower;
    double upper;
    double prior_mean;
    double prior_weight; /* 1 / variance */
    bool stays_positive; /* At 0 it has no gradient, or no meaning. */
    bool is_length;
    bool dissipates;
} uk_variable;

typedef struct uk_unknowns {
    int param_count;
    const char **names;
    uk_param *params;
    int *first_entries; /* param_count + 1 */

    int entry_count;
    int *variable_of; /* -1 for an entry that is not fitted. */
    double *entries;  /* As in the model. */

    int count;
    uk_variable *variables;
    uk_pool pool;
} uk_unknowns;

/* Starts from a zeroed `unknowns`, whose pool the caller frees. */
uk_status uk_unknowns_read(const uk_model *model, const uk_unknown *const *given, int count,
                           uk_unknowns *unknowns, uk_error *error);

/* The model with these values of the variables. */
uk_status uk_unknowns_apply(const uk_unknowns *unknowns, const uk_model *model,
                            const double *values, uk_model **replaced, uk_error *error);

static inline double uk_variable_scale(const uk_variable *variable, double value) {
    return fmax(variable->unit, fabs(value));
}

#endif

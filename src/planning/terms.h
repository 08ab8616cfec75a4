/* Checks the caller's terms, and keeps copies of them. */
#ifndef UK_PLANNING_TERMS_H
#define UK_PLANNING_TERMS_H

#include <stdbool.h>

#include "solvers/stop.h"
#include "ukemi/planning.h"

typedef struct uk_kept_term {
    uk_plan_term spec; /* Its arrays point into `values`; its counts are never 0. */
    char name[64];
    size_t rows;
    size_t target_size;
    size_t first_row; /* Of a constraint, among those of its knot. */
    double *values;   /* To free, even after a failure. */
} uk_kept_term;

uk_status uk_term_keep(const uk_model *model, int steps, const uk_plan_term *given, int index,
                       uk_stop stop, uk_kept_term *term, uk_error *error);

/* Refuses NaN and zero quaternions in `count` states. */
uk_status uk_check_states(const uk_model *model, const char *name, const double *states,
                          size_t count, uk_error *error);

static inline bool uk_term_applies(const uk_kept_term *term, size_t knot) {
    const size_t first = (size_t)term->spec.first_knot;
    return knot >= first && knot - first < (size_t)term->spec.knot_count;
}

#endif

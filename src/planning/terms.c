#include "src/planning/terms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "solvers/ilqr/stoppable.h"
#include "src/model/model.h"
#include "src/model/unit.h"
#include "src/support/error.h"

static const double WEIGHT_ROUNDING = 1e-10; /* As a share of the largest weight. */

uk_status uk_check_states(const uk_model *model, const char *name, const double *states,
                          size_t count, uk_error *error) {
    const int nx = uk_model_nx(model);
    for (size_t i = 0; i < count; i++) {
        char label[96];
        (void)snprintf(label, sizeof label, count > 1 ? "%s[%zu]" : "%s", name, i);
        const double *state = states ? states + i * (size_t)nx : NULL;
        UK_TRY(uk_check_finite(label, state, nx, error));
        UK_TRY(uk_model_check_qpos(model, label, state, error));
    }
    return UK_OK;
}

static uk_status measure(const uk_model *model, uk_kept_term *term, uk_error *error) {
    const uk_plan_term *spec = &term->spec;
    switch (spec->kind) {
    case UK_TERM_STATE:
        term->rows = (size_t)uk_model_ndx(model);
        term->target_size = (size_t)uk_model_nx(model);
        return UK_OK;
    case UK_TERM_CTRL:
        term->rows = term->target_size = (size_t)uk_model_nu(model);
        return UK_OK;
    case UK_TERM_POSITION:
    case UK_TERM_ORIENTATION:
        term->rows = 3;
        term->target_size = spec->kind == UK_TERM_POSITION ? 3 : 4;
        UK_TRY(uk_check_finite("point", spec->point, 3, error));
        return uk_check_index("body", spec->body, uk_model_count(model, UK_BODY), error);
    case UK_TERM_FUNCTION:
        term->rows = (size_t)spec->rows;
        return spec->function && spec->rows > 0
                   ? UK_OK
                   : UK_FAIL(error, UK_BAD_ARGUMENT, "it needs a function, and 1 or more rows");
    }
    return UK_FAIL(error, UK_BAD_ARGUMENT, "kind %d is not a uk_term_kind", (int)spec->kind);
}

static uk_status settle_counts(int steps, uk_plan_term *spec, uk_error *error) {
    if (spec->first_knot < 0 || spec->first_knot > steps || spec->knot_count < 0 ||
        spec->knot_count > steps + 1 - spec->first_knot) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "%d knots from knot %d do not lie within 0 to %d",
                       spec->knot_count, spec->first_knot, steps);
    }
    if (spec->target_count < 0) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "target_count is %d; it must be 0 or more",
                       spec->target_count);
    }
    spec->knot_count = spec->knot_count ? spec->knot_count : steps + 1 - spec->first_knot;
    spec->target_count = spec->target_count ? spec->target_count : 1;
    return UK_OK;
}

static uk_status check_targets(const uk_model *model, const uk_kept_term *term, uk_error *error) {
    const uk_plan_term *spec = &term->spec;
    if (spec->kind == UK_TERM_STATE) {
        return uk_check_states(model, "target", spec->targets, (size_t)spec->target_count, error);
    }
    const bool is_turn = spec->kind == UK_TERM_ORIENTATION;
    if (is_turn) {
        UK_REQUIRE(spec->targets, error);
    }
    for (size_t i = 0; spec->targets && i < (size_t)spec->target_count; i++) {
        const double *target = spec->targets + i * term->target_size;
        UK_TRY(uk_check_finite("target", target, (int)term->target_size, error));
        if (is_turn && uk_largest_magnitude(target, 4) == 0) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "a quaternion is zero; no rotation is 1 0 0 0");
        }
    }
    return UK_OK;
}

static uk_status check_weights(size_t n, const double *weights, double *scratch, uk_stop stop,
                               uk_error *error) {
    UK_TRY(uk_check_finite("weights", weights, (int)(n * n), error));
    const double rounding = WEIGHT_ROUNDING * uk_largest_magnitude(weights, (int)(n * n));
    for (size_t i = 0; i < n; i++) {
        if (uk_stops_at_row(i, stop)) {
            return UK_FAIL_STOPPED(error);
        }
        if (weights[i * n + i] < 0) {
            return UK_FAIL(error, UK_BAD_ARGUMENT,
                           "weight %zu is %g; the weights must be positive semidefinite", i,
                           weights[i * n + i]);
        }
        for (size_t j = 0; j < i; j++) {
            if (fabs(weights[i * n + j] - weights[j * n + i]) > 100 * rounding) {
                return UK_FAIL(error, UK_BAD_ARGUMENT,
                               "weights [%zu, %zu] and [%zu, %zu] differ; they must be symmetric",
                               i, j, j, i);
            }
        }
        uk_dense_copy(n, weights + i * n, scratch + i * n);
        scratch[i * n + i] += rounding;
    }
    if (rounding == 0 || uk_cholesky_until(n, scratch, stop)) {
        return UK_OK;
    }
    return uk_should_stop(stop)
               ? UK_FAIL_STOPPED(error)
               : UK_FAIL(error, UK_BAD_ARGUMENT,
                         "the weights are indefinite; they must be positive semidefinite");
}

static uk_status check_bounds(const uk_kept_term *term, uk_error *error) {
    for (size_t i = 0; i < term->rows; i++) {
        const double lower = term->spec.lower[i];
        const double upper = term->spec.upper[i];
        if (!(lower <= upper && lower < INFINITY && upper > -INFINITY)) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "no value lies within bounds %zu, %g to %g", i,
                           lower, upper);
        }
    }
    return UK_OK;
}

/* NULL leaves zeros. */
static const double *keep_array(const double *given, size_t count, double **next) {
    double *kept = *next;
    if (given) {
        uk_dense_copy(count, given, kept);
    }
    *next += count;
    return kept;
}

static uk_status keep(const uk_model *model, int steps, uk_stop stop, uk_kept_term *term,
                      uk_error *error) {
    uk_plan_term *spec = &term->spec;
    UK_TRY(measure(model, term, error));
    UK_TRY(settle_counts(steps, spec, error));
    UK_TRY(check_targets(model, term, error));
    if (spec->weights && (spec->lower || spec->upper)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "it has both weights and bounds; use two terms");
    }
    const size_t rows = term->rows;
    const size_t targets = (size_t)spec->target_count * term->target_size;
    term->values = calloc(targets + (spec->weights ? rows : 2) * rows + 1, sizeof(double));
    if (!term->values) {
        return UK_FAIL_MEMORY(error);
    }
    double *next = term->values;
    spec->targets = keep_array(spec->targets, targets, &next);
    if (spec->weights) {
        UK_TRY(check_weights(rows, spec->weights, next, stop, error));
        spec->weights = keep_array(spec->weights, rows * rows, &next);
        return UK_OK;
    }
    spec->lower = keep_array(spec->lower, rows, &next);
    spec->upper = keep_array(spec->upper, rows, &next);
    return check_bounds(term, error);
}

uk_status uk_term_keep(const uk_model *model, int steps, const uk_plan_term *given, int index,
                       uk_stop stop, uk_kept_term *term, uk_error *error) {
    if (!given) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "terms[%d] is NULL", index);
    }
    UK_TRY(uk_read_sized("uk_plan_term", given, &term->spec, sizeof term->spec, error));
    if (term->spec.name) {
        (void)snprintf(term->name, sizeof term->name, "%s", term->spec.name);
    } else {
        (void)snprintf(term->name, sizeof term->name, "terms[%d]", index);
    }
    term->spec.name = term->name;
    uk_error cause;
    const uk_status status = keep(model, steps, stop, term, &cause);
    return status == UK_OK ? UK_OK : UK_FAIL(error, status, "%s: %s", term->name, cause.message);
}

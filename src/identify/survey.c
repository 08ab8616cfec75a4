#include "src/identify/survey.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "solvers/array.h"
#include "solvers/boxed.h"
#include "solvers/dense.h"
#include "src/identify/uncertainty.h"
#include "src/support/error.h"

/* The stencil of k coefficients has its centre, and 2 k^2 points in each ring. With one ring, the
 * centre's own jump would go whole into every curvature. */
enum { MOST_AXES = 8, MOST_ROUNDS = 8, RINGS = 3 };
enum { WIDENINGS = 2 }; /* Later, widths only shrink, or a rough cost would swing them for ever. */
/* Of the cost: its rise over a width. Less drowns in the jumps, and more is not quadratic. */
static const double RISE = 0.04;
static const double LEAST_CURVATURE = RISE / 4;
/* A width within this factor of the one that gives that rise will do. */
static const double WIDTH_TOLERANCE = 1.7;
/* Of a coefficient's scale. */
static const double MOST_WIDTH = 0.15;
static const double LEAST_WIDTH = 1e-3;
/* In widths. */
static const double MOST_STEP = 1.5;
static const double INSIDE = 0.75;

/* Offsets from the centre are in widths. A quadratic's terms are 1, each x_i, and then x_i x_j for
 * j <= i, halved for j = i. */
typedef struct survey {
    int axes;
    int variables[MOST_AXES];
    double centre[MOST_AXES];
    double widths[MOST_AXES];
    double last_step[MOST_AXES];
    int points;
    int terms;
    double *offsets; /* points x axes */
    double *design;  /* terms x points */
    double *costs;   /* (1 + tracks) x points: the whole, then each log's. Becomes their terms. */
    double *work;    /* 2 terms + tracks: for LAPACK. */
    double hessian[MOST_AXES * MOST_AXES];
} survey;

static void lay_out(survey *s, int tracks, uk_layout *layout) {
    UK_TAKE(layout, s->offsets, s->points * s->axes);
    UK_TAKE(layout, s->design, s->points * s->terms);
    UK_TAKE(layout, s->costs, (size_t)s->points * ((size_t)tracks + 1));
    UK_TAKE(layout, s->work, 2 * s->terms + tracks);
}

/* The centre, and its neighbours along each axis and each pair of axes, out to a width. */
static void place_points(const survey *s) {
    double *point = s->offsets + s->axes;
    for (int ring = 1; ring <= RINGS; ring++) {
        const double reach = (double)ring / RINGS;
        for (int i = 0; i < s->axes; i++) {
            for (int j = 0; j <= i; j++) {
                for (int corner = 0; corner < (j < i ? 4 : 2); corner++, point += s->axes) {
                    point[j] = corner < 2 ? -reach : reach;
                    point[i] = corner % 2 ? -reach : reach;
                }
            }
        }
    }
}

static void fill_design(const survey *s) {
    for (int p = 0; p < s->points; p++) {
        const double *x = s->offsets + (size_t)p * (size_t)s->axes;
        int term = 1 + s->axes;
        s->design[p] = 1;
        for (int i = 0; i < s->axes; i++) {
            s->design[(1 + i) * s->points + p] = x[i];
            for (int j = 0; j <= i; j++) {
                s->design[term++ * s->points + p] = x[i] * x[j] / (i == j ? 2 : 1);
            }
        }
    }
}

static double allowed_width(const uk_study *study, int v, double width) {
    const uk_variable *variable = &study->unknowns->variables[v];
    const double scale = uk_variable_scale(variable, study->values[v]);
    return fmin(fmin(fmax(width, LEAST_WIDTH * scale), MOST_WIDTH * scale),
                (variable->upper - uk_variable_floor(variable)) / 2);
}

static void set_trial(const uk_study *study, const survey *s, const double *offsets) {
    uk_study_reset_trial(study);
    for (int i = 0; i < s->axes; i++) {
        const uk_variable *variable = &study->unknowns->variables[s->variables[i]];
        study->trial_values[s->variables[i]] =
            fmin(fmax(s->centre[i] + offsets[i] * s->widths[i], uk_variable_floor(variable)),
                 variable->upper);
    }
}

/* Fits the quadratics, in shares of the whole cost, unless a point cannot be simulated. */
static uk_status measure(const uk_study *study, survey *s, bool *is_fitted, uk_error *error) {
    for (int i = 0; i < s->axes; i++) {
        const uk_variable *variable = &study->unknowns->variables[s->variables[i]];
        s->centre[i] =
            fmin(fmax(study->values[s->variables[i]], uk_variable_floor(variable) + s->widths[i]),
                 variable->upper - s->widths[i]);
    }
    const double unit = uk_study_cost(study, false);
    for (int p = 0; p < s->points; p++) {
        set_trial(study, s, s->offsets + (size_t)p * (size_t)s->axes);
        UK_TRY(uk_study_probe(study, &s->costs[p], error));
        s->costs[p] /= unit;
        if (!isfinite(s->costs[p])) {
            return UK_OK;
        }
        for (int t = 0; t < study->track_count; t++) {
            s->costs[(size_t)(1 + t) * (size_t)s->points + (size_t)p] =
                study->tracks[t].trial.cost / unit;
        }
    }
    fill_design(s);
    *is_fitted = LAPACKE_dgels_work(LAPACK_COL_MAJOR, 'N', s->points, s->terms,
                                    1 + study->track_count, s->design, s->points, s->costs,
                                    s->points, s->work, 2 * s->terms + study->track_count) == 0;
    return UK_OK;
}

/* Far from the minimum the cost is concave, so the curvature is raised until it is positive. */
static bool read_hessian(survey *s) {
    const int n = s->axes;
    const double *term = s->costs + 1 + n;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            s->hessian[i * n + j] = s->hessian[j * n + i] = *term++;
        }
    }
    double copy[MOST_AXES * MOST_AXES];
    double curvatures[MOST_AXES];
    double work[3 * MOST_AXES];
    memcpy(copy, s->hessian, sizeof copy);
    if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'N', 'L', n, copy, n, curvatures, work,
                           3 * MOST_AXES) != 0) {
        return false;
    }
    for (int i = 0; i < n; i++) {
        s->hessian[i * n + i] += fmax(0, LEAST_CURVATURE - curvatures[0]);
    }
    return true;
}

static bool find_step(const uk_study *study, const survey *s, double *step) {
    double lower[MOST_AXES];
    double upper[MOST_AXES];
    for (int i = 0; i < s->axes; i++) {
        const uk_variable *variable = &study->unknowns->variables[s->variables[i]];
        lower[i] = fmax(-MOST_STEP, (uk_variable_floor(variable) - s->centre[i]) / s->widths[i]);
        upper[i] = fmin(MOST_STEP, (variable->upper - s->centre[i]) / s->widths[i]);
    }
    return uk_boxed_solve(&(uk_boxed){s->axes, s->hessian, s->costs + 1, lower, upper}, study->work,
                          study->is_at_bound, step);
}

/* Each log pulls the minimum by the inverse Hessian times its own slopes. */
static void find_errors(const uk_study *study, survey *s) {
    const bool is_solved = uk_dense_cholesky((size_t)s->axes, s->hessian);
    for (int t = 0; is_solved && t < study->track_count; t++) {
        uk_dense_solve((size_t)s->axes, s->hessian,
                       s->costs + (size_t)(1 + t) * (size_t)s->points + 1);
    }
    for (int i = 0; is_solved && i < s->axes; i++) {
        uk_scatter pulls = {0};
        for (int t = 0; t < study->track_count; t++) {
            uk_scatter_add(&pulls, s->costs[(size_t)(1 + t) * (size_t)s->points + 1 + (size_t)i]);
        }
        study->errors[s->variables[i]] = s->widths[i] * sqrt(uk_scatter_variance(&pulls));
    }
}

/* Suits the widths to the curvature. Returns whether the minimum is found: they were about right,
 * and the step stayed inside them, met a bound, or turned back. */
static bool adapt(const uk_study *study, survey *s, const double *step, bool may_widen) {
    bool is_inside = true;
    bool has_widths = true;
    double onward = 0;
    for (int i = 0; i < s->axes; i++) {
        const int v = s->variables[i];
        const uk_variable *variable = &study->unknowns->variables[v];
        const double rise = s->costs[s->axes + (i + 1) * (i + 2) / 2] / 2;
        const double factor = fmax(sqrt(RISE / fmax(rise, may_widen ? RISE / 4 : RISE)), 0.25);
        const double width = allowed_width(study, v, factor * s->widths[i]);
        const double room = fmin(study->values[v] - uk_variable_floor(variable),
                                 variable->upper - study->values[v]);
        is_inside = is_inside && (fabs(step[i]) < INSIDE || room < LEAST_WIDTH * s->widths[i]);
        has_widths = has_widths && fabs(log(width / s->widths[i])) < log(WIDTH_TOLERANCE);
        onward += step[i] * s->last_step[i];
        s->last_step[i] = step[i];
        s->widths[i] = width;
    }
    return has_widths && (is_inside || onward < 0);
}

static uk_status run_rounds(uk_study *study, survey *s, uk_error *error) {
    place_points(s);
    study->converged = study->has_stalled = false;
    for (int round = 0; round < MOST_ROUNDS && !study->converged &&
                        study->iterations < study->options.max_iterations;
         round++) {
        bool is_sound = false;
        double step[MOST_AXES];
        UK_TRY(measure(study, s, &is_sound, error));
        if (!is_sound || !read_hessian(s) || !find_step(study, s, step)) {
            break;
        }
        set_trial(study, s, step);
        UK_TRY(uk_study_move(study, &is_sound, error));
        if (!is_sound) {
            break;
        }
        find_errors(study, s);
        study->converged = adapt(study, s, step, round < WIDENINGS);
        UK_TRY(uk_study_estimate_noise(study, error));
        uk_study_count_iteration(study);
    }
    return UK_OK;
}

uk_status uk_survey(uk_study *study, uk_error *error) {
    survey s = {0};
    for (int v = 0; v < study->unknowns->count; v++) {
        const uk_variable *variable = &study->unknowns->variables[v];
        if (study->is_held[v] || !uk_is_contact_coefficient(variable)) {
            continue;
        }
        if (s.axes == MOST_AXES) {
            return UK_OK;
        }
        /* A friction acts in proportion to its value, and a restitution does not. */
        const bool is_restitution = variable->field == UK_FIELD_GEOM_RESTITUTION;
        s.widths[s.axes] = allowed_width(study, v, is_restitution ? 0.1 : study->values[v] / 20);
        s.variables[s.axes++] = v;
    }
    if (s.axes == 0) {
        return UK_OK;
    }
    s.points = RINGS * 2 * s.axes * s.axes + 1;
    s.terms = (s.axes + 1) * (s.axes + 2) / 2;
    uk_layout layout = {0};
    lay_out(&s, study->track_count, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(&s, study->track_count, &layout);
    const uk_status status = run_rounds(study, &s, error);
    free(layout.block);
    return status;
}

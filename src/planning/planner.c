/* Creating a planner. */
#include "src/planning/planner.h"

#include <math.h>
#include <stdlib.h>

#include "solvers/lazy_layout.h"
#include "src/batch/cores.h"
#include "src/planning/dynamics.h"
#include "src/planning/objective.h"
#include "src/simulation/simulation.h"
#include "src/support/error.h"

/* s: when a step is damped, a velocity counts as the distance that it covers in this time. */
static const double METRIC_TIME = 0.1;

static uk_status read_options(const uk_planner_options *given, uk_planner_options *options,
                              uk_error *error) {
    UK_TRY(uk_read_sized("uk_planner_options", given, options, sizeof *options, error));
    const struct {
        const char *name;
        double value;
    } fields[] = {{"max_iterations", options->max_iterations},
                  {"update_iterations", options->update_iterations},
                  {"threads", options->threads},
                  {"smoothing", options->smoothing},
                  {"tolerance", options->tolerance},
                  {"constraint_tolerance", options->constraint_tolerance}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!(fields[i].value >= 0 && isfinite(fields[i].value))) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "%s is %g; it must be finite, and 0 or more",
                           fields[i].name, fields[i].value);
        }
    }
    options->max_iterations = options->max_iterations ? options->max_iterations : 200;
    options->update_iterations = options->update_iterations ? options->update_iterations : 1;
    options->threads = options->threads ? options->threads : uk_core_count();
    options->tolerance = options->tolerance > 0 ? options->tolerance : 1e-4;
    options->constraint_tolerance =
        options->constraint_tolerance > 0 ? options->constraint_tolerance : 1e-4;
    return UK_OK;
}

static void lay_out(uk_planner *planner, uk_layout *layout) {
    const uk_control_problem *problem = &planner->problem;
    size_t most_rows = problem->ndx;
    for (size_t t = 0; t < planner->term_count; t++) {
        most_rows = planner->terms[t].rows > most_rows ? planner->terms[t].rows : most_rows;
    }
    UK_TAKE(layout, planner->ctrl_range, 2 * problem->nu);
    UK_TAKE(layout, planner->ctrl_lower, problem->nu);
    UK_TAKE(layout, planner->ctrl_upper, problem->nu);
    UK_TAKE(layout, planner->row_lower, (problem->steps + 1) * problem->rows);
    UK_TAKE(layout, planner->row_upper, (problem->steps + 1) * problem->rows);
    UK_TAKE(layout, planner->state_metric, problem->ndx);
    UK_TAKE(layout, planner->start, problem->nx);
    UK_TAKE(layout, planner->state, problem->nx);
    UK_TAKE(layout, planner->residual, most_rows);
    UK_TAKE(layout, planner->weighted, most_rows);
    UK_TAKE(layout, planner->jacobian, most_rows * uk_control_nz(problem));
    UK_TAKE(layout, planner->weighted_jacobian, uk_control_nz(problem));
    for (size_t i = 0; i < planner->worker_count; i++) {
        UK_TAKE(layout, planner->workers[i].a, problem->ndx * problem->ndx);
        UK_TAKE(layout, planner->workers[i].b, problem->ndx * problem->nu);
    }
    uk_frames_layout(&planner->frames, planner->model, layout);
}

static void set_row_bounds(uk_planner *planner, const uk_kept_term *term) {
    const uk_control_problem *problem = &planner->problem;
    for (size_t knot = 0; knot <= problem->steps; knot++) {
        const bool applies = uk_term_applies(term, knot) &&
                             (term->spec.kind != UK_TERM_CTRL || knot < problem->steps);
        const size_t first = knot * problem->rows + term->first_row;
        for (size_t i = 0; i < term->rows; i++) {
            planner->row_lower[first + i] = applies ? term->spec.lower[i] : -INFINITY;
            planner->row_upper[first + i] = applies ? term->spec.upper[i] : INFINITY;
        }
    }
}

static void fill_problem(uk_planner *planner) {
    uk_control_problem *problem = &planner->problem;
    uk_model_ctrl_range(planner->model, planner->ctrl_range);
    for (size_t i = 0; i < problem->nu; i++) {
        planner->ctrl_lower[i] = planner->ctrl_range[2 * i];
        planner->ctrl_upper[i] = planner->ctrl_range[2 * i + 1];
    }
    for (size_t i = 0; i < problem->ndx; i++) {
        planner->state_metric[i] = i < problem->ndx / 2 ? 1 : METRIC_TIME * METRIC_TIME;
    }
    for (size_t t = 0; t < planner->term_count; t++) {
        if (!planner->terms[t].spec.weights) {
            set_row_bounds(planner, &planner->terms[t]);
        }
    }
    problem->ctrl_lower = planner->ctrl_lower;
    problem->ctrl_upper = planner->ctrl_upper;
    problem->row_lower = planner->row_lower;
    problem->row_upper = planner->row_upper;
    problem->state_metric = planner->state_metric;
}

static uk_status equip(uk_planner *planner, const uk_plan_term *const *terms, int term_count,
                       uk_error *error) {
    uk_control_problem *problem = &planner->problem;
    const size_t threads = (size_t)planner->options.threads;
    const size_t worker_count = threads < problem->steps ? threads : problem->steps;
    planner->terms = calloc((size_t)term_count + 1, sizeof *planner->terms);
    planner->workers = calloc(worker_count + 1, sizeof *planner->workers);
    planner->team = uk_team_create((int)worker_count);
    if (!planner->terms || !planner->workers || !planner->team) {
        return UK_FAIL_MEMORY(error);
    }
    planner->term_count = (size_t)term_count;
    planner->worker_count = worker_count;
    uk_team_watch(planner->team, (uk_stop){planner->options.should_stop, planner->options.context});
    for (int t = 0; t < term_count; t++) {
        uk_kept_term *term = &planner->terms[t];
        UK_TRY(uk_term_keep(planner->model, (int)problem->steps, terms[t], t, problem->stop, term,
                            error));
        term->first_row = problem->rows;
        problem->rows += term->spec.weights ? 0 : term->rows;
    }
    const uk_simulation_options options = {
        .size = sizeof options, .should_stop = uk_planner_should_stop, .context = planner};
    for (size_t i = 0; i < worker_count; i++) {
        UK_TRY(
            uk_simulation_create(planner->model, &options, &planner->workers[i].simulation, error));
        planner->workers[i].simulation->is_unwatched = true;
    }
    uk_layout layout = {0};
    lay_out(planner, &layout);
    planner->memory = uk_layout_allocate_lazily(&layout);
    if (!planner->memory) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(planner, &layout);
    fill_problem(planner);
    return uk_ilqr_create(&planner->solver, problem) ? UK_OK : UK_FAIL_MEMORY(error);
}

uk_status uk_planner_create(const uk_model *model, int steps, const uk_plan_term *const *terms,
                            int term_count, const uk_planner_options *options, uk_planner **planner,
                            uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(planner, error);
    if (steps < 1 || steps > 100000000) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "steps is %d; it must be from 1 to 1e8", steps);
    }
    if (term_count < 1 || !terms) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "there is no cost and no constraint to plan for");
    }
    if (uk_model_nu(model) == 0) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "the model has no actuators to plan for");
    }
    uk_planner_options known = UK_PLANNER_OPTIONS_INIT;
    UK_TRY(read_options(options, &known, error));
    uk_planner *created = calloc(1, sizeof *created);
    if (!created) {
        return UK_FAIL_MEMORY(error);
    }
    created->model = model;
    created->options = known;
    created->problem = (uk_control_problem){.steps = (size_t)steps,
                                            .nx = (size_t)uk_model_nx(model),
                                            .ndx = (size_t)uk_model_ndx(model),
                                            .nu = (size_t)uk_model_nu(model),
                                            .stop = {uk_planner_should_stop, created},
                                            .context = created,
                                            .step = uk_planner_step,
                                            .linearize = uk_planner_linearize,
                                            .difference = uk_planner_difference,
                                            .integrate = uk_planner_integrate,
                                            .pace = uk_planner_pace,
                                            .cost = uk_planner_cost,
                                            .constraints = uk_planner_constraints};
    const uk_status status = equip(created, terms, term_count, error);
    if (status != UK_OK) {
        uk_planner_free(created);
        return status;
    }
    *planner = created;
    return UK_OK;
}

void uk_planner_free(uk_planner *planner) {
    if (!planner) {
        return;
    }
    for (size_t t = 0; t < planner->term_count; t++) {
        free(planner->terms[t].values);
    }
    for (size_t i = 0; i < planner->worker_count; i++) {
        uk_simulation_free(planner->workers[i].simulation);
    }
    uk_team_free(planner->team);
    uk_ilqr_free(&planner->solver);
    free(planner->terms);
    free(planner->workers);
    free(planner->memory);
    free(planner);
}

#include "src/simulation/restraint.h"

#include <lapacke.h>

#include "solvers/dense.h"
#include "src/dynamics/pose_rows.h"
#include "src/dynamics/ties.h"
#include "src/support/error.h"

uk_status uk_mark_joints(const uk_model *model, const char *name, const int *joints, int count,
                         bool *marks, uk_error *error) {
    if (count < 0 || (count > 0 && !joints)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "%s does not hold %d joints", name, count);
    }
    for (int i = 0; i < count; i++) {
        UK_TRY(uk_check_index("joint", joints[i], model->description.joints.count, error));
        for (int k = 0; k < uk_joint_nv(model->description.joints.items[joints[i]].type); k++) {
            marks[model->joints[joints[i]].dof + k] = true;
        }
    }
    return UK_OK;
}

/* A circuit's unknowns are y on its columns, then a multiplier for each of its members. */
static int size_of(const uk_circuit *circuit) {
    return circuit->column_count + circuit->member_count;
}

/* One circuit's part of the restraint's matrices, scales and pivots. */
typedef struct factors {
    int size;
    double *matrix;
    double *scales;
    int *pivots;
} factors;

static factors before_first(const uk_restraint *restraint) {
    return (factors){0, restraint->matrices, restraint->scales, restraint->pivots};
}

static factors next_factors(factors last, const uk_circuit *circuit) {
    const size_t n = (size_t)last.size;
    return (factors){size_of(circuit), last.matrix + n * n, last.scales + n, last.pivots + n};
}

static void lay_out(uk_restraint *restraint, const uk_model *model, uk_layout *layout) {
    const uk_linkage *linkage = &model->linkage;
    const size_t most = (size_t)linkage->most_columns + (size_t)linkage->most_members;
    size_t unknowns = 0;
    size_t entries = 0;
    for (int c = 0; c < linkage->circuit_count; c++) {
        const size_t n = (size_t)size_of(&linkage->circuits[c]);
        unknowns += n;
        entries += n * n;
    }
    UK_TAKE(layout, restraint->compliance, model->nv);
    UK_TAKE(layout, restraint->y, model->nv);
    UK_TAKE(layout, restraint->multipliers, linkage->end_tie);
    UK_TAKE(layout, restraint->is_kept, linkage->end_tie);
    UK_TAKE(layout, restraint->is_closed, linkage->end_tie);
    UK_TAKE(layout, restraint->rates, linkage->end_tie);
    UK_TAKE(layout, restraint->matrices, entries);
    UK_TAKE(layout, restraint->scales, unknowns);
    UK_TAKE(layout, restraint->vector, most);
    UK_TAKE(layout, restraint->pivots, unknowns);
    UK_TAKE(layout, restraint->right_side, most);
}

bool uk_restraint_create(uk_restraint *restraint, uk_simulation *simulation) {
    const uk_model *model = simulation->model;
    *restraint = (uk_restraint){.stepper = &simulation->stepper,
                                .partials = &simulation->recording.partials};
    uk_layout layout = {0};
    lay_out(restraint, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(restraint, model, &layout);
    restraint->memory = layout.block;
    uk_gauges_begin(restraint->stepper);
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        restraint->is_closed[g] = uk_is_active_closure(restraint->stepper, g);
    }
    return true;
}

double uk_restraint_compliance(const uk_restraint *restraint, int dof) {
    const uk_model *model = restraint->stepper->model;
    const int circuit = model->dofs[dof].circuit;
    const double unit =
        circuit < 0 ? 1 : uk_circuit_unit(model, &model->linkage.circuits[circuit], dof);
    return restraint->compliance[dof] * unit * unit;
}

static const int *dofs_of(const uk_restraint *restraint, const uk_circuit *circuit) {
    return restraint->stepper->model->linkage.column_dofs + circuit->first_column;
}

static uk_sieve *load_rows(const uk_restraint *restraint, const uk_circuit *circuit) {
    uk_stepper *stepper = restraint->stepper;
    const uk_tie_slopes slopes = {&stepper->start, stepper->taps, UK_LEFT, restraint->is_closed};
    uk_circuit_load(stepper->model, circuit, slopes, &stepper->sieve);
    return &stepper->sieve;
}

/* Only the joints that can yield make a row independent. */
static void choose_rows(uk_restraint *restraint, const uk_circuit *circuit) {
    uk_sieve *sieve = load_rows(restraint, circuit);
    const int *dofs = dofs_of(restraint, circuit);
    for (int i = 0; i < sieve->count * sieve->width; i++) {
        sieve->rows[i] = restraint->compliance[dofs[i % sieve->width]] > 0 ? sieve->rows[i] : 0;
    }
    uk_sieve_run(sieve, uk_circuit_threshold(restraint->stepper, circuit, UK_LEFT), 1 - 1e-9);
    for (int i = 0; i < sieve->count; i++) {
        restraint->is_kept[uk_circuit_member(restraint->stepper->model, circuit, i)] =
            sieve->is_kept[i];
    }
}

static void load_matrix(const uk_restraint *restraint, const uk_circuit *circuit, double *matrix) {
    const uk_model *model = restraint->stepper->model;
    const double *rows = load_rows(restraint, circuit)->rows;
    const int *dofs = dofs_of(restraint, circuit);
    const size_t columns = (size_t)circuit->column_count;
    const size_t n = (size_t)size_of(circuit);
    uk_dense_zero(n * n, matrix);
    for (size_t j = 0; j < columns; j++) {
        for (size_t k = 0; k < columns; k++) {
            matrix[j + n * k] =
                restraint->slope
                    ? restraint->slope[(size_t)dofs[j] * (size_t)model->nv + (size_t)dofs[k]]
                    : j == k;
        }
    }
    for (size_t i = columns; i < n; i++) {
        const int g = uk_circuit_member(model, circuit, (int)(i - columns));
        matrix[i + n * i] = !restraint->is_kept[g];
        for (size_t j = 0; j < columns && restraint->is_kept[g]; j++) {
            const double slope = rows[(i - columns) * columns + j] *
                                 model->linkage.gauges.items[g].unit /
                                 uk_circuit_unit(model, circuit, dofs[j]);
            matrix[i + n * j] = slope;
            matrix[j + n * i] = uk_restraint_compliance(restraint, dofs[j]) * slope;
        }
    }
}

/* Compliances can differ by many orders, so the rows are scaled alike before pivoting. */
static uk_status factor(const uk_restraint *restraint, const uk_circuit *circuit, factors lu,
                        uk_error *error) {
    const int n = lu.size;
    load_matrix(restraint, circuit, lu.matrix);
    for (int i = 0; i < n; i++) {
        double largest = 0;
        for (int j = 0; j < n; j++) {
            largest = uk_max(largest, fabs(lu.matrix[i + (size_t)n * (size_t)j]));
        }
        lu.scales[i] = largest > 0 ? 1 / largest : 1;
        for (int j = 0; j < n; j++) {
            lu.matrix[i + (size_t)n * (size_t)j] *= lu.scales[i];
        }
    }
    if (LAPACKE_dgetf2_work(LAPACK_COL_MAJOR, n, n, lu.matrix, n, lu.pivots) == 0) {
        return UK_OK;
    }
    const uk_model *model = restraint->stepper->model;
    return UK_FAIL(error, UK_OPEN_LOOP, "the loop through joint \"%s\" is in a singular pose",
                   uk_dof_joint(model, dofs_of(restraint, circuit)[0])->name);
}

/* In place. */
static void substitute(factors lu, double *vector) {
    const int n = lu.size;
    for (int i = 0; i < n; i++) {
        vector[i] *= lu.scales[i];
    }
    (void)LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', n, 1, lu.matrix, n, lu.pivots, vector, n);
}

uk_status uk_restraint_solve(uk_restraint *restraint, uk_error *error) {
    const uk_model *model = restraint->stepper->model;
    double *vector = restraint->vector;
    factors lu = before_first(restraint);
    for (int c = 0; c < model->linkage.circuit_count; c++) {
        const uk_circuit *circuit = &model->linkage.circuits[c];
        const int *dofs = dofs_of(restraint, circuit);
        const int columns = circuit->column_count;
        lu = next_factors(lu, circuit);
        choose_rows(restraint, circuit);
        UK_TRY(factor(restraint, circuit, lu, error));
        for (int i = 0; i < lu.size; i++) {
            vector[i] = i < columns ? restraint->y[dofs[i]] : 0;
        }
        substitute(lu, vector);
        for (int j = 0; j < columns; j++) {
            restraint->y[dofs[j]] = vector[j];
        }
        for (int i = 0; i < circuit->member_count; i++) {
            restraint->multipliers[uk_circuit_member(model, circuit, i)] = vector[columns + i];
        }
    }
    return UK_OK;
}

const double *uk_restraint_forces(const uk_restraint *restraint) {
    uk_stepper *stepper = restraint->stepper;
    const uk_model *model = stepper->model;
    uk_vec6 *loads = stepper->twists;
    double *forces = stepper->drive; /* Between steps both are free. */
    memset(loads, 0, (size_t)model->tree.node_count * sizeof *loads);
    uk_dense_zero((size_t)model->nv, forces);
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        if (restraint->is_kept[g]) {
            const uk_gauge *gauge = uk_gauge_of(stepper, g);
            uk_taps_push(stepper->taps + gauge->first_tap, gauge->tap_count,
                         restraint->multipliers[g], loads, forces);
        }
    }
    uk_tree_gather(&model->tree, stepper->start.axes, loads, forces);
    return forces;
}

void uk_restraint_record_forces(uk_restraint *restraint) {
    uk_stepper *stepper = restraint->stepper;
    const uk_model *model = stepper->model;
    uk_partials *partials = restraint->partials;
    uk_sensitivity *equations = &partials->equations;
    const uk_pose_change change = {&stepper->start, restraint->y, partials->position,
                                   partials->zeros};
    uk_pose_record(model, change, partials, &partials->start);
    memset(equations->wrenches, 0, (size_t)model->tree.node_count * sizeof(uk_row6));
    memset(equations->forces, 0, (size_t)model->nv * sizeof(uk_row));
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        if (restraint->is_kept[g]) {
            uk_gauge_record_start(stepper, g, partials);
            uk_gauge_record_turning(stepper, g, restraint->multipliers[g], partials);
        }
    }
    (void)uk_restraint_forces(restraint);
    uk_pose_record_axes(model, &stepper->start, &partials->start, stepper->twists, partials);
    uk_tree_record_gather(&model->tree, stepper->start.axes, &partials->tape, equations->wrenches,
                          equations->forces);
}

/* Each column of the inverse adds its multiples of one row of the right side. */
static void record_circuit(uk_restraint *restraint, const uk_circuit *circuit, factors lu,
                           uk_row *rows) {
    const int *dofs = dofs_of(restraint, circuit);
    const int columns = circuit->column_count;
    const int n = size_of(circuit);
    for (int j = 0; j < columns; j++) {
        restraint->right_side[j] = rows[dofs[j]];
        rows[dofs[j]] = 0;
    }
    for (int i = columns; i < n; i++) {
        const int g = uk_circuit_member(restraint->stepper->model, circuit, i - columns);
        restraint->right_side[i] = restraint->is_kept[g] ? restraint->rates[g] : 0;
    }
    for (int i = 0; i < n; i++) {
        uk_dense_zero((size_t)n, restraint->vector);
        restraint->vector[i] = i < columns ? 1 : -1;
        substitute(lu, restraint->vector);
        for (int j = 0; j < columns; j++) {
            rows[dofs[j]] = uk_tape_sum(&restraint->partials->tape, 1, rows[dofs[j]],
                                        restraint->vector[j], restraint->right_side[i]);
        }
    }
}

static void record_circuits(uk_restraint *restraint, uk_row *rows) {
    const uk_linkage *linkage = &restraint->stepper->model->linkage;
    factors lu = before_first(restraint);
    for (int c = 0; c < linkage->circuit_count; c++) {
        lu = next_factors(lu, &linkage->circuits[c]);
        record_circuit(restraint, &linkage->circuits[c], lu, rows);
    }
}

uk_status uk_restraint_record_solve(uk_restraint *restraint, uk_row *rows, uk_error *error) {
    const uk_linkage *linkage = &restraint->stepper->model->linkage;
    factors lu = before_first(restraint);
    for (int c = 0; c < linkage->circuit_count; c++) {
        lu = next_factors(lu, &linkage->circuits[c]);
        UK_TRY(factor(restraint, &linkage->circuits[c], lu, error));
    }
    record_circuits(restraint, rows);
    return UK_OK;
}

void uk_restraint_record(uk_restraint *restraint, uk_row *rows) {
    const uk_model *model = restraint->stepper->model;
    uk_partials *partials = restraint->partials;
    uk_restraint_record_forces(restraint);
    for (int j = 0; j < model->nv; j++) {
        const double compliance =
            model->dofs[j].circuit < 0 ? 0 : uk_restraint_compliance(restraint, j);
        rows[j] =
            uk_tape_sum(&partials->tape, 1, rows[j], -compliance, partials->equations.forces[j]);
    }
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        if (restraint->is_kept[g]) {
            uk_gauge_add_rate(restraint->stepper, g, UK_LEFT, restraint->y, partials);
            restraint->rates[g] = uk_tape_close(&partials->tape);
        }
    }
    record_circuits(restraint, rows);
}

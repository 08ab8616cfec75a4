#include "src/model/linkage/closing.h"

#include <string.h>

#include "solvers/dense.h"

enum { MOST_ITERATIONS = 200, MOST_APPROACHES = 50 };
static const double CLOSED = 1e-14;
static const double LONGEST_MOVE = 0.5; /* rad: a longer one could land on another branch. */

static void lay_out(uk_closer *closer, const uk_model *model, uk_layout *layout) {
    const uk_linkage *linkage = &model->linkage;
    UK_TAKE(layout, closer->is_active, linkage->end_tie);
    UK_TAKE(layout, closer->is_held, model->nv);
    UK_TAKE(layout, closer->qpos, model->nq);
    UK_TAKE(layout, closer->is_curved, model->nv);
    uk_frames_layout(&closer->frames, model, layout);
    UK_TAKE(layout, closer->taps, linkage->taps.count);
    UK_TAKE(layout, closer->gaps, linkage->end_tie);
    uk_sieve_layout(&closer->sieve, linkage->most_members, linkage->most_columns, layout);
    UK_TAKE(layout, closer->weights, linkage->most_members);
    UK_TAKE(layout, closer->move, linkage->most_columns);
    UK_TAKE(layout, closer->tangent, model->nv);
    UK_TAKE(layout, closer->saved[0], model->nq);
    UK_TAKE(layout, closer->saved[1], model->nq);
}

static void copy_qpos(const uk_closer *closer, const double *from, double *to) {
    memcpy(to, from, (size_t)closer->model->nq * sizeof *to);
}

static void mark_curved(uk_closer *closer, const uk_gauge *gauge) {
    const uk_linkage *linkage = &closer->model->linkage;
    const double *terms = closer->model->description.closures.items[gauge->object].coefficients;
    const bool is_linear = gauge->is_coupling && terms[2] == 0 && terms[3] == 0 && terms[4] == 0;
    for (int r = gauge->first_reach; r < gauge->end_reach; r++) {
        const uk_reach reach = linkage->reaches.items[r];
        if (!is_linear || !linkage->taps.items[reach.tap].is_coordinate) {
            closer->is_curved[reach.dof] = true;
        }
    }
}

bool uk_closer_create(uk_closer *closer, const uk_model *model) {
    uk_layout layout = {0};
    lay_out(closer, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out(closer, model, &layout);
    closer->memory = layout.block;
    closer->model = model;
    copy_qpos(closer, model->qpos0, closer->qpos);
    for (int i = 0; i < model->linkage.taps.count; i++) {
        closer->taps[i] = model->linkage.taps.items[i];
    }
    for (int g = 0; g < model->linkage.end_tie; g++) {
        const uk_gauge *gauge = &model->linkage.gauges.items[g];
        closer->is_active[g] =
            gauge->kind == UK_CLOSURE && !model->description.closures.items[gauge->object].inactive;
        if (gauge->kind == UK_CLOSURE) {
            mark_curved(closer, gauge);
        }
    }
    return true;
}

static int dof_of(const uk_closer *closer, const uk_circuit *circuit, int column) {
    return closer->model->linkage.column_dofs[circuit->first_column + column];
}

static double scaled_gap(const uk_closer *closer, const uk_circuit *circuit, int row) {
    const int member = uk_circuit_member(closer->model, circuit, row);
    return closer->gaps[member] / closer->model->linkage.gauges.items[member].unit;
}

static double measure(uk_closer *closer, const uk_circuit *circuit) {
    const uk_gauge_pose pose = {.frames = &closer->frames, .qpos = closer->qpos};
    uk_frames_place(closer->model, closer->qpos, &closer->frames);
    double size = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        const int member = uk_circuit_member(closer->model, circuit, i);
        closer->gaps[member] =
            closer->is_active[member]
                ? uk_gauge_measure(closer->model, member, &pose, closer->taps, UK_LEFT)
                : 0;
        size = hypot(size, scaled_gap(closer, circuit, i));
    }
    return size;
}

static double *row_of(const uk_closer *closer, int row) {
    return closer->sieve.rows + (size_t)row * (size_t)closer->sieve.width;
}

void uk_closer_load(uk_closer *closer, const uk_circuit *circuit) {
    const uk_tie_slopes slopes = {&closer->frames, closer->taps, UK_LEFT, closer->is_active};
    uk_circuit_load(closer->model, circuit, slopes, &closer->sieve);
    for (int k = 0; k < circuit->column_count; k++) {
        for (int i = 0; i < circuit->member_count && closer->is_held[dof_of(closer, circuit, k)];
             i++) {
            row_of(closer, i)[k] = 0;
        }
    }
}

/* Closures that are switched off then cost nothing to factor. */
static void drop_inactive_rows(uk_closer *closer, const uk_circuit *circuit) {
    uk_sieve *sieve = &closer->sieve;
    sieve->count = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        if (closer->is_active[uk_circuit_member(closer->model, circuit, i)]) {
            uk_dense_copy((size_t)sieve->width, row_of(closer, i), row_of(closer, sieve->count));
            closer->weights[sieve->count++] = closer->weights[i];
        }
    }
}

/* move -= J' (J J' + damping I)^-1 weights,  with J as loaded, which this uses up. */
static void correct(uk_closer *closer, const uk_circuit *circuit, double damping) {
    const uk_sieve *sieve = &closer->sieve;
    const size_t width = (size_t)sieve->width;
    drop_inactive_rows(closer, circuit);
    for (int a = 0; a < sieve->count; a++) {
        if (uk_should_stop(closer->stop)) {
            return;
        }
        for (int b = 0; b <= a; b++) {
            sieve->gram[a * sieve->count + b] =
                uk_dense_dot(width, row_of(closer, a), row_of(closer, b)) + (a == b ? damping : 0);
        }
    }
    if (uk_dense_cholesky((size_t)sieve->count, sieve->gram)) {
        uk_dense_solve((size_t)sieve->count, sieve->gram, closer->weights);
        for (int a = 0; a < sieve->count; a++) {
            uk_dense_add(width, -closer->weights[a], row_of(closer, a), closer->move);
        }
    }
}

static double move_size(const uk_closer *closer, const uk_circuit *circuit) {
    return sqrt(uk_dense_dot((size_t)circuit->column_count, closer->move, closer->move));
}

/* Gears and screws have one branch, however many turns they make. */
static double curved_move_size(const uk_closer *closer, const uk_circuit *circuit) {
    double sum = 0;
    for (int k = 0; k < circuit->column_count; k++) {
        sum += closer->is_curved[dof_of(closer, circuit, k)] * closer->move[k] * closer->move[k];
    }
    return sqrt(sum);
}

static void advance(uk_closer *closer, const uk_circuit *circuit, double share) {
    const uk_model *model = closer->model;
    share = uk_min(share, LONGEST_MOVE / uk_max(CLOSED, curved_move_size(closer, circuit)));
    memset(closer->tangent, 0, (size_t)model->nv * sizeof(double));
    for (int k = 0; k < circuit->column_count; k++) {
        const int dof = dof_of(closer, circuit, k);
        closer->tangent[model->dofs[dof].qvel] =
            share * closer->move[k] * uk_circuit_unit(model, circuit, dof);
    }
    (void)uk_model_integrate(model, closer->qpos, closer->tangent, closer->qpos, NULL);
}

/* Ties that contradict each other share a gap equally. A step drops the last of them, and names it.
 */
int uk_closer_worst(const uk_closer *closer, const uk_circuit *circuit) {
    const double nearly = 0.99;
    int worst = -1;
    double most = 1;
    for (int i = 0; i < circuit->member_count; i++) {
        const int member = uk_circuit_member(closer->model, circuit, i);
        const double excess =
            fabs(closer->gaps[member]) / uk_tie_allowance(closer->model, circuit, member);
        if (!(excess <= most)) {
            most = uk_max(most, nearly * excess);
            worst = member;
        }
    }
    return worst;
}

/* Damping in proportion to the gaps keeps the convergence quadratic where rows are redundant. */
double uk_closer_close(uk_closer *closer, const uk_circuit *circuit, double floor) {
    double size = measure(closer, circuit);
    double caution = 0.01;
    for (int iteration = 0; iteration < MOST_ITERATIONS && size > CLOSED && caution < 1e6 &&
                            !uk_should_stop(closer->stop);
         iteration++) {
        uk_closer_load(closer, circuit);
        for (int i = 0; i < circuit->member_count; i++) {
            closer->weights[i] = scaled_gap(closer, circuit, i);
        }
        memset(closer->move, 0, (size_t)circuit->column_count * sizeof(double));
        correct(closer, circuit, uk_max(floor * floor, caution * size));
        copy_qpos(closer, closer->qpos, closer->saved[0]);
        advance(closer, circuit, 1);
        const double reached = measure(closer, circuit);
        const bool has_settled = reached > 0.9 * size && uk_closer_worst(closer, circuit) < 0;
        if (reached < size) {
            /* Slow progress by short moves means a slight slope, as through a fine thread. */
            const bool is_held_back =
                reached > size / 2 && curved_move_size(closer, circuit) < LONGEST_MOVE;
            caution = is_held_back ? caution / 3 : uk_max(uk_min(caution, 1e-3), caution / 3);
            size = reached;
        } else {
            caution *= 10;
            copy_qpos(closer, closer->saved[0], closer->qpos);
            (void)measure(closer, circuit);
        }
        if (has_settled) {
            break;
        }
    }
    return size;
}

void uk_closer_shake(uk_closer *closer, const uk_circuit *circuit, double size, int seed) {
    for (int k = 0; k < circuit->column_count; k++) {
        const double phase = (k + 1.0) * (k + 2.0) + 7.0 * seed * (k + 1);
        closer->move[k] = closer->is_held[dof_of(closer, circuit, k)] ? 0 : size * sin(phase);
    }
    advance(closer, circuit, 1);
}

/* The move becomes a vector in qvel's order, on the circuit's free columns. */
static void take_move(uk_closer *closer, const uk_circuit *circuit, const double *vector) {
    const uk_model *model = closer->model;
    for (int k = 0; k < circuit->column_count; k++) {
        const int dof = dof_of(closer, circuit, k);
        closer->move[k] = vector[model->dofs[dof].qvel] / uk_circuit_unit(model, circuit, dof);
    }
}

/* Leaves of the move what opens no loop. Held joints keep their part. */
static void keep_closed(uk_closer *closer, const uk_circuit *circuit) {
    const uk_tie_slopes slopes = {&closer->frames, closer->taps, UK_LEFT, closer->is_active};
    uk_circuit_load(closer->model, circuit, slopes, &closer->sieve);
    for (int i = 0; i < circuit->member_count; i++) {
        closer->weights[i] =
            uk_dense_dot((size_t)circuit->column_count, row_of(closer, i), closer->move);
    }
    uk_closer_load(closer, circuit);
    correct(closer, circuit, 100 * circuit->threshold * circuit->threshold);
}

static double distance_to(uk_closer *closer, const uk_circuit *circuit, const double *target) {
    (void)uk_model_difference(closer->model, closer->qpos, target, closer->tangent, NULL);
    take_move(closer, circuit, closer->tangent);
    for (int k = 0; k < circuit->column_count; k++) {
        closer->move[k] = closer->is_held[dof_of(closer, circuit, k)] ? 0 : closer->move[k];
    }
    return move_size(closer, circuit);
}

void uk_closer_approach(uk_closer *closer, const uk_circuit *circuit, const double *target) {
    const double gaps = uk_max(1e3 * CLOSED, 2 * measure(closer, circuit));
    double share = 1;
    for (int round = 0; round < MOST_APPROACHES && !uk_should_stop(closer->stop); round++) {
        const double distance = distance_to(closer, circuit, target);
        keep_closed(closer, circuit);
        if (share * move_size(closer, circuit) <= 1e-7 * distance) {
            return;
        }
        copy_qpos(closer, closer->qpos, closer->saved[1]);
        advance(closer, circuit, share);
        if (uk_closer_close(closer, circuit, 10 * circuit->threshold) > gaps ||
            distance_to(closer, circuit, target) >= distance) {
            share /= 4;
            copy_qpos(closer, closer->saved[1], closer->qpos);
            (void)measure(closer, circuit);
        }
    }
}

void uk_closer_project(uk_closer *closer, const uk_circuit *circuit, double *qvel) {
    const uk_model *model = closer->model;
    (void)measure(closer, circuit);
    take_move(closer, circuit, qvel);
    keep_closed(closer, circuit);
    keep_closed(closer, circuit); /* For what the damping left. */
    for (int k = 0; k < circuit->column_count; k++) {
        const int dof = dof_of(closer, circuit, k);
        qvel[model->dofs[dof].qvel] = closer->move[k] * uk_circuit_unit(model, circuit, dof);
    }
}

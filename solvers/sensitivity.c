#include "solvers/sensitivity.h"

#include <math.h>
#include <string.h>

#include "solvers/tree_remainder.h"

/* Each is a stiffness over its mass. A solve loses about as many digits as that has. */
static const double REFINE_ABOVE = 1e6;
/* A sparse solve, whose stiff rows may join light bodies to heavy ones, loses their ratio's too. */
static const double REFINE_TWICE_ABOVE = 1e10;
/* Leaving out such a constraint changes a derivative of x by about this share. */
static const double NEGLIGIBLE = 1e-10;

void uk_sensitivity_layout(uk_sensitivity *rows, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, rows->wrenches, tree->node_count);
    UK_TAKE(layout, rows->forces, tree->size);
    UK_TAKE(layout, rows->x, tree->size);
    UK_TAKE(layout, rows->twists, tree->node_count);
    UK_TAKE(layout, rows->correction, tree->size);
}

bool uk_sensitivity_linearize(uk_solver *solver, const uk_problem *problem) {
    if (problem->differentiate) {
        problem->differentiate(problem);
    }
    if (!uk_cones_open(&solver->cones, problem)) {
        return false;
    }
    uk_cones_linearize(&solver->cones, UK_CONES_JORDAN,
                       (uk_leeway){.least_load = problem->speed_scale});
    return true;
}

uk_factoring uk_sensitivity_factor(uk_solver *solver, const uk_problem *problem,
                                   uk_sensitivity *rows) {
    if (!uk_sensitivity_linearize(solver, problem)) {
        return UK_FACTOR_NO_MEMORY;
    }
    const double idle_share = rows->wants_impulses || rows->is_magnified ? 0 : NEGLIGIBLE;
    uk_newton_load(&solver->newton, problem, idle_share);
    return uk_newton_factor(&solver->newton, problem);
}

bool uk_sensitivity_factor_apart(uk_solver *solver, const uk_problem *problem, int most_rows,
                                 uk_inverse *inverse) {
    uk_tree_factors *factors = &solver->newton.factors;
    return uk_inverse_load(inverse, problem, NEGLIGIBLE, most_rows, &factors->matrix) &&
           uk_tree_factor(problem->tree, factors);
}

/* Sliding friction follows gamma, whose stiffness is huge. So offsets and stiffnesses leave that
 * part out, and it is added last, from the one row of gamma: its rounding error then lies along the
 * stiff direction too. */
static void couple(uk_tape *tape, const uk_constraint *c, double sign, uk_row *impulse) {
    if (!uk_constraint_is_unilateral(c) || !impulse[0]) {
        return;
    }
    for (int row = 1; row < 3 && row < c->end_row; row++) {
        impulse[row] = uk_tape_sum(tape, 1, impulse[row], sign * uk_per_gamma(c, row), impulse[0]);
    }
}

/* Adds  -stiffness change  to the open row, less the part that `couple` adds. */
static void add_reaction(uk_tape *tape, const uk_constraint *c, int row, const uk_row *change) {
    for (int other = c->first_row; other < c->end_row; other++) {
        uk_tape_add(tape, -uk_own_stiffness(c, row, other), change[other]);
    }
}

static void record_offset(const uk_cones *cones, int index, const uk_constraint *c, uk_tape *tape,
                          uk_constraint_rows *rows) {
    const bool has_slopes = rows->kappa || rows->friction_kappa || rows->bound || rows->mu;
    const uk_cone_slopes slopes = has_slopes ? uk_cones_slopes(cones, index) : (uk_cone_slopes){0};
    for (int row = c->first_row; row < c->end_row; row++) {
        if (has_slopes) {
            uk_tape_add(tape, row == 0 ? slopes.per_kappa : 0, rows->kappa);
            uk_tape_add(tape, slopes.per_friction_kappa[row], rows->friction_kappa);
            uk_tape_add(tape, slopes.per_bound[row], rows->bound);
            uk_tape_add(tape, slopes.per_bound[row] * c->point.impulse[0], rows->mu);
        }
        add_reaction(tape, c, row, rows->value);
        rows->offset[row] = uk_tape_close(tape);
    }
}

void uk_taps_record_push(uk_tape *tape, const uk_tap *taps, int count, double scale, uk_row row,
                         uk_row6 *wrenches, uk_row *forces) {
    for (const uk_tap *tap = taps; tap < taps + count && row; tap++) {
        const uk_vec6 *slope = &tap->slopes[UK_LEFT];
        if (tap->is_coordinate) {
            forces[tap->index] = uk_tape_sum(tape, 1, forces[tap->index], scale * slope->v[0], row);
        } else {
            uk_tape_extend6(tape, &wrenches[tap->index], scale, slope, row);
        }
    }
}

/* Adds to the open row as uk_constraint_sense does for taps. */
static void add_taps(uk_tape *tape, const uk_constraint *c, const uk_row6 *twists,
                     const uk_row *x) {
    for (int i = 0; i < c->tap_count; i++) {
        const uk_tap *tap = &c->taps[i];
        if (tap->is_coordinate) {
            uk_tape_add(tape, c->coordinate_right * tap->slopes[UK_RIGHT].v[0], x[tap->index]);
        } else {
            uk_tape_add6(tape, c->coordinate_right, &tap->slopes[UK_RIGHT], &twists[tap->index]);
        }
    }
}

/* As uk_constraint_push. */
static void record_push(uk_tape *tape, const uk_constraint *c, const uk_row *impulse,
                        uk_row6 *wrenches, uk_row *forces) {
    if (c->coordinate >= 0) {
        forces[c->coordinate] =
            uk_tape_sum(tape, 1, forces[c->coordinate], c->coordinate_left, impulse[c->first_row]);
        return;
    }
    if (c->taps) {
        uk_taps_record_push(tape, c->taps, c->tap_count, c->coordinate_left, impulse[c->first_row],
                            wrenches, forces);
        return;
    }
    for (int side = c->nodes[0] < 0; side < 2; side++) {
        for (int row = c->first_row; row < c->end_row; row++) {
            uk_tape_add_column(tape, 1, &c->left[side][row], impulse[row]);
        }
        uk_tape_close6(tape, &wrenches[c->nodes[side]]);
    }
}

/* offset - stiffness d(value), under a change in x that has the given twists. */
static void record_impulse(uk_tape *tape, const uk_constraint *c, const uk_row *offset,
                           const uk_row6 *twists, const uk_row *x, uk_row *impulse) {
    uk_row change[3] = {0};
    for (int row = c->first_row; row < c->end_row; row++) {
        if (c->coordinate >= 0) {
            uk_tape_add(tape, c->coordinate_right, x[c->coordinate]);
        }
        add_taps(tape, c, twists, x);
        for (int side = c->nodes[0] < 0; side < 2 && uk_constraint_is_on_nodes(c); side++) {
            uk_tape_add6(tape, 1, &c->right[side][row], &twists[c->nodes[side]]);
        }
        change[row] = uk_tape_close(tape);
    }
    for (int row = c->first_row; row < c->end_row; row++) {
        uk_tape_add(tape, 1, offset[row]);
        add_reaction(tape, c, row, change);
        impulse[row] = uk_tape_close(tape);
    }
    couple(tape, c, 1, impulse);
}

/* As uk_low_rank_solve. The impulses go to the constraints' rows. */
static void record_couplings(const uk_low_rank *update, const uk_problem *problem, uk_tape *tape,
                             uk_sensitivity *rows, uk_row *x) {
    uk_row impulses[UK_LOW_RANK_LIMIT];
    for (int r = 0; r < update->rank; r++) {
        const uk_constraint *c = update->constraints[r];
        uk_constraint_rows *own = &rows->constraints.items[c - problem->constraints];
        if (update->rows[r] == c->first_row) {
            record_impulse(tape, c, own->offset, rows->twists, x, own->impulse);
        }
        impulses[r] = own->impulse[update->rows[r]];
    }
    uk_low_rank_record_solve(update, problem->tree, tape, impulses, x);
    for (int r = 0; r < update->rank; r++) {
        rows->constraints.items[update->constraints[r] - problem->constraints]
            .impulse[update->rows[r]] = impulses[r];
    }
}

static void push_offset(uk_tape *tape, const uk_constraint *c, const uk_constraint_rows *own,
                        uk_row6 *wrenches, uk_row *forces) {
    uk_row offset[3];
    memcpy(offset, own->offset, sizeof offset);
    if (offset[0] || offset[1] || offset[2]) {
        couple(tape, c, 1, offset);
        record_push(tape, c, offset, wrenches, forces);
    }
}

UK_KERNEL void uk_sensitivity_record_offsets(const uk_solver *solver, const uk_problem *problem,
                                             const uk_inverse *inverse, uk_tape *tape,
                                             uk_sensitivity *rows, uk_row *offsets) {
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        record_offset(&solver->cones, i, c, tape, &rows->constraints.items[i]);
        if (!c->newton.is_kept) {
            push_offset(tape, c, &rows->constraints.items[i], rows->wrenches, rows->forces);
        }
    }
    for (int r = 0; r < inverse->rank; r++) {
        const uk_kept_row *kept = &inverse->kept[r];
        const uk_constraint *c = &problem->constraints[kept->constraint];
        const uk_row *offset = rows->constraints.items[kept->constraint].offset;
        offsets[r] = offset[kept->row];
        if (kept->end_row < c->end_row) {
            record_push(tape, c, (const uk_row[]){0, offset[1], offset[2]}, rows->wrenches,
                        rows->forces);
        }
    }
}

/* As uk_newton_solve. Returns whether the twists that it leaves are those of x. */
static bool record_solve(uk_newton *newton, const uk_problem *problem, uk_tape *tape,
                         uk_sensitivity *rows, bool wants_twists, uk_row *x) {
    const uk_tree *tree = problem->tree;
    memcpy(rows->twists, rows->wrenches, (size_t)tree->node_count * sizeof(uk_row6));
    memcpy(x, rows->forces, (size_t)tree->size * sizeof(uk_row));
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        if (!uk_newton_keeps_impulse(newton, c)) {
            push_offset(tape, c, &rows->constraints.items[i], rows->twists, x);
        }
    }
    if (newton->is_sparse) {
        uk_tree_record_gather(tree, problem->matrix.left, tape, rows->twists, x);
        uk_assembly_record_solve(&newton->assembly, tape, x);
        return false;
    }
    const bool is_coupled = newton->low_rank.rank > 0;
    uk_tree_record_solve(tree, &newton->factors, is_coupled || wants_twists, tape, rows->twists, x);
    if (is_coupled) {
        record_couplings(&newton->low_rank, problem, tape, rows, x);
    }
    return wants_twists && !is_coupled;
}

/* Replaces the right side by what the solution leaves of it. The impulses stay unknowns of their
 * own here, so their rounding error lies along the stiff directions, where it does no harm. */
static void record_remainder(const uk_newton *newton, const uk_problem *problem, uk_tape *tape,
                             uk_sensitivity *rows, const uk_row *x) {
    uk_tree_record_remainder(problem->tree, &problem->matrix, tape, rows->twists, x, rows->wrenches,
                             rows->forces);
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        uk_constraint_rows *own = &rows->constraints.items[i];
        const bool kept = uk_newton_keeps_impulse(newton, c);
        if (c->newton.is_idle) {
            push_offset(tape, c, own, rows->wrenches, rows->forces);
            memset(own->offset, 0, sizeof own->offset);
            continue;
        }
        uk_row impulse[3] = {0};
        record_impulse(tape, c, own->offset, rows->twists, x, impulse);
        record_push(tape, c, kept ? own->impulse : impulse, rows->wrenches, rows->forces);
        for (int row = c->first_row; row < c->end_row; row++) {
            own->offset[row] = kept ? uk_tape_sum(tape, 1, impulse[row], -1, own->impulse[row]) : 0;
        }
        couple(tape, c, -1, own->offset);
    }
}

/* Stiffness on a single coordinate only enlarges one pivot, which loses nothing. */
static int count_refinements(const uk_newton *newton, const uk_problem *problem,
                             bool is_magnified) {
    double most = 0;
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        for (int row = c->first_row; row < c->end_row && c->coordinate < 0; row++) {
            most = uk_max(most, fabs(c->newton.stiffness[row][row]) / c->mass);
        }
    }
    if (most <= REFINE_ABOVE) {
        return 0;
    }
    return is_magnified || (newton->is_sparse && most > REFINE_TWICE_ABOVE) ? 2 : 1;
}

/* Adds the impulses of the solve that gave `x`. Those of a refinement undo the first's rounding. */
static void record_changes(const uk_newton *newton, const uk_problem *problem, uk_tape *tape,
                           uk_sensitivity *rows, const uk_row *x) {
    uk_tree_record_spread(problem->tree, problem->matrix.right, tape, x, rows->twists);
    for (int i = 0; i < problem->constraint_count; i++) {
        const uk_constraint *c = &problem->constraints[i];
        uk_constraint_rows *own = &rows->constraints.items[i];
        if (!uk_newton_keeps_impulse(newton, c)) {
            record_impulse(tape, c, own->offset, rows->twists, x, own->impulse);
        }
        for (int row = c->first_row; row < c->end_row; row++) {
            own->change[row] = uk_tape_sum(tape, 1, own->change[row], 1, own->impulse[row]);
        }
    }
}

UK_KERNEL void uk_sensitivity_record(uk_solver *solver, const uk_problem *problem, uk_tape *tape,
                                     uk_sensitivity *rows) {
    for (int i = 0; i < problem->constraint_count; i++) {
        record_offset(&solver->cones, i, &problem->constraints[i], tape,
                      &rows->constraints.items[i]);
    }
    uk_row *latest = rows->x;
    for (int left = count_refinements(&solver->newton, problem, rows->is_magnified);; left--) {
        const bool has_twists =
            record_solve(&solver->newton, problem, tape, rows, left > 0, latest);
        if (rows->wants_impulses) {
            record_changes(&solver->newton, problem, tape, rows, latest);
        }
        if (latest != rows->x) {
            uk_tape_add_each(tape, problem->tree->size, latest, rows->x);
        }
        if (left == 0) {
            return;
        }
        if (!has_twists && !rows->wants_impulses) {
            uk_tree_record_spread(problem->tree, problem->matrix.right, tape, latest, rows->twists);
        }
        record_remainder(&solver->newton, problem, tape, rows, latest);
        latest = rows->correction;
    }
}

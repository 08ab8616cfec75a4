#include "src/dynamics/solve.h"

#include "src/dynamics/constraints.h"
#include "src/dynamics/equations.h"

/* `roles` is as in uk_role_of. */
static uk_outcome solve_problem(uk_stepper *stepper, const uk_problem *problem, const int *roles,
                                double *u, uk_solving *solving) {
    uk_outcome outcome = UK_STALLED;
    do {
        outcome = uk_ladder_solve(&stepper->ladder, problem, u);
        if (outcome == UK_SOLVED && uk_constraints_seem_opposed(stepper, problem, roles)) {
            outcome = uk_ladder_solve(&stepper->ladder, problem, u);
        }
    } while (!uk_is_abandoned(outcome) && uk_constraints_pinch(stepper, problem, roles, outcome));
    if (outcome == UK_STALLED && solving->allows_last_resort) {
        outcome = uk_ladder_solve_fixed_bounds(&stepper->ladder, problem, u);
        solving->converged = false;
    }
    solving->residual = uk_max(solving->residual, stepper->ladder.solver.residual);
    return outcome;
}

static uk_outcome solve_islands(uk_stepper *stepper, int first_new, uk_solving *solving) {
    uk_islands *islands = &stepper->islands;
    uk_solver *solver = &stepper->ladder.solver;
    const int before = solver->iterations;
    int most = before;
    uk_outcome outcome = UK_SOLVED;
    for (int root = 0; root < stepper->model->tree.node_count && outcome == UK_SOLVED;
         root = islands->entries[root].end) {
        if (islands->entries[root].leader == root &&
            islands->entries[root].last_constraint >= first_new) {
            solver->iterations = before;
            uk_island_open(stepper, root);
            outcome = solve_problem(stepper, &islands->problem, islands->roles.items, islands->u,
                                    solving);
            uk_island_close(stepper);
            most = solver->iterations > most ? solver->iterations : most;
        }
    }
    solver->iterations = most;
    if (outcome != UK_SOLVED) {
        return outcome;
    }
    if (!uk_equations_settle(stepper) ||
        !stepper->problem.evaluate(&stepper->problem, stepper->u)) {
        return UK_OUT_OF_BOUNDS;
    }
    uk_solver_balance(solver, &stepper->problem);
    return UK_SOLVED;
}

uk_outcome uk_solve(uk_stepper *stepper, int first_new, uk_solving *solving) {
    if (stepper->islands.are_possible) {
        if (!uk_islands_reserve(&stepper->islands, stepper->constraints.capacity)) {
            return UK_OUT_OF_MEMORY;
        }
        if (uk_islands_find(stepper) > 1) {
            return solve_islands(stepper, first_new, solving);
        }
    }
    solving->residual = solving->converged ? 0 : solving->residual;
    const uk_outcome outcome = solve_problem(stepper, &stepper->problem, NULL, stepper->u, solving);
    return outcome == UK_SOLVED && !uk_equations_settle(stepper) ? UK_OUT_OF_BOUNDS : outcome;
}

#include "src/dynamics/islands.h"

#include <stdlib.h>
#include <string.h>

#include "src/dynamics/equations.h"
#include "src/dynamics/links.h"

void uk_islands_layout(uk_islands *islands, const uk_tree *tree, uk_layout *layout) {
    UK_TAKE(layout, islands->entries, tree->node_count);
    UK_TAKE(layout, islands->tree.nodes, tree->node_count);
    UK_TAKE(layout, islands->mobilities, tree->size);
    UK_TAKE(layout, islands->u, tree->size);
    UK_TAKE(layout, islands->problem.wrenches, tree->node_count);
    UK_TAKE(layout, islands->problem.forces, tree->size);
    UK_TAKE(layout, islands->problem.matrix.blocks, tree->node_count);
    UK_TAKE(layout, islands->problem.matrix.left, tree->size);
    UK_TAKE(layout, islands->problem.matrix.right, tree->size);
    UK_TAKE(layout, islands->problem.matrix.diagonal, tree->size);
}

bool uk_islands_reserve(uk_islands *islands, int constraint_count) {
    return UK_RESERVE(islands->next_constraint, constraint_count) &&
           UK_RESERVE(islands->constraints, constraint_count) &&
           UK_RESERVE(islands->roles, constraint_count);
}

void uk_islands_free(uk_islands *islands) {
    free(islands->next_constraint.items);
    free(islands->constraints.items);
    free(islands->roles.items);
}

/* One tree of the island in hand: where its links and velocities lie in the stepper, and in it. */
typedef struct member {
    uk_span links;
    int first_dof;
    int dof_count;
    int island_link;
    int island_dof;
} member;

/* Starts from a zeroed member. False after the last. */
static bool next_member(const uk_stepper *stepper, member *m) {
    const uk_islands *islands = &stepper->islands;
    const int root =
        m->links.end == 0 ? islands->leader : islands->entries[m->links.first].next_tree;
    if (root < 0) {
        return false;
    }
    const uk_tree_node *nodes = stepper->model->tree.nodes;
    const int end = islands->entries[root].end;
    *m = (member){.links = {root, end},
                  .first_dof = nodes[root].first,
                  .dof_count = nodes[end - 1].first + nodes[end - 1].count - nodes[root].first,
                  .island_link = m->island_link + m->links.end - m->links.first,
                  .island_dof = m->island_dof + m->dof_count};
    return true;
}

#define GATHER_LINKS(m, to, from)                                                                  \
    memcpy((to) + (m).island_link, (from) + (m).links.first,                                       \
           (size_t)((m).links.end - (m).links.first) * sizeof *(to))
#define GATHER_DOFS(m, to, from)                                                                   \
    memcpy((to) + (m).island_dof, (from) + (m).first_dof, (size_t)(m).dof_count * sizeof *(to))
#define SCATTER_DOFS(m, to, from)                                                                  \
    memcpy((to) + (m).first_dof, (from) + (m).island_dof, (size_t)(m).dof_count * sizeof *(to))

/* A tree that has turned too far goes back to where the solve began. Its links share groups with
 * those of the trees before it, which would otherwise be refused for them from then on. */
static bool place_member(uk_stepper *stepper, member m, const double *u) {
    SCATTER_DOFS(m, stepper->placed_u, u);
    if (uk_equations_place_span(stepper, m.links)) {
        return true;
    }
    memcpy(stepper->placed_u + m.first_dof, stepper->u + m.first_dof,
           (size_t)m.dof_count * sizeof *u);
    (void)uk_equations_place_span(stepper, m.links);
    return false;
}

static bool evaluate(const uk_problem *problem, const double *u) {
    uk_stepper *stepper = problem->context;
    if (uk_equations_turn_too_far(stepper, problem, u)) {
        return false;
    }
    stepper->is_placed = false;
    for (member m = {0}; next_member(stepper, &m);) {
        if (!place_member(stepper, m, u)) {
            return false;
        }
        GATHER_LINKS(m, problem->wrenches, stepper->problem.wrenches);
        GATHER_DOFS(m, problem->forces, stepper->drive);
    }
    uk_equations_evaluate_rest(stepper, problem, stepper->islands.roles.items, problem->forces, u);
    return true;
}

static void differentiate(const uk_problem *problem) {
    uk_stepper *stepper = problem->context;
    for (member m = {0}; next_member(stepper, &m);) {
        uk_equations_differentiate_span(stepper, m.links);
        GATHER_LINKS(m, problem->matrix.blocks, stepper->problem.matrix.blocks);
        GATHER_DOFS(m, problem->matrix.right, stepper->problem.matrix.right);
    }
    uk_equations_differentiate_contacts(stepper, problem, stepper->islands.roles.items);
}

static void approximate(const uk_problem *problem, uk_mat6 *blocks) {
    const uk_stepper *stepper = problem->context;
    for (member m = {0}; next_member(stepper, &m);) {
        uk_equations_approximate_span(stepper, m.links, blocks + m.island_link);
    }
}

void uk_islands_init(uk_stepper *stepper) {
    uk_islands *islands = &stepper->islands;
    for (int i = 0; i < stepper->model->tree.node_count; i++) {
        islands->entries[stepper->model->links[i].root].end = i + 1;
        islands->are_possible = stepper->model->links[i].root > 0;
    }
    islands->problem.tree = &islands->tree;
    islands->problem.mobilities = islands->mobilities;
    islands->problem.context = stepper;
    islands->problem.evaluate = evaluate;
    islands->problem.differentiate = differentiate;
    islands->problem.approximate = approximate;
}

static int leader_of(uk_island_entry *entries, int root) {
    while (entries[root].leader != root) {
        root = entries[root].leader = entries[entries[root].leader].leader;
    }
    return root;
}

static int root_at(const uk_model *model, int index, bool is_coordinate) {
    return model->links[is_coordinate ? model->joints[model->dofs[index].joint].link : index].root;
}

/* A constraint's places are its taps, its coordinate, or its nodes from the second back. */
static int place_count(const uk_constraint *c) {
    return c->taps ? c->tap_count : 1 + uk_constraint_is_coupling(c);
}

static int root_of(const uk_model *model, const uk_constraint *c, int place) {
    if (c->taps) {
        return root_at(model, c->taps[place].index, c->taps[place].is_coordinate);
    }
    return root_at(model, c->coordinate < 0 ? c->nodes[1 - place] : c->coordinate,
                   c->coordinate >= 0);
}

int uk_islands_find(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    uk_island_entry *entries = stepper->islands.entries;
    int count = 0;
    for (int root = 0; root < model->tree.node_count; root = entries[root].end, count++) {
        entries[root] = (uk_island_entry){entries[root].end, root, -1, -1, -1, 0};
    }
    for (int i = 0; i < stepper->constraints.count && count > 1; i++) {
        const uk_constraint *c = &stepper->constraints.items[i];
        for (int place = 1; place < place_count(c); place++) {
            const int a = leader_of(entries, root_of(model, c, 0));
            const int b = leader_of(entries, root_of(model, c, place));
            entries[a > b ? a : b].leader = a > b ? b : a;
            count -= a != b;
        }
    }
    for (int end = model->tree.node_count; end > 0 && count > 1;) {
        const int root = end = model->links[end - 1].root;
        const int leader = entries[root].leader = leader_of(entries, root);
        if (leader != root) {
            entries[root].next_tree = entries[leader].next_tree;
            entries[leader].next_tree = root;
        }
    }
    for (int i = stepper->constraints.count - 1; i >= 0 && count > 1; i--) {
        uk_island_entry *island =
            &entries[entries[root_of(model, &stepper->constraints.items[i], 0)].leader];
        stepper->islands.next_constraint.items[i] = island->first_constraint;
        island->first_constraint = i;
        island->last_constraint = island->last_constraint < 0 ? i : island->last_constraint;
    }
    return count;
}

static void open_member(uk_stepper *stepper, const member *m) {
    uk_islands *islands = &stepper->islands;
    const int offset = islands->entries[m->links.first].offset = m->island_link - m->links.first;
    for (int i = m->links.first; i < m->links.end; i++) {
        uk_tree_node node = stepper->model->tree.nodes[i];
        node.parent += node.parent < 0 ? 0 : offset;
        node.first += m->island_dof - m->first_dof;
        islands->tree.nodes[i + offset] = node;
    }
    islands->tree.node_count = m->links.end + offset;
    islands->tree.size = m->island_dof + m->dof_count;
    GATHER_DOFS(*m, islands->u, stepper->u);
    GATHER_DOFS(*m, islands->mobilities, stepper->problem.mobilities);
    GATHER_DOFS(*m, islands->problem.matrix.left, stepper->problem.matrix.left);
    GATHER_DOFS(*m, islands->problem.matrix.diagonal, stepper->problem.matrix.diagonal);
}

static int island_index(const uk_stepper *stepper, int index, bool is_coordinate) {
    const uk_islands *islands = &stepper->islands;
    const int root = root_at(stepper->model, index, is_coordinate);
    const int offset = islands->entries[root].offset;
    return index + (is_coordinate ? islands->tree.nodes[root + offset].first -
                                        stepper->model->tree.nodes[root].first
                                  : offset);
}

/* Taps are renumbered where they lie, so the model's own tell what they were. */
static int own_index(const uk_stepper *stepper, const uk_tap *tap) {
    return stepper->model->linkage.taps.items[tap - stepper->taps].index;
}

static void renumber(const uk_stepper *stepper, uk_constraint *c) {
    if (c->coordinate >= 0) {
        c->coordinate = island_index(stepper, c->coordinate, true);
    }
    for (int k = 0; k < c->tap_count; k++) {
        c->taps[k].index =
            island_index(stepper, own_index(stepper, &c->taps[k]), c->taps[k].is_coordinate);
    }
    for (int side = c->nodes[0] == UK_WORLD; side < 2 && uk_constraint_is_on_nodes(c); side++) {
        c->nodes[side] = island_index(stepper, c->nodes[side], false);
    }
}

void uk_island_open(uk_stepper *stepper, int leader) {
    uk_islands *islands = &stepper->islands;
    uk_problem *problem = &islands->problem;
    islands->leader = leader;
    for (member m = {0}; next_member(stepper, &m);) {
        open_member(stepper, &m);
    }
    problem->constraints = islands->constraints.items;
    problem->constraint_count = 0;
    for (int i = islands->entries[leader].first_constraint; i >= 0;
         i = islands->next_constraint.items[i]) {
        islands->roles.items[problem->constraint_count] = i;
        problem->constraints[problem->constraint_count] = stepper->constraints.items[i];
        renumber(stepper, &problem->constraints[problem->constraint_count++]);
    }
    problem->speed_scale = stepper->problem.speed_scale;
    problem->curvature = stepper->problem.curvature;
    problem->tolerance = stepper->problem.tolerance;
    problem->balance_tolerance = stepper->problem.balance_tolerance;
    problem->acceptable = stepper->problem.acceptable;
    problem->throng_error = stepper->problem.throng_error;
    problem->throng_overlap = stepper->problem.throng_overlap;
}

void uk_island_close(uk_stepper *stepper) {
    const uk_islands *islands = &stepper->islands;
    for (member m = {0}; next_member(stepper, &m);) {
        SCATTER_DOFS(m, stepper->u, islands->u);
    }
    for (int i = 0; i < islands->problem.constraint_count; i++) {
        uk_constraint *c = &stepper->constraints.items[islands->roles.items[i]];
        const int places[3] = {c->coordinate, c->nodes[0], c->nodes[1]};
        *c = islands->problem.constraints[i];
        c->coordinate = places[0];
        c->nodes[0] = places[1];
        c->nodes[1] = places[2];
        for (int k = 0; k < c->tap_count; k++) {
            c->taps[k].index = own_index(stepper, &c->taps[k]);
        }
    }
}

#include "solvers/assembly.h"

#include <stdlib.h>
#include <string.h>

void uk_assembly_free(uk_assembly *assembly) {
    uk_sparse_free(&assembly->sparse);
    free(assembly->coordinates.items);
    free(assembly->tiles.items);
    free(assembly->incidences.items);
}

static int last_coordinate(const uk_tree *tree, int node) {
    return node < 0 ? -1 : tree->nodes[node].first + tree->nodes[node].count - 1;
}

/* `above` is the next coordinate towards the root, or -1. */
static bool place(uk_assembly *assembly, const uk_tree_matrix *matrix, int j, int above) {
    if (above < 0 || assembly->tiles.items[assembly->tiles.count - 1].width == 6) {
        if (!UK_RESERVE(assembly->tiles, assembly->tiles.count + 1)) {
            return false;
        }
        assembly->tiles.items[assembly->tiles.count++] = (uk_tile){.incidence = -1};
    }
    uk_tile *tile = &assembly->tiles.items[assembly->tiles.count - 1];
    uk_tiled *own = &assembly->coordinates.items[j];
    const bool goes_on = above >= 0 && above >= j - tile->width;
    const uk_tiled *before = goes_on ? &assembly->coordinates.items[above] : NULL;
    own->tile = assembly->tiles.count - 1;
    own->lane = tile->width++;
    own->exit = before ? before->exit : above;
    own->path = (before ? before->path : 0) | 1U << (unsigned)own->lane;
    for (int r = 0; r < 6; r++) {
        tile->axes[UK_LEFT].row[r].v[own->lane] = matrix->left[j].v[r];
        tile->axes[UK_RIGHT].row[r].v[own->lane] = matrix->right[j].v[r];
    }
    return true;
}

static bool cut_into_tiles(uk_assembly *assembly, const uk_tree *tree,
                           const uk_tree_matrix *matrix) {
    if (!UK_RESERVE(assembly->coordinates, tree->size)) {
        return false;
    }
    assembly->coordinates.count = tree->size;
    assembly->tiles.count = 0;
    for (int i = 0; i < tree->node_count; i++) {
        const uk_tree_node node = tree->nodes[i];
        for (int j = node.first; j < node.first + node.count; j++) {
            if (!place(assembly, matrix, j,
                       j > node.first ? j - 1 : last_coordinate(tree, node.parent))) {
                return false;
            }
        }
    }
    return true;
}

static bool join_paths(uk_assembly *assembly) {
    const uk_tiled *coordinates = assembly->coordinates.items;
    for (int j = 0; j < assembly->coordinates.count; j++) {
        const bool is_new =
            coordinates[j].lane == 0 || coordinates[j].exit != coordinates[j - 1].exit;
        for (int k = is_new ? coordinates[j].exit : -1; k >= 0; k = coordinates[k].exit) {
            if (!uk_pattern_join(&assembly->sparse.pattern, coordinates[j].tile,
                                 coordinates[k].tile)) {
                return false;
            }
        }
    }
    return true;
}

/* The slope along the axes of a tile, in the lanes of a coordinate's path. */
static inline uk_six along(const uk_assembly *assembly, int j, uk_side side, const uk_vec6 *slope) {
    const uk_tiled *own = &assembly->coordinates.items[j];
    const uk_six sum = uk_six_combine(slope, &assembly->tiles.items[own->tile].axes[side]);
    const uk_lane_mask lanes = (long long)own->path & (uk_lane_mask){1, 2, 4, 8};
    const uk_pair rest = {own->path >> 4U & 1U, own->path >> 5U};
    return (uk_six){uk_lanes_choose(lanes > 0, sum.head, (uk_lanes){0}), sum.tail * rest};
}

/* The constraint's incidence with a coordinate's tile; its others begin at `first`. NULL when
 * memory runs out. */
static uk_incidence *meet(uk_assembly *assembly, const uk_constraint *c, int first, int j) {
    const int tile = assembly->coordinates.items[j].tile;
    int *latest = &assembly->tiles.items[tile].incidence;
    if (*latest >= first) {
        return &assembly->incidences.items[*latest];
    }
    if (!UK_RESERVE(assembly->incidences, assembly->incidences.count + 1)) {
        return NULL;
    }
    for (int i = first; i < assembly->incidences.count; i++) {
        if (!uk_pattern_join(&assembly->sparse.pattern, assembly->incidences.items[i].tile, tile)) {
            return NULL;
        }
    }
    *latest = assembly->incidences.count++;
    uk_incidence *incidence = &assembly->incidences.items[*latest];
    incidence->constraint = c;
    incidence->tile = tile;
    if (!c->newton.is_idle) {
        memset(incidence->sides, 0, sizeof incidence->sides);
    }
    return incidence;
}

/* A node is moved by every coordinate on the way to its root. */
static bool add_node(uk_assembly *assembly, const uk_constraint *c, int first, int coordinate,
                     const uk_vec6 left[3], const uk_vec6 right[3]) {
    for (int j = coordinate; j >= 0; j = assembly->coordinates.items[j].exit) {
        uk_incidence *incidence = meet(assembly, c, first, j);
        if (!incidence) {
            return false;
        }
        for (int row = c->first_row; row < 3 && row < c->end_row && !c->newton.is_idle; row++) {
            uk_six_add_to(&incidence->sides[UK_LEFT][row], along(assembly, j, UK_LEFT, &left[row]));
            uk_six_add_to(&incidence->sides[UK_RIGHT][row],
                          along(assembly, j, UK_RIGHT, &right[row]));
        }
    }
    return true;
}

static bool add_tap(uk_assembly *assembly, const uk_tree *tree, const uk_constraint *c, int first,
                    const uk_tap *tap) {
    const int row = c->first_row > 0; /* Its only one. */
    uk_vec6 left[3] = {0};
    uk_vec6 right[3] = {0};
    left[row] = uk_vec6_scale(c->coordinate_left, &tap->slopes[UK_LEFT]);
    right[row] = uk_vec6_scale(c->coordinate_right, &tap->slopes[UK_RIGHT]);
    if (!tap->is_coordinate) {
        return add_node(assembly, c, first, last_coordinate(tree, tap->index), left, right);
    }
    uk_incidence *incidence = meet(assembly, c, first, tap->index);
    if (incidence && !c->newton.is_idle) {
        const int lane = assembly->coordinates.items[tap->index].lane;
        incidence->sides[UK_LEFT][row].v[lane] += left[row].v[0];
        incidence->sides[UK_RIGHT][row].v[lane] += right[row].v[0];
    }
    return incidence != NULL;
}

/* Idle constraints stay in the pattern, which then lasts for the whole solve. */
static bool list_incidences(uk_assembly *assembly, const uk_tree *tree, const uk_constraint *c) {
    const int first = assembly->incidences.count;
    bool has_room = true;
    for (int side = 0; side < 2 && !c->taps; side++) {
        has_room = has_room && add_node(assembly, c, first, last_coordinate(tree, c->nodes[side]),
                                        c->left[side], c->right[side]);
    }
    for (int i = 0; c->taps && i < c->tap_count; i++) {
        has_room = has_room && add_tap(assembly, tree, c, first, &c->taps[i]);
    }
    return has_room;
}

static inline void add_column(uk_mat6 *block, int lane, uk_six column) {
    uk_vec6 entries;
    uk_six_store(column, &entries);
    for (int r = 0; r < 6; r++) {
        block->row[r].v[lane] += entries.v[r];
    }
}

/* Pairs a coordinate with those on its way to the root. `block` is its subtree's. */
static void add_coordinate(uk_assembly *assembly, const uk_tree_matrix *matrix,
                           const uk_mat6 *block, int j) {
    uk_sparse *sparse = &assembly->sparse;
    const uk_tiled *own = &assembly->coordinates.items[j];
    const int rank = sparse->pattern.ranks[own->tile];
    const uk_vec6 pull = uk_mat6_apply_transposed(block, &matrix->left[j]);
    const uk_vec6 push = uk_mat6_apply(block, &matrix->right[j]);
    uk_mat6 *diagonal = &sparse->diagonal.items[rank];
    add_column(diagonal, own->lane, along(assembly, j, UK_LEFT, &push));
    diagonal->row[own->lane].v[own->lane] = matrix->diagonal[j];
    uk_six_add_to(&diagonal->row[own->lane], along(assembly, j, UK_RIGHT, &pull));
    for (int k = own->exit; k >= 0; k = assembly->coordinates.items[k].exit) {
        const int other = sparse->pattern.ranks[assembly->coordinates.items[k].tile];
        const uk_six row = along(assembly, k, UK_RIGHT, &pull);
        const uk_six column = along(assembly, k, UK_LEFT, &push);
        uk_block_pair *pair = uk_sparse_pair(sparse, rank, other);
        if (rank < other) {
            uk_six_add_to(&pair->upper.row[own->lane], row);
            uk_six_add_to(&pair->lower.row[own->lane], column);
        } else {
            add_column(&pair->upper, own->lane, column);
            add_column(&pair->lower, own->lane, row);
        }
    }
}

/* A root that fills a tile, as a free body does, adds  left' block right  at once. */
static void add_whole_tile(uk_assembly *assembly, const uk_tree_matrix *matrix,
                           const uk_mat6 *block, int first) {
    const int tile = assembly->coordinates.items[first].tile;
    const uk_mat6 *right = &assembly->tiles.items[tile].axes[UK_RIGHT];
    uk_mat6 pushes;
    for (int r = 0; r < 6; r++) {
        uk_six_store(uk_six_combine(&block->row[r], right), &pushes.row[r]);
    }
    uk_mat6 *diagonal = &assembly->sparse.diagonal.items[assembly->sparse.pattern.ranks[tile]];
    for (int lane = 0; lane < 6; lane++) {
        uk_six_add_to(&diagonal->row[lane], uk_six_combine(&matrix->left[first + lane], &pushes));
        diagonal->row[lane].v[lane] += matrix->diagonal[first + lane];
    }
}

static void add_tree(uk_assembly *assembly, const uk_tree *tree, const uk_tree_matrix *matrix) {
    for (int i = tree->node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree->nodes[i];
        const uk_mat6 *block = uk_tree_block(matrix, i);
        if (node.parent < 0 && node.count == 6) {
            add_whole_tile(assembly, matrix, block, node.first);
            continue;
        }
        for (int j = node.first; j < node.first + node.count; j++) {
            add_coordinate(assembly, matrix, block, j);
        }
        if (node.parent >= 0) {
            uk_mat6_accumulate(uk_tree_block_to_change(matrix, node.parent), 1, block);
        }
    }
    for (int t = 0; t < assembly->tiles.count; t++) {
        for (int lane = assembly->tiles.items[t].width; lane < 6; lane++) {
            assembly->sparse.diagonal.items[assembly->sparse.pattern.ranks[t]].row[lane].v[lane] =
                1;
        }
    }
}

/* Turns the right sides into the impulse that each row gives up per unit of x. */
static void apply_stiffness(const uk_constraint *c, uk_vec6 *right) {
    const uk_six changes[3] = {uk_six_load(&right[0]), uk_six_load(&right[1]),
                               uk_six_load(&right[2])};
    for (int row = c->first_row; row < c->end_row; row++) {
        const double *stiffness = c->newton.stiffness[row];
        uk_six sum = {0};
        for (int other = c->first_row; other < c->end_row; other++) {
            sum = uk_six_add_scaled(sum, stiffness[other], changes[other]);
        }
        uk_six_store(sum, &right[row]);
    }
}

/* block += a' b, where each has three rows. */
static inline void add_product(uk_mat6 *block, const uk_vec6 *a, const uk_vec6 *b) {
    const uk_six rows[3] = {uk_six_load(&b[0]), uk_six_load(&b[1]), uk_six_load(&b[2])};
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        uk_six sum = uk_six_load(&block->row[r]);
#pragma GCC unroll 3
        for (int row = 0; row < 3; row++) {
            sum = uk_six_add_scaled(sum, a[row].v[r], rows[row]);
        }
        uk_six_store(sum, &block->row[r]);
    }
}

static void add_couplings(uk_assembly *assembly) {
    uk_sparse *sparse = &assembly->sparse;
    uk_incidence *incidences = assembly->incidences.items;
    for (int i = 0; i < assembly->incidences.count; i++) {
        uk_incidence *own = &incidences[i];
        if (own->constraint->newton.is_idle) {
            continue;
        }
        const int rank = sparse->pattern.ranks[own->tile];
        apply_stiffness(own->constraint, own->sides[UK_RIGHT]);
        add_product(&sparse->diagonal.items[rank], own->sides[UK_LEFT], own->sides[UK_RIGHT]);
        for (int k = i - 1; k >= 0 && incidences[k].constraint == own->constraint; k--) {
            const int other = sparse->pattern.ranks[incidences[k].tile];
            const uk_incidence *earlier = rank < other ? own : &incidences[k];
            const uk_incidence *later = rank < other ? &incidences[k] : own;
            uk_block_pair *pair = uk_sparse_pair(sparse, rank, other);
            add_product(&pair->upper, earlier->sides[UK_LEFT], later->sides[UK_RIGHT]);
            add_product(&pair->lower, earlier->sides[UK_RIGHT], later->sides[UK_LEFT]);
        }
    }
}

UK_KERNEL uk_factoring uk_assembly_factor(uk_assembly *assembly, const uk_problem *problem,
                                          const uk_tree_matrix *matrix) {
    if (!cut_into_tiles(assembly, problem->tree, matrix)) {
        return UK_FACTOR_NO_MEMORY;
    }
    uk_pattern_begin(&assembly->sparse.pattern, assembly->tiles.count);
    assembly->incidences.count = 0;
    bool has_room = join_paths(assembly);
    for (int i = 0; i < problem->constraint_count && has_room; i++) {
        const uk_constraint *c = &problem->constraints[i];
        has_room = !uk_constraint_is_coupling(c) || list_incidences(assembly, problem->tree, c);
    }
    if (!has_room || !uk_sparse_clear(&assembly->sparse)) {
        return UK_FACTOR_NO_MEMORY;
    }
    add_tree(assembly, problem->tree, matrix);
    add_couplings(assembly);
    return uk_sparse_factor(&assembly->sparse) ? UK_FACTORED : UK_FACTOR_SINGULAR;
}

static int rank_of(const uk_assembly *assembly, int j) {
    return assembly->sparse.pattern.ranks[assembly->coordinates.items[j].tile];
}

void uk_assembly_solve(uk_assembly *assembly, double *x) {
    uk_vec6 *tiled = assembly->sparse.x.items;
    memset(tiled, 0, (size_t)assembly->tiles.count * sizeof *tiled);
    for (int j = 0; j < assembly->coordinates.count; j++) {
        tiled[rank_of(assembly, j)].v[assembly->coordinates.items[j].lane] = x[j];
    }
    uk_sparse_solve(&assembly->sparse);
    for (int j = 0; j < assembly->coordinates.count; j++) {
        x[j] = tiled[rank_of(assembly, j)].v[assembly->coordinates.items[j].lane];
    }
}

void uk_assembly_record_solve(uk_assembly *assembly, uk_tape *tape, uk_row *x) {
    uk_row6 *tiled = assembly->sparse.rows.items;
    memset(tiled, 0, (size_t)assembly->tiles.count * sizeof *tiled);
    for (int j = 0; j < assembly->coordinates.count; j++) {
        tiled[rank_of(assembly, j)].v[assembly->coordinates.items[j].lane] = x[j];
    }
    uk_sparse_record_solve(&assembly->sparse, tape);
    for (int j = 0; j < assembly->coordinates.count; j++) {
        x[j] = tiled[rank_of(assembly, j)].v[assembly->coordinates.items[j].lane];
    }
}

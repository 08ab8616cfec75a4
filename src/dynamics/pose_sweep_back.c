/* A held stage of pose_stage.h in a backward sweep of a sheet. One cause's adjoint fills the
 * registers, so each goes up the tree in a pass of its own. */
#include <stdint.h>

#include "solvers/sheet.h"
#include "src/dynamics/pose_stage.h"
#include "src/math/wide.h"

/* A link's own numbers are in the first lane of each member of this. */
static inline const uk_wide_map *map_of(const uk_wide_map *maps, int link) {
    const size_t i = (size_t)link;
    return (const uk_wide_map *)((const double *)&maps[i / UK_WIDTH * UK_POSE_CAUSES] +
                                 i % UK_WIDTH);
}

static inline double entry_of(const uk_wide3 *a, const int k) {
    return *(const double *)((const uk_wide *)a + k);
}

/* sum += map' wrench,  by the wrench's rows, so that each is loaded once. */
static inline void add_share(const uk_wide_map *map, uk_sheet wrench, uk_sheet_six *sum) {
    uk_sheet_row *const angular = sum->v;
    uk_sheet_row *const linear = sum->v + 3;
#pragma GCC unroll 3
    for (int r = 0; r < 3; r++) {
        const int next = (r + 1) % 3;
        const int last = (r + 2) % 3;
        const uk_sheet_row moment = uk_sheet_load(wrench, r);
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            angular[c] = uk_sheet_add(angular[c], entry_of(&map->turning.row[r], c), moment);
        }
        linear[next] = uk_sheet_subtract(linear[next], entry_of(&map->upper, last), moment);
        linear[last] = uk_sheet_add(linear[last], entry_of(&map->upper, next), moment);
        const uk_sheet_row force = uk_sheet_load(wrench, 3 + r);
        linear[r] = uk_sheet_add(linear[r], *(const double *)&map->mass, force);
        angular[next] = uk_sheet_subtract(angular[next], entry_of(&map->lower, last), force);
        angular[last] = uk_sheet_add(angular[last], entry_of(&map->lower, next), force);
        UK_RELOAD(map);
    }
}

typedef struct pass {
    const uk_pose_stage *stage;
    const uk_staged_axis *start_axes;
    uk_row rows; /* The cause's own on the tape, or 0. */
    uk_pose_adjoints given;
} pass;

static inline uk_sheet_row force_of(uk_sheet s, const pass *p, int j) {
    return uk_sheet_load((uk_sheet){uk_matrix_row(p->given.forces, j), s.halves}, 0);
}

/* row += axis . adjoint + slope force */
static inline void add_to_row(uk_sheet s, uk_row row, const uk_vec6 *axis,
                              const uk_sheet_six *adjoint, double slope, uk_sheet_row force) {
    const uk_sheet_row sum = uk_sheet_add(uk_sheet_load(s, row), slope, force);
    uk_sheet_store(s, row, uk_sheet_weigh_in_turn(sum, axis, adjoint));
}

static inline void pass_axes(uk_sheet s, const pass *p, const uk_pose_cause cause,
                             const bool is_end, uk_tree_node node, uk_sheet_six *adjoint) {
    for (int j = node.first + node.count - 1; j >= node.first; j--) {
        const uk_staged_axis *own = &p->stage->axes[j];
        if (cause == UK_BY_TWIST) {
            for (int k = j; k > j - own->completes; k--) {
                uk_sheet_extend(adjoint, 1, &p->stage->axes[k].slope, force_of(s, p, k));
            }
            add_to_row(s, own->position, &own->axis, adjoint, own->own.per_position,
                       force_of(s, p, j));
        } else if (cause == UK_BY_DRIFT) {
            uk_sheet_accumulate_weighed(s, own->position, &own->rate, adjoint);
        }
        if (cause == (is_end ? UK_BY_START : UK_BY_DRIFT)) {
            add_to_row(s, own->second, &p->start_axes[j].axis, adjoint, own->own.per_second,
                       force_of(s, p, j));
        }
    }
}

/* A first child hands over in registers, and the others through their parent's rows of `forks`. */
static inline void go_up(uk_sheet s, pass p, const uk_pose_cause cause, const bool is_end) {
    const uk_tree tree = p.stage->tree;
    const uk_wide_map *const maps = p.stage->maps + cause;
    const uk_sheet wrenches = {p.given.wrenches, s.halves};
    const uk_sheet forks = {p.given.room, s.halves};
    uint64_t waiting = 0; /* A bit for each link. */
    uk_sheet_six adjoint = {0};
    for (int i = tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = tree.nodes[i];
        add_share(map_of(maps, i), uk_sheet_of_node(wrenches, i), &adjoint);
        if (p.rows) {
            uk_sheet_add_head(uk_sheet_of_node(uk_sheet_from(s, p.rows), i), &adjoint);
        }
        if (waiting >> (unsigned)i & 1U) {
            uk_sheet_add_head(uk_sheet_of_node(forks, i), &adjoint);
        }
        pass_axes(s, &p, cause, is_end, node, &adjoint);
        if (node.parent != i - 1) {
            uk_sheet_hand_up(forks, node.parent, &waiting, &adjoint);
        }
    }
}

static inline void sweep(uk_sheet s, const uk_pose_stage *stage, const uk_pose_stage *start,
                         uk_pose_adjoints given) {
    const pass by_drift = {stage, start->axes, stage->drifts, given};
    go_up(s, (pass){stage, start->axes, stage->twists, given}, UK_BY_TWIST, false);
    if (!stage->pose.is_end) {
        go_up(s, by_drift, UK_BY_DRIFT, false);
        return;
    }
    go_up(s, by_drift, UK_BY_DRIFT, true);
    go_up(s, (pass){stage, start->axes, given.reaches_start ? start->twists : 0, given},
          UK_BY_START, true);
}

UK_WIDE_KERNEL(void, uk_pose_sweep_back)(const uk_pose_stage *stage, const uk_pose_stage *start,
                                         uk_pose_adjoints given, uk_sheet adjoints) {
    UK_WITH_CONSTANT_HALVES(sweep, adjoints, stage, start, given);
}

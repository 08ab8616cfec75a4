/* A stage of pose_stage.h in a forward sweep. A twist and a drift go down the tree in registers,
 * which hold no more than one half of the sheet at a time. */
#include "solvers/sheet.h"
#include "src/dynamics/pose_stage.h"
#include "src/math/wide.h"

typedef struct six {
    uk_wide v[6];
} six;

typedef struct half_sheet {
    uk_wide *values;
} half_sheet;

static inline uk_wide *row_at(half_sheet s, uk_row row) {
    return s.values + (ptrdiff_t)row * 2;
}

static inline void load(half_sheet s, uk_row6 rows, six *a) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        a->v[r] = *row_at(s, rows.v[r]);
    }
}

static inline void store(half_sheet s, uk_row first, const six *a) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        *row_at(s, first + r) = a->v[r];
    }
}

static inline void extend(six *sum, const uk_vec6 *direction, uk_wide amount) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum->v[r] += direction->v[r] * amount;
    }
}

static inline uk_wide weigh(uk_vec3 weights, const uk_wide *a) {
    return weights.x * a[0] + weights.y * a[1] + weights.z * a[2];
}

/* sum += a x b */
static inline void add_cross(uk_wide *sum, uk_vec3 a, const uk_wide *b) {
    sum[0] = sum[0] + a.y * b[2] - a.z * b[1];
    sum[1] = sum[1] + a.z * b[0] - a.x * b[2];
    sum[2] = sum[2] + a.x * b[1] - a.y * b[0];
}

static inline void add_mapped(six *sum, const uk_wide_map *map, int lane, const six *a) {
    const double mass = ((const double *)&map->mass)[lane];
#pragma GCC unroll 3
    for (int r = 0; r < 3; r++) {
        const uk_vec3 row = uk_wide3_lane(&map->turning.row[r], lane);
        sum->v[r] = sum->v[r] + row.x * a->v[0] + row.y * a->v[1] + row.z * a->v[2];
        sum->v[3 + r] += mass * a->v[3 + r];
    }
    add_cross(sum->v, uk_wide3_lane(&map->upper, lane), a->v + 3);
    add_cross(sum->v + 3, uk_wide3_lane(&map->lower, lane), a->v);
}

/* What changes in a half's columns. Those of the velocities and the controls leave the start pose
 * still, and skip most of the work. */
typedef struct changes {
    bool position;
    bool velocity;
    bool is_end;
} changes;

static inline void pass_axes(half_sheet s, const uk_pose_stage *stage, const changes in,
                             uk_tree_node node, six *twist, six *drift) {
    for (int j = node.first; j < node.first + node.count; j++) {
        const uk_staged_axis *own = &stage->axes[j];
        const uk_wide second = *row_at(s, own->second);
        if (in.velocity) {
            extend(drift, &own->axis, second);
        }
        if (!in.position) {
            *row_at(s, stage->forces + j) = own->own.per_second * second;
            continue;
        }
        const uk_wide position = *row_at(s, own->position);
        *row_at(s, stage->forces + j) =
            own->own.per_position * position + own->own.per_second * second;
        extend(twist, &own->axis, position);
        extend(drift, &own->rate, position);
        for (int k = j; k > j - own->completes; k--) {
            const uk_vec6 *slope = &stage->axes[k].slope;
            *row_at(s, stage->forces + k) +=
                weigh(uk_angular(slope), twist->v) + weigh(uk_linear(slope), twist->v + 3);
        }
    }
}

static inline void add_start(half_sheet s, uk_row6 rows, const uk_wide_map *map, int lane,
                             six *wrench) {
    six start;
    load(s, rows, &start);
    uk_wide_mask bits = {0};
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        bits = uk_wide_merge_bits(bits, start.v[r]);
    }
    if (uk_wide_any(bits)) {
        add_mapped(wrench, map, lane, &start);
    }
}

static inline void sweep_half(half_sheet s, const uk_pose_stage *stage, const changes in) {
    six twist = {0};
    six drift = {0};
    for (int i = 0; i < stage->tree.node_count; i++) {
        const uk_tree_node node = stage->tree.nodes[i];
        const uk_staged_link *link = &stage->links[i];
        const uk_wide_map *maps = stage->maps + (size_t)((unsigned)i / UK_WIDTH) * UK_POSE_CAUSES;
        const int lane = (int)((unsigned)i % UK_WIDTH);
        if (node.parent < 0) {
            load(s, (uk_row6){0}, &twist);
            load(s, (uk_row6){0}, &drift);
        } else if (node.parent != i - 1) {
            load(s, uk_rows_from(stage->twists + 6 * node.parent), &twist);
            load(s, uk_rows_from(stage->drifts + 6 * node.parent), &drift);
        }
        pass_axes(s, stage, in, node, &twist, &drift);
        six wrench = {0};
        if (in.is_end) {
            add_start(s, link->start, &maps[UK_BY_START], lane, &wrench);
        }
        if (in.position) {
            add_mapped(&wrench, &maps[UK_BY_TWIST], lane, &twist);
        }
        if (in.position || in.velocity) {
            add_mapped(&wrench, &maps[UK_BY_DRIFT], lane, &drift);
        }
        store(s, stage->wrenches + 6 * i, &wrench);
        if (stage->pose.wants_twists || link->is_fork) {
            store(s, stage->twists + 6 * i, &twist);
        }
        if (stage->pose.wants_drifts || link->is_fork) {
            store(s, stage->drifts + 6 * i, &drift);
        }
    }
}

static inline void sweep_start(half_sheet s, const uk_pose_stage *stage) {
    uk_wide_mask positions = {0};
    uk_wide_mask velocities = {0};
    for (int j = 0; j < stage->tree.size; j++) {
        positions = uk_wide_merge_bits(positions, *row_at(s, stage->axes[j].position));
        velocities = uk_wide_merge_bits(velocities, *row_at(s, stage->axes[j].second));
    }
    if (uk_wide_any(positions)) {
        sweep_half(s, stage, (changes){.position = true, .velocity = uk_wide_any(velocities)});
    } else {
        sweep_half(s, stage, (changes){.velocity = uk_wide_any(velocities)});
    }
}

static inline void sweep(uk_sheet sheet, const uk_pose_stage *stage) {
    for (int half = 0; half < sheet.halves; half++) {
        const half_sheet s = {(uk_wide *)sheet.values + half};
        if (stage->pose.is_end) {
            sweep_half(s, stage, (changes){.position = true, .is_end = true});
        } else {
            sweep_start(s, stage);
        }
    }
}

UK_WIDE_KERNEL(void, uk_pose_stage_forward)(void *data, uk_row first, uk_sheet sheet) {
    const uk_pose_stage stage = uk_pose_stage_of(data, first);
    UK_WITH_CONSTANT_HALVES(sweep, sheet, &stage);
}

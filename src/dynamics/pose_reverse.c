/* A stage of pose_stage.h in a backward sweep. */
#include "src/dynamics/pose_stage.h"
#include "src/math/wide.h"

static uk_vec6 *six_at(double *adjoints, uk_row first, int link) {
    return (uk_vec6 *)(adjoints + first) + link;
}

static void share_out(bool is_half, const uk_pose_stage *stage, int first,
                      const uk_vec6 *wrenches) {
    uk_spacing of_rows = uk_spacing_of(stage->tree.node_count - first, sizeof(uk_vec6));
    of_rows.is_half = is_half;
    const uk_wide_spatial wrench = uk_wide_spatial_gather(wrenches[first].v, of_rows);
    const uk_wide_map *maps = stage->maps + (ptrdiff_t)(first / UK_WIDTH) * UK_POSE_CAUSES;
    for (int cause = 0; cause < (stage->pose.is_end ? UK_POSE_CAUSES : UK_BY_START); cause++) {
        const uk_wide_spatial share = uk_wide_map_apply_transposed(&maps[cause], wrench);
        uk_wide_spatial_scatter(share.angular, share.linear,
                                stage->shares[cause * stage->padded + first].v,
                                uk_spacing_padded(is_half, sizeof(uk_vec6)));
    }
}

static uk_pairs plus(uk_pairs a, const uk_vec6 *b) {
    return uk_pairs_add(a, uk_pairs_load(b));
}

/* a . b,  still to be summed across. */
static uk_pair products(const uk_vec6 *a, uk_pairs b) {
    const uk_pairs own = uk_pairs_load(a);
    return own.p[0] * b.p[0] + own.p[1] * b.p[1] + own.p[2] * b.p[2];
}

/* Returns the twist's adjoint, with those of the axes' forces in it. */
static uk_pairs pass_axes(const uk_pose_stage *stage, uk_tree_node node, uk_pairs twist,
                          uk_pairs drift, const double *forces, double *adjoints) {
    for (int j = node.first + node.count - 1; j >= node.first; j--) {
        const uk_staged_axis *own = &stage->axes[j];
        for (int k = j; k > j - own->completes; k--) {
            const double force = forces[k];
            twist = uk_pairs_add_scaled(twist, (uk_pair){force, force},
                                        uk_pairs_load(&stage->axes[k].slope));
        }
        const uk_pair position = products(&own->axis, twist) + products(&own->rate, drift);
        const uk_pair second = stage->pose.is_end ? (uk_pair){0} : products(&own->axis, drift);
        adjoints[own->position] += position[0] + position[1] + own->own.per_position * forces[j];
        adjoints[own->second] += second[0] + second[1] + own->own.per_second * forces[j];
    }
    return twist;
}

/* A first child hands its adjoints up in registers. */
UK_WIDE_KERNEL(void, uk_pose_pass_back)(const uk_pose_stage *stage, const uk_vec6 *wrenches,
                                        const double *forces, double *adjoints) {
    const uk_pose_stage own = *stage;
    const int count = own.tree.node_count;
    for (int i = 0; i < count; i += UK_WIDTH) {
        UK_ON_GROUP(count - i, share_out, &own, i, wrenches);
    }
    uk_vec6 *twists = own.shares + UK_BY_TWIST * own.padded;
    uk_vec6 *drifts = own.shares + UK_BY_DRIFT * own.padded;
    uk_pairs twist = {0};
    uk_pairs drift = {0};
    for (int i = count - 1; i >= 0; i--) {
        const uk_tree_node node = own.tree.nodes[i];
        twist = plus(twist, &twists[i]);
        drift = plus(drift, &drifts[i]);
        twist = own.pose.wants_twists ? plus(twist, six_at(adjoints, own.twists, i)) : twist;
        drift = own.pose.wants_drifts ? plus(drift, six_at(adjoints, own.drifts, i)) : drift;
        if (own.pose.is_end) {
            uk_adjoints_add6(adjoints, &own.links[i].start,
                             &own.shares[UK_BY_START * own.padded + i]);
        }
        twist = pass_axes(&own, node, twist, drift, forces, adjoints);
        if (node.parent != i - 1) {
            if (node.parent != UK_WORLD) {
                uk_pairs_store(plus(twist, &twists[node.parent]), &twists[node.parent]);
                uk_pairs_store(plus(drift, &drifts[node.parent]), &drifts[node.parent]);
            }
            twist = drift = (uk_pairs){0};
        }
    }
}

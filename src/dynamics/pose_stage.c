#include "src/dynamics/pose_stage.h"

static uk_vec6 *six_at(double *adjoints, uk_row first, int link) {
    return (uk_vec6 *)(adjoints + first) + link;
}

static uk_pairs pull_back(uk_pairs sum, const uk_link_map *map, const uk_vec6 *wrench) {
    const uk_vec6 a = uk_link_map_apply_transposed(map, wrench);
    return uk_pairs_add(sum, (uk_pairs){{{a.v[0], a.v[1]}, {a.v[2], a.v[3]}, {a.v[4], a.v[5]}}});
}

static void reverse_link(const uk_pose_stage *stage, int i, double *adjoints) {
    const uk_tree_node node = stage->tree.nodes[i];
    const uk_staged_link *link = &stage->links[i];
    const uk_vec6 *wrench = six_at(adjoints, stage->wrenches, i);
    uk_pairs twist =
        pull_back(uk_pairs_load(six_at(adjoints, stage->twists, i)), &link->maps.twist, wrench);
    const uk_pairs drift =
        pull_back(uk_pairs_load(six_at(adjoints, stage->drifts, i)), &link->maps.drift, wrench);
    if (stage->has_earlier) {
        const uk_vec6 earlier = uk_link_map_apply_transposed(&link->maps.earlier, wrench);
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            adjoints[link->earlier.v[r]] += earlier.v[r];
        }
    }
    for (int j = node.first + node.count - 1; j >= node.first; j--) {
        const uk_staged_axis *own = &stage->axes[j];
        for (int k = j; k > j - own->completes; k--) {
            const double force = adjoints[stage->forces + k];
            twist = uk_pairs_add_scaled(twist, (uk_pair){force, force},
                                        uk_pairs_load(&stage->axes[k].slope));
        }
        const uk_pairs axis = uk_pairs_load(&own->axis);
        adjoints[own->position] = uk_pairs_weigh(adjoints[own->position], 1, axis, twist)[0] +
                                  uk_pairs_weigh(0, 1, uk_pairs_load(&own->rate), drift)[0];
        adjoints[own->velocity] = uk_pairs_weigh(adjoints[own->velocity], 1, axis, drift)[0];
    }
    if (node.parent >= 0) {
        uk_vec6 *twist_above = six_at(adjoints, stage->twists, node.parent);
        uk_vec6 *drift_above = six_at(adjoints, stage->drifts, node.parent);
        uk_pairs_store(uk_pairs_add(twist, uk_pairs_load(twist_above)), twist_above);
        uk_pairs_store(uk_pairs_add(drift, uk_pairs_load(drift_above)), drift_above);
    }
}

UK_KERNEL static void reverse(void *data, uk_row first, double *adjoints) {
    const uk_pose_stage stage = uk_pose_stage_of(data, first);
    for (int i = stage.tree.node_count - 1; i >= 0; i--) {
        reverse_link(&stage, i, adjoints);
    }
}

/* The equations are those of `displace` and uk_pose_record_axes in pose_rows.c. */
static void stage_axes(const uk_model *model, const uk_pose_change *change, int i,
                       const uk_vec6 *load, uk_vec6 *velocities, uk_staged_axis *axes) {
    const uk_link *link = &model->links[i];
    const int parent = model->tree.nodes[i].parent;
    uk_vec6 velocity = parent == UK_WORLD ? (uk_vec6){0} : velocities[parent];
    for (int m = link->first_motion; m < link->first_motion + link->motion_count; m++) {
        const int first = model->motions[m].dof;
        const int count = model->motions[m].type == UK_JOINT_BALL ? 3 : 1;
        const uk_vec6 before = velocity;
        for (int j = first; j < first + count; j++) {
            const uk_vec6 axis = change->frames->axes[j];
            axes[j] = (uk_staged_axis){axis,
                                       uk_carry_twist(&before, &axis),
                                       uk_carry_wrench(&axis, load),
                                       change->d_position[j],
                                       change->d_velocity[j],
                                       j + 1 == first + count ? count : 0};
            uk_vec6_accumulate(&velocity, change->velocity[j], &axis);
        }
    }
    velocities[i] = velocity;
}

/* What parameters do to the pose is sparse and rare, and goes on top. */
static void add_parameters(const uk_model *model, uk_pose_change change, const uk_vec6 *loads,
                           uk_partials *partials, uk_pose_rows *rows) {
    uk_tape *tape = &partials->tape;
    uk_pose_rows *moved = &partials->moved;
    change.d_position = change.d_velocity = partials->zeros;
    uk_pose_record(model, change, partials, moved);
    uk_pose_record_axes(model, change.frames, moved, loads, partials);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_mat6 per_twist = uk_link_map_matrix(&partials->maps[i].twist);
        const uk_mat6 per_drift = uk_link_map_matrix(&partials->maps[i].drift);
        uk_tape_add_product(tape, 1, &per_twist, &moved->twists[i]);
        uk_tape_add_product(tape, 1, &per_drift, &moved->drifts[i]);
        uk_tape_close6(tape, &partials->equations.wrenches[i]);
        uk_tape_accumulate6(tape, &rows->twists[i], 1, &moved->twists[i]);
        uk_tape_accumulate6(tape, &rows->drifts[i], 1, &moved->drifts[i]);
    }
}

UK_KERNEL static void fill(const uk_model *model, const uk_pose_change *change,
                           uk_pose_loading loading, const uk_pose_stage *stage,
                           uk_partials *partials, uk_pose_rows *rows) {
    const bool wants_drifts = model->linkage.gauges.count > model->linkage.first_tie;
    for (int i = 0; i < model->tree.node_count; i++) {
        const int parent = model->tree.nodes[i].parent;
        uk_staged_link *link = &stage->links[i];
        link->maps.twist = partials->maps[i].twist;
        link->maps.drift = partials->maps[i].drift;
        if (loading.earlier) {
            link->maps.earlier = partials->maps[i].earlier;
            link->earlier = loading.earlier[i];
        }
        link->stores_drift = wants_drifts;
        if (parent != UK_WORLD && parent != i - 1) {
            stage->links[parent].stores_drift = true;
        }
        stage_axes(model, change, i, &loading.loads[i], partials->velocities, stage->axes);
        rows->twists[i] = uk_rows_from(stage->twists + 6 * i);
        rows->drifts[i] = wants_drifts ? uk_rows_from(stage->drifts + 6 * i) : (uk_row6){0};
        partials->equations.wrenches[i] = uk_rows_from(stage->wrenches + 6 * i);
    }
    for (int j = 0; j < model->nv; j++) {
        partials->equations.forces[j] = stage->forces + j;
    }
}

void uk_pose_record_loaded(const uk_model *model, uk_pose_change change, uk_pose_loading loading,
                           uk_partials *partials, uk_pose_rows *rows) {
    static const uk_tape_kernel kernel = {uk_pose_stage_forward, reverse};
    const int count = model->tree.node_count;
    const size_t bytes = sizeof(uk_staged_pose) + (size_t)count * sizeof(uk_staged_link) +
                         (size_t)model->nv * sizeof(uk_staged_axis);
    uk_row first = 0;
    uk_staged_pose *data =
        uk_tape_add_stage(&partials->tape, &kernel, bytes, 18 * count + model->nv, &first);
    if (!data) {
        return;
    }
    *data = (uk_staged_pose){&model->tree, loading.earlier != NULL};
    const uk_pose_stage stage = uk_pose_stage_of(data, first);
    fill(model, &change, loading, &stage, partials, rows);
    if (uk_params_move_links(&partials->params)) {
        add_parameters(model, change, loading.loads, partials, rows);
    }
}

#include "src/dynamics/pose_matrices.h"

#include "src/model/frame_groups.h"

enum { LINK_ENTRIES = UK_POSE_CAUSES * UK_MAP_ENTRIES };

/* For a group of coordinates, with X the second matrix's map. */
typedef struct uk_axis_products {
    uk_wide_spatial axis;
    uk_wide_spatial rate;
    /* For its rows: */
    uk_wide_spatial per_axis;  /* P' s + slope */
    uk_wide_spatial per_rate;  /* D' s */
    uk_wide_spatial per_start; /* X' s */
    /* For its columns: */
    uk_wide_spatial first;  /* P s + D rate */
    uk_wide_spatial second; /* X s, with the s of the start. */
} products;

static void survey(const uk_pose_matrices *matrices, const uk_model *model) {
    for (int j = 0; j < uk_padded(model->nv); j++) {
        matrices->firsts[j] = model->nv;
    }
    for (int m = 0; m < model->motion_count; m++) {
        const uk_motion *motion = &model->motions[m];
        for (int j = motion->dof; j < motion->dof + uk_joint_nv(motion->type); j++) {
            matrices->firsts[j] = motion->dof;
            matrices->links[j] = model->joints[motion->joint].link;
            for (int i = matrices->links[j]; i != UK_WORLD; i = model->tree.nodes[i].parent) {
                const uk_tree_node node = model->tree.nodes[i];
                for (int k = node.first; k < node.first + node.count; k++) {
                    matrices->ends[k] = j + 1;
                }
            }
        }
    }
}

UK_WIDE_KERNEL(void, uk_pose_matrices_layout)(uk_pose_matrices *matrices, const uk_model *model,
                                              uk_layout *layout) {
    UK_TAKE(layout, matrices->firsts, uk_padded(model->nv));
    UK_TAKE(layout, matrices->ends, uk_padded(model->nv));
    UK_TAKE(layout, matrices->links, uk_padded(model->nv));
    matrices->stage = uk_layout_take(layout, uk_pose_stage_bytes(&model->tree));
    UK_TAKE(layout, matrices->sums, (size_t)uk_padded(model->tree.node_count) * LINK_ENTRIES);
    UK_TAKE(layout, matrices->products, uk_group_count(model->nv));
    matrices->second = UK_WIDTH * uk_group_count(model->nv);
    if (layout->block) {
        survey(matrices, model);
    }
}

static void sum_maps(const uk_pose_stage *stage, double *sums) {
    const int causes = stage->pose.is_end ? UK_POSE_CAUSES : UK_BY_START;
    for (int g = 0; g < uk_group_count(stage->tree.node_count); g++) {
        for (ptrdiff_t cause = 0; cause < causes; cause++) {
            uk_wide_scatter((const uk_wide *)&stage->maps[(ptrdiff_t)g * UK_POSE_CAUSES + cause],
                            UK_MAP_ENTRIES,
                            sums + (ptrdiff_t)g * UK_WIDTH * LINK_ENTRIES + cause * UK_MAP_ENTRIES,
                            uk_spacing_padded(false, LINK_ENTRIES * sizeof *sums));
        }
    }
    for (ptrdiff_t i = stage->tree.node_count - 1; i > 0; i--) {
        const ptrdiff_t parent = stage->tree.nodes[i].parent;
        for (ptrdiff_t cause = 0; cause < causes && parent != UK_WORLD; cause++) {
            uk_lanes *sum = (uk_lanes *)(sums + parent * LINK_ENTRIES + cause * UK_MAP_ENTRIES);
            const uk_lanes *own = (uk_lanes *)(sums + i * LINK_ENTRIES + cause * UK_MAP_ENTRIES);
#pragma GCC unroll 4
            for (int k = 0; k < UK_MAP_ENTRIES / UK_LANES; k++) {
                sum[k] += own[k];
            }
        }
    }
}

static uk_wide_map gather_map(const double *sums, uk_pose_cause cause, uk_spacing q) {
    const double *first = sums + (ptrdiff_t)cause * UK_MAP_ENTRIES;
    const uk_wide_spatial head = uk_wide_spatial_gather(first, q);
    const uk_wide_spatial middle = uk_wide_spatial_gather(first + 6, q);
    const uk_wide_quat tail = uk_wide_quat_gather((const uk_quat *)(first + 12), q);
    return (uk_wide_map){{{head.angular, head.linear, middle.angular}},
                         middle.linear,
                         {tail.w, tail.v.x, tail.v.y},
                         tail.v.z};
}

static uk_wide_spatial plus(uk_wide_spatial a, uk_wide_spatial b) {
    return (uk_wide_spatial){uk_wide3_add(a.angular, b.angular), uk_wide3_add(a.linear, b.linear)};
}

static void find_products(const uk_pose_matrices *matrices, const uk_pose_stage *stage, int first,
                          const uk_wide_spatial *start_axis, products *p) {
    const int *links = matrices->links + first;
    uk_spacing of_links = {.is_half = false};
#pragma GCC unroll 8
    for (int lane = 0; lane < UK_WIDTH; lane++) {
        of_links.at[lane] = links[lane] * (ptrdiff_t)(LINK_ENTRIES * sizeof(double));
    }
    const uk_staged_axis *own = &stage->axes[first];
    const uk_spacing q = uk_spacing_of(stage->tree.size - first, sizeof *own);
    p->axis = uk_wide_spatial_gather(own->axis.v, q);
    p->rate = uk_wide_spatial_gather(own->rate.v, q);
    const uk_wide_map by_twist = gather_map(matrices->sums, UK_BY_TWIST, of_links);
    p->per_axis = plus(uk_wide_map_apply_transposed(&by_twist, p->axis),
                       uk_wide_spatial_gather(own->slope.v, q));
    p->first = uk_wide_map_apply(&by_twist, p->axis);
    const uk_wide_map by_drift = gather_map(matrices->sums, UK_BY_DRIFT, of_links);
    p->first = plus(p->first, uk_wide_map_apply(&by_drift, p->rate));
    p->per_rate = uk_wide_map_apply_transposed(&by_drift, p->axis);
    if (!stage->pose.is_end) { /* D is symmetric. */
        p->per_start = p->second = p->per_rate;
        return;
    }
    const uk_wide_map by_start = gather_map(matrices->sums, UK_BY_START, of_links);
    p->per_start = uk_wide_map_apply_transposed(&by_start, p->axis);
    p->second = uk_wide_map_apply(&by_start, *start_axis);
}

/* A coordinate's own numbers are in one lane of each member of this. */
static const products *products_of(const products *all, int k) {
    return (const products *)((const double *)&all[(unsigned)k / UK_WIDTH] +
                              (unsigned)k % UK_WIDTH);
}

static uk_wide weigh(const uk_wide_spatial *weights, uk_wide_spatial a) {
    const uk_vec3 u = uk_wide3_lane(&weights->angular, 0);
    const uk_vec3 v = uk_wide3_lane(&weights->linear, 0);
    return u.x * a.angular.x + u.y * a.angular.y + u.z * a.angular.z + v.x * a.linear.x +
           v.y * a.linear.y + v.z * a.linear.z;
}

/* A group's columns, in each matrix. */
typedef struct strip {
    int first;
    uk_matrix matrix;
    ptrdiff_t second;
} strip;

/* The rows of the coordinates that move the group's. */
static void fill_above(const uk_pose_matrices *matrices, strip s) {
    const products *all = matrices->products;
    const uk_wide_spatial first = all[s.first / UK_WIDTH].first;
    const uk_wide_spatial second = all[s.first / UK_WIDTH].second;
    const double *ends = matrices->ends;
    const uk_wide firsts = *(const uk_wide *)(matrices->firsts + s.first);
    for (int k = 0; k < s.first + UK_WIDTH - 1 && k < s.matrix.rows; k++) {
        if (ends[k] > s.first) {
            const uk_wide_spatial *axis = &products_of(all, k)->axis;
            const uk_wide_mask is_below = ((double)k < firsts) & (firsts < ends[k]);
            double *row = uk_matrix_row(s.matrix, k) + s.first;
            *(uk_wide *)row = (uk_wide)(is_below & (uk_wide_mask)weigh(axis, first));
            *(uk_wide *)(row + s.second) = (uk_wide)(is_below & (uk_wide_mask)weigh(axis, second));
        }
    }
}

/* The rows of those that it moves, which overwrite the others. */
static void fill_below(const uk_pose_matrices *matrices, strip s,
                       const uk_wide_spatial *start_axis) {
    const products *all = matrices->products;
    const uk_wide_spatial *own = &all[s.first / UK_WIDTH].axis;
    const uk_wide firsts = *(const uk_wide *)(matrices->firsts + s.first);
    const uk_wide ends = *(const uk_wide *)(matrices->ends + s.first);
    double last = 0;
    for (int lane = 0; lane < UK_WIDTH; lane++) {
        last = uk_max(last, matrices->ends[s.first + lane]);
    }
    const int begin = (int)matrices->firsts[s.first];
    const int end = (int)last;
    const uk_wide_spatial axis = own[0];
    const uk_wide_spatial rate = own[1];
    uk_wide place = uk_wide_all(begin);
    for (int k = begin; k < end; k++, place += 1) {
        const products *p = products_of(all, k);
        uk_wide *row = (uk_wide *)(uk_matrix_row(s.matrix, k) + s.first);
        *row = uk_wide_choose((firsts <= place) & (place < ends),
                              weigh(&p->per_axis, axis) + weigh(&p->per_rate, rate), *row);
    }
    const uk_wide_spatial start = *start_axis;
    place = uk_wide_all(begin);
    for (int k = begin; k < end; k++, place += 1) {
        uk_wide *row = (uk_wide *)(uk_matrix_row(s.matrix, k) + s.first + s.second);
        *row = uk_wide_choose((firsts <= place) & (place < ends),
                              weigh(&products_of(all, k)->per_start, start), *row);
    }
}

UK_WIDE_KERNEL(void, uk_pose_matrices_fill)(const uk_pose_matrices *matrices,
                                            const uk_pose_stage *stage, const uk_frames *start,
                                            uk_matrix both) {
    const int groups = uk_group_count(both.rows);
    uk_matrix_clear(both);
    sum_maps(stage, matrices->sums);
    for (int g = 0; g < groups; g++) {
        find_products(matrices, stage, g * UK_WIDTH, &start->axis_groups[g].axis,
                      &matrices->products[g]);
    }
    for (int g = 0; g < groups; g++) {
        const strip s = {g * UK_WIDTH, both, matrices->second};
        fill_above(matrices, s);
        fill_below(matrices, s, &start->axis_groups[g].axis);
    }
}

/* How the links' wrenches follow their twists and drifts, for the stages of pose_stage.h. */
#include "src/dynamics/momentum_groups.h"
#include "src/dynamics/pose_stage.h"

_Static_assert(sizeof(uk_wide_map) == UK_MAP_ENTRIES * sizeof(uk_wide), "a map has no gaps");

/* d(carried) / d(twist of the end pose), times `sign`; and how `wrench` is carried along. */
static uk_wide_map carried_slope(const uk_stepper *stepper, int group, double sign,
                                 uk_wide_spatial wrench) {
    const uk_momentum_group *own = &stepper->momentum_groups[group];
    const uk_wide rate = uk_wide_all(sign / stepper->h);
    const uk_wide_map block = uk_wide_inertia(
        rate * own->mass, stepper->start.link_groups[group].com,
        stepper->end.link_groups[group].com, uk_wide33_scale(rate, own->spin_block));
    const uk_wide3 back = uk_wide3_scale(uk_wide_all(-1), wrench.angular);
    return (uk_wide_map){uk_wide33_add(block.turning, uk_wide33_skew((uk_wide){0}, back)),
                         uk_wide3_sub(block.upper, wrench.linear),
                         uk_wide3_sub(block.lower, wrench.linear), block.mass};
}

static uk_wide_spatial difference(uk_wide_spatial a, uk_wide_spatial b) {
    return (uk_wide_spatial){uk_wide3_sub(a.angular, b.angular), uk_wide3_sub(a.linear, b.linear)};
}

/* Moving both poses alike carries the momentum along, so the start pose enters `carried` as that
 * less the end pose's part. The weight keeps its direction, and only its point moves. */
UK_WIDE_KERNEL(void, uk_pose_map_start)(const uk_stepper *stepper, uk_wide_map *maps) {
    const uk_vec3 fall =
        uk_vec3_scale(stepper->kick, uk_vec3_load(stepper->model->description.options.gravity));
    for (int g = 0; g < uk_group_count(stepper->model->tree.node_count); g++) {
        const uk_momentum_group *own = &stepper->momentum_groups[g];
        const uk_wide3 com = stepper->start.link_groups[g].com;
        const uk_wide3 weight = {fall.x * own->mass, fall.y * own->mass, fall.z * own->mass};
        uk_wide_map slope = carried_slope(stepper, g, 1, difference(own->momentum, own->carried));
        slope.turning = uk_wide33_add_crosses(slope.turning, com, weight);
        slope.upper = uk_wide3_sub(slope.upper, weight);
        maps[UK_BY_TWIST] = slope;
        maps[UK_BY_DRIFT] = uk_wide_inertia(own->mass, com, com, own->tensor);
        maps += UK_POSE_CAUSES;
    }
}

static void map_end(bool is_half, const uk_stepper *stepper, int group, const uk_vec6 *velocities,
                    uk_wide_map *maps, uk_vec6 *wrenches) {
    const uk_spacing q = uk_spacing_padded(is_half, sizeof(uk_vec6));
    const uk_momentum_group *own = &stepper->momentum_groups[group];
    const uk_link_group *end = &stepper->end.link_groups[group];
    const uk_wide33 tensor = uk_wide33_congruence(uk_wide_quat_matrix(end->turn), own->tensor);
    maps[UK_BY_DRIFT] =
        uk_wide_inertia(-own->mass, end->com, end->com, uk_wide33_scale(uk_wide_all(-1), tensor));
    const uk_wide_spatial taken =
        uk_wide_map_apply(&maps[UK_BY_DRIFT], uk_wide_spatial_gather(velocities->v, q));
    uk_wide_spatial_scatter(uk_wide3_add(own->carried.angular, taken.angular),
                            uk_wide3_add(own->carried.linear, taken.linear), wrenches->v, q);
    maps[UK_BY_TWIST] = carried_slope(stepper, group, 1, taken);
    maps[UK_BY_START] = carried_slope(stepper, group, -1, own->carried);
}

UK_WIDE_KERNEL(void, uk_pose_map_end)(const uk_stepper *stepper, uk_wide_map *maps,
                                      uk_vec6 *wrenches) {
    const int count = stepper->model->tree.node_count;
    for (int i = 0; i < count; i += UK_WIDTH, maps += UK_POSE_CAUSES) {
        UK_ON_GROUP(count - i, map_end, stepper, i / UK_WIDTH, stepper->next_twists + i, maps,
                    wrenches + i);
    }
}

UK_WIDE_KERNEL(uk_mat6, uk_pose_map_matrix)(const uk_wide_map *maps, int link,
                                            uk_pose_cause cause) {
    const uk_wide_map *map = &maps[link / UK_WIDTH * UK_POSE_CAUSES + cause];
    const uk_wide3 *rows = map->turning.row;
    const int lane = link % UK_WIDTH;
    const uk_mat3 turning = {{uk_wide3_lane(&rows[0], lane), uk_wide3_lane(&rows[1], lane),
                              uk_wide3_lane(&rows[2], lane)}};
    return uk_mat6_from_blocks(turning, uk_mat3_skew(uk_wide3_lane(&map->upper, lane)),
                               uk_mat3_skew(uk_wide3_lane(&map->lower, lane)),
                               uk_mat3_diagonal(map->mass[lane]));
}

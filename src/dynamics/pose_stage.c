#include "src/dynamics/pose_stage.h"

#include <string.h>

/* A twist or a wrench with each half in a register, whose last lane means nothing. */
typedef struct halves {
    uk_lanes angular;
    uk_lanes linear;
} halves;

static halves halves_of(const uk_vec6 *a) {
    const uk_lanes tail = *(const uk_lanes *)(a->v + 2);
    return (halves){*(const uk_lanes *)a->v, UK_PICK4(tail, tail, 1, 2, 3, 3)};
}

static void store_halves(halves a, uk_vec6 *to) {
    *(uk_lanes *)to->v = UK_PICK4(a.angular, a.linear, 0, 1, 2, 4);
    *(uk_pair *)(to->v + 4) = UK_PICK2(a.linear, a.linear, 1, 2);
}

static uk_lanes cycle(uk_lanes a) {
    return UK_PICK4(a, a, 1, 2, 0, 3);
}

/* a x b is a cycle of this. */
static uk_lanes early_cross(uk_lanes a, uk_lanes b) {
    return a * cycle(b) - cycle(a) * b;
}

/* As uk_carry_twist and uk_carry_wrench. */
static halves carry_twist(halves motion, halves a) {
    return (halves){
        cycle(early_cross(motion.angular, a.angular)),
        cycle(early_cross(motion.angular, a.linear) + early_cross(motion.linear, a.angular))};
}

static halves carry_wrench(halves motion, halves a) {
    return (halves){
        cycle(early_cross(motion.angular, a.angular) + early_cross(motion.linear, a.linear)),
        cycle(early_cross(motion.angular, a.linear))};
}

/* The equations are those of `displace` and uk_pose_record_axes in pose_rows.c. */
static halves stage_axes(uk_pose_change change, int first, const int count, halves load,
                         halves before, const uk_own_slopes *slopes, uk_staged_axis *axes) {
    halves velocity = before;
#pragma GCC unroll 3
    for (int j = first; j < first + count; j++) {
        const halves axis = halves_of(&change.frames->axes[j]);
        uk_six_store(uk_six_load(&change.frames->axes[j]), &axes[j].axis);
        store_halves(carry_twist(before, axis), &axes[j].rate);
        store_halves(carry_wrench(axis, load), &axes[j].slope);
        axes[j].position = change.d_position[j];
        axes[j].second = change.d_velocity[j];
        axes[j].own = slopes[j];
        axes[j].completes = j + 1 == first + count ? count : 0;
        velocity.angular += change.velocity[j] * axis.angular;
        velocity.linear += change.velocity[j] * axis.linear;
    }
    return velocity;
}

UK_KERNEL static void stage_links(const uk_model *model, const uk_pose_change *given,
                                  const uk_vec6 *loads, const uk_pose_stage *stage,
                                  const uk_partials *partials) {
    uk_vec6 *const velocities = partials->velocities;
    const uk_own_slopes *const slopes = partials->own_slopes;
    const uk_frames frames = {.axes = given->frames->axes};
    const uk_pose_change change = {&frames, given->velocity, given->d_position, given->d_velocity};
    const uk_tree tree = stage->tree;
    uk_staged_link *const links = stage->links;
    uk_staged_axis *const axes = stage->axes;
    const uk_motion *motion = model->motions;
    halves velocity = {0};
    for (int i = 0; i < tree.node_count; i++) {
        const uk_tree_node node = tree.nodes[i];
        const halves load = halves_of(&loads[i]);
        links[i].is_fork = false;
        if (node.parent == UK_WORLD) {
            velocity = (halves){0};
        } else if (node.parent != i - 1) {
            velocity = halves_of(&velocities[node.parent]);
            links[node.parent].is_fork = true;
        }
        for (int j = node.first; j < node.first + node.count; motion++) {
            const bool is_ball = motion->type == UK_JOINT_BALL;
            velocity = is_ball ? stage_axes(change, j, 3, load, velocity, slopes, axes)
                               : stage_axes(change, j, 1, load, velocity, slopes, axes);
            j += is_ball ? 3 : 1;
        }
        store_halves(velocity, &velocities[i]);
    }
}

UK_KERNEL static void name_rows(const uk_pose_stage *given, uk_sensitivity *equations,
                                uk_pose_rows *rows) {
    const uk_pose_stage stage = *given;
    for (int i = 0; i < stage.tree.node_count; i++) {
        equations->wrenches[i] =
            stage.wrenches ? uk_rows_from(stage.wrenches + 6 * i) : (uk_row6){0};
        rows->twists[i] =
            stage.pose.wants_twists ? uk_rows_from(stage.twists + 6 * i) : (uk_row6){0};
        rows->drifts[i] =
            stage.pose.wants_drifts ? uk_rows_from(stage.drifts + 6 * i) : (uk_row6){0};
    }
    for (int j = 0; j < stage.tree.size; j++) {
        equations->forces[j] = stage.forces ? stage.forces + j : 0;
    }
}

/* What parameters do to the pose is sparse and rare, and goes on top. It adds no stage with data,
 * so the maps stay where they are. */
static void add_parameters(const uk_model *model, uk_pose_change change, const uk_vec6 *loads,
                           const struct uk_wide_map *maps, uk_partials *partials,
                           uk_pose_rows *rows) {
    uk_tape *tape = &partials->tape;
    uk_pose_rows *moved = &partials->moved;
    change.d_position = change.d_velocity = partials->zeros;
    uk_pose_record(model, change, partials, moved);
    uk_pose_record_axes(model, change.frames, moved, loads, partials);
    for (int i = 0; i < model->tree.node_count; i++) {
        const uk_mat6 per_twist = uk_pose_map_matrix(maps, i, UK_BY_TWIST);
        const uk_mat6 per_drift = uk_pose_map_matrix(maps, i, UK_BY_DRIFT);
        uk_tape_add_product(tape, 1, &per_twist, &moved->twists[i]);
        uk_tape_add_product(tape, 1, &per_drift, &moved->drifts[i]);
        uk_tape_close6(tape, &partials->equations.wrenches[i]);
        uk_tape_accumulate6(tape, &rows->twists[i], 1, &moved->twists[i]);
        uk_tape_accumulate6(tape, &rows->drifts[i], 1, &moved->drifts[i]);
    }
}

/* At the end, only ties and a lead's tendons read twists. Braces read the drifts of the start, and
 * ties those of the end. */
static uk_staged_pose pose_of(const uk_stepper *stepper, bool is_end) {
    const uk_linkage *linkage = &stepper->model->linkage;
    const bool wants_drifts = is_end ? linkage->end_tie > linkage->first_tie : stepper->bracing.any;
    const bool wants_twists = !is_end || wants_drifts || stepper->scheme.leads;
    return (uk_staged_pose){&stepper->model->tree, is_end, wants_twists, wants_drifts};
}

static void hold(uk_staged_pose pose, uk_tape *tape, uk_pose_stage *stage) {
    const int count = 6 * pose.tree->node_count;
    stage->pose = pose;
    stage->twists = pose.wants_twists ? uk_tape_add_leaves(tape, count) : 0;
    stage->drifts = pose.wants_drifts ? uk_tape_add_leaves(tape, count) : 0;
    stage->wrenches = stage->forces = 0;
}

static void reverse(void *data, uk_row first, double *adjoints) {
    const uk_pose_stage stage = uk_pose_stage_of(data, first);
    uk_pose_pass_back(&stage, (const uk_vec6 *)(adjoints + stage.wrenches), adjoints + stage.forces,
                      adjoints);
}

/* False when memory runs out. */
static bool open_stage(uk_staged_pose pose, uk_partials *partials, uk_pose_stage *stage) {
    static const uk_tape_kernel kernel = {uk_pose_stage_forward, reverse};
    if (partials->held_pose) {
        hold(pose, &partials->tape, partials->held_pose);
        *stage = *partials->held_pose;
        return true;
    }
    uk_row first = 0;
    uk_staged_pose *data =
        uk_tape_add_stage(&partials->tape, &kernel, uk_pose_stage_bytes(pose.tree),
                          18 * pose.tree->node_count + pose.tree->size, &first);
    if (data) {
        *data = pose;
        *stage = uk_pose_stage_of(data, first);
    }
    return data != NULL;
}

/* The change has the stage's second rows for its velocity's. */
static void close_stage(const uk_stepper *stepper, uk_pose_change change, const uk_vec6 *loads,
                        const uk_pose_stage *stage, uk_partials *partials, uk_pose_rows *rows) {
    stage_links(stepper->model, &change, loads, stage, partials);
    name_rows(stage, &partials->equations, rows);
    if (uk_params_move_links(&partials->params)) {
        add_parameters(stepper->model, change, loads, stage->maps, partials, rows);
    }
}

void uk_pose_record_start(const uk_stepper *stepper, uk_partials *partials) {
    uk_pose_stage stage;
    if (!open_stage(pose_of(stepper, false), partials, &stage)) {
        return;
    }
    uk_pose_map_start(stepper, stage.maps);
    memcpy(partials->start_position, partials->position, (size_t)stage.tree.size * sizeof(uk_row));
    const uk_pose_change change = {&stepper->start, stepper->velocity, partials->position,
                                   partials->velocity};
    close_stage(stepper, change, stepper->ladder.solver.loads, &stage, partials, &partials->start);
}

void uk_pose_record_end(uk_stepper *stepper, const uk_vec6 *loads, uk_partials *partials) {
    uk_pose_stage stage;
    if (!open_stage(pose_of(stepper, true), partials, &stage)) {
        return;
    }
    uk_vec6 *own = stepper->twists;
    uk_pose_map_end(stepper, stage.maps, own);
    for (int i = stage.tree.node_count - 1; i >= 0; i--) {
        const int parent = stage.tree.nodes[i].parent;
        stage.links[i].start = partials->start.twists[i];
        if (parent != UK_WORLD) {
            uk_pairs_store(uk_pairs_add(uk_pairs_load(&own[parent]), uk_pairs_load(&own[i])),
                           &own[parent]);
        }
    }
    const uk_pose_change change = {&stepper->end, stepper->next_velocity, partials->position,
                                   partials->start_position};
    close_stage(stepper, change, loads ? loads : own, &stage, partials, &partials->end);
}

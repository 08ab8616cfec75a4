/* The wide kernels that move frames, against the scalar walk that places them. */
#include <stdlib.h>

#include "src/model/frames.h"
#include "tests/c/building.h"

enum { MOST_LINKS = 20, MOST_NQ = 7 * MOST_LINKS + UK_PADDING };

/* Rounding alone, along chains of up to 60 joints and 20 m. */
static const double ROUNDING = 1e-12;

static int random_below(uint64_t *seed, int limit) {
    return (int)((random_unit(seed) + 1) / 2 * limit);
}

static void add_random_joints(uk_builder *builder, int body, bool is_root, uint64_t *seed) {
    if (is_root && random_below(seed, 2) == 0) {
        add_joint(builder, joint_of(NULL, body, UK_JOINT_FREE));
        return;
    }
    const uk_joint_type kinds[][3] = {{UK_JOINT_HINGE, UK_JOINT_HINGE, UK_JOINT_SLIDE},
                                      {UK_JOINT_SLIDE, UK_JOINT_HINGE, UK_JOINT_SLIDE},
                                      {UK_JOINT_SLIDE, UK_JOINT_BALL, UK_JOINT_SLIDE},
                                      {UK_JOINT_BALL, UK_JOINT_SLIDE, UK_JOINT_SLIDE}};
    const uk_joint_type *types = kinds[random_below(seed, 4)];
    for (int k = 0, count = 1 + random_below(seed, 3); k < count; k++) {
        uk_joint_spec joint = joint_of(NULL, body, types[k]);
        fill_random(seed, 1, joint.axis, 3);
        fill_random(seed, 0.3 * random_below(seed, 2), joint.position, 3);
        add_joint(builder, joint);
    }
}

/* Chains, forks and several roots. */
static uk_model *random_forest(int links, uint64_t *seed) {
    uk_builder *builder = new_builder(NULL);
    for (int i = 0; i < links; i++) {
        const int parent = random_below(seed, 2) ? i - 1 : random_below(seed, i + 1) - 1;
        uk_body_spec body = unit_body(NULL, parent);
        fill_random(seed, 0.5, body.position, 3);
        fill_random(seed, 1, body.quaternion, 4);
        fill_random(seed, 0.3, body.com, 3);
        set3(body.inertia, 0.1, 0.13, 0.17);
        add_random_joints(builder, add_body(builder, body), parent == UK_WORLD, seed);
    }
    return finish(builder);
}

typedef struct trial {
    uk_model *model;
    double velocity[MOST_NQ + UK_PADDING];
    uk_frames start;
    uk_frames advanced;
    uk_frames placed; /* Where `velocity` leads in DURATION. */
    void *memory;
} trial;

static const double DURATION = 0.25;

static void lay_out(trial *t, uk_layout *layout) {
    uk_frames_layout(&t->start, t->model, layout);
    uk_frames_layout(&t->advanced, t->model, layout);
    uk_frames_layout(&t->placed, t->model, layout);
}

static void open_trial(trial *t, int links, double move, uint64_t *seed) {
    *t = (trial){.model = random_forest(links, seed)};
    uk_layout layout = {0};
    lay_out(t, &layout);
    assert_true(uk_layout_allocate(&layout));
    lay_out(t, &layout);
    t->memory = layout.block;
    double qpos[MOST_NQ];
    double dq[MOST_NQ];
    uk_model_qpos0(t->model, qpos);
    fill_random(seed, 1, dq, t->model->nv);
    assert_succeeds(uk_model_integrate(t->model, qpos, dq, qpos, &error));
    uk_frames_place(t->model, qpos, &t->start);
    fill_random(seed, move, dq, t->model->nv);
    for (int j = 0; j < t->model->nv; j++) {
        t->velocity[j] = dq[t->model->dofs[j].qvel] / DURATION;
    }
    assert_succeeds(uk_model_integrate(t->model, qpos, dq, qpos, &error));
    uk_frames_place(t->model, qpos, &t->placed);
}

static void close_trial(trial *t) {
    free(t->memory);
    uk_model_free(t->model);
}

static void advance(trial *t, uk_span links) {
    uk_frames_advance(t->model, links, &t->start, t->velocity, DURATION, &t->advanced);
    uk_frames_carry_axes(t->model, links, &t->advanced, t->advanced.axes);
    uk_frames_complete(t->model, links, &t->advanced);
}

static void assert_vec3_near(uk_vec3 actual, uk_vec3 expected) {
    assert_near(uk_vec3_norm(uk_vec3_sub(actual, expected)), 0, ROUNDING);
}

static void assert_quat_near(uk_quat actual, uk_quat expected) {
    assert_near(actual.w, expected.w, ROUNDING);
    assert_vec3_near(uk_quat_vector(actual), uk_quat_vector(expected));
}

/* A placed tree takes a new origin, and an advanced one keeps its old. */
static void assert_link_arrived(const trial *t, int i) {
    const uk_link_frame *start = &t->start.links[i];
    const uk_link_frame *end = &t->advanced.links[i];
    const uk_link_frame *placed = &t->placed.links[i];
    const uk_vec3 drift = uk_vec3_sub(placed->origin, start->origin);
    assert_memory_equal(&end->origin, &start->origin, sizeof end->origin);
    assert_vec3_near(end->position, uk_vec3_add(placed->position, drift));
    assert_vec3_near(end->com, uk_vec3_add(placed->com, drift));
    assert_vec3_near(end->com_travel, uk_vec3_sub(uk_vec3_add(placed->com, drift), start->com));
    assert_quat_near(end->rotation, placed->rotation);
    for (int r = 0; r < 3; r++) {
        assert_vec3_near(end->matrix.row[r], placed->matrix.row[r]);
    }
    assert_vec3_near(uk_pose_apply(end->motion, start->position), end->position);
    assert_quat_near(uk_quat_multiply(end->motion.rotation, start->rotation), placed->rotation);
    const uk_tree_node node = t->model->tree.nodes[i];
    for (int j = node.first; j < node.first + node.count; j++) {
        const uk_vec6 *axis = &t->advanced.axes[j];
        assert_vec3_near(uk_angular(axis), uk_angular(&t->placed.axes[j]));
        assert_vec3_near(uk_velocity_at(axis, drift), uk_linear(&t->placed.axes[j]));
    }
}

/* Up to 4 rad a joint, so that a group has lanes on both sides of the series' limit. */
static void test_advanced_frames_are_those_of_the_integrated_pose(void **state) {
    (void)state;
    const double moves[] = {0, 1e-6, 0.1, 1.5, 4};
    uint64_t seed = 1;
    for (int round = 0; round < 5 * MOST_LINKS; round++) {
        trial t;
        open_trial(&t, 1 + round / 5, moves[round % 5], &seed);
        advance(&t, uk_all_links(t.model));
        for (int i = 0; i < t.model->tree.node_count; i++) {
            assert_link_arrived(&t, i);
        }
        for (int m = 0; m < t.model->motion_count; m++) {
            assert_quat_near(uk_motion_rotation(t.model, &t.advanced, m),
                             t.placed.motions[m].rotation);
        }
        close_trial(&t);
    }
}

/* Islands move one tree at a time, in groups that the others share. */
static void test_trees_advanced_in_turn_get_the_bits_of_all_at_once(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int links = 1; links <= MOST_LINKS; links++) {
        trial t;
        open_trial(&t, links, 1.5, &seed);
        advance(&t, uk_all_links(t.model));
        uk_link_frame frames[MOST_LINKS];
        uk_vec6 axes[MOST_NQ];
        memcpy(frames, t.advanced.links, (size_t)links * sizeof *frames);
        memcpy(axes, t.advanced.axes, (size_t)t.model->nv * sizeof *axes);

        uk_frames_advance(t.model, uk_all_links(t.model), &t.start, t.velocity, NAN, &t.advanced);
        for (int end = links; end > 0; end = t.model->links[end - 1].root) {
            advance(&t, (uk_span){t.model->links[end - 1].root, end});
        }

        assert_memory_equal(t.advanced.links, frames, (size_t)links * sizeof *frames);
        assert_memory_equal(t.advanced.axes, axes, (size_t)t.model->nv * sizeof *axes);
        close_trial(&t);
    }
}

static void test_inertias_in_groups_are_those_of_single_links_and_go_no_further(void **state) {
    (void)state;
    uint64_t seed = 3;
    trial t;
    open_trial(&t, MOST_LINKS, 0, &seed);
    for (int count = 0; count <= MOST_LINKS; count++) {
        uk_mat6 inertias[MOST_LINKS + UK_PADDING] = {0};
        uk_link_inertias(t.model->links, t.start.links, count, inertias);
        for (int i = 0; i < MOST_LINKS + UK_PADDING; i++) {
            const uk_mat6 expected =
                i < count ? uk_link_inertia(&t.model->links[i], &t.start.links[i]) : (uk_mat6){0};
            for (int r = 0; r < 6; r++) {
                assert_all_near(inertias[i].row[r].v, expected.row[r].v, 6, ROUNDING);
            }
        }
    }
    close_trial(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_advanced_frames_are_those_of_the_integrated_pose),
        cmocka_unit_test(test_trees_advanced_in_turn_get_the_bits_of_all_at_once),
        cmocka_unit_test(test_inertias_in_groups_are_those_of_single_links_and_go_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

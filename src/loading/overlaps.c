#include "src/loading/overlaps.h"

#include <stdlib.h>
#include <string.h>

#include "src/collision/distance.h"
#include "src/loading/ball_tree.h"
#include "src/model/frames.h"
#include "src/model/pairs.h"
#include "src/support/error.h"
#include "ukemi/loops.h"

/* m. Shapes that are between these apart touch, and what their joints can do decides. */
static const double deep = -1e-4;
static const double clear = 1e-3;
static const double rounding = 1e-7; /* m: of a mesh's single-precision vertices. */
/* How far a joint is moved to try that. */
static const double trial_angle = 0.1;  /* rad */
static const double trial_shift = 5e-3; /* m */

/* Links that all lie in one place would give a warning for every two of them. */
enum { MAX_OVERLAPS = 20000 };
/* Geoms that all lie in one place take time for every two of them, even if none may collide. */
enum { MAX_NEAR_PAIRS = 10000000 };

typedef struct candidate {
    int geom;
    int robot;
    uk_vec3 middle; /* Of a ball round it, in its link's frame. */
    double radius;
} candidate;

typedef struct survey {
    uk_model *model;
    const char *const *kept;
    uk_error *error;
    uk_simulation *simulation; /* NULL until there are loops to close. */
    uk_search search;          /* Its model is NULL until some pair is near enough to measure. */
    uk_frames frames[2];       /* At the state, and advanced from there by nothing. */
    uk_key_map pins;           /* The pairs of links that an active closure joins. */
    double *state;
    double *closure_gaps;
    int *robots; /* bodies: for the top of a robot, another that it is joined to, or itself. */
    candidate *candidates;
    uk_ball_tree tree; /* Of the robot in hand. */
    int *near;         /* geoms: scratch. */
    int count;
    int overlap_count;
    int near_pair_count; /* In the pose in hand. */
} survey;

static void lay_out(survey *s, uk_layout *layout) {
    uk_frames_layout(&s->frames[0], s->model, layout);
    uk_frames_layout(&s->frames[1], s->model, layout);
    uk_search_layout(&s->search, s->model, layout);
    UK_TAKE(layout, s->tree.balls, s->model->description.geoms.count);
    UK_TAKE(layout, s->tree.nodes, s->model->description.geoms.count);
    UK_TAKE(layout, s->near, s->model->description.geoms.count);
    UK_TAKE(layout, s->state, uk_model_nx(s->model));
    UK_TAKE(layout, s->closure_gaps, 2 * s->model->description.closures.count);
    UK_TAKE(layout, s->robots, s->model->description.bodies.count);
    UK_TAKE(layout, s->candidates, s->model->description.geoms.count);
}

/* A robot is a free body, or else a child of the world, with all that hangs from it. */
static int top_of(const uk_model *model, int body) {
    const uk_description *description = &model->description;
    if (model->bodies[body].link != UK_WORLD) {
        const uk_link *root = &model->links[model->links[model->bodies[body].link].root];
        body = root->body;
        const int joint = model->motions[root->first_motion].joint;
        if (description->joints.items[joint].type == UK_JOINT_FREE) {
            return body;
        }
    }
    while (description->bodies.items[body].parent != UK_WORLD) {
        body = description->bodies.items[body].parent;
    }
    return body;
}

static int robot_of(const survey *s, int body) {
    int robot = top_of(s->model, body);
    while (s->robots[robot] != robot) {
        s->robots[robot] = s->robots[s->robots[robot]];
        robot = s->robots[robot];
    }
    return robot;
}

static uint64_t pin_key(int a, int b) {
    return (uint64_t)(uint32_t)(a < b ? a : b) << 32U | (uint32_t)(a < b ? b : a);
}

/* Those that an active closure joins count as one. */
static uk_status join_robots(survey *s) {
    const uk_description *description = &s->model->description;
    for (int b = 0; b < description->bodies.count; b++) {
        s->robots[b] = b;
    }
    for (int c = 0; c < description->closures.count; c++) {
        const uk_closure_spec *closure = &description->closures.items[c];
        int ends[2] = {closure->child, closure->parent};
        if (closure->inactive || closure->type == UK_CLOSE_TENDONS || ends[0] < 0 || ends[1] < 0) {
            continue;
        }
        if (closure->type == UK_CLOSE_BODIES &&
            !uk_key_map_set(&s->pins,
                            pin_key(s->model->bodies[ends[0]].link, s->model->bodies[ends[1]].link),
                            c)) {
            return UK_FAIL_MEMORY(s->error);
        }
        for (int i = 0; i < 2; i++) {
            const bool is_joint = closure->type == UK_CLOSE_JOINTS;
            ends[i] = robot_of(s, is_joint ? description->joints.items[ends[i]].body : ends[i]);
        }
        s->robots[ends[0]] = ends[1];
    }
    return UK_OK;
}

/* Whether an active closure joins the two bodies, or any that are welded to them. */
static bool are_pinned(const survey *s, const int geoms[2]) {
    const uk_placement *places = s->model->geoms;
    return uk_key_map_get(&s->pins, pin_key(places[geoms[0]].link, places[geoms[1]].link)) >= 0;
}

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    return a->robot != b->robot ? a->robot - b->robot : a->geom - b->geom;
}

static void list_candidates(survey *s) {
    const uk_model *model = s->model;
    for (int g = 0; g < model->description.geoms.count; g++) {
        const uk_geom_spec *geom = &model->description.geoms.items[g];
        if (geom->body == UK_WORLD || geom->shape == UK_SHAPE_PLANE ||
            !(geom->contype | geom->conaffinity)) {
            continue;
        }
        const uk_solid solid = uk_solid_of(model, g, model->surfaces[g]);
        if (uk_solid_exists(&solid)) {
            s->candidates[s->count++] =
                (candidate){.geom = g,
                            .robot = robot_of(s, geom->body),
                            .middle = uk_pose_apply(model->geoms[g].pose, solid.middle),
                            .radius = solid.bound};
        }
    }
    qsort(s->candidates, (size_t)s->count, sizeof *s->candidates, compare_candidates);
}

/* A robot comes to rest with its loops closed. Loops that cannot close are left as they are. */
static uk_status close_loops(survey *s) {
    UK_TRY(s->simulation ? UK_OK : uk_simulation_create(s->model, NULL, &s->simulation, s->error));
    UK_TRY(uk_simulation_set_state(s->simulation, s->state, s->error));
    uk_simulation_closure_gaps(s->simulation, s->closure_gaps);
    bool is_open = false;
    for (int i = 0; i < 2 * s->model->description.closures.count; i++) {
        is_open = is_open || (s->closure_gaps[i] > rounding &&
                              !s->model->description.closures.items[i / 2].inactive);
    }
    if (!is_open) {
        return UK_OK;
    }
    const uk_status status = uk_simulation_assemble(s->simulation, NULL, 0, NULL);
    if (status == UK_OK) {
        uk_simulation_state(s->simulation, s->state);
    }
    return status == UK_NO_MEMORY ? UK_FAIL_MEMORY(s->error) : UK_OK;
}

static uk_status measure(survey *s, const int geoms[2], double *gap) {
    if (!s->search.model) {
        uk_search_init(&s->search, s->model);
    }
    uk_touch touch;
    if (!uk_touch_closest(&touch, &s->search, (const uk_frames *[]){&s->frames[0], &s->frames[1]},
                          geoms)) {
        return UK_FAIL_MEMORY(s->error);
    }
    *gap = touch.start.gap;
    return UK_OK;
}

/* With a hinge or slide above `link` moved on by `travel`. Only that link's frames need follow. */
static uk_status measure_moved(survey *s, const int geoms[2], int link, int motion, double travel,
                               double *gap) {
    const uk_link_frame rest[2] = {s->frames[0].links[link], s->frames[1].links[link]};
    const uk_vec6 *axis = &s->frames[0].axes[s->model->motions[motion].dof];
    const uk_vec3 anchor = s->frames[0].motions[motion].anchor;
    const uk_quat turn = uk_quat_exp(uk_vec3_scale(travel, uk_angular(axis)));
    const uk_vec3 pivot = uk_vec3_add_scaled(anchor, travel, uk_velocity_at(axis, anchor));
    for (int time = 0; time < 2; time++) {
        uk_link_frame *frame = &s->frames[time].links[link];
        frame->position =
            uk_vec3_add(pivot, uk_quat_rotate(turn, uk_vec3_sub(frame->position, anchor)));
        frame->rotation = uk_quat_multiply(turn, frame->rotation);
        frame->matrix = uk_quat_matrix(frame->rotation);
        frame->com = uk_frame_point(frame, s->model->links[link].inertia.com);
    }
    const uk_status status = measure(s, geoms, gap);
    s->frames[0].links[link] = rest[0];
    s->frames[1].links[link] = rest[1];
    return status;
}

static double within_range(const uk_joint_spec *joint, double value) {
    return fmin(fmax(value, joint->range[0]), joint->range[1]);
}

typedef struct freedom {
    bool parts;      /* Some joint can move the two clear of each other, or slides between them. */
    bool is_blocked; /* Some hinge presses them together whichever way it turns. */
} freedom;

static uk_status try_motion(survey *s, const int geoms[2], int link, int index, double rest_gap,
                            freedom *found) {
    const uk_motion *motion = &s->model->motions[index];
    if (motion->type == UK_JOINT_BALL) {
        return UK_OK;
    }
    const bool is_hinge = motion->type == UK_JOINT_HINGE;
    const double rest = s->state[motion->qpos];
    double widest = -INFINITY;
    for (int sign = -1; sign <= 1; sign += 2) {
        double gap = 0;
        const double moved = within_range(&s->model->description.joints.items[motion->joint],
                                          rest + sign * (is_hinge ? trial_angle : trial_shift));
        UK_TRY(measure_moved(s, geoms, link, index, moved - rest, &gap));
        widest = fmax(widest, gap);
    }
    found->parts = found->parts || widest > clear || (!is_hinge && rest_gap > -rounding);
    found->is_blocked = found->is_blocked || (is_hinge && widest < -rounding);
    return UK_OK;
}

/* Tries the joints between the two. A link's number is above its parent's. */
static uk_status try_joints(survey *s, const int geoms[2], double gap, freedom *found) {
    const uk_model *model = s->model;
    int links[2] = {model->geoms[geoms[0]].link, model->geoms[geoms[1]].link};
    while (links[0] != links[1] && !found->parts) {
        const int side = links[1] > links[0];
        int *lower = &links[side];
        const uk_link *link = &model->links[*lower];
        for (int i = 0; i < link->motion_count; i++) {
            UK_TRY(try_motion(s, geoms, model->geoms[geoms[side]].link, link->first_motion + i, gap,
                              found));
        }
        *lower = model->tree.nodes[*lower].parent;
    }
    return UK_OK;
}

static bool is_kept(const char *const *kept, const char *first, const char *second) {
    for (; kept && kept[0]; kept += 2) {
        if ((strcmp(kept[0], first) == 0 && strcmp(kept[1], second) == 0) ||
            (strcmp(kept[0], second) == 0 && strcmp(kept[1], first) == 0)) {
            return true;
        }
    }
    return false;
}

static uk_status check_pair(survey *s, const int geoms[2], const char *pose) {
    uk_description *description = &s->model->description;
    const uk_geom_spec *a = &description->geoms.items[geoms[0]];
    const uk_geom_spec *b = &description->geoms.items[geoms[1]];
    const char *names[2] = {description->bodies.items[a->body].name,
                            description->bodies.items[b->body].name};
    if (!uk_geoms_may_collide(s->model, geoms[0], geoms[1]) ||
        uk_geoms_pair(s->model, geoms[0], geoms[1]) || is_kept(s->kept, names[0], names[1])) {
        return UK_OK;
    }
    double gap = 0;
    freedom found = {0};
    UK_TRY(measure(s, geoms, &gap));
    if (gap >= deep && gap < clear) {
        found.is_blocked = are_pinned(s, geoms); /* No one joint can move them apart. */
        UK_TRY(found.is_blocked ? UK_OK : try_joints(s, geoms, gap, &found));
    }
    if (found.parts || (gap > -rounding && !found.is_blocked)) {
        return UK_OK;
    }
    if (++s->overlap_count > MAX_OVERLAPS) {
        return UK_FAIL_AT(s->error, UK_BAD_MODEL, description->options.source, b->line,
                          "bodies \"%s\" and \"%s\" overlap %s, past the limit of %d such pairs; "
                          "move the bodies apart, or turn their collisions off",
                          names[0], names[1], pose, MAX_OVERLAPS);
    }
    uk_error warning;
    uk_error_write(&warning, NULL, 0,
                   "bodies \"%s\" and \"%s\" do not collide with each other, as their geoms \"%s\" "
                   "and \"%s\" %s %.3g mm %s; the option keep_overlaps overrides this",
                   names[0], names[1], a->name, b->name,
                   gap > -rounding ? "jam a joint from a gap of" : "overlap by", 1000 * fabs(gap),
                   pose);
    UK_TRY(uk_description_warn(description, b->line, warning.message, s->error));
    return uk_model_exclude(s->model, a->body, b->body, s->error);
}

/* Two of these meet if their geoms may be within `clear` of each other. */
static uk_ball ball_of(const survey *s, const candidate *c) {
    const int link = s->model->geoms[c->geom].link;
    const uk_link_frame *frame = &s->frames[0].links[link];
    return (uk_ball){.centre = uk_vec3_add(frame->origin, uk_frame_point(frame, c->middle)),
                     .radius = c->radius + clear / 2,
                     .number = c->geom,
                     .link = link};
}

static uk_status refuse_crowd(const survey *s, int geom, const char *pose) {
    const uk_description *description = &s->model->description;
    const uk_geom_spec *spec = &description->geoms.items[geom];
    return UK_FAIL_AT(
        s->error, UK_BAD_MODEL, description->options.source, spec->line,
        "geom \"%s\" takes the model past the limit of %d pairs of geoms that lie close "
        "together %s; use fewer geoms, or set keep_overlaps",
        spec->name, MAX_NEAR_PAIRS, pose);
}

static uk_status check_robot(survey *s, const candidate *own, int count, const char *pose) {
    s->tree.count = count;
    for (int i = 0; i < count; i++) {
        s->tree.balls[i] = ball_of(s, &own[i]);
    }
    uk_ball_tree_build(&s->tree);
    for (int i = 0; i < count; i++) {
        const uk_ball ball = ball_of(s, &own[i]);
        const int near_count = uk_ball_tree_find(&s->tree, &ball, s->near);
        s->near_pair_count += near_count;
        if (s->near_pair_count > MAX_NEAR_PAIRS) {
            return refuse_crowd(s, own[i].geom, pose);
        }
        for (int k = 0; k < near_count; k++) {
            UK_TRY(check_pair(s, (const int[]){own[i].geom, s->near[k]}, pose));
        }
    }
    return UK_OK;
}

/* At the survey's state, which `pose` describes. */
static uk_status check_pose(survey *s, const char *pose) {
    const uk_model *model = s->model;
    UK_TRY(model->description.closures.count > 0 && s->count > 1 ? close_loops(s) : UK_OK);
    uk_frames_place(model, s->state, &s->frames[0]);
    uk_frames_stand(model, &s->frames[0], &s->frames[1]);
    s->near_pair_count = 0;
    for (int first = 0, end = 1; first < s->count; end++) {
        if (end == s->count || s->candidates[end].robot != s->candidates[first].robot) {
            UK_TRY(check_robot(s, s->candidates + first, end - first, pose));
            first = end;
        }
    }
    return UK_OK;
}

/* Where qpos0 is out of range, the limits take the robot to this pose. True if that is so. */
static bool move_into_range(survey *s) {
    bool has_moved = false;
    for (int j = 0; j < s->model->description.joints.count; j++) {
        if (s->model->description.joints.items[j].type == UK_JOINT_BALL) {
            continue;
        }
        double *coordinate = &s->state[s->model->joints[j].qpos];
        const double allowed = within_range(&s->model->description.joints.items[j], *coordinate);
        has_moved = has_moved || allowed != *coordinate;
        *coordinate = allowed;
    }
    return has_moved;
}

static uk_status check_poses(survey *s) {
    const uk_description *description = &s->model->description;
    UK_TRY(join_robots(s));
    list_candidates(s);
    uk_model_qpos0(s->model, s->state);
    UK_TRY(check_pose(s, "at qpos0"));
    UK_TRY(move_into_range(s) ? check_pose(s, "at the pose within limits nearest qpos0") : UK_OK);
    for (int k = 0; k < description->keyframes.count; k++) {
        const uk_keyframe *key = &description->keyframes.items[k];
        uk_error pose;
        uk_error_write(&pose, NULL, 0, "in keyframe \"%s\"", key->name);
        memcpy(s->state, key->qpos, (size_t)key->qpos_count * sizeof *s->state);
        UK_TRY(check_pose(s, pose.message));
    }
    return UK_OK;
}

static uk_status check_names(const uk_model *model, const char *const *names, uk_error *error) {
    int count = 0;
    for (int index = 0; names && names[count]; count++) {
        UK_TRY(uk_model_find(model, UK_BODY, names[count], &index, error));
    }
    return count % 2 == 0
               ? UK_OK
               : UK_FAIL(error, UK_BAD_ARGUMENT,
                         "kept_overlaps has %d names; it needs two for each pair of bodies", count);
}

uk_status uk_exclude_overlaps(uk_model *model, const uk_load_options *options, uk_error *error) {
    UK_TRY(check_names(model, options->kept_overlaps, error));
    if (options->keep_overlaps || model->description.options.no_contact) {
        return UK_OK;
    }
    survey s = {.model = model, .kept = options->kept_overlaps, .error = error};
    uk_layout layout = {0};
    lay_out(&s, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(&s, &layout);
    const uk_status status = check_poses(&s);
    uk_simulation_free(s.simulation);
    uk_search_free(&s.search);
    uk_key_map_free(&s.pins);
    free(layout.block);
    return status;
}

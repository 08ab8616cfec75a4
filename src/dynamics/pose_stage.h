/* What pose_rows.h records piece by piece, and the wrenches that follow, as one stage of a tape.
 * A step's two poses would else be half of its tape. */
#ifndef UK_DYNAMICS_POSE_STAGE_H
#define UK_DYNAMICS_POSE_STAGE_H

#include "src/dynamics/pose_rows.h"
#include "src/dynamics/stepper.h"

/* Each fills the partials' twists and drifts of its pose, as far as anything may need them. It sets
 * the equations' wrenches to the change in the links' own, and their forces to the turning of the
 * axes under the links' loads. At the start a link's wrench is  incoming - carried. */
void uk_pose_record_start(const uk_stepper *stepper, uk_partials *partials);
/* At the end it is  carried - inertia twist.  `loads` sums those over each subtree, with any other
 * impulses; NULL if there are none. */
void uk_pose_record_end(uk_stepper *stepper, const uk_vec6 *loads, uk_partials *partials);

/* Braces read those of the start, and ties those of the end. */
static inline bool uk_pose_wants_drifts(const uk_stepper *stepper, bool is_end) {
    const uk_linkage *linkage = &stepper->model->linkage;
    return is_end ? linkage->end_tie > linkage->first_tie : stepper->bracing.any;
}

/* Then the links' own wrenches are gathered into the forces; see pose_matrices.h. At the end pose
 * those are left to the projection, in the matrices' `end`. */
static inline bool uk_pose_takes_matrices(const uk_stepper *stepper, bool is_end,
                                          const uk_partials *partials) {
    return partials->equations.wants_matrices && !uk_pose_wants_drifts(stepper, is_end) &&
           !uk_params_move_links(&partials->params);
}

/* The rest is shared with pose_maps.c, pose_matrices.c, pose_sweep.c and pose_reverse.c. */

/* A link's wrench is a map of each of these: its twist, its drift, and its twist at the start. */
typedef enum uk_pose_cause { UK_BY_TWIST, UK_BY_DRIFT, UK_BY_START, UK_POSE_CAUSES } uk_pose_cause;
enum { UK_MAP_ENTRIES = 16 };

/* The stage's data are this, its maps, room for the reverse sweep, its axes and its links. */
typedef struct uk_staged_pose {
    const uk_tree *tree;
    bool is_end; /* Then no velocity changes. */
    bool wants_twists;
    bool wants_drifts;
} uk_staged_pose;

typedef struct uk_staged_axis {
    uk_vec6 axis;
    uk_vec6 rate;  /* Drift per unit of position. */
    uk_vec6 slope; /* Force per unit of twist. */
    uk_row position;
    uk_row velocity;
    int completes; /* The axes of the motion that it is the last of, or 0. */
} uk_staged_axis;

typedef struct uk_staged_link {
    uk_row6 start; /* Its twist there. */
    bool is_fork;  /* It has a child other than the next link. */
} uk_staged_link;

/* A stage's data, and the first of each kind of its rows. */
typedef struct uk_pose_stage {
    uk_staged_pose pose;
    uk_tree tree;
    ptrdiff_t padded;         /* The count of links. */
    struct uk_wide_map *maps; /* For each group of links, one for each cause. */
    uk_vec6 *shares;          /* For each cause, each link's adjoint of it. */
    uk_staged_axis *axes;
    uk_staged_link *links;
    uk_row twists;
    uk_row wrenches;
    uk_row forces;
    uk_row drifts;
} uk_pose_stage;

static inline size_t uk_pose_stage_bytes(const uk_tree *tree) {
    const size_t per_cause = UK_MAP_ENTRIES * sizeof(double) + sizeof(uk_vec6);
    return sizeof(uk_staged_pose) +
           (size_t)uk_padded(tree->node_count) * UK_POSE_CAUSES * per_cause +
           (size_t)tree->size * sizeof(uk_staged_axis) +
           (size_t)tree->node_count * sizeof(uk_staged_link);
}

static inline uk_pose_stage uk_pose_stage_of(uk_staged_pose *pose, uk_row first) {
    const uk_tree tree = *pose->tree;
    const ptrdiff_t padded = uk_padded(tree.node_count);
    double *maps = (double *)(pose + 1);
    uk_vec6 *shares = (uk_vec6 *)(maps + padded * UK_POSE_CAUSES * UK_MAP_ENTRIES);
    uk_staged_axis *axes = (uk_staged_axis *)(shares + padded * UK_POSE_CAUSES);
    return (uk_pose_stage){*pose,
                           tree,
                           padded,
                           (struct uk_wide_map *)maps,
                           shares,
                           axes,
                           (uk_staged_link *)(axes + tree.size),
                           first,
                           first + 6 * tree.node_count,
                           first + 12 * tree.node_count,
                           first + 12 * tree.node_count + tree.size};
}

void uk_pose_map_start(const uk_stepper *stepper, struct uk_wide_map *maps);
/* From the links' `velocities`. This also writes each one's wrench. Both arrays are padded. */
void uk_pose_map_end(const uk_stepper *stepper, const uk_vec6 *velocities, struct uk_wide_map *maps,
                     uk_vec6 *wrenches);
uk_mat6 uk_pose_map_matrix(const struct uk_wide_map *maps, int link, uk_pose_cause cause);

void uk_pose_stage_forward(void *data, uk_row first, struct uk_sheet sheet);
void uk_pose_stage_reverse(void *data, uk_row first, double *adjoints);

#endif

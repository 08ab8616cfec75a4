/* What pose_rows.h records piece by piece, and the wrenches that follow, as one stage of a tape.
 * A step's two poses would else be half of its tape. */
#ifndef UK_DYNAMICS_POSE_STAGE_H
#define UK_DYNAMICS_POSE_STAGE_H

#include "src/dynamics/pose_rows.h"
#include "src/dynamics/stepper.h"

/* Each fills the partials' twists and drifts of its pose, as far as anything may need them. It sets
 * the equations' wrenches to the change in the links' own, and their forces to the turning of the
 * axes under the links' loads and what the partials' own slopes give. At the start a link's wrench
 * is  incoming - carried. */
void uk_pose_record_start(const uk_stepper *stepper, uk_partials *partials);
/* At the end it is  carried - inertia twist.  `loads` sums those over each subtree, with any other
 * impulses; NULL if there are none. */
void uk_pose_record_end(uk_stepper *stepper, const uk_vec6 *loads, uk_partials *partials);

/* If the partials have a held pose, the stage goes there, and its part of the wrenches and forces
 * is left out of the rows. Its twists and drifts are leaves of the tape. No parameter may then move
 * the links.
 *
 * The rest is shared with the files that sweep a stage, and pose_maps.c. */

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
    uk_own_slopes own;
    uk_row position;
    uk_row second; /* As in those slopes. */
    int completes; /* The axes of the motion that it is the last of, or 0. */
} uk_staged_axis;

typedef struct uk_staged_link {
    uk_row6 start; /* Its twist there. */
    bool is_fork;  /* It has a child other than the next link. */
} uk_staged_link;

/* A stage's data, and the first of each kind of its rows. A held one has 0 for those it lacks. */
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
/* This also writes each link's wrench, in a padded array. */
void uk_pose_map_end(const uk_stepper *stepper, struct uk_wide_map *maps, uk_vec6 *wrenches);
uk_mat6 uk_pose_map_matrix(const struct uk_wide_map *maps, int link, uk_pose_cause cause);

void uk_pose_stage_forward(void *data, uk_row first, struct uk_sheet sheet);
/* From the adjoints of its wrenches and forces. */
void uk_pose_pass_back(const uk_pose_stage *stage, const uk_vec6 *wrenches, const double *forces,
                       double *adjoints);

/* What is known of a held stage's adjoints, for a sheet's width of cotangents. */
typedef struct uk_pose_adjoints {
    uk_matrix forces;
    double *wrenches;   /* A sheet, with six rows for each link. */
    double *room;       /* As large. */
    bool reaches_start; /* At the end pose: the tape has passed adjoints to the start's twists. */
} uk_pose_adjoints;

/* Adds those of its positions and velocities, and at the end pose of the start's positions. */
void uk_pose_sweep_back(const uk_pose_stage *stage, const uk_pose_stage *start,
                        uk_pose_adjoints given, struct uk_sheet adjoints);

#endif

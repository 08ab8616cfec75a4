/* What pose_rows.h records piece by piece, and the wrenches that follow, as one stage of a tape.
 * A step's two poses would else be half of its tape. */
#ifndef UK_DYNAMICS_POSE_STAGE_H
#define UK_DYNAMICS_POSE_STAGE_H

#include "src/dynamics/pose_rows.h"

typedef struct uk_pose_loading {
    const uk_vec6 *loads;   /* As in uk_pose_record_axes. */
    const uk_row6 *earlier; /* links: twists at an earlier pose, or NULL. */
} uk_pose_loading;

/* Fills the twists and drifts of `rows`; the drifts only if some gauge may need them. Sets the
 * equations' wrenches by the partials' maps, and their forces to the turning of the axes. */
void uk_pose_record_loaded(const uk_model *model, uk_pose_change change, uk_pose_loading loading,
                           uk_partials *partials, uk_pose_rows *rows);

/* The rest is shared with pose_sweep.c. The stage's data are this, its links and then its axes. */
typedef struct uk_staged_pose {
    const uk_tree *tree;
    bool has_earlier;
} uk_staged_pose;

typedef struct uk_staged_link {
    uk_link_maps maps;
    uk_row6 earlier;
    bool stores_drift;
} uk_staged_link;

typedef struct uk_staged_axis {
    uk_vec6 axis;
    uk_vec6 rate;  /* Drift per unit of position. */
    uk_vec6 slope; /* Force per unit of twist. */
    uk_row position;
    uk_row velocity;
    int completes; /* The axes of the motion that it is the last of, or 0. */
} uk_staged_axis;

/* A stage's data, and the first of each kind of its rows. */
typedef struct uk_pose_stage {
    uk_tree tree;
    bool has_earlier;
    uk_staged_link *links;
    uk_staged_axis *axes;
    uk_row twists;
    uk_row drifts;
    uk_row wrenches;
    uk_row forces;
} uk_pose_stage;

static inline uk_pose_stage uk_pose_stage_of(void *data, uk_row first) {
    uk_staged_pose *pose = data;
    const int count = pose->tree->node_count;
    uk_staged_link *links = (uk_staged_link *)(pose + 1);
    return (uk_pose_stage){*pose->tree,
                           pose->has_earlier,
                           links,
                           (uk_staged_axis *)(links + count),
                           first,
                           first + 6 * count,
                           first + 12 * count,
                           first + 18 * count};
}

void uk_pose_stage_forward(void *data, uk_row first, struct uk_sheet sheet);

#endif

/* What a step reads of its frames at every iterate, kept for groups of links or axes side by side.
 *
 * Work on a span of links takes in whole groups. What it repeats for the neighbours comes out as it
 * was. The frames' arrays are padded to whole groups with zeros, which give finite numbers and no
 * turn. */
#ifndef UK_MODEL_FRAME_GROUPS_H
#define UK_MODEL_FRAME_GROUPS_H

#include "src/math/wide.h"
#include "src/model/frames.h"

/* The first begins after the frames' fixed axes. */
typedef struct uk_axis_group {
    uk_wide_spatial axis; /* After uk_frames_place. */
    /* After uk_frames_advance: a hinge's own move, less the zero of its dual part. */
    uk_wide_quat turn;
    uk_wide3 dual;
} uk_axis_group;

typedef struct uk_link_group {
    uk_wide3 com;
    /* After uk_frames_advance. */
    uk_wide_quat turn;
    uk_wide3 shift;
    uk_wide3 com_travel;
} uk_link_group;

/* The groups that hold a span. */
static inline uk_span uk_groups_of(uk_span records) {
    return (uk_span){records.first / UK_WIDTH, uk_group_count(records.end)};
}

#endif

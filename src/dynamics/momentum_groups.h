/* The links' momenta, kept for groups of links side by side; see frame_groups.h. */
#ifndef UK_DYNAMICS_MOMENTUM_GROUPS_H
#define UK_DYNAMICS_MOMENTUM_GROUPS_H

#include "src/model/frame_groups.h"

typedef struct uk_momentum_group {
    uk_wide mass;
    uk_wide33 tensor; /* About the com, in world axes at the start. */
    uk_wide_spatial momentum;
    /* After uk_links_evaluate. */
    uk_wide_turn turn;
    uk_wide_spatial carried;
    /* After uk_links_differentiate: h d(carried spin) / d(turn of the end pose). */
    uk_wide33 spin_block;
} uk_momentum_group;

#endif

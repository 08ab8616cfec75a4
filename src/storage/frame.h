/* A recording's frame. A chunk of frames holds one field for each. */
#ifndef UK_STORAGE_FRAME_H
#define UK_STORAGE_FRAME_H

#include "src/storage/instant.h"

enum { UK_TAG_FRAME = 1 };

typedef struct uk_stored_frame {
    uk_instant instant;
    uk_slice ctrl; /* Empty for zeros. */
    uk_step_info info;
} uk_stored_frame;

static const uk_stored_field uk_frame_fields[] = {
    UK_INSTANT_FIELDS(uk_stored_frame),
    UK_STORED(4, UK_REAL_SLICE, uk_stored_frame, ctrl),
    UK_STORED(5, UK_INTEGERS, uk_stored_frame, info.iterations),
    UK_STORED(6, UK_INTEGERS, uk_stored_frame, info.substeps),
    UK_STORED(7, UK_INTEGERS, uk_stored_frame, info.converged),
    UK_STORED(8, UK_REALS, uk_stored_frame, info.residual),
    {0},
};

#endif

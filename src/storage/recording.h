/* A recording that is open for reading. It holds one chunk at a time. */
#ifndef UK_STORAGE_RECORDING_H
#define UK_STORAGE_RECORDING_H

#include <stdio.h>

#include "src/storage/chunks.h"
#include "ukemi/recording.h"

enum { UK_BOOKMARKS = 2048 };

/* Where a chunk begins. */
typedef struct uk_bookmark {
    int64_t offset;
    int frame;
} uk_bookmark;

struct uk_recording {
    const uk_model *model;
    char *path;
    FILE *file;
    int64_t file_size;
    int frame_count;
    bool is_cut_short;
    uk_error warning;

    /* Of every `stride`th chunk of frames. When they run out, every other one is dropped. */
    uk_bookmark bookmarks[UK_BOOKMARKS];
    int bookmark_count;
    int stride;

    UK_ARRAY(unsigned char) chunk;
    int64_t next_offset; /* Of the chunk after that one; 0 when the place is lost. */
    uk_slice unread;     /* Its rest, */
    int next_frame;      /* which begins with this frame. */
};

#endif

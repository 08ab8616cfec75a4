/* What the writers of all formats share. They run in the C locale, and may leave a failed write for
 * the next read, or the closing of the file, to report. */
#ifndef UK_EXPORT_EXPORTER_H
#define UK_EXPORT_EXPORTER_H

#include <stdint.h>

#include "src/storage/whole_file.h"
#include "src/support/error.h"
#include "ukemi/export.h"

enum { UK_POSE_SIZE = 7 }; /* The first entries of a body's state. */

typedef struct uk_exporter {
    uk_recording *recording;
    const uk_model *model;
    int frame_count;
    int body_count;
    uk_export_options options;
    uk_whole_file file;
    uk_error *error;

    /* The frame last read. */
    uk_simulation *simulation;
    double *ctrl;
    uk_step_info info;

    double *scratch; /* Room for a state, or for all the bodies' states. */
} uk_exporter;

/* Fails if a write has, or if the caller wants to stop. Reading a frame does this too. */
uk_status uk_exporter_check(const uk_exporter *exporter);
uk_status uk_exporter_read(uk_exporter *exporter, int frame);
/* UK_POSE_SIZE numbers for each body, in `scratch`. */
const double *uk_exporter_poses(const uk_exporter *exporter);
/* Takes one character off UTF-8 text. A byte that begins none gives U+FFFD. */
uint32_t uk_take_character(const char **text);

uk_status uk_export_csv(uk_exporter *exporter);
uk_status uk_export_npz(uk_exporter *exporter);
uk_status uk_export_glb(uk_exporter *exporter);
uk_status uk_export_gltf(uk_exporter *exporter);

#endif

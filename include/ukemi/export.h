/* Writes a recording in a format that other programs read, with no more memory for a longer one. */
#ifndef UKEMI_EXPORT_H
#define UKEMI_EXPORT_H

#include "ukemi/recording.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_export_options {
    size_t size;
    const char *format; /* "csv", "npz", "glb" or "gltf". NULL takes the path's suffix. */
    /* Unless NULL, it is called often. Nonzero ends the export with UK_STOPPED. */
    int (*should_stop)(void *context);
    void *context;
} uk_export_options;
#define UK_EXPORT_OPTIONS_INIT {.size = sizeof(uk_export_options)}

/* The file is written whole or not at all. Only CSV can go to a pipe. `options` may be NULL. */
UK_API uk_status uk_recording_export(uk_recording *recording, const char *path,
                                     const uk_export_options *options, uk_error *error);

/* How the header of a CSV export begins: the columns of the time, the state and the controls, for
 * a program that writes rows as it runs. It has no line break. */
UK_API uk_status uk_model_csv_columns(const uk_model *model, uk_bytes *text, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

/* Reads URDF and MJCF, told apart by content. */
#ifndef UKEMI_LOAD_H
#define UKEMI_LOAD_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_load_options {
    size_t size;
    double timestep;                  /* s; 0 takes the file's, else 0.01. */
    int floating;                     /* Nonzero frees a URDF's root link. */
    int ground;                       /* Nonzero adds a plane at z = 0. */
    const char *const *package_paths; /* Folders that hold ROS packages; ends with NULL. */
} uk_load_options;
#define UK_LOAD_OPTIONS_INIT {.size = sizeof(uk_load_options)}

/* `options` may be NULL. On failure `*model` is left as it was. */
UK_API uk_status uk_model_load(const char *path, const uk_load_options *options, uk_model **model,
                               uk_error *error);
/* The same from `length` bytes in memory. `path` names the text in messages, and may be NULL. */
UK_API uk_status uk_model_load_text(const char *text, size_t length, const char *path,
                                    const uk_load_options *options, uk_model **model,
                                    uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

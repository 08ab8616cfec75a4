/* Writes a model as a file that loads again and moves the same. */
#ifndef UKEMI_SAVE_H
#define UKEMI_SAVE_H

#include "ukemi/export.h"
#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes URDF if `path` ends in ".urdf", else MJCF, whole or not at all. A model that the format
 * cannot hold gives UK_BAD_MODEL. A URDF's meshes go beside it, as PATH.NUMBER.obj. */
UK_API uk_status uk_model_save(const uk_model *model, const char *path, uk_error *error);
/* The same, with a way to stop it. The options' `format` is "mjcf" or "urdf". They may be NULL. */
UK_API uk_status uk_model_export(const uk_model *model, const char *path,
                                 const uk_export_options *options, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

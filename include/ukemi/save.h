/* Writes a model as a file that loads again and moves the same. */
#ifndef UKEMI_SAVE_H
#define UKEMI_SAVE_H

#include "ukemi/model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes URDF if `path` ends in ".urdf", else MJCF, whole or not at all. A model that the format
 * cannot hold gives UK_BAD_MODEL. A URDF's meshes go beside it, as PATH.NUMBER.obj. */
UK_API uk_status uk_model_save(const uk_model *model, const char *path, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

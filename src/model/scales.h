/* What a model learns from its mass matrix at qpos0. */
#ifndef UK_MODEL_SCALES_H
#define UK_MODEL_SCALES_H

#include "src/model/model.h"

/* Fills `scales`, from `original` if there is one, and decides which springs are stiff. Refuses a
 * joint that moves no mass. */
uk_status uk_model_measure(uk_model *model, const uk_model *original, uk_error *error);

#endif

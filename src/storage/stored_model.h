/* A model as the content of a chunk. */
#ifndef UK_STORAGE_STORED_MODEL_H
#define UK_STORAGE_STORED_MODEL_H

#include "src/storage/fields.h"
#include "ukemi/model.h"

/* model_writer.c. Reads the visual meshes, unless that has been done. */
void uk_put_model(uk_encoder *encoder, const uk_model *model);
/* The same for two models of the same physics, whatever their names, looks and source. */
uk_status uk_model_fingerprint(const uk_model *model, uint64_t *fingerprint, uk_error *error);

/* model_reader.c. Checks all that the builder would. */
uk_status uk_get_model(const uk_decoder *decoder, uk_slice content, uk_model **model);

#endif

/* Brings what a builder collected to the form that description.h promises. */
#ifndef UK_MODEL_NORMALIZE_H
#define UK_MODEL_NORMALIZE_H

#include "src/model/description.h"

/* Each object's own numbers must be valid. Fields that an object's type does not use become zero.
 * After a failure the description is fit only to be freed. */
uk_status uk_description_normalize(uk_description *description, uk_error *error);
/* All of that but adding the geoms' masses to their bodies. A second call changes nothing. */
uk_status uk_description_tidy(uk_description *description, uk_error *error);

#endif

/* Which geoms may collide, and with what friction: MJCF's rules. */
#ifndef UK_MODEL_PAIRS_H
#define UK_MODEL_PAIRS_H

#include "src/model/model.h"

typedef struct uk_friction {
    double mu;
    double shares[2]; /* d(mu) / d(each geom's coefficient) */
} uk_friction;

/* Indexes the description's pairs and exclusions. */
uk_status uk_model_index_pairs(uk_model *model, uk_error *error);
/* Adds a warning for each kind of pair that ought to collide and cannot. */
uk_status uk_model_warn_of_pairs(uk_model *model, uk_error *error);

bool uk_geoms_may_collide(const uk_model *model, int first, int second);
uk_friction uk_geoms_friction(const uk_model *model, int first, int second);

#endif

/* How two geoms' friction and restitution combine: an explicit pair's, else those of the geom of
 * higher priority, else the larger. */
#ifndef UK_MODEL_MATERIALS_H
#define UK_MODEL_MATERIALS_H

#include "src/model/model.h"
#include "src/model/params.h"

typedef struct uk_coefficient {
    double value;
    double shares[2];   /* Its derivative in each geom's */
    uk_field fields[2]; /* parameter of this name. */
} uk_coefficient;

/* `field` is one of the frictions, or the restitution. */
uk_coefficient uk_geoms_coefficient(const uk_model *model, const int geoms[2], uk_field field);
/* 1, 3, 4 or 6. */
int uk_geoms_condim(const uk_model *model, const int geoms[2]);

enum { UK_NO_AXIS = -1, UK_PAIR_AXIS = 2 };
/* Which of the two geoms has the friction axis that counts. A pair's has MuJoCo's tangents. */
int uk_geoms_axis_owner(const uk_model *model, const int geoms[2]);

/* Whether any contact may need more than one round cone of friction on still surfaces. */
bool uk_model_has_rich_friction(const uk_model *model);
bool uk_model_has_restitution(const uk_model *model);

#endif

/* What of a model URDF can hold, which is less than MJCF can. */
#ifndef UK_EXPORT_URDF_LIMITS_H
#define UK_EXPORT_URDF_LIMITS_H

#include "src/export/model_file.h"

/* Refuses a model that would move differently once written, and names the cause. */
uk_status uk_urdf_check(const uk_model *model, uk_stop stop, uk_error *error);

bool uk_urdf_collides(const uk_geom_spec *geom);
/* The first coupling whose child the joint is, or NULL. */
const uk_closure_spec *uk_urdf_mimic_of(const uk_description *description, int joint);

#endif

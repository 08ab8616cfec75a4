/* Mass properties of geoms and bodies. The algebra of uk_inertia is declared in model.h. */
#ifndef UK_MODEL_INERTIA_H
#define UK_MODEL_INERTIA_H

#include "src/model/description.h"

/* Moves the mass of each geom into its body, then scales all bodies to the options' total mass, if
 * there is one. References must be in range, and quaternions unit. */
uk_status uk_inertia_gather(uk_description *description, uk_error *error);

#endif

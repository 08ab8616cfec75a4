/* Who owns a model's visuals, and the shapes that are made of them for drawing. */
#ifndef UK_MODEL_VISUALS_H
#define UK_MODEL_VISUALS_H

#include "src/model/description.h"
#include "ukemi/appearance.h"

/* Holds a reference to each mesh. The names are the description's. */
typedef struct uk_appearance {
    UK_ARRAY(uk_drawn_shape) shapes;
    int first_visual;                      /* Those before it come from geoms. */
    UK_ARRAY(const char *) missing_meshes; /* Paths of the files that gave no shape. */
} uk_appearance;

void uk_appearance_free(uk_appearance *appearance); /* Accepts NULL. */

/* Copies the strings and shares the mesh. False when memory runs out. */
bool uk_visuals_append(uk_description *description, uk_visual_spec visual);
void uk_visuals_release(uk_description *description); /* Their strings and meshes. */

#endif

/* Turns a model's geoms and visuals into the shapes that are drawn. */
#ifndef UK_APPEARANCE_SHAPES_H
#define UK_APPEARANCE_SHAPES_H

#include "src/model/model.h"
#include "src/model/visuals.h"

/* Made on first use, from any thread. It lives as long as the model. */
uk_status uk_model_appearance(const uk_model *model, const uk_appearance **appearance,
                              uk_error *error);

/* The visual that is drawn as this shape and needs no file. It borrows the name and the mesh. */
uk_visual_spec uk_visual_of_shape(const uk_drawn_shape *shape);

#endif

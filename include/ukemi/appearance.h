/* What a viewer draws of a model: its geoms, and then its visuals. */
#ifndef UKEMI_APPEARANCE_H
#define UKEMI_APPEARANCE_H

#include "ukemi/builder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The name and the mesh live as long as the model. */
typedef struct uk_drawn_shape {
    size_t size;
    const char *name; /* Of the geom or visual; the parts of one share it. */
    int body;         /* Or UK_WORLD. */
    uk_shape shape;
    int is_visual; /* Nonzero: drawn by default. */
    int collides;
    double dimensions[3]; /* A plane's half-lengths are 0 where it is to be drawn endless. */
    double position[3];   /* In the body's frame. */
    double quaternion[4]; /* Likewise. */
    double rgba[4];       /* sRGB and opacity, from 0 to 1. */
    const uk_mesh *mesh;  /* Of a mesh shape, with triangles. The hull, if that is what collides. */
} uk_drawn_shape;
#define UK_DRAWN_SHAPE_INIT {.size = sizeof(uk_drawn_shape)}

/* The first of these calls reads the visual meshes. One that is missing or broken is left out, and
 * a body that is left with nothing to show shows what it collides with. */
UK_API uk_status uk_model_shape_count(const uk_model *model, int *count, uk_error *error);
UK_API uk_status uk_model_shape(const uk_model *model, int index, uk_drawn_shape *shape,
                                uk_error *error);
/* The files that were left out, from index 0; `*path` becomes NULL past the last. A model that was
 * stored has none. */
UK_API uk_status uk_model_missing_mesh(const uk_model *model, int index, const char **path,
                                       uk_error *error);

/* Triangles to draw any shape with, in its own frame and counter-clockwise from outside. An endless
 * plane is 20 m wide. The caller releases the mesh. */
UK_API uk_status uk_drawn_shape_mesh(const uk_drawn_shape *shape, const uk_mesh **mesh,
                                     uk_error *error);

#ifdef __cplusplus
}
#endif
#endif

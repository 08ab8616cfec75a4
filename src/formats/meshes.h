/* The meshes of one load. The reader holds a reference to each, so callers release none. */
#ifndef UK_FORMATS_MESHES_H
#define UK_FORMATS_MESHES_H

#include "src/formats/reader.h"
#include "src/math/rotation.h"

/* The mesh that the load options give for a name, or NULL. Accepts NULL. */
const uk_mesh *uk_reader_given_mesh(const uk_reader *reader, const char *name);

/* Takes over the result of a call that makes a mesh. A failure is laid at the element's line. */
uk_status uk_reader_keep_mesh(uk_reader *reader, const uk_element *element, uk_status status,
                              const uk_mesh *mesh, const uk_error *cause);

/* Reads `path`, which the model calls `name`, unless it has been read before. */
uk_status uk_reader_load_mesh(uk_reader *reader, const uk_element *element, const char *name,
                              const char *path, const uk_mesh **mesh);

/* A copy of `original` with its vertices moved by `pose`, and then given the options. The name in
 * those counts only if the original has none. */
uk_status uk_reader_adapt_mesh(uk_reader *reader, const uk_element *element,
                               const uk_mesh *original, uk_pose pose, uk_mesh_options options,
                               const uk_mesh **mesh);

/* For the `concave_meshes` option: makes the geom concave, or warns that its mesh cannot be. */
uk_status uk_reader_make_concave(uk_reader *reader, const uk_element *element, uk_geom_spec *geom);

#endif

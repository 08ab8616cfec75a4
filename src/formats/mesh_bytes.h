/* Rewrites, in place, the forms of STL and OBJ that Assimp refuses or misreads. */
#ifndef UK_FORMATS_MESH_BYTES_H
#define UK_FORMATS_MESH_BYTES_H

#include "src/formats/files.h"

/* Each is false for a file that is cut short, which Assimp might take for a smaller mesh. */
bool uk_tidy_stl(uk_file_bytes *bytes);
bool uk_tidy_obj(uk_file_bytes *bytes);

#endif

/* What the MJCF and URDF writers share. All need the C locale. */
#ifndef UK_EXPORT_MODEL_FILE_H
#define UK_EXPORT_MODEL_FILE_H

#include <stdio.h>

#include "solvers/array.h"
#include "solvers/stop.h"
#include "src/model/model.h"
#include "src/storage/whole_file.h"
#include "src/support/pool.h"

/* Files that go with a model's. They are finished, but get their names only once it is too. */
typedef struct uk_side_files {
    UK_ARRAY(uk_whole_file) files;
    uk_pool paths;
} uk_side_files;

uk_status uk_write_mjcf(const uk_model *model, FILE *file, uk_stop stop, uk_error *error);
uk_status uk_write_urdf(const uk_model *model, const char *path, FILE *file, uk_side_files *meshes,
                        uk_stop stop, uk_error *error);

/* Each loop asks at each item that looks through the whole model, and every so many of a mesh's. */
enum { UK_MESH_ITEMS_BETWEEN_QUESTIONS = 1024 };
uk_status uk_check_saving(uk_stop stop, uk_error *error);

static inline uk_status uk_check_saving_mesh(uk_stop stop, int item, uk_error *error) {
    return item % UK_MESH_ITEMS_BETWEEN_QUESTIONS == 0 ? uk_check_saving(stop, error) : UK_OK;
}

static inline const char *uk_xml_body_name(const uk_description *description, int body) {
    return body == UK_WORLD ? "world" : description->bodies.items[body].name;
}

void uk_xml_raw(FILE *file, const char *text);
void uk_xml_escaped(FILE *file, const char *text);
/* Separated by spaces, each with as few digits as give its bits back. */
void uk_xml_list(FILE *file, const double *values, int count);

/* Attributes, each behind a space. */
void uk_xml_text(FILE *file, const char *name, const char *text);
void uk_xml_numbers(FILE *file, const char *name, const double *values, int count);
void uk_xml_number(FILE *file, const char *name, double value);

#endif

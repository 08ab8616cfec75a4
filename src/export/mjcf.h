/* What the parts of the MJCF writer share. */
#ifndef UK_EXPORT_MJCF_H
#define UK_EXPORT_MJCF_H

#include "src/export/model_file.h"

void uk_mjcf_open_tag(FILE *file, int depth, const char *tag, const char *name /* or NULL */);
void uk_mjcf_put_unless_zero(FILE *file, const char *name, const double *values, int count);
/* Equal ends mean no limit in MJCF, so they are parted by a rounding error. */
void uk_mjcf_put_range(FILE *file, const char *name, const double *range);

/* Children of `custom`, named KIND.OBJECT.FIELD. */
typedef struct uk_custom_name {
    const char *kind;
    const char *object;
    const char *field;
} uk_custom_name;
void uk_mjcf_write_numeric(FILE *file, uk_custom_name name, const double *values, int count);
void uk_mjcf_write_text(FILE *file, uk_custom_name name, const char *text);

/* mjcf_mechanism.c: the sections `tendon`, `equality` and `actuator`, and their custom entries. */
uk_status uk_mjcf_write_mechanism(const uk_model *model, FILE *file, uk_stop stop, uk_error *error);
void uk_mjcf_write_mechanism_custom(const uk_description *description, FILE *file);

/* mjcf_sensors.c: the section `sensor`. */
uk_status uk_mjcf_write_sensors(const uk_description *description, FILE *file, uk_error *error);
/* Sets, for each body whose inertial frame a sensor uses, the quaternion that it gives that frame.
 */
void uk_mjcf_find_sensed_axes(const uk_description *description, const double **axes);

#endif

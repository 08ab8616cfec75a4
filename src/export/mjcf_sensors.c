/* A model's sensors as MJCF. */
#include <string.h>

#include "src/export/mjcf.h"
#include "src/formats/mjcf/sensor_tags.h"
#include "src/model/objects.h"
#include "src/model/sensors.h"
#include "src/support/error.h"

void uk_mjcf_find_sensed_axes(const uk_description *description, const double **axes) {
    for (int i = 0; i < 2 * description->sensors.count; i++) {
        const uk_sensor_spec *sensor = &description->sensors.items[i / 2];
        const uk_sensed *sensed = i % 2 ? &sensor->reference : &sensor->object;
        if (uk_sensor_has_object(sensor->type) && sensed->is_inertial && !axes[sensed->index]) {
            axes[sensed->index] = sensed->axes;
        }
    }
}

static const char *name_of(const uk_description *description, const uk_sensed *sensed) {
    return sensed->kind == UK_BODY ? uk_xml_body_name(description, sensed->index)
                                   : uk_object_name(description, sensed->kind, sensed->index);
}

static const char *frame_type(const uk_sensed *sensed) {
    return sensed->kind == UK_BODY && !sensed->is_inertial ? "xbody" : uk_object_word(sensed->kind);
}

static void write_sensor(FILE *file, const uk_description *description,
                         const uk_sensor_spec *sensor) {
    const char *attribute = uk_sensor_tags[sensor->type].attribute;
    uk_mjcf_open_tag(file, 2, uk_sensor_tags[sensor->type].tag, sensor->name);
    if (sensor->type == UK_SENSOR_BLANK) {
        (void)fprintf(file, " dim=\"%d\"", sensor->count);
    }
    if (attribute && strcmp(attribute, "objname") == 0) {
        uk_xml_text(file, "objtype", frame_type(&sensor->object));
    }
    if (attribute) {
        uk_xml_text(file, attribute, name_of(description, &sensor->object));
    }
    if (sensor->reference.index != UK_WORLD) {
        uk_xml_text(file, "reftype", frame_type(&sensor->reference));
        uk_xml_text(file, "refname", name_of(description, &sensor->reference));
    }
    uk_mjcf_put_unless_zero(file, "cutoff", &sensor->cutoff, 1);
    uk_xml_raw(file, "/>\n");
}

uk_status uk_mjcf_write_sensors(const uk_description *description, FILE *file, uk_error *error) {
    const uk_sensor_spec *compass = NULL;
    uk_xml_raw(file, "  <sensor>\n");
    for (int i = 0; i < description->sensors.count; i++) {
        const uk_sensor_spec *sensor = &description->sensors.items[i];
        write_sensor(file, description, sensor);
        if (sensor->type != UK_SENSOR_MAGNETOMETER) {
            continue;
        }
        if (compass && uk_vec3_norm(uk_vec3_sub(uk_vec3_load(compass->field),
                                                uk_vec3_load(sensor->field))) > 0) {
            return UK_FAIL(error, UK_BAD_MODEL,
                           "MJCF has one magnetic field, but sensors \"%s\" and \"%s\" are in two",
                           compass->name, sensor->name);
        }
        compass = sensor;
    }
    uk_xml_raw(file, "  </sensor>\n");
    if (compass) {
        uk_xml_raw(file, "  <option");
        uk_xml_numbers(file, "magnetic", compass->field, 3);
        uk_xml_raw(file, "/>\n");
    }
    return UK_OK;
}

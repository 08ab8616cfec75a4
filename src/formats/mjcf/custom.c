/* What MJCF has no attribute for: entries of `custom` that are named like parameters. */
#include "src/formats/mjcf/internal.h"

#define GEOM_FIELDS "restitution cross_friction friction_axis surface_velocity shape"

static const char pyramid_name[] = "pyramid_cone";

/* Why an entry named after a geom or a pair can have no effect, or NULL. */
static uk_status find_fault(uk_mjcf *mjcf, const char *name, const char **fault) {
    const bool is_geom = uk_starts_with(name, "geom.");
    const char *start = strchr(name, '.') + 1;
    const char *dot = strrchr(start, '.');
    if (!dot || !uk_has_word(is_geom ? GEOM_FIELDS : "restitution", dot + 1)) {
        *fault = is_geom ? "the fields of a geom here are " GEOM_FIELDS
                         : "the field of a pair here is restitution";
        return UK_OK;
    }
    const char *object = uk_pool_copy(&mjcf->reader->pool, start, (size_t)(dot - start));
    if (!object) {
        return UK_FAIL_MEMORY(mjcf->reader->error);
    }
    if (!uk_name_table_find(is_geom ? &mjcf->reader->geom_names : &mjcf->pairs, object)) {
        *fault =
            is_geom ? "the file has no geom of that name" : "the file has no pair of that name";
    }
    return UK_OK;
}

uk_status uk_mjcf_declare_custom(uk_mjcf *mjcf, const uk_element *element) {
    const char *name = uk_element_attribute(element, "name");
    if (!name || !(uk_starts_with(name, "geom.") || uk_starts_with(name, "pair."))) {
        return UK_OK;
    }
    const char *fault = NULL;
    UK_TRY(find_fault(mjcf, name, &fault));
    if (fault) {
        return uk_reader_warn(mjcf->reader, element, "is not honoured; %s", fault);
    }
    uk_name *entry = NULL;
    UK_TRY(uk_require_attribute(mjcf->reader, element, "data"));
    return uk_reader_declare(mjcf->reader, &mjcf->custom, element, name, &entry);
}

uk_status uk_mjcf_read_custom_options(const uk_reader *reader, uk_builder_options *options) {
    UK_FOR_CHILDREN(section, reader->root, "custom") {
        UK_FOR_CHILDREN(numeric, section, "numeric") {
            const char *name = uk_element_attribute(numeric, "name");
            if (name && strcmp(name, pyramid_name) == 0) {
                double flag = 0;
                UK_TRY(uk_read_number(reader, numeric, "data", UK_FINITE, &flag));
                options->pyramid_cone = flag != 0;
            }
        }
    }
    return UK_OK;
}

/* `entry` becomes NULL if there is none. */
static uk_status find_entry(uk_mjcf *mjcf, const char *kind, const char *name, const char *field,
                            const uk_element **entry) {
    *entry = NULL;
    if (!name || mjcf->custom.count == 0) {
        return UK_OK;
    }
    uk_pool *pool = &mjcf->reader->pool;
    const char *object = uk_pool_join(pool, kind, name);
    const char *key = object ? uk_pool_join(pool, object, field) : NULL;
    if (!key) {
        return UK_FAIL_MEMORY(mjcf->reader->error);
    }
    const uk_name *found = uk_name_table_find(&mjcf->custom, key);
    *entry = found ? found->element : NULL;
    return UK_OK;
}

static uk_status read_restitution(uk_mjcf *mjcf, const char *kind, const char *name,
                                  double *restitution) {
    const uk_element *entry = NULL;
    UK_TRY(find_entry(mjcf, kind, name, ".restitution", &entry));
    UK_TRY(uk_read_number(mjcf->reader, entry, "data", UK_NOT_NEGATIVE, restitution));
    return *restitution > 1
               ? UK_REFUSE(mjcf->reader, entry, "data is %g; it must be from 0 to 1", *restitution)
               : UK_OK;
}

static uk_status read_direction(uk_mjcf *mjcf, uk_geom_spec *geom) {
    const uk_element *axis = NULL;
    const uk_element *cross = NULL;
    UK_TRY(find_entry(mjcf, "geom.", geom->name, ".friction_axis", &axis));
    UK_TRY(find_entry(mjcf, "geom.", geom->name, ".cross_friction", &cross));
    UK_TRY(uk_read_vector(mjcf->reader, axis, "data", 3, geom->friction_axis));
    if ((axis || cross) && uk_vec3_norm(uk_vec3_load(geom->friction_axis)) == 0) {
        return UK_REFUSE(mjcf->reader, cross ? cross : axis,
                         "needs a direction as geom.%s.friction_axis, such as 1 0 0", geom->name);
    }
    geom->cross_friction = geom->friction;
    return uk_read_number(mjcf->reader, cross, "data", UK_NOT_NEGATIVE, &geom->cross_friction);
}

static uk_status read_cone(uk_mjcf *mjcf, uk_geom_spec *geom) {
    const uk_element *entry = NULL;
    int keyword = 0;
    UK_TRY(find_entry(mjcf, "geom.", geom->name, ".shape", &entry));
    if (!entry) {
        return UK_OK;
    }
    UK_TRY(uk_read_keyword(mjcf->reader, entry, "data", "cone", &keyword));
    if (geom->shape != UK_SHAPE_CYLINDER) {
        return UK_REFUSE(mjcf->reader, entry,
                         "needs a geom of type cylinder, which sizes the cone");
    }
    geom->shape = UK_SHAPE_CONE;
    return UK_OK;
}

uk_status uk_mjcf_customize_geom(uk_mjcf *mjcf, uk_geom_spec *geom) {
    const uk_element *entry = NULL;
    UK_TRY(find_entry(mjcf, "geom.", geom->name, ".surface_velocity", &entry));
    int count = 3;
    UK_TRY(uk_read_list(mjcf->reader, entry, "data", (uk_number_list){UK_FINITE, 3, 6},
                        geom->surface_velocity, &count));
    if (count % 3 != 0) {
        return UK_REFUSE(mjcf->reader, entry, "data has %d values; it needs 3 or 6", count);
    }
    UK_TRY(read_restitution(mjcf, "geom.", geom->name, &geom->restitution));
    UK_TRY(read_direction(mjcf, geom));
    return read_cone(mjcf, geom);
}

uk_status uk_mjcf_customize_pair(uk_mjcf *mjcf, const char *name, uk_pair_spec *pair) {
    return read_restitution(mjcf, "pair.", name, &pair->restitution);
}

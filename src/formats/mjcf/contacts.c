/* `pair` and `exclude`. */
#include "src/formats/mjcf/internal.h"

/* A pair's friction has defaults of its own: it never comes from the geoms. */
static uk_status read_pair_friction(uk_mjcf *mjcf, const uk_mjcf_layer *layer, double *sliding) {
    double friction[5] = {1, 1};
    int frictionless = 0;
    UK_TRY(uk_mjcf_partial_list(mjcf, layer, "friction", (uk_number_list){UK_NOT_NEGATIVE, 1, 5},
                                friction, NULL));
    UK_TRY(uk_mjcf_read_condim(mjcf, layer, mjcf->settings.enabled.contact, &frictionless));
    *sliding = frictionless ? 0 : friction[0];
    if (!frictionless && friction[0] != friction[1]) {
        return uk_reader_warn(mjcf->reader, uk_mjcf_setter(layer, "friction"),
                              "friction is %g along one tangent and %g along the other, which is "
                              "not honoured; the first acts in every direction",
                              friction[0], friction[1]);
    }
    return UK_OK;
}

static uk_status read_pair(uk_mjcf *mjcf, const uk_element *element) {
    static const char *const attributes[] = {"geom1", "geom2"};
    uk_reader *reader = mjcf->reader;
    uk_pair_spec pair = UK_PAIR_SPEC_INIT;
    pair.line = element->line;
    for (int i = 0; i < 2; i++) {
        uk_name *name = NULL;
        UK_TRY(
            uk_reader_resolve(reader, &reader->geom_names, "geom", element, attributes[i], &name));
        uk_added_geom *geom = name->record;
        geom->paired = true;
        pair.geoms[i] = geom->index;
    }
    uk_mjcf_layer layer;
    UK_TRY(uk_mjcf_apply_defaults(mjcf, element, mjcf->main_class, &layer));
    UK_TRY(read_pair_friction(mjcf, &layer, &pair.friction));
    UK_TRY(uk_mjcf_warn_of_attributes(mjcf, &layer));
    return uk_builder_add_pair(reader->builder, &pair, reader->error);
}

static uk_status read_exclusion(const uk_mjcf *mjcf, const uk_element *element) {
    const uk_reader *reader = mjcf->reader;
    uk_name *first = NULL;
    uk_name *second = NULL;
    UK_TRY(uk_reader_resolve(reader, &mjcf->bodies, "body", element, "body1", &first));
    UK_TRY(uk_reader_resolve(reader, &mjcf->bodies, "body", element, "body2", &second));
    return uk_builder_exclude(reader->builder, *(const int *)first->record,
                              *(const int *)second->record, reader->error);
}

uk_status uk_mjcf_read_contact(uk_mjcf *mjcf, const uk_element *element) {
    return uk_element_is(element, "pair") ? read_pair(mjcf, element)
                                          : read_exclusion(mjcf, element);
}

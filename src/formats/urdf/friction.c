/* URDF itself has no friction coefficient, so each simulator has added its own. */
#include "src/formats/urdf/internal.h"

/* These tags hold their number as a `value` or as text. */
static uk_status read_coefficient(const uk_reader *reader, const uk_element *element,
                                  double *friction) {
    const char *attribute = uk_element_attribute(element, "value") ? "value" : NULL;
    return uk_read_number(reader, element, attribute, UK_NOT_NEGATIVE, friction);
}

/* The last coefficient in a `gazebo` element, or NULL. */
static const uk_element *find_coefficient(const uk_element *gazebo) {
    const uk_element *found = NULL;
    for (const uk_element *element = gazebo->first_child; element;) {
        found = uk_element_is(element, "mu1 mu") ? element : found;
        element = uk_element_after(element, gazebo, uk_element_is(element, UK_GAZEBO_SURFACE));
    }
    return found;
}

uk_status uk_urdf_find_gazebo_friction(const uk_urdf *urdf) {
    UK_FOR_CHILDREN(gazebo, urdf->reader->root, "gazebo") {
        const uk_element *coefficient = find_coefficient(gazebo);
        const char *reference = uk_element_attribute(gazebo, "reference");
        const uk_name *name = uk_name_table_find(&urdf->links, reference);
        if (coefficient && name) {
            uk_urdf_link *link = name->record;
            link->gazebo_friction = coefficient;
        } else if (coefficient) { /* Published files have these, and Gazebo loads them. */
            UK_TRY(uk_reader_warn(urdf->reader, gazebo,
                                  "reference \"%s\" names no link, so its friction is not honoured",
                                  reference ? reference : ""));
        }
    }
    return UK_OK;
}

/* Later readings win: Drake's is the most specific, as it belongs to one shape. */
uk_status uk_urdf_read_friction(const uk_reader *reader, const uk_urdf_link *link,
                                const uk_element *collision, double *friction) {
    const uk_element *bullet = uk_element_child(link->element, "contact");
    const uk_element *drake = uk_element_child(collision, UK_DRAKE_SURFACE);
    UK_TRY(read_coefficient(reader, link->gazebo_friction, friction));
    UK_TRY(read_coefficient(reader, uk_element_child(bullet, "lateral_friction"), friction));
    UK_TRY(read_coefficient(reader, uk_element_child(drake, UK_DRAKE_STATIC_FRICTION), friction));
    return read_coefficient(reader, uk_element_child(drake, UK_DRAKE_SLIDING_FRICTION), friction);
}

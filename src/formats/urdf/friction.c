/* URDF itself has no friction coefficient, so each simulator has added its own. */
#include "src/formats/urdf/internal.h"

/* These tags hold their number as a `value` or as text. */
static uk_status read_coefficient(const uk_reader *reader, const uk_element *element,
                                  double *friction) {
    const char *attribute = uk_element_attribute(element, "value") ? "value" : NULL;
    return uk_read_number(reader, element, attribute, UK_NOT_NEGATIVE, friction);
}

void uk_urdf_find_gazebo_friction(const uk_urdf *urdf) {
    UK_FOR_CHILDREN(gazebo, urdf->reader->root, "gazebo") {
        const uk_name *name =
            uk_name_table_find(&urdf->links, uk_element_attribute(gazebo, "reference"));
        if (!name) {
            continue;
        }
        uk_urdf_link *link = name->record;
        for (const uk_element *element = gazebo->first_child; element;) {
            if (uk_element_is(element, "mu1 mu")) {
                link->gazebo_friction = element;
            }
            element = uk_element_after(element, gazebo, uk_element_is(element, UK_GAZEBO_SURFACE));
        }
    }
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

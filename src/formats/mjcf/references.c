/* Names, and the attributes that refer to them, in whatever order the file has them. */
#include "src/formats/mjcf/internal.h"
#include "src/formats/paths.h"

typedef struct name_space {
    const char *kind;
    uk_name_table *names;
    const char *parents; /* Elements with these parents and tags declare a name. */
    const char *tags;
    const char *references; /* Attributes that use one. */
} name_space;

/* An asset with no name takes its file's, less folder and extension. */
static uk_status find_name(uk_reader *reader, const uk_element *element, const char **name) {
    *name = uk_element_attribute(element, "name");
    const char *stem = uk_element_attribute(element, "file");
    if (*name || !stem) {
        return UK_OK;
    }
    stem = uk_base_name(stem);
    const char *dot = strrchr(stem, '.');
    *name = uk_pool_copy(&reader->pool, stem, dot ? (size_t)(dot - stem) : strlen(stem));
    return *name ? UK_OK : UK_FAIL_MEMORY(reader->error);
}

static uk_status declare(uk_reader *reader, const name_space *space, const uk_element *element) {
    if (!uk_element_is(element, space->tags) || !uk_element_is(element->parent, space->parents)) {
        return UK_OK;
    }
    const char *text = NULL;
    uk_name *name = NULL;
    UK_TRY(find_name(reader, element, &text));
    return text ? uk_reader_declare(reader, space->names, element, text, &name) : UK_OK;
}

static uk_status check_references(const uk_reader *reader, const name_space *space,
                                  const uk_element *element) {
    for (int i = 0; i < element->attribute_count; i++) {
        const char *attribute = element->attributes[i].name;
        uk_name *name = NULL;
        if (uk_has_word(space->references, attribute) && uk_element_attribute(element, attribute)) {
            UK_TRY(uk_reader_resolve(reader, space->names, space->kind, element, attribute, &name));
        }
    }
    return UK_OK;
}

/* The caller's meshes need no element. */
static uk_status declare_given(uk_reader *reader, uk_name_table *names) {
    for (const uk_named_mesh *given = reader->options.meshes; given && given->name; given++) {
        if (!uk_name_table_find(names, given->name) &&
            !uk_name_table_add(names, &reader->pool, given->name)) {
            return UK_FAIL_MEMORY(reader->error);
        }
    }
    return UK_OK;
}

static uk_status check_name_space(uk_reader *reader, const name_space *space) {
    UK_FOR_DESCENDANTS(element, reader->root) {
        UK_TRY(declare(reader, space, element));
    }
    if (uk_has_word(space->parents, "asset")) {
        UK_TRY(declare_given(reader, space->names));
    }
    /* In other sections these attributes are colours, flags, or defaults that may go unused. */
    UK_FOR_CHILDREN(section, reader->root, "worldbody contact equality tendon actuator sensor") {
        UK_FOR_DESCENDANTS(element, section) {
            UK_TRY(check_references(reader, space, element));
        }
    }
    return UK_OK;
}

uk_status uk_mjcf_declare_names(uk_mjcf *mjcf) {
    uk_reader *reader = mjcf->reader;
    const name_space spaces[] = {
        {"body", &mjcf->bodies, UK_MJCF_CONTAINERS, "body", "body body1 body2"},
        {"joint", &mjcf->joints, UK_MJCF_CONTAINERS, "joint freejoint",
         "joint joint1 joint2 jointinparent"},
        {"geom", &reader->geom_names, UK_MJCF_CONTAINERS, "geom", "geom geom1 geom2"},
        {"site", &mjcf->sites, UK_MJCF_CONTAINERS, "site",
         "site site1 site2 refsite sidesite cranksite slidersite"},
        {"tendon", &mjcf->tendons, "tendon", NULL, "tendon tendon1 tendon2"},
        {"actuator", &mjcf->actuators, "actuator", NULL, "actuator"},
        {"pair", &mjcf->pairs, "contact", "pair", ""},
        {"mesh", &mjcf->meshes, "asset", "mesh", "mesh"},
        {"hfield", &mjcf->height_fields, "asset", "hfield", "hfield"},
    };
    uk_name *world = NULL;
    UK_TRY(uk_reader_declare(reader, &mjcf->bodies, reader->root, "world", &world));
    for (size_t i = 0; i < UK_COUNT_OF(spaces); i++) {
        UK_TRY(check_name_space(reader, &spaces[i]));
    }
    return UK_OK;
}

void uk_mjcf_set_record(const uk_name_table *names, const uk_element *element, void *record) {
    uk_name *name = uk_name_table_find(names, uk_element_attribute(element, "name"));
    if (name) {
        name->record = record;
    }
}

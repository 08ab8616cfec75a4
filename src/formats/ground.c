#include "src/formats/ground.h"

#include <limits.h>

static int lowest_priority(const uk_reader *reader) {
    int lowest = 0;
    for (const uk_added_geom *geom = reader->geoms; geom; geom = geom->next) {
        lowest = geom->priority < lowest ? geom->priority : lowest;
    }
    return lowest;
}

/* No mask reaches a geom that collides through explicit pairs alone. */
static uk_status pair_with_unmasked_geoms(uk_reader *reader, int ground) {
    for (const uk_added_geom *geom = reader->geoms; geom; geom = geom->next) {
        if (geom->pairs_only && geom->paired) {
            uk_pair_spec pair = UK_PAIR_SPEC_INIT;
            pair.geoms[0] = ground;
            pair.geoms[1] = geom->index;
            UK_TRY(uk_builder_add_pair(reader->builder, &pair, reader->error));
        }
    }
    return UK_OK;
}

uk_status uk_add_ground(uk_reader *reader) {
    const uk_name *name = uk_name_table_add_unique(&reader->geom_names, &reader->pool, "ground");
    if (!name) {
        return UK_FAIL_MEMORY(reader->error);
    }
    uk_geom_spec ground = UK_GEOM_SPEC_INIT;
    ground.name = name->text;
    ground.shape = UK_SHAPE_PLANE;
    ground.contype = UINT_MAX;
    ground.conaffinity = UINT_MAX;
    /* The larger coefficient acts unless priorities differ, so each geom keeps its own. */
    ground.friction = 0;
    ground.priority = lowest_priority(reader);
    int index = 0;
    UK_TRY(uk_builder_add_geom(reader->builder, &ground, &index, reader->error));
    return pair_with_unmasked_geoms(reader, index);
}

#include <stdlib.h>
#include <string.h>

#include "src/geometry/mesh.h"
#include "src/model/normalize.h"
#include "src/model/objects.h"
#include "src/model/validate.h"
#include "src/storage/chunks.h"
#include "src/storage/model_fields.h"
#include "src/storage/stored_model.h"
#include "src/support/encoding.h"

typedef struct model_reader {
    const uk_decoder *decoder;
    uk_description draft; /* Owns its arrays alone: texts lie in the data, and meshes below. */
    UK_ARRAY(const uk_mesh *) meshes;
    uk_stored_scales scales;
    uk_error cause; /* Why the draft is no model. */
} model_reader;

#define APPEND(reader, array, item)                                                                \
    (UK_RESERVE(array, (array).count + 1) ? ((array).items[(array).count++] = (item), UK_OK)       \
                                          : UK_FAIL_MEMORY((reader)->decoder->error))

/* Passes on the result of a call that was given `cause`. */
static uk_status blame_data(model_reader *reader, uk_status status) {
    if (status == UK_OK) {
        return UK_OK;
    }
    const uk_decoder *decoder = reader->decoder;
    uk_mend_utf8(reader->cause.message);
    return status == UK_NO_MEMORY ? UK_FAIL_MEMORY(decoder->error)
                                  : UK_FAIL_AT(decoder->error, UK_BAD_DATA, decoder->path, 0,
                                               "the %s is damaged, or needs a newer release: %s",
                                               decoder->noun, reader->cause.message);
}

static uk_status find_mesh(const model_reader *reader, int number, const uk_mesh **mesh) {
    if (number < 0 || number > reader->meshes.count) {
        return UK_FAIL_DAMAGED(reader->decoder, "mesh %d is missing", number);
    }
    *mesh = number == 0 ? NULL : reader->meshes.items[number - 1];
    return UK_OK;
}

static uk_status make_mesh(model_reader *reader, uk_stored_mesh stored, const uk_mesh *anchor,
                           uk_mesh **mesh) {
    const int vertex_count = (int)(stored.vertices.length / sizeof(uk_vec3));
    const int triangle_count = (int)(stored.triangles.length / sizeof(uk_corners));
    if (stored.vertices.length % sizeof(uk_vec3) || stored.triangles.length % sizeof(uk_corners) ||
        (anchor && vertex_count != uk_mesh_vertex_count(anchor))) {
        return UK_FAIL_DAMAGED(reader->decoder, "a mesh has the wrong length");
    }
    double *vertices = malloc(stored.vertices.length + 1);
    int *triangles = malloc(stored.triangles.length + 1);
    uk_status status = UK_NO_MEMORY;
    if (vertices && triangles) {
        uk_take(&stored.vertices, vertices, stored.vertices.length);
        uk_take(&stored.triangles, triangles, stored.triangles.length);
        status = anchor ? uk_mesh_move(anchor, vertices, mesh, &reader->cause)
                        : uk_mesh_create(vertices, vertex_count, triangles, triangle_count,
                                         &stored.options, mesh, &reader->cause);
    }
    free(vertices);
    free(triangles);
    return blame_data(reader, status);
}

static uk_status read_mesh(model_reader *reader, uk_slice record) {
    uk_stored_mesh stored = {.options = UK_MESH_OPTIONS_INIT};
    const uk_mesh *anchor = NULL;
    UK_TRY(uk_get_fields(reader->decoder, record, uk_mesh_fields, &stored));
    UK_TRY(find_mesh(reader, stored.anchor, &anchor));
    if (!UK_RESERVE(reader->meshes, reader->meshes.count + 1)) {
        return UK_FAIL_MEMORY(reader->decoder->error);
    }
    uk_mesh *mesh = NULL;
    UK_TRY(make_mesh(reader, stored, anchor, &mesh));
    reader->meshes.items[reader->meshes.count++] = mesh;
    return UK_OK;
}

static uk_status read_geom(model_reader *reader, uk_slice record) {
    uk_stored_geom geom = {.spec.size = sizeof geom.spec};
    UK_TRY(uk_get_fields(reader->decoder, record, uk_geom_fields, &geom));
    UK_TRY(find_mesh(reader, geom.mesh, &geom.spec.mesh));
    return APPEND(reader, reader->draft.geoms, geom.spec);
}

static uk_status read_visual(model_reader *reader, uk_slice record) {
    uk_stored_visual visual = {.spec.size = sizeof visual.spec};
    UK_TRY(uk_get_fields(reader->decoder, record, uk_visual_fields, &visual));
    UK_TRY(find_mesh(reader, visual.mesh, &visual.spec.mesh));
    UK_TRY(blame_data(reader, uk_validate_visual(NULL, &visual.spec, &reader->cause)));
    return APPEND(reader, reader->draft.visuals, visual.spec);
}

/* The draft's arrays lie in the data at any alignment, and are only ever copied. */
static uk_status read_keyframe(model_reader *reader, uk_slice record) {
    uk_stored_keyframe stored = {0};
    UK_TRY(uk_get_fields(reader->decoder, record, uk_keyframe_fields, &stored));
    const uk_keyframe key = {.size = sizeof key,
                             .name = stored.name,
                             .qpos_count = (int)(stored.qpos.length / sizeof(double)),
                             .qvel_count = (int)(stored.qvel.length / sizeof(double)),
                             .ctrl_count = (int)(stored.ctrl.length / sizeof(double)),
                             .qpos = (const void *)stored.qpos.data,
                             .qvel = (const void *)stored.qvel.data,
                             .ctrl = (const void *)stored.ctrl.data,
                             .act_count = (int)(stored.act.length / sizeof(double)),
                             .act = (const void *)stored.act.data,
                             .mpos_count = (int)(stored.mpos.length / sizeof(double)),
                             .mquat_count = (int)(stored.mquat.length / sizeof(double)),
                             .mpos = (const void *)stored.mpos.data,
                             .mquat = (const void *)stored.mquat.data};
    return APPEND(reader, reader->draft.keyframes, key);
}

static uk_status read_warning(model_reader *reader, uk_slice record) {
    const char *text = NULL;
    UK_TRY(uk_get_text(reader->decoder, record, &text));
    return APPEND(reader, reader->draft.warnings, (char *)text);
}

/* `items` is the address of the array's pointer, as for uk_array_grow. */
static uk_status read_item(const uk_decoder *decoder, uk_slice record,
                           const uk_stored_field *fields, void *items, int *count, int *capacity,
                           size_t size) {
    if (*count == *capacity && !uk_array_grow(items, capacity, *count + 1, size)) {
        return UK_FAIL_MEMORY(decoder->error);
    }
    char *item = NULL;
    memcpy((void *)&item, items, sizeof item);
    item += (size_t)(*count)++ * size;
    return uk_get_fields(decoder, record, fields, memset(item, 0, size));
}
#define READ_ITEM(reader, record, fields, array)                                                   \
    read_item((reader)->decoder, (record), (fields), &(array).items, &(array).count,               \
              &(array).capacity, sizeof *(array).items)

static uk_status read_record(model_reader *reader, uint32_t tag, uk_slice record) {
    uk_description *draft = &reader->draft;
    switch (tag) {
    case UK_RECORD_OPTIONS:
        return uk_get_fields(reader->decoder, record, uk_options_fields, &draft->options);
    case UK_RECORD_MESH:
        return read_mesh(reader, record);
    case UK_RECORD_BODY:
        return READ_ITEM(reader, record, uk_body_fields, draft->bodies);
    case UK_RECORD_JOINT:
        return READ_ITEM(reader, record, uk_joint_fields, draft->joints);
    case UK_RECORD_GEOM:
        return read_geom(reader, record);
    case UK_RECORD_ACTUATOR:
        return READ_ITEM(reader, record, uk_actuator_fields, draft->actuators);
    case UK_RECORD_SITE:
        return READ_ITEM(reader, record, uk_site_fields, draft->sites);
    case UK_RECORD_TENDON:
        return READ_ITEM(reader, record, uk_tendon_fields, draft->tendons);
    case UK_RECORD_TENDON_PART:
        return READ_ITEM(reader, record, uk_tendon_part_fields, draft->tendon_parts);
    case UK_RECORD_CLOSURE:
        return READ_ITEM(reader, record, uk_closure_fields, draft->closures);
    case UK_RECORD_FIXED_JOINT:
        return READ_ITEM(reader, record, uk_fixed_joint_fields, draft->fixed_joints);
    case UK_RECORD_SENSOR:
        return READ_ITEM(reader, record, uk_sensor_fields, draft->sensors);
    case UK_RECORD_PAIR:
        return READ_ITEM(reader, record, uk_pair_fields, draft->pairs);
    case UK_RECORD_EXCLUSION:
        return READ_ITEM(reader, record, uk_exclusion_fields, draft->exclusions);
    case UK_RECORD_SCALES:
        return uk_get_fields(reader->decoder, record, uk_scales_fields, &reader->scales);
    case UK_RECORD_VISUAL:
        return read_visual(reader, record);
    case UK_RECORD_KEYFRAME:
        return read_keyframe(reader, record);
    case UK_RECORD_WARNING:
        return read_warning(reader, record);
    default:
        return uk_pass_unknown_field(reader->decoder, tag);
    }
}

/* Keyframes are stored complete. Filling in empty ones would let a short file take much memory. */
static uk_status check_keyframes(const uk_description *draft, uk_error *error) {
    for (int i = 0; i < draft->keyframes.count; i++) {
        const uk_keyframe *key = &draft->keyframes.items[i];
        if (key->qpos_count < draft->joints.count || key->ctrl_count < draft->actuators.count) {
            return UK_FAIL(error, UK_BAD_DATA, "keyframe %d lacks values", i);
        }
    }
    return UK_OK;
}

static uk_status build(const uk_description *draft, uk_model **model, uk_error *error) {
    UK_TRY(uk_validate_options(&draft->options, error));
    UK_TRY(uk_validate_objects(draft, UK_FROM_CALLER, error));
    for (int i = 0; i < draft->pairs.count; i++) {
        UK_TRY(uk_validate_pair(NULL, &draft->pairs.items[i], error));
    }
    UK_TRY(check_keyframes(draft, error));
    uk_description copy;
    UK_TRY(uk_description_copy(draft, &copy, error));
    const uk_status status = uk_description_tidy(&copy, error);
    if (status != UK_OK) {
        uk_description_free(&copy);
        return status;
    }
    return uk_model_compile(&copy, NULL, model, error);
}

static bool is_scale(double value) {
    return isfinite(value) && value >= 0;
}

/* Replaces the scales that were just measured. Those of a model with vast or tiny masses overflow,
 * and so were stored that way. */
static bool take_scale(uk_slice stored, int count, double *scale) {
    if (stored.length != (size_t)count * sizeof *scale) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        const bool was_sound = is_scale(scale[i]);
        uk_take(&stored, &scale[i], sizeof *scale);
        if (was_sound && !is_scale(scale[i])) {
            return false;
        }
    }
    return true;
}

static bool take_scales(const uk_stored_scales *stored, uk_model *model) {
    uk_scales *scales = &model->scales;
    double totals[3] = {scales->total_mass, scales->length, scales->mass_growth};
    const bool is_sound =
        take_scale(stored->dof_mass, model->nv, scales->dof_mass) &&
        take_scale(stored->balance_mass, model->nv, scales->balance_mass) &&
        take_scale(stored->geom_mobility, model->description.geoms.count, scales->geom_mobility) &&
        take_scale(stored->gauge_mass, model->linkage.end_tie, scales->gauge_mass) &&
        take_scale((uk_slice){(const void *)stored->totals, sizeof totals}, 3, totals);
    scales->total_mass = totals[0];
    scales->length = totals[1];
    scales->mass_growth = totals[2];
    return is_sound;
}

static uk_status read_model(model_reader *reader, uk_slice content, uk_model **model) {
    while (content.length > 0) {
        uint32_t tag = 0;
        uk_slice record;
        UK_TRY(uk_take_field(reader->decoder, &content, &tag, &record));
        UK_TRY(read_record(reader, tag, record));
    }
    uk_model *built = NULL;
    UK_TRY(blame_data(reader, build(&reader->draft, &built, &reader->cause)));
    if (!take_scales(&reader->scales, built)) {
        uk_model_free(built);
        return UK_FAIL_DAMAGED(reader->decoder, "its scales do not fit its model");
    }
    *model = built;
    return UK_OK;
}

uk_status uk_get_model(const uk_decoder *decoder, uk_slice content, uk_model **model) {
    model_reader reader = {.decoder = decoder, .draft.options.size = sizeof(uk_builder_options)};
    const uk_status status = read_model(&reader, content, model);
    for (int i = 0; i < reader.meshes.count; i++) {
        uk_mesh_release(reader.meshes.items[i]);
    }
    free((void *)reader.meshes.items);
    uk_description_free_arrays(&reader.draft);
    return status;
}

uk_status uk_model_decode(const void *data, size_t length, uk_model **model, uk_error *error) {
    UK_REQUIRE(data, error);
    UK_REQUIRE(model, error);
    const uk_decoder decoder = uk_decoder_of(UK_STORED_MODEL, NULL, error);
    uk_slice content;
    UK_TRY(
        uk_unwrap(&decoder, UK_STORED_MODEL, (uk_slice){data, length}, UK_CHUNK_MODEL, &content));
    return uk_get_model(&decoder, content, model);
}

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "src/appearance/shapes.h"
#include "src/geometry/mesh.h"
#include "src/storage/chunks.h"
#include "src/storage/model_fields.h"
#include "src/storage/stored_model.h"

#define PUT_ALL(encoder, tag, fields, array)                                                       \
    for (int i = 0; i < (array).count; i++) {                                                      \
        uk_put_record((encoder), (tag), (fields), &(array).items[i]);                              \
    }

static uk_slice slice_of(const void *items, int count, size_t item_size) {
    return (uk_slice){items, (size_t)count * item_size};
}

/* Stores the mesh unless it has its number already. */
static int put_mesh_once(uk_encoder *encoder, uk_key_map *numbers, const uk_mesh *mesh,
                         int anchor) {
    if (uk_key_map_get(numbers, (uintptr_t)mesh) < 0) {
        const uk_soup *soup = uk_mesh_soup(mesh);
        const uk_stored_mesh stored = {
            .options = uk_mesh_own_options(mesh),
            .vertices = slice_of(soup->vertices.items, soup->vertices.count, sizeof(uk_vec3)),
            .triangles = slice_of(soup->triangles.items, anchor ? 0 : soup->triangles.count,
                                  sizeof(uk_corners)),
            .anchor = anchor};
        uk_put_record(encoder, UK_RECORD_MESH, uk_mesh_fields, &stored);
        if (!uk_key_map_set(numbers, (uintptr_t)mesh, (int)numbers->count + 1)) {
            encoder->has_failed = true;
        }
    }
    return uk_key_map_get(numbers, (uintptr_t)mesh);
}

static int put_mesh(uk_encoder *encoder, uk_key_map *numbers, const uk_mesh *mesh) {
    if (!mesh) {
        return 0;
    }
    /* For a mesh that is its own anchor, the second call only looks it up. */
    return put_mesh_once(encoder, numbers, mesh,
                         put_mesh_once(encoder, numbers, uk_mesh_anchor(mesh), 0));
}

static void put_physics(uk_encoder *encoder, uk_key_map *meshes, const uk_model *model) {
    const uk_description *description = &model->description;
    uk_put_record(encoder, UK_RECORD_OPTIONS, uk_options_fields, &description->options);
    PUT_ALL(encoder, UK_RECORD_BODY, uk_body_fields, description->bodies)
    PUT_ALL(encoder, UK_RECORD_JOINT, uk_joint_fields, description->joints)
    for (int i = 0; i < description->geoms.count; i++) {
        uk_stored_geom geom = {.spec = description->geoms.items[i]};
        if (!encoder->is_digest || model->surfaces[i]) {
            geom.mesh = put_mesh(encoder, meshes, geom.spec.mesh);
        }
        uk_put_record(encoder, UK_RECORD_GEOM, uk_geom_fields, &geom);
    }
    PUT_ALL(encoder, UK_RECORD_ACTUATOR, uk_actuator_fields, description->actuators)
    PUT_ALL(encoder, UK_RECORD_SITE, uk_site_fields, description->sites)
    PUT_ALL(encoder, UK_RECORD_TENDON, uk_tendon_fields, description->tendons)
    PUT_ALL(encoder, UK_RECORD_TENDON_PART, uk_tendon_part_fields, description->tendon_parts)
    PUT_ALL(encoder, UK_RECORD_CLOSURE, uk_closure_fields, description->closures)
    PUT_ALL(encoder, UK_RECORD_PAIR, uk_pair_fields, description->pairs)
    PUT_ALL(encoder, UK_RECORD_EXCLUSION, uk_exclusion_fields, description->exclusions)
}

static void put_scales(uk_encoder *encoder, const uk_model *model) {
    const uk_scales *scales = &model->scales;
    const uk_stored_scales stored = {
        slice_of(scales->dof_mass, model->nv, sizeof(double)),
        slice_of(scales->balance_mass, model->nv, sizeof(double)),
        slice_of(scales->geom_mobility, model->description.geoms.count, sizeof(double)),
        {scales->total_mass, scales->length, scales->mass_growth},
        slice_of(scales->gauge_mass, model->linkage.end_tie, sizeof(double))};
    uk_put_record(encoder, UK_RECORD_SCALES, uk_scales_fields, &stored);
}

static void put_visuals(uk_encoder *encoder, uk_key_map *meshes, const uk_model *model) {
    const uk_appearance *appearance = NULL;
    if (uk_model_appearance(model, &appearance, NULL) != UK_OK) {
        encoder->has_failed = true;
        return;
    }
    for (int i = appearance->first_visual; i < appearance->shapes.count; i++) {
        const uk_drawn_shape *shape = &appearance->shapes.items[i];
        const uk_stored_visual visual = {uk_visual_of_shape(shape),
                                         put_mesh(encoder, meshes, shape->mesh)};
        uk_put_record(encoder, UK_RECORD_VISUAL, uk_visual_fields, &visual);
    }
}

static void put_keyframes(uk_encoder *encoder, const uk_description *description) {
    for (int i = 0; i < description->keyframes.count; i++) {
        const uk_keyframe *key = &description->keyframes.items[i];
        const uk_stored_keyframe stored = {key->name,
                                           slice_of(key->qpos, key->qpos_count, sizeof(double)),
                                           slice_of(key->qvel, key->qvel_count, sizeof(double)),
                                           slice_of(key->ctrl, key->ctrl_count, sizeof(double)),
                                           slice_of(key->act, key->act_count, sizeof(double)),
                                           slice_of(key->mpos, key->mpos_count, sizeof(double)),
                                           slice_of(key->mquat, key->mquat_count, sizeof(double))};
        uk_put_record(encoder, UK_RECORD_KEYFRAME, uk_keyframe_fields, &stored);
    }
}

void uk_put_model(uk_encoder *encoder, const uk_model *model) {
    uk_key_map meshes = {0};
    put_physics(encoder, &meshes, model);
    put_scales(encoder, model);
    PUT_ALL(encoder, UK_RECORD_FIXED_JOINT, uk_fixed_joint_fields, model->description.fixed_joints)
    PUT_ALL(encoder, UK_RECORD_SENSOR, uk_sensor_fields, model->description.sensors)
    put_visuals(encoder, &meshes, model);
    put_keyframes(encoder, &model->description);
    uk_key_map_free(&meshes);
    for (int i = 0; i < uk_model_warning_count(model); i++) {
        const char *warning = uk_model_warning(model, i);
        const int start = uk_begin_field(encoder, UK_RECORD_WARNING);
        uk_put(encoder, warning, strlen(warning) + 1);
        uk_end_field(encoder, start);
    }
}

uk_status uk_model_fingerprint(const uk_model *model, uint64_t *fingerprint, uk_error *error) {
    *fingerprint = atomic_load(&model->fingerprint);
    if (*fingerprint) {
        return UK_OK;
    }
    uk_encoder encoder = {.is_digest = true};
    uk_key_map meshes = {0};
    put_physics(&encoder, &meshes, model);
    uk_key_map_free(&meshes);
    uk_bytes digest;
    UK_TRY(uk_encoder_finish(&encoder, &digest, error));
    *fingerprint = (uint64_t)digest.length << 32U | crc32_z(0, digest.data, digest.length);
    uk_bytes_free(&digest);
    atomic_store(&((uk_model *)model)->fingerprint, *fingerprint);
    return UK_OK;
}

uk_status uk_model_encode(const uk_model *model, uk_bytes *bytes, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(bytes, error);
    uk_encoder encoder = {0};
    uk_put_preamble(&encoder, UK_STORED_MODEL);
    const int start = uk_begin_chunk(&encoder);
    uk_put_model(&encoder, model);
    uk_end_chunk(&encoder, start, UK_CHUNK_MODEL);
    return uk_encoder_finish(&encoder, bytes, error);
}

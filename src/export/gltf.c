/* Plans a glTF file, and frames it as text or as GLB. */
#include "src/export/gltf.h"

#include <stdlib.h>

#include "src/support/key_map.h"
#include "ukemi/appearance.h"

/* `known` leads from a mesh to its geometry. */
static uk_status add_part(uk_gltf *gltf, uk_key_map *known, uk_drawn_shape shape) {
    uk_error *error = gltf->exporter->error;
    if (!UK_RESERVE(gltf->parts, gltf->parts.count + 1) ||
        !UK_RESERVE(gltf->geometries, gltf->geometries.count + 1)) {
        return UK_FAIL_MEMORY(error);
    }
    int geometry = uk_key_map_get(known, (uintptr_t)shape.mesh);
    if (geometry < 0) {
        UK_TRY(uk_drawn_shape_mesh(&shape, &gltf->geometries.items[gltf->geometries.count], error));
        geometry = gltf->geometries.count++;
    }
    gltf->parts.items[gltf->parts.count++] = (uk_gltf_part){shape, geometry};
    return !shape.mesh || uk_key_map_set(known, (uintptr_t)shape.mesh, geometry)
               ? UK_OK
               : UK_FAIL_MEMORY(error);
}

static uk_status add_parts(uk_gltf *gltf, uk_key_map *known) {
    const uk_exporter *exporter = gltf->exporter;
    int count = 0;
    UK_TRY(uk_model_shape_count(exporter->model, &count, exporter->error));
    for (int i = 0; i < count; i++) {
        UK_TRY(uk_exporter_check(exporter));
        uk_drawn_shape shape = UK_DRAWN_SHAPE_INIT;
        UK_TRY(uk_model_shape(exporter->model, i, &shape, exporter->error));
        if (shape.is_visual) {
            UK_TRY(add_part(gltf, known, shape));
        }
    }
    return UK_OK;
}

static void add_view(uk_gltf *gltf, int64_t count, int64_t width) {
    const int64_t units =
        (count * width * (int64_t)sizeof(float) + UK_GLTF_ALIGNMENT - 1) / UK_GLTF_ALIGNMENT;
    const int64_t end = uk_gltf_buffer_length(gltf) + units * UK_GLTF_ALIGNMENT;
    gltf->offsets[++gltf->view_count] = end;
}

static uk_status add_views(uk_gltf *gltf) {
    const uk_exporter *exporter = gltf->exporter;
    gltf->offsets = calloc((size_t)uk_gltf_geometry_view(gltf, gltf->geometries.count) + 1,
                           sizeof *gltf->offsets);
    if (!gltf->offsets) {
        return UK_FAIL_MEMORY(exporter->error);
    }
    add_view(gltf, exporter->frame_count, 1);
    for (int body = 0; body < exporter->body_count; body++) {
        add_view(gltf, exporter->frame_count, 3);
        add_view(gltf, exporter->frame_count, 4);
    }
    for (int i = 0; i < gltf->geometries.count; i++) {
        add_view(gltf, uk_mesh_vertex_count(gltf->geometries.items[i]), 3);
        add_view(gltf, uk_mesh_triangle_count(gltf->geometries.items[i]), 3);
    }
    return UK_OK;
}

static uk_status write_text(uk_gltf *gltf) {
    FILE *file = gltf->exporter->file.stream;
    UK_TRY(uk_whole_file_seek(&gltf->exporter->file, 0, gltf->exporter->error));
    UK_TRY(uk_gltf_write_json(gltf));
    (void)fputs(",\"uri\":\"data:application/octet-stream;base64,", file);
    gltf->buffer_start = ftello(file);
    UK_TRY(uk_gltf_write_buffer(gltf));
    (void)fputs("\"}]}\n", file);
    return UK_OK;
}

static uk_status write_binary(uk_gltf *gltf) {
    enum { GLTF = 0x46546C67, VERSION = 2, JSON = 0x4E4F534A, BIN = 0x004E4942, HEAD_BYTES = 20 };
    const uk_exporter *exporter = gltf->exporter;
    FILE *file = exporter->file.stream;
    UK_TRY(uk_whole_file_seek(&exporter->file, HEAD_BYTES, exporter->error));
    UK_TRY(uk_gltf_write_json(gltf));
    (void)fputs("}]}", file);
    (void)fwrite("   ", 1, (size_t)(4 - ftello(file) % 4) % 4, file);
    const int64_t json_end = ftello(file);
    const uint32_t chunk[] = {(uint32_t)uk_gltf_buffer_length(gltf), BIN};
    gltf->buffer_start = json_end + (int64_t)sizeof chunk;
    const int64_t length = gltf->buffer_start + uk_gltf_buffer_length(gltf);
    if (length > UINT32_MAX) {
        return UK_FAIL_AT(exporter->error, UK_BAD_ARGUMENT, exporter->file.path, 0,
                          "the file would have %lld bytes, and GLB holds at most 4 GiB",
                          (long long)length);
    }
    (void)fwrite(chunk, sizeof chunk, 1, file);
    UK_TRY(uk_gltf_write_buffer(gltf));
    UK_TRY(uk_whole_file_seek(&exporter->file, 0, exporter->error));
    const uint32_t head[] = {GLTF, VERSION, (uint32_t)length, (uint32_t)(json_end - HEAD_BYTES),
                             JSON};
    (void)fwrite(head, sizeof head, 1, file);
    return UK_OK;
}

static uk_status plan_and_write(uk_gltf *gltf, uk_key_map *known) {
    UK_TRY(add_parts(gltf, known));
    if (!UK_LIST_BY_BODY(&gltf->parts_by_body, gltf->exporter->body_count, gltf->parts,
                         shape.body)) {
        return UK_FAIL_MEMORY(gltf->exporter->error);
    }
    UK_TRY(add_views(gltf));
    UK_TRY(uk_gltf_measure_duration(gltf));
    UK_TRY(uk_exporter_read(gltf->exporter, 0));
    return gltf->is_binary ? write_binary(gltf) : write_text(gltf);
}

static uk_status export_scene(uk_exporter *exporter, bool is_binary) {
    uk_gltf gltf = {.exporter = exporter, .is_binary = is_binary};
    uk_key_map known = {0};
    const uk_status status = plan_and_write(&gltf, &known);
    uk_key_map_free(&known);
    for (int i = 0; i < gltf.geometries.count; i++) {
        uk_mesh_release(gltf.geometries.items[i]);
    }
    free((void *)gltf.geometries.items);
    free(gltf.parts.items);
    free(gltf.parts_by_body.firsts);
    free(gltf.offsets);
    return status;
}

uk_status uk_export_glb(uk_exporter *exporter) {
    return export_scene(exporter, true);
}

uk_status uk_export_gltf(uk_exporter *exporter) {
    return export_scene(exporter, false);
}

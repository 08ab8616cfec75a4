/* The JSON of a glTF file. Node 0 is the world; the bodies follow, and then the parts. The
 * specification allows no empty array. */
#include "src/export/gltf.h"
#include "src/math/colour.h"

enum { UNSIGNED_INT = 5125, FLOAT = 5126, ARRAY_BUFFER = 34962, ELEMENT_ARRAY_BUFFER = 34963 };

#define PRINT(...) (void)fprintf(gltf->exporter->file.stream, __VA_ARGS__)

static const char *comma(int index) {
    return index > 0 ? "," : "";
}

static void write_name(const uk_gltf *gltf, const char *name) {
    PRINT("\"name\":\"");
    while (*name) {
        const uint32_t code = uk_take_character(&name);
        if (code > 0xFFFFU) {
            PRINT("\\u%04x\\u%04x", 0xD800U + ((code - 0x10000U) >> 10U),
                  0xDC00U + (code & 0x3FFU));
        } else if (code < ' ' || code > '~' || code == '"' || code == '\\' || code == '<') {
            PRINT("\\u%04x", code);
        } else {
            PRINT("%c", (char)code);
        }
    }
    PRINT("\"");
}

static void write_pose(const uk_gltf *gltf, const double *position, const double *quaternion) {
    PRINT(",\"translation\":[%.9g,%.9g,%.9g],\"rotation\":[%.9g,%.9g,%.9g,%.9g]", position[0],
          position[1], position[2], quaternion[1], quaternion[2], quaternion[3], quaternion[0]);
}

static void write_child(const uk_gltf *gltf, int place, int node) {
    PRINT("%s%d", place == 0 ? ",\"children\":[" : ",", node);
}

static void write_children(const uk_gltf *gltf, int body) {
    const int body_count = gltf->exporter->body_count;
    int count = 0;
    for (int i = 0; body == UK_WORLD && i < body_count; i++) {
        write_child(gltf, count++, 1 + i);
    }
    const uk_by_body *parts = &gltf->parts_by_body;
    for (int i = uk_first_of_body(parts, body); i >= 0; i = parts->next[i]) {
        write_child(gltf, count++, 1 + body_count + i);
    }
    PRINT("%s}", count > 0 ? "]" : "");
}

/* The bodies stand as in the frame last read. */
static uk_status write_nodes(const uk_gltf *gltf) {
    const double z_up_to_y_up[4] = {sqrt(0.5), -sqrt(0.5), 0, 0};
    PRINT(",\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"world\"");
    write_pose(gltf, (const double[3]){0}, z_up_to_y_up);
    write_children(gltf, UK_WORLD);
    const double *pose = uk_exporter_poses(gltf->exporter);
    for (int body = 0; body < gltf->exporter->body_count; body++, pose += UK_POSE_SIZE) {
        UK_TRY(uk_exporter_check(gltf->exporter));
        PRINT(",{");
        write_name(gltf, uk_model_name(gltf->exporter->model, UK_BODY, body));
        write_pose(gltf, pose, pose + 3);
        write_children(gltf, body);
    }
    for (int i = 0; i < gltf->parts.count; i++) {
        const uk_drawn_shape *shape = &gltf->parts.items[i].shape;
        PRINT(",{\"mesh\":%d,", i);
        write_name(gltf, shape->name);
        write_pose(gltf, shape->position, shape->quaternion);
        PRINT("}");
    }
    PRINT("]");
    return UK_OK;
}

static void write_meshes(const uk_gltf *gltf) {
    PRINT(",\"meshes\":[");
    for (int i = 0; i < gltf->parts.count; i++) {
        const int view = uk_gltf_geometry_view(gltf, gltf->parts.items[i].geometry);
        PRINT("%s{\"primitives\":[{\"attributes\":{\"POSITION\":%d},\"indices\":%d,\"material\":%d}"
              "]}",
              comma(i), view, view + 1, i);
    }
    PRINT("],\"materials\":[");
    for (int i = 0; i < gltf->parts.count; i++) {
        const double *rgba = gltf->parts.items[i].shape.rgba;
        PRINT("%s{\"doubleSided\":true,\"alphaMode\":\"%s\",\"pbrMetallicRoughness\":{"
              "\"metallicFactor\":0,"
              "\"roughnessFactor\":0.7,\"baseColorFactor\":[%g,%g,%g,%g]}}",
              comma(i), rgba[3] < 1 ? "BLEND" : "OPAQUE", uk_linear_from_srgb(rgba[0]),
              uk_linear_from_srgb(rgba[1]), uk_linear_from_srgb(rgba[2]), rgba[3]);
    }
    PRINT("]");
}

static void write_animation(const uk_gltf *gltf) {
    const int count = 2 * gltf->exporter->body_count;
    PRINT(",\"animations\":[{\"name\":\"recording\",\"samplers\":[");
    for (int i = 0; i < count; i++) {
        PRINT("%s{\"input\":%d,\"output\":%d}", comma(i), UK_GLTF_TIME_VIEW,
              uk_gltf_body_view(0) + i);
    }
    PRINT("],\"channels\":[");
    for (int i = 0; i < count; i++) {
        PRINT("%s{\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}", comma(i), i, 1 + i / 2,
              i % 2 ? "rotation" : "translation");
    }
    PRINT("]}]");
}

static void begin_accessor(const uk_gltf *gltf, int view, int component, const char *type,
                           int count) {
    PRINT("%s{\"bufferView\":%d,\"componentType\":%d,\"type\":\"%s\",\"count\":%d",
          view > 0 ? "}," : "", view, component, type, count);
}

/* A bound must be exactly the float in the buffer. */
static void write_bound(const uk_gltf *gltf, const char *name, const uk_soup *soup,
                        uk_vec3 (*choose)(uk_vec3, uk_vec3)) {
    uk_vec3 bound = soup->vertices.items[0];
    for (int v = 1; v < soup->vertices.count; v++) {
        bound = choose(bound, soup->vertices.items[v]);
    }
    PRINT(",\"%s\":[%.17g,%.17g,%.17g]", name, (float)bound.x, (float)bound.y, (float)bound.z);
}

static void write_accessors(const uk_gltf *gltf) {
    const int frame_count = gltf->exporter->frame_count;
    PRINT(",\"accessors\":[");
    begin_accessor(gltf, UK_GLTF_TIME_VIEW, FLOAT, "SCALAR", frame_count);
    PRINT(",\"min\":[0],\"max\":[%.17g]", gltf->duration);
    for (int body = 0; body < gltf->exporter->body_count; body++) {
        begin_accessor(gltf, uk_gltf_body_view(body), FLOAT, "VEC3", frame_count);
        begin_accessor(gltf, uk_gltf_body_view(body) + 1, FLOAT, "VEC4", frame_count);
    }
    for (int i = 0; i < gltf->geometries.count; i++) {
        const uk_soup *soup = uk_mesh_soup(gltf->geometries.items[i]);
        const int view = uk_gltf_geometry_view(gltf, i);
        begin_accessor(gltf, view, FLOAT, "VEC3", soup->vertices.count);
        write_bound(gltf, "min", soup, uk_vec3_lowest);
        write_bound(gltf, "max", soup, uk_vec3_highest);
        begin_accessor(gltf, view + 1, UNSIGNED_INT, "SCALAR", 3 * soup->triangles.count);
    }
    PRINT("}]");
}

static void write_views(const uk_gltf *gltf) {
    const int64_t *offsets = gltf->offsets;
    const int first_of_geometry = uk_gltf_geometry_view(gltf, 0);
    PRINT(",\"bufferViews\":[");
    for (int i = 0; i < gltf->view_count; i++) {
        PRINT("%s{\"buffer\":0,\"byteOffset\":%lld,\"byteLength\":%lld", comma(i),
              (long long)offsets[i], (long long)(offsets[i + 1] - offsets[i]));
        if (i >= first_of_geometry) {
            PRINT(",\"target\":%d",
                  (i - first_of_geometry) % 2 ? ELEMENT_ARRAY_BUFFER : ARRAY_BUFFER);
        }
        PRINT("}");
    }
    PRINT("]");
}

uk_status uk_gltf_write_json(const uk_gltf *gltf) {
    PRINT("{\"asset\":{\"version\":\"2.0\",\"generator\":\"Ukemi %s\"}", uk_version());
    UK_TRY(write_nodes(gltf));
    if (gltf->parts.count > 0) {
        write_meshes(gltf);
    }
    if (gltf->exporter->body_count > 0) {
        write_animation(gltf);
    }
    write_accessors(gltf);
    write_views(gltf);
    PRINT(",\"buffers\":[{\"byteLength\":%lld", (long long)uk_gltf_buffer_length(gltf));
    return UK_OK;
}

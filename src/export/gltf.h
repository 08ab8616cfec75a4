/* A glTF 2.0 scene of the shapes that are drawn by default, and one animation of the bodies.
 *
 * The buffer has a view and an accessor for each of: the times; each body's translations, then its
 * rotations; and each geometry's vertices, then its triangles. Every view begins at a multiple of
 * 12 bytes, which suits both floats and Base64, so that either form can be written out of order. */
#ifndef UK_EXPORT_GLTF_H
#define UK_EXPORT_GLTF_H

#include "src/export/by_body.h"
#include "src/export/exporter.h"
#include "src/geometry/mesh.h"
#include "ukemi/appearance.h"

typedef struct uk_gltf_part {
    uk_drawn_shape shape;
    int geometry;
} uk_gltf_part;

typedef struct uk_gltf {
    uk_exporter *exporter;
    bool is_binary;
    UK_ARRAY(uk_gltf_part) parts;
    uk_by_body parts_by_body;
    UK_ARRAY(const uk_mesh *) geometries;
    int view_count;
    int64_t *offsets;     /* Of each view, and then of the buffer's end. */
    float duration;       /* s */
    int64_t buffer_start; /* In the file. */
} uk_gltf;

enum { UK_GLTF_ALIGNMENT = 12, UK_GLTF_TIME_VIEW = 0 };

/* Each gives the first of two views. */
static inline int uk_gltf_body_view(int body) {
    return 1 + 2 * body;
}

static inline int uk_gltf_geometry_view(const uk_gltf *gltf, int geometry) {
    return uk_gltf_body_view(gltf->exporter->body_count) + 2 * geometry;
}

static inline int64_t uk_gltf_buffer_length(const uk_gltf *gltf) {
    return gltf->offsets[gltf->view_count];
}

/* gltf_json.c: all but the closing of the last object, which describes the buffer. */
uk_status uk_gltf_write_json(const uk_gltf *gltf);

/* gltf_buffer.c */
uk_status uk_gltf_measure_duration(uk_gltf *gltf);
/* Leaves the file at the buffer's end. */
uk_status uk_gltf_write_buffer(const uk_gltf *gltf);

#endif

/* The numbers of a glTF file, a block at a time. */
#include <stdlib.h>
#include <string.h>

#include "src/export/gltf.h"

enum { BLOCK_ROWS = 384 }; /* A multiple of 3, so that each block begins aligned. */

typedef struct block {
    float values[4 * BLOCK_ROWS];
} block;

/* Keyframes need times that begin at 0 and always rise, even where a run's time was set back. */
typedef struct playback {
    double recorded;
    double elapsed;
    float key;
} playback;

static uk_status read_frame(uk_exporter *exporter, int frame, playback *clock) {
    UK_TRY(uk_exporter_read(exporter, frame));
    const double time = uk_simulation_time(exporter->simulation);
    if (frame > 0) {
        clock->elapsed +=
            time > clock->recorded ? time - clock->recorded : uk_model_timestep(exporter->model);
        const double latest = 1e30; /* s: well within a float. */
        clock->key = fmaxf((float)fmin(clock->elapsed, latest), nextafterf(clock->key, INFINITY));
    }
    clock->recorded = time;
    return UK_OK;
}

uk_status uk_gltf_measure_duration(uk_gltf *gltf) {
    playback clock = {0};
    for (int frame = 0; frame < gltf->exporter->frame_count; frame++) {
        UK_TRY(read_frame(gltf->exporter, frame, &clock));
    }
    gltf->duration = clock.key;
    return UK_OK;
}

static uk_status seek(const uk_gltf *gltf, int64_t offset) {
    return uk_whole_file_seek(&gltf->exporter->file,
                              gltf->buffer_start + (gltf->is_binary ? offset : offset / 3 * 4),
                              gltf->exporter->error);
}

static void write_base64(FILE *file, const unsigned char *bytes, size_t length) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[sizeof(block) / 3 * 4];
    size_t used = 0;
    for (size_t i = 0; i < length; i += 3) {
        const uint32_t group =
            (uint32_t)bytes[i] << 16U | (uint32_t)bytes[i + 1] << 8U | bytes[i + 2];
        for (unsigned digit = 0; digit < 4; digit++) {
            text[used++] = digits[(group >> (18 - 6 * digit)) & 63U];
        }
    }
    (void)fwrite(text, 1, used, file);
}

/* Rows `first` to `end` of a view, which lie at the block's start. */
static uk_status write_rows(const uk_gltf *gltf, int view, int width, int first, int end,
                            block *rows) {
    UK_TRY(uk_exporter_check(gltf->exporter));
    int count = (end - first) * width;
    while (count % 3 != 0) {
        rows->values[count++] = 0;
    }
    UK_TRY(seek(gltf, gltf->offsets[view] + (int64_t)first * width * (int64_t)sizeof(float)));
    FILE *file = gltf->exporter->file.stream;
    if (gltf->is_binary) {
        (void)fwrite(rows->values, sizeof(float), (size_t)count, file);
    } else {
        write_base64(file, (const unsigned char *)rows->values, (size_t)count * sizeof(float));
    }
    return UK_OK;
}

static int block_end(int first, int count) {
    return count - first > BLOCK_ROWS ? first + BLOCK_ROWS : count;
}

static uk_status write_geometry(const uk_gltf *gltf, int geometry) {
    const uk_soup *soup = uk_mesh_soup(gltf->geometries.items[geometry]);
    const int view = uk_gltf_geometry_view(gltf, geometry);
    block rows = {0};
    for (int first = 0; first < soup->vertices.count; first += BLOCK_ROWS) {
        const int end = block_end(first, soup->vertices.count);
        float *value = rows.values;
        for (int v = first; v < end; v++) {
            *value++ = (float)soup->vertices.items[v].x;
            *value++ = (float)soup->vertices.items[v].y;
            *value++ = (float)soup->vertices.items[v].z;
        }
        UK_TRY(write_rows(gltf, view, 3, first, end, &rows));
    }
    for (int first = 0; first < soup->triangles.count; first += BLOCK_ROWS) {
        const int end = block_end(first, soup->triangles.count);
        memcpy(rows.values, soup->triangles.items + first,
               (size_t)(end - first) * sizeof(uk_corners));
        UK_TRY(write_rows(gltf, view + 1, 3, first, end, &rows));
    }
    return UK_OK;
}

/* glTF's quaternions are x y z w. */
static void store_pose(const double *pose, ptrdiff_t row, block *translations, block *rotations) {
    for (int i = 0; i < 3; i++) {
        translations->values[3 * row + i] = (float)pose[i];
        rotations->values[4 * row + i] = (float)pose[4 + i];
    }
    rotations->values[4 * row + 3] = (float)pose[3];
}

/* `views` has a block for the times and each of the bodies' views. */
static uk_status write_animation(const uk_gltf *gltf, block *views) {
    uk_exporter *exporter = gltf->exporter;
    playback clock = {0};
    for (int first = 0, end = 0; first < exporter->frame_count; first = end) {
        end = block_end(first, exporter->frame_count);
        for (int frame = first; frame < end; frame++) {
            UK_TRY(read_frame(exporter, frame, &clock));
            views[UK_GLTF_TIME_VIEW].values[frame - first] = clock.key;
            const double *pose = uk_exporter_poses(exporter);
            for (int body = 0; body < exporter->body_count; body++, pose += UK_POSE_SIZE) {
                block *own = &views[uk_gltf_body_view(body)];
                store_pose(pose, frame - first, own, own + 1);
            }
        }
        UK_TRY(write_rows(gltf, UK_GLTF_TIME_VIEW, 1, first, end, views));
        for (int body = 0; body < exporter->body_count; body++) {
            const int view = uk_gltf_body_view(body);
            UK_TRY(write_rows(gltf, view, 3, first, end, &views[view]));
            UK_TRY(write_rows(gltf, view + 1, 4, first, end, &views[view + 1]));
        }
    }
    return UK_OK;
}

uk_status uk_gltf_write_buffer(const uk_gltf *gltf) {
    block *views = calloc((size_t)uk_gltf_geometry_view(gltf, 0), sizeof *views);
    const uk_status status =
        views ? write_animation(gltf, views) : UK_FAIL_MEMORY(gltf->exporter->error);
    free(views);
    UK_TRY(status);
    for (int i = 0; i < gltf->geometries.count; i++) {
        UK_TRY(write_geometry(gltf, i));
    }
    return seek(gltf, uk_gltf_buffer_length(gltf));
}

#include "src/export/exporter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "src/storage/recording.h"
#include "src/support/c_locale.h"

typedef uk_status (*writer)(uk_exporter *exporter);

static writer find_writer(const char *format) {
    static const struct {
        const char *format;
        writer write;
    } writers[] = {{"csv", uk_export_csv},
                   {"npz", uk_export_npz},
                   {"glb", uk_export_glb},
                   {"gltf", uk_export_gltf}};
    for (size_t i = 0; format && i < sizeof writers / sizeof *writers; i++) {
        if (strcasecmp(format, writers[i].format) == 0) {
            return writers[i].write;
        }
    }
    return NULL;
}

uk_status uk_exporter_check(const uk_exporter *exporter) {
    UK_TRY(uk_whole_file_check(&exporter->file, exporter->error));
    const uk_export_options *options = &exporter->options;
    if (options->should_stop && options->should_stop(options->context)) {
        return UK_FAIL_AT(exporter->error, UK_STOPPED, exporter->file.path, 0,
                          "the export was stopped");
    }
    return UK_OK;
}

uk_status uk_exporter_read(uk_exporter *exporter, int frame) {
    UK_TRY(uk_exporter_check(exporter));
    return uk_recording_read(exporter->recording, frame, exporter->simulation, exporter->ctrl,
                             &exporter->info, exporter->error);
}

const double *uk_exporter_poses(const uk_exporter *exporter) {
    double *poses = exporter->scratch;
    uk_simulation_body_states(exporter->simulation, poses);
    for (size_t body = 0; body < (size_t)exporter->body_count; body++) {
        memmove(poses + body * UK_POSE_SIZE, poses + body * UK_BODY_STATE_SIZE,
                UK_POSE_SIZE * sizeof *poses);
    }
    return poses;
}

uint32_t uk_take_character(const char **text) {
    const uint32_t replacement = 0xFFFD;
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80U) {
        return bytes[0];
    }
    const unsigned trailing =
        (unsigned)((bytes[0] >= 0xC0U) + (bytes[0] >= 0xE0U) + (bytes[0] >= 0xF0U));
    uint32_t code = bytes[0] & (0x3FU >> trailing);
    for (unsigned i = 1; i <= trailing; i++) {
        if ((bytes[i] & 0xC0U) != 0x80U) {
            return replacement;
        }
        code = code << 6U | (bytes[i] & 0x3FU);
    }
    *text += trailing;
    const bool is_surrogate = code >= 0xD800U && code < 0xE000U;
    return code < 0x80U || code > 0x10FFFFU || is_surrogate ? replacement : code;
}

static bool is_own_file(const uk_recording *recording, const char *path) {
    struct stat own;
    struct stat other;
    return fstat(fileno(recording->file), &own) == 0 && stat(path, &other) == 0 &&
           uk_is_same_file(&own, &other);
}

static uk_status write_file(uk_exporter *exporter, writer write, const char *path) {
    const uk_model *model = exporter->model;
    const size_t room =
        (size_t)uk_model_nx(model) + (size_t)exporter->body_count * UK_BODY_STATE_SIZE;
    exporter->scratch = calloc(room + UK_BODY_STATE_SIZE, sizeof(double));
    exporter->ctrl = calloc((size_t)uk_model_nu(model) + 1, sizeof(double));
    if (!exporter->scratch || !exporter->ctrl) {
        return UK_FAIL_MEMORY(exporter->error);
    }
    UK_TRY(uk_simulation_create(model, NULL, &exporter->simulation, exporter->error));
    UK_TRY(uk_whole_file_open(path, &exporter->file, exporter->error));
    return uk_whole_file_close(&exporter->file, write(exporter), exporter->error);
}

uk_status uk_recording_export(uk_recording *recording, const char *path,
                              const uk_export_options *options, uk_error *error) {
    UK_REQUIRE(recording, error);
    UK_REQUIRE(path, error);
    uk_exporter exporter = {.recording = recording,
                            .model = recording->model,
                            .frame_count = recording->frame_count,
                            .body_count = uk_model_count(recording->model, UK_BODY),
                            .error = error,
                            .info = UK_STEP_INFO_INIT};
    UK_TRY(uk_read_sized("uk_export_options", options, &exporter.options, sizeof exporter.options,
                         error));
    const char *dot = strrchr(path, '.');
    const char *suffix = dot ? dot + 1 : NULL;
    const writer write = find_writer(exporter.options.format ? exporter.options.format : suffix);
    if (!write) {
        return UK_FAIL_AT(error, UK_BAD_ARGUMENT, path, 0, "%s csv, npz, glb or gltf",
                          exporter.options.format ? "the format must be"
                                                  : "the suffix tells no format; it must be");
    }
    if (is_own_file(recording, path)) {
        return UK_FAIL_AT(error, UK_BAD_ARGUMENT, path, 0,
                          "the export would overwrite the recording");
    }
    const locale_t host_locale = uk_enter_c_locale();
    if (!host_locale) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_status status = write_file(&exporter, write, path);
    uk_leave_c_locale(host_locale);
    uk_simulation_free(exporter.simulation);
    free(exporter.scratch);
    free(exporter.ctrl);
    return status;
}

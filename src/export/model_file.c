#include "src/export/model_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/support/c_locale.h"
#include "src/support/error.h"
#include "ukemi/save.h"

void uk_xml_raw(FILE *file, const char *text) {
    (void)fputs(text, file);
}

void uk_xml_escaped(FILE *file, const char *text) {
    for (; *text; text++) {
        (void)fprintf(file, strchr("&<>\"\t\r\n", *text) ? "&#%d;" : "%c", *text);
    }
}

void uk_xml_list(FILE *file, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        char text[32];
        for (int digits = 15; digits <= 17; digits++) {
            (void)snprintf(text, sizeof text, "%.*g", digits, values[i]);
            if (strtod(text, NULL) == values[i]) {
                break;
            }
        }
        (void)fprintf(file, "%s%s", i > 0 ? " " : "", text);
    }
}

void uk_xml_text(FILE *file, const char *name, const char *text) {
    (void)fprintf(file, " %s=\"", name);
    uk_xml_escaped(file, text);
    uk_xml_raw(file, "\"");
}

void uk_xml_numbers(FILE *file, const char *name, const double *values, int count) {
    (void)fprintf(file, " %s=\"", name);
    uk_xml_list(file, values, count);
    uk_xml_raw(file, "\"");
}

void uk_xml_number(FILE *file, const char *name, double value) {
    uk_xml_numbers(file, name, &value, 1);
}

uk_status uk_check_saving(uk_stop stop, uk_error *error) {
    return uk_should_stop(stop) ? UK_FAIL(error, UK_STOPPED, "the save was stopped") : UK_OK;
}

static uk_status save(const uk_model *model, const char *path, bool is_urdf, uk_stop stop,
                      uk_error *error) {
    uk_whole_file file;
    UK_TRY(uk_whole_file_open(path, &file, error));
    uk_error cause;
    uk_side_files meshes = {0};
    uk_status status = is_urdf ? uk_write_urdf(model, path, file.stream, &meshes, stop, &cause)
                               : uk_write_mjcf(model, file.stream, stop, &cause);
    if (status != UK_OK) {
        uk_error_write(error, status == UK_BAD_MODEL ? path : NULL, 0, "%s", cause.message);
    }
    status = uk_whole_file_finish(&file, status, error);
    status = status == UK_OK ? uk_check_saving(stop, error) : status; /* The disk may be slow. */
    for (int i = 0; i < meshes.files.count; i++) {
        status = uk_whole_file_close(&meshes.files.items[i], status, error);
    }
    free(meshes.files.items);
    uk_pool_free(&meshes.paths);
    return uk_whole_file_close(&file, status, error);
}

uk_status uk_model_export(const uk_model *model, const char *path, const uk_export_options *options,
                          uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(path, error);
    uk_export_options given = UK_EXPORT_OPTIONS_INIT;
    UK_TRY(uk_read_sized("uk_export_options", options, &given, sizeof given, error));
    const char *suffix = strrchr(path, '.');
    const bool is_urdf = given.format ? strcasecmp(given.format, "urdf") == 0
                                      : suffix && strcasecmp(suffix, ".urdf") == 0;
    if (given.format && !is_urdf && strcasecmp(given.format, "mjcf") != 0) {
        return UK_FAIL_AT(error, UK_BAD_ARGUMENT, path, 0, "the format must be mjcf or urdf");
    }
    const locale_t host_locale = uk_enter_c_locale();
    if (!host_locale) {
        return UK_FAIL_MEMORY(error);
    }
    const uk_stop stop = {given.should_stop, given.context};
    const uk_status status = save(model, path, is_urdf, stop, error);
    uk_leave_c_locale(host_locale);
    return status;
}

uk_status uk_model_save(const uk_model *model, const char *path, uk_error *error) {
    return uk_model_export(model, path, NULL, error);
}

/* A row for each frame, as RFC 4180 has it. */
#include <stdlib.h>
#include <string.h>

#include "src/export/exporter.h"

static const char *const POSE[] = {".x", ".y", ".z", ".qw", ".qx", ".qy", ".qz", NULL};
static const char *const TWIST[] = {".vx", ".vy", ".vz", ".wx", ".wy", ".wz", NULL};
static const char *const SCALAR[] = {"", NULL};

/* A spreadsheet that expects another separator than the comma sees no quotes round the name, and
 * starts a cell within it. An apostrophe keeps that cell from being a formula. */
static void write_name(FILE *file, const char *name) {
    bool may_start_cell = false;
    for (; *name; name++) {
        if (may_start_cell && strchr("=+-@", *name)) {
            (void)fputc('\'', file);
        }
        (void)fprintf(file, *name == '"' ? "\"%c" : "%c", *name);
        may_start_cell = strchr(";\t\r\n", *name) || (may_start_cell && strchr("\" ", *name));
    }
}

/* The prefix keeps a spreadsheet from taking a name such as "=1+1" for a formula. */
static void write_columns(FILE *file, const char *prefix, const char *name,
                          const char *const *suffixes) {
    const char *quote = strpbrk(name, "\",;\t\r\n") ? "\"" : "";
    for (; *suffixes; suffixes++) {
        (void)fprintf(file, ",%s%s.", quote, prefix);
        write_name(file, name);
        (void)fprintf(file, "%s%s", *suffixes, quote);
    }
}

static void write_joint_columns(FILE *file, const uk_model *model, const char *prefix,
                                const char *const *free_suffixes) {
    for (int joint = 0; joint < uk_model_count(model, UK_JOINT); joint++) {
        uk_joint_type type = UK_JOINT_HINGE;
        (void)uk_model_joint(model, joint, &type, NULL, NULL, NULL);
        const char *const *suffixes = type == UK_JOINT_FREE ? free_suffixes : SCALAR;
        write_columns(file, prefix, uk_model_name(model, UK_JOINT, joint),
                      type == UK_JOINT_BALL ? free_suffixes + 3 : suffixes);
    }
}

static void write_run_columns(FILE *file, const uk_model *model) {
    (void)fputs("time", file);
    write_joint_columns(file, model, "qpos", POSE);
    write_joint_columns(file, model, "qvel", TWIST);
    for (int i = 0; i < uk_model_nu(model); i++) {
        if (uk_model_activation(model, i) >= 0) {
            write_columns(file, "act", uk_model_name(model, UK_ACTUATOR, i), SCALAR);
        }
    }
    for (int i = 0; i < uk_model_nu(model); i++) {
        write_columns(file, "ctrl", uk_model_name(model, UK_ACTUATOR, i), SCALAR);
    }
}

uk_status uk_model_csv_columns(const uk_model *model, uk_bytes *text, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(text, error);
    char *data = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&data, &length);
    if (!stream) {
        return UK_FAIL_MEMORY(error);
    }
    write_run_columns(stream, model);
    const bool has_failed = ferror(stream);
    if (fclose(stream) != 0 || has_failed || !data) {
        free(data);
        return UK_FAIL_MEMORY(error);
    }
    *text = (uk_bytes){data, length};
    return UK_OK;
}

static void write_header(FILE *file, const uk_model *model) {
    write_run_columns(file, model);
    for (int i = 0; i < uk_model_count(model, UK_BODY); i++) {
        write_columns(file, "body", uk_model_name(model, UK_BODY, i), POSE);
    }
    (void)fputs(
        ",energy.kinetic,energy.potential,momentum.x,momentum.y,momentum.z,angular_momentum.x,"
        "angular_momentum.y,angular_momentum.z,residual,iterations,substeps,converged,contacts\r\n",
        file);
}

/* Each reads back as the same double, and is followed by a comma. */
static void write_numbers(FILE *file, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.15g", values[i]);
        if (strtod(text, NULL) != values[i]) {
            (void)snprintf(text, sizeof text, "%.17g", values[i]);
        }
        (void)fprintf(file, "%s,", text);
    }
}

static void write_row(FILE *file, const uk_exporter *exporter) {
    uk_simulation *simulation = exporter->simulation;
    double *scratch = exporter->scratch;
    write_numbers(file, &(double){uk_simulation_time(simulation)}, 1);
    uk_simulation_state(simulation, scratch);
    write_numbers(file, scratch, uk_model_nx(exporter->model));
    write_numbers(file, exporter->ctrl, uk_model_nu(exporter->model));
    write_numbers(file, uk_exporter_poses(exporter), exporter->body_count * UK_POSE_SIZE);
    uk_simulation_energy(simulation, scratch);
    write_numbers(file, scratch, 2);
    uk_simulation_momentum(simulation, scratch);
    write_numbers(file, scratch, 6);
    const uk_step_info *info = &exporter->info;
    write_numbers(file, &info->residual, 1);
    (void)fprintf(file, "%d,%d,%d,%d\r\n", info->iterations, info->substeps, info->converged,
                  uk_simulation_contact_count(simulation));
}

uk_status uk_export_csv(uk_exporter *exporter) {
    write_header(exporter->file.stream, exporter->model);
    for (int frame = 0; frame < exporter->frame_count; frame++) {
        UK_TRY(uk_exporter_read(exporter, frame));
        write_row(exporter->file.stream, exporter);
    }
    return UK_OK;
}

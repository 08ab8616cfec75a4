/* From a file's numbers to a log: what looks wrong is refused, and what is missing left out. */
#include "src/identify/log.h"

#include <string.h>

#include "src/identify/clock.h"
#include "src/identify/quantile.h"
#include "src/model/model.h"
#include "src/model/unit.h"
#include "src/support/c_locale.h"
#include "src/support/error.h"

enum { FEWEST_SAMPLES = 4 };
static const double TURN = 2 * 3.14159265358979323846;
static const double MOST_NORM_ERROR = 0.05;
/* Beyond these, a column that names no unit is taken to be in the wrong one. */
static const double LONGEST_PERIOD = 0.5; /* s */
static const double HIGHEST_SPEED = 40;   /* m/s */
static const double HIGHEST_SPIN = 60;    /* rad/s, of a hinge that has limits */
static const double MOST_OVERSHOOT = 1;   /* rad past a hinge's limit */

static bool has_all(const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (isnan(values[i])) {
            return false;
        }
    }
    return true;
}

/* A tracker that has lost a body may write zeros. */
static uk_status normalize_quaternions(const uk_table *table, int column, uk_error *error) {
    for (int r = 0; r < table->count; r++) {
        double *values = uk_table_row(table, r) + column;
        const uk_quat given = uk_quat_load(values);
        const double norm = uk_quat_norm(given);
        if (norm > 0 && fabs(norm - 1) > MOST_NORM_ERROR) {
            return UK_FAIL_AT(error, UK_BAD_DATA, table->header.source, table->lines[r],
                              "the quaternion %g %g %g %g has length %g; a rotation's is 1",
                              values[0], values[1], values[2], values[3], norm);
        }
        uk_quat_store(uk_quat_scale(norm > 0 ? 1 / norm : NAN, given), values);
    }
    return UK_OK;
}

/* Angles that never span more than a turn may have been wrapped into one. */
static void unwrap(const uk_table *table, int column) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int r = 0; r < table->count; r++) {
        lowest = fmin(lowest, uk_table_row(table, r)[column]);
        highest = fmax(highest, uk_table_row(table, r)[column]);
    }
    double last = NAN;
    for (int r = 0; highest - lowest < 1.01 * TURN && r < table->count; r++) {
        double *angle = uk_table_row(table, r) + column;
        *angle -= isnan(last) ? 0 : TURN * round((*angle - last) / TURN);
        last = isnan(*angle) ? last : *angle;
    }
}

/* Refuses a column that changes faster than `limit` in a tenth of its rows. */
static uk_status check_speed(const uk_table *table, int c, double limit, uk_error *error) {
    const uk_column *column = &table->header.columns[c];
    int first = 0;
    int count = 0;
    double speed = 0;
    for (int r = table->count - 1; r > 0; r--) {
        const double *row = uk_table_row(table, r);
        const double *last = uk_table_row(table, r - 1);
        const double rate = fabs(row[c] - last[c]) / (row[0] - last[0]);
        if (rate > limit) {
            count++;
            first = r;
            speed = rate;
        }
    }
    if (column->has_unit || count * 10 <= table->count) {
        return UK_OK;
    }
    const bool is_length = column->quantity == UK_LENGTH;
    const uk_span label = column->label;
    return UK_FAIL_AT(error, UK_BAD_DATA, table->header.source, table->lines[first],
                      "column \"%.*s\" moves at %.0f %s/s, so it looks like %s; name its unit, as "
                      "in \"%.*s (%s)\"%s",
                      label.length, label.start, speed, is_length ? "m" : "rad",
                      is_length ? "millimetres" : "degrees", label.length, label.start,
                      is_length ? "mm" : "deg", is_length ? ", or give the length unit" : "");
}

/* An encoder may count from another turn than the joint's range does. */
static uk_status bring_into_range(const uk_table *table, int c, const double range[2],
                                  uk_error *error) {
    double shift = NAN;
    for (int r = 0; r < table->count; r++) {
        double *angle = uk_table_row(table, r) + c;
        if (isnan(shift)) {
            shift = TURN * round((*angle - fmin(fmax(*angle, range[0]), range[1])) / TURN);
        }
        const double given = *angle;
        *angle -= shift;
        if (*angle < range[0] - MOST_OVERSHOOT || *angle > range[1] + MOST_OVERSHOOT) {
            const uk_span label = table->header.columns[c].label;
            return UK_FAIL_AT(
                error, UK_BAD_DATA, table->header.source, table->lines[r],
                "column \"%.*s\" is at %g rad, far outside its joint's range of %g to %g; if it "
                "is in degrees, name its unit, as in \"%.*s (deg)\"",
                label.length, label.start, given, range[0], range[1], label.length, label.start);
        }
    }
    return UK_OK;
}

static uk_status review_joint(const uk_model *model, int index, const uk_table *table,
                              uk_error *error) {
    const uk_joint_spec *joint = &model->description.joints.items[index];
    const int first = 1 + model->joints[index].qpos;
    if (joint->type == UK_JOINT_HINGE) {
        unwrap(table, first);
        UK_TRY(check_speed(table, first, joint->limited ? HIGHEST_SPIN : INFINITY, error));
        return joint->limited ? bring_into_range(table, first, joint->range, error) : UK_OK;
    }
    const int count = uk_joint_nq(joint->type);
    const int lengths = count > 1 ? count - 4 : 1;
    for (int i = 0; i < lengths; i++) {
        UK_TRY(check_speed(table, first + i, HIGHEST_SPEED, error));
    }
    return count > 1 ? normalize_quaternions(table, first + lengths, error) : UK_OK;
}

static uk_status refuse_short(const uk_table *table, int count, const char *what, uk_error *error) {
    return UK_FAIL_AT(error, UK_BAD_DATA, table->header.source, table->header.line,
                      "only %d rows below the header have %s; a log needs at least %d", count, what,
                      FEWEST_SAMPLES);
}

static uk_status review(const uk_model *model, const uk_table *table, uk_error *error) {
    if (table->count < FEWEST_SAMPLES) {
        return refuse_short(table, table->count, "numbers", error);
    }
    const double period = uk_table_period(table);
    if (period > LONGEST_PERIOD && !table->header.columns[0].has_unit) {
        return UK_FAIL_AT(
            error, UK_BAD_DATA, table->header.source, table->lines[1],
            "the samples are %g s apart, so the times look like milliseconds or frame "
            "numbers; name their unit, as in \"time (ms)\"",
            period);
    }
    for (int j = 0; j < model->description.joints.count; j++) {
        UK_TRY(review_joint(model, j, table, error));
    }
    uk_table_steady_clock(table, uk_model_timestep(model));
    return UK_OK;
}

/* Gives each row the controls that act from its time on. Ukemi's own files have those that led up
 * to it, and so none on the first row. */
static uk_status align_controls(const uk_table *table, int first, const char *timing,
                                uk_error *error) {
    const int count = table->header.column_count - first;
    bool acts = false;
    for (int r = 1; r < table->count; r++) {
        acts = acts || uk_largest_magnitude(uk_table_row(table, r) + first, count) > 0;
    }
    if (!timing && table->header.has_velocities && acts &&
        uk_largest_magnitude(uk_table_row(table, 0) + first, count) == 0) {
        return UK_FAIL_AT(
            error, UK_BAD_DATA, table->header.source, table->lines[0],
            "this looks like a file of Ukemi's, whose controls acted before their row's "
            "time and not after; give the control timing, before or after");
    }
    for (int r = 1; timing && strcmp(timing, "before") == 0 && r < table->count; r++) {
        memcpy(uk_table_row(table, r - 1) + first, uk_table_row(table, r) + first,
               (size_t)count * sizeof(double));
    }
    return UK_OK;
}

/* Copies the rows that have all of `series->width` columns from `first`. */
static uk_status gather(const uk_table *table, int first, const char *what, uk_pool *pool,
                        uk_series *series, uk_error *error) {
    const size_t row_bytes = (size_t)series->width * sizeof(double);
    series->times = uk_pool_take(pool, (size_t)table->count * sizeof(double));
    series->values = uk_pool_take(pool, (size_t)table->count * row_bytes);
    if (!series->times || !series->values) {
        return UK_FAIL_MEMORY(error);
    }
    for (int r = 0; r < table->count; r++) {
        const double *row = uk_table_row(table, r);
        if (has_all(row + first, series->width)) {
            series->times[series->count] = row[0];
            memcpy(uk_series_row(series, series->count++), row + first, row_bytes);
        }
    }
    return series->count < FEWEST_SAMPLES ? refuse_short(table, series->count, what, error) : UK_OK;
}

/* q and -q are one rotation. Each takes the sign that is nearer to the last, and the first to 1. */
static void align_signs(const uk_model *model, const uk_series *poses) {
    for (int j = 0; j < model->description.joints.count; j++) {
        const int count = uk_joint_nq(model->description.joints.items[j].type);
        uk_quat last = {.w = 1};
        for (int r = 0; count > 1 && r < poses->count; r++) {
            double *values = uk_series_row(poses, r) + model->joints[j].qpos + count - 4;
            const uk_quat given = uk_quat_load(values);
            last = uk_quat_scale(uk_quat_multiply(uk_quat_conjugate(last), given).w < 0 ? -1 : 1,
                                 given);
            uk_quat_store(last, values);
        }
    }
}

static void shift_times(const uk_series *series, double origin) {
    for (int r = 0; r < series->count; r++) {
        series->times[r] -= origin;
    }
}

static uint64_t mix_in(uint64_t hash, const char *text, int kind) {
    const uint64_t prime = 0x100000001B3ULL; /* FNV-1a's */
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * prime;
    }
    return (hash ^ (uint64_t)kind) * prime;
}

/* A hash of what each column stands for. */
static uint64_t layout_of(const uk_model *model) {
    const uk_description *description = &model->description;
    uint64_t hash = 1;
    for (int j = 0; j < description->joints.count; j++) {
        const uk_joint_spec *joint = &description->joints.items[j];
        hash = mix_in(hash, description->joints.count > 1 ? joint->name : "", (int)joint->type);
    }
    for (int a = 0; a < description->actuators.count; a++) {
        hash = mix_in(hash, "", description->actuators.items[a].joint + 1);
    }
    return hash;
}

static uk_status fill(const uk_model *model, const char *path, const uk_log_options *options,
                      uk_table *table, uk_log *log, uk_error *error) {
    log->source = uk_pool_copy(&log->pool, path, strlen(path));
    if (!log->source) {
        return UK_FAIL_MEMORY(error);
    }
    log->nv = model->nv;
    log->layout = layout_of(model);
    log->poses.width = model->nq;
    log->controls.width = uk_model_nu(model);
    UK_TRY(uk_table_read(model, path, options, table, error));
    UK_TRY(review(model, table, error));
    UK_TRY(gather(table, 1, "a whole pose", &log->pool, &log->poses, error));
    if (log->controls.width > 0) {
        UK_TRY(align_controls(table, 1 + model->nq, options->control_timing, error));
        UK_TRY(gather(table, 1 + model->nq, "every control", &log->pool, &log->controls, error));
    }
    align_signs(model, &log->poses);
    shift_times(&log->controls, log->poses.times[0]);
    shift_times(&log->poses, log->poses.times[0]);
    return UK_OK;
}

uk_status uk_log_load(const uk_model *model, const char *path, const uk_log_options *options,
                      uk_log **log, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(path, error);
    UK_REQUIRE(log, error);
    uk_log_options known = UK_LOG_OPTIONS_INIT;
    UK_TRY(uk_read_sized("uk_log_options", options, &known, sizeof known, error));
    if (model->nq == 0) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "the model has no joints, so nothing in it moves");
    }
    uk_log *created = calloc(1, sizeof *created);
    const locale_t host_locale = created ? uk_enter_c_locale() : (locale_t)0;
    if (!host_locale) {
        free(created);
        return UK_FAIL_MEMORY(error);
    }
    uk_table table = {0};
    const uk_status status = fill(model, path, &known, &table, created, error);
    uk_leave_c_locale(host_locale);
    uk_pool_free(&table.pool);
    if (status != UK_OK) {
        uk_log_free(created);
        return status;
    }
    *log = created;
    return UK_OK;
}

void uk_log_free(uk_log *log) {
    if (log) {
        uk_pool_free(&log->pool);
        free(log);
    }
}

int uk_log_sample_count(const uk_log *log) {
    return log->poses.count;
}

void uk_log_samples(const uk_log *log, double *times, double *qpos) {
    const size_t count = (size_t)log->poses.count;
    memcpy(times, log->poses.times, count * sizeof *times);
    memcpy(qpos, log->poses.values, count * (size_t)log->poses.width * sizeof *qpos);
}

uk_status uk_log_check(const uk_log *log, const uk_model *model, uk_error *error) {
    UK_REQUIRE(log, error);
    if (log->poses.width != model->nq || log->layout != layout_of(model) ||
        log->controls.width != uk_model_nu(model)) {
        return UK_FAIL_AT(error, UK_BAD_DATA, log->source, 0,
                          "the log was read for a model with other joints or actuators");
    }
    return UK_OK;
}

#include "src/storage/fields.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct field_header {
    uint32_t tag;
    uint32_t length;
} field_header;

void uk_put(uk_encoder *encoder, const void *data, size_t length) {
    const int count = encoder->bytes.count;
    encoder->has_failed = encoder->has_failed || length > (size_t)(INT_MAX - count) ||
                          !UK_RESERVE(encoder->bytes, count + (int)length);
    if (!encoder->has_failed && length > 0) {
        memcpy(encoder->bytes.items + count, data, length);
        encoder->bytes.count += (int)length;
    }
}

int uk_begin_field(uk_encoder *encoder, uint32_t tag) {
    uk_put(encoder, &(field_header){tag, 0}, sizeof(field_header));
    return encoder->bytes.count;
}

void uk_end_field(uk_encoder *encoder, int start) {
    const uint32_t length = (uint32_t)(encoder->bytes.count - start);
    if (!encoder->has_failed) {
        memcpy(encoder->bytes.items + start - sizeof length, &length, sizeof length);
    }
}

/* Another processor or release may round a derived number, such as an inertia, another way. */
static void put_rounded(uk_encoder *encoder, uk_slice reals) {
    const double steps_per_unit = 1e9;
    while (reals.length > 0) {
        double value = 0;
        uk_take(&reals, &value, sizeof value);
        const double steps = fmax(-FLT_MAX, fmin(FLT_MAX, rint(value * steps_per_unit)));
        const float rounded = steps == 0 ? 0 : (float)steps;
        uk_put(encoder, &rounded, sizeof rounded);
    }
}

static uk_slice value_of(const uk_stored_field *field, const void *object) {
    const void *member = (const char *)object + field->offset;
    if (field->type == UK_TEXT) {
        const char *text = *(const char *const *)member;
        return (uk_slice){(const unsigned char *)text, text ? strlen(text) + 1 : 0};
    }
    const bool is_slice = field->type == UK_SLICE || field->type == UK_REAL_SLICE;
    return is_slice ? *(const uk_slice *)member : (uk_slice){member, field->size};
}

static bool is_zero_from(const uk_encoder *encoder, int start) {
    while (start < encoder->bytes.count && encoder->bytes.items[start] == 0) {
        start++;
    }
    return start == encoder->bytes.count;
}

void uk_put_fields(uk_encoder *encoder, const uk_stored_field *fields, const void *object) {
    for (const uk_stored_field *field = fields; field->tag; field++) {
        const uk_slice value = value_of(field, object);
        if (value.length == 0 || (encoder->is_digest && field->tag >= UK_INERT)) {
            continue;
        }
        const int before = encoder->bytes.count;
        const int start = uk_begin_field(encoder, field->tag);
        if (encoder->is_digest && (field->type == UK_REALS || field->type == UK_REAL_SLICE)) {
            put_rounded(encoder, value);
        } else {
            uk_put(encoder, value.data, value.length);
        }
        uk_end_field(encoder, start);
        if ((field->type == UK_INTEGERS || field->type == UK_REALS) &&
            is_zero_from(encoder, start)) {
            encoder->bytes.count = before;
        }
    }
}

void uk_put_record(uk_encoder *encoder, uint32_t tag, const uk_stored_field *fields,
                   const void *object) {
    const int start = uk_begin_field(encoder, tag);
    uk_put_fields(encoder, fields, object);
    uk_end_field(encoder, start);
}

uk_status uk_encoder_finish(uk_encoder *encoder, uk_bytes *bytes, uk_error *error) {
    if (encoder->has_failed) {
        free(encoder->bytes.items);
        return UK_FAIL_MEMORY(error);
    }
    *bytes = (uk_bytes){encoder->bytes.items, (size_t)encoder->bytes.count};
    return UK_OK;
}

void uk_bytes_free(uk_bytes *bytes) {
    if (bytes) {
        free(bytes->data);
        *bytes = (uk_bytes){0};
    }
}

void uk_write_damage(const uk_decoder *decoder, const char *format, ...) {
    char cause[sizeof decoder->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    uk_error_write(decoder->error, decoder->path, 0, "the %s is damaged: %s", decoder->noun, cause);
}

void uk_take(uk_slice *rest, void *data, size_t length) {
    if (length > 0) {
        memcpy(data, rest->data, length);
        *rest = (uk_slice){rest->data + length, rest->length - length};
    }
}

uk_status uk_take_field(const uk_decoder *decoder, uk_slice *rest, uint32_t *tag, uk_slice *value) {
    field_header header;
    if (rest->length < sizeof header) {
        return UK_FAIL_DAMAGED(decoder, "a field is cut short");
    }
    uk_take(rest, &header, sizeof header);
    if (header.length > rest->length) {
        return UK_FAIL_DAMAGED(decoder, "field %u is cut short", header.tag);
    }
    *tag = header.tag;
    *value = (uk_slice){rest->data, header.length};
    *rest = (uk_slice){rest->data + header.length, rest->length - header.length};
    return UK_OK;
}

uk_status uk_pass_unknown_field(const uk_decoder *decoder, uint32_t tag) {
    if (tag >= UK_INERT) {
        return UK_OK;
    }
    return UK_FAIL_AT(
        decoder->error, UK_BAD_DATA, decoder->path, 0,
        "the %s uses a feature (field %u) that Ukemi %s lacks; it needs a newer release",
        decoder->noun, tag, uk_version());
}

uk_status uk_get_text(const uk_decoder *decoder, uk_slice value, const char **text) {
    if (value.length == 0 || value.data[value.length - 1] != '\0') {
        return UK_FAIL_DAMAGED(decoder, "a text has no end");
    }
    *text = (const char *)value.data;
    return UK_OK;
}

static uk_status get_field(const uk_decoder *decoder, uk_slice value, const uk_stored_field *field,
                           void *object) {
    void *member = (char *)object + field->offset;
    if (field->type == UK_TEXT) {
        return uk_get_text(decoder, value, (const char **)member);
    }
    if (field->type == UK_SLICE || field->type == UK_REAL_SLICE) {
        *(uk_slice *)member = value;
        return UK_OK;
    }
    if (value.length != field->size) {
        return UK_FAIL_DAMAGED(decoder, "field %u has %zu bytes, not %zu", field->tag, value.length,
                               field->size);
    }
    uk_take(&value, member, value.length);
    return UK_OK;
}

uk_status uk_get_fields(const uk_decoder *decoder, uk_slice record, const uk_stored_field *fields,
                        void *object) {
    while (record.length > 0) {
        uint32_t tag = 0;
        uk_slice value;
        UK_TRY(uk_take_field(decoder, &record, &tag, &value));
        const uk_stored_field *field = fields;
        while (field->tag && field->tag != tag) {
            field++;
        }
        UK_TRY(field->tag ? get_field(decoder, value, field, object)
                          : uk_pass_unknown_field(decoder, tag));
    }
    return UK_OK;
}

bool uk_holds_finite(uk_slice values, size_t count) {
    bool is_sound = values.length == count * sizeof(double);
    while (is_sound && values.length > 0) {
        double value = 0;
        uk_take(&values, &value, sizeof value);
        is_sound = isfinite(value);
    }
    return is_sound;
}

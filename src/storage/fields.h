/* Tagged fields, of which all stored data is made. docs/recordings.md gives the layout.
 *
 * A tag keeps its meaning and its size for ever. A field that is all zeros is left out, so data
 * that uses nothing new stays readable by the releases before. */
#ifndef UK_STORAGE_FIELDS_H
#define UK_STORAGE_FIELDS_H

#include <stdint.h>

#include "solvers/array.h"
#include "src/support/error.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(int) == 4,
               "numbers are stored as they lie in memory");

/* Added to the tag of a field that has no part in the physics. A reader skips such a field if it
 * does not know it, and refuses any other. */
enum { UK_INERT = 0x8000 };

/* Bytes that belong to another, at any alignment. */
typedef struct uk_slice {
    const unsigned char *data;
    size_t length;
} uk_slice;

typedef enum uk_field_type {
    UK_INTEGERS,  /* An int or an enum, or an array of them. */
    UK_REALS,     /* A double, or an array of them. */
    UK_TEXT,      /* A pointer to char. */
    UK_SLICE,     /* A uk_slice. */
    UK_REAL_SLICE /* A uk_slice of doubles. */
} uk_field_type;

/* Where a struct keeps a field. A table of these ends with a tag of 0. */
typedef struct uk_stored_field {
    uint32_t tag;
    uk_field_type type;
    size_t offset;
    size_t size;
} uk_stored_field;
#define UK_STORED(tag, type, owner, member)                                                        \
    {(tag), (type), offsetof(owner, member), sizeof(((owner *)0)->member)}

/* Starts out zeroed; free `bytes.items`. Once memory has run out it takes nothing more. */
typedef struct uk_encoder {
    UK_ARRAY(unsigned char) bytes;
    bool has_failed;
    bool is_digest; /* Leaves out what is inert, and the last digits of each real. */
} uk_encoder;

void uk_put(uk_encoder *encoder, const void *data, size_t length);
/* What is put between these two is the field's value. */
int uk_begin_field(uk_encoder *encoder, uint32_t tag);
void uk_end_field(uk_encoder *encoder, int start);
void uk_put_fields(uk_encoder *encoder, const uk_stored_field *fields, const void *object);
/* One field that holds those of the object. */
void uk_put_record(uk_encoder *encoder, uint32_t tag, const uk_stored_field *fields,
                   const void *object);
/* Hands the bytes over, or frees them. */
uk_status uk_encoder_finish(uk_encoder *encoder, uk_bytes *bytes, uk_error *error);

/* What messages say of the data that is being read. */
typedef struct uk_decoder {
    const char *path; /* Or NULL. */
    const char *noun; /* Such as "recording". */
    uk_error *error;
} uk_decoder;

void uk_write_damage(const uk_decoder *decoder, const char *format, ...) UK_PRINTF(2);
#define UK_FAIL_DAMAGED(decoder, ...) (uk_write_damage((decoder), __VA_ARGS__), UK_BAD_DATA)

/* Takes the first field off `rest`. */
uk_status uk_take_field(const uk_decoder *decoder, uk_slice *rest, uint32_t *tag, uk_slice *value);
uk_status uk_pass_unknown_field(const uk_decoder *decoder, uint32_t tag);
uk_status uk_get_text(const uk_decoder *decoder, uk_slice value, const char **text);
/* Sets the fields that the record has. Texts and slices point into it. */
uk_status uk_get_fields(const uk_decoder *decoder, uk_slice record, const uk_stored_field *fields,
                        void *object);
/* Copies the first bytes of `rest`, which must have them, and takes them off. */
void uk_take(uk_slice *rest, void *data, size_t length);
/* Whether the slice is exactly `count` doubles, all finite. */
bool uk_holds_finite(uk_slice values, size_t count);

#endif

/* The frame round all stored data: a signature and a version, then chunks with checksums. */
#ifndef UK_STORAGE_CHUNKS_H
#define UK_STORAGE_CHUNKS_H

#include "src/storage/fields.h"

typedef enum uk_stored_kind {
    UK_STORED_MODEL,
    UK_STORED_RECORDING,
    UK_STORED_SNAPSHOT
} uk_stored_kind;

typedef enum uk_chunk_type {
    UK_CHUNK_MODEL = 1,
    UK_CHUNK_FRAMES = 2,
    UK_CHUNK_END = 3,
    UK_CHUNK_SNAPSHOT = 4
} uk_chunk_type;

enum { UK_PREAMBLE_BYTES = 12 };

typedef struct uk_chunk_header {
    uint32_t type;
    uint32_t length; /* Of the content, which follows. */
    uint32_t content_crc;
    uint32_t header_crc; /* Of the three above. It tells a damaged length from a file cut short. */
} uk_chunk_header;

uk_decoder uk_decoder_of(uk_stored_kind kind, const char *path, uk_error *error);

void uk_put_preamble(uk_encoder *encoder, uk_stored_kind kind);
/* What is put between these two is the chunk's content. */
int uk_begin_chunk(uk_encoder *encoder);
void uk_end_chunk(uk_encoder *encoder, int start, uk_chunk_type type);

/* `start` is the data's first bytes, which may be too few. */
uk_status uk_check_preamble(const uk_decoder *decoder, uk_stored_kind kind, uk_slice start);
/* `offset` is where the chunk begins, for messages. */
uk_status uk_check_chunk_header(const uk_decoder *decoder, uk_chunk_header header, int64_t offset);
uk_status uk_check_chunk(const uk_decoder *decoder, uk_chunk_header header, const void *content,
                         int64_t offset);
/* Checks data that is a preamble and one chunk. */
uk_status uk_unwrap(const uk_decoder *decoder, uk_stored_kind kind, uk_slice data,
                    uk_chunk_type type, uk_slice *content);

#endif

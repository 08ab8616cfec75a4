#include "src/storage/chunks.h"

#include <string.h>
#include <zlib.h>

enum { SIGNATURE_BYTES = 8 };

/* As in PNG, the odd bytes of a signature show when a file has been treated as text. */
static const struct {
    const char *noun;
    const char *signature;
    uint32_t version;
} kinds[] = {
    [UK_STORED_MODEL] = {"stored model", "\x89UKM\r\n\x1A\n", 1},
    [UK_STORED_RECORDING] = {"recording", "\x89UKR\r\n\x1A\n", 1},
    [UK_STORED_SNAPSHOT] = {"snapshot", "\x89UKS\r\n\x1A\n", 1},
};

static uint32_t checksum(const void *data, size_t length) {
    return (uint32_t)crc32_z(0, data, length);
}

static uint32_t header_checksum(uk_chunk_header header) {
    return checksum(&header, offsetof(uk_chunk_header, header_crc));
}

uk_decoder uk_decoder_of(uk_stored_kind kind, const char *path, uk_error *error) {
    return (uk_decoder){path, kinds[kind].noun, error};
}

void uk_put_preamble(uk_encoder *encoder, uk_stored_kind kind) {
    uk_put(encoder, kinds[kind].signature, SIGNATURE_BYTES);
    uk_put(encoder, &kinds[kind].version, sizeof kinds[kind].version);
}

int uk_begin_chunk(uk_encoder *encoder) {
    uk_put(encoder, &(uk_chunk_header){0}, sizeof(uk_chunk_header));
    return encoder->bytes.count;
}

void uk_end_chunk(uk_encoder *encoder, int start, uk_chunk_type type) {
    if (!encoder->has_failed) {
        unsigned char *content = encoder->bytes.items + start;
        uk_chunk_header header = {.type = type, .length = (uint32_t)(encoder->bytes.count - start)};
        header.content_crc = checksum(content, header.length);
        header.header_crc = header_checksum(header);
        memcpy(content - sizeof header, &header, sizeof header);
    }
}

static uk_status refuse_signature(const uk_decoder *decoder, uk_slice start) {
    for (size_t i = 0; start.length >= SIGNATURE_BYTES && i < sizeof kinds / sizeof *kinds; i++) {
        if (memcmp(start.data, kinds[i].signature, SIGNATURE_BYTES) == 0) {
            return UK_FAIL_AT(decoder->error, UK_BAD_DATA, decoder->path, 0,
                              "this is a %s, not a %s", kinds[i].noun, decoder->noun);
        }
    }
    return UK_FAIL_AT(
        decoder->error, UK_BAD_DATA, decoder->path, 0, "this is not a Ukemi %s: %s", decoder->noun,
        start.length == 0 ? "it is empty" : "its first bytes are another format's, or damaged");
}

uk_status uk_check_preamble(const uk_decoder *decoder, uk_stored_kind kind, uk_slice start) {
    const size_t present = start.length < SIGNATURE_BYTES ? start.length : SIGNATURE_BYTES;
    if (present == 0 || memcmp(start.data, kinds[kind].signature, present) != 0) {
        return refuse_signature(decoder, start);
    }
    if (start.length < UK_PREAMBLE_BYTES) {
        return UK_FAIL_DAMAGED(decoder, "it is cut short");
    }
    uint32_t version = 0;
    memcpy(&version, start.data + SIGNATURE_BYTES, sizeof version);
    if (version > kinds[kind].version) {
        return UK_FAIL_AT(decoder->error, UK_BAD_DATA, decoder->path, 0,
                          "the %s has format version %u, and Ukemi %s reads up to version %u; it "
                          "needs a newer release",
                          decoder->noun, version, uk_version(), kinds[kind].version);
    }
    return version == 0 ? UK_FAIL_DAMAGED(decoder, "its format version is 0") : UK_OK;
}

static uk_status compare(const uk_decoder *decoder, uint32_t found, uint32_t stored,
                         int64_t offset) {
    return found == stored ? UK_OK
                           : UK_FAIL_DAMAGED(decoder, "the chunk at byte %lld fails its checksum",
                                             (long long)offset);
}

uk_status uk_check_chunk_header(const uk_decoder *decoder, uk_chunk_header header, int64_t offset) {
    return compare(decoder, header_checksum(header), header.header_crc, offset);
}

uk_status uk_check_chunk(const uk_decoder *decoder, uk_chunk_header header, const void *content,
                         int64_t offset) {
    return compare(decoder, checksum(content, header.length), header.content_crc, offset);
}

uk_status uk_unwrap(const uk_decoder *decoder, uk_stored_kind kind, uk_slice data,
                    uk_chunk_type type, uk_slice *content) {
    UK_TRY(uk_check_preamble(decoder, kind, data));
    uk_chunk_header header;
    if (data.length < UK_PREAMBLE_BYTES + sizeof header) {
        return UK_FAIL_DAMAGED(decoder, "it is cut short");
    }
    *content = (uk_slice){data.data + UK_PREAMBLE_BYTES, data.length - UK_PREAMBLE_BYTES};
    uk_take(content, &header, sizeof header);
    UK_TRY(uk_check_chunk_header(decoder, header, UK_PREAMBLE_BYTES));
    if (header.length > content->length) {
        return UK_FAIL_DAMAGED(decoder, "it is cut short");
    }
    if (header.type != type || header.length < content->length) {
        return UK_FAIL_DAMAGED(decoder, "it holds something besides the %s", decoder->noun);
    }
    return uk_check_chunk(decoder, header, content->data, UK_PREAMBLE_BYTES);
}

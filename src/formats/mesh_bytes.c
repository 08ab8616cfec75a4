#include "src/formats/mesh_bytes.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Drops a byte order mark, indentation and blank lines, and makes each line end a line feed. */
static void tidy_lines(uk_file_bytes *bytes) {
    char *text = bytes->items;
    const bool has_mark = bytes->count >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0;
    int kept = 0;
    for (int i = has_mark ? 3 : 0; i < bytes->count; i++) {
        if (text[i] == '\r') {
            text[i] = '\n';
        }
        const bool is_space = text[i] == ' ' || text[i] == '\t' || text[i] == '\n';
        if (!is_space || (kept > 0 && text[kept - 1] != '\n')) {
            text[kept++] = text[i];
        }
    }
    bytes->count = kept;
}

static bool has_at(const uk_file_bytes *bytes, int start, const char *word) {
    return start >= 0 && (size_t)(bytes->count - start) >= strlen(word) &&
           memcmp(bytes->items + start, word, strlen(word)) == 0;
}

static bool last_line_starts_with(const uk_file_bytes *bytes, const char *word) {
    int start = bytes->count - 1;
    while (start > 0 && bytes->items[start - 1] != '\n') {
        start--;
    }
    return has_at(bytes, start, word);
}

/* Text cannot pass for binary: four of its letters are a count beyond the limit on a file's size.
 */
bool uk_tidy_stl(uk_file_bytes *bytes) {
    enum { HEADER_BYTES = 80, TRIANGLE_BYTES = 50 };
    uint32_t triangle_count = 0;
    if ((size_t)bytes->count >= HEADER_BYTES + sizeof triangle_count) {
        memcpy(&triangle_count, bytes->items + HEADER_BYTES, sizeof triangle_count);
    }
    const uint64_t binary_size =
        HEADER_BYTES + sizeof triangle_count + (uint64_t)triangle_count * TRIANGLE_BYTES;
    if (binary_size <= (uint64_t)bytes->count) {
        bytes->count = (int)binary_size;
        return true;
    }
    tidy_lines(bytes);
    for (char *letter = bytes->items; letter < bytes->items + bytes->count; letter++) {
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    }
    return last_line_starts_with(bytes, "end") && !last_line_starts_with(bytes, "endloop");
}

bool uk_tidy_obj(uk_file_bytes *bytes) {
    tidy_lines(bytes);
    return bytes->count > 0;
}

/* Returns the length with the zeros, and writes the text unless `padded` is NULL. */
static int pad_numbers(const uk_file_bytes *bytes, char *padded) {
    int length = 0;
    bool is_vertex = false;
    char previous = '\n';
    for (int i = 0; i < bytes->count; i++) {
        const char letter = bytes->items[i];
        if (previous == '\n' && !has_at(bytes, i - 2, "\\")) { /* A backslash joins two lines. */
            is_vertex = letter == 'v';
        }
        const bool lacks_zero =
            is_vertex && letter == '.' && (previous == ' ' || previous == '\t' || previous == '\n');
        if (padded) {
            padded[length] = '0';
            padded[length + lacks_zero] = letter;
        }
        length += 1 + lacks_zero;
        previous = letter;
    }
    return length;
}

bool uk_add_leading_zeros(uk_file_bytes *bytes) {
    const int length = pad_numbers(bytes, NULL);
    if (length == bytes->count) {
        return true;
    }
    uk_file_bytes padded = {0};
    if (!UK_RESERVE(padded, length)) {
        return false;
    }
    padded.count = pad_numbers(bytes, padded.items);
    free(bytes->items);
    *bytes = padded;
    return true;
}

static bool holds_only_indices(const uk_file_bytes *bytes, int start) {
    for (int i = start; i < bytes->count && bytes->items[i] != '<'; i++) {
        if (bytes->items[i] == '\0' || !strchr("0123456789- \t\r\n", bytes->items[i])) {
            return false;
        }
    }
    return true;
}

static bool tag_has_count(const uk_file_bytes *bytes, int start) {
    for (int i = start; i < bytes->count && bytes->items[i] != '>'; i++) {
        if (has_at(bytes, i + 1, "count") && strchr(" \t\r\n", bytes->items[i])) {
            return true;
        }
    }
    return false;
}

bool uk_tidy_collada(uk_file_bytes *bytes) {
    for (int i = 0; i < bytes->count; i++) {
        if (bytes->items[i] == '<' &&
            ((has_at(bytes, i, "<p>") && !holds_only_indices(bytes, i + 3)) ||
             (has_at(bytes, i, "<float_array") && !tag_has_count(bytes, i)))) {
            return false;
        }
    }
    return bytes->count > 0;
}

#include "src/identify/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char NO_BREAK_SPACE[] = "\xc2\xa0";
static const char MINUS_SIGN[] = "\xe2\x88\x92";

static uk_span after(uk_span span, int count) {
    return (uk_span){span.start + count, span.length - count};
}

static bool starts_with(uk_span span, const char *prefix) {
    return (size_t)span.length >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\x1a'; /* The last ends a DOS file. */
}

uk_span uk_span_trim(uk_span span) {
    for (;;) {
        if (span.length > 0 && is_blank(span.start[0])) {
            span = after(span, 1);
        } else if (span.length > 0 && is_blank(span.start[span.length - 1])) {
            span.length--;
        } else if (starts_with(span, NO_BREAK_SPACE)) {
            span = after(span, 2);
        } else if (span.length > 2 && starts_with(after(span, span.length - 2), NO_BREAK_SPACE)) {
            span.length -= 2;
        } else {
            return span;
        }
    }
}

bool uk_span_is(uk_span span, const char *word) {
    return strlen(word) == (size_t)span.length &&
           strncasecmp(span.start, word, (size_t)span.length) == 0;
}

bool uk_take_line(uk_span *text, uk_span *line) {
    if (text->length == 0) {
        return false;
    }
    int end = 0;
    while (end < text->length && text->start[end] != '\n' && text->start[end] != '\r') {
        end++;
    }
    *line = (uk_span){text->start, end};
    *text = after(*text, end);
    *text = after(*text, starts_with(*text, "\r\n") ? 2 : text->length > 0);
    return true;
}

bool uk_take_cell(uk_span *line, char separator, uk_span *cell) {
    if (line->length < 0) { /* The last cell has no separator, and its taker stepped past one. */
        return false;
    }
    if (separator == ' ') {
        *line = uk_span_trim(*line);
    }
    bool quoted = false;
    int end = 0;
    for (; end < line->length; end++) {
        const char letter = line->start[end];
        if (!quoted && (separator == ' ' ? is_blank(letter) : letter == separator)) {
            break;
        }
        quoted = quoted != (letter == '"');
    }
    *cell = uk_span_trim((uk_span){line->start, end});
    *line = end < line->length ? after(*line, end + 1) : (uk_span){line->start, -1};
    if (cell->length >= 2 && cell->start[0] == '"' && cell->start[cell->length - 1] == '"') {
        *cell = uk_span_trim((uk_span){cell->start + 1, cell->length - 2});
    }
    return true;
}

bool uk_cell_number(uk_span cell, double *value) {
    static const char *const missing[] = {"",     "nan",  "-nan", "na", "n/a",
                                          "#n/a", "null", "none", "-"};
    *value = NAN;
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++) {
        if (uk_span_is(cell, missing[i])) {
            return true;
        }
    }
    char text[64] = "";
    size_t length = 0;
    if (starts_with(cell, MINUS_SIGN)) {
        text[length++] = '-';
        cell = after(cell, (int)strlen(MINUS_SIGN));
    }
    if (length + (size_t)cell.length >= sizeof text) {
        return false;
    }
    for (int i = 0; i < cell.length; i++) {
        text[length++] = (char)(cell.start[i] == ',' ? '.' : cell.start[i]);
    }
    char *end = NULL;
    *value = strtod(text, &end);
    return strspn(text, "0123456789+-.eE") == length && end == text + length && isfinite(*value);
}

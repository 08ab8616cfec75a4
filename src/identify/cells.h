/* Lines, cells and numbers of CSV text, as people and spreadsheets write them. */
#ifndef UK_IDENTIFY_CELLS_H
#define UK_IDENTIFY_CELLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct uk_span {
    const char *start;
    int length;
} uk_span;

/* Takes the next line off `text`. False at the end. */
bool uk_take_line(uk_span *text, uk_span *line);
/* Takes the next cell off `line`, without its quotes and padding. A separator of ' ' stands for any
 * run of blanks. False at the end. */
bool uk_take_cell(uk_span *line, char separator, uk_span *cell);
uk_span uk_span_trim(uk_span span);
/* Ignores case. */
bool uk_span_is(uk_span span, const char *word);

/* Accepts a decimal comma. A cell that is blank, or marks a missing value, gives NaN. Needs the C
 * locale. */
bool uk_cell_number(uk_span cell, double *value);

#endif

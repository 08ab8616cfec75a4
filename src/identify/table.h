/* The numbers of a log's file, in SI units and in the model's order. */
#ifndef UK_IDENTIFY_TABLE_H
#define UK_IDENTIFY_TABLE_H

#include "src/identify/columns.h"

typedef struct uk_table {
    uk_header header;
    int count;
    int *lines;      /* Of each row. */
    double *values;  /* count x columns; NaN where one is missing. Times rise from 0. */
    double *scratch; /* count */
    uk_pool pool;
} uk_table;

static inline double *uk_table_row(const uk_table *table, int row) {
    return table->values + (size_t)row * (size_t)table->header.column_count;
}

/* Starts from a zeroed table, whose pool the caller frees. Needs the C locale. */
uk_status uk_table_read(const uk_model *model, const char *path, const uk_log_options *options,
                        uk_table *table, uk_error *error);

#endif

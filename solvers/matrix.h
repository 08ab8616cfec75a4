/* Small dense matrices, for the derivatives of a small tree. */
#ifndef UK_SOLVERS_MATRIX_H
#define UK_SOLVERS_MATRIX_H

#include "solvers/array.h"

/* A matrix has room for rows up to a multiple of this, and for padded columns. */
enum { UK_MATRIX_ROW_STEP = 3 };

typedef struct uk_matrix {
    double *entries;
    int rows;
    int columns;
    ptrdiff_t stride; /* From one row to the next. */
} uk_matrix;

static inline int uk_matrix_padded_rows(int rows) {
    return (rows + UK_MATRIX_ROW_STEP - 1) / UK_MATRIX_ROW_STEP * UK_MATRIX_ROW_STEP;
}

/* The count of numbers that a matrix needs room for. */
static inline size_t uk_matrix_size(int rows, int columns) {
    return (size_t)uk_matrix_padded_rows(rows) * (size_t)uk_padded(columns);
}

static inline uk_matrix uk_matrix_in(double *room, int rows, int columns) {
    return (uk_matrix){room, rows, columns, uk_padded(columns)};
}

static inline double *uk_matrix_row(uk_matrix matrix, int row) {
    return matrix.entries + row * matrix.stride;
}

/* A column of a product's left factor, and the row of its right factor that it multiplies. */
typedef struct uk_outer_product {
    const double *column;
    const double *row;
} uk_outer_product;

/* Adds the products to `sum`. A column's entries lie `stride` apart, and are padded like rows. */
void uk_matrix_add_products(uk_matrix sum, const uk_outer_product *products, int count,
                            ptrdiff_t stride);

#endif

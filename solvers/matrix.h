/* Small dense matrices, for the derivatives of a small tree: their products run at the processor's
 * full rate, which passes over a tree do not. */
#ifndef UK_SOLVERS_MATRIX_H
#define UK_SOLVERS_MATRIX_H

#include "solvers/tape.h"

/* A matrix has room for rows up to a multiple of this, and for padded columns. */
enum { UK_MATRIX_ROW_STEP = 3 };
/* Of a product's left factor. */
enum { UK_MATRIX_MOST_COLUMNS = 96 };

typedef struct uk_matrix {
    double *entries;
    int rows;
    int columns;
    ptrdiff_t row_stride;
    ptrdiff_t column_stride; /* 1 unless it is only read. */
} uk_matrix;

static inline int uk_matrix_padded_rows(int rows) {
    return (rows + UK_MATRIX_ROW_STEP - 1) / UK_MATRIX_ROW_STEP * UK_MATRIX_ROW_STEP;
}

/* The count of numbers that a matrix needs room for. */
static inline size_t uk_matrix_size(int rows, int columns) {
    return (size_t)uk_matrix_padded_rows(rows) * (size_t)uk_padded(columns);
}

static inline uk_matrix uk_matrix_in(double *room, int rows, int columns) {
    return (uk_matrix){room, rows, columns, uk_padded(columns), 1};
}

static inline double *uk_matrix_row(uk_matrix matrix, int row) {
    return matrix.entries + row * matrix.row_stride;
}

/* Its padding too. */
void uk_matrix_clear(uk_matrix matrix);

/* sum += left right,  where `right` lists rows. */
void uk_matrix_add_product(uk_matrix sum, uk_matrix left, const double *const *right);

/* A stage whose rows, from `first` on, are the matrix times the inputs. The caller fills in both,
 * before any other stage is added. */
typedef struct uk_matrix_stage {
    uk_matrix matrix; /* Its padding must be filled too. */
    uk_row *inputs;   /* One for each column. */
    uk_row first;
} uk_matrix_stage;

/* False when memory runs out. */
bool uk_tape_add_matrix(uk_tape *tape, int rows, int columns, uk_matrix_stage *stage);

/* The rest is shared by matrix.c and matrix_products.c. */

/* A stage's data are this, the entries and the inputs. */
typedef struct uk_matrix_head {
    int rows;
    int columns;
} uk_matrix_head;

static inline uk_matrix_stage uk_matrix_stage_of(uk_matrix_head *head, uk_row first) {
    double *entries = (double *)(head + 1);
    return (uk_matrix_stage){uk_matrix_in(entries, head->rows, head->columns),
                             (uk_row *)(entries + uk_matrix_size(head->rows, head->columns)),
                             first};
}

void uk_matrix_stage_forward(void *data, uk_row first, struct uk_sheet sheet);

#endif

/* The products of matrix.h, on one sheet's width of columns at a time. */
#include "solvers/matrix.h"
#include "solvers/sheet.h"

/* A row of the right factor, and where its weights lie in a row of the left. */
typedef struct operand {
    const double *row;
    ptrdiff_t weight;
} operand;

typedef struct product {
    uk_matrix left;
    const operand *operands;
    int count;
    ptrdiff_t column; /* Of the right factor, and of the outcome. */
    double *outcome;
    ptrdiff_t stride;
    bool adds;
} product;

static inline void multiply_tile(const product *p, const int halves, int first, const int rows) {
    const double *weights = uk_matrix_row(p->left, first);
    double *outcome = p->outcome + first * p->stride + p->column;
    uk_sheet_six sums = {0};
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++) {
        if (p->adds) {
            sums.v[r] = uk_sheet_load((uk_sheet){outcome + r * p->stride, halves}, 0);
        }
    }
    for (const operand *o = p->operands; o < p->operands + p->count; o++) {
        const uk_sheet_row row = uk_sheet_load((uk_sheet){(double *)o->row + p->column, halves}, 0);
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++) {
            sums.v[r] = uk_sheet_add(sums.v[r], weights[r * p->left.row_stride + o->weight], row);
        }
    }
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++) {
        uk_sheet_store((uk_sheet){outcome + r * p->stride, halves}, 0, sums.v[r]);
    }
}

static inline void multiply(uk_sheet s, const product *given) {
    const product p = *given;
    int first = 0;
    for (; first + UK_MATRIX_ROW_STEP < p.left.rows; first += 2 * UK_MATRIX_ROW_STEP) {
        multiply_tile(&p, s.halves, first, 2 * UK_MATRIX_ROW_STEP);
    }
    if (first < p.left.rows) {
        multiply_tile(&p, s.halves, first, UK_MATRIX_ROW_STEP);
    }
}

UK_WIDE_KERNEL(void, uk_matrix_add_product)(uk_matrix sum, uk_matrix left,
                                            const double *const *right) {
    operand operands[UK_MATRIX_MOST_COLUMNS];
    for (int k = 0; k < left.columns; k++) {
        operands[k] = (operand){right[k], k * left.column_stride};
    }
    product p = {left, operands, left.columns, 0, sum.entries, sum.row_stride, true};
    for (; p.column < sum.columns; p.column += (ptrdiff_t)2 * UK_WIDTH) {
        const uk_sheet s = {NULL, sum.columns - p.column > UK_WIDTH ? 2 : 1};
        UK_WITH_CONSTANT_HALVES(multiply, s, &p);
    }
}

/* Most inputs of a step's first stage are zero in any one sweep. */
UK_WIDE_KERNEL(void, uk_matrix_stage_forward)(void *data, uk_row first, uk_sheet sheet) {
    const uk_matrix_stage stage = uk_matrix_stage_of(data, first);
    const ptrdiff_t width = UK_SHEET_STRIDE;
    const int last_half = UK_WIDTH * (sheet.halves - 1);
    double *values = sheet.values;
    operand operands[UK_MATRIX_MOST_COLUMNS];
    int count = 0;
    for (int k = 0; k < stage.matrix.columns; k++) {
        const double *row = values + stage.inputs[k] * width;
        const uk_wide_mask bits = uk_wide_merge_bits((uk_wide_mask) * (const uk_wide *)row,
                                                     *(const uk_wide *)(row + last_half));
        operands[count] = (operand){row, k};
        count += uk_wide_any(bits);
    }
    const product p = {stage.matrix, operands, count, 0, values + first * width, width, false};
    UK_WITH_CONSTANT_HALVES(multiply, sheet, &p);
}

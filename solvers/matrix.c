#include "solvers/matrix.h"

#include "solvers/sheet.h"

typedef struct task {
    uk_matrix sum;
    const uk_outer_product *products;
    int count;
    ptrdiff_t stride;
} task;

static inline void add_tile(const task *t, const int halves, ptrdiff_t column, int first,
                            const int rows) {
    double *corner = uk_matrix_row(t->sum, first) + column;
    uk_sheet_six sums = {0};
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++) {
        sums.v[r] = uk_sheet_load((uk_sheet){corner + r * t->sum.stride, halves}, 0);
    }
    for (const uk_outer_product *p = t->products; p < t->products + t->count; p++) {
        const uk_sheet_row row = uk_sheet_load((uk_sheet){(double *)p->row + column, halves}, 0);
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++) {
            sums.v[r] = uk_sheet_add(sums.v[r], p->column[(first + r) * t->stride], row);
        }
    }
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++) {
        uk_sheet_store((uk_sheet){corner + r * t->sum.stride, halves}, 0, sums.v[r]);
    }
}

static inline void add_strip(uk_sheet s, const task *t, ptrdiff_t column) {
    int first = 0;
    for (; first + UK_MATRIX_ROW_STEP < t->sum.rows; first += 2 * UK_MATRIX_ROW_STEP) {
        add_tile(t, s.halves, column, first, 2 * UK_MATRIX_ROW_STEP);
    }
    if (first < t->sum.rows) {
        add_tile(t, s.halves, column, first, UK_MATRIX_ROW_STEP);
    }
}

UK_WIDE_KERNEL(void, uk_matrix_add_products)(uk_matrix sum, const uk_outer_product *products,
                                             int count, ptrdiff_t stride) {
    const task t = {sum, products, count, stride};
    for (int column = 0; column < sum.columns; column += UK_SHEET_STRIDE) {
        UK_WITH_CONSTANT_HALVES(add_strip, uk_sheet_of(NULL, sum.columns - column), &t, column);
    }
}

#include "solvers/matrix.h"

#include <string.h>

void uk_matrix_clear(uk_matrix matrix) {
    memset(matrix.entries, 0, uk_matrix_size(matrix.rows, matrix.columns) * sizeof(double));
}

static void stage_reverse(void *data, uk_row first, double *adjoints) {
    const uk_matrix_stage stage = uk_matrix_stage_of(data, first);
    for (int i = 0; i < stage.matrix.rows; i++) {
        const double *row = uk_matrix_row(stage.matrix, i);
        for (int k = 0; k < stage.matrix.columns; k++) {
            adjoints[stage.inputs[k]] += row[k] * adjoints[first + i];
        }
    }
}

bool uk_tape_add_matrix(uk_tape *tape, int rows, int columns, uk_matrix_stage *stage) {
    static const uk_tape_kernel kernel = {uk_matrix_stage_forward, stage_reverse};
    const size_t bytes =
        uk_matrix_size(rows, columns) * sizeof(double) + (size_t)columns * sizeof(uk_row);
    uk_row first = 0;
    uk_matrix_head *head =
        uk_tape_add_stage(tape, &kernel, sizeof *head + bytes, uk_matrix_padded_rows(rows), &first);
    if (head) {
        *head = (uk_matrix_head){rows, columns};
        *stage = uk_matrix_stage_of(head, first);
    }
    return head != NULL;
}

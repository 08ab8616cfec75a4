/* Sweeps a tape forward. */
#include <string.h>

#include "solvers/sheet.h"

static inline void sum_terms(uk_sheet s, const uk_term *term, const uk_term *end) {
    while (term < end) {
        const uk_row row = term->sum;
        uk_sheet_row sum = uk_sheet_scale(term->weight, uk_sheet_load(s, term->row));
        for (term++; term < end && term->sum == row; term++) {
            sum = uk_sheet_add(sum, term->weight, uk_sheet_load(s, term->row));
        }
        uk_sheet_store(s, row, sum);
    }
}

static inline void sum_columns(uk_sheet s, const uk_tape_stage *stage,
                               const uk_tape_column *columns) {
    const uk_row first = stage->first;
    const uk_tape_column *end = columns + stage->end;
    uk_sheet_six sum;
    uk_sheet_load6(s, &stage->base, &sum);
    for (const uk_tape_column *column = columns + stage->start; column < end; column++) {
        uk_sheet_extend(&sum, 1, &column->direction, uk_sheet_load(s, column->row));
    }
    uk_sheet_store6(s, first, &sum);
}

static inline void sweep(uk_sheet s, const uk_tape *given) {
    const uk_tape tape = *given;
    const uk_term *term = tape.terms;
    for (const uk_tape_stage *stage = tape.stages.items;
         stage != tape.stages.items + tape.stages.count; stage++) {
        sum_terms(s, term, tape.terms + stage->terms_before);
        term = tape.terms + stage->terms_before;
        if (stage->kernel) {
            stage->kernel->forward(tape.data.items + stage->start, stage->first, s);
        } else {
            sum_columns(s, stage, tape.columns.items);
        }
    }
    sum_terms(s, term, tape.terms + tape.open_row);
}

/* Copies the columns from `first` on out of a sweep's values, which have room to spare after them.
 */
static void store_columns(uk_sheet s, int first, const uk_row *outputs, int output_count,
                          const uk_columns *groups, int group_count) {
    const int width = UK_WIDTH * s.halves;
    int start = 0;
    for (const uk_columns *group = groups; group < groups + group_count; start += group++->count) {
        const int low = first > start ? first : start;
        const int high =
            first + width < start + group->count ? first + width : start + group->count;
        const int count = group->count;
        for (int column = low; column < high && group->values; column += UK_WIDTH) {
            const double *from = (const double *)s.values + (column - first);
            double *to = group->values + (column - start);
            for (int i = 0; i < output_count; i++, to += count) {
                uk_wide_store_some(
                    *(const uk_wide *)(from + (ptrdiff_t)outputs[i] * UK_SHEET_STRIDE),
                    high - column, to);
            }
        }
    }
}

static void set_inputs(uk_sheet s, int first, int count, double value) {
    for (int k = 0; k < UK_SHEET_STRIDE && first + k < count; k++) {
        ((double *)s.values)[(ptrdiff_t)uk_tape_input(first + k) * UK_SHEET_STRIDE + k] = value;
    }
}

UK_WIDE_KERNEL(bool, uk_tape_forward_until)(uk_tape *tape, const uk_row *outputs, int output_count,
                                            const uk_columns *groups, int group_count,
                                            uk_stop stop) {
    const int inputs = tape->input_count;
    double *values = uk_tape_work(tape, tape->row_count * UK_SHEET_STRIDE);
    if (!values) {
        return false;
    }
    memset(values, 0, (size_t)uk_tape_input(inputs) * UK_SHEET_STRIDE * sizeof *values);
    for (int first = 0; first < inputs; first += UK_SHEET_STRIDE) {
        if (uk_should_stop(stop)) {
            return false;
        }
        const uk_sheet s = uk_sheet_of(values, inputs - first);
        set_inputs(s, first, inputs, 1);
        UK_WITH_CONSTANT_HALVES(sweep, s, tape);
        store_columns(s, first, outputs, output_count, groups, group_count);
        set_inputs(s, first, inputs, 0);
    }
    return true;
}

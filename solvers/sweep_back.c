/* Sweeps a tape backward for a sheet's width of cotangents. */
#include "solvers/sheet.h"

static inline void spread_terms(uk_sheet s, const uk_term *first, const uk_term *end) {
#pragma GCC unroll 2
    for (const uk_term *term = end; term > first; term--) {
        const uk_term own = term[-1];
        uk_sheet_accumulate(s, own.row, own.weight, uk_sheet_load(s, own.sum));
    }
}

static inline void spread_columns(uk_sheet s, const uk_tape_stage *stage,
                                  const uk_tape_column *columns) {
    const uk_row6 base = stage->base;
    const uk_tape_column *end = columns + stage->end;
    uk_sheet_six adjoint;
    uk_sheet_load_head(uk_sheet_from(s, stage->first), &adjoint);
    for (const uk_tape_column *column = columns + stage->start; column < end; column++) {
        uk_sheet_accumulate_weighed(s, column->row, &column->direction, &adjoint);
    }
    uk_sheet_accumulate6(s, base, &adjoint);
}

static inline void sweep(uk_sheet s, const uk_tape *tape, uk_tape_mark first, uk_tape_mark end) {
    const uk_term *const terms = tape->terms;
    const uk_tape_stage *const stages = tape->stages.items;
    const uk_tape_column *const columns = tape->columns.items;
    size_t done = end.term;
    for (int i = end.stage - 1; i >= first.stage; i--) {
        spread_terms(s, terms + stages[i].terms_before, terms + done);
        done = stages[i].terms_before;
        spread_columns(s, &stages[i], columns);
    }
    spread_terms(s, terms + first.term, terms + done);
}

UK_WIDE_KERNEL(void, uk_tape_sweep_back)(const uk_tape *tape, uk_tape_mark first, uk_tape_mark end,
                                         uk_sheet adjoints) {
    UK_WITH_CONSTANT_HALVES(sweep, adjoints, tape, first, end);
}

#include "solvers/tape.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TERM_CAPACITY = 4096 };

bool uk_tape_begin(uk_tape *tape, int input_count) {
    tape->failed = false;
    tape->term_count = tape->open_row = 0;
    tape->stages.count = tape->columns.count = tape->open_column = tape->data.count = 0;
    tape->input_count = input_count;
    tape->row_count = (size_t)input_count + 1;
    if (!tape->terms) {
        uk_tape_grow_terms(tape);
    }
    return !tape->failed;
}

void uk_tape_free(uk_tape *tape) {
    free(tape->terms);
    free(tape->stages.items);
    free(tape->columns.items);
    free(tape->data.items);
    free(tape->work.items);
}

void *uk_tape_add_stage(uk_tape *tape, const uk_tape_kernel *kernel, size_t bytes, int row_count,
                        uk_row *first) {
    const size_t end = (size_t)tape->data.count + bytes / sizeof(double) + 1;
    if (end > INT_MAX || !UK_RESERVE(tape->data, (int)end) ||
        !UK_RESERVE(tape->stages, tape->stages.count + 1)) {
        tape->failed = true;
        return NULL;
    }
    *first = (uk_row)tape->row_count;
    const uk_tape_stage stage = {kernel, tape->term_count, *first, tape->data.count,
                                 .end = (int)end};
    tape->stages.items[tape->stages.count++] = stage;
    tape->row_count += (size_t)row_count;
    tape->data.count = stage.end;
    return tape->data.items + stage.start;
}

/* On failure the old terms are overwritten, so that recording needs no checks of its own. */
void uk_tape_grow_terms(uk_tape *tape) {
    const size_t capacity = tape->terms ? 2 * tape->term_capacity : FIRST_TERM_CAPACITY;
    uk_term *terms = capacity < INT_MAX ? realloc(tape->terms, capacity * sizeof *terms) : NULL;
    if (terms) {
        tape->terms = terms;
        tape->term_capacity = capacity;
    } else {
        tape->failed = true;
        tape->term_count = 0;
        tape->open_row = 0;
    }
}

void uk_tape_add_each(uk_tape *tape, int count, const uk_row *rows, uk_row *sums) {
    uk_pen pen;
    if (!uk_tape_take_pen(tape, 2 * (size_t)count, &pen)) {
        return;
    }
    for (int i = 0; i < count; i++) {
        uk_pen_add(&pen, 1, sums[i]);
        uk_pen_add(&pen, 1, rows[i]);
        sums[i] = uk_pen_close(&pen);
    }
    uk_tape_return_pen(tape, pen);
}

double *uk_tape_work(uk_tape *tape, size_t count) {
    return tape->failed ? NULL : uk_room_take(&tape->work, count);
}

bool uk_tape_forward(uk_tape *tape, const uk_row *outputs, int output_count,
                     const uk_columns *groups, int group_count) {
    return uk_tape_forward_until(tape, outputs, output_count, groups, group_count, (uk_stop){0});
}

static void spread_columns(const uk_tape_stage *stage, const uk_tape_column *columns,
                           double *adjoints) {
    const double *own = adjoints + stage->first;
    const uk_vec6 adjoint = {{own[0], own[1], own[2], own[3], own[4], own[5]}};
    for (int k = stage->start; k < stage->end; k++) {
        adjoints[columns[k].row] += uk_vec6_dot(&columns[k].direction, &adjoint);
    }
    uk_adjoints_add6(adjoints, &stage->base, &adjoint);
}

static void spread_terms(const uk_term *first, const uk_term *end, double *adjoints) {
    for (const uk_term *term = end; term > first;) {
        term--;
        adjoints[term->row] += term->weight * adjoints[term->sum];
    }
}

UK_KERNEL void uk_tape_pass_back(const uk_tape *tape, uk_tape_mark first, uk_tape_mark end,
                                 double *adjoints) {
    size_t done = end.term;
    for (int i = end.stage - 1; i >= first.stage; i--) {
        const uk_tape_stage *stage = &tape->stages.items[i];
        spread_terms(tape->terms + stage->terms_before, tape->terms + done, adjoints);
        done = stage->terms_before;
        if (stage->kernel) {
            stage->kernel->reverse(tape->data.items + stage->start, stage->first, adjoints);
        } else {
            spread_columns(stage, tape->columns.items, adjoints);
        }
    }
    spread_terms(tape->terms + first.term, tape->terms + done, adjoints);
}

void uk_tape_store_inputs(const double *adjoints, const uk_columns *groups, int group_count) {
    const double *next = adjoints + uk_tape_input(0);
    for (int g = 0; g < group_count; next += groups[g++].count) {
        if (groups[g].values) {
            memcpy(groups[g].values, next, (size_t)groups[g].count * sizeof *next);
        }
    }
}

bool uk_tape_reverse(uk_tape *tape, const uk_row *outputs, int output_count,
                     const double *cotangent, const uk_columns *groups, int group_count) {
    double *adjoints = uk_tape_work(tape, tape->row_count);
    if (!adjoints) {
        return false;
    }
    memset(adjoints, 0, tape->row_count * sizeof(double));
    for (int i = 0; i < output_count; i++) {
        adjoints[outputs[i]] += cotangent[i];
    }
    uk_tape_pass_back(tape, (uk_tape_mark){0}, uk_tape_mark_end(tape), adjoints);
    uk_tape_store_inputs(adjoints, groups, group_count);
    return true;
}

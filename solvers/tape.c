#include "solvers/tape.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A forward sweep takes the columns in groups of UK_LANES, and up to MOST_GROUPS at a time. */
enum { MOST_GROUPS = 4, CACHE_LINE = 64, FIRST_TERM_CAPACITY = 4096 };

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

static double *aligned_work(uk_tape *tape, size_t count) {
    const size_t wanted = count + CACHE_LINE;
    if (tape->failed || wanted > INT_MAX || !UK_RESERVE(tape->work, (int)wanted)) {
        return NULL;
    }
    const size_t misalignment = (size_t)tape->work.items % CACHE_LINE;
    const size_t skipped = (CACHE_LINE - misalignment) / 8; /* Bytes to doubles. */
    return tape->work.items + skipped;
}

/* The values of all the rows, one group of columns after another. */
typedef struct sheet {
    uk_lanes *values;
    size_t stride;
    int groups;
} sheet;

static inline __attribute__((always_inline)) void sum_terms(const uk_term *term, const uk_term *end,
                                                            sheet s, const int groups) {
    while (term < end) {
        const uk_row row = term->sum;
        uk_lanes sums[MOST_GROUPS] = {0};
        do {
#pragma GCC unroll 4
            for (int g = 0; g < groups; g++) {
                sums[g] += term->weight * s.values[(size_t)g * s.stride + (size_t)term->row];
            }
            term++;
        } while (term < end && term->sum == row);
#pragma GCC unroll 4
        for (int g = 0; g < groups; g++) {
            s.values[(size_t)g * s.stride + (size_t)row] = sums[g];
        }
    }
}

/* For two groups, which then share the loads of the directions. */
static void sum_columns(const uk_tape_stage *stage, const uk_tape_column *columns, uk_lanes *values,
                        size_t stride) {
    uk_lanes *const others = values + stride;
    uk_wide6 sum;
    uk_wide6 other;
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        sum.v[r] = values[stage->base.v[r]];
        other.v[r] = others[stage->base.v[r]];
    }
    for (int k = stage->start; k < stage->end; k++) {
        uk_wide6_extend(&sum, values[columns[k].row], &columns[k].direction);
        uk_wide6_extend(&other, others[columns[k].row], &columns[k].direction);
    }
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        values[stage->first + r] = sum.v[r];
        others[stage->first + r] = other.v[r];
    }
}

UK_KERNEL static void sweep_forward(const uk_tape *tape, const sheet *given) {
    const sheet s = *given;
    const uk_term *term = tape->terms;
    for (int i = 0; i <= tape->stages.count; i++) {
        const bool is_last = i == tape->stages.count;
        const uk_term *end =
            tape->terms + (is_last ? tape->open_row : tape->stages.items[i].terms_before);
        if (s.groups == MOST_GROUPS) { /* The count must be a constant for sums in registers. */
            sum_terms(term, end, s, MOST_GROUPS);
        } else {
            sum_terms(term, end, s, MOST_GROUPS / 2);
        }
        term = end;
        for (int g = 0; g < s.groups && !is_last; g += 2) {
            const uk_tape_stage stage = tape->stages.items[i];
            uk_lanes *values = s.values + (size_t)g * s.stride;
            if (stage.kernel) {
                stage.kernel->forward(tape->data.items + stage.start, stage.first, values,
                                      s.stride);
            } else {
                sum_columns(&stage, tape->columns.items, values, s.stride);
            }
        }
    }
}

/* Copies the columns from `first` on out of a sweep's values. */
static void store_columns(sheet s, int first, const uk_row *outputs, int output_count,
                          const uk_columns *groups, int group_count) {
    int start = 0;
    for (const uk_columns *group = groups; group < groups + group_count; start += group++->count) {
        const int low = first > start ? first : start;
        const int past = first + UK_LANES * s.groups;
        const int high = past < start + group->count ? past : start + group->count;
        for (int column = low; column < high && group->values; column++) {
            const int place = column - first;
            const double *from =
                (const double *)(s.values + (size_t)(place / UK_LANES) * s.stride) +
                place % UK_LANES;
            double *to = group->values + (column - start);
            for (int i = 0; i < output_count; i++) {
                to[(size_t)i * (size_t)group->count] = from[(size_t)outputs[i] * UK_LANES];
            }
        }
    }
}

bool uk_tape_forward(uk_tape *tape, const uk_row *outputs, int output_count,
                     const uk_columns *groups, int group_count) {
    return uk_tape_forward_until(tape, outputs, output_count, groups, group_count, (uk_stop){0});
}

bool uk_tape_forward_until(uk_tape *tape, const uk_row *outputs, int output_count,
                           const uk_columns *groups, int group_count, uk_stop stop) {
    const int inputs = tape->input_count;
    const int widest = UK_LANES * MOST_GROUPS;
    sheet s = {.stride = tape->row_count};
    s.values = (uk_lanes *)aligned_work(tape, s.stride * (size_t)widest);
    if (!s.values) {
        return false;
    }
    for (int first = 0; first < inputs; first += widest) {
        if (uk_should_stop(stop)) {
            return false;
        }
        s.groups = inputs - first > widest / 2 ? MOST_GROUPS : MOST_GROUPS / 2;
        for (int g = 0; g < s.groups; g++) {
            uk_lanes *values = s.values + (size_t)g * s.stride;
            memset(values, 0, (size_t)(inputs + 1) * sizeof *values);
            for (int k = 0, input = first + UK_LANES * g; k < UK_LANES && input < inputs;
                 k++, input++) {
                values[uk_tape_input(input)][k] = 1;
            }
        }
        sweep_forward(tape, &s);
        store_columns(s, first, outputs, output_count, groups, group_count);
    }
    return true;
}

static void spread_columns(const uk_tape_stage *stage, const uk_tape_column *columns,
                           double *adjoints) {
    const double *own = adjoints + stage->first;
    const uk_vec6 adjoint = {{own[0], own[1], own[2], own[3], own[4], own[5]}};
    for (int k = stage->start; k < stage->end; k++) {
        adjoints[columns[k].row] += uk_vec6_dot(&columns[k].direction, &adjoint);
    }
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        adjoints[stage->base.v[r]] += adjoint.v[r];
    }
}

UK_KERNEL static void sweep_backward(const uk_tape *tape, double *adjoints) {
    const uk_term *term = tape->terms + tape->open_row;
    for (int i = tape->stages.count - 1; i >= -1; i--) {
        for (const uk_term *stop = tape->terms + (i < 0 ? 0 : tape->stages.items[i].terms_before);
             term > stop;) {
            term--;
            adjoints[term->row] += term->weight * adjoints[term->sum];
        }
        const uk_tape_stage *stage = i < 0 ? NULL : &tape->stages.items[i];
        if (stage && stage->kernel) {
            stage->kernel->reverse(tape->data.items + stage->start, stage->first, adjoints);
        } else if (stage) {
            spread_columns(stage, tape->columns.items, adjoints);
        }
    }
}

bool uk_tape_reverse(uk_tape *tape, const uk_row *outputs, int output_count,
                     const double *cotangent, const uk_columns *groups, int group_count) {
    double *adjoints = aligned_work(tape, tape->row_count);
    if (!adjoints) {
        return false;
    }
    memset(adjoints, 0, tape->row_count * sizeof(double));
    for (int i = 0; i < output_count; i++) {
        adjoints[outputs[i]] += cotangent[i];
    }
    sweep_backward(tape, adjoints);
    const double *next = adjoints + uk_tape_input(0);
    for (int g = 0; g < group_count; next += groups[g++].count) {
        if (groups[g].values) {
            memcpy(groups[g].values, next, (size_t)groups[g].count * sizeof *next);
        }
    }
    return true;
}

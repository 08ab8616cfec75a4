/* A linear map, stored as rows that each sum multiples of earlier rows.
 *
 * A derivative is written once, by recording the analytic partials of each quantity. Sweeping the
 * rows forward gives Jacobians, many columns at a time; sweeping them backward gives a
 * vector-Jacobian product. Row 0 is always zero, and only a pen stores terms in it.
 *
 * Where rows come six at a time, or by a whole solve, one stage stands for them all. No row may be
 * open while a stage is added. */
#ifndef UK_SOLVERS_TAPE_H
#define UK_SOLVERS_TAPE_H

#include "solvers/array.h"
#include "solvers/lanes.h"
#include "solvers/stop.h"

typedef int uk_row;

typedef struct uk_row6 {
    uk_row v[6];
} uk_row6;

typedef struct uk_term {
    double weight;
    uk_row row;
    uk_row sum; /* The row that it is a term of. */
} uk_term;

/* The values of all the rows in a sweep that takes one or two uk_wide of columns, or of cotangents.
 * A row has room for two. */
struct uk_sheet {
    void *values;
    int halves;
};

typedef struct uk_tape_column {
    uk_vec6 direction;
    uk_row row;
} uk_tape_column;

/* Each takes the stage's data, and all the rows; `first` is the first of the stage's own. */
typedef struct uk_tape_kernel {
    void (*forward)(void *data, uk_row first, struct uk_sheet sheet);
    void (*reverse)(void *data, uk_row first, double *adjoints);
} uk_tape_kernel;

/* Without a kernel, six rows that are `base` plus its columns. */
typedef struct uk_tape_stage {
    const uk_tape_kernel *kernel;
    size_t terms_before;
    uk_row first;
    int start; /* Of its columns or its data. */
    int end;
    uk_row6 base;
} uk_tape_stage;

typedef struct uk_tape {
    uk_term *terms;
    size_t term_count; /* Not int, so that stores to rows cannot alias these in a recording loop. */
    size_t term_capacity;
    size_t open_row; /* First term of the row being summed. */
    size_t row_count;
    UK_ARRAY(uk_tape_stage) stages;
    UK_ARRAY(uk_tape_column) columns;
    int open_column;
    UK_ARRAY(double) data; /* The kernels'. */
    uk_room work;          /* Values of the rows during a sweep. */
    int input_count;       /* Rows 1 to input_count are the inputs. */
    bool failed;           /* Memory ran out, and the rows mean nothing. */
} uk_tape;

/* Empties a tape, which starts out zeroed. False when memory runs out. */
bool uk_tape_begin(uk_tape *tape, int input_count);
void uk_tape_free(uk_tape *tape);
__attribute__((cold)) void uk_tape_grow_terms(uk_tape *tape);
/* Room for a sweep, on a cache line. NULL if memory runs out, or ran out while recording. */
double *uk_tape_work(uk_tape *tape, size_t count);

static inline uk_row uk_tape_input(int index) {
    return index + 1;
}

/* Returns the first of `count` rows that stand for something off the tape. Such a tape can only be
 * swept backward. No row may be open. */
static inline uk_row uk_tape_add_leaves(uk_tape *tape, int count) {
    tape->row_count += (size_t)count;
    return (uk_row)tape->row_count - count;
}

/* 1 or 0, without a branch: which weights vanish is hard to predict. */
static inline size_t uk_term_counts(uk_term term) {
    return (size_t)(term.row != 0) & (size_t)(term.weight != 0);
}

/* Adds a term to the open row. */
static inline void uk_tape_add(uk_tape *tape, double weight, uk_row row) {
    if (row == 0) {
        return;
    }
    if (tape->term_count == tape->term_capacity) {
        uk_tape_grow_terms(tape);
    }
    const uk_term term = {weight, row, (uk_row)tape->row_count};
    tape->terms[tape->term_count] = term;
    tape->term_count += uk_term_counts(term);
}

/* `count` is small, and best a constant. */
static inline void uk_tape_add_terms(uk_tape *tape, const int count, const double *weights,
                                     const uk_row *rows) {
    if (tape->term_count + (size_t)count > tape->term_capacity) {
        uk_tape_grow_terms(tape);
    }
    uk_term *next = tape->terms + tape->term_count;
    const uk_row sum = (uk_row)tape->row_count;
#pragma GCC unroll 6
    for (int i = 0; i < count; i++) {
        const uk_term term = {weights[i], rows[i], sum};
        *next = term;
        next += uk_term_counts(term);
    }
    tape->term_count = (size_t)(next - tape->terms);
}

static inline bool uk_rows_any6(const uk_row6 *rows) {
    const uk_row *v = rows->v;
    return v[0] || v[1] || v[2] || v[3] || v[4] || v[5];
}

static inline void uk_tape_add6(uk_tape *tape, double scale, const uk_vec6 *weights,
                                const uk_row6 *rows) {
    if (uk_rows_any6(rows)) {
        const uk_vec6 scaled = uk_vec6_scale(scale, weights);
        uk_tape_add_terms(tape, 6, scaled.v, rows->v);
    }
}

/* Closes the open row. An empty sum is row 0, and a plain copy is the row that it copies. */
static inline uk_row uk_tape_close(uk_tape *tape) {
    const size_t count = tape->term_count - tape->open_row;
    if (count == 0) {
        return 0;
    }
    if (count == 1 && tape->terms[tape->open_row].weight == 1) {
        return tape->terms[--tape->term_count].row;
    }
    tape->open_row = tape->term_count;
    return (uk_row)tape->row_count++;
}

/* a x + b y */
static inline uk_row uk_tape_sum(uk_tape *tape, double a, uk_row x, double b, uk_row y) {
    uk_tape_add(tape, a, x);
    uk_tape_add(tape, b, y);
    return uk_tape_close(tape);
}

/* Writes a run of rows several times as fast as the calls above. It stays in registers and looks
 * at no term, so it suits terms that are seldom zero. Each row needs at least one. */
typedef struct uk_pen {
    uk_term *next;
    uk_row row;
} uk_pen;

/* No row may be open, and no other call may write until the pen is returned. False when memory runs
 * out; then it must not be used. */
static inline bool uk_tape_take_pen(uk_tape *tape, size_t most_terms, uk_pen *pen) {
    while (tape->term_count + most_terms > tape->term_capacity && !tape->failed) {
        uk_tape_grow_terms(tape);
    }
    *pen = (uk_pen){tape->terms + tape->term_count, (uk_row)tape->row_count};
    return !tape->failed;
}

static inline void uk_pen_add(uk_pen *pen, double weight, uk_row row) {
    *pen->next++ = (uk_term){weight, row, pen->row};
}

/* Starts a row as a copy of one that is often 0. */
static inline void uk_pen_start(uk_pen *pen, uk_row row) {
    *pen->next = (uk_term){1, row, pen->row};
    pen->next += row != 0;
}

static inline uk_row uk_pen_close(uk_pen *pen) {
    return pen->row++;
}

static inline void uk_tape_return_pen(uk_tape *tape, uk_pen pen) {
    tape->term_count = tape->open_row = (size_t)(pen.next - tape->terms);
    tape->row_count = (size_t)pen.row;
}

/* sums[i] += rows[i] */
void uk_tape_add_each(uk_tape *tape, int count, const uk_row *rows, uk_row *sums);

/* sum += scale rows */
static inline void uk_tape_accumulate6(uk_tape *tape, uk_row6 *sum, double scale,
                                       const uk_row6 *rows) {
    if (!uk_rows_any6(rows)) {
        return;
    }
    for (int i = 0; i < 6; i++) {
        sum->v[i] = uk_tape_sum(tape, 1, sum->v[i], scale, rows->v[i]);
    }
}

/* Adds  scale direction row  to the open six rows. */
static inline void uk_tape_add_column(uk_tape *tape, double scale, const uk_vec6 *direction,
                                      uk_row row) {
    if (row == 0) {
        return;
    }
    if (!UK_RESERVE(tape->columns, tape->columns.count + 1)) {
        tape->failed = true;
        return;
    }
    uk_tape_column *column = &tape->columns.items[tape->columns.count++];
    column->direction = uk_vec6_scale(scale, direction);
    column->row = row;
}

/* Likewise for  scale matrix rows. */
static inline void uk_tape_add_product(uk_tape *tape, double scale, const uk_mat6 *matrix,
                                       const uk_row6 *rows) {
    const uk_vec6 *m = matrix->row;
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        uk_tape_add_column(
            tape, scale,
            &(uk_vec6){{m[0].v[k], m[1].v[k], m[2].v[k], m[3].v[k], m[4].v[k], m[5].v[k]}},
            rows->v[k]);
    }
}

static inline uk_row6 uk_rows_from(uk_row first) {
    return (uk_row6){{first, first + 1, first + 2, first + 3, first + 4, first + 5}};
}

/* Closes the open six rows, on top of `sum`. */
static inline void uk_tape_close6(uk_tape *tape, uk_row6 *sum) {
    if (tape->columns.count == tape->open_column) {
        return;
    }
    if (!UK_RESERVE(tape->stages, tape->stages.count + 1)) {
        tape->failed = true;
        return;
    }
    const uk_row first = (uk_row)tape->row_count;
    tape->stages.items[tape->stages.count++] = (uk_tape_stage){
        NULL, tape->term_count, first, tape->open_column, tape->columns.count, *sum};
    tape->open_column = tape->columns.count;
    tape->row_count += 6;
    *sum = uk_rows_from(first);
}

/* sum += scale direction row */
static inline void uk_tape_extend6(uk_tape *tape, uk_row6 *sum, double scale,
                                   const uk_vec6 *direction, uk_row row) {
    uk_tape_add_column(tape, scale, direction, row);
    uk_tape_close6(tape, sum);
}

/* Adds a stage of `row_count` rows, and returns room for its data, which lasts until the next such
 * call; or NULL when memory runs out. */
void *uk_tape_add_stage(uk_tape *tape, const uk_tape_kernel *kernel, size_t bytes, int row_count,
                        uk_row *first);

/* For a stage's reverse kernel. */
static inline void uk_adjoints_add6(double *adjoints, const uk_row6 *rows, const uk_vec6 *amounts) {
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        adjoints[rows->v[r]] += amounts->v[r];
    }
}

/* Columns of a Jacobian that belong to `count` inputs in a row. `values` has one row for each
 * output, or is NULL. */
typedef struct uk_columns {
    int count;
    double *values;
} uk_columns;

/* The Jacobian of `outputs` in the inputs, which `groups` divide among them in order. False when
 * memory runs out. */
bool uk_tape_forward(uk_tape *tape, const uk_row *outputs, int output_count,
                     const uk_columns *groups, int group_count);
/* Also false if it is stopped between two sweeps. */
bool uk_tape_forward_until(uk_tape *tape, const uk_row *outputs, int output_count,
                           const uk_columns *groups, int group_count, uk_stop stop);

/* cotangent' Jacobian; each group's `values` is a single row. False when memory runs out. */
bool uk_tape_reverse(uk_tape *tape, const uk_row *outputs, int output_count,
                     const double *cotangent, const uk_columns *groups, int group_count);

/* A place on a tape, by what comes next. */
typedef struct uk_tape_mark {
    size_t term;
    int stage;
    uk_row row;
} uk_tape_mark;

static inline uk_tape_mark uk_tape_mark_end(const uk_tape *tape) {
    return (uk_tape_mark){tape->open_row, tape->stages.count, (uk_row)tape->row_count};
}

/* The steps of uk_tape_reverse. The first passes the adjoints of the rows between two marks on to
 * earlier rows. */
void uk_tape_pass_back(const uk_tape *tape, uk_tape_mark first, uk_tape_mark end, double *adjoints);
void uk_tape_store_inputs(const double *adjoints, const uk_columns *groups, int group_count);

/* As uk_tape_pass_back, for a sheet of adjoints. No stage between the marks may have a kernel. */
void uk_tape_sweep_back(const uk_tape *tape, uk_tape_mark first, uk_tape_mark end,
                        struct uk_sheet adjoints);

#endif

#include "solvers/sparse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void uk_sparse_free(uk_sparse *sparse) {
    uk_pattern_free(&sparse->pattern);
    free(sparse->diagonal.items);
    free(sparse->pairs.items);
    free(sparse->is_used.items);
    free(sparse->x.items);
    free(sparse->rows.items);
}

bool uk_sparse_clear(uk_sparse *sparse) {
    if (!uk_pattern_analyse(&sparse->pattern)) {
        return false;
    }
    const int size = sparse->pattern.size;
    const int pairs = sparse->pattern.starts[size];
    if (!UK_RESERVE(sparse->diagonal, size + 1) || !UK_RESERVE(sparse->pairs, pairs) ||
        !UK_RESERVE(sparse->is_used, pairs + 1) || !UK_RESERVE(sparse->x, size) ||
        !UK_RESERVE(sparse->rows, size)) {
        return false;
    }
    memset(sparse->diagonal.items, 0, (size_t)size * sizeof(uk_mat6));
    memset(sparse->is_used.items, 0, (size_t)pairs * sizeof(bool));
    return true;
}

/* Leaves L below the diagonal, whose own is 1, and U from there on, with its own inverted. */
static bool factor_block(uk_mat6 *block) {
    bool is_finite = true;
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        double *pivot = block->row[k].v;
        pivot[k] = 1 / pivot[k];
        is_finite = is_finite && isfinite(pivot[k]);
#pragma GCC unroll 6
        for (int i = k + 1; i < 6; i++) {
            double *row = block->row[i].v;
            row[k] *= pivot[k];
#pragma GCC unroll 6
            for (int j = k + 1; j < 6; j++) {
                row[j] -= row[k] * pivot[j];
            }
        }
    }
    return is_finite;
}

/* block = L^-1 block, or else U'^-1 block. */
static inline void substitute(const uk_mat6 *factors, const bool by_upper, uk_mat6 *block) {
    uk_six rows[6];
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++) {
        rows[i] = uk_six_load(&block->row[i]);
#pragma GCC unroll 6
        for (int k = 0; k < i; k++) {
            rows[i] = uk_six_add_scaled(
                rows[i], -(by_upper ? factors->row[k].v[i] : factors->row[i].v[k]), rows[k]);
        }
        rows[i] = by_upper ? uk_six_scale(factors->row[i].v[i], rows[i]) : rows[i];
        uk_six_store(rows[i], &block->row[i]);
    }
}

/* sum -= a' b */
static inline void subtract_product(uk_mat6 *sum, const uk_mat6 *a, const uk_mat6 *b) {
    uk_six rows[6];
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        rows[r] = uk_six_load(&sum->row[r]);
    }
#pragma GCC unroll 6
    for (int m = 0; m < 6; m++) {
        const uk_six row = uk_six_load(&b->row[m]);
#pragma GCC unroll 6
        for (int r = 0; r < 6; r++) {
            const double weight = a->row[m].v[r];
            const uk_lanes weights = {weight, weight, weight, weight};
            rows[r].head -= weights * row.head;
            rows[r].tail -= (uk_pair){weights[0], weights[1]} * row.tail;
        }
    }
#pragma GCC unroll 6
    for (int r = 0; r < 6; r++) {
        uk_six_store(rows[r], &sum->row[r]);
    }
}

/* What eliminating a vertex does to the neighbour in slot `a`, and to its edges to later ones. */
static inline void update_neighbour(uk_sparse *sparse, int a, int end) {
    const int *later = sparse->pattern.later.items;
    const uk_block_pair *own = &sparse->pairs.items[a];
    subtract_product(&sparse->diagonal.items[later[a]], &own->lower, &own->upper);
    int slot = sparse->pattern.starts[later[a]];
    for (int b = a + 1; b < end; b++) {
        if (sparse->is_used.items[b]) {
            while (later[slot] != later[b]) {
                slot++;
            }
            uk_block_pair *filled = uk_sparse_use(sparse, slot);
            subtract_product(&filled->upper, &own->lower, &sparse->pairs.items[b].upper);
            subtract_product(&filled->lower, &own->upper, &sparse->pairs.items[b].lower);
        }
    }
}

UK_KERNEL bool uk_sparse_factor(uk_sparse *sparse) {
    const int *starts = sparse->pattern.starts;
    for (int k = 0; k < sparse->pattern.size; k++) {
        uk_mat6 *factors = &sparse->diagonal.items[k];
        if (!factor_block(factors)) {
            return false;
        }
        for (int a = starts[k]; a < starts[k + 1]; a++) {
            if (sparse->is_used.items[a]) {
                substitute(factors, false, &sparse->pairs.items[a].upper);
                substitute(factors, true, &sparse->pairs.items[a].lower);
            }
        }
        for (int a = starts[k]; a < starts[k + 1]; a++) {
            if (sparse->is_used.items[a]) {
                update_neighbour(sparse, a, starts[k + 1]);
            }
        }
    }
    return true;
}

static inline void solve_lower(uk_sparse *sparse, int k) {
    const uk_mat6 *factors = &sparse->diagonal.items[k];
    uk_vec6 y = sparse->x.items[k];
#pragma GCC unroll 6
    for (int i = 1; i < 6; i++) {
#pragma GCC unroll 6
        for (int m = 0; m < i; m++) {
            y.v[i] -= factors->row[i].v[m] * y.v[m];
        }
    }
    sparse->x.items[k] = y;
    for (int a = sparse->pattern.starts[k]; a < sparse->pattern.starts[k + 1]; a++) {
        if (sparse->is_used.items[a]) {
            uk_vec6 *x = &sparse->x.items[sparse->pattern.later.items[a]];
            uk_six rest = uk_six_load(x);
#pragma GCC unroll 6
            for (int m = 0; m < 6; m++) {
                rest = uk_six_add_scaled(rest, -y.v[m],
                                         uk_six_load(&sparse->pairs.items[a].lower.row[m]));
            }
            uk_six_store(rest, x);
        }
    }
}

static inline void solve_upper(uk_sparse *sparse, int k) {
    const uk_mat6 *factors = &sparse->diagonal.items[k];
    uk_vec6 y = sparse->x.items[k];
    for (int a = sparse->pattern.starts[k]; a < sparse->pattern.starts[k + 1]; a++) {
        if (sparse->is_used.items[a]) {
            const uk_pairs x = uk_pairs_load(&sparse->x.items[sparse->pattern.later.items[a]]);
#pragma GCC unroll 6
            for (int m = 0; m < 6; m++) {
                y.v[m] = uk_pairs_weigh(y.v[m], -1,
                                        uk_pairs_load(&sparse->pairs.items[a].upper.row[m]), x)[0];
            }
        }
    }
#pragma GCC unroll 6
    for (int i = 5; i >= 0; i--) {
#pragma GCC unroll 6
        for (int m = 5; m > i; m--) {
            y.v[i] -= factors->row[i].v[m] * y.v[m];
        }
        y.v[i] *= factors->row[i].v[i];
    }
    sparse->x.items[k] = y;
}

UK_KERNEL void uk_sparse_solve(uk_sparse *sparse) {
    for (int k = 0; k < sparse->pattern.size; k++) {
        solve_lower(sparse, k);
    }
    for (int k = sparse->pattern.size - 1; k >= 0; k--) {
        solve_upper(sparse, k);
    }
}

static void record_lower(uk_sparse *sparse, int k, uk_tape *tape) {
    uk_row6 *y = &sparse->rows.items[k];
    for (int i = 1; i < 6; i++) {
        uk_tape_add(tape, 1, y->v[i]);
        for (int m = 0; m < i; m++) {
            uk_tape_add(tape, -sparse->diagonal.items[k].row[i].v[m], y->v[m]);
        }
        y->v[i] = uk_tape_close(tape);
    }
    for (int a = sparse->pattern.starts[k]; a < sparse->pattern.starts[k + 1]; a++) {
        for (int m = 0; m < 6 && sparse->is_used.items[a]; m++) {
            uk_tape_add_column(tape, -1, &sparse->pairs.items[a].lower.row[m], y->v[m]);
        }
        uk_tape_close6(tape, &sparse->rows.items[sparse->pattern.later.items[a]]);
    }
}

static void record_upper(uk_sparse *sparse, int k, uk_tape *tape) {
    uk_row6 *y = &sparse->rows.items[k];
    for (int a = sparse->pattern.starts[k]; a < sparse->pattern.starts[k + 1]; a++) {
        if (sparse->is_used.items[a]) {
            uk_tape_add_product(tape, -1, &sparse->pairs.items[a].upper,
                                &sparse->rows.items[sparse->pattern.later.items[a]]);
        }
    }
    uk_tape_close6(tape, y);
    for (int i = 5; i >= 0; i--) {
        const double *row = sparse->diagonal.items[k].row[i].v;
        uk_tape_add(tape, row[i], y->v[i]);
        for (int m = i + 1; m < 6; m++) {
            uk_tape_add(tape, -row[i] * row[m], y->v[m]);
        }
        y->v[i] = uk_tape_close(tape);
    }
}

void uk_sparse_record_solve(uk_sparse *sparse, uk_tape *tape) {
    for (int k = 0; k < sparse->pattern.size; k++) {
        record_lower(sparse, k, tape);
    }
    for (int k = sparse->pattern.size - 1; k >= 0; k--) {
        record_upper(sparse, k, tape);
    }
}

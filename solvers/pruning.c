#include "solvers/pruning.h"

#include <string.h>

size_t uk_tape_prune_room(const uk_tape *tape) {
    const size_t bytes = (tape->open_row + 1) * sizeof(uk_term) +
                         (size_t)tape->stages.count * sizeof(uk_tape_stage) + tape->row_count;
    return bytes / sizeof(double) + 1;
}

/* Without a branch, since the outcome is hard to predict. */
static uk_term *keep_live(const uk_term *term, const uk_term *end, bool *restrict is_live,
                          uk_term *kept) {
    uk_row row = 0;
    unsigned any = 0;
    for (; term < end; term++) {
        const unsigned counts = is_live[term->row];
        any = (any & (unsigned)(term->sum == row)) | counts;
        row = term->sum;
        is_live[row] = any;
        *kept = *term;
        kept += counts;
    }
    return kept;
}

static bool reads_live_rows(const uk_tape *tape, const uk_tape_stage *stage, const bool *is_live) {
    bool any = false;
    for (int r = 0; r < 6; r++) {
        any |= is_live[stage->base.v[r]];
    }
    for (int k = stage->start; k < stage->end; k++) {
        any |= is_live[tape->columns.items[k].row];
    }
    return any;
}

uk_tape uk_tape_prune(const uk_tape *tape, double *room, const bool **is_live) {
    uk_tape pruned = *tape;
    pruned.terms = (uk_term *)room;
    pruned.stages.items = (uk_tape_stage *)(pruned.terms + tape->open_row + 1);
    pruned.stages.count = 0;
    bool *live = (bool *)(pruned.stages.items + tape->stages.count);
    memset(live, true, tape->row_count);
    memset(live, false, (size_t)uk_tape_input(tape->leading_count));
    uk_term *kept = pruned.terms;
    const uk_term *term = tape->terms;
    for (int i = 0; i < tape->stages.count; i++) {
        const uk_tape_stage *stage = &tape->stages.items[i];
        kept = keep_live(term, tape->terms + stage->terms_before, live, kept);
        term = tape->terms + stage->terms_before;
        if (stage->kernel || reads_live_rows(tape, stage, live)) {
            pruned.stages.items[pruned.stages.count] = *stage;
            pruned.stages.items[pruned.stages.count++].terms_before = (size_t)(kept - pruned.terms);
        } else {
            memset(live + stage->first, false, 6);
        }
    }
    kept = keep_live(term, tape->terms + tape->open_row, live, kept);
    pruned.term_count = pruned.open_row = (size_t)(kept - pruned.terms);
    *is_live = live;
    return pruned;
}

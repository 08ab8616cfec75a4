/* A layout's block, for those that can reach gigabytes. Clearing one takes seconds that no stop can
 * cut short; from calloc, the system clears each page when it is first used. */
#ifndef UK_SOLVERS_LAZY_LAYOUT_H
#define UK_SOLVERS_LAZY_LAYOUT_H

#include <stdint.h>
#include <stdlib.h>

#include "solvers/array.h"

/* As uk_layout_allocate, but returns what is to be freed, or NULL. */
static inline void *uk_layout_allocate_lazily(uk_layout *layout) {
    const size_t cache_line = 64;
    char *memory = calloc(layout->used + 2 * cache_line, 1);
    if (memory) {
        *layout = (uk_layout){.block = memory + (cache_line - (uintptr_t)memory % cache_line)};
    }
    return memory;
}

#endif

#include "solvers/array.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, SMALLEST_CAPACITY = 16 };

bool uk_array_grow(void *items, int *capacity, int wanted, size_t item_size) {
    if (wanted > INT_MAX / 2) {
        return false;
    }
    const int grown = wanted < SMALLEST_CAPACITY ? SMALLEST_CAPACITY : wanted + wanted / 2;
    void *pointer = NULL;
    memcpy(&pointer, items, sizeof pointer);
    void *moved = realloc(pointer, (size_t)grown * item_size);
    if (!moved) {
        return false;
    }
    memcpy(items, (const void *)&moved, sizeof moved);
    *capacity = grown;
    return true;
}

double *uk_room_take(uk_room *room, size_t count) {
    const size_t wanted = count + CACHE_LINE;
    if (wanted > INT_MAX || !UK_RESERVE(*room, (int)wanted)) {
        return NULL;
    }
    const size_t misalignment = (size_t)room->items % CACHE_LINE;
    const size_t skipped = (CACHE_LINE - misalignment) / 8; /* Bytes to doubles. */
    return room->items + skipped;
}

void *uk_layout_take(uk_layout *layout, size_t bytes) {
    char *start = layout->block ? layout->block + layout->used : NULL;
    layout->used += (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return start;
}

bool uk_layout_allocate(uk_layout *layout) {
    const size_t bytes = layout->used + CACHE_LINE; /* Never zero. */
    layout->block = aligned_alloc(CACHE_LINE, bytes);
    layout->used = 0;
    if (layout->block) {
        memset(layout->block, 0, bytes);
    }
    return layout->block != NULL;
}

#include "src/formats/name_table.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 64 };

/* FNV-1a */
static size_t hash(const char *text) {
    uint32_t value = 2166136261U;
    for (; *text; text++) {
        value = (value ^ (unsigned char)*text) * 16777619U;
    }
    return value;
}

/* The slot that holds `text`, or the empty one where it belongs. */
static uk_name **find_slot(const uk_name_table *names, const char *text) {
    const size_t mask = names->capacity - 1;
    size_t slot = hash(text) & mask;
    while (names->slots[slot] && strcmp(names->slots[slot]->text, text) != 0) {
        slot = (slot + 1) & mask;
    }
    return &names->slots[slot];
}

static bool grow(uk_name_table *names, uk_pool *pool) {
    uk_name_table grown = *names;
    grown.capacity = names->capacity > 0 ? 2 * names->capacity : SMALLEST_CAPACITY;
    grown.slots = uk_pool_take(pool, grown.capacity * sizeof(uk_name *));
    if (!grown.slots) {
        return false;
    }
    for (size_t i = 0; i < names->capacity; i++) {
        if (names->slots[i]) {
            *find_slot(&grown, names->slots[i]->text) = names->slots[i];
        }
    }
    *names = grown;
    return true;
}

uk_name *uk_name_table_find(const uk_name_table *names, const char *text) {
    return text && names->capacity > 0 ? *find_slot(names, text) : NULL;
}

uk_name *uk_name_table_add(uk_name_table *names, uk_pool *pool, const char *text) {
    if (2 * names->count >= names->capacity && !grow(names, pool)) {
        return NULL;
    }
    uk_name *name = uk_pool_take(pool, sizeof *name);
    if (name) {
        name->text = text;
        *find_slot(names, text) = name;
        names->count++;
    }
    return name;
}

uk_name *uk_name_table_add_unique(uk_name_table *names, uk_pool *pool, const char *text) {
    uk_name *original = uk_name_table_find(names, text);
    const char *candidate = text;
    while (original && uk_name_table_find(names, candidate)) {
        char suffix[16];
        original->duplicates++;
        (void)snprintf(suffix, sizeof suffix, "_%d", original->duplicates + 1);
        candidate = uk_pool_join(pool, text, suffix);
    }
    return candidate ? uk_name_table_add(names, pool, candidate) : NULL;
}

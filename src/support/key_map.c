#include "src/support/key_map.h"

#include <stdlib.h>
#include <string.h>

void uk_key_map_free(uk_key_map *map) {
    free(map->slots);
}

void uk_key_map_clear(uk_key_map *map) {
    map->count = 0;
    if (map->slots && ++map->epoch == 0) {
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
        map->epoch = 1;
    }
}

/* The key's slot, or the free one where it belongs. */
static uk_key_slot *probe(const uk_key_map *map, uint64_t key) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15ULL;
    for (uint64_t i = ((key ^ key >> 29U) * golden_ratio) >> 32U;; i++) {
        uk_key_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (slot->epoch != map->epoch || slot->key == key) {
            return slot;
        }
    }
}

bool uk_key_map_reserve(uk_key_map *map, unsigned count) {
    if (2 * count <= map->capacity) {
        return true;
    }
    uk_key_map grown = {.capacity = 64, .count = map->count, .epoch = 1};
    while (grown.capacity < 2 * count) {
        grown.capacity *= 2;
    }
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots) {
        return false;
    }
    for (unsigned i = 0; i < map->capacity; i++) {
        const uk_key_slot slot = map->slots[i];
        if (slot.epoch == map->epoch) {
            *probe(&grown, slot.key) = (uk_key_slot){slot.key, slot.index, grown.epoch};
        }
    }
    free(map->slots);
    *map = grown;
    return true;
}

bool uk_key_map_set(uk_key_map *map, uint64_t key, int index) {
    if (!uk_key_map_reserve(map, map->count + 1)) {
        return false;
    }
    uk_key_slot *slot = probe(map, key);
    map->count += slot->epoch != map->epoch;
    *slot = (uk_key_slot){key, index, map->epoch};
    return true;
}

int uk_key_map_get(const uk_key_map *map, uint64_t key) {
    if (map->count == 0) {
        return -1;
    }
    const uk_key_slot *slot = probe(map, key);
    return slot->epoch == map->epoch ? slot->index : -1;
}

/* A hash table from 64-bit keys to indices. It starts out zeroed and never shrinks. */
#ifndef UK_SUPPORT_KEY_MAP_H
#define UK_SUPPORT_KEY_MAP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct uk_key_slot {
    uint64_t key;
    int index;
    unsigned epoch; /* The slot is in use if this is the map's. */
} uk_key_slot;

typedef struct uk_key_map {
    uk_key_slot *slots;
    unsigned capacity; /* A power of two, at least twice the count. */
    unsigned count;
    unsigned epoch;
} uk_key_map;

void uk_key_map_free(uk_key_map *map);
void uk_key_map_clear(uk_key_map *map);
/* These two are false when memory runs out, with the map unchanged. */
bool uk_key_map_reserve(uk_key_map *map, unsigned count);
bool uk_key_map_set(uk_key_map *map, uint64_t key, int index);
/* -1 when the key is absent. */
int uk_key_map_get(const uk_key_map *map, uint64_t key);

#endif

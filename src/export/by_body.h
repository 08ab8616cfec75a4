/* The items of an array that belong to each body, in their order, found without a search. */
#ifndef UK_EXPORT_BY_BODY_H
#define UK_EXPORT_BY_BODY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct uk_by_body {
    int *firsts; /* For the world, then each body: its first item, or -1. Free it when done. */
    int *next;   /* For each item: the next of its body, or -1. */
} uk_by_body;

/* For a UK_ARRAY whose items give a body, or UK_WORLD, in `member`. False when memory runs out. */
#define UK_LIST_BY_BODY(lists, body_count, array, member)                                          \
    uk_list_by_body((lists), (body_count), (array).count > 0 ? &(array).items->member : NULL,      \
                    sizeof *(array).items, (array).count)

/* The items' bodies lie `stride` bytes apart. */
bool uk_list_by_body(uk_by_body *lists, int body_count, const int *bodies, size_t stride,
                     int count);

static inline int uk_first_of_body(const uk_by_body *lists, int body) {
    return lists->firsts[1 + body];
}

#endif

/* Arrays that grow and never shrink, so that a warmed-up step allocates nothing. */
#ifndef UK_SOLVERS_ARRAY_H
#define UK_SOLVERS_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define UK_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot stand in them. */        \
        int count;                                                                                 \
        int capacity;                                                                              \
    }

/* Makes room for `wanted` items. False when memory runs out, with the array unchanged. */
#define UK_RESERVE(array, wanted)                                                                  \
    ((wanted) <= (array).capacity ||                                                               \
     uk_array_grow(&(array).items, &(array).capacity, (wanted), sizeof(*(array).items)))

/* `items` is the address of the array's pointer. */
__attribute__((cold)) bool uk_array_grow(void *items, int *capacity, int wanted, size_t item_size);

/* Scratch numbers. It starts out zeroed; free `items` when done. */
typedef UK_ARRAY(double) uk_room;

/* Room for `count` numbers, on a cache line, in place of any before. NULL if memory runs out. */
double *uk_room_take(uk_room *room, size_t count);

/* Lays arrays of fixed size out in one block. Run the same calls twice: on a zeroed layout to
 * measure it, then again after uk_layout_allocate. Free `block` when done. */
typedef struct uk_layout {
    char *block;
    size_t used;
} uk_layout;

#define UK_TAKE(layout, pointer, count)                                                            \
    ((pointer) = uk_layout_take((layout), (size_t)(count) * sizeof(*(pointer))))

/* Wide kernels work on whole groups of records, and may run on into this padding; see wide.h. */
enum { UK_PADDING = 8 };

static inline int uk_padded(int count) {
    return (count + UK_PADDING - 1) / UK_PADDING * UK_PADDING;
}

void *uk_layout_take(uk_layout *layout, size_t bytes);
bool uk_layout_allocate(uk_layout *layout); /* The block starts zeroed. */

#endif

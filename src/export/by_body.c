#include "src/export/by_body.h"

#include <stdlib.h>

bool uk_list_by_body(uk_by_body *lists, int body_count, const int *bodies, size_t stride,
                     int count) {
    lists->firsts = malloc((1 + (size_t)body_count + (size_t)count) * sizeof(int));
    if (!lists->firsts) {
        return false;
    }
    lists->next = lists->firsts + 1 + body_count;
    for (int i = 0; i <= body_count; i++) {
        lists->firsts[i] = -1;
    }
    for (int item = count - 1; item >= 0; item--) {
        int *first = &lists->firsts[1 + bodies[(size_t)item * (stride / sizeof(int))]];
        lists->next[item] = *first;
        *first = item;
    }
    return true;
}

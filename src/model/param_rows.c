#include "src/model/param_rows.h"

#include <string.h>

#include "src/support/error.h"

void uk_param_rows_layout(uk_param_rows *rows, const uk_model *model, uk_layout *layout) {
    for (int field = 0; field < UK_FIELD_COUNT; field++) {
        UK_TAKE(layout, rows->first[field], uk_field_object_count(model, (uk_field)field));
    }
}

uk_status uk_param_rows_assign(uk_param_rows *rows, const uk_model *model, const char *const *names,
                               int name_count, int first_input, uk_error *error) {
    if (name_count < 0 || (name_count > 0 && !names)) {
        return UK_FAIL(error, UK_BAD_ARGUMENT, "params does not hold %d names", name_count);
    }
    for (int field = 0; rows->count > 0 && field < UK_FIELD_COUNT; field++) {
        if (rows->used[field]) {
            memset(rows->first[field], 0,
                   (size_t)uk_field_object_count(model, (uk_field)field) * sizeof(uk_row));
            rows->used[field] = false;
        }
    }
    rows->count = 0;
    for (int i = 0; i < name_count; i++) {
        uk_param param;
        UK_TRY(uk_param_find(model, names[i], &param, error));
        if (rows->first[param.field][param.object]) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "parameter \"%s\" is named twice", names[i]);
        }
        rows->first[param.field][param.object] = uk_tape_input(first_input + rows->count);
        rows->used[param.field] = true;
        rows->count += param.size;
    }
    return UK_OK;
}

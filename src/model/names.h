/* Gives objects their names, and finds objects by name. */
#ifndef UK_MODEL_NAMES_H
#define UK_MODEL_NAMES_H

#include "src/model/description.h"

/* Refuses a name that two objects of a kind share, and names the objects that have none. */
uk_status uk_names_complete(uk_description *description, uk_error *error);

/* `name` is `length` bytes and need not end there. A failure suggests names. Allocates nothing. */
uk_status uk_names_find(const uk_description *description, uk_object kind, const char *name,
                        size_t length, int *index, uk_error *error);

#endif

/* The plane that the `ground` option adds to a model of either format. */
#ifndef UK_FORMATS_GROUND_H
#define UK_FORMATS_GROUND_H

#include "src/formats/reader.h"

/* Call it last, so that the file's geoms keep their numbers and names. */
uk_status uk_add_ground(uk_reader *reader);

#endif

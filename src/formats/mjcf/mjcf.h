/* Reads MuJoCo's MJCF, with MuJoCo's meaning. docs/formats.md lists what is honoured. */
#ifndef UK_FORMATS_MJCF_H
#define UK_FORMATS_MJCF_H

#include "src/formats/reader.h"

uk_status uk_mjcf_read(uk_reader *reader);

#endif

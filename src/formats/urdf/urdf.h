/* Reads ROS's URDF. docs/formats.md lists what is honoured. */
#ifndef UK_FORMATS_URDF_H
#define UK_FORMATS_URDF_H

#include "src/formats/reader.h"

uk_status uk_urdf_read(uk_reader *reader);

#endif

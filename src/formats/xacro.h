/* Recognises a xacro template, which is XML but not yet a model. */
#ifndef UK_FORMATS_XACRO_H
#define UK_FORMATS_XACRO_H

#include "src/formats/reader.h"

uk_status uk_refuse_xacro(const uk_reader *reader);

#endif

/* Parses XML, as people really write it, into a tree of elements. */
#ifndef UK_FORMATS_XML_H
#define UK_FORMATS_XML_H

#include "src/formats/reader.h"

/* Sets the reader's root. `length` is at most UK_MAX_FILE_BYTES. */
uk_status uk_xml_parse(uk_reader *reader, const char *bytes, size_t length);

#endif

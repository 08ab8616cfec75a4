#include "ukemi/base.h"

const char *uk_version(void) {
    return UK_VERSION_TEXT;
}

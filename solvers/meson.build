sources += files('array.c')

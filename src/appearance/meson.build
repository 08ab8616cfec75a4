sources += files('shapes.c')

sources += files('shapes.c', 'tessellate.c')

sources += files('support/error.c', 'support/version.c')
subdir('model')
subdir('batch')
subdir('formats')

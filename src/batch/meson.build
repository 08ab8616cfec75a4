sources += files('cores.c', 'rollout.c')

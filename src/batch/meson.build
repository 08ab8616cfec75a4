sources += files('backward.c', 'bodies.c', 'cores.c', 'pass.c', 'rollout.c', 'team.c', 'thread_pool.c')

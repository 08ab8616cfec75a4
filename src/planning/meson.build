sources += files('dynamics.c', 'objective.c', 'planner.c', 'residuals.c', 'solve.c', 'terms.c')

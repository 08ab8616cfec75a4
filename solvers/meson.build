sources += files(
  'array.c',
  'assembly.c',
  'boxed.c',
  'chain.c',
  'cone_starts.c',
  'cone_steps.c',
  'cones.c',
  'dense.c',
  'interior_point.c',
  'ladder.c',
  'low_rank.c',
  'newton.c',
  'pattern.c',
  'sensitivity.c',
  'sieve.c',
  'sparse.c',
  'tape.c',
  'tree.c',
  'tree_rows.c',
)
wide_sources += files('sweep.c', 'tree_factor.c', 'tree_sweep.c')
subdir('ilqr')

sources += files(
  'box_qp.c',
  'dense.c',
  'descent.c',
  'ilqr.c',
  'lagrangian.c',
  'limits.c',
  'riccati.c',
  'schedule.c',
  'trajectory.c',
)

sources += files(
  'attempts.c',
  'box_qp.c',
  'correction.c',
  'descent.c',
  'doubling.c',
  'ilqr.c',
  'lagrangian.c',
  'limits.c',
  'riccati.c',
  'schedule.c',
  'starts.c',
  'trajectory.c',
)

sources += files(
  'builder.c',
  'description.c',
  'inertia.c',
  'link_fit.c',
  'maximal.c',
  'meshes.c',
  'names.c',
  'normalize.c',
  'params.c',
  'query.c',
  'tangent.c',
  'validate.c',
)

cmocka = dependency('cmocka')

# One program for each test_NAME.c.
test_names = [
  'builder',
  'inertia',
  'mjcf',
  'params',
  'tangent',
  'urdf',
  'xml',
]

foreach name : test_names
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: private_args,
    include_directories: private_include,
    dependencies: [core_dep, cmocka],
  )
  test(name, program, timeout: 300)
endforeach

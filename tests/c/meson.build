cmocka = dependency('cmocka')

# One program for each test_NAME.c.
test_names = [
  'builder',
  'coordinates',
  'doubling',
  'environment',
  'frames',
  'identify',
  'inertia',
  'islands',
  'ladder',
  'learner',
  'maximal',
  'mechanism',
  'mesh',
  'mesh_formats',
  'mjcf',
  'newton',
  'params',
  'planning',
  'rollout',
  'rotation',
  'scene',
  'shapes',
  'stop',
  'storage',
  'surface',
  'tangent',
  'team',
  'threads',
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

# The linker hands these tests the library's allocations, so that failing.h can make them fail.
wrap_allocators = []
foreach name : [
  'malloc',
  'calloc',
  'realloc',
  'aligned_alloc',
  'strdup',
  'uk_pool_take',
  'uk_pool_copy',
  'uk_pool_join',
  'XML_ParserCreate',
]
  wrap_allocators += '-Wl,--wrap=' + name
endforeach
if cc.has_link_argument('-Wl,--wrap=unused')
  foreach name : ['allocation', 'allocation_batches', 'allocation_files', 'allocation_simulation']
    program = executable(
      'test_' + name,
      'test_' + name + '.c',
      c_args: private_args,
      link_args: wrap_allocators,
      include_directories: private_include,
      dependencies: [core_dep, cmocka, cc.find_library('suitesparseconfig')],
    )
    test(name, program, timeout: 300)
  endforeach
endif

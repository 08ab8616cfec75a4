project(
  'ukemi',
  'c',
  version: '0.1.0',
  meson_version: '>=1.1',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')

# Debian 12 has no pkg-config files for SuiteSparse; Debian 13 has.
suitesparse = []
foreach name : ['CHOLMOD', 'KLU']
  found = dependency(name, method: 'pkg-config', required: false, include_type: 'system')
  if not found.found()
    found = cc.find_library(name.to_lower(), has_headers: 'suitesparse/' + name.to_lower() + '.h')
  endif
  suitesparse += found
endforeach

library_deps = suitesparse + [
  dependency('openblas', include_type: 'system'),
  dependency('lapacke'),
  dependency('expat'),
  dependency('qhull_r', include_type: 'system'),
  dependency('assimp', include_type: 'system'),
  dependency('libpng', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  dependency('minizip', include_type: 'system'),
  dependency('threads'),
  cc.find_library('m'),
]

public_include = include_directories('include')
private_include = include_directories('.', 'include')
private_args = ['-D_POSIX_C_SOURCE=200809L'] + cc.get_supported_arguments(
  '-fno-math-errno',
  '-ffp-contract=fast',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wvla',
  # An update of a system library can deprecate a call that older releases have no substitute for.
  '-Wno-error=deprecated-declarations',
)

sources = []
subdir('solvers')
subdir('src')

# Unit tests and the Python module link these objects directly.
core = static_library(
  'ukemi_core',
  sources,
  c_args: private_args + ['-DUK_VERSION_TEXT="@0@"'.format(meson.project_version())],
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dep = declare_dependency(
  link_with: core,
  include_directories: public_include,
  dependencies: library_deps,
)

if get_option('python')
  subdir('bindings')
else
  exports = meson.current_source_dir() / 'src' / 'exports.map'
  ukemi = library(
    'ukemi',
    objects: core.extract_all_objects(recursive: false),
    dependencies: library_deps,
    link_args: '-Wl,--version-script=' + exports,
    link_depends: exports,
    version: meson.project_version(),
    install: true,
  )
  ukemi_dep = declare_dependency(link_with: ukemi, include_directories: public_include)
  meson.override_dependency('ukemi', ukemi_dep)
  install_subdir('include/ukemi', install_dir: get_option('includedir'))
  import('pkgconfig').generate(ukemi, description: 'A differentiable rigid-body simulator')
endif

if get_option('tests')
  subdir('tests/c')
endif

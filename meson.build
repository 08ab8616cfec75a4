project(
  'ukemi',
  'c',
  version: '0.1.0',
  meson_version: '>=1.1',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')

# Each library by its name for pkg-config, with the Debian package that has it.
debian_packages = {
  'CHOLMOD': 'libsuitesparse-dev',
  'AMD': 'libsuitesparse-dev',
  'openblas': 'libopenblas-dev',
  'lapacke': 'liblapacke-dev',
  'expat': 'libexpat1-dev',
  'qhull_r': 'libqhull-dev',
  'assimp': 'libassimp-dev',
  'libpng': 'libpng-dev',
  'zlib': 'zlib1g-dev',
  'minizip': 'libminizip-dev',
}
library_deps = []
missing = {} # Gathered, so that one message names them all.
if not find_program('pkg-config', 'pkgconf', required: false).found()
  missing += {'pkg-config': 'pkg-config'}
endif
foreach name, package : debian_packages
  found = dependency(name, method: 'pkg-config', required: false, include_type: 'system')
  # Debian 12 has no pkg-config files for SuiteSparse; Debian 13 has.
  if not found.found() and package == 'libsuitesparse-dev'
    header = 'suitesparse/' + name.to_lower() + '.h'
    found = cc.find_library(name.to_lower(), has_headers: header, required: false)
  endif
  if not found.found()
    missing += {name: package}
  endif
  library_deps += found
endforeach
library_deps += [dependency('threads'), cc.find_library('m')]

if get_option('python')
  python = import('python').find_installation(pure: false)
  if not cc.has_header('Python.h', dependencies: python.dependency(required: false))
    missing += {'Python.h': 'python3-dev'}
  endif
endif

if missing.keys().length() > 0
  to_install = []
  foreach name, package : missing
    to_install += package in to_install ? [] : package
  endforeach
  error(
    'Ukemi needs these, and they were not found: ' + ', '.join(missing.keys()) + '.\n'
    + 'On Debian or Ubuntu, run:\n\n    sudo apt-get install ' + ' '.join(to_install) + '\n\n'
    + 'Elsewhere, install their development packages, or add their folders to PKG_CONFIG_PATH.',
  )
endif

public_include = include_directories('include')
private_include = include_directories('.', 'include')
private_args = ['-D_POSIX_C_SOURCE=200809L'] + cc.get_supported_arguments(
  '-fno-math-errno',
  '-ffp-contract=fast',
  # GCC would copy and clear structs by string instructions, which cost a twentieth of a step.
  '-mmemcpy-strategy=vector_loop:512:noalign,libcall:-1:noalign',
  '-mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign',
  '-mprefer-vector-width=256',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wvla',
  # Vectors are passed only within a file, so their calling convention does not matter. No pragma
  # reaches the copies that GCC makes of a function.
  '-Wno-psabi',
  # An update of a system library can deprecate a call that older releases have no substitute for.
  '-Wno-error=deprecated-declarations',
)

sources = []
wide_sources = [] # See solvers/wide.h.
subdir('solvers')
subdir('src')

# The check does not see the flags of the sanitizers under which block.h takes no variants.
sanitizers = get_option('b_sanitize')
variants = []
if not (sanitizers.contains('address') or sanitizers.contains('thread')) and cc.compiles(
  '#include "solvers/block.h"\n#ifndef UK_HAS_VARIANTS\n#error\n#endif',
  args: get_option('c_args') + ['-O1'],
  include_directories: private_include,
  name: 'kernels for AVX2 and AVX-512',
)
  foreach name, flags : {
    'avx2': ['-march=x86-64-v3'],
    'avx512': ['-march=x86-64-v4'],
  }
    variants += static_library(
      'ukemi_' + name,
      wide_sources,
      c_args: private_args + flags + ['-DUK_VARIANT=' + name],
      include_directories: private_include,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ).extract_all_objects(recursive: false)
  endforeach
endif

# Unit tests and the Python module link these objects directly.
core = static_library(
  'ukemi_core',
  sources + wide_sources,
  objects: variants,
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
    objects: core.extract_all_objects(recursive: true),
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
  subdir('packaging/cmake')
endif

if get_option('tests')
  subdir('tests/c')
  subdir('tests/fuzz')
endif

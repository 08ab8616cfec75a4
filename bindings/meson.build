add_languages('cython', native: false)
python = import('python').find_installation(pure: false)

numpy_include = run_command(
  python,
  '-c', 'import numpy; print(numpy.get_include())',
  check: true,
).stdout().strip()

python.extension_module(
  '_core',
  'core/_core.pyx',
  # include_directories() would refuse a virtual environment inside the source tree.
  c_args: ['-isystem', numpy_include, '-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION'],
  cython_args: ['--module-name', 'ukemi._core'],
  # Keeps this copy of the engine apart from a libukemi loaded into the same process.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  dependencies: core_dep,
  override_options: ['warning_level=1', 'optimization=2'],
  install: true,
  subdir: 'ukemi',
)

python.install_sources(
  'ukemi/__init__.py',
  'ukemi/__main__.py',
  'ukemi/_core.pyi',
  'ukemi/_errors.py',
  'ukemi/_loading.py',
  'ukemi/cli/__init__.py',
  'ukemi/cli/arguments.py',
  'ukemi/cli/check.py',
  'ukemi/cli/run.py',
  'ukemi/cli/terminal.py',
  'ukemi/cli/trajectory_csv.py',
  'ukemi/py.typed',
  preserve_path: true,
)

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
  'ukemi/_control_range.py',
  'ukemi/_coordinates.py',
  'ukemi/_core.pyi',
  'ukemi/_errors.py',
  'ukemi/_extras.py',
  'ukemi/_loading.py',
  'ukemi/_whole_file.py',
  'ukemi/cli/__init__.py',
  'ukemi/cli/arguments.py',
  'ukemi/cli/check.py',
  'ukemi/cli/export.py',
  'ukemi/cli/plot.py',
  'ukemi/cli/run.py',
  'ukemi/cli/start.py',
  'ukemi/cli/terminal.py',
  'ukemi/cli/trajectory_csv.py',
  'ukemi/cli/view.py',
  'ukemi/py.typed',
  'ukemi/view/__init__.py',
  'ukemi/view/frames.py',
  'ukemi/view/live.py',
  'ukemi/view/live_drag.py',
  'ukemi/view/live_panel.py',
  'ukemi/view/live_scene.py',
  'ukemi/view/page.py',
  'ukemi/view/payload.py',
  'ukemi/view/plots.py',
  'ukemi/view/scene.py',
  'ukemi/view/tessellation.py',
  'ukemi/view/web/camera.js',
  'ukemi/view/web/math.js',
  'ukemi/view/web/page.css',
  'ukemi/view/web/page.html',
  'ukemi/view/web/payload.js',
  'ukemi/view/web/player.js',
  'ukemi/view/web/renderer.js',
  'ukemi/view/web/shaders.js',
  'ukemi/view/web/stage.js',
  preserve_path: true,
)

curses = dependency('ncursesw')
cairo = dependency('pangocairo', required: get_option('cairo'))
libraries = [
  cc.find_library('csv', has_headers: 'csv.h'),
  cc.find_library('m', required: false),
  cc.find_library('iberty', required: false),
  cc.find_library('unistring', has_headers: 'unistr.h'),
  dependency('iconv'),
  dependency('jansson'),
  dependency('threads'),
  dependency('zlib'),
  cairo,
  curses,
]
feature_args = cairo.found() ? ['-DHAVE_CAIRO=1'] : []

sources = []
subdir('base')
subdir('gpu')
subdir('settings')
subdir('program')
subdir('timeline')
subdir('exec')
subdir('model')
subdir('streams')
subdir('analysis')
subdir('formats')
subdir('workspace')
subdir('report')
subdir('view')
subdir('host')
subdir('tui')
subdir('cli')

embed = executable('embed', 'tools/embed.c', native: true)
builtin_files = custom_target(
  input: shipped,
  output: 'builtin_files.c',
  command: [embed, '@OUTPUT@', '@INPUT@'],
)

core_library = static_library(
  'core',
  sources,
  builtin_files,
  c_args: strict_args + feature_args,
  dependencies: libraries,
  pic: false, # -fPIC keeps the compiler from inlining a file's public functions
)
core = declare_dependency(
  link_with: core_library,
  include_directories: include_directories('.'),
  compile_args: feature_args,
  dependencies: libraries,
)

subdir('capture')

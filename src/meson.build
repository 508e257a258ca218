curses = dependency('ncursesw')
cairo = dependency('pangocairo', required: get_option('cairo'))
iberty = cc.find_library('iberty', required: false)
yajl = dependency('yajl', required: get_option('yajl'))
lzma = dependency('liblzma', required: get_option('lzma'))
sqlite = dependency('sqlite3', required: get_option('sqlite'))
core_libraries = [
  cc.find_library('csv', has_headers: 'csv.h'),
  cc.find_library('m', required: false),
  cc.find_library('unistring', has_headers: 'unistr.h'),
  dependency('iconv'),
  dependency('jansson'),
  iberty,
  lzma,
  yajl,
]
system_libraries = [dependency('threads'), dependency('zlib'), cairo, curses, sqlite]

feature_args = []
foreach name, library : {'CAIRO': cairo, 'LZMA': lzma, 'SQLITE': sqlite, 'YAJL': yajl}
  feature_args += library.found() ? ['-DHAVE_@0@=1'.format(name)] : []
endforeach
# Distributions differ in where they put this header.
foreach header : ['libiberty/demangle.h', 'demangle.h']
  if iberty.found() and cc.has_header(header)
    feature_args += '-DDEMANGLE_HEADER="@0@"'.format(header)
    break
  endif
endforeach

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
core_sources = sources

sources = []
subdir('host')
subdir('tui')
subdir('cli')

embed = executable('embed', 'tools/embed.c', dependencies: dependency('zlib', native: true), native: true)
builtin_files = custom_target(
  input: shipped + files('program/cuda/library/maths.cuh', 'program/cuda/library/runtime.cuh'),
  output: 'builtin_files.c',
  command: [embed, '@OUTPUT@', '@INPUT@'],
)

# The core makes no system call: it is handed the table of base/host.h. tests/cli/test_layers.c holds that.
core_library = static_library(
  'core',
  core_sources,
  builtin_files,
  c_args: strict_args + feature_args,
  dependencies: core_libraries,
  pic: false, # -fPIC keeps the compiler from inlining a file's public functions
)
system_library = static_library(
  'system',
  sources,
  c_args: strict_args + feature_args,
  dependencies: core_libraries + system_libraries,
  pic: false,
)
core = declare_dependency(
  link_with: [system_library, core_library],
  include_directories: include_directories('.'),
  compile_args: feature_args,
  dependencies: core_libraries + system_libraries,
)

subdir('capture')

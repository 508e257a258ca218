sources += files(
  'cairo.c',
  'posix.c',
  'process.c',
)

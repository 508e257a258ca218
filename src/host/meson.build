sources += files(
  'cache.c',
  'cairo_writers.c',
  'clock.c',
  'input_file.c',
  'interruption.c',
  'jobs.c',
  'output_file.c',
  'posix.c',
  'process.c',
  'recording_folder.c',
  'sqlite.c',
)

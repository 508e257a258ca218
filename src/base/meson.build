sources += files(
  'alloc.c',
  'buffer.c',
  'decoder.c',
  'error.c',
  'input.c',
  'intern.c',
  'number.c',
  'path.c',
  'text.c',
  'unicode.c',
  'units.c',
)

sources += files(
  'kernel_choice.c',
  'knob.c',
  'launch.c',
  'machine.c',
  'macros.c',
  'parse.c',
  'settings.c',
  'suppose.c',
  'table.c',
)

sources += files(
  'kernel_choice.c',
  'knob.c',
  'launch.c',
  'machine.c',
  'parse.c',
  'settings.c',
  'table.c',
)

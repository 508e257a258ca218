sources += files(
  'dim3.c',
  'launch.c',
  'machine.c',
  'machine_table.c',
  'occupancy.c',
  'opcodes.c',
  'resources.c',
  'states.c',
  'tensor_shape.c',
  'timing.c',
)

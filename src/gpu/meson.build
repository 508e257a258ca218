sources += files(
  'dim3.c',
  'launch.c',
  'machine.c',
  'machine_table.c',
  'occupancy.c',
  'opcodes.c',
  'states.c',
  'tensor_shape.c',
  'timing.c',
)

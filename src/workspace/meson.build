sources += files(
  'lesson.c',
  'lesson_values.c',
  'opening.c',
  'outline.c',
  'run.c',
  'sweep.c',
  'sweep_work.c',
  'warp_order.c',
  'work.c',
  'workspace.c',
)

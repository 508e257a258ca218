sources += files(
  'common.c',
  'lesson.c',
  'lesson_values.c',
  'map.c',
  'metrics.c',
  'occupancy.c',
  'profile.c',
  'run.c',
  'streams.c',
  'sweep.c',
  'warps.c',
)

sources += files(
  'common.c',
  'lesson.c',
  'lesson_values.c',
  'map.c',
  'occupancy.c',
  'profile.c',
  'profile_comparison.c',
  'run.c',
  'run_sides.c',
  'streams.c',
  'sweep.c',
  'warps.c',
)

sources += files(
  'common.c',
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

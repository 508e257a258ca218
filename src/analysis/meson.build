sources += files(
  'littles_law.c',
  'metrics.c',
  'occupancy_curve.c',
  'occupancy_words.c',
  'verdict.c',
  'why.c',
  'profile/profile.c',
  'profile/verdict.c',
  'profile/words.c',
  'streams/explain.c',
  'streams/verdict.c',
)

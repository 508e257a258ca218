sources += files(
  'detail.c',
  'facts.c',
  'pyramid.c',
  'search.c',
  'stops.c',
  'store.c',
  'first_pass.c',
  'tally.c',
  'timeline.c',
  'totals.c',
  'visit.c',
  'window.c',
)

sources += files(
  'detail.c',
  'facts.c',
  'pyramid.c',
  'search.c',
  'stops.c',
  'store.c',
  'survey.c',
  'tally.c',
  'timeline.c',
  'totals.c',
  'visit.c',
  'window.c',
)

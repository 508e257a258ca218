sources += files(
  'call_parse.c',
  'calls.c',
  'device.c',
  'durations.c',
  'heap.c',
  'host.c',
  'host_streams.c',
  'infer.c',
  'schedule.c',
  'stream_program.c',
  'totals.c',
  'tracks.c',
)

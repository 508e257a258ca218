sources += files(
  'advice.c',
  'advice_ideas.c',
  'inputs.c',
  'measuring.c',
  'opening.c',
  'outline.c',
  'run.c',
  'sweep.c',
  'sweep_work.c',
  'warp_order.c',
  'work.c',
  'workspace.c',
)

sources += files(
  'keyboard.c',
  'mailbox.c',
  'signals.c',
  'terminal.c',
  'tui.c',
  'wake.c',
  'worker.c',
)

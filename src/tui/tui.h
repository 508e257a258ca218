// The viewer on a terminal: the only code that knows curses.
#pragma once

#include "view/shell/view.h"

typedef enum { TUI_AUTO, TUI_ON, TUI_OFF } TuiChoice;

typedef struct {
    TuiChoice colour;  // TUI_AUTO: on, unless NO_COLOR is set
    TuiChoice unicode; // TUI_AUTO: on in a UTF-8 locale
} TuiOptions;

// Whether standard output is a terminal that can address its cursor, with a keyboard to read from.
bool tui_is_possible(void);

// Whether the environment says that the terminal's background is light.
bool tui_background_is_light(void);

// Shows the view until the user quits or the terminal is lost, doing its workspace's work meanwhile. The
// terminal is as it was when this returns; a signal that ends the program is raised again once it is.
// False if the input is bad. What the user should still be told is added to `remarks`.
bool tui_run(View *view, const TuiOptions *options, Notes *remarks, Error *error);

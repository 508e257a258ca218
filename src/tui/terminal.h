// The terminal under curses: taking it over, showing frames, and giving it back.
#pragma once

#include "tui/mailbox.h"
#include "tui/tui.h"

#include <stdio.h>

typedef struct {
    struct screen *screen;
    FILE *keyboard;
    bool is_ascii;
    bool has_mouse;
    bool has_default_colours;
    Palette palette;
    Theme theme;              // that the colour pairs are set for; THEME_COUNT before the first frame
    Paint paints[ROLE_COUNT]; // of that theme
    const char *unknown_type; // $TERM, where xterm had to stand in for it; else NULL
} Terminal;

// The type that stands in for an unknown one.
#define TERMINAL_STAND_IN "xterm-256color"

bool terminal_open(Terminal *terminal, const TuiOptions *options, Error *error);
void terminal_close(Terminal *terminal);

// Asks the terminal, and has curses follow.
void terminal_read_size(int *width, int *height);
// A frame of another size is cut off or padded.
void terminal_show(Terminal *terminal, const Frame *frame);
// Sends the whole screen again, for when something else has written to it.
void terminal_repaint(void);

// Gives the terminal back for a while, and takes it again.
// False for a job in the background.
bool terminal_is_in_front(void);
void terminal_leave(Terminal *terminal);
void terminal_return(Terminal *terminal);

// A viewer without a terminal, for tests of what it shows.
#pragma once

#include "view/shell/view.h"

typedef struct {
    Workspace *workspace;
    View *view;
    Canvas canvas;
    Buffer text;
} Viewing;

// Opens the input at 80x24 and does all its work.
Viewing *viewing_open(const char *path);
void viewing_close(Viewing *viewing);

// Presses keys, named as key_parse reads them and parted by spaces. Returns the screen after the last.
const char *viewing_press(Viewing *viewing, const char *keys);
// Types a command at the prompt. Returns the screen.
const char *viewing_command(Viewing *viewing, const char *line);
// Draws the screen. The text is good until the next is drawn.
const char *viewing_screen(Viewing *viewing);

// Asserts that a file of the repository holds `text`. With WARPSTEP_REFRESH set, writes it there instead.
void assert_golden(const char *relative_path, const char *text);

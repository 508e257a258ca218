// What opens over a pane and takes the keys: the prompt, menus, pages of text and the what-if panel.
#pragma once

#include "view/shell/state.h"

// ---- prompt.c

// `label` and `command` are literals; the prompt starts out holding `text`.
void prompt_open(View *view, const char *label, const char *command, const char *text);
void prompt_save(View *view);
void prompt_key(View *view, Key key);
void prompt_draw(const View *view, Canvas *canvas, Rect row);

// ---- menu.c

// `title` is a literal.
void menu_open(View *view, const char *title);
void menu_add(Menu *menu, const char *label, const char *detail, const char *command);
// Puts the cursor on the item that was added last.
void menu_choose_last(Menu *menu);
void menu_clear(Menu *menu);
void menu_key(View *view, Key key);
void menu_click(View *view, int x, int y);
void menu_draw(View *view, Canvas *canvas, Rect room);
// How far a key moves through a list that shows this many rows; 0 if it does not.
int list_rows_moved(Key key, int page_rows);

// ---- choices.c

void choose_stops(View *view);
void choose_sm(View *view);
void choose_scheduler(View *view);
void choose_kernel(View *view);
void choose_lesson(View *view);

// ---- page.c

void page_open(View *view, PageKind kind);
void page_key(View *view, Key key);
void page_draw(View *view, Canvas *canvas, Rect room);
// Adds what the user should know before trusting the screen: warnings, and what a kernel's run had to assume.
void notes_of_concern(const View *view, Notes *notes);

// ---- panel.c

void panel_open(View *view);
// These two return false for what they leave to the pane.
bool panel_key(View *view, Key key);
bool panel_click(View *view, int x, int y);
// Takes its columns from the right of `room`.
void panel_draw(View *view, Canvas *canvas, Rect *room);

// Figures for slides and handouts: what the viewer shows, drawn afresh for paper.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "view/paper/paper.h"

typedef struct View View;

// A path's extension names its format: svg, png, pdf or txt. "-" is text on standard output.
// A usage error if it names none, or one that this build cannot write.
bool figure_check_path(const char *path, Error *error);
// Whether its format is one for a handout: pdf or txt.
bool figure_holds_pages(const char *path);

// Saves what the view's current pane shows.
bool figure_save(View *view, const char *path, const FigureOptions *options, Progress *progress,
                 Error *error);
// Saves a page for each step of the view's lesson; a worksheet leaves out the answers and slides. Moves the
// view.
bool figure_save_handout(View *view, const char *path, const FigureOptions *options, Error *error);
// Saves the whole screen, as a terminal shows it.
bool figure_save_screen(View *view, const char *path, const FigureOptions *options, Error *error);

// Saves an SVG that shows the figure, or the screen, as it is now and after each of the keys.
bool figure_save_animation(View *view, const char *path, const FigureOptions *options, bool is_of_screen,
                           const uint32_t *keys, size_t key_count, Error *error);

// The viewer without a terminal: events go in, a canvas comes out. It never blocks on the workspace's work.
//
// A live front end loops: view_key / view_mouse / view_tick for what has happened; workspace_work (inside
// whose ticks it may do all of this too); view_settle; view_draw. A batch one calls view_finish after each
// key.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "timeline/span.h"
#include "view/canvas/canvas.h"
#include "view/shell/actions.h"
#include "workspace/workspace.h"

typedef struct Pane Pane;
typedef struct View View;

// The cell that the user is looking at. `cycle` is the timeline's own number.
typedef struct {
    Cycle cycle;
    SlotId slot;
} Cursor;

typedef enum { MOUSE_CLICK, MOUSE_WHEEL_UP, MOUSE_WHEEL_DOWN } MouseEvent;

// ---- For front ends

// The workspace outlives the view. The size is that of the screen until view_resize or view_draw says
// otherwise.
View *view_new(Workspace *workspace, int width, int height);
void view_free(View *view);
void view_resize(View *view, int width, int height);

// Long searches and replays inside an action tick this; NULL, the default, lets them run to their end.
// view_draw may be called from its ticks, and shows a bar; no other view_ function may.
void view_set_progress(View *view, Progress *progress);

// Pass on the ticks of workspace_work: the screen shows them as a bar for as long as there is work.
void view_show_work(View *view, const char *doing, double fraction);

void view_key(View *view, Key key);
// x and y are on the canvas that was last drawn.
void view_mouse(View *view, MouseEvent event, int x, int y);

// Milliseconds from the last view_tick until playing needs the next; -1 when nothing moves by itself.
int view_next_tick_ms(const View *view);
// Time has passed while playing. A long gap, as after a suspend, counts as one frame.
void view_tick(View *view, int elapsed_ms);

// Runs a line typed after ':' or given by a lesson, such as "set warps 13" or "theme light".
bool view_command(View *view, const char *line, Error *error);
// The same, and a failure shows on the screen.
void view_obey(View *view, const char *format, ...) PRINTF_LIKE(2, 3);

// Catches up with the workspace, which has loaded more, rerun or failed: keeps the cursor in range and starts
// a lesson that has just opened. Safe inside workspace_work's ticks. It may give the workspace more work.
void view_settle(View *view);
// Does the workspace's work and settles until none is left.
void view_finish(View *view);

// Resets the canvas to the view's size and draws the whole screen.
void view_draw(View *view, Canvas *canvas);

// Why the last key or lesson step failed, which the screen shows until the next key; else NULL.
const Error *view_failure(const View *view);

// Whether it has yet to show anything of a run.
bool view_is_opening(const View *view);
bool view_has_quit(const View *view);
bool view_wants_mouse(const View *view);

// Goes to a lesson's step, counted from 0, with the state that paging to it from the first would give.
void view_go_to_step(View *view, size_t step);

// ---- For panes and figures

Workspace *view_workspace(const View *view);
const Pane *view_pane(const View *view);
// NULL until an input is open.
Run *view_run(const View *view);
// NULL unless the run, or the baseline, has warps to show.
Timeline *view_timeline(const View *view);
Timeline *view_baseline_timeline(const View *view);

Cursor view_cursor(const View *view);
// Clamps to the run, and scrolls the diagram to show it.
void view_move_cursor(View *view, Cursor cursor);

// A cycle as the screen numbers it: from the start of the run, where a trace's clock starts far from 0.
Cycle view_cycle_number(const View *view, Cycle cycle);
ShortText view_cycle_label(const View *view, Cycle cycle);

// Whether what lies after the cursor is to stay blank: while playing, and after `hide`.
bool view_hides_future(const View *view);
// Whether a lesson holds its answer back, so that metrics that give it away show as '?'.
bool view_hides_answer(const View *view);

// The setting that `[` and `]` turn.
const char *view_knob(const View *view);
// For a pane's own long work.
Progress *view_progress(const View *view);

// A short note at the right of the tabs, until the next key.
void view_say(View *view, const char *format, ...) PRINTF_LIKE(2, 3);
// Shows an error in place, until the next key.
void view_fail(View *view, const Error *error);
// Stops playing, and says "paused: " and why.
void view_pause(View *view, const char *why);

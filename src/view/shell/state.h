// The View's fields, and what the viewer's own files share. Panes and front ends use view.h.
#pragma once

#include "base/units.h"
#include "formats/lesson.h"
#include "timeline/stops.h"
#include "view/canvas/widgets.h"
#include "view/shell/pane.h"

enum { VIEW_MAX_PANES = 16, VIEW_MAX_RETURNS = 32, VIEW_NOTE_SIZE = 160, VIEW_PROMPT_SIZE = 1024 };

// How cycles map to columns.
typedef struct {
    uint64_t zoom; // cycles a column; 0 is close up, with an opcode in each cell
    bool is_fit;   // the zoom follows the length of the run
    Cycle first;   // of the leftmost column
} Axis;

// Whether a zoomed-out diagram shows the band of all warps' states, with the tracks under it.
typedef enum { MIX_AS_ROOM_ALLOWS, MIX_ONLY, MIX_NONE, MIX_COUNT } MixChoice;

typedef enum { COLOUR_BY_STATE, COLOUR_BY_LINE, COLOUR_BY_LOOP, COLOUR_BY_COUNT } ColourBy;

// What a lecturer points at: ranges, both ends included.
typedef struct {
    uint64_t first, last;
} Range;
typedef struct {
    bool has_cells, has_lines;
    Range slots, cycles, lines;
} Highlight;

// Where the user is in one run. It starts afresh when another input opens.
typedef struct {
    bool is_placed; // the cursor has been put on the run
    Cursor cursor;
    bool is_steady; // the diagram has gone on to the hot loop, or is no longer to
    Axis axis;
    bool swaps_code; // machine code where source is the usual, and the other way round
    MixChoice mix;
    ColourBy colour_by;
    Highlight highlight;
    Range source; // lines that stand beside the diagram; none if `first` is 0
    int top_slot; // how many of a scheduler's rows are scrolled off the top
    uint32_t top_scheduler;
    bool is_veiled;    // the diagram ends at the cursor
    bool hides_answer; // metrics show as '?'
    bool has_moved;    // by the user, since the lesson's step began
    StopRule stops;
    StopRule search;
    bool is_searching;                // next and previous stop follow `search`
    Cursor returns[VIEW_MAX_RETURNS]; // where jumps to a cause came from
    size_t return_count;
    char knob[SETTING_NAME_MAX]; // "" for the input's usual one
} Place;

enum { FASTEST_SPEED = 512 };

typedef struct {
    bool is_playing;
    int speed;      // columns a second
    int owed_milli; // thousandths of a column that have fallen due
} Player;

// Whether the code, checklist and scoreboard get rows that the diagram could use.
typedef enum { DETAILS_AS_ROOM_ALLOWS, DETAILS_FIRST, DETAILS_NONE, DETAILS_COUNT } DetailsChoice;

typedef enum { OVERLAY_NONE, OVERLAY_MENU, OVERLAY_PAGE, OVERLAY_WHAT_IF } Overlay;

typedef struct {
    char *label, *detail;
    char *command; // one that ends in a space is left at the prompt, to be completed
} MenuItem;

typedef struct {
    const char *title;
    MenuItem *items;
    size_t count, capacity;
    ListCursor list;
    Rect rows; // as last drawn
} Menu;

typedef enum { PAGE_HELP, PAGE_NOTES } PageKind;

typedef struct {
    PageKind kind;
    int top, rows;
} TextPage;

typedef struct {
    bool is_open;
    const char *label, *command; // what is shown, and what is run, before the typed text
    char text[VIEW_PROMPT_SIZE];
    char last[VIEW_PROMPT_SIZE]; // for the up key
} Prompt;

typedef struct {
    const Lesson *lesson; // only compared, to notice another
    char *file;
    size_t step;
    Buffer text;
    bool is_running; // a step's commands are being run
} LessonPlace;

typedef struct {
    const char *doing; // NULL when there is nothing to show
    double fraction;
} Work;

struct View {
    Workspace *workspace;
    int width, height;
    Theme theme;
    DetailsChoice details;
    bool has_quit, is_mouse_off;
    int depth; // of commands that run keys that run commands

    const Pane *pane; // NULL: the first that applies
    void *pane_states[VIEW_MAX_PANES];
    Place place;
    Player player;
    char first_stops[STOP_TEXT_SIZE]; // chosen before the input was open; each input starts with them
    bool has_applied_stops;           // to this input
    bool is_inside;                   // the run is a kernel opened from a stream
    Place outer_place;                // and this is where the user was in the stream

    Overlay overlay;
    Menu menu;
    TextPage page;
    ListCursor settings_list;
    Rect settings_rows;
    Prompt prompt;
    LessonPlace lesson;

    char note[VIEW_NOTE_SIZE];
    Error failure;
    size_t concerns_seen; // notes of concern that were on the screen when a key was pressed

    Work work;          // the workspace's
    Work search;        // an action's; while it lasts the screen is `last_frame`
    Progress *progress; // the front end's
    Progress relay;     // notes `search`, then ticks `progress`
    Canvas last_frame;
    Rect pane_rect;
    Rect tabs[VIEW_MAX_PANES];
    bool has_explained; // the pane drew the sentence on the cursor's cell
    bool lacks_details; // the diagram left no room for them
};

// view.c
// Forgets all that belonged to the last input.
void view_reset(View *view);
// Keeps the cursor within what is known of the run.
void view_follow_run(View *view);

// input.c
void view_act(View *view, Action action);

// navigate.c
// The cycles that the cursor may be in: those of the run and of the baseline. Never empty.
void view_extent(const View *view, Cycle *start, Cycle *end);
// Simulates until `cycle` is known or the run ends. False if that failed or was cancelled.
bool view_reach(View *view, Cycle cycle);
void view_go_to_cycle(View *view, Cycle cycle);
// Zooms to one pass of the hot loop. Says what it found unless that is nothing, for which it returns false.
bool navigate_to_pass(View *view);
// The diagram's own actions; false for any other.
bool navigate_act(View *view, Action action);
void navigate_play(View *view, int columns);
bool navigate_search(View *view, const char *text, Error *error);

// what_if.c
// A NULL value gives the setting back to the input.
bool what_if_set(View *view, const char *name, const char *value, Error *error);
void what_if_turn(View *view, const char *knob, int direction);
// Which part of a trace is shown. False for any other run, and while the trace loads.
bool what_if_shown_part(const Run *run, size_t *index);
// The value in force, or "" where there is none.
ShortText what_if_value(const Run *run, const char *name);

// lesson_steps.c
// Starts a lesson that the workspace has just opened, or shows the same step of one that it has reloaded.
void lesson_steps_follow(View *view);
void lesson_steps_turn(View *view, int direction);
// As view_go_to_step, but quicker, for a view that no key has touched since its last step was shown.
void lesson_steps_go_on(View *view, size_t step);
// NULL outside a lesson.
const LessonStep *lesson_steps_current(const View *view);

// Whether a lesson of format 1 is shown, whose pictures get none of the later marks.
bool lesson_steps_are_plain(const View *view);

// looks.c
bool looks_set_mix(View *view, const char *argument, Error *error);
bool looks_set_colour(View *view, const char *argument, Error *error);
bool looks_set_highlight(View *view, const char *argument, Error *error);
bool looks_set_source(View *view, const char *argument, Error *error);
// NULL if there are none, or if they are those of the step's own block of code.
const Range *looks_highlighted_lines(const View *view);
void looks_turn_mix(View *view);
void looks_turn_colour(View *view);
static inline bool range_holds(Range range, uint64_t value)
{
    return value >= range.first && value <= range.last;
}

// title.c
void title_draw(const View *view, Canvas *canvas, Rect bar);
// Appends " · " and each thing in which `run` differs from `other`: its name, its source, its settings.
void title_add_differences(Buffer *text, const Run *run, const Run *other);
// Appends the GPU, the launch, the knob and so on, parted by " · " and the most telling first. A brief one,
// for a lesson, leaves out what seldom changes.
void title_describe_run(Buffer *text, const View *view, const Run *run, bool is_brief);
// PROVENANCE_COUNT until it is known.
Provenance title_provenance(const Run *run);

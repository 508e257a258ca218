// The parts of the Streams view.
#pragma once

#include "analysis/streams/explain.h"
#include "streams/schedule.h"
#include "view/shell/pane.h"

extern const Pane streams_pane;

// ---- place.c and stops.c

typedef enum { STOPS_BOTH, STOPS_IDLE, STOPS_WAIT, STOPS_NONE, STOPS_MATCH, STOPS_ANY_WAIT } StreamStops;

// The pane's state.
typedef struct {
    bool is_placed, has_moved;
    int64_t cursor_ns;
    int track;
    int position;      // tells apart the items of the track that start at the cursor
    int64_t first_ns;  // of the first column
    int64_t zoom_ns;   // a column; 0 fits the whole run
    int columns;       // when last drawn
    int top;           // the first track on screen
    int top_y, left_x; // where it was drawn
    int gap_before;    // the track that has a blank row above it, or SCHEDULE_NONE
    StreamStops stops;
    bool is_searching;
    char search[64];
} StreamPlace;

// The run's schedule and the place in it, brought within its bounds.
typedef struct {
    View *view;
    const Schedule *schedule;
    const Schedule *baseline; // or NULL
    StreamPlace *place;
} StreamScene;

StreamScene stream_scene(const View *view);

// The end of the longer of the run and the baseline.
int64_t scene_end_ns(const StreamScene *scene);
int64_t scene_column_ns(const StreamScene *scene);
// What is on screen.
Interval scene_window(const StreamScene *scene);

// The position in the cursor's track of the item under the cursor, or SCHEDULE_NONE.
int scene_position(const StreamScene *scene);
// The operation under the cursor, or SCHEDULE_NONE.
int scene_operation(const StreamScene *scene);

void scene_go_to_time(const StreamScene *scene, int64_t ns);
void scene_go_to_position(const StreamScene *scene, int position);
// On its engine's row if the cursor is on such a row, else on its stream's.
void scene_go_to_operation(const StreamScene *scene, int index);
// Keeps the cursor's column where it is.
void scene_zoom(const StreamScene *scene, int direction);

typedef struct {
    int64_t ns;
    int operation; // SCHEDULE_NONE where the GPU falls idle
    const char *why;
} StreamStop;

// The nearest stop after the cursor (direction 1) or before it (-1); with 0, the first operation that is one.
bool scene_find_stop(const StreamScene *scene, StreamStops stops, int direction, StreamStop *stop);
void scene_go_to_stop(const StreamScene *scene, StreamStop stop);

// The last idle stretch that reaches into this time, or NULL.
const Interval *scene_idle_within(const StreamScene *scene, Interval time);

// ---- look.c

typedef struct {
    StateFamily family; // whose colours it borrows
    const char *glyph;  // stands for it where no label fits
    const char *name;   // in a legend
} ItemLook;

enum { LOOK_COPY_IN, LOOK_KERNEL, LOOK_COPY_OUT, LOOK_WITHIN, LOOK_HOST_CALL, LOOK_HOST_HELD, LOOK_COUNT };

extern const ItemLook item_looks[LOOK_COUNT];
const ItemLook *item_look(const Schedule *schedule, const Track *track, int position);

// Appends what its bar says: on an engine's row that starts with its stream. A pageable copy ends in '!'.
void item_label(const Schedule *schedule, const Track *track, int position, Buffer *out);

// Bit i is set if the schedule has an item of look i, and this one if it has a pageable copy.
enum { LOOK_PAGEABLE = LOOK_COUNT };
unsigned item_looks_used(const Schedule *schedule);

// ---- calls.c: the host's program, and those of its calls that are no operation but act on a stream

typedef struct {
    int stream;
    int64_t ns; // when the stream comes to it
    const char *glyph, *name;
} StreamMark;

// NULL for a kind of call that leaves no mark.
const StreamMark *call_mark(HostCallKind kind);
// In the order of the calls; the caller frees them.
StreamMark *calls_find_marks(const Schedule *schedule, size_t *count);
// For a worksheet: each with how long its work takes.
void calls_say_program(const Schedule *schedule, Buffer *out);
// The calls around the cursor's, in columns.
void calls_draw_program(const StreamScene *scene, Canvas *canvas, Rect rect);

// ---- rows.c, words.c and paper.c

// The time axis and the rows of the run and its baseline. Returns the rows that it has used.
int streams_draw_rows(const StreamScene *scene, Canvas *canvas, Rect rect);

// What is under the cursor, and what it waited for.
void streams_draw_explanation(const StreamScene *scene, Canvas *canvas, Rect rect);
void streams_draw_totals(const StreamScene *scene, Canvas *canvas, Rect row);
void streams_draw_legend(const StreamScene *scene, Canvas *canvas, Rect row);
bool streams_draw_paper(View *view, Paper *paper, Error *error);

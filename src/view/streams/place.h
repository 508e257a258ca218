// Where the user is in a schedule: the Streams pane's cursor, time axis and stops.
#pragma once

#include "streams/schedule.h"
#include "view/shell/pane.h"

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

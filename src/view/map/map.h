// The parts of the Map view.
#pragma once

#include "program/thread_map.h"
#include "report/map.h"
#include "view/shell/pane.h"

extern const Pane map_pane;

// Where the user is, and the guards that are shown.
typedef struct {
    char guard[512], extent[64]; // "" for none
    bool has_chosen_guard;       // until then, the sketch's own `if` is the guard
    int64_t block;
    int thread;
    ListCursor warps;
    Rect lanes_rect, grid_rect; // as last drawn

    // The last count, and what it was of.
    bool is_counted;
    uint64_t generation;
    int columns, rows;
    Error problem; // why there is no picture
    GridPicture picture;
} MapPlace;

// The run's launch under these guards, either of which may be "". Free the map.
bool map_open_with(const View *view, const char *extent, const char *guard, ThreadMap *map, Error *error);
// The same under the view's own guards. Keeps its block and thread within the launch; NULL on failure.
MapPlace *map_open(const View *view, ThreadMap *map, Error *error);
// Counts the grid into `picture`, or says in `problem` why not.
void map_count(const View *view, MapPlace *place, const ThreadMap *map, int columns, int rows);

// The launch, and unless the answer is hidden its counts: `lead` is for bold type.
void map_say_summary(const MapPlace *place, const ThreadMap *map, bool is_hidden, Buffer *lead, Buffer *rest);
// "within 200x150, if x < y"; nothing without a guard.
void map_say_guards(const View *view, const MapPlace *place, Buffer *out);
// "  75%: divergent": the share of the lanes that work, and why they are not all.
ShortText map_warp_share(WarpLanes lanes);

bool map_draw_paper(View *view, Paper *paper, Error *error);

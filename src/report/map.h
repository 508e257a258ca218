// The report on how a launch's threads fall into blocks, warps and lanes.
#pragma once

#include "base/buffer.h"
#include "program/thread_map.h"

#include <jansson.h>

typedef struct {
    const ThreadMap *map;
    const Machine *machine;
    const GridPicture *picture;
    const OrderedWarp *order; // every warp, as the model runs them; NULL for no list
    size_t order_count;
} MapReport;

void report_map_text(const MapReport *report, Buffer *out);
json_t *report_map_json(const MapReport *report);

// These append sentences without line breaks, for the viewer too.

// "2 blocks of 512 threads: 1,024 threads in 32 warps, 16 a block."
void map_say_launch(const ThreadMap *map, const MapTally *total, Buffer *out);
// The part-filled warps, and under a guard the divergent ones.
void map_say_lanes(const ThreadMap *map, const MapTally *total, Buffer *out);
// The arithmetic from a thread of a block to its warp and lane.
void map_say_thread(const Launch *launch, int64_t block, int thread, Buffer *out);

// "32-63", or "(0, 2)-(15, 3)".
ShortText map_warp_threads(const Launch *launch, int warp, WarpLanes lanes);
// "divergent", "skips", "part-filled" or "".
const char *map_warp_remark(WarpLanes lanes);
// A picture's cell: '.' where every warp passes, '-' where none does, 'o' for both kinds; else its divergent
// warps a block, '+' for over 9.
char map_cell_mark(const MapTally *cell, const Launch *launch);

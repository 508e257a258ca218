// Threads to warps and lanes, and which of them pass a guard.
#pragma once

#include "base/progress.h"
#include "gpu/launch.h"
#include "program/script/expr.h"
#include "settings/settings.h"

// A guard that reads the block's position is tried on every thread, up to this many.
#define THREAD_MAP_MAX_TRIED (INT64_C(1) << 28)

typedef struct {
    Launch launch;
    Dim3 extent; // a thread passes if its global x, y and z lie within; all 0 for no such guard
    Expr *guard; // NULL for none
} ThreadMap;

// `extent` (`800x600`) and `guard` may be NULL. A guard may use tid, lane, warp, block, gid, the global x, y
// and z, CUDA's threadIdx, blockIdx, blockDim and gridDim, and the lets of `settings`.
bool thread_map_init(ThreadMap *map, const Launch *launch, const char *extent, const char *guard,
                     const Settings *settings, Error *error);
void thread_map_free(ThreadMap *map);
bool thread_map_is_guarded(const ThreadMap *map);

// Where the settings give no grid, gives them the one that covers `extent` (which may be NULL).
bool thread_map_cover(const char *extent, const Machine *machine, Settings *settings, Error *error);

typedef struct {
    LaneMask existing; // lanes that have a thread
    LaneMask passing;  // those of them that pass the guards
    int size;
} WarpLanes;

// False if the guard divides by zero there.
bool thread_map_warp(const ThreadMap *map, int64_t block, int warp, WarpLanes *lanes, Error *error);

static inline bool warp_lanes_all_exist(WarpLanes lanes)
{
    return lanes_count(lanes.existing) == lanes.size;
}

static inline double warp_lanes_passing_share(WarpLanes lanes)
{
    return lanes_count(lanes.passing) / (double)lanes.size;
}

static inline bool warp_lanes_diverge(WarpLanes lanes)
{
    return lanes.passing != 0 && lanes.passing != lanes.existing;
}

typedef struct {
    int64_t threads, warps;
    int64_t passing_threads;
    int64_t divergent_warps;
    int64_t idle_warps;            // of which no thread passes
    int64_t first_divergent_block; // counts only if there is a divergent warp
} MapTally;

// The share of their lanes that the warps use which pass the guard at all; NaN if none does.
double map_tally_lane_utilisation(const MapTally *tally, int warp_size);

enum { PICTURE_MAX_COLUMNS = 72, PICTURE_MAX_ROWS = 40 };

// The grid from above, in cells of whole blocks; a cell takes in every z.
typedef struct {
    int columns, rows;
    Dim3 cell_blocks;
    MapTally cells[PICTURE_MAX_ROWS][PICTURE_MAX_COLUMNS];
    MapTally total;
} GridPicture;

// Counts the whole grid, into a picture of at most that size.
bool thread_map_survey(const ThreadMap *map, int columns, int rows, GridPicture *picture, Progress *progress,
                       Error *error);

// A warp's place in the order in which a launch runs.
typedef struct {
    uint64_t cycle; // on its SM's own clock
    int sm;
    uint32_t scheduler;
    uint32_t block, warp;
} OrderedWarp;

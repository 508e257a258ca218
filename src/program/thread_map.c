#include "program/thread_map.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "settings/resolve.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Those before SLOT_WARP differ from lane to lane. Each X is followed by its Y and Z.
enum {
    SLOT_TID,
    SLOT_LANE,
    SLOT_THREAD_X,
    SLOT_GID = SLOT_THREAD_X + 3,
    SLOT_GLOBAL_X,
    SLOT_WARP = SLOT_GLOBAL_X + 3,
    SLOT_BLOCK,
    SLOT_BLOCK_X,
    SLOT_COUNT = SLOT_BLOCK_X + 3,
};

typedef struct {
    const Launch *launch;
    const Settings *settings;
} MapNames;

// 0, 1 or 2 if `name` is `prefix` and then x, y or z; else -1.
static int axis_after(const char *name, const char *prefix)
{
    const char *rest = text_starts(name, prefix) ? name + strlen(prefix) : "";
    return *rest >= 'x' && *rest <= 'z' && !rest[1] ? *rest - 'x' : -1;
}

static bool resolve_name(void *context, const char *name, ExprName *meaning, Error *error)
{
    static const struct {
        const char *name;
        int slot;
        bool has_axis;
    } variables[] = {
        {"tid", SLOT_TID, false},       {"lane", SLOT_LANE, false},
        {"warp", SLOT_WARP, false},     {"block", SLOT_BLOCK, false},
        {"gid", SLOT_GID, false},       {"", SLOT_GLOBAL_X, true},
        {"gid.", SLOT_GLOBAL_X, true},  {"threadidx.", SLOT_THREAD_X, true},
        {"tid.", SLOT_THREAD_X, true},  {"blockidx.", SLOT_BLOCK_X, true},
        {"block.", SLOT_BLOCK_X, true},
    };
    const MapNames *scope = context;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        int axis = variables[i].has_axis ? axis_after(name, variables[i].name)
                                         : (text_same(name, variables[i].name) ? 0 : -1);
        *meaning = (ExprName){.is_variable = true, .slot = variables[i].slot + axis};
        if (axis >= 0)
            return true;
    }
    const Let *let = settings_find_let(scope->settings, name);
    if (axis_after(name, "blockdim.") >= 0)
        *meaning = (ExprName){.constant = dim3_side(scope->launch->block, axis_after(name, "blockdim."))};
    else if (axis_after(name, "griddim.") >= 0)
        *meaning = (ExprName){.constant = dim3_side(scope->launch->grid, axis_after(name, "griddim."))};
    else if (let || text_same(name, "warpsize"))
        *meaning = (ExprName){.constant = let ? (double)let->value : scope->launch->warp_size};
    else
        return error_set(
            error,
            "unknown name '%s': a guard may use tid, lane, warp, block, gid, the global x, y and z, "
            "and threadIdx.x and its kin",
            name);
    return true;
}

static bool parse_extent(const char *text, Dim3 *extent, Error *error)
{
    char copy[64];
    text_assign(copy, sizeof copy, text);
    text_straighten(copy);
    return (strlen(text) < sizeof copy && dim3_parse(text_trim(copy), extent)) ||
           error_set(error, "extent: '%.60s' is not a size such as 1000, 800x600 or 64x64x64", text);
}

bool thread_map_cover(const char *extent, const Machine *machine, Settings *settings, Error *error)
{
    Dim3 size;
    if (!extent || settings_has(settings, SETTING_GRID))
        return true;
    if (!parse_extent(extent, &size, error))
        return false;
    Launch launch;
    launch_describe(settings, machine, &launch);
    return settings_parse(settings, SETTING_GRID, dim3_text(dim3_cover(size, launch.block)).text, error);
}

bool thread_map_init(ThreadMap *map, const Launch *launch, const char *extent, const char *guard,
                     const Settings *settings, Error *error)
{
    *map = (ThreadMap){.launch = *launch};
    if (extent && !parse_extent(extent, &map->extent, error))
        return false;
    if (!guard)
        return true;
    Error cause = {0};
    map->guard = expr_compile(guard, resolve_name, &(MapNames){launch, settings}, &cause);
    return map->guard || error_set(error, "if: %s", cause.message);
}

void thread_map_free(ThreadMap *map)
{
    expr_free(map->guard);
    map->guard = NULL;
}

bool thread_map_is_guarded(const ThreadMap *map)
{
    return map->guard || map->extent.x;
}

// For 32 lanes, from `first` on.
static bool try_guards(const ThreadMap *map, int64_t block, int warp, int first, LaneMask *passing)
{
    const Launch *launch = &map->launch;
    Dim3 at = dim3_position(launch->grid, block);
    Dim3 thread = dim3_position(launch->block, (int64_t)warp * launch->warp_size + first);
    int64_t slots[SLOT_COUNT] = {[SLOT_WARP] = warp, [SLOT_BLOCK] = block, [SLOT_BLOCK_X] = at.x, at.y, at.z};
    int64_t varying[SLOT_WARP][EXPR_LANES];
    for (int lane = 0; lane < EXPR_LANES; lane++) {
        varying[SLOT_LANE][lane] = first + lane;
        varying[SLOT_TID][lane] = warp * launch->warp_size + first + lane;
        varying[SLOT_GID][lane] = block * launch->block_threads + varying[SLOT_TID][lane];
        for (int axis = 0; axis < 3; axis++) {
            int64_t global =
                (int64_t)dim3_side(at, axis) * dim3_side(launch->block, axis) + dim3_side(thread, axis);
            varying[SLOT_THREAD_X + axis][lane] = dim3_side(thread, axis);
            varying[SLOT_GLOBAL_X + axis][lane] = global;
            if (map->extent.x && global >= dim3_side(map->extent, axis))
                *passing &= ~(UINT64_C(1) << (first + lane));
        }
        thread = dim3_next(launch->block, thread);
    }
    uint32_t tried = (uint32_t)(*passing >> first);
    if (!map->guard || !tried)
        return true;
    int64_t values[EXPR_LANES];
    if (!expr_evaluate_lanes(map->guard, &(ExprLanes){slots, varying, SLOT_WARP}, tried, values))
        return false;
    for (int lane = 0; lane < EXPR_LANES; lane++)
        if ((tried >> lane & 1) && !values[lane])
            *passing &= ~(UINT64_C(1) << (first + lane));
    return true;
}

bool thread_map_warp(const ThreadMap *map, int64_t block, int warp, WarpLanes *lanes, Error *error)
{
    lanes->existing = lanes->passing = launch_warp_lanes(&map->launch, block, warp);
    lanes->size = map->launch.warp_size;
    for (int first = 0; first < lanes->size && thread_map_is_guarded(map); first += EXPR_LANES)
        if (!try_guards(map, block, warp, first, &lanes->passing))
            return error_set(error, "if: the guard divides by zero in warp %d of block %" PRId64, warp,
                             block);
    return true;
}

double map_tally_lane_utilisation(const MapTally *tally, int warp_size)
{
    int64_t working = tally->warps - tally->idle_warps;
    return working ? (double)tally->passing_threads / ((double)working * warp_size) : NAN;
}

static void add_tally(MapTally *sum, const MapTally *part)
{
    if (part->divergent_warps &&
        (!sum->divergent_warps || part->first_divergent_block < sum->first_divergent_block))
        sum->first_divergent_block = part->first_divergent_block;
    sum->threads += part->threads;
    sum->warps += part->warps;
    sum->passing_threads += part->passing_threads;
    sum->divergent_warps += part->divergent_warps;
    sum->idle_warps += part->idle_warps;
}

// Adds `copies` blocks that behave as this one does.
static bool tally_block(const ThreadMap *map, int64_t block, int64_t copies, MapTally *sum, Error *error)
{
    MapTally part = {.first_divergent_block = block};
    for (int warp = 0; warp < map->launch.block_warps; warp++) {
        WarpLanes lanes;
        if (!thread_map_warp(map, block, warp, &lanes, error))
            return false;
        part.threads += copies * lanes_count(lanes.existing);
        part.passing_threads += copies * lanes_count(lanes.passing);
        part.warps += lanes.existing ? copies : 0;
        part.idle_warps += lanes.existing && !lanes.passing ? copies : 0;
        part.divergent_warps += warp_lanes_diverge(lanes) ? copies : 0;
    }
    add_tally(sum, &part);
    return true;
}

static bool must_try_every_block(const ThreadMap *map)
{
    uint64_t local = ((UINT64_C(1) << SLOT_GID) - 1) | UINT64_C(1) << SLOT_WARP;
    return map->launch.missing_threads || (map->guard && (expr_slots_read(map->guard) & ~local));
}

// Where the run of like blocks that starts at `from` ends, along one axis. Under an extent alone there are
// three runs: the blocks inside it, the one across its edge, and those outside.
static uint32_t run_end(const ThreadMap *map, int axis, uint32_t from, uint32_t end)
{
    uint32_t inside = dim3_side(map->extent, axis) / dim3_side(map->launch.block, axis);
    if (must_try_every_block(map) || (map->extent.x && from == inside))
        return from + 1;
    return map->extent.x && from < inside ? MIN(inside, end) : end;
}

typedef struct {
    const ThreadMap *map;
    Progress *progress;
    Error *error;
    int64_t blocks_done, warps_since_tick;
} GridWalk;

static bool tally_run(GridWalk *walk, Dim3 first, int64_t copies, MapTally *sum)
{
    const Launch *launch = &walk->map->launch;
    walk->blocks_done += copies;
    walk->warps_since_tick += launch->block_warps;
    if (walk->warps_since_tick > 2048) {
        walk->warps_since_tick = 0;
        if (!progress_tick(walk->progress, "counting", (double)walk->blocks_done / (double)launch->blocks))
            return error_cancelled(walk->error);
    }
    return tally_block(walk->map, dim3_index(launch->grid, first), copies, sum, walk->error);
}

static bool tally_box(GridWalk *walk, Dim3 from, Dim3 end, MapTally *sum)
{
    const ThreadMap *map = walk->map;
    Dim3 at = from;
    while (at.z < end.z) {
        Dim3 next = {run_end(map, 0, at.x, end.x), run_end(map, 1, at.y, end.y),
                     run_end(map, 2, at.z, end.z)};
        if (!tally_run(walk, at, dim3_count((Dim3){next.x - at.x, next.y - at.y, next.z - at.z}), sum))
            return false;
        if (next.x < end.x)
            at.x = next.x;
        else
            at = next.y < end.y ? (Dim3){from.x, next.y, at.z} : (Dim3){from.x, from.y, next.z};
    }
    return true;
}

bool thread_map_survey(const ThreadMap *map, int columns, int rows, GridPicture *picture, Progress *progress,
                       Error *error)
{
    Dim3 grid = map->launch.grid;
    if (must_try_every_block(map) &&
        map->launch.blocks > THREAD_MAP_MAX_TRIED / WARP_LANES / map->launch.block_warps)
        return error_set(
            error, "a guard that depends on the block is tried on at most %s lanes; take a smaller grid",
            units_count(THREAD_MAP_MAX_TRIED).text);
    Dim3 cell = dim3_cover(grid, (Dim3){(uint32_t)CLAMP(columns, 1, PICTURE_MAX_COLUMNS),
                                        (uint32_t)CLAMP(rows, 1, PICTURE_MAX_ROWS), 1});
    Dim3 cells = dim3_cover(grid, cell);
    memset(picture, 0, sizeof *picture);
    picture->cell_blocks = cell;
    picture->columns = (int)cells.x;
    picture->rows = (int)cells.y;
    GridWalk walk = {map, progress, error, 0, 0};
    for (int64_t i = 0; i < dim3_count(cells); i++) {
        Dim3 at = dim3_position(cells, i);
        Dim3 from = {at.x * cell.x, at.y * cell.y, 0};
        Dim3 end = {MIN(from.x + cell.x, grid.x), MIN(from.y + cell.y, grid.y), grid.z};
        if (!tally_box(&walk, from, end, &picture->cells[at.y][at.x]))
            return false;
        add_tally(&picture->total, &picture->cells[at.y][at.x]);
    }
    return true;
}

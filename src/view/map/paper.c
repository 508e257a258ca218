#include "view/map/paper.h"

#include "base/alloc.h"
#include "base/text.h"
#include "report/map.h"
#include "view/map/place.h"

enum { MOST_WARPS = 32, GRID_ROWS = 16 };

// In a block of several dimensions a box has room for x alone, and y and z go beside the row.
static void draw_warp(LaneSheet *sheet, const MapPlace *place, const ThreadMap *map, int warp)
{
    WarpLanes lanes = {0};
    thread_map_warp(map, place->block, warp, &lanes, NULL);
    bool is_guarded = thread_map_is_guarded(map);
    char text[64];
    for (int lane = 0, thread = warp * WARP_LANES; lane < WARP_LANES; lane++, thread++) {
        LaneLook look = !is_guarded ? LANE_PRESENT : lanes.passing >> lane & 1 ? LANE_RUNS : LANE_IDLE;
        Box box = lane_sheet_box(sheet, lane);
        lane_sheet_fill(sheet, box,
                        !(lanes.existing >> lane & 1) ? LANE_ABSENT
                        : sheet->is_blank             ? LANE_OPEN
                                                      : look,
                        text_print(text, sizeof text, "%u", dim3_position(map->launch.block, thread).x));
        if (thread == place->thread && thread > 0 && !sheet->is_blank)
            drawing_box(sheet->drawing, box, (Brush){NO_INK, INK_TEXT, 2.2, false});
    }
    ShortText remark = {""};
    if (!sheet->is_blank && (is_guarded || lanes.existing != UINT32_MAX))
        remark = map_warp_share(lanes);
    else if (!sheet->is_blank && map->launch.block.x != (uint32_t)map->launch.block_threads)
        remark = map_warp_threads(&map->launch, warp, lanes);
    lane_sheet_end_row(sheet, text_print(text, sizeof text, "warp %d", warp), remark.text,
                       !sheet->is_blank && warp_lanes_diverge(lanes));
}

static void draw_block(LaneSheet *sheet, const MapPlace *place, const ThreadMap *map)
{
    const Launch *launch = &map->launch;
    char lead[96];
    text_print(lead, sizeof lead,
               "Block %s:", dim3_position_text(launch->grid, dim3_position(launch->grid, place->block)).text);
    lane_sheet_statement(sheet, lead, "each box holds its thread's threadIdx.x.");
    lane_sheet_ruler(sheet);
    int warps = (launch_threads_in_block(launch, place->block) + WARP_LANES - 1) / WARP_LANES;
    for (int warp = 0; warp < MIN(warps, MOST_WARPS); warp++)
        draw_warp(sheet, place, map, warp);
    if (warps > MOST_WARPS)
        lane_sheet_end_row(sheet, "…", text_print(lead, sizeof lead, "%d more", warps - MOST_WARPS), false);
    if (thread_map_is_guarded(map))
        lane_sheet_key(sheet, "passes the guard", "does not");
    Buffer words = {0};
    map_say_thread(launch, place->block, place->thread, &words);
    sheet->y += 4;
    if (place->thread > 0 && !sheet->is_blank)
        lane_sheet_statement(sheet, "", words.data);
    buffer_free(&words);
}

static void draw_grid(LaneSheet *sheet, const GridPicture *picture, const Launch *launch)
{
    char text[128];
    lane_sheet_statement(
        sheet, "The grid:",
        text_print(text, sizeof text, "%s block%s a box, with the divergent warps of a block.",
                   dim3_text(picture->cell_blocks).text, text_plural(dim3_count(picture->cell_blocks))));
    for (int y = 0; y < picture->rows; y++) {
        for (int x = 0; x < picture->columns; x++) {
            const MapTally *cell = &picture->cells[y][x];
            LaneLook look = cell->divergent_warps   ? LANE_RUNS
                            : cell->passing_threads ? LANE_PRESENT
                                                    : LANE_IDLE;
            char mark[] = {cell->divergent_warps ? map_cell_mark(cell, launch) : '0', '\0'};
            lane_sheet_fill(sheet, lane_sheet_box(sheet, x), sheet->is_blank ? LANE_OPEN : look,
                            sheet->is_blank ? "" : mark);
        }
        lane_sheet_end_row(sheet, "", "", false);
    }
}

bool map_figure_draw(LaneSheet *sheet, const View *view)
{
    ThreadMap map;
    MapPlace *place = map_open(view, &map, NULL);
    if (!place)
        return false;
    map_count(view, place, &map, WARP_LANES, GRID_ROWS);
    Buffer lead = {0}, rest = {0}, guards = {0};
    map_say_summary(place, &map, sheet->is_blank, &lead, &rest);
    lane_sheet_statement(sheet, lead.data, buffer_text(&rest));
    map_say_guards(view, place, &guards);
    if (guards.length)
        lane_sheet_statement(sheet, "Guard:", guards.data);
    // Without a guard, the rows of an empty block would be the answer.
    if (guards.length || !sheet->is_blank)
        draw_block(sheet, place, &map);
    if (guards.length && map.launch.blocks > 1 && place->problem.kind == ERROR_NONE)
        draw_grid(sheet, &place->picture, &map.launch);
    buffer_free(&lead);
    buffer_free(&rest);
    buffer_free(&guards);
    thread_map_free(&map);
    return true;
}

// The Map view as a figure: a block's threads by warp and lane, and under a guard the grid.
#include "base/alloc.h"
#include "base/text.h"
#include "view/map/map.h"

enum { MOST_WARPS = 32, GRID_ROWS = 16 };

// In a block of several dimensions a box has room for x alone, and y and z go beside the row.
static void draw_warp(Paper *paper, const MapPlace *place, const ThreadMap *map, int warp)
{
    WarpLanes lanes = {0};
    thread_map_warp(map, place->block, warp, &lanes, NULL);
    bool is_guarded = thread_map_is_guarded(map);
    char text[64];
    for (int lane = 0, thread = warp * lanes.size; lane < lanes.size; lane++, thread++) {
        LaneLook look = !is_guarded ? LANE_PRESENT : lanes.passing >> lane & 1 ? LANE_RUNS : LANE_IDLE;
        Box box = lane_row_box(paper, lane);
        lane_row_fill(paper, box,
                      !(lanes.existing >> lane & 1) ? LANE_ABSENT
                      : paper->hides_answer         ? LANE_OPEN
                                                    : look,
                      text_print(text, sizeof text, "%u", dim3_position(map->launch.block, thread).x));
        if (thread == place->thread && thread > 0 && !paper->hides_answer)
            drawing_box(paper->drawing, box, (Brush){NO_INK, INK_TEXT, 2.2, false});
    }
    ShortText remark = {""};
    if (!paper->hides_answer && (is_guarded || !warp_lanes_all_exist(lanes)))
        remark = map_warp_share(lanes);
    else if (!paper->hides_answer && map->launch.block.x != (uint32_t)map->launch.block_threads)
        remark = map_warp_threads(&map->launch, warp, lanes);
    lane_row_end(paper, text_print(text, sizeof text, "warp %d", warp), remark.text,
                 !paper->hides_answer && warp_lanes_diverge(lanes));
}

static void draw_block(Paper *paper, const MapPlace *place, const ThreadMap *map)
{
    const Launch *launch = &map->launch;
    char lead[96];
    text_print(lead, sizeof lead,
               "Block %s:", dim3_position_text(launch->grid, dim3_position(launch->grid, place->block)).text);
    lane_row_statement(paper, lead, "each box holds its thread's threadIdx.x.");
    lane_row_ruler(paper);
    int warps = launch_warps_in_block(launch, place->block);
    for (int warp = 0; warp < MIN(warps, MOST_WARPS); warp++)
        draw_warp(paper, place, map, warp);
    if (warps > MOST_WARPS)
        lane_row_end(paper, "…", text_print(lead, sizeof lead, "%d more", warps - MOST_WARPS), false);
    if (thread_map_is_guarded(map))
        lane_row_key(paper, "passes the guard", "does not");
    Buffer words = {0};
    map_say_thread(launch, place->block, place->thread, &words);
    paper->y += 4;
    if (place->thread > 0 && !paper->hides_answer)
        lane_row_statement(paper, "", words.data);
    buffer_free(&words);
}

static void draw_grid(Paper *paper, const GridPicture *picture, const Launch *launch)
{
    char text[128];
    lane_row_statement(paper, "The grid:",
                       text_print(text, sizeof text, "%s block%s a box, with the divergent warps of a block.",
                                  dim3_text(picture->cell_blocks).text,
                                  text_plural(dim3_count(picture->cell_blocks))));
    for (int y = 0; y < picture->rows; y++) {
        for (int x = 0; x < picture->columns; x++) {
            const MapTally *cell = &picture->cells[y][x];
            LaneLook look = cell->divergent_warps   ? LANE_RUNS
                            : cell->passing_threads ? LANE_PRESENT
                                                    : LANE_IDLE;
            char mark[] = {cell->divergent_warps ? map_cell_mark(cell, launch) : '0', '\0'};
            lane_row_fill(paper, lane_row_box(paper, x), paper->hides_answer ? LANE_OPEN : look,
                          paper->hides_answer ? "" : mark);
        }
        lane_row_end(paper, "", "", false);
    }
}

bool map_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    ThreadMap map;
    MapPlace *place = map_open(view, &map, NULL);
    if (!place)
        return true;
    paper_begin(paper, LANE_FIGURE_WIDTH);
    map_count(view, place, &map, WARP_LANES, GRID_ROWS);
    Buffer lead = {0}, rest = {0}, guards = {0};
    map_say_summary(place, &map, paper->hides_answer, &lead, &rest);
    lane_row_statement(paper, lead.data, buffer_text(&rest));
    map_say_guards(view, place, &guards);
    if (guards.length)
        lane_row_statement(paper, "Guard:", guards.data);
    // Without a guard, the rows of an empty block would be the answer.
    if (guards.length || !paper->hides_answer)
        draw_block(paper, place, &map);
    if (guards.length && map.launch.blocks > 1 && place->problem.kind == ERROR_NONE)
        draw_grid(paper, &place->picture, &map.launch);
    buffer_free(&lead);
    buffer_free(&rest);
    buffer_free(&guards);
    thread_map_free(&map);
    return true;
}

// The Map view: a block's threads by warp and lane, beside the grid.
#include "base/alloc.h"
#include "base/text.h"
#include "view/map/map.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 5, SHARE_WIDTH = 20, THREADS_WIDTH = 24 };

static int row_width(const Launch *launch)
{
    return LABEL_WIDTH + launch->warp_size + SHARE_WIDTH;
}

static bool applies(const View *view)
{
    return run_is(view_run(view), RUN_MODEL);
}

// Without a guard, the rows of a block of several dimensions take turns at two colours.
static Style lane_style(const ThreadMap *map, int thread, bool passes)
{
    if (thread_map_is_guarded(map))
        return STYLE_FILL(passes ? HUE_SELECTED : HUE_SYNC);
    return STYLE_FILL((uint32_t)thread / map->launch.block.x % 2 ? HUE_SHARED : HUE_ELIGIBLE);
}

static void draw_warp(Canvas *canvas, Rect row, const MapPlace *place, const ThreadMap *map, int warp)
{
    WarpLanes lanes = {0};
    thread_map_warp(map, place->block, warp, &lanes, NULL);
    bool is_chosen = warp == place->thread / lanes.size, is_guarded = thread_map_is_guarded(map);
    canvas_printf(canvas, row.x, row.y, is_chosen ? ROLE_TEXT | STYLE_BOLD : ROLE_MUTED, "W%d", warp);
    int x = row.x + LABEL_WIDTH;
    for (int lane = 0, thread = warp * lanes.size; lane < lanes.size; lane++, thread++, x++) {
        bool passes = lanes.passing >> lane & 1;
        const char *glyph = !is_guarded ? "•" : passes ? "▶" : "·";
        if (!(lanes.existing >> lane & 1))
            canvas_text(canvas, x, row.y, STYLE_FILL(HUE_UNUSED), "_");
        else
            canvas_text(canvas, x, row.y,
                        thread == place->thread ? ROLE_HIGHLIGHT : lane_style(map, thread, passes), glyph);
    }
    // What tells this warp from the others comes first; the rest as room allows.
    ShortText share = {""};
    if (is_guarded || !warp_lanes_all_exist(lanes))
        share = map_warp_share(lanes);
    ShortText threads = map_warp_threads(&map->launch, warp, lanes);
    const char *first = (is_guarded ? &share : &threads)->text,
               *second = (is_guarded ? &threads : &share)->text;
    int right = row.x + row.width - 1;
    x = canvas_fit(canvas, x + 1, row.y, right - x - 1, ALIGN_LEFT,
                   warp_lanes_diverge(lanes) ? ROLE_WARNING : ROLE_MUTED, first);
    x = is_guarded ? row.x + row_width(&map->launch) : x + 1;
    if (right - x >= (is_guarded ? THREADS_WIDTH - 1 : canvas_text_width(second)))
        canvas_text(canvas, x, row.y, ROLE_MUTED, second);
}

static void draw_block(Canvas *canvas, Rect rect, MapPlace *place, const ThreadMap *map)
{
    const Launch *launch = &map->launch;
    Rect title = rect_take_top(&rect, 1);
    char text[128];
    widget_heading(
        canvas, title.x, title.y, title.width,
        text_print(text, sizeof text, "block %s on SM %d: lanes 0 to %d",
                   dim3_position_text(launch->grid, dim3_position(launch->grid, place->block)).text,
                   launch_sm_of_block(launch, place->block), launch->warp_size - 1));
    int warps = launch_warps_in_block(launch, place->block);
    place->warps.chosen = place->thread / launch->warp_size;
    widget_scroll(canvas, rect, &place->warps, warps);
    place->lanes_rect = (Rect){rect.x + LABEL_WIDTH, rect.y, launch->warp_size, rect.height};
    for (int warp = place->warps.top; warp < warps && rect.height > 0; warp++)
        draw_warp(canvas, rect_take_top(&rect, 1), place, map, warp);
}

static void draw_grid(Canvas *canvas, Rect rect, MapPlace *place, const Launch *launch)
{
    const GridPicture *picture = &place->picture;
    Rect title = rect_take_top(&rect, 1);
    char text[96];
    bool is_scaled = dim3_count(picture->cell_blocks) > 1;
    widget_heading(
        canvas, title.x, title.y, title.width,
        is_scaled ? text_print(text, sizeof text, "grid, %s a mark", dim3_text(picture->cell_blocks).text)
                  : "grid");
    place->grid_rect = (Rect){rect.x, rect.y, picture->columns, MIN(picture->rows, rect.height)};
    Dim3 at = dim3_position(launch->grid, place->block);
    for (int y = 0; y < place->grid_rect.height; y++) {
        for (int x = 0; x < picture->columns; x++) {
            const MapTally *cell = &picture->cells[y][x];
            Style style = STYLE_FILL(cell->divergent_warps   ? HUE_SELECTED
                                     : cell->passing_threads ? HUE_ELIGIBLE
                                                             : HUE_UNUSED);
            bool is_cursor =
                (int)(at.x / picture->cell_blocks.x) == x && (int)(at.y / picture->cell_blocks.y) == y;
            canvas_printf(canvas, rect.x + x, rect.y + y, is_cursor ? style | STYLE_REVERSE : style, "%c",
                          map_cell_mark(cell, launch));
        }
    }
    rect_take_top(&rect, picture->rows);
    if (picture->total.divergent_warps && rect.height >= 2)
        widget_paragraph(canvas, rect, ROLE_MUTED, "digits: divergent warps a block");
}

// Without a guard every block looks alike, so the room goes to where and when each runs.
static void draw_placement(Canvas *canvas, Rect rect, const MapPlace *place, const Launch *launch)
{
    Rect title = rect_take_top(&rect, 1);
    widget_heading(canvas, title.x, title.y, title.width, "block, SM, wave");
    int64_t first = MAX(0, MIN(place->block - rect.height / 2, launch->blocks - rect.height));
    int64_t wave_blocks = MAX(1, (int64_t)launch->sms * launch->blocks_per_sm);
    for (int64_t block = first; block < MIN(first + rect.height, launch->blocks); block++)
        canvas_printf(canvas, rect.x, rect.y + (int)(block - first),
                      block == place->block ? ROLE_HIGHLIGHT : ROLE_TEXT, "%-8s SM %-3d %s",
                      dim3_position_text(launch->grid, dim3_position(launch->grid, block)).text,
                      launch_sm_of_block(launch, block), units_count(block / wave_blocks + 1).text);
}

static void draw_summary(const View *view, Canvas *canvas, Rect *rect, const MapPlace *place,
                         const ThreadMap *map, bool is_hidden)
{
    Buffer lead = {0}, rest = {0};
    map_say_summary(place, map, is_hidden, &lead, &rest);
    rect_take_top(rect, widget_statement(canvas, (Rect){rect->x, rect->y, rect->width, MIN(rect->height, 4)},
                                         lead.data, buffer_text(&rest)));
    buffer_truncate(&rest, 0);
    map_say_guards(view, place, &rest);
    Rect line = rect_take_top(rect, rest.length > 0);
    if (line.height)
        canvas_fit(canvas, line.x, line.y, line.width, ALIGN_LEFT, ROLE_ACCENT, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
}

static void draw_threads(Canvas *canvas, Rect rect, MapPlace *place, const ThreadMap *map, int grid_width)
{
    Buffer words = {0};
    map_say_thread(&map->launch, place->block, place->thread, &words);
    if (rect.height > 5)
        widget_paragraph(canvas, rect_take_bottom(&rect, widget_paragraph(NULL, rect, ROLE_TEXT, words.data)),
                         ROLE_TEXT, words.data);
    buffer_free(&words);
    if (grid_width >= 8 && map->launch.blocks > 1 && place->problem.kind == ERROR_NONE) {
        Rect side = rect_take_right(&rect, grid_width);
        if (thread_map_is_guarded(map))
            draw_grid(canvas, side, place, &map->launch);
        else
            draw_placement(canvas, side, place, &map->launch);
        rect_take_right(&rect, 1);
    }
    draw_block(canvas, rect, place, map);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    ThreadMap map;
    Error error;
    MapPlace *place = map_open(view, &map, &error);
    if (!place) {
        widget_paragraph(canvas, rect, ROLE_ERROR, error.message);
        return;
    }
    bool is_hidden = view_hides_answer(view);
    int block_width = row_width(&map.launch) +
                      (rect.width >= 2 * row_width(&map.launch) + THREADS_WIDTH ? THREADS_WIDTH : 0) + 1;
    int grid_width = rect.width - block_width - 1;
    map_count(view, place, &map, grid_width, rect.height - 8);
    draw_summary(view, canvas, &rect, place, &map, is_hidden);
    place->grid_rect = place->lanes_rect = (Rect){0};
    if (!is_hidden)
        draw_threads(canvas, rect, place, &map, grid_width);
    else if (thread_map_is_guarded(&map)) // the block without its guard, to work on
        draw_block(canvas, rect, place, &(ThreadMap){.launch = map.launch});
    thread_map_free(&map);
}

static void move(MapPlace *place, const Launch *launch, int threads)
{
    int thread = place->thread + threads, padded = launch->block_warps * launch->warp_size;
    bool is_by_warp = threads % launch->warp_size == 0;
    int end = is_by_warp ? padded : launch->block_threads;
    if (thread < 0 && place->block > 0) {
        place->block--;
        thread += end;
    } else if (thread >= end && place->block + 1 < launch->blocks) {
        place->block++;
        thread -= end;
    }
    if (thread >= 0 && thread < end)
        place->thread = thread;
}

static void seek_divergent(View *view, MapPlace *place, const ThreadMap *map, int direction)
{
    int per_block = map->launch.block_warps;
    int64_t end = thread_map_is_guarded(map) ? map->launch.blocks * per_block : 0;
    int64_t warp = place->block * per_block + place->thread / map->launch.warp_size + direction;
    WarpLanes lanes;
    for (; warp >= 0 && warp < end; warp += direction) {
        if (!thread_map_warp(map, warp / per_block, (int)(warp % per_block), &lanes, NULL) ||
            (warp % 2048 == 0 &&
             !progress_tick(view_progress(view), "searching", (double)warp / (double)end)))
            return;
        if (warp_lanes_diverge(lanes)) {
            place->block = warp / per_block;
            place->thread = (int)(warp % per_block) * lanes.size;
            return;
        }
    }
    view_say(view, end ? "no more divergent warps" : "no guard: try :if tid < 40, or :extent 200x150");
}

static bool act(View *view, Action action)
{
    ThreadMap map;
    MapPlace *place = map_open(view, &map, NULL);
    if (!place)
        return false;
    bool is_taken = true;
    if (action == ACTION_BACK || action == ACTION_FORWARD)
        move(place, &map.launch, action == ACTION_BACK ? -1 : 1);
    else if (action == ACTION_UP || action == ACTION_DOWN)
        move(place, &map.launch, action == ACTION_UP ? -map.launch.warp_size : map.launch.warp_size);
    else if (action == ACTION_PREVIOUS_CHANGE || action == ACTION_NEXT_CHANGE)
        place->block += action == ACTION_NEXT_CHANGE ? 1 : -1;
    else if (action == ACTION_START || action == ACTION_END)
        place->block = action == ACTION_START ? 0 : map.launch.blocks - 1;
    else if (action == ACTION_PREVIOUS_STOP || action == ACTION_NEXT_STOP)
        seek_divergent(view, place, &map, action == ACTION_NEXT_STOP ? 1 : -1);
    else
        is_taken = false;
    thread_map_free(&map);
    return is_taken;
}

// `thread 100` is a global thread id; `thread 20,35` global x and y.
static bool go_to_thread(MapPlace *place, const Launch *launch, const char *text, Error *error)
{
    int64_t at[3] = {0};
    int count = 0;
    for (char *end = NULL; *(text += strspn(text, " ,()")) && count < 3 && text_is_digit(*text); text = end)
        at[count++] = strtoll(text, &end, 10);
    if (*text || count == 0)
        return error_set(error,
                         "thread takes a global id, or a global x, y and z: thread 100, or thread 20, 35");
    Dim3 grid = launch->grid, shape = launch->block;
    if (count == 1 ? at[0] / launch->block_threads >= launch->blocks
                   : at[0] / shape.x >= grid.x || at[1] / shape.y >= grid.y || at[2] / shape.z >= grid.z)
        return error_set(error, "there is no such thread in %s blocks of %s", dim3_text(grid).text,
                         dim3_text(shape).text);
    Dim3 block = {(uint32_t)(at[0] / shape.x), (uint32_t)(at[1] / shape.y), (uint32_t)(at[2] / shape.z)};
    Dim3 thread = {(uint32_t)(at[0] % shape.x), (uint32_t)(at[1] % shape.y), (uint32_t)(at[2] % shape.z)};
    place->block = count == 1 ? at[0] / launch->block_threads : dim3_index(grid, block);
    place->thread = (int)(count == 1 ? at[0] % launch->block_threads : dim3_index(shape, thread));
    return true;
}

static CommandResult command(View *view, const char *name, const char *argument, Error *error)
{
    MapPlace *place = pane_state(view, &map_pane);
    bool is_guard = text_same(name, "if"), is_extent = text_same(name, "extent");
    if (!is_guard && !is_extent && !text_same(name, "thread"))
        return COMMAND_UNKNOWN;
    ThreadMap map = {0};
    bool is_good =
        strlen(argument) < sizeof place->guard
            ? map_open_with(view, is_extent ? argument : place->extent, is_guard ? argument : place->guard,
                            &map, error)
            : error_set(error, "that is longer than the limit of %zu characters", sizeof place->guard - 1);
    if (is_good && (is_guard || is_extent)) {
        text_assign(is_guard ? place->guard : place->extent,
                    is_guard ? sizeof place->guard : sizeof place->extent, argument);
        place->is_counted = false;
        place->has_chosen_guard |= is_guard;
    } else if (is_good) {
        is_good = go_to_thread(place, &map.launch, argument, error);
    }
    thread_map_free(&map);
    return is_good ? COMMAND_DONE : COMMAND_FAILED;
}

static void click(View *view, Rect rect, int x, int y)
{
    (void)rect;
    MapPlace *place = pane_state(view, &map_pane);
    ThreadMap map;
    if (rect_contains(place->lanes_rect, x, y))
        place->thread =
            (place->warps.top + y - place->lanes_rect.y) * place->lanes_rect.width + x - place->lanes_rect.x;
    if (!rect_contains(place->grid_rect, x, y) || !map_open_with(view, place->extent, "", &map, NULL))
        return;
    Dim3 cell = place->picture.cell_blocks;
    place->block = dim3_index(map.launch.grid, (Dim3){(uint32_t)(x - place->grid_rect.x) * cell.x,
                                                      (uint32_t)(y - place->grid_rect.y) * cell.y, 0});
}

const Pane map_pane = {
    .name = "map",
    .title = "Map",
    .hints = "←→↑↓|thread|, .|block|n|divergent|:if|guard",
    .state_size = sizeof(MapPlace),
    .applies = applies,
    .draw = draw,
    .act = act,
    .command = command,
    .click = click,
    .draw_paper = map_draw_paper,
    .fills_height = true,
};

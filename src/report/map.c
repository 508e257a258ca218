#include "report/map.h"

#include "base/alloc.h"
#include "base/text.h"
#include "report/common.h"

#include <inttypes.h>

#define N(count) units_count(count).text

enum { MOST_WARP_ROWS = 32 };

void map_say_launch(const ThreadMap *map, const MapTally *total, Buffer *out)
{
    const Launch *launch = &map->launch;
    buffer_printf(out, "%s block%s of %s thread%s: %s thread%s in %s warp%s, %d a block.",
                  dim3_text(launch->grid).text, text_plural(launch->blocks), dim3_text(launch->block).text,
                  text_plural(launch->block_threads), N(total->threads), text_plural(total->threads),
                  N(total->warps), text_plural(total->warps), launch->block_warps);
}

void map_say_lanes(const ThreadMap *map, const MapTally *total, Buffer *out)
{
    int last_lanes = map->launch.block_threads % map->launch.warp_size;
    bool is_guarded = thread_map_is_guarded(map);
    if (is_guarded)
        buffer_printf(out, "%s of the %s warps %s divergent; %s pass whole and %s skip the guarded code. ",
                      N(total->divergent_warps), N(total->warps), total->divergent_warps == 1 ? "is" : "are",
                      N(total->warps - total->divergent_warps - total->idle_warps), N(total->idle_warps));
    if (last_lanes)
        buffer_printf(out, "Each block's last warp fills %d of its %d lanes, which is not divergence. ",
                      last_lanes, map->launch.warp_size);
    if (total->passing_threads == 0)
        buffer_add(out, "No thread passes.");
    else if (is_guarded || last_lanes)
        buffer_printf(out, "Lane utilisation%s is %s.", is_guarded ? ", in the warps that enter," : "",
                      units_percent(map_tally_lane_utilisation(total, map->launch.warp_size)).text);
    else
        buffer_add(out, "Every warp is full.");
}

void map_say_thread(const Launch *launch, int64_t block, int thread, Buffer *out)
{
    Dim3 shape = launch->block, at = dim3_position(shape, thread);
    buffer_printf(out, "Thread %s of block %s", dim3_position_text(shape, at).text,
                  dim3_position_text(launch->grid, dim3_position(launch->grid, block)).text);
    if (shape.y > 1 || shape.z > 1) {
        buffer_printf(out, " is number %u + %u x %u", at.x, at.y, shape.x);
        if (shape.z > 1)
            buffer_printf(out, " + %u x %u", at.z, shape.x * shape.y);
        buffer_printf(out, " = %d, so it", thread);
    }
    buffer_printf(out, " is in warp %d / %d = %d, lane %d %% %d = %d.", thread, launch->warp_size,
                  thread / launch->warp_size, thread, launch->warp_size, thread % launch->warp_size);
}

ShortText map_warp_threads(const Launch *launch, int warp, WarpLanes lanes)
{
    ShortText out;
    int first = warp * launch->warp_size, last = first + MAX(1, lanes_count(lanes.existing)) - 1;
    text_print(out.text, sizeof out.text, "%s-%s",
               dim3_position_text(launch->block, dim3_position(launch->block, first)).text,
               dim3_position_text(launch->block, dim3_position(launch->block, last)).text);
    return out;
}

const char *map_warp_remark(WarpLanes lanes)
{
    if (warp_lanes_diverge(lanes))
        return "divergent";
    return !lanes.passing ? "skips" : !warp_lanes_all_exist(lanes) ? "part-filled" : "";
}

char map_cell_mark(const MapTally *cell, const Launch *launch)
{
    if (cell->divergent_warps == 0)
        return cell->idle_warps == 0 ? '.' : cell->idle_warps == cell->warps ? '-' : 'o';
    int64_t blocks = MAX(1, cell->warps / launch->block_warps);
    int64_t each = (cell->divergent_warps + blocks - 1) / blocks;
    return each > 9 ? '+' : (char)('0' + each);
}

static void add_warp(const Launch *launch, int warp, WarpLanes lanes, Buffer *out)
{
    buffer_printf(out, "  %4d  %-22s ", warp, map_warp_threads(launch, warp, lanes).text);
    for (int lane = 0; lane < lanes.size; lane++)
        buffer_add_char(out, lanes.passing >> lane & 1 ? '#' : lanes.existing >> lane & 1 ? '.' : ' ');
    const char *remark = map_warp_remark(lanes);
    buffer_printf(out, " %5s%s%s\n", units_percent(warp_lanes_passing_share(lanes)).text, *remark ? " " : "",
                  remark);
}

static void add_block(const MapReport *report, Buffer *out)
{
    const Launch *launch = &report->map->launch;
    const MapTally *total = &report->picture->total;
    int64_t block = total->divergent_warps ? total->first_divergent_block : 0;
    buffer_printf(out, "\nBlock %s%s\n  warp  %-22s lanes 0 to %d%s\n",
                  dim3_position_text(launch->grid, dim3_position(launch->grid, block)).text,
                  total->divergent_warps ? ", the first with a divergent warp" : "", "threads",
                  launch->warp_size - 1, thread_map_is_guarded(report->map) ? " (# passes, . does not)" : "");
    WarpLanes lanes;
    for (int warp = 0; warp < MIN(launch->block_warps, MOST_WARP_ROWS); warp++)
        if (thread_map_warp(report->map, block, warp, &lanes, NULL))
            add_warp(launch, warp, lanes, out);
    if (launch->block_warps > MOST_WARP_ROWS)
        buffer_printf(out, "  and %d more\n", launch->block_warps - MOST_WARP_ROWS);
    Buffer words = {0};
    map_say_thread(launch, block, launch->block_threads - 1, &words);
    report_add_paragraph(out, &words);
}

static void add_grid(const MapReport *report, Buffer *out)
{
    const GridPicture *picture = report->picture;
    buffer_printf(out, "\nThe grid, %s block%s a mark: its divergent warps a block\n",
                  dim3_text(picture->cell_blocks).text, text_plural(dim3_count(picture->cell_blocks)));
    for (int y = 0; y < picture->rows; y++) {
        buffer_add(out, "  ");
        for (int x = 0; x < picture->columns; x++)
            buffer_add_char(out, map_cell_mark(&picture->cells[y][x], &report->map->launch));
        buffer_add(out, "\n");
    }
    buffer_add(out, "Where none diverges: . every warp passes, o some skip, - all skip. + is over 9.\n");
}

static void add_sms(const MapReport *report, Buffer *out)
{
    const Launch *launch = &report->map->launch;
    Buffer words = {0};
    buffer_printf(&words, "\nOn %s (source: model) ", report->machine->title);
    if (launch->sms == 1)
        buffer_add(&words, "every block runs on SM 0");
    else if (launch_cluster_size(launch) > 1)
        buffer_printf(&words, "clusters go to %d SMs in turn, so SM 0 gets %s", launch->sms,
                      N(launch_blocks_on_sm(launch, 0)));
    else
        buffer_printf(&words, "block b goes to SM b %% %d, so SM 0 gets %s", launch->sms,
                      N(launch_blocks_on_sm(launch, 0)));
    buffer_printf(&words, "; an SM holds %d at a time. A real GPU promises no order or placement.",
                  launch->blocks_per_sm);
    report_add_paragraph(out, &words);
}

// Calls `add` for each thread, in the order of the list.
typedef void ThreadAdder(const MapReport *report, const OrderedWarp *warp, int lane, bool passes, void *out);

static void list_threads(const MapReport *report, ThreadAdder *add, void *out)
{
    for (const OrderedWarp *warp = report->order; warp < report->order + report->order_count; warp++) {
        WarpLanes lanes = {0};
        thread_map_warp(report->map, warp->block, (int)warp->warp, &lanes, NULL);
        for (int lane = 0; lane < lanes.size; lane++)
            if (lanes.existing >> lane & 1)
                add(report, warp, lane, lanes.passing >> lane & 1, out);
    }
}

static void add_thread_line(const MapReport *report, const OrderedWarp *warp, int lane, bool passes,
                            void *out)
{
    const Launch *launch = &report->map->launch;
    int thread = (int)warp->warp * launch->warp_size + lane;
    buffer_printf(out, "block %s  thread %s  warp %u  lane %d  sm %d  cycle %" PRIu64 "%s\n",
                  dim3_position_text(launch->grid, dim3_position(launch->grid, warp->block)).text,
                  dim3_position_text(launch->block, dim3_position(launch->block, thread)).text, warp->warp,
                  lane, warp->sm, warp->cycle, passes ? "" : "  fails the guard");
}

void report_map_text(const MapReport *report, Buffer *out)
{
    Buffer words = {0};
    map_say_launch(report->map, &report->picture->total, &words);
    buffer_add(&words, "\n");
    map_say_lanes(report->map, &report->picture->total, &words);
    report_add_paragraph(out, &words);
    if (report->order) {
        buffer_printf(out, "\nIn the order in which the model runs them, on %s under %s:\n",
                      report->machine->title, setting_choice(SETTING_POLICY, (int)report->machine->policy));
        list_threads(report, add_thread_line, out);
        return;
    }
    add_block(report, out);
    if (thread_map_is_guarded(report->map) && report->map->launch.blocks > 1)
        add_grid(report, out);
    add_sms(report, out);
}

static void add_thread_json(const MapReport *report, const OrderedWarp *warp, int lane, bool passes,
                            void *out)
{
    json_array_append_new(
        out, json_pack("{s:I, s:i, s:i, s:i, s:i, s:i, s:I, s:b}", "block", (json_int_t)warp->block, "thread",
                       (int)warp->warp * report->map->launch.warp_size + lane, "warp", (int)warp->warp,
                       "lane", lane, "sm", warp->sm, "scheduler", (int)warp->scheduler, "cycle",
                       (json_int_t)warp->cycle, "passes", passes));
}

json_t *report_map_json(const MapReport *report)
{
    const Launch *launch = &report->map->launch;
    const MapTally *total = &report->picture->total;
    Notes assumptions = {0};
    if (thread_map_is_guarded(report->map))
        notes_add(&assumptions, "Lane utilisation is of the warps in which some thread passes the guard.");
    if (report->order)
        notes_add(&assumptions, "The order is the model's. A real GPU promises none.");
    json_t *json = report_json_start("map", PROVENANCE_MODEL, &assumptions);
    notes_free(&assumptions);
    json_object_update_new(
        json, json_pack("{s:s, s:s, s:I, s:I, s:I, s:i, s:I, s:I, s:I, s:o}", "grid",
                        dim3_text(launch->grid).text, "block", dim3_text(launch->block).text, "blocks",
                        (json_int_t)launch->blocks, "threads", (json_int_t)total->threads, "warps",
                        (json_int_t)total->warps, "warps_per_block", launch->block_warps, "divergent_warps",
                        (json_int_t)total->divergent_warps, "skipping_warps", (json_int_t)total->idle_warps,
                        "passing_threads", (json_int_t)total->passing_threads, "lane_utilisation",
                        report_json_real(map_tally_lane_utilisation(total, launch->warp_size))));
    if (report->order) {
        json_t *list = json_array();
        list_threads(report, add_thread_json, list);
        json_object_set_new(json, "list", list);
    }
    return json;
}

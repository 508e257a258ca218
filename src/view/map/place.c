// The launch and guards that the Map view and its figure both show.
#include "base/alloc.h"
#include "base/text.h"
#include "settings/resolve.h"
#include "view/map/map.h"

// Drawing cannot show progress, so it gives up on a count after this long.
static const double SURVEY_SECONDS = 0.25;

bool map_open_with(const View *view, const char *extent, const char *guard, ThreadMap *map, Error *error)
{
    const Run *run = view_run(view);
    Settings settings = run->settings;
    Launch launch;
    *map = (ThreadMap){.launch = run->launch};
    if (!thread_map_cover(*extent ? extent : NULL, &run->machine, &settings, error))
        return false;
    launch_describe(&settings, &run->machine, &launch);
    return thread_map_init(map, &launch, *extent ? extent : NULL, *guard ? guard : NULL, &settings, error);
}

// A condition that the map cannot read is no guard.
static void follow_sketch(const View *view, MapPlace *place)
{
    const char *guard = view_run(view)->outline.guard;
    ThreadMap trial = {0};
    bool is_usable = guard && map_open_with(view, "", guard, &trial, NULL);
    text_assign(place->guard, sizeof place->guard, is_usable ? guard : "");
    thread_map_free(&trial);
}

MapPlace *map_open(const View *view, ThreadMap *map, Error *error)
{
    MapPlace *place = pane_state(view, &map_pane);
    if (!place->has_chosen_guard)
        follow_sketch(view, place);
    if (!map_open_with(view, place->extent, place->guard, map, error))
        return NULL;
    place->block = CLAMP(place->block, 0, map->launch.blocks - 1);
    place->thread = CLAMP(place->thread, 0, launch_threads_in_block(&map->launch, place->block) - 1);
    return place;
}

typedef struct Deadline {
    const Host *host;
    double seconds;
} Deadline;

static bool is_in_time(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    const Deadline *deadline = context;
    return deadline->host->seconds() < deadline->seconds;
}

void map_count(const View *view, MapPlace *place, const ThreadMap *map, int columns, int rows)
{
    uint64_t generation = workspace_generation(view_workspace(view));
    if (place->is_counted && place->generation == generation && place->columns == columns &&
        place->rows == rows)
        return;
    place->is_counted = true;
    place->generation = generation;
    place->columns = columns;
    place->rows = rows;
    place->problem.kind = ERROR_NONE;
    const Host *host = workspace_host(view_workspace(view));
    Deadline deadline = {host, host->seconds() + SURVEY_SECONDS};
    if (!thread_map_survey(map, columns, rows, &place->picture, &(Progress){is_in_time, &deadline},
                           &place->problem) &&
        place->problem.kind == ERROR_CANCELLED)
        error_set(&place->problem, "The grid is too large to count here; warpstep map counts it.");
}

void map_say_summary(const MapPlace *place, const ThreadMap *map, bool is_hidden, Buffer *lead, Buffer *rest)
{
    if (is_hidden) {
        buffer_printf(lead, "A grid of %s block%s, each of %s thread%s.", dim3_text(map->launch.grid).text,
                      text_plural(map->launch.blocks), dim3_text(map->launch.block).text,
                      text_plural(map->launch.block_threads));
    } else if (place->problem.kind != ERROR_NONE) {
        buffer_add(lead, place->problem.message);
    } else {
        map_say_launch(map, &place->picture.total, lead);
        map_say_lanes(map, &place->picture.total, rest);
    }
}

void map_say_guards(const View *view, const MapPlace *place, Buffer *out)
{
    if (*place->extent)
        buffer_printf(out, "within %s%s", place->extent, *place->guard ? ", " : "");
    if (*place->guard && place->has_chosen_guard)
        buffer_printf(out, "if %s", place->guard);
    else if (*place->guard)
        buffer_add(out, view_run(view)->outline.guard_row);
}

ShortText map_warp_share(WarpLanes lanes)
{
    ShortText share;
    const char *remark = map_warp_remark(lanes);
    text_print(share.text, sizeof share.text, "%5s%s%s", units_percent(warp_lanes_passing_share(lanes)).text,
               *remark ? ": " : "", remark);
    return share;
}

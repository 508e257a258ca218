// Where the user is in a schedule: the cursor and the time axis.
#include "base/alloc.h"
#include "view/streams/streams.h"

enum { USUAL_COLUMNS = 64 };

// Column widths at which round times still fall on whole columns, in hundredths.
static const int64_t ZOOM_STEPS[] = {100, 125, 160, 200, 250, 320, 400, 500, 625, 800};

static int64_t round_zoom_up(int64_t ns)
{
    int64_t power = 1;
    while (power <= ns / 10)
        power *= 10;
    for (size_t i = 0; i < COUNT_OF(ZOOM_STEPS); i++) {
        int64_t step = power >= 100 ? power / 100 * ZOOM_STEPS[i] : power * ZOOM_STEPS[i] / 100;
        if (step >= ns)
            return step;
    }
    return power * 10;
}

int64_t scene_end_ns(const StreamScene *scene)
{
    return MAX(1, MAX(scene->schedule->end_ns, scene->baseline ? scene->baseline->end_ns : 0));
}

static int64_t fitting_column_ns(const StreamScene *scene)
{
    int64_t columns = MAX(scene->place->columns, 8);
    return round_zoom_up((scene_end_ns(scene) - 1) / columns + 1);
}

int64_t scene_column_ns(const StreamScene *scene)
{
    int64_t fitting = fitting_column_ns(scene);
    return scene->place->zoom_ns ? MIN(scene->place->zoom_ns, fitting) : fitting;
}

Interval scene_window(const StreamScene *scene)
{
    int64_t first = scene->place->first_ns, column = scene_column_ns(scene);
    int64_t columns = MIN(scene->place->columns, (scene_end_ns(scene) - first - 1) / column + 1);
    return (Interval){first, first + columns * column};
}

void scene_go_to_time(const StreamScene *scene, int64_t ns)
{
    StreamPlace *place = scene->place;
    int64_t column_ns = scene_column_ns(scene), last = (scene_end_ns(scene) - 1) / column_ns;
    place->cursor_ns = CLAMP(ns, 0, scene_end_ns(scene));
    int64_t column = MIN(place->cursor_ns / column_ns, last), first = place->first_ns / column_ns;
    if (column < first - 1 || column > first + place->columns)
        first = column - place->columns / 4; // after a jump, what follows matters more than what came before
    first = CLAMP(first, column - place->columns + 1, column);
    place->first_ns = MAX(0, MIN(first, last - place->columns + 1)) * column_ns;
}

StreamScene stream_scene(const View *view)
{
    const Run *baseline = workspace_baseline(view_workspace(view));
    StreamScene scene = {(View *)view, view_run(view)->schedule,
                         run_is(baseline, RUN_STREAMS) ? baseline->schedule : NULL,
                         pane_state(view, &streams_pane)};
    StreamPlace *place = scene.place;
    if (place->columns < 1)
        place->columns = USUAL_COLUMNS;
    place->track = CLAMP(place->track, 0, scene.schedule->track_count - 1);
    if (!place->is_placed && scene.schedule->operation_count)
        scene_go_to_operation(&scene, scene.schedule->by_start[0]);
    place->is_placed = true;
    scene_go_to_time(&scene, place->cursor_ns);
    return scene;
}

int scene_position(const StreamScene *scene)
{
    const Schedule *schedule = scene->schedule;
    const StreamPlace *place = scene->place;
    if (!schedule->track_count)
        return SCHEDULE_NONE;
    const Track *track = &schedule->tracks[place->track];
    if (place->position < track->count &&
        track_interval(schedule, track, place->position).start_ns == place->cursor_ns)
        return place->position;
    // At the very end, and for what is narrower than a column, the cursor's whole column counts.
    int64_t ns = MIN(place->cursor_ns, scene_end_ns(scene) - 1), column_ns = scene_column_ns(scene);
    int64_t column_start = ns / column_ns * column_ns;
    int position = track_find(schedule, track, ns);
    if (position < track->count &&
        track_interval(schedule, track, position).start_ns < column_start + column_ns)
        return position;
    if (position > 0 && track_interval(schedule, track, position - 1).start_ns >= column_start)
        return position - 1;
    return SCHEDULE_NONE;
}

int scene_operation(const StreamScene *scene)
{
    int position = scene_position(scene);
    const Track *track = position == SCHEDULE_NONE ? NULL : &scene->schedule->tracks[scene->place->track];
    return track && track->kind != TRACK_HOST ? track->items[position] : SCHEDULE_NONE;
}

void scene_go_to_position(const StreamScene *scene, int position)
{
    scene->place->position = position;
    scene_go_to_time(
        scene,
        track_interval(scene->schedule, &scene->schedule->tracks[scene->place->track], position).start_ns);
}

void scene_go_to_operation(const StreamScene *scene, int index)
{
    const Schedule *schedule = scene->schedule;
    const Operation *operation = &schedule->operations[index];
    TrackKind kind = schedule->tracks[scene->place->track].kind == TRACK_ENGINE ? TRACK_ENGINE : TRACK_STREAM;
    for (int t = 0; t < schedule->track_count; t++) {
        const Track *track = &schedule->tracks[t];
        if (track->kind != kind ||
            track->owner != (kind == TRACK_ENGINE ? operation->engine : operation->stream))
            continue;
        int at = track_find(schedule, track, operation->start_ns);
        while (at < track->count && track->items[at] != index &&
               track_interval(schedule, track, at).start_ns <= operation->start_ns)
            at++;
        if (at < track->count && track->items[at] == index) {
            scene->place->track = t;
            scene_go_to_position(scene, at);
            return;
        }
    }
}

void scene_zoom(const StreamScene *scene, int direction)
{
    StreamPlace *place = scene->place;
    int64_t before = scene_column_ns(scene), offset = (place->cursor_ns - place->first_ns) / before;
    int64_t wanted = round_zoom_up(direction > 0 ? MAX(1, before / 2) : before * 2);
    place->zoom_ns = wanted < fitting_column_ns(scene) ? wanted : 0;
    int64_t after = scene_column_ns(scene);
    place->first_ns = MAX(0, place->cursor_ns / after - offset) * after;
    scene_go_to_time(scene, place->cursor_ns);
}

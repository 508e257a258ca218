// The Streams pane: the host, each stream and each engine against time, with the diagram's keys.
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/state.h"
#include "view/streams/streams.h"

#include <math.h>

enum { EXPLANATION_ROWS = 3, ROOMY_ROWS = 12 };

static bool applies(const View *view)
{
    return run_is(view_run(view), RUN_STREAMS);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    StreamScene scene = stream_scene(view);
    int wanted = 1 + scene.schedule->track_count + (scene.baseline ? 2 + scene.baseline->engine_count : 0);
    bool lists_calls = scene.schedule->call_count > 0 && !lesson_steps_are_plain(view);
    // A lesson's own text explains, so there the rows come first.
    bool explains =
        workspace_lesson(view_workspace(view))
            ? (rect.height >= wanted + 1 + EXPLANATION_ROWS && !lists_calls) || scene.place->has_moved
            : rect.height > 2 * EXPLANATION_ROWS;
    int below = explains ? EXPLANATION_ROWS - (rect.height < ROOMY_ROWS) : 0;
    if (rect.height > below + 2)
        streams_draw_totals(&scene, canvas, rect_take_bottom(&rect, 1));
    if (rect.height > below + MIN(wanted, ROOMY_ROWS))
        streams_draw_legend(&scene, canvas, rect_take_bottom(&rect, 1));
    if (rect.height > below + wanted + 4)
        rect_take_top(&rect, 1);
    rect_take_top(&rect,
                  streams_draw_rows(&scene, canvas, (Rect){rect.x, rect.y, rect.width, rect.height - below}));
    if (rect.height > below)
        rect_take_top(&rect, 1);
    if (explains)
        streams_draw_explanation(&scene, canvas, lists_calls ? rect_take_top(&rect, EXPLANATION_ROWS) : rect);
    if (lists_calls)
        calls_draw_program(&scene, canvas, rect);
}

static void move_columns(const StreamScene *scene, int64_t columns)
{
    int64_t column_ns = scene_column_ns(scene), last = (scene_end_ns(scene) - 1) / column_ns;
    int64_t column = MIN(scene->place->cursor_ns / column_ns, last) + columns;
    scene_go_to_time(scene, column > last ? scene_end_ns(scene) : MAX(column, 0) * column_ns);
}

static void go_to_stop(const StreamScene *scene, StreamStops stops, int direction)
{
    StreamStop stop;
    if (!scene_find_stop(scene, stops, direction, &stop)) {
        view_say(scene->view, "no %s %s", direction > 0 ? "later" : "earlier",
                 stops == STOPS_MATCH ? "match" : "stop");
        return;
    }
    scene_go_to_stop(scene, stop);
    view_say(scene->view, "%s", stop.why);
}

static StreamStops stops_in_force(const StreamPlace *place)
{
    return place->is_searching ? STOPS_MATCH : place->stops;
}

static void go_along_row(const StreamScene *scene, int direction)
{
    const Track *track = &scene->schedule->tracks[scene->place->track];
    int position = scene_position(scene);
    if (position == SCHEDULE_NONE)
        position = track_find(scene->schedule, track, scene->place->cursor_ns) - (direction < 0);
    else if ((track_interval(scene->schedule, track, position).start_ns - scene->place->cursor_ns) *
                 direction <=
             0)
        position += direction;
    if (position >= 0 && position < track->count)
        scene_go_to_position(scene, position);
    else
        view_say(scene->view, "nothing %s on this row", direction > 0 ? "later" : "earlier");
}

// A kernel with code opens; anything else leads to what it waited for.
static void enter(const StreamScene *scene)
{
    const Schedule *schedule = scene->schedule;
    const Track *track = &schedule->tracks[scene->place->track];
    int position = scene_position(scene), index = scene_operation(scene), target = SCHEDULE_NONE;
    Error error = {0};
    if (index != SCHEDULE_NONE && schedule->operations[index].code_path) {
        if (!workspace_enter(view_workspace(scene->view), (size_t)index, view_progress(scene->view), &error))
            view_fail(scene->view, &error);
        return;
    }
    if (index != SCHEDULE_NONE) {
        target = schedule->operations[index].cause;
    } else if (position != SCHEDULE_NONE) {
        const HostCall *call = &schedule->calls[track->items[position]];
        target = call->operation != SCHEDULE_NONE ? call->operation : call->cause;
    }
    if (target != SCHEDULE_NONE)
        scene_go_to_operation(scene, target);
    else if (index != SCHEDULE_NONE && schedule->operations[index].kind == OPERATION_KERNEL)
        view_say(scene->view, "this kernel has no code to open");
    else
        view_say(scene->view, "no cause to go to");
}

static void turn_stops(const StreamScene *scene, StreamStops stops)
{
    static const char *const meanings[] = {[STOPS_BOTH] = "an idle GPU or a wait",
                                           [STOPS_IDLE] = "an idle GPU",
                                           [STOPS_WAIT] = "a wait",
                                           [STOPS_NONE] = "none"};
    scene->place->stops = stops;
    scene->place->is_searching = false;
    view_say(scene->view, "stops: %s", meanings[stops]);
}

// clang-format off
static bool act(View *view, Action action)
{
    StreamScene scene = stream_scene(view);
    StreamPlace *place = scene.place;
    if (!scene.schedule->track_count)
        return false;
    switch (action) {
    case ACTION_BACK:
    case ACTION_COLUMN_BACK:     move_columns(&scene, -1); break;
    case ACTION_FORWARD:
    case ACTION_COLUMN_FORWARD:  move_columns(&scene, 1); break;
    case ACTION_PAGE_BACK:       move_columns(&scene, -place->columns); break;
    case ACTION_PAGE_FORWARD:    move_columns(&scene, place->columns); break;
    case ACTION_UP:              place->track = MAX(place->track - 1, 0); break;
    case ACTION_DOWN:            place->track = MIN(place->track + 1, scene.schedule->track_count - 1); break;
    case ACTION_START:           scene_go_to_time(&scene, 0); break;
    case ACTION_END:             scene_go_to_time(&scene, scene.schedule->end_ns); break;
    case ACTION_NEXT_STOP:       go_to_stop(&scene, stops_in_force(place), 1); break;
    case ACTION_PREVIOUS_STOP:   go_to_stop(&scene, stops_in_force(place), -1); break;
    case ACTION_NEXT_STALL:      go_to_stop(&scene, STOPS_ANY_WAIT, 1); break;
    case ACTION_PREVIOUS_STALL:  go_to_stop(&scene, STOPS_ANY_WAIT, -1); break;
    case ACTION_CHOOSE_STOPS:    turn_stops(&scene, (place->stops + 1) % (STOPS_NONE + 1)); break;
    case ACTION_NEXT_CHANGE:     go_along_row(&scene, 1); break;
    case ACTION_PREVIOUS_CHANGE: go_along_row(&scene, -1); break;
    case ACTION_ENTER:           enter(&scene); break;
    case ACTION_ZOOM_IN:         scene_zoom(&scene, 1); break;
    case ACTION_ZOOM_OUT:        scene_zoom(&scene, -1); break;
    case ACTION_FIT:             place->zoom_ns = 0; break;
    case ACTION_ESCAPE:          place->is_searching = false; return false;
    case ACTION_PLAY:
        if (place->cursor_ns >= scene.schedule->end_ns)
            scene_go_to_time(&scene, 0);
        return false;
    default:                     return false;
    }
    place->has_moved = true;
    return true;
}
// clang-format on

static bool read_time(const char *text, int64_t *ns, Error *error)
{
    double real = 0;
    bool is_time = text_same(text, "0") || units_parse_time(text, &real, error);
    *ns = llround(MIN(real, (double)SCHEDULE_MAX_NS));
    return is_time;
}

static bool command_goto(const StreamScene *scene, const char *argument, Error *error)
{
    int sign = *argument == '+' ? 1 : *argument == '-' ? -1 : 0;
    int64_t ns;
    if (!read_time(argument + (sign != 0), &ns, error))
        return false;
    int64_t here = scene->place->cursor_ns;
    scene_go_to_time(scene, sign > 0   ? here + MIN(ns, scene_end_ns(scene) - here)
                            : sign < 0 ? here - ns
                                       : ns);
    return true;
}

static bool command_stops(const StreamScene *scene, const char *argument, Error *error)
{
    static const char *const names[] = {
        [STOPS_BOTH] = "both", [STOPS_IDLE] = "idle", [STOPS_WAIT] = "wait", [STOPS_NONE] = "none"};
    for (StreamStops stops = 0; stops <= STOPS_NONE; stops++)
        if (text_same(argument, names[stops])) {
            turn_stops(scene, stops);
            return true;
        }
    return error_set(error, "here stops takes idle, wait, both or none");
}

static bool command_search(const StreamScene *scene, const char *argument, Error *error)
{
    StreamPlace *place = scene->place;
    StreamStop stop;
    text_assign(place->search, sizeof place->search, argument);
    place->is_searching = *argument != '\0';
    if (!place->is_searching)
        return true;
    if (scene_find_stop(scene, STOPS_MATCH, 1, &stop) || scene_find_stop(scene, STOPS_MATCH, 0, &stop)) {
        scene_go_to_stop(scene, stop);
        return true;
    }
    place->is_searching = false;
    return error_set(error, "no operation or stream is called '%s'", argument);
}

static CommandResult command(View *view, const char *name, const char *argument, Error *error)
{
    StreamScene scene = stream_scene(view);
    bool is_done;
    if (text_same(name, "goto"))
        is_done = command_goto(&scene, argument, error);
    else if (text_same(name, "stops"))
        is_done = command_stops(&scene, argument, error);
    else if (text_same(name, "search"))
        is_done = command_search(&scene, argument, error);
    else if (text_same(name, "zoom") && text_is_digit(*argument))
        is_done = read_time(argument, &scene.place->zoom_ns, error);
    else
        return COMMAND_UNKNOWN;
    return is_done ? COMMAND_DONE : COMMAND_FAILED;
}

static void click(View *view, Rect rect, int x, int y)
{
    (void)rect;
    StreamScene scene = stream_scene(view);
    StreamPlace *place = scene.place;
    int track = place->top + y - place->top_y;
    track -= place->gap_before != SCHEDULE_NONE && track >= place->gap_before;
    if (y >= place->top_y && track >= 0 && track < scene.schedule->track_count)
        place->track = track;
    if (x >= place->left_x)
        move_columns(&scene,
                     x - place->left_x - (place->cursor_ns - place->first_ns) / scene_column_ns(&scene));
    place->has_moved = true;
}

static void play(View *view, int columns)
{
    StreamScene scene = stream_scene(view);
    StreamStop stop;
    bool has_stop = scene_find_stop(&scene, stops_in_force(scene.place), 1, &stop);
    move_columns(&scene, columns);
    scene.place->has_moved = true;
    if (has_stop && stop.ns <= scene.place->cursor_ns) {
        scene_go_to_stop(&scene, stop);
        view_pause(view, stop.why);
    } else if (scene.place->cursor_ns >= scene.schedule->end_ns) {
        view_pause(view, "the end");
    }
}

const Pane streams_pane = {
    .name = "streams",
    .title = "Streams",
    .hints = "n|next stop|. ,|along row|enter|open|+ -|zoom|[ ]|knob|space|play|p|pin|w|what if|b|stops",
    .state_size = sizeof(StreamPlace),
    .applies = applies,
    .draw = draw,
    .act = act,
    .command = command,
    .click = click,
    .play = play,
    .draw_paper = streams_draw_paper,
    .fills_height = true,
    .shows_baseline = true,
};

// The host's calls, most of which take too little time to show on its row.
#include "base/alloc.h"
#include "base/intern.h"
#include "view/streams/streams.h"

#include <stdlib.h>

enum { MOST_CALLS_MARKED = 20000, MOST_CALLS_SAID = 100, COLUMN_WIDTH = 25, MOST_ROWS = 8 };

const StreamMark *call_mark(HostCallKind kind)
{
    static const StreamMark marks[HOST_CALL_KIND_COUNT] = {
        [HOST_RECORD] = {.glyph = "◆", .name = "record"},
        [HOST_WAIT] = {.glyph = "◇", .name = "wait"},
        [HOST_DESTROY] = {.glyph = "✕", .name = "destroy"}};
    return marks[kind].glyph ? &marks[kind] : NULL;
}

StreamMark *calls_find_marks(const Schedule *schedule, size_t *count)
{
    StreamMark *marks = NULL;
    size_t capacity = 0;
    *count = 0;
    if (schedule->call_count > MOST_CALLS_MARKED)
        return NULL;
    for (const Track *track = schedule->tracks;
         track < schedule->tracks + schedule->track_count && track->kind == TRACK_HOST; track++) {
        int64_t *busy_until = alloc_new((size_t)schedule->stream_count + 1, sizeof *busy_until);
        int64_t *recorded_at = alloc_new((size_t)track->count + 1, sizeof *recorded_at);
        Interner *events = interner_new();
        for (int position = 0; position < track->count; position++) {
            const HostCall *call = &schedule->calls[track->items[position]];
            if (call->operation != SCHEDULE_NONE)
                busy_until[schedule->operations[call->operation].stream] =
                    schedule->operations[call->operation].end_ns;
            if (!call_mark(call->kind) || call->stream == SCHEDULE_NONE)
                continue;
            StreamMark mark = *call_mark(call->kind);
            mark.stream = call->stream;
            mark.ns = MAX(call->start_ns, call->kind == HOST_DESTROY ? 0 : busy_until[call->stream]);
            ARRAY_PUSH(marks, *count, capacity, mark);
            uint32_t event = call->event ? interner_add_text(events, call->event) : 0;
            if (call->kind == HOST_RECORD && event)
                recorded_at[event] = mark.ns;
            if (call->kind == HOST_WAIT)
                busy_until[call->stream] = MAX(mark.ns, recorded_at[event]);
        }
        interner_free(events);
        free(recorded_at);
        free(busy_until);
    }
    return marks;
}

// The cursor's call, or the one that asked for its operation; else SCHEDULE_NONE.
static int call_at_cursor(const StreamScene *scene)
{
    const Track *track = &scene->schedule->tracks[scene->place->track];
    if (scene_position(scene) == SCHEDULE_NONE)
        return SCHEDULE_NONE;
    int item = track->items[scene_position(scene)];
    return track->kind == TRACK_HOST ? item : scene->schedule->operations[item].call;
}

static void add_call(const Schedule *schedule, int index, Buffer *out)
{
    int operation = schedule->calls[index].operation;
    explain_call_name(schedule, index, out);
    if (operation != SCHEDULE_NONE)
        buffer_printf(out, " on %s", schedule->streams[schedule->operations[operation].stream].name);
}

void calls_say_program(const Schedule *schedule, Buffer *out)
{
    for (int index = 0; index < MIN(schedule->call_count, MOST_CALLS_SAID); index++) {
        const HostCall *call = &schedule->calls[index];
        buffer_add(out, index ? "; " : "");
        add_call(schedule, index, out);
        if (call->operation != SCHEDULE_NONE) {
            buffer_add(out, " (");
            explain_details(&schedule->operations[call->operation], out);
            buffer_add(out, ")");
        } else if (call->cause == SCHEDULE_NONE && call->end_ns > call->start_ns) {
            buffer_printf(out, " (%s)", units_time((double)(call->end_ns - call->start_ns)).text);
        }
    }
    buffer_add(out, schedule->call_count > MOST_CALLS_SAID ? "; …" : ".");
}

void calls_draw_program(const StreamScene *scene, Canvas *canvas, Rect rect)
{
    const Schedule *schedule = scene->schedule;
    int columns = MAX(rect.width / COLUMN_WIDTH, 1),
        chosen = schedule->track_count ? call_at_cursor(scene) : SCHEDULE_NONE;
    int rows = MIN(MIN(rect.height - 1, MOST_ROWS), (schedule->call_count + columns - 1) / columns);
    if (rows < 1)
        return;
    widget_heading(canvas, rect.x, rect.y, rect.width, "the host's calls");
    int first = CLAMP(chosen - rows * columns / 2, 0, MAX(schedule->call_count - rows * columns, 0));
    for (int index = first; index < MIN(first + rows * columns, schedule->call_count); index++) {
        const StreamMark *mark = call_mark(schedule->calls[index].kind);
        Buffer text = {0};
        buffer_printf(&text, "%s%2d ", index == chosen ? "▸" : " ", index + 1);
        add_call(schedule, index, &text);
        buffer_printf(&text, " %s", mark ? mark->glyph : "");
        int width = rect.width / columns;
        canvas_fit(canvas, rect.x + (index - first) / rows * width, rect.y + 1 + (index - first) % rows,
                   width, ALIGN_LEFT,
                   index == chosen ? STYLE_BOLD
                   : mark          ? ROLE_ACCENT
                                   : ROLE_TEXT,
                   text.data);
        buffer_free(&text);
    }
}

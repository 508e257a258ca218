// The Streams pane's sentences, totals and legend.
#include "analysis/streams/verdict.h"
#include "base/text.h"
#include "view/streams/streams.h"

static void describe_operation(const Schedule *schedule, int index, Buffer *lead, Buffer *rest)
{
    const Operation *operation = &schedule->operations[index];
    explain_operation(schedule, index, lead);
    buffer_printf(lead, " starts at %s",
                  explain_instant(operation->start_ns, operation->end_ns - operation->start_ns).text);
    buffer_add(rest, "(");
    explain_details(operation, rest);
    buffer_add(rest, "). ");
    if (!explain_wait(schedule, index, rest))
        buffer_add(rest, operation->call != SCHEDULE_NONE ? "It waited for nothing."
                                                          : "The trace does not show what it waited for.");
    if (operation->code_path)
        buffer_add(rest, schedule->measured ? " Enter models its warps." : " Enter opens its warps.");
}

static void describe_call(const Schedule *schedule, int index, Buffer *lead, Buffer *rest)
{
    const HostCall *call = &schedule->calls[index];
    buffer_add(lead, "Host: ");
    explain_call_name(schedule, index, lead);
    buffer_printf(lead, " at %s", explain_instant(call->start_ns, call->end_ns - call->start_ns).text);
    if (call->end_ns > call->start_ns)
        buffer_printf(lead, ", for %s", units_time((double)(call->end_ns - call->start_ns)).text);
    buffer_add(lead, ".");
    explain_call(schedule, index, rest);
}

static ShortText instant(const StreamScene *scene, int64_t ns)
{
    return explain_instant(ns, scene_column_ns(scene));
}

static void describe_gap(const StreamScene *scene, const Interval *idle, Buffer *lead, Buffer *rest)
{
    const Schedule *schedule = scene->schedule;
    const Track *track = &schedule->tracks[scene->place->track];
    int position = track_find(schedule, track, scene->place->cursor_ns), next = SCHEDULE_NONE;
    if (idle) {
        buffer_printf(lead, "The GPU is idle for %s from %s.",
                      units_time((double)(idle->end_ns - idle->start_ns)).text,
                      instant(scene, idle->start_ns).text);
        next = schedule->by_start[schedule_rank(schedule, idle->end_ns, 0)];
    } else {
        buffer_printf(lead, "At %s ", instant(scene, scene->place->cursor_ns).text);
        explain_track(schedule, track, lead);
        buffer_add(lead, track->kind == TRACK_HOST ? " makes no CUDA call." : " runs nothing.");
        next = track->kind != TRACK_HOST && position < track->count ? track->items[position] : SCHEDULE_NONE;
    }
    if (next == SCHEDULE_NONE || view_hides_answer(scene->view))
        return;
    buffer_add(rest, "Next is ");
    explain_operation(schedule, next, rest);
    buffer_printf(rest, ", at %s. ", instant(scene, schedule->operations[next].start_ns).text);
    if (!explain_wait(schedule, next, rest) && !schedule->call_count)
        buffer_add(rest, "The trace has no host calls or events, so it does not show why.");
}

void streams_draw_explanation(const StreamScene *scene, Canvas *canvas, Rect rect)
{
    const Schedule *schedule = scene->schedule;
    Buffer lead = {0}, rest = {0};
    int position = scene_position(scene);
    int64_t ns = scene->place->cursor_ns;
    const Track *track = schedule->track_count ? &schedule->tracks[scene->place->track] : NULL;
    const Interval *idle = scene_idle_within(scene, (Interval){ns, ns + 1});
    if (!track)
        schedule_headline(schedule, &lead);
    else if (position == SCHEDULE_NONE || (idle && idle->start_ns == ns && track->kind != TRACK_HOST))
        describe_gap(scene, idle, &lead, &rest);
    else if (track->kind == TRACK_HOST)
        describe_call(schedule, track->items[position], &lead, &rest);
    else
        describe_operation(schedule, track->items[position], &lead, &rest);
    widget_statement(canvas, rect, buffer_text(&lead), buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
}

static int draw_total(const StreamScene *scene, Canvas *canvas, Rect row, int x, const char *label,
                      const char *value)
{
    value = view_hides_answer(scene->view) ? "?" : value;
    if (x + canvas_text_width(label) + 1 + canvas_text_width(value) > row.x + row.width)
        return row.x + row.width;
    x = canvas_text(canvas, x, row.y, ROLE_MUTED, label);
    return canvas_text(canvas, x + 1, row.y, STYLE_BOLD, value) + 3;
}

void streams_draw_totals(const StreamScene *scene, Canvas *canvas, Rect row)
{
    const Schedule *schedule = scene->schedule;
    int64_t span = schedule_span_ns(schedule);
    int x = draw_total(scene, canvas, row, row.x, "span", units_time((double)span).text);
    if (scene->baseline) {
        int64_t before = schedule_span_ns(scene->baseline), change = span - before;
        char text[96];
        text_print(text, sizeof text, change ? "%s (now %s%s)" : "%s (the same)",
                   units_time((double)before).text, change > 0 ? "+" : "", units_time((double)change).text);
        x = draw_total(scene, canvas, row, x, "baseline", text);
    }
    x = draw_total(scene, canvas, row, x, "serial", units_time((double)schedule->serial_ns).text);
    x = draw_total(scene, canvas, row, x, "overlap won",
                   units_time((double)(schedule->serial_ns - schedule->busy_ns)).text);
    draw_total(scene, canvas, row, x, "GPU idle", units_time((double)(span - schedule->busy_ns)).text);
}

static int draw_key(Canvas *canvas, Rect row, int x, Style style, const char *glyph, const char *name)
{
    char text[48];
    text_print(text, sizeof text, "%s%s%s", glyph, *glyph ? " " : "", name);
    return x + canvas_text_width(text) > row.x + row.width ? x
                                                           : canvas_text(canvas, x, row.y, style, text) + 1;
}

void streams_draw_legend(const StreamScene *scene, Canvas *canvas, Rect row)
{
    unsigned used = item_looks_used(scene->schedule);
    int x = row.x;
    for (int i = 0; i < LOOK_COUNT; i++) {
        const ItemLook *look = &item_looks[i];
        if (used >> i & 1)
            x = draw_key(canvas, row, x, STYLE_FILL(family_hue(look->family)), look->glyph, look->name);
    }
    if (scene->schedule->call_count)
        x = draw_key(canvas, row, x, STYLE_INK(HUE_STALLED), "·", "queued");
    if (used >> LOOK_PAGEABLE & 1)
        x = draw_key(canvas, row, x, ROLE_TEXT, "!", "pageable");
    draw_key(canvas, row, x, STYLE_UNDERLINE, "", "critical path");
}

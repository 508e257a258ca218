// A scheduler's issues over many cycles: the zoomed-out issue row, and the strip of the whole run.
#include "base/alloc.h"
#include "view/diagram/diagram.h"

const char *activity_name(const Timeline *timeline)
{
    return provenance_sees_every_issue(timeline_facts(timeline)->provenance) ? "issued" : "running";
}

// A slim bar is half as tall, and has one depth of notch.
static void draw_bar(Canvas *canvas, Rect rect, Timeline *timeline, SchedulerTotals totals, bool is_slim)
{
    // The tallest notched bar is well short of a full one.
    static const char *const notched[] = {"▂", "▃", "▄", "▅"};

    bool sees_issues = provenance_sees_every_issue(timeline_facts(timeline)->provenance);
    Style ink = STYLE_INK(sees_issues ? HUE_SELECTED : HUE_ACTIVE);
    if (!totals.active_cycles)
        return;
    double busy = 1 - (double)totals.bubble_cycles / (double)totals.active_cycles;
    if (totals.bubble_cycles == totals.active_cycles)
        canvas_fill(canvas, rect, ROLE_WARNING, "▁");
    else if (totals.bubble_cycles)
        canvas_fill(canvas, rect, ink, notched[is_slim ? 0 : MIN((int)(busy * 4), 3)]);
    else
        canvas_fill(canvas, rect, ink, is_slim ? "▄" : "▇");
}

void activity_draw(Canvas *canvas, Rect rect, Timeline *timeline, uint32_t scheduler, Cycle from, Cycle to)
{
    draw_bar(canvas, rect, timeline, timeline_scheduler_totals(timeline, scheduler, from, to), false);
}

// The whole run in equal shares, stretched over the strip's width.
typedef struct {
    Cycle start, end;
    uint64_t cycles, shares;
    int x, width;
} Strip;

static Strip measure_strip(const View *view, const DiagramLayout *layout)
{
    Strip strip = {
        .x = layout->cells_x, .width = MAX(layout->strip.width - layout->label_width, 1), .cycles = 1};
    Timeline *timelines[] = {view_timeline(view), view_baseline_timeline(view)};
    for (size_t i = 0; i < COUNT_OF(timelines); i++)
        if (timelines[i])
            strip.cycles = MAX(strip.cycles, timeline_fit_zoom(timelines[i], (uint32_t)strip.width));
    view_extent(view, &strip.start, &strip.end);
    strip.shares = (strip.end - strip.start - 1) / strip.cycles + 1;
    return strip;
}

static Cycle cycle_at(const Strip *strip, int offset)
{
    return strip->start + (uint64_t)offset * strip->shares / (uint64_t)strip->width * strip->cycles;
}

// The first character of the share that holds the cycle.
static int offset_of(const Strip *strip, Cycle cycle)
{
    if (cycle >= strip->end)
        return strip->width;
    uint64_t share = (MAX(cycle, strip->start) - strip->start) / strip->cycles;
    return (int)((share * (uint64_t)strip->width + strip->shares - 1) / strip->shares);
}

Cycle strip_cycle_at(const View *view, const DiagramLayout *layout, int x)
{
    Strip strip = measure_strip(view, layout);
    return cycle_at(&strip, CLAMP(x - strip.x, 0, strip.width - 1));
}

void strip_draw(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    const Place *place = &view->place;
    Strip strip = measure_strip(view, layout);
    Timeline *timeline = view_timeline(view);
    int y = layout->strip.y;
    bool is_whole = run_is_complete(view_run(view));
    canvas_fit(canvas, layout->strip.x, y, layout->label_width - 1, ALIGN_LEFT, ROLE_MUTED,
               !is_whole                   ? "so far"
               : layout->label_width >= 12 ? "whole run"
                                           : "run");
    for (int offset = 0; offset < strip.width; offset++) {
        Cycle from = cycle_at(&strip, offset), to = from + MIN(strip.cycles, strip.end - from);
        if (place->is_veiled)
            to = MIN(to, place->cursor.cycle + 1);
        if (from < to)
            draw_bar(canvas, (Rect){strip.x + offset, y, 1, 1}, timeline,
                     timeline_scheduler_totals(timeline, place->cursor.slot.scheduler, from, to),
                     layout->strip.height < 2);
    }
    int cursor_x = strip.x + MIN(offset_of(&strip, place->cursor.cycle), strip.width - 1);
    if (layout->strip.height < 2) {
        canvas_text(canvas, cursor_x, y, STYLE_BOLD, "┃");
        return;
    }
    int first = offset_of(&strip, layout->columns.first), end = offset_of(&strip, layout->columns.end);
    canvas_fill(canvas, (Rect){strip.x, y + 1, strip.width, 1}, ROLE_RULE, "─");
    canvas_fill(canvas, (Rect){strip.x + first, y + 1, end - first, 1}, ROLE_TEXT, "━");
    canvas_text(canvas, cursor_x, y + 1, STYLE_BOLD, "▲");
}

// The line of metrics under the diagram.
#include "analysis/metrics.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/diagram/diagram.h"

#include <math.h>

enum { ITEM_GAP = 3, METER_WIDTH = 8, LARGEST_FRACTION = 40 };

typedef struct {
    Canvas *canvas;
    Rect room;
} SummaryLine;

// Draws "label value unit" if all of it fits.
static bool add_item(SummaryLine *line, const char *label, const char *value, const char *unit)
{
    int width = canvas_text_width(label) + canvas_text_width(value) + canvas_text_width(unit);
    if (width > line->room.width)
        return false;
    int y = line->room.y, x = canvas_text(line->canvas, line->room.x, y, ROLE_MUTED, label);
    x = canvas_text(line->canvas, x, y, ROLE_TEXT, value);
    canvas_text(line->canvas, x, y, ROLE_MUTED, unit);
    rect_take_left(&line->room, width + ITEM_GAP);
    return true;
}

// Few enough cells to count are shown as counted.
static ShortText occupancy_text(const Metrics *metrics)
{
    uint64_t cells =
        metrics->sm_active_cycles <= LARGEST_FRACTION ? metrics->sm_active_cycles * metrics->sm_slots : 0;
    ShortText text = units_percent(metrics->occupancy);
    if (cells && cells <= LARGEST_FRACTION)
        text_print(text.text, sizeof text.text, "%u/%u", (unsigned)metrics->totals.warp_cycles,
                   (unsigned)cells);
    return text;
}

static void add_headline(SummaryLine *line, const Metrics *metrics, bool is_hidden)
{
    bool sees_issues = provenance_sees_every_issue(metrics->provenance);
    Metric metric = sees_issues ? METRIC_ISSUE_EFFICIENCY : METRIC_BUBBLE_SHARE;
    // Of a run that is mostly unseen, the bubbles that were seen would mislead.
    bool is_unseen = !sees_issues && metrics->states[STATE_ACTIVE] > 0.5;
    const char *label = is_unseen ? "unseen" : metric_table[metric].label;
    double share = is_unseen ? metrics->states[STATE_ACTIVE] : metrics->values[metric];
    int label_width = canvas_text_width(label);
    int bar_width = line->room.width >= 100 ? 2 * METER_WIDTH : line->room.width >= 60 ? METER_WIDTH : 0;
    Rect meter = rect_take_right(&line->room, label_width + 1 + bar_width + 6);
    rect_take_right(&line->room, 2);
    widget_meter(line->canvas, meter.x, meter.y, meter.width, label_width, label, is_hidden ? 0 : share,
                 sees_issues ? STYLE_INK(HUE_SELECTED) : ROLE_WARNING,
                 is_hidden ? "?" : units_percent(share).text);
}

static void add_scale(SummaryLine *line, const DiagramLayout *layout)
{
    if (layout->columns.cycles > 1)
        add_item(line, "", count_label(layout->columns.cycles).text, " cycles a column");
}

static void add_length(SummaryLine *line, const DiagramLayout *layout, const Run *run, uint64_t cycles)
{
    Buffer unit = {0};
    buffer_add(&unit, !run_is_complete(run) ? " cycles so far" : cycles == 1 ? " cycle" : " cycles");
    if (timeline_facts(run->timeline)->hit_cycle_limit)
        buffer_add(&unit, " (limit)");
    if (layout->columns.cycles > 1)
        buffer_printf(&unit, ", %s a column", count_label(layout->columns.cycles).text);
    add_item(line, "", count_label(cycles).text, buffer_text(&unit));
    buffer_free(&unit);
}

static void add_unseen(SummaryLine *line, const DiagramLayout *layout)
{
    char text[40];
    if (layout->schedulers_shown < layout->schedulers_used)
        add_item(line, "",
                 text_print(text, sizeof text, "%u of %u", layout->schedulers_shown, layout->schedulers_used),
                 " schedulers");
}

// The whole launch's time, and a recorded kernel's own beside it.
static void add_times(SummaryLine *line, const Run *run, const Metrics *metrics)
{
    if (isnan(metrics->time_ns) || !run_is_complete(run))
        return;
    if (run_is_stamped(run)) {
        add_item(line, "slowdown ", units_percent(timeline_facts(run->timeline)->slowdown).text, "");
        return;
    }
    bool is_recorded = !isnan(run->measured_ns);
    add_item(line, is_recorded ? "modelled " : "launch ", units_time(metrics->time_ns).text, "");
    if (is_recorded)
        add_item(line, "measured ", units_time(run->measured_ns).text, "");
}

static void add_metrics(SummaryLine *line, View *view, const DiagramLayout *layout, const Metrics *metrics)
{
    const Run *run = workspace_run(view->workspace);
    bool is_hidden = view->place.hides_answer;
    add_headline(line, metrics, is_hidden);
    if (!is_hidden)
        add_times(line, run, metrics);
    if (is_hidden)
        add_scale(line, layout);
    else
        add_length(line, layout, run, metrics->exact_cycles);
    add_unseen(line, layout);
    if (is_hidden)
        return;
    ShortText occupancy = occupancy_text(metrics), slots = {""};
    if (text_ends(occupancy.text, "%") && !lesson_steps_are_plain(view))
        text_print(slots.text, sizeof slots.text, " of %u slots", metrics->sm_slots);
    if (!add_item(line, "occupancy ", occupancy.text, slots.text))
        add_item(line, "occupancy ", occupancy.text, "");
    if (!isnan(metrics->eligible_warps))
        add_item(line, "eligible ", units_real(metrics->eligible_warps).text, "");
    add_item(line, "active ", units_real(metrics->active_warps).text, " warps a scheduler");
}

static void add_change(SummaryLine *line, const char *label, ShortText before, ShortText after,
                       bool is_hidden)
{
    char text[96];
    add_item(line, label,
             text_print(text, sizeof text, " %s → %s", before.text, is_hidden ? "?" : after.text), "");
}

static void add_changes(SummaryLine *line, View *view, const DiagramLayout *layout, const Metrics *now)
{
    Metrics then = timeline_metrics(view_baseline_timeline(view));
    bool is_hidden = view->place.hides_answer;
    if (!isnan(then.time_ns + now->time_ns))
        add_change(line, "launch", units_time(then.time_ns), units_time(now->time_ns), is_hidden);
    Metric headline =
        isnan(then.issue_efficiency + now->issue_efficiency) ? METRIC_BUBBLE_SHARE : METRIC_ISSUE_EFFICIENCY;
    add_change(line, metric_table[headline].label, metric_text(&then, headline), metric_text(now, headline),
               is_hidden);
    ShortText cycles = count_label(now->exact_cycles);
    double ratio = then.cycles > 0 ? now->cycles / then.cycles : 1;
    if (ratio >= 2)
        text_print(cycles.text, sizeof cycles.text, "%s (×%s)", count_label(now->exact_cycles).text,
                   units_real(ratio).text);
    else if (ratio != 1)
        text_print(cycles.text, sizeof cycles.text, "%s (%c%s)", count_label(now->exact_cycles).text,
                   ratio > 1 ? '+' : '-', units_percent(fabs(ratio - 1)).text);
    add_change(line, metric_table[METRIC_CYCLES].label, count_label(then.exact_cycles), cycles, is_hidden);
    add_scale(line, layout);
    add_unseen(line, layout);
    add_change(line, metric_table[METRIC_OCCUPANCY].label, units_percent(then.occupancy),
               units_percent(now->occupancy), is_hidden);
    if (!isnan(then.eligible_warps) && !isnan(now->eligible_warps))
        add_change(line, "eligible", units_real(then.eligible_warps), units_real(now->eligible_warps),
                   is_hidden);
}

void summary_draw(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    Metrics metrics = timeline_metrics(view_timeline(view));
    SummaryLine line = {canvas, layout->summary};
    if (view_baseline_timeline(view))
        add_changes(&line, view, layout, &metrics);
    else
        add_metrics(&line, view, layout, &metrics);
}

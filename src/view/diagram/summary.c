// The line of figures under the diagram.
#include "analysis/metrics.h"
#include "base/alloc.h"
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
static void add_item(SummaryLine *line, const char *label, const char *value, const char *unit)
{
    int width = canvas_text_width(label) + canvas_text_width(value) + canvas_text_width(unit);
    if (width > line->room.width)
        return;
    int y = line->room.y, x = canvas_text(line->canvas, line->room.x, y, ROLE_MUTED, label);
    x = canvas_text(line->canvas, x, y, ROLE_TEXT, value);
    canvas_text(line->canvas, x, y, ROLE_MUTED, unit);
    rect_take_left(&line->room, width + ITEM_GAP);
}

// Few enough cells to count are shown as counted.
static ShortText occupancy_text(const Metrics *figures)
{
    uint64_t cells =
        figures->sm_active_cycles <= LARGEST_FRACTION ? figures->sm_active_cycles * figures->sm_slots : 0;
    ShortText text = units_percent(figures->occupancy);
    if (cells && cells <= LARGEST_FRACTION)
        text_print(text.text, sizeof text.text, "%u/%u", (unsigned)figures->totals.warp_cycles,
                   (unsigned)cells);
    return text;
}

static void add_headline(SummaryLine *line, const Metrics *figures, bool is_hidden)
{
    bool sees_issues = provenance_sees_every_issue(figures->provenance);
    const char *label = sees_issues ? "issue efficiency" : "bubbles";
    double share = sees_issues ? figures->issue_efficiency : figures->bubble_share;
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

// The recorded kernel's own time beside the model's.
static void add_times(SummaryLine *line, const Run *run)
{
    if (isnan(run->measured_ns) || !run_is_complete(run) || run->machine.clock_hz <= 0)
        return;
    add_item(line, "modelled ", units_time(run_modelled_ns(run)).text, "");
    add_item(line, "measured ", units_time(run->measured_ns).text, "");
}

static void add_figures(SummaryLine *line, View *view, const DiagramLayout *layout, const Metrics *figures)
{
    const Run *run = workspace_run(view->workspace);
    bool is_hidden = view->place.hides_answer;
    add_headline(line, figures, is_hidden);
    add_times(line, run);
    if (is_hidden)
        add_scale(line, layout);
    else
        add_length(line, layout, run, figures->cycles);
    add_unseen(line, layout);
    if (is_hidden)
        return;
    add_item(line, "occupancy ", occupancy_text(figures).text, "");
    if (!isnan(figures->eligible_warps))
        add_item(line, "eligible ", units_real(figures->eligible_warps).text, "");
    add_item(line, "active ", units_real(figures->active_warps).text, " warps a scheduler");
}

static void add_change(SummaryLine *line, const char *label, ShortText before, ShortText after,
                       bool is_hidden)
{
    char text[96];
    add_item(line, label, text_print(text, sizeof text, "%s → %s", before.text, is_hidden ? "?" : after.text),
             "");
}

static void add_changes(SummaryLine *line, View *view, const DiagramLayout *layout, const Metrics *now)
{
    Metrics then = timeline_metrics(view_baseline_timeline(view));
    bool is_hidden = view->place.hides_answer;
    if (isnan(then.issue_efficiency) || isnan(now->issue_efficiency))
        add_change(line, "bubbles ", units_percent(then.bubble_share), units_percent(now->bubble_share),
                   is_hidden);
    else
        add_change(line, "issue efficiency ", units_percent(then.issue_efficiency),
                   units_percent(now->issue_efficiency), is_hidden);
    ShortText cycles = count_label(now->cycles);
    double ratio = then.cycles ? (double)now->cycles / (double)then.cycles : 1;
    if (ratio >= 2)
        text_print(cycles.text, sizeof cycles.text, "%s (×%s)", count_label(now->cycles).text,
                   units_real(ratio).text);
    else if (ratio != 1)
        text_print(cycles.text, sizeof cycles.text, "%s (%c%s)", count_label(now->cycles).text,
                   ratio > 1 ? '+' : '-', units_percent(fabs(ratio - 1)).text);
    add_change(line, "cycles ", count_label(then.cycles), cycles, is_hidden);
    add_scale(line, layout);
    add_unseen(line, layout);
    add_change(line, "occupancy ", units_percent(then.occupancy), units_percent(now->occupancy), is_hidden);
    if (!isnan(then.eligible_warps) && !isnan(now->eligible_warps))
        add_change(line, "eligible ", units_real(then.eligible_warps), units_real(now->eligible_warps),
                   is_hidden);
}

void summary_draw(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    Metrics figures = timeline_metrics(view_timeline(view));
    SummaryLine line = {canvas, layout->summary};
    if (view_baseline_timeline(view))
        add_changes(&line, view, layout, &figures);
    else
        add_figures(&line, view, layout, &figures);
}

// The Figures view: the verdict, the run's metrics, its states as bars, and where the stalls are.
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/canvas/widgets.h"
#include "view/shell/pane.h"

#include <inttypes.h>
#include <math.h>

enum { TWO_COLUMN_WIDTH = 72, PAGE_ROWS = 4000, HOTSPOTS = 12, LABEL_COLUMNS = 21, METER_LABEL_COLUMNS = 17 };

typedef struct MetricsState {
    int scroll, most_scroll;
} MetricsState;

// A column of the page, filled from the top.
typedef struct MetricsColumn {
    Canvas *canvas;
    Rect rest;
} MetricsColumn;

static bool applies(const View *view)
{
    const Run *run = workspace_run(view_workspace(view));
    return run && run->timeline;
}

static Rect next_row(MetricsColumn *page)
{
    return rect_take_top(&page->rest, 1);
}

static void add_heading(MetricsColumn *page, const char *title)
{
    next_row(page);
    Rect row = next_row(page);
    widget_heading(page->canvas, row.x, row.y, row.width, title);
}

// "75%", and beside a baseline "50% → 75%". `share` fills the bar, unless it is NaN.
static void add_meter(MetricsColumn *page, const char *label, double share, Style ink, ShortText value,
                      ShortText before)
{
    char text[96];
    if (text_same(before.text, "unknown") || text_same(before.text, value.text))
        text_print(text, sizeof text, "%6s", value.text);
    else
        text_print(text, sizeof text, "%s → %s", before.text, value.text);
    Rect row = next_row(page);
    int label_columns = isnan(share) ? LABEL_COLUMNS : METER_LABEL_COLUMNS;
    widget_meter(page->canvas, row.x, row.y, row.width, label_columns, label, share, ink, text);
}

static Style metric_ink(Metric metric)
{
    if (metric == METRIC_BUBBLE_SHARE)
        return ROLE_WARNING;
    return STYLE_INK(metric == METRIC_ISSUE_EFFICIENCY ? HUE_SELECTED
                     : metric == METRIC_OCCUPANCY      ? HUE_ACTIVE
                                                       : HUE_ELIGIBLE);
}

// Those that are shares, each with a bar, or else the others.
static void add_metrics(MetricsColumn *page, const Metrics *now, const Metrics *before, bool shares)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_is_listed(now, metric) && (metric_table[metric].format == METRIC_AS_SHARE) == shares)
            add_meter(page, metric_table[metric].label, shares ? now->values[metric] : NAN,
                      metric_ink(metric), metric_text(now, metric), metric_text(before, metric));
}

static void add_states(MetricsColumn *page, const Metrics *now, const Metrics *before)
{
    add_heading(page, "Where warps spend their cycles");
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(now->states, order);
    for (size_t i = 0; i < count; i++) {
        StateFamily family = state_family(order[i]);
        Rect row = rect_take_left(&page->rest, 2);
        canvas_text(page->canvas, row.x, row.y, STYLE_FILL(family_hue(family)), family_glyph(family));
        add_meter(page, state_table[order[i]].label, now->states[order[i]], STYLE_INK(family_hue(family)),
                  units_percent(now->states[order[i]]), units_percent(before->states[order[i]]));
        page->rest.x -= row.width;
        page->rest.width += row.width;
    }
}

static void add_over_time(MetricsColumn *page, Timeline *timeline, const Metrics *metrics)
{
    enum { ROWS = 2, VALUE_COLUMNS = 9 };
    add_heading(page, "Resident warps, from start to end");
    Rect area = rect_take_top(&page->rest, ROWS);
    Rect peak = rect_take_right(&area, VALUE_COLUMNS);
    if (area.width < 1 || metrics->peak_warps == 0)
        return;
    canvas_printf(page->canvas, peak.x + 1, peak.y, ROLE_MUTED, "%" PRIu32 " of %" PRIu32,
                  metrics->peak_warps, metrics->sm_slots);
    uint64_t zoom = timeline_fit_zoom(timeline, (uint32_t)area.width),
             cycles = timeline_end(timeline) - timeline_start(timeline);
    uint64_t buckets = MAX((cycles + zoom - 1) / zoom, 1U);
    for (int x = 0; x < area.width; x++) {
        Cycle from = timeline_start(timeline) + (uint64_t)x * buckets / (uint64_t)area.width * zoom;
        Cycle to = from + MIN(zoom, timeline_end(timeline) - from);
        double warps = (double)timeline_scheduler_totals(timeline, ALL_SCHEDULERS, from, to).warp_cycles /
                       (double)MAX(to - from, 1U);
        int eighths = (int)ceil(warps / metrics->peak_warps * ROWS * 8);
        for (int row = 0; row < ROWS; row++)
            canvas_text(page->canvas, area.x + x, area.y + ROWS - 1 - row, STYLE_INK(HUE_ACTIVE),
                        eighths_glyph(eighths - 8 * row));
    }
}

static void add_hotspots(MetricsColumn *page, const Timeline *timeline, const Metrics *metrics)
{
    InstructionTotals worst[HOTSPOTS];
    // A probe trace knows what a warp waits for, but not which instruction is waiting.
    bool by_cause = timeline_hotspots(timeline, HOTSPOTS_STALLED, worst, 1) == 0;
    size_t count =
        timeline_hotspots(timeline, by_cause ? HOTSPOTS_CAUSES : HOTSPOTS_STALLED, worst, HOTSPOTS);
    if (count)
        add_heading(page,
                    by_cause ? "Stalls by the instruction waited for" : "Stalls by waiting instruction");
    for (size_t i = 0; i < count; i++) {
        Rect row = next_row(page),
             reason = rect_take_right(&row, row.width >= TWO_COLUMN_WIDTH && !by_cause ? 19 : 0);
        double share = (double)(by_cause ? worst[i].caused_cycles : worst[i].stall_cycles) /
                       (double)metrics->totals.warp_cycles;
        Style ink = STYLE_INK(by_cause ? HUE_STALLED : family_hue(state_family(worst[i].main_stall)));
        char value[16];
        text_print(value, sizeof value, "%6s", units_percent(share).text);
        widget_meter(page->canvas, row.x, row.y, row.width, row.width * 3 / 5,
                     facts_instruction(timeline_facts(timeline), worst[i].instruction)->text, share, ink,
                     value);
        canvas_fit(page->canvas, reason.x + 1, reason.y, reason.width - 1, ALIGN_LEFT, ink,
                   state_table[worst[i].main_stall].label);
    }
}

static void add_notes(MetricsColumn *page, const char *title, const Notes *notes)
{
    if (notes->count)
        add_heading(page, title);
    for (size_t i = 0; i < notes->count; i++)
        rect_take_top(&page->rest, widget_paragraph(page->canvas, page->rest, ROLE_TEXT, notes->items[i]));
}

static void add_verdict(MetricsColumn *page, const Run *run, const Metrics *metrics)
{
    Buffer headline = {0}, rest = {0};
    verdict_headline(metrics, &headline);
    verdict_explanation(metrics, timeline_facts(run->timeline)->deadlock, &rest);
    if (!isnan(run->measured_ns) && run_is_complete(run))
        buffer_printf(&rest, " The model takes %s where the GPU took %s.",
                      units_time(run_modelled_ns(run)).text, units_time(run->measured_ns).text);
    rect_take_top(&page->rest,
                  widget_statement(page->canvas, page->rest, buffer_text(&headline), buffer_text(&rest)));
    buffer_free(&headline);
    buffer_free(&rest);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    MetricsState *state = pane_state(view, &metrics_pane);
    const Run *run = workspace_run(view_workspace(view)),
              *baseline = workspace_baseline(view_workspace(view));
    if (view_hides_answer(view)) {
        widget_paragraph(canvas, rect, ROLE_MUTED, "The figures are hidden until the answer is revealed.");
        return;
    }
    Metrics now = timeline_metrics(run->timeline);
    Metrics before = baseline && baseline->timeline ? timeline_metrics(baseline->timeline) : now;
    MetricsColumn page = {
        canvas, {rect.x, rect.y - (canvas->is_paper ? 0 : state->scroll), rect.width - 2, PAGE_ROWS}};
    add_verdict(&page, run, &now);

    MetricsColumn left = page, right = page;
    if (rect.width >= TWO_COLUMN_WIDTH) {
        left.rest = rect_take_left(&right.rest, page.rest.width / 2 - 2);
        rect_take_left(&right.rest, 2);
    }
    add_heading(&left, "Figures");
    add_metrics(&left, &now, &before, true);
    add_metrics(&left, &now, &before, false);
    if (rect.width < TWO_COLUMN_WIDTH)
        right = left;
    add_states(&right, &now, &before);
    rect_take_top(&page.rest, MAX(left.rest.y, right.rest.y) - page.rest.y);
    add_over_time(&page, run->timeline, &now);
    add_hotspots(&page, run->timeline, &now);

    Notes warnings = {0};
    run_add_warnings(run, &warnings);
    add_notes(&page, "Warnings", &warnings);
    notes_free(&warnings);
    add_notes(&page, "Assumptions", &timeline_facts(run->timeline)->assumptions);

    if (canvas->is_paper)
        return;
    int rows = PAGE_ROWS - page.rest.height;
    state->most_scroll = MAX(rows - rect.height, 0);
    widget_scroll(canvas, rect, &(ListCursor){state->scroll, state->scroll}, rows);
    state->scroll = MIN(state->scroll, state->most_scroll);
}

static bool act(View *view, Action action)
{
    MetricsState *state = pane_state(view, &metrics_pane);
    if (action != ACTION_UP && action != ACTION_DOWN)
        return false;
    state->scroll = CLAMP(state->scroll + (action == ACTION_UP ? -1 : 1), 0, state->most_scroll);
    return true;
}

const Pane metrics_pane = {
    .name = "figures",
    .title = "Figures",
    .hints = "↑↓|scroll|[ ]|what if|p|pin|w|settings",
    .state_size = sizeof(MetricsState),
    .applies = applies,
    .draw = draw,
    .act = act,
};

// The legend, whose brackets show how the states nest.
#include "analysis/metrics.h"
#include "view/diagram/diagram.h"

#include <string.h>

typedef struct {
    Canvas *canvas; // NULL while measuring
    int x, y;
    bool shows[FAMILY_COUNT];
    bool has_inferred, is_close_up, is_nested, is_tight;
} LegendRow;

static void add_text(LegendRow *legend, Style style, const char *text)
{
    if (legend->canvas)
        canvas_text(legend->canvas, legend->x, legend->y, style, text);
    legend->x += canvas_text_width(text);
}

static void add_bracket(LegendRow *legend, const char *text)
{
    if (legend->is_nested)
        add_text(legend, ROLE_MUTED, text);
}

static void add_chip(LegendRow *legend, StateFamily family, bool is_padded)
{
    if (!legend->shows[family])
        return;
    Hue hue = family_hue(family);
    Style style = hue_style(hue, legend->has_inferred && family != FAMILY_SELECTED);
    add_text(legend, style, family_glyph(family));
    add_text(legend, style, legend->is_tight ? "" : " ");
    add_text(legend, style, family == FAMILY_ACTIVE ? "unseen" : family_name(family));
    add_text(legend, style, is_padded || !legend->is_nested ? " " : "");
}

// Returns its width.
static int add_all(LegendRow legend, int x)
{
    StateFamily last_reason = FAMILY_STALLED;
    for (StateFamily family = FAMILY_STALLED; family < FAMILY_COUNT; family++)
        last_reason = legend.shows[family] ? family : last_reason;
    legend.x = x;
    add_bracket(&legend, "active(");
    add_chip(&legend, FAMILY_ELIGIBLE, false);
    add_bracket(&legend, legend.shows[FAMILY_ELIGIBLE] ? "(" : "");
    add_chip(&legend, FAMILY_SELECTED, legend.shows[FAMILY_ACTIVE]);
    add_bracket(&legend, legend.shows[FAMILY_ELIGIBLE] ? ")" : "");
    add_chip(&legend, FAMILY_ACTIVE, false);
    add_bracket(&legend, last_reason > FAMILY_STALLED ? " stalled: " : " ");
    for (StateFamily family = FAMILY_STALLED; family <= last_reason; family++)
        add_chip(&legend, family, family < last_reason);
    add_bracket(&legend, ") ");
    if (legend.shows[FAMILY_UNUSED])
        add_text(&legend, ROLE_MUTED | STYLE_UNDERLINE, family_name(FAMILY_UNUSED));
    if (legend.has_inferred) {
        add_text(&legend, ROLE_MUTED, legend.shows[FAMILY_UNUSED] ? " " : "");
        add_text(&legend, STYLE_TINT(HUE_MEMORY), legend.is_close_up ? "·abc" : "· · ·");
        add_text(&legend, ROLE_MUTED, " inferred");
    }
    return legend.x - x;
}

static void note_families(LegendRow *legend, Timeline *timeline)
{
    Metrics metrics = timeline_metrics(timeline);
    SlotTotals totals = mix_totals(timeline, timeline_start(timeline), timeline_end(timeline));
    for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++)
        legend->shows[family] |= totals.cycles[family] > 0;
    legend->shows[FAMILY_ELIGIBLE] |= provenance_sees_every_issue(metrics.provenance);
    legend->has_inferred |= metrics.inferred_cycles > 0;
}

static void draw_groups(Canvas *canvas, Rect rect, const char *lead, const Timeline *timeline, ColourBy by)
{
    Colouring colouring = colouring_new(timeline, by);
    Rect clip = canvas_clip(canvas, rect);
    int x = canvas_text(canvas, rect.x, rect.y, ROLE_MUTED, lead);
    // Beside a baseline, only the first has room for the word "line" or "loop".
    for (size_t group = 0; group < colouring.count; group++)
        x = 1 + canvas_printf(canvas, x, rect.y, STYLE_FILL(colouring_hue(group)), "%s %s ",
                              colouring_glyph(group),
                              colouring.names[group].text + (group && *lead ? strlen("line ") : 0));
    canvas_printf(canvas, x, rect.y, STYLE_FILL(colouring_hue(COLOURING_GROUPS)), "%s other",
                  colouring_glyph(COLOURING_GROUPS));
    canvas->clip = clip;
    colouring_free(&colouring);
}

void legend_draw(View *view, Canvas *canvas, Rect rect)
{
    ColourBy by = view->place.colour_by;
    if (by != COLOUR_BY_STATE) {
        if (view_baseline_timeline(view))
            draw_groups(canvas, rect_take_left(&rect, rect.width / 2), "▲ ", view_baseline_timeline(view),
                        by);
        draw_groups(canvas, rect, view_baseline_timeline(view) ? " ▼ " : "", view_timeline(view), by);
        return;
    }
    LegendRow legend = {
        .y = rect.y, .is_nested = true, .shows = {[FAMILY_SELECTED] = true, [FAMILY_UNUSED] = true}};
    legend.is_close_up = axis_usual_columns(view).is_close_up;
    note_families(&legend, view_timeline(view));
    if (view_baseline_timeline(view))
        note_families(&legend, view_baseline_timeline(view));

    // Where there is room, the model's legend stays the same from one what-if to the next.
    LegendRow usual = legend;
    for (StateFamily family = FAMILY_MEMORY; family <= FAMILY_SYNC; family++)
        usual.shows[family] |= view_run(view)->kind == RUN_MODEL;
    if (add_all(usual, 0) <= rect.width)
        legend = usual;
    legend.is_tight = add_all(legend, 0) > rect.width;
    legend.shows[FAMILY_UNUSED] = add_all(legend, 0) <= rect.width;
    legend.is_nested = add_all(legend, 0) <= rect.width + 1;
    legend.canvas = canvas;
    add_all(legend, rect.x);
}

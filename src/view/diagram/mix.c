// Little's law as a picture: what all warps do, over what is in flight and what is busy.
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/diagram/diagram.h"

#include <math.h>
#include <string.h>

enum { EIGHTHS = 8, FEWEST_STEPS_SHOWN = 8, FEWEST_WARPS = 8 };

bool mix_is_wanted(const View *view, const AxisColumns *columns)
{
    const Place *place = &view->place;
    if (columns->is_close_up || place->colour_by != COLOUR_BY_STATE)
        return false;
    return place->mix == MIX_ONLY ||
           (place->mix == MIX_AS_ROOM_ALLOWS && columns->cycles > 1 && mix_slots(view) >= FEWEST_WARPS &&
            view->details == DETAILS_AS_ROOM_ALLOWS && !lesson_steps_are_plain(view));
}

static const Gauges *gauges_of(const Timeline *timeline)
{
    return timeline ? timeline_facts(timeline)->gauges : NULL;
}

static Gauge busiest(const double *means, Gauge first, Gauge last)
{
    for (Gauge gauge = first; gauge <= last; gauge++)
        first = means[gauge] > means[first] ? gauge : first;
    return first;
}

size_t mix_choose_tracks(const View *view, Cycle cycles_shown, Gauge tracks[MIX_MAX_TRACKS])
{
    const Timeline *timelines[] = {view_timeline(view), view_baseline_timeline(view)};
    double means[GAUGE_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(timelines) && timelines[i]; i++) {
        const Gauges *gauges = gauges_of(timelines[i]);
        if (!gauges || (gauges->shift && cycles_shown >> gauges->shift < FEWEST_STEPS_SHOWN))
            return 0;
        for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
            means[gauge] =
                fmax(means[gauge], gauges->totals[gauge] / (double)MAX(timeline_end(timelines[i]), 1));
    }
    // A part of the FP32 pipe, and the unit that starts blocks, would only puzzle.
    means[RESOURCE_FMA_HEAVY] = means[RESOURCE_BLOCKS] = 0;
    size_t count = 0;
    if (means[GAUGE_LOADS] > 0)
        tracks[count++] = GAUGE_LOADS;
    Gauge units[] = {busiest(means, RESOURCE_FP32, RESOURCE_SFU), RESOURCE_ARRAY, RESOURCE_DRAM, 0};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        // The last is whichever else is the busiest of all.
        Gauge unit = i + 1 < COUNT_OF(units) ? units[i] : busiest(means, 0, RESOURCE_COUNT - 1);
        bool is_new = true;
        for (size_t other = 0; other < count; other++)
            is_new &= tracks[other] != unit;
        if (is_new && means[unit] > 0)
            tracks[count++] = unit;
    }
    return count;
}

const char *mix_track_name(Gauge gauge)
{
    return gauge == GAUGE_LOADS      ? "loads out"
           : gauge == RESOURCE_ARRAY ? "L1, shared"
                                     : resource_table[gauge].label;
}

StateFamily mix_track_family(Gauge gauge)
{
    return gauge <= RESOURCE_SFU ? FAMILY_MATH : gauge == RESOURCE_ARRAY ? FAMILY_SHARED : FAMILY_MEMORY;
}

static uint32_t slots_used(const Timeline *timeline)
{
    uint32_t slots = 0;
    for (uint32_t scheduler = 0; timeline && scheduler < timeline_facts(timeline)->schedulers; scheduler++)
        slots += timeline_slots_used(timeline, scheduler);
    return slots;
}

uint32_t mix_slots(const View *view)
{
    return MAX(slots_used(view_timeline(view)), slots_used(view_baseline_timeline(view)));
}

SlotTotals mix_totals(Timeline *timeline, Cycle from, Cycle to)
{
    SlotTotals sum = {0};
    for (SlotId slot = {0}; slot.scheduler < timeline_facts(timeline)->schedulers; slot.scheduler++)
        for (slot.slot = 0; slot.slot < timeline_slots_used(timeline, slot.scheduler); slot.slot++)
            slot_totals_add(&sum, timeline_slot_totals(timeline, slot, from, to));
    return sum;
}

// The families lie on one another, with the empty slots on top. A character shows the two that fill most of
// it. `tops` are in rows from the foot.
static void draw_band_cell(Canvas *canvas, Rect rect, const double tops[FAMILY_COUNT + 1], int level,
                           bool is_inferred)
{
    double parts[FAMILY_COUNT + 1] = {0};
    unsigned most = 0, next = 0;
    for (unsigned layer = 1; layer <= FAMILY_COUNT; layer++) {
        parts[layer] = fmax(fmin(tops[layer], level + 1) - fmax(tops[layer - 1], level), 0);
        next = parts[layer] > parts[most] ? most : parts[layer] > parts[next] ? layer : next;
        most = parts[layer] > parts[most] ? layer : most;
    }
    unsigned lower = MIN(most, next), upper = MAX(most, next);
    long eighths = lround(EIGHTHS * parts[lower] / (parts[most] + parts[next]));
    StateFamily family = most % FAMILY_COUNT;
    Style style = hue_style(family_hue(family), is_inferred);
    if (eighths % EIGHTHS && !is_inferred)
        style |= STYLE_STACKED(family_hue(lower), family_hue(upper % FAMILY_COUNT), eighths);
    canvas_fill(canvas, rect, style, family_glyph(family));
}

static void draw_label(const Pen *pen, int y, const char *name, const char *value)
{
    int width = pen->layout->label_width - 1, x = pen->layout->cells_x - 1 - width;
    // The name gives up its last word for the value.
    char label[48];
    text_assign(label, sizeof label, name);
    if (canvas_text_width(label) + canvas_text_width(value) >= width && text_ends(label, " pipe"))
        label[strlen(label) - strlen(" pipe")] = '\0';
    bool has_value = canvas_text_width(label) + canvas_text_width(value) < width;
    canvas_fit(pen->canvas, x, y, width, ALIGN_LEFT, ROLE_MUTED, label);
    if (has_value && !view_hides_answer(pen->view))
        canvas_fit(pen->canvas, x, y, width, ALIGN_RIGHT, ROLE_TEXT, value);
}

void mix_draw_band(const Pen *pen)
{
    const DiagramRow *row = pen->row;
    uint32_t slots = mix_slots(pen->view);
    char name[32];
    draw_label(pen, row->y + row->height - 1,
               text_print(name, sizeof name, "%u warp%s", slots_used(pen->timeline),
                          text_plural(slots_used(pen->timeline))),
               "");
    Cycle from, to;
    for (int column = 0; column < pen->layout->columns.count && pen_cycles(pen, column, &from, &to);
         column++) {
        SlotTotals totals = mix_totals(pen->timeline, from, to);
        double tops[FAMILY_COUNT + 1] = {[FAMILY_COUNT] = row->height},
                                   scale = row->height / ((double)(to - from) * slots);
        for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++)
            tops[family] = tops[family - 1] + (double)totals.cycles[family] * scale;
        bool is_inferred = 2 * (double)totals.inferred_cycles * scale > tops[FAMILY_COUNT - 1];
        Rect rect = grid_cell_rect(pen->layout, row, column);
        for (int level = 0; level < row->height; level++)
            draw_band_cell(pen->canvas, rect_take_bottom(&rect, 1), tops, level, is_inferred);
    }
}

// Of any column on the screen, in the run or its baseline.
static double most_loads(const Pen *pen)
{
    const Gauges *both[] = {gauges_of(view_timeline(pen->view)),
                            gauges_of(view_baseline_timeline(pen->view))};
    double most = 1;
    for (size_t i = 0; i < COUNT_OF(both) && both[i]; i++) {
        for (int column = 0; column < pen->layout->columns.count; column++) {
            Cycle to, from = axis_cycles_of(&pen->layout->columns, column, &to);
            most = fmax(most, gauges_mean(both[i], GAUGE_LOADS, from, to));
        }
    }
    return most;
}

void mix_draw_track(const Pen *pen)
{
    static const double LEAST_DRAWN = 0.02;
    const DiagramRow *row = pen->row;
    const Gauges *gauges = gauges_of(pen->timeline);
    double full = row->gauge == GAUGE_LOADS ? most_loads(pen) : 1;
    Cycle from, to = 0, end = 0;
    for (int column = 0; column < pen->layout->columns.count && pen_cycles(pen, column, &from, &to);
         column++) {
        end = MIN(to, timeline_end(pen->timeline));
        double share = gauges_mean(gauges, row->gauge, from, end) / full;
        // A full track keeps a gap to the one above.
        long eighths = MAX(lround(share * (EIGHTHS * row->height - 1)), share >= LEAST_DRAWN);
        Rect rect = grid_cell_rect(pen->layout, row, column);
        for (; rect.height > 0; eighths -= EIGHTHS)
            canvas_fill(pen->canvas, rect_take_bottom(&rect, 1),
                        STYLE_INK(family_hue(mix_track_family(row->gauge))), eighths_glyph(eighths));
    }
    double mean = gauges_mean(gauges, row->gauge, pen->layout->columns.first, end);
    char value[32];
    text_print(value, sizeof value,
               row->gauge != GAUGE_LOADS ? "%.0f%%"
               : mean < 10               ? "%.1f"
                                         : "%.0f",
               row->gauge == GAUGE_LOADS ? mean : 100 * mean);
    draw_label(pen, row->y + row->height - 1, mix_track_name(row->gauge), value);
}

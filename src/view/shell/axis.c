#include "view/shell/axis.h"

#include "base/alloc.h"
#include "view/shell/slides.h"

enum { SHORTEST_OPCODE = 4, LONGEST_OPCODE = 6, OPCODES_LOOKED_AT = 256, ROOMY_CELL = 11, WIDEST_CELL = 16 };

static bool names_blocks(const Run *run)
{
    if (!run || !run->timeline)
        return false;
    return run->kind == RUN_MODEL ? run->launch.blocks > 1 : timeline_facts(run->timeline)->schedulers > 1;
}

int axis_label_width(const View *view, int diagram_width)
{
    if (diagram_width < 50)
        return diagram_width >= 16 ? 7 : 0;
    bool has_blocks = names_blocks(view_run(view)) || names_blocks(workspace_baseline(view->workspace));
    return (has_blocks && diagram_width >= 70 ? 16 : 12) + (diagram_width >= 100 ? 2 : 0);
}

static int usual_width(const View *view)
{
    int width = view->width - 2 - snippet_side_width(view);
    return width - axis_label_width(view, width);
}

AxisColumns axis_usual_columns(const View *view)
{
    return axis_columns(view, usual_width(view));
}

// A glyph, the longest opcode and a gap.
static int close_up_width(const View *view)
{
    Timeline *timeline = view_timeline(view);
    int longest = SHORTEST_OPCODE;
    const RunFacts *facts = timeline ? timeline_facts(timeline) : NULL;
    for (uint32_t i = 0; facts && i < MIN(facts->instruction_count, OPCODES_LOOKED_AT); i++)
        longest = MAX(longest, canvas_text_width(facts_opcode_label(facts, i).text));
    return MIN(longest, view->width >= 100 ? LONGEST_OPCODE : LONGEST_OPCODE - 1) + 2;
}

static uint64_t columns_for(uint64_t cycles, uint64_t zoom)
{
    return cycles / zoom + (cycles % zoom != 0);
}

static uint64_t fitting_zoom(const View *view, uint64_t length, int width)
{
    if (length <= (uint64_t)(width / close_up_width(view)))
        return 0;
    Timeline *timeline = view_timeline(view), *baseline = view_baseline_timeline(view);
    uint64_t zoom = timeline ? timeline_fit_zoom(timeline, (uint32_t)width) : 1;
    return baseline ? MAX(zoom, timeline_fit_zoom(baseline, (uint32_t)width)) : zoom;
}

static int column_width(const View *view, uint64_t zoom, uint64_t length, int width)
{
    const Run *run = view_run(view);
    int stretched = (int)MIN((uint64_t)width / length, WIDEST_CELL);
    if (zoom == 0)
        return MIN(width, MAX(close_up_width(view), run && run_is_complete(run) ? stretched : 0));
    return zoom == 1 && view->place.axis.is_fit ? MAX(stretched, 1) : 1;
}

AxisColumns axis_columns(const View *view, int width)
{
    const Axis *axis = &view->place.axis;
    Cycle start, end, cursor = view->place.cursor.cycle;
    view_extent(view, &start, &end);
    width = MAX(width, 1);
    uint64_t zoom = axis->is_fit ? fitting_zoom(view, end - start, width) : axis->zoom;
    AxisColumns columns = {.cycles = MAX(zoom, 1), .width = column_width(view, zoom, end - start, width)};
    columns.is_close_up = zoom == 0;
    columns.is_roomy = columns.width >= ROOMY_CELL;

    uint64_t here = cursor > start ? (cursor - start) / columns.cycles : 0;
    uint64_t total = MAX(columns_for(end - start, columns.cycles), here + 1);
    uint64_t count = MIN((uint64_t)(width / columns.width), total);
    uint64_t left = axis->first > start ? (axis->first - start) / columns.cycles : 0;
    // Scrolling by half a screen keeps most steps from redrawing every cell.
    if (here < left || here - left >= count)
        left = here - MIN(here, count / 2);
    const Run *run = view_run(view);
    if (count == total || (run && run_is_complete(run)))
        left = MIN(left, total - count);
    columns.count = (int)MIN(count, total - left);
    columns.first = start + left * columns.cycles;
    uint64_t known = end > columns.first ? end - columns.first : 0;
    bool reaches_end = columns_for(known, columns.cycles) <= count;
    columns.end = reaches_end ? MAX(end, cursor + 1) : columns.first + count * columns.cycles;
    columns.shows_all = count == total;
    return columns;
}

int axis_column_of(const AxisColumns *columns, Cycle cycle)
{
    return cycle < columns->first || cycle >= columns->end
               ? -1
               : (int)((cycle - columns->first) / columns->cycles);
}

Cycle axis_cycles_of(const AxisColumns *columns, int column, Cycle *end)
{
    Cycle from = columns->first + (uint64_t)column * columns->cycles;
    *end = from + MIN(columns->cycles, columns->end - from);
    return from;
}

void axis_set_zoom(View *view, uint64_t zoom)
{
    AxisColumns before = axis_usual_columns(view);
    Cycle cursor = view->place.cursor.cycle;
    int x = MAX(axis_column_of(&before, cursor), 0) * before.width;
    uint64_t columns_left = (uint64_t)(zoom ? x : x / close_up_width(view)), cycles = MAX(zoom, 1);
    Cycle first = columns_left > cursor / cycles ? 0 : cursor - columns_left * cycles;
    view->place.axis = (Axis){.zoom = zoom, .first = first};
}

void axis_zoom(View *view, int direction)
{
    AxisColumns columns = axis_usual_columns(view);
    uint64_t power = 1; // the largest that is no more than the present zoom
    while (power <= columns.cycles / 2)
        power *= 2;
    if (direction > 0 && columns.is_close_up)
        view_say(view, "as close as it goes");
    else if (direction > 0)
        axis_set_zoom(view, power < columns.cycles ? power : power / 2);
    else if (columns.is_close_up)
        axis_set_zoom(view, 1);
    else if (columns.shows_all || power > UINT64_MAX / 2)
        view_say(view, "the whole run is shown");
    else
        axis_set_zoom(view, power * 2);
}

void axis_show(View *view, Cycle from, Cycle to)
{
    int width = MAX(usual_width(view), 2);
    bool fits_close = to - from <= (uint64_t)(width / close_up_width(view));
    // The first column may start before `from`.
    view->place.axis =
        (Axis){.zoom = fits_close ? 0 : columns_for(to - from, (uint64_t)width - 1), .first = from};
}

// Chooses the cycles and rows of a figure.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/diagram.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// With more rows or bands than this, a page shows one scheduler.
enum { PAGE_ROWS = 36, HANDOUT_ROWS = 16, HANDOUT_BANDS = 4, WARP_LOOKS = 64, SPARE_CYCLES = 4 };
enum { PLAIN_CYCLES = 500 }; // a figure counts as zoomed out from twice so many

static Cycle length_of(const Run *run)
{
    return run && run->timeline ? timeline_end(run->timeline) - timeline_start(run->timeline) : 0;
}

// Counted from the start of the run. A trace's range may be in its own clock or in the screen's numbers.
static bool stretch_of_range(const View *view, const FigureOptions *options, Cycle length, Stretch *stretch,
                             Error *error)
{
    Cycle start = timeline_start(view_run(view)->timeline);
    Cycle number = view_cycle_number(view, start);
    Cycle origin = options->first >= number + length && options->last >= start ? start : number;
    if (options->last < origin || (options->first > origin && options->first - origin >= length))
        return error_usage(
            error, "the range %" PRIu64 ":%" PRIu64 " lies outside the run's cycles, %" PRIu64 ":%" PRIu64,
            options->first, options->last, number, number + length - 1);
    *stretch = (Stretch){MAX(options->first, origin) - origin, MIN(options->last - origin, length - 1) + 1};
    return true;
}

static Stretch stretch_on_screen(const View *view, Cycle start, Cycle length)
{
    AxisColumns columns = axis_usual_columns(view);
    Cycle first = columns.first, end = columns.end;
    if (length <= EXCERPT_CLOSE_CYCLES || end <= first || first < start || first - start >= length)
        return (Stretch){0, length};
    return (Stretch){first - start, MIN(end - start, length)};
}

static uint32_t rows_of(const Run *run, uint32_t most_a_band)
{
    uint32_t rows = 0;
    for (uint32_t i = 0; length_of(run) > 0 && i < timeline_facts(run->timeline)->schedulers; i++)
        rows += MIN(timeline_slots_used(run->timeline, i), most_a_band);
    return rows;
}

// `only` is a scheduler, or ALL_SCHEDULERS. `other` is the run that this one is set beside, or NULL.
static void add_bands(Excerpt *excerpt, const Run *run, const Run *other, const char *role, Cycle offset,
                      uint32_t only)
{
    const RunFacts *facts = timeline_facts(run->timeline);
    if (only >= facts->schedulers || timeline_slots_used(run->timeline, only) == 0)
        only = only == ALL_SCHEDULERS ? only : 0;
    for (uint32_t i = 0; i < facts->schedulers; i++) {
        uint32_t slots = timeline_slots_used(run->timeline, i);
        if (slots == 0 || (only != ALL_SCHEDULERS && i != only))
            continue;
        Band *band = &excerpt->bands[excerpt->band_count++];
        *band = (Band){run->timeline, i, slots, timeline_start(run->timeline) + offset, ""};
        Buffer name = {0};
        if (other) {
            buffer_add(&name, role);
            title_add_differences(&name, run, other);
        }
        if (facts->schedulers > 1)
            buffer_printf(&name, "%sscheduler %" PRIu32, other ? " · " : "",
                          facts_scheduler_number(facts, i));
        if (facts->schedulers > 1 && only != ALL_SCHEDULERS)
            buffer_printf(&name, ", one of %" PRIu32, facts->schedulers);
        text_assign(band->name, sizeof band->name, buffer_text(&name));
        buffer_free(&name);
    }
}

static void add_caption(Excerpt *excerpt, const Run *run, const char *role, bool is_hidden)
{
    Metrics metrics = timeline_metrics(run->timeline);
    bool sees_issues = !isnan(metrics.issue_efficiency);
    ShortText headline = units_percent(sees_issues ? metrics.issue_efficiency : metrics.bubble_share);
    ShortText occupancy = units_percent(metrics.occupancy), cycles = units_count((int64_t)metrics.cycles);
    if (is_hidden)
        headline = occupancy = cycles = (ShortText){"______"};
    notes_add(&excerpt->captions, "%s%s: %s cycles · %s %s · occupancy %s", role,
              timeline_is_complete(run->timeline) ? "" : " so far", cycles.text,
              sees_issues ? "issue efficiency" : "bubbles", headline.text, occupancy.text);
    if (timeline_facts(run->timeline)->deadlock && !is_hidden)
        notes_add(&excerpt->captions, "Deadlock: %s", timeline_facts(run->timeline)->deadlock);
    if (timeline_facts(run->timeline)->credit)
        notes_add(&excerpt->captions, "Credit: %s", timeline_facts(run->timeline)->credit);
}

bool excerpt_choose(Excerpt *excerpt, const View *view, const FigureOptions *options, Error *error)
{
    const Workspace *workspace = view_workspace(view);
    const Run *run = workspace_run(workspace), *baseline = workspace_baseline(workspace);
    memset(excerpt, 0, sizeof *excerpt);
    if (length_of(run) == 0)
        return error_set(error, "there is no diagram to save: no warp is ever active");
    if (length_of(baseline) == 0)
        baseline = NULL;
    Cycle start = timeline_start(run->timeline), length = MAX(length_of(run), length_of(baseline));
    Stretch stretch = stretch_on_screen(view, start, length);
    if (options->has_range && !stretch_of_range(view, options, length, &stretch, error))
        return false;

    // A worksheet has columns to spare, or it would tell how long the run takes.
    if (options->blank && run->kind == RUN_MODEL && !options->has_range && length < EXCERPT_CLOSE_CYCLES)
        stretch.to = MIN((length + 2 + SPARE_CYCLES) / SPARE_CYCLES * SPARE_CYCLES, EXCERPT_CLOSE_CYCLES);

    Cursor cursor = view_cursor(view);
    Cycle through_cursor = cursor.cycle + 1 - MIN(cursor.cycle + 1, start + stretch.from);
    excerpt->first_number = view_cycle_number(view, start) + stretch.from;
    excerpt->length = stretch.to - stretch.from;
    excerpt->shown = options->blank            ? 0
                     : view_hides_future(view) ? MIN(through_cursor, excerpt->length)
                                               : excerpt->length;

    excerpt->marked = options->is_handout ? run->timeline : NULL;
    excerpt->mark = cursor;

    uint32_t rows = rows_of(run, UINT32_MAX) + rows_of(baseline, UINT32_MAX),
             bands = rows_of(run, 1) + rows_of(baseline, 1);
    bool is_crowded = view->place.mix == MIX_ONLY ||
                      (options->is_handout ? rows > HANDOUT_ROWS || bands > HANDOUT_BANDS : rows > PAGE_ROWS);
    uint32_t only = is_crowded ? cursor.slot.scheduler : ALL_SCHEDULERS;
    bool is_hidden = options->blank || view_hides_answer(view);
    if (baseline) {
        add_bands(excerpt, baseline, run, "baseline", stretch.from, only);
        add_caption(excerpt, baseline, "Baseline", is_hidden);
    }
    add_bands(excerpt, run, baseline, "this run", stretch.from, only);
    AxisColumns columns = {.cycles = excerpt->length / PLAIN_CYCLES,
                           .is_close_up = excerpt->length <= EXCERPT_CLOSE_CYCLES};
    if (mix_is_wanted(view, &columns) && !options->blank) {
        excerpt->mix_slots = mix_slots(view);
        excerpt->track_count = mix_choose_tracks(view, excerpt->length, excerpt->tracks);
    }
    add_caption(excerpt, run, baseline ? "This run" : "Whole run", is_hidden);
    return true;
}

ShortText excerpt_warp_label(const Excerpt *excerpt, const Band *band, uint32_t slot)
{
    ShortText label = {""};
    Cycle looks = MIN(excerpt->length, WARP_LOOKS);
    for (Cycle look = 0; look < looks; look++) {
        Cycle offset = (Cycle)((double)excerpt->length * ((double)look / (double)looks));
        WarpCell cell = timeline_cell(band->timeline, (SlotId){band->scheduler, slot}, band->first + offset);
        if (cell.state == STATE_UNUSED)
            continue;
        ShortText seen = warp_cell_label(&cell);
        if (label.text[0] && strcmp(label.text, seen.text) != 0)
            return (ShortText){""};
        label = seen;
    }
    return label;
}

const char *excerpt_issue_row_name(const Band *band)
{
    return provenance_sees_every_issue(timeline_facts(band->timeline)->provenance) ? "Issue slot"
                                                                                   : "Issues seen";
}

bool excerpt_has_more_spans(const Excerpt *excerpt, size_t limit)
{
    size_t count = 0;
    for (const Band *band = excerpt->bands; band < excerpt->bands + excerpt->band_count; band++) {
        for (uint32_t slot = 0; slot < band->slots; slot++) {
            for (Cycle at = band->first; at - band->first < excerpt->shown && count <= limit; count++) {
                Span span = timeline_span(band->timeline, (SlotId){band->scheduler, slot}, at);
                at = MAX(span.end, at + 1);
            }
        }
    }
    return count > limit;
}

ExcerptColumns excerpt_columns(const Excerpt *excerpt, size_t most)
{
    const Band *band = &excerpt->bands[0];
    ExcerptColumns columns = {.zoom = 1};
    for (;; columns.zoom *= 2) {
        columns.lead = (band->first - timeline_start(band->timeline)) % columns.zoom;
        columns.count = (size_t)((excerpt->length - 1 + columns.lead) / columns.zoom + 1);
        if (columns.count <= most)
            return columns;
    }
}

Stretch excerpt_column(const Excerpt *excerpt, const ExcerptColumns *columns, size_t index)
{
    return (Stretch){index == 0 ? 0 : index * columns->zoom - columns->lead,
                     MIN((index + 1) * columns->zoom - columns->lead, excerpt->length)};
}

LegendContents excerpt_contents(const Excerpt *excerpt)
{
    LegendContents contents = {.families = {[FAMILY_UNUSED] = true, [FAMILY_SELECTED] = true}};
    for (const Band *band = excerpt->bands; band < excerpt->bands + excerpt->band_count; band++) {
        contents.families[FAMILY_ELIGIBLE] |=
            provenance_sees_every_issue(timeline_facts(band->timeline)->provenance);
        SlotTotals totals = mix_totals(band->timeline, band->first,
                                       band->first + (excerpt->shown ? excerpt->shown : excerpt->length));
        for (int family = 0; family < FAMILY_COUNT; family++)
            contents.families[family] |= totals.cycles[family] > 0;
        contents.has_inferred |= totals.inferred_cycles > 0;
    }
    return contents;
}

// Shares the pane's rows out. The diagram comes first, and the rest folds away as it needs the room.
#include "base/alloc.h"
#include "view/diagram/diagram.h"

enum { FEW_SLOTS = 4, CHECKLIST_ROWS = 4, MOST_DETAIL_ROWS = 14, NARROWEST_DETAILS = 40, MOST_MERGED = 4 };
enum { LEAST_BAND_ROWS = 3, MOST_BAND_ROWS = 10, MOST_PLAIN_SLOTS = 16 };

typedef struct {
    int room; // rows not yet given
    int ruler, issue, summary, credit, strip, explanation, details;
    int slots, baseline_slots; // of each scheduler
    int baseline;              // its issue row, and the heading between the two runs
    int second_heading;        // above the baseline
    int schedulers;
    int pitch; // rows from one slot to the next
    int rule, top_gap, strip_gap, explanation_gap, details_gap;
} Budget;

// The rows of each run's band and tracks, which are set aside first.
typedef struct {
    int band, track_count, track_height;
    Gauge tracks[MIX_MAX_TRACKS];
    bool is_alone; // no slot gets a row
} MixRows;

typedef struct {
    const AxisColumns *folded_to; // if not NULL, slots that are empty in all these columns get no row
    int merged;                   // slots to a row
    uint32_t schedulers[TIMELINE_MAX_SCHEDULERS]; // those that have a row
    int count, cursor_index;
    int cursor_row; // among its scheduler's
    int most_slots, most_baseline_slots;
    MixRows mix;
} RowDemand;

// All the rows or none.
static int grant(Budget *budget, int rows)
{
    if (rows > budget->room)
        return 0;
    budget->room -= rows;
    return rows;
}

static int grant_some(Budget *budget, int rows)
{
    return grant(budget, CLAMP(rows, 0, budget->room));
}

static bool has_row(const View *view, const RowDemand *demand, SlotId slot)
{
    SlotId cursor = view->place.cursor.slot;
    if (!demand->folded_to || (slot.scheduler == cursor.scheduler && slot.slot == cursor.slot))
        return true;
    SlotTotals totals =
        timeline_slot_totals(view_timeline(view), slot, demand->folded_to->first, demand->folded_to->end);
    return slot_totals_family(&totals) != FAMILY_UNUSED;
}

// The rows of the scheduler's slots below this one.
static int rows_before(const View *view, const RowDemand *demand, SlotId end)
{
    int rows = 0;
    for (SlotId slot = {end.scheduler, 0}; slot.slot < end.slot; slot.slot++)
        rows += has_row(view, demand, slot);
    return rows;
}

static int rows_of(const View *view, const RowDemand *demand, uint32_t scheduler)
{
    int slots =
        rows_before(view, demand, (SlotId){scheduler, timeline_slots_used(view_timeline(view), scheduler)});
    return (slots + demand->merged - 1) / demand->merged;
}

static int baseline_rows_of(const View *view, const RowDemand *demand, uint32_t scheduler)
{
    return ((int)timeline_slots_used(view_baseline_timeline(view), scheduler) + demand->merged - 1) /
           demand->merged;
}

static RowDemand count_rows(const View *view, const AxisColumns *folded_to, int merged, MixRows mix)
{
    Timeline *timeline = view_timeline(view), *baseline = view_baseline_timeline(view);
    RowDemand demand = {.folded_to = folded_to, .merged = merged, .mix = mix};
    for (uint32_t scheduler = 0; scheduler < timeline_facts(timeline)->schedulers; scheduler++) {
        int rows = rows_of(view, &demand, scheduler);
        if (scheduler == view->place.cursor.slot.scheduler)
            demand.cursor_index = demand.count;
        else if (!rows)
            continue;
        demand.schedulers[demand.count++] = scheduler;
        demand.most_slots = MAX(demand.most_slots, rows);
    }
    demand.cursor_row = rows_before(view, &demand, view->place.cursor.slot) / merged;
    for (uint32_t scheduler = 0; baseline && scheduler < timeline_facts(baseline)->schedulers; scheduler++)
        demand.most_baseline_slots =
            MAX(demand.most_baseline_slots, baseline_rows_of(view, &demand, scheduler));
    return demand;
}

// The few slots of a sketch all keep their rows. Others give way, as far as merging them allows.
static MixRows plan_mix(const View *view, const AxisColumns *columns, Rect rect)
{
    MixRows mix = {.is_alone = view->place.mix == MIX_ONLY, .track_height = 1};
    if (!mix_is_wanted(view, columns))
        return (MixRows){0};
    RowDemand demand = count_rows(view, NULL, 1, mix);
    bool has_baseline = view_baseline_timeline(view) != NULL,
         explains = !lesson_steps_current(view) && !has_baseline;
    int slots = MAX(demand.most_slots, demand.most_baseline_slots);
    int room = (rect.height - 2 - has_baseline - (explains ? explanation_rows(rect.width) : 0)) /
                   (1 + has_baseline) -
               1;
    if (mix.is_alone)
        room -= !columns->shows_all;
    else if (demand.count > 1 || slots > MOST_PLAIN_SLOTS || !view_run(view)->outline.count)
        room = MIN(room - (slots + MOST_MERGED - 1) / MOST_MERGED - !has_baseline,
                   MAX(room / 2, 2 * LEAST_BAND_ROWS + 2));
    else
        room -= slots + 1 + (explains ? CHECKLIST_ROWS + 2 : 0);
    if (room < LEAST_BAND_ROWS - mix.is_alone)
        return (MixRows){0};
    int tracks = (int)mix_choose_tracks(view, columns->end - columns->first, mix.tracks);
    mix.track_count = CLAMP(room - LEAST_BAND_ROWS + mix.is_alone, 0, tracks);
    mix.track_height += room >= 2 * tracks + MOST_BAND_ROWS / 2 + 1;
    int tallest =
        mix.is_alone ? 2 * MOST_BAND_ROWS : CLAMP((int)mix_slots(view), LEAST_BAND_ROWS, MOST_BAND_ROWS);
    mix.band = MIN(room - mix.track_count * mix.track_height, tallest);
    return mix;
}

// With a baseline, the two take turns at what is left.
static void grant_slots(Budget *budget, const RowDemand *demand, int most)
{
    most = demand->mix.is_alone ? 0 : most;
    int slots = MIN(demand->most_slots, most);
    int baseline_slots = budget->baseline ? MIN(demand->most_baseline_slots, most) : 0;
    while (budget->room > 0 && (budget->slots < slots || budget->baseline_slots < baseline_slots)) {
        budget->slots += grant_some(budget, budget->slots < slots);
        budget->baseline_slots += grant_some(budget, budget->baseline_slots < baseline_slots);
    }
}

static bool may_have_details(const View *view, int width)
{
    return width >= NARROWEST_DETAILS && view->details != DETAILS_NONE;
}

static void grant_essentials(Budget *budget, const View *view, const RowDemand *demand, int width)
{
    budget->slots = grant(budget, !demand->mix.is_alone);
    budget->ruler = grant(budget, 1);
    budget->issue = grant(budget, 1);
    budget->baseline = view_baseline_timeline(view) ? grant(budget, 2) : 0;
    grant_slots(budget, demand, view->details == DETAILS_FIRST ? FEW_SLOTS / 2 : FEW_SLOTS);
    // A lesson has text of its own, and the frame shows the sentence in its place if need be.
    bool explains = !lesson_steps_current(view) && view->details != DETAILS_NONE;
    // Two diagrams are there to be compared whole, so they and their metrics come before the sentence.
    budget->summary = grant(budget, budget->baseline > 0);
    if (budget->baseline && view->details != DETAILS_FIRST)
        grant_slots(budget, demand, DIAGRAM_MAX_ROWS / 4);
    if (explains && (!budget->baseline || budget->room >= 2))
        budget->explanation = grant_some(budget, explanation_rows(width));
    budget->summary += grant(budget, !budget->summary);
    if (view->details == DETAILS_FIRST && may_have_details(view, width))
        budget->details = grant(budget, CLAMP(budget->room / 2, CHECKLIST_ROWS, MOST_DETAIL_ROWS));
    grant_slots(budget, demand, DIAGRAM_MAX_ROWS / 4);
}

static void grant_schedulers(Budget *budget, const View *view, const RowDemand *demand, int width)
{
    int group = budget->slots + budget->baseline_slots + 1 + (budget->baseline > 0);
    // The code and checklist give way to a whole SM, but not to one more part of it.
    bool keeps_details = !budget->details && may_have_details(view, width) &&
                         view_run(view)->kind == RUN_MODEL && (demand->count - 1) * group > budget->room;
    int kept = keeps_details ? grant(budget, CHECKLIST_ROWS) : 0;
    budget->schedulers = 1;
    while (!demand->mix.is_alone && budget->schedulers < demand->count &&
           (budget->schedulers + 1) * group < DIAGRAM_MAX_ROWS / 2 && grant(budget, group))
        budget->schedulers++;
    budget->room += kept;
}

static void grant_height(Budget *budget, const View *view, const AxisColumns *columns)
{
    int slots = budget->slots + budget->baseline_slots;
    budget->pitch = 1;
    if (columns->is_roomy || view->theme == THEME_PROJECTOR)
        while (budget->pitch < (columns->is_close_up ? 3 : 2) && grant(budget, slots * budget->schedulers))
            budget->pitch++;
}

static void grant_comforts(Budget *budget, const View *view, int width)
{
    bool is_lesson = lesson_steps_current(view) != NULL;
    budget->credit = timeline_facts(view_timeline(view))->credit ? grant(budget, 1) : 0;
    budget->second_heading = budget->baseline ? grant(budget, 1) : 0;
    if (is_lesson && view->details != DETAILS_NONE && (view->place.has_moved || view->height >= 30))
        budget->explanation = grant(budget, explanation_rows(width));
    if (!budget->details && may_have_details(view, width) &&
        (!is_lesson || budget->explanation || view_run(view)->kind == RUN_MODEL))
        budget->details = grant(budget, CHECKLIST_ROWS + !budget->explanation);
    if (budget->details > CHECKLIST_ROWS && !budget->explanation) {
        budget->details--;
        budget->details_gap = 1;
    }
    budget->strip += budget->strip ? grant(budget, 1) : 0;
    budget->explanation_gap = budget->explanation ? grant(budget, 1) : 0;
    budget->details += budget->details ? grant(budget, 1) : 0;
    budget->top_gap = grant(budget, 1);
    grant(budget, budget->details > 0); // above the legend
    budget->rule = budget->pitch < 3 && budget->schedulers == 1 && !budget->baseline ? grant(budget, 1) : 0;
    budget->strip_gap = grant(budget, 1);
    if (budget->schedulers > 1)
        budget->rule = grant(budget, (budget->schedulers - 1) * (1 + (budget->baseline > 0))) > 0;
    budget->details += budget->details ? grant_some(budget, MOST_DETAIL_ROWS - budget->details) : 0;
}

static Budget share_out(const View *view, const RowDemand *demand, const AxisColumns *columns, Rect rect)
{
    int mix_rows = demand->mix.band + demand->mix.track_count * demand->mix.track_height;
    Budget budget = {.room = rect.height - mix_rows * (view_baseline_timeline(view) ? 2 : 1)};
    grant_essentials(&budget, view, demand, rect.width);
    bool is_crowded_lesson = lesson_steps_current(view) && budget.room < 3;
    budget.strip = columns->shows_all || is_crowded_lesson ? 0 : grant(&budget, 1);
    grant_schedulers(&budget, view, demand, rect.width);
    grant_height(&budget, view, columns);
    grant_comforts(&budget, view, rect.width);
    return budget;
}

static void add_row(DiagramLayout *layout, Rect *rect, DiagramRow row, int pitch)
{
    Rect taken = rect_take_top(rect, pitch);
    row.y = taken.y;
    row.height = row.kind == ROW_BAND ? taken.height : MIN(taken.height, 2);
    if (taken.height && layout->row_count < DIAGRAM_MAX_ROWS)
        layout->rows[layout->row_count++] = row;
}

static void add_scheduler(const View *view, DiagramLayout *layout, Rect *rect, const Budget *budget,
                          const RowDemand *demand, DiagramRow row)
{
    int rows = (row.is_baseline ? baseline_rows_of : rows_of)(view, demand, row.slot.scheduler);
    uint32_t slots = timeline_slots_used(row.is_baseline ? view_baseline_timeline(view) : view_timeline(view),
                                         row.slot.scheduler);
    int shown = MIN(rows, row.is_baseline ? budget->baseline_slots : budget->slots);
    int top = CLAMP(view->place.top_slot, 0, rows - shown);
    row.kind = ROW_SLOT;
    row.slot.slot = 0;
    for (int passed = 0; passed < top + shown; row.slot.slot += (uint32_t)demand->merged) {
        row.slot_count = MIN((uint32_t)demand->merged, slots - row.slot.slot);
        if ((row.is_baseline || has_row(view, demand, row.slot)) && passed++ >= top)
            add_row(layout, rect, row, budget->pitch);
    }
    row.kind = ROW_RULE;
    add_row(layout, rect, row, budget->schedulers == 1 && shown ? budget->rule : 0);
    row.kind = ROW_ISSUE;
    row.hidden = shown ? (uint32_t)(rows - shown) : 0;
    add_row(layout, rect, row, budget->issue);
}

// The baseline's scheduler in the same position, or its first that is in use.
static bool baseline_scheduler(const View *view, uint32_t *scheduler, bool is_only_one)
{
    Timeline *baseline = view_baseline_timeline(view);
    uint32_t count = timeline_facts(baseline)->schedulers;
    if (*scheduler < count && timeline_slots_used(baseline, *scheduler))
        return true;
    for (*scheduler = 0; is_only_one && *scheduler < count; (*scheduler)++)
        if (timeline_slots_used(baseline, *scheduler))
            return true;
    return false;
}

static void add_run(View *view, DiagramLayout *layout, Rect *rect, const Budget *budget,
                    const RowDemand *demand, bool is_baseline)
{
    DiagramRow row = {.kind = ROW_HEADING, .is_baseline = is_baseline};
    add_row(layout, rect, row, is_baseline ? budget->second_heading : budget->baseline > 0);
    for (int i = 0; i < budget->schedulers; i++) {
        row.slot.scheduler = demand->schedulers[view->place.top_scheduler + (uint32_t)i];
        if (is_baseline && !baseline_scheduler(view, &row.slot.scheduler, i == 0))
            continue;
        rect_take_top(rect, i > 0 ? budget->rule : 0);
        add_scheduler(view, layout, rect, budget, demand, row);
    }
    row.kind = ROW_BAND;
    int gap = demand->mix.band > LEAST_BAND_ROWS + 1;
    rect_take_top(rect, gap);
    add_row(layout, rect, row, demand->mix.band - gap);
    row.kind = ROW_TRACK;
    for (int i = 0; i < demand->mix.track_count; i++) {
        row.gauge = demand->mix.tracks[i];
        add_row(layout, rect, row, demand->mix.track_height);
    }
}

static void scroll(Place *place, const Budget *budget, const RowDemand *demand)
{
    int slot = demand->cursor_row, top = (int)place->top_scheduler;
    place->top_slot = CLAMP(place->top_slot, slot - MAX(budget->slots, 1) + 1, slot);
    top = CLAMP(top, demand->cursor_index - budget->schedulers + 1, demand->cursor_index);
    place->top_scheduler = (uint32_t)CLAMP(top, 0, demand->count - budget->schedulers);
}

static bool shows_every_slot(const RowDemand *demand, const Budget *budget)
{
    return budget->slots >= demand->most_slots && budget->baseline_slots >= demand->most_baseline_slots;
}

// Beside a baseline or the mix, neighbouring slots share a row where that makes all fit.
static void merge_to_fit(const View *view, const AxisColumns *columns, Rect rect, RowDemand *demand,
                         Budget *budget)
{
    for (int merged = 2; merged <= MOST_MERGED && !shows_every_slot(demand, budget); merged++) {
        RowDemand denser = count_rows(view, NULL, merged, demand->mix);
        Budget shares = share_out(view, &denser, columns, rect);
        if (shows_every_slot(&denser, &shares)) {
            *demand = denser;
            *budget = shares;
        }
    }
}

void diagram_lay_out(View *view, Rect rect, DiagramLayout *layout)
{
    layout->label_width = axis_label_width(view, rect.width);
    layout->cells_x = rect.x + layout->label_width;
    layout->columns = axis_columns(view, rect.width - layout->label_width);
    RowDemand demand = count_rows(view, NULL, 1, plan_mix(view, &layout->columns, rect));
    Budget budget = share_out(view, &demand, &layout->columns, rect);
    // Rows stay put while there is room. Beside a baseline they always do, to stay comparable.
    bool is_short = budget.slots < demand.most_slots || (!budget.details && !lesson_steps_current(view));
    if (is_short && !budget.baseline && !layout->columns.shows_all) {
        demand = count_rows(view, &layout->columns, 1, demand.mix);
        budget = share_out(view, &demand, &layout->columns, rect);
    }
    if ((budget.baseline || demand.mix.band) && !layout->columns.is_close_up && view->details != DETAILS_NONE)
        merge_to_fit(view, &layout->columns, rect, &demand, &budget);
    scroll(&view->place, &budget, &demand);

    layout->schedulers_used = (uint32_t)demand.count;
    layout->schedulers_shown = (uint32_t)(demand.mix.is_alone ? demand.count : budget.schedulers);
    layout->row_count = 0;
    rect_take_top(&rect, budget.top_gap);
    layout->ruler = rect_take_top(&rect, budget.ruler);
    if (budget.baseline)
        add_run(view, layout, &rect, &budget, &demand, true);
    add_run(view, layout, &rect, &budget, &demand, false);
    rect_take_top(&rect, budget.strip_gap);
    layout->strip = rect_take_top(&rect, budget.strip);
    layout->summary = rect_take_top(&rect, budget.summary);
    layout->credit = rect_take_top(&rect, budget.credit);
    rect_take_top(&rect, budget.explanation_gap);
    layout->has_gap_above_explanation = budget.explanation_gap;
    layout->explanation = rect_take_top(&rect, budget.explanation);
    rect_take_top(&rect, budget.details_gap);
    layout->details = rect_take_top(&rect, budget.details);
}

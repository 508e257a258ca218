#include "view/shell/lines.h"

#include "analysis/line_changes.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/shell/state.h"
#include "workspace/advice.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    NUMBER_COLUMNS = 6,
    BAR_COLUMNS = 8,
    SHARE_COLUMNS = 7,
    METRIC_COLUMNS = 8,
    BASELINE_COLUMNS = 9,
    ROOMY_COLUMNS = 64,
    STALLS_SAMPLED = 63
};

bool lines_show_source(const View *view)
{
    const Timeline *timeline = view_timeline(view);
    return timeline && view->place.swaps_code == lesson_steps_are_plain(view) &&
           source_table_applies(timeline_facts(timeline));
}

typedef struct {
    Rect bar, share, baseline, number, text, lanes, sectors, passes;
} SourceColumns;

static SourceColumns columns_of(Rect row, const SourceLook *look)
{
    SourceColumns columns;
    int metric = look->has_columns ? METRIC_COLUMNS : 0;
    columns.bar = rect_take_left(&row, row.width >= ROOMY_COLUMNS ? BAR_COLUMNS : BAR_COLUMNS / 2);
    columns.share = rect_take_left(&row, SHARE_COLUMNS - 1);
    columns.baseline = rect_take_left(&row, look->baseline ? BASELINE_COLUMNS : 0);
    columns.number = rect_take_left(&row, NUMBER_COLUMNS);
    columns.passes = rect_take_right(&row, metric);
    columns.sectors = rect_take_right(&row, metric);
    columns.lanes = rect_take_right(&row, metric);
    columns.text = row;
    return columns;
}

static void put_right(Canvas *canvas, Rect column, Style style, const char *text)
{
    canvas_fit(canvas, column.x, column.y, column.width, ALIGN_RIGHT, style, text);
}

void lines_draw_header(Canvas *canvas, Rect row, const SourceLook *look)
{
    SourceColumns columns = columns_of(row, look);
    canvas_text(canvas, row.x, row.y, ROLE_MUTED, "share of time");
    canvas_text(canvas, columns.text.x, row.y, ROLE_MUTED, "source");
    put_right(canvas, columns.baseline, ROLE_MUTED, "baseline");
    put_right(canvas, columns.lanes, ROLE_MUTED, "lanes");
    put_right(canvas, columns.sectors, ROLE_MUTED, "sectors");
    put_right(canvas, columns.passes, ROLE_MUTED, "passes");
}

static void draw_blame(Canvas *canvas, const SourceColumns *columns, const SourceLook *look,
                       const BlameRow *blame)
{
    static const double LEAST_SHOWN = 0.001, ALL_LANES = 0.995, FAR_APART = 0.05;
    const SourceTable *table = look->table;
    double before = look->baseline ? line_changes_share(look->baseline, blame) : 0;
    if (before >= LEAST_SHOWN)
        put_right(canvas, columns->baseline,
                  fabs(before - blame->blame) > FAR_APART ? ROLE_WARNING | STYLE_BOLD : ROLE_MUTED,
                  units_percent(before).text);
    Fault fault = fault_of(blame);
    if (blame->blame >= LEAST_SHOWN) {
        widget_bar(canvas, columns->bar.x, columns->bar.y, columns->bar.width,
                   blame->blame / table->blame.lines[0].blame, ROLE_ACCENT);
        put_right(canvas, columns->share, ROLE_TEXT, units_percent(blame->blame).text);
    }
    if (blame_lane_utilisation(blame) < ALL_LANES)
        put_right(canvas, columns->lanes, ROLE_TEXT, units_percent(blame_lane_utilisation(blame)).text);
    if (blame->counts.global_requests)
        put_right(canvas, columns->sectors, fault == FAULT_SCATTERED ? ROLE_WARNING | STYLE_BOLD : ROLE_MUTED,
                  units_real(blame_sectors_per_request(blame)).text);
    if (blame->counts.shared_requests)
        put_right(canvas, columns->passes,
                  fault_applies(FAULT_CONFLICTS, blame) ? ROLE_WARNING | STYLE_BOLD : ROLE_MUTED,
                  units_real(blame_bank_conflict_ways(blame)).text);
}

// Indents are halved, as columns are scarce.
static void add_code(const char *text, Buffer *out)
{
    int indent = 0;
    for (; *text == ' ' || *text == '\t'; text++)
        indent += *text == '\t' ? 4 : 1;
    buffer_printf(out, "%*s%s", indent / 2, "", text);
}

void lines_draw_row(Canvas *canvas, Rect row, const SourceLook *look, size_t index, bool is_chosen)
{
    const SourceRow *source = &look->table->rows[index];
    SourceColumns columns = columns_of(row, look);
    if (source->kind != SOURCE_LINE) {
        canvas_fit(canvas, columns.text.x, row.y, columns.text.width, ALIGN_LEFT,
                   source->kind == SOURCE_FILE ? ROLE_ACCENT : ROLE_MUTED,
                   source->kind == SOURCE_FILE ? source->text : "…");
        return;
    }
    bool is_own = look->cell.state != STATE_UNUSED &&
                  index == source_table_row_of(look->table, warp_cell_place(&look->cell));
    bool is_producer = !is_own && index == source_table_row_of(look->table, warp_cell_producer(&look->cell));
    char tag[32] = "";
    canvas_printf(canvas, columns.number.x, row.y, ROLE_MUTED, "%4" PRIu32, source->line);
    canvas_text(canvas, columns.number.x + NUMBER_COLUMNS - 2, row.y, STYLE_BOLD, is_own ? "▸" : "");
    if (is_producer)
        text_assign(tag, sizeof tag, cause_mark(look->cell.state));
    else if (!isnan(source->loop_blame) && !look->hides_blame)
        text_print(tag, sizeof tag, "loop %s", units_percent(source->loop_blame).text);
    Rect beside = rect_take_right(&columns.text, *tag ? canvas_text_width(tag) + 1 : 0);
    Buffer code = {0};
    add_code(source->text, &code);
    if (is_chosen)
        canvas_fill(canvas, columns.text, ROLE_HIGHLIGHT, " ");
    int end =
        canvas_fit(canvas, columns.text.x, row.y, columns.text.width, ALIGN_LEFT,
                   is_chosen                                                        ? ROLE_HIGHLIGHT
                   : look->highlight && range_holds(*look->highlight, source->line) ? ROLE_ACCENT | STYLE_BOLD
                   : is_own                                                         ? STYLE_BOLD
                   : source->blame                                                  ? ROLE_TEXT
                                                                                    : ROLE_MUTED,
                   code.data);
    buffer_free(&code);
    canvas_text(canvas, is_chosen ? beside.x + 1 : MIN(end + 2, beside.x + 1), row.y,
                is_producer ? STYLE_INK(family_hue(
                                  facts_family(timeline_facts(look->table->blame.timeline), &look->cell))) |
                                  STYLE_BOLD
                            : ROLE_ACCENT,
                tag);
    if (source->blame && !look->hides_blame)
        draw_blame(canvas, &columns, look, source->blame);
}

bool lines_row_of(const Blame *blame, uint32_t instruction, BlameRow *row)
{
    const InstructionLabel *label = facts_instruction(timeline_facts(blame->timeline), instruction);
    if (!label)
        return false;
    const BlameRow *line = blame_of_line(blame, label->file, label->line);
    *row = line ? *line : blame_of_instruction(blame, instruction);
    return row->traits != 0;
}

void lines_try_change(View *view, SettingId setting, const char *value)
{
    bool pins = !workspace_baseline(view->workspace);
    Error error = {0};
    if ((pins && !workspace_pin(view->workspace, &error)) ||
        !what_if_set(view, setting_info(setting)->name, value, &error)) {
        if (pins)
            workspace_unpin(view->workspace);
        view_fail(view, &error);
        return;
    }
    view->pane = NULL;
    view->place.axis.is_fit = true;
}

static void suppose(View *view, const BlameRow *row)
{
    Fault fault = 0;
    while (fault < FAULT_ARITHMETIC && !fault_applies(fault, row))
        fault++;
    BlameRow whole = *row;
    // With nothing more particular to mend, the question is what the whole line costs.
    whole.traits &= fault == FAULT_ARITHMETIC ? ~(1U << TRAIT_MEMORY) : ~0U;
    char *value = advice_supposition(view_run(view), &whole, fault);
    lines_try_change(view, SETTING_SUPPOSE, value);
    free(value);
}

typedef struct {
    uint32_t instruction;
    bool wants_waiter; // a warp that waits for it; else one that is at it
    Span spans[STALLS_SAMPLED];
    SlotId slots[STALLS_SAMPLED];
    size_t count;
} StallSample;

// Kept in the order of their lengths.
static bool sample_stall(void *context, SlotId slot, const Span *span)
{
    StallSample *sample = context;
    if (sample->wants_waiter
            ? !state_is_stalled(span->cell.state) || span->cell.waits_for != sample->instruction
            : span->cell.instruction != sample->instruction)
        return true;
    size_t at = sample->count++;
    for (; at > 0 && sample->spans[at - 1].end - sample->spans[at - 1].start > span->end - span->start;
         at--) {
        sample->spans[at] = sample->spans[at - 1];
        sample->slots[at] = sample->slots[at - 1];
    }
    sample->spans[at] = *span;
    sample->slots[at] = slot;
    return sample->count < STALLS_SAMPLED;
}

// The one in the middle by time spent, among some from the middle of the run.
static void go_to_typical_stall(View *view, const BlameRow *row)
{
    Timeline *timeline = view_timeline(view);
    StallSample *sample = alloc_new(1, sizeof *sample);
    sample->instruction = row->instruction;
    sample->wants_waiter = timeline_instruction_tally(timeline, row->instruction).caused_cycles > 0;
    Cycle start = timeline_start(timeline), end = timeline_end(timeline), middle = start + (end - start) / 2;
    if (timeline_visit(timeline, middle, end, sample_stall, sample, view_progress(view)) &&
        sample->count == 0)
        timeline_visit(timeline, start, middle, sample_stall, sample, view_progress(view));
    Cycle all = 0, passed = 0;
    for (size_t i = 0; i < sample->count; i++)
        all += sample->spans[i].end - sample->spans[i].start;
    for (size_t i = 0; i < sample->count; i++) {
        passed += sample->spans[i].end - sample->spans[i].start;
        if (2 * passed >= all) {
            view->pane = NULL;
            view_move_cursor(view, (Cursor){sample->spans[i].start, sample->slots[i]});
            break;
        }
    }
    view_say(view, sample->count ? "a typical stall" : "no stall found");
    free(sample);
}

bool lines_act(View *view, Action action, const BlameRow *row)
{
    if (action != ACTION_SUPPOSE && action != ACTION_TYPICAL_STALL)
        return false;
    if (action == ACTION_SUPPOSE && !run_is(view_run(view), RUN_MODEL))
        view_say(view, "what-ifs need the model");
    else if (!row)
        view_say(view, "no code has run here");
    else
        (action == ACTION_SUPPOSE ? suppose : go_to_typical_stall)(view, row);
    return true;
}

bool lines_act_at_cursor(View *view, Action action)
{
    Timeline *timeline = view_timeline(view);
    if (!timeline || (action != ACTION_SUPPOSE && action != ACTION_TYPICAL_STALL))
        return lines_act(view, action, NULL);
    Blame blame = blame_new(timeline);
    BlameRow row;
    WarpCell cell = timeline_cell(timeline, view->place.cursor.slot, view->place.cursor.cycle);
    bool has_row = view->place.has_moved ? lines_row_of(&blame, warp_cell_shown(&cell), &row)
                                         : blame_culprits(&blame, &row, 1) > 0;
    blame_free(&blame);
    return lines_act(view, action, has_row ? &row : NULL);
}

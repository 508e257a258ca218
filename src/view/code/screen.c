// The Code view: every instruction with the warps that stand at it and its share of the time.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "view/code/source.h"
#include "view/shell/lines.h"
#include "view/shell/pane.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE_BY_SIDE_COLUMNS = 128,
    PLACE_COLUMNS = 7,
    SHARE_COLUMNS = 13,
    BAR_COLUMNS = 8,
    FEWEST_WARP_COLUMNS = 18,
    USUAL_WARP_COLUMNS = 24,
    FEWEST_LISTING_ROWS = 6
};

typedef struct CodeState {
    ListCursor list;
    bool is_browsing; // the user has scrolled away from the warp under the cursor
    Cursor browsed_at;
    SourceState source;
} CodeState;

typedef struct CodeTable {
    Canvas *canvas;
    const Run *run;
    const RunFacts *facts;
    Cursor cursor;
    WarpCell cell; // under the cursor
    Blame blame;
    double worst; // the largest share of one instruction; 0 hides the shares
    bool has_source;
    int top;                          // the first instruction on screen
    Rect source, text, warps, stalls; // columns; `source` is empty unless it stands beside the text
} CodeTable;

extern const Pane code_pane;

static bool applies(const View *view)
{
    const Run *run = view_run(view);
    return run && run->timeline && timeline_facts(run->timeline)->instruction_count > 0;
}

static const char *source_text(const CodeTable *table, int index)
{
    const Program *program = table->run->kind == RUN_MODEL ? table->run->program : NULL;
    const char *text = program ? program_source_line(program, &program->instructions[index]) : NULL;
    return text ? text + strspn(text, " \t") : NULL;
}

static bool starts_source_line(const CodeTable *table, int index, int top)
{
    const InstructionLabel *label = &table->facts->instructions[index];
    return table->has_source && label->line &&
           (index == top || label[-1].line != label->line || label[-1].file != label->file);
}

static OutlineText text_of(const CodeTable *table, uint32_t index)
{
    const Outline *outline = &table->run->outline;
    OutlineRow row = outline_row(outline, outline_row_of(outline, index));
    return outline_text(&row, table->facts);
}

// How many of a sketch's `if`, `else` and `repeat` lines stand right above the instruction.
static int steering_rows(const CodeTable *table, int index)
{
    const Outline *outline = &table->run->outline;
    uint32_t first = index ? outline_row_of(outline, (uint32_t)index - 1) + 1 : 0;
    return (int)(outline_row_of(outline, (uint32_t)index) - first);
}

// Returns the row below them.
static int draw_steering(const CodeTable *table, int index, int y)
{
    const Outline *outline = &table->run->outline;
    uint32_t end = outline_row_of(outline, (uint32_t)index);
    for (uint32_t i = end - (uint32_t)steering_rows(table, index); i < end; i++) {
        OutlineRow row = outline_row(outline, i);
        canvas_printf(table->canvas, table->text.x + 1, y, ROLE_MUTED, "%4" PRIu32, row.line);
        canvas_fit(table->canvas, table->text.x + PLACE_COLUMNS, y++,
                   table->text.width + table->warps.width - PLACE_COLUMNS, ALIGN_LEFT, ROLE_ACCENT,
                   outline_text(&row, table->facts).text);
    }
    return y;
}

// With the kind of stall in which warps stand at it most.
static void draw_share(const CodeTable *table, int y, uint32_t index, Style style)
{
    Rect column = table->stalls;
    double share = table->blame.shares[index];
    if (share == 0 || table->worst == 0 || !column.width)
        return;
    WarpState stall = timeline_instruction_totals(table->run->timeline, index).main_stall;
    Rect bar = rect_take_left(&column, column.width - SHARE_COLUMNS);
    widget_bar(table->canvas, bar.x, y, bar.width, share / table->worst, ROLE_ACCENT);
    canvas_fit(table->canvas, column.x, y, 6, ALIGN_RIGHT, style, units_percent(share).text);
    canvas_fit(table->canvas, column.x + 7, y, column.width - 7, ALIGN_LEFT,
               STYLE_INK(family_hue(state_family(stall))),
               stall == STATE_UNUSED ? "" : state_family_name(stall));
}

// The compiler interleaves lines, so one may come up several times.
static bool is_line_shown_above(const CodeTable *table, int index)
{
    const InstructionLabel *labels = table->facts->instructions;
    for (int above = table->top; above < index; above++)
        if (labels[above].line == labels[index].line && labels[above].file == labels[index].file)
            return true;
    return false;
}

static void draw_source(const CodeTable *table, int index, Rect column, int y)
{
    const InstructionLabel *label = &table->facts->instructions[index];
    const BlameRow *row = blame_of_line(&table->blame, label->file, label->line);
    const char *text = source_text(table, index);
    char line[512], cost[64] = "";
    text_print(line, sizeof line, "%5" PRIu32 "  %s", label->line,
               text          ? text
               : label->file ? path_base_name(label->file)
                             : "");
    bool is_repeat = is_line_shown_above(table, index);
    if (row && table->worst > 0 && !is_repeat)
        text_print(cost, sizeof cost, " line: %s", units_percent(row->blame).text);
    int cost_width = canvas_text_width(cost);
    canvas_fit(table->canvas, column.x, y, column.width - cost_width, ALIGN_LEFT,
               is_repeat             ? ROLE_MUTED
               : table->source.width ? ROLE_TEXT
                                     : ROLE_ACCENT,
               line);
    canvas_text(table->canvas, column.x + column.width - cost_width, y, ROLE_ACCENT, cost);
}

// The warps whose next instruction this is, the one under the cursor first. Returns how many.
static int warps_at(const CodeTable *table, uint32_t index, WarpCell *warps)
{
    uint32_t rows = facts_row_count(table->facts), own = facts_row(table->facts, table->cursor.slot);
    int count = 0;
    for (uint32_t i = 0; i < rows; i++) {
        SlotId slot = facts_slot_of_row(table->facts, i == 0 ? own : i - (i <= own));
        warps[count] = timeline_cell(table->run->timeline, slot, table->cursor.cycle);
        count += warps[count].state != STATE_UNUSED && warp_cell_place(&warps[count]) == index;
    }
    return count;
}

static void take_name(Canvas *canvas, Rect *room, const WarpCell *warp, Style emphasis)
{
    StateFamily family = state_family(warp->state);
    int end = canvas_printf(canvas, room->x, room->y, STYLE_INK(family_hue(family)) | emphasis, "%s%s",
                            family_glyph(family), warp_cell_label(warp).text);
    rect_take_left(room, end - room->x + 1);
}

// Warps go by name where all fit, else as a cell each, else as a number.
static void draw_crowd(Canvas *canvas, Rect room, const WarpCell *warps, int count, bool follows_own)
{
    int names_width = 0;
    for (int i = 0; i < count; i++)
        names_width += canvas_text_width(warp_cell_label(&warps[i]).text) + 2;
    char words[32];
    text_print(words, sizeof words, "%s%d warp%s", follows_own ? "+" : "", count, text_plural(count));
    if (names_width <= room.width + 1) {
        for (int i = 0; i < count; i++)
            take_name(canvas, &room, &warps[i], 0);
    } else if (count <= room.width) {
        for (int i = 0; i < count; i++)
            canvas_text(canvas, room.x + i, room.y, STYLE_FILL(family_hue(state_family(warps[i].state))),
                        family_glyph(state_family(warps[i].state)));
    } else {
        words[canvas_text_width(words) > room.width ? strcspn(words, " ") : strlen(words)] = '\0';
        canvas_fit(canvas, room.x, room.y, room.width, ALIGN_LEFT, ROLE_MUTED, words);
    }
}

static void draw_warps(const CodeTable *table, uint32_t index, int y)
{
    Rect room = {table->warps.x, y, table->warps.width - 1, 1};
    bool is_own = table->cell.state != STATE_UNUSED && warp_cell_place(&table->cell) == index;
    bool is_producer = warp_cell_producer(&table->cell) == index;
    WarpCell *warps = alloc_new(facts_row_count(table->facts) + 1, sizeof *warps);
    int count = warps_at(table, index, warps);
    if (is_producer)
        rect_take_left(&room, canvas_text(table->canvas, room.x, y, ROLE_WARNING | STYLE_BOLD,
                                          cause_mark(table->cell.state)) +
                                  1 - room.x);
    if (is_own)
        take_name(table->canvas, &room, warps, STYLE_BOLD | STYLE_UNDERLINE);
    draw_crowd(table->canvas, room, warps + is_own, count - is_own, is_own);
    free(warps);
}

static void draw_instruction(const CodeTable *table, int index, int y, bool is_chosen)
{
    const InstructionLabel *label = &table->facts->instructions[index];
    bool is_own = table->cell.state != STATE_UNUSED && warp_cell_place(&table->cell) == (uint32_t)index;
    Style style = is_own ? ROLE_TEXT | STYLE_BOLD : ROLE_TEXT;
    Rect column = table->text;
    canvas_text(table->canvas, column.x, y, style, is_own ? "▸" : "");
    if (label->line && !table->has_source)
        canvas_printf(table->canvas, column.x + 1, y, ROLE_MUTED, "%4" PRIu32, label->line);
    else if (label->has_pc)
        canvas_printf(table->canvas, column.x + 1, y, ROLE_MUTED, "%04" PRIx64, label->pc & 0xFFFFF);
    canvas_fit(table->canvas, column.x + PLACE_COLUMNS, y, column.width - PLACE_COLUMNS - 1, ALIGN_LEFT,
               is_chosen ? ROLE_HIGHLIGHT : style, text_of(table, (uint32_t)index).text);
    draw_warps(table, (uint32_t)index, y);
    draw_share(table, y, (uint32_t)index, style);
}

static void lay_out(CodeTable *table, Rect rect)
{
    const Outline *outline = &table->run->outline;
    int longest = 16;
    bool is_sketch = table->run->kind == RUN_MODEL && table->run->program->kind == PROGRAM_SKETCH;
    for (uint32_t i = 0; i < table->facts->instruction_count; i++) {
        longest = MAX(longest, (int)strlen(table->facts->instructions[i].text) +
                                   2 * (int)outline_row(outline, outline_row_of(outline, i)).depth);
        table->has_source |= !is_sketch && table->facts->instructions[i].line > 0;
    }
    rect_take_right(&rect, 2); // the scroll bar
    if (table->has_source && rect.width >= SIDE_BY_SIDE_COLUMNS)
        table->source = rect_take_left(&rect, rect.width * 2 / 5);
    rect_take_left(&rect, table->source.width ? 2 : 0);
    int text_width = PLACE_COLUMNS + longest + 2;
    bool has_bars = rect.width >= MIN(text_width, 50) + USUAL_WARP_COLUMNS + SHARE_COLUMNS + BAR_COLUMNS;
    table->stalls =
        rect_take_right(&rect, rect.width < 60 ? 0 : SHARE_COLUMNS + (has_bars ? BAR_COLUMNS : 0));
    int warp_width = has_bars ? USUAL_WARP_COLUMNS : FEWEST_WARP_COLUMNS;
    table->text = rect_take_left(&rect, MIN(text_width, MAX(rect.width - warp_width, rect.width * 2 / 3)));
    table->warps = rect;
}

// The first instruction on screen, such that the chosen one shows with some of what follows it.
static int first_shown(const CodeTable *table, const ListCursor *list, int height)
{
    int last = MIN(list->chosen + height / 4, (int)table->facts->instruction_count - 1), top = last + 1;
    for (int rows = 1; top > 0; top--) {
        rows += 1 + steering_rows(table, top - 1) +
                (!table->source.width && starts_source_line(table, top - 1, 0));
        if (rows > height + !table->has_source)
            break;
    }
    int latest = MAX(list->chosen - height / 4, 0);
    return MIN(list->chosen, MAX(top, MIN(list->top, latest)));
}

static void draw_header(const CodeTable *table, int y)
{
    canvas_text(table->canvas, table->source.x + PLACE_COLUMNS, y, ROLE_MUTED,
                table->source.width ? "source" : "");
    canvas_text(table->canvas, table->text.x + PLACE_COLUMNS, y, ROLE_MUTED, "instruction");
    canvas_fit(table->canvas, table->warps.x, y, table->warps.width - 1, ALIGN_LEFT, ROLE_MUTED,
               "warps here now");
    canvas_fit(table->canvas, table->stalls.x, y, table->stalls.width, ALIGN_RIGHT, ROLE_MUTED,
               "time stall ");
}

static bool is_same_place(Cursor a, Cursor b)
{
    return a.cycle == b.cycle && a.slot.scheduler == b.slot.scheduler && a.slot.slot == b.slot.slot;
}

// The sentence keeps its rows from cycle to cycle, so that the listing stands still.
static void take_sentence(View *view, const CodeTable *table, Rect *rect)
{
    int rows = explanation_rows(rect->width) + 1;
    int count = (int)(table->facts->instruction_count + table->run->outline.steering_count);
    if (rect->height < FEWEST_LISTING_ROWS + rows)
        return;
    Rect sentence = rect_take_bottom(rect, table->has_source ? rows : MAX(rows, rect->height - count));
    Rect rule = rect_take_top(&sentence, 1);
    widget_heading(table->canvas, rule.x, rule.y, rule.width, "");
    explanation_draw(view, table->canvas, sentence);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    CodeState *state = pane_state(view, &code_pane);
    if (lines_show_source(view)) {
        source_draw(view, canvas, rect, &state->source);
        return;
    }
    const Run *run = view_run(view);
    CodeTable table = {
        .canvas = canvas, .run = run, .facts = timeline_facts(run->timeline), .cursor = view_cursor(view)};
    table.cell = timeline_cell(run->timeline, table.cursor.slot, table.cursor.cycle);
    table.blame = blame_new(run->timeline);
    for (uint32_t i = 0; i < table.facts->instruction_count && !view_hides_answer(view); i++)
        table.worst = MAX(table.worst, table.blame.shares[i]);
    lay_out(&table, rect);
    draw_header(&table, rect_take_top(&rect, 1).y);
    take_sentence(view, &table, &rect);

    int count = (int)table.facts->instruction_count;
    state->is_browsing &= is_same_place(state->browsed_at, table.cursor);
    if (!state->is_browsing && warp_cell_place(&table.cell) != ID_NONE)
        state->list.chosen = (int)warp_cell_place(&table.cell);
    state->list.chosen = CLAMP(state->list.chosen, 0, count - 1);
    int top = table.top = state->list.top = first_shown(&table, &state->list, rect.height);
    ListCursor bar = state->list;
    widget_scroll(canvas, rect, &bar, count);

    Rect clip = canvas_clip(canvas, rect);
    for (int index = top, y = rect.y; index < count && y < rect.y + rect.height; index++, y++) {
        if (starts_source_line(&table, index, top) && table.source.width)
            draw_source(&table, index, table.source, y);
        else if (starts_source_line(&table, index, top))
            draw_source(&table, index, (Rect){rect.x, 0, rect.width - 2, 1}, y++);
        y = draw_steering(&table, index, y);
        draw_instruction(&table, index, y, state->is_browsing && index == state->list.chosen);
    }
    canvas->clip = clip;
    blame_free(&table.blame);
}

static void browse_to(View *view, CodeState *state, int instruction)
{
    state->list.chosen =
        CLAMP(instruction, 0, (int)timeline_facts(view_run(view)->timeline)->instruction_count - 1);
    state->is_browsing = true;
    state->browsed_at = view_cursor(view);
}

static bool act_on_chosen(View *view, Action action, const CodeState *state)
{
    Blame blame = blame_new(view_timeline(view));
    BlameRow row;
    bool has_row = lines_row_of(&blame, (uint32_t)state->list.chosen, &row);
    blame_free(&blame);
    return lines_act(view, action, has_row ? &row : NULL);
}

static bool act(View *view, Action action)
{
    CodeState *state = pane_state(view, &code_pane);
    if (lines_show_source(view)) {
        if (action == ACTION_MACHINE_CODE && source_chosen_instruction(view, &state->source) != ID_NONE)
            browse_to(view, state, (int)source_chosen_instruction(view, &state->source));
        return source_act(view, action, &state->source);
    }
    if (action != ACTION_UP && action != ACTION_DOWN)
        return state->is_browsing && act_on_chosen(view, action, state);
    browse_to(view, state, state->list.chosen + (action == ACTION_UP ? -1 : 1));
    return true;
}

static void add_hints(const View *view, Buffer *hints)
{
    if (lines_show_source(view))
        buffer_add(hints, "↑↓|line|enter|typical stall|u|suppose it mended|a|SASS|");
    else
        buffer_printf(hints, "←→|step|↑↓|scroll|%sspace|play|n|next stop|enter|cause|u|suppose|",
                      source_table_applies(timeline_facts(view_timeline(view))) ? "a|source|" : "");
}

const Pane code_pane = {
    .name = "code",
    .title = "Code",
    .add_hints = add_hints,
    .state_size = sizeof(CodeState),
    .applies = applies,
    .draw = draw,
    .act = act,
};

#include "view/code/source.h"

#include "analysis/faults.h"
#include "analysis/line_changes.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/lines.h"

enum { COLUMNS_FROM_WIDTH = 100, REMARK_ROWS = 3, FEWEST_LISTING_ROWS = 6 };

static size_t chosen_row(const SourceTable *table, const SourceState *state)
{
    const Program *program = timeline_facts(table->blame.timeline)->program;
    size_t row = state->file < program->file_count
                     ? source_table_find(table, program->files[state->file].path, state->line)
                     : table->count;
    return row < table->count ? row : table->hottest;
}

static void draw_remark(Canvas *canvas, Rect rect, const SourceTable *table, const BlameRow *row)
{
    Buffer lead = {0}, rest = {0};
    Fault fault = fault_of(row);
    blame_say_place(&table->blame, row, &lead);
    *lead.data = text_upper(*lead.data);
    buffer_printf(&lead, " takes %s of the time.", units_percent(row->blame).text);
    if (fault != FAULT_COUNT) {
        sentence_add(&rest, "It ");
        fault_say(fault, row, &rest);
        buffer_printf(&rest, ". %s", fault_table[fault].remedy);
    } else {
        sentence_add(&rest, "It issues %s instructions; the most blamed is %s.", count_text(row->issues).text,
                     timeline_facts(table->blame.timeline)->instructions[row->instruction].text);
    }
    widget_statement(canvas, rect, lead.data, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
}

void source_draw(View *view, Canvas *canvas, Rect rect, SourceState *state)
{
    Timeline *timeline = view_timeline(view);
    SourceTable table;
    source_table_init(&table, timeline);
    Timeline *pinned = view_baseline_timeline(view);
    Blame baseline = line_changes_apply(pinned, timeline) ? blame_new(pinned) : (Blame){0};
    SourceLook look = {&table,
                       timeline_cell(timeline, view_cursor(view).slot, view_cursor(view).cycle),
                       view_hides_answer(view),
                       rect.width >= COLUMNS_FROM_WIDTH,
                       baseline.timeline ? &baseline : NULL,
                       looks_highlighted_lines(view)};
    int count = (int)table.count, chosen = (int)chosen_row(&table, state);
    Rect header = rect_take_top(&rect, 1);
    lines_draw_header(canvas, (Rect){header.x, header.y, header.width - 2, 1}, &look);
    if (rect.height > FEWEST_LISTING_ROWS + REMARK_ROWS && count > 0) {
        Rect remark = rect_take_bottom(&rect, MAX(REMARK_ROWS + 1, rect.height - count)),
             rule = rect_take_top(&remark, 1);
        widget_heading(canvas, rule.x, rule.y, rule.width, "");
        if (table.rows[chosen].blame && !look.hides_blame)
            draw_remark(canvas, remark, &table, table.rows[chosen].blame);
    }
    state->list.chosen = chosen;
    if (state->line == 0)
        state->list.top = CLAMP(chosen - rect.height / 2, 0, MAX(count - rect.height, 0));
    widget_scroll(canvas, rect, &state->list, count);
    for (int row = 0; row < rect.height && state->list.top + row < count; row++)
        lines_draw_row(canvas, (Rect){rect.x, rect.y + row, rect.width - 2, 1}, &look,
                       (size_t)state->list.top + (size_t)row,
                       state->list.top + row == chosen && !look.hides_blame);
    blame_free(&baseline);
    source_table_free(&table);
}

static void move(const SourceTable *table, SourceState *state, int direction)
{
    const Program *program = timeline_facts(table->blame.timeline)->program;
    int index = (int)chosen_row(table, state) + direction;
    while (index >= 0 && index < (int)table->count && table->rows[index].kind != SOURCE_LINE)
        index += direction;
    if (index < 0 || index >= (int)table->count)
        return;
    state->line = table->rows[index].line;
    for (state->file = 0; program->files[state->file].path != table->rows[index].file;)
        state->file++;
}

bool source_act(View *view, Action action, SourceState *state)
{
    SourceTable table;
    source_table_init(&table, view_timeline(view));
    bool moves = action == ACTION_UP || action == ACTION_DOWN;
    if (moves)
        move(&table, state, action == ACTION_UP ? -1 : 1);
    const BlameRow *row = table.count ? table.rows[chosen_row(&table, state)].blame : NULL;
    bool has_acted = moves || lines_act(view, action == ACTION_ENTER ? ACTION_TYPICAL_STALL : action, row);
    source_table_free(&table);
    return has_acted;
}

uint32_t source_chosen_instruction(View *view, const SourceState *state)
{
    SourceTable table;
    source_table_init(&table, view_timeline(view));
    const BlameRow *row = table.count ? table.rows[chosen_row(&table, state)].blame : NULL;
    uint32_t instruction = row ? row->instruction : ID_NONE;
    source_table_free(&table);
    return instruction;
}

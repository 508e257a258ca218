#include "formats/trace/cell.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *text_of(const TraceReader *reader, const Row *row, TraceColumn column)
{
    return row_guarded_text(row, reader->columns[column]);
}

static bool refuse_reason(const char *text, Error *error)
{
    Suggestion suggestion = {.typed = text};
    for (WarpState state = STATE_WAIT; state < STATE_COUNT; state++) {
        suggestion_offer(&suggestion, state_name(state));
        if (text_same(text, state_table[state].plain))
            suggestion = (Suggestion){state_name(state), state_name(state), 0};
    }
    error_set(error,
              "unknown reason '%.60s': use Nsight Compute's names, such as wait, long_scoreboard or barrier",
              text);
    return suggestion_explain(&suggestion, error);
}

static bool read_state(const char *state_text, const char *reason_text, WarpCell *cell, Error *error)
{
    WarpState state;
    WarpState reason;
    if (!*state_text)
        return error_set(error, "the row has no state");
    if (!state_parse(state_text, strlen(state_text), &state))
        return trace_refuse_state(state_text, error);
    if (*reason_text) {
        if (!state_parse(reason_text, strlen(reason_text), &reason))
            return refuse_reason(reason_text, error);
        if (reason != state && !(state == STATE_STALLED && state_is_stalled(reason)))
            return error_set(error, "two states in one cell: the state is '%s' but the reason is '%s'",
                             state_text, reason_text);
        state = reason;
    }
    cell->state = (uint8_t)state;
    return true;
}

static bool read_evidence(const char *text, WarpCell *cell, Error *error)
{
    for (Evidence evidence = 0; evidence < EVIDENCE_COUNT; evidence++) {
        if (text_same(text, evidence_name(evidence))) {
            cell->evidence = (uint8_t)evidence;
            return true;
        }
    }
    return error_set(error, "unknown evidence '%.60s': it must be measured or inferred", text);
}

// Without its 0x, "10" could be ten or sixteen.
static bool read_hex(TraceColumn column, const char *text, uint64_t *value, Error *error)
{
    bool one_digit = text_is_digit(text[0]) && !text[1];
    if (!(text_starts(text, "0x") || one_digit) || !number_unsigned(text, NUMBER_POINT, value, NULL))
        return error_set(error, "%s: '%.60s' is not a hexadecimal number that starts with 0x",
                         trace_column_name(column), text);
    return true;
}

static bool read_mask(const char *text, WarpCell *cell, Error *error)
{
    uint64_t mask = 0;
    cell->has_mask = *text != '\0';
    if (cell->has_mask && !read_hex(COLUMN_MASK, text, &mask, error))
        return false;
    cell->mask = (uint32_t)mask;
    return mask <= UINT32_MAX || error_set(error, "mask: '%.60s' has more than 32 lanes", text);
}

// "file:line" or a bare line; the caller frees the file.
static bool read_line(const char *text, NumberStyle style, InstructionLabel *label, Error *error)
{
    const char *colon = strrchr(text, ':');
    uint64_t line = 0;
    if (*text && (!number_unsigned(colon ? colon + 1 : text, style, &line, NULL) || line > UINT32_MAX))
        return error_set(error, "line: '%.60s' is not of the form file:line", text);
    label->line = (uint32_t)line;
    label->file = colon && colon > text ? text_copy_n(text, (size_t)(colon - text)) : NULL;
    return true;
}

// A guard, as in "@P0 BRA 0x20", is kept at the front of the operands.
static char *whole_text(const char *opcode, const char *operands)
{
    int guard = operands[0] == '@' ? (int)strcspn(operands, " ") : 0;
    const char *rest = operands + guard + (guard && operands[guard]);
    return text_format("%.*s%s%s%s%s", guard, operands, guard ? " " : "", opcode, *rest ? " " : "", rest);
}

static bool read_instruction(const TraceReader *reader, const Row *row, WarpCell *cell, Error *error)
{
    const char *pc = text_of(reader, row, COLUMN_PC);
    InstructionLabel label = {.opcode = text_of(reader, row, COLUMN_INSTRUCTION), .has_pc = *pc != '\0'};
    if ((label.has_pc && !read_hex(COLUMN_PC, pc, &label.pc, error)) ||
        !read_line(text_of(reader, row, COLUMN_LINE), table_number_style(reader->table), &label, error))
        return false;
    char *text = whole_text(label.opcode, text_of(reader, row, COLUMN_OPERANDS));
    label.text = text;
    bool read = !(*text || label.has_pc || label.line) ||
                trace_instruction(reader->trace, label, &cell->instruction, error);
    free(text);
    free((void *)label.file);
    return read;
}

// By its opcode, and its address or line if that is given.
static bool read_awaited(const TraceReader *reader, const Row *row, WarpCell *cell, Error *error)
{
    const char *opcode = text_of(reader, row, COLUMN_WAITS_FOR),
               *at = text_of(reader, row, COLUMN_WAITS_FOR_AT);
    InstructionLabel label = {.opcode = opcode, .text = opcode, .has_pc = text_starts(at, "0x")};
    bool read =
        !*opcode || ((label.has_pc ? read_hex(COLUMN_WAITS_FOR_AT, at, &label.pc, error)
                                   : read_line(at, table_number_style(reader->table), &label, error)) &&
                     trace_instruction(reader->trace, label, &cell->waits_for, error));
    free((void *)label.file);
    return read;
}

bool trace_read_cell(const TraceReader *reader, const Row *row, WarpCell *cell, Error *error)
{
    *cell = WARP_CELL_UNUSED;
    if (!trace_reader_id(reader, row, COLUMN_WARP, ID_NONE, &cell->warp, error))
        return false;

    bool read =
        read_state(text_of(reader, row, COLUMN_STATE), text_of(reader, row, COLUMN_REASON), cell, error) &&
        read_evidence(text_of(reader, row, COLUMN_EVIDENCE), cell, error) &&
        read_mask(text_of(reader, row, COLUMN_MASK), cell, error) &&
        read_instruction(reader, row, cell, error) && read_awaited(reader, row, cell, error);
    return read || error_locate(error, reader->file, row->line);
}

static bool is_unfinished(const char *text, const char *word)
{
    return text_starts(word, text) && strlen(text) < strlen(word);
}

bool trace_cell_could_continue(TraceColumn column, const char *text)
{
    if (column == COLUMN_EVIDENCE)
        return is_unfinished(text, evidence_name(EVIDENCE_MEASURED)) ||
               is_unfinished(text, evidence_name(EVIDENCE_INFERRED));
    if (column != COLUMN_STATE && column != COLUMN_REASON)
        return true;
    bool could = is_unfinished(text, family_name(FAMILY_ELIGIBLE));
    for (WarpState state = 0; state < STATE_COUNT; state++)
        could |= is_unfinished(text, state_name(state));
    return could;
}

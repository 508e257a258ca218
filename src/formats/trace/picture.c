// The typed picture: a header `slot,0,1,2,3` over cells such as "ADD selected", "stalled" or nothing.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/trace/cell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS " \t\n():,/|+"

// Skips a word that people put before a number: "cycle 3", "slot 1", "W2".
static const char *behind_word(const char *text, const char *word)
{
    const char *rest = text;
    while (*word && text_lower(*rest) == *word) {
        rest++;
        word++;
    }
    rest += strspn(rest, " ");
    return text_is_digit(*rest) ? rest : text;
}

static bool names_cycle(const char *name)
{
    return text_is_digit(*behind_word(name, "cycle"));
}

bool trace_is_picture(const Row *header)
{
    if (row_find(header, "slot") < 0 || row_find(header, "cycle") >= 0 || row_find(header, "state") >= 0)
        return false;
    for (size_t index = 0; index < header->count; index++) {
        if (names_cycle(header->fields[index].text))
            return true;
    }
    return false;
}

// The cycle of each column, or CYCLE_NONE for one that is something else.
static bool read_cycles(const TraceReader *reader, Cycle *cycles, Error *error)
{
    const Row *header = table_header(reader->table);
    for (size_t index = 0; index < header->count; index++) {
        const char *name = header->fields[index].text;
        cycles[index] = CYCLE_NONE;
        if (!names_cycle(name) && !(name[0] == '-' && text_is_digit(name[1])))
            continue;
        if (!number_unsigned(behind_word(name, "cycle"), table_number_style(reader->table), &cycles[index],
                             error))
            return error_locate(error, reader->file, header->line);
        if (cycles[index] == CYCLE_NONE)
            return error_at(error, reader->file, header->line, "cycle %s is past the limit", name);
    }
    return true;
}

static bool is_state_word(const char *word, size_t length, WarpState *state)
{
    return state_parse(word, length, state) && *state <= STATE_STALLED;
}

// The words of a cell: a state, with an instruction before or after it and perhaps a reason after it.
typedef struct Words {
    WarpState state;
    char *before;
    char *after;
} Words;

static char *strip(char *text)
{
    text += strspn(text, " \t\n(:,");
    for (size_t length = strlen(text); length > 0 && strchr(" \t\n():,", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool split_at_state(char *text, Words *words, Error *error)
{
    char *found = NULL;
    for (char *word = text; *(word += strspn(word, SEPARATORS));) {
        size_t length =
            text_starts(word, "not selected") ? strlen("not selected") : strcspn(word, SEPARATORS);
        WarpState state;
        if (is_state_word(word, length, &state)) {
            if (found)
                return error_set(error, "two states in one cell: '%.60s'", text);
            *words = (Words){state, text, word + length};
            found = word;
        }
        word += length;
    }
    if (found) {
        *found = '\0';
        words->before = strip(text);
        words->after = strip(words->after);
        return true;
    }
    // A reason alone says that the warp is stalled: "barrier", "FMUL long scoreboard".
    for (char *word = text; *(word += strspn(word, SEPARATORS)); word += strcspn(word, SEPARATORS)) {
        if (state_parse(word, strcspn(word, ")"), &words->state)) {
            *word = '\0';
            words->before = strip(text);
            words->after = word;
            return true;
        }
    }
    const char *last_word = strrchr(text, ' ');
    return trace_refuse_state(last_word ? last_word + 1 : text, error);
}

static bool read_words(Trace *trace, char *text, WarpCell *cell, Error *error)
{
    Words words = {0};
    if (!split_at_state(text, &words, error))
        return false;
    WarpState reason;
    if (state_parse(words.after, strlen(words.after), &reason)) {
        if (words.state != STATE_STALLED)
            return error_set(error, "two states in one cell: %s and %s", state_name(words.state),
                             words.after);
        words.state = reason;
        words.after[0] = '\0';
    }
    if (*words.before && *words.after)
        return error_set(error, "unknown reason '%.60s' after the state", words.after);
    cell->state = (uint8_t)words.state;
    const char *opcode = *words.before ? words.before : words.after;
    return !*opcode || trace_instruction(trace, (InstructionLabel){.opcode = opcode, .text = opcode},
                                         &cell->instruction, error);
}

static bool add_cell(Trace *trace, const char *text, uint32_t warp, TraceRow *placed, Error *error)
{
    WarpCell cell = WARP_CELL_UNUSED;
    cell.warp = warp;
    char *words = text_copy(text);
    text_straighten(words);
    bool read = !*words || strcmp(words, "-") == 0 || read_words(trace, words, &cell, error);
    free(words);
    return read && trace_mark(trace, &cell, &placed->mark, error) && trace_add(trace, placed, error);
}

static bool read_slot(const TraceReader *reader, const Row *row, uint32_t *slot, Error *error)
{
    const char *text = row_text(row, reader->columns[COLUMN_SLOT]);
    const char *number = behind_word(behind_word(text, "slot"), "warp");
    uint64_t value;
    if (!number_unsigned(number, table_number_style(reader->table), &value, NULL) || value >= ID_NONE)
        return error_at(error, reader->file, row->line, "slot: '%.60s' is not the number of a slot", text);
    *slot = (uint32_t)value;
    return true;
}

// Whether the cell's last word could be the start of a state, or the state is still to come.
static bool seems_cut(const char *text)
{
    const char *last_word = strrchr(text, ' ');
    return !last_word || trace_cell_could_continue(COLUMN_STATE, last_word + 1);
}

static size_t first_cycle_column(const Cycle *cycles)
{
    size_t index = 0;
    while (cycles[index] == CYCLE_NONE)
        index++;
    return index;
}

static bool read_row(const TraceReader *reader, const Row *row, const Cycle *cycles, Error *error)
{
    size_t columns = table_header(reader->table)->count;
    TraceRow placed = {.duration = 1};
    uint32_t warp;
    if (!trace_reader_place(reader, row, &placed, error) ||
        !read_slot(reader, row, &placed.place.slot, error) ||
        !trace_reader_id(reader, row, COLUMN_WARP, ID_NONE, &warp, error))
        return false;
    bool cut = row->cut && row->count < columns;
    // Cells past a short row's end are empty, but an empty row still needs one, to show its slot.
    size_t filled = MIN(columns, MAX(row->count, first_cycle_column(cycles) + 1));
    for (size_t index = 0; index < filled; index++) {
        const char *text = row_guarded_text(row, (int)index);
        placed.start = cycles[index];
        if (placed.start == CYCLE_NONE || add_cell(reader->trace, text, warp, &placed, error))
            continue;
        cut = row->cut && index + 1 == row->count && !trace_is_empty(reader->trace) && seems_cut(text);
        if (cut)
            break;
        error_append(error, " (cycle %" PRIu64 ")", placed.start);
        return error_locate(error, reader->file, row->line);
    }
    if (cut)
        notes_add(&trace_about(reader->trace)->facts.warnings,
                  "The last row (line %" PRId64 ") seems cut off; only its whole cells are read.", row->line);
    return true;
}

bool trace_read_picture(TraceReader *reader, Error *error)
{
    Cycle *cycles = alloc_new(table_header(reader->table)->count, sizeof *cycles);
    ReadStep step = read_cycles(reader, cycles, error) ? READ_ITEM : READ_ERROR;
    for (Row row; step == READ_ITEM && (step = trace_reader_next(reader, &row, error)) == READ_ITEM;) {
        if (!read_row(reader, &row, cycles, error))
            step = READ_ERROR;
    }
    free(cycles);
    return step == READ_END;
}

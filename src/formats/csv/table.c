#include "formats/csv/table.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/csv/row.h"
#include "formats/csv/splitter.h"

#include <stdlib.h>
#include <string.h>

enum { STYLE_SAMPLE_BYTES = 64 << 10 };

static const char delimiters[] = ",;\t|";

struct Table {
    Input *input;
    Splitter splitter;
    char delimiter;
    NumberStyle style;
    Row header; // owns its fields and their text
    AsideHandler *on_aside;
    void *context;
    bool allows_stray_quotes, follows_stray_quote;
};

// Returns the delimiter under which the line is a header, or 0.
static char try_header(Splitter *splitter, const char *line, size_t length, HeaderTest *is_header, Row *row)
{
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        if (memchr(line, *delimiter, length) && splitter_split(splitter, *delimiter, line, length, row) &&
            is_header(row))
            return *delimiter;
    }
    return 0;
}

static const char *behind_padding(const char *line)
{
    for (;;) {
        if (*line == ' ' || *line == '"')
            line++;
        else if (line[0] == '\xC2' && line[1] == '\xA0')
            line += 2;
        else
            return line;
    }
}

// What a spreadsheet leaves of a cell that it could not work out: a fault to report, not a comment to skip.
static bool is_failed_cell(const char *text)
{
    static const char *const failures[] = {"#VALUE!", "#N/A",  "#REF!", "#DIV/0!",
                                           "#NAME?",  "#NUM!", "#NULL!"};
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (text_starts(text, failures[i]))
            return true;
    const char *rest = text + strspn(text, "#");
    return rest > text + 1 && *rest && strchr(delimiters, *rest) && rest[strspn(rest, delimiters)];
}

static bool is_comment(const char *line)
{
    const char *start = behind_padding(line);
    return *start == '#' && !is_failed_cell(start);
}

// A lone "#" before a delimiter names an index column.
static bool may_be_header(const char *line)
{
    const char *start = behind_padding(line);
    return *start != '#' || start[1] == '"' || (start[1] && strchr(delimiters, start[1]));
}

bool table_detect(const char *head, size_t length, HeaderTest *is_header)
{
    Splitter splitter;
    splitter_start(&splitter, ',');
    bool found = false;
    for (size_t at = 0, size; at < length && !found; at += size + 1) {
        Row row = {0};
        size = text_line_length(head + at, head + length);
        found = may_be_header(head + at) && try_header(&splitter, head + at, size, is_header, &row);
    }
    splitter_free(&splitter);
    return found;
}

// A spreadsheet pads a comment with delimiters, and quotes the cells of it that hold one or a quote.
static void unwrap_comment(Table *table, const Line *line, Buffer *out)
{
    size_t length = line->length;
    while (length > 0 && strchr(",;\t ", line->text[length - 1]))
        length--;
    bool quoted = line->text[strspn(line->text, " ")] == '"';
    for (const char *delimiter = delimiters; quoted && *delimiter; delimiter++) {
        Row row = {0};
        if (!splitter_split(&table->splitter, *delimiter, line->text, length, &row))
            continue;
        while (row.count > 1 && row.fields[row.count - 1].length == 0)
            row.count--;
        for (size_t i = 0; i < row.count; i++)
            buffer_printf(out, "%s%s", i ? ", " : "", row.fields[i].text);
        return;
    }
    buffer_append(out, line->text, length);
}

static bool report_aside(Table *table, const Line *line, Error *error)
{
    if (!table->on_aside || line->length == 0)
        return true;
    if (!is_comment(line->text))
        return table->on_aside(table->context, line->text, line->number, error);
    Buffer comment = {0};
    unwrap_comment(table, line, &comment);
    splitter_reset(&table->splitter, table->delimiter);
    bool taken = table->on_aside(table->context, text_trim(comment.data), line->number, error);
    buffer_free(&comment);
    return taken;
}

static bool find_header(Table *table, HeaderTest *is_header, Error *error)
{
    Line line = {0};
    while (line.number < TABLE_PREAMBLE_LINE_LIMIT) {
        ReadStep step = input_next_line(table->input, &line, error);
        if (step == READ_ERROR)
            return false;
        if (step == READ_END)
            break;
        Row row = {.line = line.number, .cut = line.cut};
        char delimiter = may_be_header(line.text)
                             ? try_header(&table->splitter, line.text, line.length, is_header, &row)
                             : 0;
        if (delimiter) {
            table->delimiter = delimiter;
            table_set_header(table, &row);
            return true;
        }
        if (!report_aside(table, &line, error))
            return false;
    }
    return error_at(error, input_name(table->input), MAX(line.number, 1), "no header row was found");
}

// The first rows vote: "0,5" proves a decimal comma, "1,234.5" a decimal point.
static bool find_number_style(Table *table, Error *error)
{
    const char *head;
    size_t length;
    if (!input_peek(table->input, &head, &length, error))
        return false;
    size_t votes[NUMBER_UNSURE + 1] = {0};
    for (size_t at = 0, size; at < MIN(length, (size_t)STYLE_SAMPLE_BYTES); at += size + 1) {
        Row row = {0};
        size = text_line_length(head + at, head + length);
        if (!splitter_split(&table->splitter, table->delimiter, head + at, size, &row))
            continue;
        for (size_t i = 0; i < row.count; i++)
            if (strpbrk(row.fields[i].text, ".,"))
                votes[number_style_of(row.fields[i].text)]++;
    }
    splitter_reset(&table->splitter, table->delimiter);
    if (votes[NUMBER_POINT] != votes[NUMBER_COMMA])
        table->style = votes[NUMBER_POINT] > votes[NUMBER_COMMA] ? NUMBER_POINT : NUMBER_COMMA;
    else
        table->style = table->delimiter == ',' ? NUMBER_POINT : NUMBER_UNSURE;
    return true;
}

Table *table_open(Input *input, HeaderTest *is_header, AsideHandler *on_aside, void *context, Error *error)
{
    Table *table = alloc_new(1, sizeof *table);
    *table = (Table){.input = input, .delimiter = ',', .on_aside = on_aside, .context = context};
    splitter_start(&table->splitter, ',');
    if (find_header(table, is_header, error) && find_number_style(table, error))
        return table;
    table_close(table);
    return NULL;
}

void table_close(Table *table)
{
    if (!table)
        return;
    splitter_free(&table->splitter);
    free((void *)table->header.fields);
    free(table);
}

const Row *table_header(const Table *table)
{
    return &table->header;
}

void table_set_header(Table *table, const Row *row)
{
    size_t bytes = row->count * sizeof(Field);
    for (size_t i = 0; i < row->count; i++)
        bytes += row->fields[i].length + 1;
    Field *fields = alloc_new(bytes, 1);
    char *text = (char *)(fields + row->count);
    for (size_t i = 0; i < row->count; i++) {
        text_straighten(memcpy(text, row->fields[i].text, row->fields[i].length));
        fields[i] = (Field){text, strlen(text)};
        text += row->fields[i].length + 1;
    }
    Row header = {fields, row->count, row->line, row->cut};
    free((void *)table->header.fields);
    table->header = header;
}

NumberStyle table_number_style(const Table *table)
{
    return table->style;
}

void table_allow_stray_quotes(Table *table, bool allow)
{
    table->allows_stray_quotes = allow;
}

static bool is_banner(const char *line)
{
    if (line[0] != '=' || line[1] != '=')
        return false;
    const char *end = line + 2;
    while (text_is_letter(*end) || text_is_digit(*end))
        end++;
    return end > line + 2 && end[0] == '=' && end[1] == '=';
}

// Markdown's fence around a table, and the rules of a table that is drawn with bars.
static bool is_markup(const char *line)
{
    if (line[0] == '|' || line[0] == '+')
        return !line[strspn(line, "|+-: ")] && strstr(line, "--");
    return line[0] == '`' && text_starts(line, "```");
}

static bool is_empty(const Row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (row->fields[i].length)
            return false;
    return true;
}

static bool read_row(Table *table, Line *line, Row *row, Error *error)
{
    const char *name = input_name(table->input);
    row->line = line->number;
    SplitStep split;
    while ((split = splitter_feed(&table->splitter, line->text, line->length, row)) == SPLIT_INSIDE_QUOTES) {
        ReadStep step = input_next_line(table->input, line, error);
        if (step == READ_ERROR)
            return false;
        if (step == READ_END)
            break;
    }
    row->cut = line->cut;
    table->follows_stray_quote = split == SPLIT_BAD_QUOTE && table->allows_stray_quotes &&
                                 line->number == row->line && splitter_salvage(&table->splitter, row);
    if (split == SPLIT_ROW || table->follows_stray_quote)
        return true;
    if (split == SPLIT_INSIDE_QUOTES && line->cut && line->number == row->line)
        return error_at(
            error, name, row->line,
            "an open quote: the file is cut off inside it. Delete this last line to open the rest");
    if (split == SPLIT_INSIDE_QUOTES || line->number > row->line)
        return error_at(error, name, row->line,
                        "an open quote: the quoted field that starts here is never closed");
    if (split == SPLIT_TOO_LARGE)
        return error_at(error, name, row->line, "the row has more than the limit of %d columns",
                        TABLE_COLUMN_LIMIT);
    return error_at(error, name, row->line,
                    "a stray quote: put the whole field in quotes, and double each quote inside it");
}

ReadStep table_next(Table *table, Row *row, Error *error)
{
    for (;;) {
        Line line;
        ReadStep step = input_next_line(table->input, &line, error);
        if (step != READ_ITEM)
            return step;
        // The rest of a row with a stray quote, where its field ended in a line break.
        if (table->follows_stray_quote && line.text[0] == '"' && line.text[1] == table->delimiter)
            continue;
        if (is_comment(line.text) || is_banner(line.text) || is_markup(line.text)) {
            if (!report_aside(table, &line, error))
                return READ_ERROR;
        } else if (!read_row(table, &line, row, error)) {
            return READ_ERROR;
        } else if (!is_empty(row)) {
            return READ_ITEM;
        }
    }
}

int row_find(const Row *row, const char *name)
{
    for (size_t i = 0; i < row->count; i++)
        if (text_same_name(row->fields[i].text, name))
            return (int)i;
    return -1;
}

const char *row_guarded_text(const Row *row, int column)
{
    const char *text = row_text(row, column);
    return text + (text[0] == '\'' && csv_needs_guard(text + 1));
}

static bool blame_field(const Table *table, const Row *row, int column, Error *error)
{
    if (error)
        error_at(error, input_name(table->input), row->line, "%.60s: %s", row_text(&table->header, column),
                 error->message);
    return false;
}

bool table_integer(const Table *table, const Row *row, int column, int64_t *value, Error *error)
{
    return number_integer(row_text(row, column), table->style, value, error) ||
           blame_field(table, row, column, error);
}

bool table_unsigned(const Table *table, const Row *row, int column, uint64_t *value, Error *error)
{
    return number_unsigned(row_text(row, column), table->style, value, error) ||
           blame_field(table, row, column, error);
}

bool table_real(const Table *table, const Row *row, int column, double *value, Error *error)
{
    return number_real(row_text(row, column), table->style, value, error) ||
           blame_field(table, row, column, error);
}

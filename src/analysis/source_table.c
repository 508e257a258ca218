#include "analysis/source_table.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "program/suppose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LINES = 3 }; // that are shown to each side of a line that ran

bool source_table_applies(const RunFacts *facts)
{
    const Program *program = facts->program;
    return program && program->kind == PROGRAM_SASS && program->file_count > 0 &&
           program->files[program_main_file(program)].lines;
}

static size_t indent_of(const char *text)
{
    return strspn(text, " \t");
}

static bool opens_loop(const char *text)
{
    static const char *const words[] = {"for", "while", "do"};
    text += indent_of(text);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncmp(text, words[i], strlen(words[i])) == 0 && !text_is_name_character(text[strlen(words[i])]))
            return true;
    return false;
}

// A loop's body is what is indented under it.
static double blame_of_loop(const SourceFile *file, const BlameRow *const *by_line, uint32_t line)
{
    if (!opens_loop(file->lines[line - 1]))
        return NAN;
    size_t indent = indent_of(file->lines[line - 1]);
    double sum = by_line[line] ? by_line[line]->blame : 0;
    while (++line <= file->line_count) {
        const char *text = file->lines[line - 1];
        if (indent_of(text) <= indent && !strchr("{#", text[indent_of(text)]))
            break;
        sum += by_line[line] ? by_line[line]->blame : 0;
    }
    return sum > 0 ? fmin(sum, 1) : NAN;
}

static void add_row(SourceTable *table, SourceRow row)
{
    ARRAY_PUSH(table->rows, table->count, table->capacity, row);
}

static void add_file(SourceTable *table, const SourceFile *file)
{
    const BlameRow **by_line = (const BlameRow **)alloc_new((size_t)file->line_count + 1, sizeof *by_line);
    for (const BlameRow *row = table->blame.lines; row && row < table->blame.lines + table->blame.line_count;
         row++)
        if (row->file == file->path && row->line <= file->line_count)
            by_line[row->line] = row;
    uint32_t last_shown = 0;
    for (uint32_t line = 1; line <= file->line_count; line++) {
        bool is_near = false;
        for (uint32_t other = line - MIN(line - 1, CONTEXT_LINES);
             other <= MIN(line + CONTEXT_LINES, file->line_count); other++)
            is_near |= by_line[other] != NULL;
        if (!is_near)
            continue;
        if (last_shown == 0 && table->count > 0)
            add_row(table,
                    (SourceRow){.kind = SOURCE_FILE, .text = path_base_name(file->path), .loop_blame = NAN});
        else if (last_shown && last_shown + 1 < line)
            add_row(table, (SourceRow){.kind = SOURCE_GAP, .text = "", .loop_blame = NAN});
        add_row(table, (SourceRow){SOURCE_LINE, file->path, line, file->lines[line - 1], by_line[line],
                                   blame_of_loop(file, by_line, line)});
        last_shown = line;
    }
    free((void *)by_line);
}

void source_table_init(SourceTable *table, const Timeline *timeline)
{
    const Program *program = timeline_facts(timeline)->program;
    *table = (SourceTable){.blame = blame_new(timeline)};
    uint32_t main_file = program_main_file(program);
    add_file(table, &program->files[main_file]);
    for (uint32_t file = 0; file < program->file_count; file++)
        if (file != main_file)
            add_file(table, &program->files[file]);
    BlameRow worst;
    if (blame_culprits(&table->blame, &worst, 1) > 0)
        table->hottest = source_table_find(table, worst.file, worst.line);
    table->hottest = table->hottest < table->count ? table->hottest : 0;
}

void source_table_free(SourceTable *table)
{
    blame_free(&table->blame);
    free(table->rows);
}

size_t source_table_find(const SourceTable *table, const char *file, uint32_t line)
{
    size_t index = 0;
    while (index < table->count &&
           (line == 0 || table->rows[index].line != line || table->rows[index].file != file))
        index++;
    return index;
}

size_t source_table_row_of(const SourceTable *table, uint32_t instruction)
{
    const InstructionLabel *label = facts_instruction(timeline_facts(table->blame.timeline), instruction);
    return label ? source_table_find(table, label->file, label->line) : table->count;
}

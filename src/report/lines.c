#include "report/lines.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LINES_SHOWN = 8, CODE_COLUMNS = 44 };
static const double LEAST_SHOWN = 0.005;

static ShortText or_blank(double value, ShortText (*format)(double))
{
    return isnan(value) ? (ShortText){""} : format(value);
}

static void add_code(const Blame *blame, const BlameRow *row, Buffer *out)
{
    const RunFacts *facts = timeline_facts(blame->timeline);
    const InstructionLabel *label = &facts->instructions[row->instruction];
    const char *source = facts->program ? program_line_text(facts->program, row->file, row->line) : NULL;
    Buffer code = {0};
    if (row->line)
        blame_say_place(blame, row, &code);
    else if (label->has_pc)
        buffer_printf(&code, "0x%04" PRIx64, label->pc);
    char *text = text_copy(source ? source : label->text);
    buffer_printf(&code, "%*s%s", code.length ? MAX(1, 9 - (int)code.length) : 0, "", text_trim(text));
    for (char *at = code.data; *at; at++)
        *at = text_is_space(*at) ? ' ' : *at;
    buffer_truncate(&code, unicode_fit(code.data, CODE_COLUMNS));
    unicode_add_padded(out, code.data, CODE_COLUMNS);
    buffer_free(&code);
    free(text);
}

void report_add_lines(Buffer *out, const Blame *blame)
{
    BlameRow worst[LINES_SHOWN];
    size_t count = blame_culprits(blame, worst, LINES_SHOWN);
    if (count > 0)
        buffer_printf(out, "\n%-*s %7s %8s %7s\n", CODE_COLUMNS + 10,
                      "Where the time goes: issues, and the bubbles caused", "lanes", "sectors", "passes");
    for (const BlameRow *row = worst; row < worst + count && row->blame >= LEAST_SHOWN; row++) {
        buffer_printf(out, "  %6s  ", units_percent(row->blame).text);
        add_code(blame, row, out);
        buffer_printf(out, " %7s %8s %7s", or_blank(blame_lane_utilisation(row), units_percent).text,
                      or_blank(blame_sectors_per_request(row), units_real).text,
                      or_blank(blame_bank_conflict_ways(row), units_real).text);
        while (out->data[out->length - 1] == ' ')
            buffer_truncate(out, out->length - 1);
        buffer_add_char(out, '\n');
    }
}

static json_t *row_json(const BlameRow *row)
{
    return json_pack("{s:o, s:o, s:f, s:I, s:o, s:o, s:o}", "file", report_json_text(row->file), "line",
                     row->line ? json_integer(row->line) : json_null(), "blame", row->blame, "instructions",
                     (json_int_t)row->issues, "lane_utilisation",
                     report_json_real(blame_lane_utilisation(row)), "sectors_per_request",
                     report_json_real(blame_sectors_per_request(row)), "bank_conflict_ways",
                     report_json_real(blame_bank_conflict_ways(row)));
}

static int by_blame(const void *first, const void *second)
{
    const double *a = *(const double *const *)first, *b = *(const double *const *)second;
    return *a != *b ? (*a < *b) - (*a > *b) : (a > b) - (a < b);
}

static json_t *instructions_json(const Blame *blame)
{
    const RunFacts *facts = timeline_facts(blame->timeline);
    const double **order = (const double **)alloc_new((size_t)facts->instruction_count + 1, sizeof *order);
    for (uint32_t index = 0; index < facts->instruction_count; index++)
        order[index] = &blame->shares[index];
    qsort((void *)order, facts->instruction_count, sizeof *order, by_blame);
    json_t *table = json_array();
    for (uint32_t rank = 0; rank < facts->instruction_count; rank++) {
        BlameRow row = blame_of_instruction(blame, (uint32_t)(order[rank] - blame->shares));
        const InstructionLabel *label = &facts->instructions[row.instruction];
        if (!row.traits)
            continue;
        json_t *json = row_json(&row);
        uint64_t pc = facts->program ? facts->program->instructions[row.instruction].pc : label->pc;
        json_object_set_new(json, "pc",
                            facts->program || label->has_pc ? json_integer((json_int_t)pc) : json_null());
        json_object_set_new(json, "text", report_json_text(label->text));
        json_array_append_new(table, json);
    }
    free((void *)order);
    return table;
}

void report_set_lines(json_t *report, const Blame *blame)
{
    json_t *lines = json_array();
    for (size_t index = 0; index < blame->line_count; index++)
        json_array_append_new(lines, row_json(&blame->lines[index]));
    json_object_set_new(report, "lines", lines);
    json_object_set_new(report, "instruction_table", instructions_json(blame));
}

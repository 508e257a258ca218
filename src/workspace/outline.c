#include "workspace/outline.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/sketch/steps.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_GUARD = 500, DEEPEST_LET = 8 };

static const ScriptLine *line_numbered(const Script *script, int number)
{
    size_t low = 0, high = script->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (script->lines[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return &script->lines[low];
}

// The latest `let` of that name above the line `below`, or NULL.
static const ScriptLine *find_let(const Script *script, const ScriptLine *below, const char *name)
{
    for (const ScriptLine *line = below; line > script->lines;) {
        line--;
        if (text_same(line->word, "let") && text_starts(line->rest, name) &&
            !text_is_name_character(line->rest[strlen(name)]))
            return line;
    }
    return NULL;
}

// Writes out the lets that are no settings, such as `let i = gid`. False if that grows too long.
static bool spell_out(const Script *script, const ScriptLine *line, const char *text,
                      const Settings *settings, int depth, Buffer *out)
{
    while (*text && out->length <= LONGEST_GUARD) {
        size_t length = 0;
        while (text_is_name_character(text[length]) || text[length] == '.')
            length++;
        char name[EXPR_MAX_NAME];
        text_print(name, sizeof name, "%.*s", (int)length, text);
        const ScriptLine *let =
            length && !settings_find_let(settings, name) ? find_let(script, line, name) : NULL;
        if (let) {
            const char *value = let->rest + length + strspn(let->rest + length, " \t=:");
            buffer_add_char(out, '(');
            if (depth == DEEPEST_LET || !spell_out(script, let, value, settings, depth + 1, out))
                return false;
            buffer_add_char(out, ')');
        } else {
            buffer_append(out, text, MAX(length, 1));
        }
        text += MAX(length, 1);
    }
    return out->length <= LONGEST_GUARD;
}

// Whether every thread meets this `if`, and its answer depends on the thread's place alone.
static bool is_guard(const SketchSteps *sketch, const Step *step)
{
    for (uint32_t outer = step->parent; outer != STEP_NONE; outer = sketch->steps[outer].parent) {
        const Step *loop = &sketch->steps[outer];
        if (loop->kind != STEP_LOOP || (loop->value && !loop->fixed_count))
            return false;
    }
    uint64_t slots = expr_slots_read(step->value);
    return slots != 0 && slots >> SLOT_COUNTERS == 0;
}

static char *read_guard(const Script *script, const ScriptLine *line, const Settings *settings)
{
    char *condition = script_condition(line);
    Buffer guard = {0};
    bool is_whole = spell_out(script, line, text_trim(condition), settings, 0, &guard);
    free(condition);
    if (!is_whole)
        buffer_free(&guard);
    return guard.data;
}

// NULL for an `end`, and for an `else` with nothing under it.
static char *steering_text(const Step *step, const ScriptLine *line)
{
    if (step->kind == STEP_LOOP)
        return text_copy(line->text);
    if (step->kind == STEP_ELSE)
        return step[1].kind == STEP_END_IF ? NULL : text_copy("else");
    if (step->kind != STEP_IF)
        return NULL;
    char *condition = script_condition(line), *text = text_format("if %s", text_trim(condition));
    free(condition);
    return text;
}

static void add_rows(Outline *outline, const SketchSteps *sketch, const Script *script,
                     const Settings *settings)
{
    uint32_t next = 0;
    for (const Step *step = sketch->steps; step < sketch->steps + sketch->count; step++) {
        const ScriptLine *line = line_numbered(script, step->line);
        if (step->kind == STEP_ELSE)
            line = &script->lines[line_numbered(script, sketch->steps[step->opener].line)->closer];
        OutlineRow row = {steering_text(step, line), next, (uint32_t)line->number, step->depth};
        if (step->kind <= STEP_EXIT)
            outline->row_of[next++] = (uint32_t)outline->count;
        else if (!row.steering)
            continue;
        outline->steering_count += row.steering != NULL;
        ARRAY_PUSH(outline->rows, outline->count, outline->capacity, row);
        if (step->kind == STEP_IF && !outline->guard && is_guard(sketch, step)) {
            outline->guard = read_guard(script, line, settings);
            outline->guard_row = outline->guard ? row.steering : NULL;
        }
    }
}

void outline_read(Outline *outline, const Program *program, const Buffer *text, const Settings *settings)
{
    Script script;
    *outline = (Outline){0};
    if (script_parse(&script, "", text->data, text->length, &(Error){0})) {
        outline->row_of = alloc_new(program->instruction_count, sizeof *outline->row_of);
        add_rows(outline, program->behaviour, &script, settings);
    }
    script_free(&script);
}

void outline_free(Outline *outline)
{
    for (size_t i = 0; i < outline->count; i++)
        free(outline->rows[i].steering);
    free(outline->rows);
    free(outline->row_of);
    free(outline->guard);
    *outline = (Outline){0};
}

OutlineRow outline_row(const Outline *outline, uint32_t row)
{
    return outline->rows ? outline->rows[row] : (OutlineRow){.instruction = row};
}

uint32_t outline_row_of(const Outline *outline, uint32_t instruction)
{
    return outline->rows ? outline->row_of[instruction] : instruction;
}

OutlineText outline_text(const OutlineRow *row, const RunFacts *facts)
{
    OutlineText out;
    text_print(out.text, sizeof out.text, "%*s%s", 2 * (int)row->depth, "",
               row->steering ? row->steering : facts->instructions[row->instruction].text);
    return out;
}

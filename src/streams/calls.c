// Writes out a stream program's loops, conditions and threads.
#include "streams/calls.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES_READ = 10 * STREAM_PROGRAM_MAX_CALLS };

typedef struct {
    CallList *list;
    const Script *script;
    Scope scope;
    size_t lines_read;
    Error *error;
} CallReader;

static bool read_lines(CallReader *reader, size_t first, size_t end, bool in_block);

uint32_t calls_name(CallList *list, const char *name)
{
    char *lower = text_copy(name);
    text_make_lower(lower);
    uint32_t id = interner_add_text(list->names, lower);
    free(lower);
    return strcmp(name, "0") == 0 ? NAME_DEFAULT : id;
}

static bool fail_at(CallReader *reader, size_t index)
{
    return error_locate(reader->error, reader->script->name, reader->script->lines[index].number);
}

static bool count_line(CallReader *reader, size_t index)
{
    if (++reader->lines_read <= MAX_LINES_READ && reader->list->count <= STREAM_PROGRAM_MAX_CALLS)
        return true;
    error_set(reader->error, "with its loops written out the program is over the limit of %s calls",
              units_count(STREAM_PROGRAM_MAX_CALLS).text);
    return fail_at(reader, index);
}

static bool read_body(CallReader *reader, size_t index)
{
    return read_lines(reader, index + 1, reader->script->lines[index].closer, true);
}

static bool evaluate(CallReader *reader, const char *text, int64_t *value)
{
    Buffer expanded = {0};
    bool known = script_expand(text, scope_resolve, &reader->scope, &expanded, reader->error) &&
                 scope_evaluate(&reader->scope, buffer_text(&expanded), value, reader->error);
    buffer_free(&expanded);
    return known;
}

static bool read_repeat(CallReader *reader, size_t index)
{
    RepeatHeader header;
    Scope *scope = &reader->scope;
    size_t names = scope->count;
    int64_t count = 0;
    if (!repeat_header_read(reader->script->lines[index].rest, &header, reader->error) ||
        (header.forever &&
         !error_set(reader->error, "a stream program cannot repeat for ever; give a count")) ||
        !evaluate(reader, header.count, &count) ||
        (*header.counter && !scope_bind(scope, header.counter, (ExprName){0}, reader->error)))
        return fail_at(reader, index);
    for (int64_t pass = 0; pass < count; pass++) {
        if (*header.counter)
            scope->bindings[names].meaning.constant = (double)pass;
        if (!count_line(reader, index) || !read_body(reader, index))
            return false;
    }
    scope_leave(scope, names);
    return true;
}

static bool read_if(CallReader *reader, size_t index)
{
    for (; reader->script->lines[index].closer; index = reader->script->lines[index].closer) {
        char *condition = script_condition(&reader->script->lines[index]);
        int64_t holds = 1;
        bool known = !condition || evaluate(reader, condition, &holds);
        free(condition);
        if (!known)
            return fail_at(reader, index);
        if (holds)
            return read_body(reader, index);
    }
    return true;
}

static bool read_call(CallReader *reader, size_t index)
{
    const ScriptLine *line = &reader->script->lines[index];
    CallList *list = reader->list;
    Call call = {.line = line->number, .next = list->count + 1};
    Buffer text = {0};
    bool read = script_expand(line->text, scope_resolve, &reader->scope, &text, reader->error) &&
                call_parse(list, text.data, &call, reader->error);
    buffer_free(&text);
    if (!read)
        return fail_at(reader, index);
    size_t place = ARRAY_PUSH(list->calls, list->count, list->capacity, call);
    if (line->closer && !read_body(reader, index))
        return false;
    list->calls[place].next = list->count;
    return true;
}

static bool read_line(CallReader *reader, size_t index, bool in_block)
{
    const ScriptLine *line = &reader->script->lines[index];
    if (text_same(line->word, "repeat"))
        return read_repeat(reader, index);
    if (text_same(line->word, "if"))
        return read_if(reader, index);
    if (scope_declares(line))
        return scope_declare(&reader->scope, line, in_block, reader->error) || fail_at(reader, index);
    return read_call(reader, index);
}

static bool read_lines(CallReader *reader, size_t first, size_t end, bool in_block)
{
    size_t names = reader->scope.count;
    for (size_t index = first; index < end; index = script_block_end(reader->script, index) + 1)
        if (!read_line(reader, index, in_block) || !count_line(reader, index))
            return false;
    scope_leave(&reader->scope, names);
    return true;
}

bool calls_read(CallList *list, const char *text, size_t length, const Settings *overrides,
                Settings *effective, Error *error)
{
    static const char *const fixed_names[] = {"default", "legacy", "per-thread",
                                              "device"}; // as NAME_ lists them
    list->names = interner_new();
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
        calls_name(list, fixed_names[i]);
    Script script;
    CallReader reader = {.list = list, .script = &script, .scope = {.overrides = overrides}, .error = error};
    bool read =
        script_parse(&script, list->file, text, length, error) && read_lines(&reader, 0, script.count, false);
    if (read)
        scope_effective(&reader.scope, effective);
    scope_free(&reader.scope);
    script_free(&script);
    return read;
}

void calls_free(CallList *list)
{
    interner_free(list->names);
    free(list->calls);
}

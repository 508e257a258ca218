#include "program/script/scope.h"

#include "base/alloc.h"
#include "base/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Names carry their values as doubles, which hold whole numbers exactly up to here.
#define LARGEST_LET (INT64_C(1) << 53)

void scope_free(Scope *scope)
{
    scope_leave(scope, 0);
    free(scope->bindings);
}

static const Binding *find_binding(const Binding *bindings, size_t count, const char *name)
{
    while (count--)
        if (text_same(bindings[count].name, name))
            return &bindings[count];
    return NULL;
}

static int64_t warp_size(const Scope *scope)
{
    int64_t declared = settings_number(&scope->declared, SETTING_WARP_SIZE, WARP_LANES);
    return scope->overrides ? settings_number(scope->overrides, SETTING_WARP_SIZE, declared) : declared;
}

bool scope_check_warp_size(const Scope *scope, Error *error)
{
    return !scope->warp_size_read || scope->warp_size_read == warp_size(scope) ||
           error_set(error, "set warp-size above the first use of warpSize");
}

bool scope_resolve(void *context, const char *name, ExprName *meaning, Error *error)
{
    Scope *scope = context;
    const Binding *binding = find_binding(scope->bindings, scope->count, name);
    if (!binding)
        binding = find_binding(scope->builtins, scope->builtin_count, name);
    if (binding) {
        *meaning = binding->meaning;
        if (scope->builtin_count && text_same(name, "warpSize")) {
            meaning->constant = (double)warp_size(scope);
            scope->warp_size_read = scope->warp_size_read ? scope->warp_size_read : warp_size(scope);
        }
        return true;
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < scope->count; i++)
        suggestion_offer(&suggestion, scope->bindings[i].name);
    for (size_t i = 0; i < scope->builtin_count; i++)
        suggestion_offer(&suggestion, scope->builtins[i].name);
    error_set(error, "unknown name '%s'", name);
    if (!suggestion.best)
        return error_append(error, "; define it above with 'let %s = ...'", name);
    return suggestion_explain(&suggestion, error);
}

bool scope_evaluate(Scope *scope, const char *text, int64_t *value, Error *error)
{
    return number_typed_integer(text, value, NULL) ||
           expr_evaluate_integer(text, scope_resolve, scope, value, error);
}

bool scope_bind(Scope *scope, const char *name, ExprName meaning, Error *error)
{
    if (!script_is_name(name))
        return error_set(error, "'%.64s' cannot be a name: use letters, digits and '_'", name);
    if (find_binding(scope->bindings, scope->count, name))
        return error_set(error, "'%s' is already defined", name);
    if (find_binding(scope->builtins, scope->builtin_count, name))
        return error_set(error, "'%s' is a built-in name; choose another", name);
    if (scope->count == SCOPE_MAX_NAMES)
        return error_set(error, "more than %d names", SCOPE_MAX_NAMES);
    Binding binding = {.meaning = meaning};
    text_assign(binding.name, sizeof binding.name, name);
    if (meaning.definition)
        binding.meaning.definition = text_copy(meaning.definition);
    ARRAY_PUSH(scope->bindings, scope->count, scope->capacity, binding);
    return true;
}

void scope_leave(Scope *scope, size_t count)
{
    while (scope->count > count)
        free((char *)scope->bindings[--scope->count].meaning.definition);
}

// A flag pasted from a command line keeps its dashes.
static SettingId setting_of(const ScriptLine *line)
{
    return setting_find(line->word + strspn(line->word, "-"));
}

bool scope_declares(const ScriptLine *line)
{
    return text_same(line->word, "let") || setting_of(line) != SETTING_COUNT;
}

static bool varies(Scope *scope, const char *definition)
{
    Expr *expr = expr_compile(definition, scope_resolve, scope, NULL);
    bool reads_slots = expr && expr_slots_read(expr) != 0;
    expr_free(expr);
    return reads_slots;
}

static bool define(Scope *scope, const char *name, const char *definition, bool in_block, Error *error)
{
    if (varies(scope, definition))
        return scope_bind(scope, name, (ExprName){.definition = definition}, error);
    int64_t value;
    if (!scope_evaluate(scope, definition, &value, error))
        return false;
    const Let *chosen = scope->overrides && !in_block ? settings_find_let(scope->overrides, name) : NULL;
    if (chosen)
        value = chosen->value;
    else if (scope->overrides && !in_block && setting_find(name) != SETTING_COUNT)
        value = settings_number(scope->overrides, setting_find(name), value);
    if (value > LARGEST_LET || value < -LARGEST_LET)
        return error_set(error, "%.64s is %" PRId64 ", beyond the limit of 2^53", name, value);
    return scope_bind(scope, name, (ExprName){.constant = (double)value}, error) &&
           (in_block || settings_set_let(&scope->declared, name, value, error));
}

static bool declare_let(Scope *scope, const char *text, bool in_block, Error *error)
{
    size_t length = strcspn(text, "= \t");
    const char *definition = text + length + strspn(text + length, " \t");
    definition += *definition == '=';
    definition += strspn(definition, " \t");
    if (!length || !*definition)
        return error_set(error, "expected 'let NAME = VALUE'");
    char *name = text_copy_n(text, length);
    bool defined = define(scope, name, definition, in_block, error);
    free(name);
    return defined;
}

static char *unquoted(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || (text[0] != '\'' && text[0] != '"') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static bool set(Scope *scope, SettingId id, char *value, Error *error)
{
    if (text_same(setting_info(id)->syntax, "CYCLES") && text_ends(value, " cycles"))
        value[strlen(value) - strlen(" cycles")] = '\0';
    Error refusal = {0};
    if (settings_parse(&scope->declared, id, value, &refusal))
        return true;
    int64_t number;
    char digits[24];
    if (!expr_evaluate_integer(value, scope_resolve, scope, &number, NULL))
        return error_set(error, "%s", refusal.message);
    if (settings_parse(&scope->declared, id, text_print(digits, sizeof digits, "%" PRId64, number), &refusal))
        return true;
    return error_set(error, "%s", refusal.message); // a file's fault, whatever kind a flag's would be
}

bool scope_declare(Scope *scope, const ScriptLine *line, bool in_block, Error *error)
{
    SettingId id = setting_of(line);
    if (id == SETTING_COUNT)
        return declare_let(scope, line->rest, in_block, error);
    const SettingInfo *info = setting_info(id);
    if (in_block)
        return error_set(error, "'%s' holds for the whole run, so it cannot stand inside a block",
                         info->name);
    if (!*line->rest)
        return error_set(error, "expected '%s %s'", info->name, info->syntax);
    Buffer value = {0};
    bool done = script_expand(line->rest, scope_resolve, scope, &value, error) &&
                set(scope, id, unquoted(value.data), error);
    buffer_free(&value);
    return done;
}

void scope_effective(const Scope *scope, Settings *effective)
{
    Settings chosen = scope->overrides ? *scope->overrides : (Settings){0};
    chosen.let_count = 0; // those that the file has are in `declared` already
    for (int i = 0; i < scope->declared.let_count; i++)
        settings_unset(&chosen, scope->declared.lets[i].name); // a flag of that name was meant for the let
    *effective = scope->declared;
    settings_merge(effective, &chosen);
}

void scope_offer_words(Suggestion *suggestion)
{
    static const char *const words[] = {"let", "repeat", "if", "else", "end"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        suggestion_offer(suggestion, words[i]);
    for (int id = 0; id < SETTING_COUNT; id++)
        suggestion_offer(suggestion, setting_info((SettingId)id)->name);
}

// The last word of `text`, if another comes before it.
static char *last_word(char *text)
{
    char *word = text + strlen(text);
    while (word > text && !text_is_space(word[-1]))
        word--;
    return word > text ? word : NULL;
}

static void cut_at(char *text, char *end)
{
    *end = '\0';
    text_trim(text);
}

bool repeat_header_read(const char *text, RepeatHeader *header, Error *error)
{
    char *count = header->count;
    text_assign(count, sizeof header->count, text);
    header->counter[0] = '\0';
    if (text_ends(count, ":"))
        cut_at(count, count + strlen(count) - 1);
    char *word = last_word(count);
    if (word) {
        char name[2 * EXPR_MAX_NAME];
        text_assign(name, sizeof name, word);
        size_t before = (size_t)(word - count);
        while (text_is_space(count[before - 1]))
            before--;
        if (before > 2 && text_is_space(count[before - 3]) && text_starts(count + before - 2, "as")) {
            if (!script_is_name(name))
                return error_set(error, "'%s' cannot be a counter's name: use letters, digits and '_'", name);
            text_assign(header->counter, sizeof header->counter, name);
            cut_at(count, count + before - 2);
        }
    }
    word = last_word(count);
    if (word && text_same(word, "times"))
        cut_at(count, word);
    header->forever = text_same(count, "forever");
    int64_t number;
    if (number_typed_integer(count, &number, NULL) && number < 0)
        return error_set(error, "a loop cannot run %s times", count);
    return *count || error_set(error, "expected 'repeat COUNT' or 'repeat COUNT as NAME'");
}

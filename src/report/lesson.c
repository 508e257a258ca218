#include "report/lesson.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/json.h"
#include "program/script/expr.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 256 };

// Where an expression's names are looked up.
typedef struct {
    Run *run;
    json_t *values;
    json_t *baseline_values; // or NULL
    Progress *progress;
    bool has_unknown;
    Buffer *figures; // if not NULL, gets each name that is looked up, with its value
} LessonScope;

typedef struct {
    int decimals; // -1: as many as it needs
    bool is_percent;
} LessonFormat;

// Takes the run to its end.
static json_t *values_of(Run *run, Progress *progress, Error *error)
{
    return !run_is_modelled(run) || run_finish(run, progress, error) ? lesson_values(run) : NULL;
}

static const json_t *look_up(const LessonScope *scope, const char *name, Error *error)
{
    const char *prefix = "baseline.";
    if (!text_starts(name, prefix))
        return report_json_at(scope->values, name, error);
    if (!scope->baseline_values)
        error_set(error, "'%s' needs a baseline, but this step has pinned none", name);
    return report_json_at(scope->baseline_values, name + strlen(prefix), error);
}

static bool resolve(void *context, const char *name, ExprName *meaning, Error *error)
{
    LessonScope *scope = context;
    const json_t *value = look_up(scope, name, error);
    if (!value)
        return false;
    scope->has_unknown |= json_is_null(value);
    *meaning = (ExprName){.constant = json_is_number(value)  ? json_number_value(value)
                                      : json_is_array(value) ? (double)json_array_size(value)
                                                             : !json_is_false(value)};
    if (scope->figures)
        buffer_printf(scope->figures, json_is_null(value) ? "%s%s is unknown" : "%s%s is %.10g",
                      scope->figures->length ? ", " : "", name, meaning->constant);
    return !(json_is_string(value) || json_is_object(value)) ||
           error_set(error, "'%s' is not a number", name);
}

// NaN if it rests on an unknown.
static bool evaluate(LessonScope *scope, const char *expression, double *value, Error *error)
{
    scope->has_unknown = false;
    bool is_good = expr_evaluate_real(expression, resolve, scope, value, error);
    if (scope->has_unknown)
        *value = NAN;
    return is_good || scope->has_unknown;
}

static void add_number(Buffer *out, double value, LessonFormat format)
{
    bool is_whole =
        fabs(value) < 1e18 && (format.decimals == 0 || (format.decimals < 0 && value == round(value)));
    if (isnan(value))
        buffer_add(out, "unknown");
    else if (format.is_percent && format.decimals < 0)
        buffer_add(out, units_percent(value).text);
    else if (format.is_percent)
        buffer_printf(out, "%.*f%%", format.decimals, value * 100);
    else if (is_whole && fabs(value) >= 10000)
        buffer_add(out, units_count(llround(value)).text);
    else if (is_whole || format.decimals >= 0)
        buffer_printf(out, "%.*f", is_whole ? 0 : format.decimals, value);
    else
        buffer_add(out, units_real(value).text);
}

// A name alone may stand for a word, or a list of words.
static bool add_words(const LessonScope *scope, const char *name, Buffer *out)
{
    const json_t *value = look_up(scope, name, NULL);
    if (json_is_string(value))
        buffer_add(out, json_string_value(value));
    for (size_t i = 0; json_is_string(json_array_get(value, i)); i++)
        buffer_printf(out, "%s%s", i ? " and " : "", json_string_value(json_array_get(value, i)));
    return json_is_string(value) || json_is_string(json_array_get(value, 0));
}

static bool add_expression(LessonScope *scope, const char *expression, LessonFormat format, Buffer *out,
                           Error *error)
{
    double value;
    if (add_words(scope, expression, out))
        return true;
    if (!evaluate(scope, expression, &value, error))
        return false;
    add_number(out, value, format);
    return true;
}

// Ends `text` before the keyword, and returns what follows it; NULL if it has none.
static char *cut_at(char *text, const char *keyword)
{
    char *found = strstr(text, keyword);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(keyword);
}

static bool read_changes(char *changes, Settings *settings, Error *error)
{
    char *rest = NULL;
    for (char *name = strtok_r(changes, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const char *value = cut_at(name, "=");
        if (!value)
            return error_set(error, "'with' takes NAME=VALUE, not '%s'", name);
        if (!settings_set(settings, name, value, error))
            return false;
    }
    return true;
}

// The same input under other settings. The caller releases the scope's values.
static bool rerun(const LessonScope *scope, const Settings *overrides, LessonScope *other, Error *error)
{
    *other = *scope;
    other->values = NULL;
    Run *run = run_new(scope->run->document, overrides, scope->progress, error);
    if (!run)
        return false;
    if (run_finish(run, scope->progress, error))
        other->values = lesson_values(run);
    run_release(run);
    return other->values != NULL;
}

// "warps=1:40 where issue_efficiency > 0.99"
static bool add_first(const LessonScope *scope, char *search, Settings *overrides, Buffer *out, Error *error)
{
    const char *condition = cut_at(search, " where ");
    char *from = cut_at(search, "="), *to = from ? cut_at(from, ":") : NULL;
    int64_t first, last;
    if (!condition || !to || !number_integer(from, NUMBER_POINT, &first, NULL) ||
        !number_integer(to, NUMBER_POINT, &last, NULL))
        return error_set(error, "expected {first NAME=A:B where CONDITION}");
    if (last < first || (uint64_t)last - (uint64_t)first >= MOST_TRIES)
        return error_set(error, "'first' tries from 1 to %d values, in rising order", MOST_TRIES);
    for (int64_t tries = 0; tries <= last - first; tries++) {
        char value[24];
        LessonScope other = {0};
        double holds = 0;
        text_print(value, sizeof value, "%" PRId64, first + tries);
        bool is_good = settings_set(overrides, text_trim(search), value, error) &&
                       rerun(scope, overrides, &other, error) && evaluate(&other, condition, &holds, error);
        json_decref(other.values);
        if (!is_good || (holds != 0 && !isnan(holds))) {
            buffer_add(out, is_good ? value : "");
            return is_good;
        }
    }
    buffer_add(out, "none");
    return true;
}

// Cuts ":%", ":.1%" or ":.2" off the end.
static LessonFormat cut_format(char *braced)
{
    LessonFormat format = {-1, false};
    char *colon = strrchr(braced, ':');
    if (!colon)
        return format;
    bool has_decimals = colon[1] == '.' && text_is_digit(colon[2]);
    const char *end = colon + (has_decimals ? 3 : 1);
    if (end[*end == '%'] != '\0' || (!has_decimals && *end != '%'))
        return format;
    format = (LessonFormat){has_decimals ? colon[2] - '0' : -1, *end == '%'};
    *colon = '\0';
    return format;
}

static bool add_braced(LessonScope *scope, char *braced, Buffer *out, Error *error)
{
    text_straighten(braced);
    braced = text_trim(braced);
    LessonFormat format = cut_format(braced);
    char *changes = cut_at(braced, " with ");
    Settings overrides = scope->run->overrides;
    if (changes && !read_changes(changes, &overrides, error))
        return false;
    if (text_starts(braced, "first ") && strchr(braced, '='))
        return add_first(scope, braced + strlen("first "), &overrides, out, error);
    if (!changes)
        return add_expression(scope, braced, format, out, error);
    LessonScope other;
    bool is_good = rerun(scope, &overrides, &other, error) &&
                   add_expression(&other, text_trim(braced), format, out, error);
    json_decref(other.values);
    return is_good;
}

// After the first failure no more expressions are tried. `is_good` says whether there has been none.
static bool expand(LessonScope *scope, const char *text, bool is_good, Buffer *out, Error *error)
{
    while (*text) {
        size_t length = strcspn(text, "}");
        if ((*text == '{' || *text == '}') && text[1] == *text) {
            buffer_add_char(out, *text);
            text += 2;
        } else if (*text == '{' && text[length]) {
            char *braced = text_copy_n(text + 1, length - 1);
            is_good = is_good && add_braced(scope, braced, out, error);
            buffer_add(out, is_good ? "" : "?");
            free(braced);
            text += length + 1;
        } else {
            if (*text == '{' && is_good)
                is_good = error_set(error, "a '{' has no '}'; write '{{' for a brace");
            size_t plain = 1 + strcspn(text + 1, text[length] ? "{}" : "");
            buffer_append(out, text, plain);
            text += plain;
        }
    }
    return is_good;
}

bool lesson_step_text(const Workspace *workspace, size_t step, Buffer *text, Progress *progress, Error *error)
{
    const Lesson *lesson = workspace_lesson(workspace);
    Run *baseline = workspace_baseline(workspace);
    LessonScope scope = {.run = workspace_run(workspace), .progress = progress};
    bool is_good = (scope.values = values_of(scope.run, progress, error)) &&
                   (!baseline || (scope.baseline_values = values_of(baseline, progress, error)));
    is_good = expand(&scope, lesson->steps[step].text, is_good, text, error);
    json_decref(scope.values);
    json_decref(scope.baseline_values);
    if (!is_good && error->kind != ERROR_CANCELLED) {
        error->kind = ERROR_INPUT;
        error_locate(error, lesson->file, lesson->steps[step].line);
    }
    return is_good;
}

// Expressions have only numbers, so `confidence == "high"` is worked out beforehand.
static void settle_words(const LessonScope *scope, const char *text, Buffer *out)
{
    while (*text) {
        size_t length = 0;
        while (text_is_name_character(text[length]) || text[length] == '.')
            length++;
        char name[EXPR_MAX_NAME];
        const json_t *value =
            length ? look_up(scope, text_print(name, sizeof name, "%.*s", (int)length, text), NULL) : NULL;
        const char *sign = text + length + strspn(text + length, " ");
        if (!value || !(text_starts(sign, "==") || text_starts(sign, "!=")) || !json_is_string(value)) {
            buffer_append(out, text, MAX(length, 1));
            text += MAX(length, 1);
            continue;
        }
        const char *word = sign + 2 + strspn(sign + 2, " \"'"), *actual = json_string_value(value);
        length = strcspn(word, " \"'&|)");
        bool is_same = length == strlen(actual) && text_starts(word, actual);
        buffer_printf(scope->figures, "%s%s is %s", scope->figures->length ? ", " : "", name, actual);
        buffer_add(out, is_same == (*sign == '=') ? "1" : "0");
        text = word + length + strspn(word + length, "\"'");
    }
}

bool lesson_check(Run *run, const char *condition, bool *holds, Buffer *figures, Error *error)
{
    LessonScope scope = {.run = run, .values = lesson_values(run), .figures = figures};
    Buffer numeric = {0};
    double value = NAN;
    settle_words(&scope, condition, &numeric);
    bool is_good = evaluate(&scope, buffer_text(&numeric), &value, error);
    *holds = !isnan(value) && value != 0;
    buffer_free(&numeric);
    json_decref(scope.values);
    return is_good;
}

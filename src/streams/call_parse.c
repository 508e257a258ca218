// One line of a stream program.
#include "base/alloc.h"
#include "base/number.h"
#include "base/path.h"
#include "gpu/opcodes.h"
#include "streams/calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What cudaDeviceGetStreamPriorityRange gives on recent GPUs (unverified); CUDA clamps to it.
enum { MOST_URGENT = -5, LEAST_URGENT = 0 };

typedef struct {
    CallList *list;
    Call *call;
    ScriptWords words;
    int at;          // the word being read
    const char *let; // a NAME= of a launch that is no setting, so that only its code can give it a meaning
    Error *error;
} CallParser;

typedef struct {
    const char *word;
    CallKind kind;
    const char *usage;
    // Takes the word at `at`, which is not `on`.
    bool (*take)(CallParser *parser, char *word);
} Verb;

static const char *option_value(const char *word, const char *name)
{
    return text_starts(word, name) && word[strlen(name)] == '=' ? word + strlen(name) + 1 : NULL;
}

static bool refuse(CallParser *parser, const char *word, const char *const *expected)
{
    Suggestion suggestion = {.typed = word};
    for (; *expected; expected++)
        suggestion_offer(&suggestion, *expected);
    error_set(parser->error, "unexpected '%.60s'", word);
    return suggestion_explain(&suggestion, parser->error);
}

static bool is_quantity(const char *word)
{
    return text_is_digit(word[0]) || ((word[0] == '.' || word[0] == '-') && text_is_digit(word[1]));
}

// A time, or a size where one is allowed. Its unit may stand apart: `64 MB`.
static bool take_quantity(CallParser *parser, const char *word, bool allows_size)
{
    Call *call = parser->call;
    char text[96];
    double ns;
    int64_t bytes;
    const char *next = parser->at + 1 < parser->words.count ? parser->words.items[parser->at + 1] : "";
    text_print(text, sizeof text, "%s %s", word, next);
    if (*next && !is_quantity(next) &&
        (units_parse_time(text, &ns, NULL) || units_parse_bytes(text, &bytes, NULL)))
        parser->at++;
    else
        text_assign(text, sizeof text, word);

    if (call->duration_ns == SCHEDULE_UNKNOWN && units_parse_time(text, &ns, NULL)) {
        call->duration_ns = llround(MIN(ns, CALL_MAX_NS));
        return ns <= CALL_MAX_NS || error_set(parser->error, "%s is over the limit of an hour", text);
    }
    if (allows_size && call->bytes == SCHEDULE_UNKNOWN && units_parse_bytes(text, &call->bytes, NULL))
        return true;
    if (call->duration_ns != SCHEDULE_UNKNOWN || call->bytes != SCHEDULE_UNKNOWN)
        return error_set(parser->error, "unexpected '%s'", text);
    return error_set(parser->error, "'%s' is not %s, such as 2ms or 500us", text,
                     allows_size ? "a size, such as 64MB, or a time" : "a time with its unit");
}

static bool take_name(CallParser *parser, char *word)
{
    Call *call = parser->call;
    if (call->name != NAME_NONE || !*word || strchr(word, '='))
        return refuse(parser, word, (const char *[]){"on", NULL});
    // `sync stream a` says no more than `sync a`.
    if ((text_same(word, "stream") || text_same(word, "event") || text_same(word, "thread")) &&
        parser->at + 1 < parser->words.count && !text_same(parser->words.items[parser->at + 1], "on"))
        return true;
    call->name = calls_name(parser->list, word);
    call->label = schedule_text(parser->list->schedule, word);
    return true;
}

static bool take_stream_word(CallParser *parser, char *word)
{
    Call *call = parser->call;
    const char *priority = option_value(word, "priority");
    int64_t value;
    if (call->name == NAME_NONE)
        return take_name(parser, word);
    if (text_same_name(word, "non-blocking") || text_same(word, "nonblocking") ||
        text_same(word, "blocking")) {
        call->non_blocking = !text_same(word, "blocking");
        return true;
    }
    if (!priority)
        return refuse(parser, word, (const char *[]){"non-blocking", "priority=-1", NULL});
    if (!number_integer(priority, NUMBER_POINT, &value, parser->error))
        return false;
    call->priority = (int)CLAMP(value, MOST_URGENT, LEAST_URGENT);
    if (call->priority != value)
        notes_add(&parser->list->schedule->assumptions,
                  "Priorities are clamped, as CUDA does, to run from 0 (the default "
                  "and least urgent) to -5.");
    return true;
}

static bool take_copy_word(CallParser *parser, char *word)
{
    static const struct {
        const char *word;
        OperationKind kind;
    } directions[] = {{"h2d", OPERATION_COPY_H2D},  {"d2h", OPERATION_COPY_D2H},
                      {"d2d", OPERATION_COPY_D2D},  {"htod", OPERATION_COPY_H2D},
                      {"dtoh", OPERATION_COPY_D2H}, {"dtod", OPERATION_COPY_D2D}};
    Call *call = parser->call;
    for (size_t i = 0; call->operation == OPERATION_COPY_OTHER && i < COUNT_OF(directions); i++)
        if (text_same(word, directions[i].word)) {
            call->operation = directions[i].kind;
            return true;
        }
    if (is_quantity(word))
        return take_quantity(parser, word, true);
    if (text_same(word, "pageable"))
        call->pageable = true;
    else if (text_same(word, "blocking"))
        call->blocking = true;
    else if (!text_same(word, "pinned") && !text_same(word, "async"))
        return refuse(parser, word,
                      (const char *[]){"h2d", "d2h", "d2d", "pageable", "blocking", "on", NULL});
    return true;
}

static bool take_size_word(CallParser *parser, char *word)
{
    return take_quantity(parser, word, parser->call->kind == CALL_ENQUEUE);
}

static bool take_share(CallParser *parser, const char *value)
{
    char digits[64];
    bool is_percent = text_ends(value, "%");
    text_print(digits, sizeof digits, "%.*s", (int)strlen(value) - is_percent, value);
    if (!is_percent && parser->at + 1 < parser->words.count &&
        text_same(parser->words.items[parser->at + 1], "%")) {
        is_percent = true;
        parser->at++;
    }
    double *share = &parser->call->share;
    if (number_real(digits, NUMBER_POINT, share, NULL)) {
        *share /= is_percent ? 100 : 1;
        if (*share > 0 && *share <= (is_percent ? CALL_MAX_WAVES : 1))
            return true;
    }
    return error_set(parser->error,
                     "share= takes a part of the GPU, such as 25%%, or 800%% for eight waves, not '%.40s'",
                     value);
}

static bool take_launch_word(CallParser *parser, char *word)
{
    Call *call = parser->call;
    Schedule *schedule = parser->list->schedule;
    char *equals = strchr(word, '=');
    double ns;
    if (!call->label && !equals && !units_parse_time(word, &ns, NULL)) {
        call->label = schedule_text(schedule, word);
        return *word || error_set(parser->error, "a kernel's name cannot be empty");
    }
    if (!equals)
        return is_quantity(word) ? take_quantity(parser, word, false)
                                 : refuse(parser, word, (const char *[]){"on", NULL});
    if (option_value(word, "share"))
        return take_share(parser, equals + 1);
    *equals = '\0';
    Settings trial = {0};
    Error refusal = {0};
    if (!settings_set(&trial, word, equals + 1, &refusal)) {
        Suggestion suggestion = {.typed = word};
        suggestion_offer(&suggestion, "share");
        if (suggestion.best && setting_find(word) == SETTING_COUNT)
            return refuse(parser, word, (const char *[]){"share", NULL});
        return error_set(parser->error, "%s", refusal.message);
    }
    if (trial.let_count)
        parser->let = word;
    Operation holder = {.code_settings = call->options};
    schedule_add_setting(schedule, &holder, word, equals + 1);
    call->options = holder.code_settings;
    return true;
}

static const Verb VERBS[] = {
    {"launch", CALL_ENQUEUE, "launch NAME TIME [on STREAM] [share=25%]", take_launch_word},
    {"copy", CALL_ENQUEUE, "copy h2d|d2h|d2d SIZE|TIME [on STREAM] [pageable] [blocking]", take_copy_word},
    {"memset", CALL_ENQUEUE, "memset SIZE|TIME [on STREAM]", take_size_word},
    {"stream", CALL_CREATE, "stream NAME [non-blocking] [priority=-1]", take_stream_word},
    {"event", CALL_EVENT, "event NAME", take_name},
    {"destroy", CALL_DESTROY, "destroy STREAM", take_name},
    {"record", CALL_RECORD, "record EVENT [on STREAM]", take_name},
    {"wait", CALL_WAIT, "wait EVENT [on STREAM]", take_name},
    {"sync", CALL_SYNC, "sync STREAM|EVENT|device", take_name},
    {"host", CALL_BUSY, "host TIME", take_size_word},
    {"thread", CALL_THREAD, "thread NAME", take_name},
    {"join", CALL_JOIN, "join THREAD", take_name},
};

static const Verb *find_verb(const char *word, Error *error)
{
    Suggestion suggestion = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(VERBS); i++) {
        if (text_same(word, VERBS[i].word))
            return &VERBS[i];
        suggestion_offer(&suggestion, VERBS[i].word);
    }
    scope_offer_words(&suggestion);
    error_set(error, "'%.60s' is no host call or setting", word);
    if (opcode_find_or_alias(word, strlen(word)) != OP_UNKNOWN)
        error_append(error, "; instructions go in a sketch of their own, which 'launch FILE' runs");
    else
        suggestion_explain(&suggestion, error);
    return NULL;
}

// A kernel with no time must be a file; one with a time may be.
static bool find_code(CallParser *parser)
{
    Call *call = parser->call;
    Schedule *schedule = parser->list->schedule;
    const KernelTimer *timer = parser->list->timer;
    if (!call->label)
        return true;
    char *path = path_beside(parser->list->file, call->label);
    bool is_file = strchr(call->label, '.') && call->duration_ns == SCHEDULE_UNKNOWN;
    if (is_file || ((strchr(call->label, '.') || call->duration_ns == SCHEDULE_UNKNOWN) && timer &&
                    timer->exists(timer->context, path)))
        call->code_path = schedule_text(schedule, path);
    free(path);
    if (call->code_path)
        return true;
    if (call->duration_ns != SCHEDULE_UNKNOWN)
        return !parser->let || settings_refuse_name(NULL, parser->let, parser->error);
    return error_set(parser->error, "give '%.60s' a time, such as 2ms, or name a file that holds its code",
                     call->label);
}

static bool is_complete(const Call *call)
{
    if (call->kind == CALL_BUSY)
        return call->duration_ns != SCHEDULE_UNKNOWN;
    if (call->kind != CALL_ENQUEUE)
        return call->name != NAME_NONE || call->kind == CALL_SYNC;
    return call->operation != OPERATION_COPY_OTHER &&
           (call->duration_ns != SCHEDULE_UNKNOWN || call->bytes != SCHEDULE_UNKNOWN || call->code_path);
}

bool call_parse(CallList *list, char *text, Call *call, Error *error)
{
    CallParser parser = {.list = list, .call = call, .error = error};
    const Verb *verb =
        script_split(text, &parser.words, error) ? find_verb(parser.words.items[0], error) : NULL;
    if (!verb)
        return false;
    call->kind = verb->kind;
    call->operation = verb->take == take_launch_word ? OPERATION_KERNEL
                      : verb->take == take_copy_word ? OPERATION_COPY_OTHER
                                                     : OPERATION_MEMSET;
    call->duration_ns = call->bytes = SCHEDULE_UNKNOWN;
    bool takes_stream = call->kind == CALL_ENQUEUE || call->kind == CALL_RECORD || call->kind == CALL_WAIT;
    for (parser.at = 1; parser.at < parser.words.count; parser.at++) {
        char *word = parser.words.items[parser.at];
        if (!text_same(word, "on")) {
            if (!verb->take(&parser, word))
                return false;
        } else if (takes_stream && call->stream == NAME_NONE && ++parser.at < parser.words.count) {
            call->stream = calls_name(list, parser.words.items[parser.at]);
        } else {
            return error_set(error, "expected '%s'", verb->usage);
        }
    }
    if (call->stream == NAME_NONE)
        call->stream = NAME_DEFAULT;
    if (call->operation == OPERATION_KERNEL && !find_code(&parser))
        return false;
    if (call->pageable && call->operation == OPERATION_COPY_D2D)
        return error_set(error, "a copy within the GPU has no host memory that could be pageable");
    return is_complete(call) || error_set(error, "expected '%s'", verb->usage);
}

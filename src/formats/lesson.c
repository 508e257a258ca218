#include "formats/lesson.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

#define SIGNATURE "warpstep-lesson"
#define FENCE "```"

typedef enum { IN_PREAMBLE, IN_HEADER, IN_SCENARIO, IN_FILE_SCENARIO, IN_STEP, IN_CODE } Section;

// A use of a scenario's name, which may come before the scenario.
typedef struct {
    char *name;
    int line;
    size_t step;
    bool is_afresh;
} Opening;

typedef struct {
    Lesson *lesson;
    size_t scenario_capacity, command_capacity, step_capacity;
    Opening *openings;
    size_t opening_count, opening_capacity;
    Section section;
    Buffer body; // of the section being read
    Buffer code; // of its block, likewise
    bool starts_new_line;
    int line;
    Error *error;
} LessonReader;

#define FAIL(reader, ...) error_at((reader)->error, (reader)->lesson->file, (reader)->line, __VA_ARGS__)

bool lesson_detect(const char *head, size_t length)
{
    for (const char *at = head, *end = head + length; at < end;) {
        while (at < end && text_is_space(*at))
            at++;
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        if (at == end || *at != '#' || !line_end)
            return (size_t)(end - at) >= strlen(SIGNATURE) && text_starts(at, SIGNATURE);
        at = line_end;
    }
    return false;
}

// Ends the first word of `text` in place, and returns what follows it.
static char *split_word(char *text)
{
    char *rest = text + strcspn(text, " \t:");
    if (*rest)
        *rest++ = '\0';
    return text_trim(rest);
}

static bool read_signature(LessonReader *reader, char *text)
{
    text_straighten(text);
    const char *version = split_word(text);
    if (!text_same(text, SIGNATURE))
        return FAIL(reader, "a lesson starts with the line '" SIGNATURE " 1'");
    if (strcmp(version, "1") != 0 && strcmp(version, "2") != 0)
        return FAIL(reader, "lesson format '%s' is not known; this warpstep reads formats 1 and 2", version);
    reader->lesson->format = *version - '0';
    reader->section = IN_HEADER;
    return true;
}

static bool read_header(LessonReader *reader, char *text)
{
    Lesson *lesson = reader->lesson;
    const char *value = split_word(text);
    if (text_same(text, "number"))
        return number_integer(value, NUMBER_POINT, &lesson->number, reader->error) ||
               error_locate(reader->error, lesson->file, reader->line);
    char **field = text_same(text, "title")     ? &lesson->title
                   : text_same(text, "summary") ? &lesson->summary
                                                : NULL;
    if (!field)
        return FAIL(reader, "expected title, summary, number or a line that starts with '==', not '%s'",
                    text);
    free(*field);
    *field = text_copy(value);
    return true;
}

static size_t find_scenario(const Lesson *lesson, const char *name)
{
    size_t index = 0;
    while (index < lesson->scenario_count && !text_same(lesson->scenarios[index].name, name))
        index++;
    return index;
}

static bool begin_scenario(LessonReader *reader, char *name)
{
    Lesson *lesson = reader->lesson;
    const char *path = split_word(name);
    if (!*name)
        return FAIL(reader, "a scenario needs a name: '== scenario NAME [FILE]'");
    if (find_scenario(lesson, name) < lesson->scenario_count)
        return FAIL(reader, "there is already a scenario '%s'", name);
    if (lesson->scenario_count == LESSON_MAX_SCENARIOS)
        return FAIL(reader, "a lesson has at most %d scenarios", LESSON_MAX_SCENARIOS);
    ARRAY_PUSH(lesson->scenarios, lesson->scenario_count, reader->scenario_capacity,
               (LessonScenario){text_copy(name), NULL, *path ? text_copy(path) : NULL, NULL, reader->line});
    reader->section = *path ? IN_FILE_SCENARIO : IN_SCENARIO;
    if (!*path && lesson->format == 1)
        buffer_repeat(&reader->body, "\n", reader->line);
    return true;
}

static bool awaits_answer(const Lesson *lesson)
{
    return lesson->step_count > 0 && lesson->steps[lesson->step_count - 1].kind == LESSON_QUESTION;
}

static bool begin_step(LessonReader *reader, LessonStepKind kind)
{
    Lesson *lesson = reader->lesson;
    if (awaits_answer(lesson) != (kind == LESSON_ANSWER))
        return FAIL(reader, "each '== question' must be followed by one '== answer'");
    if (lesson->step_count == LESSON_MAX_STEPS)
        return FAIL(reader, "a lesson has at most %d steps", LESSON_MAX_STEPS);
    LessonStep step = {.kind = kind, .end_command = lesson->command_count, .line = reader->line};
    if (lesson->step_count > 0)
        step.first_command = lesson->steps[lesson->step_count - 1].first_command;
    ARRAY_PUSH(lesson->steps, lesson->step_count, reader->step_capacity, step);
    reader->section = IN_STEP;
    reader->starts_new_line = false;
    return true;
}

static bool end_section(LessonReader *reader)
{
    Lesson *lesson = reader->lesson;
    if (reader->section == IN_CODE)
        return FAIL(reader, "a block of code has no closing " FENCE);
    if (reader->section == IN_STEP)
        lesson->steps[lesson->step_count - 1].text = buffer_take(&reader->body);
    if (reader->section != IN_SCENARIO)
        return true;
    LessonScenario *scenario = &lesson->scenarios[lesson->scenario_count - 1];
    scenario->text = buffer_take(&reader->body);
    return scenario->text[strspn(scenario->text, " \t\n")] ||
           error_at(reader->error, lesson->file, scenario->line, "scenario '%s' is empty", scenario->name);
}

static bool begin_section(LessonReader *reader, char *text)
{
    static const char *const kinds[] = {
        [LESSON_STEP] = "step", [LESSON_QUESTION] = "question", [LESSON_ANSWER] = "answer"};
    if (!end_section(reader))
        return false;
    reader->section = IN_HEADER;
    text_straighten(text);
    text = text_trim(text + strspn(text, "="));
    char *rest = split_word(text);
    if (text_same(text, "scenario"))
        return begin_scenario(reader, rest);
    if (text_same(text, "slide")) {
        if (reader->lesson->format == 1)
            return FAIL(reader, "a slide needs format 2: start the lesson with '" SIGNATURE " 2'");
        if (!begin_step(reader, LESSON_SLIDE))
            return false;
        reader->lesson->steps[reader->lesson->step_count - 1].title = text_copy(rest);
        return true;
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (text_same(text, kinds[kind]))
            return *rest ? FAIL(reader, "a step's text starts on the line after '== %s'", kinds[kind])
                         : begin_step(reader, (LessonStepKind)kind);
    }
    return FAIL(reader, "a section is a scenario, a step, a slide, a question or an answer, not '%s'", text);
}

static void add_command(LessonReader *reader, const char *name, const char *argument)
{
    Lesson *lesson = reader->lesson;
    ARRAY_PUSH(lesson->commands, lesson->command_count, reader->command_capacity,
               (LessonCommand){text_format("%s%s%s", name, *argument ? " " : "", argument), reader->line});
    lesson->steps[lesson->step_count - 1].end_command = lesson->command_count;
}

static bool read_command(LessonReader *reader, char *text)
{
    Lesson *lesson = reader->lesson;
    text_straighten(text);
    text = text_trim(text);
    const char *argument = split_word(text);
    if (!*text)
        return FAIL(reader, "expected a command after ':'");
    if (lesson->command_count + reader->opening_count >= LESSON_MAX_COMMANDS)
        return FAIL(reader, "a lesson has at most %d commands", LESSON_MAX_COMMANDS);
    if (text_starts(text, "save"))
        return FAIL(reader, "a lesson cannot save files");
    bool is_afresh = text_same(text, "open");
    if (!is_afresh && !text_same(text, "compare")) {
        add_command(reader, text, argument);
        return true;
    }
    if (!*argument)
        return FAIL(reader, "':%s' needs a scenario's name", text);
    ARRAY_PUSH(reader->openings, reader->opening_count, reader->opening_capacity,
               (Opening){text_copy(argument), reader->line, lesson->step_count - 1, is_afresh});
    if (is_afresh) {
        lesson->steps[lesson->step_count - 1].first_command = lesson->command_count;
    } else {
        add_command(reader, "pin", "");
        add_command(reader, "open", argument);
    }
    return true;
}

// Chinese and Japanese put no space between lines; Korean, though as wide, does.
static bool is_unspaced(uint32_t character)
{
    bool is_hangul = character >= 0xAC00 && character <= 0xD7A3;
    return !is_hangul && unicode_width(unicode_harmless(character)) == 2;
}

static uint32_t last_character(const Buffer *text)
{
    const char *at = text->data + text->length - 1;
    while (at > text->data && ((unsigned char)*at & 0xC0) == 0x80)
        at--;
    return unicode_next(&at);
}

static void add_text(LessonReader *reader, const char *text)
{
    const char *first = text;
    reader->starts_new_line |= reader->lesson->format > 1 && text_starts(text, "- ");
    if (reader->body.length > 0 && reader->starts_new_line)
        buffer_add_char(&reader->body, '\n');
    else if (reader->body.length > 0 &&
             !(is_unspaced(last_character(&reader->body)) && is_unspaced(unicode_next(&first))))
        buffer_add_char(&reader->body, ' ');
    reader->starts_new_line = false;
    buffer_add(&reader->body, text);
}

static bool begin_code(LessonReader *reader)
{
    reader->section = IN_CODE;
    return !reader->lesson->steps[reader->lesson->step_count - 1].code ||
           FAIL(reader, "a step has one block of code");
}

static void read_code(LessonReader *reader, const char *line)
{
    if (!text_starts(line + strspn(line, " \t"), FENCE)) {
        for (; *line == '\t'; line++)
            buffer_add(&reader->code, "    ");
        buffer_printf(&reader->code, "%s\n", line);
        return;
    }
    reader->lesson->steps[reader->lesson->step_count - 1].code = buffer_take(&reader->code);
    reader->section = IN_STEP;
    reader->starts_new_line = true;
}

static bool read_setting(LessonReader *reader, char *text)
{
    if (reader->lesson->format == 1)
        return FAIL(reader, "this scenario names a file, so it can hold no lines of its own");
    LessonScenario *scenario = &reader->lesson->scenarios[reader->lesson->scenario_count - 1];
    if (!scenario->settings)
        scenario->settings = alloc_new(1, sizeof *scenario->settings);
    text_straighten(text);
    const char *value = split_word(text);
    bool is_set = strcmp(text, "-D") == 0 ? settings_define(scenario->settings, value, reader->error)
                                          : settings_set(scenario->settings, text, value, reader->error);
    if (!is_set)
        reader->error->kind = ERROR_INPUT;
    return is_set || error_locate(reader->error, reader->lesson->file, reader->line);
}

static bool read_line(LessonReader *reader, char *raw)
{
    if (reader->section == IN_CODE) {
        read_code(reader, raw);
        return true;
    }
    // A profiler's banner, "==PROF==", is a scenario's own text.
    bool is_heading = text_starts(raw + strspn(raw, " \t"), "==") && !text_starts(raw, "==PROF") &&
                      !(raw[0] == '=' && text_is_digit(raw[2]));
    if (reader->section == IN_SCENARIO && !is_heading) {
        buffer_printf(&reader->body, "%s\n", raw);
        return true;
    }
    char *text = text_trim(raw);
    reader->starts_new_line |= !*text;
    if (!*text || *text == '#')
        return true;
    if (reader->section == IN_PREAMBLE)
        return read_signature(reader, text);
    if (text_starts(text, "=="))
        return begin_section(reader, text);
    if (reader->section == IN_HEADER)
        return read_header(reader, text);
    if (reader->section == IN_FILE_SCENARIO)
        return read_setting(reader, text);
    if (reader->lesson->format > 1 && text_starts(text, FENCE))
        return begin_code(reader);
    if (*text == ':')
        return read_command(reader, text + 1);
    add_text(reader, text);
    return true;
}

static bool resolve_opening(LessonReader *reader, const Opening *opening)
{
    Lesson *lesson = reader->lesson;
    size_t scenario = find_scenario(lesson, opening->name);
    if (scenario == lesson->scenario_count) {
        Suggestion suggestion = {.typed = opening->name};
        for (size_t i = 0; i < lesson->scenario_count; i++)
            suggestion_offer(&suggestion, lesson->scenarios[i].name);
        error_at(reader->error, lesson->file, opening->line, "there is no scenario '%s'", opening->name);
        return suggestion_explain(&suggestion, reader->error);
    }
    for (size_t step = opening->step; opening->is_afresh && step < lesson->step_count; step++)
        lesson->steps[step].scenario = scenario;
    return true;
}

static bool finish(LessonReader *reader)
{
    Lesson *lesson = reader->lesson;
    if (!end_section(reader))
        return false;
    if (lesson->scenario_count == 0)
        return FAIL(reader, "a lesson needs a scenario: '== scenario NAME [FILE]'");
    if (lesson->step_count == 0)
        return FAIL(reader, "a lesson needs a step: '== step'");
    if (awaits_answer(lesson))
        return FAIL(reader, "the last question has no '== answer'");
    for (size_t i = 0; i < reader->opening_count; i++) {
        if (!resolve_opening(reader, &reader->openings[i]))
            return false;
    }
    return true;
}

static bool read_lines(LessonReader *reader, Input *input, Progress *progress)
{
    size_t bytes = 0;
    Line line;
    ReadStep step;
    while ((step = input_next_line(input, &line, reader->error)) == READ_ITEM) {
        reader->line = (int)line.number;
        bytes += line.length + 1;
        if (bytes > LESSON_MAX_BYTES || line.number > LESSON_MAX_LINES)
            return FAIL(reader,
                        "a lesson has at most %d MiB and %d lines; keep a large scenario in its own file",
                        LESSON_MAX_BYTES >> 20, LESSON_MAX_LINES);
        if (!read_line(reader, line.text))
            return false;
        if (line.number % 4096 == 0 && !progress_tick(progress, "reading", input_fraction(input)))
            return error_cancelled(reader->error);
    }
    return step == READ_END && finish(reader);
}

Lesson *lesson_read(Input *input, Progress *progress, Error *error)
{
    Lesson *lesson = alloc_new(1, sizeof *lesson);
    *lesson = (Lesson){.file = text_copy(input_name(input)),
                       .title = text_copy(""),
                       .summary = text_copy(""),
                       .number = INT64_MAX};
    LessonReader reader = {.lesson = lesson, .error = error};
    bool is_good = read_lines(&reader, input, progress);
    for (size_t i = 0; i < reader.opening_count; i++)
        free(reader.openings[i].name);
    free(reader.openings);
    buffer_free(&reader.body);
    buffer_free(&reader.code);
    if (is_good)
        return lesson;
    lesson_free(lesson);
    return NULL;
}

void lesson_free(Lesson *lesson)
{
    if (!lesson)
        return;
    for (size_t i = 0; i < lesson->scenario_count; i++) {
        free(lesson->scenarios[i].name);
        free(lesson->scenarios[i].text);
        free(lesson->scenarios[i].path);
        free(lesson->scenarios[i].settings);
    }
    for (size_t i = 0; i < lesson->command_count; i++)
        free(lesson->commands[i].text);
    for (size_t i = 0; i < lesson->step_count; i++) {
        free(lesson->steps[i].text);
        free(lesson->steps[i].title);
        free(lesson->steps[i].code);
    }
    free(lesson->scenarios);
    free(lesson->commands);
    free(lesson->steps);
    free(lesson->file);
    free(lesson->title);
    free(lesson->summary);
    free(lesson);
}

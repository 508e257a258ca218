// The lesson file: scenarios, and steps of text and viewer commands. docs/lessons.md gives the syntax.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/input.h"
#include "base/progress.h"
#include "settings/settings.h"

enum {
    LESSON_MAX_BYTES = 4 << 20,
    LESSON_MAX_LINES = 100000,
    LESSON_MAX_STEPS = 500,
    LESSON_MAX_SCENARIOS = 100,
    LESSON_MAX_COMMANDS = 5000,
};

// An input that steps can open. Exactly one of `text` and `path` is set.
typedef struct {
    char *name;
    char *text; // in format 1 preceded by empty lines, so that its line numbers are those of the lesson file
    char *path; // as written: relative to the lesson's folder
    Settings *settings; // that go with `path`, or NULL
    int line;
} LessonScenario;

typedef struct {
    char *text; // a viewer command, without its colon
    int line;
} LessonCommand;

typedef enum { LESSON_STEP, LESSON_QUESTION, LESSON_ANSWER, LESSON_SLIDE } LessonStepKind;

// To show a step: open `scenario` afresh, then run commands [first_command, end_command) of the lesson.
typedef struct {
    LessonStepKind kind;
    size_t scenario;
    size_t first_command, end_command;
    char *text; // figures still in braces; '\n' starts a new line; `**` turns bold on and off
    int line;
    char *title; // of a slide; else NULL
    char *code;  // its block of code, each line ended by '\n'; or NULL
} LessonStep;

typedef struct Lesson {
    char *file; // as errors name it
    int format;
    char *title;
    char *summary;
    int64_t number; // its place in a course; INT64_MAX if it has none
    LessonScenario *scenarios;
    size_t scenario_count;
    LessonCommand *commands;
    size_t command_count;
    LessonStep *steps; // at least one
    size_t step_count;
} Lesson;

bool lesson_detect(const char *head, size_t length);

// NULL on failure. Scenarios are read only when a step opens them.
Lesson *lesson_read(Input *input, Progress *progress, Error *error);
void lesson_free(Lesson *lesson);

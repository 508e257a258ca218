// The command line: its commands, their options, and what every command shares.
#pragma once

#include "base/buffer.h"
#include "host/output_file.h"
#include "host/posix.h"
#include "settings/settings.h"
#include "workspace/workspace.h"

#include <jansson.h>

enum { EXIT_DONE = 0, EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, EXIT_UNEXPECTED = 3 };

typedef enum OptionId {
    OPTION_OUTPUT,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_SIZE,
    OPTION_KEYS,
    OPTION_RANGE,
    OPTION_MONO,
    OPTION_BLANK,
    OPTION_SCREEN,
    OPTION_ANIMATE,
    OPTION_VARY,
    OPTION_BY,
    OPTION_EXPECT,
    OPTION_FIRST,
    OPTION_SECOND,
    OPTION_DEFINE,
    OPTION_INCLUDE,
    OPTION_EXTENT,
    OPTION_IF,
    OPTION_LIST,
    OPTION_FORCE,
    OPTION_KERNEL,
    OPTION_LAUNCH,
    OPTION_NO_MEMORY,
    OPTION_THEME,
    OPTION_COLOR, // auto, always or never
    OPTION_ASCII,
    OPTION_UNICODE,
    OPTION_NO_MOUSE,
    OPTION_STOPS,
    OPTION_HELP,
    OPTION_COUNT
} OptionId;

enum { MOST_EXPECTATIONS = 32 };

typedef struct Arguments {
    const char *inputs[2];             // as many as the command takes; NULL where an optional one is absent
    const char *options[OPTION_COUNT]; // the value; "" for a switch that is given; NULL when absent
    Settings settings;                 // every other --name value
    Settings sides[2];                 // for `compare`: those, under --first and under --second
    const char *expectations[MOST_EXPECTATIONS];
    int expectation_count;
    char *const *child; // what follows "--", ending in NULL; NULL if nothing does
} Arguments;

// Each returns the exit status.
int command_view(const Arguments *arguments);
int command_report(const Arguments *arguments);
int command_advise(const Arguments *arguments);
int command_render(const Arguments *arguments);
int command_export(const Arguments *arguments);
int command_sweep(const Arguments *arguments);
int command_occupancy(const Arguments *arguments);
int command_map(const Arguments *arguments);
int command_record(const Arguments *arguments);
int command_record_helper(const char *step, const char *folder);
int command_lessons(const Arguments *arguments);
int command_new(const Arguments *arguments);
int command_manual(const Arguments *arguments);
int command_completions(const Arguments *arguments);

// Prints the error, made harmless, and returns its exit status.
int command_fail(const Error *error);
void command_warn(const Notes *warnings);
// These print to standard output, free what they are given, and return the exit status. Text is made
// harmless.
int command_print(Buffer *text);
int command_print_json(json_t *json);
// Text for standard output or, with -o, for a file.
int command_deliver(const Arguments *arguments, Buffer *text);
// A workspace on the inputs, with nothing read yet. No input means the first lesson; of two, the first is the
// baseline.
Workspace *command_open(const Arguments *arguments, bool totals_only);
// The same, run to the end, with its warnings printed. NULL on failure.
Workspace *command_load(const Arguments *arguments, bool totals_only, Error *error);

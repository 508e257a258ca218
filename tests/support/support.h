// What test files share. Check runs each test in its own process, in a fresh scratch folder.
#pragma once

#include "host/input_file.h"
#include "host/posix.h"

#include <check.h>
#include <jansson.h>

// Each test file defines this.
Suite *test_suite(void);
// Adds a case whose tests start in an empty scratch folder and have a generous time limit.
TCase *test_case(Suite *suite, const char *name);

// Text and JSON that these return live until the test ends; do not free them.

// The absolute path of a file of the repository, such as "traces/light-cycles.csv".
const char *source_path(const char *relative);
const char *warpstep_path(void);
// Returns `name`.
const char *write_file(const char *name, const char *text);
const char *write_bytes(const char *name, const void *bytes, size_t length);
const char *read_file(const char *path);

typedef struct Outcome {
    int status; // 128 + the signal, if one ended it
    const char *out;
    const char *err;
} Outcome;

// `argv` ends in NULL; `stdin_path` may be NULL. A sanitizer's report fails the test.
Outcome run_command(const char *const argv[], const char *stdin_path);
// run_warpstep("report", path, "--warps", "4")
#define run_warpstep(...) run_command((const char *const[]){warpstep_path(), __VA_ARGS__, NULL}, NULL)
// Asserts success and returns standard output as JSON; pass "--json" yourself.
#define warpstep_json(...) outcome_json(run_warpstep(__VA_ARGS__))
json_t *outcome_json(Outcome outcome);
// By a dotted path, such as "states.barrier" or "points.0.cycles". json_at gives NULL where there is nothing;
// json_number_at fails the test.
json_t *json_at(json_t *json, const char *path);
double json_number_at(json_t *json, const char *path);

void assert_contains_at(const char *text, const char *part, const char *file, int line);
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)

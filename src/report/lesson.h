// A lesson's text with its values filled in from the reports. docs/lessons.md gives the forms that braces may
// hold.
#pragma once

#include "formats/lesson.h"
#include "workspace/workspace.h"

#include <jansson.h>

// Appends the text of a step of the workspace's lesson, each {expression} replaced by its value. Call it once
// the step's commands have run: it finishes the run and the baseline, and reads the values from them.
// On failure `text` is still whole, with '?' for each value that could not be had.
bool lesson_step_text(const Workspace *workspace, size_t step, Buffer *text, Progress *progress,
                      Error *error);

// All that an expression may name, as one object: the finished run's report, its settings, `fit` and `map`.
json_t *lesson_values(const Run *run);
// Whether a condition over those values holds in a finished run. It does not if it rests on an unknown.
// Appends the value of each figure that it names to `figures`.
bool lesson_check(Run *run, const char *condition, bool *holds, Buffer *figures, Error *error);

// Whether the report of a run, finished or not, has a number at that dotted path. Errors are ERROR_USAGE.
bool lesson_has_figure(const Run *run, const char *key, Error *error);

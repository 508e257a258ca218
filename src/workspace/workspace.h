// An opened input with its settings, baseline, sweep and lesson.
//
// A change (open, set, pin, enter) takes effect at once or fails and leaves everything as it was. What takes
// long (the first load, simulating, sweeping) is left for workspace_work, whose progress ticks may make
// further changes. A Run pointer is good until the next change or tick; compare workspace_generation to
// notice one.
#pragma once

#include "workspace/run.h"
#include <jansson.h>

typedef struct Lesson Lesson;
typedef struct Advice Advice;
typedef struct Sweep Sweep;
typedef struct Workspace Workspace;

// `path` is a file, a recording's folder, "-" or a built-in lesson's name. Nothing is read yet.
Workspace *workspace_new(const Host *host, const char *path, const Settings *flags);
// Before any work: also load this input, as the baseline. NULL `flags` are the workspace's own.
void workspace_compare_with(Workspace *workspace, const char *path, const Settings *flags);
void workspace_free(Workspace *workspace);
const Host *workspace_host(const Workspace *workspace);
// Fails if the path leads to a file that is open, or that a run was made from.
bool workspace_check_output(const Workspace *workspace, const char *path, Error *error);

bool workspace_has_work(const Workspace *workspace);
// Works until nothing is left. False when cancelled, or when the first input is bad; nothing can be shown
// then.
bool workspace_work(Workspace *workspace, Progress *progress, Error *error);
// The same, but only until the inputs are open.
bool workspace_read(Workspace *workspace, Progress *progress, Error *error);

// NULL while the first input is being opened, or a preview, which can be neither set nor pinned. For a
// lesson, its first scenario until a step opens another.
Run *workspace_run(const Workspace *workspace);
Run *workspace_baseline(const Workspace *workspace);
// Rises whenever the run, the baseline or the lesson is replaced.
uint64_t workspace_generation(const Workspace *workspace);
// Why the edited file did not reload, or why the run or the baseline stopped early; else NULL.
const Error *workspace_problem(const Workspace *workspace);

// Replaces the input and forgets the what-ifs; the baseline stays. Within a lesson, `path` is first looked up
// among its scenarios, then beside it. Anything but a scenario ends the lesson, and another lesson drops the
// baseline.
bool workspace_open(Workspace *workspace, const char *path, Progress *progress, Error *error);
// Any setting or `let` by name; `sm` and `kernel` are how pickers pick. A NULL value gives it back to the
// input.
bool workspace_set(Workspace *workspace, const char *name, const char *value, Progress *progress,
                   Error *error);
// Replaces all flags and what-ifs at once (start from a copy of the run's `overrides`).
bool workspace_set_all(Workspace *workspace, const Settings *overrides, Progress *progress, Error *error);
bool workspace_pin(Workspace *workspace, Error *error);
void workspace_unpin(Workspace *workspace);

// Opens the warps of a kernel in the run's schedule; leaving comes back.
bool workspace_enter(Workspace *workspace, size_t operation, Progress *progress, Error *error);
bool workspace_leave(Workspace *workspace);
// The streams run that workspace_leave would come back to, or NULL.
Run *workspace_parent(const Workspace *workspace);

// `vary` is "NAME=A:B[:STEP]", "NAME=a,b,c", or a name alone for a range around its value. Its points are
// left for workspace_work, and it follows later what-ifs. NULL ends the sweep.
bool workspace_start_sweep(Workspace *workspace, const char *vary, Error *error);
const Sweep *workspace_sweep(const Workspace *workspace);
// Starts the sweep again, ranked by that figure of the reports that `make_report` gives.
void workspace_rank_sweep(Workspace *workspace, const char *key, json_t *(*make_report)(const Run *run));

// Starts on advice for the run, if that is on the model, or drops it. The work is left for workspace_work.
void workspace_want_advice(Workspace *workspace, bool is_wanted);
// For the present run, or NULL.
const Advice *workspace_advice(const Workspace *workspace);

// NULL outside a lesson.
const Lesson *workspace_lesson(const Workspace *workspace);
// Whether workspace_open would stay in the lesson.
bool workspace_has_scenario(const Workspace *workspace, const char *name);
// Puts the lesson's first scenario back, with no what-if, baseline or sweep: the state before its first step.
bool workspace_restart_lesson(Workspace *workspace, Progress *progress, Error *error);

// The file that a user may edit while it is shown, or NULL. Only then need the caller poll for changes.
const char *workspace_watched_path(const Workspace *workspace);
// Reloads it if it has changed. True if there is something new to draw.
bool workspace_check_reload(Workspace *workspace, Progress *progress);

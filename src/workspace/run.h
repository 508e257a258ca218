// One input under one set of settings: what a view shows and a report describes.
#pragma once

#include "base/buffer.h"
#include "base/host.h"
#include "base/progress.h"
#include "gpu/launch.h"
#include "gpu/machine.h"
#include "program/program.h"
#include "settings/settings.h"
#include "streams/schedule.h"
#include "workspace/outline.h"

typedef struct Document Document;
typedef struct Profile Profile;
typedef struct RecordedLaunch RecordedLaunch;
typedef struct Timeline Timeline;
typedef struct Trace Trace;

typedef enum RunKind {
    RUN_MODEL,   // a kernel's warps on the model, which may be held to a GPU's stamps
    RUN_TRACE,   // warps that were captured or drawn
    RUN_STREAMS, // kernels and copies on streams, modelled or measured
    RUN_PROFILE, // Nsight Compute's averages
} RunKind;

typedef struct Run {
    RunKind kind;
    const char *name; // the input's base name, for titles
    Document *document;
    Settings overrides; // flags and what-ifs
    Settings settings;  // the input's own, with the overrides on top
    Machine machine;    // on the model, and for a stream program
    Launch launch;      // on the model
    Outline outline;    // empty but for a sketch

    // Where run_has_warps, except in a preview that has nothing new; else NULL.
    Timeline *timeline;
    union {
        const Program *program; // RUN_MODEL
        Trace *trace;           // RUN_TRACE: all its SMs and launches
        Schedule *schedule;     // RUN_STREAMS
        Profile *profile;       // RUN_PROFILE
    };

    RecordedLaunch *recorded; // where the kernel is one launch of a recording; else NULL
    Notes kernels;            // the names that the `kernel` setting picks from, by index
    Notes inputs;             // the files that it was built from, but for the document's own
    Notes warnings;           // about the input, such as a last row that was cut off
    double measured_ns;       // of a recorded kernel opened on the model; else NaN
    bool is_preview;          // of a trace that was still loading
    Error fault;              // see run_fault
    int references;
} Run;

// `run` may be NULL, in these two.
static inline bool run_is(const Run *run, RunKind kind)
{
    return run && run->kind == kind;
}

static inline bool run_has_warps(const Run *run)
{
    return run_is(run, RUN_MODEL) || run_is(run, RUN_TRACE);
}

// Compiles and sets up, but simulates no warps yet. Keeps a reference to the document.
Run *run_new(Document *document, const Settings *overrides, Progress *progress, Error *error);
// The same for a file that must hold a kernel.
Run *run_open_kernel(const Host *host, const char *path, const Settings *settings, Progress *progress,
                     Error *error);
// The same for a launch that is at hand.
Run *run_of_launch(RecordedLaunch *launch, const Settings *overrides, Progress *progress, Error *error);
// The first half of run_new, for a kernel that need not fit or run: these two give `program` and `settings`.
Run *run_blank(Document *document, const Settings *overrides);
bool run_compile(Run *run, Progress *progress, Error *error);
Run *run_keep(Run *run);
void run_release(Run *run);
// Whether a what-if can change it: true of the model and of stream programs.
bool run_is_modelled(const Run *run);
bool run_is_complete(const Run *run);
// Whether it shows what a GPU's warps did, between stamps. `run` may be NULL.
bool run_is_stamped(const Run *run);
// Whether `source` can give that.
bool run_has_stamps(const Run *run);
// Whether it is on the model, with low confidence. `run` may be NULL.
bool run_is_doubtful(const Run *run);
// What the model met part-way, or NULL. The run is then complete, and holds what came before.
const Error *run_fault(const Run *run);
// Its own warnings, and those of its timeline or schedule.
void run_add_warnings(const Run *run, Notes *warnings);
// Its settings with, on the model, the values that the machine and the launch supply.
void run_settings_in_force(const Run *run, Settings *settings);
// The launch that the `kernel` setting names, as a trace takes it; NULL for the first.
const char *run_wanted_kernel(const Run *run);
// The SettingScope bits of the settings that bear on it.
unsigned run_scopes(const Run *run);
// How long a launch on the model takes, or has run so far, at the machine's clock.
double run_modelled_ns(const Run *run);
// Simulates until `cycle` is covered or the run ends. May be called from inside any progress tick.
bool run_reach(Run *run, uint64_t cycle, Progress *progress, Error *error);
bool run_finish(Run *run, Progress *progress, Error *error);

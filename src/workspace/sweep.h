// One input run at many values of one setting, on all cores.
#pragma once

#include "analysis/sweep.h"
#include "workspace/run.h"

#include <jansson.h>

enum { SWEEP_MAX_POINTS = 4096 };

typedef struct Sweep {
    char name[SETTING_NAME_MAX];
    char *vary; // as it was asked for
    RunKind kind;
    SweepFigure by;
    bool is_by_chosen; // else it is time, or issue efficiency where time cannot compare the points
    bool is_numeric;   // every value is a number, and they ascend
    bool is_let;
    Document *document;
    Settings overrides; // without the varied one
    SweepPoint *points;
    size_t count, capacity, done;
    json_t *(*make_report)(const Run *run); // may be set before the work, to fill `reports`
    json_t **reports;                       // by point
    int references;
} Sweep;

// `vary` is as workspace_start_sweep takes it. Errors are ERROR_USAGE.
Sweep *sweep_new(const Run *run, const char *vary, Error *error);
// The same sweep over a run that has replaced the old one: itself if nothing else changed, NULL if it no
// longer applies.
Sweep *sweep_follow(Sweep *sweep, const Run *run);
// Ranks by a figure of the report. For one that is no metric, `make_report` must be set.
void sweep_rank_by(Sweep *sweep, const char *key);
Sweep *sweep_keep(Sweep *sweep);
void sweep_release(Sweep *sweep);
bool sweep_is_complete(const Sweep *sweep);
// False only when cancelled; a further call goes on.
bool sweep_work(Sweep *sweep, Progress *progress, Error *error);
// Keeps what a finished run gave, or else the error that stopped it.
void sweep_point_record(SweepPoint *point, const Run *run, const LittlesLaw *law, const Error *error);

// What the files behind workspace.h share.
#pragma once

#include "formats/document.h"
#include "workspace/workspace.h"

typedef struct Watched {
    uint64_t version; // of all its files, as they were last read
    Error problem;    // why that version did not load
} Watched;

struct Workspace {
    const Host *host;
    char *folder; // the working one, by name: it may be deleted and made again. NULL if it has no name
    Settings flags;
    Settings baseline_flags;
    Settings opening_flags;    // with which the run's input was opened
    Document *unread;          // the first input, until it has been read
    Document *unread_baseline; // likewise
    Run *run, *baseline;
    Run *parent, *parent_baseline; // the streams that `run` was entered from
    Sweep *sweep;
    Advice *advice;
    Document *lesson;
    Document **scenarios; // the lesson's, each NULL until a step opens it
    uint64_t generation;
    bool is_changed; // since the first input opened; a fault then no longer ends the program
    Watched watched, parent_watched;
};

// Takes over the run.
void workspace_show(Workspace *workspace, Run *run);
// Shows a whole document, or a lesson's first scenario.
bool workspace_adopt(Workspace *workspace, Document *document, const Settings *overrides, Progress *progress,
                     Error *error);
// A run that has got through its first cycles.
Run *workspace_start_run(Document *document, const Settings *overrides, Progress *progress, Error *error);
void workspace_drop_lesson(Workspace *workspace);
void workspace_drop_parent(Workspace *workspace);
// The watched file has just been read.
void workspace_stamp_watched(Workspace *workspace);

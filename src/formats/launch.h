// One launch of a recording, with all that was kept of it.
#pragma once

#include "formats/document.h"
#include "program/sass/snapshot.h"
#include "program/stamp/stamps.h"
#include "settings/settings.h"

struct RecordedLaunch {
    int references;
    int operation;
    Settings settings; // its GPU, shape and resources
    Document *code;
    Snapshot snapshot;
    Stamps stamps; // without warps unless they were measured
    double measured_ns;
    const char *note; // why they were not, or what is amiss with them; the schedule's, or NULL
    Notes inputs;
};

// Whether the `kernel` setting picks a launch of it.
bool document_has_launches(const Document *document);
// Among the kernels, as `kernel` counts them.
int document_launch_number(const Document *document, int operation);

// The launch that `kernel` picks; of several with one name, the first that was measured. Adds the names to
// pick from. The document keeps the last one, so that a what-if reads nothing again.
RecordedLaunch *document_launch(Document *document, const Settings *settings, Notes *kernels,
                                Progress *progress, Error *error);
void launch_release(RecordedLaunch *launch); // accepts NULL

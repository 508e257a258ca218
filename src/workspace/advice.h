// What to change in a kernel, and for what gain. Each change is tried on the model, all cores at once.
#pragma once

#include "analysis/faults.h"
#include "analysis/metrics.h"
#include "workspace/run.h"

typedef struct AdviceItem {
    SettingId setting;    // that gives the run,
    char *value;          // at this value
    uint32_t line;        // or 0
    const char *file;     // the baseline's, or NULL
    uint32_t instruction; // the most blamed that it is about, or ID_NONE
    char *finding;        // a sentence on what is the case
    const char *remedy;
    bool is_ceiling;  // it stands for no particular change, so its gain is the most that any could give
    bool is_combined; // it is several other items together
    bool is_done;
    double speedup; // NaN until done, and for a change that turns out not to be valid
} AdviceItem;

typedef enum AdviceStage { ADVICE_BASELINE, ADVICE_FIXES, ADVICE_FOLLOW_UPS, ADVICE_COMPLETE } AdviceStage;

typedef struct Advice {
    Document *document;
    Settings overrides;
    AdviceStage stage;
    Run *baseline;     // NULL until it is set up
    Metrics metrics;   // the baseline's, after that stage
    char *refusal;     // why there is no advice, or NULL
    AdviceItem *items; // once complete, only the valid ones, by gain
    size_t count, capacity;
    int references;
} Advice;

// `run` is on the model. Nothing is simulated yet.
Advice *advice_new(const Run *run);
Advice *advice_keep(Advice *advice);
void advice_release(Advice *advice);

// False only when cancelled; a further call goes on.
bool advice_work(Advice *advice, Progress *progress, Error *error);

bool advice_gains(const AdviceItem *item);
// Appends its finding and what to do, or that doing so would gain nothing.
void advice_say(const AdviceItem *item, Buffer *out);

// The value of `suppose` that adds a fix for that fault to what the run supposes already. The caller frees
// it.
char *advice_supposition(const Run *run, const BlameRow *row, Fault fault);

// advice_ideas.c: each adds the changes that are worth trying at its stage.
void advice_add_fixes(Advice *advice);
void advice_add_follow_ups(Advice *advice);
// Whether the run of a change does the baseline's work.
bool advice_is_valid(const Advice *advice, const AdviceItem *item, const Run *run);

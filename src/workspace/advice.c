// Runs the changes that advice_ideas.c thinks of. As in a sweep, only simulating happens on other threads.
#include "workspace/advice.h"

#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "formats/document.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Advice *advice;
    Progress *outer;
    bool is_cancelled;
} Adviser;

typedef struct {
    AdviceItem *item;
    Run *run;
    Error error;
} Trial;

Advice *advice_new(const Run *run)
{
    Advice *advice = alloc_new(1, sizeof *advice);
    advice->document = document_keep(run->document);
    advice->overrides = run->overrides;
    advice->overrides.totals_only = true;
    if (run->recorded)
        settings_set_number(&advice->overrides, SETTING_SOURCE, FROM_MODEL);
    advice->references = 1;
    return advice;
}

Advice *advice_keep(Advice *advice)
{
    advice->references++;
    return advice;
}

static void free_item(AdviceItem *item)
{
    free(item->value);
    free(item->finding);
}

void advice_release(Advice *advice)
{
    if (!advice || --advice->references > 0)
        return;
    for (size_t i = 0; i < advice->count; i++)
        free_item(&advice->items[i]);
    free(advice->items);
    free(advice->refusal);
    run_release(advice->baseline);
    document_release(advice->document);
    free(advice);
}

bool advice_gains(const AdviceItem *item)
{
    return item->speedup >= NOTABLE_GAIN;
}

void advice_say(const AdviceItem *item, Buffer *out)
{
    sentence_add(out, "%s", item->finding);
    if (!advice_gains(item))
        sentence_add(out, "Changing that gains nothing%s",
                     item->speedup < 1 / NOTABLE_GAIN ? ": it loses." : ", as something else sets the pace.");
    else if (item->is_ceiling)
        sentence_add(out, "The gain is a ceiling: it is what taking that cost away altogether would give. %s",
                     item->remedy);
    else
        sentence_add(out, "%s", item->remedy);
}

static bool tick(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Adviser *adviser = context;
    size_t done = 0;
    for (size_t i = 0; i < adviser->advice->count; i++)
        done += adviser->advice->items[i].is_done;
    double share = (double)done / (double)(adviser->advice->count + 1);
    adviser->is_cancelled = adviser->is_cancelled || !progress_tick(adviser->outer, "trying changes", share);
    return !adviser->is_cancelled;
}

static void *start(void *context, size_t index)
{
    Advice *advice = ((Adviser *)context)->advice;
    AdviceItem *item = &advice->items[index];
    if (item->is_done)
        return NULL;
    Trial *trial = alloc_new(1, sizeof *trial);
    Settings settings = advice->overrides;
    trial->item = item;
    settings_unset(&settings, setting_info(SETTING_SM)->name);
    if (settings_parse(&settings, item->setting, item->value, &trial->error))
        trial->run = run_new(advice->document, &settings, &(Progress){tick, context}, &trial->error);
    return trial;
}

static void simulate(void *context, Progress *progress)
{
    Trial *trial = context;
    if (trial->run)
        run_finish(trial->run, progress, &trial->error);
}

static void finish(void *context, void *done)
{
    const Advice *advice = ((Adviser *)context)->advice;
    Trial *trial = done;
    trial->item->is_done = trial->error.kind != ERROR_CANCELLED;
    if (trial->error.kind == ERROR_NONE && advice_is_valid(advice, trial->item, trial->run))
        trial->item->speedup = advice->metrics.gpu_cycles / timeline_metrics(trial->run->timeline).gpu_cycles;
    run_release(trial->run);
    free(trial);
}

// The blame that matters is that of the SM that ends last.
static bool run_baseline(Advice *advice, Progress *progress, Error *error)
{
    for (;;) {
        if (!advice->baseline)
            advice->baseline = run_new(advice->document, &advice->overrides, progress, error);
        if (!advice->baseline || !run_finish(advice->baseline, progress, error))
            return false;
        const Metrics *metrics = &advice->metrics;
        advice->metrics = timeline_metrics(advice->baseline->timeline);
        if (!(metrics->gpu_cycles > LONG_TAIL * metrics->cycles) ||
            settings_has(&advice->overrides, SETTING_SM))
            return true;
        settings_set_number(&advice->overrides, SETTING_SM, metrics->launch.busiest_sm);
        run_release(advice->baseline);
        advice->baseline = NULL;
    }
}

static char *refusal_of(const Metrics *metrics)
{

    if (metrics->confidence == CONFIDENCE_LOW)
        return text_format("There is no advice at low confidence, since a guess may decide the answer. %s",
                           metrics->doubts);
    if (!(metrics->gpu_cycles > 0))
        return text_format("The launch %s, so no change can shorten it.",
                           metrics->is_deadlocked     ? "ends in a deadlock"
                           : metrics->hit_cycle_limit ? "does not end within its limit of cycles"
                                                      : "takes no time");
    return NULL;
}

static int by_gain(const void *first, const void *second)
{
    const AdviceItem *a = first, *b = second;
    return a->speedup != b->speedup ? (a->speedup < b->speedup) - (a->speedup > b->speedup)
                                    : (a->line > b->line) - (a->line < b->line);
}

// A combination is worth its place only if it beats its parts.
static void keep_valid(Advice *advice)
{
    double best_alone = 1;
    for (const AdviceItem *item = advice->items; item < advice->items + advice->count; item++)
        if (item->line && !item->is_combined && !item->is_ceiling)
            best_alone = fmax(best_alone, item->speedup);
    size_t kept = 0;
    for (AdviceItem *item = advice->items; item < advice->items + advice->count; item++) {
        if (isfinite(item->speedup) &&
            (!item->is_combined || item->speedup >= NOTABLE_GAIN * NOTABLE_GAIN * best_alone))
            advice->items[kept++] = *item;
        else
            free_item(item);
    }
    advice->count = kept;
    qsort(advice->items, kept, sizeof *advice->items, by_gain);
}

bool advice_work(Advice *advice, Progress *progress, Error *error)
{
    if (advice->stage == ADVICE_BASELINE) {
        Error fault = {0};
        if (!run_baseline(advice, progress, &fault) && fault.kind == ERROR_CANCELLED)
            return error_cancelled(error);
        advice->refusal = fault.kind != ERROR_NONE ? text_copy(fault.message) : refusal_of(&advice->metrics);
        if (!advice->refusal)
            advice_add_fixes(advice);
        advice->stage = advice->refusal ? ADVICE_COMPLETE : ADVICE_FIXES;
    }
    Adviser adviser = {.advice = advice, .outer = progress};
    while (advice->stage != ADVICE_COMPLETE) {
        JobList jobs = {advice->count, &adviser, start, simulate, finish};
        if (!advice->document->host->run_jobs(&jobs, &(Progress){tick, &adviser}, error) ||
            adviser.is_cancelled)
            return error_cancelled(error);
        if (advice->stage == ADVICE_FIXES)
            advice_add_follow_ups(advice);
        else if (advice->count > 0)
            keep_valid(advice);
        advice->stage++;
    }
    return true;
}

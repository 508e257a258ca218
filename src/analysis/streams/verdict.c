#include "analysis/streams/verdict.h"

#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

#define NOTABLE_SHARE 0.1 // of the span: idling below this is not remarked on
#define BOUND_SHARE 0.85  // an engine that is busier than this is the limit

int64_t schedule_span_ns(const Schedule *schedule)
{
    return schedule->last_end_ns - schedule->first_start_ns;
}

double schedule_speedup(const Schedule *schedule)
{
    return schedule_span_ns(schedule) ? (double)schedule->serial_ns / (double)schedule_span_ns(schedule)
                                      : NAN;
}

int64_t *schedule_engine_busy_ns(const Schedule *schedule)
{
    int64_t *busy = alloc_new((size_t)schedule->engine_count, sizeof *busy);
    int64_t *covered = alloc_new((size_t)schedule->engine_count, sizeof *covered);
    for (int i = 0; i < schedule->operation_count; i++) {
        const Operation *operation = &schedule->operations[schedule->by_start[i]];
        int engine = operation->engine;
        busy[engine] += MAX(0, operation->end_ns - MAX(covered[engine], operation->start_ns));
        covered[engine] = MAX(covered[engine], operation->end_ns);
    }
    free(covered);
    return busy;
}

void schedule_headline(const Schedule *schedule, Buffer *out)
{
    int count = schedule->operation_count;
    if (count == 0) {
        buffer_add(out, "Nothing ran on the GPU.");
        return;
    }
    buffer_printf(out, "%s operation%s in %s", units_count(count).text, text_plural(count),
                  units_time((double)schedule_span_ns(schedule)).text);
    if (count == 1)
        buffer_add(out, ".");
    else if (schedule->serial_ns == schedule->busy_ns)
        buffer_add(out, ", one after another: nothing overlaps.");
    else
        buffer_printf(out, ": overlap saves %s of the %s that they take one after another.",
                      units_time((double)(schedule->serial_ns - schedule->busy_ns)).text,
                      units_time((double)schedule->serial_ns).text);
}

static void advise_on_path(const Schedule *schedule, Buffer *out)
{
    static const char *const advice[] = {
        [WAIT_DEFAULT_STREAM] =
            ("The legacy default stream holds other streams back: put that work on a stream, or "
             "use non-blocking streams or the per-thread default."),
        [WAIT_QUEUE] =
            "Ready work waits behind other streams' in an engine's queue, so the order of issue matters.",
        [WAIT_SIGNAL] =
            "Kernels issued back to back signal their ends together on this GPU: issue chunk by chunk.",
        [WAIT_HOST_BLOCKED] = "The host waits for the GPU before it asks for more.",
    };
    bool said[WAIT_HOST_BUSY + 1] = {0};
    for (int i = 0; i < schedule->critical_count; i++) {
        WaitKind wait = schedule->operations[schedule->critical_path[i]].wait;
        if ((size_t)wait < COUNT_OF(advice) && advice[wait] && !said[wait])
            sentence_add(out, "%s", advice[wait]);
        said[wait] = true;
    }
}

// Whether every operation of the engine is known to leave no room for another.
static bool is_filled_by_each(const Schedule *schedule, int engine)
{
    for (int i = 0; i < schedule->operation_count; i++) {
        const Operation *operation = &schedule->operations[i];
        bool may_share = schedule->inferred || (operation->share > 0 && operation->share < 1);
        if (operation->engine == engine && operation->kind == OPERATION_KERNEL && may_share)
            return false;
    }
    return true;
}

void schedule_advice(const Schedule *schedule, Buffer *out)
{
    size_t start = out->length;
    double span = (double)schedule_span_ns(schedule), idle = span - (double)schedule->busy_ns;
    if (idle > NOTABLE_SHARE * span)
        sentence_add(out, "The GPU is idle for %s, %s of the span.", units_time(idle).text,
                     units_percent(idle / span).text);
    advise_on_path(schedule, out);

    int pageable = 0;
    for (int i = 0; i < schedule->operation_count; i++)
        pageable += schedule->operations[i].pageable;
    if (pageable)
        sentence_add(out,
                     "%s %s pageable memory, which is slower and holds the host: pin it (cudaMallocHost).",
                     units_count(pageable).text, pageable == 1 ? "copy uses" : "copies use");

    int64_t *busy = schedule_engine_busy_ns(schedule);
    int busiest = 0;
    for (int i = 1; i < schedule->engine_count; i++)
        busiest = busy[i] > busy[busiest] ? i : busiest;
    if (schedule->operation_count > 1 && span > 0 && out->length == start) {
        double share = (double)busy[busiest] / span;
        sentence_add(out, "The busiest engine, %s, works for %s of the span%s.",
                     schedule->engines[busiest].name, units_percent(share).text,
                     share >= BOUND_SHARE && is_filled_by_each(schedule, busiest)
                         ? ", so more streams would win little"
                         : "");
    }
    free(busy);
}

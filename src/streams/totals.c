// Finishing a schedule: its time axis, its totals and its critical path.
#include "base/alloc.h"
#include "streams/heap.h"
#include "streams/schedule_index.h"

#include <stdlib.h>

static void move_origin(Schedule *schedule)
{
    int64_t origin = schedule->operation_count + schedule->call_count > 0 ? INT64_MAX : 0;
    for (int i = 0; i < schedule->operation_count; i++)
        origin = MIN(origin, schedule->operations[i].start_ns);
    for (int i = 0; i < schedule->call_count; i++)
        origin = MIN(origin, schedule->calls[i].start_ns);
    schedule->origin_ns = origin;
    for (int i = 0; i < schedule->operation_count; i++) {
        Operation *operation = &schedule->operations[i];
        operation->end_ns = MAX(operation->start_ns, operation->end_ns) - origin;
        operation->start_ns -= origin;
        schedule->end_ns = MAX(schedule->end_ns, operation->end_ns);
    }
    for (int i = 0; i < schedule->call_count; i++) {
        HostCall *call = &schedule->calls[i];
        call->end_ns = MAX(call->start_ns, call->end_ns) - origin;
        call->start_ns -= origin;
        schedule->end_ns = MAX(schedule->end_ns, call->end_ns);
    }
}

// Operations by their start or by their end; the caller frees them.
static HeapEntry *sorted_operations(const Schedule *schedule, bool by_end)
{
    HeapEntry *order = alloc_new((size_t)schedule->operation_count, sizeof *order);
    for (int i = 0; i < schedule->operation_count; i++)
        order[i] =
            (HeapEntry){by_end ? schedule->operations[i].end_ns : schedule->operations[i].start_ns, 0, i};
    heap_sort_entries(order, (size_t)schedule->operation_count);
    return order;
}

static void add_up(Schedule *schedule)
{
    size_t count = (size_t)schedule->operation_count;
    HeapEntry *order = sorted_operations(schedule, false);
    schedule->by_start = alloc_new(count, sizeof *schedule->by_start);
    schedule->idle = alloc_new(count, sizeof *schedule->idle);
    schedule->first_start_ns = schedule->last_end_ns = count ? order[0].key : 0;
    for (size_t i = 0; i < count; i++) {
        schedule->by_start[i] = order[i].value;
        const Operation *operation = &schedule->operations[order[i].value];
        int64_t covered = schedule->last_end_ns;
        if (operation->start_ns > covered)
            schedule->idle[schedule->idle_count++] = (Interval){covered, operation->start_ns};
        schedule->busy_ns += MAX(0, operation->end_ns - MAX(covered, operation->start_ns));
        schedule->last_end_ns = MAX(covered, operation->end_ns);
        if (__builtin_add_overflow(schedule->serial_ns,
                                   operation->end_ns - operation->start_ns - operation->yielded_ns,
                                   &schedule->serial_ns))
            schedule->serial_ns = INT64_MAX;
    }
    free(order);
}

// Back from the last to end, through what each waited for. Where a measurement does not say, the path goes on
// from whatever ended last before.
static void trace_critical_path(Schedule *schedule)
{
    int count = schedule->operation_count, length = 0, earlier = count - 1;
    HeapEntry *by_end = sorted_operations(schedule, true);
    int *path = alloc_new((size_t)count, sizeof *path);
    for (int at = count ? by_end[count - 1].value : SCHEDULE_NONE; at != SCHEDULE_NONE;) {
        Operation *operation = &schedule->operations[at];
        if (operation->critical)
            break;
        operation->critical = true;
        path[length++] = at;
        while (earlier >= 0 && (by_end[earlier].key > operation->start_ns || by_end[earlier].value == at))
            earlier--;
        at = operation->cause;
        if (at == SCHEDULE_NONE && schedule->inferred && earlier >= 0)
            at = by_end[earlier].value;
    }
    for (int i = 0; i < length / 2; i++) {
        int later = path[i];
        path[i] = path[length - 1 - i];
        path[length - 1 - i] = later;
    }
    schedule->critical_path = path;
    schedule->critical_count = length;
    free(by_end);
}

void schedule_finish(Schedule *schedule)
{
    move_origin(schedule);
    add_up(schedule);
    if (schedule->inferred)
        schedule_infer_waits(schedule);
    trace_critical_path(schedule);
    schedule_lay_tracks(schedule);
}

int schedule_rank(const Schedule *schedule, int64_t start_ns, int index)
{
    int low = 0, high = schedule->operation_count;
    while (low < high) {
        int middle = low + (high - low) / 2, other = schedule->by_start[middle];
        int64_t other_ns = schedule->operations[other].start_ns;
        if (other_ns < start_ns || (other_ns == start_ns && other < index))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#include "formats/recording/activity.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_RANGE = 256, NAMED_ANNOTATIONS = 4 };

Activity activity_new(void)
{
    return (Activity){.schedule = schedule_new(true), .rows.is_profilers = true};
}

RecordedRow activity_row(RecordingKind kind)
{
    const int64_t none = SCHEDULE_UNKNOWN;
    return (RecordedRow){.kind = kind,
                         .call = none,
                         .device = none,
                         .context = none,
                         .stream = none,
                         .event = none,
                         .bytes = none,
                         .regs = none,
                         .smem = none,
                         .name = "",
                         .detail = "",
                         .code = "",
                         .uuid = "",
                         .capture = "",
                         .args = "",
                         .parameters = ""};
}

bool activity_call_kind(const char *function, RecordingKind *kind)
{
    static const struct {
        const char *part;
        RecordingKind kind;
    } signs[] = {
        {"Launch", RECORDED_ENQUEUE},
        {"Memcpy", RECORDED_ENQUEUE},
        {"Memset", RECORDED_ENQUEUE},
        {"EventRecord", RECORDED_RECORD},
        {"StreamWaitEvent", RECORDED_WAIT},
        {"StreamSynchronize", RECORDED_SYNC_STREAM},
        {"EventSynchronize", RECORDED_SYNC_EVENT},
        {"DeviceSynchronize", RECORDED_SYNC_DEVICE},
        {"CtxSynchronize", RECORDED_SYNC_DEVICE},
        {"ThreadSynchronize", RECORDED_SYNC_DEVICE},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        *kind = signs[i].kind;
        if (strstr(function, signs[i].part))
            return true;
    }
    // Freeing waits for the device.
    *kind = RECORDED_SYNC_DEVICE;
    return text_same(function, "cudaFree") || text_starts(function, "cudaFree_v");
}

static bool check_room(size_t count, Error *error)
{
    return count < RECORDING_MAX_ROWS ||
           error_set(error, "it has more events of one kind than the limit of %d", RECORDING_MAX_ROWS);
}

static bool are_times(int64_t start_ns, int64_t end_ns)
{
    return start_ns >= 0 && start_ns <= end_ns && end_ns <= SCHEDULE_MAX_NS;
}

bool activity_add(Activity *activity, RecordedRow row, Error *error)
{
    if (!check_room(activity->rows.count, error))
        return false;
    row.regs = row.regs > UINT16_MAX ? SCHEDULE_UNKNOWN : MAX(row.regs, SCHEDULE_UNKNOWN);
    row.smem = row.smem > INT32_MAX ? SCHEDULE_UNKNOWN : row.smem;
    row.dynamic_smem = MIN(row.dynamic_smem, INT32_MAX);
    row.bytes = MAX(row.bytes, SCHEDULE_UNKNOWN);
    row.context = row.context > INT32_MAX ? SCHEDULE_UNKNOWN : MAX(row.context, SCHEDULE_UNKNOWN);
    if (are_times(row.start_ns, row.end_ns))
        ARRAY_PUSH(activity->rows.items, activity->rows.count, activity->rows.capacity, row);
    else if (recorded_is_operation(row.kind))
        notes_add(&activity->schedule->warnings,
                  "Some operations have no real start and end, and are left out.");
    return true;
}

bool activity_add_detail(Activity *activity, RecordedRow detail, Error *error)
{
    detail.context = detail.context > INT32_MAX ? SCHEDULE_UNKNOWN : MAX(detail.context, SCHEDULE_UNKNOWN);
    if (!check_room(activity->details.count, error))
        return false;
    ARRAY_PUSH(activity->details.items, activity->details.count, activity->details.capacity, detail);
    return true;
}

bool activity_add_range(Activity *activity, NamedRange range, Error *error)
{
    if (!check_room(activity->range_count, error))
        return false;
    if (are_times(range.start_ns, range.end_ns))
        ARRAY_PUSH(activity->ranges, activity->range_count, activity->range_capacity, range);
    return true;
}

bool activity_has_operations(const Activity *activity)
{
    for (size_t i = 0; i < activity->rows.count; i++)
        if (recorded_is_operation(activity->rows.items[i].kind))
            return true;
    return false;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_call(const void *one, const void *other)
{
    const RecordedRow *a = one, *b = other;
    return a->process != b->process ? order(a->process, b->process) : order(a->call, b->call);
}

static void give_details(Activity *activity)
{
    const RecordedRows *details = &activity->details;
    if (details->count == 0)
        return;
    qsort(details->items, details->count, sizeof(RecordedRow), by_call);
    for (RecordedRow *row = activity->rows.items; row < activity->rows.items + activity->rows.count; row++) {
        const RecordedRow *detail =
            recorded_is_call(row->kind) && row->call >= 0
                ? bsearch(row, details->items, details->count, sizeof(RecordedRow), by_call)
                : NULL;
        if (!detail)
            continue;
        row->device = detail->device;
        row->context = detail->context;
        row->stream = row->kind == RECORDED_SYNC_EVENT || row->kind == RECORDED_SYNC_DEVICE ? SCHEDULE_UNKNOWN
                                                                                            : detail->stream;
        row->event = row->kind == RECORDED_SYNC_STREAM || row->kind == RECORDED_SYNC_DEVICE ? SCHEDULE_UNKNOWN
                                                                                            : detail->event;
    }
}

// Of two that start together, the outer comes first.
static int by_place(const void *one, const void *other)
{
    const NamedRange *a = one, *b = other;
    return a->process != b->process     ? order(a->process, b->process)
           : a->thread != b->thread     ? order(a->thread, b->thread)
           : a->start_ns != b->start_ns ? order(a->start_ns, b->start_ns)
                                        : order(b->end_ns, a->end_ns);
}

static NamedRange place_of(const RecordedRow *call)
{
    return (NamedRange){call->process, call->thread, call->start_ns, call->start_ns, NULL, false};
}

static int by_place_of_call(const void *one, const void *other)
{
    NamedRange a = place_of(*(RecordedRow *const *)one), b = place_of(*(RecordedRow *const *)other);
    return by_place(&a, &b);
}

typedef struct {
    const NamedRange *items[DEEPEST_RANGE];
    size_t count;
} OpenRanges;

static void close_ranges(OpenRanges *open, const NamedRange *at)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        const NamedRange *range = open->items[i];
        if (range->process == at->process && range->thread == at->thread && range->end_ns > at->start_ns)
            open->items[kept++] = range;
    }
    open->count = kept;
}

// The innermost operator, and the innermost few annotations from the outside in.
static void name_call(Schedule *schedule, const OpenRanges *open, RecordedRow *call)
{
    Buffer path = {0};
    size_t annotations = 0;
    for (size_t i = 0; i < open->count; i++)
        annotations += !open->items[i]->is_operator;
    for (size_t i = 0; i < open->count; i++) {
        if (open->items[i]->is_operator)
            call->operator_name = open->items[i]->name;
        else if (annotations-- <= NAMED_ANNOTATIONS)
            buffer_printf(&path, "%s%.200s", path.length ? " / " : "", open->items[i]->name);
    }
    call->annotation = path.length ? schedule_text(schedule, path.data) : NULL;
    buffer_free(&path);
}

static void give_ranges(Activity *activity)
{
    if (activity->range_count == 0)
        return;
    RecordedRow **calls = alloc_new(activity->rows.count + 1, sizeof *calls);
    size_t count = 0;
    for (size_t i = 0; i < activity->rows.count; i++)
        if (activity->rows.items[i].kind == RECORDED_ENQUEUE)
            calls[count++] = &activity->rows.items[i];
    qsort(calls, count, sizeof *calls, by_place_of_call);
    qsort(activity->ranges, activity->range_count, sizeof(NamedRange), by_place);
    OpenRanges open = {0};
    const NamedRange *next = activity->ranges, *end = next + activity->range_count;
    for (size_t i = 0; i < count; i++) {
        NamedRange at = place_of(calls[i]);
        for (; next < end && by_place(next, &at) <= 0; next++) {
            close_ranges(&open, next);
            open.count = MIN(open.count + 1, (size_t)DEEPEST_RANGE);
            open.items[open.count - 1] = next;
        }
        close_ranges(&open, &at);
        name_call(activity->schedule, &open, calls[i]);
    }
    free(calls);
}

Schedule *activity_finish(Activity *activity, bool is_whole, const Host *host, const char *file,
                          Progress *progress, Error *error)
{
    if (is_whole) {
        give_details(activity);
        give_ranges(activity);
    }
    free(activity->details.items);
    free(activity->ranges);
    is_whole =
        is_whole && recorded_rows_tie(&activity->rows, activity->schedule, host, file, progress, error);
    free(activity->rows.items);
    if (is_whole)
        return activity->schedule;
    schedule_free(activity->schedule);
    return NULL;
}

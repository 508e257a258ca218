// Stops in a schedule: where the GPU falls idle, and where an operation that had to wait gets to start.
#include "base/alloc.h"
#include "base/text.h"
#include "view/streams/streams.h"

// How many idle stretches start before this time.
static int idle_before(const Schedule *schedule, int64_t ns)
{
    int low = 0, high = schedule->idle_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (schedule->idle[middle].start_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Interval *scene_idle_within(const StreamScene *scene, Interval time)
{
    int count = idle_before(scene->schedule, time.end_ns);
    return count && scene->schedule->idle[count - 1].end_ns > time.start_ns
               ? &scene->schedule->idle[count - 1]
               : NULL;
}

// The rank in `by_start` of the first operation after the cursor, or of the last before it.
static int rank_beside_cursor(const StreamScene *scene, int direction)
{
    const Schedule *schedule = scene->schedule;
    int64_t ns = scene->place->cursor_ns;
    int chosen = scene_operation(scene);
    if (chosen == SCHEDULE_NONE || schedule->operations[chosen].start_ns != ns)
        chosen = direction > 0 ? INT32_MAX - 1 : -1;
    return direction > 0 ? schedule_rank(schedule, ns, chosen + 1) : schedule_rank(schedule, ns, chosen) - 1;
}

static const char *why_stop(const StreamScene *scene, StreamStops stops, const Operation *operation)
{
    static const char *const waits[] = {
        [WAIT_STREAM] = "waited for its stream",
        [WAIT_EVENT] = "waited for an event",
        [WAIT_DEFAULT_STREAM] = "the default stream",
        [WAIT_ENGINE] = "waited for the engine",
        [WAIT_ROOM] = "waited for room",
        [WAIT_QUEUE] = "waited in a queue",
        [WAIT_SIGNAL] = "waited for a signal",
        [WAIT_HOST_BLOCKED] = "waited for the host",
        [WAIT_HOST_FUNCTION] = "waited for a host function",
        [WAIT_HOST_BUSY] = "waited for the host",
    };
    const char *search = scene->place->search;
    if (stops == STOPS_MATCH) {
        bool matches = text_find(operation->name, search) ||
                       text_find(operation_kind_name(operation->kind), search) ||
                       text_same(scene->schedule->streams[operation->stream].name, search) ||
                       (operation->pageable && text_same(search, "pageable"));
        return matches ? "a match" : NULL;
    }
    // Waiting for one's own stream is what a stream is for.
    return stops == STOPS_ANY_WAIT || operation->wait != WAIT_STREAM ? waits[operation->wait] : NULL;
}

bool scene_find_stop(const StreamScene *scene, StreamStops stops, int direction, StreamStop *stop)
{
    const Schedule *schedule = scene->schedule;
    *stop = (StreamStop){.operation = SCHEDULE_NONE};
    int gap = idle_before(schedule, scene->place->cursor_ns + (direction > 0)) - (direction < 0);
    if ((stops == STOPS_BOTH || stops == STOPS_IDLE) && gap >= 0 && gap < schedule->idle_count)
        *stop = (StreamStop){schedule->idle[gap].start_ns, SCHEDULE_NONE, "the GPU is idle"};
    if (stops == STOPS_IDLE || stops == STOPS_NONE)
        return stop->why != NULL;
    int rank = direction ? rank_beside_cursor(scene, direction) : 0;
    for (; rank >= 0 && rank < schedule->operation_count; rank += direction < 0 ? -1 : 1) {
        const Operation *operation = &schedule->operations[schedule->by_start[rank]];
        if (stop->why && (operation->start_ns - stop->ns) * direction > 0)
            break;
        const char *why = why_stop(scene, stops, operation);
        if (why) {
            *stop = (StreamStop){operation->start_ns, schedule->by_start[rank], why};
            break;
        }
    }
    return stop->why != NULL;
}

void scene_go_to_stop(const StreamScene *scene, StreamStop stop)
{
    if (stop.operation == SCHEDULE_NONE)
        scene_go_to_time(scene, stop.ns);
    else
        scene_go_to_operation(scene, stop.operation);
}

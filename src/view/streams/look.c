// How operations and host calls look, on the screen and on paper.
#include "view/streams/streams.h"

#include <string.h>

const ItemLook item_looks[LOOK_COUNT] = {
    [LOOK_COPY_IN] = {FAMILY_ELIGIBLE, "▸", "copy in"}, [LOOK_KERNEL] = {FAMILY_SELECTED, "•", "kernel"},
    [LOOK_COPY_OUT] = {FAMILY_SHARED, "◂", "copy out"}, [LOOK_WITHIN] = {FAMILY_MATH, "○", "on the GPU"},
    [LOOK_HOST_CALL] = {FAMILY_SYNC, "│", "host call"}, [LOOK_HOST_HELD] = {FAMILY_MEMORY, "~", "host waits"},
};

static int operation_look(const Operation *operation)
{
    return operation->kind == OPERATION_KERNEL     ? LOOK_KERNEL
           : operation->kind == OPERATION_COPY_H2D ? LOOK_COPY_IN
           : operation->kind == OPERATION_COPY_D2H ? LOOK_COPY_OUT
                                                   : LOOK_WITHIN;
}

static int call_look(const HostCall *call)
{
    return call->cause == SCHEDULE_NONE ? LOOK_HOST_CALL : LOOK_HOST_HELD;
}

const ItemLook *item_look(const Schedule *schedule, const Track *track, int position)
{
    int item = track->items[position];
    return &item_looks[track->kind == TRACK_HOST ? call_look(&schedule->calls[item])
                                                 : operation_look(&schedule->operations[item])];
}

void item_label(const Schedule *schedule, const Track *track, int position, Buffer *out)
{
    int item = track->items[position];
    if (track->kind == TRACK_HOST) {
        explain_call_name(schedule, item, out);
        return;
    }
    const Operation *operation = &schedule->operations[item];
    const char *kind = operation_kind_name(operation->kind), *direction = strchr(kind, ' ');
    if (track->kind == TRACK_ENGINE)
        buffer_printf(out, "%s ", schedule->streams[operation->stream].name);
    if (operation->kind == OPERATION_KERNEL)
        explain_short_name(operation, out);
    else
        buffer_printf(out, "%s%s", direction ? direction + 1 : kind, operation->pageable ? "!" : "");
}

unsigned item_looks_used(const Schedule *schedule)
{
    // The first few thousand tell well enough, and a legend is drawn at every key.
    enum { SAMPLE = 5000 };
    unsigned used = 0;
    for (int i = 0; i < schedule->operation_count && i < SAMPLE; i++)
        used |= 1U << operation_look(&schedule->operations[i]) | (unsigned)schedule->operations[i].pageable
                                                                     << LOOK_PAGEABLE;
    for (int i = 0; i < schedule->call_count && i < SAMPLE; i++)
        used |= 1U << call_look(&schedule->calls[i]);
    return used;
}

#include "streams/stream_program.h"

#include "settings/resolve.h"
#include "streams/calls.h"

static bool is_stream_line(const ScriptLine *line)
{
    return text_same(line->word, "stream") || text_same(line->word, "copy") ||
           text_same(line->word, "launch") || text_same(line->word, "memset");
}

bool stream_program_detect(const char *head, size_t length)
{
    return script_tally(head, length, is_stream_line).matching > 0;
}

static void state_overheads(Schedule *schedule, const StreamFeatures *features)
{
    if (features->launch_ns || features->create_ns)
        notes_add(&schedule->assumptions,
                  "The host takes %s to ask for a kernel or a copy (launch-ns) and %s to "
                  "create a stream (create-ns).",
                  units_time((double)features->launch_ns).text, units_time((double)features->create_ns).text);
}

Schedule *stream_program_run(const char *name, const char *text, size_t length, const Settings *overrides,
                             Settings *effective, const KernelTimer *timer, Progress *progress, Error *error)
{
    Schedule *schedule = schedule_new(false);
    CallList list = {.file = name, .timer = timer, .schedule = schedule};
    Machine machine;
    bool ran = calls_read(&list, text, length, overrides, effective, error) &&
               (machine_resolve(effective, &machine, error) || error_locate(error, name, 0)) &&
               calls_time(&list, effective, &machine, timer, progress, error);
    if (ran) {
        schedule_device(schedule, machine.title);
        state_overheads(schedule, &machine.streams);
        ran = calls_run(&list, &machine.streams, progress, error);
    }
    calls_free(&list);
    if (!ran) {
        schedule_free(schedule);
        return NULL;
    }
    schedule_finish(schedule);
    return schedule;
}

#include "formats/perfetto.h"

#include "formats/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void add_event(Perfetto *perfetto, json_t *event)
{
    buffer_add(&perfetto->pending, perfetto->events++ ? ",\n" : "\n");
    report_add_json(&perfetto->pending, event, JSON_COMPACT);

    perfetto->failed |= !output_drain(perfetto->output, &perfetto->pending);
}

Perfetto perfetto_begin(Output *output, json_t *about)
{
    // The events come first, for readers that stop at a key that they do not know.
    Perfetto perfetto = {.output = output, .about = about};
    buffer_add(&perfetto.pending, "{\"traceEvents\":[");
    return perfetto;
}

static void add_metadata(Perfetto *perfetto, PerfettoTrack track, const char *name, const char *key,
                         json_t *value)
{
    add_event(perfetto,
              json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", name, "pid", (json_int_t)track.process,
                        "tid", (json_int_t)track.thread, "args", key, value));
}

void perfetto_add_about(Perfetto *perfetto, json_t *args)
{
    add_event(perfetto, json_pack("{ss ss si si so}", "ph", "M", "name", PERFETTO_ABOUT, "pid", 1, "tid", 0,
                                  "args", args));
}

void perfetto_name_process(Perfetto *perfetto, uint32_t process, const char *name)
{
    PerfettoTrack track = {process, 0};
    add_metadata(perfetto, track, "process_name", "name", report_json_text(name));
    add_metadata(perfetto, track, "process_sort_index", "sort_index", json_integer(process));
}

void perfetto_name_thread(Perfetto *perfetto, PerfettoTrack track, const char *name)
{
    add_metadata(perfetto, track, "thread_name", "name", report_json_text(name));
    add_metadata(perfetto, track, "thread_sort_index", "sort_index", json_integer(track.thread));
}

// Some versions of Perfetto multiply by 1000 and truncate, so that 1.001 us is 1000 ns: the slice would begin
// inside the one before it, and be dropped. A thousandth of a nanosecond more keeps it whole.
static json_t *time_json(double microseconds)
{
    if (microseconds == floor(microseconds) && fabs(microseconds) < 0x1p62)
        return json_integer((json_int_t)microseconds);
    double ns = microseconds * 1000;
    return report_json_real(ns < round(ns) ? microseconds + 1e-6 : microseconds);
}

void perfetto_slice(Perfetto *perfetto, PerfettoTrack track, const char *name, const char *category,
                    double start_us, double duration_us, json_t *args)
{
    add_event(perfetto,
              json_pack("{ss so so so so sI sI so*}", "ph", "X", "name", report_json_text(name), "cat",
                        report_json_text(category), "ts", time_json(start_us), "dur", time_json(duration_us),
                        "pid", (json_int_t)track.process, "tid", (json_int_t)track.thread, "args", args));
}

bool perfetto_end(Perfetto *perfetto)
{
    buffer_add(&perfetto->pending, "\n],\"otherData\":");
    report_add_json(&perfetto->pending, perfetto->about, JSON_COMPACT);
    buffer_add(&perfetto->pending, "}\n");
    perfetto->failed |= !output_drain(perfetto->output, &perfetto->pending);
    buffer_free(&perfetto->pending);
    return !perfetto->failed;
}

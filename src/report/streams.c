#include "report/run.h"

#include "analysis/streams/explain.h"
#include "analysis/streams/verdict.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "formats/gpu_trace/operation_json.h"
#include "report/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_MOST = 40, LISTED_OF_MANY = 12 };

static Notes assumptions_of(const Schedule *schedule)
{
    Notes notes = {0};
    notes_add_all(&notes, &schedule->assumptions);
    if (schedule->inferred)
        notes_add(&notes, "What each operation waited for, and so the critical path, is inferred from %s.",
                  schedule->call_count ? "the host's calls and the times" : "the times alone");
    return notes;
}

static ShortText share_of_span(const Schedule *schedule, int64_t ns)
{
    return units_percent(schedule_span_ns(schedule) ? (double)ns / (double)schedule_span_ns(schedule) : NAN);
}

static void add_time(Buffer *out, const char *label, int64_t ns, const char *remark)
{
    buffer_add(out, "  ");
    unicode_add_padded(out, label, 22);
    buffer_printf(out, "%11s%s%s\n", units_time((double)ns).text, *remark ? "   " : "", remark);
}

static void add_times(const Schedule *schedule, Buffer *out)
{
    char text[160];
    int64_t span = schedule_span_ns(schedule);
    buffer_add_char(out, '\n');
    add_time(out, "span", span,
             text_print(text, sizeof text, "%s ns, first start to last end", units_count(span).text));
    add_time(out, "serial", schedule->serial_ns, "the same operations back to back");
    text_print(text, sizeof text, "the span is %sx as fast as serial",
               units_real(schedule_speedup(schedule)).text);
    add_time(out, "overlap won", schedule->serial_ns - schedule->busy_ns,
             schedule->serial_ns == schedule->busy_ns ? "nothing overlaps"
             : schedule->serial_ns > span             ? text
                                                      : "idle time takes it all back");
    add_time(out, "GPU idle", span - schedule->busy_ns,
             share_of_span(schedule, span - schedule->busy_ns).text);
    int64_t *busy = schedule_engine_busy_ns(schedule);
    for (const Track *track = schedule->tracks; track < schedule->tracks + schedule->track_count; track++) {
        if (track->kind != TRACK_ENGINE || track->lane > 0)
            continue;
        Buffer label = {0};
        explain_track(schedule, track, &label);
        buffer_add(&label, " busy");
        add_time(out, buffer_text(&label), busy[track->owner],
                 share_of_span(schedule, busy[track->owner]).text);
        buffer_free(&label);
    }
    free(busy);
}

static void add_operation(const Schedule *schedule, int index, bool with_wait, Buffer *out)
{
    const Operation *operation = &schedule->operations[index];
    Buffer words = {0};
    buffer_printf(out, "  %10s  ",
                  explain_instant(operation->start_ns, operation->end_ns - operation->start_ns).text);
    explain_operation(schedule, index, &words);
    if (schedule->device_count > 1)
        buffer_printf(&words, " of GPU%d", schedule->streams[operation->stream].device);
    buffer_add(&words, ": ");
    explain_details(operation, &words);
    if (with_wait && operation->wait != WAIT_NOTHING) {
        buffer_add(&words, ". ");
        explain_wait(schedule, index, &words);
    }
    report_add_hanging(out, buffer_text(&words), 14);
    buffer_free(&words);
}

// A long list shows both its ends.
static void add_list(const Schedule *schedule, const char *title, const int *items, int count,
                     bool with_waits, Buffer *out)
{
    buffer_printf(out, "\n%s\n", title);
    for (int i = 0; i < count; i++) {
        if (count > LISTED_MOST && i == LISTED_OF_MANY) {
            buffer_printf(out, "%14s... %s more; --json lists all\n", "",
                          units_count(count - 2 * LISTED_OF_MANY).text);
            i = count - LISTED_OF_MANY;
        }
        add_operation(schedule, items[i], with_waits, out);
    }
}

void streams_report_text(const Schedule *schedule, Buffer *out)
{
    Buffer words = {0};
    schedule_headline(schedule, &words);
    report_add_paragraph(out, &words);
    schedule_advice(schedule, &words);
    report_add_paragraph(out, &words);
    buffer_printf(&words, "Source: %s", provenance_name(streams_provenance(schedule)));
    if (schedule->device_count == 1)
        buffer_printf(&words, ", on %s", schedule->devices[0]);
    for (int i = 0; schedule->device_count > 1 && i < schedule->device_count; i++)
        buffer_printf(&words, "; GPU%d is %s", i, schedule->devices[i]);
    buffer_add(&words, ".");
    report_add_paragraph(out, &words);
    if (schedule->operation_count) {
        add_times(schedule, out);
        bool all_critical = schedule->critical_count == schedule->operation_count;
        add_list(schedule, all_critical ? "Operations, all on the critical path" : "Critical path",
                 schedule->critical_path, schedule->critical_count, true, out);
        if (!all_critical)
            add_list(schedule, "Operations", schedule->by_start, schedule->operation_count, false, out);
    }
    Notes assumptions = assumptions_of(schedule);
    report_add_assumptions(out, &assumptions);
    notes_free(&assumptions);
}

// All but `operations`.
static json_t *summary_json(const Schedule *schedule)
{
    Notes assumptions = assumptions_of(schedule);
    json_t *json = report_json_start("streams", streams_provenance(schedule), &assumptions);
    notes_free(&assumptions);
    json_object_set_new(json, "span_ns", json_integer(schedule_span_ns(schedule)));
    json_object_set_new(json, "serial_ns", json_integer(schedule->serial_ns));
    json_object_set_new(json, "overlap_ns", json_integer(schedule->serial_ns - schedule->busy_ns));
    json_object_set_new(json, "idle_ns", json_integer(schedule_span_ns(schedule) - schedule->busy_ns));
    json_object_set_new(json, "speedup", report_json_real(schedule_speedup(schedule)));
    json_t *path = json_array();
    for (int i = 0; i < schedule->critical_count; i++)
        json_array_append_new(path, json_integer(schedule->critical_path[i]));
    json_object_set_new(json, "critical_path", path);
    return json;
}

json_t *streams_report_json(const Schedule *schedule)
{
    json_t *json = summary_json(schedule), *operations = json_array();
    for (int i = 0; i < schedule->operation_count; i++)
        json_array_append_new(operations, streams_operation_json(schedule, i));
    json_object_set_new(json, "operations", operations);
    return json;
}

bool streams_report_write_json(const Schedule *schedule, Output *output)
{
    Buffer text = {0};
    report_add_json(&text, summary_json(schedule), JSON_INDENT(2));
    buffer_truncate(&text, text.length - strlen("\n}"));
    buffer_add(&text, ",\n  \"operations\": [");
    bool written = true;
    for (int i = 0; written && i < schedule->operation_count; i++) {
        buffer_add(&text, i ? ",\n    " : "\n    ");
        report_add_json(&text, streams_operation_json(schedule, i), 0);
        written = output_drain(output, &text);
    }
    buffer_add(&text, "\n  ]\n}\n");
    written = written && output_drain(output, &text);
    buffer_free(&text);
    return written;
}

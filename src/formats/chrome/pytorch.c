// The events that PyTorch's profiler (Kineto) writes. Before PyTorch 1.13 the categories had other names.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/events.h"
#include "formats/recording/activity.h"

#include <stdlib.h>
#include <string.h>

bool chrome_detect(const char *head, size_t length)
{
    (void)length;
    head += strspn(head, " \t\n");
    return (*head == '{' && (strstr(head, "\"traceEvents\"") || strstr(head, "\"deviceProperties\""))) ||
           (*head == '[' && strstr(head, "\"ph\"") && strstr(head, "\"pid\""));
}

// Old traces have threads such as "stream 7".
static int64_t thread_of(const ChromeReader *event)
{
    const char *text = chrome_text(event, "tid");
    return (int64_t)strtoull(text + strcspn(text, "0123456789"), NULL, 10);
}

static RecordedRow row_of(const ChromeReader *event, RecordingKind kind)
{
    RecordedRow row = activity_row(kind);
    int64_t duration = chrome_ns(event, "dur");
    row.start_ns = chrome_ns(event, "ts");
    row.end_ns = duration < 0 ? -1 : row.start_ns + duration;
    row.line = chrome_line(event);
    row.call = chrome_integer(event, "args.correlation");
    row.device = chrome_integer(event, "args.device");
    row.context = chrome_integer(event, "args.context");
    row.stream = chrome_integer(event, "args.stream");
    row.thread = thread_of(event);
    if (recorded_is_operation(kind) && row.stream < 0)
        row.stream = MAX(row.thread, 0);
    return row;
}

static bool add_kernel(Activity *activity, const ChromeReader *event, Error *error)
{
    RecordedRow row = row_of(event, RECORDED_KERNEL);
    row.name = schedule_text(activity->schedule, chrome_text(event, "name"));
    row.regs = chrome_integer(event, "args.registers per thread");
    row.smem = chrome_integer(event, "args.shared memory");
    dim3_parse(chrome_text(event, "args.grid"), &row.grid);
    dim3_parse(chrome_text(event, "args.block"), &row.block);
    return activity_add(activity, row, error);
}

// "Memcpy HtoD (Pinned -> Device)"
static bool add_transfer(Activity *activity, const ChromeReader *event, Error *error)
{
    const char *name = chrome_text(event, "name");
    RecordedRow row = row_of(event, text_starts(name, "Memset")                    ? RECORDED_MEMSET
                                    : strstr(name, "HtoD") || strstr(name, "HtoA") ? RECORDED_COPY_H2D
                                    : strstr(name, "DtoH") || strstr(name, "AtoH") ? RECORDED_COPY_D2H
                                    : strstr(name, "DtoD")                         ? RECORDED_COPY_D2D
                                                                                   : RECORDED_COPY_OTHER);
    row.bytes = chrome_integer(event, "args.bytes");
    row.detail = strstr(name, "Pageable")                        ? RECORDING_PAGEABLE
                 : strstr(name, "Unknown") || !strchr(name, '(') ? RECORDING_UNKNOWN_MEMORY
                                                                 : "";
    return activity_add(activity, row, error);
}

static bool add_call(Activity *activity, const ChromeReader *event, Error *error)
{
    RecordingKind kind;
    if (!activity_call_kind(chrome_text(event, "name"), &kind))
        return true;
    RecordedRow row = row_of(event, kind);
    row.stream = SCHEDULE_UNKNOWN; // where there is one, it is a handle and not the GPU's number
    return activity_add(activity, row, error);
}

// An event goes by the number of the call that recorded it.
static bool add_wait(Activity *activity, const ChromeReader *event, Error *error)
{
    RecordedRow wait = row_of(event, RECORDED_WAIT), record = wait;
    record.stream = chrome_integer(event, "args.wait_on_stream");
    wait.event = record.event = record.call =
        record.stream < 0 ? -1 : chrome_integer(event, "args.wait_on_cuda_event_record_corr_id");
    return activity_add_detail(activity, wait, error) &&
           (record.call < 0 || activity_add_detail(activity, record, error));
}

static bool add_range(Activity *activity, const ChromeReader *event, bool is_operator, Error *error)
{
    int64_t start_ns = chrome_ns(event, "ts");
    const char *name = schedule_text(activity->schedule, chrome_text(event, "name"));
    NamedRange range = {0, thread_of(event), start_ns, start_ns + chrome_ns(event, "dur"), name, is_operator};
    return activity_add_range(activity, range, error);
}

static bool add_operator(Activity *activity, const ChromeReader *event, Error *error)
{
    return add_range(activity, event, true, error);
}

static bool add_annotation(Activity *activity, const ChromeReader *event, Error *error)
{
    return add_range(activity, event, false, error);
}

static bool take_event(void *context, const char *list, const ChromeReader *event, Error *error)
{
    static const struct {
        const char *category;
        bool (*add)(Activity *activity, const ChromeReader *event, Error *error);
    } categories[] = {
        {"cpu_op", add_operator},
        {"cuda_runtime", add_call},
        {"kernel", add_kernel},
        {"cuda_driver", add_call},
        {"gpu_memcpy", add_transfer},
        {"gpu_memset", add_transfer},
        {"user_annotation", add_annotation},
        {"cuda_sync", add_wait},
        {"operator", add_operator},
        {"runtime", add_call},
        {"memcpy", add_transfer},
        {"memset", add_transfer},
    };
    Activity *activity = context;
    if (strcmp(list, "deviceProperties") == 0) {
        RecordedRow device = activity_row(RECORDED_DEVICE);
        device.device = chrome_integer(event, "id");
        device.name = schedule_text(activity->schedule, chrome_text(event, "name"));
        return activity_add(activity, device, error);
    }
    const char *category = strcmp(chrome_text(event, "ph"), "X") == 0 ? chrome_text(event, "cat") : "";
    for (size_t i = 0; *category && i < COUNT_OF(categories); i++)
        if (text_same(category, categories[i].category))
            return categories[i].add(activity, event, error);
    return true;
}

Schedule *pytorch_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    const char *file = input_name(input);
    Activity activity = activity_new();
    ChromeReader *reader = chrome_reader_new(take_event, &activity);
    ReadStep step;
    while ((step = chrome_reader_step(reader, input, error)) == READ_ITEM &&
           (progress_tick(progress, "reading", input_fraction(input)) || error_cancelled(error)))
        continue;
    bool is_cut = chrome_reader_was_cut(reader);
    if (step == READ_END && is_cut)
        notes_add(&activity.schedule->warnings, "%s:%d: the file is cut off here; its whole events are read",
                  file, chrome_line(reader));
    chrome_reader_free(reader);
    bool is_whole =
        step == READ_END && (activity_has_operations(&activity) ||
                             error_at(error, file, 0,
                                      "this Chrome trace%s holds no GPU kernel, copy or memset as PyTorch "
                                      "writes them. This gives a usable file:\n"
                                      "  with torch.profiler.profile(activities=[ProfilerActivity.CPU, "
                                      "ProfilerActivity.CUDA]) as profile: ...\n"
                                      "  profile.export_chrome_trace(\"trace.json\")",
                                      is_cut ? " is cut off, and" : ""));
    return activity_finish(&activity, is_whole, host, file, progress, error);
}

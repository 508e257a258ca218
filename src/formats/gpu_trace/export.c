#include "formats/gpu_trace/export.h"

#include "analysis/streams/explain.h"
#include "formats/csv/row.h"
#include "formats/gpu_trace/operation_json.h"
#include "formats/json.h"
#include "formats/perfetto.h"

enum { HOST_PROCESS = 1, FIRST_GPU_PROCESS = 2 };

static uint32_t process_of(const Schedule *schedule, const Track *track)
{
    if (track->kind == TRACK_HOST)
        return HOST_PROCESS;
    int device = track->kind == TRACK_STREAM ? schedule->streams[track->owner].device
                                             : schedule->engines[track->owner].device;
    return FIRST_GPU_PROCESS + (uint32_t)device;
}

static void write_track(Perfetto *perfetto, const Schedule *schedule, int index, Buffer *name)
{
    const Track *track = &schedule->tracks[index];
    // Perfetto takes a thread with a process's id for that process's main thread.
    PerfettoTrack place = {process_of(schedule, track),
                           (uint32_t)(FIRST_GPU_PROCESS + schedule->device_count + index)};
    explain_track(schedule, track, name);
    perfetto_name_thread(perfetto, place, buffer_text(name));
    for (int i = 0; i < track->count && !perfetto->failed; i++) {
        int item = track->items[i];
        Interval time = track_interval(schedule, track, i);
        buffer_truncate(name, 0);
        if (track->kind == TRACK_HOST)
            explain_call_name(schedule, item, name);
        else
            buffer_add(name, schedule->operations[item].name);
        const char *category = track->kind == TRACK_HOST     ? "host"
                               : track->kind == TRACK_STREAM ? "stream"
                                                             : "engine";
        perfetto_slice(perfetto, place, buffer_text(name), category, (double)time.start_ns / 1e3,
                       (double)(time.end_ns - time.start_ns) / 1e3,
                       track->kind == TRACK_STREAM ? streams_operation_json(schedule, item) : NULL);
    }
    buffer_truncate(name, 0);
}

bool schedule_write_perfetto(const Schedule *schedule, Output *output)
{
    const char *source = provenance_name(streams_provenance(schedule));
    Perfetto perfetto = perfetto_begin(
        output, report_json_start("streams", streams_provenance(schedule), &schedule->assumptions));
    Buffer name = {0};
    for (int device = schedule->call_count ? -1 : 0; device < schedule->device_count; device++) {
        buffer_printf(&name, "%s (%s)", device < 0 ? "host" : schedule->devices[device], source);
        perfetto_name_process(&perfetto, (uint32_t)(FIRST_GPU_PROCESS + device), buffer_text(&name));
        buffer_truncate(&name, 0);
    }
    for (int i = 0; i < schedule->track_count; i++)
        write_track(&perfetto, schedule, i, &name);
    buffer_free(&name);
    return perfetto_end(&perfetto);
}

static void add_known(CsvRow *row, int64_t value, bool is_known)
{
    if (is_known)
        csv_row_integer(row, value);
    else
        csv_row_text(row, "");
}

static void write_operation(const Schedule *schedule, int index, CsvRow *row)
{
    const Operation *operation = &schedule->operations[index];
    const Stream *stream = &schedule->streams[operation->stream];
    csv_row_integer(row, schedule->origin_ns + operation->start_ns);
    csv_row_integer(row, operation->end_ns - operation->start_ns);
    for (int side = 0; side < 3; side++)
        add_known(row, operation->grid[side], operation->grid[0]);
    for (int side = 0; side < 3; side++)
        add_known(row, operation->block[side], operation->block[0]);
    add_known(row, operation->registers, operation->registers != SCHEDULE_UNKNOWN);
    add_known(row, operation->bytes, operation->bytes != SCHEDULE_UNKNOWN);
    const char *host = operation->memory_unknown ? "" : operation->pageable ? "Pageable" : "Pinned";
    csv_row_text(row, operation->kind == OPERATION_COPY_H2D ? host : "");
    csv_row_text(row, operation->kind == OPERATION_COPY_D2H ? host : "");
    csv_row_text(row, schedule->devices[stream->device]);
    csv_row_text(row, stream->name);
    csv_row_text(row, operation->kind == OPERATION_KERNEL ? operation->name
                                                          : operation_nsys_name(operation->kind));
    Buffer wait = {0};
    explain_wait(schedule, index, &wait);
    csv_row_text(row, buffer_text(&wait));
    buffer_free(&wait);
    csv_row_end(row);
}

bool schedule_write_csv(const Schedule *schedule, Output *output)
{
    Buffer text = {0};
    buffer_printf(&text, "# source: %s\n", provenance_name(streams_provenance(schedule)));
    buffer_add(
        &text,
        "Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Bytes (B),SrcMemKd,DstMemKd,Device,"
        "Strm,Name,Waited for\n");
    CsvRow row = {.out = &text};
    bool written = true;
    for (int i = 0; written && i < schedule->operation_count; i++) {
        write_operation(schedule, i, &row);
        written = output_drain(output, &text);
    }
    written = written && output_drain(output, &text);
    buffer_free(&text);
    return written;
}

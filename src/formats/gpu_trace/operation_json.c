#include "formats/gpu_trace/operation_json.h"

#include "analysis/streams/explain.h"

static json_t *known_integer(int64_t value)
{
    return value == SCHEDULE_UNKNOWN ? json_null() : json_integer(value);
}

static json_t *known_shape(const uint32_t sides[3])
{
    return sides[0] ? json_pack("[I, I, I]", (json_int_t)sides[0], (json_int_t)sides[1], (json_int_t)sides[2])
                    : json_null();
}

json_t *streams_operation_json(const Schedule *schedule, int index)
{
    const Operation *operation = &schedule->operations[index];
    const Stream *stream = &schedule->streams[operation->stream];
    Buffer wait = {0};
    explain_wait(schedule, index, &wait);
    json_t *json = json_object();
    json_object_set_new(json, "name", report_json_text(operation->name));
    json_object_set_new(json, "stream", report_json_text(stream->name));
    json_object_set_new(json, "start_ns", json_integer(schedule->origin_ns + operation->start_ns));
    json_object_set_new(json, "end_ns", json_integer(schedule->origin_ns + operation->end_ns));
    json_object_set_new(json, "waited_for", report_json_text(wait.data));
    json_object_set_new(json, "kind", json_string(operation_kind_name(operation->kind)));
    json_object_set_new(json, "device", report_json_text(schedule->devices[stream->device]));
    json_object_set_new(json, "engine", json_string(schedule->engines[operation->engine].name));
    json_object_set_new(json, "critical", json_boolean(operation->critical));
    json_object_set_new(json, "operator", report_json_text(operation->operator_name));
    json_object_set_new(json, "annotation", report_json_text(operation->annotation));
    if (operation->kind == OPERATION_KERNEL) {
        json_object_set_new(json, "grid", known_shape(operation->grid));
        json_object_set_new(json, "block", known_shape(operation->block));
        json_object_set_new(json, "has_code", json_boolean(operation->code_path));
    } else {
        json_object_set_new(json, "bytes", known_integer(operation->bytes));
        json_object_set_new(json, "pageable",
                            operation->memory_unknown ? json_null() : json_boolean(operation->pageable));
    }
    buffer_free(&wait);
    return json;
}

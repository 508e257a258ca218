// The driver functions that shape a timeline. The runtime API calls these too, so it needs no watching.
#include "capture/recorder.h"

#include "base/alloc.h"
#include "base/text.h"
#include "capture/arguments.h"

#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// What a call's parameters say.
typedef struct DriverCall {
    bool has_stream;
    CUstream stream;
    CUevent event;
    DriverLaunch launch;
    CUgraph graph;   // that it makes executable
    CUmodule module; // into which it may load code
} DriverCall;

// The kinds of call that leave no row.
#define LOADS_CODE RECORDED_KIND_COUNT
#define MAKES_CONTEXT (RECORDED_KIND_COUNT + 1)
#define MANAGES_MEMORY (RECORDED_KIND_COUNT + 2)
#define INSTANTIATES (RECORDED_KIND_COUNT + 3)
#define CHANGES_GRAPH (RECORDED_KIND_COUNT + 4)
#define BEGINS_CAPTURE (RECORDED_KIND_COUNT + 5)
#define ENDS_CAPTURE (RECORDED_KIND_COUNT + 6)

struct Watch {
    const char *name; // also stands for its variants, whose parameters start alike
    RecordingKind kind;
    DriverCall (*read)(const void *parameters);
};

// clang-format off
#define CONFIG_OF(p) \
    {(p)->gridDimX, (p)->gridDimY, (p)->gridDimZ, (p)->blockDimX, (p)->blockDimY, (p)->blockDimZ, \
     (p)->sharedMemBytes, (p)->hStream, NULL, 0}
// clang-format on

static DriverCall read_launch(const void *parameters)
{
    const cuLaunchKernel_params *p = parameters;
    return (DriverCall){true, p->hStream, .launch = {p->f, CONFIG_OF(p), false, p->kernelParams, p->extra}};
}

static DriverCall read_launch_ex(const void *parameters)
{
    const cuLaunchKernelEx_params *p = parameters;
    return (DriverCall){true, p->config->hStream,
                        .launch = {p->f, *p->config, false, p->kernelParams, p->extra}};
}

static DriverCall read_cooperative_launch(const void *parameters)
{
    const cuLaunchCooperativeKernel_params *p = parameters;
    return (DriverCall){true, p->hStream, .launch = {p->f, CONFIG_OF(p), true, p->kernelParams, NULL}};
}

static DriverCall read_record(const void *parameters)
{
    const cuEventRecord_params *p = parameters;
    return (DriverCall){true, p->hStream, .event = p->hEvent};
}

static DriverCall read_wait(const void *parameters)
{
    const cuStreamWaitEvent_params *p = parameters;
    return (DriverCall){true, p->hStream, .event = p->hEvent};
}

static DriverCall read_stream(const void *parameters)
{
    return (DriverCall){true, .stream = *(const CUstream *)parameters};
}

static DriverCall read_new_stream(const void *parameters)
{
    return (DriverCall){true, .stream = **(CUstream *const *)parameters};
}

static DriverCall read_event(const void *parameters)
{
    return (DriverCall){.event = *(const CUevent *)parameters};
}

static DriverCall read_new_module(const void *parameters)
{
    return (DriverCall){.module = **(CUmodule *const *)parameters};
}

static DriverCall read_function_module(const void *parameters)
{
    return (DriverCall){.module = ((const cuModuleGetFunction_params *)parameters)->hmod};
}

static DriverCall read_graph(const void *parameters)
{
    return (DriverCall){.graph = ((const cuGraphInstantiateWithFlags_params *)parameters)->hGraph};
}

static DriverCall read_nothing(const void *parameters)
{
    (void)parameters;
    return (DriverCall){0};
}

// The first whose name starts a function's counts. Without `read`, the function is not watched.
static const Watch watches[] = {
    {"cuLaunchKernelEx", RECORDED_LAUNCH, read_launch_ex},
    {"cuLaunchKernel", RECORDED_LAUNCH, read_launch},
    {"cuLaunchCooperativeKernelMultiDevice", RECORDED_ENQUEUE, read_nothing},
    {"cuLaunchCooperativeKernel", RECORDED_LAUNCH, read_cooperative_launch},
    {"cuGraphLaunch", RECORDED_ENQUEUE, read_nothing},
    {"cuGraphInstantiate", INSTANTIATES, read_graph},
    {"cuGraphExecUpdate", CHANGES_GRAPH, read_nothing},
    {"cuGraphExecKernelNodeSetParams", CHANGES_GRAPH, read_nothing},
    {"cuGraphExecNodeSetParams", CHANGES_GRAPH, read_nothing},
    {"cuStreamBeginCapture", BEGINS_CAPTURE, read_nothing},
    {"cuStreamEndCapture", ENDS_CAPTURE, read_nothing},
    {"cuMemcpy", RECORDED_ENQUEUE, read_nothing},
    {"cuMemset", RECORDED_ENQUEUE, read_nothing},
    {"cuEventRecord", RECORDED_RECORD, read_record},
    {"cuStreamWaitEvent", RECORDED_WAIT, read_wait},
    {"cuStreamSynchronize", RECORDED_SYNC_STREAM, read_stream},
    {"cuEventSynchronize", RECORDED_SYNC_EVENT, read_event},
    {"cuCtxSynchronize", RECORDED_SYNC_DEVICE, read_nothing},
    {.name = "cuMemFreeAsync"},
    {"cuMemFree", RECORDED_SYNC_DEVICE, read_nothing},
    {"cuLaunchHostFunc", RECORDED_HOST_FUNCTION, read_stream},
    {"cuStreamAddCallback", RECORDED_HOST_FUNCTION, read_stream},
    {"cuDevicePrimaryCtxRetain", MAKES_CONTEXT, read_nothing},
    {"cuCtxCreate", MAKES_CONTEXT, read_nothing},
    {"cuMemAllocManaged", MANAGES_MEMORY, read_nothing},
    {.name = "cuStreamCreateFor"},
    {"cuStreamCreate", RECORDED_CREATE, read_new_stream},
    {"cuStreamDestroy", RECORDED_DESTROY, read_stream},
    {"cuModuleLoad", LOADS_CODE, read_new_module},
    {.name = "cuModuleGetFunctionCount"},
    {"cuModuleGetFunction", LOADS_CODE, read_function_module},
};

// A process numbers only the GPUs that it sees, so this alone tells which ones processes share.
static void describe_uuid(CUdevice device, Buffer *out)
{
    CUuuid uuid;
    if (cuDeviceGetUuid(&uuid, device) != CUDA_SUCCESS)
        return;
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        buffer_printf(out, "%02x", (unsigned char)uuid.bytes[i]);
}

static int64_t attribute_of(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;
    return cuDeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS ? value : 0;
}

// A smaller part, a laptop's or a MIG slice may have a flagship's name and architecture.
static void describe_size(CUdevice device, SinkEntry *entry)
{
    enum { TRANSFERS_A_CLOCK = 2 };
    int64_t memory_hz = attribute_of(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) * 1000;
    int64_t bus_bytes = attribute_of(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / CHAR_BIT;
    entry_set_number(entry, RECORDING_SMS, attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    entry_set_number(entry, RECORDING_CLOCK_KHZ, attribute_of(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
    entry_set_number(entry, RECORDING_BANDWIDTH, memory_hz * TRANSFERS_A_CLOCK * bus_bytes);
    entry_set_number(entry, RECORDING_L2_BYTES, attribute_of(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
}

static void list_devices(Recorder *recorder)
{
    int count = 0;
    cuDeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        CUdevice device;
        char name[256], architecture[32];
        int major, minor;
        if (cuDeviceGet(&device, ordinal) || cuDeviceGetName(name, sizeof name, device) ||
            cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
            cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
            continue;
        SinkEntry entry = {.kind = RECORDED_DEVICE};
        entry_set_number(&entry, RECORDING_DEVICE, ordinal);
        entry_set_text(&entry, RECORDING_NAME, name);
        entry_set_text(&entry, RECORDING_DETAIL,
                       text_print(architecture, sizeof architecture, "sm_%d%d", major, minor));
        describe_size(device, &entry);
        Buffer uuid = {0};
        describe_uuid(device, &uuid);
        entry_set_text(&entry, RECORDING_UUID, buffer_text(&uuid));
        sink_add(&recorder->sink, &entry);
        buffer_free(&uuid);
    }
}

static CUstream real_stream(CUstream stream, bool per_thread)
{
    return stream ? stream : per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

static bool is_being_captured(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return stream != CU_STREAM_LEGACY && cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status;
}

// False if the stream is being captured into a graph, so that the call runs nothing.
static bool set_stream(SinkEntry *entry, CUcontext context, CUstream stream, bool per_thread)
{
    stream = real_stream(stream, per_thread);
    if (is_being_captured(stream))
        return false;
    bool is_default = stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
    uint32_t id;
    if (cuptiGetStreamIdEx(is_default ? context : NULL, is_default ? NULL : stream,
                           stream == CU_STREAM_PER_THREAD, &id) == CUPTI_SUCCESS)
        entry_set_number(entry, RECORDING_STREAM, id);
    return true;
}

static int64_t now_ns(void)
{
    uint64_t ns = 0;
    cuptiGetTimestamp(&ns);
    return (int64_t)ns;
}

static void add_call(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data, int64_t end_ns,
                     const MeasureOutcome *measured)
{
    const Watch *watch = recorder->watches[id];
    SinkEntry entry = {.kind = watch->kind};
    entry_set_number(&entry, RECORDING_END_NS, end_ns);
    DriverCall call = watch->read(data->functionParams);
    if (call.has_stream && !set_stream(&entry, data->context, call.stream, recorder->per_thread[id]))
        return;
    uint32_t device;
    if (cuptiGetDeviceId(data->context, &device) == CUPTI_SUCCESS)
        entry_set_number(&entry, RECORDING_DEVICE, device);
    if (data->context)
        entry_set_number(&entry, RECORDING_CONTEXT, data->contextUid);
    entry_set_number(&entry, RECORDING_START_NS, (int64_t)*data->correlationData);
    entry_set_number(&entry, RECORDING_THREAD, syscall(SYS_gettid));
    entry_set_number(&entry, RECORDING_CALL, data->correlationId);
    entry_set_text(&entry, RECORDING_NAME, data->functionName);
    if (call.event)
        entry_set_number(&entry, RECORDING_EVENT, (intptr_t)call.event);
    Buffer arguments = {0};
    CodeName code = measured->listing;
    if (call.launch.function && data->symbolName) {
        arguments_describe(call.launch.function, call.launch.values, call.launch.extra, &arguments);
        code = *code.text ? code : modules_use(&recorder->modules, data->symbolName, call.launch.function);
    }
    entry_set_text(&entry, RECORDING_CAPTURE, measured->capture.text);
    entry_set_text(&entry, RECORDING_DETAIL, measured->note);
    entry_set_text(&entry, RECORDING_CODE, code.text);
    entry_set_text(&entry, RECORDING_ARGUMENTS, buffer_text(&arguments));
    sink_add(&recorder->sink, &entry);
    buffer_free(&arguments);
}

// Such a call must not come between a measured launch and the return of its results.
static bool takes_turn(RecordingKind kind)
{
    return kind == RECORDED_LAUNCH || kind == RECORDED_ENQUEUE || kind == RECORDED_HOST_FUNCTION ||
           kind == BEGINS_CAPTURE;
}

static void on_enter(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    RecordingKind kind = recorder->watches[id]->kind;
    if (takes_turn(kind)) {
        DriverCall call = recorder->watches[id]->read(data->functionParams);
        if (kind == RECORDED_LAUNCH && call.launch.function && data->symbolName)
            modules_note_launch(&recorder->modules, data->correlationId, data->symbolName);
        bool launches = recorder->measurer.kernels && kind == RECORDED_LAUNCH && data->symbolName &&
                        !is_being_captured(real_stream(call.stream, recorder->per_thread[id]));
        measurer_enter(&recorder->measurer, &recorder->modules, launches ? &call.launch : NULL,
                       data->symbolName);
    }
    if (kind == INSTANTIATES)
        graphs_note_instantiation(&recorder->graphs, &recorder->modules,
                                  recorder->watches[id]->read(data->functionParams).graph);
    if (kind == CHANGES_GRAPH)
        graphs_note_change(&recorder->graphs);

    *data->correlationData = kind == LOADS_CODE ? modules_count(&recorder->modules) : (uint64_t)now_ns();
    if (kind == MAKES_CONTEXT && !atomic_exchange(&recorder->has_context, true))
        recorder->misses_migrations = !activity_enable_migrations(recorder);
    if (kind == MANAGES_MEMORY && atomic_exchange(&recorder->misses_migrations, false))
        sink_warn(&recorder->sink, "This system does not report the transfers of managed memory, so they "
                                   "show as time in kernels and in the host.");
    // Afterwards the stream can no longer be asked for its number.
    if (kind == RECORDED_DESTROY)
        add_call(recorder, id, data, now_ns(), &(MeasureOutcome){.note = ""});
}

static bool waits_for_the_gpu(RecordingKind kind, const char *function)
{
    return kind == RECORDED_SYNC_STREAM || kind == RECORDED_SYNC_EVENT || kind == RECORDED_SYNC_DEVICE ||
           (text_starts(function, "cuMemcpy") && !strstr(function, "Async"));
}

static void on_leave(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const Watch *watch = recorder->watches[id];
    bool has_succeeded = *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS;
    int64_t end_ns = now_ns();
    recorder->measurer.graphs_being_captured +=
        (watch->kind == BEGINS_CAPTURE && has_succeeded) - (watch->kind == ENDS_CAPTURE);
    MeasureOutcome measured = {.note = ""};
    if (takes_turn(watch->kind))
        measured = measurer_leave(&recorder->measurer, &recorder->modules, recorder->sink.path,
                                  watch->read(data->functionParams).launch.function, has_succeeded);
    if (!has_succeeded)
        return;
    if (!atomic_exchange(&recorder->devices_listed, true))
        list_devices(recorder);
    if (watch->kind == LOADS_CODE)
        modules_claim(&recorder->modules, *data->correlationData, watch->read(data->functionParams).module);
    else if (watch->kind != RECORDED_DESTROY && watch->kind < RECORDED_KIND_COUNT)
        add_call(recorder, id, data, end_ns, &measured);
    // A forked worker, such as Python's, leaves by _exit, which no handler sees: its last wait is its end.
    if (recorder->forked && waits_for_the_gpu(watch->kind, data->functionName))
        flusher_wait(recorder);
}

static void on_resource(Recorder *recorder, CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;
    const CUpti_GraphData *graph = data->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
        graphs_note_clone(&recorder->graphs, graph->node, graph->originalNode);
    else if (module->pCubin)
        modules_add(&recorder->modules, module->pCubin, module->cubinSize);
}

static void CUPTIAPI on_callback(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    Recorder *recorder = context;
    const CUpti_CallbackData *call = data;
    if (recorder->ending ||
        (domain == CUPTI_CB_DOMAIN_RESOURCE ? measurer_is_loading : measurer_is_calling)(&recorder->measurer))
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(recorder, id, data);
        return;
    }
    bool has_returned = call->callbackSite == CUPTI_API_EXIT;
    if (recorder->moves_memory[id] && has_returned &&
        *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS)
        memory_call_note(&recorder->measurer.allocations, call->functionName, call->functionParams);
    if (recorder->watches[id])
        (has_returned ? on_leave : on_enter)(recorder, id, call);
}

static const Watch *find_watch(const char *function)
{
    for (size_t i = 0; i < COUNT_OF(watches); i++)
        if (text_starts(function, watches[i].name))
            return watches[i].read ? &watches[i] : NULL;
    return NULL;
}

CUptiResult calls_subscribe(Recorder *recorder)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_callback, recorder);
    if (result != CUPTI_SUCCESS)
        return result;
    for (uint32_t id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++) {
        const char *function;
        if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &function) != CUPTI_SUCCESS)
            continue;
        recorder->watches[id] = find_watch(function);
        recorder->per_thread[id] = text_ends(function, "_ptsz");
        recorder->moves_memory[id] = recorder->measurer.kernels && memory_call_is_watched(function);
        if (recorder->watches[id] || recorder->moves_memory[id])
            cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED);
    return cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

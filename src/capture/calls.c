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
    CUfunction function;
    void **values, **extra;
    CUmodule module; // into which it may load code
} DriverCall;

// The kinds of call that leave no row.
#define LOADS_CODE RECORDED_KIND_COUNT
#define MAKES_CONTEXT (RECORDED_KIND_COUNT + 1)
#define MANAGES_MEMORY (RECORDED_KIND_COUNT + 2)

struct Watch {
    const char *name; // also stands for its variants, whose parameters start alike
    RecordingKind kind;
    DriverCall (*read)(const void *parameters);
};

static DriverCall read_launch(const void *parameters)
{
    const cuLaunchKernel_params *p = parameters;
    return (DriverCall){true, p->hStream, .function = p->f, .values = p->kernelParams, .extra = p->extra};
}

static DriverCall read_launch_ex(const void *parameters)
{
    const cuLaunchKernelEx_params *p = parameters;
    return (DriverCall){true, p->config->hStream, .function = p->f, .values = p->kernelParams,
                        .extra = p->extra};
}

static DriverCall read_cooperative_launch(const void *parameters)
{
    const cuLaunchCooperativeKernel_params *p = parameters;
    return (DriverCall){true, p->hStream, .function = p->f, .values = p->kernelParams};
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

// False if the stream is being captured into a graph, so that the call runs nothing.
static bool set_stream(SinkEntry *entry, CUcontext context, CUstream stream, bool per_thread)
{
    if (!stream)
        stream = per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream != CU_STREAM_LEGACY && cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status)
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

static void add_call(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data,
                     int64_t start_ns)
{
    const Watch *watch = recorder->watches[id];
    SinkEntry entry = {.kind = watch->kind};
    entry_set_number(&entry, RECORDING_END_NS, now_ns());
    DriverCall call = watch->read(data->functionParams);
    if (call.has_stream && !set_stream(&entry, data->context, call.stream, recorder->per_thread[id]))
        return;
    uint32_t device;
    if (cuptiGetDeviceId(data->context, &device) == CUPTI_SUCCESS)
        entry_set_number(&entry, RECORDING_DEVICE, device);
    if (data->context)
        entry_set_number(&entry, RECORDING_CONTEXT, data->contextUid);
    entry_set_number(&entry, RECORDING_START_NS, start_ns);
    entry_set_number(&entry, RECORDING_THREAD, syscall(SYS_gettid));
    entry_set_number(&entry, RECORDING_CALL, data->correlationId);
    entry_set_text(&entry, RECORDING_NAME, data->functionName);
    if (call.event)
        entry_set_number(&entry, RECORDING_EVENT, (intptr_t)call.event);
    Buffer arguments = {0};
    CodeName code = {""};
    if (call.function && data->symbolName) {
        arguments_describe(call.function, call.values, call.extra, &arguments);
        code = modules_use(&recorder->modules, data->symbolName, call.function);
    }
    entry_set_text(&entry, RECORDING_CODE, code.text);
    entry_set_text(&entry, RECORDING_ARGUMENTS, buffer_text(&arguments));
    sink_add(&recorder->sink, &entry);
    buffer_free(&arguments);
}

static void on_enter(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    RecordingKind kind = recorder->watches[id]->kind;
    *data->correlationData = kind == LOADS_CODE ? modules_count(&recorder->modules) : (uint64_t)now_ns();
    if (kind == MAKES_CONTEXT && !atomic_exchange(&recorder->has_context, true))
        recorder->misses_migrations = !activity_enable_migrations(recorder);
    if (kind == MANAGES_MEMORY && atomic_exchange(&recorder->misses_migrations, false))
        sink_warn(&recorder->sink, "This system does not report the transfers of managed memory, so they "
                                   "show as time in kernels and in the host.");
    // Afterwards the stream can no longer be asked for its number.
    if (kind == RECORDED_DESTROY)
        add_call(recorder, id, data, (int64_t)*data->correlationData);
}

static bool waits_for_the_gpu(RecordingKind kind, const char *function)
{
    return kind == RECORDED_SYNC_STREAM || kind == RECORDED_SYNC_EVENT || kind == RECORDED_SYNC_DEVICE ||
           (text_starts(function, "cuMemcpy") && !strstr(function, "Async"));
}

static void on_leave(Recorder *recorder, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const Watch *watch = recorder->watches[id];
    if (*(const CUresult *)data->functionReturnValue != CUDA_SUCCESS)
        return;
    if (!atomic_exchange(&recorder->devices_listed, true))
        list_devices(recorder);
    if (watch->kind == LOADS_CODE)
        modules_claim(&recorder->modules, *data->correlationData, watch->read(data->functionParams).module);
    else if (watch->kind != RECORDED_DESTROY && watch->kind < RECORDED_KIND_COUNT)
        add_call(recorder, id, data, (int64_t)*data->correlationData);
    // A forked worker, such as Python's, leaves by _exit, which no handler sees: its last wait is its end.
    if (recorder->forked && waits_for_the_gpu(watch->kind, data->functionName))
        flusher_wait(recorder);
}

static void CUPTIAPI on_callback(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    Recorder *recorder = context;
    if (recorder->ending)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        const CUpti_ModuleResourceData *module = ((const CUpti_ResourceData *)data)->resourceDescriptor;
        if (module->pCubin)
            modules_add(&recorder->modules, module->pCubin, module->cubinSize);
    } else if (((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER) {
        on_enter(recorder, id, data);
    } else {
        on_leave(recorder, id, data);
    }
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
        if (recorder->watches[id])
            cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

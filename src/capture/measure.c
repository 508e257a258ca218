#include "capture/measure.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "capture/arguments.h"
#include "capture/helper.h"
#include "formats/kernel/cubin.h"
#include "formats/recording/capture_files.h"

#include <cupti.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// It came with CUDA 12.5, and alone can wait for a whole context with a limit.
#if CUDA_VERSION < 12050
CUresult CUDAAPI cuCtxRecordEvent(CUcontext context, CUevent event);
#endif
#pragma weak cuCtxRecordEvent

enum { POLL_NS = 200000, EARLIER_WORK_POLLS = 50000, OWN_POLLS = 4000 }; // ten seconds, and under one

struct Measurement {
    DriverLaunch launch;
    const char *kernel;
    Buffer parameters;
    Notes variables;
    Backup backup;
    bool is_ready, may_rerun;
    Error error;
};

static char *variable_copy(const char *name)
{
    return getenv(name) ? text_copy(getenv(name)) : NULL;
}

void measurer_start(Measurer *measurer)
{
    const char *launch = getenv(LAUNCH_VARIABLE);
    *measurer = (Measurer){.helper = variable_copy(HELPER_VARIABLE),
                           .launch = launch ? strtoll(launch, NULL, 10) : 0,
                           .keeps_memory = !getenv(NO_MEMORY_VARIABLE),
                           .functions = interner_new(),
                           .own_streams = interner_new()};
    measurer->kernels = measurer->helper ? variable_copy(KERNELS_VARIABLE) : NULL;
    allocations_start(&measurer->allocations);
    pthread_rwlock_init(&measurer->turn, NULL);
    pthread_mutex_init(&measurer->lock, NULL);
}

static bool has_turn(Measurer *measurer)
{
    return measurer->thread && measurer->thread == syscall(SYS_gettid);
}

bool measurer_is_calling(Measurer *measurer)
{
    return measurer->is_calling && has_turn(measurer);
}

bool measurer_is_loading(Measurer *measurer)
{
    return measurer->is_rerunning && has_turn(measurer);
}

bool measurer_owns_stream(Measurer *measurer, uint32_t context, uint32_t stream)
{
    const uint32_t key[] = {context, stream};
    bool owns = false;
    pthread_mutex_lock(&measurer->lock);
    for (uint32_t id = 1; !owns && id < interner_count(measurer->own_streams); id++)
        owns = memcmp(interner_text(measurer->own_streams, id), key, sizeof key) == 0;
    pthread_mutex_unlock(&measurer->lock);
    return owns;
}

// Returns it as it was, and counts a launch or, if `listing` is given, notes that.
static KernelTally tally(Measurer *measurer, CUfunction function, int launches, const CodeName *listing)
{
    pthread_mutex_lock(&measurer->lock);
    uint32_t id = interner_add(measurer->functions, (const void *)&function, sizeof(CUfunction));
    while (measurer->tally_count <= id)
        ARRAY_PUSH(measurer->tallies, measurer->tally_count, measurer->tally_capacity, (KernelTally){0});
    KernelTally before = measurer->tallies[id];
    measurer->tallies[id] = (KernelTally){before.launches + launches, listing ? *listing : before.listing};
    pthread_mutex_unlock(&measurer->lock);
    return before;
}

static bool is_named(const char *names, const char *kernel)
{
    bool is_among = false;
    for (const char *name = names; !is_among && *name; name += strcspn(name, ","), name += *name == ',') {
        char *part = text_copy_n(name, strcspn(name, ","));
        is_among = *part && (strcmp(part, "all") == 0 || text_find(kernel, text_trim(part)));
        free(part);
    }
    return is_among;
}

static bool wait_until_idle(int polls, const char *otherwise, Error *error)
{
    CUcontext context;
    CUevent event;
    if (!cuCtxRecordEvent)
        return error_set(error, "the driver is older than CUDA 12.5");
    if (!driver_check(cuCtxGetCurrent(&context), "waiting for the GPU", error) ||
        !driver_check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "waiting for the GPU", error))
        return false;
    CUresult result = cuCtxRecordEvent(context, event);
    for (result = result ? result : cuEventQuery(event); result == CUDA_ERROR_NOT_READY && polls-- > 0;
         result = cuEventQuery(event))
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    cuEventDestroy(event);
    return result == CUDA_ERROR_NOT_READY ? error_set(error, "%s", otherwise)
                                          : driver_check(result, "waiting for the GPU", error);
}

static bool make_stream(Measurer *measurer, Measurement *measurement)
{
    CUcontext context;
    uint32_t key[2] = {0};
    if (!driver_check(cuStreamCreate(&measurement->backup.stream, CU_STREAM_NON_BLOCKING), "making a stream",
                      &measurement->error))
        return false;
    cuCtxGetCurrent(&context);
    cuptiGetContextId(context, &key[0]);
    cuptiGetStreamIdEx(context, measurement->backup.stream, false, &key[1]);
    pthread_mutex_lock(&measurer->lock);
    interner_add(measurer->own_streams, key, sizeof key);
    pthread_mutex_unlock(&measurer->lock);
    return true;
}

// The runtime API launches a CUkernel in the place of a CUfunction. Asking for it loads its module.
static CUfunction real_function(CUfunction launched)
{
    CUmodule module;
    CUfunction function = launched;
    if (cuFuncGetModule(&module, launched) != CUDA_SUCCESS)
        cuKernelGetFunction(&function, (CUkernel)launched);
    return function;
}

// Asking for the parameters has loaded the module.
static void add_variables(Measurement *measurement, Modules *modules)
{
    CUmodule module;
    Buffer cubin = {0};
    if (modules_copy(modules, measurement->kernel, NULL, &cubin))
        cubin_list_variables(cubin.data, cubin.length, &measurement->variables);
    buffer_free(&cubin);
    if (!measurement->variables.count ||
        cuFuncGetModule(&module, real_function(measurement->launch.function)) != CUDA_SUCCESS)
        return;
    for (size_t i = 0; i < measurement->variables.count; i++) {
        CUdeviceptr address;
        size_t size;
        if (cuModuleGetGlobal(&address, &size, module, measurement->variables.items[i]) == CUDA_SUCCESS)
            backup_add_variable(&measurement->backup, measurement->variables.items[i], address, size);
    }
}

static bool prepare(Measurer *measurer, Modules *modules, Measurement *measurement)
{
    Error *error = &measurement->error;
    const DriverLaunch *launch = &measurement->launch;
    if (measurer->graphs_being_captured > 0)
        return error_set(error, "a graph was being captured meanwhile");
    measurement->may_rerun =
        arguments_pack(launch->function, launch->values, launch->extra, &measurement->parameters);
    if (!wait_until_idle(EARLIER_WORK_POLLS, "earlier work did not end within ten seconds", error) ||
        !make_stream(measurer, measurement))
        return false;
    add_variables(measurement, modules);
    return backup_plan(&measurement->backup, &measurer->allocations, &measurement->parameters, error) &&
           backup_save(&measurement->backup, MOMENT_BEFORE, error) &&
           driver_check(cuStreamSynchronize(measurement->backup.stream), "saving its memory", error);
}

void measurer_enter(Measurer *measurer, Modules *modules, const DriverLaunch *launch, const char *kernel)
{
    if (!measurer->kernels)
        return;
    if (!launch || !is_named(measurer->kernels, kernel) ||
        tally(measurer, launch->function, 1, NULL).launches != measurer->launch) {
        pthread_rwlock_rdlock(&measurer->turn);
        return;
    }
    pthread_rwlock_wrlock(&measurer->turn);
    measurer->thread = syscall(SYS_gettid);
    measurer->is_calling = true;
    Measurement *measurement = measurer->current = alloc_new(1, sizeof *measurement);
    measurement->launch = *launch;
    measurement->kernel = kernel;
    measurement->is_ready = prepare(measurer, modules, measurement);
    measurer->is_calling = false;
}

static bool ask_for_stamps(const Measurer *measurer, const Rerun *rerun, const Buffer *cubin,
                           const char *folder, Buffer *reply, Error *error)
{
    Buffer request = {0};
    buffer_append(&request, &rerun->request, sizeof rerun->request);
    buffer_add(&request, rerun->kernel);
    bool is_answered = helper_save(folder, EXCHANGE_REQUEST, request.data, request.length, error) &&
                       helper_save(folder, EXCHANGE_ORIGINAL, cubin->data, cubin->length, error) &&
                       helper_run(measurer->helper, HELPER_STAMP, folder, error) &&
                       ((helper_load(folder, EXCHANGE_REPLY, reply) && reply->length == sizeof(StampReply)) ||
                        error_set(error, "warpstep and its capture library are not of one build"));
    buffer_free(&request);
    return is_answered;
}

static bool take_stamps(const Rerun *rerun, const StampReply *reply, const char *folder,
                        MeasureOutcome *outcome, Error *error)
{
    if (*reply->refusal)
        return error_set(error, "%s", reply->refusal);
    Buffer bytes = {0};
    Stamps stamps = {0};
    bool is_taken =
        helper_load(folder, EXCHANGE_STAMPED, &bytes) && rerun_measure(rerun, reply, &bytes, &stamps, error);
    if (is_taken && !backup_matches(rerun->backup))
        text_assign(outcome->note, sizeof outcome->note,
                    "The stamped copy left other results than the kernel did, as happens where they depend "
                    "on the order of atomics or on a clock. The program got the kernel's own.");
    Error fault;
    if (!backup_restore(rerun->backup, MOMENT_AFTER, &fault) ||
        !driver_check(cuStreamSynchronize(rerun->backup->stream), "restoring its memory", &fault))
        is_taken = error_set(error, "%s; the program's results cannot be trusted",
                             is_taken ? fault.message : "running its copy failed");
    buffer_truncate(&bytes, 0);
    stamps_write(&stamps, &bytes);
    is_taken = is_taken && helper_save(folder, EXCHANGE_STAMPS, bytes.data, bytes.length, error);
    stamps_free(&stamps);
    buffer_free(&bytes);
    return is_taken;
}

static bool keep(const Measurer *measurer, const Measurement *measurement, const StampReply *reply,
                 const char *folder, Error *error)
{
    FILE *dump = measurer->keeps_memory ? helper_open(folder, EXCHANGE_DUMP, "we") : NULL;
    if (dump) {
        backup_dump(&measurement->backup, reply->depends_on_data, dump);
        fclose(dump);
    }
    return helper_save(folder, EXCHANGE_PARAMETERS, measurement->parameters.data,
                       measurement->parameters.length, error) &&
           helper_run(measurer->helper, HELPER_KEEP, folder, error);
}

static bool measure(const Measurer *measurer, Modules *modules, const char *table, Measurement *measurement,
                    MeasureOutcome *outcome)
{
    Error *error = &measurement->error;
    DriverLaunch launch = measurement->launch;
    Rerun rerun = {&launch, measurement->kernel, .backup = &measurement->backup};
    Buffer cubin = {0}, answer = {0};
    CodeName name;
    text_print(name.text, sizeof name.text, "%06x%010llx", (unsigned)getpid() & 0xffffff,
               (unsigned long long)interner_count(measurer->own_streams) |
                   (unsigned long long)(time(NULL) & 0xfffff) << 20);
    launch.function = real_function(launch.function);
    char *folder = NULL, *target = path_beside(table, name.text);
    bool is_good = wait_until_idle(OWN_POLLS, "it runs for over a second", error) &&
                   backup_save(&measurement->backup, MOMENT_AFTER, error) &&
                   (modules_copy(modules, measurement->kernel, measurement->launch.function, &cubin) ||
                    error_set(error, "the driver did not show its code")) &&
                   rerun_prepare(&rerun, error) && (folder = helper_make_folder(error));
    text_assign(rerun.request.target, sizeof rerun.request.target, target);
    const StampReply *reply = is_good && ask_for_stamps(measurer, &rerun, &cubin, folder, &answer, error)
                                  ? (void *)answer.data
                                  : NULL;
    is_good =
        reply &&
        (measurement->may_rerun ||
         error_set(error, "an argument points into the host's own memory, which a second run could harm")) &&
        take_stamps(&rerun, reply, folder, outcome, error);
    if (reply && reply->has_listing && keep(measurer, measurement, reply, folder, error))
        outcome->capture = outcome->listing = name;
    rerun_free(&rerun);
    helper_remove_folder(folder);
    buffer_free(&cubin);
    buffer_free(&answer);
    free(target);
    return is_good && *outcome->capture.text;
}

MeasureOutcome measurer_leave(Measurer *measurer, Modules *modules, const char *table, CUfunction function,
                              bool has_succeeded)
{
    MeasureOutcome outcome = {.note = ""};
    if (!measurer->kernels)
        return outcome;
    if (function)
        outcome.listing = tally(measurer, function, 0, NULL).listing;
    Measurement *measurement = has_turn(measurer) ? measurer->current : NULL;
    if (measurement) {
        measurer->is_calling = measurer->is_rerunning = true;
        if (has_succeeded &&
            !(measurement->is_ready && measure(measurer, modules, table, measurement, &outcome)))
            text_print(outcome.note, sizeof outcome.note, "Its warps were not measured, because %s.",
                       measurement->error.message);
        tally(measurer, function, 0, &outcome.listing);
        backup_free(&measurement->backup);
        if (measurement->backup.stream)
            cuStreamDestroy(measurement->backup.stream);
        buffer_free(&measurement->parameters);
        notes_free(&measurement->variables);
        free(measurement);
        measurer->is_calling = measurer->is_rerunning = false;
        measurer->thread = 0;
    }
    pthread_rwlock_unlock(&measurer->turn);
    return outcome;
}

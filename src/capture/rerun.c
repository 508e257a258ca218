#include "capture/rerun.h"

#include "base/alloc.h"
#include "gpu/dim3.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LOG_BYTES = 1 << 30,
    MOST_RECORDS = 8192,
    FEWEST_RECORDS = 4,
    SWEEP_THREADS = 256,
    SWEEP_STRIDE = 32
};
enum { BASELINE_RUNS = 3 };
static const double SLOWDOWN_AIM = 0.15;

// Each thread reads one sector. Filling L2 by writes would leave the kernel their write-backs to pay for.
static const char sweeper_ptx[] = ".version 6.3\n.target sm_75\n.address_size 64\n"
                                  ".visible .entry sweep(.param .u64 array)\n{\n"
                                  ".reg .u32 block, thread, word; .reg .u64 base, at; .reg .pred is_set;\n"
                                  "ld.param.u64 base, [array];\n"
                                  "mov.u32 block, %ctaid.x; mov.u32 thread, %tid.x;\n"
                                  "mad.lo.u32 thread, block, 256, thread;\n"
                                  "mad.wide.u32 at, thread, 32, base;\n"
                                  "ld.volatile.global.u32 word, [at];\n"
                                  "setp.ne.u32 is_set, word, 0;\n"
                                  "@is_set st.global.u32 [at], 0;\n"
                                  "ret;\n}\n";

static int function_attribute(CUfunction function, CUfunction_attribute attribute)
{
    int value = 0;
    cuFuncGetAttribute(&value, attribute, function);
    return value;
}

static int device_attribute(CUdevice_attribute attribute)
{
    CUdevice device = 0;
    int value = 0;
    cuCtxGetDevice(&device);
    cuDeviceGetAttribute(&value, attribute, device);
    return value;
}

static Dim3 cluster_of(const DriverLaunch *launch)
{
    for (unsigned i = 0; i < launch->config.numAttrs; i++) {
        const CUlaunchAttribute *attribute = &launch->config.attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            return (Dim3){attribute->value.clusterDim.x, attribute->value.clusterDim.y,
                          attribute->value.clusterDim.z};
    }
    return (Dim3){(uint32_t)function_attribute(launch->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                  (uint32_t)function_attribute(launch->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                  (uint32_t)function_attribute(launch->function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

static size_t block_warps(const StampRequest *request)
{
    return ((size_t)dim3_count(request->block) + WARP_LANES - 1) / WARP_LANES;
}

static size_t block_bytes(const StampRequest *request)
{
    return block_warps(request) * request->log.records * sizeof(LogRecord);
}

// A stamp's address has a fixed upper half, so the log takes the larger side of any such border.
static bool place_log(Rerun *rerun, Error *error)
{
    StampRequest *request = &rerun->request;
    size_t free_bytes = 0, all, records = (size_t)dim3_count(request->grid) * block_warps(request);
    cuMemGetInfo(&free_bytes, &all);
    size_t bytes =
        MIN(MIN(free_bytes / 2, (size_t)MOST_LOG_BYTES), records * MOST_RECORDS * sizeof(LogRecord));
    if (!driver_check(cuMemAlloc(&rerun->log, bytes), "making room for its stamps", error))
        return false;
    size_t below = MIN((size_t)((rerun->log | UINT32_MAX) + 1 - rerun->log), bytes);
    request->log = (LogPlace){rerun->log + (2 * below < bytes ? below : 0),
                              (uint32_t)(MAX(below, bytes - below) / sizeof(LogRecord) / records)};
    return request->log.records >= FEWEST_RECORDS ||
           error_set(error, "its grid has too many warps for a log of each");
}

bool rerun_prepare(Rerun *rerun, Error *error)
{
    const DriverLaunch *launch = rerun->launch;
    const CUlaunchConfig *config = &launch->config;
    rerun->request = (StampRequest){
        .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
        .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
        .cluster = cluster_of(launch),
        .registers = function_attribute(launch->function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .shared_bytes = function_attribute(launch->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .dynamic_shared_bytes = (int)config->sharedMemBytes,
        .capability = 10 * device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .sms = device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    };
    rerun->spare_bytes = 3 * (size_t)device_attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    return driver_check(cuMemAlloc(&rerun->spare, rerun->spare_bytes), "making room to empty L2", error) &&
           driver_check(cuMemsetD8Async(rerun->spare, 0, rerun->spare_bytes, rerun->backup->stream),
                        "emptying L2", error) &&
           driver_check(cuModuleLoadData(&rerun->sweeper, sweeper_ptx), "loading the kernel that empties L2",
                        error) &&
           place_log(rerun, error);
}

static bool empty_l2(const Rerun *rerun, Error *error)
{
    CUfunction sweep;
    CUdeviceptr array = rerun->spare;
    return driver_check(cuModuleGetFunction(&sweep, rerun->sweeper, "sweep"), "emptying L2", error) &&
           driver_check(cuLaunchKernel(sweep, (unsigned)(rerun->spare_bytes / SWEEP_STRIDE / SWEEP_THREADS),
                                       1, 1, SWEEP_THREADS, 1, 1, 0, rerun->backup->stream,
                                       (void *[]){&array}, NULL),
                        "emptying L2", error);
}

// Gives the copy the original's variables and attributes.
static void make_alike(const Rerun *rerun, CUmodule module, CUfunction copy)
{
    static const CUfunction_attribute attributes[] = {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                      CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                                      CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        cuFuncSetAttribute(copy, attributes[i], function_attribute(rerun->launch->function, attributes[i]));
    if (function_attribute(copy, attributes[0]) < rerun->request.dynamic_shared_bytes)
        cuFuncSetAttribute(copy, attributes[0], rerun->request.dynamic_shared_bytes);
    const Backup *backup = rerun->backup;
    for (size_t i = 0; i < backup->count; i++) {
        const SavedRange *range = &backup->ranges[i];
        CUdeviceptr own;
        size_t size;
        if (range->variable && cuModuleGetGlobal(&own, &size, module, range->variable) == CUDA_SUCCESS &&
            size == range->size)
            cuMemcpyDtoDAsync(own, backup->copies[MOMENT_BEFORE] + range->offset, size, backup->stream);
    }
}

// Of the launch's attributes, those that tie it to other launches and to events are left out.
static bool launch_copy(const Rerun *rerun, CUfunction copy, Error *error)
{
    const DriverLaunch *launch = rerun->launch;
    Dim3 cluster = rerun->request.cluster;
    CUlaunchAttribute attributes[] = {
        {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = launch->is_cooperative},
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {cluster.x, cluster.y, cluster.z}}};
    for (unsigned i = 0; i < launch->config.numAttrs; i++)
        if (launch->config.attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            attributes[0] = launch->config.attrs[i];
    CUlaunchConfig config = launch->config;
    config.hStream = rerun->backup->stream;
    config.attrs = attributes;
    config.numAttrs = cluster.x ? 2 : 1;
    return driver_check(cuLaunchKernelEx(&config, copy, launch->values, launch->extra), "launching its copy",
                        error) &&
           driver_check(cuStreamSynchronize(config.hStream), "running its copy", error);
}

// Those of the SM that ran the first block that has any.
static bool read_logs(const Rerun *rerun, const SiteTable *sites, Stamps *stamps, Error *error)
{
    const StampRequest *request = &rerun->request;
    CUstream stream = rerun->backup->stream;
    size_t blocks = (size_t)dim3_count(request->grid), bytes = block_bytes(request);
    LogRecord *starts = alloc_new(blocks, sizeof *starts), *logs = alloc_new(bytes, 1);
    CUDA_MEMCPY2D column = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                            .srcDevice = request->log.address,
                            .srcPitch = bytes,
                            .dstMemoryType = CU_MEMORYTYPE_HOST,
                            .dstHost = starts,
                            .dstPitch = sizeof *starts,
                            .WidthInBytes = sizeof *starts,
                            .Height = blocks};
    bool is_good = driver_check(cuMemcpy2DAsync(&column, stream), "reading its stamps", error) &&
                   driver_check(cuStreamSynchronize(stream), "reading its stamps", error);
    for (size_t block = 0; is_good && block < blocks; block++) {
        if (!starts[block].start.is_written || (stamps->warp_count && starts[block].start.sm != stamps->sm))
            continue;
        is_good = driver_check(cuMemcpyDtoHAsync(logs, request->log.address + block * bytes, bytes, stream),
                               "reading its stamps", error) &&
                  driver_check(cuStreamSynchronize(stream), "reading its stamps", error);
        for (uint32_t warp = 0; is_good && warp < block_warps(request); warp++)
            is_good = stamps_add_log(stamps, sites, block, warp, logs + (size_t)warp * request->log.records,
                                     request->log.records) ||
                      error_set(error, "a warp's stamps do not run from its start to an exit");
    }
    stamps_finish(stamps, sites);
    free(starts);
    free(logs);
    return is_good;
}

typedef struct Rehearsal {
    const Rerun *rerun;
    const StampReply *reply;
    Buffer *cubin;
    bool is_on_every_sm;
    Stamps *stamps;
    Error *error;
} Rehearsal;

static bool run_level(const Rehearsal *rehearsal, unsigned number)
{
    const Rerun *rerun = rehearsal->rerun;
    const StampedLevel *level = &rehearsal->reply->levels[number];
    Error *error = rehearsal->error;
    CUmodule module;
    CUfunction copy;
    stamps_free(rehearsal->stamps);
    memcpy(rehearsal->cubin->data + rehearsal->reply->entry,
           rehearsal->is_on_every_sm ? &level->for_every_sm : &level->for_first_sm, sizeof(Encoding));
    if (!driver_check(cuModuleLoadData(&module, rehearsal->cubin->data), "loading its copy", error))
        return false;
    bool is_good =
        driver_check(cuModuleGetFunction(&copy, module, rerun->kernel), "loading its copy", error) &&
        backup_restore(rerun->backup, MOMENT_BEFORE, error);
    if (is_good)
        make_alike(rerun, module, copy);
    size_t log_bytes = (size_t)dim3_count(rerun->request.grid) * block_bytes(&rerun->request);
    is_good = is_good &&
              driver_check(cuMemsetD8Async(rerun->request.log.address, 0, log_bytes, rerun->backup->stream),
                           "clearing its log", error) &&
              empty_l2(rerun, error) && launch_copy(rerun, copy, error) &&
              read_logs(rerun, &level->sites, rehearsal->stamps, error);
    cuModuleUnload(module);
    return is_good;
}

// The median life of a warp. A small grid may leave SM 0 out; then every SM is stamped, and one is kept.
static bool run_baseline(Rehearsal *rehearsal, double *life)
{
    double lives[BASELINE_RUNS];
    for (unsigned run = 0; run < BASELINE_RUNS;) {
        if (!run_level(rehearsal, 0))
            return false;
        if (!rehearsal->stamps->warp_count && rehearsal->is_on_every_sm)
            return error_set(rehearsal->error, "its copy left no stamps");
        lives[run] = stamps_mean_life(rehearsal->stamps);
        run = rehearsal->stamps->warp_count ? run + 1 : 0;
        rehearsal->is_on_every_sm |= !rehearsal->stamps->warp_count;
    }
    *life = MAX(MIN(lives[0], lives[1]), MIN(MAX(lives[0], lives[1]), lives[2]));
    return true;
}

bool rerun_measure(const Rerun *rerun, const StampReply *reply, Buffer *cubin, Stamps *stamps, Error *error)
{
    Rehearsal rehearsal = {rerun,  reply, cubin, dim3_count(rerun->request.grid) < rerun->request.sms,
                           stamps, error};
    double life = 0;
    if (!run_baseline(&rehearsal, &life))
        return false;
    unsigned sparsest = 1;
    while (sparsest < STAMP_LEVELS && !reply->levels[sparsest].sites.count)
        sparsest++;
    for (unsigned level = STAMP_LEVELS; level-- > sparsest;) {
        if (!reply->levels[level].sites.count)
            continue;
        if (!run_level(&rehearsal, level))
            return false;
        // Noise can make a stamped run the faster one.
        stamps->slowdown = MAX(stamps_mean_life(stamps) / life - 1, 0.0);
        if (stamps->warp_count && stamps->slowdown <= SLOWDOWN_AIM &&
            (level == sparsest || !stamps_dropped(stamps)))
            return true;
    }
    return run_level(&rehearsal, 0) && (stamps->warp_count || error_set(error, "its copy left no stamps"));
}

void rerun_free(Rerun *rerun)
{
    if (rerun->log)
        cuMemFree(rerun->log);
    if (rerun->spare)
        cuMemFree(rerun->spare);
    if (rerun->sweeper)
        cuModuleUnload(rerun->sweeper);
}

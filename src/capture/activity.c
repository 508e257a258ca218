// CUPTI's activity records. Newer versions of a record only add fields at its end.
#include "capture/recorder.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>

// Small, because CUPTI holds a buffer back until the last operation in it has ended.
enum { BUFFER_BYTES = 32 << 10, SHAPE_CHARS = 40, MANAGED_STREAM = INT32_MAX };

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = alloc_new(BUFFER_BYTES, 1);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

CUptiResult activity_enable(CUpti_BuffersCallbackCompleteFunc on_buffer)
{
    // Plain CUPTI_ACTIVITY_KIND_KERNEL would run kernels one at a time.
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                               CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_STREAM};
    CUptiResult result = cuptiActivityRegisterCallbacks(lend_buffer, on_buffer);
    for (size_t i = 0; i < COUNT_OF(kinds) && result == CUPTI_SUCCESS; i++)
        result = cuptiActivityEnable(kinds[i]);
    return result;
}

// The fields that all records of operations have, each at a place of its own.
typedef struct ActivityPlace {
    uint64_t start, end;
    uint32_t device, context, stream, call;
} ActivityPlace;

#define PLACEMENT_OF(record)                                                                                 \
    ((ActivityPlace){(record)->start, (record)->end, (record)->deviceId, (record)->contextId,                \
                     (record)->streamId, (record)->correlationId})

static void add_operation(Recorder *recorder, SinkEntry *entry, ActivityPlace placement)
{
    if (!placement.start || placement.end < placement.start)
        return; // it had not ended when the program did
    if (measurer_owns_stream(&recorder->measurer, placement.context, placement.stream))
        return;
    entry_set_number(entry, RECORDING_CALL, placement.call);
    entry_set_number(entry, RECORDING_DEVICE, placement.device);
    entry_set_number(entry, RECORDING_CONTEXT, placement.context);
    entry_set_number(entry, RECORDING_STREAM, placement.stream);
    entry_set_number(entry, RECORDING_START_NS, (int64_t)placement.start);
    entry_set_number(entry, RECORDING_END_NS, (int64_t)placement.end);
    sink_add(&recorder->sink, entry);
}

static void add_kernel(Recorder *recorder, const CUpti_ActivityKernel9 *kernel)
{
    SinkEntry entry = {.kind = RECORDED_KERNEL};
    char grid[SHAPE_CHARS], block[SHAPE_CHARS], cluster[SHAPE_CHARS];
    text_print(grid, sizeof grid, "%dx%dx%d", kernel->gridX, kernel->gridY, kernel->gridZ);
    text_print(block, sizeof block, "%dx%dx%d", kernel->blockX, kernel->blockY, kernel->blockZ);
    const char *called = modules_kernel_of_call(&recorder->modules, kernel->correlationId);
    entry_set_text(&entry, RECORDING_NAME, called ? called : kernel->name);
    entry_set_text(&entry, RECORDING_GRID, grid);
    entry_set_text(&entry, RECORDING_BLOCK, block);
    entry_set_number(&entry, RECORDING_REGS, kernel->registersPerThread);
    entry_set_number(&entry, RECORDING_SMEM, kernel->staticSharedMemory);
    entry_set_number(&entry, RECORDING_DYNAMIC_SMEM, kernel->dynamicSharedMemory);
    if (kernel->clusterX)
        entry_set_text(&entry, RECORDING_CLUSTER,
                       text_print(cluster, sizeof cluster, "%ux%ux%u", kernel->clusterX, kernel->clusterY,
                                  kernel->clusterZ));
    NodeLaunch node = kernel->graphId ? graphs_find(&recorder->graphs, kernel->graphNodeId) : (NodeLaunch){0};
    if (kernel->graphId && kernel->name && !*node.code.text)
        node.code = modules_use(&recorder->modules, kernel->name, NULL);
    entry_set_text(&entry, RECORDING_CODE, node.code.text);
    entry_set_text(&entry, RECORDING_ARGUMENTS, node.arguments);
    add_operation(recorder, &entry, PLACEMENT_OF(kernel));
}

static RecordingKind copy_kind(unsigned direction)
{
    switch (direction) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return RECORDED_COPY_H2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return RECORDED_COPY_D2H;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return RECORDED_COPY_D2D;
    default:
        return RECORDED_COPY_OTHER;
    }
}

static void add_copy(Recorder *recorder, const CUpti_ActivityMemcpy5 *copy)
{
    SinkEntry entry = {.kind = copy_kind(copy->copyKind)};
    if (copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
        copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
        entry_set_text(&entry, RECORDING_DETAIL, RECORDING_PAGEABLE);
    entry_set_number(&entry, RECORDING_BYTES, (int64_t)copy->bytes);
    add_operation(recorder, &entry, PLACEMENT_OF(copy));
}

static void add_transfer(Recorder *recorder, RecordingKind kind, uint64_t bytes, ActivityPlace placement)
{
    SinkEntry entry = {.kind = kind};
    entry_set_number(&entry, RECORDING_BYTES, (int64_t)bytes);
    add_operation(recorder, &entry, placement);
}

static void add_stream(Recorder *recorder, const CUpti_ActivityStream *stream)
{
    SinkEntry entry = {.kind = RECORDED_STREAM};
    unsigned flag = stream->flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK;
    if (flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL)
        entry_set_text(&entry, RECORDING_DETAIL, RECORDING_LEGACY);
    else if (flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_DEFAULT)
        entry_set_text(&entry, RECORDING_DETAIL, RECORDING_BLOCKING);
    else if (flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING)
        entry_set_text(&entry, RECORDING_DETAIL, RECORDING_NON_BLOCKING);
    entry_set_number(&entry, RECORDING_STREAM, stream->streamId);
    entry_set_number(&entry, RECORDING_CONTEXT, stream->contextId);
    entry_set_number(&entry, RECORDING_PRIORITY, (int32_t)stream->priority);
    sink_add(&recorder->sink, &entry);
}

// The driver moves managed memory outside every stream, so it gets one of its own.
static void add_migration(Recorder *recorder, const CUpti_ActivityUnifiedMemoryCounter2 *move)
{
    bool is_inward = move->counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
    SinkEntry entry = {.kind = is_inward ? RECORDED_COPY_H2D : RECORDED_COPY_D2H};
    entry_set_text(&entry, RECORDING_NAME, "managed memory");
    entry_set_number(&entry, RECORDING_BYTES, (int64_t)move->value);
    entry_set_number(&entry, RECORDING_DEVICE, is_inward ? move->dstId : move->srcId);
    entry_set_number(&entry, RECORDING_STREAM, MANAGED_STREAM);
    entry_set_number(&entry, RECORDING_START_NS, (int64_t)move->start);
    entry_set_number(&entry, RECORDING_END_NS, (int64_t)move->end);
    if (move->start && move->start <= move->end)
        sink_add(&recorder->sink, &entry);
}

bool activity_enable_migrations(Recorder *recorder)
{
    CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
        {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
         CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 0, true},
        {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
         CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 0, true},
    };
    SinkEntry stream = {.kind = RECORDED_STREAM};
    entry_set_number(&stream, RECORDING_STREAM, MANAGED_STREAM);
    entry_set_text(&stream, RECORDING_NAME, "managed");
    sink_add(&recorder->sink, &stream);
    return cuptiActivityConfigureUnifiedMemoryCounter(counters, COUNT_OF(counters)) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

static void add_record(Recorder *recorder, const CUpti_Activity *record)
{
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        add_kernel(recorder, (const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        add_copy(recorder, (const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        add_transfer(recorder, RECORDED_COPY_OTHER, peer_copy->bytes, PLACEMENT_OF(peer_copy));
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        add_transfer(recorder, RECORDED_MEMSET, fill->bytes, PLACEMENT_OF(fill));
    else if (record->kind == CUPTI_ACTIVITY_KIND_STREAM)
        add_stream(recorder, (const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        add_migration(recorder, (const void *)record);
}

void activity_record(Recorder *recorder, uint8_t *buffer, size_t length)
{
    CUpti_Activity *record = NULL;
    while (length && cuptiActivityGetNextRecord(buffer, length, &record) == CUPTI_SUCCESS)
        add_record(recorder, record);
    free(buffer);
    size_t dropped = 0;
    if (cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped)
        sink_warn(&recorder->sink, "CUPTI dropped %zu operations of process %d.", dropped,
                  recorder->sink.process);
}

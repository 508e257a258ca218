#include "capture/backup.h"

#include "base/alloc.h"
#include "formats/recording/exchange.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 16 << 20,
    ALL_SAVED_BYTES =
        1 << 30, // a program with no more has all of it saved, as a pointer may lie outside its array
    DUMPED_BYTES = 512 << 20,
    DUMPED_VARIABLE_BYTES = 1 << 20,
};

bool driver_check(CUresult result, const char *doing, Error *error)
{
    const char *cause = "an unknown error";
    cuGetErrorString(result, &cause);
    return result == CUDA_SUCCESS || error_set(error, "%s failed: %s", doing, cause);
}

void backup_add_variable(Backup *backup, const char *name, CUdeviceptr address, size_t size)
{
    ARRAY_PUSH(backup->ranges, backup->count, backup->capacity, (SavedRange){address, 0, size, name, true});
}

typedef struct PointerSearch {
    Backup *backup;
    Allocation *all;
    bool *is_taken;
    size_t count;
    int device;
    Error *error;
} PointerSearch;

// The allocation that holds the address or ends at it, or `count`.
static size_t find_allocation(const PointerSearch *search, CUdeviceptr address)
{
    size_t low = 0, high = search->count;
    while (low < high)
        if (search->all[(low + high) / 2].address <= address)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low > 0 && address - search->all[low - 1].address <= search->all[low - 1].size ? low - 1
                                                                                          : search->count;
}

static bool is_own(const PointerSearch *search, const Allocation *allocation)
{
    int device = -1;
    cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, allocation->address);
    return allocation->kind == ALLOCATION_MANAGED ||
           (allocation->kind != ALLOCATION_FOREIGN && device == search->device);
}

static bool are_joined(const Allocation *first)
{
    return first->kind == ALLOCATION_MAPPED && first[1].kind == ALLOCATION_MAPPED &&
           first->address + first->size == first[1].address;
}

static bool take(PointerSearch *search, size_t index)
{
    Backup *backup = search->backup;
    while (index > 0 && are_joined(&search->all[index - 1]))
        index--;
    do {
        const Allocation *allocation = &search->all[index];
        if (!is_own(search, allocation))
            return error_set(
                search->error,
                "it can reach the memory of the host or of another GPU, which a second run could harm");
        search->is_taken[index] = true;
        ARRAY_PUSH(backup->ranges, backup->count, backup->capacity,
                   (SavedRange){allocation->address, 0, allocation->size, NULL, true});
    } while (++index < search->count && are_joined(&search->all[index - 1]));
    return true;
}

static bool follow(PointerSearch *search, const char *bytes, size_t size)
{
    CUdeviceptr lowest = search->count ? search->all[0].address : 0;
    CUdeviceptr span =
        search->count ? search->all[search->count - 1].address + search->all[search->count - 1].size - lowest
                      : 0;
    for (size_t at = 0; at + sizeof(CUdeviceptr) <= size; at += sizeof(CUdeviceptr)) {
        CUdeviceptr word;
        memcpy(&word, bytes + at, sizeof word);
        size_t index = word - lowest <= span ? find_allocation(search, word) : search->count;
        if (index < search->count && !search->is_taken[index] && !take(search, index))
            return false;
    }
    return true;
}

// Such memory is a variable's, or a graph's.
static void add_untracked(const PointerSearch *search, const Buffer *parameters)
{
    Backup *backup = search->backup;
    for (size_t at = 0; at + sizeof(CUdeviceptr) <= parameters->length; at += sizeof(CUdeviceptr)) {
        SavedRange range = {.is_reached = true};
        CUdeviceptr word;
        memcpy(&word, parameters->data + at, sizeof word);
        if (word >> 32 == 0 || find_allocation(search, word) < search->count ||
            cuMemGetAddressRange(&range.address, &range.size, word) != CUDA_SUCCESS)
            continue;
        bool is_listed = false;
        for (size_t i = 0; i < backup->count; i++)
            is_listed |= !backup->ranges[i].variable && backup->ranges[i].address == range.address;
        if (!is_listed)
            ARRAY_PUSH(backup->ranges, backup->count, backup->capacity, range);
    }
}

static bool download(const Backup *backup, char *to, CUdeviceptr from, size_t size, Error *error)
{
    return driver_check(cuMemcpyDtoHAsync(to, from, size, backup->stream), "reading its memory", error) &&
           driver_check(cuStreamSynchronize(backup->stream), "reading its memory", error);
}

static bool follow_all(PointerSearch *search, const Buffer *parameters)
{
    const Backup *backup = search->backup;
    char *chunk = alloc_new(CHUNK_BYTES, 1);
    bool is_good = follow(search, parameters->data, parameters->length);
    add_untracked(search, parameters);
    for (size_t i = 0; is_good && i < backup->count; i++) {
        for (size_t at = 0; is_good && at < backup->ranges[i].size; at += CHUNK_BYTES) {
            size_t size = MIN(backup->ranges[i].size - at, (size_t)CHUNK_BYTES);
            is_good = download(backup, chunk, backup->ranges[i].address + at, size, search->error) &&
                      follow(search, chunk, size);
        }
    }
    free(chunk);
    return is_good;
}

static void add_the_rest(const PointerSearch *search)
{
    Backup *backup = search->backup;
    size_t total = 0;
    for (size_t i = 0; i < search->count; i++)
        total += search->all[i].kind <= ALLOCATION_MAPPED ? search->all[i].size : 0;
    for (size_t i = 0; total <= ALL_SAVED_BYTES && i < search->count; i++)
        if (!search->is_taken[i] && search->all[i].kind == ALLOCATION_DEVICE &&
            is_own(search, &search->all[i]))
            ARRAY_PUSH(backup->ranges, backup->count, backup->capacity,
                       (SavedRange){search->all[i].address, 0, search->all[i].size, NULL, false});
}

static int by_size(const void *one, const void *other)
{
    const SavedRange *a = one, *b = other;
    return (a->size > b->size) - (a->size < b->size);
}

bool backup_plan(Backup *backup, Allocations *allocations, const Buffer *parameters, Error *error)
{
    enum { ALIGNMENT = 256 };
    PointerSearch search = {.backup = backup, .error = error};
    search.all = allocations_copy(allocations, &search.count);
    search.is_taken = alloc_new(search.count, sizeof(bool));
    bool is_good = driver_check(cuCtxGetDevice(&search.device), "finding its GPU", error) &&
                   follow_all(&search, parameters);
    add_the_rest(&search);
    free(search.all);
    free(search.is_taken);
    if (backup->count)
        qsort(backup->ranges, backup->count, sizeof(SavedRange), by_size);
    size_t total = ALIGNMENT;
    for (size_t i = 0; i < backup->count; i++) {
        backup->ranges[i].offset = total;
        total += (backup->ranges[i].size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    for (Moment moment = 0; is_good && moment < MOMENT_COUNT; moment++)
        is_good = driver_check(cuMemAlloc(&backup->copies[moment], total),
                               "making room for two copies of its memory", error);
    return is_good;
}

bool backup_save(const Backup *backup, Moment moment, Error *error)
{
    for (const SavedRange *range = backup->ranges; backup->count && range < backup->ranges + backup->count;
         range++)
        if (!driver_check(cuMemcpyDtoDAsync(backup->copies[moment] + range->offset, range->address,
                                            range->size, backup->stream),
                          "saving its memory", error))
            return false;
    return true;
}

bool backup_restore(const Backup *backup, Moment moment, Error *error)
{
    bool is_good = true;
    for (const SavedRange *range = backup->ranges; backup->count && range < backup->ranges + backup->count;
         range++)
        is_good &= driver_check(cuMemcpyDtoDAsync(range->address, backup->copies[moment] + range->offset,
                                                  range->size, backup->stream),
                                "restoring its memory", error);
    return is_good;
}

// The copy of the kernel has variables of its own.
bool backup_matches(const Backup *backup)
{
    char *now = alloc_new(2, CHUNK_BYTES), *then = now + CHUNK_BYTES;
    bool matches = true;
    for (const SavedRange *range = backup->ranges; backup->count && range < backup->ranges + backup->count;
         range++) {
        for (size_t at = 0; matches && range->is_reached && !range->variable && at < range->size;
             at += CHUNK_BYTES) {
            size_t size = MIN(range->size - at, (size_t)CHUNK_BYTES);
            matches = download(backup, now, range->address + at, size, NULL) &&
                      download(backup, then, backup->copies[MOMENT_AFTER] + range->offset + at, size, NULL) &&
                      memcmp(now, then, size) == 0;
        }
    }
    free(now);
    return matches;
}

// The small ranges come first, as tables of indices mostly are.
void backup_dump(const Backup *backup, bool has_arrays, FILE *file)
{
    char *chunk = alloc_new(CHUNK_BYTES, 1);
    size_t room = DUMPED_BYTES;
    for (const SavedRange *range = backup->ranges; backup->count && range < backup->ranges + backup->count;
         range++) {
        size_t end = range->variable                   ? MIN(range->size, (size_t)DUMPED_VARIABLE_BYTES)
                     : has_arrays && range->is_reached ? MIN(range->size, room)
                                                       : 0;
        room -= MIN(room, end);
        for (size_t at = 0; at < end; at += CHUNK_BYTES) {
            DumpHeader header = {range->variable ? at : range->address + at,
                                 range->variable ? strlen(range->variable) : 0,
                                 MIN(end - at, (size_t)CHUNK_BYTES)};
            if (!download(backup, chunk, backup->copies[MOMENT_BEFORE] + range->offset + at, header.bytes,
                          NULL))
                break;
            fwrite(&header, sizeof header, 1, file);
            fputs(range->variable ? range->variable : "", file);
            fwrite(chunk, 1, header.bytes, file);
        }
    }
    free(chunk);
}

void backup_free(Backup *backup)
{
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        if (backup->copies[moment])
            cuMemFree(backup->copies[moment]);
    free(backup->ranges);
}

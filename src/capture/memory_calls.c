#include "base/alloc.h"
#include "capture/recorder.h"

#include <string.h>

typedef enum MemoryForm {
    FORM_RETURNED, // (pointer to the address, size, ...)
    FORM_PITCHED,
    FORM_GIVEN,  // (address, size, ...)
    FORM_OPENED, // (pointer to the address, ...)
    FORM_FREED,
    FORM_UNMAPPED,
} MemoryForm;

typedef struct MemoryCall {
    const char *name;
    MemoryForm form;
    AllocationKind kind;
} MemoryCall;

static const MemoryCall calls[] = {
    {"cuMemAlloc_v2", FORM_RETURNED, ALLOCATION_DEVICE},
    {"cuMemAllocAsync", FORM_RETURNED, ALLOCATION_DEVICE},
    {"cuMemAllocFromPoolAsync", FORM_RETURNED, ALLOCATION_DEVICE},
    {"cuMemAllocPitch_v2", FORM_PITCHED, ALLOCATION_DEVICE},
    {"cuMemAllocManaged", FORM_RETURNED, ALLOCATION_MANAGED},
    {"cuMemMap", FORM_GIVEN, ALLOCATION_MAPPED},
    {"cuMemAllocHost_v2", FORM_RETURNED, ALLOCATION_FOREIGN},
    {"cuMemHostAlloc", FORM_RETURNED, ALLOCATION_FOREIGN},
    {"cuMemHostRegister_v2", FORM_GIVEN, ALLOCATION_FOREIGN},
    {"cuIpcOpenMemHandle_v2", FORM_OPENED, ALLOCATION_FOREIGN},
    {.name = "cuMemFree_v2", FORM_FREED},
    {.name = "cuMemFreeAsync", FORM_FREED},
    {.name = "cuMemFreeHost", FORM_FREED},
    {.name = "cuMemHostUnregister", FORM_FREED},
    {.name = "cuIpcCloseMemHandle", FORM_FREED},
    {.name = "cuMemUnmap", FORM_UNMAPPED},
};

static const MemoryCall *find_call(const char *function)
{
    for (const MemoryCall *call = calls; call < calls + COUNT_OF(calls); call++) {
        size_t length = strlen(call->name);
        if (strncmp(function, call->name, length) == 0 &&
            (!function[length] || strcmp(function + length, "_ptsz") == 0))
            return call;
    }
    return NULL;
}

bool memory_call_is_watched(const char *function)
{
    return find_call(function) != NULL;
}

void memory_call_note(Allocations *allocations, const char *function, const void *parameters)
{
    const MemoryCall *call = find_call(function);
    const cuMemAlloc_v2_params *returned = parameters;
    const cuMemAllocPitch_v2_params *pitched = parameters;
    const cuMemUnmap_params *given = parameters;
    Allocation allocation = {.kind = call->kind};
    switch (call->form) {
    case FORM_RETURNED:
        allocation = (Allocation){*returned->dptr, returned->bytesize, call->kind};
        break;
    case FORM_PITCHED:
        allocation = (Allocation){*pitched->dptr, *pitched->pPitch * pitched->Height, call->kind};
        break;
    case FORM_GIVEN:
        allocation = (Allocation){given->ptr, given->size, call->kind};
        break;
    case FORM_OPENED:
        cuMemGetAddressRange(&allocation.address, &allocation.size, *returned->dptr);
        break;
    case FORM_FREED:
        allocations_remove(allocations, given->ptr, 1);
        break;
    case FORM_UNMAPPED:
        allocations_remove(allocations, given->ptr, given->size);
        break;
    }
    allocations_add(allocations, allocation);
}

// The memory that a program has from CUDA, as its calls tell. Safe from any thread.
#pragma once

#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>

typedef enum AllocationKind {
    ALLOCATION_DEVICE,
    ALLOCATION_MAPPED, // a piece of a larger range, which an array may run across
    ALLOCATION_MANAGED,
    ALLOCATION_FOREIGN, // the host's or another process's, which may change it at any time
} AllocationKind;

typedef struct Allocation {
    CUdeviceptr address;
    size_t size;
    AllocationKind kind;
} Allocation;

typedef struct Allocations {
    pthread_mutex_t lock;
    Allocation *items; // in order of address
    size_t count, capacity;
} Allocations;

void allocations_start(Allocations *allocations);
// It replaces all that it overlaps.
void allocations_add(Allocations *allocations, Allocation added);
void allocations_remove(Allocations *allocations, CUdeviceptr address, size_t size);
// The caller frees it.
Allocation *allocations_copy(Allocations *allocations, size_t *count);

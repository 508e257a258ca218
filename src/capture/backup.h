// Copies of the device memory that a launch can reach, from before it and from after it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "capture/allocations.h"

#include <stdio.h>

typedef struct SavedRange {
    CUdeviceptr address, offset; // the second is in each copy
    size_t size;
    const char *variable; // or NULL
    bool is_reached;      // else it is saved only for safety
} SavedRange;

typedef enum Moment { MOMENT_BEFORE, MOMENT_AFTER, MOMENT_COUNT } Moment;

// Starts zeroed but for `stream`, on which it works. Errors read after "because".
typedef struct Backup {
    CUstream stream;
    SavedRange *ranges;
    size_t count, capacity;
    CUdeviceptr copies[MOMENT_COUNT];
} Backup;

// Before backup_plan. The name outlives the backup.
void backup_add_variable(Backup *backup, const char *name, CUdeviceptr address, size_t size);
// Follows the pointers in the parameters, in the variables and in all that they lead to, and makes room.
bool backup_plan(Backup *backup, Allocations *allocations, const Buffer *parameters, Error *error);

// These two only queue the copies.
bool backup_save(const Backup *backup, Moment moment, Error *error);
bool backup_restore(const Backup *backup, Moment moment, Error *error);
// Whether memory now holds what it held after the launch.
bool backup_matches(const Backup *backup);
// The memory from before, as EXCHANGE_DUMP. Without `has_arrays`, the variables alone.
void backup_dump(const Backup *backup, bool has_arrays, FILE *file);
void backup_free(Backup *backup);

// Turns the driver's failure into such an error.
bool driver_check(CUresult result, const char *doing, Error *error);

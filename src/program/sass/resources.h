// What a linked kernel needs of the GPU: from its cubin where that is known, else from its instructions.
#pragma once

#include "program/sass/listing.h"

// Sets the program's architecture, launch and parameter base, and notes what had to be assumed.
void resources_describe(Program *program, const ListedFunction *kernel);

// Offsets in constant bank 0, as nvcc 13 uses them for sm_75 to sm_120.
typedef struct {
    uint32_t block_shape, grid_shape; // three words each
    uint32_t shared_window, local_window;
    uint32_t stack_top, dynamic_shared_bytes;
    uint32_t parameters;
} DriverConstants;

DriverConstants resources_driver_constants(unsigned architecture);

// The bytes of shared memory that lie below a kernel's own, in the addresses that its code uses.
uint32_t resources_reserved_shared(unsigned architecture);

// The little of a cubin's ELF structure that is read directly; nvdisasm does the rest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

bool cubin_detect(const char *bytes, size_t length);

// The index of the symbol with that name, as nvdisasm -fun takes it; 0 if there is none.
uint64_t cubin_find_symbol(const char *bytes, size_t length, const char *name);

// Where a kernel's instructions lie in the file.
typedef struct {
    size_t offset, size;
    bool is_relocated; // the loader fills addresses into them
} CubinCode;

bool cubin_find_code(const char *bytes, size_t length, const char *kernel, CubinCode *code);
// For code that is longer by a multiple of 1 KiB. False if the kernel or its count of registers is not found.
bool cubin_replace_code(Buffer *cubin, const char *kernel, const void *code, size_t size, unsigned registers);
// Appends the names of its __device__ and __constant__ variables.
void cubin_list_variables(const char *bytes, size_t length, Notes *names);

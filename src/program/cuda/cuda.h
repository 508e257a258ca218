// The built-in compiler: the CUDA C of a first course becomes a Listing. docs/compiler.md describes its
// passes.
#pragma once

#include "program/sass/listing.h"
#include "program/sass/parameter_names.h"
#include "settings/settings.h"

typedef struct {
    const char *path, *text;
    const char *library;      // the texts of library/
    const Settings *settings; // for their macros
    const char *instance; // of a template, wanted beside those that the source asks for: "scan<32>"; or NULL
    unsigned architecture;
    // Appends the header's text and returns its path, which the caller frees; NULL if there is none.
    // `beside` is the file that includes it, or NULL for a name in angle brackets.
    char *(*include)(const void *context, const char *name, const char *beside, Buffer *text);
    const void *context;
} CudaSource;

// A kernel, and what one `<<<...>>>` says of it.
typedef struct {
    const char *name;     // "scan<32>(float*, int)"
    uint32_t line;        // of the launch; 0 if there is none
    bool is_repeat;       // an earlier entry has the same kernel
    Dim3 grid, block;     // all 0 where they are no constants
    int64_t dynamic_smem; // or PROGRAM_UNKNOWN
    ParameterNames *parameters;
} CudaKernel;

typedef struct CudaUnit CudaUnit;

// Reads the declarations and follows the host code to its launches. `source` must outlive the unit.
CudaUnit *cuda_unit_new(const CudaSource *source, Error *error);
void cuda_unit_free(CudaUnit *unit); // accepts NULL

// The kernels in the order of the source, each with its first launch; then further launches. NULL past the
// last.
const CudaKernel *cuda_unit_kernel(const CudaUnit *unit, size_t index);
// A listing of that one kernel, which the caller frees. Once for each unit.
Listing *cuda_unit_compile(CudaUnit *unit, size_t index, Error *error);

// CUDA source as the built-in compiler reads it, for its code or only for its launches.
#pragma once

#include "formats/kernel/toolchain.h"
#include "program/cuda/cuda.h"

typedef struct CudaFile CudaFile;

// `request` must outlive the result.
CudaFile *cuda_file_open(const CodeFile *code, const ListingRequest *request, Error *error);
void cuda_file_close(CudaFile *file); // accepts NULL

// NULL for NULL.
CudaUnit *cuda_file_unit(const CudaFile *file);

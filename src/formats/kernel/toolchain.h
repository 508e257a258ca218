// The user's CUDA tools, which turn source and binaries into listings.
#pragma once

#include "base/host.h"
#include "program/sass/listing.h"

enum { DEFAULT_ARCHITECTURE = 90 }; // the one on which the model was checked

typedef enum { CODE_CUDA, CODE_PTX, CODE_CUBIN, CODE_FAT_BINARY } CodeKind;

typedef struct {
    const Host *host;
    CodeKind kind;
    char *name;   // for messages
    char *path;   // absolute, if the tools can open the input itself; else NULL
    Buffer bytes; // all of it, unless it is a fat binary with a path
} CodeFile;

// Compiles for, or extracts, the architecture that suits a GPU of that compute capability (0: any), and
// disassembles it with encodings and line information. `symbol`, unless 0, is the one function of a cubin to
// list.
Listing *toolchain_list(const CodeFile *code, unsigned capability, uint64_t symbol, Progress *progress,
                        Error *error);

// Whether code for `candidate` suits that GPU better than code for `best` (0: none yet) does.
bool architecture_is_better(unsigned candidate, unsigned best, unsigned capability);

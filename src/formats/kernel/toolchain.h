// The user's CUDA tools, which turn source and binaries into listings.
#pragma once

#include "base/host.h"
#include "program/sass/listing.h"
#include "program/sass/snapshot.h"
#include "settings/settings.h"

enum { DEFAULT_ARCHITECTURE = 90 }; // the one on which the model was checked

typedef enum { CODE_CUDA, CODE_PTX, CODE_CUBIN, CODE_FAT_BINARY } CodeKind;

typedef struct {
    const Host *host;
    CodeKind kind;
    char *name;   // for messages
    char *path;   // absolute, if the tools can open the input itself; else NULL
    Buffer bytes; // all of it, unless it is a fat binary with a path
} CodeFile;

// What to make of a file.
typedef struct {
    unsigned capability;      // of the GPU that the code is to suit; 0 for any
    uint64_t symbol;          // the one function of a cubin to list; 0 for all
    const Settings *settings; // for their macros and folders of headers
    const char *instance;     // of a template, to add to the source: "scan<32>"; or NULL
    const Snapshot *snapshot; // of a recorded launch, or NULL
} ListingRequest;

// Compiles or extracts the code, and disassembles it with encodings and line information. If a tool is
// missing, the error is an ERROR_NO_TOOL.
Listing *toolchain_list(const CodeFile *code, const ListingRequest *request, Progress *progress,
                        Error *error);

// Whether code for `candidate` suits that GPU better than code for `best` (0: none yet) does.
bool architecture_is_better(unsigned candidate, unsigned best, unsigned capability);

void toolchain_say_how_to_get(Error *error);

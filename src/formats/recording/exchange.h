// What the capture library and warpstep tell each other about a launch that is being measured. The library
// lives in the user's program, so it leaves all that reads code to a child: `warpstep HELPER_FLAG STEP
// FOLDER`. They talk through files in that folder, and are of one build.
#pragma once

#include "program/stamp/splice.h"

#define HELPER_FLAG "--capture-helper"
#define HELPER_STAMP "stamp" // from the request and the original, makes the listing and the reply
#define HELPER_KEEP "keep"   // saves the listing, the stamps and the memory that matters

// For the library: warpstep's path, which kernels to measure, which launch of each, and "1" to keep no
// memory.
#define HELPER_VARIABLE "WARPSTEP_HELPER"
#define KERNELS_VARIABLE "WARPSTEP_KERNELS"
#define LAUNCH_VARIABLE "WARPSTEP_LAUNCH"
#define NO_MEMORY_VARIABLE "WARPSTEP_NO_MEMORY"

#define EXCHANGE_REQUEST "request" // a StampRequest, and then the kernel's symbol
#define EXCHANGE_ORIGINAL "original.cubin"
#define EXCHANGE_LISTING "listing.sass"
#define EXCHANGE_REPLY "reply" // a StampReply
#define EXCHANGE_STAMPED "stamped.cubin"
#define EXCHANGE_PARAMETERS "parameters"
#define EXCHANGE_STAMPS "stamps.csv"
#define EXCHANGE_DUMP "dump" // for each extent a DumpHeader, its variable's name, and its bytes

typedef struct {
    Dim3 grid, block, cluster;
    int registers, shared_bytes, dynamic_shared_bytes;
    int capability, sms;
    LogPlace log;
    char target[4096]; // the path of the files to keep, without their endings
} StampRequest;

typedef struct {
    bool has_listing, depends_on_data;
    char refusal[sizeof(Error){0}.message]; // reads after "because"; empty if all went well
    uint64_t entry;                         // where the kernel's first instruction lies in the stamped cubin
    StampedLevel levels[STAMP_LEVELS];
} StampReply;

typedef struct {
    uint64_t address, name_bytes, bytes;
} DumpHeader;

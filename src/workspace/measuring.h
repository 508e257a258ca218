// warpstep's part in measuring a launch on a GPU: see formats/recording/exchange.h.
#pragma once

#include "base/host.h"
#include "formats/launch.h"
#include "formats/recording/exchange.h"

// Lists the kernel, and makes `cubin` the stamped one. A failure is the reply's refusal. `scratch` holds the
// cubin as EXCHANGE_ORIGINAL.
void measuring_stamp(const Host *host, const char *scratch, const StampRequest *request, const char *kernel,
                     Buffer *cubin, Buffer *listing, StampReply *reply);

// A launch of the listed kernel, as yet without parameters, memory or stamps.
RecordedLaunch *measuring_launch(const Host *host, const StampRequest *request, const Buffer *listing,
                                 Error *error);
bool measuring_read_dump(const Buffer *dump, Snapshot *snapshot);
// Runs the launch, measured and on the model, to mark the pages of its snapshot that those runs go by.
void measuring_mark_pages(RecordedLaunch *launch);

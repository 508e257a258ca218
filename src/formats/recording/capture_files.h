// The two tables that a recording keeps of a measured launch: its stamps, and the memory that matters.
// docs/recordings.md describes them.
#pragma once

#include "base/input.h"
#include "base/progress.h"
#include "program/sass/snapshot.h"
#include "program/stamp/stamps.h"

enum { STAMPS_FILE_MAX_ROWS = 16 << 20, MEMORY_FILE_MAX_BYTES = 256 << 20 };

enum { STAMP_BLOCK, STAMP_WARP, STAMP_SLOT, STAMP_CYCLE, STAMP_PC, STAMP_MASK, STAMP_DROPPED, STAMP_COLUMNS };
static const char *const stamp_column_names[STAMP_COLUMNS] = {"block", "warp", "slot",   "cycle",
                                                              "pc",    "mask", "dropped"};

// After a failure too, the caller frees what these add to.
bool stamps_read(Input *input, Stamps *stamps, Progress *progress, Error *error);
bool memory_read(Input *input, Snapshot *snapshot, Progress *progress, Error *error);

void stamps_write(const Stamps *stamps, Buffer *out);
// The variables, and the pages that are marked as read, up to SNAPSHOT_KEPT_BYTES.
void memory_write(const Snapshot *snapshot, Buffer *out);

// False unless the text is pairs of hex digits.
bool hex_read(const char *text, Buffer *bytes);

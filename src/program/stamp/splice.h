// Appends stamped copies to a kernel's code, one for each level. The original stays where it is, and all SMs
// but the measured one go on to run it. docs/measuring.md shows the layout.
#pragma once

#include "program/stamp/encoding.h"
#include "program/stamp/room.h"
#include "program/stamp/sites.h"
#include "program/stamp/stamps.h"

// Each warp of the grid has `records` of it. It lies within one aligned 4 GiB.
typedef struct {
    uint64_t address;
    uint32_t records;
} LogPlace;

typedef struct {
    // In place of the kernel's first instruction, these send SM 0, or every SM, into the copy.
    Encoding for_first_sm, for_every_sm;
    SiteTable sites; // none if the level is the same as a lower one
} StampedLevel;

// What an instruction of the result must disassemble to.
typedef struct {
    uint32_t origin; // the kernel's instruction that it copies, or NO_ORIGIN for one of the stamps' own
    int64_t target;  // in bytes, or the base of its register; -1 for none
} Spliced;

#define NO_ORIGIN UINT32_MAX

typedef struct {
    Encoding *code;
    Spliced *about;
    size_t count, capacity, about_capacity;
    StampRoom room;
    StampedLevel levels[STAMP_LEVELS];
} Splice;

// `code` is that of the program's instructions. Errors read after "because".
Splice *splice_new(const Program *program, const Encoding *code, const SmLimits *sm, const Launch *launch,
                   LogPlace log, Error *error);
void splice_free(Splice *splice); // accepts NULL

// `listed` is the result as a disassembler reads it.
bool splice_check(const Splice *splice, const Program *program, const Program *listed, Error *error);

// Where an instruction's operands say that it leads, as Spliced.target counts it.
int64_t splice_target_of(const Program *program, size_t index);

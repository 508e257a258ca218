// A GPU's stamps, made ready to hold a run of the model to them. docs/measuring.md has the method.
#pragma once

#include "base/error.h"
#include "exec/executor.h"
#include "program/doubts.h"
#include "program/stamp/stamps.h"

#define PINS_OUT_OF_REACH UINT32_MAX

typedef struct {
    const StampedWarp *warps;
    Cycle start;
} PinnedBlock;

typedef struct {
    const Program *program;
    const Stamps *stamps;
    uint32_t *instructions; // of each stamp
    bool *is_site;          // by instruction
    uint32_t **distances;   // by instruction, for a site that was reached; see pins_distance
    PinnedBlock *blocks;    // in the order of their starts
    size_t block_count;
} Pins;

// Both outlive the pins. Fails where the stamps are not of this kernel and launch.
Pins *pins_new(const Stamps *stamps, const Program *program, const Launch *launch, uint32_t rows,
               Error *error);
void pins_free(Pins *pins); // accepts NULL

// The least cycles from one instruction's issue to the next of a stamp's, by a way that passes no other site.
uint32_t pins_distance(const Pins *pins, uint32_t from, size_t stamp);
// The only way that an instruction can go if that stamp is to come next.
Steering pins_steering(const Pins *pins, uint32_t branch, size_t stamp);

// Says what is measured, and how well a run that has ended kept to it.
void pins_state_fit(const Pins *pins, uint64_t met, uint64_t late, Notes *assumptions, Doubts *doubts);

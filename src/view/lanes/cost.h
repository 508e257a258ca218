// What a warp's memory instruction touches and what that costs, for the Lanes view and its figure.
#pragma once

#include "base/buffer.h"
#include "timeline/detail.h"

enum { WORD_BYTES = 4, MOST_WORDS = WARP_LANES * 9, MOST_BANKS = 32 };

// The distinct words, or larger units, that the lanes touch, in ascending order.
typedef struct Touched {
    uint64_t units[MOST_WORDS];
    int count;
} Touched;

Touched touched_by(const AccessDetail *access, uint32_t unit_bytes);
// How many of the units lie below this one.
int touched_position(const Touched *touched, uint64_t unit);
bool touched_holds(const Touched *touched, uint64_t unit);

// What serves the lanes: banks of shared memory, passes of constant memory, or sectors.
typedef struct {
    const char *name; // "bank"
    int count;
    int of_lane[WARP_LANES]; // from 0
    int words[MOST_BANKS];   // of banks: the distinct words that each must give
    uint32_t sector_words;   // of sectors: their size, and in `sectors` where each lies
    Touched sectors;
} Servers;

Servers access_servers(const AccessDetail *access);

// "Shared"
const char *access_space_name(const AccessDetail *access);
// `lead` is the cost, for bold type, and `rest` the reason.
void access_say_cost(const AccessDetail *access, Buffer *lead, Buffer *rest);
